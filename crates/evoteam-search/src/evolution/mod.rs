//! Generational evolution: Iba's genetic programming, and all that is built on it.

mod archive;
mod restarts;
mod settings;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use evoteam_core::luck::Rng;
use evoteam_core::settings::Document;
use evoteam_core::{Cost, Costs, Design, Episode, Job, Result};
use indexmap::IndexSet;
use rand::RngExt;
use rand::seq::IteratorRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::contract::{MOST_IN_A_GENERATION, MOST_NODES, limit_episodes, limit_generation};
use crate::sampler::{EpisodeSampler, SamplerSettings};
use crate::selection::{self, Selector};
use crate::variation::Variation;
use crate::{Generation, HoldsTrees, Method, Parts, Problem, Search, State, Translate, version1};
use archive::Archive;
use restarts::Restarts;
use settings::{Breeding, EvolutionSettings};

/// Its line in the registry.
pub const EVOLUTION: Method = Method {
    name: "evolution",
    about: "Generational evolution of teams, strategies or both, under one goal or several",
    family: "evolution",
    varies: Parts::Both,
    generations: 100,
    build: |document, problem| Ok(Evolution::read(document, problem, true)?.into()),
    upgrade: version1::upgrade::<version1::Evolution>,
};

/// The control that shows what selection is worth.
pub const RANDOM: Method = Method {
    name: "random",
    about: "Random search: every generation is drawn afresh, and the best of each is kept",
    build: |document, problem| Ok(Evolution::read(document, problem, false)?.into()),
    ..EVOLUTION
};

/// How many champions of past generations, and how many members of the last, go on to validation.
const FINALISTS: usize = 32;
/// One in so many of the first generation is the design to start from, or a child of it.
const SEEDED_ONE_IN: usize = 5;
/// Children are screened in one in so many of a generation's episodes.
const SCREENED_IN: usize = 4;

/// What a group breeds.
#[derive(Clone, Copy)]
enum Subpopulation {
    /// Teams whose agents all run one program.
    Shared,
    /// Teams with a program for each agent.
    Teams,
    /// In co-evolution, the program of this agent. The best team so far supplies its partners.
    Part(usize),
}

#[derive(Default, Serialize, Deserialize)]
struct Population {
    /// The generations that have been scored.
    generation: u64,
    designs: Vec<Design>,
    costs: Vec<Costs>,
    /// The best of earlier generations, each with its cost.
    champions: Vec<(Design, Cost)>,
    sampler: EpisodeSampler,
    /// How many of the designs, at their end, came from the archive.
    #[serde(default)]
    archived: usize,
    #[serde(default)]
    archive: Archive,
    #[serde(default)]
    restarts: Restarts,
    /// In the middle of a generation: the children that have survived its first episodes, with their costs in those.
    #[serde(default)]
    survivors: Vec<(Design, Costs)>,
}

impl HoldsTrees for Population {
    fn translate(&mut self, translate: Translate) -> Result<()> {
        self.archive.translate(translate)?;
        self.restarts.translate(translate)?;
        let champions = self.champions.iter_mut().map(|(design, _)| design);
        let survivors = self.survivors.iter_mut().map(|(design, _)| design);
        self.designs.iter_mut().chain(champions).chain(survivors).try_for_each(|design| design.translate(translate))
    }
}

struct Evolution {
    problem: Problem,
    settings: EvolutionSettings,
    sampling: SamplerSettings,
    variation: Variation,
    inherits: bool,
    /// How many groups breed apart.
    groups: usize,
    now: Population,
}

impl Evolution {
    fn read(document: &mut Document, problem: Problem, inherits: bool) -> Result<Self> {
        let (settings, sampling) = EvolutionSettings::read(document, &problem, inherits)?;
        let variation = Variation::read(document, &problem)?;

        let (size, agents) = (settings.population, problem.spec.agents);
        let fixed_programs = problem.fixed.team().programs.len();
        if fixed_programs > 1 && !problem.scope.trees.is_empty() && settings.breeding != Breeding::Heterogeneous {
            let fault = r#"the trees that stay fixed differ from agent to agent, so it must be "heterogeneous""#;
            return Err(document.error("search.breeding", fault));
        }
        let groups = match settings.breeding {
            Breeding::Coevolutionary if size <= agents => {
                let message = format!("co-evolution needs at least {} here, one for each group", agents + 1);
                return Err(document.error("search.population", message));
            }
            Breeding::Coevolutionary => agents + 1,
            _ => settings.islands.min(size.div_ceil(20)),
        };
        let evolution = Self { problem, settings, sampling, variation, inherits, groups, now: Population::default() };
        evolution.limit_memory(document)?;
        Ok(evolution)
    }

