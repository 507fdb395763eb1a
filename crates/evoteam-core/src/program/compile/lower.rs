//! Turns each primitive of a tree into the closed instruction set.

use super::graph::{BranchId, Graph, Id, Test};
use crate::comm::MAILBOX_SLOTS;
use crate::program::{Meaning, Node, Vocabulary, subtree_len};

/// `note` is given the value of each node that can be evaluated, and how many nodes there are from that one on.
pub(super) fn lower(tree: &[Node], vocabulary: &Vocabulary, graph: &mut Graph, note: impl FnMut(usize, Id)) {
    graph.clear();
    graph.output = Lowering { rest: tree, vocabulary, graph, filled: Filled::default(), note }.value();
}

/// How many slots of its mailbox this turn's posts are sure to have filled for each of the first 16 addresses, as a
/// row of four bits each. The rest are not tracked.
#[derive(Clone, Copy, Default)]
struct Filled(u64);

impl Filled {
    /// Notes a post, and says whether the mailbox was full before it.
    fn post(&mut self, address: u16) -> bool {
        const { assert!(MAILBOX_SLOTS == 4) };
        let row = 15_u64.unbounded_shl(4 * u32::from(address));
        let full = row != 0 && self.0 & row == row;
        self.0 |= (self.0 << 1 | 0x1111_1111_1111_1111) & row;
        full
    }
}

struct Lowering<'a, F> {
    note: F,
    filled: Filled,
    rest: &'a [Node],
    vocabulary: &'a Vocabulary,
    graph: &'a mut Graph,
}

impl<F: FnMut(usize, Id)> Lowering<'_, F> {
    /// Lowers the next subtree.
    fn value(&mut self) -> Id {
        let (rest, value) = (self.rest.len(), self.primitive());
        (self.note)(rest, value);
        value
    }

    #[inline(always)]
    fn primitive(&mut self) -> Id {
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
                        let ((then, first), (otherwise, second)) = (self.branch(test, true), self.branch(test, false));
                        self.filled = Filled(first.0 & second.0);
                        self.graph.select(test, then, otherwise)
                    }
                }
            }
            Meaning::Post(port, sensor) => {
                let message = match node.arity {
                    2 => Some(self.value()),
                    _ => primitive.parameter.is_some().then(|| self.graph.constant(node.literal)),
                };
                self.graph.post(port, message, sensor.is_none() && self.filled.post(port.index));
                match sensor {
                    Some(sensor) => self.graph.sense(node.symbol, sensor),
                    None => self.value(),
                }
            }
            Meaning::Ask(port) => {
                let answer = self.graph.effect(port, false);
                let (otherwise, _) = self.branch(answer, false);
                self.graph.select(answer, (answer, self.graph.current()), otherwise)
            }
            Meaning::Do(port, sensor) => {
                self.graph.effect(port, true);
                self.graph.sense(node.symbol, sensor)
            }
        }
    }

    /// Lowers the next subtree as a branch. Its posts fill mailboxes only for those who take it.
    fn branch(&mut self, test: Id, holds: bool) -> ((Id, BranchId), Filled) {
        let before = self.filled;
        self.graph.enter(test, holds);
        ((self.value(), self.graph.leave()), std::mem::replace(&mut self.filled, before))
    }

    fn skip(&mut self) {
        self.rest = &self.rest[subtree_len(self.rest)..];
    }
}
