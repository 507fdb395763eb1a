//! A program as a list of values, in which equal ones share a number. Every rewrite here is exact in `f32`.

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use super::bounds::Bounds;
use crate::lanes::Vec2;
use crate::program::code::{Cursor, Opcode};
use crate::program::{Computed, Fold, Op, Port, Sensor};

/// A value's place in the graph. Operands come before their users.
pub(super) type Id = u32;

/// The branch that is the whole program. It also fills the operands that an instruction has no use for.
pub(super) const ROOT: Id = 0;

/// The result of an instruction. A branch is one too: its value is its lanes.
#[derive(Clone, Copy)]
pub(super) struct Value {
    /// `None` for what is there when the turn starts: a constant, a sensor or the [`ROOT`].
    pub opcode: Option<Opcode>,
    pub operands: [Id; 3],
    /// The port of a sensor or an effect, or the place at which a branch ends.
    pub extra: u32,
    /// The first value that is sure to equal this one.
    pub number: Id,
    pub constant: Option<Vec2<f32>>,
    /// The innermost branch that holds it. Once that has ended it may have been skipped, and is not used again.
    pub branch: Id,
    bounds: Bounds,
    /// For a test, how it came out on the way to the branch that is being built.
    known: Option<bool>,
}

#[derive(Clone, Copy)]
pub(super) struct Posting {
    pub port: Port,
    pub branch: Id,
    /// The last value before it.
    pub after: Id,
    /// [`ROOT`] if it carries nothing.
    pub value: Id,
    /// Whether earlier posts of this turn are sure to have filled the recipient's mailbox.
    pub overflows: bool,
}

/// A test that is decided, or the value that will decide it.
pub(super) enum Test {
    Known(bool),
    Open(Id),
}

/// What makes a value the one that it is: a tag, and the numbers of its operands or its own bits.
type Key = [u64; 2];

fn key(tag: u8, [a, b, c]: [u32; 3]) -> Key {
    [u64::from(a) << 32 | u64::from(b), u64::from(c) << 8 | u64::from(tag)]
}

const CONSTANT: u8 = u8::MAX;
const SENSOR: u8 = u8::MAX - 1;

/// The end of a branch that has not ended yet.
const OPEN: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Graph {
    pub values: Vec<Value>,
    pub sensors: Vec<(Port, Id)>,
    pub constants: Vec<(Id, Vec2<f32>)>,
    pub effects: Vec<Id>,
    pub posts: Vec<Posting>,
    pub output: Id,
    pub has_loops: bool,
    current: Id,
    /// Whether an effect may have changed a sensor by now.
    disturbed: bool,
    latest: HashMap<Key, Id, FxBuildHasher>,
}

impl Graph {
    pub fn clear(&mut self) {
        self.values.clear();
        self.sensors.clear();
        self.constants.clear();
        self.effects.clear();
        self.posts.clear();
        self.latest.clear();
        (self.current, self.disturbed, self.has_loops) = (ROOT, false, false);
        self.push(Value { extra: OPEN, ..self.leaf(Bounds::UNKNOWN) });
    }

    #[inline(always)]
    pub fn at(&self, id: Id) -> &Value {
        &self.values[id as usize]
    }

    #[inline(always)]
    fn next_id(&self) -> Id {
        self.values.len() as Id
    }

    #[inline(always)]
    fn leaf(&self, bounds: Bounds) -> Value {
        let number = self.next_id();
        Value { opcode: None, operands: [ROOT; 3], extra: 0, number, constant: None, branch: ROOT, bounds, known: None }
    }

    #[inline(always)]
    fn instruction(&self, opcode: Opcode, operands: [Id; 3], bounds: Bounds) -> Value {
        Value { opcode: Some(opcode), operands, branch: self.current, ..self.leaf(bounds) }
    }

    #[inline(always)]
    fn push(&mut self, value: Value) -> Id {
        self.values.push(value);
        self.next_id() - 1
    }

    /// Whether a value has been computed on every way to the branch that is being built.
    #[inline(always)]
    pub fn is_at_hand(&self, id: Id) -> bool {
        self.at(self.at(id).branch).extra == OPEN
    }

    /// An equal value that is at hand, or else a new one.
    #[inline(always)]
    fn share(&mut self, opcode: Opcode, operands: [Id; 3], bounds: Bounds) -> Id {
        self.share_as(opcode, operands, operands.map(|operand| self.at(operand).number), bounds)
    }