    /// Refuses a first generation that would not fit in memory. [`Search::is_full`] watches the later ones.
    fn limit_memory(&self, document: &Document) -> Result<()> {
        const SAMPLE: usize = 8;
        let key = "search.population";
        let size = self.settings.grown(self.settings.population, u64::MAX);
        let programs = if self.settings.breeding == Breeding::Homogeneous { 1 } else { self.problem.spec.agents };
        limit_episodes(document, key, size * self.settings.grown(self.sampling.episodes_each, u64::MAX))?;
        limit_generation(document, key, "programs", size * programs, MOST_IN_A_GENERATION)?;
        let rng = &mut self.problem.rng("memory", [0, 0]);
        let random = (0..SAMPLE).map(|_| self.variation.random(1, rng).nodes()).sum::<usize>() / SAMPLE;
        let each = programs * random + self.problem.start.nodes() / SEEDED_ONE_IN;
        limit_generation(document, key, "nodes", size * each, MOST_NODES)
    }

    /// The slots of each group, among this many designs.
    fn groups_of(&self, size: usize) -> Vec<Range<usize>> {
        (0..self.groups).map(|group| size * group / self.groups..size * (group + 1) / self.groups).collect()
    }

    /// The groups of the scored population. The archive's designs belong to the last.
    fn parent_groups(&self) -> Vec<Range<usize>> {
        let mut groups = self.groups_of(self.now.designs.len() - self.now.archived);
        groups[self.groups - 1].end += self.now.archived;
        groups
    }

    /// Fills every slot on all threads. `make` is given the group, the rank within it and the slot's own generator.
    fn fill(&self, make: impl Fn(usize, usize, &mut Rng) -> Design + Sync) -> Vec<Design> {
        let size = self.settings.grown(self.settings.population, self.now.generation);
        let groups = self.groups_of(size);
        let design = |slot: usize| {
            let group = groups.partition_point(|group| group.end <= slot);
            let mut rng = self.problem.rng("breeding", [self.now.generation, slot as u64]);
            make(group, slot - groups[group].start, &mut rng)
        };
        (0..size).into_par_iter().with_min_len(16).map(design).collect()
    }

    /// Random designs. A design to start from takes the first slot of each group, and its children a fifth of the rest.
    fn initial_population(&self) -> Vec<Design> {
        self.fill(|group, rank, rng| {
            let programs = match self.subpopulation(group) {
                Subpopulation::Shared => 1,
                Subpopulation::Teams | Subpopulation::Part(_) => self.problem.spec.agents,
            };
            let random = self.variation.random(programs, rng);
            match (rank % SEEDED_ONE_IN == 0).then(|| self.variation.seeded(programs, rng)).flatten() {
                Some(start) if rank == 0 => start,
                Some(start) => self.variation.child(&start, |_| &random, rng),
                None => random,
            }
        })
    }

    fn subpopulation(&self, group: usize) -> Subpopulation {
        match self.settings.breeding {
            Breeding::Heterogeneous => Subpopulation::Teams,
            Breeding::Coevolutionary if group < self.problem.spec.agents => Subpopulation::Part(group),
            Breeding::Coevolutionary | Breeding::Homogeneous => Subpopulation::Shared,
        }
    }

