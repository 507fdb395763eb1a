//! The agents' part of a step in a batch of episodes: their messages, their programs and their actions.

use std::sync::Arc;

use evoteam_core::error::unknown;
use evoteam_core::trace::{Frame, Shape};
use evoteam_core::{Error, Result, RunOptions};

use crate::declaration::Content;
use crate::dots::dot;
use crate::kernel::{Assignment, Kernel, kernel};
use crate::layout::Layout;
use crate::network::{Heard, Network};
use crate::plan::Plan;
use crate::scene::Scene;
use crate::schema::{POSITION, PRESENT};
use crate::state::{BatchState, IDLE};

/// The agents of a batch of episodes. In each step they [decide](Self::decide) on what they observe, and then hold
/// their actions, in the order `(episode, agent)`. An agent that took no turn has 0 for each.
pub struct AgentBatch {
    layout: Arc<Layout>,
    plans: Vec<Assignment>,
    kernel: Box<dyn Kernel>,
    state: BatchState,
    step: u32,
    /// Whether any row has been without a role.
    has_idle_rows: bool,
    /// The agents of the first episode at their last positions, if it is recorded.
    dots: Vec<Shape>,
    /// If it is recorded, the first episode as it was before the latest turns.
    frame: Option<Frame>,
}

impl AgentBatch {
    /// Starts an episode for each plan, with the seed of its luck.
    pub fn new(layout: &Arc<Layout>, episodes: &[(&Arc<Plan>, u32)], options: RunOptions) -> Self {
        let mut state = BatchState::new(layout, episodes.iter().map(|&(_, seed)| seed), options.record);
        let mut plans: Vec<Assignment> = Vec::new();
        for run in episodes.chunk_by(|a, b| Arc::ptr_eq(a.0, b.0)) {
            let (plan, start) = (run[0].0, plans.last().map_or(0, |(_, before)| before.end));
            if plan.sends() {
                let network = Network::new(layout, &plan.strategy, options.record);
                for (episode, &(_, seed)) in (start..).zip(run) {
                    state.networks[episode] = Some(Box::new(network.start(episode, seed)));
                }
            }
            plans.push((plan.clone(), start..start + run.len()));
        }
        let rows = plans.iter().map(|(_, episodes)| episodes.len() * layout.agents()).max().unwrap_or(1);
        let kernel = kernel(options.level, rows, layout);
        Self {
            layout: layout.clone(),
            plans,
            kernel,
            state,
            step: 0,
            has_idle_rows: false,
            dots: Vec::new(),
            frame: None,
        }
    }

    /// The declaration.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The step that was last decided, counted from 1.
    pub fn step(&self) -> u32 {
        self.step
    }

    /// Takes the next step in the episodes that are `running`. It reads the values of each
    /// [column](crate::Schema::columns) where they lie; one that is left out is empty.
    pub fn decide(&mut self, columns: &[&[f32]], running: &[bool]) -> Result<()> {
        let layout = self.layout.clone();
        let scene = Scene { layout: &layout, columns, step: self.step + 1 };
        scene.check_lengths(self.state.rows())?;
        self.assign_roles(scene, running);
        let gaps = self.kernel.gaps(scene);
        scene.check(&self.state.roles[..self.state.rows()], &gaps)?;
        if self.state.records.is_some() {
            let present = (0..layout.agents()).filter(|&agent| scene.is_present(agent));
            self.dots =
                present.filter_map(|agent| scene.get(POSITION, agent).map(|at| dot(agent, at.x, at.y))).collect();
            self.frame = Some(self.take_frame());
        }
        self.step += 1;

        for (network, &is_running) in self.state.networks.iter_mut().zip(running) {
            match network {
                Some(network) if is_running => network.exchange(scene, &mut self.state.hearsay),
                Some(network) => network.heard.clear(),
                None => {}
            }
        }
        self.kernel.take_turns(scene, &gaps, &self.plans, &mut self.state);
        self.post_commands(scene);
        Ok(())
    }

