//! Writes a tree as statements, in the order in which the engine evaluates it.

use evoteam_core::lanes::Vec2;
use evoteam_core::program::{Insight, Op, Port, Primitive, Semantics, Tree, Type, Vocabulary};
use serde::Serialize;

use super::algebra::{bare, spelling};
use super::dialect::{Dialect, fill, identifiers_except};

/// A longer expression gets a variable.
const LONGEST: usize = 60;

/// A line of a program.
#[derive(Clone, Debug, Serialize)]
pub struct Line {
    /// How many blocks it lies in.
    pub indent: usize,
    /// What it says.
    pub text: String,
    /// The first node of the innermost branch that it belongs to, or 0: it runs whenever that branch is taken.
    pub branch: usize,
    /// The branch that is taken in its place, if it runs only when an answer comes.
    pub unless: Option<usize>,
}

/// What a world's sensors and messages are called in one dialect.
pub struct Names<'a> {
    pub dialect: &'a Dialect,
    pub vocabulary: &'a Vocabulary,
    /// By symbol.
    names: Vec<String>,
    /// A symbol for each name.
    used: Vec<usize>,
}

impl<'a> Names<'a> {
    pub fn new(dialect: &'a Dialect, vocabulary: &'a Vocabulary, trees: &[&Tree]) -> Self {
        let primitives = vocabulary.primitives();
        let mut names = Self { dialect, vocabulary, names: vec![String::new(); primitives.len()], used: Vec::new() };
        let nodes = trees.iter().flat_map(|tree| tree.iter());
        let mut symbols: Vec<usize> = nodes
            .flat_map(|&node| match vocabulary.of(node).semantics {
                Semantics::Post(_, Some(sensor)) | Semantics::Do(_, sensor) => {
                    [Some(node.symbol.into()), names.symbol_of(sensor.port)]
                }
                Semantics::Sense(_) | Semantics::Post(..) | Semantics::Ask(_) => [Some(node.symbol.into()), None],
                _ => [None; 2],
            })
            .flatten()
            .collect();
        symbols.sort_unstable();
        symbols.dedup();
        // `Receive` has a form for numbers and one for vectors. Both read one mailbox, so they are one message.
        let asks_alike = |a: usize, b: usize| {
            matches!(primitives[a].semantics, Semantics::Ask(_)) && primitives[a].semantics == primitives[b].semantics
        };
        let first_alike = |symbol: usize| symbols.iter().copied().find(|&it| asks_alike(it, symbol)).unwrap_or(symbol);
        names.used = symbols.iter().copied().filter(|&symbol| first_alike(symbol) == symbol).collect();
        let words =
            identifiers_except(names.used.iter().map(|&symbol| primitives[symbol].name.as_str()), dialect.reserved);
        for (&symbol, word) in names.used.iter().zip(words) {
            names.names[symbol] = match &primitives[symbol] {
                primitive if dialect.is_pseudocode => primitive.name.clone(),
                primitive if primitive.communicates() => word.to_uppercase(),
                _ => word,
            };
        }
        for &symbol in &symbols {
            names.names[symbol] = names.names[first_alike(symbol)].clone();
        }
        names
    }

    fn symbol_of(&self, port: Port) -> Option<usize> {
        self.vocabulary
            .primitives()
            .iter()
            .position(|it| matches!(it.semantics, Semantics::Sense(sensor) if sensor.port == port))
    }

    /// The sensors and messages that are in use, each with its name.
    pub fn used(&self) -> impl Iterator<Item = (&str, &Primitive)> {
        self.used.iter().map(|&symbol| (self.names[symbol].as_str(), &self.vocabulary.primitives()[symbol]))
    }

    pub fn value(&self, of: Type, Vec2 { x, y }: Vec2<f32>) -> String {
        let [x, y] = [x, y].map(|part| self.dialect.number(part));
        if of == Type::Vector { fill(self.dialect.vector, &[&x, &y]) } else { x }
    }
}

/// Writes one tree.
pub struct Writer<'a> {
    names: &'a Names<'a>,
    tree: &'a Tree,
    insights: Vec<Option<Insight>>,
    /// Whether an effect of this tree can change a sensor.
    disturbs: bool,
    indent: usize,
    branch: usize,
    variables: usize,
    lines: Vec<Line>,
}

impl<'a> Writer<'a> {
    /// The body of the function that a tree is.
    pub fn body(names: &'a Names<'a>, tree: &'a Tree) -> Vec<Line> {
        let (vocabulary, lines) = (names.vocabulary, Vec::new());
        let disturbs = tree.iter().any(|&node| matches!(vocabulary.of(node).semantics, Semantics::Do(..)));
        let insights = tree.insights(vocabulary);
        let mut writer = Self { names, tree, insights, disturbs, indent: 0, branch: 0, variables: 0, lines };
        writer.deliver(0, None);
        writer.lines
    }

    fn say(&mut self, pattern: &str, parts: &[&str]) {
        for text in fill(pattern, parts).lines() {
            self.lines.push(Line { indent: self.indent, text: text.to_owned(), branch: self.branch, unless: None });
        }
    }

    fn variable(&mut self, stem: &str) -> String {
        self.variables += 1;
        format!("{stem}{}", self.variables)
    }

    fn define(&mut self, of: Type, value: &str) -> String {
        let (name, dialect) = (self.variable("v"), self.names.dialect);
        self.say(dialect.define, &[&name, dialect.type_of(of), bare(value)]);
        name
    }

    fn arguments(&self, root: usize) -> Vec<usize> {
        self.tree.arguments(root).map(|argument| argument.start).collect()
    }