    /// Each member as a parent. In co-evolution that is only the program that its group breeds.
    fn parents(&self) -> Cow<'_, [Design]> {
        if self.settings.breeding != Breeding::Coevolutionary {
            return Cow::Borrowed(&self.now.designs);
        }
        let parts = self.parent_groups().into_iter().enumerate().flat_map(|(group, slots)| {
            let agent = if let Subpopulation::Part(agent) = self.subpopulation(group) { agent } else { 0 };
            self.now.designs[slots].iter().map(move |design| design.part(agent))
        });
        parts.collect()
    }

    fn offspring(&self) -> Vec<Design> {
        let EvolutionSettings { selection, tournament, archive, .. } = self.settings;
        let Population { designs, costs, .. } = &self.now;
        let (groups, last) = (self.parent_groups(), self.groups - 1);
        let selector = |group: &Range<usize>| Selector::new(selection, tournament, &costs[group.clone()]);
        let selectors: Vec<Selector> = groups.par_iter().map(selector).collect();
        let ranked = |group: usize, rank: usize| &designs[groups[group].start + selectors[group].order[rank]];
        let (parents, partners) = (self.parents(), self.champion());

        self.fill(|group, rank, rng| {
            let (slots, selector, subpopulation) = (&groups[group], &selectors[group], self.subpopulation(group));
            let parent = |rng: &mut Rng| &parents[slots.start + selector.draw(rng)];
            let design = match subpopulation {
                _ if rank < self.elites(selector) => ranked(group, rank).clone(),
                // The best of the shared programs, which are the last group, migrates into the last slot.
                Subpopulation::Part(_) if rank + 1 == slots.len() => ranked(last, 0).clone(),
                _ => {
                    let from_archive = group == last && archive > 0.0 && rng.random_bool(archive);
                    let mother = from_archive.then(|| self.now.archive.incumbents().choose(rng)).flatten();
                    self.variation.child(mother.unwrap_or_else(|| parent(rng)), parent, rng)
                }
            };
            match subpopulation {
                Subpopulation::Part(agent) => partners.with_part(agent, &design, self.problem.spec.agents),
                Subpopulation::Shared | Subpopulation::Teams => design,
            }
        })
    }

    /// How many of a group pass unchanged. With several goals that is its front, but from a tenth to a quarter of it.
    fn elites(&self, group: &Selector) -> usize {
        let members = group.order.len();
        let front = group.front.map_or(0, |front| front.clamp(members / 10, members / 4));
        self.settings.elites.min(members / 2).max(front)
    }

    fn champion(&self) -> &Design {
        let costs = self.now.costs.iter().map(|costs| costs.mean(0));
        &self.now.designs[costs.enumerate().min_by_key(|(_, cost)| *cost).map_or(0, |(member, _)| member)]
    }

    /// The sampler's settings in this generation.
    fn sampling(&self) -> SamplerSettings {
        let episodes_each = self.settings.grown(self.sampling.episodes_each, self.now.generation);
        SamplerSettings { episodes_each, ..self.sampling }
    }

    /// How many of this generation's episodes screen its children, if any do. The first generation is scored whole.
    fn screening_episodes(&self) -> usize {
        let screens = self.settings.survivors < 1.0 && self.now.generation > 0;
        if screens { self.sampling().episodes_each / SCREENED_IN } else { 0 }
    }

    fn is_screening(&self) -> bool {
        self.screening_episodes() > 0 && self.now.survivors.is_empty()
    }

    /// Keeps the elites of each group, and then the children that did best in the first episodes.
    fn screen(&mut self, jobs: Vec<Job>, costs: Vec<Costs>) {
        let count = ((self.settings.survivors * jobs.len() as f64) as usize).max(self.groups);
        for (slots, kept) in self.groups_of(jobs.len()).into_iter().zip(self.groups_of(count)) {
            let mut order: Vec<usize> = slots.collect();
            let elites = self.settings.elites.min(kept.len() / 2);
            order[elites..].sort_by_cached_key(|&child| (costs[child].mean(0), jobs[child].design.size()));
            let survivors = order.into_iter().take(kept.len());
            self.now.survivors.extend(survivors.map(|child| (jobs[child].design.clone(), costs[child].clone())));
        }
    }

    /// Updates the archive and the records from a scored generation, and starts afresh if it has settled.
    fn follow_progress(&mut self, record_costs: &[Costs]) {
        let Population { generation, designs, costs, archived, archive, restarts, .. } = &mut self.now;
        if let Some(best) = archive.best().filter(|_| self.settings.patience > 0) {
            restarts.update(*generation - 1, best, &costs[designs.len() - *archived], record_costs);
        }
        archive.update(designs, costs);
        if self.settings.patience > 0 && restarts.has_settled(*generation, self.settings.patience) {
            restarts.restart(*generation, std::mem::take(archive).incumbents());
        }
    }
}

