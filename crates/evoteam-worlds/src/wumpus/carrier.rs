//! Carriers: they search rooms, and bring the gold to the drop-off.

use evoteam_core::strategy::Delivery;

use super::beliefs::{Beliefs, RoomSets};
use super::cave::{CaveCell, Location, TimedRoute};
use super::facts::{self, CARRIER_GOAL, CARRIER_ROOM, EMPTY_ROOM, GOLD, SAFE_ROOM, WUMPUS};
use super::placement::Placement;
use super::state::{CaveState, NEVER};

const DROP_OFF: usize = 0;
const SEARCH_ROUTE: [(i32, i32); 4] = [(5, 16), (5, 5), (16, 5), (16, 16)];

// The values of the fact `carrier_goal`.
const EXPLORE_ROOM: usize = 0;
const PICK_UP_GOLD: usize = 1;
const DROP_OFF_GOLD: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum CarrierTask {
    Approach,
    Search,
    Fetch,
    Deliver,
    #[default]
    Idle,
}

/// What a carrier knows of a piece of gold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Piece {
    NeverKnown,
    /// Known from its own search, and not yet reported.
    Found,
    Known,
    Forgotten,
}

impl Piece {
    fn is_known(self) -> bool {
        matches!(self, Self::Found | Self::Known)
    }
}

/// What was last heard from another carrier.
#[derive(Clone, Copy, Debug)]
struct Peer {
    exploring: bool,
    /// The peer's goal room. At first it is the drop-off, which nobody can claim.
    room: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Carrier {
    id: usize,
    task: CarrierTask,
    goal_room: usize,
    pub holds_gold: bool,
    rooms: Beliefs,
    /// For each room, the peers that are exploring it.
    claims: Vec<u16>,
    pieces: Vec<Piece>,
    peers: Vec<Peer>,
}

impl Carrier {
    pub fn reset(&mut self, id: usize, carriers: usize, state: &mut CaveState) {
        (self.id, self.task, self.goal_room, self.holds_gold) = (id, CarrierTask::Idle, DROP_OFF, false);
        self.rooms.reset(state.cave.rooms());
        self.rooms.mark(DROP_OFF, |sets| &mut sets.empty);
        self.claims.clear();
        self.claims.resize(state.cave.rooms(), 0);
        self.claims[DROP_OFF] = carriers as u16;
        self.pieces.clear();
        self.pieces.resize(state.placement.gold.len(), Piece::NeverKnown);
        self.peers.clear();
        self.peers.resize(carriers, Peer { exploring: true, room: DROP_OFF });
        state.courier.assume(id, CARRIER_GOAL, EXPLORE_ROOM);
    }

    /// Takes a turn, and gives the next step in which the agent does more than walk on, unless a fact arrives.
    pub fn turn(&mut self, step: u32, state: &mut CaveState) -> u32 {
        let location = state.location(self.id, step);
        if let Some(room) = location.room.filter(|&room| room != DROP_OFF) {
            self.observe(room, location.cell, step, state);
        }
        if self.has_lapsed() {
            self.choose(&location, state);
        }
        let states = facts::carrier_states(location.room.is_some(), self.holds_gold);
        state.communicate(self.id, step, location.cell, states);
        self.act(&location, step, state)
    }

    fn observe(&mut self, room: usize, cell: CaveCell, step: u32, state: &mut CaveState) {
        if state.alive[room] {
            if self.rooms.mark(room, |sets| &mut sets.danger) {
                state.courier.update(self.id, WUMPUS, room);
            }
            return;
        }
        self.rooms.mark(room, |sets| &mut sets.safe);
        if self.task == CarrierTask::Approach && self.goal_room == room && !self.has_lapsed() {
            self.task = CarrierTask::Search;
            state.searchers.join(room);
            let route = SEARCH_ROUTE.map(|(x, y)| state.cave.cell(room, x, y));
            state.agents[self.id].set_out(TimedRoute::new(cell, route, step));
        } else if self.task == CarrierTask::Search && step == state.agents[self.id].walk.ends {
            self.rooms.mark(room, |sets| &mut sets.searched);
            self.forget_pieces(room, &state.placement);
            for piece in state.placement.pieces(room).filter(|&piece| state.lying[piece]) {
                self.pieces[piece] = Piece::Found;
                self.rooms.mark(room, |sets| &mut sets.gold);
            }
        }
        if self.holds_gold {
            for piece in state.placement.pieces(room) {
                if self.pieces[piece] == Piece::Found {
                    self.pieces[piece] = Piece::Known;
                    state.courier.update(self.id, GOLD, piece);
                }
            }
        }
        if self.rooms.has(room, |sets| sets.searched & !sets.gold) && self.rooms.mark(room, |sets| &mut sets.empty) {
            state.courier.update(self.id, EMPTY_ROOM, room);
        }
    }

    fn forget_pieces(&mut self, room: usize, placement: &Placement) {
        if self.rooms.put(room, |sets| &mut sets.gold, false) {
            let known = self.pieces[placement.pieces(room)].iter_mut().filter(|piece| piece.is_known());
            known.for_each(|piece| *piece = Piece::Forgotten);
        }
    }

