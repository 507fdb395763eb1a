//! The pure operations, written once for lanes and for single numbers.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::lanes::{Bools, Floats, Lanes, Vec2};

/// Something that computes like an `f32`: each operator is one rounded IEEE operation.
pub trait Real:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    /// What a comparison gives.
    type Truth: Copy;
    /// A constant of the same kind as `self`.
    fn constant(self, value: f32) -> Self;
    /// The magnitude.
    fn magnitude(self) -> Self;
    /// The square root.
    fn root(self) -> Self;
    /// `self > other`
    fn greater(self, other: Self) -> Self::Truth;
    /// `self >= other`
    fn greater_or_equal(self, other: Self) -> Self::Truth;
    /// `if test { then } else { otherwise }`
    fn choose(test: Self::Truth, then: Self, otherwise: Self) -> Self;

    /// `other` unless `self` is less, so that NaN acts the same everywhere.
    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        Self::choose(other.greater(self), self, other)
    }

    /// `self` unless it is less than `other`, so that NaN acts the same everywhere.
    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        Self::choose(other.greater(self), other, self)
    }

    /// Protected division: 0 where the divisor is 0 or NaN.
    #[inline(always)]
    fn over(self, divisor: Self) -> Self {
        let zero = self.constant(0.0);
        Self::choose(divisor.magnitude().greater(zero), self / divisor, zero)
    }

    /// The nearest value whose magnitude is at most `limit`. For NaN it may be anything.
    #[inline(always)]
    fn within(self, limit: f32) -> Self {
        self.lesser(self.constant(limit)).larger(self.constant(-limit))
    }

    /// The value as it is kept for a later turn, where feedback would make it overflow or go subnormal.
    #[inline(always)]
    fn tidy(self) -> Self {
        const LIMIT: f32 = (1 << 20) as f32;
        let bounded = self.within(LIMIT);
        Self::choose(self.magnitude().greater_or_equal(self.constant(1.0 / LIMIT)), bounded, self.constant(0.0))
    }
}

impl Real for f32 {
    type Truth = bool;

    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn greater(self, other: Self) -> bool {
        self > other
    }

    #[inline(always)]
    fn greater_or_equal(self, other: Self) -> bool {
        self >= other
    }

    #[inline(always)]
    fn choose(test: bool, then: Self, otherwise: Self) -> Self {
        if test { then } else { otherwise }
    }
}

impl<L: Lanes> Real for Floats<L> {
    type Truth = Bools<L>;

    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        self.all(value)
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Bools<L> {
        self.above(other)
    }

    #[inline(always)]
    fn greater_or_equal(self, other: Self) -> Bools<L> {
        self.at_least(other)
    }

    #[inline(always)]
    fn choose(test: Bools<L>, then: Self, otherwise: Self) -> Self {
        Self::select(test, then, otherwise)
    }

    #[inline(always)]
    fn within(self, limit: f32) -> Self {
        self.min(self.all(limit)).max(self.all(-limit))
    }
}

impl<R: Real> Vec2<R> {
    /// The dot product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> R {
        self.x * other.x + self.y * other.y
    }

    /// The length.
    #[inline(always)]
    pub fn length(self) -> R {
        self.dot(self).root()
    }

    /// Each component after [protected division](Real::over).
    #[inline(always)]
    pub fn over(self, divisor: R) -> Self {
        Self { x: self.x.over(divisor), y: self.y.over(divisor) }
    }

    /// `then` if the test holds, and else `otherwise`.
    #[inline(always)]
    pub fn choose(test: R::Truth, then: Self, otherwise: Self) -> Self {
        Self { x: R::choose(test, then.x, otherwise.x), y: R::choose(test, then.y, otherwise.y) }
    }

    /// Each component [tidied](Real::tidy).
    #[inline(always)]
    pub fn tidy(self) -> Self {
        Self { x: self.x.tidy(), y: self.y.tidy() }
    }
}

/// A pure operation on one or two values. A number is the `x` of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "`apply` is their definition")]
pub enum Op {
    Add,
    Subtract,
    Double,
    Halve,
    Turn,
    Invert,
    Scale,
    Join,
    Sum,
    Difference,
    Product,
    Min,
    Max,
    Dot,
    Length2,
    X,
    Y,
    Negate,
    Quotient,
    Divide,
    Sqrt,
    Abs,
    Length,
    Unit,
    Cross,
    Clamp,
    ClampLength,
    /// The test of `if_dot`.
    Aligned,
    /// The test of `if>=`.
    NoShorter,
    /// The test of `if<`.
    Less,
}

