//! Random strategies, and small random changes to them.

use evoteam_core::luck::Rng;
use evoteam_core::strategy::{Facts, Row, Strategy, Timing};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::Problem;

/// The strategies that a search may try: those that differ only in the rows of the facts in its scope.
#[derive(Clone, Debug)]
pub struct StrategySpace {
    /// What the world declares.
    pub facts: Facts,
    /// The facts whose rows vary.
    pub varied: Vec<usize>,
    /// The rows of the other facts.
    fixed: Vec<Row>,
}

impl StrategySpace {
    /// The space of a problem, unless none of its rows may vary.
    pub fn new(problem: &Problem) -> Option<Self> {
        let varied = problem.scope.facts.clone();
        let rows = problem.fixed.strategy.rows().iter();
        let fixed = rows.filter(|row| !varied.contains(&row.fact)).copied().collect();
        Some(Self { facts: problem.spec.facts.clone(), varied, fixed }).filter(|space| space.pairs().next().is_some())
    }

    /// Every fact that varies, with every role that can hear it.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.facts.pairs().filter(|(fact, _)| self.varied.contains(fact))
    }

    /// The rows of a strategy that may vary.
    pub fn varied_rows(&self, strategy: &Strategy) -> Vec<Row> {
        strategy.rows().iter().filter(|row| self.varied.contains(&row.fact)).copied().collect()
    }

    /// The strategy with these rows besides the fixed ones.
    pub fn strategy(&self, rows: &[Row]) -> Strategy {
        Strategy::new(self.fixed.iter().chain(rows).copied())
    }

    /// From one row to as many as there can be, each drawn uniformly.
    pub fn random(&self, rng: &mut Rng) -> Strategy {
        self.strategy(&self.random_rows(rng))
    }

    /// The varied rows of a [`random`](Self::random) strategy, in random order.
    pub(super) fn random_rows(&self, rng: &mut Rng) -> Vec<Row> {
        let facts = &self.facts;
        let mut pairs: Vec<_> = self.pairs().collect();
        pairs.shuffle(rng);
        pairs.truncate(rng.random_range(1..=pairs.len()));
        let row =
            |(fact, role)| Row { fact, role, count: any_count(facts, role, rng), timing: any_timing(facts, fact, rng) };
        pairs.into_iter().map(row).collect()
    }

    /// Adds, drops or alters one row.
    pub fn mutate(&self, strategy: &Strategy, rng: &mut Rng) -> Strategy {
        let facts = &self.facts;
        let free: Vec<_> = self.pairs().filter(|&pair| strategy.row(pair).is_none()).collect();
        let mut rows = self.varied_rows(strategy);
        if (rows.is_empty() || rng.random_bool(0.3))
            && let Some(&pair) = free.choose(rng)
        {
            let row = Row { count: likely_count(facts, pair, rng), ..facts.to_all(pair) };
            return strategy.with(Row { timing: likely_timing(facts, row.fact, rng), ..row });
        }
        let row = rows.remove(rng.random_range(0..rows.len()));
        let altered = |rng: &mut Rng| match rng.random() {
            true => Row { count: likely_count(facts, row.pair(), rng), ..row },
            false => Row { timing: likely_timing(facts, row.fact, rng), ..row },
        };
        // A row may have no other count or timing, so the tries are limited.
        let tries = if rng.random_bool(0.25) { 0 } else { 8 };
        rows.extend((0..tries).map(|_| altered(rng)).find(|&altered| altered != row));
        self.strategy(&rows)
    }
}

pub(super) fn any_count(facts: &Facts, role: usize, rng: &mut Rng) -> usize {
    rng.random_range(1..=facts.members(role).count().max(1))
}

pub(super) fn any_timing(facts: &Facts, fact: usize, rng: &mut Rng) -> Timing {
    *facts.timings(fact).choose(rng).unwrap_or(&Timing::OnUpdate)
}

/// Small counts and "all" are the likeliest, since in a large team the counts between them differ little.
fn likely_count(facts: &Facts, pair: (usize, usize), rng: &mut Rng) -> usize {
    let audience = facts.audience(pair).max(1);
    let most = rng.random_range(1..=audience);
    match rng.random_range(1..=most) {
        count if count < audience && rng.random_bool(0.75) => count,
        _ => facts.to_all(pair).count,
    }
}

/// Sending at once is the likeliest.
fn likely_timing(facts: &Facts, fact: usize, rng: &mut Rng) -> Timing {
    if rng.random_bool(0.3) { Timing::OnUpdate } else { any_timing(facts, fact, rng) }
}
