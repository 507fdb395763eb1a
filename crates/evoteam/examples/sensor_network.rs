//! A world that is no grid: sensors that trade their batteries against stale readings at the base.
//!
//! `cargo run --release --example sensor_network`

use evoteam::core::luck::{self, Rng};
use evoteam::core::sim::{self, Action, Better, Content, Declaration, Orders, Report, Role, Simulation};
use evoteam::{Experiment, Recipe, Result};
use rand::RngExt;

const SENSORS: usize = 8;
const STEPS: u32 = 100;
/// A full battery lasts for this many transmissions.
const CHARGE: f32 = 15.0;

#[derive(Clone, Copy, Default)]
struct Sensor {
    reading: f32,
    /// What the base believes.
    known: f32,
    sent: f32,
}

#[derive(Default)]
struct Network {
    sensors: [Sensor; SENSORS],
    /// The readings' changes, step after step.
    changes: Vec<f32>,
    error: f64,
}

impl Simulation for Network {
    fn reset(&mut self, seed: u32) -> Result<()> {
        let mut rng = luck::rng(seed.into(), "readings", [0; 2]);
        let change = |rng: &mut Rng| rng.random_range(-1.0..1.0) * if rng.random_bool(0.05) { 4.0 } else { 0.3 };
        *self = Self { changes: (0..SENSORS * STEPS as usize).map(|_| change(&mut rng)).collect(), ..Self::default() };
        Ok(())
    }

    fn observe(&mut self, report: &mut Report) -> Result<()> {
        for (agent, sensor) in self.sensors.iter().enumerate() {
            report.set(agent, "drift", (sensor.reading - sensor.known).abs())?;
            report.set(agent, "battery", 1.0 - sensor.sent / CHARGE)?;
        }
        Ok(())
    }

    fn step(&mut self, orders: &Orders) -> Result<bool> {
        for (agent, sensor) in self.sensors.iter_mut().enumerate() {
            if orders.choice(agent, "radio")? == "send" && sensor.sent < CHARGE {
                (sensor.known, sensor.sent) = (sensor.reading, sensor.sent + 1.0);
            }
            self.error += f64::from((sensor.reading - sensor.known).abs());
            sensor.reading += self.changes.pop().unwrap_or(0.0);
        }
        Ok(false)
    }

    fn measure(&mut self) -> Result<Vec<(impl AsRef<str>, f64)>> {
        let drained = self.sensors.iter().map(|sensor| f64::from(sensor.sent / CHARGE)).sum::<f64>();
        Ok(vec![("error", self.error / f64::from(STEPS) / SENSORS as f64), ("drained", drained / SENSORS as f64)])
    }
}

fn experiment() -> Result<Experiment> {
    let sensor = Role::new(SENSORS)
        .sensor("drift", Content::Number)
        .sensor("battery", Content::Number)
        .action("radio", Action::choice(&["sleep", "send"]));
    let declaration = Declaration::new(STEPS)
        .role("sensor", sensor)
        .metric("error", Better::Min)
        .metric("drained", Better::Min)
        .baseline("eager", "all.radio.sleep: 0  all.radio.send: 1")
        .baseline("asleep", "all.radio.sleep: 1  all.radio.send: 0");
    Recipe::parse("sensors", "goal = 'error + drained'")?.in_world(sim::maker(declaration, Network::default)).build()
}

fn main() -> Result<()> {
    let experiment = experiment()?;
    sim::check(experiment.world())?;
    print!("{}", experiment.evolve()?);
    Ok(())
}

#[test]
fn it_conforms_and_evolution_beats_both_baselines() -> Result<()> {
    let experiment = experiment()?.recipe().with(["search.population=50", "search.generations=5"])?.build()?;
    sim::check(experiment.world())?;
    let outcome = experiment.evolve()?;
    let best = outcome.best.test["error + drained"];
    assert!(
        outcome.baselines.iter().all(|baseline| best.high < 0.6 * baseline.test["error + drained"].low),
        "{outcome}"
    );
    Ok(())
}
