//! The table through which a simulator and its agents speak.

use std::ops::{Index, IndexMut};

use crate::lanes::Vec2;

/// A value for each `(field, episode, agent)`, in that order. A number is the `x` of its value.
#[derive(Clone, Debug)]
pub struct Rows {
    episodes: usize,
    agents: usize,
    values: Vec<Vec2<f32>>,
}

impl Rows {
    pub(super) fn new(fields: usize, episodes: usize, agents: usize) -> Self {
        Self { episodes, agents, values: vec![Vec2::default(); fields * episodes * agents] }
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
    fn index(&self, (field, episode, agent): (usize, usize, usize)) -> &Vec2<f32> {
        &self.values[(field * self.episodes + episode) * self.agents + agent]
    }
}

impl IndexMut<(usize, usize, usize)> for Rows {
    #[inline]
    fn index_mut(&mut self, (field, episode, agent): (usize, usize, usize)) -> &mut Vec2<f32> {
        &mut self.values[(field * self.episodes + episode) * self.agents + agent]
    }
}
