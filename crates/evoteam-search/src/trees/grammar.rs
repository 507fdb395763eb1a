//! Draws random nodes and trees from a vocabulary.

use evoteam_core::lanes::Vec2;
use evoteam_core::luck::Rng;
use evoteam_core::program::{Node, Type, Vocabulary};
use rand::RngExt;

/// A new tree gets no more functions once it has this many nodes.
const MOST_GROWN: usize = 10_000;

/// Symbols, each with the sum of the weights up to it.
#[derive(Clone, Debug, Default)]
struct WeightedChoice(Vec<(u16, f32)>);

impl WeightedChoice {
    fn of(vocabulary: &Vocabulary, output: usize, wanted: impl Fn(&[Type], Type) -> bool) -> Self {
        let symbols = (0..).zip(vocabulary.primitives()).filter(|(_, p)| p.weight > 0.0 && wanted(&p.takes, p.gives));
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

/// A vocabulary, arranged for drawing from.
#[derive(Clone, Debug)]
pub struct Grammar {
    vocabulary: Vocabulary,
    /// By the type that they give.
    terminals: [WeightedChoice; 2],
    functions: [WeightedChoice; 2],
    constants: f64,
}

impl Grammar {
    /// For the tree of one output. A terminal is a random constant with the chance `constants`, and always if its type
    /// has no other.
    pub fn new(vocabulary: &Vocabulary, output: usize, constants: f64) -> Self {
        let choices = |terminal: bool| {
            [Type::Vector, Type::Number].map(|wanted| {
                WeightedChoice::of(vocabulary, output, |takes, gives| gives == wanted && takes.is_empty() == terminal)
            })
        };
        Self { vocabulary: vocabulary.clone(), terminals: choices(true), functions: choices(false), constants }
    }

    /// Its vocabulary.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// A node without arguments.
    pub fn terminal(&self, gives: Type, rng: &mut Rng) -> Node {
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
    /// is a terminal half of the time.
    pub fn grow(&self, gives: Type, depth: usize, rng: &mut Rng, nodes: &mut Vec<Node>) {
        let function = if depth > 0 && nodes.len() < MOST_GROWN { self.function(gives, rng) } else { None };
        let root = function.unwrap_or_else(|| self.terminal(gives, rng));
        nodes.push(root);
        for &argument in &self.vocabulary.of(root).takes {
            self.grow(argument, if rng.random() { 0 } else { depth - 1 }, rng, nodes);
        }
    }
}

/// The nearest number with three decimals, so that evolved constants are short to read.
pub(super) fn readable(number: f32) -> f32 {
    let rounded = (f64::from(number) * 1000.0).round() / 1000.0;
    (rounded + 0.0).clamp(-1e6, 1e6) as f32
}
