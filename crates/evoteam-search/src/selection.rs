//! Chooses parents.

use evoteam_core::luck::Rng;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use serde::{Deserialize, Serialize};

use crate::{Costs, pareto, ranked};

/// How parents are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Selection {
    /// The best of a few, drawn at random.
    Tournament,
    /// Lexicase (Spector, 2012): goes through the episodes in a random order, and keeps those that did best in each.
    Lexicase,
}

/// The members of a population from best to worst: by mean cost, or by front if there are several goals.
pub fn order(costs: &[Costs]) -> Vec<usize> {
    let means: Vec<Vec<f64>> = costs.iter().map(Costs::means).collect();
    if means[0].len() > 1 { pareto::order(&means) } else { ranked(&means.concat()) }
}

/// Draws parents from one population.
pub struct Selector<'a> {
    costs: &'a [Costs],
    /// From best to worst.
    pub order: Vec<usize>,
    tournament: usize,
    /// For lexicase: for each episode, how much worse than the best still counts as best, and who passes it first.
    filters: Vec<(f64, Vec<usize>)>,
}

impl<'a> Selector<'a> {
    /// A selector for a population with these costs.
    pub fn new(selection: Selection, tournament: usize, costs: &'a [Costs]) -> Self {
        let filter = |episode: usize| {
            let column: Vec<f64> = costs.iter().map(|costs| costs.of(0)[episode]).collect();
            let slack = std::env::var("SLACK").map_or(1.0, |s| s.parse().unwrap()) * spread(&column);
            let mut passed: Vec<usize> = (0..costs.len()).collect();
            keep_best(&mut passed, slack, |member| column[member]);
            (slack, passed)
        };
        let by_episode = selection == Selection::Lexicase && costs[0].means().len() == 1;
        let episodes = if by_episode { costs[0].of(0).len() } else { 0 };
        Self { costs, order: order(costs), tournament, filters: (0..episodes).map(filter).collect() }
    }

    /// A parent's place in the population.
    pub fn draw(&self, rng: &mut Rng) -> usize {
        if self.filters.is_empty() {
            let best = (0..self.tournament).map(|_| rng.random_range(0..self.order.len())).min();
            return self.order[best.unwrap_or(0)];
        }
        let mut episodes: Vec<usize> = (0..self.filters.len()).collect();
        episodes.shuffle(rng);
        let mut pool = self.filters[episodes[0]].1.clone();
        for &episode in &episodes[1..] {
            if pool.len() == 1 {
                break;
            }
            keep_best(&mut pool, self.filters[episode].0, |member| self.costs[member].of(0)[episode]);
        }
        *pool.choose(rng).expect("the best always passes")
    }
}

fn keep_best(pool: &mut Vec<usize>, slack: f64, cost: impl Fn(usize) -> f64) {
    let best = pool.iter().map(|&member| cost(member)).fold(f64::INFINITY, f64::min);
    pool.retain(|&member| cost(member) <= best + slack);
}

/// The median absolute deviation, which La Cava, Spector and Danai (2016) take as lexicase's slack.
fn spread(costs: &[f64]) -> f64 {
    let median = |values: &mut [f64]| *values.select_nth_unstable_by(values.len() / 2, f64::total_cmp).1;
    let mut values = costs.to_vec();
    let middle = median(&mut values);
    values.iter_mut().for_each(|value| *value = (*value - middle).abs());
    Some(median(&mut values)).filter(|spread| spread.is_finite()).unwrap_or(0.0)
}
