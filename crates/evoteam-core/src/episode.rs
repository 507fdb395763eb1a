//! Episodes, and the stages of a run that they serve.

use serde::{Deserialize, Serialize};

/// What decides the course of one run of a world, apart from the design.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Episode {
    /// Its index in [`Spec::maps`](crate::Spec::maps).
    pub map: u32,
    /// The seed of whatever the map leaves to be drawn, such as the starts.
    pub layout: u32,
    /// The seed of its luck.
    pub seed: u32,
}

/// What episodes are for. No seed serves two of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Guiding the search.
    Training,
    /// Choosing its winner.
    Validation,
    /// Scoring the winner.
    Test,
}
