//! The table through which a simulator and its agents speak.

use std::ops::{Index, IndexMut};

use super::ActionMask;
use evoteam_core::lanes::Vec2;

/// A value for each `(field, episode, agent)`, in that order. A number is the `x` of its value.
#[derive(Clone, Debug)]
pub struct Rows {
    episodes: usize,
    agents: usize,
    values: Vec<Vec2<f32>>,
    /// By `(action, episode, agent)`, up to the last that has been set.
    masks: Vec<ActionMask>,
}

impl Rows {
    pub(super) fn new(fields: usize, episodes: usize, agents: usize) -> Self {
        Self { episodes, agents, values: vec![Vec2::default(); fields * episodes * agents], masks: Vec::new() }
    }

    /// Forgets every value and mask.
    pub(super) fn clear(&mut self) {
        self.values.fill(Vec2 { x: f32::NAN, y: 0.0 });
        self.masks.clear();
    }

    #[inline]
    fn place(&self, (field, episode, agent): (usize, usize, usize)) -> usize {
        (field * self.episodes + episode) * self.agents + agent
    }

    /// Says which options an agent may take in this step. `action` is a place in [`Layout::actions`](super::Layout).
    pub fn set_mask(&mut self, action: usize, episode: usize, agent: usize, mask: ActionMask) {
        let place = self.place((action, episode, agent));
        self.masks.resize(self.masks.len().max(place + 1), ActionMask::default());
        self.masks[place] = mask;
    }

    /// Whether an agent may take an option.
    #[inline]
    pub(super) fn allows(&self, action: usize, episode: usize, agent: usize, option: usize) -> bool {
        self.masks.get(self.place((action, episode, agent))).is_none_or(|mask| mask.allows(option))
    }

    /// Every value.
    pub fn values(&self) -> &[Vec2<f32>] {
        &self.values
    }

    /// Every value.
    pub fn values_mut(&mut self) -> &mut [Vec2<f32>] {
        &mut self.values
    }

    /// A value, unless it was left out or is NaN.
    #[inline]
    pub fn get(&self, field: usize, episode: usize, agent: usize) -> Option<Vec2<f32>> {
        Some(self[(field, episode, agent)]).filter(|value| !value.x.is_nan() && !value.y.is_nan())
    }
}

impl Index<(usize, usize, usize)> for Rows {
    type Output = Vec2<f32>;

    #[inline]
    fn index(&self, index: (usize, usize, usize)) -> &Vec2<f32> {
        &self.values[self.place(index)]
    }
}

impl IndexMut<(usize, usize, usize)> for Rows {
    #[inline]
    fn index_mut(&mut self, index: (usize, usize, usize)) -> &mut Vec2<f32> {
        let place = self.place(index);
        &mut self.values[place]
    }
}
