//! Runs several experiments over many seeds, and picks up where it was stopped.

mod study;
mod sweep;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use evoteam_core::error::unknown;
use evoteam_core::{Error, Result};

use crate::run::{CHECKPOINT_FILE, EXPERIMENT_FILE, Folder, Stop, StoredSettings};
use crate::{Control, Experiment, Outcome, Recipe, Run};
pub use study::{Contrast, Sample, Study};

/// The most runs in a comparison.
const MAX_RUNS: usize = 100_000;

/// One of the things that are compared.
#[derive(Clone)]
pub struct Arm {
    /// What tables call it.
    pub label: String,
    /// The settings that were swept, each with its value here.
    pub varied: Vec<(String, String)>,
    /// Its experiment.
    pub recipe: Recipe,
    /// Whether it is random search with as many episodes as the first arm took.
    is_control: bool,
}

impl Arm {
    /// An arm that sweeps nothing.
    pub fn new(label: &str, recipe: Recipe) -> Self {
        Self { label: label.to_owned(), varied: Vec::new(), recipe, is_control: false }
    }
}

/// A run that has not begun.
pub struct Pending {
    /// An index into [`Comparison::arms`].
    pub arm: usize,
    /// What to lay over that arm's recipe.
    pub settings: Vec<String>,
    /// Where its run folder belongs.
    pub path: PathBuf,
}

/// Arms, each to be run with the same seeds. The others are measured against the first.
#[derive(Clone)]
pub struct Comparison {
    /// The arms.
    pub arms: Vec<Arm>,
    /// How many seeds, counted from each experiment's own.
    pub seeds: usize,
}

impl Comparison {
    /// An arm for each experiment with each combination of the `sweeps`, which are written `KEY=A,B,C`.
    pub fn new(experiments: Vec<Recipe>, sweeps: &[String], seeds: usize) -> Result<Self> {
        let named = experiments.len() > 1 || sweeps.is_empty();
        let arm = |recipe: Recipe| Arm::new(&if named { recipe.name().to_owned() } else { String::new() }, recipe);
        let mut arms: Vec<Arm> = experiments.into_iter().map(arm).collect();
        let check = |arms: usize| match arms.saturating_mul(seeds) {
            1..=MAX_RUNS => Ok(()),
            _ => Err(Error::Input(format!("a comparison has from 1 to {MAX_RUNS} runs"))),
        };
        check(arms.len())?;
        for sweep in sweeps {
            let (key, values) = sweep::parse(sweep)?;
            check(arms.len() * values.len())?;
            let vary = |(arm, value): (&Arm, &String)| {
                Ok(Arm {
                    label: format!("{} {key}={value}", arm.label).trim().to_owned(),
                    varied: [&arm.varied[..], &[(key.clone(), value.clone())]].concat(),
                    recipe: arm.recipe.with([format!("{key}={value}")])?,
                    is_control: false,
                })
            };
            let pairs = arms.iter().flat_map(|arm| values.iter().map(move |value| (arm, value)));
            arms = pairs.map(vary).collect::<Result<_>>()?;
        }
        Ok(Self { arms, seeds })
    }

    /// The comparison with one more arm: random search in the first arm's world, with as many episodes as that arm
    /// takes.
    pub fn with_control(mut self) -> Result<Self> {
        let settings = ["method=random", "generations=1000000000", "seconds=inf", "target=nan", "stagnation=0"];
        let recipe = self.arms[0].recipe.with(settings.map(|setting| format!("search.{setting}")))?.borrowing_search();
        self.arms.push(Arm { is_control: true, ..Arm::new("random search", recipe) });
        Ok(self)
    }

    /// Checks every arm, and gives its experiment.
    pub fn experiments(&self) -> Result<Vec<Experiment>> {
        self.arms.iter().map(|arm| arm.recipe.build()).collect()
    }

    /// Refuses a metric that some arm will have no test score for.
    pub fn check_metric(&self, metric: &str) -> Result<()> {
        self.experiments()?.iter().map(Experiment::score_names).try_for_each(|names| {
            let is_known = names.iter().any(|name| name.eq_ignore_ascii_case(metric));
            if is_known { Ok(()) } else { Err(Error::Input(unknown("metric", metric, names))) }
        })
    }

