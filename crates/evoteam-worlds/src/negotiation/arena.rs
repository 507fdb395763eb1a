//! Offers, acceptances and rejections, in lanes.

use evoteam_core::arena::{Arena, Results, Turn};
use evoteam_core::comm::DelayQueue;
use evoteam_core::lanes::{Bools, Floats, Ints, Lanes, Mask};
use evoteam_core::program::{Port, Sent, TeamCode, Value};
use evoteam_core::trace::Frame;

use super::accounts::{self, Account};
use crate::grid::{GridBatch, GridRules};
use crate::tiles::{ProgressMeasure, TileState};

/// The kinds of port, which are also the topics.
pub const OFFER: u16 = 0;
pub const ACCEPTANCE: u16 = 1;
pub const REJECTION: u16 = 2;
pub const TOPICS: &[&str] = &["offer", "acceptance", "rejection"];

/// The recipient of an offer that does not exist.
const NOBODY: i32 = -1;

/// What an owner would give to whom for filling its hole. Once the hole is sold, the share stays as it was agreed.
#[derive(Clone, Copy)]
struct Offer<L: Lanes> {
    to: Ints<L>,
    share: Floats<L>,
}

/// A message that makes, accepts or rejects an offer.
#[derive(Clone, Copy)]
struct DealMessage<L: Lanes> {
    topic: u16,
    owner: usize,
    offer: Offer<L>,
    lanes: Mask,
}

/// A batch of negotiation episodes.
pub struct NegotiationArena<'a, L: Lanes> {
    state: TileState<L>,
    /// Each agent's standing offer.
    offers: Vec<Offer<L>>,
    under_way: DelayQueue<DealMessage<L>>,
    /// The reward for each agent's hole, by lane and agent.
    solo_costs: Vec<&'a [u32]>,
    /// How many metrics there are.
    width: usize,
}

/// The rules of negotiation.
pub struct Negotiation {
    pub progress: ProgressMeasure,
    /// What its filled hole is worth to each agent, map by map.
    pub solo_costs: Vec<Vec<u32>>,
}

impl GridRules for Negotiation {
    type Arena<'a, L: Lanes> = NegotiationArena<'a, L>;

    fn arena<'a, L: Lanes>(&'a self, batch: &GridBatch<'a, '_, L>) -> Self::Arena<'a, L> {
        let lanes = batch.lanes;
        let state = TileState::new(batch, self.progress);
        let none = Offer { to: Ints::splat(lanes, NOBODY), share: Floats::splat(lanes, 0.0) };
        NegotiationArena {
            offers: vec![none; state.holes.len()],
            state,
            under_way: DelayQueue::default(),
            solo_costs: batch.episodes.iter().map(|episode| &self.solo_costs[episode.map as usize][..]).collect(),
            width: batch.spec.metrics.len(),
        }
    }
}

impl<L: Lanes> NegotiationArena<'_, L> {
    /// Sends a message, in the lanes where the owner still holds its open hole.
    #[inline(always)]
    fn send(&mut self, mut message: DealMessage<L>) {
        message.lanes &= self.state.holds(message.owner, message.owner).mask();
        if !message.lanes.any() {
            return;
        }
        let agents = &mut self.state.agents;
        let owner = &message.offer.to.all(message.owner as i32);
        let partner = &message.offer.to;
        let (from, to) = if message.topic == OFFER { (owner, partner) } else { (partner, owner) };
        message.lanes = agents.transmit(message.lanes, from, to, message.topic);
        if agents.delay == 0 {
            self.receive(&message);
        } else if agents.step + agents.delay <= agents.steps {
            self.under_way.push((agents.step + agents.delay) as u32, message);
        }
    }

    /// Acts on a message that arrives. An answer counts only if the offer that it answers still stands.
    #[inline(always)]
    fn receive(&mut self, &DealMessage { topic, owner, offer, lanes }: &DealMessage<L>) {
        let lanes = Bools::from_mask(self.state.agents.lanes, lanes) & self.state.holds(owner, owner);
        let standing = &mut self.offers[owner];
        if topic == OFFER {
            standing.to.assign(lanes, offer.to);
            standing.share.assign(lanes, offer.share);
            return;
        }
        let answered = lanes & standing.to.equals(offer.to) & standing.share.equals(offer.share);
        standing.to.assign(answered, offer.to.all(NOBODY));
        if topic == ACCEPTANCE {
            self.state.holders[owner].assign(answered, offer.to);
        }
    }

    /// Writes the account of each agent in one lane.
    #[inline(never)]
    fn accounts(&self, lane: usize, filled: &[Mask], accounts: &mut Vec<Account>) {
        accounts.clear();
        accounts.extend(self.state.agents.all.iter().enumerate().map(|(number, agent)| Account {
            moves: agent.own.get(lane),
            reward: self.solo_costs[lane][number],
            filled: filled[number].has(lane),
            holder: self.state.holders[number].get(lane) as usize,
            share: self.offers[number].share.get(lane),
        }));
    }

    /// The lanes in which each hole is filled.
    fn filled(&self) -> Vec<Mask> {
        self.state.holes.iter().map(|hole| !hole.present.mask()).collect()
    }
}

