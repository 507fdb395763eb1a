//! Runs register code over lanes, under a mask.

use super::code::{Code, Cursor, Instruction, Opcode, Post, TURN};
use super::op::with_ops;
use super::{Computed, Op, Port};
use crate::lanes::{Bools, Floats, Lanes, Mask, Vec2};

/// A value in each lane. A number is its `x`.
pub type Value<L> = Vec2<Floats<L>>;

/// As many registers as nearly every program needs.
const FEW: usize = 256;

/// What a running program reaches of its world. Its methods run inside kernels, so mark them `#[inline(always)]`.
pub trait Host<L: Lanes> {
    /// Reads a sensor: at the start of a turn, or again after an effect.
    fn sense(&mut self, sensor: Port, out: &mut Value<L>);
    /// Performs an effect in these lanes, and returns the lanes for which `out` holds an answer.
    fn effect(&mut self, _effect: Port, _lanes: Mask, _out: &mut Value<L>) -> Mask {
        Mask::NONE
    }

    /// Whether programs can loop over sets. Where this is a constant `false`, their instructions are not compiled in.
    #[inline(always)]
    fn has_sets(&self) -> bool {
        false
    }

    /// The first element of a set, from this index on, that any of `lanes` has, and those lanes.
    fn next_element(&mut self, _set: u16, _from: usize, _lanes: Mask) -> Option<(usize, Mask)> {
        None
    }

    /// Reads a field of an element. The lanes that lack the element may get any value.
    fn field(&mut self, _field: Port, _element: usize, _out: &mut Value<L>) {}
}

/// A host whose calls are kernels of their own, for calls that are too rare to be worth inlining.
struct OutOfLine<'a, L, S: ?Sized>(L, &'a mut S);

impl<L: Lanes, S: Host<L> + ?Sized> Host<L> for OutOfLine<'_, L, S> {
    #[inline(never)]
    fn sense(&mut self, sensor: Port, out: &mut Value<L>) {
        self.0.kernel(
            #[inline(always)]
            || self.1.sense(sensor, out),
        );
    }

    fn effect(&mut self, effect: Port, lanes: Mask, out: &mut Value<L>) -> Mask {
        self.0.kernel(
            #[inline(always)]
            || self.1.effect(effect, lanes, out),
        )
    }

    fn has_sets(&self) -> bool {
        self.1.has_sets()
    }

    fn next_element(&mut self, set: u16, from: usize, lanes: Mask) -> Option<(usize, Mask)> {
        self.0.kernel(
            #[inline(always)]
            || self.1.next_element(set, from, lanes),
        )
    }

    fn field(&mut self, field: Port, element: usize, out: &mut Value<L>) {
        self.0.kernel(
            #[inline(always)]
            || self.1.field(field, element, out),
        );
    }
}

/// The registers, and the loop that runs code on them.
pub struct Interpreter<L: Lanes> {
    lanes: L,
    values: Vec<Value<L>>,
    truths: Vec<Bools<L>>,
    masks: Vec<Mask>,
}

impl<L: Lanes> Interpreter<L> {
    /// An interpreter whose registers grow as code needs them.
    pub fn new(lanes: L) -> Self {
        Self { lanes, values: Vec::new(), truths: Vec::new(), masks: Vec::new() }
    }

    /// Runs one turn in the lanes of `turn`. The other lanes get values without meaning, and cause no effect.
    #[inline(always)]
    pub fn run(&mut self, code: &Code, turn: Mask, world: &mut impl Host<L>) {
        if self.values.len() < code.registers {
            self.grow(code.registers);
        }
        for (&sensor, input) in code.sensors.iter().zip(&mut self.values[1..]) {
            world.sense(sensor, input);
        }
        self.masks[TURN as usize] = turn;
        for &(to, value) in &code.constants {
            self.values[to as usize] = Value::splat(self.lanes, value);
        }
        if code.registers > FEW {
            self.run_large(code, &mut OutOfLine(self.lanes, world));
        } else {
            self.registers::<true>(FEW).run(code, world);
        }
    }

    /// Behind `dyn`, one copy of this serves all worlds.
    #[inline(never)]
    fn run_large(&mut self, code: &Code, world: &mut dyn Host<L>) {
        self.lanes.kernel(
            #[inline(always)]
            || self.registers::<false>(code.registers).run(code, world),
        );
    }

