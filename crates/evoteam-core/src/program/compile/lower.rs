//! Turns each primitive of a tree into the closed instruction set.

use rustc_hash::FxHashMap;

use super::graph::{Graph, Id, ROOT, Test};
use crate::lanes::Vec2;
use crate::program::MAILBOX_SLOTS;
use crate::program::code::Opcode;
use crate::program::{Bindings, Dependencies, Fold, Node, Op, Reducer, Semantics, Type, Vocabulary, bind, subtree_len};

/// The terminals that are remembered by their symbol. They are most of a tree's nodes, and need no hashing then.
const REMEMBERED: usize = 64;

/// What a tree is lowered for.
pub(super) trait Observer {
    /// Whether every node must be [seen](Self::see), so that a loop that occurs twice is lowered twice.
    const SEES_ALL: bool;
    /// Is given the value of each node that can be evaluated.
    fn see(&mut self, node: usize, value: Id);
}

impl Observer for () {
    const SEES_ALL: bool = false;

    #[inline(always)]
    fn see(&mut self, _: usize, _: Id) {}
}

impl Observer for Vec<Option<Id>> {
    const SEES_ALL: bool = true;

    fn see(&mut self, node: usize, value: Id) {
        self[node] = Some(value);
    }
}

/// Builds the graph of a tree. With `options`, the graph's output is the index of the option that the tree scores highest.
pub(super) fn lower(
    tree: &[Node],
    options: Option<u16>,
    vocabulary: &Vocabulary,
    graph: &mut Graph,
    observer: &mut impl Observer,
) {
    graph.clear();
    let (filled, terminals) = (Filled::default(), [ROOT; REMEMBERED]);
    let mut lowering =
        Lowering { tree, rest: tree, vocabulary, graph, filled, terminals, observer, loops: Loops::default() };
    lowering.graph.output = match options {
        Some(set) => lowering.best_option(set),
        None => lowering.value(),
    };
}

/// What is kept for the loops of a tree. It stays empty in a tree without any.
#[derive(Default)]
struct Loops<'a> {
    bindings: Bindings,
    /// The loop at each level: that over the options, and then each enclosing reducer.
    starts: Vec<Id>,
    /// For each node, its value if it was computed ahead of a loop that encloses it, and else [`ROOT`].
    hoisted: Vec<Id>,
    /// The results of the loops that depend on no other.
    results: FxHashMap<(Fold, u16, &'a [Node]), Id>,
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

struct Lowering<'a, O> {
    observer: &'a mut O,
    loops: Loops<'a>,
    tree: &'a [Node],
    filled: Filled,
    /// [`ROOT`] for a symbol that has not been met, or whose value may change.
    terminals: [Id; REMEMBERED],
    rest: &'a [Node],
    vocabulary: &'a Vocabulary,
    graph: &'a mut Graph,
}

impl<'a, O: Observer> Lowering<'a, O> {
    /// The index of the next node.
    #[inline(always)]
    fn next(&self) -> usize {
        self.tree.len() - self.rest.len()
    }

    /// Lowers the next subtree.
    #[inline(always)]
    fn value(&mut self) -> Id {
        let (node, index) = (&self.rest[0], self.next());
        self.rest = &self.rest[1..];
        let value = match self.terminals.get(usize::from(node.symbol)) {
            Some(&id) if id != ROOT => id,
            _ => self.primitive(node),
        };
        self.observer.see(index, value);
        value
    }

    #[inline(never)]
    fn primitive(&mut self, node: &'a Node) -> Id {
        if let Some(&id) = self.loops.hoisted.get(self.next() - 1).filter(|&&id| id != ROOT) {
            (0..node.arity).for_each(|_| self.skip());
            return id;
        }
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
            Semantics::Field(port, _) => {
                let level = self.loops.bindings.dependencies[self.next() - 1].ilog2();
                self.graph.field(Opcode::Field, self.loops.starts[level as usize], port)
            }
            Semantics::Reduce(Reducer::Sum, set) => self.reduce(Fold::Sum, set),
            Semantics::Reduce(Reducer::Min, set) => self.reduce(Fold::Min, set),
            Semantics::Reduce(Reducer::Max, set) => self.reduce(Fold::Max, set),
            Semantics::Reduce(Reducer::Mean, set) => {
                let (sum, count) = (self.reduce(Fold::Sum, set), self.count(set));
                self.graph.apply(if node.gives == Type::Vector { Op::Divide } else { Op::Quotient }, sum, count)
            }
            Semantics::Pick(port) => {
                let index = self.reduce(Fold::ArgMin, port.kind);
                self.graph.field(Opcode::Pick, index, port)
            }
            Semantics::Count(set) => self.count(set),
        }
    }

    fn best_option(&mut self, set: u16) -> Id {
        self.bind();
        self.hoist(0);
        self.loops.starts[0] = self.graph.enter_loop(Fold::ArgMin, set);
        let score = self.value();
        let cost = self.graph.apply(Op::Negate, score, score);
        self.graph.leave_loop(cost)
    }

    /// Lowers the next subtree as the body of a loop.
    fn reduce(&mut self, fold: Fold, set: u16) -> Id {
        self.bind();
        let level = self.loops.bindings.levels[self.next()].into();
        let body = (fold, set, &self.rest[..subtree_len(self.rest)]);
        let is_shared = !O::SEES_ALL && self.loops.bindings.dependencies[self.next() - 1] == 0;
        if let Some(result) = self.known_result(body).filter(|_| is_shared) {
            self.skip();
            return result;
        }
        self.hoist(level);
        self.loops.starts[level] = self.graph.enter_loop(fold, set);
        let value = self.value();
        let result = self.graph.leave_loop(value);
        self.loops.results.extend(is_shared.then_some((body, result)));
        result
    }

    fn count(&mut self, set: u16) -> Id {
        self.known_result((Fold::Sum, set, &[])).unwrap_or_else(|| {
            let one = self.graph.constant(Vec2 { x: 1.0, y: 0.0 });
            self.graph.enter_loop(Fold::Sum, set);
            let count = self.graph.leave_loop(one);
            self.loops.results.insert((Fold::Sum, set, &[]), count);
            count
        })
    }

    fn known_result(&self, body: (Fold, u16, &'a [Node])) -> Option<Id> {
        self.loops.results.get(&body).copied().filter(|&result| self.graph.is_at_hand(result))
    }

    fn bind(&mut self) {
        if self.loops.starts.is_empty() {
            self.loops.bindings = bind(self.tree, self.vocabulary).expect("fields are bound");
            self.loops.hoisted = vec![ROOT; self.tree.len()];
            self.loops.starts = vec![ROOT; Dependencies::BITS as usize];
        }
    }

    /// Loop-invariant code motion: lowers ahead of the loop at this level each part of the next subtree that depends
    /// neither on it nor on a loop inside it.
    fn hoist(&mut self, level: usize) {
        let body = self.rest;
        self.hoist_within(level);
        self.rest = body;
    }

    fn hoist_within(&mut self, level: usize) {
        let (node, index) = (self.rest[0], self.next());
        if self.loops.bindings.dependencies[index] >> level == 0 {
            self.loops.hoisted[index] = self.value();
        } else {
            self.rest = &self.rest[1..];
            (0..node.arity).for_each(|_| self.hoist_within(level));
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