    /// Whether the carrier would choose another task. An idle one that would only idle again has not lapsed.
    #[inline(always)]
    fn has_lapsed(&self) -> bool {
        let rooms = &self.rooms;
        let room = self.goal_room;
        match self.task {
            CarrierTask::Approach if rooms.has(room, RoomSets::unclaimed) => false,
            CarrierTask::Approach => {
                !rooms.has(room, RoomSets::candidates) || rooms.any(|sets| sets.gold | sets.unclaimed())
            }
            CarrierTask::Search => rooms.has(room, |sets| sets.searched | sets.empty),
            CarrierTask::Fetch => self.holds_gold || !rooms.has(room, |sets| sets.gold),
            CarrierTask::Deliver => !self.holds_gold,
            CarrierTask::Idle => rooms.any(|sets| sets.gold | sets.candidates()),
        }
    }

    fn choose(&mut self, location: &Location, state: &mut CaveState) {
        if self.task == CarrierTask::Search {
            state.searchers.leave(self.goal_room);
        }
        let cave = state.cave;
        let rooms = &self.rooms;
        let goal;
        (self.task, goal, self.goal_room) = if self.holds_gold {
            (CarrierTask::Deliver, DROP_OFF_GOLD, DROP_OFF)
        } else if let Some(room) = cave.nearest(location, rooms.rooms(|sets| sets.gold)) {
            (CarrierTask::Fetch, PICK_UP_GOLD, room)
        } else {
            let unclaimed = cave.nearest(location, rooms.rooms(RoomSets::unclaimed));
            match unclaimed.or_else(|| cave.nearest(location, rooms.rooms(RoomSets::candidates))) {
                Some(room) => (CarrierTask::Approach, EXPLORE_ROOM, room),
                None => (CarrierTask::Idle, EXPLORE_ROOM, self.goal_room),
            }
        };
        state.courier.update(self.id, CARRIER_GOAL, goal);
        state.courier.update(self.id, CARRIER_ROOM, self.goal_room);
    }

    fn act(&mut self, location: &Location, step: u32, state: &mut CaveState) -> u32 {
        let cave = state.cave;
        let room = self.goal_room;
        let activity = &mut state.agents[self.id];
        let destination = match self.task {
            CarrierTask::Search => return activity.walk.ends,
            CarrierTask::Idle => {
                let refuge =
                    location.room.filter(|&room| state.alive[room]).map_or(location.cell, |room| cave.door(room));
                activity.set_out(TimedRoute::new(location.cell, [refuge; 4], step));
                return NEVER;
            }
            CarrierTask::Deliver if location.cell == cave.entry(room) => {
                self.holds_gold = false;
                activity.drops += 1;
                return step + 1;
            }
            CarrierTask::Approach | CarrierTask::Deliver => cave.entry(room),
            CarrierTask::Fetch => {
                let from = if location.room == Some(room) { location.cell } else { cave.entry(room) };
                let known = state.placement.pieces(room).filter(|&piece| self.pieces[piece].is_known());
                let piece = known.min_by_key(|&piece| from.moves_to(state.placement.gold[piece].1));
                let piece = piece.expect("a fetch lapses when no piece is known");
                if state.placement.gold[piece].1 == location.cell {
                    self.pieces[piece] = Piece::Forgotten;
                    let more = self.pieces[state.placement.pieces(room)].iter().any(|piece| piece.is_known());
                    self.rooms.put(room, |sets| &mut sets.gold, more);
                    activity.set_out(TimedRoute::stay(location.cell, step));
                    self.holds_gold = state.pick_up(self.id, piece);
                    return step + 1;
                }
                state.placement.gold[piece].1
            }
        };
        activity.set_out(TimedRoute::new(location.cell, cave.route(location, room, destination), step));
        activity.walk.ends
    }

    /// Receives a fact, and says whether it may change what the carrier does in its next turn.
    pub fn hear(&mut self, &Delivery { fact, from, value, .. }: &Delivery<usize>, placement: &Placement) -> bool {
        match fact {
            CARRIER_GOAL => self.note(from, Peer { exploring: value == EXPLORE_ROOM, ..self.peers[from] }),
            CARRIER_ROOM => self.note(from, Peer { room: value, ..self.peers[from] }),
            GOLD if self.pieces[value] == Piece::NeverKnown => {
                let room = placement.gold[value].0;
                self.rooms.mark(room, |sets| &mut sets.searched);
                if !self.rooms.has(room, |sets| sets.empty) {
                    self.pieces[value] = Piece::Known;
                    self.rooms.mark(room, |sets| &mut sets.gold);
                }
                if room == self.goal_room {
                    return true;
                }
            }
            WUMPUS => _ = self.rooms.mark(value, |sets| &mut sets.danger),
            EMPTY_ROOM => {
                self.rooms.mark(value, |sets| &mut sets.empty);
                self.forget_pieces(value, placement);
            }
            SAFE_ROOM => _ = self.rooms.mark(value, |sets| &mut sets.safe),
            _ => return false,
        }
        self.has_lapsed()
    }

    fn note(&mut self, other: usize, peer: Peer) {
        let before = std::mem::replace(&mut self.peers[other], peer);
        self.claims[before.room] -= u16::from(before.exploring);
        self.claims[peer.room] += u16::from(peer.exploring);
        for room in [before.room, peer.room] {
            self.rooms.put(room, |sets| &mut sets.claimed, self.claims[room] > 0);
        }
    }
}
