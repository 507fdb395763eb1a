//! An `evoteam.World`: one episode at a time, in lists and dictionaries.

use std::sync::Arc;

use evoteam::core::error::quoted;
use evoteam::core::sim::{Column, Content, Order, Orders, Reading, Report, Simulation};
use evoteam::core::trace::Shape;
use evoteam::{Error, Result};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString, PyTuple};

use crate::caller::{add_note, in_python};

pub struct Plain {
    world: Arc<Py<PyAny>>,
    seed: u32,
}

impl Plain {
    pub fn new(world: Arc<Py<PyAny>>) -> Self {
        Self { world, seed: 0 }
    }
}

impl Simulation for Plain {
    fn reset(&mut self, seed: u32) -> Result<()> {
        self.seed = seed;
        in_python(|py| self.world.call_method1(py, intern!(py, "reset"), (seed,)).map(drop))
    }

    fn observe(&mut self, report: &mut Report) -> Result<()> {
        in_python(|py| Ok(fill_in(report, &self.world.bind(py).call_method0(intern!(py, "observe"))?)))?
    }

    fn step(&mut self, orders: &Orders) -> Result<bool> {
        in_python(|py| {
            let (world, layout) = (self.world.bind(py), orders.layout());
            for heard in orders.heard() {
                let (fact, [x, y]) = (&layout.facts.facts[heard.fact].name, [heard.value.x, heard.value.y]);
                let hear = intern!(py, "hear");
                match layout.columns[fact].content {
                    Content::Vector => world.call_method1(hear, (heard.from, heard.to, fact, (x, y)))?,
                    _ => world.call_method1(hear, (heard.from, heard.to, fact, x))?,
                };
            }
            let is_over = world.call_method1(intern!(py, "step"), (actions(py, orders)?,))?;
            // Gymnasium's habit of returning a tuple would end every episode after one step.
            let is_collection = is_over.is_instance_of::<PyTuple>()
                || is_over.is_instance_of::<PyList>()
                || is_over.is_instance_of::<PyDict>();
            Ok(if is_collection {
                Err(misfit("what `step` returns", &is_over, "None, or whether the episode is over"))
            } else {
                Ok(is_over.is_truthy()?)
            })
        })?
    }

    fn measure(&mut self) -> Result<Vec<(impl AsRef<str>, f64)>> {
        in_python(|py| Ok(metrics(&self.world.bind(py).call_method0(intern!(py, "measure"))?)))?
    }

    fn shapes(&mut self) -> Result<Vec<Shape>> {
        super::shapes::of(&self.world)
    }

    fn fail(&mut self, error: Error) -> Error {
        note_seed(self.seed);
        error
    }
}

pub fn note_seed(seed: u32) {
    add_note(&format!("That was in the episode with seed {seed}."));
}

fn misfit(what: &str, value: &Bound<PyAny>, wanted: &str) -> Error {
    Error::Failure(format!("{what} must be {wanted}, not {}", quoted(&format!("{value:?}"))))
}

/// Takes a dictionary, or `None`, for each agent.
pub fn fill_in(report: &mut Report, observations: &Bound<PyAny>) -> Result<()> {
    let agents: Vec<Bound<PyAny>> = observations
        .extract()
        .map_err(|_| misfit("the observations", observations, "a list with a dict for each agent"))?;
    report.expect_agents(agents.len())?;
    for (agent, fields) in agents.iter().enumerate() {
        if fields.is_none() {
            report.set_absent(agent)?;
            continue;
        }
        let fields = fields.cast::<PyDict>().map_err(|_| misfit("an agent's observation", fields, "a dict or None"))?;
        for (key, value) in fields.iter().filter(|(_, value)| !value.is_none()) {
            let name = key.cast::<PyString>().ok().and_then(|name| name.to_str().ok());
            let name = name.ok_or_else(|| misfit("a sensor's name", &key, "a string"))?;
            let (index, column) = report.layout().column(name)?;
            let reading = reading(&value, column).map_err(|wanted| misfit(&quoted(name), &value, wanted))?;
            report.set_column(agent, index, reading)?;
        }
    }
    Ok(())
}

/// Reads a value, or says what it should be. Exceptions are slow, so what is declared is tried first.
fn reading(value: &Bound<PyAny>, column: Column) -> Result<Reading, &'static str> {
    let (number, vector) = (|| value.extract().map(Reading::Number), || value.extract().map(Reading::Vector));
    let (numbers, vectors) = (|| value.extract().map(Reading::Numbers), || value.extract().map(Reading::Vectors));
    match (column.elements, column.content) {
        (None, Content::Vector) => vector().or_else(|_| number()).map_err(|_| "a number or a pair of them"),
        (None, _) => number().or_else(|_| vector()).map_err(|_| "a number or a pair of them"),
        (_, Content::Vector) => vectors().or_else(|_| numbers()).map_err(|_| "a list of pairs of numbers"),
        _ => numbers()
            .or_else(|_| vectors())
            .map_err(|_| if column.is_mask { "a list of truths" } else { "a list of numbers" }),
    }
}

/// A dictionary for each agent, or `None` if it is absent.
pub fn actions<'py>(py: Python<'py>, orders: &Orders) -> PyResult<Bound<'py, PyList>> {
    let of = |agent| {
        let Some(orders) = orders.of(agent) else { return Ok(None) };
        let actions = PyDict::new(py);
        for (name, order) in orders {
            match order {
                Order::Number(number) => actions.set_item(name, number),
                Order::Vector([x, y]) => actions.set_item(name, (x, y)),
                Order::Truth(truth) => actions.set_item(name, truth),
                Order::Name(option) => actions.set_item(name, option),
                Order::Place(place) => actions.set_item(name, place),
            }?;
        }
        Ok(Some(actions))
    };
    PyList::new(py, (0..orders.layout().spec.agents).map(of).collect::<PyResult<Vec<_>>>()?)
}

/// Takes a dictionary of numbers.
pub fn metrics(metrics: &Bound<PyAny>) -> Result<Vec<(String, f64)>> {
    let metric = |(name, value): (Bound<PyAny>, Bound<PyAny>)| {
        let name = name.to_string();
        let number =
            value.extract().map_err(|_| misfit(&format!("the metric {}", quoted(&name)), &value, "a number"))?;
        Ok((name, number))
    };
    metrics.cast::<PyDict>().map_err(|_| misfit("the metrics", metrics, "a dict"))?.iter().map(metric).collect()
}
