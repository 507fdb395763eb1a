//! The built-in worlds. They use only the public API of `evoteam-core`, so a user's world can do all that they do.

pub mod fleet;
pub mod grid;
pub mod navigation;
pub mod negotiation;
pub mod process;
pub mod pursuit;
pub mod tiles;
pub mod wumpus;

use evoteam_core::settings::Document;
use evoteam_core::{Result, World};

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

/// Every built-in world.
pub const WORLDS: &[WorldKind] = &[
    navigation::KIND,
    tiles::KIND,
    negotiation::KIND,
    pursuit::KIND,
    wumpus::KIND,
    fleet::KIND,
    process::KIND,
    process::STAND_IN,
];
