//! Draws random nodes and trees from a vocabulary.

mod idioms;

use evoteam_core::lanes::Vec2;
use evoteam_core::luck::Rng;
use evoteam_core::program::{Binder, Node, Op, Primitive, Semantics, Tree, Type, Vocabulary, bind};
use rand::RngExt;

use super::settings::TreeSettings;

/// A new tree gets no more functions once it has this many nodes.
const MOST_GROWN: usize = 10_000;
/// The chance that a terminal inside a reducer is a field of its element.
const FIELDS: f64 = 0.6;

/// Symbols, each with the sum of the weights up to it.
#[derive(Clone, Debug, Default)]
struct WeightedChoice(Vec<(u16, f32)>);

impl WeightedChoice {
    fn of(vocabulary: &Vocabulary, output: usize, wanted: impl Fn(&Primitive) -> bool) -> Self {
        let symbols = (0..).zip(vocabulary.primitives()).filter(|(_, it)| it.weight > 0.0 && wanted(it));
        let running =
            symbols.filter(|&(symbol, _)| vocabulary.allows(output, symbol)).scan(0.0, |sum, (symbol, primitive)| {
                *sum += primitive.weight;
                Some((symbol, *sum))
            });
        Self(running.collect())
    }

    fn draw(&self, rng: &mut Rng) -> Option<u16> {
        let point = rng.random::<f32>() * self.0.last()?.1;
        Some(self.0[self.0.partition_point(|&(_, sum)| sum <= point).min(self.0.len() - 1)].0)
    }
}

/// The sets of the reducers that enclose a node, from the root down. The node may read their fields.
pub type EnclosingSets<'a> = &'a [u16];

/// A vocabulary, arranged for drawing from.
#[derive(Clone, Debug)]
pub struct Grammar {
    vocabulary: Vocabulary,
    /// By the type that they give.
    terminals: [WeightedChoice; 2],
    functions: [WeightedChoice; 2],
    /// By their set, and then by their type.
    fields: Vec<[WeightedChoice; 2]>,
    /// The functions that may be drawn, by what they do.
    by_semantics: Vec<(Semantics, Node)>,
    constants: f64,
    idioms: f64,
}

impl Grammar {
    /// For the tree of one output.
    pub fn new(vocabulary: &Vocabulary, output: usize, settings: &TreeSettings) -> Self {
        let by_type = |wanted: &dyn Fn(&Primitive) -> bool| {
            [Type::Vector, Type::Number]
                .map(|gives| WeightedChoice::of(vocabulary, output, |it| it.gives == gives && wanted(it)))
        };
        let set_of = |primitive: &Primitive| match primitive.semantics {
            Semantics::Field(port, Binder::Inner) => Some(usize::from(port.kind)),
            _ => None,
        };
        let functions = by_type(&|it| !it.takes.is_empty());
        let nodes = functions.iter().flat_map(|choice| &choice.0).map(|&(symbol, _)| vocabulary.node(symbol));
        Self {
            vocabulary: vocabulary.clone(),
            terminals: by_type(&|it| it.takes.is_empty() && set_of(it).is_none()),
            fields: (0..vocabulary.sets().len()).map(|set| by_type(&|it| set_of(it) == Some(set))).collect(),
            by_semantics: nodes.map(|node| (vocabulary.of(node).semantics, node)).collect(),
            functions,
            constants: settings.constants,
            idioms: if vocabulary.sets().is_empty() { 0.0 } else { settings.idioms },
        }
    }

    /// Its vocabulary.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// A node without arguments. It is a random constant with the chance `trees.constants`, and always if its type has
    /// no other.
    pub fn terminal(&self, gives: Type, loops: EnclosingSets, rng: &mut Rng) -> Node {
        let mut chosen =
            loops.iter().rev().filter_map(|&set| rng.random_bool(FIELDS).then(|| self.field(set, gives, rng))?);
        if let Some(field) = chosen.next() {
            return field;
        }
        let named = if self.constants > 0.0 && rng.random_bool(self.constants) {
            None
        } else {
            self.terminals[gives as usize].draw(rng)
        };
        named.map(|symbol| self.node(symbol, rng)).unwrap_or_else(|| {
            let mut component = || f32::from(rng.random_range(-20_i8..=20)) / 10.0;
            let value = Vec2 { x: component(), y: if gives == Type::Vector { component() } else { 0.0 } };
            self.vocabulary.literal(gives, value)
        })
    }

