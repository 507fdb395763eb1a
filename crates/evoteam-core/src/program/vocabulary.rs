//! The primitives that a world's programs are made of, and what each means to the compiler.

use std::fmt;
use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{Node, Op, Tree};
use crate::lanes::Vec2;

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    /// Two `f32`.
    Vector,
    /// One `f32`.
    Number,
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Vector { "vector" } else { "number" })
    }
}

/// A sensor or an effect, in a numbering of the world's own: which sort, and which one of that sort.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Port {
    /// Which sort, such as "the vector to another agent".
    pub kind: u16,
    /// Which one, such as the other agent's rank.
    pub index: u16,
}

impl Port {
    /// A port.
    pub const fn new(kind: u16, index: usize) -> Self {
        Self { kind, index: index as u16 }
    }

    /// As one number, in the same order as ports.
    #[inline(always)]
    pub(super) fn packed(self) -> u32 {
        u32::from(self.kind) << 16 | u32::from(self.index)
    }

    #[inline(always)]
    pub(super) fn unpacked(bits: u32) -> Self {
        Self { kind: (bits >> 16) as u16, index: bits as u16 }
    }
}

/// A sensor, with what the world promises about it. The compiler drops the tests that the promise decides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sensor {
    /// How the world knows it.
    pub port: Port,
    /// The least and the greatest length of its value, in any turn.
    pub length: (f32, f32),
    /// Whether an effect can change it within a turn.
    pub volatile: bool,
}

impl Sensor {
    /// A sensor that stays the same throughout a turn, and whose value is finite and has a length in this range.
    pub fn new(port: Port, length: RangeInclusive<f32>) -> Self {
        Self { port, length: length.into_inner(), volatile: false }
    }
}

/// What a primitive is in the closed instruction set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Semantics {
    /// Always this value.
    Constant(Vec2<f32>),
    /// The node's own literal.
    Literal,
    /// A sensor's value.
    Sense(Sensor),
    /// A pure operation on the arguments.
    Apply(Op),
    /// Tests the first two arguments, then evaluates only the third or only the fourth.
    If(Op),
    /// Sends a message that cannot affect the rest of this turn, so that all posts are delivered at its end. With two
    /// arguments the message is the first; otherwise it is the node's literal, if it has one. The value is the sensor
    /// if there is one. If not, the message is a letter for the [mailbox](crate::comm::Mailboxes) at the port's `index`,
    /// and the value is the last argument, evaluated after posting.
    Post(Port, Option<Sensor>),
    /// An effect that may answer, and that changes nothing but later answers. Where it does not answer, the value is
    /// the argument, which is evaluated only then.
    Ask(Port),
    /// An effect that takes place at once. The value is the sensor, read afterwards.
    Do(Port, Sensor),
}

/// A word of the language.
#[derive(Clone, Debug)]
pub struct Primitive {
    /// How it is written. Two primitives may share a name if they give different types.
    pub name: String,
    /// The types of its arguments: at most four.
    pub takes: Vec<Type>,
    /// The type of its value.
    pub gives: Type,
    /// What it does.
    pub semantics: Semantics,
    /// The range of the number that each of its nodes carries, as in `(Propose_1 0.6)`.
    pub parameter: Option<RangeInclusive<f32>>,
    /// How often evolution draws it, relative to the others. At 0 it is only read from files.
    pub weight: f32,
    /// Whether the world looks for it at the root of a tree, so that simplifying must neither take it away nor move it there.
    pub marks_root: bool,
    /// For a sensor or a message, what exported code says of it. It may be empty.
    pub about: String,
    /// The named numbers that `about` refers to, which exported code defines.
    pub constants: Vec<(&'static str, f32)>,
    /// For a sensor, what it tells an agent about.
    pub subject: Subject,
    /// The version of checkpoints that first had it. Those of version 1 know primitives only by their order.
    pub since: u32,
}

/// What a sensor tells an agent about. Tabular learners make their states from that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// Its own task and surroundings.
    Itself,
    /// The other agent with some rank in distance. Such sensors are listed nearest first.
    Neighbour,
    /// The agent with some number.
    NumberedAgent,
    /// A fact that has reached it.
    Heard,
    /// Nothing in the world: it is noise, or the agent's own last output.
    Nothing,
}

impl Primitive {
    /// A primitive that evolution may use.
    pub fn new(name: impl Into<String>, takes: &[Type], gives: Type, semantics: Semantics) -> Self {
        Self {
            name: name.into(),
            takes: takes.to_vec(),
            gives,
            semantics,
            parameter: None,
            weight: 1.0,
            marks_root: false,
            about: String::new(),
            constants: Vec::new(),
            subject: Subject::Itself,
            since: 1,
        }
    }

    /// A primitive that takes `arity` vectors and gives one.
    pub fn on_vectors(name: impl Into<String>, arity: usize, semantics: Semantics) -> Self {
        Self::new(name, &[Type::Vector; 4][..arity], Type::Vector, semantics)
    }

