//! The steady-state genetic algorithm of Althnian and Agah.

use evoteam_core::luck::Rng;
use evoteam_core::settings::Document;
use evoteam_core::strategy::Row;
use evoteam_core::{Cost, Costs, Design, Job, Result, settings};
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use super::variation::{StrategySpace, any_count, any_timing};
use crate::contract::limit_episodes;
use crate::{Generation, HoldsTrees, Method, Parts, Problem, Search, State, Translate, ranked, version1};

/// Its line in the registry.
pub const METHOD: Method = Method {
    name: "ga",
    about: "The steady-state genetic algorithm for strategies (Althnian and Agah)",
    family: "ga",
    varies: Parts::Strategy,
    generations: 100_000,
    build: |document, problem| Ok(Ga::read(document, problem)?.into()),
    upgrade: version1::upgrade::<version1::Ga>,
};

settings! {
    /// What can be set in the genetic algorithm.
    pub struct GaSettings {
        /// The strategies that it keeps.
        population: usize = 30, in 2..=100_000;
        /// The chance that two parents swap their tails.
        crossover: f64 = 0.95, in 0.0..=1.0;
        /// The chance that one of the four numbers of a row is drawn anew.
        mutation: f64 = 0.015, in 0.0..=1.0;
        /// The episodes in which a strategy is scored, once, when it is born.
        repeats: usize = 10, in 1..=100_000;
        /// The search stops after this many generations without a better mean. 0 never stops.
        patience: u64 = 100;
    }
}

