//! The loop that drives a search until it reaches a limit.

use std::time::{Duration, Instant};

use evoteam_core::{Costs, Design, Job, Result};
use evoteam_search::{Engine, Generation, ranked};

use super::{Entry, HistoryRow, Progress, Run, Scorer, Status, Stop};

/// The least time between two checkpoints. If they are slow to write, it is as long as keeps them to a fiftieth of the run.
const CHECKPOINT_PAUSE: Duration = Duration::from_secs(2);
/// The seconds that the first generation may take under any time limit, so that in a fast world it is whole.
const FIRST_GENERATION_SECONDS: f64 = 0.5;

/// Why a search stopped, and the designs that may be its best, the likeliest first.
pub(super) struct Ending {
    pub stop: Stop,
    pub finalists: Vec<Design>,
}

/// What came of one step of a search.
enum StepOutcome {
    /// It was taken, and may have ended a generation.
    Taken(Option<Generation>),
    Refused(Stop),
    /// Time ran out within the first generation. These designs had been scored, the best first.
    CutShort(Vec<Design>),
}

impl Run<'_> {
    pub(super) fn search(
        &mut self,
        scorer: &mut Scorer,
        progress: &mut Progress,
        watch: &(dyn Fn(Status) + Sync),
    ) -> Result<Ending> {
        let limits = &self.experiment.limits;
        let goal = &self.experiment.goals[0];
        let started = Instant::now();
        let earlier = progress.seconds;
        let mut next_checkpoint = started + CHECKPOINT_PAUSE;
        let stop = loop {
            if let Some(stop) = limits.reached(progress, goal) {
                break stop;
            }
            let step = self.step(scorer, progress)?;
            progress.seconds = earlier + started.elapsed().as_secs_f64();
            let generation = match step {
                StepOutcome::Taken(generation) => generation,
                StepOutcome::Refused(Stop::Episodes) if !progress.has_begun => {
                    return Err(self.experiment.error("search.episodes", "that is too few for the first generation"));
                }
                StepOutcome::Refused(stop) => break stop,
                StepOutcome::CutShort(finalists) => return Ok(Ending { stop: Stop::Time, finalists }),
            };
            (progress.effort, progress.has_begun) = (scorer.effort, true);
            if let Some(costs) = generation {
                if progress.history.get(progress.record).is_some_and(|record| costs.best < record.costs.best) {
                    progress.record = progress.history.len();
                }
                progress.history.push(Entry { costs, episodes: progress.effort.episodes });
                let latest = HistoryRow::new(progress, progress.history.len() - 1, goal);
                watch(Status { latest, fraction: limits.fraction(progress) });
            }
            if let now = Instant::now()
                && now >= next_checkpoint
            {
                self.save(progress)?;
                next_checkpoint = Instant::now() + CHECKPOINT_PAUSE.max(50 * now.elapsed());
            }
        };
        Ok(Ending { stop, finalists: self.search.finalists() })
    }

    /// Lets the search take its next step, unless it has ended or the step would pass a limit.
    fn step(&mut self, scorer: &mut Scorer, progress: &Progress) -> Result<StepOutcome> {
        let limits = &self.experiment.limits;
        let refusal = |episodes| limits.passed_by(episodes, progress, self.experiment.validation.episodes);
        match &mut self.search {
            Engine::Search(search) if search.is_full() => Ok(StepOutcome::Refused(Stop::Memory)),
            Engine::Search(search) => {
                let jobs = search.ask();
                scorer.metrics = search.metrics();
                let episodes = jobs.iter().map(|job| job.episodes.len() as u64).sum();
                if let Some(stop) = if jobs.is_empty() { Some(Stop::Converged) } else { refusal(episodes) } {
                    return Ok(StepOutcome::Refused(stop));
                }
                let costs = match limits.search_seconds() {
                    seconds if seconds.is_finite() && !progress.has_begun => {
                        score_within(seconds.max(FIRST_GENERATION_SECONDS), &jobs, scorer)?
                    }
                    _ => scorer.costs(&jobs)?,
                };
                if costs.len() < jobs.len() {
                    let order = ranked(&costs.iter().map(|costs| costs.mean(0)).collect::<Vec<_>>());
                    return Ok(StepOutcome::CutShort(order.into_iter().map(|job| jobs[job].design.clone()).collect()));
                }
                Ok(StepOutcome::Taken(search.tell(jobs, costs)))
            }
            Engine::Learner(learner) => match learner.plan().map_or(Some(Stop::Memory), refusal) {
                Some(stop) => Ok(StepOutcome::Refused(stop)),
                None => {
                    scorer.control.interrupt().check()?;
                    Ok(StepOutcome::Taken(
                        learner.learn(self.experiment.world(), &mut |table| scorer.costs_of_trials(table))?,
                    ))
                }
            },
        }
    }
}

/// Scores jobs in order, in ever larger batches, for as long as the pace so far says that they fit the time.
fn score_within(seconds: f64, jobs: &[Job], scorer: &mut Scorer) -> Result<Vec<Costs>> {
    let started = Instant::now();
    let mut costs = scorer.costs(&jobs[..1])?;
    loop {
        let done = costs.len();
        let elapsed = started.elapsed().as_secs_f64();
        let affordable = (done as f64 * (seconds / elapsed - 1.0)) as usize;
        match affordable.min(4 * done).min(jobs.len() - done) {
            0 => return Ok(costs),
            count => costs.extend(scorer.costs(&jobs[done..][..count])?),
        }
    }
}
