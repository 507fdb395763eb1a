//! Generational evolution: Iba's genetic programming, and all that is built on it.

use std::borrow::Cow;
use std::ops::Range;

use evoteam_core::luck::Rng;
use evoteam_core::settings::Document;
use evoteam_core::{Cost, Costs, Design, Job, Result, settings};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::contract::{MOST_IN_A_GENERATION, MOST_NODES, limit_episodes, limit_generation};
use crate::sampler::{EpisodeSampler, SamplerSettings};
use crate::selection::{self, Selection, Selector};
use crate::variation::Variation;
use crate::{Generation, HoldsTrees, Method, Parts, Problem, Search, State, Translate, version1};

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

/// How the agents of a team come by their programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Breeding {
    /// One program that all agents run.
    Homogeneous,
    /// A program for each agent, all bred as one.
    Heterogeneous,
    /// A group for each agent's program, and one of shared programs whose best migrate into the others.
    #[serde(alias = "co-evolutionary", alias = "coevolution")]
    Coevolutionary,
}

settings! {
    /// What can be set in generational evolution.
    pub struct EvolutionSettings {
        /// The designs in a generation.
        population: usize = 500, in 1..=1_000_000;
        /// "homogeneous": all agents run one program. "heterogeneous": each has its own. "coevolutionary": each agent's
        /// program evolves in a group of its own, scored with the best partners so far.
        breeding: Breeding = Breeding::Homogeneous;
        /// How parents are chosen: by "lexicase", which favours the best in each episode, or by "tournament". With several
        /// goals it is always by tournament.
        selection: Selection = Selection::Lexicase;
        /// The designs in a tournament.
        tournament: usize = 6, in 1..=1000;
        /// How many of the best pass to the next generation unchanged.
        elites: usize = 2, in 0..=1_000_000;
        /// The groups that breed apart, like so many restarts. They help where one group would settle too soon.
        islands: usize = 1, in 1..=1000;
    }
}

/// How many champions of past generations, and how many members of the last, go on to validation.
const FINALISTS: usize = 32;
/// One in so many of the first generation is the design to start from, or a child of it.
const SEEDED_ONE_IN: usize = 5;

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
}

impl HoldsTrees for Population {
    fn translate(&mut self, translate: Translate) -> Result<()> {
        let champions = self.champions.iter_mut().map(|(design, _)| design);
        self.designs.iter_mut().chain(champions).try_for_each(|design| design.translate(translate))
    }
}

struct Evolution {
    problem: Problem,
    settings: EvolutionSettings,
    sampling: SamplerSettings,
    variation: Variation,
    inherits: bool,
    /// The slots of each group that breeds apart.
    groups: Vec<Range<usize>>,
    now: Population,
}

impl Evolution {
    fn read(document: &mut Document, problem: Problem, inherits: bool) -> Result<Self> {
        suggest_defaults(document, &problem);
        let mut settings: EvolutionSettings = document.read("search")?;
        let sampling = SamplerSettings::read_for(document, &problem)?;
        let variation = Variation::read(document, &problem)?;
        if problem.scope.trees.is_empty() {
            document.rule_out("search.breeding", "no tree evolves")?;
            settings.breeding = Breeding::Homogeneous;
        }
        rule_out_unused(document, &settings, &sampling, &problem, inherits)?;

        let (size, agents) = (settings.population, problem.spec.agents);
        let fixed_programs = problem.fixed.team().programs.len();
        if fixed_programs > 1 && !problem.scope.trees.is_empty() && settings.breeding != Breeding::Heterogeneous {
            let fault = r#"the trees that stay fixed differ from agent to agent, so it must be "heterogeneous""#;
            return Err(document.error("search.breeding", fault));
        }
        let count = match settings.breeding {
            Breeding::Coevolutionary if size <= agents => {
                let message = format!("co-evolution needs at least {} here, one for each group", agents + 1);
                return Err(document.error("search.population", message));
            }
            Breeding::Coevolutionary => agents + 1,
            _ => settings.islands.min(size.div_ceil(20)),
        };
        let groups = (0..count).map(|group| size * group / count..size * (group + 1) / count).collect();
        let evolution = Self { problem, settings, sampling, variation, inherits, groups, now: Population::default() };
        evolution.limit_memory(document)?;
        Ok(evolution)
    }

    /// Refuses a first generation that would not fit in memory. [`Search::is_full`] watches the later ones.
    fn limit_memory(&self, document: &Document) -> Result<()> {
        const SAMPLE: usize = 8;
        let (key, size) = ("search.population", self.settings.population);
        let programs = if self.settings.breeding == Breeding::Homogeneous { 1 } else { self.problem.spec.agents };
        limit_episodes(document, key, size * self.sampling.episodes_each)?;
        limit_generation(document, key, "programs", size * programs, MOST_IN_A_GENERATION)?;
        let rng = &mut self.problem.rng("memory", [0, 0]);
        let random = (0..SAMPLE).map(|_| self.variation.random(1, rng).nodes()).sum::<usize>() / SAMPLE;
        let each = programs * random + self.problem.start.nodes() / SEEDED_ONE_IN;
        limit_generation(document, key, "nodes", size * each, MOST_NODES)
    }

