//! The agents of a grid world in lanes: whose turn it is, where they stand, what they sense of each other and how
//! they move.

use std::sync::Arc;

use evoteam_core::Episode;
use evoteam_core::RunOptions;
use evoteam_core::arena::Turn;
use evoteam_core::lanes::{Bools, Ints, Lanes, Mask, Vec2};
use evoteam_core::luck::Luck;
use evoteam_core::program::{Code, Port, TeamCode, Value};
use evoteam_core::trace::{Frame, Look, Shape};

use super::floor::{Floors, WINDOW_RADIUS, Window};
use super::radio::Radios;
use super::senses::{LAST, OTHER, RAND};
use super::{Addressing, Cell, Cells, Grid, GridSettings, Map, ints};

/// About as many draws of luck as stay in the cache from one team to the next.
const KEPT_LUCKS: usize = 1024;

/// An agent, with whatever else its world keeps about it.
pub struct Agent<L: Lanes, T> {
    /// Where it stands.
    pub cell: Cells<L>,
    /// Where it started.
    pub start: Cells<L>,
    /// The world's own part.
    pub own: T,
    window: Window<L>,
    /// Its previous output, not yet tidied.
    last: Value<L>,
    /// Whether its program needs the others ranked.
    ranks: bool,
    /// Whether its program reads `last`.
    remembers: bool,
}

/// The agents of a batch of episodes.
pub struct Crowd<L: Lanes, T> {
    /// The instruction set.
    pub lanes: L,
    /// The lanes that hold an episode.
    pub used: Mask,
    /// The step that is being taken, from 1.
    pub step: usize,
    /// The agent whose turn it is.
    pub me: usize,
    /// Every agent.
    pub agents: Vec<Agent<L, T>>,
    /// The walls.
    pub floors: Floors<L>,
    /// The map of each lane in use.
    pub maps: Vec<Arc<Map>>,
    /// What is set.
    pub settings: GridSettings,
    /// The most steps.
    pub steps: usize,
    /// The steps that a message is under way.
    pub delay: usize,
    /// Whether anybody asks how many messages there were.
    pub counts_messages: bool,
    pub(super) messages: Ints<L>,
    pub(super) radios: Option<Radios<L>>,
    latest_step: usize,
    radius2: f32,
    /// For how many steps a window serves.
    window_life: usize,
    /// The step in which windows are next looked up.
    window_expiry: usize,
    /// The others in order of nearness, as far as `reach` goes: the squared distance, and below it the number.
    nearest: Vec<Ints<L>>,
    number_bits: u32,
    /// The highest rank that any program uses.
    reach: usize,
    addresses: Vec<Mask>,
    episode_luck: Luck<L>,
    /// The luck of each agent and of whatever moves after them, step after step. All teams meet the same.
    lucks: Vec<Luck<L>>,
    kept_steps: usize,
    /// Where the luck of this step starts.
    first_luck: usize,
}

impl<L: Lanes, T> Crowd<L, T> {
    /// The agents of these episodes, which are all of one [shape](Grid::shape). They can ask about walls up to `arm`
    /// cells from where they stand.
    pub fn new(
        lanes: L,
        grid: &Grid,
        episodes: &[Episode],
        options: RunOptions,
        arm: usize,
        own: impl Fn(usize, &[Arc<Map>]) -> T,
    ) -> Self {
        let maps: Vec<_> = episodes.iter().map(|episode| grid.atlas.map(episode)).collect();
        let (count, settings) = (maps[0].starts.len(), &grid.settings);
        let floors = Floors::new(lanes, &maps.iter().map(|map| &map.floor).collect::<Vec<_>>());
        let agent = |agent: usize| {
            let start = Cells::collect(lanes, maps.iter().map(|map| map.starts[agent]));
            Agent {
                cell: start,
                start,
                own: own(agent, &maps),
                window: floors.window(start),
                last: Value::splat(lanes, Vec2::default()),
                ranks: false,
                remembers: false,
            }
        };
        let luck = Luck::new(ints(lanes, episodes.iter().map(|episode| episode.seed.cast_signed())));
        Self {
            lanes,
            used: Mask::first(episodes.len()),
            step: 0,
            me: 0,
            agents: (0..count).map(agent).collect(),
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
            window_life: WINDOW_RADIUS + 1 - arm,
            window_expiry: 0,
            nearest: vec![Ints::splat(lanes, 0); count],
            number_bits: count.next_power_of_two().ilog2(),
            reach: 0,
            addresses: vec![Mask::NONE; count],
            episode_luck: luck,
            lucks: Vec::new(),
            kept_steps: KEPT_LUCKS / (count + 1),
            first_luck: 0,
        }
    }

