//! The agents of a grid world in lanes: whose turn it is, where they stand, what they sense of each other and how
//! they move.

use std::sync::Arc;

use evoteam_core::Episode;
use evoteam_core::lanes::{Bools, Ints, Lanes, MAX_LANES, Mask, Vec2};
use evoteam_core::luck::Luck;
use evoteam_core::program::{Code, Port, Value};

use super::senses::{LAST, OTHER, RAND};
use super::{Addressing, Cell, Cells, DIRECTIONS, Floor, GridSettings, Heading, Map};

#[derive(Clone, Copy)]
struct Place<L: Lanes> {
    cell: Cells<L>,
    /// The directions in which there is no wall.
    exits: Ints<L>,
}

/// Another agent, as the one whose turn it is sees it.
#[derive(Clone, Copy)]
pub struct Other<L: Lanes> {
    /// Its number.
    pub agent: Ints<L>,
    /// The way to it.
    pub offset: Cells<L>,
    distance2: Ints<L>,
}

impl<L: Lanes> Other<L> {
    #[inline(always)]
    fn select(test: Bools<L>, then: Self, otherwise: Self) -> Self {
        Self {
            agent: Ints::select(test, then.agent, otherwise.agent),
            offset: Cells::select(test, then.offset, otherwise.offset),
            distance2: Ints::select(test, then.distance2, otherwise.distance2),
        }
    }
}

/// The agents of a batch of episodes.
pub struct Crowd<L: Lanes> {
    /// The instruction set.
    pub lanes: L,
    /// The lanes that hold an episode.
    pub used: Mask,
    /// The step that is being taken, from 1.
    pub step: usize,
    /// The agent whose turn it is.
    pub me: usize,
    addressing: Addressing,
    radius2: f32,
    floors: Vec<Arc<Floor>>,
    starts: Vec<Place<L>>,
    places: Vec<Place<L>>,
    /// Each agent's previous output, not yet tidied.
    last: Vec<Value<L>>,
    /// The highest rank that each agent's program uses.
    reach: Vec<usize>,
    /// The others in order of nearness, as far as `reach` goes.
    nearest: Vec<Other<L>>,
    episode_luck: Luck<L>,
    step_luck: Luck<L>,
}

impl<L: Lanes> Crowd<L> {
    /// The agents of these episodes, whose maps all have the same number of them.
    pub fn new(lanes: L, settings: &GridSettings, maps: &[&Map], episodes: &[Episode]) -> Self {
        let agents = maps[0].starts.len();
        let start = |agent: usize| Place {
            cell: Cells::collect(lanes, maps.iter().map(|map| map.starts[agent])),
            exits: ints(lanes, maps.iter().map(|map| map.floor.exits(map.starts[agent]))),
        };
        let starts: Vec<_> = (0..agents).map(start).collect();
        let luck = Luck::new(ints(lanes, episodes.iter().map(|episode| episode.seed.cast_signed())));
        let zero = Ints::splat(lanes, 0);
        Self {
            lanes,
            used: Mask::first(episodes.len()),
            step: 0,
            me: 0,
            addressing: settings.addressing,
            radius2: (settings.radius as f32).powi(2),
            floors: maps.iter().map(|map| map.floor.clone()).collect(),
            places: starts.clone(),
            starts,
            last: vec![Value::splat(lanes, Vec2::default()); agents],
            reach: vec![0; agents],
            nearest: vec![Other { agent: zero, offset: Cells::splat(lanes, Cell::default()), distance2: zero }; agents],
            episode_luck: luck,
            step_luck: luck,
        }
    }

    /// How many agents there are.
    #[inline(always)]
    pub fn agents(&self) -> usize {
        self.places.len()
    }

    /// Puts an agent back on its start, to run this code. The index of a post or an effect must be an address.
    #[inline(always)]
    pub fn reset(&mut self, agent: usize, code: &Code) {
        (self.step, self.me) = (0, self.agents() - 1);
        self.places[agent] = self.starts[agent];
        self.last[agent] = self.episode_luck.of(0).of(agent).vector();
        let sensed = code.sensors().iter().filter(|sensor| sensor.kind == OTHER).copied();
        let ranks =
            sensed.chain(code.posts().iter().map(|post| post.port)).chain(code.effects()).map(|port| port.index);
        self.reach[agent] =
            if self.addressing == Addressing::Nearness { ranks.max().map_or(0, usize::from) } else { 0 };
    }

    /// Whether the turn that has just ended was the last of its step.
    #[inline(always)]
    pub fn step_is_over(&self) -> bool {
        self.me + 1 == self.agents()
    }

