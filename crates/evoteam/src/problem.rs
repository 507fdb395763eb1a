//! Reads what a search may change, what it must keep, and what it starts from.

use std::sync::Arc;

use evoteam_core::error::unknown;
use evoteam_core::lanes::Vec2;
use evoteam_core::program::{Team, Tree, Vocabulary};
use evoteam_core::settings::Document;
use evoteam_core::strategy::Strategy;
use evoteam_core::{Design, Error, Result, Scope, Source, Spec};
use evoteam_search::{Method, Parts, Problem, Start};

use crate::designs::{self, DesignSource};

/// Reads `search.team`, `search.strategy`, `search.evolve` and `search.roles`, where the world has a use for them.
pub(crate) fn read(
    document: &mut Document,
    spec: Arc<Spec>,
    method: &Method,
    goals: usize,
    seed: u64,
) -> Result<Problem> {
    let mut take = |is_used: bool, name, note| match is_used {
        true => document.take("search", name, note, String::new(), |_| None),
        false => Ok(String::new()),
    };
    let team_note = &[" A team to start from, and whose fixed trees stay: a file, a run folder or a baseline."];
    let team_name = take(spec.has_programs(), "team", team_note)?;
    let strategy_note = &[" A strategy to start from, and whose fixed rows stay: a file, a run folder or a baseline."];
    let strategy_name = take(spec.has_facts(), "strategy", strategy_note)?;
    let scope = read_scope(document, &spec, method)?;

    let mut start = Start::default();
    if method.varies == Parts::Tables {
        for key in ["search.team", "search.strategy", "search.roles"] {
            document.rule_out(key, &format!("{} learns tables from nothing", method.name))?;
        }
        return Ok(Problem { spec, goals, seed, start, scope, fixed: Design::default() });
    }
    let vocabulary = &spec.vocabulary;
    if !team_name.is_empty() {
        start = read_team(document, &team_name, &spec, &with_blanks(vocabulary, &scope))?;
    }
    if !strategy_name.is_empty() {
        start.strategy = Some(read_strategy(document, &strategy_name, &spec)?);
    }
    let fixed = fixed_parts(document, &start, &scope, &spec)?;
    // A team that gives only the fixed trees is nothing to start from.
    if let Some(team) = &start.team {
        let is_blank = |&output: &usize| team.programs.iter().all(|trees| trees[output] == blank(vocabulary, output));
        if !scope.trees.is_empty() && scope.trees.iter().all(is_blank) && has_fixed_trees(&scope, vocabulary) {
            start.team = None;
        }
    }
    Ok(Problem { spec, goals, seed, start, scope, fixed })
}