impl Search for Evolution {
    fn ask(&self) -> Vec<Job> {
        let Population { generation, sampler, archive, restarts, survivors, .. } = &self.now;
        if *generation > 0 && *generation == restarts.began() && restarts.fruitless() >= self.settings.restarts {
            return Vec::new();
        }
        let episodes: Arc<[Episode]> = sampler.sample(&self.sampling(), &self.problem, *generation).into();
        let (first, rest) = episodes.split_at(self.screening_episodes());
        let designs = match survivors.is_empty() {
            true if self.inherits && *generation > restarts.began() => self.offspring(),
            true => self.initial_population(),
            false => survivors.iter().map(|(design, _)| design.clone()).collect(),
        };
        if self.is_screening() {
            return Job::for_each(designs, first);
        }
        let mut jobs = Job::for_each(designs, rest);
        jobs.extend(Job::for_each(archive.designs().into_iter().chain(restarts.designs()).cloned(), episodes));
        if *generation > 0 {
            jobs.extend(EpisodeSampler::probe(&self.sampling(), &self.problem, *generation, self.champion()));
        }
        jobs
    }

    fn tell(&mut self, mut jobs: Vec<Job>, mut costs: Vec<Costs>) -> Option<Generation> {
        if self.is_screening() {
            self.screen(jobs, costs);
            return None;
        }
        let bred = match self.now.survivors.len() {
            0 => self.settings.grown(self.settings.population, self.now.generation),
            survivors => survivors,
        };
        for ((_, first), costs) in self.now.survivors.drain(..).zip(&mut costs) {
            *costs = Costs::new(first.of(0).len() + costs.of(0).len(), [first.of(0), costs.of(0)].concat());
        }
        self.now.archived = self.now.archive.designs().len();
        let size = bred + self.now.archived;
        let probes = size + self.now.restarts.designs().count();
        for (probe, costs) in jobs.drain(probes..).zip(costs.drain(probes..)) {
            self.now.sampler.learn(&self.sampling(), &probe, &costs);
        }
        let record_costs = costs.split_off(size);
        let designs: Vec<Design> = jobs.into_iter().take(size).map(|job| job.design).collect();
        let summary = Generation::of(designs.iter().zip(costs.iter().map(|costs| costs.mean(0))));
        let parents = std::mem::replace(&mut self.now.designs, designs);
        parents.into_par_iter().with_min_len(64).for_each(drop);
        (self.now.costs, self.now.generation) = (costs, self.now.generation + 1);

        let champion = self.champion().clone();
        let champions = &mut self.now.champions;
        champions.retain(|(design, _)| *design != champion);
        champions.insert(0, (champion, summary.best));
        if !self.inherits {
            champions.sort_by_key(|(_, cost)| *cost);
        }
        champions.truncate(FINALISTS);
        if self.settings.archive > 0.0 {
            self.follow_progress(&record_costs);
        }
        Some(summary)
    }

    fn is_full(&self) -> bool {
        self.now.designs.iter().map(Design::parts).sum::<usize>() > MOST_NODES
    }

    fn finalists(&self) -> Vec<Design> {
        let Population { designs, costs, champions, .. } = &self.now;
        let mut finalists: Vec<Design> = champions.iter().map(|(design, _)| design.clone()).collect();
        let wanted = finalists.len() + FINALISTS * self.problem.goals;
        for member in if costs.is_empty() { Vec::new() } else { selection::order(costs) } {
            if finalists.len() < wanted && !finalists.contains(&designs[member]) {
                // Champions and members of the last generation alternate, so that a short validation sees the likeliest of both.
                let newcomers = finalists.len() - champions.len();
                finalists.insert((2 * newcomers + 1).min(finalists.len()), designs[member].clone());
            }
        }
        let Population { archive, restarts, .. } = &self.now;
        let kept = restarts.designs().take(1).chain(archive.incumbents()).chain(&restarts.retired);
        let likeliest = archive.best().filter(|_| restarts.began() == 0).into_iter().chain(kept).cloned();
        likeliest.chain(finalists).collect::<IndexSet<Design>>().into_iter().collect()
    }

    fn state(&mut self) -> &mut dyn State {
        &mut self.now
    }
}
