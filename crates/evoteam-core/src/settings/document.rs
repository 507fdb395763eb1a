//! An experiment's TOML and its overrides, which remembers what was read from it and where each value came from.

use std::fmt::{Display, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::de::DeTable;
use toml::{Table, Value};

use super::Settings;
use crate::error::{Error, Result, Source, unknown};

/// A setting that has been read.
#[derive(Clone, Debug)]
struct Entry {
    /// Such as `world.steps`.
    key: String,
    note: &'static [&'static str],
    value: Value,
    /// The files that it stands for, by name. The first is the one that it names.
    files: Vec<(String, String)>,
}

/// An experiment in a form that needs nothing outside its folder.
pub struct Stored {
    /// The text of `experiment.toml`.
    pub toml: String,
    /// The files that it names, by their paths from its folder.
    pub files: Vec<(String, String)>,
    /// Each key with its value, as that text has it.
    pub settings: Vec<(String, String)>,
}

/// The settings of an experiment.
#[derive(Clone, Debug)]
pub struct Document {
    source: Source,
    /// What its paths start from.
    folder: PathBuf,
    given: Table,
    /// Each `KEY=VALUE` that was laid over it.
    overrides: Vec<Source>,
    read: Vec<Entry>,
    /// Defaults that the world has put in place of the usual ones, by key.
    suggested: Table,
    /// The tables in which an unknown key is no error.
    tolerated: &'static [&'static str],
    cautions: Vec<String>,
}

fn join(table: &str, name: &str) -> String {
    if table.is_empty() { name.to_owned() } else { format!("{table}.{name}") }
}

fn split(key: &str) -> (&str, &str) {
    key.split_once('.').unwrap_or(("", key))
}

impl Document {
    /// Reads TOML whose paths start from `folder`.
    pub fn parse(source: Source, folder: &Path) -> Result<Self> {
        let broken = |error: toml::de::Error| source.error_at(error.span().unwrap_or(0..0), error.message());
        let given = source.text().parse().map_err(broken)?;
        let (folder, (overrides, read, suggested, cautions)) = (folder.to_owned(), Default::default());
        Ok(Self { source, folder, given, overrides, read, suggested, tolerated: &[], cautions })
    }

    /// Lays `KEY=VALUE` over it. A value that is not valid TOML is a string. Its paths start from the current folder.
    pub fn set(&mut self, assignment: &str) -> Result<()> {
        let source = Source::new("--set", assignment);
        let Some((key, text)) = source.text().split_once('=') else {
            return Err(source.error(source.text(), "expected KEY=VALUE, such as search.population=500"));
        };
        let value = text.trim().parse().unwrap_or_else(|_| Value::String(text.trim().to_owned()));
        let (table, name) = split(key.trim());
        let table = match table {
            "" => Some(&mut self.given),
            _ => self.given.entry(table).or_insert_with(|| Table::new().into()).as_table_mut(),
        };
        table.ok_or_else(|| source.error(key, "there is no such table"))?.insert(name.to_owned(), value);
        self.overrides.push(source);
        Ok(())
    }

    /// Gives a setting that has yet to be read another default.
    pub fn suggest(&mut self, key: &str, value: impl Into<Value>) {
        self.suggested.insert(key.to_owned(), value.into());
    }

    /// Notes, in a sentence, something about these settings that is allowed but could mislead.
    pub fn caution(&mut self, sentence: impl Into<String>) {
        self.cautions.push(sentence.into());
    }

    /// All that was [noted](Self::caution).
    pub fn cautions(&self) -> &[String] {
        &self.cautions
    }

    /// Reads a group of settings.
    pub fn read<S: Settings>(&mut self, table: &str) -> Result<S> {
        S::read(self, table)
    }

