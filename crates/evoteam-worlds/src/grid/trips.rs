//! What keeps agents with given starts and goals from all arriving, whatever they do.

use std::collections::HashMap;

use super::Map;

impl Map {
    /// The first two agents that have the same goal.
    pub fn shared_goal(&self) -> Option<[usize; 2]> {
        let mut owners = HashMap::new();
        self.goals.iter().enumerate().find_map(|(agent, goal)| Some([owners.insert(goal, agent)?, agent]))
    }

    /// The agent with the longest shortest path and its steps, if they are more than `limit`. Cut-off goals do not count.
    pub fn longest_trip_over(&self, limit: usize) -> Option<(usize, usize)> {
        // A search from one start bounds every other trip by the way through that start, which spares most searches.
        let mut bounds = vec![usize::MAX; self.goals.len()];
        let mut longest = None;
        loop {
            let to_beat = longest.map_or(limit, |(_, steps)| steps);
            let unsettled = (0..bounds.len()).rev().filter(|&agent| bounds[agent] > to_beat);
            let Some(agent) = unsettled.max_by_key(|&agent| bounds[agent]) else { return longest };
            let distances = self.floor.distances(self.starts[agent]);
            let steps_to = |cell| Some(distances[self.floor.index(cell)]).filter(|&steps| steps != u32::MAX);
            for ((bound, &start), &goal) in bounds.iter_mut().zip(&self.starts).zip(&self.goals) {
                match (steps_to(start), steps_to(goal)) {
                    (Some(there), Some(on)) => *bound = (*bound).min((there + on) as usize),
                    (None, None) => {}
                    _ => *bound = 0,
                }
            }
            if bounds[agent] > to_beat {
                longest = Some((agent, bounds[agent]));
            }
        }
    }
}