/// Rows in the order in which crossover cuts them.
type Genome = Vec<Row>;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Member {
    genome: Genome,
    cost: Cost,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct GaPopulation {
    members: Vec<Member>,
    generation: u64,
    /// The generation in which the mean last got better.
    improved: u64,
}

impl HoldsTrees for GaPopulation {
    fn translate(&mut self, _: Translate) -> Result<()> {
        Ok(())
    }
}

struct Ga {
    problem: Problem,
    space: StrategySpace,
    settings: GaSettings,
    population: GaPopulation,
}

impl Ga {
    fn read(document: &mut Document, problem: Problem) -> Result<Self> {
        let space = super::space_of(document, &problem, METHOD.name)?;
        let settings: GaSettings = document.read("search")?;
        limit_episodes(document, "search.population", settings.population * settings.repeats)?;
        Ok(Self { settings, problem, space, population: GaPopulation::default() })
    }

    fn costs(&self) -> Vec<Cost> {
        self.population.members.iter().map(|member| member.cost).collect()
    }

    fn design(&self, genome: &Genome) -> Design {
        super::design(&self.problem, self.space.strategy(genome))
    }

    /// The indices of this generation's parents, and their children. The first generation has no parents.
    fn breed(&self) -> (Vec<usize>, Vec<Genome>) {
        let rng = &mut self.problem.rng("ga", [self.population.generation, 0]);
        if self.population.members.is_empty() {
            let given = self.problem.start.strategy.iter().map(|strategy| self.space.varied_rows(strategy));
            let drawn = std::iter::repeat_with(|| self.space.random_rows(rng));
            return (Vec::new(), given.chain(drawn).take(self.settings.population).collect());
        }
        let mut costs = Cost::scalars(&self.costs());
        let first = roulette(&costs, rng);
        costs.remove(first);
        let second = roulette(&costs, rng);
        let parents = [first, second + usize::from(second >= first)];

        let mut children = parents.map(|parent| self.population.members[parent].genome.clone());
        if rng.random_bool(self.settings.crossover) {
            let [first, second] = children.each_mut().map(|child| child.split_off(rng.random_range(0..=child.len())));
            children[0].extend(second);
            children[1].extend(first);
        }
        for child in &mut children {
            child.iter_mut().for_each(|row| self.mutate(row, rng));
            correct(child, rng);
        }
        (parents.into(), children.into())
    }

    /// Works on the paper's four numbers, so that a timing keeps its number when the fact changes.
    fn mutate(&self, row: &mut Row, rng: &mut Rng) {
        let StrategySpace { facts, varied, .. } = &self.space;
        let [fact, role, count, timing] = [(); 4].map(|()| rng.random_bool(self.settings.mutation));
        let number = facts.timings(row.fact).iter().position(|&timing| timing == row.timing).filter(|_| !timing);
        if fact {
            row.fact = varied[rng.random_range(0..varied.len())];
        }
        if role {
            let manned: Vec<usize> = (0..facts.roles.len()).filter(|role| facts.agents.contains(role)).collect();
            row.role = *manned.choose(rng).unwrap_or(&row.role);
        }
        if count || row.count > facts.members(row.role).count() {
            row.count = any_count(facts, row.role, rng);
        }
        let kept = number.and_then(|number| facts.timings(row.fact).get(number).copied());
        row.timing = kept.unwrap_or_else(|| any_timing(facts, row.fact, rng));
    }
}

/// Of the rows for one fact and role, keeps one at random.
fn correct(genome: &mut Genome, rng: &mut Rng) {
    let repeated = |genome: &Genome| -> Vec<usize> {
        let has_twin = |index: &usize| genome.iter().filter(|row| row.pair() == genome[*index].pair()).count() > 1;
        (0..genome.len()).filter(has_twin).collect()
    };
    while let Some(&index) = repeated(genome).choose(rng) {
        genome.remove(index);
    }
}

/// Roulette-wheel selection: draws an index, with a chance in proportion to 1/cost. Costs of 0 share the whole wheel.
///
/// A goal that is maximised has negative costs. If there are any, the chance is in proportion to the goal's value, and
/// a value below 0 has none.
pub fn roulette(costs: &[f64], rng: &mut Rng) -> usize {
    let least = costs.iter().copied().fold(f64::INFINITY, f64::min);
    // Weights are relative to the best, so that none overflows.
    let weight = |&index: &usize| match costs[index] {
        cost if cost == least => 1.0,
        cost if least < 0.0 => (cost / least).max(0.0),
        cost => least / cost,
    };
    let indices: Vec<usize> = (0..costs.len()).collect();
    *indices.choose_weighted(rng, weight).expect("the best has weight 1")
}

impl Search for Ga {
    fn ask(&self) -> Vec<Job> {
        let GaPopulation { generation, improved, .. } = self.population;
        if self.settings.patience > 0 && generation - improved > self.settings.patience {
            return Vec::new();
        }
        let repeats = self.settings.repeats;
        let genomes = self.breed().1;
        let episodes = self.problem.episodes(generation, genomes.len() * repeats);
        let job = |(genome, episodes): (_, &[_])| Job { design: self.design(genome), episodes: episodes.into() };
        genomes.iter().zip(episodes.chunks(repeats)).map(job).collect()
    }

    fn tell(&mut self, _: Vec<Job>, costs: Vec<Costs>) -> Option<Generation> {
        let (parents, genomes) = self.breed();
        let born = genomes.into_iter().zip(costs).map(|(genome, costs)| Member { genome, cost: costs.mean(0) });
        let mean_before = Cost::mean(&self.costs());
        let members = &mut self.population.members;
        if parents.is_empty() {
            members.extend(born);
        } else {
            let mut family: Vec<Member> = parents.iter().map(|&parent| members[parent].clone()).chain(born).collect();
            let order = ranked(&family.iter().map(|member| member.cost).collect::<Vec<_>>());
            // A parent that stays keeps its slot, so that rounding cannot pass for a better mean.
            let mut heirs = order[..2].iter().filter(|&&member| member >= 2);
            for &loser in order[2..].iter().filter(|&&member| member < 2) {
                let heir = *heirs.next().expect("each parent that loses has lost to a child");
                std::mem::swap(&mut members[parents[loser]], &mut family[heir]);
            }
        }
        if Cost::mean(&self.costs()) < mean_before {
            self.population.improved = self.population.generation;
        }
        self.population.generation += 1;
        let designs: Vec<Design> = self.population.members.iter().map(|member| self.design(&member.genome)).collect();
        Some(Generation::of(designs.iter().zip(self.costs())))
    }

    fn finalists(&self) -> Vec<Design> {
        let best = ranked(&self.costs()).first().map(|&best| &self.population.members[best]);
        best.map(|member| self.design(&member.genome)).into_iter().collect()
    }

    fn state(&mut self) -> &mut dyn State {
        &mut self.population
    }
}
