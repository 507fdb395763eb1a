//! The contract between a world and everything that searches in it.

use std::any::Any;

use crate::arena::Arena;
use crate::design::Design;
use crate::episode::Episode;
use crate::error::Result;
use crate::interrupt::Interrupt;
use crate::job::{Job, RunOptions};
use crate::lanes::Scalar;
use crate::metrics::Metrics;
use crate::settings::Document;
use crate::spec::Spec;
use crate::trace::Trace;

/// An environment in which designs are tried. It knows no search. A slow one checks the `interrupt` as it runs.
pub trait World: Any + Send + Sync {
    /// What it declares.
    fn spec(&self) -> &Spec;

    /// Runs every job, and gives a table for each. An episode's metrics depend on its design and itself alone.
    fn run(&self, jobs: &[Job], options: RunOptions, interrupt: &Interrupt) -> Result<Vec<Metrics>>;

    /// Runs one episode, and records all that happens.
    fn trace(&self, design: &Design, episode: Episode, interrupt: &Interrupt) -> Result<Trace>;

    /// The most episodes in one task for a thread. Slow episodes call for few, so that threads end together. `None`
    /// asks for all jobs in one call, for a world that spreads them itself or cannot use threads.
    fn episodes_per_task(&self) -> Option<usize> {
        Some(512)
    }

    /// An arena with this episode in its first lane, if the world's agents take turns. A
    /// [`Stepper`](crate::stepper::Stepper) drives it.
    fn arena(&self, _episode: Episode, _record: bool) -> Option<Box<dyn Arena<Scalar> + '_>> {
        None
    }
}

/// A world that experiments can name.
#[derive(Clone, Copy)]
pub struct WorldKind {
    /// The value of `world.name`.
    pub name: &'static str,
    /// What it is, in a line.
    pub about: &'static str,
    /// Makes it from the `[world]` table of an experiment.
    pub build: fn(&mut Document) -> Result<Box<dyn World>>,
}
