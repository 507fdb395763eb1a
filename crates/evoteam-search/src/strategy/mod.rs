//! Searches for strategies, in any world that declares facts.

mod challenger;
pub mod ga;
pub mod racing;
pub mod variation;

use evoteam_core::settings::Document;
use evoteam_core::strategy::Strategy;
use evoteam_core::{Design, Result};

use crate::Problem;
use variation::StrategySpace;

/// The strategies of a problem that a search for one strategy can take on.
fn space_of(document: &Document, problem: &Problem, method: &str) -> Result<StrategySpace> {
    let refusal = |why: &str| document.error("search.method", format!("`{method}` {why}"));
    if !problem.spec.has_facts() {
        return Err(refusal("searches for strategies, and this world declares no facts"));
    } else if problem.goals > 1 {
        return Err(refusal("takes one goal; several need a search that gives a Pareto front"));
    }
    StrategySpace::new(problem).ok_or_else(|| refusal("has nothing to search: no fact has an agent to hear it"))
}

/// A strategy with the problem's team, if it has one.
fn design(problem: &Problem, strategy: Strategy) -> Design {
    problem.fixed.with_strategy(strategy)
}
