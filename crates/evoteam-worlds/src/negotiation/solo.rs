//! The fewest moves in which an agent fills its own hole with the other agents gone.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use crate::grid::{Cell, DIRECTIONS, Map};
use crate::tiles;

/// The search gives up when its positions hold this many cells.
const MAX_CELLS: usize = 3_000_000;

/// A* over where the agent and the tiles are. The error says why there is no answer.
pub fn cost(map: &Map, agent: usize) -> Result<u32, String> {
    let hole = map.goals[agent];
    // To fill the hole with a tile, the agent must walk up to it and push it all the way.
    let at_least = |here: Cell, tiles: &[Cell]| {
        tiles.iter().map(|&tile| here.distance(tile) - 1 + tile.distance(hole)).min().map_or(0, i32::cast_unsigned)
    };
    let mut start = tiles::tiles(map);
    start.sort_unstable();
    let mut seen = HashSet::new();
    let most = MAX_CELLS / (start.len() + 1);
    let mut open = BinaryHeap::from([(Reverse(0), 0, map.starts[agent], start)]);
    while let Some((_, moves, here, tiles)) = open.pop() {
        if tiles.contains(&hole) {
            return Ok(moves);
        }
        if seen.len() + open.len() > most {
            return Err(format!("is too intricate to find agent {agent}'s solo cost; give world.solo_costs"));
        }
        if !seen.insert((here, tiles.clone())) {
            continue;
        }
        for step in DIRECTIONS.into_iter().filter(|&step| map.floor.is_open(here + step)) {
            let target = here + step;
            let behind = here + step + step;
            let mut tiles = tiles.clone();
            if let Ok(pushed) = tiles.binary_search(&target) {
                if !map.floor.is_open(behind)
                    || tiles.contains(&behind)
                    || behind != hole && map.goals.contains(&behind)
                {
                    continue;
                }
                tiles[pushed] = behind;
                tiles.sort_unstable();
            }
            open.push((Reverse(moves + 1 + at_least(target, &tiles)), moves + 1, target, tiles));
        }
    }
    Err(format!("has no way for agent {agent} to fill its hole alone; give what it is worth in world.solo_costs"))
}
