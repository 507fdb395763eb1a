//! The changes that can be made to a tree. Each replaces some nodes by others of the same type.

use std::ops::Range;

use evoteam_core::luck::Rng;
use evoteam_core::program::{Node, Op, Semantics, Tree, Type, depths};
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::Grammar;
use super::grammar::{EnclosingSets, readable, significant};

/// A way to get a child's tree from its mother's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    /// A subtree gives way to one of the father's.
    Crossover,
    /// Crossover that cuts at functions.
    FunctionCrossover,
    Copy,
    /// A subtree gives way to a new one.
    Subtree,
    /// A node gives way to another that takes the same arguments.
    Point,
    /// A subtree gives way to a part of itself.
    Hoist,
    /// A subtree becomes an argument of a new function.
    Insert,
    /// A constant moves a little.
    Tune,
    /// A subtree gains a constant times a new subtree.
    Term,
    /// The constants of a subtree are multiplied by factors, or the subtree by a new constant.
    Rescale,
}

/// A change: `graft` in place of the nodes `cut`.
pub(super) struct Edit {
    pub cut: Range<usize>,
    pub graft: Vec<Node>,
}

impl Edit {
    /// The depth of the deepest node that it adds.
    pub fn depth_in(&self, tree: &Tree) -> usize {
        depths(tree).nth(self.cut.start).unwrap_or(0) + depths(&self.graft).max().unwrap_or(0)
    }
}

/// A node drawn uniformly from those in `range` that are `wanted`.
fn pick(tree: &Tree, range: Range<usize>, rng: &mut Rng, wanted: impl Fn(&Node) -> bool) -> Option<usize> {
    // Most nodes qualify as a rule, so a few blind draws spare the scan.
    let blind = (0..8.min(range.len())).map(|_| rng.random_range(range.clone())).find(|&node| wanted(&tree[node]));
    blind.or_else(|| range.filter(|&node| wanted(&tree[node])).choose(rng))
}

impl Operator {
    /// A change to `tree`, unless there is none of this kind. New subtrees are at most `depth` deep.
    pub fn edit(self, tree: &Tree, father: &Tree, grammar: &Grammar, depth: usize, rng: &mut Rng) -> Option<Edit> {
        let vocabulary = grammar.vocabulary();
        let is_tunable = |node: &Node| {
            let primitive = vocabulary.of(*node);
            primitive.semantics == Semantics::Literal || primitive.parameter.is_some()
        };
        let root = match self {
            Self::Copy => return None,
            Self::FunctionCrossover | Self::Hoist => pick(tree, 0..tree.len(), rng, |node| node.arity > 0).unwrap_or(0),
            Self::Tune => pick(tree, 0..tree.len(), rng, is_tunable)?,
            // A term at the root is a force of its own, and the likeliest to help.
            Self::Term if rng.random_ratio(1, 3) => 0,
            Self::Rescale if rng.random_ratio(2, 3) => pick(tree, 0..tree.len(), rng, is_tunable)?,
            _ => rng.random_range(0..tree.len()),
        };
        let (cut, gives) = (tree.subtree(root), tree[root].gives);
        let fits = |node: &Node| node.gives == gives;
        let with_root = |node: Node| [&[node], &tree[root + 1..cut.end]].concat();

        let loops = &grammar.loops_at(tree, root);
        let mut graft = Vec::new();
        match self {
            Self::Crossover | Self::FunctionCrossover => {
                let functions = self == Self::FunctionCrossover && father.len() > 1;
                let donor = pick(father, 0..father.len(), rng, |node| fits(node) && (node.arity > 0 || !functions))?;
                graft.extend(&father[father.subtree(donor)]);
            }
            Self::Subtree => grammar.grow(gives, depth, loops, rng, &mut graft),
            Self::Hoist => graft.extend(&tree[tree.subtree(pick(tree, root + 1..cut.end, rng, fits)?)]),
            Self::Point => graft = with_root(same_signature(tree[root], grammar, loops, rng)?),
            Self::Tune => graft = with_root(nudged(tree[root], grammar, rng)),
            Self::Insert => {
                let function = grammar.function(gives, rng)?;
                let takes = &vocabulary.of(function).takes;
                let slot = (0..takes.len()).filter(|&slot| takes[slot] == gives).choose(rng)?;
                graft.push(function);
                for (argument, &gives) in takes.iter().enumerate() {
                    if argument == slot {
                        graft.extend(&tree[cut.clone()]);
                    } else {
                        grammar.grow(gives, usize::from(rng.random_ratio(1, 4)), loops, rng, &mut graft);
                    }
                }
            }
            Self::Term => {
                let sign = *operations(gives)[..2].choose(rng)?;
                graft.push(grammar.operation(sign)?);
                graft.extend(&tree[cut.clone()]);
                graft.extend([grammar.operation(operations(gives)[2])?, grammar.magnitude(rng)]);
                grammar.grow(gives, if rng.random() { depth } else { 0 }, loops, rng, &mut graft);
            }
            Self::Rescale if tree[cut.clone()].iter().any(|&node| is_literal(node, grammar)) => {
                let reach = [1.0, 0.4, 0.15][rng.random_range(0..3)];
                graft.extend(tree[cut.clone()].iter().map(|&node| rescaled(node, reach, grammar, rng)));
            }
            Self::Rescale => {
                graft.extend([grammar.operation(operations(gives)[2])?, grammar.magnitude(rng)]);
                graft.extend(&tree[cut.clone()]);
            }
            Self::Copy => {}
        }
        Some(Edit { cut, graft })
    }
}

