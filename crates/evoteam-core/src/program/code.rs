//! Register code: the compiled form of a tree.

use super::op::with_ops;
use super::{Fold, Op, Port};
use crate::lanes::Vec2;

/// A register. It names a value, a truth and a mask; which of them are in use depends on what writes it.
pub(super) type Register = u32;

/// The register whose mask is the lanes that take the turn.
pub(super) const TURN: Register = 0;

/// Puts the pure operations and the control instructions in one flat enum.
macro_rules! opcodes {
    ($($op:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(super) enum Opcode {
            $($op,)*
            /// `a` where the test `c` holds, and `b` elsewhere.
            Select,
            /// The lanes of `a` in which the test `b` holds. If there are none, the branch is skipped.
            Where,
            /// The lanes of `a` in which the test `b` fails. If there are none, the branch is skipped.
            Unless,
            /// A sensor that an effect may have changed.
            Sense,
            /// An effect, in the lanes of `a`.
            Effect,
            /// Starts a loop. Its register holds the result so far, and in place of a mask a [`Cursor`].
            Start,
            /// Moves the loop `b` on, and gives the lanes of `a` that have its next element. After the last, the body
            /// is skipped.
            Each,
            /// A field of the element that the loop `a` is at.
            Field,
            /// Includes `b` in the result of the loop `a` in the lanes of `c`, and jumps back to that `Each`.
            Include,
            /// The result of the loop `a`.
            Finish,
            /// A field of the element whose index is `a`.
            Pick,
        }

        impl Opcode {
            /// The pure operation that it is, if any.
            pub fn op(self) -> Option<Op> {
                match self {
                    $(Self::$op => Some(Op::$op),)*
                    _ => None,
                }
            }
        }

        impl From<Op> for Opcode {
            fn from(op: Op) -> Self {
                match op {
                    $(Op::$op => Self::$op,)*
                }
            }
        }
    };
}

with_ops!(opcodes);

/// What the operands mean is up to the opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Instruction {
    pub opcode: Opcode,
    pub to: Register,
    pub a: Register,
    pub b: Register,
    pub c: Register,
    /// The [packed](Port::packed) port of a sensor, a field or an effect, how many instructions a branch holds, the
    /// first cursor of a loop, or the instruction to jump back to.
    pub extra: u32,
}

/// Where a loop is: its fold, its set, and how many of that set's elements lie behind it.
#[derive(Clone, Copy)]
pub(super) struct Cursor(pub u32);

impl Cursor {
    pub fn new(fold: Fold, set: u16) -> Self {
        Self((fold as u32) << 30 | u32::from(set) << 16)
    }

    #[inline(always)]
    pub fn fold(self) -> Fold {
        Fold::ALL[self.0 as usize >> 30]
    }

    #[inline(always)]
    pub fn set(self) -> u16 {
        (self.0 >> 16 & 0x3fff) as u16
    }

    #[inline(always)]
    pub fn passed(self) -> usize {
        self.0 as usize & 0xffff
    }

    /// The cursor of the loop while it is at this element.
    #[inline(always)]
    pub fn at(self, element: usize) -> Self {
        Self(self.0 & !0xffff | (element as u32 + 1))
    }
}

/// The lanes that take one branch: those of its parent in which a test came out one way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Guard {
    pub to: Register,
    pub parent: Register,
    pub test: Register,
    /// All ones for the branch that is taken where the test fails.
    pub flip: u32,
}

/// A message that a program sends in some of its lanes. [`Sent`](super::Sent) has the lanes and the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Post {
    /// What it is and whom it is for, in the world's numbering.
    pub port: Port,
    pub(super) guard: Register,
    pub(super) value: Register,
}

/// A compiled tree.
#[derive(Clone, Debug, Default)]
pub struct Code {
    pub(super) constants: Vec<(Register, Vec2<f32>)>,
    /// Read before the first instruction, into the registers from 1 on.
    pub(super) sensors: Vec<Port>,
    pub(super) instructions: Vec<Instruction>,
    /// Worked out after the last instruction, for the posts.
    pub(super) guards: Vec<Guard>,
    pub(super) posts: Vec<Post>,
    /// In traced code, a post for each branch.
    pub(super) marks: Vec<Post>,
    pub(super) output: Register,
    pub(super) registers: usize,
    pub(super) listens: bool,
    pub(super) highest_index: u16,
    /// The fields that it reads. A set that it only loops over is listed with the field `u16::MAX`.
    pub(super) fields: Vec<Port>,
}

impl Code {
    /// The sensors that it reads at the start of a turn, in order.
    pub fn sensors(&self) -> &[Port] {
        &self.sensors
    }

    /// Whether it loops over a set.
    pub fn reads_set(&self, set: u16) -> bool {
        self.fields.iter().any(|field| field.kind == set)
    }

    /// Whether it reads a field of a set.
    pub fn reads_field(&self, field: Port) -> bool {
        self.fields.contains(&field)
    }

    /// Its posts, in the order in which they are made.
    pub fn posts(&self) -> &[Post] {
        &self.posts
    }

    /// The highest `index` in the ports of its posts and effects, or 0.
    pub fn highest_index(&self) -> u16 {
        self.highest_index
    }

    /// Whether it has an effect through which it could learn of a post.
    pub fn listens(&self) -> bool {
        self.listens
    }
}
