//! Carriers: they search rooms, and bring the gold to the drop-off.

use evoteam_core::strategy::Delivery;

use super::beliefs::{Beliefs, Marks};
use super::cave::{Cell, Spot, Walk};
use super::facts::{self, CARRIER_GOAL, CARRIER_ROOM, EMPTY_ROOM, GOLD, SAFE_ROOM, WUMPUS};
use super::layout::Layout;
use super::scene::{NEVER, Scene};

const DROP_OFF: usize = 0;
const SEARCH_ROUTE: [(i32, i32); 4] = [(5, 16), (5, 5), (16, 5), (16, 16)];

// The values of the fact `carrier_goal`.
const EXPLORE_ROOM: usize = 0;
const PICK_UP_GOLD: usize = 1;
const DROP_OFF_GOLD: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Task {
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
    /// At first the drop-off, which nobody can claim.
    room: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Carrier {
    id: usize,
    task: Task,
    goal_room: usize,
    pub holds_gold: bool,
    rooms: Beliefs,
    /// For each room, the peers that are exploring it.
    claims: Vec<u16>,
    pieces: Vec<Piece>,
    peers: Vec<Peer>,
}

impl Carrier {
    pub fn reset(&mut self, id: usize, carriers: usize, scene: &mut Scene) {
        (self.id, self.task, self.goal_room, self.holds_gold) = (id, Task::Idle, DROP_OFF, false);
        self.rooms.reset(scene.cave.rooms());
        self.rooms.mark(DROP_OFF, |marks| &mut marks.empty);
        self.claims.clear();
        self.claims.resize(scene.cave.rooms(), 0);
        self.claims[DROP_OFF] = carriers as u16;
        self.pieces.clear();
        self.pieces.resize(scene.layout.gold.len(), Piece::NeverKnown);
        self.peers.clear();
        self.peers.resize(carriers, Peer { exploring: true, room: DROP_OFF });
        scene.courier.assume(id, CARRIER_GOAL, EXPLORE_ROOM);
    }

    /// Takes a turn, and gives the next step in which it will do more than walk on, unless news comes.
    pub fn turn(&mut self, step: u32, scene: &mut Scene) -> u32 {
        let spot = scene.spot(self.id, step);
        if let Some(room) = spot.room.filter(|&room| room != DROP_OFF) {
            self.observe(room, spot.cell, step, scene);
        }
        if self.has_lapsed() {
            self.choose(&spot, scene);
        }
        scene.communicate(self.id, step, spot.cell, facts::carrier_states(spot.room.is_some(), self.holds_gold));
        self.act(&spot, step, scene)
    }

    fn observe(&mut self, room: usize, cell: Cell, step: u32, scene: &mut Scene) {
        if scene.alive[room] {
            if self.rooms.mark(room, |marks| &mut marks.danger) {
                scene.courier.update(self.id, WUMPUS, room);
            }
            return;
        }
        self.rooms.mark(room, |marks| &mut marks.safe);
        if self.task == Task::Approach && self.goal_room == room && !self.has_lapsed() {
            self.task = Task::Search;
            scene.searchers.join(room);
            let route = SEARCH_ROUTE.map(|(x, y)| scene.cave.cell(room, x, y));
            scene.bodies[self.id].set_out(Walk::new(cell, route, step), step);
        } else if self.task == Task::Search && step == scene.bodies[self.id].walk.ends {
            self.rooms.mark(room, |marks| &mut marks.searched);
            self.forget_pieces(room, &scene.layout);
            for piece in scene.layout.pieces(room).filter(|&piece| scene.lying[piece]) {
                self.pieces[piece] = Piece::Found;
                self.rooms.mark(room, |marks| &mut marks.gold);
            }
        }
        if self.holds_gold {
            for piece in scene.layout.pieces(room) {
                if self.pieces[piece] == Piece::Found {
                    self.pieces[piece] = Piece::Known;
                    scene.courier.update(self.id, GOLD, piece);
                }
            }
        }
        if self.rooms.has(room, |marks| marks.searched & !marks.gold) && self.rooms.mark(room, |marks| &mut marks.empty)
        {
            scene.courier.update(self.id, EMPTY_ROOM, room);
        }
    }

    fn forget_pieces(&mut self, room: usize, layout: &Layout) {
        if self.rooms.put(room, |marks| &mut marks.gold, false) {
            let known = self.pieces[layout.pieces(room)].iter_mut().filter(|piece| piece.is_known());
            known.for_each(|piece| *piece = Piece::Forgotten);
        }
    }

    /// Whether it would choose another task. An idle carrier that would only choose to idle again has not lapsed.
    #[inline(always)]
    fn has_lapsed(&self) -> bool {
        let (rooms, room) = (&self.rooms, self.goal_room);
        match self.task {
            Task::Approach if rooms.has(room, Marks::unclaimed) => false,
            Task::Approach => !rooms.has(room, Marks::candidates) || rooms.any(|marks| marks.gold | marks.unclaimed()),
            Task::Search => rooms.has(room, |marks| marks.searched | marks.empty),
            Task::Fetch => self.holds_gold || !rooms.has(room, |marks| marks.gold),
            Task::Deliver => !self.holds_gold,
            Task::Idle => rooms.any(|marks| marks.gold | marks.candidates()),
        }
    }

    fn choose(&mut self, spot: &Spot, scene: &mut Scene) {
        if self.task == Task::Search {
            scene.searchers.leave(self.goal_room);
        }
        let (cave, rooms) = (scene.cave, &self.rooms);
        let goal;
        (self.task, goal, self.goal_room) = if self.holds_gold {
            (Task::Deliver, DROP_OFF_GOLD, DROP_OFF)
        } else if let Some(room) = cave.nearest(spot, rooms.rooms(|marks| marks.gold)) {
            (Task::Fetch, PICK_UP_GOLD, room)
        } else {
            let unclaimed = cave.nearest(spot, rooms.rooms(Marks::unclaimed));
            match unclaimed.or_else(|| cave.nearest(spot, rooms.rooms(Marks::candidates))) {
                Some(room) => (Task::Approach, EXPLORE_ROOM, room),
                None => (Task::Idle, EXPLORE_ROOM, self.goal_room),
            }
        };
        scene.courier.update(self.id, CARRIER_GOAL, goal);
        scene.courier.update(self.id, CARRIER_ROOM, self.goal_room);
    }

    fn act(&mut self, spot: &Spot, step: u32, scene: &mut Scene) -> u32 {
        let (cave, room) = (scene.cave, self.goal_room);
        let body = &mut scene.bodies[self.id];
        let destination = match self.task {
            Task::Search => return body.walk.ends,
            Task::Idle => {
                let lair = spot.room.filter(|&room| scene.alive[room]);
                body.set_out(Walk::new(spot.cell, [lair.map_or(spot.cell, |room| cave.door(room)); 4], step), step);
                return NEVER;
            }
            Task::Deliver if spot.cell == cave.entry(room) => {
                self.holds_gold = false;
                body.drops += 1;
                return step + 1;
            }
            Task::Approach | Task::Deliver => cave.entry(room),
            Task::Fetch => {
                let from = if spot.room == Some(room) { spot.cell } else { cave.entry(room) };
                let known = scene.layout.pieces(room).filter(|&piece| self.pieces[piece].is_known());
                let piece = known.min_by_key(|&piece| from.moves_to(scene.layout.gold[piece].1));
                let piece = piece.expect("a fetch lapses when no piece is known");
                if scene.layout.gold[piece].1 == spot.cell {
                    self.pieces[piece] = Piece::Forgotten;
                    let more = self.pieces[scene.layout.pieces(room)].iter().any(|piece| piece.is_known());
                    self.rooms.put(room, |marks| &mut marks.gold, more);
                    body.set_out(Walk::stay(spot.cell, step), step);
                    self.holds_gold = scene.pick_up(self.id, piece);
                    return step + 1;
                }
                scene.layout.gold[piece].1
            }
        };
        body.set_out(Walk::new(spot.cell, cave.route(spot, room, destination), step), step);
        body.walk.ends
    }

    /// Takes news in, and says whether it may change what the carrier does in its next turn.
    pub fn hear(&mut self, news: &Delivery<usize>, layout: &Layout) -> bool {
        match news.fact {
            CARRIER_GOAL => {
                self.note(news.from, Peer { exploring: news.value == EXPLORE_ROOM, ..self.peers[news.from] })
            }
            CARRIER_ROOM => self.note(news.from, Peer { room: news.value, ..self.peers[news.from] }),
            GOLD if self.pieces[news.value] == Piece::NeverKnown => {
                let room = layout.gold[news.value].0;
                self.rooms.mark(room, |marks| &mut marks.searched);
                if !self.rooms.has(room, |marks| marks.empty) {
                    self.pieces[news.value] = Piece::Known;
                    self.rooms.mark(room, |marks| &mut marks.gold);
                }
                if room == self.goal_room {
                    return true;
                }
            }
            WUMPUS => _ = self.rooms.mark(news.value, |marks| &mut marks.danger),
            EMPTY_ROOM => {
                self.rooms.mark(news.value, |marks| &mut marks.empty);
                self.forget_pieces(news.value, layout);
            }
            SAFE_ROOM => _ = self.rooms.mark(news.value, |marks| &mut marks.safe),
            _ => return false,
        }
        self.has_lapsed()
    }

    fn note(&mut self, other: usize, peer: Peer) {
        let before = std::mem::replace(&mut self.peers[other], peer);
        self.claims[before.room] -= u16::from(before.exploring);
        self.claims[peer.room] += u16::from(peer.exploring);
        for room in [before.room, peer.room] {
            self.rooms.put(room, |marks| &mut marks.claimed, self.claims[room] > 0);
        }
    }
}