/// Addition, subtraction and multiplication by a number, for values of a type.
fn operations(gives: Type) -> [Op; 3] {
    match gives {
        Type::Vector => [Op::Add, Op::Subtract, Op::Scale],
        Type::Number => [Op::Sum, Op::Difference, Op::Product],
    }
}

fn is_literal(node: Node, grammar: &Grammar) -> bool {
    grammar.vocabulary().of(node).semantics == Semantics::Literal
}

/// A node, and if it is a literal, multiplied or divided by up to `1 + reach`. So the step suits a constant of any size.
fn rescaled(mut node: Node, reach: f32, grammar: &Grammar, rng: &mut Rng) -> Node {
    if is_literal(node, grammar) {
        let factor = 1.0 + reach * rng.random::<f32>();
        let factor = if rng.random() { factor } else { 1.0 / factor };
        node.literal.x = significant(node.literal.x * factor, 3);
        node.literal.y = significant(node.literal.y * factor, 3);
    }
    node
}

/// Another node with the same arguments and type.
fn same_signature(node: Node, grammar: &Grammar, loops: EnclosingSets, rng: &mut Rng) -> Option<Node> {
    let takes = |node: Node| &grammar.vocabulary().of(node).takes;
    let mut draw = || {
        if node.arity == 0 { Some(grammar.terminal(node.gives, loops, rng)) } else { grammar.function(node.gives, rng) }
    };
    (0..32).filter_map(|_| draw()).find(|&other| other != node && takes(other) == takes(node))
}

/// A node with its constant moved, by anything from a hundredth of its size to all of it.
fn nudged(mut node: Node, grammar: &Grammar, rng: &mut Rng) -> Node {
    let range = grammar.vocabulary().of(node).parameter.clone();
    let reach = [1.0, 0.5, 0.25, 0.1, 0.03][rng.random_range(0..5)];
    let mut nudge = |value: f32| readable(value + reach * value.abs().max(0.5) * rng.random_range(-1.0..1.0));
    node.literal.x = nudge(node.literal.x);
    match range {
        Some(range) => node.literal.x = node.literal.x.clamp(*range.start(), *range.end()),
        None if node.gives == Type::Vector => node.literal.y = nudge(node.literal.y),
        None => {}
    }
    node
}

/// The tree with all of its primitives' parameters moved by one draw of up to a tenth of their range.
pub(super) fn shift_parameters(tree: &Tree, grammar: &Grammar, rng: &mut Rng) -> Tree {
    let shift: f32 = rng.random_range(-0.1..=0.1);
    let shifted = |&(mut node): &Node| {
        if let Some(range) = &grammar.vocabulary().of(node).parameter {
            let (least, most) = (*range.start(), *range.end());
            node.literal.x = readable(node.literal.x + shift * (most - least)).clamp(least, most);
        }
        node
    };
    Tree::new(&tree.iter().map(shifted).collect::<Vec<_>>())
}
