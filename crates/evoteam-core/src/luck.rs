//! Counter-based random numbers: each depends on what it is for, so no result depends on which thread drew it, or when.

use std::num::Wrapping;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::lanes::{Ints, Lanes, Vec2};
use crate::program::Value;

/// The generator of all searches. Its output is the same on every platform.
pub type Rng = Xoshiro256PlusPlus;

/// The generator for one purpose and its counters, such as (breeding, generation 7, slot 12).
pub fn rng(seed: u64, purpose: &str, counters: [u64; 2]) -> Rng {
    let words = purpose.bytes().map(u64::from).chain(counters);
    // Each round is a bijection of the state, so that two streams of one purpose collide only by chance.
    let state = words.fold(seed, |state, word| {
        let mixed = state.wrapping_add(0x9e37_79b9_7f4a_7c15).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        (mixed ^ mixed >> 31).wrapping_mul(0x94d0_49bb_1331_11eb).rotate_left(29) ^ word
    });
    Rng::seed_from_u64(state)
}

/// Chris Wellons's lowbias32 hash, for anything whose `*` wraps and whose `>>` shifts in zeros.
macro_rules! lowbias32 {
    ($x:ident, $factor:expr) => {{
        let x = ($x ^ $x >> 16) * $factor(0x7feb_352d);
        let x = (x ^ x >> 15) * $factor(0x846c_a68b);
        x ^ x >> 16
    }};
}

#[inline(always)]
fn mix<L: Lanes>(x: Ints<L>) -> Ints<L> {
    lowbias32!(x, u32::cast_signed)
}

/// The hash from which all luck inside an episode comes.
#[inline(always)]
pub fn scramble(x: u32) -> u32 {
    let x = Wrapping(x);
    lowbias32!(x, Wrapping).0
}

/// The luck of an episode in each lane, or of a part of it: a step, then an agent's turn in that step.
#[derive(Clone, Copy)]
pub struct Luck<L: Lanes>(Ints<L>);

impl<L: Lanes> Luck<L> {
    /// The luck of episodes with these seeds.
    #[inline(always)]
    pub fn new(seeds: Ints<L>) -> Self {
        Self(mix(seeds))
    }

    /// The luck of one of its parts.
    #[inline(always)]
    pub fn of(self, part: usize) -> Self {
        Self(mix(self.0 + part as i32))
    }

    /// A vector whose components lie between -2 and 2, and are not 0.
    #[inline(always)]
    pub fn vector(self) -> Value<L> {
        let (x, y) = (self.0 & 255, self.0 >> 8 & 255);
        Vec2 { x: (x.to_floats() - 127.5) * (1.0 / 64.0), y: (y.to_floats() - 127.5) * (1.0 / 64.0) }
    }

    /// 0 for right, 1 for up, 2 for left or 3 for down.
    #[inline(always)]
    pub fn direction(self) -> Ints<L> {
        self.0 >> 16 & 3
    }

    /// All 32 bits.
    #[inline(always)]
    pub fn bits(self) -> Ints<L> {
        self.0
    }
}
