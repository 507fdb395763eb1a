//! Values that hold one episode in each SIMD lane.
//!
//! Lane code is generic over [`Lanes`], which fixes an instruction set and a number of lanes. It is only fast inside
//! [`Lanes::kernel`] with everything inlined, so every function on lanes is `#[inline(always)]` and none takes a
//! closure.

mod level;
mod mask;
mod values;

use std::ops::{Index, IndexMut};

use fearless_simd::{Fallback, Simd, SimdBase};

pub use level::{LaneJob, SimdLevel};
pub use mask::Mask;
pub use values::{Bools, Floats, Ints, Vec2};

/// The most episodes that run side by side.
pub const MAX_LANES: usize = 32;

/// Proof that an instruction set is available, and how many of its vectors make up one value.
pub trait Lanes: Copy + Send + Sync + 'static {
    /// The instruction set.
    type Simd: Simd;
    /// One `T` for each vector of a value.
    type Vectors<T: Copy + Send + Sync>: Copy + Send + Sync + Index<usize, Output = T> + IndexMut<usize>;
    /// Vectors in a value.
    const VECTORS: usize;
    /// Lanes in a vector.
    const PER_VECTOR: usize = <<Self::Simd as Simd>::f32s as SimdBase<Self::Simd>>::LEN;
    /// Lanes in a value.
    const COUNT: usize = Self::VECTORS * Self::PER_VECTOR;

    /// The instruction set's own token.
    fn simd(self) -> Self::Simd;

    /// One vector in every lane.
    fn repeat<T: Copy + Send + Sync>(vector: T) -> Self::Vectors<T>;

    /// Runs `work`, which must be an `#[inline(always)]` closure, compiled for this instruction set.
    #[inline(always)]
    fn kernel<R>(self, work: impl FnOnce() -> R) -> R {
        self.simd().vectorize(work)
    }
}

/// `N` vectors of the instruction set `S`.
#[derive(Clone, Copy)]
pub struct Wide<S, const N: usize>(S);

/// The lanes that need no SIMD, for code that follows one episode.
pub type Scalar = Wide<Fallback, 1>;

impl Scalar {
    /// They need no proof.
    #[expect(clippy::new_without_default, reason = "it is a token, as the other levels are")]
    pub const fn new() -> Self {
        Self(Fallback::new())
    }
}

impl<S: Simd, const N: usize> Lanes for Wide<S, N> {
    type Simd = S;
    type Vectors<T: Copy + Send + Sync> = [T; N];
    const VECTORS: usize = N;

    #[inline(always)]
    fn simd(self) -> S {
        self.0
    }

    #[inline(always)]
    fn repeat<T: Copy + Send + Sync>(vector: T) -> [T; N] {
        [vector; N]
    }
}
