//! The language of one world: its primitives, its sets, and the trees that its agents have.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Node, Port, Primitive, Semantics, Tree, Type};
use crate::lanes::Vec2;

/// One of the trees that every agent has.
#[derive(Clone, Debug)]
pub struct Output {
    /// Its label, as in `all.move:`. An agent's only tree needs none.
    pub name: String,
    /// The type that it gives.
    pub gives: Type,
    /// The role whose agents run it. It is empty in a world without roles.
    pub role: String,
    /// For a tree that scores each option of a choice, the set of those options. Its code then gives the index of the
    /// first option with the highest score, or -1 if there is none.
    pub options: Option<u16>,
    /// What the engine makes of its value. A built-in world has none, and reads the value itself.
    pub destination: Option<Destination>,
}

/// The action or the value of the memory that a simulator's tree decides.
#[derive(Clone, Debug)]
pub struct Destination {
    /// Its name in the declaration.
    pub name: String,
    /// How it follows from the tree's value.
    pub decoder: Decoder,
    /// Whether it is a value of the memory.
    pub is_memory: bool,
    /// The sensor that gives it back in the agent's next step. For an action that is `last`, which only this tree reads.
    pub feedback: Port,
}

/// How an action or a value of the memory follows from a tree's value.
#[derive(Clone, Debug, PartialEq)]
pub enum Decoder {
    /// It is the value, made finite.
    Value,
    /// It is whether the value is above 0.
    Truth,
    /// It is the first allowed option with the highest value. The options are consecutive trees with one destination.
    Highest,
    /// It is the allowed one of these vectors that is the nearest to the value.
    Nearest(Vec<[f64; 2]>),
    /// It is the element of [`Output::options`] whose index the value is.
    Among,
}

impl Output {
    /// A tree that every agent runs.
    pub fn new(name: &str, gives: Type) -> Self {
        Self { name: name.to_owned(), gives, role: String::new(), options: None, destination: None }
    }
}

/// The language of one world.
#[derive(Clone, Debug)]
pub struct Vocabulary {
    primitives: Vec<Primitive>,
    outputs: Vec<Output>,
    /// The name of each set.
    sets: Vec<String>,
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
            sets: Vec::new(),
            by_name: FxHashMap::default(),
            withheld: FxHashMap::default(),
            numbering: None,
            fallbacks: FxHashMap::default(),
            barred: FxHashSet::default(),
            keeps_posts: false,
        }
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

    /// Adds the name of a set, and gives its number.
    pub(super) fn name_set(&mut self, name: &str) -> u16 {
        self.sets.push(name.to_owned());
        self.sets.len() as u16 - 1
    }

    /// The name of each set. Its index here is the `kind` in the ports of its fields.
    pub fn sets(&self) -> &[String] {
        &self.sets
    }

    /// The first primitive that does this and gives this type, as a node.
    pub fn find(&self, semantics: Semantics, gives: Type) -> Option<Node> {
        let symbol = self.primitives.iter().position(|it| it.semantics == semantics && it.gives == gives)?;
        Some(self.node(symbol as u16))
    }

    /// A node that is a literal number.
    pub fn number(&self, x: f32) -> Node {
        self.literal(Type::Number, Vec2 { x, y: 0.0 })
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
    pub(crate) fn named(&self, name: &str) -> &[u16] {
        self.by_name.get(&name.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn why_withheld(&self, name: &str) -> Option<&str> {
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
