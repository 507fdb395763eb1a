//! The searches of evoteam. They know no particular world.

mod contract;
mod designer;
mod evolution;
mod growth;
pub mod pareto;
pub mod pruning;
mod q_learning;
mod school;
mod selection;
pub mod strategy;
mod syllabus;
mod terms;
pub mod trees;
pub mod validation;

pub use contract::{Costs, Engine, Generation, Learner, Method, Problem, Search, State, mean};

/// Every search.
pub const METHODS: &[Method] = &[
    evolution::EVOLUTION,
    evolution::RANDOM,
    growth::GROWTH,
    school::Q_LEARNING,
    school::QGP,
    strategy::racing::METHOD,
    strategy::ga::METHOD,
];

/// The places of some costs, from the least cost to the greatest. Equal ones keep their order.
pub fn ranked(costs: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..costs.len()).collect();
    order.sort_by(|&a, &b| costs[a].total_cmp(&costs[b]));
    order
}
