//! Two ways to settle who moves where: rounds of claims between neighbours, and PIBT.

use super::broadcasts::{Bid, CellBids, HeardBids};
use crate::fleet::graph::{REVERSE, WAIT};

/// An agent's choice of action in one step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Choice {
    /// The cell that each action leads to.
    pub targets: [u32; 5],
    /// Sort keys: each action's score in the high bits and its index in the low three, or [`BARRED`]. The least is the best.
    ranks: [u64; 5],
    /// The agent's own priority.
    pub own: Bid,
    /// The bid that the agent would broadcast now.
    pub bid: Bid,
    /// The bid for the agent's best action.
    first: Bid,
    /// The claim on the agent's cell that it is making way for.
    pusher: Bid,
    /// The actions for which the agent was outbid, as bits.
    outbid: u32,
}

const BARRED: u64 = u64::MAX;

impl Choice {
    /// Takes the value of the `move` tree for each action, and chooses the best.
    #[inline(always)]
    pub fn rank(&mut self, scores: &[u32; 5]) {
        for (action, (rank, &score)) in self.ranks.iter_mut().zip(scores).enumerate() {
            let is_wall = action != WAIT && self.targets[action] == self.targets[WAIT];
            *rank = (u64::from(score) << 3 | action as u64) | u64::from(is_wall).wrapping_neg();
        }
        (self.pusher, self.outbid) = (Bid::NONE, 0);
        self.first = self.own.to(self.best(0).unwrap_or(WAIT), WAIT);
        self.bid = self.first;
    }

    /// The best action of those that are not among the bits of `ruled_out`.
    #[inline(always)]
    fn best(&self, ruled_out: u32) -> Option<usize> {
        let rank = |action: usize| self.ranks[action] | u64::from(ruled_out >> action & 1).wrapping_neg();
        let best = (0..5).map(rank).fold(BARRED, u64::min);
        (best != BARRED).then_some((best & 7) as usize)
    }

    /// The cell that the agent would enter now.
    #[inline(always)]
    pub fn target(&self) -> u32 {
        self.targets[self.bid.action()]
    }

    /// Whether another agent bid for this one's cell or for its target.
    #[inline(always)]
    pub fn is_troubled(&self, heard: &HeardBids) -> bool {
        let own = heard.bids[self.targets[WAIT] as usize].occupant;
        let is_wanted =
            |action: usize| heard.summaries[self.targets[action] as usize].count > u8::from(own.names(action));
        is_wanted(WAIT) | is_wanted(self.bid.action())
    }

    /// Chooses again after a round of claims.
    #[inline(always)]
    pub fn answer(&mut self, bids: &[CellBids]) {
        let here = bids[self.targets[WAIT] as usize];
        let is_pushed = here.top.beats(self.own) & (here.top.action() != WAIT);
        let is_first_choice = self.bid == self.first;
        if is_first_choice & !is_pushed & (bids[self.target() as usize].top == self.bid) {
            return;
        }
        let pusher = if is_pushed { here.top } else { Bid::NONE };
        let priority = if is_pushed { pusher.inherited() } else { self.own };
        let claimed = self.bid.action();
        let mut taken = 0;
        for action in 1..5 {
            let top = bids[self.targets[action] as usize].top;
            let is_own = (top == here.occupant) & (action == claimed);
            taken |= u32::from(top.beats(priority) & !is_own) << action;
        }
        self.outbid = if pusher == self.pusher { self.outbid } else { 0 } | taken & 1 << claimed;
        self.pusher = pusher;
        let forbidden = if is_pushed { 1 << WAIT | 1 << REVERSE[pusher.action()] } else { 0 };
        self.bid =
            self.best(self.outbid | taken | forbidden).map_or(Bid::IMMOVABLE, |action| priority.to(action, WAIT));
    }
}

/// Priority inheritance with backtracking (Okumura, Machida, Défago and Tamura, 2022), worked out centrally.
#[derive(Default)]
pub struct Pibt {
    order: Vec<usize>,
    reserved: Vec<bool>,
    decided: Vec<bool>,
    /// The agents that are each waiting for the next to make way.
    chain: Vec<usize>,
}

impl Pibt {
    /// Gives each agent an action that no other blocks, and counts the claims that it took. `occupants` has the agent
    /// in each cell, counted from 1.
    pub fn settle(&mut self, choices: &mut [Choice], occupants: &[u32]) -> u64 {
        let Self { order, reserved, decided, chain } = self;
        order.clear();
        order.extend(0..choices.len());
        order.sort_unstable_by_key(|&agent| std::cmp::Reverse(choices[agent].own));
        reserved.resize(occupants.len(), false);
        decided.clear();
        decided.resize(choices.len(), false);
        let mut claims = 0;
        for &first in &*order {
            chain.extend((!decided[first]).then_some(first));
            while let Some(&agent) = chain.last() {
                let pusher = chain.len().checked_sub(2).map(|link| choices[chain[link]].targets[WAIT]);
                let choice = &mut choices[agent];
                let is_out = |&action: &usize| {
                    reserved[choice.targets[action] as usize] || Some(choice.targets[action]) == pusher
                };
                let action = choice.best((0..5).filter(is_out).map(|action| 1 << action).sum());
                choice.bid = choice.own.to(action.unwrap_or(WAIT), WAIT);
                let target = choice.target() as usize;
                (reserved[target], decided[agent], claims) = (true, true, claims + 1);
                match (action, (occupants[target] as usize).checked_sub(1)) {
                    (None, _) => _ = chain.pop(),
                    (_, Some(occupant)) if !decided[occupant] => chain.push(occupant),
                    _ => chain.clear(),
                }
            }
        }
        choices.iter().for_each(|choice| reserved[choice.target() as usize] = false);
        claims
    }
}
