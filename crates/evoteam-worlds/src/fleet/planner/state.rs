//! What a planner keeps from one step to the next.

use evoteam_core::trace::TurnRecord;

use super::broadcasts::Broadcasts;
use super::cache::CostToGoCache;
use super::conflicts::{Choice, Pibt};
use super::program::FleetProgram;
use super::table::SensorTable;
use crate::fleet::cost_to_go::CostToGo;
use crate::fleet::features::MapFeatures;
use crate::fleet::sensors as sense;

/// What an agent remembers.
#[derive(Clone, Debug, Default)]
pub struct AgentState {
    pub cell: u32,
    /// The cell that the agent came from.
    pub previous: u32,
    pub goal: u32,
    pub field: CostToGo,
    pub layer: usize,
    /// The least cost-to-go of this trip so far.
    pub least: i32,
    /// The steps since the agent was on a goal, since it lowered `least`, and since it moved.
    pub age: u32,
    pub stuck: u32,
    pub waited: u32,
    /// How many other agents and how many cells were in sight at the starts of its trips. They give `Crowd`.
    pub agents_seen: u32,
    pub cells_seen: u32,
    /// `word` is the agent's [`OWN`](sense::OWN) word, and `lasting` the part of it that is constant during a trip.
    pub lasting: i32,
    pub word: i32,
    /// The agent's random bits in this step.
    pub luck: u32,
    /// The agent's broadcasts in this step, and the action that the last of them named.
    pub spoken: u32,
    pub named: Option<u8>,
}

/// Chooses the actions of all agents in one episode.
pub struct Planner {
    pub(super) program: FleetProgram,
    pub(super) cache: CostToGoCache,
    pub(super) seed: u32,
    pub(super) step: u32,
    pub(super) agents: Vec<AgentState>,
    pub(super) choices: Vec<Choice>,
    /// The agent in each cell, counted from 1.
    pub(super) occupants: Vec<u32>,
    pub(super) flags: CellFlags,
    /// A row for each agent, and one for each of its actions.
    pub(super) agent_rows: SensorTable,
    pub(super) move_rows: SensorTable,
    pub(super) broadcasts: Broadcasts,
    pub(super) pibt: Pibt,
    pub(super) actions: Vec<u8>,
    pub(super) turns: Vec<TurnRecord>,
}

/// The parts of the [`SEEN`](sense::SEEN) word that belong to a cell. Each cell keeps them, and a move into it copies them.
pub const OCCUPIED: u8 = 1 << sense::OCCUPIED.shift;
pub const STILL: u8 = 1 << sense::STILL.shift;
pub const BESIDE: u8 = 1 << sense::BESIDE.shift;
/// Marks a cell with at most two exits. This bit is no part of the `SEEN` word.
pub const NARROW: u8 = 1 << 7;

/// A byte of flags for each cell: what agents see of it now, and what they would without any agents.
pub struct CellFlags {
    pub cells: Vec<u8>,
    pub empty: Vec<u8>,
}

impl CellFlags {
    pub fn new(features: &MapFeatures) -> Self {
        let empty: Vec<u8> = features.exits.iter().map(|&exits| if exits <= 2 { NARROW } else { 0 }).collect();
        Self { cells: empty.clone(), empty }
    }

    /// How many agents stand next to a cell.
    pub fn beside(&self, cell: usize) -> u8 {
        (self.cells[cell] & !NARROW) / BESIDE
    }
}