impl<L: Lanes> Arena<L> for NegotiationArena<'_, L> {
    #[inline(always)]
    fn reset(&mut self, team: &TeamCode) {
        self.state.reset(team);
        self.under_way.clear();
        for offer in &mut self.offers {
            offer.to = offer.to.all(NOBODY);
        }
    }

    #[inline(always)]
    fn next(&mut self) -> Option<Turn> {
        let turn = self.state.next()?;
        while let Some(message) = self.under_way.pop(self.state.agents.step as u32) {
            self.receive(&message);
        }
        Some(turn)
    }

    #[inline(always)]
    fn sense(&mut self, sensor: Port) -> Value<L> {
        self.state.sense(sensor)
    }

    /// Runs `Accept` and `Reject`.
    #[inline(always)]
    fn effect(&mut self, effect: Port, lanes: Mask, _: &mut Value<L>) -> Mask {
        let me = self.state.agents.me as i32;
        let addressed = self.state.agents.addressed(effect.index);
        for owner in 0..self.offers.len() {
            let lanes = lanes & (addressed.is(owner as i32) & self.offers[owner].to.is(me)).mask();
            if lanes.any() {
                self.send(DealMessage { topic: effect.kind, owner, offer: self.offers[owner], lanes });
            }
        }
        Mask::NONE
    }

    #[inline(always)]
    fn act(&mut self, output: &Value<L>, sent: Sent<L>) {
        let owner = self.state.agents.me;
        for post in sent.posts() {
            let offer = Offer { to: self.state.agents.addressed(post.port.index), share: sent.value(post).x };
            self.send(DealMessage {
                topic: OFFER,
                owner,
                offer,
                lanes: sent.lanes(post) & !offer.to.is(owner as i32).mask(),
            });
        }
        self.state.walk(output);
    }

    #[inline(always)]
    fn measure(&self, results: &mut Results) {
        let agents = &self.state.agents;
        let counts = self.state.counts();
        let filled = self.filled();
        let mut accounts = Vec::new();
        let mut row = vec![0.0; self.width];
        for lane in agents.used {
            self.accounts(lane, &filled, &mut accounts);
            let common @ [_, solved, holes, ..] = self.state.metrics(&counts, lane);
            let (head, rest) = row.split_at_mut(common.len());
            head.copy_from_slice(&common);
            rest[0] = accounts::kept_deals(&accounts).count() as f64;
            let utilities = &mut rest[1..=accounts.len()];
            accounts::utilities(&accounts, utilities);
            if solved == 1.0 {
                let product = accounts::nash_product(utilities, agents.steps);
                head[0] = agents.settings.bonus * holes + agents.settings.speed_bonus * product;
            }
            results.record(lane, &row);
        }
    }

    fn step(&self) -> usize {
        self.state.agents.latest_step()
    }

    fn frame(&mut self) -> Frame {
        self.state.frame()
    }

    fn remarks(&self) -> Vec<String> {
        let mut accounts = Vec::new();
        self.accounts(0, &self.filled(), &mut accounts);
        accounts::remarks(&accounts)
    }
}
