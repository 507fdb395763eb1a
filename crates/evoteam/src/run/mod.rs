//! A run: search, validation and test, with checkpoints on the way.

mod cautions;
mod checkpoint;
mod folder;
mod judge;
mod limits;
mod outcome;

use std::ops::ControlFlow::{Break, Continue};
use std::time::{Duration, Instant};

use evoteam_core::{Design, Error, Result};
use evoteam_search::{Engine, Generation, pruning, validation};
use serde::{Deserialize, Serialize};

use crate::{Control, Experiment};
pub(crate) use checkpoint::FILE as CHECKPOINT_FILE;
pub use folder::{Folder, write_whole};
pub(crate) use judge::Judge;
pub(crate) use limits::Limits;
pub use limits::Stop;
pub use outcome::{HistoryRow, Outcome, Scored};

/// The purpose of the folder of a comparison.
pub const COMPARISON: &str = "comparison";
/// The file in a run folder that holds its settings.
pub(crate) const EXPERIMENT_FILE: &str = "experiment.toml";

/// The least time between two checkpoints. If they are slow to write, it is as long as keeps them to a fiftieth of the run.
const CHECKPOINT_PAUSE: Duration = Duration::from_secs(2);

/// The most episodes that [`Experiment::prune`] spends for each node and row.
const PRUNING_PER_PART: usize = 8000;

/// A generation in the history.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Entry {
    costs: Generation,
    /// The episodes that had been run by its end.
    episodes: u64,
}

/// How far a search has come.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    history: Vec<Entry>,
    /// The first generation that had the best cost so far.
    record: usize,
    episodes: u64,
    turns: u64,
    seconds: f64,
}

/// What a watcher is told after each generation.
#[derive(Clone, Copy, Debug)]
pub struct Status {
    /// The generation.
    pub latest: HistoryRow,
    /// How much of the search is done, from 0 to 1.
    pub fraction: f64,
}

/// A run of an experiment.
pub struct Run<'a> {
    experiment: &'a Experiment,
    folder: Option<Folder>,
    search: Engine,
    progress: Option<Progress>,
}

impl<'a> Run<'a> {
    /// A run that writes nothing.
    pub fn new(experiment: &'a Experiment) -> Result<Self> {
        Ok(Self { experiment, folder: None, search: experiment.search()?, progress: None })
    }

    /// A run that is kept in a folder. If the folder has a checkpoint, the run goes on from there.
    pub fn in_folder(experiment: &'a Experiment, folder: Folder) -> Result<Self> {
        let mut run = Self::new(experiment)?;
        run.progress = checkpoint::load(&folder, experiment, run.search.state())?;
        if let Some(Progress { history, episodes, .. }) = &run.progress {
            let limits = &experiment.limits;
            let passed = [
                ("search.generations", history.len() as u64, Some(limits.generations)),
                ("search.episodes", *episodes, limits.episodes()),
            ];
            if let Some((key, done, _)) =
                passed.into_iter().find(|&(_, done, most)| most.is_some_and(|most| most < done))
            {
                return Err(experiment.error(key, format!("the run has already done {done}")));
            }
        }
        let stored = experiment.stored();
        // The experiment comes last, so that a folder that has one can be resumed.
        stored.files.iter().try_for_each(|(path, text)| folder.write(path, text))?;
        folder.write(EXPERIMENT_FILE, stored.toml)?;
        Ok(Self { folder: Some(folder), ..run })
    }

    /// Runs to the end. If it is interrupted after its first generation, the outcome is the best so far, untested.
    pub fn finish(mut self, control: &Control, watch: &(dyn Fn(Status) + Sync)) -> Result<Outcome> {
        control.install(|| {
            let mut judge = Judge::new(self.experiment, control)?;
            let mut progress = self.progress.take().unwrap_or(Progress {
                episodes: judge.effort.episodes,
                turns: judge.effort.turns,
                ..Progress::default()
            });
            let searched = self.search(&mut judge, &mut progress, watch);
            // Whatever stopped the search, what it has done is kept.
            let saved = self.save(&progress);
            let concluded = searched
                .and_then(|stop| saved.clone().and_then(|()| self.conclude(&mut judge, &progress, stop, control)));
            let outcome = match concluded {
                Err(Error::Interrupted) if let Some(best) = self.search.finalists().first() => {
                    saved.map(|()| Outcome::untested(self.experiment, best, &progress))?
                }
                concluded => concluded?,
            };
            match &self.folder {
                Some(folder) => outcome.write(self.experiment, folder),
                None => Ok(outcome),
            }
        })
    }

