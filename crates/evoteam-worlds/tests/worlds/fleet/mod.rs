//! The fleet world against plain references and pogema's own draws.

mod files;
mod programs;
mod rules;

use evoteam_core::settings::Document;
use evoteam_core::{Design, Episode, Source};
use evoteam_worlds::fleet::{Fleet, Planner, Position, Simulator};

use crate::trial;

/// A fleet. `toml` ends inside the `[world]` table, and `plan` is its map unless that is empty.
fn fleet(toml: &str, plan: &str) -> Fleet {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("plan.txt"), plan).unwrap();
    let toml = format!("{toml}\n{}", if plan.is_empty() { "" } else { "maps = 'plan.txt'" });
    Fleet::new(&mut Document::parse(Source::new("test.toml", &toml), folder.path()).unwrap()).unwrap()
}

fn episode(map: u32, seed: u32) -> Episode {
    Episode { map, layout: seed, seed }
}

fn planner(world: &Fleet, team: &str, simulator: &Simulator) -> Planner {
    let program = world.program(&Design::from(trial::team(world, team).unwrap()), trial::options()).unwrap();
    Planner::new(program, simulator.map().clone(), simulator.cells().len(), 1)
}

fn positions(simulator: &Simulator, cells: &[u32]) -> Vec<Position> {
    cells.iter().map(|&cell| simulator.graph().position(cell)).collect()
}
