//! The searches of evoteam. They know no particular world.

mod contract;
mod evolution;
mod growth;
pub mod ladder;
mod paired;
pub mod pareto;
pub mod pruning;
mod q_learner;
mod q_learning;
pub mod sampler;
pub mod selection;
mod state;
pub mod strategy;
mod terms;
pub mod trees;
mod tuning;
pub mod validation;
mod variation;
mod version1;

use evoteam_core::Cost;

pub use contract::{Engine, Generation, Learner, Method, Parts, Problem, Search, Start, mean};
pub use paired::PairedDifference;
pub use state::{HoldsTrees, State, Translate};

/// Every search.
pub const METHODS: &[Method] = &[
    evolution::EVOLUTION,
    evolution::RANDOM,
    growth::GROWTH,
    q_learner::Q_LEARNING,
    q_learner::QGP,
    strategy::racing::METHOD,
    strategy::ga::METHOD,
];

/// The indices of some costs, from the least cost to the greatest. Equal ones keep their order.
pub fn ranked(costs: &[impl Into<Cost> + Copy]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..costs.len()).collect();
    order.sort_by_key(|&index| costs[index].into());
    order
}
