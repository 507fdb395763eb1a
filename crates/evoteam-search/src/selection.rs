//! Chooses parents.

use evoteam_core::luck::Rng;
use evoteam_core::{Cost, Costs};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use serde::{Deserialize, Serialize};

use crate::{pareto, ranked};

/// How parents are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Selection {
    /// The best of a few, drawn at random.
    Tournament,
    /// Lexicase selection: goes through the episodes in a random order, and keeps those that did best in each.
    Lexicase,
}

/// The members of a population from best to worst: by mean cost, or by front if there are several goals.
pub fn order(costs: &[Costs]) -> Vec<usize> {
    let means: Vec<Vec<Cost>> = costs.iter().map(Costs::means).collect();
    if means[0].len() > 1 { pareto::order(&means) } else { ranked(&means.concat()) }
}

/// The winner of a tournament among this many members, as a rank from 0.
pub fn tournament(entrants: usize, members: usize, rng: &mut Rng) -> usize {
    (0..entrants).map(|_| rng.random_range(0..members)).min().unwrap_or(0)
}

/// Draws parents from one population.
pub struct Selector {
    /// From best to worst.
    pub order: Vec<usize>,
    /// With several goals, how many members no other dominates.
    pub front: Option<usize>,
    tournament: usize,
    /// For lexicase: for each episode, the members that did about as well in it as any, as a set of bits by rank.
    passed: Vec<Vec<u64>>,
}

impl Selector {
    /// A selector for a population with these costs.
    pub fn new(selection: Selection, tournament: usize, costs: &[Costs]) -> Self {
        let means: Vec<Vec<Cost>> = costs.iter().map(Costs::means).collect();
        let (front, order) = match (means[0].len() > 1).then(|| pareto::fronts(&means)) {
            Some(fronts) => (Some(fronts[0].len()), pareto::order_of_fronts(&means, fronts)),
            None => (None, ranked(&means.concat())),
        };
        let passed = |episode: usize| {
            let column: Vec<Cost> = order.iter().map(|&member| costs[member].of(0)[episode]).collect();
            let best = column.iter().copied().min().unwrap_or_default();
            let bar = Cost { value: best.value + epsilon(&column), ..best };
            column
                .chunks(64)
                .map(|chunk| chunk.iter().rev().fold(0, |bits, &cost| bits << 1 | u64::from(cost <= bar)))
                .collect()
        };
        let by_episode = selection == Selection::Lexicase && front.is_none();
        let passed = (0..if by_episode { costs[0].of(0).len() } else { 0 }).map(passed).collect();
        Self { order, front, tournament, passed }
    }

    /// A parent's index in the population.
    pub fn draw(&self, rng: &mut Rng) -> usize {
        let mut sets: Vec<&Vec<u64>> = self.passed.iter().collect();
        sets.shuffle(rng);
        let Some(mut pool) = sets.pop().cloned() else {
            return self.order[tournament(self.tournament, self.order.len(), rng)];
        };
        for set in sets {
            if pool.iter().zip(set).any(|(pool, set)| pool & set != 0) {
                pool.iter_mut().zip(set).for_each(|(pool, set)| *pool &= set);
            }
        }
        let words = pool.iter().enumerate().filter(|(_, bits)| **bits != 0);
        let ranks: Vec<usize> = words
            .flat_map(|(word, bits)| (0..64).filter(move |bit| bits >> bit & 1 == 1).map(move |bit| 64 * word + bit))
            .collect();
        self.order[*ranks.choose(rng).expect("the best in an episode always passes")]
    }
}

/// The median absolute deviation: how much worse than the best a cost may be and still pass, as in ε-lexicase.
fn epsilon(costs: &[Cost]) -> f64 {
    let median = |values: &mut [f64]| *values.select_nth_unstable_by(values.len() / 2, f64::total_cmp).1;
    let mut values: Vec<f64> = costs.iter().map(|cost| cost.value).collect();
    let middle = median(&mut values);
    values.iter_mut().for_each(|value| *value = (*value - middle).abs());
    Some(median(&mut values)).filter(|spread| spread.is_finite()).unwrap_or(0.0)
}