    /// The same, drawn this often relative to the others.
    pub fn weighted(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// The same, with a sentence for whoever must supply it to exported code.
    pub fn about(self, about: impl Into<String>) -> Self {
        Self { about: about.into(), ..self }
    }

    /// The same, with a number of the world that exported code defines under this name, which is in upper case.
    pub fn with_constant(mut self, name: &'static str, value: f32) -> Self {
        self.constants.push((name, value));
        self
    }

    /// Whether it belongs to the function set, as all but literals and the world's own sensors do.
    pub fn is_function(&self) -> bool {
        match self.semantics {
            Semantics::Literal => false,
            Semantics::Sense(_) => self.subject == Subject::Nothing,
            _ => true,
        }
    }

    /// What `trees.functions` calls it.
    pub fn family(&self) -> &str {
        &self.name
    }

    /// Whether it reads what a strategy delivers.
    pub fn hears_facts(&self) -> bool {
        self.subject == Subject::Heard
    }

    /// Whether it is a message or another effect.
    pub fn communicates(&self) -> bool {
        matches!(self.semantics, Semantics::Post(..) | Semantics::Ask(_) | Semantics::Do(..))
    }
}

/// One of the trees that every agent has.
#[derive(Clone, Debug)]
pub struct Output {
    /// Its label, as in `all.move:`. An agent's only tree needs none.
    pub name: String,
    /// The type that it gives.
    pub gives: Type,
    /// The role whose agents run it. It is empty in a world without roles.
    pub role: String,
}

impl Output {
    /// A tree that every agent runs.
    pub fn new(name: &str, gives: Type) -> Self {
        Self { name: name.to_owned(), gives, role: String::new() }
    }
}

/// The language of one world.
#[derive(Clone, Debug)]
pub struct Vocabulary {
    primitives: Vec<Primitive>,
    outputs: Vec<Output>,
    by_name: FxHashMap<String, Vec<u16>>,
    withheld: FxHashMap<String, String>,
    numbering: Option<String>,
    /// For each output whose tree may be left out: what the tree is then, and whether it evolves.
    fallbacks: FxHashMap<usize, (Tree, bool)>,
    /// Each output with a symbol that its tree must not use.
    barred: FxHashSet<(usize, u16)>,
    pub(super) keeps_posts: bool,
}

impl Default for Vocabulary {
    /// The vocabulary of agents that run no programs.
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

impl Vocabulary {
    /// Literals and nothing else, for agents with these trees.
    pub fn new(outputs: Vec<Output>) -> Self {
        let literal = |gives| Primitive::new("", &[], gives, Semantics::Literal).weighted(0.0);
        let primitives = vec![literal(Type::Vector), literal(Type::Number)];
        Self {
            primitives,
            outputs,
            by_name: FxHashMap::default(),
            withheld: FxHashMap::default(),
            numbering: None,
            fallbacks: FxHashMap::default(),
            barred: FxHashSet::default(),
            keeps_posts: false,
        }
    }

    /// For agents with one tree that gives a vector: the pure primitives of Iba's Table 19.1.
    pub fn steering() -> Self {
        let mut vocabulary = Self::new(vec![Output::new("", Type::Vector)]);
        vocabulary.add_vectors();
        vocabulary
    }

    /// Adds `V1` and the functions on vectors.
    pub fn add_vectors(&mut self) {
        use Semantics::{Apply, Constant, If};
        for (name, arity, semantics) in [
            ("V1", 0, Constant(Vec2 { x: 1.0, y: 0.0 })),
            ("+", 2, Apply(Op::Add)),
            ("-", 2, Apply(Op::Subtract)),
            ("*2", 1, Apply(Op::Double)),
            ("/2", 1, Apply(Op::Halve)),
            ("->90", 1, Apply(Op::Turn)),
            ("inv", 1, Apply(Op::Invert)),
            ("if_dot", 4, If(Op::Aligned)),
            ("if>=", 4, If(Op::NoShorter)),
        ] {
            self.add(Primitive::on_vectors(name, arity, semantics));
        }
    }

    /// Adds the functions on numbers.
    pub fn add_numbers(&mut self) {
        use Type::Number;
        for (name, op) in
            [("+", Op::Sum), ("-", Op::Difference), ("*", Op::Product), ("min", Op::Min), ("max", Op::Max)]
        {
            self.add(Primitive::new(name, &[Number; 2], Number, Semantics::Apply(op)));
        }
        self.add(Primitive::new("if<", &[Number; 4], Number, Semantics::If(Op::Less)));
    }

