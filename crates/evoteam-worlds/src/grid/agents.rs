//! The agents of a batch of episodes, and the order of their turns.

use std::sync::Arc;

use evoteam_core::arena::Turn;
use evoteam_core::lanes::{Ints, Lanes, Mask, Vec2};
use evoteam_core::luck::Luck;
use evoteam_core::program::{Code, TeamCode, Value};
use evoteam_core::trace::{Frame, Look, Shape};

use super::floor::WINDOW_RADIUS;
use super::radios::Radios;
use super::ranking::Ranking;
use super::step_luck::StepLuck;
use super::vocabulary::{LAST, OTHER};
use super::{Addressing, Cells, Floors, GridAgent, GridBatch, GridSettings, Map, ints};

/// The agents of a batch of episodes.
pub struct GridAgents<L: Lanes, T> {
    /// The instruction set.
    pub lanes: L,
    /// The lanes that hold an episode.
    pub used: Mask,
    /// The step that is being taken, from 1.
    pub step: usize,
    /// The agent whose turn it is.
    pub me: usize,
    /// Every agent.
    pub all: Vec<GridAgent<L, T>>,
    /// The walls.
    pub floors: Floors<L>,
    /// The map of each lane in use.
    pub maps: Vec<Arc<Map>>,
    /// The settings that all grid worlds have.
    pub settings: GridSettings,
    /// The step limit.
    pub steps: usize,
    /// The steps that a message is under way.
    pub delay: usize,
    /// Whether the metric `messages` is wanted.
    pub counts_messages: bool,
    pub(super) messages: Ints<L>,
    pub(super) radios: Option<Radios<L>>,
    latest_step: usize,
    pub(super) radius2: f32,
    /// For how many steps an agent's window of walls stays valid.
    window_life: usize,
    /// The step in which windows are next looked up.
    window_expiry: usize,
    pub(super) ranking: Ranking<L>,
    pub(super) addresses: Vec<Mask>,
    pub(super) step_luck: StepLuck<L>,
}

impl<L: Lanes, T> GridAgents<L, T> {
    /// The agents of a batch. They can test for walls up to `wall_reach` cells from where they stand.
    pub fn new(batch: &GridBatch<L>, wall_reach: usize, own: impl Fn(usize, &[Arc<Map>]) -> T) -> Self {
        let GridBatch { lanes, grid, episodes, options, .. } = *batch;
        let maps: Vec<_> = episodes.iter().map(|episode| grid.maps.map(episode)).collect();
        let count = maps[0].starts.len();
        let settings = &grid.settings;
        let floors = Floors::new(lanes, &maps.iter().map(|map| &map.floor).collect::<Vec<_>>());
        let agent = |agent: usize| {
            let start = Cells::collect(lanes, maps.iter().map(|map| map.starts[agent]));
            let last = Value::splat(lanes, Vec2::default());
            let window = floors.window(start);
            GridAgent { cell: start, start, own: own(agent, &maps), window, last, ranks: false, remembers: false }
        };
        let luck = Luck::new(ints(lanes, episodes.iter().map(|episode| episode.seed.cast_signed())));
        Self {
            lanes,
            used: Mask::first(episodes.len()),
            step: 0,
            me: 0,
            all: (0..count).map(agent).collect(),
            floors,
            maps,
            settings: settings.clone(),
            steps: grid.steps(&episodes[0]),
            latest_step: 0,
            delay: grid.channel.delay as usize,
            counts_messages: options.costly_metrics,
            messages: Ints::splat(lanes, 0),
            radios: Radios::new(lanes, grid.channel, count, episodes, options),
            radius2: settings.radius as f32 * settings.radius as f32,
            window_life: WINDOW_RADIUS + 1 - wall_reach,
            window_expiry: 0,
            ranking: Ranking::new(lanes, count),
            addresses: vec![Mask::NONE; count],
            step_luck: StepLuck::new(luck, count + 1),
        }
    }

