//! One episode of a built-in world, a turn at a time: what the PettingZoo environments are made of.

use std::sync::{Mutex, PoisonError};

use evoteam::Design;
use evoteam::core::Stage;
use evoteam::core::lanes::Vec2;
use evoteam::core::program::{Semantics, Sensor, TeamCode};
use evoteam::core::stepper::Stepper;
use evoteam::core::trace::Look;
use evoteam::core::{Episode, Spec};
use evoteam::replay::{bounds, characters};
use pyo3::prelude::*;

use crate::caller::to_python;
use crate::setup::Setup;

self_cell::self_cell! {
    struct Borrowing {
        owner: Py<Setup>,
        #[not_covariant]
        dependent: Stepper,
    }
}

/// The sensors that evolution draws from, with their names.
fn sensors(spec: &Spec) -> Vec<(&str, Sensor)> {
    let primitives = spec.vocabulary.primitives().iter();
    let sensors =
        primitives.filter(|primitive| primitive.weight > 0.0).filter_map(|primitive| match primitive.semantics {
            Semantics::Sense(sensor) => Some((primitive.name.as_str(), sensor)),
            _ => None,
        });
    sensors.collect()
}

/// An episode.
#[pyclass(name = "Stepper", module = "evoteam._native")]
pub struct PyStepper {
    /// Python wants a class that threads can share, which an arena need not be.
    stepper: Mutex<Borrowing>,
    episode: Episode,
    sensors: Vec<Sensor>,
    /// How many agents the episode has.
    #[pyo3(get)]
    agents: usize,
}

fn held(stepper: &mut Mutex<Borrowing>) -> &mut Borrowing {
    stepper.get_mut().unwrap_or_else(PoisonError::into_inner)
}

#[pymethods]
impl PyStepper {
    /// `map` counts round the training maps, or the test maps.
    #[new]
    fn new(setup: Py<Setup>, test: bool, map: u32, seed: u32) -> PyResult<Self> {
        let spec = setup.get().experiment.spec();
        let maps = spec.maps_of(if test { Stage::Test } else { Stage::Training });
        let episode = Episode { map: maps.start + map % maps.len() as u32, layout: seed, seed };
        let sensors: Vec<Sensor> = sensors(spec).into_iter().map(|(_, sensor)| sensor).collect();
        let code = TeamCode::sensing(sensors.iter().map(|sensor| sensor.port).collect());
        let stepper =
            Borrowing::try_new(setup, |setup| Stepper::new(setup.get().experiment.world(), episode, &code, false));
        let mut stepper = to_python(stepper)?;
        let shapes = stepper.with_dependent_mut(|_, stepper| stepper.frame().shapes);
        let agents = shapes.iter().filter(|shape| shape.look == Look::Agent).count();
        Ok(Self { stepper: Mutex::new(stepper), episode, sensors, agents })
    }

    /// The name of each sensor in an observation, and its greatest length.
    #[staticmethod]
    fn sensors(setup: &Setup) -> Vec<(String, f32)> {
        sensors(setup.experiment.spec()).into_iter().map(|(name, sensor)| (name.to_owned(), sensor.length.1)).collect()
    }

    /// The most agents in an episode.
    #[staticmethod]
    fn most_agents(setup: &Setup) -> usize {
        setup.experiment.spec().agents
    }

    /// Moves on, and gives the agent whose turn it is with its observation, unless the episode is over.
    fn next_turn(&mut self) -> Option<(usize, Vec<f32>)> {
        held(&mut self.stepper).with_dependent_mut(|_, stepper| {
            let agent = stepper.next_turn()?.agent;
            let values = self.sensors.iter().map(|sensor| stepper.sense(sensor.port));
            Some((agent, values.flat_map(|Vec2 { x, y }| [x, y]).collect()))
        })
    }

    /// Ends the turn, and gives each agent's credit.
    fn act(&mut self, x: f32, y: f32) -> Vec<f64> {
        held(&mut self.stepper).with_dependent_mut(|_, stepper| {
            stepper.act(Vec2 { x, y });
            (0..self.agents).map(|agent| stepper.credit(agent).earned).collect()
        })
    }

    fn metrics(&mut self) -> Vec<(String, f64)> {
        held(&mut self.stepper).with_dependent(|setup, stepper| {
            let (table, metrics) = (stepper.metrics(), &setup.get().experiment.spec().metrics);
            metrics.iter().enumerate().map(|(place, metric)| (metric.name.clone(), table.mean(place))).collect()
        })
    }

    /// The present state in characters.
    fn picture(&mut self) -> PyResult<String> {
        let frame = held(&mut self.stepper).with_dependent_mut(|_, stepper| stepper.frame());
        // Only a trace has the scenery, and that of any design will do.
        let experiment = &held(&mut self.stepper).borrow_owner().get().experiment;
        let design = experiment.spec().baselines.first().map_or_else(Design::default, |it| it.design.clone());
        let trace = to_python(experiment.world().trace(&design, self.episode, &Default::default()))?;
        Ok(bounds(&trace).map(|bounds| characters(&trace.scenery, &frame, bounds, false)).unwrap_or_default())
    }
}
