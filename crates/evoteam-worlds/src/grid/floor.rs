//! The walls of a map, and how lanes learn of them without a gather in every turn.
//!
//! Cell (x, y) has bit (x + 7y) mod 32, which no two cells within three steps of one centre share. A cell's *window*
//! has the bits of the floor cells within three steps of it, so one look-up serves an agent for up to three moves.

use std::borrow::Cow;
use std::sync::Arc;

use evoteam_core::lanes::{Bools, Ints, Lanes};

use super::{Cell, Cells, ints};

/// The longest side of a map.
pub const MAX_SIDE: usize = 16_000;
/// The most cells in a map.
pub const MAX_CELLS: usize = 1 << 24;
/// How many steps from its centre a window reaches.
pub const WINDOW_RADIUS: usize = 3;

const BIT: Cell = Cell::new(1, 7);

fn bit(cell: Cell) -> u32 {
    1 << ((i32::from(cell.x * BIT.x) + i32::from(cell.y) * i32::from(BIT.y)) & 31)
}

/// Which cells of a rectangle are floor. All outside it is wall.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Floor {
    width: i16,
    height: i16,
    windows: Vec<u32>,
}

impl Floor {
    /// Says why a map cannot have this size, if it cannot.
    pub fn too_large(width: usize, height: usize) -> Option<String> {
        (width.max(height) > MAX_SIDE || width * height > MAX_CELLS).then(|| {
            format!("a map of {width} by {height} cells is too large: the limits are {MAX_SIDE} a side and {MAX_CELLS} in all")
        })
    }

    /// A floor of a size that is not [too large](Self::too_large).
    pub fn new(width: usize, height: usize, is_open: impl Fn(Cell) -> bool) -> Self {
        let mut floor = Self { width: width as i16, height: height as i16, windows: Vec::new() };
        floor.windows = floor.all_cells().map(|cell| if is_open(cell) { bit(cell) } else { 0 }).collect();
        let spread = |to: &mut [u32], from: &[u32]| to.iter_mut().zip(from).for_each(|(to, from)| *to |= from);
        for _ in 0..WINDOW_RADIUS {
            let before = floor.windows.clone();
            spread(&mut floor.windows, &before[width..]);
            spread(&mut floor.windows[width..], &before);
            for (row, before) in floor.windows.chunks_mut(width).zip(before.chunks(width)) {
                spread(row, &before[1..]);
                spread(&mut row[1..], before);
            }
        }
        floor
    }

    /// Its columns and rows.
    pub fn size(&self) -> (i16, i16) {
        (self.width, self.height)
    }

    /// Every cell, walls too, in the order of their indices.
    pub fn all_cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let width = self.width;
        (0..self.height).flat_map(move |y| (0..width).map(move |x| Cell::new(x, y)))
    }

    /// The place of a cell in a table that has one entry for each.
    #[inline(always)]
    pub fn index(&self, cell: Cell) -> usize {
        cell.y as usize * self.width as usize + cell.x as usize
    }

    /// Whether a cell, which may lie outside, is floor.
    pub fn is_open(&self, cell: Cell) -> bool {
        (0..self.width).contains(&cell.x)
            && (0..self.height).contains(&cell.y)
            && self.windows[self.index(cell)] & bit(cell) != 0
    }
}

/// The walls around a cell in each lane.
#[derive(Clone, Copy)]
pub struct Window<L: Lanes>(Ints<L>);

impl<L: Lanes> Window<L> {
    /// The lanes in which `cell`, which must lie within [`WINDOW_RADIUS`] of the centre, is a wall.
    #[inline(always)]
    pub fn is_wall(self, cell: Cells<L>) -> Bools<L> {
        (self.0 >> Self::place(cell) & 1).is(0)
    }

    /// The same, with `cell` made a wall in the lanes of `test`.
    #[inline(always)]
    pub fn without(self, cell: Cells<L>, test: Bools<L>) -> Self {
        Self(self.0 & ((self.0.all(0).count(test) << Self::place(cell)) ^ -1))
    }

    /// The set of directions in which the cell next to `cell` is floor.
    #[inline(always)]
    pub fn exits(self, cell: Cells<L>) -> Ints<L> {
        // Rotates `cell` to bit 0. Right, up, left and down are then bits 1, 7, 31 and 25.
        let place = Self::place(cell);
        let around = self.0 >> place | self.0 << (-place & 31);
        around >> 1 & 1 | around >> 6 & 2 | around >> 29 & 4 | around >> 22 & 8
    }

    #[inline(always)]
    fn place(cell: Cells<L>) -> Ints<L> {
        cell.dot(cell.all(BIT)) & 31
    }
}

/// The floor of each lane.
pub struct Floors<'a, L: Lanes> {
    /// The windows of the distinct floors, end to end.
    windows: Cow<'a, [u32]>,
    first: Ints<L>,
    strides: Cells<L>,
}

impl<'a, L: Lanes> Floors<'a, L> {
    /// Takes a floor for each lane in use.
    pub fn new(lanes: L, floors: &[&'a Arc<Floor>]) -> Self {
        let (mut windows, mut firsts) = (Cow::Borrowed(&floors[0].windows[..]), vec![0]);
        for (lane, floor) in floors.iter().enumerate().skip(1) {
            let earlier = floors[..lane].iter().position(|earlier| Arc::ptr_eq(earlier, floor));
            firsts.push(earlier.map_or(windows.len() as i32, |earlier| firsts[earlier]));
            if earlier.is_none() {
                windows.to_mut().extend(&floor.windows);
            }
        }
        let strides = Cells::collect(lanes, floors.iter().map(|floor| Cell::new(1, floor.width)));
        Self { windows, first: ints(lanes, firsts), strides }
    }

    /// The window around a cell of the map in each lane.
    #[inline(always)]
    pub fn window(&self, centre: Cells<L>) -> Window<L> {
        Window((self.first + centre.dot(self.strides)).gather(&self.windows))
    }
}
