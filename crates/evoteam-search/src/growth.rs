//! Grows one program whose trees are weighted sums. Each season adds some random terms at weight 0, tunes all constants
//! with a separable natural evolution strategy (Schaul, Glasmachers and Schmidhuber, 2011), and drops the weakest terms.

use evoteam_core::luck::Rng;
use evoteam_core::program::MAX_NODES;
use evoteam_core::settings::{Document, outside};
use evoteam_core::{Design, Job, Result, settings};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::contract::limit_episodes;
use crate::terms::{Constant, Sums, Term};
use crate::{Costs, Generation, Method, Problem, Search, State, mean, ranked};

/// Its line in the registry.
pub const GROWTH: Method = Method {
    name: "growth",
    about: "Grows one program of weighted sums term by term, and tunes its constants with an evolution strategy",
    generations: 360,
    build: |document, problem| Ok(Growth::read(document, problem)?.into()),
};

settings! {
    /// What can be set in growth.
    pub struct GrowthSettings {
        /// The variants of the program that are tried in a generation. They come in mirrored pairs.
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
const FOUNDERS: usize = 4;
/// By this generation steps are half as long as at first, so that the noise in them dies down.
const SETTLING: f32 = 400.0;
/// So many variants meet the same episodes. Other groups meet others, so that no few episodes steer a generation.
const GROUP: usize = 8;
/// The most that one variant counts for, in usual gains.
const GREATEST_GAIN: f64 = 9.0;
/// How far a generation moves the constants.
const PACE: f32 = 2.4;
/// How far each generation draws a weight towards 0, in units of its spread. A term that does nothing then withers.
const DECAY: f32 = 0.05;
/// The share of each generation in a constant's running average, which is steadier than its centre.
const SMOOTHING: f32 = 0.15;
/// How many programs from the ends of past seasons go on to validation.
const HARVESTS: usize = 7;

#[derive(Default, Serialize, Deserialize)]
struct Plant {
    /// The generations that have been scored.
    generation: u64,
    terms: Vec<Term>,
    harvests: Vec<Design>,
    /// The running mean of how far a variant's cost lies from those of its group.
    usual_gain: f64,
}

struct Growth {
    problem: Problem,
    settings: GrowthSettings,
    sums: Sums,
    now: Plant,
}

/// Close to a standard normal draw, from arithmetic that is the same on every platform.
fn normal(rng: &mut Rng) -> f32 {
    ((0..4).map(|_| rng.random::<f32>()).sum::<f32>() - 2.0) * 3_f32.sqrt()
}

impl Growth {
    fn read(document: &mut Document, problem: Problem) -> Result<Self> {
        let mut settings: GrowthSettings = document.read("search")?;
        settings.population = settings.population.next_multiple_of(2);
        limit_episodes(document, "search.population", FOUNDERS * settings.population * settings.episodes_each)?;
        let note = &[" The most nodes in the program. Terms on trial come on top, but are in no result."];
        let max_nodes = document.take("trees", "max_nodes", note, 120, |nodes| outside(nodes, &(1..=MAX_NODES)))?;
        let sums = Sums::new(&problem, max_nodes).map_err(|fault| document.error("search.method", fault))?;
        if let Some(fault) = sums.too_small() {
            return Err(document.error("trees.max_nodes", fault));
        }
        Ok(Self { problem, settings, sums, now: Plant::default() })
    }

    /// A random program, or the one that the search was given to start from.
    fn founder(&self, slot: usize) -> Vec<Term> {
        self.sums.given().unwrap_or_else(|| {
            let (mut terms, mut rng) = (self.sums.roots(), self.problem.rng("founders", [slot as u64, 0]));
            self.sums.sprout(&mut terms, self.settings.shoots.max(4), &mut rng);
            for weight in terms.iter_mut().map(|term| &mut term.constants[0]).filter(|weight| weight.spread > 0.0) {
                *weight = Constant::new(2.0 * weight.spread * normal(&mut rng), weight.spread);
            }
            terms
        })
    }

    /// How far each constant of a variant lies from its centre, in units of its spread.
    fn offsets(&self, slot: usize) -> impl Iterator<Item = f32> + use<> {
        let mut rng = self.problem.rng("variants", [self.now.generation, slot as u64 / 2]);
        std::iter::repeat_with(move || normal(&mut rng) * [1.0, -1.0][slot % 2])
    }

    /// Moves each constant's centre and spread towards those of the variants that did best.
    fn tune(&mut self, costs: &[f64]) {
        let count = self.now.terms.iter().map(|term| term.constants.len()).sum::<usize>();
        let mut pulls = vec![[0.0; 2]; count];
        // Ranks would hide how much a rare disaster costs, so gains count by their size, in units of the usual one.
        let gains = gains(costs);
        let size =
            gains.iter().filter(|gain| gain.is_finite()).map(|gain| gain.abs()).sum::<f64>() / gains.len() as f64;
        let usual = &mut self.now.usual_gain;
        *usual = if *usual > 0.0 { *usual + f64::from(SMOOTHING) * (size - *usual) } else { size };
        let unit = usual.max(f64::MIN_POSITIVE);
        for (slot, gain) in gains.into_iter().enumerate() {
            let merit = (gain.abs() / unit).min(GREATEST_GAIN).sqrt().copysign(gain) as f32 * PACE / costs.len() as f32;
            for ([centre, spread], offset) in pulls.iter_mut().zip(self.offsets(slot)) {
                *centre += merit * offset;
                *spread += merit * (offset * offset - 1.0);
            }
        }
        let stride = SETTLING / (SETTLING + self.now.generation as f32);
        let rate = 0.9 / (count.max(9) as f32).sqrt();
        let constants = self.now.terms.iter_mut().flat_map(|term| term.constants.iter_mut().enumerate());
        for ((place, constant), [centre, spread]) in constants.zip(pulls) {
            let decay = if place == 0 { DECAY * constant.spread } else { 0.0 };
            constant.centre += stride * (constant.spread * centre - constant.centre.clamp(-decay, decay));
            if constant.spread > 0.0 {
                let spread = constant.spread * (1.0 + rate * spread).max(0.5);
                constant.spread = spread.clamp(1e-6, 1e6);
            }
            constant.average += SMOOTHING * (constant.centre - constant.average);
        }
    }

    /// The program as it stands, cut to size.
    fn harvest(&self) -> Design {
        let mut terms = self.now.terms.clone();
        self.sums.prune(&mut terms);
        self.sums.design(&terms, |constant| constant.average)
    }
}

/// How much less each variant cost than the others that met the same episodes.
fn gains(costs: &[f64]) -> Vec<f64> {
    let gains = costs.chunks(GROUP).flat_map(|costs| {
        let finite: Vec<f64> = costs.iter().copied().filter(|cost| cost.is_finite()).collect();
        let usual = if finite.is_empty() { 0.0 } else { mean(&finite) };
        costs.iter().map(move |cost| usual - cost)
    });
    gains.collect()
}

impl Search for Growth {
    fn ask(&self) -> Vec<Job> {
        let GrowthSettings { population, episodes_each, .. } = self.settings;
        let founder = |slot| self.sums.design(&self.founder(slot), |constant| constant.centre);
        let variant = |slot| {
            let mut offsets = self.offsets(slot);
            self.sums
                .design(&self.now.terms, |constant| constant.centre + constant.spread * offsets.next().unwrap_or(0.0))
        };
        if self.now.generation == 0 {
            return Job::for_each((0..FOUNDERS * population).map(founder), self.problem.episodes(0, episodes_each));
        }
        let group = |group: usize| {
            let round = self.now.generation * population.div_ceil(GROUP) as u64 + group as u64;
            let slots = GROUP * group..population.min(GROUP * (group + 1));
            Job::for_each(slots.map(variant), self.problem.episodes(round, episodes_each))
        };
        (0..population.div_ceil(GROUP)).flat_map(group).collect()
    }

    fn tell(&mut self, jobs: Vec<Job>, costs: Vec<Costs>) -> Option<Generation> {
        let costs: Vec<f64> = costs.iter().map(|costs| costs.mean(0)).collect();
        let generation = self.now.generation;
        match generation {
            0 => self.now.terms = self.founder(ranked(&costs)[0]),
            _ => self.tune(&costs),
        }
        if generation.is_multiple_of(self.settings.season) {
            let harvest = self.harvest();
            self.now.harvests.insert(0, harvest);
            self.now.harvests.truncate(HARVESTS);
            if generation > 0 {
                self.sums.prune(&mut self.now.terms);
            }
            let mut rng = self.problem.rng("shoots", [generation, 0]);
            self.sums.sprout(&mut self.now.terms, self.settings.shoots, &mut rng);
        }
        self.now.generation += 1;
        // Groups met different episodes, so each is shifted to the mean of all.
        let level = mean(&costs);
        let costs = if generation > 0 && level.is_finite() {
            gains(&costs).iter().map(|gain| level - gain).collect()
        } else {
            costs
        };
        Some(Generation::of(jobs.iter().map(|job| &job.design).zip(costs)))
    }

    fn finalists(&self) -> Vec<Design> {
        let latest = (self.now.generation > 0).then(|| self.harvest());
        let mut finalists: Vec<Design> = latest.into_iter().chain(self.now.harvests.iter().cloned()).collect();
        finalists.dedup();
        finalists
    }

    fn state(&mut self) -> &mut dyn State {
        &mut self.now
    }
}