    /// Puts the agents back on their starts, to run this code. The index of a post or an effect must be an address.
    #[inline(always)]
    pub fn reset(&mut self, team: &TeamCode) {
        (self.step, self.latest_step, self.me, self.window_expiry) = (0, 0, self.agents.len() - 1, 1);
        (self.reach, self.messages) = (0, Ints::splat(self.lanes, 0));
        if let Some(radios) = &mut self.radios {
            radios.reset();
        }
        let (ranked, luck) = (self.settings.addressing == Addressing::Nearness, self.episode_luck.of(0));
        for (number, agent) in self.agents.iter_mut().enumerate() {
            let reach = if ranked { furthest_address(team.of(number, 0)) } else { 0 };
            self.reach = self.reach.max(reach);
            agent.ranks = reach > 0;
            agent.remembers = team.of(number, 0).sensors().iter().any(|sensor| sensor.kind == LAST);
            agent.cell = agent.start;
            agent.last = luck.of(number).vector();
        }
    }

    /// The agent whose turn it is.
    #[inline(always)]
    pub fn agent(&self) -> &Agent<L, T> {
        &self.agents[self.me]
    }

    /// The agent whose turn it is.
    #[inline(always)]
    pub fn agent_mut(&mut self) -> &mut Agent<L, T> {
        &mut self.agents[self.me]
    }

    /// The step of the latest turn that was taken.
    pub fn latest_step(&self) -> usize {
        self.latest_step
    }

    /// Whether the turn that has just ended was the last of its step.
    #[inline(always)]
    pub fn step_is_over(&self) -> bool {
        self.me + 1 == self.agents.len()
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
        self.draw_luck();
        if self.step == self.window_expiry {
            self.window_expiry += self.window_life;
            for agent in &mut self.agents {
                self.floors.move_window(&mut agent.window, agent.cell);
            }
        }
        Some(())
    }

    /// Finds the luck of this step. That of the first steps is kept for the next team, and the rest is drawn each time.
    #[inline(always)]
    fn draw_luck(&mut self) {
        let count = self.agents.len() + 1;
        self.first_luck = (self.step - 1).min(self.kept_steps) * count;
        if self.step > self.kept_steps {
            self.lucks.truncate(self.first_luck);
        }
        if self.lucks.len() == self.first_luck {
            let luck = self.episode_luck.of(self.step);
            for mover in 0..count {
                self.lucks.push(luck.of(mover));
            }
        }
    }

