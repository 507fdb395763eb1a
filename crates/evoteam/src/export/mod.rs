//! A design as source code with no dependencies.

mod body;
mod decision;
mod dialect;
mod names;
mod operations;
mod program;
mod self_test;
mod strategy;
mod team;

use std::collections::HashSet;

use askama::Template;
use evoteam_core::program::Team;
use evoteam_core::trace::TurnRecord;
use evoteam_core::{Design, Error, Result};

use crate::Experiment;
use names::Names;
use strategy::{Recipients, StrategyParts};
use team::TeamParts;

/// The episodes from which turns are taken for the self-test.
const EPISODES: usize = 8;
/// The most blocks around a line. Python's limit is 100.
const DEEPEST: usize = 90;

/// A language to export to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    /// C99, without allocation.
    C,
    /// Rust, for `no_std` too.
    Rust,
    /// Python, with the standard library alone.
    Python,
}

struct Parts {
    /// The design's own text, safe for line comments.
    text: Vec<String>,
    team: Option<TeamParts>,
    strategy: Option<StrategyParts>,
}

impl Parts {
    /// A C include guard that differs between designs, so that a second design is never skipped silently.
    fn guard(&self) -> String {
        format!("EVOTEAM_{:08X}", crc32fast::hash(self.text.concat().as_bytes()))
    }

    /// Why the self-test must fail, if a part of the design has nothing to be compared with.
    fn untested(&self) -> Option<&'static str> {
        match (&self.team, &self.strategy) {
            (Some(team), _) if team.cases.is_empty() => Some("no turn was recorded: export with --turns 16"),
            (None, Some(strategy)) if strategy.decisions.is_empty() => Some("no agent of this world can hear a fact"),
            _ => None,
        }
    }
}

#[derive(Template)]
#[template(path = "export/design.c.jinja", escape = "none")]
struct CFile<'a>(&'a Parts);

#[derive(Template)]
#[template(path = "export/design.rs.jinja", escape = "none")]
struct RustFile<'a>(&'a Parts);

#[derive(Template)]
#[template(path = "export/design.py.jinja", escape = "none")]
struct PythonFile<'a>(&'a Parts);

impl Experiment {
    /// One source file that does what a design does. Its self-test replays up to `turns` turns of the engine.
    pub fn export(&self, design: &Design, language: Language, turns: usize) -> Result<String> {
        if design.policy().is_some() {
            return Err(Error::Input("a table of Q-values cannot be exported; teams and strategies can".to_owned()));
        }
        let spec = self.spec();
        let dialect = match language {
            Language::C => &dialect::C,
            Language::Rust => &dialect::RUST,
            Language::Python => &dialect::PYTHON,
        };
        let design = design.simplified(spec);
        let team = spec.has_programs().then(|| {
            let team = design.required_team()?;
            let names = Names::new(dialect, &spec.vocabulary, team);
            Ok(TeamParts::new(team, &names, &self.recorded_turns(&design, team, turns)?, spec.steering_radius))
        });
        let parts = Parts {
            text: design.text(spec).lines().map(dialect::comment).collect(),
            team: team.transpose()?,
            strategy: spec.has_facts().then(|| StrategyParts::new(&design.strategy, &spec.facts)),
        };
        if parts.team.as_ref().is_some_and(|team| team.depth > DEEPEST) {
            return Err(Error::Input(format!("tests are nested more than {DEEPEST} deep, which compilers refuse")));
        }
        let text = match language {
            Language::C => CFile(&parts).render(),
            Language::Rust => RustFile(&parts).render(),
            Language::Python => PythonFile(&parts).render(),
        };
        text.map(|text| text + "\n").map_err(|cause| Error::Failure(format!("cannot write the code: {cause}")))
    }

    /// How many turns a self-test replays, unless another number is asked for.
    pub fn usual_turns(&self) -> usize {
        if self.spec().is_external() { 0 } else { 16 }
    }

    /// Turns of test episodes: single ones, or in a simulator all those of an agent's step. Those that take a new way
    /// through a program come first, and the rest are spread evenly, so that they have things in their memory.
    fn recorded_turns(&self, design: &Design, team: &Team, most: usize) -> Result<Vec<Vec<TurnRecord>>> {
        let (mut ways, mut new, mut repeated) = (HashSet::new(), Vec::new(), Vec::new());
        let is_one_step = |a: &TurnRecord, b: &TurnRecord| a.decoded.is_some() && a.agent == b.agent;
        for episode in self.test_episodes().into_iter().take(if most == 0 { 0 } else { EPISODES }) {
            let frames = self.world().trace(design, episode, &Default::default())?.frames;
            let mut known = Vec::new();
            for turns in frames.iter().flat_map(|frame| frame.turns.chunk_by(is_one_step)) {
                let way = |turn: &TurnRecord| (team.index_of(turn.agent as usize), turn.output, turn.branches.clone());
                if turns.iter().filter(|turn| ways.insert(way(turn))).count() == 0 {
                    known.push(turns);
                } else if new.len() < most {
                    new.push(turns.to_vec());
                }
            }
            repeated.extend(evenly(&known, most).map(|turns| turns.to_vec()));
        }
        new.extend(evenly(&repeated, most - new.len()).cloned());
        Ok(new)
    }
}

/// At most so many items, at equal distances.
fn evenly<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    let count = most.min(items.len());
    (0..count).map(move |index| &items[(2 * index + 1) * items.len() / (2 * count)])
}