    /// A field of a set, if it has one of this type.
    pub(super) fn field(&self, set: u16, gives: Type, rng: &mut Rng) -> Option<Node> {
        self.fields[usize::from(set)][gives as usize].draw(rng).map(|symbol| self.vocabulary.node(symbol))
    }

    /// The functions of the function set whose meaning and type are `wanted`.
    pub(super) fn functions_that(&self, wanted: impl Fn(Semantics, Type) -> bool) -> impl Iterator<Item = Node> {
        self.by_semantics.iter().filter(move |(semantics, node)| wanted(*semantics, node.gives)).map(|it| it.1)
    }

    /// The node of an operation, if the function set has it.
    pub(super) fn operation(&self, op: Op) -> Option<Node> {
        self.functions_that(|semantics, _| semantics == Semantics::Apply(op)).next()
    }

    /// A positive constant. Most are near 1, and some are far from it, for worlds in other units.
    pub(super) fn magnitude(&self, rng: &mut Rng) -> Node {
        let mut value = 1.0 + rng.random::<f32>();
        let factor = if rng.random() { 2.0 } else { 0.5 };
        while rng.random_bool(0.6) && (1e-6..1e6).contains(&value) {
            value *= factor;
        }
        self.vocabulary.number(significant(value / 1.5, 2))
    }

    /// A node with arguments, if any gives this type.
    pub fn function(&self, gives: Type, rng: &mut Rng) -> Option<Node> {
        self.functions[gives as usize].draw(rng).map(|symbol| self.node(symbol, rng))
    }

    fn node(&self, symbol: u16, rng: &mut Rng) -> Node {
        let mut node = self.vocabulary.node(symbol);
        if let Some(range) = &self.vocabulary.of(node).parameter {
            let (least, most) = (*range.start(), *range.end());
            node.literal.x = readable(least + rng.random::<f32>() * (most - least)).clamp(least, most);
        }
        node
    }

    /// Koza's GROW: appends a tree of at most this depth. Its root is a function where it can be, and each node below
    /// is a terminal half of the time. An idiom counts as one function.
    pub fn grow(&self, gives: Type, depth: usize, loops: EnclosingSets, rng: &mut Rng, nodes: &mut Vec<Node>) {
        let may_branch = depth > 0 && nodes.len() < MOST_GROWN;
        if may_branch
            && self.idioms > 0.0
            && rng.random_bool(self.idioms)
            && idioms::draw(self, gives, loops, rng, nodes)
        {
            return;
        }
        let function = if may_branch { self.function(gives, rng) } else { None };
        let root = function.unwrap_or_else(|| self.terminal(gives, loops, rng));
        nodes.push(root);
        let primitive = self.vocabulary.of(root);
        let inner = primitive.semantics.loops_over().map(|set| [loops, &[set]].concat());
        for &argument in &primitive.takes {
            let depth = if rng.random() { 0 } else { depth - 1 };
            self.grow(argument, depth, inner.as_deref().unwrap_or(loops), rng, nodes);
        }
    }

    /// The loops that enclose a node of a tree.
    pub(super) fn loops_at(&self, tree: &Tree, node: usize) -> Vec<u16> {
        let encloses = |root: usize| {
            let set = self.vocabulary.of(tree[root]).semantics.loops_over()?;
            tree.subtree(root).contains(&node).then_some(set)
        };
        if self.fields.is_empty() { Vec::new() } else { (0..node).filter_map(encloses).collect() }
    }

    /// How many reducers of a tree ignore their elements, or `None` if it breaks a rule of loops.
    pub(super) fn idle_loops(&self, nodes: &[Node]) -> Option<usize> {
        if self.fields.is_empty() { Some(0) } else { bind(nodes, &self.vocabulary).ok().map(|it| it.idle_loops) }
    }
}

/// The nearest number with this many significant digits.
pub(super) fn significant(number: f32, digits: usize) -> f32 {
    format!("{:.*e}", digits - 1, number.clamp(-1e9, 1e9)).parse().unwrap_or(number)
}

/// The nearest number with three decimals, so that evolved constants are short to read.
pub(super) fn readable(number: f32) -> f32 {
    let rounded = (f64::from(number) * 1000.0).round() / 1000.0;
    (rounded + 0.0).clamp(-1e6, 1e6) as f32
}