    /// Lets the agent take the turn that was passed to it, in these lanes.
    #[inline(always)]
    pub fn start_turn(&mut self, lanes: Mask) -> Turn {
        self.latest_step = self.step;
        self.look_around();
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

    /// Ranks the others by distance, ties to the lower number.
    #[inline(always)]
    fn look_around(&mut self) {
        if !self.agent().ranks {
            return;
        }
        // A few slots stay in registers if the compiler knows their number.
        match self.reach {
            1 => self.rank_few::<1>(),
            2 | 3 if self.agents.len() > 3 => self.rank_few::<3>(),
            reach => Self::rank(&self.agents, self.me, self.number_bits, &mut self.nearest[..reach]),
        }
    }

    #[inline(always)]
    fn rank_few<const SLOTS: usize>(&mut self) {
        let mut nearest = [self.nearest[0]; SLOTS];
        Self::rank(&self.agents, self.me, self.number_bits, &mut nearest);
        self.nearest[..SLOTS].copy_from_slice(&nearest);
    }

    /// The first agents fill the slots, and the rest sift through them. No branch depends on whose turn it is, so the
    /// processor predicts them all.
    #[inline(always)]
    fn rank(agents: &[Agent<L, T>], me: usize, number_bits: u32, nearest: &mut [Ints<L>]) {
        for other in 0..nearest.len() {
            nearest[other] = Self::sift(agents, me, other, number_bits, &mut nearest[..other]);
        }
        for other in nearest.len()..agents.len() - 1 {
            Self::sift(agents, me, other, number_bits, nearest);
        }
    }

    /// Puts the `other`-th of the other agents in its place among some slots, and gives the key that falls off their end.
    #[inline(always)]
    fn sift(agents: &[Agent<L, T>], me: usize, other: usize, number_bits: u32, slots: &mut [Ints<L>]) -> Ints<L> {
        let number = other + usize::from(other >= me);
        let mut key = (agents[number].cell - agents[me].cell).length2() << number_bits | number as i32;
        for slot in slots {
            (*slot, key) = (slot.min(key), slot.max(key));
        }
        key
    }

    /// For each address, those of `lanes` in which it means the agent `number`. `None` if there are none at all.
    #[inline(always)]
    pub fn addresses_of(&mut self, number: usize, lanes: Mask) -> Option<&[Mask]> {
        if !lanes.any() {
            return None;
        }
        if self.settings.addressing == Addressing::Number {
            self.addresses.fill(Mask::NONE);
            self.addresses[number] = lanes;
            return Some(&self.addresses);
        }
        let mut any = Mask::NONE;
        for (key, address) in self.nearest[..self.reach].iter().zip(&mut self.addresses[1..]) {
            *address = (*key & ((1 << self.number_bits) - 1)).is(number as i32).mask() & lanes;
            any |= *address;
        }
        any.any().then_some(&self.addresses)
    }

    /// The number of the agent at an address.
    #[inline(always)]
    pub fn addressed(&self, address: u16) -> Ints<L> {
        match (self.settings.addressing, usize::from(address)) {
            (Addressing::Nearness, 0) => Ints::splat(self.lanes, self.me as i32),
            (Addressing::Nearness, rank) => self.nearest[rank - 1] & ((1 << self.number_bits) - 1),
            (Addressing::Number, number) => Ints::splat(self.lanes, number as i32),
        }
    }

    /// Where the agent at an address stands.
    #[inline(always)]
    pub fn cell_of(&self, address: u16) -> Cells<L> {
        let (wanted, mut cell) = (self.addressed(address), self.agents[0].cell);
        for (number, agent) in self.agents.iter().enumerate().skip(1) {
            cell = Cells::select(wanted.is(number as i32), agent.cell, cell);
        }
        cell
    }

    /// One of the sensors that all grid worlds have.
    #[inline(always)]
    pub fn sense(&self, sensor: Port) -> Value<L> {
        match sensor.kind {
            LAST => self.agent().last.tidy(),
            RAND => self.luck().vector(),
            _ => (self.cell_of(sensor.index) - self.agent().cell).vector(),
        }
    }

    /// The luck of this turn.
    #[inline(always)]
    pub fn luck(&self) -> Luck<L> {
        self.lucks[self.first_luck + self.me]
    }

    /// The luck of whatever moves after the last agent in this step.
    #[inline(always)]
    pub fn luck_after_all(&self) -> Luck<L> {
        self.lucks[self.first_luck + self.agents.len()]
    }

    /// The lanes in which a cell within arm's length holds a wall or an agent.
    #[inline(always)]
    pub fn is_blocked(&self, cell: Cells<L>) -> Bools<L> {
        self.agent().window.is_wall(cell) | self.has_agent(cell)
    }

    /// The lanes in which an agent stands on a cell.
    #[inline(always)]
    pub fn has_agent(&self, cell: Cells<L>) -> Bools<L> {
        let mut taken = Bools::from_mask(self.lanes, Mask::NONE);
        for agent in &self.agents {
            taken = taken | agent.cell.equals(cell);
        }
        taken
    }

    /// The set of directions in which the next cell holds no wall and no agent.
    #[inline(always)]
    pub fn free_directions(&self) -> Ints<L> {
        let Agent { cell: here, mut window, .. } = *self.agent();
        for agent in &self.agents {
            window = window.without(agent.cell, (agent.cell - here).length2().is(1));
        }
        window.exits(here)
    }

    /// Keeps a program's output as `last`, and gives the step that it asks for in the lanes of `turn`.
    #[inline(always)]
    pub fn intend(&mut self, output: &Value<L>, turn: Bools<L>) -> Cells<L> {
        let agent = self.agent_mut();
        if agent.remembers {
            agent.last = *output;
        }
        Cells::step_along(*output).only(turn & output.dot(*output).at_least(output.x.all(self.radius2)))
    }

    /// Moves the agent whose turn it is to `cell`, except in the lanes of `blocked`.
    #[inline(always)]
    pub fn go(&mut self, cell: Cells<L>, blocked: Bools<L>) {
        let agent = self.agent_mut();
        agent.cell = Cells::select(blocked, agent.cell, cell);
    }

    /// Iba's fitness: for goals that were reached, and then for the step in which all were, or else for progress.
    #[inline(always)]
    pub fn fitness(&self, reached: f64, done_in: Option<f64>, progress: f64) -> f64 {
        let GridSettings { bonus, speed_bonus, progress_bonus, .. } = self.settings;
        bonus * reached
            + done_in.map_or(progress_bonus * progress, |step| speed_bonus * (self.steps as f64 + 1.0 - step))
    }

    /// The first lane: the world's own shapes, and the agents above them.
    pub fn frame(&mut self, mut shapes: Vec<Shape>) -> Frame {
        for (number, agent) in self.agents.iter().enumerate() {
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

/// Says why agents cannot be ranked on a map, if they cannot: a squared distance and a number must share 31 bits.
pub(super) fn too_crowded(map: &Map) -> Option<String> {
    let (width, height) = map.floor.size();
    let corner = Cell::new(width - 1, height - 1);
    let most = 1 << (31 - (i32::from(corner.x).pow(2) + i32::from(corner.y).pow(2)).max(1).ilog2() - 1);
    (map.starts.len() > most)
        .then(|| format!("has {} agents, and a map of {width} by {height} holds at most {most}", map.starts.len()))
}
