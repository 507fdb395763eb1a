//! Floats, integers and booleans in SIMD lanes, with the operators of the scalar types.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Lanes, MAX_LANES, Mask};

type SimdOf<L> = <L as Lanes>::Simd;

/// An `f32` in each lane.
#[derive(Clone, Copy)]
pub struct Floats<L: Lanes>(L::Vectors<<SimdOf<L> as Simd>::f32s>);

/// An `i32` in each lane. Arithmetic wraps, and `>>` shifts in zeros.
#[derive(Clone, Copy)]
pub struct Ints<L: Lanes>(L::Vectors<<SimdOf<L> as Simd>::i32s>);

/// A boolean in each lane, as a SIMD mask for `select`. A [`Mask`] has a bit for each, and is cheaper to keep and test.
#[derive(Clone, Copy)]
pub struct Bools<L: Lanes>(L::Vectors<<SimdOf<L> as Simd>::mask32s>);

/// A vector: x to the right, y up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vec2<T> {
    /// To the right.
    pub x: T,
    /// Up.
    pub y: T,
}

/// Builds a value from an expression for its `i`-th vector. A closure might not be inlined into the kernel.
macro_rules! each {
    ($kind:ident, $i:ident => $vector:expr) => {{
        let mut vectors = {
            let $i = 0;
            L::repeat($vector)
        };
        for $i in 1..L::VECTORS {
            vectors[$i] = $vector;
        }
        $kind(vectors)
    }};
}

macro_rules! operators {
    ($kind:ident: $($operator:ident $method:ident),* $(; $scalar:ty)?) => {
        $(impl<L: Lanes> $operator for $kind<L> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                each!($kind, i => self.0[i].$method(other.0[i]))
            }
        })*
        operators!(@scalar $kind $($scalar)?: $($operator $method),*);
    };
    (@scalar $kind:ident: $($ignored:tt)*) => {};
    (@scalar $kind:ident $scalar:ty: $($operator:ident $method:ident),*) => {
        $(impl<L: Lanes> $operator<$scalar> for $kind<L> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: $scalar) -> Self {
                self.$method(self.all(other))
            }
        })*
    };
}

operators!(Floats: Add add, Sub sub, Mul mul, Div div; f32);
operators!(Ints: Add add, Sub sub, Mul mul, BitAnd bitand, BitOr bitor, BitXor bitxor; i32);
operators!(Bools: BitAnd bitand, BitOr bitor, BitXor bitxor);

