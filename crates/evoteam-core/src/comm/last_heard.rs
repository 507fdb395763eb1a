//! The last value of each fact that has reached each agent, laid out to be read in SIMD lanes.

use crate::lanes::{Floats, Lanes, MAX_LANES, Vec2};

/// Values with the steps in which they were sent. The world numbers the slots so that those of one load lie together.
#[derive(Clone, Debug, Default)]
pub struct LastHeard {
    x: Vec<f32>,
    y: Vec<f32>,
    /// 0 where nothing has been heard.
    sent: Vec<f32>,
}

impl LastHeard {
    /// Forgets everything, and makes room for this many slots.
    pub fn reset(&mut self, slots: usize) {
        for column in [&mut self.x, &mut self.y, &mut self.sent] {
            column.clear();
            column.resize(slots + MAX_LANES, 0.0);
        }
    }

    /// Stores a value that was sent in a step, counted from 1.
    #[inline]
    pub fn store(&mut self, slot: usize, value: Vec2<f32>, sent: u32) {
        (self.x[slot], self.y[slot], self.sent[slot]) = (value.x, value.y, sent as f32);
    }

    /// The step in which the value of a slot was sent, or 0.
    #[inline]
    pub fn sent(&self, slot: usize) -> u32 {
        self.sent[slot] as u32
    }

    /// The values of the slots from `first` on, or (0, 0), with the steps in which they were sent, or 0.
    #[inline(always)]
    pub fn load<L: Lanes>(&self, lanes: L, first: usize) -> (Vec2<Floats<L>>, Floats<L>) {
        let value =
            Vec2 { x: Floats::from_slice(lanes, &self.x[first..]), y: Floats::from_slice(lanes, &self.y[first..]) };
        (value, Floats::from_slice(lanes, &self.sent[first..]))
    }

    /// The steps since the values of the slots from `first` on were sent, or `limit` where nothing has been heard.
    #[inline(always)]
    pub fn age<L: Lanes>(&self, lanes: L, first: usize, step: u32, limit: u32) -> Floats<L> {
        let sent = Floats::from_slice(lanes, &self.sent[first..]);
        Floats::select(sent.is(0.0), sent.all(limit as f32), sent.all(step as f32) - sent)
    }
}
