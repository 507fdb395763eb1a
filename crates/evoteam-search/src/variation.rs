//! Makes and varies whole designs: a team, a strategy or both.

use evoteam_core::luck::Rng;
use evoteam_core::program::Team;
use evoteam_core::settings::Document;
use evoteam_core::{Design, Result};
use rand::RngExt;

use crate::Problem;
use crate::strategy::variation::StrategySpace;
use crate::trees::Breeder;

/// The share of children that get a new strategy rather than a new team, where both evolve.
const STRATEGY_SHARE: f64 = 0.3;

/// Makes designs that differ only within the problem's scope.
pub struct Variation {
    start: Design,
    fixed: Design,
    /// `None` unless teams evolve.
    breeder: Option<Breeder>,
    /// `None` unless strategies do.
    strategies: Option<StrategySpace>,
}

impl Variation {
    /// Reads the `[trees]` table, where the world has programs.
    pub fn read(document: &mut Document, problem: &Problem) -> Result<Self> {
        let Problem { spec, scope, start, fixed, .. } = problem;
        let breeder = |vocabulary| Breeder::read(document, vocabulary, &scope.trees, fixed.team.as_ref());
        let breeder = spec.vocabulary.as_ref().map(breeder).transpose()?.filter(|_| !scope.trees.is_empty());
        if breeder.is_none() {
            document.rule_out("trees", "no tree evolves")?;
        }
        Ok(Self { start: start.clone(), fixed: fixed.clone(), breeder, strategies: StrategySpace::new(problem) })
    }

    /// A random design, whose team has this many programs.
    pub fn random(&self, programs: usize, rng: &mut Rng) -> Design {
        let mut design = self.fixed.clone();
        if let Some(breeder) = &self.breeder {
            design.team = Some(breeder.random(programs, rng));
        }
        if let Some(strategies) = &self.strategies {
            design.strategy = Some(strategies.random(rng));
        }
        design
    }

    /// The design that the search was given to start from, with random parts for those that it was not given.
    pub fn seeded(&self, programs: usize, rng: &mut Rng) -> Option<Design> {
        let Design { team, strategy, .. } = self.start.clone();
        let seeds = team.is_some() && self.breeder.is_some() || strategy.is_some() && self.strategies.is_some();
        seeds.then(|| {
            let mut design = self.random(programs, rng);
            design.strategy = strategy.or(design.strategy.take());
            design.team = team.map(|team| team.spread(programs)).or(design.team.take());
            design
        })
    }

    /// A child. `father` is only called if one is needed.
    pub fn child<'a>(&self, mother: &'a Design, father: impl Fn(&mut Rng) -> &'a Design, rng: &mut Rng) -> Design {
        let team = |design: &'a Design| -> &'a Team { design.team.as_ref().expect("teams evolve") };
        match &self.breeder {
            Some(breeder) if !(self.strategies.is_some() && rng.random_bool(STRATEGY_SHARE)) => {
                let child = breeder.child(team(mother), |rng| team(father(rng)), rng);
                Design { strategy: mother.strategy.clone(), ..child.into() }
            }
            _ => {
                let parts = mother.strategy.as_ref().zip(self.strategies.as_ref());
                Design { strategy: parts.map(|(rows, strategies)| strategies.mutate(rows, rng)), ..mother.clone() }
            }
        }
    }
}
