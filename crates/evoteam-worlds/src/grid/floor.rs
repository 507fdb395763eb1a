//! The walls of a map, stored so that lanes need not gather from memory in every turn.
//!
//! Cell (x, y) has bit (x + 7y) mod 32, which no two cells within three steps of one centre share. A cell's *window*
//! has the bits of the floor cells within three steps of it, so one look-up serves an agent for up to three moves.

use std::sync::Arc;

use evoteam_core::lanes::{Bools, Ints, Lanes};

use super::{Cell, Cells, DIRECTIONS, ints};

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

/// Which cells of a rectangle are floor. All outside it is wall. Clones share their cells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Floor {
    width: i16,
    height: i16,
    windows: Arc<[u32]>,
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
        let floor = Self { width: width as i16, height: height as i16, windows: Arc::default() };
        let mut windows: Vec<u32> = floor.all_cells().map(|cell| if is_open(cell) { bit(cell) } else { 0 }).collect();
        let spread = |to: &mut [u32], from: &[u32]| to.iter_mut().zip(from).for_each(|(to, from)| *to |= from);
        for _ in 0..WINDOW_RADIUS {
            let before = windows.clone();
            spread(&mut windows, &before[width..]);
            spread(&mut windows[width..], &before);
            for (row, before) in windows.chunks_mut(width).zip(before.chunks(width)) {
                spread(row, &before[1..]);
                spread(&mut row[1..], before);
            }
        }
        Self { windows: windows.into(), ..floor }
    }

    /// The number of cells, walls included.
    pub fn area(&self) -> usize {
        self.windows.len()
    }

    /// The numbers of columns and rows.
    pub fn size(&self) -> (i16, i16) {
        (self.width, self.height)
    }

    /// Every cell, walls too, in the order of their indices.
    pub fn all_cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let width = self.width;
        (0..self.height).flat_map(move |y| (0..width).map(move |x| Cell::new(x, y)))
    }

    /// The index of a cell in a table that has one entry for each.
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

    /// Whether any cell is a wall.
    pub fn has_walls(&self) -> bool {
        !self.all_cells().all(|cell| self.is_open(cell))
    }

    /// The cells of the largest connected component.
    pub fn largest_region(&self) -> Vec<Cell> {
        let mut seen = vec![false; self.area()];
        self.all_cells().map(|cell| self.flood(cell, &mut seen).0).max_by_key(Vec::len).unwrap_or_default()
    }

    /// The steps from one cell to each, by [index](Self::index). They are `u32::MAX` where no path leads.
    pub(super) fn distances(&self, from: Cell) -> Vec<u32> {
        let mut distances = vec![u32::MAX; self.area()];
        let cells = self.flood(from, &mut vec![false; self.area()]).0;
        for cell in cells {
            let beside = DIRECTIONS.into_iter().map(|step| cell + step).filter(|&next| self.is_open(next));
            let nearest = beside.map(|next| distances[self.index(next)]).min().unwrap_or(u32::MAX);
            distances[self.index(cell)] = if cell == from { 0 } else { nearest + 1 };
        }
        distances
    }

    /// The first of some trips, at most one for each agent, that walls make impossible.
    pub fn first_cut_off(&self, starts: &[Cell], goals: &[Cell]) -> Option<usize> {
        let mut seen = vec![false; self.area()];
        let mut regions = vec![0_u16; self.area()];
        for (trip, &start) in (1..).zip(starts) {
            self.flood(start, &mut seen).0.into_iter().for_each(|cell| regions[self.index(cell)] = trip);
        }
        starts.iter().zip(goals).position(|(&start, &goal)| regions[self.index(start)] != regions[self.index(goal)])
    }

    /// Estimates the diameter of the largest connected component by a double sweep. The true one is at most twice this.
    pub fn span(&self) -> usize {
        self.largest_region().last().map_or(0, |&end| self.flood(end, &mut vec![false; self.area()]).1)
    }

    /// Breadth-first search: the unseen cells that `from` reaches, nearest first, and the distance of the last.
    fn flood(&self, from: Cell, seen: &mut [bool]) -> (Vec<Cell>, usize) {
        let mut enter = |cell: &Cell| self.is_open(*cell) && !std::mem::replace(&mut seen[self.index(*cell)], true);
        let mut cells: Vec<Cell> = Some(from).into_iter().filter(&mut enter).collect();
        let mut done = 0;
        let mut rings = 0_usize;
        while done < cells.len() {
            for index in std::mem::replace(&mut done, cells.len())..done {
                cells.extend(DIRECTIONS.map(|step| cells[index] + step).into_iter().filter(&mut enter));
            }
            rings += 1;
        }
        (cells, rings.saturating_sub(1))
    }

    /// Rectangles that cover each wall cell once, as their lower left corners and their sizes.
    pub fn walls(&self) -> Vec<(Cell, (i16, i16))> {
        let mut left: Vec<bool> = self.all_cells().map(|cell| !self.is_open(cell)).collect();
        let mut rectangles = Vec::new();
        for corner in self.all_cells() {
            let row =
                |y: i16, width: i16| self.index(Cell::new(corner.x, y))..self.index(Cell::new(corner.x + width, y));
            let width = left[row(corner.y, self.width - corner.x)].iter().take_while(|&&wall| wall).count() as i16;
            if width > 0 {
                let height =
                    (corner.y..self.height).take_while(|&y| !left[row(y, width)].contains(&false)).count() as i16;
                (corner.y..corner.y + height).for_each(|y| left[row(y, width)].fill(false));
                rectangles.push((corner, (width, height)));
            }
        }
        rectangles
    }
}