    /// The folder in `parent` that this comparison, with any number of seeds, always gets.
    pub fn usual_folder(&self, parent: &Path) -> Result<PathBuf> {
        let mut sum = crc32fast::Hasher::new();
        self.experiments()?.iter().for_each(|experiment| StoredSettings::of(experiment).hash(&mut sum));
        Ok(parent.join(format!("compare-{:08x}", sum.finalize())))
    }

    /// Runs it, each run on threads of its own. Runs that `folder` holds are not run again. `watch` is told how many are
    /// done.
    pub fn run(&self, folder: Option<&Folder>, control: &Control, watch: &(dyn Fn(usize) + Sync)) -> Result<Study> {
        self.run_after(folder, control, watch, &|_| Ok(()))
    }

    /// Like [`run`](Self::run), but runs that could begin are first offered to `elsewhere`, which may fill their
    /// folders.
    pub fn run_after(
        &self,
        folder: Option<&Folder>,
        control: &Control,
        watch: &(dyn Fn(usize) + Sync),
        elsewhere: &dyn Fn(Vec<Pending>) -> Result<()>,
    ) -> Result<Study> {
        let experiments = self.experiments()?;
        let arm_folder = |arm: usize| folder.map(|folder| folder.path().join(slug(arm, &self.arms[arm].label)));
        let inherited = |arm: usize| self.inherited_settings(arm, &experiments[arm], arm_folder(arm));
        let inherited: Vec<Vec<String>> = (0..self.arms.len()).map(inherited).collect::<Result<_>>()?;
        let done = AtomicUsize::new(0);
        let mut outcomes: Vec<Outcome> = Vec::new();
        // A control waits for the arms before it, since the first one's runs set its budget.
        for arms in (0..self.arms.len()).collect::<Vec<_>>().chunk_by(|_, &next| !self.arms[next].is_control) {
            let plan = |task: usize| {
                let index = arms[task / self.seeds];
                let offset = task % self.seeds;
                let arm = &self.arms[index];
                let seed = experiments[index].seed() + offset as u64;
                let budget = arm.is_control.then(|| format!("search.episodes={}", outcomes[offset].episodes));
                let settings = inherited[index].iter().cloned().chain(budget).chain([format!("seed={seed}")]);
                let path = arm_folder(index).map(|path| run_folder(&path, seed));
                (index, Vec::from_iter(settings), path)
            };
            // A run with other settings must be found before any new one is written beside it.
            let is_stored = |path: &PathBuf| path.join(EXPERIMENT_FILE).exists();
            for arm in 0..arms.len() {
                let mut runs = (arm * self.seeds..(arm + 1) * self.seeds).map(plan);
                if let Some((index, settings, Some(path))) = runs.find(|run| run.2.as_ref().is_some_and(is_stored)) {
                    check_settings(&path, &self.arms[index].recipe.with(settings)?.build()?)?;
                }
            }
            let pending = |(arm, settings, path): (_, _, Option<PathBuf>)| {
                path.filter(|path| !is_stored(path)).map(|path| Pending { arm, settings, path })
            };
            elsewhere((0..arms.len() * self.seeds).map(plan).filter_map(pending).collect())?;
            let run = |task: usize, control: &Control| {
                let (index, settings, path) = plan(task);
                let experiment = self.arms[index].recipe.with(settings)?.build()?;
                let outcome = run_once(&experiment, path.as_deref(), control)?;
                watch(done.fetch_add(1, Ordering::Relaxed) + 1);
                Ok(outcome)
            };
            outcomes.extend(side_by_side(arms.len() * self.seeds, control, run)?);
        }
        let sample = |((arm, label), runs): ((&Arm, String), &[Outcome])| Sample {
            label,
            experiment: arm.recipe.name().to_owned(),
            varied: arm.varied.clone(),
            runs: runs.to_vec(),
        };
        Study::new(self.arms.iter().zip(self.labels()).zip(outcomes.chunks(self.seeds)).map(sample).collect())
    }

    /// The assignments that keep an arm as it began, if an earlier evoteam began it: its version, and the defaults that
    /// have changed since.
    fn inherited_settings(&self, arm: usize, experiment: &Experiment, folder: Option<PathBuf>) -> Result<Vec<String>> {
        let first_run = folder.map(|folder| run_folder(&folder, experiment.seed()));
        let Some(first_run) = first_run.filter(|path| path.join(EXPERIMENT_FILE).exists()) else {
            return Ok(Vec::new());
        };
        let stored = StoredSettings::read(&first_run, experiment)?;
        let Some(version) = stored.differences(experiment).find(|changed| changed.key == "version") else {
            return Ok(Vec::new());
        };
        let version = format!("version={}", version.before);
        let as_then = self.arms[arm].recipe.with([&version])?.build()?;
        let defaults =
            stored.differences(&as_then).filter(|it| it.file.is_none() && !as_then.document.is_chosen(&it.key));
        Ok([version].into_iter().chain(defaults.map(|it| format!("{}={}", it.key, it.before))).collect())
    }

