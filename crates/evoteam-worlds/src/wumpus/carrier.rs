//! Carriers: they search rooms, and bring the gold to the drop-off.

use evoteam_core::strategy::Delivery;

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

/// What a carrier believes of a room.
#[derive(Clone, Copy, Debug, Default)]
struct Belief {
    searched: bool,
    empty: bool,
    danger: bool,
    safe: bool,
    /// The known pieces there.
    pieces: u16,
    /// The peers that are exploring it.
    claims: u16,
}

/// Why a carrier would go to a room, the best reason first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Appeal {
    Gold,
    Unclaimed,
    Claimed,
    None,
}

impl Belief {
    #[inline]
    fn appeal(self) -> Appeal {
        let candidate = !self.searched & !self.empty & (!self.danger | self.safe);
        match (self.pieces > 0, candidate, self.claims > 0) {
            (true, _, _) => Appeal::Gold,
            (_, true, false) => Appeal::Unclaimed,
            (_, true, true) => Appeal::Claimed,
            (_, false, _) => Appeal::None,
        }
    }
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
    rooms: Vec<Belief>,
    pieces: Vec<Piece>,
    peers: Vec<Peer>,
}

impl Carrier {
    pub fn reset(&mut self, id: usize, carriers: usize, scene: &mut Scene) {
        (self.id, self.task, self.goal_room, self.holds_gold) = (id, Task::Idle, DROP_OFF, false);
        self.rooms.clear();
        self.rooms.resize(scene.cave.rooms(), Belief::default());
        self.rooms[DROP_OFF] = Belief { searched: true, empty: true, claims: carriers as u16, ..Belief::default() };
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
            if !std::mem::replace(&mut self.rooms[room].danger, true) {
                scene.courier.update(self.id, WUMPUS, room);
            }
            return;
        }
        self.rooms[room].safe = true;
        if self.task == Task::Approach && self.goal_room == room && !self.has_lapsed() {
            self.task = Task::Search;
            scene.searchers.join(room);
            let route = SEARCH_ROUTE.map(|(x, y)| scene.cave.cell(room, x, y));
            scene.bodies[self.id].set_out(Walk::new(cell, route, step), step);
        } else if self.task == Task::Search && step == scene.bodies[self.id].walk.ends {
            self.rooms[room].searched = true;
            self.forget_pieces(room, &scene.layout);
            for piece in scene.layout.pieces(room).filter(|&piece| scene.lying[piece]) {
                self.pieces[piece] = Piece::Found;
                self.rooms[room].pieces += 1;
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
        let belief = &mut self.rooms[room];
        if belief.searched && belief.pieces == 0 && !belief.empty {
            belief.empty = true;
            scene.courier.update(self.id, EMPTY_ROOM, room);
        }
    }

    fn forget_pieces(&mut self, room: usize, layout: &Layout) {
        if std::mem::take(&mut self.rooms[room].pieces) > 0 {
            let known = self.pieces[layout.pieces(room)].iter_mut().filter(|piece| piece.is_known());
            known.for_each(|piece| *piece = Piece::Forgotten);
        }
    }

    /// Whether it would choose another task. An idle carrier that would only choose to idle again has not lapsed.
    #[inline]
    fn has_lapsed(&self) -> bool {
        let belief = self.rooms[self.goal_room];
        let knows_better = |than: Appeal| self.rooms.iter().any(|room| room.appeal() < than);
        match self.task {
            Task::Approach => match belief.appeal() {
                Appeal::Unclaimed => false,
                Appeal::Claimed => knows_better(Appeal::Claimed),
                Appeal::Gold | Appeal::None => true,
            },
            Task::Search => belief.searched || belief.empty,
            Task::Fetch => self.holds_gold || belief.pieces == 0,
            Task::Deliver => !self.holds_gold,
            Task::Idle => knows_better(Appeal::None),
        }
    }

    fn choose(&mut self, spot: &Spot, scene: &mut Scene) {
        if self.task == Task::Search {
            scene.searchers.leave(self.goal_room);
        }
        let goal;
        (self.task, goal, self.goal_room) = if self.holds_gold {
            (Task::Deliver, DROP_OFF_GOLD, DROP_OFF)
        } else {
            let best = self.rooms.iter().map(|room| room.appeal()).min().unwrap_or(Appeal::None);
            let nearest = || scene.cave.nearest(spot, |room| self.rooms[room].appeal() == best).unwrap_or(DROP_OFF);
            match best {
                Appeal::Gold => (Task::Fetch, PICK_UP_GOLD, nearest()),
                Appeal::Unclaimed | Appeal::Claimed => (Task::Approach, EXPLORE_ROOM, nearest()),
                Appeal::None => (Task::Idle, EXPLORE_ROOM, self.goal_room),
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
                    self.rooms[room].pieces -= 1;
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
                self.rooms[room].searched = true;
                if !self.rooms[room].empty {
                    self.pieces[news.value] = Piece::Known;
                    self.rooms[room].pieces += 1;
                }
                if room == self.goal_room {
                    return true;
                }
            }
            WUMPUS => self.rooms[news.value].danger = true,
            EMPTY_ROOM => {
                self.rooms[news.value].empty = true;
                self.forget_pieces(news.value, layout);
            }
            SAFE_ROOM => self.rooms[news.value].safe = true,
            _ => return false,
        }
        self.has_lapsed()
    }

    fn note(&mut self, other: usize, peer: Peer) {
        let before = std::mem::replace(&mut self.peers[other], peer);
        self.rooms[before.room].claims -= u16::from(before.exploring);
        self.rooms[peer.room].claims += u16::from(peer.exploring);
    }
}
