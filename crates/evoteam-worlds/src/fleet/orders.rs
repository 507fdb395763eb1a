//! Draws an episode's starts and goals as pogema 1.4.0 does.

use super::numpy::Generator;
use super::site::{SIGHT, Site};

/// The start and the first goal of each agent.
pub type Trips = Vec<[u32; 2]>;

/// The source of each agent's later goals. They do not depend on what agents do.
#[derive(Clone, Debug)]
pub struct Orders {
    generators: Vec<Generator>,
    /// On a map with zones, its goal cells as this episode shuffled them.
    goals: Vec<u32>,
}

impl Site {
    /// The most agents for which it has a start and a goal each. Unless goals must be `distinct`, a zone's are shared.
    pub(super) fn capacity(&self, distinct: bool) -> usize {
        match &self.zones {
            Some(zones) if distinct => zones.starts.len().min(zones.goals.len()),
            Some(zones) => zones.starts.len(),
            None => self.regions.iter().map(|region| region.len() / 2).sum(),
        }
    }
}

impl Orders {
    /// The orders for no more agents than the site has [capacity](Site::capacity) for, and their first trips.
    pub fn draw(site: &Site, agents: usize, seed: u32) -> (Self, Trips) {
        let mut seeds = Generator::new(seed);
        let mut rng = seeds.clone();
        let generators = (0..agents).map(|_| Generator::new(seeds.below(i32::MAX as u32))).collect();
        let Some(mut zones) = site.zones.clone() else {
            return (Self { generators, goals: Vec::new() }, pair_up(site, agents, &mut rng));
        };
        rng.shuffle(&mut zones.starts);
        rng.shuffle(&mut zones.goals);
        let trips = zones.starts.iter().zip(zones.goals.iter().cycle()).map(|(&start, &goal)| [start, goal]);
        let trips = trips.take(agents).collect();
        (Self { generators, goals: zones.goals }, trips)
    }

    /// The next goal of an agent that has reached its goal, `here`.
    pub fn next(&mut self, site: &Site, agent: usize, here: u32) -> u32 {
        let (choices, avoided) = match site.zones {
            // Pogema compares a padded place with an unpadded one here, and its published results rest on that.
            Some(_) => (&self.goals, site.beside(here, [SIGHT as isize; 2])),
            None => (&site.regions[site.region_of[here as usize] as usize], Some(here)),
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
fn pair_up(site: &Site, agents: usize, rng: &mut Generator) -> Trips {
    let mut cells: Vec<u32> = site.cells().collect();
    rng.shuffle(&mut cells);
    let mut regions: Vec<(usize, Option<usize>)> = site.regions.iter().map(|region| (region.len(), None)).collect();
    let mut trips = Trips::new();
    for cell in cells {
        let (unused, waiting) = &mut regions[site.region_of[cell as usize] as usize];
        if let Some(agent) = waiting.take() {
            trips[agent][1] = cell;
        } else if trips.len() < agents && *unused >= 2 {
            (*unused, *waiting) = (*unused - 2, Some(trips.len()));
            trips.push([cell; 2]);
        }
    }
    trips
}
