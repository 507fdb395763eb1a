//! Finds each agent's nearest neighbours, in time that is linear in the agents.
//!
//! Agents are sorted into the cells of a grid that wraps around, and each cell's agents scan the nine cells around it
//! in SIMD lanes. Those who find too few, and could see further, try again with cells twice as large.

use evoteam_core::lanes::{Floats, Lanes, MAX_LANES, Vec2};

/// Up to this many candidates, scanning all is faster than sorting them into cells.
const FEW: usize = 128;
/// So it is for this many seekers, however many candidates there are.
const FEW_SEEKERS: usize = 16;
/// How often cells are made smaller, and how small at the least. Agents at one point crowd a cell of any size.
const MOST_REFINEMENTS: usize = 8;
const SMALLEST_CELL: f32 = 1e-12;

/// An agent and where it is.
pub(crate) type Located = (u32, Vec2<f32>);

/// The neighbours of each row of a batch.
#[derive(Default)]
pub(crate) struct NeighbourLists {
    /// The room that each row has in `rows`.
    pub most: usize,
    /// How many each row has.
    pub counts: Vec<i32>,
    /// The rows of each row's neighbours, in ascending order.
    pub rows: Vec<u32>,
}

impl NeighbourLists {
    pub fn new(rows: usize, most: usize) -> Self {
        Self { most, counts: vec![0; rows + MAX_LANES], rows: vec![0; (rows + MAX_LANES) * most] }
    }
}

/// Working memory.
#[derive(Default)]
pub(crate) struct NeighbourSearch {
    /// Who looks for neighbours.
    pub seekers: Vec<Located>,
    /// Who can be one, in ascending order.
    pub candidates: Vec<Located>,
    near: Candidates,
    unresolved: Vec<Located>,
    seeker_cells: SortedPoints,
    candidate_cells: SortedPoints,
}

impl NeighbourSearch {
    /// Lists for each seeker the `most` nearest other candidates within `sight`. Ties go to the lower row.
    #[inline(always)]
    pub fn run<L: Lanes>(&mut self, lanes: L, sight: f32, most: usize, lists: &mut NeighbourLists) {
        if self.candidates.len() > FEW {
            self.search_cells(lanes, sight, most, lists);
        }
        if !self.seekers.is_empty() {
            self.near.fill([&self.candidates[..]]);
            for &seeker in &self.seekers {
                self.near.scan(lanes, seeker, sight, most, lists);
            }
        }
    }

    /// Leaves in `seekers` those whose neighbours lie so far off that all candidates must be scanned.
    #[inline(always)]
    fn search_cells<L: Lanes>(&mut self, lanes: L, sight: f32, most: usize, lists: &mut NeighbourLists) {
        let (width, height) = (extent(&self.candidates, |at| at.x), extent(&self.candidates, |at| at.y));
        let share = most.max(6) as f32 / self.candidates.len() as f32;
        let mut reach = (width * height * share).sqrt().max(width.max(height) * share).min(2.0 * sight);
        // Flocks and runaways make the agents denser than their bounding box says.
        for _ in 0..MOST_REFINEMENTS {
            if !(reach > SMALLEST_CELL && reach.is_finite()) {
                break;
            }
            self.candidate_cells.sort(&self.candidates, CellGrid::new(reach, [width, height], self.candidates.len()));
            match self.candidate_cells.crowding() / most.max(6) as f32 {
                excess if excess > 4.0 => reach /= excess.sqrt(),
                _ => break,
            }
        }
        while self.seekers.len() > FEW_SEEKERS && reach > 0.0 && reach < width.max(height) {
            let grid = CellGrid::new(reach, [width, height], self.candidates.len());
            self.seeker_cells.sort(&self.seekers, grid);
            self.candidate_cells.sort(&self.candidates, grid);
            for cell in (0..grid.cells()).filter(|&cell| !self.seeker_cells.of(cell).is_empty()) {
                self.near.fill(grid.around(cell).map(|cell| self.candidate_cells.of(cell)));
                for &seeker in self.seeker_cells.of(cell) {
                    if self.near.scan(lanes, seeker, reach.min(sight), most, lists) < most && reach < sight {
                        self.unresolved.push(seeker);
                    }
                }
            }
            self.seekers.clear();
            self.seekers.append(&mut self.unresolved);
            reach *= 2.0;
        }
    }
}

fn extent(points: &[Located], along: fn(Vec2<f32>) -> f32) -> f32 {
    let coordinates = points.iter().map(|point| along(point.1));
    coordinates.clone().fold(f32::MIN, f32::max) - coordinates.fold(f32::MAX, f32::min)
}

/// Square cells on a torus, so that memory is bounded however far apart agents are.
#[derive(Clone, Copy)]
struct CellGrid {
    per_unit: f64,
    /// Powers of two.
    size: [usize; 2],
}