/// Calls a macro with the name of every [`Op`].
macro_rules! with_ops {
    ($callback:ident) => {
        $callback!(
            Add Subtract Double Halve Turn Invert Scale Join Sum Difference Product Min Max Dot Length2 X Y
            Negate Quotient Divide Sqrt Abs Length Unit Cross Clamp ClampLength Aligned NoShorter Less
        );
    };
}
pub(super) use with_ops;

/// What an operation gives.
#[expect(missing_docs, reason = "the names say it")]
pub enum Computed<R: Real> {
    Vector(Vec2<R>),
    Number(R),
    Truth(R::Truth),
}

impl Op {
    /// Computes it. An operation on one value ignores `b`.
    #[inline(always)]
    pub fn apply<R: Real>(self, a: Vec2<R>, b: Vec2<R>) -> Computed<R> {
        use Computed::{Number, Truth, Vector};
        match self {
            Self::Add => Vector(Vec2 { x: a.x + b.x, y: a.y + b.y }),
            Self::Subtract => Vector(Vec2 { x: a.x - b.x, y: a.y - b.y }),
            Self::Double => Vector(Vec2 { x: a.x + a.x, y: a.y + a.y }),
            Self::Halve => Vector(Vec2 { x: a.x * a.x.constant(0.5), y: a.y * a.x.constant(0.5) }),
            Self::Turn => Vector(Vec2 { x: a.y, y: -a.x }),
            Self::Invert => Vector(Vec2 { x: -a.x, y: -a.y }),
            Self::Scale => Vector(Vec2 { x: a.x * b.x, y: a.x * b.y }),
            Self::Join => Vector(Vec2 { x: a.x, y: b.x }),
            Self::Sum => Number(a.x + b.x),
            Self::Difference => Number(a.x - b.x),
            Self::Product => Number(a.x * b.x),
            Self::Min => Number(a.x.lesser(b.x)),
            Self::Max => Number(a.x.larger(b.x)),
            Self::Dot => Number(a.dot(b)),
            Self::Length2 => Number(a.dot(a)),
            Self::X => Number(a.x),
            Self::Y => Number(a.y),
            Self::Negate => Number(-a.x),
            Self::Quotient => Number(a.x.over(b.x)),
            Self::Divide => Vector(a.over(b.x)),
            Self::Sqrt => Number(a.x.magnitude().root()),
            Self::Abs => Number(a.x.magnitude()),
            Self::Length => Number(a.length()),
            Self::Unit => Vector(a.over(a.length())),
            Self::Cross => Number(a.x * b.y - a.y * b.x),
            Self::Clamp => Number(a.x.lesser(b.x.magnitude()).larger(-b.x.magnitude())),
            Self::ClampLength => {
                let (length, limit) = (a.length(), b.x.magnitude());
                let factor = R::choose(length.greater(limit), limit.over(length), limit.constant(1.0));
                Vector(Vec2 { x: a.x * factor, y: a.y * factor })
            }
            Self::Aligned => Truth(a.dot(b).greater(a.x.constant(0.0))),
            Self::NoShorter => Truth(a.dot(a).greater_or_equal(b.dot(b))),
            Self::Less => Truth(b.x.greater(a.x)),
        }
    }
}

/// How a loop over a set combines the values of its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    /// Adds them, as vectors or as numbers.
    Sum,
    /// Keeps the least number.
    Min,
    /// Keeps the greatest number.
    Max,
    /// Keeps in `x` the index of the first element whose number is the least, and that number in `y`.
    ArgMin,
}

impl Fold {
    pub(super) const ALL: [Self; 4] = [Self::Sum, Self::Min, Self::Max, Self::ArgMin];
    /// The least of no numbers. Its square is still finite.
    pub const LARGE: f32 = 1e18;

    /// The result for an empty set.
    #[inline(always)]
    pub fn start(self) -> Vec2<f32> {
        let x = match self {
            Self::Sum => 0.0,
            Self::Min => Self::LARGE,
            Self::Max => -Self::LARGE,
            Self::ArgMin => -1.0,
        };
        Vec2 { x, y: 0.0 }
    }

    /// The result once the `value` of the element with this `index` is included. All but `Sum` pass over NaN.
    #[inline(always)]
    pub fn include<R: Real>(self, result: Vec2<R>, value: Vec2<R>, index: R) -> Vec2<R> {
        match self {
            Self::Sum => Vec2 { x: result.x + value.x, y: result.y + value.y },
            Self::Min => Vec2 { x: value.x.lesser(result.x), y: result.y },
            Self::Max => Vec2 { x: result.x.larger(value.x), y: result.y },
            Self::ArgMin => {
                let this = Vec2 { x: index, y: value.x.lesser(index.constant(f32::INFINITY)) };
                let is_first = index.constant(0.0).greater(result.x);
                Vec2::choose(is_first, this, Vec2::choose(result.y.greater(this.y), this, result))
            }
        }
    }
}