    /// Passes the turn to the next agent, and after the last to the first of the next step.
    #[inline(always)]
    pub fn pass(&mut self) {
        if self.step_is_over() {
            (self.step, self.me) = (self.step + 1, 0);
            self.step_luck = self.episode_luck.of(self.step);
        } else {
            self.me += 1;
        }
    }

    /// Ranks the others by distance, ties to the lower number. Call it before each turn that is taken.
    #[inline(always)]
    pub fn look_around(&mut self) {
        let nearest = &mut self.nearest[..self.reach[self.me]];
        if nearest.is_empty() {
            return;
        }
        let (here, mut ranked) = (self.places[self.me].cell, 0);
        for (agent, place) in self.places.iter().enumerate() {
            if agent == self.me {
                continue;
            }
            let offset = place.cell - here;
            let distance2 = offset.length2();
            let mut carried = Other { agent: Ints::splat(self.lanes, agent as i32), offset, distance2 };
            for slot in &mut nearest[..ranked] {
                let closer = slot.distance2.above(distance2);
                (*slot, carried) = (Other::select(closer, carried, *slot), Other::select(closer, *slot, carried));
            }
            if let Some(slot) = nearest.get_mut(ranked) {
                (*slot, ranked) = (carried, ranked + 1);
            }
        }
    }

    /// The agent at an address.
    #[inline(always)]
    pub fn other(&self, address: u16) -> Other<L> {
        let agent = match (self.addressing, usize::from(address)) {
            (Addressing::Nearness, 0) => self.me,
            (Addressing::Nearness, rank) => return self.nearest[rank - 1],
            (Addressing::Number, agent) => agent,
        };
        let offset = self.cell(agent) - self.here();
        Other { agent: Ints::splat(self.lanes, agent as i32), offset, distance2: offset.length2() }
    }

    /// One of the sensors that all grid worlds have.
    #[inline(always)]
    pub fn sense(&self, sensor: Port) -> Value<L> {
        match sensor.kind {
            LAST => self.last[self.me].tidy(),
            RAND => self.luck().vector(),
            _ => self.other(sensor.index).offset.vector(),
        }
    }

    /// The luck of this turn.
    #[inline(always)]
    pub fn luck(&self) -> Luck<L> {
        self.step_luck.of(self.me)
    }

    /// Where an agent stands.
    #[inline(always)]
    pub fn cell(&self, agent: usize) -> Cells<L> {
        self.places[agent].cell
    }

    /// Where an agent started.
    #[inline(always)]
    pub fn start(&self, agent: usize) -> Cells<L> {
        self.starts[agent].cell
    }

    /// Where the agent whose turn it is stands.
    #[inline(always)]
    pub fn here(&self) -> Cells<L> {
        self.cell(self.me)
    }

    /// The lanes in which an agent stands on `cell`.
    #[inline(always)]
    pub fn is_taken(&self, cell: Cells<L>) -> Bools<L> {
        let mut taken = self.cell(0).equals(cell);
        for place in &self.places[1..] {
            taken = taken | place.cell.equals(cell);
        }
        taken
    }

    /// The directions in which the next cell holds no wall and no agent.
    #[inline(always)]
    pub fn free_directions(&self) -> Ints<L> {
        let mut free = self.places[self.me].exits;
        for (direction, &step) in DIRECTIONS.iter().enumerate() {
            let taken = self.is_taken(self.here() + Cells::splat(self.lanes, step));
            free = free & (free.all(1 << direction).only(taken) ^ -1);
        }
        free
    }

    /// Keeps a program's output as `last`, and gives the move that it asks for in `turn` unless a wall is in the way.
    #[inline(always)]
    pub fn intend(&mut self, output: &Value<L>, turn: Bools<L>) -> Heading<L> {
        self.last[self.me] = *output;
        Heading::from_output(self.lanes, *output, self.radius2).among(self.places[self.me].exits).only(turn)
    }

    /// Moves the agent whose turn it is to `cell`, in the lanes of `moves`.
    #[inline(always)]
    pub fn go(&mut self, cell: Cells<L>, moves: Bools<L>) {
        let place = &mut self.places[self.me];
        place.cell = Cells::select(moves, cell, place.cell);
        for lane in moves.mask() {
            place.exits.set(lane, self.floors[lane].exits(place.cell.get(lane)));
        }
    }
}

/// An integer for each lane. Lanes beyond them get 0.
pub fn ints<L: Lanes>(lanes: L, values: impl IntoIterator<Item = i32>) -> Ints<L> {
    let mut all = [0; MAX_LANES];
    all.iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
    Ints::load(lanes, &all)
}
