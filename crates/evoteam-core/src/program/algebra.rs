//! Collects like terms, drops those that cancel, and rounds constants.
//!
//! These rules hold for real numbers, but change the rounding in `f32`. So whoever applies them tries the result.

use indexmap::IndexMap;

use super::{MAX_DEPTH, Node, Op, Semantics, Tree, Type, Vocabulary};
use crate::lanes::Vec2;

impl Tree {
    /// A tree that is no larger, in which like terms are collected and constants have at most so many significant digits.
    pub fn collected(&self, digits: usize, vocabulary: &Vocabulary) -> Self {
        let algebra = Algebra { tree: self, digits, vocabulary };
        let tree = Self::new(&algebra.rewrite(0).1);
        if tree.depth() <= MAX_DEPTH { tree } else { self.clone() }
    }
}

/// A constant, plus a coefficient times each of some expressions, in the order in which those first occur.
#[derive(Default)]
struct Sum {
    terms: IndexMap<Vec<Node>, f64>,
    constant: [f64; 2],
}

impl Sum {
    fn term(coefficient: f64, expression: Vec<Node>) -> Self {
        Self { terms: [(expression, coefficient)].into(), constant: [0.0; 2] }
    }

    fn times(mut self, factor: f64) -> Self {
        self.terms.values_mut().chain(&mut self.constant).for_each(|number| *number *= factor);
        self
    }

    fn plus(mut self, other: Self) -> Self {
        // What is left of two numbers that should cancel is only their rounding.
        let add = |a: f64, b: f64| if (a + b).abs() <= 1e-6 * a.abs() { 0.0 } else { a + b };
        for (expression, coefficient) in other.terms {
            let sum = self.terms.entry(expression).or_default();
            *sum = add(*sum, coefficient);
        }
        Self { constant: [0, 1].map(|axis| add(self.constant[axis], other.constant[axis])), ..self }
    }

    fn live_terms(&self) -> impl Iterator<Item = (&Vec<Node>, f64)> {
        self.terms.iter().map(|(expression, &coefficient)| (expression, coefficient)).filter(|term| term.1 != 0.0)
    }

    fn as_number(&self) -> Option<f64> {
        self.live_terms().next().is_none().then_some(self.constant[0])
    }

    /// Its coefficient and expression if it is one term alone, and else 1 and the `whole`.
    fn factored(&self, whole: &[Node]) -> (f64, Vec<Node>) {
        match self.live_terms().collect::<Vec<_>>()[..] {
            [(expression, coefficient)] if self.constant == [0.0; 2] => (coefficient, expression.clone()),
            _ => (1.0, whole.to_vec()),
        }
    }
}

struct Algebra<'a> {
    tree: &'a Tree,
    digits: usize,
    vocabulary: &'a Vocabulary,
}

