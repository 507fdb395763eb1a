//! The rules of one episode: pogema's soft collisions, its goals and its scores.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::features::FleetMap;
use super::goals::{GoalSampler, Trips};
use super::graph::{GridGraph, WAIT};

/// What happens when an agent reaches its goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// The agent scores, and gets its next goal at once.
    Lifelong,
    /// Nothing, until all are on their goals together.
    #[serde(alias = "oneshot", alias = "one_shot")]
    OneShot,
}

/// The counts of an episode so far.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// The steps that were run.
    pub steps: u32,
    /// The goals that were reached or, in a one-shot episode, the agents that are on theirs.
    pub goals: u64,
    /// The moves that became waits.
    pub blocked: u64,
    /// One-shot: the sum of the agents' costs.
    pub cost: u64,
    /// One-shot: the largest of them.
    pub makespan: u32,
}

const NOBODY: u32 = u32::MAX;

/// One episode, stepped by the caller's actions.
#[derive(Clone, Debug)]
pub struct Simulator {
    map: Arc<FleetMap>,
    mode: Mode,
    limit: u32,
    sampler: GoalSampler,
    cells: Vec<u32>,
    goals: Vec<u32>,
    arrived: Vec<bool>,
    /// The step in which each agent came to its goal, or 0 while it is away.
    arrivals: Vec<u32>,
    /// For each cell, who is there and who is about to enter it.
    occupants: Vec<u32>,
    entrants: Vec<u32>,
    targets: Vec<u32>,
    waiting: Vec<u32>,
    steps: u32,
    reached: u64,
    blocked: u64,
}

impl Simulator {
    pub(super) fn new(map: Arc<FleetMap>, mode: Mode, limit: u32, sampler: GoalSampler, trips: &Trips) -> Self {
        let (cells, goals): (Vec<u32>, _) = trips.iter().map(|&[start, goal]| (start, goal)).unzip();
        let entrants = vec![NOBODY; map.graph.area()];
        let mut occupants = entrants.clone();
        (0..).zip(&cells).for_each(|(agent, &cell)| occupants[cell as usize] = agent);
        Self {
            arrived: vec![false; cells.len()],
            arrivals: vec![0; cells.len()],
            targets: cells.clone(),
            waiting: Vec::new(),
            steps: 0,
            reached: 0,
            blocked: 0,
            map,
            mode,
            limit,
            sampler,
            cells,
            goals,
            occupants,
            entrants,
        }
    }

    /// The map, as a [`Planner`](super::Planner) takes it.
    pub fn map(&self) -> &Arc<FleetMap> {
        &self.map
    }

    /// The graph of the map.
    pub fn graph(&self) -> &GridGraph {
        &self.map.graph
    }

    /// Where each agent is.
    pub fn cells(&self) -> &[u32] {
        &self.cells
    }

    /// Where each agent must go.
    pub fn goals(&self) -> &[u32] {
        &self.goals
    }

    /// Whether each agent ended the last step on the goal that it had.
    pub fn arrived(&self) -> &[bool] {
        &self.arrived
    }

    /// Whether this is a one-shot episode with all agents on their goals.
    pub fn is_solved(&self) -> bool {
        self.mode == Mode::OneShot && !self.arrived.contains(&false)
    }

    /// Whether the episode is solved or has run all of its steps.
    pub fn is_over(&self) -> bool {
        self.steps >= self.limit || self.is_solved()
    }

    /// Runs a step. There must be one of the [`MOVES`](super::MOVES) for each agent.
    pub fn step(&mut self, actions: &[u8]) {
        assert_eq!(actions.len(), self.cells.len(), "there must be an action for each agent");
        self.settle(actions);
        self.cells.iter().for_each(|&cell| self.occupants[cell as usize] = NOBODY);
        self.steps += 1;
        for (agent, (&target, &action)) in self.targets.iter().zip(actions).enumerate() {
            self.blocked += u64::from((usize::from(action) != WAIT) & (target == self.cells[agent]));
            (self.occupants[target as usize], self.entrants[target as usize]) = (agent as u32, NOBODY);
            self.cells[agent] = target;
            self.arrived[agent] = target == self.goals[agent];
            if self.arrived[agent] && self.mode == Mode::Lifelong {
                self.reached += 1;
                self.goals[agent] = self.sampler.next(&self.map.graph, agent, target);
            }
        }
        if self.mode == Mode::OneShot {
            // An agent that leaves its goal in the very last step keeps its time of arrival.
            let is_last = self.is_over();
            for (arrival, &arrived) in self.arrivals.iter_mut().zip(&self.arrived) {
                *arrival = match *arrival {
                    _ if !arrived && !is_last => 0,
                    0 => self.steps,
                    earlier => earlier,
                };
            }
        }
    }

    /// Works out the cell in which each agent ends the step.
    fn settle(&mut self, actions: &[u8]) {
        let Self { map, cells, targets, occupants, entrants, waiting, .. } = self;
        for ((target, &cell), &action) in targets.iter_mut().zip(&*cells).zip(actions) {
            *target = map.graph.neighbours[cell as usize][usize::from(action)];
        }
        for (agent, (&cell, &target)) in (0..).zip(cells.iter().zip(&*targets)) {
            // An agent that waits or meets a wall swaps with itself.
            let swaps = targets.get(occupants[target as usize] as usize) == Some(&cell);
            if swaps || entrants[target as usize] != NOBODY {
                waiting.push(agent);
            } else {
                entrants[target as usize] = agent;
            }
        }
        while let Some(agent) = waiting.pop() {
            let cell = cells[agent as usize];
            targets[agent as usize] = cell;
            waiting
                .extend(Some(std::mem::replace(&mut entrants[cell as usize], NOBODY)).filter(|&other| other != NOBODY));
        }
    }

    /// The counts so far. The one-shot costs are final once the episode is over.
    pub fn score(&self) -> Score {
        let home = self.arrived.iter().filter(|&&arrived| arrived).count() as u64;
        Score {
            steps: self.steps,
            goals: if self.mode == Mode::Lifelong { self.reached } else { home },
            blocked: self.blocked,
            cost: self.arrivals.iter().copied().map(u64::from).sum(),
            makespan: self.arrivals.iter().copied().max().unwrap_or(0),
        }
    }
}
