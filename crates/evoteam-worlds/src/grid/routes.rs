//! Each agent's shortest paths to its goal, from every cell of a map.

use std::collections::VecDeque;

use super::{Cell, DIRECTIONS, Map};

/// The most agents times cells for which routes are kept: 16 MiB a map.
const MAX_ENTRIES: usize = 1 << 25;

/// An agent that has arrived never makes way, so a path crosses another's goal only if there is no way round.
const CROSSING: u64 = 1 << 32;

/// For each agent and cell, the set of directions in which a shortest path goes on. Two sets share a byte.
#[derive(Clone, Debug)]
pub struct Routes {
    cells: usize,
    sets: Vec<u8>,
}

impl Routes {
    /// Says why routes cannot be kept for a map, if they cannot.
    pub fn too_large(map: &Map) -> Option<String> {
        let (agents, cells) = (map.goals.len(), map.floor.area());
        (agents * cells > MAX_ENTRIES).then(|| {
            let most = MAX_ENTRIES / cells;
            format!("has {agents} agents, and with world.walls a map of {cells} cells holds at most {most}")
        })
    }

    /// Dijkstra's search from each goal. A cell has one of two costs, so two queues stand in for the heap.
    pub(super) fn new(map: &Map) -> Self {
        let (floor, cells) = (&map.floor, map.floor.area());
        let offsets = DIRECTIONS.map(|Cell { x, y }| isize::from(x) + isize::from(y) * isize::from(floor.size().0));
        let exits = |cell| (0..4).map(|way| u8::from(floor.is_open(cell + DIRECTIONS[way])) << way).sum();
        let exits: Vec<u8> = floor.all_cells().map(exits).collect();
        let mut is_goal = vec![false; cells];
        for &goal in &map.goals {
            is_goal[floor.index(goal)] = true;
        }

        let mut sets = vec![0; (map.goals.len() * cells).div_ceil(2)];
        let (mut costs, mut queues) = (vec![0; cells], [VecDeque::new(), VecDeque::new()]);
        for (agent, &goal) in map.goals.iter().enumerate() {
            costs.fill(u64::MAX);
            costs[floor.index(goal)] = 0;
            queues[0].push_back((0, floor.index(goal)));
            loop {
                let [plain, goals] = &mut queues;
                let goal_first = goals.front().is_some_and(|goal| plain.front().is_none_or(|plain| goal < plain));
                let Some((cost, cell)) = if goal_first { goals } else { plain }.pop_front() else { break };
                for way in (0..4).filter(|way| exits[cell] >> way & 1 == 1) {
                    let next = cell.wrapping_add_signed(offsets[way]);
                    let cost = cost + if is_goal[next] { CROSSING } else { 1 };
                    if costs[next] == u64::MAX {
                        costs[next] = cost;
                        queues[usize::from(is_goal[next])].push_back((cost, next));
                    }
                    let (entry, back) = (agent * cells + next, way ^ 2);
                    sets[entry / 2] |= u8::from(costs[next] == cost) << (entry % 2 * 4 + back);
                }
            }
        }
        Self { cells, sets }
    }

    /// The set of directions for an agent in the cell with this index. It is empty if no path leads to the goal.
    #[inline]
    pub fn onward(&self, agent: usize, cell: usize) -> u8 {
        let entry = agent * self.cells + cell;
        self.sets[entry / 2] >> (entry % 2 * 4) & 15
    }
}