impl CellGrid {
    /// Any two points within `reach` of each other lie in adjacent cells.
    fn new(reach: f32, extent: [f32; 2], points: usize) -> Self {
        let mut size =
            extent.map(|length| ((length / reach).min(points as f32) as usize + 1).next_power_of_two().max(4));
        while size[0] * size[1] > 2 * points {
            size[usize::from(size[1] > size[0])] /= 2;
        }
        Self { per_unit: 0.999 / f64::from(reach), size }
    }

    fn cells(self) -> usize {
        self.size[0] * self.size[1]
    }

    fn wrapped(self, x: usize, y: usize) -> usize {
        (y & (self.size[1] - 1)) * self.size[0] + (x & (self.size[0] - 1))
    }

    fn cell(self, at: Vec2<f32>) -> usize {
        let [x, y] = [at.x, at.y].map(|part| (f64::from(part) * self.per_unit).floor() as i64 as usize);
        self.wrapped(x, y)
    }

    fn around(self, cell: usize) -> [usize; 9] {
        let (x, y) = (cell & (self.size[0] - 1), cell >> self.size[0].ilog2());
        std::array::from_fn(|index| self.wrapped((x + index % 3).wrapping_sub(1), (y + index / 3).wrapping_sub(1)))
    }
}

/// Points in the order of their cells.
#[derive(Default)]
struct SortedPoints {
    points: Vec<Located>,
    /// Where each cell's points start, and where the last one's end.
    starts: Vec<u32>,
}

impl SortedPoints {
    /// Counting sort.
    #[inline(always)]
    fn sort(&mut self, points: &[Located], grid: CellGrid) {
        self.starts.clear();
        self.starts.resize(grid.cells() + 2, 0);
        points.iter().for_each(|point| self.starts[grid.cell(point.1) + 2] += 1);
        (1..self.starts.len()).for_each(|cell| self.starts[cell] += self.starts[cell - 1]);
        self.points.resize(points.len(), Located::default());
        for point in points {
            let next = &mut self.starts[grid.cell(point.1) + 1];
            self.points[*next as usize] = *point;
            *next += 1;
        }
    }

    /// How many points share the cell of an average point.
    fn crowding(&self) -> f32 {
        let squares = self.starts.array_windows().map(|[start, end]| u64::from(end - start).pow(2));
        squares.sum::<u64>() as f32 / self.points.len() as f32
    }

    fn of(&self, cell: usize) -> &[Located] {
        &self.points[self.starts[cell] as usize..self.starts[cell + 1] as usize]
    }
}

/// The candidates that are scanned, laid out for lanes.
#[derive(Default)]
struct Candidates {
    rows: Vec<u32>,
    x: Vec<f32>,
    y: Vec<f32>,
    /// Each one in reach: the bits of its squared distance, which order as the distance does, and then its row.
    found: Vec<u64>,
    are_in_order: bool,
}

impl Candidates {
    #[inline(always)]
    fn fill<const N: usize>(&mut self, groups: [&[Located]; N]) {
        self.rows.clear();
        self.x.clear();
        self.y.clear();
        for points in groups {
            self.rows.extend(points.iter().map(|point| point.0));
            self.x.extend(points.iter().map(|point| point.1.x));
            self.y.extend(points.iter().map(|point| point.1.y));
        }
        self.x.extend([f32::NAN; MAX_LANES]);
        self.y.extend([f32::NAN; MAX_LANES]);
        self.found.resize(self.rows.len(), 0);
        self.are_in_order = N == 1;
    }

    /// Lists the neighbours of a seeker among these candidates, and gives their number.
    #[inline(always)]
    fn scan<L: Lanes>(
        &mut self,
        lanes: L,
        (seeker, at): Located,
        reach: f32,
        most: usize,
        lists: &mut NeighbourLists,
    ) -> usize {
        let mut count = 0;
        for first in (0..self.rows.len()).step_by(L::COUNT) {
            let x = Floats::from_slice(lanes, &self.x[first..]) - at.x;
            let y = Floats::from_slice(lanes, &self.y[first..]) - at.y;
            let (distance2, mut distances2) = (x * x + y * y, [0.0; MAX_LANES]);
            distance2.store(&mut distances2);
            for lane in x.all(reach * reach).at_least(distance2).mask() {
                let row = self.rows[first + lane];
                self.found[count] = u64::from(distances2[lane].to_bits()) << 32 | u64::from(row);
                count += usize::from(row != seeker);
            }
        }
        let mut found = &mut self.found[..count];
        let list = &mut lists.rows[seeker as usize * lists.most..][..count.min(most)];
        if count > most + 4 {
            found = found.select_nth_unstable(most).0;
        }
        // Dropping the furthest one by one keeps the order of the rest.
        while found.len() > most {
            let furthest = found.iter().copied().max().unwrap_or(0);
            let mut kept = 0;
            for index in 0..found.len() {
                let key = found[index];
                found[kept] = key;
                kept += usize::from(key != furthest);
            }
            found = &mut found[..kept];
        }
        list.iter_mut().zip(&*found).for_each(|(row, &key)| *row = key as u32);
        if !self.are_in_order || count > most + 4 {
            list.sort_unstable();
        }
        lists.counts[seeker as usize] = list.len() as i32;
        list.len()
    }
}
