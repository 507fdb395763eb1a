//! Spreads jobs over threads.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{Interrupt, Job, Metrics, Result, RunOptions, World};

/// A longer list of episodes is cut into pieces of this length, so that even one design uses all threads.
const PIECE: usize = 256;

/// Runs jobs on the current rayon pool, and gives a table for each. Equal jobs are run once.
pub fn evaluate(world: &dyn World, jobs: &[Job], options: RunOptions, interrupt: &Interrupt) -> Result<Vec<Metrics>> {
    let originals = originals(jobs);
    // Tasks are large enough to amortise their set-up, and small enough to keep all threads busy to the end.
    let most = world.episodes_per_task().unwrap_or(PIECE).max(1);
    let (owners, pieces) = cut(jobs.iter().enumerate().filter(|&(i, _)| originals[i] == i), PIECE.min(most));

    let episodes: usize = pieces.iter().map(|piece| piece.episodes.len()).sum();
    // A batched simulator pays for each step of each task, so it gets one task for each thread.
    let threads = rayon::current_num_threads();
    let per_task = most.min(if world.spec().batched_steps.is_some() {
        episodes.div_ceil(threads)
    } else {
        episodes / (4 * threads)
    });
    let task_len =
        world.episodes_per_task().map_or(pieces.len(), |_| (per_task * pieces.len()).div_ceil(episodes.max(1)));
    let run = |task| interrupt.check().and_then(|()| world.run(task, options, interrupt));
    let tasks = pieces.par_chunks(task_len.max(1)).with_max_len(1).map(run);
    // Collecting every result first makes the error that is reported the same on any number of threads.
    let done = tasks.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;

    let empty = Metrics::new(0, world.spec().metrics.len());
    let mut tables = vec![empty; jobs.len()];
    for (owner, piece) in owners.into_iter().zip(done.into_iter().flatten()) {
        match &mut tables[owner] {
            table if table.rows().len() == 0 => *table = piece,
            table => table.append(&piece),
        }
    }
    for (copy, original) in originals.into_iter().enumerate().filter(|(copy, original)| copy != original) {
        tables[copy] = tables[original].clone();
    }
    Ok(tables)
}

/// For each job, the first one that equals it.
fn originals(jobs: &[Job]) -> Vec<usize> {
    let hashes: Vec<u64> = jobs.par_iter().map(|job| FxBuildHasher.hash_one(&job.design)).collect();
    let mut firsts = FxHashMap::with_capacity_and_hasher(jobs.len(), FxBuildHasher);
    let original = |(i, job): (usize, &Job)| match firsts.entry((hashes[i], job.episodes.as_ptr())) {
        Entry::Vacant(entry) => *entry.insert(i),
        Entry::Occupied(entry) if jobs[*entry.get()].design == job.design => *entry.get(),
        Entry::Occupied(_) => i,
    };
    jobs.iter().enumerate().map(original).collect()
}

/// Cuts numbered jobs into pieces, each with the number of its job. Pieces that share their episodes lie together.
fn cut<'a>(jobs: impl Iterator<Item = (usize, &'a Job)>, length: usize) -> (Vec<usize>, Vec<Job>) {
    let jobs: Vec<_> = jobs.collect();
    let mut pieces = (Vec::with_capacity(jobs.len()), Vec::with_capacity(jobs.len()));
    for group in jobs.chunk_by(|a, b| Arc::ptr_eq(&a.1.episodes, &b.1.episodes)) {
        for episodes in group[0].1.episodes.chunks(length).map(Arc::<[_]>::from) {
            pieces.extend(
                group.iter().map(|&(i, job)| (i, Job { design: job.design.clone(), episodes: episodes.clone() })),
            );
        }
    }
    pieces
}
