//! One agent of a grid world, in lanes.

use evoteam_core::lanes::Lanes;
use evoteam_core::program::Value;

use super::{Cells, Window};

/// An agent, with whatever else its world keeps about it.
pub struct GridAgent<L: Lanes, T> {
    /// The current cell.
    pub cell: Cells<L>,
    /// The start cell.
    pub start: Cells<L>,
    /// The state that is particular to the world.
    pub own: T,
    pub(super) window: Window<L>,
    /// The program's previous output, not yet tidied.
    pub(super) last: Value<L>,
    /// Whether the program needs the other agents ranked.
    pub(super) ranks: bool,
    /// Whether the program reads `last`.
    pub(super) remembers: bool,
}
