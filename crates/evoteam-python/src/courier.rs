//! A strategy at work in a loop that Python owns.

use std::collections::HashMap;
use std::sync::Arc;

use evoteam::core::comm::{Channel, Radio};
use evoteam::core::error::unknown;
use evoteam::core::sim::dot;
use evoteam::core::strategy::{Courier, Facts, States};
use evoteam::core::trace::Frame;
use evoteam::{Design, Error, Result};
use pyo3::prelude::*;

use crate::caller::to_python;

/// Any Python value. Two are the same if `==` says so, or says so of all their elements.
#[derive(Clone)]
struct Value(Arc<Py<PyAny>>);

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        Python::attach(|py| {
            let equal = self.0.bind(py).rich_compare(other.0.bind(py), pyo3::basic::CompareOp::Eq)?;
            equal.is_truthy().or_else(|_| equal.call_method0("all")?.is_truthy())
        })
        .unwrap_or(false)
    }
}

/// The sender, the recipient, the fact, the value and the step in which it was sent.
type Delivered = (usize, usize, String, Py<PyAny>, u32);

/// What `evoteam.Courier` wraps.
#[pyclass(name = "Courier", module = "evoteam._native")]
pub struct PyCourier {
    courier: Courier<Value>,
    facts: Facts,
    needs_positions: bool,
    #[pyo3(get)]
    pub steps: u32,
    #[pyo3(get)]
    pub messages: u64,
    pub frames: Option<Vec<Frame>>,
}

#[pymethods]
impl PyCourier {
    fn report(&mut self, agent: usize, name: &str, value: Py<PyAny>) -> PyResult<()> {
        let (facts, role) = (&self.facts.facts, to_python(self.role_of(agent))?);
        let fact = to_python(match facts.iter().position(|fact| fact.name == name) {
            Some(fact) if facts[fact].producer == role => Ok(fact),
            Some(fact) => {
                let (producer, role) = (&self.facts.producer(fact).name, &self.facts.roles[role].name);
                Err(Error::Input(format!("`{name}` is a fact of the role {producer}, but agent {agent} is a {role}")))
            }
            None => Err(Error::Input(unknown("fact", name, facts.iter().map(|fact| &fact.name)))),
        })?;
        self.courier.update(agent, fact, Value(Arc::new(value)));
        Ok(())
    }

    fn exchange(
        &mut self,
        py: Python,
        states: HashMap<usize, Vec<String>>,
        positions: Option<Vec<Vec<f64>>>,
        absent: Vec<usize>,
    ) -> PyResult<Vec<Delivered>> {
        to_python(self.send(&states, positions.as_deref(), &absent))?;
        let arrived = std::iter::from_fn(|| self.courier.receive(self.steps)).filter(|it| !absent.contains(&it.to));
        let facts = &self.facts.facts;
        Ok(arrived.map(|it| (it.from, it.to, facts[it.fact].name.clone(), it.value.0.clone_ref(py), it.sent)).collect())
    }
}

impl PyCourier {
    pub fn new(facts: &Facts, channel: Channel, design: &Design, seed: u32, record: bool) -> Self {
        let radio = Radio::new(channel, facts.agents.len(), record);
        let mut courier = Courier::new(facts, &design.strategy.clone(), radio);
        courier.reset(seed);
        let (needs_positions, frames) = (channel.range.is_finite(), record.then(Vec::new));
        Self { courier, facts: facts.clone(), needs_positions, steps: 0, messages: 0, frames }
    }

    fn role_of(&self, agent: usize) -> Result<usize> {
        let none = || Error::Input(format!("there is no agent {agent}: the last is {}", self.facts.agents.len() - 1));
        self.facts.agents.get(agent).copied().ok_or_else(none)
    }

    fn states(&self, agent: usize, names: &[String]) -> Result<States> {
        let known = &self.facts.roles[self.role_of(agent)?].states;
        names.iter().try_fold(0, |states, name| match known.iter().position(|state| state == name) {
            Some(state) => Ok(states | 1 << state),
            None => Err(Error::Input(unknown("state", name, known))),
        })
    }

    /// Takes the next step. If it refuses, nothing has changed.
    fn send(
        &mut self,
        states: &HashMap<usize, Vec<String>>,
        positions: Option<&[Vec<f64>]>,
        absent: &[usize],
    ) -> Result<()> {
        let agents = self.facts.agents.len();
        match positions.map(<[_]>::len) {
            None if self.needs_positions => return Err(Error::Input("channel.range needs the positions".to_owned())),
            Some(count) if count != agents => {
                return Err(Error::Input(format!("there are {count} positions for {agents} agents")));
            }
            _ => absent.iter().try_for_each(|&agent| self.role_of(agent).map(drop))?,
        }
        let mut bits = vec![0; agents];
        for (&agent, names) in states {
            bits[agent] = self.states(agent, names)?;
        }
        let distance2 = |a: usize, b: usize| {
            positions.map_or(0.0, |all| all[a].iter().zip(&all[b]).map(|(a, b)| (a - b).powi(2)).sum())
        };

        self.steps += 1;
        let present = || (0..agents).filter(|agent| !absent.contains(agent));
        (0..agents).for_each(|agent| self.courier.set_present(agent, !absent.contains(&agent)));
        for agent in present() {
            self.messages +=
                u64::from(self.courier.send(agent, self.steps, bits[agent], |other| distance2(agent, other)));
        }
        if let Some(frames) = &mut self.frames {
            let disc = |agent: usize| {
                let along = |axis: usize| Some(positions?[agent].get(axis).map_or(0.0, |&it| it as f32));
                Some(dot(agent, along(0)?, along(1)?))
            };
            let (shapes, messages) = (present().filter_map(disc).collect(), self.courier.radio().take_log());
            frames.push(Frame { step: self.steps, shapes, messages, turns: Vec::new() });
        }
        Ok(())
    }
}
