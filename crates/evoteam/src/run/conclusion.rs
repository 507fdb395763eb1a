//! What follows a search: validation chooses and prunes the winners, and the test scores them.

use std::time::Instant;

use evoteam_core::{Costs, Design, Episode, Job, Result, playback};
use evoteam_search::ladder::{self, Ladder};
use evoteam_search::{Problem, pruning, validation};

use super::outcome::{FRONT, LADDER};
use super::search::Ending;
use super::{Outcome, Progress, Scored, Scorer, cautions};
use crate::limits::Limits;
use crate::problem::start_design;
use crate::{Control, Experiment};

/// The most episodes that [`Experiment::prune`] spends for each node and row.
const PRUNING_PER_PART: usize = 8000;
/// The share of validation in which the winner meets the design that the search started from.
const START_SHARE: f64 = 0.2;
/// The fewest episodes for that meeting, unless the run has a budget of episodes.
const LEAST_FOR_START: usize = 128;
/// With fewer episodes than this, all of them go to choosing among the finalists.
const LEAST_TO_PRUNE: usize = 200;

/// Chooses the winners on validation episodes, and scores them and the baselines on test episodes.
pub(super) fn conclude(scorer: &mut Scorer, progress: &Progress, ending: Ending) -> Result<Outcome> {
    let (experiment, control, started) = (scorer.experiment, scorer.control, Instant::now());
    let seconds_each = progress.seconds / scorer.effort.episodes.max(1) as f64;
    let allowance = experiment.limits.validation_episodes(&scorer.effort, experiment.validation.episodes);
    let allowance = allowance
        .min(Limits::validation_after(&scorer.effort))
        .min(experiment.limits.affordable_after_search(seconds_each));
    let start = start_design(&experiment.problem);
    let first_cost = progress.history.first().map_or(f64::NAN, |entry| entry.costs.mean);
    let Validated { winners, ladder } = validate(scorer, ending.finalists, start.clone(), first_cost, allowance)?;

    let shown = experiment.spec().baselines.iter().filter(|baseline| baseline.shown);
    let rivals = start.map(|start| ("start", start)).into_iter();
    let rivals: Vec<_> = rivals.chain(shown.map(|it| (it.name.as_str(), it.design.clone()))).collect();
    let episodes = test_episodes(experiment, seconds_each * (winners.len().max(ladder.len()) + rivals.len()) as f64);
    let mut notes = Vec::new();
    let mut tested: Vec<Scored> = Vec::new();
    let mut score = |name: &str, design: &Design| -> Result<Scored> {
        if let Some(same) = tested.iter().find(|scored| scored.design == *design) {
            return Ok(Scored { name: name.to_owned(), ..same.clone() });
        }
        let evaluation = experiment.evaluate(design, &episodes, control)?;
        let of_design = |note: String| if tested.is_empty() { note } else { format!("Of `{name}`: {note}") };
        if !name.starts_with(LADDER) {
            notes.extend(evaluation.cautions.into_iter().map(of_design));
        }
        tested.push(Scored::new(name, design, experiment.spec(), evaluation.scores));
        Ok(tested[tested.len() - 1].clone())
    };
    let best = score("best", &winners[0])?;
    let baselines = rivals.iter().map(|(name, design)| score(name, design)).collect::<Result<_>>()?;
    let mut score_set = |set: &str, designs: &[Design]| {
        (1..).zip(designs).map(|(number, design)| score(&format!("{set}/{number}"), design)).collect::<Result<_>>()
    };
    let outcome = Outcome {
        best,
        front: score_set(FRONT, if experiment.goals.len() > 1 { &winners } else { &[] })?,
        ladder: score_set(LADDER, &ladder)?,
        baselines,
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

/// What validation has chosen.
struct Validated {
    /// The winner, or with several goals the front.
    winners: Vec<Design>,
    ladder: Vec<Design>,
}

/// It spends at most `allowance` episodes, or a few more to keep a design that the user gave.
fn validate(
    scorer: &mut Scorer,
    finalists: Vec<Design>,
    start: Option<Design>,
    first_cost: f64,
    allowance: usize,
) -> Result<Validated> {
    let Experiment { problem, validation: settings, limits, .. } = scorer.experiment;
    let mut field: Vec<Design> = finalists.iter().map(|design| problem.simplified(design)).collect();
    let mut start = start.map(|start| problem.simplified(&start));
    if problem.goals > 1 {
        field.splice(1..1, start.take().filter(|start| !field.contains(start)));
    }
    let for_start = if start.is_some() { (allowance as f64 * START_SHARE) as usize } else { 0 };
    let left = allowance - for_start;
    let has_ladder = settings.prune && problem.goals == 1 && !problem.scope.trees.is_empty();
    let prunes = settings.prune && left >= LEAST_TO_PRUNE;
    let for_ladder = if has_ladder && prunes { left / 3 } else { 0 };
    let for_pruning = if prunes { (left - for_ladder) / 2 } else { 0 };

    scorer.metrics = problem.spec.metric("messages").filter(|_| has_ladder).into_iter().collect();
    let mut run = |jobs: &[_]| scorer.costs(jobs);
    let mut winners = validation::choose(problem, field.clone(), left - for_ladder - for_pruning, &mut run)?;
    let mut rungs = Vec::new();
    if has_ladder {
        let path = pruning::prune(problem, &winners[0], pruning::LOSSY, for_pruning, &mut run)?;
        let candidates = ladder::candidates(problem, &path, start.as_ref(), &field);
        let ladder = Ladder::validate(problem, candidates, first_cost, for_ladder, &mut run)?;
        (winners[0], rungs) = (ladder.winner, ladder.rungs);
    } else {
        let share = for_pruning / winners.len();
        for winner in winners.iter_mut().filter(|winner| winner.parts() > 0) {
            *winner = pruned(problem, winner, share, &mut run)?;
        }
        winners.dedup();
    }
    if let Some(start) = start {
        let for_start = if limits.episodes().is_some() { for_start } else { for_start.max(LEAST_FOR_START) };
        winners[0] = validation::keep_start_unless_beaten(problem, winners[0].clone(), start, for_start, run)?;
    }
    if has_ladder && !rungs.contains(&winners[0]) {
        // The start has beaten the ladder's winner, and so every rung that is no smaller.
        rungs.retain(|rung| rung.size() < winners[0].size());
        rungs.push(winners[0].clone());
    }
    Ok(Validated { winners, ladder: rungs })
}

/// A design without whatever it does as well without.
fn pruned(
    problem: &Problem,
    design: &Design,
    allowance: usize,
    run: impl FnMut(&[Job]) -> Result<Vec<Costs>>,
) -> Result<Design> {
    Ok(pruning::prune(problem, design, pruning::LOSSLESS, allowance, run)?.pop().expect("a path has a start"))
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
            pruned(&problem, design, PRUNING_PER_PART * design.parts(), |jobs| scorer.costs(jobs))
        })
    }
}
