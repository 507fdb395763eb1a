//! Grows one program whose trees are weighted sums. Each season adds some random terms at weight 0, tunes all constants
//! with an [evolution strategy](crate::tuning), and drops the weakest terms.

use evoteam_core::program::MAX_NODES;
use evoteam_core::settings::{Document, outside};
use evoteam_core::{Cost, Costs, Design, Job, Result, settings};
use serde::{Deserialize, Serialize};

use crate::contract::{MOST_NODES, limit_episodes, limit_generation};
use crate::terms::{Term, WeightedSums};
use crate::trees::function_set;
use crate::tuning::{self, EvolutionStrategy, GROUP, Gaussian, normal};
use crate::{Generation, HoldsTrees, Method, Parts, Problem, Search, State, Translate, mean, ranked, version1};

/// Its line in the registry.
pub const GROWTH: Method = Method {
    name: "growth",
    about: "Grows one program of weighted sums term by term, and tunes its constants with an evolution strategy",
    family: "growth",
    varies: Parts::Team,
    generations: 360,
    build: |document, problem| Ok(Growth::read(document, problem)?.into()),
    upgrade: version1::upgrade::<version1::Growth>,
};

settings! {
    /// What can be set in growth.
    pub struct GrowthSettings {
        /// The samples of the constants that are tried in a generation. They come in antithetic pairs.
        population: usize = 48, in 4..=100_000;
        /// The episodes in which each is scored.
        episodes_each: usize = 3, in 1..=10_000;
        /// The generations for which new terms are on trial.
        season: u64 = 12, in 1..=1_000_000;
        /// The new terms of each season.
        shoots: usize = 10, in 0..=1000;
    }
}

/// The first generation is of random programs, and this many times as large as the others.
const FIRST_GENERATION: usize = 4;
/// Weight decay, against bloat: how many standard deviations each generation moves a weight towards 0, so that a term
/// without effect fades.
const WEIGHT_DECAY: f32 = 0.05;
/// How many programs from the ends of past seasons go on to validation.
const SNAPSHOTS: usize = 7;

#[derive(Default, Serialize, Deserialize)]
struct GrowthState {
    /// The generations that have been scored.
    generation: u64,
    terms: Vec<Term>,
    snapshots: Vec<Design>,
    strategy: EvolutionStrategy,
}

impl HoldsTrees for GrowthState {
    fn translate(&mut self, translate: Translate) -> Result<()> {
        for term in &mut self.terms {
            term.body = translate(&term.body)?;
        }
        self.snapshots.iter_mut().try_for_each(|design| design.translate(translate))
    }
}

struct Growth {
    problem: Problem,
    settings: GrowthSettings,
    sums: WeightedSums,
    now: GrowthState,
}

impl Growth {
    fn read(document: &mut Document, problem: Problem) -> Result<Self> {
        let mut settings: GrowthSettings = document.read("search")?;
        settings.population = settings.population.next_multiple_of(2);
        let most_designs = FIRST_GENERATION * settings.population;
        limit_episodes(document, "search.population", most_designs * settings.episodes_each)?;
        let note = &[" The most nodes in the program. Terms on trial come on top, but are in no result."];
        let max_nodes = document.take("trees", "max_nodes", note, 120, |nodes| outside(nodes, &(1..=MAX_NODES)))?;
        let most_nodes = problem.start.nodes() + (8 * settings.shoots + max_nodes).min(10_000);
        limit_generation(document, "search.population", "nodes", most_designs * most_nodes, MOST_NODES)?;
        let vocabulary = function_set(document, &problem.spec.vocabulary)?;
        let sums = WeightedSums::new(&problem, vocabulary, max_nodes)
            .map_err(|fault| document.error("search.method", fault))?;
        if let Some(fault) = sums.too_small() {
            return Err(document.error("trees.max_nodes", fault));
        }
        Ok(Self { problem, settings, sums, now: GrowthState::default() })
    }

