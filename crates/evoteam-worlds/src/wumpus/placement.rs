//! What is drawn for each episode: where the wumpuses, the gold and the agents are.

use std::ops::Range;

use evoteam_core::luck;
use rand::RngExt;
use rand::seq::index::sample;

use super::cave::{Cave, CaveCell, SIDE};
use super::settings::WumpusSettings;

/// The cells of a room.
pub const ROOM_CELLS: usize = (SIDE * SIDE) as usize;

/// The start of an episode. Rooms count from 0, which is the drop-off.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    /// The wumpus of each room, if it has one.
    pub wumpuses: Vec<Option<CaveCell>>,
    /// The room and cell of each piece of gold, room by room and in reading order.
    pub gold: Vec<(usize, CaveCell)>,
    /// The cell of each agent, carriers first.
    pub starts: Vec<CaveCell>,
    /// For each room and one more, how many pieces the rooms before it hold.
    pieces_before: Vec<usize>,
}

impl Placement {
    /// Draws the placement that this seed gives.
    pub(super) fn draw(&mut self, cave: &Cave, settings: &WumpusSettings, seed: u32) {
        let mut rng = luck::rng(seed.into(), "wumpus", [0, 0]);
        let cell = |room, index: usize| cave.cell(room, index as i32 % SIDE, index as i32 / SIDE);

        self.wumpuses.clear();
        self.wumpuses.resize(cave.rooms(), None);
        for other in sample(&mut rng, cave.rooms() - 1, settings.wumpuses) {
            self.wumpuses[other + 1] = Some(cell(other + 1, rng.random_range(0..ROOM_CELLS)));
        }

        let indices = sample(&mut rng, (cave.rooms() - 1) * ROOM_CELLS, settings.gold).into_iter();
        self.gold.clear();
        self.gold.extend(indices.map(|i| (1 + i / ROOM_CELLS, cell(1 + i / ROOM_CELLS, i % ROOM_CELLS))));
        self.gold.sort_unstable_by_key(|&(room, cell)| (room, cell.y, cell.x));
        self.pieces_before.clear();
        self.pieces_before.extend((0..=cave.rooms()).map(|room| self.gold.partition_point(|piece| piece.0 < room)));

        let anywhere = || CaveCell { x: rng.random_range(0..cave.width), y: rng.random_range(0..cave.height) };
        let hallway = std::iter::repeat_with(anywhere).filter(|&cell| cave.is_hallway(cell));
        self.starts.clear();
        self.starts.extend(hallway.take(settings.carriers + settings.fighters));
    }

    /// The pieces that start in a room.
    pub(super) fn pieces(&self, room: usize) -> Range<usize> {
        self.pieces_before[room]..self.pieces_before[room + 1]
    }
}
