//! The contract between a world and everything that searches in it.

use std::ops::Range;
use std::sync::Arc;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::arena::Arena;
use crate::design::Design;
use crate::error::Result;
use crate::interrupt::Interrupt;
use crate::lanes::{Scalar, SimdLevel};
use crate::luck;
use crate::program::Vocabulary;
use crate::strategy::Facts;
use crate::trace::Trace;

/// A place where designs are tried. It knows no search.
pub trait World: Send + Sync {
    /// What it declares.
    fn spec(&self) -> &Spec;

    /// Runs every job, and gives a table for each. An episode's metrics depend on its design and itself alone.
    fn run(&self, jobs: &[Job], options: RunOptions) -> Result<Vec<Metrics>>;

    /// The same, for a world so slow that it should look at the switch while it runs.
    fn run_until(&self, jobs: &[Job], options: RunOptions, _interrupt: &Interrupt) -> Result<Vec<Metrics>> {
        self.run(jobs, options)
    }

    /// Whether it wants all jobs in one call, since it spreads them itself or cannot use threads.
    fn spreads_itself(&self) -> bool {
        false
    }

    /// Whether its episodes need a program outside this one. Whatever merely reads a run must then run none.
    fn is_external(&self) -> bool {
        false
    }

    /// Whether its rules are a user's code, which can change while the experiment stays the same.
    fn is_user_defined(&self) -> bool {
        false
    }

    /// The most episodes in one task for a thread. A world with slow episodes wants few, so that threads end together.
    fn episodes_per_task(&self) -> usize {
        512
    }

    /// Itself, if it offers more than this contract to those who know its type.
    fn as_any(&self) -> Option<&dyn std::any::Any> {
        None
    }

    /// Runs one episode, and records all that happens.
    fn trace(&self, design: &Design, episode: Episode) -> Result<Trace>;

    /// The same, unless the switch stops it. A slow world should look at the switch while it runs.
    fn trace_until(&self, design: &Design, episode: Episode, interrupt: &Interrupt) -> Result<Trace> {
        interrupt.check().and_then(|()| self.trace(design, episode))
    }

    /// What there is to say about an episode beyond its metrics, a sentence each.
    fn remarks(&self, _design: &Design, _episode: Episode) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// An arena with this episode in its first lane, if the world's agents take turns. A [`Stepper`](crate::stepper::Stepper) drives it.
    fn arena(&self, _episode: Episode, _record: bool) -> Option<Box<dyn Arena<Scalar> + '_>> {
        None
    }
}

/// How to run episodes. None of it changes a metric that is asked for.
#[derive(Clone, Copy, Debug)]
pub struct RunOptions {
    /// The instruction set.
    pub level: SimdLevel,
    /// Whether the [costly](Metric::costly) metrics are read.
    pub costly_metrics: bool,
    /// Whether messages are logged, for a [`Trace`].
    pub record: bool,
}

/// A design and the episodes to run it in.
#[derive(Clone, Debug)]
pub struct Job {
    /// What is tried.
    pub design: Design,
    /// Where. Jobs that share one list let a world set it up once.
    pub episodes: Arc<[Episode]>,
}

impl Job {
    /// Jobs that try each design in the same episodes.
    pub fn for_each(designs: impl IntoIterator<Item = Design>, episodes: impl Into<Arc<[Episode]>>) -> Vec<Self> {
        let episodes = episodes.into();
        designs.into_iter().map(|design| Self { design, episodes: episodes.clone() }).collect()
    }
}

/// One try.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Episode {
    /// Its place in [`Spec::maps`].
    pub map: u32,
    /// The seed of whatever the map leaves to be drawn, such as the starts.
    pub layout: u32,
    /// The seed of its luck.
    pub seed: u32,
}

/// What episodes are for. No seed serves two of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Guiding the search.
    Training,
    /// Choosing its winner.
    Validation,
    /// Scoring the winner.
    Test,
}

/// Something that a world measures in each episode.
#[derive(Clone, Debug)]
pub struct Metric {
    /// Its name in goals and results.
    pub name: String,
    /// What it measures.
    pub about: String,
    /// Whether more of it is better.
    pub more_is_better: bool,
    /// Whether finishing the job always improves it, so that a goal that reads it does not reward giving up.
    pub progress: bool,
    /// Whether leaving it out saves time.
    pub costly: bool,
    /// Whether it is 1 where the job was finished and 0 elsewhere. A world has at most one such metric.
    pub is_success: bool,
    /// Its least and its greatest value.
    pub range: [f64; 2],
}

impl Metric {
    /// The name of the metric that tells whether the job was finished.
    pub const SOLVED: &str = "solved";

    /// A measure of how well the job went. It is not negative.
    pub fn progress(name: &str, about: &str) -> Self {
        Self { more_is_better: true, progress: true, ..Self::cost(name, about) }
    }

    /// A measure of something spent. It is not negative.
    pub fn cost(name: &str, about: &str) -> Self {
        Self {
            name: name.to_owned(),
            about: about.to_owned(),
            more_is_better: false,
            progress: false,
            costly: false,
            is_success: false,
            range: [0.0, f64::INFINITY],
        }
    }

