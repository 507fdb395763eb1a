//! What a simulator of a batch of episodes does for the engine. Every other kind of simulator is made into one.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use evoteam_core::trace::Shape;
use evoteam_core::{Error, Interrupt, Result};

use crate::agent_batch::AgentBatch;
use crate::layout::Layout;
use crate::table::Table;

/// A simulator that steps a batch of episodes in one call. The course of each must depend on its seed and its agents'
/// actions alone.
pub trait Sim {
    /// Starts an episode for each seed.
    fn reset(&mut self, seeds: &[u32]) -> Result<()>;

    /// Writes what every agent observes. Episodes that are over may have any values.
    fn observe(&mut self, out: &mut Observations) -> Result<()>;

    /// Lets all agents act as they have decided, and clears `running` for the episodes that are over.
    fn step(&mut self, agents: &AgentBatch, running: &mut [bool]) -> Result<()>;

    /// The declared metrics of each of these episodes, which have ended in the last step: episode after episode.
    fn measure(&mut self, episodes: &[usize]) -> Result<Vec<f64>>;

    /// A picture of the first episode. Without one, replays show the agents at their positions.
    fn shapes(&mut self) -> Result<Vec<Shape>> {
        Ok(Vec::new())
    }

    /// Adds what it knows to the error that has ended a batch. It is not used again.
    fn fail(&mut self, error: Error) -> Error {
        error
    }
}

/// What a simulator is made with.
#[derive(Clone)]
pub struct Context {
    /// The world's declaration.
    pub layout: Arc<Layout>,
    /// A simulator that waits for long should look at it.
    pub interrupt: Interrupt,
    /// Whether it will be asked for shapes.
    pub record: bool,
}

/// Where a simulator reports one step. It dereferences to the [`Table`] to write in.
pub struct Observations<'a> {
    pub(crate) table: &'a mut Table,
    pub(crate) agents: &'a mut AgentBatch,
    pub(crate) running: &'a [bool],
    pub(crate) is_decided: bool,
}

impl<'a> Observations<'a> {
    /// Which episodes are not over.
    pub fn running(&self) -> &'a [bool] {
        self.running
    }

    /// For a simulator with arrays of its own: lets the agents read these instead of the table. They are laid out as
    /// [`Table::columns`] are.
    pub fn lend(&mut self, columns: &[&[f32]]) -> Result<()> {
        self.is_decided = true;
        self.agents.decide(columns, self.running)
    }

    /// Lets the agents read the table, unless they have been lent other arrays.
    pub(crate) fn finish(self) -> Result<()> {
        if self.is_decided { Ok(()) } else { self.agents.decide(&self.table.columns(), self.running) }
    }
}

impl Deref for Observations<'_> {
    type Target = Table;

    fn deref(&self) -> &Table {
        self.table
    }
}

impl DerefMut for Observations<'_> {
    fn deref_mut(&mut self) -> &mut Table {
        self.table
    }
}
