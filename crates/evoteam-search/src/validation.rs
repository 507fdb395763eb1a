//! Chooses among a search's finalists on episodes that the search never met, so that luck in training decides nothing.

use evoteam_core::{Cost, Costs, Design, Job, Result};

use crate::{Problem, pareto};

/// With fewer episodes than this, a finalist is not worth trying.
const LEAST_EPISODES: usize = 8;
/// Keeps the episodes of [`keep_start_unless_beaten`] apart from those that chose and pruned the winner.
const FINAL_ROUND: u64 = 1 << 21;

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
        let each = problem.in_whole_rounds(episodes / field.len());
        run(&Job::for_each(field.to_vec(), problem.validation_episodes(round as u64, each)))
    };

    if problem.goals > 1 {
        let points: Vec<Vec<Cost>> = try_all(&field, 0, allowance)?.iter().map(Costs::means).collect();
        let mut front = pareto::fronts(&points).swap_remove(0);
        front.sort_by_key(|&point| field[point].size());
        front.sort_by_key(|&point| &points[point]);
        front.dedup_by_key(|point| &points[*point]);
        return Ok(front.into_iter().map(|point| field[point].clone()).collect());
    }

    // Successive halving: each round has the same budget, and drops the worse half. Ties go to the smaller design.
    let (rounds, mut records) = (rounds(field.len()), vec![Vec::new(); field.len()]);
    for round in 0..rounds {
        for (record, costs) in records.iter_mut().zip(try_all(&field, round, allowance / rounds)?) {
            record.extend(costs.of(0));
        }
        let mut runners: Vec<(Design, Vec<Cost>)> = field.into_iter().zip(records).collect();
        runners.sort_by_cached_key(|(design, record)| (Cost::mean(record), design.size()));
        runners.truncate(runners.len().div_ceil(2));
        (field, records) = runners.into_iter().unzip();
    }
    Ok(field)
}

/// The better of a winner and the design that the search started from, in new episodes. Of two equal ones it is the
/// smaller. It spends at most `allowance` episodes.
pub fn keep_start_unless_beaten(
    problem: &Problem,
    winner: Design,
    start: Design,
    allowance: usize,
    mut run: impl FnMut(&[Job]) -> Result<Vec<Costs>>,
) -> Result<Design> {
    if allowance < 2 || winner == start {
        return Ok(winner);
    }
    let mut jobs = Job::for_each([start, winner], problem.validation_episodes(FINAL_ROUND, allowance / 2));
    let costs = run(&jobs)?;
    let rank = |index: usize| (costs[index].mean(0), jobs[index].design.size());
    let better = usize::from(rank(1) < rank(0));
    Ok(jobs.swap_remove(better).design)
}
