//! Random strategies, and small random changes to them.

use evoteam_core::luck::Rng;
use evoteam_core::strategy::{Facts, Row, Strategy, Timing};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

/// From one row to as many as there can be, each drawn uniformly.
pub fn random(facts: &Facts, rng: &mut Rng) -> Strategy {
    Strategy::new(random_rows(facts, rng))
}

/// The rows of a [`random`] strategy, in random order.
pub(super) fn random_rows(facts: &Facts, rng: &mut Rng) -> Vec<Row> {
    let mut pairs: Vec<_> = facts.pairs().collect();
    pairs.shuffle(rng);
    pairs.truncate(rng.random_range(1..=pairs.len().max(1)));
    let row =
        |(fact, role)| Row { fact, role, count: any_count(facts, role, rng), timing: any_timing(facts, fact, rng) };
    pairs.into_iter().map(row).collect()
}

pub(super) fn any_count(facts: &Facts, role: usize, rng: &mut Rng) -> usize {
    rng.random_range(1..=facts.members(role).count().max(1))
}

pub(super) fn any_timing(facts: &Facts, fact: usize, rng: &mut Rng) -> Timing {
    *facts.timings(fact).choose(rng).unwrap_or(&Timing::OnUpdate)
}

/// Adds, drops or alters one row. The result differs from `strategy`, unless no fact has anyone to hear it.
pub fn mutate(strategy: &Strategy, facts: &Facts, rng: &mut Rng) -> Strategy {
    let free: Vec<_> = facts.pairs().filter(|&pair| strategy.row(pair).is_none()).collect();
    let rows = strategy.rows();
    if (rows.is_empty() || rng.random_bool(0.3))
        && let Some(&pair) = free.choose(rng)
    {
        let row = Row { count: likely_count(facts, pair, rng), ..facts.to_all(pair) };
        return strategy.with(Row { timing: likely_timing(facts, row.fact, rng), ..row });
    }
    if rows.is_empty() {
        return strategy.clone();
    }
    let place = rng.random_range(0..rows.len());
    let row = rows[place];
    let altered = |rng: &mut Rng| match rng.random() {
        true => Row { count: likely_count(facts, row.pair(), rng), ..row },
        false => Row { timing: likely_timing(facts, row.fact, rng), ..row },
    };
    // A row may have no other count or timing, so the tries are limited.
    let tries = if rng.random_bool(0.25) { 0 } else { 8 };
    let altered = (0..tries).map(|_| altered(rng)).find(|&altered| altered != row);
    altered.map_or_else(|| strategy.without(place), |row| strategy.with(row))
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