    /// Puts the agents back on their starts, to run this code. The index of a post or an effect must be an address.
    #[inline(always)]
    pub fn reset(&mut self, team: &TeamCode) {
        (self.step, self.latest_step, self.me, self.window_expiry) = (0, 0, self.all.len() - 1, 1);
        (self.ranking.reach, self.messages) = (0, Ints::splat(self.lanes, 0));
        if let Some(radios) = &mut self.radios {
            radios.reset();
        }
        let ranked = self.settings.addressing == Addressing::Nearness;
        let luck = self.step_luck.episode.of(0);
        for (number, agent) in self.all.iter_mut().enumerate() {
            let reach = if ranked { furthest_address(team.of(number, 0)) } else { 0 };
            self.ranking.reach = self.ranking.reach.max(reach);
            agent.ranks = reach > 0;
            agent.remembers = team.of(number, 0).sensors().iter().any(|sensor| sensor.kind == LAST);
            agent.cell = agent.start;
            agent.last = luck.of(number).vector();
        }
    }

    /// The agent whose turn it is.
    #[inline(always)]
    pub fn current(&self) -> &GridAgent<L, T> {
        &self.all[self.me]
    }

    /// The agent whose turn it is.
    #[inline(always)]
    pub fn current_mut(&mut self) -> &mut GridAgent<L, T> {
        &mut self.all[self.me]
    }

    /// The step of the latest turn that was taken.
    pub fn latest_step(&self) -> usize {
        self.latest_step
    }

    /// Whether the turn that has just ended was the last of its step.
    #[inline(always)]
    pub fn step_is_over(&self) -> bool {
        self.me + 1 == self.all.len()
    }

    /// Passes the turn to the next agent, and after the last to the first of the next step, if there is one.
    #[inline(always)]
    pub fn pass(&mut self) -> Option<()> {
        if !self.step_is_over() {
            self.me += 1;
            return Some(());
        }
        if self.step == self.steps {
            return None;
        }
        (self.step, self.me) = (self.step + 1, 0);
        self.step_luck.start_step(self.step);
        if self.step == self.window_expiry {
            self.window_expiry += self.window_life;
            for agent in &mut self.all {
                self.floors.move_window(&mut agent.window, agent.cell);
            }
        }
        Some(())
    }

    /// Lets the agent take the turn that was passed to it, in these lanes.
    #[inline(always)]
    pub fn start_turn(&mut self, lanes: Mask) -> Turn {
        self.latest_step = self.step;
        if self.current().ranks {
            self.ranking.update(&self.all, self.me);
        }
        if let Some(radios) = &mut self.radios {
            radios.start_turn();
        }
        Turn { agent: self.me, output: 0, lanes }
    }

    /// The next turn in a world where all agents take turns for as long as their episode is `running`.
    #[inline(always)]
    pub fn next(&mut self, running: Mask) -> Option<Turn> {
        running.any().then_some(())?;
        self.pass()?;
        Some(self.start_turn(running))
    }

    /// Iba's fitness: for goals that were reached, and then for the step in which all were, or else for progress.
    #[inline(always)]
    pub fn fitness(&self, reached: f64, done_in: Option<f64>, progress: f64) -> f64 {
        let GridSettings { bonus, speed_bonus, progress_bonus, .. } = self.settings;
        bonus * reached
            + done_in.map_or(progress_bonus * progress, |step| speed_bonus * (self.steps as f64 + 1.0 - step))
    }

    /// A frame of the first lane: the world's own shapes, with the agents drawn over them.
    pub fn frame(&mut self, mut shapes: Vec<Shape>) -> Frame {
        for (number, agent) in self.all.iter().enumerate() {
            shapes.push(agent.cell.get(0).shape(Look::Agent).of(number).labelled(number));
        }
        let messages = self.radios.as_mut().map(Radios::take_log).unwrap_or_default();
        Frame { step: self.latest_step as u32, shapes, messages, turns: Vec::new() }
    }
}

fn furthest_address(code: &Code) -> usize {
    let sensed = code.sensors().iter().map(|sensor| if sensor.kind == OTHER { sensor.index } else { 0 });
    sensed.fold(code.highest_index(), u16::max).into()
}
