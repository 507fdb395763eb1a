//! Offers, acceptances and rejections, in lanes.

use std::collections::VecDeque;

use evoteam_core::Episode;
use evoteam_core::RunOptions;
use evoteam_core::arena::{Arena, Results, Turn};
use evoteam_core::lanes::{Bools, Floats, Ints, Lanes, Mask};
use evoteam_core::program::{Port, Sent, TeamCode, Value};
use evoteam_core::trace::Frame;

use super::accounts::{self, Account};
use super::{ACCEPTANCE, Negotiation, OFFER};
use crate::tiles::Yard;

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
struct Talk<L: Lanes> {
    topic: u16,
    owner: usize,
    offer: Offer<L>,
    lanes: Mask,
}

/// A batch of negotiation episodes.
pub struct Market<'a, L: Lanes> {
    yard: Yard<L>,
    /// Each agent's standing offer.
    offers: Vec<Offer<L>>,
    /// With the step of arrival, and in that order, since all messages take equally long.
    under_way: VecDeque<(usize, Talk<L>)>,
    /// By lane and agent.
    solo_costs: Vec<&'a [u32]>,
    /// How many metrics there are.
    width: usize,
}

impl<'a, L: Lanes> Market<'a, L> {
    pub(super) fn new(lanes: L, world: &'a Negotiation, episodes: &[Episode], options: RunOptions) -> Self {
        let yard = Yard::new(lanes, &world.grid, world.progress, episodes, options);
        let none = Offer { to: Ints::splat(lanes, NOBODY), share: Floats::splat(lanes, 0.0) };
        Self {
            offers: vec![none; yard.holes.len()],
            yard,
            under_way: VecDeque::new(),
            solo_costs: episodes.iter().map(|episode| &world.solo_costs[episode.map as usize][..]).collect(),
            width: world.spec.metrics.len(),
        }
    }

    /// Sends it, in the lanes where the owner still holds its open hole.
    #[inline(always)]
    fn say(&mut self, mut talk: Talk<L>) {
        talk.lanes &= self.yard.holds(talk.owner, talk.owner).mask();
        if !talk.lanes.any() {
            return;
        }
        let (crowd, owner, partner) = (&mut self.yard.crowd, &talk.offer.to.all(talk.owner as i32), &talk.offer.to);
        let (from, to) = if talk.topic == OFFER { (owner, partner) } else { (partner, owner) };
        talk.lanes = crowd.transmit(talk.lanes, from, to, talk.topic);
        if crowd.delay == 0 {
            self.hear(&talk);
        } else if crowd.step + crowd.delay <= crowd.steps {
            self.under_way.push_back((crowd.step + crowd.delay, talk));
        }
    }

    /// Acts on a message that arrives. An answer counts only if the offer that it answers still stands.
    #[inline(always)]
    fn hear(&mut self, &Talk { topic, owner, offer, lanes }: &Talk<L>) {
        let lanes = Bools::from_mask(self.yard.crowd.lanes, lanes) & self.yard.holds(owner, owner);
        let standing = &mut self.offers[owner];
        if topic == OFFER {
            standing.to.assign(lanes, offer.to);
            standing.share.assign(lanes, offer.share);
            return;
        }
        let answered = lanes & standing.to.equals(offer.to) & standing.share.equals(offer.share);
        standing.to.assign(answered, offer.to.all(NOBODY));
        if topic == ACCEPTANCE {
            self.yard.holders[owner].assign(answered, offer.to);
        }
    }

    /// Writes the account of each agent in one lane.
    #[inline(never)]
    fn accounts(&self, lane: usize, filled: &[Mask], accounts: &mut Vec<Account>) {
        accounts.clear();
        accounts.extend(self.yard.crowd.agents.iter().enumerate().map(|(number, agent)| Account {
            moves: agent.own.get(lane),
            reward: self.solo_costs[lane][number],
            filled: filled[number].has(lane),
            holder: self.yard.holders[number].get(lane) as usize,
            share: self.offers[number].share.get(lane),
        }));
    }

    /// The lanes in which each hole is filled.
    fn filled(&self) -> Vec<Mask> {
        self.yard.holes.iter().map(|hole| !hole.present.mask()).collect()
    }
}

impl<L: Lanes> Arena<L> for Market<'_, L> {
    #[inline(always)]
    fn reset(&mut self, team: &TeamCode) {
        self.yard.reset(team);
        self.under_way.clear();
        for offer in &mut self.offers {
            offer.to = offer.to.all(NOBODY);
        }
    }

    #[inline(always)]
    fn next(&mut self) -> Option<Turn> {
        let turn = self.yard.next()?;
        while let Some((_, talk)) = self.under_way.pop_front_if(|talk| talk.0 <= self.yard.crowd.step) {
            self.hear(&talk);
        }
        Some(turn)
    }

    #[inline(always)]
    fn sense(&mut self, sensor: Port) -> Value<L> {
        self.yard.sense(sensor)
    }

    /// `Accept` and `Reject`.
    #[inline(always)]
    fn effect(&mut self, effect: Port, lanes: Mask, _: &mut Value<L>) -> Mask {
        let (me, addressed) = (self.yard.crowd.me as i32, self.yard.crowd.addressed(effect.index));
        for owner in 0..self.offers.len() {
            let lanes = lanes & (addressed.is(owner as i32) & self.offers[owner].to.is(me)).mask();
            if lanes.any() {
                self.say(Talk { topic: effect.kind, owner, offer: self.offers[owner], lanes });
            }
        }
        Mask::NONE
    }

    #[inline(always)]
    fn act(&mut self, output: &Value<L>, sent: Sent<L>) {
        let owner = self.yard.crowd.me;
        for post in sent.posts() {
            let offer = Offer { to: self.yard.crowd.addressed(post.port.index), share: sent.value(post).x };
            self.say(Talk { topic: OFFER, owner, offer, lanes: sent.lanes(post) & !offer.to.is(owner as i32).mask() });
        }
        self.yard.walk(output);
    }

    #[inline(always)]
    fn measure(&self, results: &mut Results) {
        let (crowd, tally, filled) = (&self.yard.crowd, self.yard.tally(), self.filled());
        let (mut accounts, mut row) = (Vec::new(), vec![0.0; self.width]);
        for lane in crowd.used {
            self.accounts(lane, &filled, &mut accounts);
            let common @ [_, solved, holes, ..] = self.yard.metrics(&tally, lane);
            let (head, rest) = row.split_at_mut(common.len());
            head.copy_from_slice(&common);
            rest[0] = accounts::kept_deals(&accounts).count() as f64;
            let utilities = &mut rest[1..=accounts.len()];
            accounts::utilities(&accounts, utilities);
            if solved == 1.0 {
                let product = accounts::nash_product(utilities, crowd.steps);
                head[0] = crowd.settings.bonus * holes + crowd.settings.speed_bonus * product;
            }
            results.record(lane, &row);
        }
    }

    fn step(&self) -> usize {
        self.yard.crowd.latest_step()
    }

    fn frame(&mut self) -> Frame {
        self.yard.frame()
    }

    fn remarks(&self) -> Vec<String> {
        let mut accounts = Vec::new();
        self.accounts(0, &self.filled(), &mut accounts);
        accounts::remarks(&accounts)
    }
}
