//! Chooses among a search's finalists on episodes that the search never met, so that luck in training decides nothing.

use evoteam_core::world::Stage;
use evoteam_core::{Design, Job, Result};

use crate::{Costs, Problem, mean, pareto};

/// With fewer episodes than this, a finalist is not worth trying.
const LEAST_EPISODES: usize = 8;

/// The winner, or with several goals the front, best under the first goal first. It spends at most `allowance` episodes.
pub fn choose(
    problem: &Problem,
    mut field: Vec<Design>,
    allowance: usize,
    mut run: impl FnMut(&[Job]) -> Result<Vec<Costs>>,
) -> Result<Vec<Design>> {
    let rounds = |field: usize| if problem.goals == 1 { field.next_power_of_two().ilog2() as usize } else { 1 };
    while field.len() > 1 && field.len() * rounds(field.len()) * LEAST_EPISODES > allowance {
        field.pop();
    }
    if field.len() < 2 {
        return Ok(field);
    }
    let mut try_all = |field: &[Design], round: usize, episodes: usize| {
        // Whole rounds of the maps give each map the same weight.
        let (each, maps) = (episodes / field.len(), problem.spec.training_maps.len());
        let each = if each > maps { each - each % maps } else { each };
        run(&Job::for_each(field.to_vec(), problem.spec.draw(Stage::Validation, problem.seed, round as u64, each)))
    };

    if problem.goals > 1 {
        let points: Vec<Vec<f64>> = try_all(&field, 0, allowance)?.iter().map(Costs::means).collect();
        let mut front = pareto::fronts(&points).swap_remove(0);
        front.sort_by_key(|&point| field[point].size());
        front.sort_by(|&a, &b| points[a].partial_cmp(&points[b]).expect("a cost is never NaN"));
        front.dedup_by_key(|point| &points[*point]);
        return Ok(front.into_iter().map(|point| field[point].clone()).collect());
    }

    // Successive halving: each round has the same budget, and drops the worse half. Ties go to the smaller design.
    let (rounds, mut records) = (rounds(field.len()), vec![Vec::new(); field.len()]);
    for round in 0..rounds {
        for (record, costs) in records.iter_mut().zip(try_all(&field, round, allowance / rounds)?) {
            record.extend(costs.of(0));
        }
        let mut runners: Vec<(Design, Vec<f64>)> = field.into_iter().zip(records).collect();
        runners.sort_by(|a, b| mean(&a.1).total_cmp(&mean(&b.1)).then(a.0.size().cmp(&b.0.size())));
        runners.truncate(runners.len().div_ceil(2));
        (field, records) = runners.into_iter().unzip();
    }
    Ok(field)
}
