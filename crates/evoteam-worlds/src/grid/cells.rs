//! Cells and steps, alone and in lanes.

use std::ops::{Add, Sub};

use evoteam_core::lanes::{Bools, Floats, Ints, Lanes, MAX_LANES, Vec2};
use evoteam_core::program::Value;
use evoteam_core::trace::{Look, Shape};

/// A cell, or the way from one cell to another: x to the right, y up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    /// The column, from 0 at the left.
    pub x: i16,
    /// The row, from 0 at the bottom.
    pub y: i16,
}

/// Right, up, left and down: counter-clockwise. Direction `d` is bit `d` of a set of directions.
pub const DIRECTIONS: [Cell; 4] = [Cell::new(1, 0), Cell::new(0, 1), Cell::new(-1, 0), Cell::new(0, -1)];

impl Cell {
    /// A cell.
    pub const fn new(x: i16, y: i16) -> Self {
        Self { x, y }
    }

    /// The squared distance in a straight line.
    #[inline]
    pub fn distance2(self, other: Self) -> i32 {
        i32::from(self.x - other.x).pow(2) + i32::from(self.y - other.y).pow(2)
    }

    /// The Manhattan distance.
    pub fn distance(self, other: Self) -> i32 {
        i32::from(self.x.abs_diff(other.x)) + i32::from(self.y.abs_diff(other.y))
    }

    /// A shape that fills the cell.
    pub fn shape(self, look: Look) -> Shape {
        Shape::new(look, self.x, self.y)
    }

    #[inline(always)]
    const fn packed(self) -> i32 {
        (self.y as i32) << 16 | self.x as u16 as i32
    }
}

impl Add for Cell {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

/// A [`Cell`] in each lane. Both coordinates share 32 bits, so a difference or a squared length is one instruction.
#[derive(Clone, Copy)]
pub struct Cells<L: Lanes>(Ints<L>);

impl<L: Lanes> Cells<L> {
    /// A cell for each lane. Lanes beyond them get (0, 0).
    pub fn collect(lanes: L, cells: impl IntoIterator<Item = Cell>) -> Self {
        Self(ints(lanes, cells.into_iter().map(Cell::packed)))
    }

    /// One cell in every lane. `self` only supplies the instruction set.
    #[inline(always)]
    pub fn all(self, cell: Cell) -> Self {
        Self(self.0.all(cell.packed()))
    }

    /// One step along the longer axis of a vector, ties to x.
    #[inline(always)]
    pub fn step_along(Vec2 { x, y }: Value<L>) -> Self {
        let along_x = x.abs().at_least(y.abs());
        let sign = Floats::select(along_x, x, y).bits().shift_signed(31) | 1;
        Self(Ints::select(along_x, sign & 0xffff, sign << 16))
    }

    /// One step in the direction of a set that has one, or (0, 0) if it is empty.
    #[inline(always)]
    pub fn step(direction: Ints<L>) -> Self {
        // Puts right and left in the low half and up and down in the high one, then takes bit 2 from bit 0 in each.
        let spread = direction | direction << 15;
        Self((spread & 0x0001_0001).sub_pairs(spread >> 2 & 0x0001_0001))
    }

    /// The cell in one lane.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Cell {
        let packed = self.0.get(lane);
        Cell::new(packed as i16, (packed >> 16) as i16)
    }

    /// `then` in the lanes where `test` holds, and `otherwise` in the rest.
    #[inline(always)]
    pub fn select(test: Bools<L>, then: Self, otherwise: Self) -> Self {
        Self(Ints::select(test, then.0, otherwise.0))
    }

    /// These cells where `test` holds, and (0, 0) elsewhere.
    #[inline(always)]
    pub fn only(self, test: Bools<L>) -> Self {
        Self(self.0.only(test))
    }

    /// `self == other`
    #[inline(always)]
    pub fn equals(self, other: Self) -> Bools<L> {
        self.0.equals(other.0)
    }

    /// `self == cell`
    #[inline(always)]
    pub fn is(self, cell: Cell) -> Bools<L> {
        self.0.is(cell.packed())
    }

    /// The dot product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> Ints<L> {
        self.0.dot_pairs(other.0)
    }

    /// The squared Euclidean length.
    #[inline(always)]
    pub fn length2(self) -> Ints<L> {
        self.dot(self)
    }

    /// The Manhattan length.
    #[inline(always)]
    pub fn manhattan(self) -> Ints<L> {
        self.x().abs() + self.y().abs()
    }

    /// The columns.
    #[inline(always)]
    pub fn x(self) -> Ints<L> {
        (self.0 << 16).shift_signed(16)
    }

    /// The rows.
    #[inline(always)]
    pub fn y(self) -> Ints<L> {
        self.0.shift_signed(16)
    }

    /// The cells as a program's vectors.
    #[inline(always)]
    pub fn vector(self) -> Value<L> {
        Vec2 { x: self.x().to_floats(), y: self.y().to_floats() }
    }
}

impl<L: Lanes> Add for Cells<L> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0.add_pairs(other.0))
    }
}

impl<L: Lanes> Sub for Cells<L> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0.sub_pairs(other.0))
    }
}

/// The first of a set of directions, going counter-clockwise from the one numbered `start`, as a set.
#[inline(always)]
pub fn first_direction<L: Lanes>(directions: Ints<L>, start: Ints<L>) -> Ints<L> {
    let turned = (directions | directions << 4) >> start;
    let first = (turned & -turned) << start;
    (first | first >> 4) & 15
}

/// An integer for each lane. Lanes beyond them get 0.
pub fn ints<L: Lanes>(lanes: L, values: impl IntoIterator<Item = i32>) -> Ints<L> {
    let mut all = [0; MAX_LANES];
    all.iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
    Ints::load(lanes, &all)
}
