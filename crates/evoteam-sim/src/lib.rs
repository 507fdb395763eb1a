//! Users' own simulators as worlds. See `docs/own-worlds.md`.
//!
//! A [`Declaration`] says what agents sense, do and could tell. A [`Simulation`] steps one episode and a [`Sim`] a
//! batch of them. [`SimWorld`] makes either a [`World`](evoteam_core::World), in which an [`AgentBatch`] does the agents' part.

mod agent_batch;
mod check;
mod declaration;
mod dots;
mod language;
mod layout;
mod mask;
mod network;
mod plain;
pub mod process;
mod rows;
mod world;

use std::sync::Arc;

pub use agent_batch::{AgentBatch, Plan};
pub use check::{check, probes};
pub use declaration::{Action, Better, Content, Declaration, Role};
pub use dots::{dot, size_dots};
pub use layout::{Layout, OWN, RoleLayout, Slot};
pub use mask::{ActionMask, MASK_SUFFIX};
pub use plain::{Order, Orders, Reading, Report, Simulation, maker};
pub use rows::Rows;
pub use world::SimWorld;

use evoteam_core::lanes::Vec2;
use evoteam_core::strategy::Delivery;
use evoteam_core::trace::Shape;
use evoteam_core::{Error, Interrupt, Result};

/// A fact that reaches an agent. A number is the `x` of its value.
pub type Heard = Delivery<Vec2<f32>>;

/// A simulator that steps a batch of episodes in one call. The course of each must depend on its seed and its agents'
/// actions alone.
pub trait Sim {
    /// Starts an episode for each seed.
    fn reset(&mut self, seeds: &[u32]) -> Result<()>;

    /// Writes the [fields](Layout::fields) of every agent in the episodes that are `running`. All are NaN before,
    /// and every option is allowed until it [sets a mask](Rows::set_mask).
    fn observe(&mut self, running: &[bool], out: &mut Rows) -> Result<()>;

    /// Lets all agents act as the agents has decided, and clears `running` for the episodes that are over.
    fn step(&mut self, agents: &AgentBatch, running: &mut [bool]) -> Result<()>;

    /// The declared metrics of each of these episodes, which have ended in the last step.
    fn measure(&mut self, episodes: &[usize]) -> Result<Vec<Vec<f64>>>;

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
