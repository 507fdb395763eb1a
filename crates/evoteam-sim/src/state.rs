//! What the engine keeps of the agents of a batch. Each column has a value for each row, and room for a last full load.

use evoteam_core::lanes::{MAX_LANES, Vec2};
use evoteam_core::luck::scramble;
use evoteam_core::trace::{EffectRecord, TurnRecord};

use crate::declaration::Content;
use crate::layout::Layout;
use crate::neighbours::NeighbourLists;
use crate::network::{Hearsay, Network};

/// The role of a row that takes no turn.
pub(crate) const IDLE: i32 = -1;

pub(crate) struct BatchState {
    pub agents: usize,
    /// The role of each row in this step, or [`IDLE`].
    pub roles: Vec<i32>,
    /// In how many steps each row has taken a turn.
    pub turns: Vec<i32>,
    /// The seed of each row's random numbers.
    pub seeds: Vec<i32>,
    /// By [action](crate::Schema::actions).
    pub actions: Vec<Vec<f32>>,
    /// By [value](crate::Schema::memory).
    pub memory: Vec<Vec<f32>>,
    /// By output: what `last` reads. It is empty until a tree that reads it has run.
    pub last: Vec<Vec<f32>>,
    pub neighbours: NeighbourLists,
    pub hearsay: Hearsay,
    /// By episode. One whose design sends nothing has none.
    pub networks: Vec<Option<Box<Network>>>,
    /// The commands of this step: the sender's row, the rank of the recipient and the value.
    pub commands: Vec<(usize, usize, Vec2<f32>)>,
    /// The turns since the last frame, if they are recorded. They are then taken one at a time.
    pub records: Option<Vec<TurnRecord>>,
    /// The effects of the turn that is being recorded.
    pub effects: Vec<EffectRecord>,
}

impl BatchState {
    pub fn new(layout: &Layout, seeds: impl ExactSizeIterator<Item = u32>, record: bool) -> Self {
        let (agents, episodes) = (layout.agents(), seeds.len());
        let rows = episodes * agents;
        let column = |content: &Content| vec![0.0; (rows + MAX_LANES) * content.parts()];
        let of_agents = |seed| (0..agents as u32).map(move |agent| scramble(seed).wrapping_add(agent).cast_signed());
        Self {
            agents,
            roles: layout
                .facts
                .agents
                .iter()
                .map(|&role| role as i32)
                .cycle()
                .take(rows)
                .chain([IDLE; MAX_LANES])
                .collect(),
            turns: vec![0; rows + MAX_LANES],
            seeds: seeds.flat_map(of_agents).chain([0; MAX_LANES]).collect(),
            actions: layout.actions.values().map(column).collect(),
            memory: layout.memory.values().map(column).collect(),
            last: vec![Vec::new(); layout.outputs()],
            neighbours: NeighbourLists::default(),
            hearsay: Hearsay::new(layout.facts.facts.len(), rows),
            networks: vec![None; episodes],
            commands: Vec::new(),
            records: record.then(Vec::new),
            effects: Vec::new(),
        }
    }

    pub fn rows(&self) -> usize {
        self.networks.len() * self.agents
    }
}
