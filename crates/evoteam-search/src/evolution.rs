//! Generational evolution: Iba's genetic programming, and all that is built on it.

use std::borrow::Cow;
use std::ops::Range;

use evoteam_core::luck::Rng;
use evoteam_core::settings::Document;
use evoteam_core::{Design, Job, Result, settings};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::contract::MOST_IN_A_GENERATION;
use crate::designer::Designer;
use crate::selection::{self, Selection, Selector};
use crate::syllabus::{Syllabus, SyllabusSettings};
use crate::{Costs, Generation, Method, Problem, Search, State};

/// Its line in the registry.
pub const EVOLUTION: Method = Method {
    name: "evolution",
    about: "Generational evolution of teams, strategies or both, under one goal or several",
    generations: 100,
    build: |document, problem| Ok(Evolution::read(document, problem, true)?.into()),
};

/// The control that shows what selection is worth.
pub const RANDOM: Method = Method {
    name: "random",
    about: "Random search: every generation is drawn afresh, and the best of each is kept",
    generations: 100,
    build: |document, problem| Ok(Evolution::read(document, problem, false)?.into()),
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

/// What a group breeds.
#[derive(Clone, Copy)]
enum Stock {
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
    champions: Vec<(Design, f64)>,
    syllabus: Syllabus,
}

struct Evolution {
    problem: Problem,
    settings: EvolutionSettings,
    syllabus: SyllabusSettings,
    designer: Designer,
    inherits: bool,
    /// The slots of each group that breeds apart.
    groups: Vec<Range<usize>>,
    now: Population,
}

impl Evolution {
    fn read(document: &mut Document, problem: Problem, inherits: bool) -> Result<Self> {
        if problem.spec.vocabulary.is_none() {
            // There are far fewer strategies than programs, and their episodes fill no lanes.
            document.suggest("search.population", 40);
            document.suggest("search.episodes_each", 8);
        }
        if problem.goals > 1 {
            // What is hard under one goal would skew the others.
            document.suggest("search.hard", 0.0);
        }
        let mut settings: EvolutionSettings = document.read("search")?;
        let syllabus = SyllabusSettings::read_for(document, &problem)?;
        let designer = Designer::read(document, &problem)?;
        if !designer.varies_teams() {
            settings.breeding = Breeding::Homogeneous;
        }
        let (size, agents) = (settings.population, problem.spec.agents);
        let programs = if settings.breeding == Breeding::Homogeneous { 1 } else { agents };
        if size * syllabus.episodes_each.max(programs) > MOST_IN_A_GENERATION {
            let each = format!("{} episodes and {programs} programs each", syllabus.episodes_each);
            let message = format!("with {each}, a generation passes the limit of {MOST_IN_A_GENERATION} of either");
            return Err(document.error("search.population", message));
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
        Ok(Self { problem, settings, syllabus, designer, inherits, groups, now: Population::default() })
    }

    /// Fills every slot on all threads. `make` is given the group, the place within it and the slot's own generator.
    fn fill(&self, make: impl Fn(usize, usize, &mut Rng) -> Design + Sync) -> Vec<Design> {
        let design = |slot: usize| {
            let group = self.groups.partition_point(|group| group.end <= slot);
            let mut rng = self.problem.rng("breeding", [self.now.generation, slot as u64]);
            make(group, slot - self.groups[group].start, &mut rng)
        };
        (0..self.settings.population).into_par_iter().with_min_len(16).map(design).collect()
    }

    /// Random designs. A design to start from takes the first slot of each group, and its children a fifth of the rest.
    fn founders(&self) -> Vec<Design> {
        self.fill(|group, place, rng| {
            let programs = match self.stock(group) {
                Stock::Shared => 1,
                Stock::Teams | Stock::Part(_) => self.problem.spec.agents,
            };
            let stranger = self.designer.random(programs, rng);
            match (place % 5 == 0).then(|| self.designer.seeded(programs, rng)).flatten() {
                Some(start) if place == 0 => start,
                Some(start) => self.designer.child(&start, |_| &stranger, rng),
                None => stranger,
            }
        })
    }

    fn stock(&self, group: usize) -> Stock {
        match self.settings.breeding {
            Breeding::Heterogeneous => Stock::Teams,
            Breeding::Coevolutionary if group < self.problem.spec.agents => Stock::Part(group),
            Breeding::Coevolutionary | Breeding::Homogeneous => Stock::Shared,
        }
    }

    /// Each member as a parent. In co-evolution that is only the program that its group breeds.
    fn parents(&self) -> Cow<'_, [Design]> {
        if self.settings.breeding != Breeding::Coevolutionary {
            return Cow::Borrowed(&self.now.designs);
        }
        let parts = self.groups.iter().enumerate().flat_map(|(group, slots)| {
            let agent = if let Stock::Part(agent) = self.stock(group) { agent } else { 0 };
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

        self.fill(|group, place, rng| {
            let (slots, selector, stock) = (&self.groups[group], &selectors[group], self.stock(group));
            let parent = |rng: &mut Rng| &parents[slots.start + selector.draw(rng)];
            let design = match stock {
                _ if place < self.elites(selector) => ranked(group, place).clone(),
                // The best of the shared programs, which are the last group, migrates into the last slot.
                Stock::Part(_) if place + 1 == slots.len() => ranked(self.groups.len() - 1, 0).clone(),
                _ => self.designer.child(parent(rng), parent, rng),
            };
            match stock {
                Stock::Part(agent) => partners.with_part(agent, &design, self.problem.spec.agents),
                Stock::Shared | Stock::Teams => design,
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
        &self.now.designs[costs.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(member, _)| member)]
    }
}

impl Search for Evolution {
    fn ask(&self) -> Vec<Job> {
        let Population { generation, syllabus, .. } = &self.now;
        let designs = if self.inherits && *generation > 0 { self.offspring() } else { self.founders() };
        let mut jobs = Job::for_each(designs, syllabus.lesson(&self.syllabus, &self.problem, *generation));
        if *generation > 0 {
            jobs.extend(Syllabus::probe(&self.syllabus, &self.problem, *generation, self.champion()));
        }
        jobs
    }

    fn tell(&mut self, mut jobs: Vec<Job>, mut costs: Vec<Costs>) -> Option<Generation> {
        let size = self.settings.population;
        for (probe, costs) in jobs.drain(size..).zip(costs.drain(size..)) {
            self.now.syllabus.learn(&self.syllabus, &probe, &costs);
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
            champions.sort_by(|a, b| a.1.total_cmp(&b.1));
        }
        champions.truncate(FINALISTS);
        Some(summary)
    }

    fn finalists(&self) -> Vec<Design> {
        let Population { designs, costs, champions, .. } = &self.now;
        let mut finalists: Vec<Design> = champions.iter().map(|(design, _)| design.clone()).collect();
        let wanted = finalists.len() + FINALISTS * self.problem.goals;
        for member in if costs.is_empty() { Vec::new() } else { selection::order(costs) } {
            if finalists.len() < wanted && !finalists.contains(&designs[member]) {
                // The two sorts take turns, so that a short validation sees the likeliest of both.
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
