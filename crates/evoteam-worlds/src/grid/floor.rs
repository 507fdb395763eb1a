//! The walls of a map.

use super::{Cell, DIRECTIONS};

/// The longest side of a map. Squared distances then fit 32 bits with room to spare.
pub const MAX_SIDE: usize = 16_000;
/// The most cells in a map.
pub const MAX_CELLS: usize = 1 << 24;

/// The bit of a cell's byte that says it is floor. The four below it are its exits.
const OPEN: u8 = 16;

/// Which cells of a rectangle are floor. All outside it is wall.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Floor {
    width: i16,
    height: i16,
    cells: Vec<u8>,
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
        let mut floor = Self { width: width as i16, height: height as i16, cells: Vec::new() };
        floor.cells = floor.all_cells().map(|cell| if is_open(cell) { OPEN } else { 0 }).collect();
        for cell in floor.all_cells() {
            let exits = (0..4).filter(|&direction| floor.is_open(cell + DIRECTIONS[direction]));
            let exits: u8 = exits.map(|direction| 1 << direction).sum();
            let index = floor.index(cell);
            floor.cells[index] |= exits;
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
            && self.cells[self.index(cell)] & OPEN != 0
    }

    /// The set of directions in which the cell next to this one is floor.
    #[inline(always)]
    pub fn exits(&self, cell: Cell) -> i32 {
        i32::from(self.cells[self.index(cell)] & !OPEN)
    }
}