    /// Common subexpression elimination, among the values with this opcode and these `numbers`.
    #[inline(always)]
    fn share_as(&mut self, opcode: Opcode, operands: [Id; 3], numbers: [u32; 3], bounds: Bounds) -> Id {
        let next = self.next_id();
        let (latest, values) = (self.latest.entry(key(opcode as u8, numbers)).or_insert(next), &self.values);
        let number = match values.get(*latest as usize) {
            Some(equal) if values[equal.branch as usize].extra == OPEN => return *latest,
            Some(equal) => equal.number,
            None => next,
        };
        *latest = next;
        self.push(Value { number, ..self.instruction(opcode, operands, bounds) })
    }

    /// The leaf with this key, and whether it is new.
    fn share_leaf(&mut self, key: Key, leaf: Value) -> (Id, bool) {
        let id = *self.latest.entry(key).or_insert(leaf.number);
        if id == leaf.number { (self.push(leaf), true) } else { (id, false) }
    }

    pub fn constant(&mut self, value: Vec2<f32>) -> Id {
        let leaf = Value { constant: Some(value), ..self.leaf(Bounds::of_constant(value)) };
        let (id, is_new) = self.share_leaf(key(CONSTANT, [value.x.to_bits(), value.y.to_bits(), 0]), leaf);
        self.constants.extend(is_new.then_some((id, value)));
        id
    }

    pub fn sense(&mut self, sensor: Sensor) -> Id {
        let (port, bounds) = (sensor.port.packed(), Bounds::of_length(sensor.length));
        if sensor.volatile && self.disturbed {
            return self.push(Value { extra: port, ..self.instruction(Opcode::Sense, [ROOT; 3], bounds) });
        }
        let (id, is_new) = self.share_leaf(key(SENSOR, [port, 0, 0]), self.leaf(bounds));
        self.sensors.extend(is_new.then_some((sensor.port, id)));
        id
    }

    /// An effect is both its answer, and the test of whether there is one.
    pub fn effect(&mut self, port: Port, disturbs: bool) -> Id {
        self.disturbed |= disturbs;
        self.effects.push(self.next_id());
        let effect = self.instruction(Opcode::Effect, [self.current, ROOT, ROOT], Bounds::UNKNOWN);
        self.push(Value { extra: port.packed(), ..effect })
    }

    #[inline(always)]
    pub fn post(&mut self, port: Port, value: Id, overflows: bool) {
        self.posts.push(Posting { port, branch: self.current, after: self.next_id() - 1, value, overflows });
    }

    #[inline(always)]
    fn fold(&self, op: Op, a: Id, b: Id) -> Option<Computed<f32>> {
        Some(op.apply(self.at(a).constant?, self.at(b).constant?))
    }

    #[inline(always)]
    fn same(&self, a: Id, b: Id) -> bool {
        self.at(a).number == self.at(b).number
    }

    /// The operands of an operation for which their order does not matter, always in one order.
    #[inline(always)]
    fn ordered(&self, a: Id, b: Id) -> (Id, Id) {
        std::hint::select_unpredictable(self.at(a).number > self.at(b).number, (b, a), (a, b))
    }

    /// An operation on one value takes it as both `a` and `b`.
    pub fn apply(&mut self, op: Op, a: Id, b: Id) -> Id {
        match self.fold(op, a, b) {
            Some(Computed::Vector(value)) => return self.constant(value),
            Some(Computed::Number(x)) => return self.constant(Vec2 { x, y: 0.0 }),
            _ => {}
        }
        let (first, second) = (self.at(a), self.at(b));
        match (op, first.opcode, second.opcode) {
            (Op::Invert, Some(Opcode::Invert), _) => first.operands[0],
            (Op::Turn, Some(Opcode::Turn), _) => self.apply(Op::Invert, first.operands[0], first.operands[0]),
            (Op::Scale, ..) if first.constant.is_some_and(|factor| factor.x == 2.0) => self.apply(Op::Double, b, b),
            (Op::Add, ..) if self.same(a, b) => self.apply(Op::Double, a, a),
            (Op::Add, _, Some(Opcode::Invert)) => self.apply(Op::Subtract, a, second.operands[0]),
            (Op::Add, Some(Opcode::Invert), _) => self.apply(Op::Subtract, b, first.operands[0]),
            (Op::Subtract, _, Some(Opcode::Invert)) => self.apply(Op::Add, a, second.operands[0]),
            _ => {
                let bounds = Bounds::after(op, first.bounds, second.bounds);
                let commutes = matches!(op, Op::Add | Op::Sum | Op::Product | Op::Dot);
                let (a, b) = if commutes { self.ordered(a, b) } else { (a, b) };
                self.share(op.into(), [a, b, ROOT], bounds)
            }
        }
    }

