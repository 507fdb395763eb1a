//! The fleet world's simulator and planner, in rows and columns.

use std::collections::HashSet;
use std::sync::Arc;

use evoteam::core::Episode;
use evoteam::core::lanes::SimdLevel;
use evoteam::core::{RunOptions, Stage};
use evoteam::worlds::fleet::{Fleet, FleetMap, GridGraph, MAX_AGENTS, MOVES, Planner, Position, Simulator};
use evoteam::worlds::grid::Floor;
use evoteam::{Error, Result};
use pyo3::prelude::*;

use crate::caller::to_python;
use crate::setup::{Setup, Written};

fn fleet(setup: &Setup) -> Result<&Fleet> {
    let fleet = (setup.experiment.world() as &dyn std::any::Any).downcast_ref();
    fleet.ok_or_else(|| Error::Input("this needs an experiment in the fleet world".to_owned()))
}

fn refuse<T>(message: String) -> PyResult<T> {
    to_python(Err(Error::Input(message)))
}

/// An episode that takes actions.
#[pyclass(module = "evoteam._native")]
pub struct FleetSimulator {
    setup: Py<Setup>,
    simulator: Simulator,
}

#[pymethods]
impl FleetSimulator {
    /// `map` counts round the training maps, or the test maps.
    #[new]
    fn new(setup: Py<Setup>, test: bool, map: u32, seed: u32) -> PyResult<Self> {
        let maps = setup.get().experiment.spec().maps_of(if test { Stage::Test } else { Stage::Training });
        let episode = Episode { map: maps.start + map % maps.len() as u32, layout: seed, seed };
        Ok(Self { simulator: to_python(fleet(setup.get()))?.simulator(&episode), setup })
    }

    /// The most agents in an episode of its experiment.
    fn most_agents(&self) -> usize {
        self.setup.get().experiment.spec().agents
    }

    fn walls(&self) -> Vec<Vec<bool>> {
        let (graph, [rows, columns]) = (self.simulator.graph(), self.simulator.graph().size());
        (0..rows).map(|row| (0..columns).map(|column| graph.cell([row, column]).is_none()).collect()).collect()
    }

    /// Where the agents are, and where their goals are.
    fn positions(&self) -> [Vec<Position>; 2] {
        let position = |&cell: &u32| self.simulator.graph().position(cell);
        [self.simulator.cells(), self.simulator.goals()].map(|cells| cells.iter().map(position).collect())
    }

    /// Runs a step. Gives who ended it on its goal, whether the episode is solved, and whether it is over.
    fn step(&mut self, actions: Vec<u8>) -> PyResult<(Vec<bool>, bool, bool)> {
        let simulator = &mut self.simulator;
        if actions.len() != simulator.cells().len() || actions.iter().any(|&action| usize::from(action) >= MOVES.len())
        {
            return refuse(format!(
                "a step takes an action from 0 to 4 for each of {} agents",
                simulator.cells().len()
            ));
        }
        simulator.step(&actions);
        Ok((simulator.arrived().to_vec(), simulator.is_solved(), simulator.is_over()))
    }

    /// The metrics of the episode, but for `messages`, which only a planner knows.
    fn metrics(&self) -> PyResult<Vec<(String, f64)>> {
        let setup = self.setup.get();
        let names = setup.experiment.spec().metrics.iter().map(|metric| metric.name.clone());
        Ok(names
            .zip(to_python(fleet(setup))?.measure(&self.simulator, 0))
            .filter(|(name, _)| name != "messages")
            .collect())
    }
}

/// A team that gives actions.
#[pyclass(module = "evoteam._native")]
pub struct FleetPlanner {
    map: Arc<FleetMap>,
    agents: usize,
    planner: Planner,
}

#[pymethods]
impl FleetPlanner {
    #[new]
    fn new(setup: &Setup, design: Written, walls: Vec<Vec<bool>>, agents: usize, seed: u32) -> PyResult<Self> {
        let (rows, columns) = (walls.len(), walls.first().map_or(0, Vec::len));
        if columns == 0 || walls.iter().any(|row| row.len() != columns) {
            return refuse("the walls must be rows of one length".to_owned());
        } else if let Some(fault) = Floor::too_large(columns, rows) {
            return refuse(fault);
        }
        let graph = GridGraph::from_fn(rows, columns, |[row, column]| !walls[row][column]);
        if !(1..=MAX_AGENTS.min(graph.area())).contains(&agents) {
            return refuse(format!("this map takes from 1 to {} agents, not {agents}", MAX_AGENTS.min(graph.area())));
        }
        let options = RunOptions { level: to_python(SimdLevel::from_env())?, costly_metrics: true, record: false };
        let program = to_python(setup.read(&design).and_then(|design| fleet(setup)?.program(&design, options)))?;
        let map = Arc::new(FleetMap::from(graph));
        Ok(Self { planner: Planner::new(program, map.clone(), agents, seed), map, agents })
    }

    /// An action for each agent.
    fn plan(&mut self, py: Python, positions: Vec<[isize; 2]>, goals: Vec<[isize; 2]>) -> PyResult<Vec<u8>> {
        let (cells, goals) = (self.cells("position", &positions)?, self.cells("goal", &goals)?);
        let mut taken = HashSet::new();
        if let Some(agent) = cells.iter().position(|&cell| !taken.insert(cell)) {
            return refuse(format!("agent {agent} is at {:?}, where another agent is", positions[agent]));
        }
        Ok(py.detach(|| self.planner.plan(&cells, &goals).to_vec()))
    }

    /// How many broadcasts there have been.
    fn messages(&self) -> u64 {
        self.planner.messages()
    }
}

impl FleetPlanner {
    fn cells(&self, what: &str, positions: &[[isize; 2]]) -> PyResult<Vec<u32>> {
        if positions.len() != self.agents {
            return refuse(format!(
                "there must be a {what} for each of {} agents, not {}",
                self.agents,
                positions.len()
            ));
        }
        let cell =
            |(agent, position): (usize, &[isize; 2])| match self.map.graph.cell(position.map(isize::cast_unsigned)) {
                Some(cell) => Ok(cell),
                None => refuse(format!("the {what} of agent {agent}, {position:?}, is a wall or lies outside the map")),
            };
        positions.iter().enumerate().map(cell).collect()
    }
}
