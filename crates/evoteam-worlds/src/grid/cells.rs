//! Cells and steps, alone and in lanes.

use std::ops::{Add, Sub};

use evoteam_core::lanes::{Bools, Floats, Ints, Lanes, MAX_LANES, Vec2};
use evoteam_core::program::Value;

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

    /// The Manhattan distance.
    pub fn distance(self, other: Self) -> i32 {
        i32::from(self.x.abs_diff(other.x)) + i32::from(self.y.abs_diff(other.y))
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
    /// The same cell in every lane.
    #[inline(always)]
    pub fn splat(lanes: L, cell: Cell) -> Self {
        Self(Ints::splat(lanes, cell.packed()))
    }

    /// A cell for each lane. Lanes beyond them get (0, 0).
    pub fn collect(lanes: L, cells: impl IntoIterator<Item = Cell>) -> Self {
        let mut packed = [0; MAX_LANES];
        packed.iter_mut().zip(cells).for_each(|(packed, cell)| *packed = cell.packed());
        Self(Ints::load(lanes, &packed))
    }

    /// The cell in one lane.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Cell {
        let packed = self.0.get(lane);
        Cell::new(packed as i16, (packed >> 16) as i16)
    }

    /// Changes one lane.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, cell: Cell) {
        self.0.set(lane, cell.packed());
    }

    /// `then` in the lanes where `test` holds, and `otherwise` in the rest.
    #[inline(always)]
    pub fn select(test: Bools<L>, then: Self, otherwise: Self) -> Self {
        Self(Ints::select(test, then.0, otherwise.0))
    }

    /// Itself where `test` holds, and (0, 0) elsewhere.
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

    /// As a program sees it.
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

/// In each lane, one of the four directions or none, as a set of directions with at most one member.
#[derive(Clone, Copy)]
pub struct Heading<L: Lanes>(Ints<L>);

impl<L: Lanes> Heading<L> {
    /// The move that a program's output asks for: none if it is shorter than the radius, else along its longer axis.
    #[inline(always)]
    pub fn from_output(lanes: L, output: Value<L>, radius2: f32) -> Self {
        let Vec2 { x, y } = output;
        let along_x = x.abs().at_least(y.abs());
        let forward = Floats::select(along_x, x, y).above(x.all(0.0));
        let axis = Ints::splat(lanes, 1).count(!along_x);
        Self(Ints::select(forward, axis, axis << 2).only(output.dot(output).at_least(x.all(radius2))))
    }

    /// The direction with this number.
    #[inline(always)]
    pub fn numbered(direction: Ints<L>) -> Self {
        Self(direction.all(1) << direction)
    }

    /// The first of a set of directions, going counter-clockwise from the direction numbered `start`.
    #[inline(always)]
    pub fn first_of(directions: Ints<L>, start: Ints<L>) -> Self {
        let turned = (directions | directions << 4) >> start;
        let first = (turned & -turned) << start;
        Self((first | first >> 4) & 15)
    }

    /// `then` in the lanes where `test` holds, and `otherwise` in the rest.
    #[inline(always)]
    pub fn select(test: Bools<L>, then: Self, otherwise: Self) -> Self {
        Self(Ints::select(test, then.0, otherwise.0))
    }

    /// Itself where `test` holds, and none elsewhere.
    #[inline(always)]
    pub fn only(self, test: Bools<L>) -> Self {
        Self(self.0.only(test))
    }

    /// Itself where it is one of a set of directions, and none elsewhere.
    #[inline(always)]
    pub fn among(self, directions: Ints<L>) -> Self {
        Self(self.0 & directions)
    }

    /// The lanes in which there is a direction.
    #[inline(always)]
    pub fn is_some(self) -> Bools<L> {
        self.0.above(self.0.all(0))
    }

    /// The way to the next cell, or (0, 0).
    #[inline(always)]
    pub fn step(self) -> Cells<L> {
        // Puts right and left in the low half and up and down in the high one, then takes bit 2 from bit 0 in each.
        let spread = self.0 | self.0 << 15;
        Cells((spread & 0x0001_0001).sub_pairs(spread >> 2 & 0x0001_0001))
    }
}
