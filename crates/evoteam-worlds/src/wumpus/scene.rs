//! What is true in an episode, as against what its agents believe.

use evoteam_core::strategy::{Courier, States};

use super::cave::{Cave, Cell, Spot, Walk};
use super::layout::Layout;

/// The step of something that will not happen.
pub const NEVER: u32 = u32::MAX;

/// Where an agent is going, and what it has done.
#[derive(Clone, Copy, Debug, Default)]
pub struct Body {
    pub walk: Walk,
    /// The moves of its earlier walks.
    pub moves: u32,
    pub messages: u32,
    pub pickups: u32,
    pub failed_pickups: u32,
    pub drops: u32,
    pub kills: u32,
}

impl Body {
    /// Breaks off its walk in `step`, for another.
    #[inline]
    pub fn set_out(&mut self, walk: Walk, step: u32) {
        self.moves += self.walk.moves_before(step);
        self.walk = walk;
    }
}

/// Counts how often an agent takes up work in a room where exactly one other is at it.
#[derive(Clone, Debug, Default)]
pub struct Sharing {
    at_work: Vec<u32>,
    pub clashes: u32,
}

impl Sharing {
    fn reset(&mut self, rooms: usize) {
        self.at_work.clear();
        self.at_work.resize(rooms, 0);
        self.clashes = 0;
    }

    pub fn join(&mut self, room: usize) {
        self.clashes += u32::from(self.at_work[room] == 1);
        self.at_work[room] += 1;
    }

    pub fn leave(&mut self, room: usize) {
        self.at_work[room] -= 1;
    }
}

pub struct Scene<'a> {
    pub cave: &'a Cave,
    pub layout: Layout,
    /// Its values are goals, rooms and pieces of gold, by number.
    pub courier: Courier<usize>,
    pub bodies: Vec<Body>,
    /// Whether each room has a live wumpus.
    pub alive: Vec<bool>,
    /// Whether each piece is still where it started.
    pub lying: Vec<bool>,
    pub pieces_left: usize,
    pub searchers: Sharing,
    pub hunters: Sharing,
}

impl<'a> Scene<'a> {
    pub fn new(cave: &'a Cave, courier: Courier<usize>) -> Self {
        let (layout, bodies, alive, lying, searchers, hunters) = Default::default();
        Self { cave, layout, courier, bodies, alive, lying, pieces_left: 0, searchers, hunters }
    }

    /// Puts everything where the layout has it.
    pub fn reset(&mut self, seed: u32) {
        self.courier.reset(seed);
        self.bodies.clear();
        self.bodies
            .extend(self.layout.starts.iter().map(|&cell| Body { walk: Walk::stay(cell, 1), ..Body::default() }));
        self.alive.clear();
        self.alive.extend(self.layout.wumpuses.iter().map(Option::is_some));
        self.pieces_left = self.layout.gold.len();
        self.lying.clear();
        self.lying.resize(self.pieces_left, true);
        self.searchers.reset(self.cave.rooms());
        self.hunters.reset(self.cave.rooms());
    }

    /// Where an agent is at the start of its turn.
    #[inline]
    pub fn spot(&self, agent: usize, step: u32) -> Spot {
        self.cave.spot(self.bodies[agent].walk.cell_before(step))
    }

    /// Lets an agent send what is due. Agents with lower numbers have already moved in this step.
    #[inline]
    pub fn communicate(&mut self, agent: usize, step: u32, cell: Cell, states: States) {
        let cell_of = |other: usize| self.bodies[other].walk.cell_before(step + u32::from(other < agent));
        let paid = self.courier.send(agent, step, states, |other| cell.distance2(cell_of(other)));
        self.bodies[agent].messages += paid;
    }

    /// Tries to pick a piece up, and says whether it was still there.
    pub fn pick_up(&mut self, agent: usize, piece: usize) -> bool {
        let found = std::mem::take(&mut self.lying[piece]);
        self.pieces_left -= usize::from(found);
        self.bodies[agent].pickups += u32::from(found);
        self.bodies[agent].failed_pickups += u32::from(!found);
        found
    }
}
