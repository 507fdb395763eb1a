//! The settings of generational evolution, and how they depend on each other.

use evoteam_core::settings::Document;
use evoteam_core::{Result, settings};
use serde::{Deserialize, Serialize};

use crate::Problem;
use crate::sampler::SamplerSettings;
use crate::selection::Selection;

/// The most that `search.growth` multiplies a generation's designs and episodes by.
const MOST_GROWTH: u64 = 8;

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
        /// The share of children whose mother comes from an archive of the best design of each size. 0 keeps no archive.
        archive: f64 = 0.2, in 0.0..=1.0;
        /// The share of children that run all of a generation's episodes. The others are dropped after a quarter of them.
        survivors: f64 = 1.0, in 0.01..=1.0;
        /// After every so many generations, `population` and `episodes_each` have each grown by their first value, up to
        /// eight times that. 0 keeps them as they are.
        growth: u64 = 0;
        /// The search starts afresh after this many generations without a clear gain, and ends when `restarts` fresh starts
        /// in a row have brought none. 0 never starts afresh.
        patience: u64 = 0;
        /// How many fresh starts in a row may be in vain.
        restarts: usize = 3;
    }
}

impl EvolutionSettings {
    /// Reads them and the sampler's. Those that the others leave without effect are refused, or else switched off.
    pub fn read(document: &mut Document, problem: &Problem, inherits: bool) -> Result<(Self, SamplerSettings)> {
        suggest_defaults(document, problem);
        let mut settings: Self = document.read("search")?;
        let sampling = SamplerSettings::read_for(document, problem)?;
        if problem.scope.trees.is_empty() {
            document.rule_out("search.breeding", "no tree evolves")?;
            settings.breeding = Breeding::Homogeneous;
        }
        rule_out_unused(document, &settings, &sampling, problem, inherits)?;

        let without_one_ranking = [
            (!inherits, "random search has no parents"),
            (problem.goals > 1, "there are several goals"),
            (problem.scope.trees.is_empty(), "no tree evolves"),
            (settings.breeding == Breeding::Coevolutionary, "co-evolution scores parts of teams"),
        ];
        if let Some((_, reason)) = without_one_ranking.into_iter().find(|rule| rule.0) {
            ["search.archive", "search.survivors"].iter().try_for_each(|key| document.rule_out(key, reason))?;
            settings.archive = 0.0;
            settings.survivors = 1.0;
        }
        if settings.archive == 0.0 {
            document.rule_out("search.patience", "there is no archive to tell a gain by")?;
            settings.patience = 0;
        }
        if settings.patience == 0 {
            document.rule_out("search.restarts", "search.patience is 0")?;
        }
        Ok((settings, sampling))
    }

    /// What a number that starts at `first` has grown to by a generation.
    pub fn grown(&self, first: usize, generation: u64) -> usize {
        let added = (first as u64).saturating_mul(generation).checked_div(self.growth).unwrap_or(0);
        first + added.min((MOST_GROWTH - 1) * first as u64) as usize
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
        let base = if document.is_current("trees.max_nodes") { 30 } else { 20 };
        document.suggest("trees.max_nodes", base + 10 * problem.scope.trees.len() as i64);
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
