//! How far a search has come, and what that took.

use evoteam_core::{Metrics, Spec};
use evoteam_search::Generation;
use serde::{Deserialize, Serialize};

/// A generation in the history.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub costs: Generation,
    /// The episodes that had been run by its end.
    pub episodes: u64,
}

/// How far a search has come.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    /// Whether it has taken a step.
    pub has_begun: bool,
    pub history: Vec<Entry>,
    /// The first generation that had the best cost so far.
    pub record: usize,
    pub effort: Effort,
    pub seconds: f64,
}

/// What has been run.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Effort {
    pub episodes: u64,
    pub turns: u64,
    /// The episodes in which the first goal was NaN or infinite.
    pub valueless: u64,
    /// The seed of the first of those.
    pub first_valueless: Option<u32>,
}

impl Effort {
    pub fn add(&mut self, table: &Metrics, spec: &Spec) {
        self.episodes += table.rows().len() as u64;
        self.turns += spec.metric("turns").map_or(0.0, |turns| table.column(turns).sum()) as u64;
    }
}
