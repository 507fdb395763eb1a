//! A small simulator with two roles, for tests of goals, limits and fixed parts.

use std::time::Duration;

use evoteam::core::luck;
use evoteam::core::sim::{self, Declaration, Orders, Report, Simulation};
use evoteam::{Experiment, Recipe, Result};
use rand::RngExt;

/// A hunter and a prey on a line. The job is done if the hunter ends within 0.5 of the origin.
#[derive(Clone, Default)]
pub struct Walkers {
    /// What the metric `energy` counts for each unit of length that the hunter walks.
    pub unit: f64,
    /// The share of episodes in which `distance` is NaN, whatever the team does.
    pub nan_share: f64,
    /// How long an episode takes at least.
    pub pause: Duration,
    pub state: State,
}

#[derive(Clone, Default)]
pub struct State {
    positions: [f32; 2],
    walked: f64,
    is_nan: bool,
}

impl Simulation for Walkers {
    fn reset(&mut self, seed: u32) -> Result<()> {
        std::thread::sleep(self.pause);
        let rng = &mut luck::rng(seed.into(), "walkers", [0; 2]);
        let positions = [(); 2].map(|()| rng.random_range(-4.0..4.0));
        self.state = State { positions, walked: 0.0, is_nan: rng.random_bool(self.nan_share) };
        Ok(())
    }

    fn observe(&mut self, report: &mut Report) -> Result<()> {
        (0..2).try_for_each(|agent| report.set(agent, "place", self.state.positions[agent]))
    }

    fn step(&mut self, orders: &Orders) -> Result<bool> {
        for agent in 0..2 {
            let step = orders.number(agent, "move")?.clamp(-1.0, 1.0);
            self.state.positions[agent] += step;
            self.state.walked += if agent == 0 { f64::from(step.abs()) } else { 0.0 };
        }
        Ok(false)
    }

    fn measure(&mut self) -> Result<Vec<(impl AsRef<str>, f64)>> {
        let State { positions: [hunter, prey], walked, is_nan } = self.state;
        Ok(vec![
            ("distance", if is_nan { f64::NAN } else { hunter.abs().into() }),
            ("gap", (hunter - prey).abs().into()),
            ("energy", self.unit * walked),
            ("solved", (hunter.abs() < 0.5).into()),
        ])
    }
}

const DECLARATION: &str = r#"
    steps = 4
    metrics = { distance = "min", gap = "min", energy = "min", solved = "max" }
    roles.hunter = { count = 1, sensors = { place = "number" }, actions = { move = "number" } }
    roles.prey = { count = 1, sensors = { place = "number" }, actions = { move = "number" } }
"#;

impl Walkers {
    pub fn experiment(self, settings: &[&str]) -> Result<Experiment> {
        let declaration: Declaration = toml::from_str(DECLARATION).unwrap();
        Recipe::parse("walkers", "")?.in_world(sim::maker(declaration, move || self.clone())).with(settings)?.build()
    }
}
