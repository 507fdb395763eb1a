//! Breaks infix formulas into lines.

use std::convert::Infallible;
use std::fmt;

use pretty::{RcDoc, Render, RenderAnnotated};

use super::words::WIDTH;

/// A formula that is not yet broken into lines. Each branch is annotated with the index of its first node.
pub type Doc = RcDoc<'static, usize>;

const INDENT: isize = 4;
/// Deeper lines are indented no further, or the text of a deep tree would be mostly blanks.
const MOST_INDENT: usize = WIDTH / 2;

/// A statement of a team file.
#[derive(Clone, Debug)]
pub struct Printed {
    /// The program and the output whose tree it gives. A `let` has none.
    pub tree: Option<(usize, usize)>,
    /// Its text, in pieces.
    pub spans: Vec<Span>,
}

/// A piece of a statement that lies in one branch.
#[derive(Clone, Debug)]
pub struct Span {
    /// The text, which may hold line ends.
    pub text: String,
    /// The first node of the innermost branch around it, or 0.
    pub branch: usize,
}

impl Printed {
    pub(super) fn new(tree: Option<(usize, usize)>, label: String, formula: Doc) -> Self {
        let statement = Doc::text(label).append(" =").append(indented(Doc::line().append(formula.group())).group());
        let mut spans = Spans { spans: Vec::new(), branches: Vec::new() };
        let Ok(()) = statement.render_raw(WIDTH, &mut spans);
        Self { tree, spans: spans.spans }
    }
}

impl fmt::Display for Printed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.spans.iter().try_for_each(|span| f.write_str(&span.text))
    }
}

struct Spans {
    spans: Vec<Span>,
    /// The branches around the text that comes next.
    branches: Vec<usize>,
}

impl Render for Spans {
    type Error = Infallible;

    fn write_str(&mut self, text: &str) -> Result<usize, Infallible> {
        let branch = self.branches.last().copied().unwrap_or(0);
        match self.spans.last_mut().filter(|span| span.branch == branch) {
            Some(span) => span.text += text,
            None => self.spans.push(Span { text: text.to_owned(), branch }),
        }
        Ok(text.len())
    }

    fn fail_doc(&self) -> Infallible {
        unreachable!("every formula has a layout")
    }
}

impl RenderAnnotated<'_, usize> for Spans {
    fn push_annotation(&mut self, &branch: &usize) -> Result<(), Infallible> {
        self.branches.push(branch);
        Ok(())
    }

    fn pop_annotation(&mut self) -> Result<(), Infallible> {
        self.branches.pop();
        Ok(())
    }
}

/// A formula whose further lines are indented.
pub fn indented(inside: Doc) -> Doc {
    Doc::nesting(move |indent| inside.clone().nest(if indent < MOST_INDENT { INDENT } else { 0 }))
}

/// An operator with its right side. A line may break before it.
pub fn operator(sign: &'static str, right: Doc) -> Doc {
    Doc::line().append(sign).append(" ").append(right.group())
}

/// A formula in brackets. If it does not fit the line, the brackets get lines of their own.
pub fn enclosed(opening: &str, inside: Doc, closing: &'static str) -> Doc {
    let inside = indented(Doc::line_().append(inside.group()));
    Doc::text(opening.to_owned()).append(inside).append(Doc::line_()).append(closing).group()
}
