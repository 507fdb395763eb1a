//! Makes and varies whole designs: a team, a strategy or both.

use evoteam_core::luck::Rng;
use evoteam_core::program::Team;
use evoteam_core::settings::Document;
use evoteam_core::{Design, Result};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::Problem;
use crate::strategy::variation;
use crate::trees::Breeder;

/// Which parts of a design a search changes, in a world that has both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Parts {
    Both,
    Team,
    Strategy,
}

/// The share of children that get a new strategy rather than a new team, where both evolve.
const STRATEGY_SHARE: f64 = 0.3;

/// Makes designs. A part that does not evolve stays as it is in the problem's start.
pub struct Designer {
    problem: Problem,
    /// `None` unless teams evolve.
    breeder: Option<Breeder>,
    strategies: bool,
}

impl Designer {
    /// Reads `search.evolve` and the `[trees]` table, where the world has a use for them.
    pub fn read(document: &mut Document, problem: &Problem) -> Result<Self> {
        let (spec, start) = (&problem.spec, &problem.start);
        let parts = match (&spec.vocabulary, &spec.facts) {
            (Some(_), Some(_)) => {
                let note = &[r#" What evolves: "both", only the "team" or only the "strategy"."#];
                document.take("search", "evolve", note, Parts::Both, |parts| match parts {
                    Parts::Team if start.strategy.is_none() => Some("name a strategy in search.strategy".to_owned()),
                    Parts::Strategy if start.team.is_none() => Some("name a team in search.team".to_owned()),
                    _ => None,
                })?
            }
            (Some(_), None) => Parts::Team,
            (None, _) => Parts::Strategy,
        };
        let breeder = spec.vocabulary.as_ref().map(|vocabulary| Breeder::read(document, vocabulary)).transpose()?;
        Ok(Self {
            problem: problem.clone(),
            breeder: breeder.filter(|_| parts != Parts::Strategy),
            strategies: parts != Parts::Team,
        })
    }

    /// Whether teams evolve.
    pub fn varies_teams(&self) -> bool {
        self.breeder.is_some()
    }

    /// A random design, whose team has this many programs.
    pub fn random(&self, programs: usize, rng: &mut Rng) -> Design {
        let mut design = self.problem.start.clone();
        if let Some(breeder) = &self.breeder {
            design.team = Some(breeder.random(programs, rng));
        }
        if let Some(facts) = self.problem.spec.facts.as_ref().filter(|_| self.strategies) {
            design.strategy = Some(variation::random(facts, rng));
        }
        design
    }

    /// The design that the search was given to start from, with random parts for those that it was not given.
    pub fn seeded(&self, programs: usize, rng: &mut Rng) -> Option<Design> {
        let start = self.problem.start.clone();
        let seeds = start.team.is_some() && self.varies_teams() || start.strategy.is_some() && self.strategies;
        seeds.then(|| {
            let mut design = self.random(programs, rng);
            design.strategy = start.strategy.or(design.strategy.take());
            design.team = start.team.map(|team| team.spread(programs)).or(design.team.take());
            design
        })
    }

    /// A child. `father` is only called if one is needed.
    pub fn child<'a>(&self, mother: &'a Design, father: impl Fn(&mut Rng) -> &'a Design, rng: &mut Rng) -> Design {
        let team = |design: &'a Design| -> &'a Team { design.team.as_ref().expect("teams evolve") };
        match &self.breeder {
            Some(breeder) if !(self.strategies && rng.random_bool(STRATEGY_SHARE)) => {
                let child = breeder.child(team(mother), |rng| team(father(rng)), rng);
                Design { strategy: mother.strategy.clone(), ..child.into() }
            }
            _ => {
                let parts = mother.strategy.as_ref().zip(self.problem.spec.facts.as_ref());
                Design { strategy: parts.map(|(rows, facts)| variation::mutate(rows, facts, rng)), ..mother.clone() }
            }
        }
    }
}
