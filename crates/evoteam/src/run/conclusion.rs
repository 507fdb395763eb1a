//! What follows a search: validation chooses and prunes the winners, and the test scores them.

use std::time::Instant;

use evoteam_core::{Design, Episode, Result, playback};
use evoteam_search::{Problem, pruning, validation};

use super::search::Ending;
use super::{Outcome, Progress, Scored, Scorer, cautions};
use crate::problem::start_design;
use crate::{Control, Experiment};

/// The most episodes that [`Experiment::prune`] spends for each node and row.
const PRUNING_PER_PART: usize = 8000;
/// The share of validation in which the winner meets the design that the search started from.
const START_SHARE: f64 = 0.2;

/// Chooses the winners on validation episodes, and scores them and the baselines on test episodes.
pub(super) fn conclude(scorer: &mut Scorer, progress: &Progress, ending: Ending) -> Result<Outcome> {
    let (experiment, control, started) = (scorer.experiment, scorer.control, Instant::now());
    let seconds_each = progress.seconds / scorer.effort.episodes.max(1) as f64;
    let allowance = experiment.limits.validation_episodes(&scorer.effort, experiment.validation.episodes);
    let allowance = allowance.min(experiment.limits.affordable_after_search(seconds_each));
    let start = start_design(&experiment.problem);
    let winners = validate(scorer, ending.finalists, start.clone(), allowance)?;

    let shown = experiment.spec().baselines.iter().filter(|baseline| baseline.shown);
    let rivals = start.map(|start| ("start", start)).into_iter();
    let rivals: Vec<_> = rivals.chain(shown.map(|it| (it.name.as_str(), it.design.clone()))).collect();
    let episodes = test_episodes(experiment, seconds_each * (winners.len() + rivals.len()) as f64);
    let mut notes = Vec::new();
    let mut score = |name: &str, design: &Design| -> Result<Scored> {
        let evaluation = experiment.evaluate(design, &episodes, control)?;
        if *design == winners[0] && notes.is_empty() {
            notes = evaluation.cautions;
        }
        Ok(Scored::new(name, design, experiment.spec(), evaluation.scores))
    };
    let front = winners.iter().enumerate().map(|(point, design)| score(&format!("front/{}", point + 1), design));
    let front: Vec<Scored> = front.collect::<Result<_>>()?;
    let outcome = Outcome {
        best: Scored { name: "best".to_owned(), ..front[0].clone() },
        front: if experiment.goals.len() > 1 { front } else { Vec::new() },
        baselines: rivals.iter().map(|(name, design)| score(name, design)).collect::<Result<_>>()?,
        remarks: playback::remarks(experiment.world(), &winners[0], episodes[0])?,
        test_episodes: episodes.len(),
        stopped: ending.stop,
        episodes: scorer.effort.episodes,
        turns: scorer.effort.turns,
        seconds: progress.seconds + started.elapsed().as_secs_f64(),
        ..Outcome::untested(experiment, &winners[0], progress)
    };
    Ok(Outcome { cautions: [cautions::cautions(scorer, &outcome), notes].concat(), ..outcome })
}

/// The winner, or with several goals the front. It spends at most `allowance` episodes.
fn validate(
    scorer: &mut Scorer,
    finalists: Vec<Design>,
    start: Option<Design>,
    allowance: usize,
) -> Result<Vec<Design>> {
    let Experiment { problem, validation: settings, .. } = scorer.experiment;
    let mut field: Vec<Design> = finalists.iter().map(|design| problem.simplified(design)).collect();
    let mut start = start.map(|start| problem.simplified(&start));
    if problem.goals > 1 {
        field.splice(1..1, start.take().filter(|start| !field.contains(start)));
    }
    let for_start = if start.is_some() { (allowance as f64 * START_SHARE) as usize } else { 0 };
    let for_pruning = if settings.prune { (allowance - for_start) / 2 } else { 0 };

    let mut winners =
        validation::choose(problem, field, allowance - for_start - for_pruning, |jobs| scorer.costs(jobs))?;
    let share = for_pruning / winners.len();
    for winner in winners.iter_mut().filter(|winner| winner.parts() > 0) {
        *winner = pruning::prune(problem, winner, share, |jobs| scorer.costs(jobs))?;
    }
    winners.dedup();
    if let Some(start) = start {
        let winner = winners.remove(0);
        winners
            .push(validation::keep_start_unless_beaten(problem, winner, start, for_start, |jobs| scorer.costs(jobs))?);
    }
    Ok(winners)
}

/// The test episodes. Under a time limit they are fewer in a slow world, unless the user has said how many.
fn test_episodes(experiment: &Experiment, seconds_each: f64) -> Vec<Episode> {
    const FEWEST: usize = 10;
    let mut episodes = experiment.test_episodes();
    if !experiment.document.is_chosen("test.episodes") {
        let affordable = experiment.limits.affordable_after_search(seconds_each).min(episodes.len());
        episodes.truncate(affordable.max(FEWEST).next_multiple_of(experiment.spec().test_maps.len()));
    }
    episodes
}

impl Experiment {
    /// A design without whatever it does as well without in validation episodes.
    pub fn prune(&self, design: &Design, control: &Control) -> Result<Design> {
        let problem = Problem { goals: self.goals.len(), ..Problem::new(self.problem.spec.clone(), self.seed()) };
        control.install(|| {
            let mut scorer = Scorer::new(self, control)?;
            pruning::prune(&problem, design, PRUNING_PER_PART * design.parts(), |jobs| scorer.costs(jobs))
        })
    }
}
