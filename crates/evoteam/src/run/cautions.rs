//! What a reader of a run's scores could easily miss.

use super::{Outcome, Scored};
use crate::Experiment;

/// Those of the experiment's settings, and then those of its scores.
pub(super) fn cautions(experiment: &Experiment, outcome: &Outcome) -> Vec<String> {
    let (goals, names) = (experiment.goals(), outcome.goal_scores());
    let costs = |scored: &Scored| -> Vec<f64> {
        goals.iter().zip(&names).map(|(goal, &name)| goal.flip(scored.test[name].mean)).collect()
    };
    // A design that gives up can have the least of a cost, and is no better for it.
    let solved = |scored: &Scored| scored.test.get("solved").map_or(0.0, |solved| solved.mean);
    let beats =
        |a: &Scored, b: &Scored| solved(a) >= solved(b) && evoteam_search::pareto::dominates(&costs(a), &costs(b));

    let mut cautions = experiment.cautions().to_vec();
    if let Some(baseline) = outcome.baselines.iter().find(|baseline| beats(baseline, &outcome.best)) {
        cautions.push(format!("The baseline `{}` did better in the test than what was evolved.", baseline.name));
    }
    if let Some(point) = outcome.front.iter().find(|point| beats(point, &outcome.best)) {
        cautions.push(format!(
            "`best` was chosen in validation, but in the test `{}` is as good or better under every goal.",
            point.name
        ));
    }
    cautions
}
