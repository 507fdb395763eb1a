//! Each agent's shortest paths to its goal, from every cell of a map.

use std::collections::VecDeque;
use std::hint::select_unpredictable;

use super::{Cell, Floor};

/// The most agents times cells for which routes are kept: 16 MiB a map.
const MAX_ENTRIES: usize = 1 << 25;

/// For each agent and cell, the set of directions in which a shortest path goes on. Two agents share a byte.
#[derive(Clone, Debug)]
pub struct Routes {
    cells: usize,
    sets: Vec<u8>,
}

impl Routes {
    /// Says why routes cannot be kept for a map, if they cannot.
    pub fn too_large(floor: &Floor, goals: &[Cell]) -> Option<String> {
        let agents = goals.len();
        let cells = floor.area();
        (agents * cells > MAX_ENTRIES).then(|| {
            let most = MAX_ENTRIES / cells;
            format!("has {agents} agents, and with world.walls a map of {cells} cells holds at most {most}")
        })
    }

    pub(super) fn new(floor: &Floor, goals: &[Cell]) -> Self {
        let cells = floor.area();
        let width = floor.size().0 as usize;
        let mut search = RouteSearch::new(floor, goals);
        let mut sets = vec![0; goals.len().div_ceil(2) * cells];
        for (agent, &goal) in goals.iter().enumerate() {
            search.spread_from(goal);
            for (y, row) in sets[agent / 2 * cells..][..cells].chunks_mut(width).enumerate() {
                search.add_directions(y, row, agent % 2 * 4);
            }
        }
        Self { cells, sets }
    }

    /// The set of directions for an agent in the cell with this index. It is empty if no path leads to the goal.
    #[inline]
    pub fn onward(&self, agent: usize, cell: usize) -> u8 {
        self.sets[agent / 2 * self.cells + cell] >> (agent % 2 * 4) & 15
    }
}

/// Marks of cells that the search has not reached. They are far from each other, and from any cost.
const WALL: u32 = 1 << 30;
const PLAIN: u32 = 2 << 30;
const GOAL: u32 = 3 << 30;

/// Dijkstra's search on a map with a rim of walls. A cell has one of two prices, so two queues stand in for the heap.
struct RouteSearch {
    stride: usize,
    /// The price of a goal's cell, which is more than any way round. An agent that has arrived never makes way.
    crossing: u32,
    unreached: Vec<u32>,
    costs: Vec<u32>,
    plain: Vec<u32>,
    goals: VecDeque<usize>,
}

impl RouteSearch {
    fn new(floor: &Floor, goals: &[Cell]) -> Self {
        let (width, height) = floor.size();
        let stride = width as usize + 1;
        let size = (width as usize + 1) * (height as usize + 2);
        let mut unreached = vec![WALL; size];
        for (y, row) in (0..height).zip(unreached[stride..].chunks_mut(stride)) {
            for (x, cell) in (0..width).zip(row) {
                *cell = if floor.is_open(Cell::new(x, y)) { PLAIN } else { WALL };
            }
        }
        goals.iter().for_each(|&goal| unreached[padded_index(goal, stride)] = GOAL);
        let costs = vec![0; size];
        let plain = vec![0; size];
        let goals = VecDeque::new();
        Self { stride, crossing: floor.area() as u32, unreached, costs, plain, goals }
    }

    /// Finds the cost from every cell to one.
    fn spread_from(&mut self, target: Cell) {
        let Self { stride, crossing, ref unreached, ref mut costs, ref mut plain, ref mut goals } = *self;
        let (costs, plain) = (&mut costs[..], &mut plain[..]);
        costs.copy_from_slice(unreached);
        let mut cell = padded_index(target, stride);
        let mut head = 0;
        let mut tail = 0;
        costs[cell] = 0;
        loop {
            let cost = costs[cell];
            for next in [cell + 1, cell + stride, cell - 1, cell - stride] {
                // The update is branchless, since the processor cannot predict whether a neighbour is new.
                let before = costs[next];
                costs[next] = select_unpredictable(before == PLAIN, cost + 1, before);
                plain[tail] = next as u32;
                tail += usize::from(before == PLAIN);
                if before == GOAL {
                    costs[next] = cost + crossing;
                    goals.push_back(next);
                }
            }
            cell = match goals.pop_front_if(|goal| head == tail || costs[*goal] < costs[plain[head] as usize]) {
                Some(goal) => goal,
                None if head == tail => return,
                None => {
                    head += 1;
                    plain[head - 1] as usize
                }
            };
        }
    }

    /// Adds to each set of a row, from this bit on, the directions in which the cost falls by the cell's own price.
    fn add_directions(&self, y: usize, sets: &mut [u8], bit: usize) {
        let first = (y + 1) * self.stride;
        let stride = self.stride;
        let [here, right, up, left, down] =
            [first, first + 1, first + stride, first - 1, first - stride].map(|from| &self.costs[from..][..sets.len()]);
        let kinds = &self.unreached[first..][..sets.len()];
        for (x, set) in sets.iter_mut().enumerate() {
            let onward = here[x].wrapping_sub(if kinds[x] == GOAL { self.crossing } else { 1 });
            let ways = [right[x], up[x], left[x], down[x]].map(|cost| u8::from(cost == onward));
            *set |= (ways[0] | ways[1] << 1 | ways[2] << 2 | ways[3] << 3) << bit;
        }
    }
}

fn padded_index(cell: Cell, stride: usize) -> usize {
    (cell.y as usize + 1) * stride + cell.x as usize
}