    /// The metric [`SOLVED`](Self::SOLVED), which tells whether the job was finished.
    pub fn success(about: &str) -> Self {
        Self { is_success: true, ..Self::progress(Self::SOLVED, about).up_to(1.0) }
    }

    /// The metric, with a greatest value.
    pub fn up_to(self, most: f64) -> Self {
        Self { range: [self.range[0], most], ..self }
    }

    /// The metric, with any value allowed.
    pub fn signed(self) -> Self {
        Self { range: [f64::NEG_INFINITY, f64::INFINITY], ..self }
    }

    /// The same, marked as worth leaving out.
    pub fn costly(self) -> Self {
        Self { costly: true, ..self }
    }
}

/// What a world declares.
#[derive(Clone, Debug)]
pub struct Spec {
    /// The most agents in an episode.
    pub agents: usize,
    /// The language of its programs, if its agents run any.
    pub vocabulary: Option<Vocabulary>,
    /// What its strategies can speak of, if its agents follow one.
    pub facts: Option<Facts>,
    /// What messages can be about.
    pub topics: Vec<String>,
    /// What it measures. The first is the default goal, unless the world suggests another.
    pub metrics: Vec<Metric>,
    /// The name of each map.
    pub maps: Vec<String>,
    /// The maps for training and validation.
    pub training_maps: Range<u32>,
    /// The maps for the test. If they are the training maps, only the seeds are new.
    pub test_maps: Range<u32>,
    /// Designs that go by a name.
    pub baselines: Vec<Baseline>,
    /// Whether it is a simulator, whose episodes cost so much that searches should make do with few.
    pub is_simulator: bool,
}

/// A design that comes with a world.
#[derive(Clone, Debug)]
pub struct Baseline {
    /// What `eval` calls it.
    pub name: String,
    /// The design.
    pub design: Design,
    /// Whether every result is shown beside it.
    pub shown: bool,
}

impl Spec {
    /// The place of the metric with this name.
    pub fn metric(&self, name: &str) -> Option<usize> {
        self.metrics.iter().position(|metric| metric.name.eq_ignore_ascii_case(name))
    }

    /// The index of the metric that tells whether the job was finished, if there is one.
    pub fn success(&self) -> Option<usize> {
        self.metrics.iter().position(|metric| metric.is_success)
    }

    /// The maps of a stage.
    pub fn maps_of(&self, stage: Stage) -> Range<u32> {
        if stage == Stage::Test { self.test_maps.clone() } else { self.training_maps.clone() }
    }

    /// The `round`-th set of new episodes for a stage of the run with this seed. It goes through the maps in turn, and
    /// the next round goes on where this one ends.
    pub fn draw(&self, stage: Stage, seed: u64, round: u64, count: usize) -> Vec<Episode> {
        // The top bits of a seed tell its stage, which also keeps the small seeds that users give out of training.
        let (top, free_bits) = match stage {
            Stage::Training => (1 << 31, 31),
            Stage::Validation => (1 << 30, 30),
            Stage::Test => (0, 30),
        };
        let (maps, mut rng) = (self.maps_of(stage), luck::rng(seed, "episodes", [stage as u64, round]));
        let episode = |i: u64| {
            let seed = top | rng.random::<u32>() >> (32 - free_bits);
            Episode { map: maps.start + ((round * count as u64 + i) % maps.len() as u64) as u32, layout: seed, seed }
        };
        (0..count as u64).map(episode).collect()
    }
}

/// The metrics of one job: a row for each episode, in the order of [`Spec::metrics`].
#[derive(Clone, Debug, PartialEq)]
pub struct Metrics {
    width: usize,
    values: Vec<f64>,
}

impl Metrics {
    /// A table of zeros.
    pub fn new(episodes: usize, metrics: usize) -> Self {
        Self { width: metrics, values: vec![0.0; episodes * metrics] }
    }

    /// A table for each job, from the rows of all their episodes, end to end.
    pub fn of_jobs(jobs: &[Job], metrics: usize, rows: impl IntoIterator<Item = impl AsRef<[f64]>>) -> Vec<Self> {
        let mut rows = rows.into_iter();
        let table = |job: &Job| {
            let mut values = Vec::with_capacity(job.episodes.len() * metrics);
            rows.by_ref().take(job.episodes.len()).for_each(|row| values.extend(row.as_ref()));
            Self { width: metrics, values }
        };
        jobs.iter().map(table).collect()
    }

    /// The metrics of each episode.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.width)
    }

    /// The metrics of one episode.
    pub fn row_mut(&mut self, episode: usize) -> &mut [f64] {
        &mut self.values[episode * self.width..][..self.width]
    }

    /// One metric in each episode.
    pub fn column(&self, metric: usize) -> impl ExactSizeIterator<Item = f64> + Clone {
        self.rows().map(move |row| row[metric])
    }

    /// The mean of one metric.
    pub fn mean(&self, metric: usize) -> f64 {
        self.column(metric).sum::<f64>() / self.rows().len() as f64
    }

    /// Adds the episodes of another table at the end.
    pub fn append(&mut self, other: &Self) {
        self.values.extend(&other.values);
    }
}
