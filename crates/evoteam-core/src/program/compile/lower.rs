//! Turns each primitive of a tree into the closed instruction set.

use super::graph::{Graph, Id, ROOT, Test};
use crate::comm::MAILBOX_SLOTS;
use crate::program::{Node, Semantics, Vocabulary, subtree_len};

/// The terminals that are remembered by their symbol. They are most of a tree's nodes, and need no hashing then.
const REMEMBERED: usize = 64;

/// `note` is given the value of each node that can be evaluated, and how many nodes there are from that one on.
pub(super) fn lower(tree: &[Node], vocabulary: &Vocabulary, graph: &mut Graph, note: impl FnMut(usize, Id)) {
    graph.clear();
    let (filled, terminals) = (Filled::default(), [ROOT; REMEMBERED]);
    graph.output = Lowering { rest: tree, vocabulary, graph, filled, terminals, note }.value();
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
    /// [`ROOT`] for a symbol that has not been met, or whose value may change.
    terminals: [Id; REMEMBERED],
    rest: &'a [Node],
    vocabulary: &'a Vocabulary,
    graph: &'a mut Graph,
}

impl<'a, F: FnMut(usize, Id)> Lowering<'a, F> {
    /// Lowers the next subtree.
    #[inline(always)]
    fn value(&mut self) -> Id {
        let (node, rest) = (&self.rest[0], self.rest.len());
        self.rest = &self.rest[1..];
        let value = match self.terminals.get(usize::from(node.symbol)) {
            Some(&id) if id != ROOT => id,
            _ => self.primitive(node),
        };
        (self.note)(rest, value);
        value
    }

    #[inline(never)]
    fn primitive(&mut self, node: &'a Node) -> Id {
        let primitive = self.vocabulary.of(*node);
        match primitive.semantics {
            Semantics::Literal => self.graph.constant(node.literal),
            Semantics::Sense(sensor) if sensor.volatile => self.graph.sense(sensor),
            Semantics::Sense(sensor) => self.remember(node, |graph| graph.sense(sensor)),
            Semantics::Constant(value) => self.remember(node, |graph| graph.constant(value)),
            Semantics::Apply(op) => {
                let a = self.value();
                let b = if node.arity == 2 { self.value() } else { a };
                self.graph.apply(op, a, b)
            }
            Semantics::If(op) => {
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
            Semantics::Post(port, sensor) => {
                let message = match node.arity {
                    2 => self.value(),
                    _ if primitive.parameter.is_some() => self.graph.constant(node.literal),
                    _ => ROOT,
                };
                self.graph.post(port, message, sensor.is_none() && self.filled.post(port.index));
                match sensor {
                    Some(sensor) => self.graph.sense(sensor),
                    None => self.value(),
                }
            }
            Semantics::Ask(port) => {
                let answer = self.graph.effect(port, false);
                let (otherwise, _) = self.branch(answer, false);
                self.graph.select(answer, answer, otherwise)
            }
            Semantics::Do(port, sensor) => {
                self.graph.effect(port, true);
                self.graph.sense(sensor)
            }
        }
    }

    fn remember(&mut self, terminal: &Node, value: impl FnOnce(&mut Graph) -> Id) -> Id {
        let id = value(self.graph);
        if let Some(slot) = self.terminals.get_mut(usize::from(terminal.symbol)) {
            *slot = id;
        }
        id
    }

    /// Lowers the next subtree as a branch. Its posts fill mailboxes only for those who take it.
    #[inline(always)]
    fn branch(&mut self, test: Id, holds: bool) -> (Id, Filled) {
        let before = self.filled;
        self.graph.enter(test, holds);
        let value = self.value();
        self.graph.leave();
        (value, std::mem::replace(&mut self.filled, before))
    }

    fn skip(&mut self) {
        self.rest = &self.rest[subtree_len(self.rest)..];
    }
}
