//! What is searched for, and its text.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::{Result, Source};
use crate::policy::Policy;
use crate::program::Team;
use crate::strategy::Strategy;
use crate::world::Spec;

/// The line between the team and the strategy in the text of a design that has both.
const DIVIDER: &str = "strategy:";

/// What a team does, and what its agents tell each other.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Design {
    /// The programs, in a world whose agents run any.
    pub team: Option<Team>,
    /// The table of messages, in a world that declares facts. None is as good as one without rows.
    pub strategy: Option<Strategy>,
    /// Tables of Q-values, in place of a team.
    pub policy: Option<Arc<Policy>>,
}

impl Design {
    /// Reads the parts that a world has a use for. Where that is both, the line `strategy:` stands between them.
    pub fn parse(source: &Source, spec: &Spec) -> Result<Self> {
        Self::parse_parts(&Self::split(source, spec), spec)
    }

    /// The team and the strategy in the text of a design, where it has them.
    pub fn split(source: &Source, spec: &Spec) -> [Option<Source>; 2] {
        let divider = source.text().lines().find(|line| line.trim().eq_ignore_ascii_case(DIVIDER));
        match (&spec.vocabulary, divider.map(|line| source.span_of(line))) {
            (None, _) => [None, Some(source.clone())],
            (Some(_), Some(line)) if spec.facts.is_some() => {
                [Some(source.only(0..line.start)), Some(source.only(line.end..source.text().len()))]
            }
            (Some(_), _) => [Some(source.clone()), None],
        }
    }

    /// Reads the texts of a team and a strategy. Without the second, a world with facts gets a strategy without rows.
    pub fn parse_parts([team, strategy]: &[Option<Source>; 2], spec: &Spec) -> Result<Self> {
        let team = team.as_ref().zip(spec.vocabulary.as_ref());
        let strategy = |facts| strategy.as_ref().map_or(Ok(Strategy::default()), |text| Strategy::parse(text, facts));
        Ok(Self {
            team: team.map(|(text, vocabulary)| Team::parse(text, vocabulary, spec.agents)).transpose()?,
            strategy: spec.facts.as_ref().map(strategy).transpose()?,
            policy: None,
        })
    }

    /// The contents of each part's file, with its extension.
    pub fn files(&self, spec: &Spec) -> Result<Vec<(&'static str, Vec<u8>)>> {
        match self.policy.as_ref().zip(spec.vocabulary.as_ref()) {
            Some((policy, vocabulary)) => Ok(vec![("policy", policy.to_bytes(vocabulary)?)]),
            None => Ok(self.texts(spec).into_iter().map(|(extension, text)| (extension, text.into())).collect()),
        }
    }

    fn texts(&self, spec: &Spec) -> Vec<(&'static str, String)> {
        let team = self.team.as_ref().zip(spec.vocabulary.as_ref());
        let strategy = self.strategy.as_ref().zip(spec.facts.as_ref());
        let team = team.map(|(team, vocabulary)| ("team", team.text(vocabulary)));
        team.into_iter().chain(strategy.map(|(strategy, facts)| ("strategy", strategy.text(facts)))).collect()
    }

    /// The text that [`parse`](Self::parse) reads. Of a policy it is only a summary.
    pub fn text(&self, spec: &Spec) -> String {
        if let Some((policy, vocabulary)) = self.policy.as_ref().zip(spec.vocabulary.as_ref()) {
            return policy.summary(vocabulary);
        }
        let parts: Vec<String> = self.texts(spec).into_iter().map(|(_, text)| text).collect();
        parts.join(&format!("\n{DIVIDER}\n"))
    }

    /// The text of each part's file, from the [text](Self::text) of a design.
    pub fn part_texts(text: &str) -> impl Iterator<Item = &str> {
        text.split("\nstrategy:\n")
    }

    /// The size of its largest program.
    pub fn nodes(&self) -> usize {
        self.team.as_ref().map_or(0, Team::nodes)
    }

    /// The rows of its strategy.
    pub fn rows(&self) -> usize {
        self.strategy.as_ref().map_or(0, |strategy| strategy.rows().len())
    }

    /// What searches keep small: the nodes of its largest program and the rows of its strategy.
    pub fn size(&self) -> usize {
        self.nodes() + self.rows()
    }

    /// The nodes of all of its programs, and its rows.
    pub fn parts(&self) -> usize {
        self.rows() + self.team.iter().flat_map(Team::trees).map(|tree| tree.len()).sum::<usize>()
    }

    /// The same, with all agents running the program of this one.
    pub fn part(&self, agent: usize) -> Self {
        let team = self.team.as_ref().map(|team| Team { programs: vec![team.program(agent).clone()] });
        Self { team, ..self.clone() }
    }

    /// `donor`, with every agent but this one running the program that it has in `self`.
    pub fn with_part(&self, agent: usize, donor: &Self, agents: usize) -> Self {
        let team = self.team.clone().zip(donor.team.as_ref()).map(|(team, donor)| {
            let mut team = team.spread(agents);
            team.programs[agent] = donor.program(agent).clone();
            team
        });
        Self { team, ..donor.clone() }
    }
}

impl From<Team> for Design {
    fn from(team: Team) -> Self {
        Self { team: Some(team), ..Self::default() }
    }
}

impl From<Strategy> for Design {
    fn from(strategy: Strategy) -> Self {
        Self { strategy: Some(strategy), ..Self::default() }
    }
}
