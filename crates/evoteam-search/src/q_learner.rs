//! The learners: Q-learning, with one table that has a fixed key, and QGP, with many whose keys evolve.

use std::sync::Arc;

use evoteam_core::luck::Rng;
use evoteam_core::player::Keys;
use evoteam_core::policy::{Keying, Module, Policy, QTable};
use evoteam_core::program::{Semantics, Subject, Team, Tree, Type, Vocabulary};
use evoteam_core::settings::Document;
use evoteam_core::{Cost, Design, Metrics, Result, World, settings};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::q_learning::UpdateRule;
use crate::trees::Breeder;
use crate::{
    Engine, Generation, HoldsTrees, Learner, Method, Parts, Problem, State, Translate, ranked, selection, version1,
};

/// Its line in the registry.
pub const Q_LEARNING: Method = Method {
    name: "q-learning",
    about: "Tabular Q-learning, plain or modular, as a rival to evolution (Iba 19.4)",
    family: "learner",
    varies: Parts::Tables,
    generations: 100,
    build: |document, problem| Ok(Engine::Learner(Box::new(QLearner::read(document, problem, false)?))),
    upgrade: version1::upgrade::<version1::QLearner>,
};

/// Its line in the registry.
pub const QGP: Method = Method {
    name: "qgp",
    about: "Q-learning whose states are computed by evolving trees (Iba 19.6.2)",
    build: |document, problem| Ok(Engine::Learner(Box::new(QLearner::read(document, problem, true)?))),
    ..Q_LEARNING
};

/// What an agent knows of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StateKind {
    /// The nearest.
    Small,
    /// All of them, and its own number.
    Large,
    /// Each in a module of its own.
    Modular,
}

/// Whether agents learn together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tables {
    /// One table for all.
    Shared,
    /// Each agent has a table of its own.
    Separate,
}

settings! {
    /// What can be set in both learners.
    pub struct LearnerSettings {
        /// The trials in a generation. One trial costs as much as one design in one episode.
        population: usize = 2000, in 1..=1_000_000;
        /// Whether agents have one "shared" table, or "separate" ones.
        tables: Tables = Tables::Shared;
        /// Learning stops once the tables need this many megabytes.
        memory: usize = 512, in 1..=65_536;
    }
}

settings! {
    /// What can be set in QGP alone.
    pub struct QgpSettings {
        /// The individuals, each with its own trees and table. They share a generation's trials.
        individuals: usize = 40, in 2..=100_000;
        /// The trees whose values make up a state.
        key_trees: usize = 2, in 1..=16;
        /// The individuals in a tournament.
        tournament: usize = 6, in 1..=1000;
    }
}

/// About how many trials run between two looks at the limits and at Ctrl-C.
const TRIALS_AT_ONCE: usize = 100;
/// How many of the most rewarded individuals go on to validation.
const FINALISTS: usize = 32;

#[derive(Clone, Serialize, Deserialize)]
struct Individual {
    policy: Arc<Policy>,
    /// What it has earned in this generation.
    reward: f64,
}

#[derive(Default, Serialize, Deserialize)]
struct LearnerState {
    generation: u64,
    individuals: Vec<Individual>,
    /// The cost of each trial of this generation.
    costs: Vec<Cost>,
}

impl HoldsTrees for LearnerState {
    fn translate(&mut self, translate: Translate) -> Result<()> {
        self.individuals.iter_mut().try_for_each(|it| Arc::make_mut(&mut it.policy).translate(translate))
    }
}

struct QLearner {
    problem: Problem,
    vocabulary: Vocabulary,
    settings: LearnerSettings,
    rule: UpdateRule,
    /// For QGP: how keys are bred, and the size of a tournament.
    breeding: Option<(Breeder, usize)>,
    /// The trials of each individual in a generation.
    trials: usize,
    now: LearnerState,
}

