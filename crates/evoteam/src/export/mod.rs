//! A design as source code with no dependencies, or as pseudocode.

mod algebra;
mod dialect;
mod listing;
mod strategy;
mod team;

use std::collections::HashSet;
use std::fmt;

use askama::Template;
use evoteam_core::program::{Team, Vocabulary};
use evoteam_core::trace::TurnRecord;
use evoteam_core::{Design, Error, Result};
use serde::Serialize;

use crate::Experiment;
pub use listing::Line;
use listing::{Names, Writer};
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
            (Some(team), _) if team.turns.is_empty() => Some("no turn was recorded: export with --turns 16"),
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
            let names = Names::new(dialect, &spec.vocabulary, &team.trees().collect::<Vec<_>>());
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

    /// Turns of test episodes. Those that take a new way through a program come first.
    fn recorded_turns(&self, design: &Design, team: &Team, most: usize) -> Result<Vec<TurnRecord>> {
        let (mut ways, mut new, mut repeated) = (HashSet::new(), Vec::new(), Vec::new());
        for episode in self.test_episodes().into_iter().take(if most == 0 { 0 } else { EPISODES }) {
            for turn in self
                .world()
                .trace(design, episode, &Default::default())?
                .frames
                .into_iter()
                .flat_map(|frame| frame.turns)
            {
                let is_new = ways.insert((team.index_of(turn.agent as usize), turn.output, turn.branches.clone()));
                let list = if is_new { &mut new } else { &mut repeated };
                list.extend((list.len() < most).then_some(turn));
            }
        }
        Ok(new.into_iter().chain(repeated).take(most).collect())
    }
}

/// One tree as pseudocode.
#[derive(Clone, Debug, Serialize)]
pub struct Listing {
    /// Its program's place in the team.
    pub program: usize,
    /// Its place in that program.
    pub output: usize,
    /// Such as `Agent0:`.
    pub label: String,
    /// Its statements.
    pub lines: Vec<Line>,
}

/// Each tree of a team as indented if/else pseudocode.
pub fn pseudocode(team: &Team, vocabulary: &Vocabulary) -> Vec<Listing> {
    let names = Names::new(&dialect::PSEUDOCODE, vocabulary, &team.trees().collect::<Vec<_>>());
    let listing = |(program, output): (usize, usize)| Listing {
        program,
        output,
        label: team.label(program, output, vocabulary) + ":",
        lines: Writer::body(&names, &team.programs[program][output]),
    };
    let outputs = vocabulary.outputs().len();
    (0..team.programs.len() * outputs).map(|tree| (tree / outputs, tree % outputs)).map(listing).collect()
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.label)?;
        self.lines.iter().try_for_each(|line| writeln!(f, "{}{}", "    ".repeat(line.indent + 1), line.text))
    }
}
