//! What a reader of a run's scores could easily miss.

use evoteam_core::{Cost, Goal};
use evoteam_search::pareto;
use indexmap::IndexSet;

use super::{Effort, Outcome, Scored, Scorer};
use crate::text::{count, number};

/// Those of the experiment's settings, then those of the search, and then those of its scores.
pub(super) fn cautions(scorer: &Scorer, outcome: &Outcome) -> Vec<String> {
    let (experiment, goals, spec) = (scorer.experiment, &scorer.goals, scorer.experiment.spec());
    let mut cautions = experiment.cautions().to_vec();
    if experiment.normalize {
        let metrics: IndexSet<usize> = goals.iter().flat_map(Goal::metrics).collect();
        let scale = |&metric: &usize| format!("{} by {}", spec.metrics[metric].name, number(goals[0].scale(metric)));
        cautions.push(format!("Goals divide {}.", metrics.iter().map(scale).collect::<Vec<_>>().join(", ")));
    }
    if let Effort { valueless, episodes, first_valueless: Some(seed), .. } = scorer.effort {
        let share = format!("{} of the {} episodes of search and validation", count(valueless), count(episodes));
        cautions.push(format!("The goal was NaN or infinite in {share}. The first had the seed {seed}."));
    }
    if outcome.history.is_empty() {
        cautions.push("Time ran out in the first generation, so nothing has evolved. Raise search.seconds.".to_owned());
    }

    let names = outcome.goal_scores();
    let costs = |scored: &Scored| -> Vec<Cost> {
        goals.iter().zip(&names).map(|(goal, &name)| goal.flip(scored.test[name].mean).into()).collect()
    };
    // A design that gives up can have the least of a cost, and is no better for it.
    let solved = |scored: &Scored| spec.success().map_or(0.0, |metric| scored.test[metric].mean);
    let has_values = |scored: &Scored| names.iter().all(|&name| !scored.test[name].mean.is_nan());
    let beats = |a: &Scored, b: &Scored| {
        has_values(a) && has_values(b) && solved(a) >= solved(b) && pareto::dominates(&costs(a), &costs(b))
    };
    if let Some(baseline) = outcome.baselines.iter().find(|baseline| beats(baseline, &outcome.best)) {
        cautions.push(format!("The baseline `{}` did better in the test than what was evolved.", baseline.name));
    } else if let Some(start) = outcome.baselines.iter().find(|it| it.name == "start" && goals.len() > 1)
        && has_values(start)
        && costs(start)[0] < costs(&outcome.best)[0]
    {
        cautions.push("Under the first goal, `start` did better in the test than what was evolved.".to_owned());
    }
    let is_clearly_better = |rung: &&Scored| {
        let [own, best] = [*rung, &outcome.best].map(|scored| scored.test[names[0]]);
        rung.design.size() < outcome.best.design.size()
            && beats(rung, &outcome.best)
            && (own.low > best.high || own.high < best.low)
    };
    if let Some(rung) = outcome.ladder.iter().find(is_clearly_better) {
        cautions
            .push(format!("`best` was chosen in validation, but the smaller `{}` did better in the test.", rung.name));
    }
    if let Some(point) = outcome.front.iter().find(|point| beats(point, &outcome.best)) {
        cautions.push(format!(
            "`best` was chosen in validation, but in the test `{}` is as good or better under every goal.",
            point.name
        ));
    }
    cautions
}
