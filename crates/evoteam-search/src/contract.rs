//! What a search is: a state machine that asks for episodes and is told their costs.

use std::sync::Arc;

use evoteam_core::Stage;
use evoteam_core::luck::{self, Rng};
use evoteam_core::program::Team;
use evoteam_core::settings::Document;
use evoteam_core::strategy::Strategy;
use evoteam_core::{Cost, Costs, Design, Episode, Job, Metrics, Result, Scope, Spec, World};
use serde::{Deserialize, Serialize};

use crate::State;
use crate::version1::Upgrade;

/// The most episodes in a generation, and the most programs. All are held in memory together.
pub(crate) const MOST_IN_A_GENERATION: usize = 20_000_000;
/// The most nodes in a generation. With the generation before it, that is about 2.4 GB.
pub(crate) const MOST_NODES: usize = 100_000_000;

/// Refuses the setting `key` if it makes one generation so large that it might not fit in memory.
pub(crate) fn limit_generation(document: &Document, key: &str, what: &str, count: usize, most: usize) -> Result<()> {
    if count > most {
        return Err(document.error(key, format!("with {count} {what}, a generation passes the limit of {most}")));
    }
    Ok(())
}

/// [`limit_generation`] for episodes.
pub(crate) fn limit_episodes(document: &Document, key: &str, episodes: usize) -> Result<()> {
    limit_generation(document, key, "episodes", episodes, MOST_IN_A_GENERATION)
}

/// The parts of a design that a user has given to start from.
#[derive(Clone, Debug, Default)]
pub struct Start {
    /// The programs.
    pub team: Option<Team>,
    /// The table of messages.
    pub strategy: Option<Strategy>,
}

impl Start {
    /// The size of its largest program.
    pub fn nodes(&self) -> usize {
        self.team.as_ref().map_or(0, Team::nodes)
    }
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
    /// The parts of a design to start from, if the user gave any.
    pub start: Start,
    /// What may vary.
    pub scope: Scope,
    /// Where the rest of every design comes from.
    pub fixed: Design,
}

impl Problem {
    /// A problem with one goal, in which everything varies and nothing is given.
    pub fn new(spec: Arc<Spec>, seed: u64) -> Self {
        let scope = Scope::everything(&spec);
        Self { spec, goals: 1, seed, start: Start::default(), scope, fixed: Design::default() }
    }

    /// The `round`-th set of training episodes.
    pub fn episodes(&self, round: u64, count: usize) -> Vec<Episode> {
        self.spec.draw(Stage::Training, self.seed, round, count)
    }

    /// The `round`-th set of validation episodes.
    pub fn validation_episodes(&self, round: u64, count: usize) -> Vec<Episode> {
        self.spec.draw(Stage::Validation, self.seed, round, count)
    }

    /// The most episodes up to `count` that give each training map the same weight, if there are enough for one each.
    pub fn in_whole_rounds(&self, count: usize) -> usize {
        let maps = self.spec.training_maps.len();
        if count > maps { count - count % maps } else { count }
    }

    /// The generator for one purpose and position in the run.
    pub fn rng(&self, purpose: &str, position: [u64; 2]) -> Rng {
        luck::rng(self.seed, purpose, position)
    }

    /// A design with the trees that may vary simplified.
    pub fn simplified(&self, design: &Design) -> Design {
        design.simplified_within(&self.scope, &self.spec)
    }
}

/// The mean of some values. Where infinities cancel, it is the worst cost.
pub fn mean(values: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    if mean.is_nan() { f64::INFINITY } else { mean }
}

/// How a generation did under the first goal, as the values of costs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Generation {
    /// The best design's.
    pub best: Cost,
    /// The mean.
    pub mean: f64,
    /// The greatest.
    pub worst: f64,
    /// The size of the best design.
    pub size: usize,
}

impl Generation {
    /// Sums up some designs, of which there must be one, each with its cost.
    pub fn of<'a>(members: impl IntoIterator<Item = (&'a Design, Cost)>) -> Self {
        let (designs, costs): (Vec<&Design>, Vec<Cost>) = members.into_iter().unzip();
        let best = crate::ranked(&costs)[0];
        let worst = costs.iter().map(|cost| cost.value).fold(f64::NEG_INFINITY, f64::max);
        Self { best: costs[best], mean: Cost::mean(&costs).value, worst, size: designs[best].size() }
    }
}

/// A search. It runs nothing itself and never learns when it will be stopped, so a longer run starts like a shorter one.
pub trait Search: Send + Sync {
    /// The jobs that it needs next, or none if it has ended by a rule of its own. Asking changes nothing, so a run can
    /// be stopped at any point between two answers.
    fn ask(&self) -> Vec<Job>;

    /// The metrics whose means it wants in [`Costs::metrics`], such as those that describe a design's behaviour.
    fn metrics(&self) -> Vec<usize> {
        Vec::new()
    }

    /// Takes the jobs that it asked for and their costs. If that ends a generation, it says how the generation did.
    fn tell(&mut self, jobs: Vec<Job>, costs: Vec<Costs>) -> Option<Generation>;

    /// Whether it has grown so large that it must not be asked again.
    fn is_full(&self) -> bool {
        false
    }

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
    fn learn(&mut self, world: &dyn World, costs: &mut dyn FnMut(&Metrics) -> Vec<Cost>) -> Result<Option<Generation>>;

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

/// What a search can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Parts {
    /// The programs and the strategy.
    Both,
    /// The programs.
    Team,
    /// The strategy.
    Strategy,
    /// Neither, since it learns tables that stand in for a team.
    #[serde(skip)]
    Tables,
}

/// A search that experiments can name.
#[derive(Clone, Copy)]
pub struct Method {
    /// The value of `search.method`.
    pub name: &'static str,
    /// What it is, in a line.
    pub about: &'static str,
    /// The table of a world's defaults that is meant for it. Searches with the same settings share one.
    pub family: &'static str,
    /// What it can change.
    pub varies: Parts,
    /// The default of `search.generations`.
    pub generations: u64,
    /// Makes it from the `[search]` table of an experiment.
    pub build: fn(&mut Document, Problem) -> Result<Engine>,
    /// Reads its state from a checkpoint of version 1.
    pub upgrade: Upgrade,
}
