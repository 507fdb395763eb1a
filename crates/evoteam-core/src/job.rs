//! The work that a world is given.

use std::sync::Arc;

use crate::design::Design;
use crate::episode::Episode;
use crate::lanes::SimdLevel;
use crate::metrics::Metrics;

/// How to run episodes. No option changes a metric that is asked for.
#[derive(Clone, Copy, Debug)]
pub struct RunOptions {
    /// The instruction set.
    pub level: SimdLevel,
    /// Whether the [costly](crate::Metric::costly) metrics are read.
    pub costly_metrics: bool,
    /// Whether messages are logged, for a [`Trace`](crate::trace::Trace).
    pub record: bool,
}

/// A design and the episodes to run it in.
#[derive(Clone, Debug)]
pub struct Job {
    /// What is tried.
    pub design: Design,
    /// Where. Jobs that share one list let a world set it up once.
    pub episodes: Arc<[Episode]>,
}

impl Job {
    /// Jobs that try each design in the same episodes.
    pub fn for_each(designs: impl IntoIterator<Item = Design>, episodes: impl Into<Arc<[Episode]>>) -> Vec<Self> {
        let episodes = episodes.into();
        designs.into_iter().map(|design| Self { design, episodes: episodes.clone() }).collect()
    }

    /// A table for each job, from the rows of all their episodes end to end. Each row has `width` metrics.
    pub fn tables(jobs: &[Self], width: usize, mut values: &[f64]) -> Vec<Metrics> {
        let table = |job: &Self| {
            let own = values.split_off(..job.episodes.len() * width).expect("each episode has a row");
            Metrics::from_values(width, own.to_vec())
        };
        jobs.iter().map(table).collect()
    }
}
