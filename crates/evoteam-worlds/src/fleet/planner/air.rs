//! One round of broadcasts, and what a listener has heard of it.

use evoteam_core::comm::{Channel, Fate, Hop, Radio};
use evoteam_core::trace::Message;

use crate::fleet::site::Site;

/// What an agent says in a round: a priority and its next two actions. Of two bids for a cell the greater wins.
///
/// From the top, its bits are the priority, the agent whose priority that is, how often it was inherited, and the actions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bid(u64);

impl Bid {
    /// Less than every bid.
    pub const NONE: Self = Self(0);
    /// The bid of an agent that has nowhere to go.
    pub const IMMOVABLE: Self = Self(u64::MAX << 6);

    /// Equal priorities go to the lower agent, and NaN is the least.
    #[inline(always)]
    pub fn new(priority: f32, agent: usize) -> Self {
        Self(u64::from(!ordinal(-priority)) << 32 | u64::from(!(agent as u16)) << 16 | 0xffc0)
    }

    /// The same priority, for these actions.
    #[inline(always)]
    pub fn to(self, action: usize, then: usize) -> Self {
        Self(self.0 & !63 | (then << 3 | action) as u64)
    }

    /// The priority of an agent that must make way for this bid: the same, but for a tie with it.
    #[inline(always)]
    pub fn inherited(self) -> Self {
        Self(self.0.wrapping_sub(64))
    }

    /// Whether its priority is above another's.
    #[inline(always)]
    pub fn beats(self, other: Self) -> bool {
        self.0 > other.0 | 63
    }

    #[inline(always)]
    pub fn action(self) -> usize {
        (self.0 & 7) as usize
    }

    /// Whether it is a bid, and for this action.
    #[inline(always)]
    pub fn names(self, action: usize) -> bool {
        (self != Self::NONE) & (self.action() == action)
    }

    #[inline(always)]
    pub fn then(self) -> usize {
        (self.0 >> 3 & 7) as usize
    }
}

/// A whole number in the order of the values, with NaN last.
#[inline(always)]
pub fn ordinal(value: f32) -> u32 {
    let bits = (value + 0.0).to_bits();
    if value.is_nan() { u32::MAX } else { bits ^ ((bits as i32 >> 31) as u32 | 1 << 31) }
}

/// A broadcast: an agent in one cell bids for another.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub from: u32,
    pub to: u32,
    pub bid: Bid,
}

/// What was heard about one cell.
#[derive(Clone, Copy, Debug, Default)]
pub struct Note {
    /// The greatest bid for it.
    pub top: Bid,
    /// The bid of the agent in it.
    pub occupant: Bid,
}

/// The same in brief, so that a large site's fit the processor's first cache.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gist {
    /// How many bids there were for it.
    pub bids: u8,
    /// The action that the agent in it named.
    pub action: u8,
}

/// What was heard about each cell.
pub struct Heard {
    pub notes: Vec<Note>,
    pub gists: Vec<Gist>,
}

impl Heard {
    #[inline(never)]
    fn rewrite(&mut self, old: &[Call], new: &[Call]) {
        let (notes, gists) = (&mut self.notes[..], &mut self.gists[..]);
        let gists = &mut gists[..notes.len()];
        for &Call { from, to, .. } in old {
            (notes[from as usize].occupant, notes[to as usize].top) = (Bid::NONE, Bid::NONE);
            (gists[from as usize].action, gists[to as usize].bids) = (0, 0);
        }
        for &Call { from, to, bid } in new {
            (notes[from as usize].occupant, notes[to as usize].top) = (bid, notes[to as usize].top.max(bid));
            gists[from as usize].action = bid.action() as u8;
            gists[to as usize].bids += 1;
        }
    }
}

/// The air between agents. On a perfect channel all share one set of notes, since none looks beyond its own sight.
pub struct Air {
    /// The channel to listeners that could compete for a cell, and the same to those farther off, which no trace records.
    near: Radio,
    far: Radio,
    /// The most broadcasts of an agent in a step. The radio would count each listener.
    pub budget: u32,
    calls: Vec<Call>,
    heard: Heard,
    /// Unless the radio is plain, the calls that reached each agent, and those that the notes hold now.
    inboxes: Vec<Vec<Call>>,
    noted: Vec<Call>,
    /// The broadcasts of the episode.
    pub sent: u64,
}

impl Air {
    pub fn new(channel: Channel, site: &Site, agents: usize, seed: u32, record: bool) -> Self {
        let [near, far] = [record, false].map(|record| {
            let mut radio = Radio::new(Channel { budget: f64::INFINITY, ..channel }, agents, record);
            radio.reset(seed);
            radio
        });
        let heard = Heard { notes: vec![Note::default(); site.area()], gists: vec![Gist::default(); site.area()] };
        let inboxes = vec![Vec::new(); agents];
        Self { near, far, budget: channel.budget as u32, calls: Vec::new(), heard, inboxes, noted: Vec::new(), sent: 0 }
    }

    /// Makes a call in the coming round.
    #[inline(always)]
    pub fn call(&mut self, call: Call) {
        self.calls.push(call);
    }

    /// Forgets the last round, and broadcasts the next. `occupants` has the agent in each cell, counted from 1.
    pub fn broadcast(&mut self, site: &Site, occupants: &[u32], step: u32, round: usize) {
        self.sent += self.calls.len() as u64;
        if self.near.is_plain() {
            self.heard.rewrite(&self.noted, &self.calls);
            std::mem::swap(&mut self.noted, &mut self.calls);
            self.calls.clear();
            return;
        }
        self.inboxes.iter_mut().for_each(Vec::clear);
        for call in self.calls.drain(..) {
            let (here, from) = (site.place(call.from), occupants[call.from as usize] - 1);
            for (cell, to) in
                site.view(call.from).flatten().filter_map(|cell| Some((cell, occupants[cell].checked_sub(1)?)))
            {
                let there = site.place(cell as u32);
                let [rows, columns] = [0, 1].map(|axis| here[axis].abs_diff(there[axis]));
                let (radio, distance2) = (
                    if rows + columns <= 2 { &mut self.near } else { &mut self.far },
                    (rows * rows + columns * columns) as f64,
                );
                let hop = Hop { step, from, to, topic: (round > 1).into(), repeat: round as u16, distance2 };
                // A bid is about this step, so one that comes later is of no use.
                if to == from || radio.send(hop) == Fate::Arrives(step) {
                    self.inboxes[to as usize].push(call);
                }
            }
        }
    }

    /// What an agent has heard about each cell in this round, its own call included.
    #[inline(always)]
    pub fn heard_by(&mut self, agent: usize) -> &Heard {
        if !self.near.is_plain() {
            self.heard.rewrite(&self.noted, &self.inboxes[agent]);
            self.noted.clone_from(&self.inboxes[agent]);
        }
        &self.heard
    }

    /// The messages since the last call, if they are recorded: one for each listener within two steps.
    pub fn take_log(&mut self) -> Vec<Message> {
        self.near.take_log()
    }
}