    #[inline(always)]
    fn registers<const SMALL: bool>(&mut self, count: usize) -> Registers<'_, L, SMALL> {
        let (values, truths, masks) = (&mut self.values[..count], &mut self.truths[..count], &mut self.masks[..count]);
        Registers { lanes: self.lanes, values, truths, masks }
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        let count = count.max(FEW);
        self.values.resize(count, Value::splat(self.lanes, Vec2::default()));
        self.truths.resize(count, Bools::from_mask(self.lanes, Mask::NONE));
        self.masks.resize(count, Mask::NONE);
    }

    /// The values of the [sensors](Code::sensors) of the code that has just run.
    pub(super) fn sensed(&self) -> &[Value<L>] {
        &self.values[1..]
    }

    /// The value of the code that has just run.
    #[inline(always)]
    pub fn output(&self, code: &Code) -> &Value<L> {
        &self.values[code.output as usize]
    }

    /// What became of these posts of the code that has just run.
    #[inline(always)]
    pub fn sent<'a>(&'a self, posts: &'a [Post]) -> Sent<'a, L> {
        Sent { posts, masks: &self.masks, values: &self.values }
    }
}

/// The posts of the turn that is ending.
#[derive(Clone, Copy)]
pub struct Sent<'a, L: Lanes> {
    posts: &'a [Post],
    masks: &'a [Mask],
    values: &'a [Value<L>],
}

impl<'a, L: Lanes> Sent<'a, L> {
    /// Every post of the program, in order.
    #[inline(always)]
    pub fn posts(self) -> &'a [Post] {
        self.posts
    }

    /// The lanes in which a post was made.
    #[inline(always)]
    pub fn lanes(self, post: &Post) -> Mask {
        self.masks[post.guard as usize]
    }

    /// What a post carries, if it carries anything.
    #[inline(always)]
    pub fn value(self, post: &Post) -> &'a Value<L> {
        &self.values[post.value as usize]
    }
}

/// If they are `SMALL` there are exactly [`FEW`], so a byte names any of them and needs no bounds check.
struct Registers<'a, L: Lanes, const SMALL: bool> {
    lanes: L,
    values: &'a mut [Value<L>],
    truths: &'a mut [Bools<L>],
    masks: &'a mut [Mask],
}

/// Which instruction follows.
enum Flow {
    Next,
    /// The one after the branch.
    Skip,
    /// The first of the loop.
    Repeat,
}

impl Flow {
    #[inline(always)]
    fn into_branch(lanes: Mask) -> Self {
        if lanes.any() { Self::Next } else { Self::Skip }
    }
}

/// Dispatches on the opcode in a single jump, with a copy of [`Registers::apply`] for each pure operation.
macro_rules! execute {
    ($($op:ident)*) => {
        impl<L: Lanes, const SMALL: bool> Registers<'_, L, SMALL> {
            #[inline(always)]
            fn execute(&mut self, instruction: &Instruction, world: &mut (impl Host<L> + ?Sized)) -> Flow {
                let &Instruction { to, a, b, .. } = instruction;
                match instruction.opcode {
                    $(Opcode::$op => self.apply(Op::$op, instruction),)*
                    Opcode::Select => self.select(instruction),
                    Opcode::Where => return Flow::into_branch(self.narrow(to, a, b, 0)),
                    Opcode::Unless => return Flow::into_branch(self.narrow(to, a, b, u32::MAX)),
                    Opcode::Sense => self.sense(instruction, world),
                    Opcode::Effect => self.effect(instruction, world),
                    _ if !world.has_sets() => {}
                    Opcode::Start => self.start(instruction),
                    Opcode::Each => return Flow::into_branch(self.each(instruction, world)),
                    Opcode::Field => self.field(instruction, world),
                    Opcode::Include => {
                        self.include(instruction);
                        return Flow::Repeat;
                    }
                    Opcode::Finish => self.values[Self::at(to)] = self.values[Self::at(a)],
                    Opcode::Pick => self.pick(instruction, world),
                }
                Flow::Next
            }
        }
    };
}

with_ops!(execute);

