//! What is true in an episode, as against what its agents believe.

use evoteam_core::strategy::{Courier, States};

use super::cave::{Cave, CaveCell, Location, TimedRoute};
use super::placement::Placement;

/// The step of something that will not happen.
pub const NEVER: u32 = u32::MAX;

/// Where an agent is going, and what it has done.
#[derive(Clone, Copy, Debug, Default)]
pub struct Activity {
    pub walk: TimedRoute,
    /// The moves of the agent's earlier walks.
    pub moves: u32,
    pub messages: u32,
    pub pickups: u32,
    pub failed_pickups: u32,
    pub drops: u32,
    pub kills: u32,
}

impl Activity {
    /// Breaks off the agent's walk in the step in which this one begins.
    #[inline]
    pub fn set_out(&mut self, walk: TimedRoute) {
        self.moves += self.walk.moves_before(walk.begins);
        self.walk = walk;
    }
}

/// Counts how often an agent takes up work in a room where exactly one other is at it.
#[derive(Clone, Debug, Default)]
pub struct DuplicateWork {
    at_work: Vec<u32>,
    pub clashes: u32,
}

impl DuplicateWork {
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

pub struct CaveState<'a> {
    pub cave: &'a Cave,
    pub placement: Placement,
    /// Carries the facts, whose values are goals, rooms and pieces of gold, by number.
    pub courier: Courier<usize>,
    pub agents: Vec<Activity>,
    /// Whether each room has a live wumpus.
    pub alive: Vec<bool>,
    /// Whether each piece is still where it started.
    pub lying: Vec<bool>,
    pub pieces_left: usize,
    pub searchers: DuplicateWork,
    pub hunters: DuplicateWork,
}

impl<'a> CaveState<'a> {
    pub fn new(cave: &'a Cave, courier: Courier<usize>) -> Self {
        let (placement, agents, alive, lying, searchers, hunters) = Default::default();
        Self { cave, placement, courier, agents, alive, lying, pieces_left: 0, searchers, hunters }
    }

    /// Puts everything where the placement has it.
    pub fn reset(&mut self, seed: u32) {
        self.courier.reset(seed);
        self.agents.clear();
        self.agents.extend(
            self.placement
                .starts
                .iter()
                .map(|&cell| Activity { walk: TimedRoute::stay(cell, 1), ..Activity::default() }),
        );
        self.alive.clear();
        self.alive.extend(self.placement.wumpuses.iter().map(Option::is_some));
        self.pieces_left = self.placement.gold.len();
        self.lying.clear();
        self.lying.resize(self.pieces_left, true);
        self.searchers.reset(self.cave.rooms());
        self.hunters.reset(self.cave.rooms());
    }

    /// Where an agent is at the start of its turn.
    #[inline]
    pub fn location(&self, agent: usize, step: u32) -> Location {
        self.cave.location(self.agents[agent].walk.cell_before(step))
    }

    /// Lets an agent send what is due. Agents with lower numbers have already moved in this step.
    #[inline]
    pub fn communicate(&mut self, agent: usize, step: u32, cell: CaveCell, states: States) {
        let cell_of = |other: usize| self.agents[other].walk.cell_before(step + u32::from(other < agent));
        let paid = self.courier.send(agent, step, states, |other| cell.distance2(cell_of(other)));
        self.agents[agent].messages += paid;
    }

    /// Tries to pick a piece up, and says whether it was still there.
    pub fn pick_up(&mut self, agent: usize, piece: usize) -> bool {
        let found = std::mem::take(&mut self.lying[piece]);
        self.pieces_left -= usize::from(found);
        self.agents[agent].pickups += u32::from(found);
        self.agents[agent].failed_pickups += u32::from(!found);
        found
    }
}
