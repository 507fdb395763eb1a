//! Idioms: reducers that are drawn whole, such as "the nearest one" or a sum of repulsions.
//!
//! A useful reducer has several parts that are worth nothing alone, so growing it node by node seldom finds it. The idioms
//! are the weighted productions of a small grammar. They name no world's sensors.

use evoteam_core::luck::Rng;
use evoteam_core::program::Type::{Number, Vector};
use evoteam_core::program::{Node, Op, Reducer, Semantics, Type};
use rand::seq::{IndexedRandom, IteratorRandom};

use super::{EnclosingSets, Grammar};
use Symbol::{Apply, Constant, Field, Outside, Pick, Reduce, Rule, Zero};

/// How often an idiom is drawn again because the world lacks one of its parts.
const TRIES: usize = 8;

/// Alternatives, each with its weight and its parts in prefix order.
type Productions = &'static [(u32, &'static [Symbol])];

#[derive(Clone, Copy)]
enum Symbol {
    Apply(Op),
    /// A reducer over any set. All parts after it are its argument.
    Reduce(Reducer, Type),
    /// `argmin` over any set, with a field of this type. All parts after it are its argument.
    Pick(Type),
    /// A field of the innermost loop's element.
    Field(Type),
    /// A terminal from outside the innermost loop.
    Outside(Type),
    Constant,
    Zero,
    Rule(Productions),
}

const VECTORS: Productions = &[
    (4, &[Pick(Vector), Rule(KEYS)]),
    (4, &[Reduce(Reducer::Sum, Vector), Apply(Op::Scale), Rule(KERNELS), Field(Vector)]),
    (1, &[Reduce(Reducer::Mean, Vector), Field(Vector)]),
];

const NUMBERS: Productions = &[
    (4, &[Rule(LEAST)]),
    (2, &[Pick(Number), Rule(KEYS)]),
    (1, &[Reduce(Reducer::Sum, Number), Rule(KERNELS)]),
    (1, &[Reduce(Reducer::Mean, Number), Field(Number)]),
];

const LEAST: Productions = &[(1, &[Reduce(Reducer::Min, Number), Rule(DISTANCES)])];

/// How far an element is from the agent or from something else.
const DISTANCES: Productions = &[
    (5, &[Apply(Op::Length), Field(Vector)]),
    (3, &[Apply(Op::Length), Apply(Op::Subtract), Field(Vector), Outside(Vector)]),
    (1, &[Apply(Op::Length), Apply(Op::Subtract), Field(Vector), Apply(Op::Scale), Constant, Outside(Vector)]),
    (1, &[Apply(Op::Abs), Apply(Op::Difference), Field(Number), Outside(Number)]),
    (1, &[Field(Number)]),
    (1, &[Apply(Op::Negate), Field(Number)]),
];

/// What the best element has least of.
const KEYS: Productions = &[
    (4, &[Rule(DISTANCES)]),
    (1, &[Apply(Op::Difference), Rule(DISTANCES), Rule(LEAST)]),
    (1, &[Apply(Op::Quotient), Rule(DISTANCES), Rule(LEAST)]),
    (1, &[Apply(Op::Sum), Rule(DISTANCES), Apply(Op::Product), Constant, Rule(DISTANCES)]),
];

/// Weights that fall with distance.
const KERNELS: Productions = &[
    (1, &[Apply(Op::Quotient), Constant, Apply(Op::Length2), Field(Vector)]),
    (1, &[Apply(Op::Quotient), Constant, Rule(DISTANCES)]),
    (2, &[Apply(Op::Max), Zero, Apply(Op::Difference), Constant, Rule(DISTANCES)]),
];

/// Appends an idiom of this type, and says whether the world has the parts for one.
pub(super) fn draw(grammar: &Grammar, gives: Type, loops: EnclosingSets, rng: &mut Rng, nodes: &mut Vec<Node>) -> bool {
    let start = nodes.len();
    (0..TRIES).any(|_| {
        let is_whole = expand(grammar, if gives == Vector { VECTORS } else { NUMBERS }, loops, rng, nodes).is_some();
        if !is_whole {
            nodes.truncate(start);
        }
        is_whole
    })
}

fn expand(
    grammar: &Grammar,
    rule: Productions,
    loops: EnclosingSets,
    rng: &mut Rng,
    nodes: &mut Vec<Node>,
) -> Option<()> {
    let vocabulary = grammar.vocabulary();
    let mut loops = loops.to_vec();
    for &part in rule.choose_weighted(rng, |production| production.0).ok()?.1 {
        let node = match part {
            Rule(rule) => {
                expand(grammar, rule, &loops, rng, nodes)?;
                continue;
            }
            Apply(op) => grammar.operation(op)?,
            Reduce(reducer, wanted) => {
                let fits = |semantics, gives| {
                    matches!(semantics, Semantics::Reduce(it, _) if it == reducer) && gives == wanted
                };
                grammar.functions_that(fits).choose(rng)?
            }
            Pick(wanted) => {
                let fits = |semantics, gives| matches!(semantics, Semantics::Pick(_)) && gives == wanted;
                grammar.functions_that(fits).choose(rng)?
            }
            Field(gives) => grammar.field(*loops.last()?, gives, rng)?,
            Outside(gives) => grammar.terminal(gives, loops.split_last()?.1, rng),
            Constant => grammar.magnitude(rng),
            Zero => vocabulary.number(0.0),
        };
        loops.extend(vocabulary.of(node).semantics.loops_over());
        nodes.push(node);
    }
    Some(())
}