    /// The value that one rotation turned into this one.
    #[inline(always)]
    fn before_turning(&self, id: Id) -> Option<Id> {
        matches!(self.at(id).opcode, Some(Opcode::Turn | Opcode::Invert)).then_some(self.at(id).operands[0])
    }

    /// The value of which this is a rotation.
    #[inline(always)]
    fn unturned(&self, mut id: Id) -> Id {
        while let Some(inner) = self.before_turning(id) {
            id = inner;
        }
        id
    }

    #[inline]
    pub fn test(&mut self, op: Op, a: Id, b: Id) -> Test {
        let (a, b) = match op {
            Op::NoShorter => (self.unturned(a), self.unturned(b)),
            Op::Aligned => self.ordered(a, b),
            _ => (a, b),
        };
        if let Some(Computed::Truth(holds)) = self.fold(op, a, b) {
            return Test::Known(holds);
        }
        if let Some(holds) = Bounds::decide(op, self.at(a).bounds, self.at(b).bounds, self.same(a, b)) {
            return Test::Known(holds);
        }
        if op == Op::Aligned && self.before_turning(b).is_some_and(|inner| self.same(inner, a)) {
            return Test::Known(false);
        }
        let id = self.share(op.into(), [a, b, ROOT], Bounds::UNKNOWN);
        self.at(id).known.map_or(Test::Open(id), Test::Known)
    }

    /// Starts the branch that is taken where `test` comes out as `holds`.
    #[inline(always)]
    pub fn enter(&mut self, test: Id, holds: bool) {
        self.values[test as usize].known = Some(holds);
        let opcode = if holds { Opcode::Where } else { Opcode::Unless };
        let branch = self.instruction(opcode, [self.current, test, ROOT], Bounds::UNKNOWN);
        self.current = self.push(Value { extra: OPEN, ..branch });
    }

    /// Ends the current branch.
    #[inline(always)]
    pub fn leave(&mut self) {
        let end = self.next_id();
        let branch = &mut self.values[self.current as usize];
        let [parent, test, _] = branch.operands;
        (branch.extra, self.current) = (end, parent);
        self.values[test as usize].known = None;
    }

    /// Starts the body of a loop over a set, which is a branch. Gives the loop, for reading its element.
    pub fn enter_loop(&mut self, fold: Fold, set: u16) -> Id {
        self.has_loops = true;
        let start = self.instruction(Opcode::Start, [ROOT; 3], Bounds::UNKNOWN);
        let start = self.push(Value { extra: Cursor::new(fold, set).0, ..start });
        let each = self.instruction(Opcode::Each, [self.current, start, ROOT], Bounds::UNKNOWN);
        self.current = self.push(Value { extra: OPEN, ..each });
        start
    }

    /// Ends the body of the current loop with the value of one element, and gives the result over all.
    pub fn leave_loop(&mut self, value: Id) -> Id {
        let start = self.at(self.current).operands[1];
        let include = self.push(self.instruction(Opcode::Include, [start, value, self.current], Bounds::UNKNOWN));
        self.leave();
        self.push(self.instruction(Opcode::Finish, [start, include, ROOT], Bounds::UNKNOWN))
    }

    /// A field: with [`Opcode::Field`] of the element that a loop is at, or with [`Opcode::Pick`] of that at an index.
    pub fn field(&mut self, opcode: Opcode, element: Id, field: Port) -> Id {
        let numbers = [self.at(element).number, field.packed(), 0];
        let id = self.share_as(opcode, [element, ROOT, ROOT], numbers, Bounds::UNKNOWN);
        self.values[id as usize].extra = field.packed();
        id
    }

    /// Joins the values of the two branches of a test.
    #[inline]
    pub fn select(&mut self, test: Id, then: Id, otherwise: Id) -> Id {
        let (operands, bounds) = ([then, otherwise, test], self.at(then).bounds.either(self.at(otherwise).bounds));
        if !self.same(then, otherwise) {
            return self.share(Opcode::Select, operands, bounds);
        }
        [then, otherwise].into_iter().find(|&arm| self.is_at_hand(arm)).unwrap_or_else(|| {
            self.push(Value { number: self.at(then).number, ..self.instruction(Opcode::Select, operands, bounds) })
        })
    }
}