/// What [`Floats`] and [`Ints`] have in common.
macro_rules! numbers {
    ($kind:ident, $scalar:ty, $vector:ident) => {
        impl<L: Lanes> $kind<L> {
            /// One value in every lane.
            #[inline(always)]
            pub fn splat(lanes: L, value: $scalar) -> Self {
                Self(L::repeat(SimdBase::splat(lanes.simd(), value)))
            }

            /// Like [`splat`](Self::splat), where a value is at hand instead of the token.
            #[inline(always)]
            pub fn all(self, value: $scalar) -> Self {
                Self(L::repeat(SimdBase::splat(self.0[0].token(), value)))
            }

            /// Lane `i` takes `values[i]`.
            #[inline(always)]
            pub fn load(lanes: L, values: &[$scalar; MAX_LANES]) -> Self {
                Self::from_slice(lanes, values)
            }

            /// Lane `i` takes `values[i]`. There must be one for each lane.
            #[inline(always)]
            pub fn from_slice(lanes: L, values: &[$scalar]) -> Self {
                let values = &values[..L::COUNT];
                each!(Self, i => <SimdOf<L> as Simd>::$vector::from_slice(
                    lanes.simd(),
                    &values[i * L::PER_VECTOR..][..L::PER_VECTOR],
                ))
            }

            /// Writes lane `i` to `values[i]`. There must be room for each lane.
            #[inline(always)]
            pub fn store(self, values: &mut [$scalar]) {
                let values = &mut values[..L::COUNT];
                for i in 0..L::VECTORS {
                    self.0[i].store_slice(&mut values[i * L::PER_VECTOR..][..L::PER_VECTOR]);
                }
            }

            /// The value in one lane.
            #[inline(always)]
            pub fn get(&self, lane: usize) -> $scalar {
                self.0[lane / L::PER_VECTOR][lane % L::PER_VECTOR]
            }

            /// Changes one lane.
            #[inline(always)]
            pub fn set(&mut self, lane: usize, value: $scalar) {
                self.0[lane / L::PER_VECTOR][lane % L::PER_VECTOR] = value;
            }

            /// `then` in the lanes where `test` holds, and `otherwise` in the rest.
            #[inline(always)]
            pub fn select(test: Bools<L>, then: Self, otherwise: Self) -> Self {
                each!(Self, i => test.0[i].select(then.0[i], otherwise.0[i]))
            }

            /// Becomes `value` in the lanes where `test` holds. Written with [`select`](Self::select) alone, this can
            /// turn into a masked store, which is many times slower on AMD processors.
            #[inline(always)]
            pub fn assign(&mut self, test: Bools<L>, value: Self) {
                *self = Self::select(test, value, *std::hint::black_box(&*self));
            }

            /// The magnitude.
            #[inline(always)]
            pub fn abs(self) -> Self {
                each!(Self, i => self.0[i].abs())
            }

            /// The lesser. Processors disagree on NaN, so the result must not depend on it.
            #[inline(always)]
            pub fn min(self, other: Self) -> Self {
                each!(Self, i => self.0[i].min(other.0[i]))
            }

            /// The greater. Processors disagree on NaN, so the result must not depend on it.
            #[inline(always)]
            pub fn max(self, other: Self) -> Self {
                each!(Self, i => self.0[i].max(other.0[i]))
            }

            /// `self == other`
            #[inline(always)]
            pub fn equals(self, other: Self) -> Bools<L> {
                each!(Bools, i => self.0[i].simd_eq(other.0[i]))
            }

            /// `self > other`
            #[inline(always)]
            pub fn above(self, other: Self) -> Bools<L> {
                each!(Bools, i => self.0[i].simd_gt(other.0[i]))
            }

            /// `self >= other`
            #[inline(always)]
            pub fn at_least(self, other: Self) -> Bools<L> {
                each!(Bools, i => self.0[i].simd_ge(other.0[i]))
            }

            /// `self == value`
            #[inline(always)]
            pub fn is(self, value: $scalar) -> Bools<L> {
                self.equals(self.all(value))
            }

            /// Itself where `test` holds, and zero elsewhere.
            #[inline(always)]
            pub fn only(self, test: Bools<L>) -> Self {
                each!(Self, i => (self.0[i].bitcast::<<SimdOf<L> as Simd>::i32s>() & test.0[i].to_vector()).bitcast())
            }
        }

        impl<L: Lanes> Neg for $kind<L> {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                each!(Self, i => -self.0[i])
            }
        }
    };
}

numbers!(Floats, f32, f32s);
numbers!(Ints, i32, i32s);

impl<L: Lanes> Floats<L> {
    /// The square root, correctly rounded.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        each!(Self, i => self.0[i].sqrt())
    }

    /// The bits of each number.
    #[inline(always)]
    pub fn bits(self) -> Ints<L> {
        each!(Ints, i => self.0[i].bitcast())
    }
}

impl<L: Lanes> Ints<L> {
    /// The nearest `f32`.
    #[inline(always)]
    pub fn to_floats(self) -> Floats<L> {
        each!(Floats, i => self.0[i].to_float())
    }

    /// A gather: replaces each index by the table's entry at it. Reading the result at once would stall the processor.
    #[inline(always)]
    pub fn look_up(&mut self, table: &[u32]) {
        // Reading an index from memory costs a third of extracting it from a register.
        let indices = std::hint::black_box(&mut self.0);
        for i in 0..L::VECTORS {
            for index in indices[i].as_mut_slice() {
                *index = table[index.cast_unsigned() as usize].cast_signed();
            }
        }
    }

    /// Shifts right, keeping the sign.
    #[inline(always)]
    pub fn shift_signed(self, bits: u32) -> Self {
        each!(Self, i => self.0[i] >> bits)
    }

    /// One more in the lanes where `test` holds.
    #[inline(always)]
    pub fn count(self, test: Bools<L>) -> Self {
        each!(Self, i => self.0[i] - test.0[i].to_vector())
    }

    /// The sum, with each lane taken as a pair of `i16`.
    #[inline(always)]
    pub fn add_pairs(self, other: Self) -> Self {
        each!(Self, i => (self.pairs(i) + other.pairs(i)).bitcast())
    }

    /// The difference, with each lane taken as a pair of `i16`.
    #[inline(always)]
    pub fn sub_pairs(self, other: Self) -> Self {
        each!(Self, i => (self.pairs(i) - other.pairs(i)).bitcast())
    }

    /// The dot product, with each lane taken as a pair of `i16`.
    #[inline(always)]
    pub fn dot_pairs(self, other: Self) -> Self {
        each!(Self, i => self.pairs(i).pairwise_dot_product(other.pairs(i)))
    }