    /// Reads one setting. `check` says what is wrong with its value, if anything.
    pub fn take<T: Serialize + DeserializeOwned>(
        &mut self,
        table: &str,
        name: &str,
        note: &'static [&'static str],
        default: T,
        check: impl FnOnce(&T) -> Option<String>,
    ) -> Result<T> {
        let key = join(table, name);
        let value = match self.value(&key).or(self.suggested.get(&key)) {
            Some(given) => T::deserialize(given.clone()).map_err(|error| self.error(&key, plainly(error.message())))?,
            None => default,
        };
        if let Some(fault) = check(&value) {
            return Err(self.error(&key, fault));
        }
        let resolved = Value::try_from(&value).map_err(|error| self.error(&key, error))?;
        self.read.push(Entry { key, note, value: resolved, files: Vec::new() });
        Ok(value)
    }

    fn value(&self, key: &str) -> Option<&Value> {
        match split(key) {
            ("", name) => self.given.get(name),
            (table, name) => self.given.get(table)?.get(name),
        }
    }

    /// Whether an assignment was laid over this setting.
    pub fn is_overridden(&self, key: &str) -> bool {
        self.overridden(key).is_some()
    }

    /// The text that the file itself gives for a setting, whatever was laid over it.
    pub fn own_text(&self, key: &str) -> Option<String> {
        let (table, name) = split(key);
        Some(self.source.text().parse::<Table>().ok()?.get(table)?.get(name)?.as_str()?.to_owned())
    }

    /// Whether something has read this setting.
    pub fn has_read(&self, key: &str) -> bool {
        self.read.iter().any(|entry| entry.key == key)
    }

    /// Lets unknown keys in these tables pass.
    pub fn tolerate(&mut self, tables: &'static [&'static str]) {
        self.tolerated = tables;
    }

    /// Refuses any key that nothing has read.
    pub fn finish(&self) -> Result<()> {
        let known = || self.read.iter().map(|entry| entry.key.as_str());
        for (name, value) in self.given.iter().filter(|(name, _)| !self.tolerated.contains(&name.as_str())) {
            let is_table = known().any(|key| split(key).0 == name);
            let keys = match value.as_table() {
                Some(table) if is_table || !table.is_empty() => table.keys().map(|key| join(name, key)).collect(),
                None if is_table => return Err(self.error(name, format!("must be a table, written `[{name}]`"))),
                _ => vec![name.clone()],
            };
            if let Some(key) = keys.iter().find(|key| !known().any(|known| known == *key)) {
                let (table, name) = split(key);
                // A right name in the wrong table is the likeliest slip; after that, a typo within the table.
                let elsewhere = known().find(|known| split(known).1 == name);
                let message = match elsewhere {
                    Some(meant) => format!("unknown setting `{key}`; did you mean `{meant}`?"),
                    None if is_table => {
                        let names = known().map(split).filter(|known| known.0 == table).map(|known| known.1);
                        unknown(&format!("`{table}` setting"), name, names)
                    }
                    None => unknown("setting", key, known()),
                };
                return Err(self.locate(key, true, message));
            }
        }
        Ok(())
    }

    /// An error that points at the value of a setting.
    pub fn error(&self, key: &str, message: impl Display) -> Error {
        self.locate(key, false, format!("`{key}`: {message}"))
    }

    /// The source in which a setting's `text` stands, and its place there, so that errors can point inside it.
    pub fn source_of<'a>(&'a self, key: &str, text: &str) -> Option<(&'a Source, &'a str)> {
        let (source, span) = self.place(key, false)?;
        let value = &source.text()[span];
        value.find(text).map(|start| (source, &value[start..start + text.len()]))
    }

    fn locate(&self, key: &str, at_key: bool, message: String) -> Error {
        match self.place(key, at_key) {
            Some((source, span)) => source.error_at(span, message),
            None => Error::Input(format!("{}: {message}", self.source.name())),
        }
    }

    fn overridden(&self, key: &str) -> Option<(&Source, &str, &str)> {
        self.overrides.iter().rev().find_map(|source| {
            let (given, value) = source.text().split_once('=')?;
            [key, split(key).0].contains(&given.trim()).then_some((source, given, value))
        })
    }

    fn place(&self, key: &str, at_key: bool) -> Option<(&Source, std::ops::Range<usize>)> {
        if let Some((source, key, value)) = self.overridden(key) {
            return Some((source, source.span_of(if at_key { key } else { value })));
        }
        let root = DeTable::parse(self.source.text()).ok()?.into_inner();
        let (table, name) = split(key);
        let table = if table.is_empty() { &root } else { root.get(table)?.get_ref().as_table()? };
        let (key, value) = table.get_key_value(name)?;
        Some((&self.source, if at_key { key.span() } else { value.span() }))
    }

    /// Reads the file that a setting names, and gives its path too.
    pub fn open(&self, key: &str, path: &str) -> Result<(Source, PathBuf)> {
        let path = self.path(key, path);
        Ok((Source::read(&path).map_err(|error| self.error(key, error))?, path))
    }

    fn path(&self, key: &str, path: &str) -> PathBuf {
        if self.is_overridden(key) { PathBuf::from(path) } else { self.folder.join(path) }
    }

    /// Makes the path in a setting absolute, so that it means the same in a run folder.
    pub fn anchor(&mut self, key: &str, path: &str) -> Result<PathBuf> {
        let path = std::path::absolute(self.path(key, path).join(".")).map_err(|cause| self.error(key, cause))?;
        if let Some(entry) = self.read.iter_mut().find(|entry| entry.key == key) {
            entry.value = path.to_string_lossy().into_owned().into();
        }
        Ok(path)
    }

    /// Notes a file that a setting stands for, so that a run can keep a copy. The first is the one that it names.
    pub fn attach(&mut self, key: &str, source: &Source) {
        let name = Path::new(source.name()).file_name().unwrap_or_default().to_string_lossy().into_owned();
        if let Some(entry) = self.read.iter_mut().find(|entry| entry.key == key) {
            entry.files.push((name, source.text().to_owned()));
        }
    }

    /// Every setting that was read, as commented TOML.
    pub fn text(&self) -> String {
        self.write(|entry| entry.value.clone())
    }

    /// The same, with each path pointing at a copy of its file.
    pub fn stored(&self) -> Stored {
        let path = |entry: &Entry, name: &str| format!("{}/{name}", split(&entry.key).1);
        let value =
            |entry: &Entry| entry.files.first().map_or(entry.value.clone(), |(name, _)| path(entry, name).into());
        let settings = self.read.iter().map(|entry| (entry.key.clone(), value(entry).to_string())).collect();
        let files = self
            .read
            .iter()
            .flat_map(|entry| entry.files.iter().map(move |(name, text)| (path(entry, name), text.clone())));
        Stored { toml: self.write(value), files: files.collect(), settings }
    }

    fn write(&self, value: impl Fn(&Entry) -> Value) -> String {
        let mut tables = vec![""];
        for (table, _) in self.read.iter().map(|entry| split(&entry.key)) {
            if !tables.contains(&table) {
                tables.push(table);
            }
        }
        let mut text = String::new();
        for table in tables {
            if !table.is_empty() {
                _ = writeln!(text, "\n[{table}]");
            }
            for entry in self.read.iter().filter(|entry| split(&entry.key).0 == table) {
                for line in entry.note {
                    _ = writeln!(text, "#{line}");
                }
                _ = writeln!(text, "{} = {}", split(&entry.key).1, value(entry));
            }
        }
        text
    }
}

/// Puts serde's complaint in a user's words.
fn plainly(message: &str) -> String {
    if message.starts_with("unknown variant") {
        let mut words = message.split('`').skip(1).step_by(2);
        return unknown("value", words.next().unwrap_or_default(), words);
    }
    let (found, wanted) = message.rsplit_once("expected ").unwrap_or((message, ""));
    let wanted = match wanted.trim() {
        "usize" | "u8" | "u16" | "u32" | "u64" => "a whole number that is not negative or huge",
        "f32" | "f64" => "a number",
        "a boolean" => "true or false",
        "" => return message.to_owned(),
        other => other,
    };
    format!("{found}expected {wanted}")
}