impl Algebra<'_> {
    /// A subtree as a sum, and the shortest nodes for it.
    fn rewrite(&self, root: usize) -> (Sum, Vec<Node>) {
        let node = self.tree[root];
        let primitive = self.vocabulary.of(node);
        if primitive.semantics == Semantics::Literal {
            let constant = [node.literal.x, node.literal.y].map(f64::from);
            return (Sum { constant, ..Sum::default() }, vec![self.literal(node.gives, constant)]);
        }
        let arguments: Vec<_> = self.tree.arguments(root).map(|argument| self.rewrite(argument.start)).collect();
        let as_written: Vec<Node> = [node].into_iter().chain(arguments.iter().flat_map(|it| it.1.clone())).collect();
        let is_pure = !as_written.iter().any(|&node| self.vocabulary.of(node).communicates());
        let sum = match primitive.semantics {
            Semantics::Apply(op) if is_pure && !primitive.marks_root => self.combine(node, op, arguments),
            _ => None,
        };
        let Some(sum) = sum else { return (Sum::term(1.0, as_written.clone()), as_written) };
        let collected = self.write(&sum, node.gives).filter(|nodes| nodes.len() <= as_written.len());
        (sum, collected.unwrap_or(as_written))
    }

    /// The sum that an operation makes of its arguments, if it is linear in them or in their coefficients.
    fn combine(&self, node: Node, op: Op, mut arguments: Vec<(Sum, Vec<Node>)>) -> Option<Sum> {
        let (b, b_nodes) = if arguments.len() == 2 { arguments.pop()? } else { Default::default() };
        let (a, a_nodes) = arguments.pop()?;
        let ((a_factor, a_rest), (b_factor, b_rest)) = (a.factored(&a_nodes), b.factored(&b_nodes));
        let product = |factor, left: &[Node]| Sum::term(factor, [&[node], left, &b_rest].concat());
        Some(match (op, a.as_number(), b.as_number()) {
            (Op::Add | Op::Sum, ..) => a.plus(b),
            (Op::Subtract | Op::Difference, ..) => a.plus(b.times(-1.0)),
            (Op::Invert | Op::Negate, ..) => a.times(-1.0),
            (Op::Double, ..) => a.times(2.0),
            (Op::Halve, ..) => a.times(0.5),
            (Op::Scale | Op::Product, Some(factor), _) => b.times(factor),
            (Op::Product, _, Some(factor)) => a.times(factor),
            (Op::Divide | Op::Quotient, _, Some(divisor)) => a.times(if divisor == 0.0 { 0.0 } else { 1.0 / divisor }),
            (Op::Quotient, Some(dividend), _) => product(dividend / b_factor, &[self.vocabulary.number(1.0)]),
            (Op::Divide | Op::Quotient, ..) => product(a_factor / b_factor, &a_rest),
            (Op::Scale | Op::Product | Op::Dot | Op::Cross, ..) => product(a_factor * b_factor, &a_rest),
            (Op::Turn | Op::X | Op::Y, ..) => Sum::term(a_factor, [&[node], &a_rest[..]].concat()),
            (Op::Length | Op::Abs, ..) => Sum::term(a_factor.abs(), [&[node], &a_rest[..]].concat()),
            (Op::Unit, ..) => Sum::term(a_factor.signum(), [&[node], &a_rest[..]].concat()),
            _ => return None,
        })
    }

    fn round(&self, number: f64) -> f32 {
        format!("{number:.*e}", self.digits - 1).parse::<f32>().map_or(0.0, |it| it.clamp(f32::MIN, f32::MAX) + 0.0)
    }

    fn literal(&self, gives: Type, [x, y]: [f64; 2]) -> Node {
        self.vocabulary
            .literal(gives, Vec2 { x: self.round(x), y: if gives == Type::Vector { self.round(y) } else { 0.0 } })
    }

    fn operator(&self, gives: Type, on_vectors: Op, on_numbers: Op) -> Option<Node> {
        self.vocabulary.find(Semantics::Apply(if gives == Type::Vector { on_vectors } else { on_numbers }), gives)
    }

    /// The nodes of a sum, from left to right, with a positive term first. `None` if the language lacks an operator.
    fn write(&self, sum: &Sum, gives: Type) -> Option<Vec<Node>> {
        let mut terms: Vec<(Vec<Node>, f64)> = sum.live_terms().map(|(it, factor)| (it.clone(), factor)).collect();
        if gives == Type::Number && (sum.constant[0] != 0.0 || terms.is_empty()) {
            terms.push((vec![self.vocabulary.number(1.0)], sum.constant[0]));
        } else if gives == Type::Vector && (sum.constant != [0.0; 2] || terms.is_empty()) {
            terms.push((vec![self.literal(gives, sum.constant)], 1.0));
        }
        let first = terms.remove(terms.iter().position(|term| term.1 > 0.0).unwrap_or(0));
        let mut operators = Vec::new();
        let mut operands = self.scaled(first.1, &first.0)?;
        for (expression, factor) in terms {
            let (on_vectors, on_numbers) =
                if factor > 0.0 { (Op::Add, Op::Sum) } else { (Op::Subtract, Op::Difference) };
            operators.push(self.operator(gives, on_vectors, on_numbers)?);
            operands.extend(self.scaled(factor.abs(), &expression)?);
        }
        Some(operators.into_iter().rev().chain(operands).collect())
    }

    /// A factor times an expression. In a product, it goes to the left.
    fn scaled(&self, factor: f64, expression: &[Node]) -> Option<Vec<Node>> {
        let root = expression[0];
        let before = |operator: Node| Some([&[operator], expression].concat());
        match (self.round(factor), self.vocabulary.of(root).semantics) {
            (_, Semantics::Literal) => {
                Some(vec![self.literal(root.gives, [root.literal.x, root.literal.y].map(|it| factor * f64::from(it)))])
            }
            (1.0, _) => Some(expression.to_vec()),
            (_, Semantics::Apply(Op::Scale | Op::Product | Op::Divide | Op::Quotient)) => {
                let (left, right) = expression[1..].split_at(super::subtree_len(&expression[1..]));
                Some([&[root], &self.scaled(factor, left)?[..], right].concat())
            }
            (-1.0, _) => before(self.operator(root.gives, Op::Invert, Op::Negate)?),
            (2.0, _) if root.gives == Type::Vector => before(self.operator(root.gives, Op::Double, Op::Double)?),
            (0.5, _) if root.gives == Type::Vector => before(self.operator(root.gives, Op::Halve, Op::Halve)?),
            (factor, _) => {
                let times = self.operator(root.gives, Op::Scale, Op::Product)?;
                Some([&[times, self.vocabulary.number(factor)], expression].concat())
            }
        }
    }
}
