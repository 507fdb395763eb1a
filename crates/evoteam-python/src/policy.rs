//! Teams at work outside the engine.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use evoteam::core::RunOptions;
use evoteam::core::Source;
use evoteam::core::comm::Channel;
use evoteam::core::lanes::{Mask, Scalar, SimdLevel, Vec2};
use evoteam::core::program::{Compiler, Host, Interpreter, Output, Port, Semantics, Team, TeamCode, Type, Value};
use evoteam::core::settings::Document;
use evoteam::core::sim::{AgentBatch, Layout, Orders, Plan, Report, Table};
use evoteam::{Design, Error, Result};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::caller::to_python;
use crate::setup::{Setup, Written};
use crate::worlds::{actions, fill_in};

/// All agents of a world that a user has declared, with their messages, through one episode.
#[pyclass(name = "AgentBatch", module = "evoteam._native")]
pub struct PyAgentBatch {
    layout: Arc<Layout>,
    plan: Arc<Plan>,
    seed: u32,
    agents: AgentBatch,
}

const ONE_ROW: RunOptions = RunOptions { level: SimdLevel::SCALAR, costly_metrics: true, record: false };

#[pymethods]
impl PyAgentBatch {
    /// The seed is that of a courier. `counts` gives each role another number of agents than the world declares.
    #[new]
    fn new(setup: &Setup, design: Written, seed: Option<u32>, counts: Option<Vec<usize>>) -> PyResult<Self> {
        let open = || {
            let (mut layout, mut design) = (Layout::read(&mut setup.document()?)?, setup.read(&design)?);
            if let Some(counts) = counts {
                (layout, design) = resized(&layout, design, &counts)?;
            }
            if seed.is_none() {
                layout.channel = Channel::default();
            }
            let plan = Plan::new(&layout, &design, &mut Compiler::default(), false)?;
            let (layout, seed) = (Arc::new(layout), seed.unwrap_or(0));
            Ok(Self { agents: AgentBatch::new(&layout, &[(&plan, seed)], ONE_ROW), layout, plan, seed })
        };
        to_python(open())
    }

    /// How many agents each role has.
    #[getter]
    fn counts(&self) -> Vec<usize> {
        self.layout.roles.iter().map(|role| role.agents.len()).collect()
    }

    /// Starts the episode afresh.
    fn reset(&mut self) {
        self.agents = AgentBatch::new(&self.layout, &[(&self.plan, self.seed)], ONE_ROW);
    }

    fn decide<'py>(&mut self, observations: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        let mut table = Table::new(&self.layout, 1);
        let filled = fill_in(&mut Report::new(&mut table, 0), observations);
        // Here the observations are the caller's own input.
        to_python(
            filled
                .and_then(|()| self.agents.decide(&table.columns(), &[true]))
                .map_err(|error| Error::Input(error.to_string())),
        )?;
        actions(observations.py(), &Orders::new(&self.agents, 0))
    }
}

/// A world with other numbers of agents, and the design that says there what `design` says in `layout`.
fn resized(layout: &Layout, design: Design, counts: &[usize]) -> Result<(Layout, Design)> {
    let mut programs = design.team().programs.clone();
    programs.dedup();
    if programs.len() > 1 {
        let (own, wanted) = (layout.spec.agents, counts.iter().sum::<usize>());
        return Err(Error::Input(format!(
            "each of this team's {own} agents has a program of its own, so it cannot act for {wanted}"
        )));
    }
    let design = design.map_team(|_| Team { programs });
    let mut declaration = layout.declaration.clone();
    declaration.roles.values_mut().zip(counts).for_each(|(role, &count)| role.count = count);
    declaration.baselines.clear();
    let mut resized = Layout::own(&declaration, &mut Document::parse(Source::new("the world", ""), Path::new(""))?)?;
    resized.channel = layout.channel;
    // Only its text means the same at any size: there a strategy sends "to all", and primitives have names.
    let design = Design::parse(&Source::new("the design", &design.text(&layout.spec)), &resized.spec)?;
    Ok((resized, design))
}

/// The programs of a team in a built-in world, one turn at a time, where nobody hears or answers a message.
#[pyclass(frozen, module = "evoteam._native")]
pub struct Programs {
    code: TeamCode,
    agents: usize,
    outputs: Vec<Output>,
    /// The name of each sensor in lower case.
    sensors: HashMap<Port, String>,
}

#[pymethods]
impl Programs {
    #[new]
    fn new(setup: &Setup, design: Written) -> PyResult<Self> {
        let (spec, design) = (setup.experiment.spec(), to_python(setup.read(&design))?);
        let team = design.required_team().map_err(|_| Error::Input("only programs can be called".to_owned()));
        let (team, vocabulary) = (to_python(team)?, &spec.vocabulary);
        let sensors = vocabulary.primitives().iter().filter_map(|primitive| match primitive.semantics {
            Semantics::Sense(sensor) => Some((sensor.port, primitive.name.to_lowercase())),
            _ => None,
        });
        let (code, outputs) = (Compiler::default().compile(team, vocabulary, false), vocabulary.outputs().to_vec());
        Ok(Self { code, agents: spec.agents, outputs, sensors: sensors.collect() })
    }

    /// The value of each tree. Sensors have names in lower case, and a number is the first of its pair.
    fn decide<'py>(
        &self,
        py: Python<'py>,
        agent: usize,
        sensors: HashMap<String, [f32; 2]>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let values = PyDict::new(py);
        for (place, output) in self.outputs.iter().enumerate() {
            let Vec2 { x, y } = to_python(self.value(agent, place, &sensors))?;
            let value = if output.gives == Type::Vector { (x, y).into_py_any(py) } else { x.into_py_any(py) };
            values.set_item(&output.name, value?)?;
        }
        Ok(values)
    }
}

impl Programs {
    fn value(&self, agent: usize, output: usize, sensors: &HashMap<String, [f32; 2]>) -> Result<Vec2<f32>> {
        if agent >= self.agents {
            return Err(Error::Input(format!("there is no agent {agent}: the last is {}", self.agents - 1)));
        }
        let (code, mut interpreter) = (self.code.of(agent, output), Interpreter::new(Scalar::new()));
        let mut given = Given { names: &self.sensors, values: sensors, missing: None };
        interpreter.run(code, Mask::first(1), &mut given);
        match given.missing {
            Some(name) => Err(Error::Input(format!("the program reads the sensor `{name}`, which was not given"))),
            None => Ok(interpreter.output(code).get(0)),
        }
    }
}

struct Given<'a> {
    names: &'a HashMap<Port, String>,
    values: &'a HashMap<String, [f32; 2]>,
    missing: Option<&'a str>,
}

impl Host<Scalar> for Given<'_> {
    fn sense(&mut self, sensor: Port, out: &mut Value<Scalar>) {
        let name = self.names.get(&sensor).map_or("", String::as_str);
        match self.values.get(name) {
            Some(&[x, y]) => out.set(0, Vec2 { x, y }),
            None => self.missing = Some(name),
        }
    }
}
