//! The built-in worlds. They use only the public API of `evoteam-core` and `evoteam-sim`, so a user's world can do all that they do.

pub mod benchmarks;
pub mod fleet;
pub mod grid;
pub mod navigation;
pub mod negotiation;
pub mod pursuit;
pub mod tiles;
pub mod wumpus;

use evoteam_core::WorldKind;

/// Every built-in world.
pub const WORLDS: &[WorldKind] = &[
    navigation::KIND,
    tiles::KIND,
    negotiation::KIND,
    pursuit::KIND,
    wumpus::KIND,
    fleet::KIND,
    benchmarks::spread::KIND,
];
