//! The body of an exported function, line by line.

use evoteam_core::lanes::Vec2;

use super::dialect::{Dialect, Kind, fill};
use super::operations::bare;

pub struct Body<'a> {
    dialect: &'a Dialect,
    text: String,
    indent: usize,
    variables: usize,
    /// How many blocks the deepest line lies in.
    pub depth: usize,
}

impl<'a> Body<'a> {
    pub fn new(dialect: &'a Dialect) -> Self {
        Self { dialect, text: String::new(), indent: 0, variables: 0, depth: 0 }
    }

    /// Adds the lines of a pattern.
    pub fn say(&mut self, pattern: &str, parts: &[&str]) {
        for line in fill(pattern, parts).lines() {
            self.text += &format!("{}{line}\n", "    ".repeat(self.indent + 1));
        }
    }

    /// Adds a line that starts a block.
    pub fn open(&mut self, pattern: &str, parts: &[&str]) {
        self.say(pattern, parts);
        self.indent += 1;
        self.depth = self.depth.max(self.indent);
    }

    /// Ends a block, and starts its `else`.
    pub fn otherwise(&mut self) {
        self.indent -= 1;
        self.open(self.dialect.otherwise, &[]);
    }

    pub fn close(&mut self) {
        self.indent -= 1;
        self.say(self.dialect.end, &[]);
    }

    /// A name that is new.
    pub fn name(&mut self, stem: &str) -> String {
        self.variables += 1;
        format!("{stem}{}", self.variables)
    }

    /// A new variable with this value.
    pub fn define(&mut self, kind: Kind, value: &str) -> String {
        let name = self.name("v");
        self.say(self.dialect.define, &[&name, self.dialect.type_of(kind), bare(value)]);
        name
    }

    /// A new variable that may be assigned again.
    pub fn accumulator(&mut self, kind: Kind, start: Vec2<f32>) -> String {
        let name = self.name("v");
        self.say(self.dialect.mutable, &[&name, self.dialect.type_of(kind), &self.dialect.value(kind, start)]);
        name
    }

    pub fn assign(&mut self, place: &str, value: &str) {
        self.say(self.dialect.assign, &[place, bare(value)]);
    }

    /// The function with this body. Its `head` is a pattern.
    pub fn function(&self, head: &str, name: &str, parameters: &str, gives: &str) -> String {
        format!("{}\n{}{}", fill(head, &[name, parameters, gives]), self.text, self.dialect.end).trim_end().to_owned()
    }
}