    #[inline(always)]
    fn pairs(&self, vector: usize) -> <SimdOf<L> as Simd>::i16s {
        self.0[vector].bitcast()
    }
}

impl<L: Lanes> Shl<u32> for Ints<L> {
    type Output = Self;

    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        each!(Self, i => self.0[i] << bits)
    }
}

impl<L: Lanes> Shr<u32> for Ints<L> {
    type Output = Self;

    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        each!(Self, i => (self.0[i].cast_unsigned() >> bits).cast_signed())
    }
}

impl<L: Lanes> Shl for Ints<L> {
    type Output = Self;

    #[inline(always)]
    fn shl(self, bits: Self) -> Self {
        each!(Self, i => self.0[i] << bits.0[i])
    }
}

impl<L: Lanes> Shr for Ints<L> {
    type Output = Self;

    #[inline(always)]
    fn shr(self, bits: Self) -> Self {
        each!(Self, i => (self.0[i].cast_unsigned() >> bits.0[i].cast_unsigned()).cast_signed())
    }
}

impl<L: Lanes> Bools<L> {
    /// True in the lanes of `mask`.
    #[inline(always)]
    pub fn from_mask(lanes: L, mask: Mask) -> Self {
        let bits = Ints::load(lanes, &const { lane_bits() });
        (bits & mask.0 as i32).equals(bits)
    }

    /// The lanes in which it is true.
    #[inline(always)]
    pub fn mask(self) -> Mask {
        // With `|`, the optimiser would pack the vectors into one first, which takes longer.
        let mut bits = 0_u32;
        for i in 0..L::VECTORS {
            bits = (bits | self.0[i].to_bitmask() as u32).rotate_right(L::PER_VECTOR as u32);
        }
        Mask(bits.rotate_left(L::COUNT as u32))
    }
}

const fn lane_bits() -> [i32; MAX_LANES] {
    let (mut bits, mut lane) = ([0; MAX_LANES], 0);
    while lane < MAX_LANES {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
}

impl<L: Lanes> Not for Bools<L> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        each!(Self, i => !self.0[i])
    }
}

impl<L: Lanes> Vec2<Floats<L>> {
    /// Lane `i` takes `values[2 * i]` and `values[2 * i + 1]`. There must be a pair for each lane.
    #[inline(always)]
    pub fn from_pairs(lanes: L, values: &[f32]) -> Self {
        let values = &values[..2 * L::COUNT];
        let mut pairs = Self::splat(lanes, Vec2::default());
        for i in 0..L::VECTORS {
            let (low, high) = values[2 * i * L::PER_VECTOR..][..2 * L::PER_VECTOR].split_at(L::PER_VECTOR);
            let low = <SimdOf<L> as Simd>::f32s::from_slice(lanes.simd(), low);
            (pairs.x.0[i], pairs.y.0[i]) = low.deinterleave(<SimdOf<L> as Simd>::f32s::from_slice(lanes.simd(), high));
        }
        pairs
    }

    /// The inverse of [`from_pairs`](Self::from_pairs).
    #[inline(always)]
    pub fn store_pairs(self, values: &mut [f32]) {
        let values = &mut values[..2 * L::COUNT];
        for i in 0..L::VECTORS {
            let (low, high) = values[2 * i * L::PER_VECTOR..][..2 * L::PER_VECTOR].split_at_mut(L::PER_VECTOR);
            let pairs = self.x.0[i].interleave(self.y.0[i]);
            pairs.0.store_slice(low);
            pairs.1.store_slice(high);
        }
    }

    /// One vector in every lane.
    #[inline(always)]
    pub fn splat(lanes: L, value: Vec2<f32>) -> Self {
        Self { x: Floats::splat(lanes, value.x), y: Floats::splat(lanes, value.y) }
    }

    /// `then` in the lanes where `test` holds, and `otherwise` in the rest.
    #[inline(always)]
    pub fn select(test: Bools<L>, then: Self, otherwise: Self) -> Self {
        Self { x: Floats::select(test, then.x, otherwise.x), y: Floats::select(test, then.y, otherwise.y) }
    }

    /// Becomes `value` in the lanes where `test` holds.
    #[inline(always)]
    pub fn assign(&mut self, test: Bools<L>, value: Self) {
        self.x.assign(test, value.x);
        self.y.assign(test, value.y);
    }

    /// The vector in one lane.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vec2<f32> {
        Vec2 { x: self.x.get(lane), y: self.y.get(lane) }
    }

    /// Changes one lane.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: Vec2<f32>) {
        self.x.set(lane, value.x);
        self.y.set(lane, value.y);
    }
}
