//! Runs register code over lanes, under a mask.

use super::code::{Code, Instruction, Post, TURN};
use super::{Op, Outcome, Port};
use crate::lanes::{Bools, Floats, Lanes, Mask, Vec2};

/// A value in each lane. A number is its `x`.
pub type Value<L> = Vec2<Floats<L>>;

/// As many registers as nearly every program needs.
const FEW: usize = 256;

/// What a running program reaches of its world. Behind `dyn`, one interpreter serves all worlds.
pub trait Surroundings<L: Lanes> {
    /// Reads a sensor again, after an effect.
    fn sense(&mut self, sensor: Port, out: &mut Value<L>);
    /// Performs an effect in these lanes, and returns the lanes for which `out` holds an answer.
    fn effect(&mut self, effect: Port, lanes: Mask, out: &mut Value<L>) -> Mask;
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
    pub fn run(&mut self, code: &Code, turn: Mask, world: &mut dyn Surroundings<L>) {
        self.masks[TURN as usize] = turn;
        for &(to, value) in &code.constants {
            self.values[to as usize] = Value::splat(self.lanes, value);
        }
        if code.registers > FEW {
            self.interpret_large(code, world);
        } else if !code.instructions.is_empty() {
            self.interpret_small(code, world);
        }
    }

    #[inline(never)]
    fn interpret_small(&mut self, code: &Code, world: &mut dyn Surroundings<L>) {
        self.interpret::<true>(code, world);
    }

    #[cold]
    fn interpret_large(&mut self, code: &Code, world: &mut dyn Surroundings<L>) {
        self.interpret::<false>(code, world);
    }

    #[inline(always)]
    fn interpret<const SMALL: bool>(&mut self, code: &Code, world: &mut dyn Surroundings<L>) {
        self.lanes.kernel(
            #[inline(always)]
            || {
                let count = if SMALL { FEW } else { code.registers };
                let (values, truths, masks) =
                    (&mut self.values[..count], &mut self.truths[..count], &mut self.masks[..count]);
                Registers::<L, SMALL> { lanes: self.lanes, values, truths, masks }.run(code, world);
            },
        );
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

    /// The lanes in which the code that has just run made a post.
    #[inline(always)]
    pub fn lanes_of(&self, post: &Post) -> Mask {
        self.masks[post.guard as usize]
    }

    /// What a post of the code that has just run carries, if it carries anything.
    #[inline(always)]
    pub fn value_of(&self, post: &Post) -> &Value<L> {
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
            /// The lanes of `a` in which the test `b` holds. If there are none, go on at instruction `c`.
            Where,
            /// The same for the lanes in which it fails.
            Unless,
            /// The sensor at the port (`b`, `c`).
            Sense,
            /// The effect at the port (`b`, `c`), in the lanes of `a`.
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
            fn execute(&mut self, instruction: &Instruction, world: &mut dyn Surroundings<L>) -> bool {
                match instruction.opcode {
                    $(Opcode::$op => self.apply(Op::$op, instruction),)*
                    Opcode::Select => self.select(instruction),
                    Opcode::Where => return !self.narrow(instruction.to, instruction.a, instruction.b, 0).any(),
                    Opcode::Unless => return !self.narrow(instruction.to, instruction.a, instruction.b, u32::MAX).any(),
                    Opcode::Sense => world.sense(instruction.port(), &mut self.values[Self::at(instruction.to)]),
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
    fn run(mut self, code: &Code, world: &mut dyn Surroundings<L>) {
        let mut rest = code.instructions.iter();
        while let Some(instruction) = rest.next() {
            if self.execute(instruction, world) {
                rest = code.instructions[instruction.c as usize..].iter();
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
    fn effect(&mut self, instruction: &Instruction, world: &mut dyn Surroundings<L>) {
        let to = Self::at(instruction.to);
        let answered = world.effect(instruction.port(), self.masks[Self::at(instruction.a)], &mut self.values[to]);
        (self.truths[to], self.masks[to]) = (Bools::from_mask(self.lanes, answered), answered);
    }
}
