//! Turns each primitive of a tree into the closed instruction set.

use super::graph::{BranchId, Graph, Id, Test};
use crate::program::{Meaning, Node, Vocabulary, subtree_len};

pub(super) fn lower(tree: &[Node], vocabulary: &Vocabulary, graph: &mut Graph) {
    graph.clear();
    graph.output = Lowering { rest: tree, vocabulary, graph }.value();
}

struct Lowering<'a> {
    rest: &'a [Node],
    vocabulary: &'a Vocabulary,
    graph: &'a mut Graph,
}

impl Lowering<'_> {
    /// Lowers the next subtree.
    fn value(&mut self) -> Id {
        let node = self.rest[0];
        self.rest = &self.rest[1..];
        let primitive = self.vocabulary.of(node);
        match primitive.meaning {
            Meaning::Constant(value) => self.graph.constant(value),
            Meaning::Literal => self.graph.constant(node.literal),
            Meaning::Sense(sensor) => self.graph.sense(node.symbol, sensor),
            Meaning::Apply(op) => {
                let a = self.value();
                let b = if node.arity == 2 { self.value() } else { a };
                self.graph.apply(op, a, b)
            }
            Meaning::If(op) => {
                let (a, b) = (self.value(), self.value());
                match self.graph.test(op, a, b) {
                    Test::Known(true) => {
                        let then = self.value();
                        self.skip();
                        then
                    }
                    Test::Known(false) => {
                        self.skip();
                        self.value()
                    }
                    Test::Open(test) => {
                        let (then, otherwise) = (self.branch(test, true), self.branch(test, false));
                        self.graph.select(test, then, otherwise)
                    }
                }
            }
            Meaning::Post(port, sensor) => {
                let message = match node.arity {
                    2 => Some(self.value()),
                    _ => primitive.parameter.is_some().then(|| self.graph.constant(node.literal)),
                };
                self.graph.post(port, message);
                match sensor {
                    Some(sensor) => self.graph.sense(node.symbol, sensor),
                    None => self.value(),
                }
            }
            Meaning::Ask(port) => {
                let answer = self.graph.effect(port, false);
                let otherwise = self.branch(answer, false);
                self.graph.select(answer, (answer, self.graph.current()), otherwise)
            }
            Meaning::Do(port, sensor) => {
                self.graph.effect(port, true);
                self.graph.sense(node.symbol, sensor)
            }
        }
    }

    fn branch(&mut self, test: Id, holds: bool) -> (Id, BranchId) {
        self.graph.enter(test, holds);
        (self.value(), self.graph.leave())
    }

    fn skip(&mut self) {
        self.rest = &self.rest[subtree_len(self.rest)..];
    }
}
