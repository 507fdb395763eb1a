//! What is known at compile time about the length of a vector, so that some tests need no running.

use crate::lanes::Vec2;
use crate::program::Op;

/// Bounds on a vector's squared length as `f32` computes it. An infinite `most` also allows NaN.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    least: f32,
    most: f32,
}

impl Bounds {
    pub const UNKNOWN: Self = Self { least: 0.0, most: f32::INFINITY };

    /// Far from overflow and underflow, doubling is exact. Nearer to them, the bounds give up.
    fn new(least: f32, most: f32) -> Self {
        if most < 1e30 {
            Self { least: if least < 1e-20 { 0.0 } else { least }, most: most.max(1e-20) }
        } else {
            Self::UNKNOWN
        }
    }

    pub fn of_length((least, most): (f32, f32)) -> Self {
        Self::new(least * least, most * most)
    }

    pub fn of_constant(value: Vec2<f32>) -> Self {
        Self::new(value.dot(value), value.dot(value))
    }

    pub fn either(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    /// An operation on one value takes it as both `a` and `b`.
    #[inline]
    pub fn after(op: Op, a: Self, b: Self) -> Self {
        /// More than covers the rounding of the operation and of the bounds themselves.
        const SLACK: f32 = 1.001;
        let (least, most) = match op {
            Op::Turn | Op::Invert => (1.0, 0.5),
            Op::Double => (4.0, 2.0),
            Op::Halve => (0.25, 0.125),
            Op::Add | Op::Subtract => (0.0, 2.0 * SLACK),
            _ => (0.0, f32::INFINITY),
        };
        Self::new(least * a.least, most * (a.most + b.most))
    }

    /// How a test must come out, if the bounds decide it. `same` says that both operands are one value.
    pub fn decide(test: Op, a: Self, b: Self, same: bool) -> Option<bool> {
        let finite = a.most.is_finite() && b.most.is_finite();
        match test {
            Op::NoShorter if finite && (same || a.least >= b.most) => Some(true),
            Op::NoShorter if a.most < b.least => Some(false),
            Op::Aligned if same && a.least > 0.0 => Some(true),
            Op::Less if same => Some(false),
            _ => None,
        }
    }
}
