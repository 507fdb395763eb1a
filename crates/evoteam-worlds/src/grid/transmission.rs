//! Sends messages between agents, and counts those that are paid for.

use evoteam_core::comm::{Fate, Hop};
use evoteam_core::lanes::{Bools, Ints, Lanes, Mask};

use super::GridAgents;
use super::radios::Radios;

impl<L: Lanes, T> GridAgents<L, T> {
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

    /// Sends through each lane's radio. `ends` are sender and recipient, and only arrivals in `wanted` are reported.
    #[inline(never)]
    pub(super) fn transmit_by_radio(&mut self, lanes: Mask, wanted: Mask, ends: [&Ints<L>; 2], topic: u16) -> Mask {
        let Some(Radios { radios, tried, all_matter }) = &mut self.radios else { return lanes & wanted };
        let mut paid = Mask::NONE;
        let mut arriving = Mask::NONE;
        for lane in if *all_matter { lanes } else { lanes & wanted } {
            let [from, to] = ends.map(|end| end.get(lane) as u32);
            let [here, there] = [from, to].map(|agent| self.all[agent as usize].cell.get(lane));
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
