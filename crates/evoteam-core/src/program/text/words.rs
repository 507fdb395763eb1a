//! What both notations share: labels, numbers, the names of functions, and finding a word in a vocabulary.

use crate::error::{Result, Source, quoted, unknown};
use crate::program::{Node, Op, Team, Vocabulary};

/// A line that would reach past this column is broken.
pub const WIDTH: usize = 100;

/// The word that negates a condition, unless a sensor has this name.
pub const NOT: &str = "not";

/// The operations that infix writes as calls. Where two share a name, their arguments tell them apart.
pub const CALLS: [(&str, Op); 14] = [
    ("turn", Op::Turn),
    ("vector", Op::Join),
    ("min", Op::Min),
    ("max", Op::Max),
    ("dot", Op::Dot),
    ("cross", Op::Cross),
    ("length", Op::Length),
    ("length2", Op::Length2),
    ("unit", Op::Unit),
    ("sqrt", Op::Sqrt),
    ("abs", Op::Abs),
    ("clamp", Op::Clamp),
    ("clamp", Op::ClampLength),
    ("scale", Op::Scale),
];

impl Team {
    /// What its file calls one of its trees, such as `all.move` or `Agent0`.
    pub fn label(&self, program: usize, output: usize, vocabulary: &Vocabulary) -> String {
        label((self.programs.len() > 1).then_some(program), vocabulary, output)
    }
}

/// The label of one agent's tree, or of the tree that all share.
pub fn label(agent: Option<usize>, vocabulary: &Vocabulary, output: usize) -> String {
    let who = agent.map_or_else(|| "all".to_owned(), |agent| format!("Agent{agent}"));
    match vocabulary.outputs() {
        [_] => who,
        outputs => format!("{who}.{}", outputs[output].name),
    }
}

/// A text without the blanks and comments at its start.
pub fn skip_blanks(text: &str) -> &str {
    let mut rest = text.trim_start();
    while rest.starts_with([';', '#']) {
        rest = rest[rest.find('\n').unwrap_or(rest.len())..].trim_start();
    }
    rest
}

/// The fewest digits that read back as this number.
pub fn number(value: f32) -> String {
    let short = format!("{value:?}");
    // Numbers are read as `f64` and then rounded, which moves a very few shortest forms to a neighbour.
    let exact = short.parse::<f64>().is_ok_and(|read| read as f32 == value);
    if exact { short.trim_end_matches(".0").to_owned() } else { format!("{:?}", f64::from(value)) }
}

/// Reads a number.
pub fn parse_number(source: &Source, token: &str) -> Result<f32> {
    match token.parse::<f64>().map(|number| number as f32) {
        Ok(number) if number.is_finite() => Ok(number),
        Ok(_) => Err(source.error(token, "a number must be finite, and at most 3.4e38 in size")),
        Err(_) => Err(source.error(token, format!("expected a number, not {}", quoted(token)))),
    }
}

/// Gives a node its parameter, or says which it may have.
pub fn set_parameter(node: &mut Node, value: f32, vocabulary: &Vocabulary) -> Result<(), String> {
    let primitive = vocabulary.of(*node);
    node.literal.x = value;
    match primitive.parameter.as_ref().filter(|range| !range.contains(&value)) {
        Some(range) => Err(format!("`{}` takes a number from {} to {}", primitive.name, range.start(), range.end())),
        None => Ok(()),
    }
}

/// Says that the tree of an output may not use a word.
pub fn unavailable(name: &str, vocabulary: &Vocabulary, output: usize) -> String {
    format!("`{name}` is not available in the tree `{}`", vocabulary.outputs()[output].name)
}

/// Says why a vocabulary lacks a name, or else which of the `known` ones may be meant.
pub fn lacking<'a>(name: &str, vocabulary: &Vocabulary, known: impl IntoIterator<Item = &'a str>) -> String {
    match vocabulary.why_withheld(name) {
        Some(reason) => format!("`{name}` is not available: {reason}"),
        None => unknown("name", name, known),
    }
}
