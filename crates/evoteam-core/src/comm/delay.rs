//! Messages that are under way.

use std::collections::VecDeque;

/// Holds items back until their step of arrival. All messages take equally long, so they arrive in the order of sending.
#[derive(Clone, Debug)]
pub struct DelayQueue<T>(VecDeque<(u32, T)>);

impl<T> Default for DelayQueue<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T> DelayQueue<T> {
    /// Adds an item that arrives no earlier than any before it.
    #[inline]
    pub fn push(&mut self, arrival: u32, item: T) {
        self.0.push_back((arrival, item));
    }

    /// Takes the oldest item, if it has arrived by this step.
    #[inline]
    pub fn pop(&mut self, step: u32) -> Option<T> {
        self.0.pop_front_if(|(arrival, _)| *arrival <= step).map(|(_, item)| item)
    }

    /// The step in which the next item arrives.
    #[inline]
    pub fn next_arrival(&self) -> Option<u32> {
        self.0.front().map(|&(arrival, _)| arrival)
    }

    /// Drops every item.
    #[inline]
    pub fn clear(&mut self) {
        self.0.clear();
    }
}