    fn search(&mut self, judge: &mut Judge, progress: &mut Progress, watch: &(dyn Fn(Status) + Sync)) -> Result<Stop> {
        let Experiment { limits, goals, .. } = self.experiment;
        let budget = limits.episodes().map_or(u64::MAX, |most| most - self.allowance(progress) as u64);
        let (started, earlier) = (Instant::now(), progress.seconds);
        let mut next_checkpoint = started + CHECKPOINT_PAUSE;
        (judge.effort.episodes, judge.effort.turns) = (progress.episodes, progress.turns);
        loop {
            if let Some(stop) = limits.reached(progress, &goals[0]) {
                return Ok(stop);
            }
            let generation = match judge.advance(&mut self.search, budget)? {
                Continue(generation) => generation,
                Break(Stop::Episodes) if self.search.finalists().is_empty() => {
                    return Err(self.experiment.error("search.episodes", "that is too few for the first generation"));
                }
                Break(stop) => return Ok(stop),
            };
            (progress.episodes, progress.turns) = (judge.effort.episodes, judge.effort.turns);
            progress.seconds = earlier + started.elapsed().as_secs_f64();
            if let Some(costs) = generation {
                if progress.history.get(progress.record).is_some_and(|record| costs.best < record.costs.best) {
                    progress.record = progress.history.len();
                }
                progress.history.push(Entry { costs, episodes: progress.episodes });
                let latest = HistoryRow::new(progress, progress.history.len() - 1, &goals[0]);
                watch(Status { latest, fraction: limits.fraction(progress) });
            }
            if let now = Instant::now()
                && now >= next_checkpoint
            {
                self.save(progress)?;
                next_checkpoint = Instant::now() + CHECKPOINT_PAUSE.max(50 * now.elapsed());
            }
        }
    }

    /// The episodes that validation may spend.
    fn allowance(&self, progress: &Progress) -> usize {
        let tenth = self.experiment.limits.episodes().map_or((progress.episodes / 9).max(256), |most| most / 10);
        self.experiment.validation.episodes.min(tenth as usize)
    }

    fn save(&mut self, progress: &Progress) -> Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        checkpoint::save(folder, self.experiment, progress, self.search.state())
    }

    /// Chooses the winners on validation episodes, and scores them and the baselines on test episodes.
    fn conclude(&self, judge: &mut Judge, progress: &Progress, stop: Stop, control: &Control) -> Result<Outcome> {
        let (experiment, started) = (self.experiment, Instant::now());
        let (problem, allowance) = (&experiment.problem, self.allowance(progress));
        let finalists: Vec<Design> =
            self.search.finalists().iter().map(|design| design.simplified(&problem.spec)).collect();
        let for_pruning = if experiment.validation.prune { allowance / 2 } else { 0 };
        let mut winners = validation::choose(problem, finalists, allowance - for_pruning, |jobs| judge.costs(jobs))?;
        let share = for_pruning / winners.len();
        for winner in winners.iter_mut().filter(|winner| winner.parts() > 0) {
            *winner = pruning::prune(problem, winner, share, |jobs| judge.costs(jobs))?;
        }
        winners.dedup();

        let episodes = experiment.test_episodes();
        let score = |name: &str, design: &Design| -> Result<Scored> {
            Ok(Scored::new(name, design, experiment.spec(), experiment.evaluate(design, &episodes, control)?.scores))
        };
        let front = winners.iter().enumerate().map(|(point, design)| score(&format!("front/{}", point + 1), design));
        let front: Vec<Scored> = front.collect::<Result<_>>()?;
        let baselines = experiment.spec().baselines.iter().filter(|baseline| baseline.shown);
        let outcome = Outcome {
            best: Scored { name: "best".to_owned(), ..front[0].clone() },
            front: if experiment.goals.len() > 1 { front } else { Vec::new() },
            baselines: baselines.map(|baseline| score(&baseline.name, &baseline.design)).collect::<Result<_>>()?,
            remarks: experiment.world().remarks(&winners[0], episodes[0])?,
            test_episodes: episodes.len(),
            stopped: stop,
            episodes: judge.effort.episodes,
            turns: judge.effort.turns,
            seconds: progress.seconds + started.elapsed().as_secs_f64(),
            ..Outcome::untested(experiment, &winners[0], progress)
        };
        Ok(Outcome { cautions: cautions::cautions(experiment, &outcome), ..outcome })
    }
}

impl Experiment {
    /// Runs it on all cores, and writes nothing. [`Run`] has the other ways.
    pub fn evolve(&self) -> Result<Outcome> {
        Run::new(self)?.finish(&Control::all_cores()?, &|_| {})
    }

    /// A design without whatever it does as well without in validation episodes.
    pub fn prune(&self, design: &Design, control: &Control) -> Result<Design> {
        control.install(|| {
            let mut judge = Judge::new(self, control)?;
            pruning::prune(&self.problem, design, PRUNING_PER_PART * design.parts(), |jobs| judge.costs(jobs))
        })
    }
}