    /// Notes who takes part in this step.
    fn assign_roles(&mut self, scene: Scene, running: &[bool]) {
        self.has_idle_rows |= !scene.columns[PRESENT].is_empty() || running.contains(&false);
        if !self.has_idle_rows {
            return;
        }
        let (roles, agents) = (&self.layout.facts.agents, self.state.agents);
        for (episode, (own, &is_running)) in self.state.roles.chunks_exact_mut(agents).zip(running).enumerate() {
            for ((own, &role), row) in own.iter_mut().zip(roles).zip(episode * agents..) {
                *own = if is_running && scene.is_present(row) { role as i32 } else { IDLE };
            }
        }
        self.state.actions.iter_mut().for_each(|column| column.fill(0.0));
    }

    /// Sends the commands in the order of their senders, whatever lanes those had.
    fn post_commands(&mut self, scene: Scene) {
        let BatchState { commands, networks, agents, .. } = &mut self.state;
        commands.sort_by_key(|&(sender, ..)| sender);
        for own in commands.chunk_by(|a, b| a.0 == b.0) {
            let network = networks[own[0].0 / *agents].as_mut().expect("a plan that sends has a network");
            network.post(scene, own[0].0 % *agents, own.iter().map(|&(_, rank, value)| (rank, value)));
        }
        commands.clear();
    }

    /// The values of the [action](crate::Schema::actions) with this index, with two numbers for each vector.
    pub fn action(&self, index: usize) -> &[f32] {
        &self.state.actions[index][..self.state.rows() * self.layout.actions[index].parts()]
    }

    /// An action that is no vector. A choice is the index of its option, and yes or no is 1 or 0.
    pub fn numbers(&self, name: &str) -> Result<&[f32]> {
        self.named(name, false)
    }

    /// An action that is a vector.
    pub fn vectors(&self, name: &str) -> Result<&[[f32; 2]]> {
        Ok(self.named(name, true)?.as_chunks().0)
    }

    fn named(&self, name: &str, is_vector: bool) -> Result<&[f32]> {
        match self.layout.actions.get_full(name) {
            Some((index, _, &content)) if (content == Content::Vector) == is_vector => Ok(self.action(index)),
            Some(_) => {
                Err(Error::Failure(format!("the action `{name}` is {} vector", if is_vector { "no" } else { "a" })))
            }
            None => Err(Error::Failure(unknown("action", name, self.layout.actions.keys()))),
        }
    }

    /// The facts that have arrived in this step of an episode.
    pub fn heard(&self, episode: usize) -> &[Heard] {
        self.state.networks[episode].as_ref().map_or(&[], |network| &network.heard)
    }

    /// Whether an agent took part in this step.
    pub fn is_present(&self, episode: usize, agent: usize) -> bool {
        self.state.roles[episode * self.state.agents + agent] != IDLE
    }

    /// An episode's messages, steps and turns.
    pub(crate) fn counts(&self, episode: usize) -> [u64; 3] {
        let turns = &self.state.turns[episode * self.state.agents..];
        let turns = self.layout.roles.iter().map(|role| {
            role.outputs.len() as u64 * turns[role.agents.clone()].iter().map(|&steps| steps as u64).sum::<u64>()
        });
        [self.state.networks[episode].as_ref().map_or(0, |network| network.messages), self.step.into(), turns.sum()]
    }

    /// The first episode as it was when its agents last observed it, or if that has been taken, after their turns.
    /// Without `shapes`, it shows the agents' positions.
    pub(crate) fn frame(&mut self, shapes: Vec<Shape>) -> Frame {
        let frame = self.frame.take().unwrap_or_else(|| self.take_frame());
        if shapes.is_empty() { frame } else { Frame { shapes, ..frame } }
    }

    fn take_frame(&mut self) -> Frame {
        let turns = self.state.records.as_mut().map(std::mem::take).unwrap_or_default();
        let messages = self.state.networks[0].as_mut().map(|network| network.take_log()).unwrap_or_default();
        Frame { step: self.step, shapes: self.dots.clone(), messages, turns }
    }
}
