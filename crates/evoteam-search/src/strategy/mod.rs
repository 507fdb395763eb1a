//! Searches for strategies, in any world that declares facts.

mod challenger;
pub mod ga;
pub mod racing;
pub mod variation;

use evoteam_core::settings::Document;
use evoteam_core::strategy::{Facts, Strategy};
use evoteam_core::{Design, Result};

use crate::Problem;

/// The facts of a problem that a search for one strategy can take on.
fn facts_of(document: &Document, problem: &Problem, method: &str) -> Result<Facts> {
    let refuse = |why: &str| Err(document.error("search.method", format!("`{method}` {why}")));
    match &problem.spec.facts {
        None => refuse("searches for strategies, and this world declares no facts"),
        Some(facts) if facts.pairs().next().is_none() => {
            refuse("has nothing to search: no fact has an agent to hear it")
        }
        Some(_) if problem.goals > 1 => refuse("takes one goal; several need a search that gives a Pareto front"),
        Some(_) if problem.spec.vocabulary.is_some() && problem.start.team.is_none() => {
            refuse("changes only the strategy; name the team in `search.team`")
        }
        Some(facts) => Ok(facts.clone()),
    }
}

/// A strategy with the problem's team, if it has one.
fn design(problem: &Problem, strategy: Strategy) -> Design {
    Design { strategy: Some(strategy), ..problem.start.clone() }
}
