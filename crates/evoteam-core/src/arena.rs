//! The contract of episodes that run side by side in SIMD lanes, with the caller owning the loop.

use crate::lanes::{Lanes, Mask};
use crate::metrics::Metrics;
use crate::program::{Port, Sent, TeamCode, Value};
use crate::strategy::Strategy;
use crate::trace::Frame;

/// One evaluation of a tree.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    /// Whose.
    pub agent: usize,
    /// Which of its trees.
    pub output: usize,
    /// The lanes in which the agent takes it.
    pub lanes: Mask,
}

/// Where the metrics of a batch go.
pub struct Results<'a> {
    /// The row of each lane.
    pub(crate) rows: &'a [usize],
    pub(crate) table: &'a mut Metrics,
}

impl Results<'_> {
    /// Records the metrics of the episode in one lane.
    #[inline(always)]
    pub fn record(&mut self, lane: usize, metrics: &[f64]) {
        self.table.row_mut(self.rows[lane]).copy_from_slice(metrics);
    }
}

/// An agent's own part of the world's first metric.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Credit {
    /// How much it has earned so far.
    pub earned: f64,
    /// Whether it has done its job, and will take no more turns.
    pub done: bool,
}

/// A batch of episodes, one in each lane. Its methods run inside kernels, so mark them `#[inline(always)]`.
pub trait Arena<L: Lanes>: Send {
    /// Starts the episodes afresh. The team's code tells what need not be kept track of.
    fn reset(&mut self, team: &TeamCode);

    /// Follows [`reset`](Self::reset) in a world that declares facts.
    fn adopt(&mut self, _strategy: &Strategy) {}

    /// Moves on to the next turn, unless all episodes are over.
    fn next(&mut self) -> Option<Turn>;

    /// A sensor of the agent whose turn it is.
    fn sense(&mut self, sensor: Port) -> Value<L>;

    /// Performs an effect in some lanes of this turn, and returns the lanes for which `out` holds an answer.
    fn effect(&mut self, effect: Port, lanes: Mask, out: &mut Value<L>) -> Mask;

    /// Ends the turn: delivers its posts, then acts on its output.
    fn act(&mut self, output: &Value<L>, sent: Sent<L>);

    /// Reports the metrics of every episode, once all are over.
    fn measure(&self, results: &mut Results);

    /// The step of the latest turn, or 0 before the first.
    fn step(&self) -> usize;

    /// The first lane as it is now, with the messages that were sent in it since the last call.
    fn frame(&mut self) -> Frame;

    /// An agent's credit in the first lane, if the world tells the agents' parts apart. Learners take rewards from it.
    fn credit(&self, _agent: usize) -> Option<Credit> {
        None
    }

    /// What there is to say about the outcome in the first lane, beyond its metrics.
    fn remarks(&self) -> Vec<String> {
        Vec::new()
    }
}