impl QLearner {
    fn read(document: &mut Document, problem: Problem, evolves: bool) -> Result<Self> {
        if problem.spec.steering_radius.is_none() || problem.goals > 1 {
            return Err(document.error("search.method", "it needs one goal, and agents that steer by one vector"));
        }
        let vocabulary = problem.spec.vocabulary.clone();
        let (settings, rule): (LearnerSettings, UpdateRule) = (document.read("search")?, document.read("search")?);
        let individual = |keying: Keying, modules: Vec<Vec<Tree>>| {
            let modules = modules.into_iter().map(|trees| Module { trees, table: QTable::default() }).collect();
            Individual { policy: Arc::new(Policy { keying, modules }), reward: 0.0 }
        };
        let agent = settings.tables == Tables::Separate;
        let (individuals, breeding) = if evolves {
            let own: QgpSettings = document.read("search")?;
            let quiet = vocabulary.reweighted(|it| if it.communicates() { 0.0 } else { it.weight });
            let breeder = Breeder::read(document, &quiet, &[0], None)?;
            let initial = |slot: usize| {
                let team = breeder.random(own.key_trees, &mut problem.rng("breeding", [0, slot as u64]));
                individual(Keying { agent, last_move: false, reach: 9 }, vec![team.programs.concat()])
            };
            ((0..own.individuals).map(initial).collect(), Some((breeder, own.tournament)))
        } else {
            let note = &[
                r#" A state is the agent's own sensors, its last move, and the nearest other agent ("small"), all others and"#,
                r#" its own number ("large"), or in each of several tables one other agent ("modular")."#,
            ];
            let kind = document.take("search", "state", note, StateKind::Small, |_| None)?;
            let is_numbered = vocabulary.primitives().iter().any(|it| it.subject == Subject::NumberedAgent);
            if kind == StateKind::Small && is_numbered && document.is_current("search.state") {
                let fault = r#""small" needs the nearest agent, and programs name agents by number here"#;
                return Err(document.error("search.state", format!(r#"{fault}; take "large" or "modular""#)));
            }
            let keying = Keying { agent: agent || kind == StateKind::Large, last_move: true, reach: i16::MAX as u16 };
            (vec![individual(keying, states(kind, &vocabulary))], None)
        };
        let trials = settings.population.div_ceil(individuals.len());
        Ok(Self {
            problem,
            vocabulary,
            settings,
            rule,
            breeding,
            trials,
            now: LearnerState { individuals, ..LearnerState::default() },
        })
    }

    /// The trials of this generation that each individual runs next.
    fn next_trials(&self) -> std::ops::Range<usize> {
        let individuals = self.now.individuals.len();
        let done = self.now.costs.len() / individuals % self.trials;
        done..self.trials.min(done + TRIALS_AT_ONCE.div_ceil(individuals))
    }

    /// The individuals' indices, the most rewarded first.
    fn ranking(&self) -> Vec<usize> {
        ranked(&self.now.individuals.iter().map(|individual| -individual.reward).collect::<Vec<_>>())
    }

    /// The next generation. The better half stay, and go on learning. Each child starts with its mother's Q-values.
    fn offspring(&self, breeder: &Breeder, tournament: usize) -> Vec<Individual> {
        let individuals = &self.now.individuals;
        let ranking = self.ranking();
        let as_team = |individual: &Individual| Team {
            programs: individual.policy.modules[0].trees.chunks(1).map(Vec::from).collect(),
        };
        let teams: Vec<Team> = individuals.iter().map(as_team).collect();
        let draw = |rng: &mut Rng| ranking[selection::tournament(tournament, individuals.len(), rng)];
        let policy = |slot: usize| {
            if slot < individuals.len() / 2 {
                return individuals[ranking[slot]].policy.clone();
            }
            let rng = &mut self.problem.rng("breeding", [self.now.generation, slot as u64]);
            let mother = draw(rng);
            let mut child = Policy::clone(&individuals[mother].policy);
            child.modules[0].trees = breeder.child(&teams[mother], |rng| &teams[draw(rng)], rng).programs.concat();
            Arc::new(child)
        };
        (0..individuals.len()).into_par_iter().map(|slot| Individual { policy: policy(slot), reward: 0.0 }).collect()
    }
}

/// The trees of each module's state, for plain Q-learning.
fn states(kind: StateKind, vocabulary: &Vocabulary) -> Vec<Vec<Tree>> {
    let sensors = |wanted: [Subject; 2]| -> Vec<Tree> {
        let all = (0..).zip(vocabulary.primitives()).filter(|(_, it)| matches!(it.semantics, Semantics::Sense(_)));
        let chosen = all.filter(|(_, it)| it.weight > 0.0 && it.gives == Type::Vector && wanted.contains(&it.subject));
        chosen.map(|(symbol, _)| Tree::new(&[vocabulary.node(symbol)])).collect()
    };
    let own = sensors([Subject::Itself, Subject::Heard]);
    let others = sensors([Subject::Neighbour, Subject::NumberedAgent]);
    match kind {
        StateKind::Modular if !others.is_empty() => others.chunks(1).map(|other| [&own, other].concat()).collect(),
        StateKind::Large => vec![[own, others].concat()],
        _ => vec![own.into_iter().chain(others.into_iter().take(1)).collect()],
    }
}

impl Learner for QLearner {
    fn plan(&self) -> Option<u64> {
        let bytes: usize = self.now.individuals.iter().map(|individual| individual.policy.bytes()).sum();
        (bytes >> 20 < self.settings.memory).then(|| (self.next_trials().len() * self.now.individuals.len()) as u64)
    }

    fn learn(&mut self, world: &dyn World, costs: &mut dyn FnMut(&Metrics) -> Vec<Cost>) -> Result<Option<Generation>> {
        let trials = self.next_trials();
        if trials.start == 0 && !self.now.costs.is_empty() {
            (self.now.generation, self.now.costs) = (self.now.generation + 1, Vec::new());
            if let Some((breeder, tournament)) = &self.breeding {
                self.now.individuals = self.offspring(breeder, *tournament);
            }
        }
        let round = self.now.generation * self.trials as u64;
        let episodes: Vec<_> = trials.clone().map(|trial| self.problem.episodes(round + trial as u64, 1)[0]).collect();
        let train = |(slot, individual): (usize, &mut Individual)| {
            let mut rng = self.problem.rng("trials", [round + trials.start as u64, slot as u64]);
            let mut keys = Keys::new(&individual.policy, &self.vocabulary);
            let policy = Arc::make_mut(&mut individual.policy);
            let mut table = Metrics::new(0, world.spec().metrics.len());
            for &episode in &episodes {
                let (metrics, reward) = self.rule.trial(policy, &mut keys, world, episode, &mut rng)?;
                table.append(&metrics);
                individual.reward += reward;
            }
            Ok(table)
        };
        let tables: Vec<Metrics> = self.now.individuals.par_iter_mut().enumerate().map(train).collect::<Result<_>>()?;
        self.now.costs.extend(tables.iter().flat_map(costs));
        let best = (trials.end == self.trials).then(|| self.finalists().swap_remove(0));
        Ok(best.map(|best| Generation::of(self.now.costs.iter().map(|&cost| (&best, cost)))))
    }

    fn finalists(&self) -> Vec<Design> {
        let design = |individual: usize| Design::from(self.now.individuals[individual].policy.clone());
        self.ranking().into_iter().map(design).take(if self.now.costs.is_empty() { 0 } else { FINALISTS }).collect()
    }

    fn state(&mut self) -> &mut dyn State {
        &mut self.now
    }
}
