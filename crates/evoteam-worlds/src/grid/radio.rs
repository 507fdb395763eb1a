//! The link in each lane of a batch.

use evoteam_core::Episode;
use evoteam_core::comm::{Fate, Hop, Link, Radio};
use evoteam_core::lanes::{Bools, Ints, Lanes, Mask};
use evoteam_core::trace::Message;

use super::{Cell, Crowd};

impl<L: Lanes, T> Crowd<L, T> {
    /// Whether every message arrives at once and none is logged, so that it is enough to [`pay`](Self::pay).
    #[inline(always)]
    pub fn link_is_plain(&self) -> bool {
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

    /// Sends a message in each of `lanes`, and gives those in which it will arrive, after the link's delay.
    #[inline(always)]
    pub fn transmit(&mut self, lanes: Mask, from: &Ints<L>, to: &Ints<L>, topic: u16) -> Mask {
        if self.link_is_plain() {
            if self.counts_messages {
                self.pay(lanes);
            }
            return lanes;
        }
        let mut arriving = Mask::NONE;
        for lane in lanes {
            let arrives = self.transmit_in(lane, from.get(lane) as usize, to.get(lane) as usize, topic);
            arriving |= Mask(u32::from(arrives) << lane);
        }
        arriving
    }

    /// The same in one lane.
    #[inline(never)]
    pub fn transmit_in(&mut self, lane: usize, from: usize, to: usize, topic: u16) -> bool {
        let (turn, ends) = ((self.step, self.me), [from, to].map(|agent| (agent, self.agents[agent].cell.get(lane))));
        let fate =
            self.radios.as_mut().map_or(Fate::Arrives(turn.0 as u32), |radios| radios.send(lane, turn, ends, topic));
        self.messages.set(lane, self.messages.get(lane).wrapping_add((fate != Fate::Unsent).into()));
        matches!(fate, Fate::Arrives(_))
    }
}

struct Station {
    radio: Radio,
    seed: u32,
    /// The latest turn in which a message was tried, and how many were.
    turn: (usize, usize),
    tried: u16,
}

/// A radio for each episode.
pub(super) struct Radios(Vec<Station>);

impl Radios {
    /// `None` if every message arrives at once and none is logged.
    pub fn new(link: Link, agents: usize, episodes: &[Episode], record: bool) -> Option<Self> {
        let radio = Radio::new(link, agents, record);
        let station = |episode: &Episode| Station { radio: radio.clone(), seed: episode.seed, turn: (0, 0), tried: 0 };
        (!radio.is_plain()).then(|| Self(episodes.iter().map(station).collect()))
    }

    pub fn reset(&mut self) {
        for station in &mut self.0 {
            station.radio.reset(station.seed);
            station.turn = (0, 0);
        }
    }

    /// Sends a message in the turn (step, agent), from one agent in its cell to another.
    pub fn send(&mut self, lane: usize, turn: (usize, usize), ends: [(usize, Cell); 2], topic: u16) -> Fate {
        let (station, [(from, here), (to, there)]) = (&mut self.0[lane], ends);
        let repeat = if station.turn == turn { station.tried } else { 0 };
        (station.turn, station.tried) = (turn, repeat.wrapping_add(1));
        let (x, y) = (f64::from(there.x - here.x), f64::from(there.y - here.y));
        let distance2 = x * x + y * y;
        station.radio.send(Hop { step: turn.0 as u32, from: from as u32, to: to as u32, topic, repeat, distance2 })
    }

    /// What was sent in the first lane since the last call.
    pub fn take_log(&mut self) -> Vec<Message> {
        self.0[0].radio.take_log()
    }
}
