//! Users' own simulators as worlds. See `docs/own-worlds.md`.
//!
//! A [`Declaration`] says what agents sense, do and could tell. A [`Simulation`] steps one episode and a [`Sim`] a
//! batch of them. [`SimWorld`] makes either a [`World`](evoteam_core::World), in which an [`AgentBatch`] does the
//! agents' part.

mod agent_batch;
mod block;
mod check;
mod contract;
mod declaration;
mod dots;
mod kernel;
mod language;
mod layout;
mod neighbours;
mod network;
mod orders;
mod plan;
pub mod process;
mod report;
mod scene;
mod schema;
mod simulation;
mod state;
mod table;
mod turn;
mod world;

pub use agent_batch::AgentBatch;
pub use check::{check, probes};
pub use contract::{Context, Observations, Sim};
pub use declaration::{Action, Better, Content, Declaration, Neighbours, Role, Set};
pub use dots::{dot, size_dots};
pub use layout::{Layout, OWN};
pub use network::Heard;
pub use orders::{Order, Orders};
pub use plan::Plan;
pub use report::{Reading, Report};
pub use schema::{ActionSchema, Column, Elements, RoleSchema, Schema, SetSchema};
pub use simulation::{Simulation, maker};
pub use table::Table;
pub use world::{SimWorld, WorldMaker, batch_maker};
