//! Makes and varies whole designs: a team, a strategy or both.

use evoteam_core::luck::Rng;
use evoteam_core::settings::Document;
use evoteam_core::{Design, Result};
use rand::RngExt;

use crate::strategy::variation::StrategySpace;
use crate::trees::Breeder;
use crate::{Problem, Start};

/// The share of children that get a new strategy rather than a new team, where both evolve.
const STRATEGY_SHARE: f64 = 0.3;

/// Makes designs that differ only within the problem's scope.
pub struct Variation {
    start: Start,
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
        let fixed_team = fixed.required_team().ok();
        let breeder = spec.has_programs().then(|| Breeder::read(document, &spec.vocabulary, &scope.trees, fixed_team));
        let breeder = breeder.transpose()?.filter(|_| !scope.trees.is_empty());
        if breeder.is_none() {
            document.rule_out("trees", "no tree evolves")?;
        }
        Ok(Self { start: start.clone(), fixed: fixed.clone(), breeder, strategies: StrategySpace::new(problem) })
    }

    /// A random design, whose team has this many programs.
    pub fn random(&self, programs: usize, rng: &mut Rng) -> Design {
        let team = self.breeder.as_ref().map_or_else(|| self.fixed.team().clone(), |it| it.random(programs, rng));
        Design::new(team, self.strategies.as_ref().map_or_else(|| self.fixed.strategy.clone(), |it| it.random(rng)))
    }

    /// The design that the search was given to start from, with random parts for those that it was not given.
    pub fn seeded(&self, programs: usize, rng: &mut Rng) -> Option<Design> {
        let Start { team, strategy } = self.start.clone();
        let seeds = team.is_some() && self.breeder.is_some() || strategy.is_some() && self.strategies.is_some();
        seeds.then(|| {
            let random = self.random(programs, rng);
            let team = team.map_or_else(|| random.team().clone(), |team| team.spread(programs));
            Design::new(team, strategy.unwrap_or(random.strategy))
        })
    }

    /// A child. `father` is only called if one is needed.
    pub fn child<'a>(&self, mother: &'a Design, father: impl Fn(&mut Rng) -> &'a Design, rng: &mut Rng) -> Design {
        match (&self.breeder, &self.strategies) {
            (Some(breeder), strategies) if !(strategies.is_some() && rng.random_bool(STRATEGY_SHARE)) => {
                Design::new(breeder.child(mother.team(), |rng| father(rng).team(), rng), mother.strategy.clone())
            }
            (_, Some(strategies)) => mother.with_strategy(strategies.mutate(&mother.strategy, rng)),
            _ => mother.clone(),
        }
    }
}
