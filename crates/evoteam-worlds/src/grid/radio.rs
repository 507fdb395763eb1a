//! The channel in each lane of a batch.

use evoteam_core::Episode;
use evoteam_core::RunOptions;
use evoteam_core::comm::{Channel, Fate, Hop, Radio};
use evoteam_core::lanes::{Bools, Ints, Lanes, Mask};
use evoteam_core::trace::Message;

use super::Crowd;

/// A radio for each episode.
pub(super) struct Radios<L: Lanes> {
    /// Each with the seed of its episode.
    radios: Vec<(Radio, u32)>,
    /// The messages that were tried in this turn, so that each has luck of its own.
    tried: Ints<L>,
    /// Whether even a message that nobody reads is counted, is logged or spends a budget.
    all_matter: bool,
}

impl<L: Lanes> Radios<L> {
    /// `None` if every message arrives at once and none is logged.
    pub fn new(lanes: L, channel: Channel, agents: usize, episodes: &[Episode], options: RunOptions) -> Option<Self> {
        let radio = Radio::new(channel, agents, options.record);
        (!radio.is_plain()).then(|| Self {
            radios: episodes.iter().map(|episode| (radio.clone(), episode.seed)).collect(),
            tried: Ints::splat(lanes, 0),
            all_matter: options.costly_metrics || options.record || channel.budget.is_finite(),
        })
    }

    pub fn reset(&mut self) {
        for (radio, seed) in &mut self.radios {
            radio.reset(*seed);
        }
    }

    #[inline(always)]
    pub fn start_turn(&mut self) {
        self.tried = self.tried.all(0);
    }

    /// What was sent in the first lane since the last call.
    pub fn take_log(&mut self) -> Vec<Message> {
        self.radios[0].0.take_log()
    }
}

impl<L: Lanes, T> Crowd<L, T> {
    /// Whether every message arrives at once and none is logged, so that it is enough to [`pay`](Self::pay).
    #[inline(always)]
    pub fn channel_is_plain(&self) -> bool {
        self.radios.is_none()
    }

    /// Counts a message in each of these lanes.
    #[inline(always)]
    pub fn pay(&mut self, lanes: Mask) {
        self.messages = self.messages.count(Bools::from_mask(self.lanes, lanes));
    }

    /// The messages that were paid for in a lane.
    #[inline(always)]
    pub fn messages(&self, lane: usize) -> f64 {
        self.messages.get(lane).cast_unsigned().into()
    }

    /// Sends a message in each of `lanes`, and gives those in which it will arrive, after the channel's delay.
    #[inline(always)]
    pub fn transmit(&mut self, lanes: Mask, from: &Ints<L>, to: &Ints<L>, topic: u16) -> Mask {
        if !self.channel_is_plain() {
            return self.transmit_by_radio(lanes, lanes, [from, to], topic);
        }
        if self.counts_messages {
            self.pay(lanes);
        }
        lanes
    }

    /// The same from one end to the other, for a caller that needs the answer only in the lanes of `wanted`.
    #[inline(never)]
    pub(super) fn transmit_by_radio(&mut self, lanes: Mask, wanted: Mask, ends: [&Ints<L>; 2], topic: u16) -> Mask {
        let Some(Radios { radios, tried, all_matter }) = &mut self.radios else { return lanes & wanted };
        let (mut paid, mut arriving) = (Mask::NONE, Mask::NONE);
        for lane in if *all_matter { lanes } else { lanes & wanted } {
            let [from, to] = ends.map(|end| end.get(lane) as u32);
            let [here, there] = [from, to].map(|agent| self.agents[agent as usize].cell.get(lane));
            let distance2 = here.distance2(there).into();
            let hop = Hop { step: self.step as u32, from, to, topic, repeat: tried.get(lane) as u16, distance2 };
            let fate = radios[lane].0.send(hop);
            paid |= Mask(u32::from(fate != Fate::Unsent) << lane);
            arriving |= Mask(u32::from(matches!(fate, Fate::Arrives(_))) << lane);
        }
        self.lanes.kernel(
            #[inline(always)]
            || {
                *tried = tried.count(Bools::from_mask(self.lanes, lanes));
                self.messages = self.messages.count(Bools::from_mask(self.lanes, paid));
            },
        );
        arriving & wanted
    }
}
