//! The settings that all grid worlds have.

use evoteam_core::settings;
use serde::{Deserialize, Serialize};

/// The most agents on a map.
pub const MAX_AGENTS: usize = 10_000;
pub(super) const MAX_STEPS: usize = 100_000;

/// How a program names another agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Addressing {
    /// By its rank in distance: `Ag1` is the nearest.
    Nearness,
    /// By its number: `Ag#1` is agent 1.
    Number,
}

settings! {
    /// What can be set in every grid world.
    pub struct GridSettings {
        /// The most steps in an episode. 0 suits the map: 51 up to 11 by 11 cells, and more on larger ones.
        steps: usize = 0, in 0..=MAX_STEPS;
        /// An agent stays where it is if its program's output is shorter than this.
        radius: f64 = 1.0, in 1e-9..=1e9;
        /// How programs name other agents: by "nearness" (Ag1 is the nearest) or by "number" (Ag#1 is agent 1).
        addressing: Addressing = Addressing::Nearness;
        /// Evolution senses and addresses only this many of the nearest agents. A team file may use them all.
        nearest: usize = 3, in 0..=MAX_AGENTS;
        /// Fitness for each goal that is reached.
        bonus: f64 = 3000.0, in -1e12..=1e12;
        /// Fitness for each step to spare when the job is done.
        speed_bonus: f64 = 80.0, in -1e12..=1e12;
        /// Fitness for each cell of progress when time runs out.
        progress_bonus: f64 = 100.0, in -1e12..=1e12;
    }
}