fn read_scope(document: &mut Document, spec: &Spec, method: &Method) -> Result<Scope> {
    let parts = if method.varies == Parts::Both && spec.has_programs() && spec.has_facts() {
        let note = &[r#" What evolves: "both", only the "team" or only the "strategy"."#];
        document.take("search", "evolve", note, Parts::Both, |_| None)?
    } else {
        method.varies
    };
    let roles = read_roles(document, spec)?;
    let evolves = |role: &str| roles.is_empty() || roles.iter().any(|named| named.eq_ignore_ascii_case(role));

    let mut scope = Scope { trees: Vec::new(), facts: Vec::new() };
    let Spec { vocabulary, facts, .. } = spec;
    if matches!(parts, Parts::Both | Parts::Team) {
        scope.trees = vocabulary.evolving();
        scope.trees.retain(|&output| evolves(&vocabulary.outputs()[output].role));
    }
    if matches!(parts, Parts::Both | Parts::Strategy) {
        scope.facts.extend((0..facts.facts.len()).filter(|&fact| evolves(&facts.producer(fact).name)));
    }
    if !roles.is_empty() && scope.trees.is_empty() && scope.facts.is_empty() && parts != Parts::Tables {
        return Err(document.error("search.roles", "these roles have no tree and no fact that this search can change"));
    }
    Ok(scope)
}

fn read_roles(document: &mut Document, spec: &Spec) -> Result<Vec<String>> {
    let acting = spec.vocabulary.outputs().iter().map(|output| output.role.as_str());
    let speaking = spec.facts.roles.iter().map(|role| role.name.as_str());
    let known: indexmap::IndexSet<&str> = acting.chain(speaking).collect();
    if known.contains("") {
        return Ok(Vec::new());
    }
    let note =
        &[" The roles whose trees and rows evolve; empty for all. The others keep those of `team` and `strategy`."];
    document.take("search", "roles", note, Vec::new(), |roles: &Vec<String>| {
        let is_unknown = |role: &&String| !known.iter().any(|known| known.eq_ignore_ascii_case(role));
        roles.iter().find(is_unknown).map(|role| unknown("role", role, &known))
    })
}

/// What stands in for a tree that is to evolve, where a team file leaves it out.
fn blank(vocabulary: &Vocabulary, output: usize) -> Tree {
    Tree::new(&[vocabulary.literal(vocabulary.outputs()[output].gives, Vec2::default())])
}

/// The vocabulary in which a team file may leave out the trees that evolve, if there are others.
fn with_blanks(vocabulary: &Vocabulary, scope: &Scope) -> Vocabulary {
    let mut lenient = vocabulary.clone();
    for &output in scope.trees.iter().filter(|_| has_fixed_trees(scope, vocabulary)) {
        if vocabulary.fallback(output).is_none() {
            lenient.set_fallback(output, blank(vocabulary, output), true);
        }
    }
    lenient
}

fn has_fixed_trees(scope: &Scope, vocabulary: &Vocabulary) -> bool {
    scope.trees.len() < vocabulary.outputs().len()
}

/// The baseline that a setting names, or else the texts of its files, of which the run keeps copies.
fn open(document: &mut Document, key: &str, name: &str, spec: &Spec) -> Result<(Design, Vec<Source>)> {
    let in_setting = |error: Error| document.error(key, error);
    match designs::locate(name, &document.path(key, name), spec).map_err(in_setting)? {
        DesignSource::Baseline(design) => Ok((design, Vec::new())),
        DesignSource::Files(paths) if paths[0] == paths[0].with_extension("policy") => {
            Err(document.error(key, "a search cannot start from a table of Q-values"))
        }
        DesignSource::Files(paths) => {
            let sources =
                paths.iter().map(|path| Source::read(path).map_err(in_setting)).collect::<Result<Vec<_>>>()?;
            sources.iter().for_each(|source| document.attach(key, source));
            Ok((Design::default(), sources))
        }
    }
}

/// The team that `search.team` names, with its strategy if it comes with one.
fn read_team(document: &mut Document, name: &str, spec: &Spec, vocabulary: &Vocabulary) -> Result<Start> {
    let (baseline, sources) = open(document, "search.team", name, spec)?;
    if !sources.is_empty() {
        let [team, strategy] = designs::parts(&sources, spec);
        return Ok(Start {
            team: team.map(|text| Team::parse(&text, vocabulary, spec.agents)).transpose()?,
            strategy: strategy.map(|text| Strategy::parse(&text, &spec.facts)).transpose()?,
        });
    }
    let team = baseline.required_team().ok().cloned();
    match document.is_current("search.team") {
        // Version 1 took only the team of a baseline.
        false => Ok(Start { team, strategy: None }),
        true if team.is_none() => Err(document.error("search.team", "that baseline is a strategy alone")),
        true => Ok(Start { team, strategy: spec.has_facts().then_some(baseline.strategy) }),
    }
}

fn read_strategy(document: &mut Document, name: &str, spec: &Spec) -> Result<Strategy> {
    let (baseline, sources) = open(document, "search.strategy", name, spec)?;
    match sources.first() {
        Some(first) => Strategy::parse(designs::parts(&sources, spec)[1].as_ref().unwrap_or(first), &spec.facts),
        None => Ok(baseline.strategy),
    }
}

/// The design from which all that lies outside the scope is taken. What cannot come from anywhere is refused.
fn fixed_parts(document: &Document, start: &Start, scope: &Scope, spec: &Spec) -> Result<Design> {
    let Spec { vocabulary, facts, .. } = spec;
    let mut fixed = Design::default();
    if has_fixed_trees(scope, vocabulary) {
        let fallback = |output: usize| match vocabulary.fallback(output) {
            _ if scope.trees.contains(&output) => Ok(blank(vocabulary, output)),
            Some(tree) => Ok(tree.clone()),
            None if scope.trees.is_empty() => {
                Err(document.error("search.team", "only the strategy evolves: name a team"))
            }
            None => {
                let fault = format!("name a team that has the tree `{}`", vocabulary.outputs()[output].name);
                Err(document.error("search.team", format!("{fault}, since that does not evolve")))
            }
        };
        fixed = Design::from(match &start.team {
            Some(team) => team.clone(),
            None => Team { programs: vec![(0..vocabulary.outputs().len()).map(fallback).collect::<Result<_>>()?] },
        });
    }
    if scope.facts.len() < facts.facts.len() {
        let is_asked_for = document.setting("search.evolve").is_some_and(|setting| setting.is_changed());
        if start.strategy.is_none() && is_asked_for && scope.facts.is_empty() {
            return Err(document.error("search.strategy", "only the team evolves: name a strategy"));
        }
        fixed.strategy = start.strategy.clone().unwrap_or_else(|| facts.silence());
    }
    Ok(fixed)
}

/// The whole design that a search starts from, if it was given any part that varies.
pub(crate) fn start_design(Problem { spec, start, fixed, scope, .. }: &Problem) -> Option<Design> {
    let is_given =
        start.team.is_some() && !scope.trees.is_empty() || start.strategy.is_some() && !scope.facts.is_empty();
    let team = start.team.clone().unwrap_or_else(|| fixed.team().clone());
    let is_whole = team.is_empty() != spec.has_programs();
    (is_given && is_whole).then(|| Design::new(team, start.strategy.clone().unwrap_or_default()))
}