    /// A label for each arm. Those that several arms have, such as files of one name, get the arm's number.
    fn labels(&self) -> Vec<String> {
        let mut uses = HashMap::<&str, usize>::new();
        self.arms.iter().for_each(|arm| *uses.entry(&arm.label).or_default() += 1);
        let label = |(number, Arm { label, .. }): (usize, &Arm)| {
            if uses[label.as_str()] > 1 { format!("{label} ({number})") } else { label.clone() }
        };
        (1..).zip(&self.arms).map(label).collect()
    }
}

/// Runs tasks on as many pools as there are threads or tasks, since whole runs share cores better than generations do.
fn side_by_side<T: Send>(
    tasks: usize,
    control: &Control,
    work: impl Fn(usize, &Control) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let workers = control.threads().min(tasks);
    let next = AtomicUsize::new(0);
    let results = Mutex::new(Vec::new());
    let pools = (0..workers).map(|_| Control::new(control.threads() / workers, control.interrupt().clone()));
    let pools: Vec<Control> = pools.collect::<Result<_>>()?;
    std::thread::scope(|scope| {
        for pool in &pools {
            scope.spawn(|| {
                while let task = next.fetch_add(1, Ordering::Relaxed)
                    && task < tasks
                {
                    let result = work(task, pool);
                    if result.is_err() {
                        next.store(tasks, Ordering::Relaxed);
                    }
                    results.lock().expect("nothing panics while it is held").push((task, result));
                }
            });
        }
    });
    let mut results = results.into_inner().expect("nothing panics while it is held");
    results.sort_by_key(|(task, _)| *task);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Finishes the run that a folder holds or is to hold, unless that has been done.
fn run_once(experiment: &Experiment, path: Option<&Path>, control: &Control) -> Result<Outcome> {
    let finish = |run: Run| match run.finish(control, &|_| {})? {
        outcome if outcome.stopped == Stop::Interrupted => Err(Error::Interrupted),
        outcome => Ok(outcome),
    };
    let Some(path) = path else { return finish(Run::new(experiment)?) };
    let outcome = match finished_in(path, experiment, control)? {
        Some(outcome) => outcome,
        None => finish(Run::in_folder(experiment, Folder::open(path)?)?)?,
    };
    // A comparison has many runs, and a checkpoint can be far larger than all else in a run's folder.
    if path.join(CHECKPOINT_FILE).exists() {
        Folder::open(path)?.remove(CHECKPOINT_FILE)?;
    }
    Ok(outcome)
}

/// The outcome of the run in a folder, if there is one and it has finished. A run of another experiment is refused.
fn finished_in(path: &Path, experiment: &Experiment, control: &Control) -> Result<Option<Outcome>> {
    if !path.join(EXPERIMENT_FILE).exists() {
        return Ok(None);
    }
    check_settings(path, experiment)?;
    let mut outcome = Outcome::finished_in(path, experiment)?;
    if let Some(Outcome { best, .. }) = outcome.as_mut().filter(|_| Outcome::has_unscaled_goals(path, experiment)) {
        best.test = experiment.evaluate(&best.design, &experiment.test_episodes(), control)?.scores;
    }
    Ok(outcome)
}

/// Refuses a folder that holds a run of another experiment.
fn check_settings(path: &Path, experiment: &Experiment) -> Result<()> {
    if let Some(changed) = StoredSettings::read(path, experiment)?.differences(experiment).next() {
        let fault = format!("{} holds a run with other settings: `{}` differs", path.display(), changed.key);
        return Err(Error::Input(format!("{fault}; choose another folder")));
    }
    Ok(())
}

fn run_folder(arm_folder: &Path, seed: u64) -> PathBuf {
    arm_folder.join(format!("seed-{seed}"))
}

/// A folder's name for an arm.
fn slug(index: usize, label: &str) -> String {
    let words: Vec<&str> =
        label.split(|sign: char| !sign.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    format!("{}-{:.60}", index + 1, words.join("-"))
}