    fn call(&mut self, op: Op, arguments: &[usize]) -> String {
        let values: Vec<String> = arguments.iter().map(|&argument| self.value(argument)).collect();
        let (name, pattern) = spelling(op);
        if !self.names.dialect.is_pseudocode {
            return format!("{name}({})", values.join(", "));
        }
        let is_enclosed = pattern.starts_with(['|', '[']) || pattern.starts_with(char::is_alphabetic);
        fill(pattern, &values.iter().map(|value| if is_enclosed { bare(value) } else { value }).collect::<Vec<_>>())
    }

    fn sensor(&mut self, port: Port, of: Type, volatile: bool) -> String {
        let name = self.names.symbol_of(port).map_or("", |symbol| &self.names.names[symbol]);
        let value = fill(self.names.dialect.sensor, &[name]);
        if volatile && self.disturbs { self.define(of, &value) } else { value }
    }

    fn post(&mut self, root: usize) {
        let (node, names) = (self.tree[root], self.names);
        let carried = match names.vocabulary.of(node) {
            Primitive { takes, .. } if takes.len() == 2 => Some((takes[0], self.value(root + 1))),
            Primitive { parameter, .. } => {
                parameter.as_ref().map(|_| (Type::Number, names.dialect.number(node.literal.x)))
            }
        };
        let carried = match carried {
            carried if names.dialect.is_pseudocode => {
                carried.map_or(String::new(), |(_, it)| format!("({})", bare(&it)))
            }
            Some((Type::Vector, value)) => value,
            Some((Type::Number, value)) => fill(names.dialect.vector, &[&value, &names.dialect.number(0.0)]),
            None => names.value(Type::Vector, Vec2::default()),
        };
        self.say(names.dialect.send, &[&names.names[usize::from(node.symbol)], &carried]);
    }

    /// Writes what must happen first, and gives an expression for a subtree's value that can then stand anywhere.
    fn value(&mut self, root: usize) -> String {
        let (node, names) = (self.tree[root], self.names);
        let primitive = names.vocabulary.of(node);
        let value = match primitive.semantics {
            Semantics::Constant(value) => names.value(node.gives, value),
            Semantics::Literal => names.value(node.gives, node.literal),
            Semantics::Sense(sensor) => self.sensor(sensor.port, node.gives, sensor.volatile),
            Semantics::Apply(op) => self.call(op, &self.arguments(root)),
            Semantics::Post(_, sensor) => {
                self.post(root);
                match sensor {
                    Some(sensor) => self.sensor(sensor.port, node.gives, sensor.volatile),
                    None => self.value(self.arguments(root)[usize::from(node.arity) - 1]),
                }
            }
            Semantics::Do(_, sensor) => {
                self.say(names.dialect.perform, &[&names.names[usize::from(node.symbol)]]);
                self.sensor(sensor.port, node.gives, sensor.volatile)
            }
            Semantics::Field(..) | Semantics::Pick(_) | Semantics::Reduce(..) | Semantics::Count(_) => {
                self.tree.text(root, names.vocabulary)
            }
            Semantics::If(_) | Semantics::Ask(_) => {
                let name = self.variable("v");
                self.say(names.dialect.declare, &[&name, names.dialect.type_of(node.gives)]);
                self.deliver(root, Some(&name));
                name
            }
        };
        if value.len() > LONGEST { self.define(node.gives, &value) } else { value }
    }

    /// Writes statements that put a subtree's value in a variable, or else return it.
    fn deliver(&mut self, root: usize, variable: Option<&str>) {
        let (node, dialect, arguments) = (self.tree[root], self.names.dialect, self.arguments(root));
        match self.names.vocabulary.of(node).semantics {
            Semantics::If(op) => {
                let test = self.call(op, &arguments[..2]);
                let live: Vec<usize> =
                    arguments[2..].iter().copied().filter(|&it| self.insights[it].is_some()).collect();
                if let [only] = live[..] {
                    self.say(dialect.discard, &[&test]);
                    return self.deliver(only, variable);
                }
                self.say(dialect.when, &[&test]);
                self.block(arguments[2], |writer| writer.deliver(arguments[2], variable));
            }
            Semantics::Ask(_) => {
                let answer = self.variable("answer");
                self.say(dialect.ask, &[&self.names.names[usize::from(node.symbol)], &answer]);
                let is_whole = node.gives == Type::Vector || dialect.is_pseudocode;
                let value = if is_whole { answer } else { format!("{answer}.x") };
                self.block(self.branch, |writer| writer.finish(&value, variable));
                self.lines.last_mut().expect("a line was just written").unless = Some(arguments[0]);
            }
            Semantics::Post(_, None) => {
                self.post(root);
                return self.deliver(arguments[arguments.len() - 1], variable);
            }
            _ => {
                let value = self.value(root);
                return self.finish(&value, variable);
            }
        }
        let otherwise = arguments[arguments.len() - 1];
        self.lines.push(Line {
            indent: self.indent,
            text: dialect.otherwise.to_owned(),
            branch: otherwise,
            unless: None,
        });
        self.block(otherwise, |writer| writer.deliver(otherwise, variable));
        self.say(dialect.end, &[]);
    }

    fn finish(&mut self, value: &str, variable: Option<&str>) {
        match variable {
            Some(name) => self.say(self.names.dialect.assign, &[name, bare(value)]),
            None => self.say(self.names.dialect.give, &[bare(value)]),
        }
    }

    fn block(&mut self, branch: usize, write: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.branch, branch);
        self.indent += 1;
        write(self);
        (self.indent, self.branch) = (self.indent - 1, outer);
    }
}