    /// Adds the functions that join numbers and vectors.
    pub fn add_conversions(&mut self) {
        use Semantics::{Apply, If};
        use Type::{Number, Vector};
        self.add(Primitive::new("dot", &[Vector, Vector], Number, Apply(Op::Dot)));
        self.add(Primitive::new("length2", &[Vector], Number, Apply(Op::Length2)));
        self.add(Primitive::new("x", &[Vector], Number, Apply(Op::X)));
        self.add(Primitive::new("y", &[Vector], Number, Apply(Op::Y)));
        self.add(Primitive::new("scale", &[Number, Vector], Vector, Apply(Op::Scale)));
        self.add(Primitive::new("vector", &[Number, Number], Vector, Apply(Op::Join)));
        self.add(Primitive::new("if<", &[Number, Number, Vector, Vector], Vector, If(Op::Less)));
    }

    /// Adds a primitive.
    pub fn add(&mut self, primitive: Primitive) {
        let symbol = u16::try_from(self.primitives.len()).expect("a vocabulary holds at most 65,536 primitives");
        self.by_name.entry(primitive.name.to_lowercase()).or_default().push(symbol);
        self.primitives.push(primitive);
    }

    /// Adds a primitive that only the trees of some outputs may use, such as a sensor that only one role has.
    pub fn add_for(&mut self, primitive: Primitive, allowed: impl Fn(usize) -> bool) {
        let symbol = self.primitives.len() as u16;
        self.barred.extend((0..self.outputs.len()).filter(|&output| !allowed(output)).map(|output| (output, symbol)));
        self.add(primitive);
    }

    /// Whether the tree of an output may use a symbol.
    pub fn allows(&self, output: usize, symbol: u16) -> bool {
        !self.barred.contains(&(output, symbol))
    }

    /// Says what a tree is where a team file leaves it out. Unless it `evolves`, searches leave it as it is.
    pub fn set_fallback(&mut self, output: usize, tree: Tree, evolves: bool) {
        self.fallbacks.insert(output, (tree, evolves));
    }

    /// What a tree is where a team file leaves it out, if it may.
    pub fn fallback(&self, output: usize) -> Option<&Tree> {
        self.fallbacks.get(&output).map(|(tree, _)| tree)
    }

    /// The outputs whose trees searches change.
    pub fn evolving(&self) -> Vec<usize> {
        (0..self.outputs.len())
            .filter(|output| self.fallbacks.get(output).is_none_or(|&(_, evolves)| evolves))
            .collect()
    }

    /// Notes why a name that users may well write is not available, for the error that they get.
    pub fn withhold(&mut self, name: &str, reason: impl Into<String>) {
        self.withheld.insert(name.to_lowercase(), reason.into());
    }

    /// Notes why a name is not available if it differs from a primitive's only in its number, as `Ag9` does from `Ag1`.
    pub fn withhold_numbered(&mut self, reason: String) {
        self.numbering = Some(reason);
    }

    /// A copy in which evolution draws each primitive with another weight.
    pub fn reweighted(&self, weight: impl Fn(&Primitive) -> f32) -> Self {
        let mut copy = self.clone();
        copy.primitives.iter_mut().for_each(|primitive| primitive.weight = weight(primitive));
        copy
    }

    /// Forbids the compiler to drop posts. On an imperfect channel, one that nobody reads still spends budget and luck.
    pub fn keep_every_post(&mut self) {
        self.keeps_posts = true;
    }

    /// Every primitive. A node's symbol is its place here.
    pub fn primitives(&self) -> &[Primitive] {
        &self.primitives
    }

    /// The trees that every agent has.
    pub fn outputs(&self) -> &[Output] {
        &self.outputs
    }

    /// The primitive of a node.
    #[inline]
    pub fn of(&self, node: Node) -> &Primitive {
        &self.primitives[usize::from(node.symbol)]
    }

    /// A node of the primitive `symbol`, with a literal of zero.
    pub fn node(&self, symbol: u16) -> Node {
        let primitive = &self.primitives[usize::from(symbol)];
        Node { symbol, arity: primitive.takes.len() as u8, gives: primitive.gives, literal: Vec2::default() }
    }

    /// A node that is a literal. A number is the `x` of `value`.
    pub fn literal(&self, gives: Type, value: Vec2<f32>) -> Node {
        Node { literal: value, ..self.node(gives as u16) }
    }

    /// The symbols with this name, in any letter case.
    pub(super) fn named(&self, name: &str) -> &[u16] {
        self.by_name.get(&name.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    pub(super) fn why_withheld(&self, name: &str) -> Option<&str> {
        let unnumbered = |name: &str| name.to_lowercase().replace(|c: char| c == '#' || c.is_ascii_digit(), "");
        let stem = unnumbered(name);
        let is_twin = |primitive: &Primitive| {
            primitive.name.starts_with(char::is_alphabetic) && unnumbered(&primitive.name) == stem
        };
        let numbered = self
            .numbering
            .as_ref()
            .filter(|_| stem.len() > 1 && stem.len() < name.len() && self.primitives.iter().any(is_twin));
        self.withheld.get(&name.to_lowercase()).or(numbered).map(String::as_str)
    }
}
