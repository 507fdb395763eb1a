//! Runs register code over lanes, under a mask.

use super::code::{Code, Instruction, Post, TURN};
use super::{Op, Outcome, Port};
use crate::lanes::{Bools, Floats, Lanes, Mask, Vec2};

/// A value in each lane. A number is its `x`.
pub type Value<L> = Vec2<Floats<L>>;

/// As many registers as nearly every program needs.
const FEW: usize = 256;

/// What a running program reaches of its world. Its methods run inside kernels, so mark them `#[inline(always)]`.
pub trait Surroundings<L: Lanes> {
    /// Reads a sensor again, after an effect.
    fn sense(&mut self, sensor: Port, out: &mut Value<L>);
    /// Performs an effect in these lanes, and returns the lanes for which `out` holds an answer.
    fn effect(&mut self, effect: Port, lanes: Mask, out: &mut Value<L>) -> Mask;
}

/// Surroundings with kernels of their own, for calls that are too rare to be worth inlining.
struct Apart<'a, L, S: ?Sized>(L, &'a mut S);

impl<L: Lanes, S: Surroundings<L> + ?Sized> Surroundings<L> for Apart<'_, L, S> {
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
}

/// The registers, and the loop that runs code on them.
pub struct Machine<L: Lanes> {
    lanes: L,
    values: Vec<Value<L>>,
    truths: Vec<Bools<L>>,
    masks: Vec<Mask>,
}

impl<L: Lanes> Machine<L> {
    /// A machine whose registers grow as code needs them.
    pub fn new(lanes: L) -> Self {
        Self { lanes, values: Vec::new(), truths: Vec::new(), masks: Vec::new() }
    }

    /// Where the values of the code's [sensors](Code::sensors) go before it runs.
    #[inline(always)]
    pub fn inputs(&mut self, code: &Code) -> &mut [Value<L>] {
        if self.values.len() < code.registers {
            self.grow(code.registers);
        }
        &mut self.values[1..]
    }

    /// Runs one turn in the lanes of `turn`. The other lanes get values without meaning, and cause no effect.
    #[inline(always)]
    pub fn run(&mut self, code: &Code, turn: Mask, world: &mut impl Surroundings<L>) {
        self.masks[TURN as usize] = turn;
        for &(to, value) in &code.constants {
            self.values[to as usize] = Value::splat(self.lanes, value);
        }
        if code.registers > FEW {
            self.run_large(code, &mut Apart(self.lanes, world));
        } else {
            self.registers::<true>(FEW).run(code, world);
        }
    }

    /// Behind `dyn`, one copy of this serves all worlds.
    #[inline(never)]
    fn run_large(&mut self, code: &Code, world: &mut dyn Surroundings<L>) {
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

    /// The [inputs](Self::inputs) of the code that has just run.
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

/// Puts the pure operations and the control instructions in one flat enum, so that dispatch is a single jump.
macro_rules! opcodes {
    ($($op:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(super) enum Opcode {
            $($op,)*
            /// `a` where the test `c` holds, and `b` elsewhere.
            Select,
            /// The lanes of `a` in which the test `b` holds. If there are none, the branch is skipped.
            Where,
            /// The same for the lanes in which it fails.
            Unless,
            /// A sensor that an effect may have changed.
            Sense,
            /// An effect, in the lanes of `a`.
            Effect,
        }

        impl From<Op> for Opcode {
            fn from(op: Op) -> Self {
                match op {
                    $(Op::$op => Self::$op,)*
                }
            }
        }

        impl<L: Lanes, const SMALL: bool> Registers<'_, L, SMALL> {
            /// Executes an instruction, and says whether to jump.
            #[inline(always)]
            fn execute(&mut self, instruction: &Instruction, world: &mut (impl Surroundings<L> + ?Sized)) -> bool {
                match instruction.opcode {
                    $(Opcode::$op => self.apply(Op::$op, instruction),)*
                    Opcode::Select => self.select(instruction),
                    Opcode::Where => return !self.narrow(instruction.to, instruction.a, instruction.b, 0).any(),
                    Opcode::Unless => return !self.narrow(instruction.to, instruction.a, instruction.b, u32::MAX).any(),
                    Opcode::Sense => self.sense(instruction, world),
                    Opcode::Effect => self.effect(instruction, world),
                }
                false
            }
        }
    };
}

opcodes!(Add Subtract Double Halve Turn Invert Scale Join Sum Difference Product Min Max Dot Length2 X Y Aligned NoShorter Less);

impl<L: Lanes, const SMALL: bool> Registers<'_, L, SMALL> {
    #[inline(always)]
    fn at(register: u32) -> usize {
        if SMALL { register as usize % FEW } else { register as usize }
    }

    #[inline(always)]
    fn run(mut self, code: &Code, world: &mut (impl Surroundings<L> + ?Sized)) {
        let mut rest = code.instructions.iter();
        while let Some(instruction) = rest.next() {
            if self.execute(instruction, world) {
                rest = rest.as_slice()[instruction.extra as usize..].iter();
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
            Outcome::Vector(value) => self.values[to] = value,
            Outcome::Number(x) => self.values[to].x = x,
            Outcome::Truth(truth) => (self.truths[to], self.masks[to]) = (truth, truth.mask()),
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
    fn sense(&mut self, &Instruction { to, extra, .. }: &Instruction, world: &mut (impl Surroundings<L> + ?Sized)) {
        Apart(self.lanes, world).sense(Port::unpacked(extra), &mut self.values[Self::at(to)]);
    }

    #[inline(always)]
    fn effect(&mut self, instruction: &Instruction, world: &mut (impl Surroundings<L> + ?Sized)) {
        let to = Self::at(instruction.to);
        let answered =
            world.effect(Port::unpacked(instruction.extra), self.masks[Self::at(instruction.a)], &mut self.values[to]);
        (self.truths[to], self.masks[to]) = (Bools::from_mask(self.lanes, answered), answered);
    }
}
