//! One round of broadcasts, and what a listener has heard of it.

use evoteam_core::comm::{Channel, Fate, Hop, Radio};
use evoteam_core::trace::Message;

use crate::fleet::graph::GridGraph;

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

    /// A bid with this priority for these two actions.
    #[inline(always)]
    pub fn to(self, action: usize, then: usize) -> Self {
        Self(self.0 & !63 | (then << 3 | action) as u64)
    }

    /// The priority that an agent inherits when it must make way for this bid: just below it.
    #[inline(always)]
    pub fn inherited(self) -> Self {
        Self(self.0.wrapping_sub(64))
    }

    /// Whether this bid's priority is above another's.
    #[inline(always)]
    pub fn beats(self, other: Self) -> bool {
        self.0 > other.0 | 63
    }

    #[inline(always)]
    pub fn action(self) -> usize {
        (self.0 & 7) as usize
    }

    /// Whether this is a bid for the action, and not `NONE`.
    #[inline(always)]
    pub fn names(self, action: usize) -> bool {
        (self != Self::NONE) & (self.action() == action)
    }

    #[inline(always)]
    pub fn then(self) -> usize {
        (self.0 >> 3 & 7) as usize
    }
}

/// Maps a float to an integer that sorts alike, with NaN last.
#[inline(always)]
pub fn ordinal(value: f32) -> u32 {
    let bits = (value + 0.0).to_bits();
    if value.is_nan() { u32::MAX } else { bits ^ ((bits as i32 >> 31) as u32 | 1 << 31) }
}

/// A broadcast: an agent in one cell bids for another.
#[derive(Clone, Copy, Debug)]
pub struct Broadcast {
    pub from: u32,
    pub to: u32,
    pub bid: Bid,
}

/// What was heard about one cell.
#[derive(Clone, Copy, Debug, Default)]
pub struct CellBids {
    /// The greatest bid for the cell.
    pub top: Bid,
    /// The bid of the agent in the cell.
    pub occupant: Bid,
}

/// Two bytes about a cell's bids, kept apart from [`CellBids`] so that a large map's fit the L1 cache.
#[derive(Clone, Copy, Debug, Default)]
pub struct CellSummary {
    /// How many bids there were for the cell.
    pub count: u8,
    /// The action that the agent in the cell bid for.
    pub action: u8,
}

/// What was heard about each cell.
pub struct HeardBids {
    pub bids: Vec<CellBids>,
    pub summaries: Vec<CellSummary>,
}

impl HeardBids {
    #[inline(never)]
    fn rewrite(&mut self, old: &[Broadcast], new: &[Broadcast]) {
        let (bids, summaries) = (&mut self.bids[..], &mut self.summaries[..]);
        let summaries = &mut summaries[..bids.len()];
        for &Broadcast { from, to, .. } in old {
            (bids[from as usize].occupant, bids[to as usize].top) = (Bid::NONE, Bid::NONE);
            (summaries[from as usize].action, summaries[to as usize].count) = (0, 0);
        }
        for &Broadcast { from, to, bid } in new {
            (bids[from as usize].occupant, bids[to as usize].top) = (bid, bids[to as usize].top.max(bid));
            summaries[from as usize].action = bid.action() as u8;
            summaries[to as usize].count += 1;
        }
    }
}

/// The broadcasts of a round. On a perfect channel all agents share one [`HeardBids`], since none looks beyond its sight.
pub struct Broadcasts {
    /// `near` carries to listeners that could compete for a cell, and `far` to the rest. Traces record only `near`.
    near: Radio,
    far: Radio,
    /// The most broadcasts of an agent in a step. The radio would count each listener.
    pub budget: u32,
    pending: Vec<Broadcast>,
    heard: HeardBids,
    /// The broadcasts that reached each agent, unless the radio is plain, and those that `heard` holds now.
    inboxes: Vec<Vec<Broadcast>>,
    applied: Vec<Broadcast>,
    /// The number of broadcasts in the episode.
    pub sent: u64,
}

impl Broadcasts {
    pub fn new(channel: Channel, graph: &GridGraph, agents: usize, seed: u32, record: bool) -> Self {
        let [near, far] = [record, false].map(|record| {
            let mut radio = Radio::new(Channel { budget: f64::INFINITY, ..channel }, agents, record);
            radio.reset(seed);
            radio
        });
        let heard = HeardBids {
            bids: vec![CellBids::default(); graph.area()],
            summaries: vec![CellSummary::default(); graph.area()],
        };
        let inboxes = vec![Vec::new(); agents];
        Self {
            near,
            far,
            budget: channel.budget as u32,
            pending: Vec::new(),
            heard,
            inboxes,
            applied: Vec::new(),
            sent: 0,
        }
    }

    /// Adds a broadcast to the coming round.
    #[inline(always)]
    pub fn push(&mut self, broadcast: Broadcast) {
        self.pending.push(broadcast);
    }

    /// Forgets the last round, and broadcasts the next. `occupants` has the agent in each cell, counted from 1.
    pub fn broadcast(&mut self, graph: &GridGraph, occupants: &[u32], step: u32, round: usize) {
        self.sent += self.pending.len() as u64;
        if self.near.is_plain() {
            self.heard.rewrite(&self.applied, &self.pending);
            std::mem::swap(&mut self.applied, &mut self.pending);
            self.pending.clear();
            return;
        }
        self.inboxes.iter_mut().for_each(Vec::clear);
        for broadcast in self.pending.drain(..) {
            let here = graph.position(broadcast.from);
            let from = occupants[broadcast.from as usize] - 1;
            for (cell, to) in
                graph.view(broadcast.from).flatten().filter_map(|cell| Some((cell, occupants[cell].checked_sub(1)?)))
            {
                let there = graph.position(cell as u32);
                let [rows, columns] = [0, 1].map(|axis| here[axis].abs_diff(there[axis]));
                let radio = if rows + columns <= 2 { &mut self.near } else { &mut self.far };
                let distance2 = (rows * rows + columns * columns) as f64;
                let hop = Hop { step, from, to, topic: (round > 1).into(), repeat: round as u16, distance2 };
                // A bid is about this step, so one that comes later is of no use.
                if to == from || radio.send(hop) == Fate::Arrives(step) {
                    self.inboxes[to as usize].push(broadcast);
                }
            }
        }
    }

    /// What an agent has heard about each cell in this round, its own broadcast included.
    #[inline(always)]
    pub fn heard_by(&mut self, agent: usize) -> &HeardBids {
        if !self.near.is_plain() {
            self.heard.rewrite(&self.applied, &self.inboxes[agent]);
            self.applied.clone_from(&self.inboxes[agent]);
        }
        &self.heard
    }

    /// The messages since the last call, if they are recorded: one for each listener within two steps.
    pub fn take_log(&mut self) -> Vec<Message> {
        self.near.take_log()
    }
}