/// The walls around a cell in each lane.
#[derive(Clone, Copy)]
pub struct Window<L: Lanes>(Ints<L>);

impl<L: Lanes> Window<L> {
    /// The lanes in which `cell`, which must lie within [`WINDOW_RADIUS`] of the centre, is a wall.
    #[inline(always)]
    pub fn is_wall(self, cell: Cells<L>) -> Bools<L> {
        (self.0 >> Self::bit_index(cell) & 1).is(0)
    }

    /// This window, with `cell` made a wall in the lanes of `test`.
    #[inline(always)]
    pub fn without(self, cell: Cells<L>, test: Bools<L>) -> Self {
        Self(self.0 & ((self.0.all(0).count(test) << Self::bit_index(cell)) ^ -1))
    }

    /// The set of directions in which the cell next to `cell` is floor.
    #[inline(always)]
    pub fn exits(self, cell: Cells<L>) -> Ints<L> {
        // Rotates `cell` to bit 0. Right, up, left and down are then bits 1, 7, 31 and 25.
        let bit_index = Self::bit_index(cell);
        let around = self.0 >> bit_index | self.0 << (-bit_index & 31);
        around >> 1 & 1 | around >> 6 & 2 | around >> 29 & 4 | around >> 22 & 8
    }

    #[inline(always)]
    fn bit_index(cell: Cells<L>) -> Ints<L> {
        cell.dot(cell.all(BIT)) & 31
    }
}

/// The floor of each lane.
pub struct Floors<L: Lanes> {
    /// The windows of the distinct floors, end to end.
    windows: Arc<[u32]>,
    first: Ints<L>,
    strides: Cells<L>,
}

impl<L: Lanes> Floors<L> {
    /// Takes a floor for each lane in use.
    pub fn new(lanes: L, floors: &[&Floor]) -> Self {
        let mut distinct = Vec::new();
        let mut firsts = Vec::new();
        let mut end = 0;
        for (lane, floor) in floors.iter().enumerate() {
            let earlier = floors[..lane].iter().position(|earlier| Arc::ptr_eq(&earlier.windows, &floor.windows));
            firsts.push(earlier.map_or(end, |earlier| firsts[earlier]));
            if earlier.is_none() {
                distinct.push(&floor.windows[..]);
                end += floor.area() as i32;
            }
        }
        let windows = if distinct.len() == 1 { floors[0].windows.clone() } else { distinct.concat().into() };
        let strides = Cells::collect(lanes, floors.iter().map(|floor| Cell::new(1, floor.width)));
        Self { windows, first: ints(lanes, firsts), strides }
    }

    /// The window around a cell of the map in each lane.
    #[inline(always)]
    pub fn window(&self, centre: Cells<L>) -> Window<L> {
        let mut window = Window(self.first);
        self.move_window(&mut window, centre);
        window
    }

    /// Overwrites a window with the one around `centre`. That is faster if the window is not read at once.
    #[inline(always)]
    pub fn move_window(&self, window: &mut Window<L>, centre: Cells<L>) {
        window.0 = self.first + centre.dot(self.strides);
        window.0.look_up(&self.windows);
    }
}
