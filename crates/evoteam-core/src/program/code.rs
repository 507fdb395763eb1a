//! Register code: the compiled form of a tree.

use super::Port;
use super::interpret::Opcode;
use crate::lanes::Vec2;

/// A register. It names a value, a truth and a mask; which of them are in use depends on what writes it.
pub(super) type Register = u32;

/// The register whose mask is the lanes that take the turn.
pub(super) const TURN: Register = 0;

/// What the operands mean is up to the opcode: see the interpreter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Instruction {
    pub opcode: Opcode,
    pub to: Register,
    pub a: u32,
    pub b: u32,
    pub c: u32,
}

impl Instruction {
    /// The port of a sensor or an effect.
    #[inline(always)]
    pub fn port(&self) -> Port {
        Port { kind: self.b as u16, index: self.c as u16 }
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

/// A message that a program sends in some of its lanes. The [`Machine`](super::Machine) has the lanes and the value.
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
}

impl Code {
    /// The sensors that it reads at the start of a turn, in order.
    pub fn sensors(&self) -> &[Port] {
        &self.sensors
    }

    /// Its posts, in the order in which they are made.
    pub fn posts(&self) -> &[Post] {
        &self.posts
    }

    /// Its effects.
    pub fn effects(&self) -> impl Iterator<Item = Port> {
        self.instructions.iter().filter(|instruction| instruction.opcode == Opcode::Effect).map(Instruction::port)
    }

    /// Whether it has an effect through which it could learn of a post.
    pub fn listens(&self) -> bool {
        self.listens
    }
}
