//! Errors, and the one way to show where in a user's text an error lies.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// The largest text file that is read, in bytes.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// Why something could not be done. The text is ready to be shown to a user.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// A file, setting or argument is wrong.
    #[error("{0}")]
    Input(String),
    /// The input was fine, but the work failed.
    #[error("{0}")]
    Failure(String),
    /// The work was asked to stop.
    #[error("interrupted")]
    Interrupted,
}

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A user's text, with the name that errors call it by.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    text: String,
}

impl Source {
    /// Wraps a text. Every kind of line end becomes `\n`, also the CR CR LF that Python's `csv` writes on Windows.
    pub fn new(name: impl Into<String>, text: &str) -> Self {
        Self { name: name.into(), text: text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n") }
    }

    /// Reads a file that is UTF-8, or UTF-16 with a byte-order mark.
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|cause| Error::Input(format!("cannot read {name}: {cause}")))?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(Error::Input(format!("{name} is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)));
        }
        Ok(Self::new(name, &encoding_rs::UTF_8.decode(&bytes).0))
    }

    /// A part of it, on the lines where it stood.
    pub fn only(&self, part: Range<usize>) -> Self {
        let above = "\n".repeat(self.text[..part.start].matches('\n').count());
        Self { name: self.name.clone(), text: above + &self.text[part] }
    }

    /// The file name, or whatever else the text came from.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where `part`, which must be a slice of [`text`](Self::text), lies in it.
    pub fn span_of(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + part.len()
    }

    /// The empty slice after the last visible character, for errors about something missing.
    pub fn end(&self) -> &str {
        let end = self.text.trim_end().len();
        &self.text[end..end]
    }

    /// An error that points at `part`, a slice of [`text`](Self::text).
    pub fn error(&self, part: &str, message: impl Display) -> Error {
        self.error_at(self.span_of(part), message)
    }

    /// An error that points at a range of bytes.
    pub fn error_at(&self, span: Range<usize>, message: impl Display) -> Error {
        let start = self.text.floor_char_boundary(span.start);
        let end = self.text.floor_char_boundary(span.end.clamp(start, start + 60));
        let snippet = Snippet::source(&self.text).path(&self.name).annotation(AnnotationKind::Primary.span(start..end));
        let report = Level::ERROR.no_name().primary_title(message.to_string()).element(snippet);
        Error::Input(Renderer::plain().render(&[report]))
    }
}

/// Refuses input for which something does not hold.
pub fn ensure(holds: bool, fault: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Input(fault())) }
}

/// A user's word in backticks, cut short if it is very long.
pub fn quoted(word: &str) -> String {
    let end = word.floor_char_boundary(60);
    format!("`{}{}`", &word[..end], if end < word.len() { "…" } else { "" })
}

/// Says that `name` is no known `what`, and suggests the closest known one or else lists them.
pub fn unknown(what: &str, name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const LISTED: usize = 40;
    let mut names: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
    names.dedup();
    let wanted = name[..name.floor_char_boundary(60)].to_lowercase();
    let likeness = |known: &str| strsim::jaro_winkler(&wanted, &known.to_lowercase());
    let closest = names.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let hint = match closest {
        Some(closest) if likeness(closest) > 0.8 => format!("did you mean `{closest}`?"),
        Some(_) if names.len() > LISTED => format!("known are {}, …", names[..LISTED].join(", ")),
        Some(_) => format!("known are {}", names.join(", ")),
        None => "there are none here".to_owned(),
    };
    format!("unknown {what} {}; {hint}", quoted(name))
}