impl<L: Lanes, const SMALL: bool> Registers<'_, L, SMALL> {
    #[inline(always)]
    fn at(register: u32) -> usize {
        if SMALL { register as usize % FEW } else { register as usize }
    }

    #[inline(always)]
    fn run(mut self, code: &Code, world: &mut (impl Host<L> + ?Sized)) {
        let mut rest = code.instructions.iter();
        while let Some(instruction) = rest.next() {
            match self.execute(instruction, world) {
                Flow::Next => {}
                Flow::Skip => rest = rest.as_slice()[instruction.extra as usize..].iter(),
                Flow::Repeat => rest = code.instructions[instruction.extra as usize..].iter(),
            }
        }
        // A test in a skipped branch is stale, but then the parent of its guard has no lanes.
        for guard in &code.guards {
            self.narrow(guard.to, guard.parent, guard.test, guard.flip);
        }
    }

    #[inline(always)]
    fn apply(&mut self, op: Op, &Instruction { to, a, b, .. }: &Instruction) {
        let to = Self::at(to);
        match op.apply(self.values[Self::at(a)], self.values[Self::at(b)]) {
            Computed::Vector(value) => self.values[to] = value,
            Computed::Number(x) => self.values[to].x = x,
            Computed::Truth(truth) => (self.truths[to], self.masks[to]) = (truth, truth.mask()),
        }
    }

    #[inline(always)]
    fn select(&mut self, &Instruction { to, a, b, c, .. }: &Instruction) {
        self.values[Self::at(to)] =
            Value::select(self.truths[Self::at(c)], self.values[Self::at(a)], self.values[Self::at(b)]);
    }

    #[inline(always)]
    fn narrow(&mut self, to: u32, parent: u32, test: u32, flip: u32) -> Mask {
        let lanes = self.masks[Self::at(parent)] & Mask(self.masks[Self::at(test)].0 ^ flip);
        self.masks[Self::at(to)] = lanes;
        lanes
    }

    #[inline(always)]
    fn sense(&mut self, &Instruction { to, extra, .. }: &Instruction, world: &mut (impl Host<L> + ?Sized)) {
        OutOfLine(self.lanes, world).sense(Port::unpacked(extra), &mut self.values[Self::at(to)]);
    }

    #[inline(always)]
    fn effect(&mut self, instruction: &Instruction, world: &mut (impl Host<L> + ?Sized)) {
        let to = Self::at(instruction.to);
        let answered =
            world.effect(Port::unpacked(instruction.extra), self.masks[Self::at(instruction.a)], &mut self.values[to]);
        (self.truths[to], self.masks[to]) = (Bools::from_mask(self.lanes, answered), answered);
    }

    #[inline(always)]
    fn cursor(&self, register: u32) -> Cursor {
        Cursor(self.masks[Self::at(register)].0)
    }

    #[inline(always)]
    fn start(&mut self, &Instruction { to, extra, .. }: &Instruction) {
        self.masks[Self::at(to)] = Mask(extra);
        self.values[Self::at(to)] = Value::splat(self.lanes, Cursor(extra).fold().start());
    }

    #[inline(always)]
    fn each(&mut self, &Instruction { to, a, b, .. }: &Instruction, world: &mut (impl Host<L> + ?Sized)) -> Mask {
        let cursor = self.cursor(b);
        let Some((element, lanes)) = world.next_element(cursor.set(), cursor.passed(), self.masks[Self::at(a)]) else {
            return Mask::NONE;
        };
        self.masks[Self::at(b)] = Mask(cursor.at(element).0);
        self.masks[Self::at(to)] = lanes;
        lanes
    }

    #[inline(always)]
    fn field(&mut self, &Instruction { to, a, extra, .. }: &Instruction, world: &mut (impl Host<L> + ?Sized)) {
        world.field(Port::unpacked(extra), self.cursor(a).passed() - 1, &mut self.values[Self::at(to)]);
    }

    #[inline(always)]
    fn include(&mut self, &Instruction { a, b, c, .. }: &Instruction) {
        let (cursor, before) = (self.cursor(a), self.values[Self::at(a)]);
        let after = cursor.fold().include(before, self.values[Self::at(b)], before.x.all(cursor.passed() as f32 - 1.0));
        self.values[Self::at(a)].assign(Bools::from_mask(self.lanes, self.masks[Self::at(c)]), after);
    }

    #[inline(always)]
    fn pick(&mut self, &Instruction { to, a, extra, .. }: &Instruction, world: &mut (impl Host<L> + ?Sized)) {
        let indices = self.values[Self::at(a)].x;
        let mut picked = Value::splat(self.lanes, Vec2::default());
        let mut waiting = indices.at_least(indices.all(0.0)).mask();
        while let Some(lane) = waiting.into_iter().next() {
            let element = indices.get(lane);
            world.field(Port::unpacked(extra), element as usize, &mut self.values[Self::at(to)]);
            picked = Value::select(indices.is(element), self.values[Self::at(to)], picked);
            waiting &= !indices.is(element).mask();
        }
        self.values[Self::at(to)] = picked;
    }
}
