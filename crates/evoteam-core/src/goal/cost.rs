//! Costs: what searches see of a design.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

/// How bad a design is. Less is better, and any difference in `violation` outweighs all of `value`, so that no unit
/// makes it pay to give up. Neither part is ever NaN.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    /// In an episode, 1 if it was left unfinished, and 1 more if the goal had no value in it.
    pub violation: f64,
    /// The goal, with its sign turned if it is maximised.
    pub value: f64,
}

impl From<f64> for Cost {
    fn from(value: f64) -> Self {
        Self { violation: 0.0, value }
    }
}

impl Eq for Cost {}

impl Ord for Cost {
    fn cmp(&self, other: &Self) -> Ordering {
        self.violation.total_cmp(&other.violation).then(self.value.total_cmp(&other.value))
    }
}

impl PartialOrd for Cost {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Cost {
    /// The mean of each part. Where infinite values cancel, it is the worst value.
    pub fn mean(costs: &[Self]) -> Self {
        let mean = |part: fn(&Self) -> f64| costs.iter().map(part).sum::<f64>() / costs.len() as f64;
        let value = mean(|cost| cost.value);
        Self { violation: mean(|cost| cost.violation), value: if value.is_nan() { f64::INFINITY } else { value } }
    }

    /// A number for each cost, in the same order, for methods that need differences or ratios. Those with the least
    /// violation keep their values, and each greater violation adds more than all values span.
    pub fn scalars(costs: &[Self]) -> Vec<f64> {
        let mut levels: Vec<f64> = costs.iter().map(|cost| cost.violation).collect();
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        let largest = costs.iter().map(|cost| cost.value.abs()).filter(|size| size.is_finite()).fold(0.0, f64::max);
        let step = if largest > 0.0 { 3.0 * largest } else { 1.0 };
        let level = |cost: &Self| levels.partition_point(|&level| level < cost.violation);
        costs.iter().map(|cost| cost.value + step * level(cost) as f64).collect()
    }
}

/// What one job cost under each goal, in each episode.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Costs {
    episodes: usize,
    /// Goal after goal.
    costs: Vec<Cost>,
    /// The mean of each metric that was asked for besides.
    #[serde(skip)]
    pub metrics: Vec<f64>,
}

impl Costs {
    /// Takes the costs of this many episodes, goal after goal.
    pub fn new(episodes: usize, costs: impl IntoIterator<Item = impl Into<Cost>>) -> Self {
        Self { episodes, costs: costs.into_iter().map(Into::into).collect(), metrics: Vec::new() }
    }

    /// The cost of each episode under one goal.
    pub fn of(&self, goal: usize) -> &[Cost] {
        &self.costs[goal * self.episodes..][..self.episodes]
    }

    /// The mean cost under one goal.
    pub fn mean(&self, goal: usize) -> Cost {
        Cost::mean(self.of(goal))
    }

    /// The mean cost under each goal.
    pub fn means(&self) -> Vec<Cost> {
        self.costs.chunks(self.episodes).map(Cost::mean).collect()
    }
}
