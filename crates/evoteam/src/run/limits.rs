//! When a search stops, and why.

use std::fmt;

use evoteam_core::settings::{Document, outside};
use evoteam_core::{Goal, Result, settings};
use serde::{Deserialize, Serialize};

use super::Progress;

/// Why a search stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stop {
    /// It had run `search.generations`.
    Generations,
    /// Going on would have passed `search.episodes`.
    Episodes,
    /// It had run for `search.seconds`.
    Time,
    /// It reached `search.target`.
    Target,
    /// It had not improved for `search.stagnation` generations.
    Stagnation,
    /// A rule of its own ended it.
    Converged,
    /// Its tables had filled `search.memory`.
    Memory,
    /// It was asked to.
    Interrupted,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Generations => "it ran all of its generations",
            Self::Episodes => "its budget of episodes was spent",
            Self::Time => "its time was up",
            Self::Target => "it reached its target",
            Self::Stagnation => "it had stagnated",
            Self::Converged => "it had converged",
            Self::Memory => "its tables had filled search.memory",
            Self::Interrupted => "it was interrupted",
        })
    }
}

settings! {
    /// The limits that are off unless they are set.
    pub struct Optional {
        /// The most episodes for search and validation together. 0 sets no limit.
        episodes: u64 = 0;
        /// The search stops after this many seconds.
        seconds: f64 = f64::INFINITY, in 0.0..=f64::INFINITY;
        /// The search stops once a generation's best is this good under the first goal. `nan` sets no target.
        target: f64 = f64::NAN;
        /// The search stops after this many generations without a new best. 0 sets no limit.
        stagnation: usize = 0;
    }
}

/// The limits of a search.
#[derive(Clone, Debug)]
pub struct Limits {
    /// The most generations.
    pub generations: u64,
    /// The others.
    pub other: Optional,
}

impl Limits {
    /// The settings that say only how long a run goes on and how it is scored, so that a resumed run may change them.
    pub const ADJUSTABLE: [&str; 7] = [
        "search.generations",
        "search.episodes",
        "search.seconds",
        "search.target",
        "search.stagnation",
        "validation.",
        "test.",
    ];

    pub fn read(document: &mut Document, generations: u64) -> Result<Self> {
        let note = &[" The most generations. The first, random one counts."];
        let check = |generations: &u64| outside(generations, &(1..=1_000_000_000));
        Ok(Self {
            generations: document.take("search", "generations", note, generations, check)?,
            other: document.read("search")?,
        })
    }

    /// The budget of episodes.
    pub fn episodes(&self) -> Option<u64> {
        Some(self.other.episodes).filter(|&episodes| episodes > 0)
    }

    /// The limit that has been reached, if any. None stops a search that has yet to finish a generation.
    pub fn reached(&self, progress: &Progress, goal: &Goal) -> Option<Stop> {
        let (history, limits) = (&progress.history, &self.other);
        let best = history.last()?.costs.best;
        let reasons = [
            (best <= goal.flip(limits.target), Stop::Target),
            (limits.stagnation > 0 && history.len() - 1 - progress.record >= limits.stagnation, Stop::Stagnation),
            (history.len() as u64 >= self.generations, Stop::Generations),
            (progress.seconds >= limits.seconds, Stop::Time),
        ];
        reasons.into_iter().find_map(|(holds, stop)| holds.then_some(stop))
    }

    /// How far the search has come towards the nearest limit, from 0 to 1.
    pub fn fraction(&self, progress: &Progress) -> f64 {
        let by_episodes = self.episodes().map_or(0.0, |most| progress.episodes as f64 / most as f64);
        let by_generations = progress.history.len() as f64 / self.generations as f64;
        by_generations.max(by_episodes).max(progress.seconds / self.other.seconds).min(1.0)
    }
}
