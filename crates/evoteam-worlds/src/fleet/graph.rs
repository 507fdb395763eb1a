//! A map as a fleet uses it: its free cells, numbered row by row, and the moves between them.

use std::sync::OnceLock;

use crate::grid::{Cell, Floor};

/// A row, from 0 at the top, and a column.
pub type Position = [usize; 2];

/// Wait, up, down, left and right, as changes of row and column. An action is an index into this list.
pub const MOVES: [[isize; 2]; 5] = [[0, 0], [-1, 0], [1, 0], [0, -1], [0, 1]];
/// The action that stays.
pub const WAIT: usize = 0;
/// The action that undoes each action.
pub const REVERSE: [usize; 5] = [0, 2, 1, 4, 3];
/// How many rows and columns an agent sees on each side, and how far its messages carry.
pub const SIGHT: usize = 5;

/// Where agents start and where goals lie, on a map that says so.
#[derive(Clone, Debug)]
pub struct Zones {
    pub starts: Vec<u32>,
    pub goals: Vec<u32>,
}

/// The graph of a fleet's floor. A *cell* is the index of a free position.
#[derive(Debug)]
pub struct GridGraph {
    floor: Floor,
    positions: Vec<[u16; 2]>,
    /// For each position in reading order, and for the end, how many free positions come before it.
    before: Vec<u32>,
    /// Where each action leads from each cell. One that meets a wall leads back to the cell.
    pub(super) neighbours: Vec<[u32; 5]>,
    /// The cells of each connected part, in order.
    pub(super) regions: Vec<Vec<u32>>,
    pub(super) region_of: Vec<u32>,
    pub(super) zones: Option<Zones>,
    span: OnceLock<usize>,
}

impl GridGraph {
    /// A graph in which every cell may be a start or a goal.
    pub fn new(floor: Floor) -> Self {
        let (width, height) = floor.size();
        let mut positions = Vec::new();
        let mut before = vec![0];
        for (row, column) in (0..height).flat_map(|row| (0..width).map(move |column| (row, column))) {
            positions.extend(floor.is_open(Cell::new(column, height - 1 - row)).then_some([row as u16, column as u16]));
            before.push(positions.len() as u32);
        }
        let (neighbours, regions, region_of, span) = Default::default();
        let mut graph = Self { floor, positions, before, neighbours, regions, region_of, zones: None, span };
        graph.neighbours =
            graph.cells().map(|cell| MOVES.map(|step| graph.beside(cell, step).unwrap_or(cell))).collect();
        graph.find_regions();
        graph
    }

    /// A graph from a test of each position. Its size must not be [too large](Floor::too_large).
    pub fn from_fn(rows: usize, columns: usize, is_free: impl Fn(Position) -> bool) -> Self {
        Self::new(Floor::new(columns, rows, |cell| is_free([rows - 1 - cell.y as usize, cell.x as usize])))
    }

    /// Allows starts only where `may` gives `[true, _]`, and goals where it gives `[_, true]`. Cells outside the largest
    /// connected part get neither, so that every goal can be reached.
    pub(super) fn zoned(self, may: impl Fn(Position) -> [bool; 2]) -> Self {
        let cells = self.regions.iter().max_by_key(|region| region.len()).into_iter().flatten().copied();
        let [starts, goals] = [0, 1].map(|zone| cells.clone().filter(|&cell| may(self.position(cell))[zone]).collect());
        Self { zones: Some(Zones { starts, goals }), ..self }
    }

    fn find_regions(&mut self) {
        self.region_of = vec![u32::MAX; self.area()];
        for cell in self.cells() {
            if self.region_of[cell as usize] == u32::MAX {
                let region = self.regions.len() as u32;
                let mut pending = vec![cell];
                while let Some(cell) = pending.pop() {
                    if std::mem::replace(&mut self.region_of[cell as usize], region) != region {
                        pending.extend(self.neighbours[cell as usize]);
                    }
                }
                self.regions.push(Vec::new());
            }
            self.regions[self.region_of[cell as usize] as usize].push(cell);
        }
    }

    /// The walls.
    pub fn floor(&self) -> &Floor {
        &self.floor
    }

    /// The numbers of rows and columns.
    pub fn size(&self) -> [usize; 2] {
        let (width, height) = self.floor.size();
        [height as usize, width as usize]
    }

    /// The number of cells.
    pub fn area(&self) -> usize {
        self.positions.len()
    }

    /// Every cell.
    pub fn cells(&self) -> std::ops::Range<u32> {
        0..self.area() as u32
    }

    /// Where a cell is.
    #[inline]
    pub fn position(&self, cell: u32) -> Position {
        self.positions[cell as usize].map(usize::from)
    }

    /// The cell at a position, unless that is a wall or lies outside.
    pub fn cell(&self, [row, column]: Position) -> Option<u32> {
        let [rows, columns] = self.size();
        let index = (row < rows && column < columns).then(|| row * columns + column)?;
        (self.before[index] < self.before[index + 1]).then_some(self.before[index])
    }

    /// The cell so many rows and columns from another, if there is one.
    pub fn beside(&self, cell: u32, [down, right]: [isize; 2]) -> Option<u32> {
        let [row, column] = self.position(cell);
        self.cell([row.checked_add_signed(down)?, column.checked_add_signed(right)?])
    }

    /// The cells that can be seen from one, row by row.
    pub(super) fn view(&self, cell: u32) -> impl Iterator<Item = std::ops::Range<usize>> {
        let ([row, column], [rows, columns]) = (self.position(cell), self.size());
        let (left, right) = (column.saturating_sub(SIGHT), columns.min(column + SIGHT + 1));
        (row.saturating_sub(SIGHT)..rows.min(row + SIGHT + 1))
            .map(move |row| self.before[row * columns + left] as usize..self.before[row * columns + right] as usize)
    }

    /// The actions that lead away from a cell, each with the cell that it leads to.
    pub(super) fn exits(&self, cell: u32) -> impl Iterator<Item = (usize, u32)> + use<> {
        self.neighbours[cell as usize].into_iter().enumerate().filter(move |&(_, next)| next != cell)
    }

    /// A cell as the grid worlds and traces count: x to the right, y up.
    pub(super) fn point(&self, cell: u32) -> Cell {
        let [row, column] = self.position(cell);
        Cell::new(column as i16, (self.size()[0] - 1 - row) as i16)
    }

    /// The [span](Floor::span) of the floor, found on the first call.
    pub(super) fn span(&self) -> usize {
        *self.span.get_or_init(|| self.floor.span())
    }
}
