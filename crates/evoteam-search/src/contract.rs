//! What a search is: a state machine that asks for episodes and is told their costs.

use std::sync::Arc;

use evoteam_core::luck::{self, Rng};
use evoteam_core::settings::Document;
use evoteam_core::world::Stage;
use evoteam_core::{Design, Episode, Job, Metrics, Result, Spec, World, sealed};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The most episodes in a generation, and the most programs. All are held in memory together.
pub(crate) const MOST_IN_A_GENERATION: usize = 20_000_000;

/// Refuses the setting `key` if it makes so many episodes in one generation that they might not fit in memory.
pub(crate) fn limit_episodes(document: &Document, key: &str, episodes: usize) -> Result<()> {
    if episodes > MOST_IN_A_GENERATION {
        let message = format!("with {episodes} episodes, a generation passes the limit of {MOST_IN_A_GENERATION}");
        return Err(document.error(key, message));
    }
    Ok(())
}

/// What a search is given.
#[derive(Clone, Debug)]
pub struct Problem {
    /// What the world declares.
    pub spec: Arc<Spec>,
    /// How many goals there are.
    pub goals: usize,
    /// The seed of the run.
    pub seed: u64,
    /// The parts of a design to start from. A search leaves a part that it does not vary as it is here.
    pub start: Design,
}

impl Problem {
    /// The `round`-th set of training episodes.
    pub fn episodes(&self, round: u64, count: usize) -> Vec<Episode> {
        self.spec.draw(Stage::Training, self.seed, round, count)
    }

    /// The generator for one place in the run.
    pub fn rng(&self, purpose: &str, place: [u64; 2]) -> Rng {
        luck::rng(self.seed, purpose, place)
    }
}

/// What one job cost under each goal, in each episode. Lower is better, and a cost is never NaN.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Costs {
    episodes: usize,
    /// Goal after goal.
    values: Vec<f64>,
}

impl Costs {
    /// Takes the costs of this many episodes, goal after goal.
    pub fn new(episodes: usize, values: Vec<f64>) -> Self {
        Self { episodes, values }
    }

    /// The cost of each episode under one goal.
    pub fn of(&self, goal: usize) -> &[f64] {
        &self.values[goal * self.episodes..][..self.episodes]
    }

    /// The mean cost under one goal.
    pub fn mean(&self, goal: usize) -> f64 {
        mean(self.of(goal))
    }

    /// The mean cost under each goal.
    pub fn means(&self) -> Vec<f64> {
        self.values.chunks(self.episodes).map(mean).collect()
    }
}

/// The mean of some costs. Where infinities cancel, it is the worst cost.
pub fn mean(costs: &[f64]) -> f64 {
    let mean = costs.iter().sum::<f64>() / costs.len() as f64;
    if mean.is_nan() { f64::INFINITY } else { mean }
}

/// How a generation did under the first goal, as costs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Generation {
    /// The least cost.
    pub best: f64,
    /// The mean cost.
    pub mean: f64,
    /// The greatest cost.
    pub worst: f64,
    /// The size of the best design.
    pub size: usize,
}

impl Generation {
    /// Sums up some designs, of which there must be one, each with its cost.
    pub fn of<'a>(members: impl IntoIterator<Item = (&'a Design, f64)>) -> Self {
        let (designs, costs): (Vec<&Design>, Vec<f64>) = members.into_iter().unzip();
        let best = crate::ranked(&costs)[0];
        let worst = costs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        Self { best: costs[best], mean: mean(&costs), worst, size: designs[best].size() }
    }
}

/// A search. It runs nothing itself and never learns when it will be stopped, so a longer run starts like a shorter one.
pub trait Search: Send + Sync {
    /// The jobs that it needs next, or none if it has ended by a rule of its own. Asking changes nothing, so a run can
    /// be stopped at any point between two answers.
    fn ask(&self) -> Vec<Job>;

    /// Takes the jobs that it asked for and their costs. If that ends a generation, it says how the generation did.
    fn tell(&mut self, jobs: Vec<Job>, costs: Vec<Costs>) -> Option<Generation>;

    /// The designs that may be its best so far, the likeliest first. Validation chooses among them.
    fn finalists(&self) -> Vec<Design>;

    /// All that changes as it runs.
    fn state(&mut self) -> &mut dyn State;
}

/// Something that learns inside episodes, and so must run them itself.
pub trait Learner: Send + Sync {
    /// How many episodes it will run next, unless its memory is full.
    fn plan(&self) -> Option<u64>;

    /// Runs them, and asks for their `costs`. If that ends a generation, it says how the generation did.
    fn learn(&mut self, world: &dyn World, costs: &mut dyn FnMut(&Metrics) -> Vec<f64>) -> Result<Option<Generation>>;

    /// As [`Search::finalists`].
    fn finalists(&self) -> Vec<Design>;

    /// As [`Search::state`].
    fn state(&mut self) -> &mut dyn State;
}

/// What a run drives.
#[expect(missing_docs, reason = "their traits describe them")]
pub enum Engine {
    Search(Box<dyn Search>),
    Learner(Box<dyn Learner>),
}

impl Engine {
    /// As [`Search::finalists`].
    pub fn finalists(&self) -> Vec<Design> {
        match self {
            Self::Search(search) => search.finalists(),
            Self::Learner(learner) => learner.finalists(),
        }
    }

    /// As [`Search::state`].
    pub fn state(&mut self) -> &mut dyn State {
        match self {
            Self::Search(search) => search.state(),
            Self::Learner(learner) => learner.state(),
        }
    }
}

impl<S: Search + 'static> From<S> for Engine {
    fn from(search: S) -> Self {
        Self::Search(Box::new(search))
    }
}

/// Something that a checkpoint holds.
pub trait State {
    /// Its bytes.
    fn save(&self) -> Result<Vec<u8>>;
    /// Becomes what these bytes were saved from.
    fn load(&mut self, bytes: &[u8]) -> Result<()>;
}

impl<T: Serialize + DeserializeOwned> State for T {
    fn save(&self) -> Result<Vec<u8>> {
        sealed::encode(self)
    }

    fn load(&mut self, bytes: &[u8]) -> Result<()> {
        *self = sealed::decode(bytes)?;
        Ok(())
    }
}

/// A search that experiments can name.
#[derive(Clone, Copy)]
pub struct Method {
    /// The value of `search.method`.
    pub name: &'static str,
    /// What it is, in a line.
    pub about: &'static str,
    /// The default of `search.generations`.
    pub generations: u64,
    /// Makes it from the `[search]` table of an experiment.
    pub build: fn(&mut Document, Problem) -> Result<Engine>,
}
