//! The text and the files of a design.

use crate::program::{Team, Vocabulary};
use crate::strategy::Strategy;
use crate::{Design, Result, Source, Spec};

/// The line between the team and the strategy in the text of a design that has both.
const DIVIDER: &str = "strategy:";

type Notation = fn(&Team, &Vocabulary) -> String;

impl Design {
    /// Reads the parts that a world has a use for. Where that is both, the line `strategy:` stands between them.
    pub fn parse(source: &Source, spec: &Spec) -> Result<Self> {
        Self::parse_parts(&Self::split(source, spec), spec)
    }

    /// The team and the strategy in the text of a design, where it has them.
    pub fn split(source: &Source, spec: &Spec) -> [Option<Source>; 2] {
        let divider = source.text().lines().find(|line| line.trim().eq_ignore_ascii_case(DIVIDER));
        match divider.map(|line| source.span_of(line)) {
            _ if !spec.has_programs() => [None, Some(source.clone())],
            Some(line) if spec.has_facts() => {
                [Some(source.only(0..line.start)), Some(source.only(line.end..source.text().len()))]
            }
            _ => [Some(source.clone()), None],
        }
    }

    /// Reads the texts of a team and a strategy. A part without a text is empty.
    pub fn parse_parts([team, strategy]: &[Option<Source>; 2], spec: &Spec) -> Result<Self> {
        let team = team.as_ref().map(|text| Team::parse(text, &spec.vocabulary, spec.agents)).transpose()?;
        let strategy = strategy.as_ref().map(|text| Strategy::parse(text, &spec.facts)).transpose()?;
        Ok(Self::new(team.unwrap_or_default(), strategy.unwrap_or_default()))
    }

    /// The contents of each part's file, with its extension.
    pub fn files(&self, spec: &Spec) -> Result<Vec<(&'static str, Vec<u8>)>> {
        match self.policy() {
            Some(policy) => Ok(vec![("policy", policy.to_bytes(&spec.vocabulary)?)]),
            None => Ok(self.texts(spec, Team::text).map(|(extension, text)| (extension, text.into())).collect()),
        }
    }

    fn texts(&self, spec: &Spec, notation: Notation) -> impl Iterator<Item = (&'static str, String)> {
        let team = (!self.team().is_empty()).then(|| ("team", notation(self.team(), &spec.vocabulary)));
        team.into_iter().chain(spec.has_facts().then(|| ("strategy", self.strategy.text(&spec.facts))))
    }

    /// The text that [`parse`](Self::parse) reads. Of a policy it is only a summary.
    pub fn text(&self, spec: &Spec) -> String {
        self.text_in(spec, Team::text)
    }

    /// Its [text](Self::text), with the team in the chapter's prefix notation.
    pub fn prefix_text(&self, spec: &Spec) -> String {
        self.text_in(spec, Team::prefix_text)
    }

    fn text_in(&self, spec: &Spec, notation: Notation) -> String {
        match self.policy() {
            Some(policy) => policy.summary(&spec.vocabulary),
            None => {
                self.texts(spec, notation).map(|(_, text)| text).collect::<Vec<_>>().join(&format!("\n{DIVIDER}\n"))
            }
        }
    }

    /// The text of each part's file, from the [text](Self::text) of a design.
    pub fn part_texts(text: &str) -> impl Iterator<Item = &str> {
        text.split("\nstrategy:\n")
    }
}