    /// A random program of the first generation, or the one that the search was given to start from.
    fn initial_terms(&self, slot: usize) -> Vec<Term> {
        self.sums.given().unwrap_or_else(|| {
            let mut rng = self.problem.rng("founders", [slot as u64, 0]);
            let mut terms = self.sums.offsets();
            self.sums.add_terms(&mut terms, self.settings.shoots.max(4), &mut rng);
            for weight in terms.iter_mut().map(|term| &mut term.constants[0]).filter(|weight| weight.deviation > 0.0) {
                *weight = Gaussian::new(2.0 * weight.deviation * normal(&mut rng), weight.deviation);
            }
            terms
        })
    }

    /// The program as it stands, cut to size.
    fn snapshot(&self) -> Design {
        let mut terms = self.now.terms.clone();
        self.sums.prune(&mut terms);
        self.sums.design(&terms, |constant| constant.average)
    }

    fn end_season(&mut self) {
        let snapshot = self.snapshot();
        self.now.snapshots.insert(0, snapshot);
        self.now.snapshots.truncate(SNAPSHOTS);
        if self.now.generation > 0 {
            self.sums.prune(&mut self.now.terms);
        }
        let mut rng = self.problem.rng("shoots", [self.now.generation, 0]);
        self.sums.add_terms(&mut self.now.terms, self.settings.shoots, &mut rng);
    }
}

impl Search for Growth {
    fn ask(&self) -> Vec<Job> {
        let GrowthSettings { population, episodes_each, .. } = self.settings;
        let generation = self.now.generation;
        if generation == 0 {
            let design = |slot| self.sums.design(&self.initial_terms(slot), |constant| constant.mean);
            let designs = (0..FIRST_GENERATION * population).map(design);
            return Job::for_each(designs, self.problem.episodes(0, episodes_each));
        }
        let sample = |slot| {
            let mut noise = tuning::noise(&self.problem, generation, slot);
            self.sums
                .design(&self.now.terms, |constant| constant.mean + constant.deviation * noise.next().unwrap_or(0.0))
        };
        let group = |group: usize| {
            let round = generation * population.div_ceil(GROUP) as u64 + group as u64;
            let slots = GROUP * group..population.min(GROUP * (group + 1));
            Job::for_each(slots.map(sample), self.problem.episodes(round, episodes_each))
        };
        (0..population.div_ceil(GROUP)).flat_map(group).collect()
    }

    fn tell(&mut self, jobs: Vec<Job>, costs: Vec<Costs>) -> Option<Generation> {
        let mut costs: Vec<Cost> = costs.iter().map(|costs| costs.mean(0)).collect();
        let generation = self.now.generation;
        if generation == 0 {
            self.now.terms = self.initial_terms(ranked(&costs)[0]);
        } else {
            let constants = self.now.terms.iter_mut().flat_map(|term| term.constants.iter_mut().enumerate());
            let constants = constants.map(|(index, constant)| (constant, if index == 0 { WEIGHT_DECAY } else { 0.0 }));
            self.now.strategy.update(constants.collect(), &costs, &self.problem, generation);
        }
        if generation.is_multiple_of(self.settings.season) {
            self.end_season();
        }
        self.now.generation += 1;

        // Each group of samples ran its own episodes, so the history shifts each group's costs to the mean of all
        // groups.
        let values: Vec<f64> = costs.iter().map(|cost| cost.value).collect();
        let level = mean(&values);
        if generation > 0 && level.is_finite() {
            costs.iter_mut().zip(tuning::gains(&values)).for_each(|(cost, gain)| cost.value = level - gain);
        }
        Some(Generation::of(jobs.iter().map(|job| &job.design).zip(costs)))
    }

    fn finalists(&self) -> Vec<Design> {
        let latest = (self.now.generation > 0).then(|| self.snapshot());
        let mut finalists: Vec<Design> = latest.into_iter().chain(self.now.snapshots.iter().cloned()).collect();
        finalists.dedup();
        finalists
    }

    fn state(&mut self) -> &mut dyn State {
        &mut self.now
    }
}