    /// Fills every slot on all threads. `make` is given the group, the rank within it and the slot's own generator.
    fn fill(&self, make: impl Fn(usize, usize, &mut Rng) -> Design + Sync) -> Vec<Design> {
        let design = |slot: usize| {
            let group = self.groups.partition_point(|group| group.end <= slot);
            let mut rng = self.problem.rng("breeding", [self.now.generation, slot as u64]);
            make(group, slot - self.groups[group].start, &mut rng)
        };
        (0..self.settings.population).into_par_iter().with_min_len(16).map(design).collect()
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
        let parts = self.groups.iter().enumerate().flat_map(|(group, slots)| {
            let agent = if let Subpopulation::Part(agent) = self.subpopulation(group) { agent } else { 0 };
            self.now.designs[slots.clone()].iter().map(move |design| design.part(agent))
        });
        parts.collect()
    }

    fn offspring(&self) -> Vec<Design> {
        let EvolutionSettings { selection, tournament, .. } = self.settings;
        let Population { designs, costs, .. } = &self.now;
        let selector = |group: &Range<usize>| Selector::new(selection, tournament, &costs[group.clone()]);
        let selectors: Vec<Selector> = self.groups.par_iter().map(selector).collect();
        let ranked = |group: usize, rank: usize| &designs[self.groups[group].start + selectors[group].order[rank]];
        let (parents, partners) = (self.parents(), self.champion());

        self.fill(|group, rank, rng| {
            let (slots, selector, subpopulation) = (&self.groups[group], &selectors[group], self.subpopulation(group));
            let parent = |rng: &mut Rng| &parents[slots.start + selector.draw(rng)];
            let design = match subpopulation {
                _ if rank < self.elites(selector) => ranked(group, rank).clone(),
                // The best of the shared programs, which are the last group, migrates into the last slot.
                Subpopulation::Part(_) if rank + 1 == slots.len() => ranked(self.groups.len() - 1, 0).clone(),
                _ => self.variation.child(parent(rng), parent, rng),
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
}

/// Defaults that follow from the kind of problem.
fn suggest_defaults(document: &mut Document, problem: &Problem) {
    if problem.goals > 1 {
        // What is hard under one goal would skew the others.
        document.suggest("search.hard", 0.0);
    }
    if !problem.spec.has_programs() {
        // There are far fewer strategies than programs, and their episodes fill no lanes.
        document.suggest("search.population", 40);
        document.suggest("search.episodes_each", 8);
    } else if problem.spec.is_simulator() {
        document.suggest("trees.max_nodes", 20 + 10 * problem.scope.trees.len() as i64);
    }
}

/// Refuses settings that the others leave without effect.
fn rule_out_unused(
    document: &mut Document,
    settings: &EvolutionSettings,
    sampling: &SamplerSettings,
    problem: &Problem,
    inherits: bool,
) -> Result<()> {
    let by_lexicase = settings.selection == Selection::Lexicase;
    let rules: [(bool, &[&str], &str); 5] = [
        (!inherits, &["selection", "tournament", "elites"], "random search has no parents"),
        (by_lexicase && problem.goals == 1, &["tournament"], r#"search.selection is "lexicase""#),
        (by_lexicase && problem.goals > 1, &["selection"], "with several goals, selection is by tournament"),
        (settings.breeding == Breeding::Coevolutionary, &["islands"], "co-evolution has groups of its own"),
        (sampling.hard == 0.0, &["probes"], "search.hard is 0"),
    ];
    for (_, names, reason) in rules.into_iter().filter(|rule| rule.0) {
        names.iter().try_for_each(|name| document.rule_out(&format!("search.{name}"), reason))?;
    }
    Ok(())
}

impl Search for Evolution {
    fn ask(&self) -> Vec<Job> {
        let Population { generation, sampler, .. } = &self.now;
        let designs = if self.inherits && *generation > 0 { self.offspring() } else { self.initial_population() };
        let mut jobs = Job::for_each(designs, sampler.sample(&self.sampling, &self.problem, *generation));
        if *generation > 0 {
            jobs.extend(EpisodeSampler::probe(&self.sampling, &self.problem, *generation, self.champion()));
        }
        jobs
    }

    fn tell(&mut self, mut jobs: Vec<Job>, mut costs: Vec<Costs>) -> Option<Generation> {
        let size = self.settings.population;
        for (probe, costs) in jobs.drain(size..).zip(costs.drain(size..)) {
            self.now.sampler.learn(&self.sampling, &probe, &costs);
        }
        let designs: Vec<Design> = jobs.into_iter().map(|job| job.design).collect();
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
        finalists
    }

    fn state(&mut self) -> &mut dyn State {
        &mut self.now
    }
}
