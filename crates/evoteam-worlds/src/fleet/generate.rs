//! Draws random floors, mazes and warehouses.

use evoteam_core::luck::{self, Rng};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::graph::{GridGraph, MOVES};

/// A sort of generated map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapKind {
    Random,
    Maze,
    Warehouse,
}

/// The longest side of a generated map.
pub const MAX_SIZE: usize = 2048;

impl MapKind {
    /// Every kind with its name, and its default fleet sizes: sparse, busy and packed.
    pub const ALL: [(Self, &str, [usize; 3]); 3] = [
        (Self::Random, "random", [10, 28, 60]),
        (Self::Maze, "maze", [10, 28, 60]),
        (Self::Warehouse, "warehouse", [20, 56, 120]),
    ];

    /// The shortest side of a map that surely holds this many agents.
    pub fn least_side(agents: usize) -> usize {
        (4 * agents).isqrt().max(7) + 1
    }

    /// The range of a map's sides when the experiment sets no size.
    pub fn sides(self, agents: usize) -> [usize; 2] {
        let [least, most] = if self == Self::Warehouse { [26, 36] } else { [17, 21] };
        let more = Self::least_side(agents).saturating_sub(least);
        [least + more, most + more]
    }

    /// A map whose sides lie in a range, with room for this many agents.
    pub fn draw(self, sides: [usize; 2], agents: usize, seed: u32) -> GridGraph {
        let mut rng = luck::rng(seed.into(), "fleet map", [self as u64, 0]);
        loop {
            let size = [(); 2].map(|()| rng.random_range(sides[0]..=sides[1]));
            let graph = match self {
                Self::Random => random(size, &mut rng),
                Self::Maze => maze(size.map(|side| if sides[0] < sides[1] { side | 1 } else { side }), &mut rng),
                Self::Warehouse => warehouse(size, &mut rng),
            };
            if graph.capacity(true) >= agents {
                return graph;
            }
        }
    }
}

/// From 10 to 30% of the cells are walls.
fn random([rows, columns]: [usize; 2], rng: &mut Rng) -> GridGraph {
    let share = rng.random_range(0.1..0.3);
    let walls: Vec<bool> = (0..rows * columns).map(|_| rng.random_bool(share)).collect();
    GridGraph::from_fn(rows, columns, |[row, column]| !walls[row * columns + column])
}

/// Walls wander between the posts at odd rows and columns. None meets another, so all floor stays connected.
fn maze([rows, columns]: [usize; 2], rng: &mut Rng) -> GridGraph {
    let mut walls = vec![false; rows * columns];
    let mut posts: Vec<[usize; 2]> =
        (1..rows - 1).step_by(2).flat_map(|row| (1..columns - 1).step_by(2).map(move |column| [row, column])).collect();
    posts.shuffle(rng);
    let used = rng.random_range(posts.len() / 4..=posts.len());
    let longest = rng.random_range(4..=8);
    for &start in &posts[..used] {
        let mut here = start;
        let mut step = MOVES[rng.random_range(1..5)];
        // A wall that grows from another must not reach the border, or the two could close a room.
        let is_branch = std::mem::replace(&mut walls[here[0] * columns + here[1]], true);
        for _ in 0..if is_branch { 0 } else { rng.random_range(1..=longest) } {
            step = if rng.random_ratio(1, 3) { *MOVES[1..].choose(rng).expect("there are moves") } else { step };
            let [between, next] = [1, 2].map(|far| [0, 1].map(|axis| here[axis].wrapping_add_signed(far * step[axis])));
            let is_inside = next[0] < rows - 1 && next[1] < columns - 1;
            if is_inside && walls[next[0] * columns + next[1]] {
                continue;
            }
            walls[between[0] * columns + between[1]] = true;
            if !is_inside {
                break;
            }
            (walls[next[0] * columns + next[1]], here) = (true, next);
        }
    }
    GridGraph::from_fn(rows, columns, |[row, column]| !walls[row * columns + column])
}

/// Blocks of shelves with aisles between them and a hall at each end. In half of them goals lie beside the shelves.
fn warehouse(size: [usize; 2], rng: &mut Rng) -> GridGraph {
    let length = rng.random_range(4..=12);
    let gap = rng.random_range(1..=2);
    let hall = rng.random_range(1..=6);
    let (depth, aisle) = (rng.random_range(1..=2), rng.random_range(1..=4));
    let across = usize::from(rng.random::<bool>());
    let picks = rng.random::<bool>();
    // Whether a row or a column lies in one of as many blocks as fit, centred, between two margins.
    let in_block = |index: usize, side: usize, block: usize, space: usize, margin: usize| {
        let span =
            ((side.saturating_sub(2 * margin) + space) / (block + space) * (block + space)).saturating_sub(space);
        let offset = index.wrapping_sub((side - span) / 2);
        offset < span && offset % (block + space) < block
    };
    let is_shelf = |position: [usize; 2]| {
        in_block(position[across], size[across], depth, aisle, 1)
            && in_block(position[1 - across], size[1 - across], length, gap, hall)
    };
    let graph = GridGraph::from_fn(size[0], size[1], |position| !is_shelf(position));
    if !picks {
        return graph;
    }
    graph.zoned(|position| {
        let faces = |side: isize| {
            let mut next = position;
            next[across] = next[across].wrapping_add_signed(side);
            is_shelf(next)
        };
        [true, faces(-1) || faces(1)]
    })
}
