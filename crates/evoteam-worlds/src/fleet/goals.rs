//! Draws an episode's starts and goals as pogema 1.4.0 does.

use super::graph::{GridGraph, SIGHT};
use super::numpy::NumpyRng;

/// The start and the first goal of each agent.
pub type Trips = Vec<[u32; 2]>;

/// The source of each agent's later goals. They do not depend on what agents do.
#[derive(Clone, Debug)]
pub struct GoalSampler {
    generators: Vec<NumpyRng>,
    /// On a map with zones, its goal cells as this episode shuffled them.
    goals: Vec<u32>,
}

impl GridGraph {
    /// The most agents that get a start and a goal each. Unless goals must be `distinct`, a zone's are shared.
    pub(super) fn capacity(&self, distinct: bool) -> usize {
        match &self.zones {
            Some(zones) if distinct => zones.starts.len().min(zones.goals.len()),
            Some(zones) => zones.starts.len(),
            None => self.regions.iter().map(|region| region.len() / 2).sum(),
        }
    }
}

impl GoalSampler {
    /// A sampler and the first trips, for no more agents than the graph has [capacity](GridGraph::capacity) for.
    pub fn draw(graph: &GridGraph, agents: usize, seed: u32) -> (Self, Trips) {
        let mut seeds = NumpyRng::new(seed);
        let mut rng = seeds.clone();
        let generators = (0..agents).map(|_| NumpyRng::new(seeds.below(i32::MAX as u32))).collect();
        let Some(mut zones) = graph.zones.clone() else {
            return (Self { generators, goals: Vec::new() }, pair_up(graph, agents, &mut rng));
        };
        rng.shuffle(&mut zones.starts);
        rng.shuffle(&mut zones.goals);
        let trips = zones.starts.iter().zip(zones.goals.iter().cycle()).map(|(&start, &goal)| [start, goal]);
        let trips = trips.take(agents).collect();
        (Self { generators, goals: zones.goals }, trips)
    }

    /// The next goal of an agent that has reached its goal, `here`.
    pub fn next(&mut self, graph: &GridGraph, agent: usize, here: u32) -> u32 {
        let (choices, avoided) = match graph.zones {
            // Pogema compares a padded position with an unpadded one here, and its published results rest on that.
            Some(_) => (&self.goals, graph.beside(here, [SIGHT as isize; 2])),
            None => (&graph.regions[graph.region_of[here as usize] as usize], Some(here)),
        };
        loop {
            let goal = choices[self.generators[agent].below(choices.len() as u32) as usize];
            if Some(goal) != avoided || choices.len() == 1 {
                return goal;
            }
        }
    }
}

/// Walks the shuffled cells. Each is the goal of the agent that waits for one in its region, or else a new start.
fn pair_up(graph: &GridGraph, agents: usize, rng: &mut NumpyRng) -> Trips {
    let mut cells: Vec<u32> = graph.cells().collect();
    rng.shuffle(&mut cells);
    let mut regions: Vec<(usize, Option<usize>)> = graph.regions.iter().map(|region| (region.len(), None)).collect();
    let mut trips = Trips::new();
    for cell in cells {
        let (unused, waiting) = &mut regions[graph.region_of[cell as usize] as usize];
        if let Some(agent) = waiting.take() {
            trips[agent][1] = cell;
        } else if trips.len() < agents && *unused >= 2 {
            (*unused, *waiting) = (*unused - 2, Some(trips.len()));
            trips.push([cell; 2]);
        }
    }
    trips
}
