//! When a search stops, and why.

use std::fmt;

use evoteam_core::settings::{Document, outside};
use evoteam_core::{Goal, Result, settings};
use serde::{Deserialize, Serialize};

use crate::progress::{Effort, Progress};

/// The most that `search.generations` can be.
const MAX_GENERATIONS: u64 = 1_000_000_000;
/// The share of a time limit that the search may take. Validation and the test each get half of the rest.
const SEARCH_SHARE: f64 = 0.8;
/// The seconds that validation and the test may each take under any time limit, so that in a fast world they are whole.
const LEAST_SECONDS: f64 = 0.25;
/// The episodes that validation may spend after even the smallest search.
const LEAST_VALIDATION: u64 = 256;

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
    /// Its tables had filled `search.memory`, or its trees had grown to the limit of a generation.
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
            Self::Memory => "it had filled the memory that it may use",
            Self::Interrupted => "it was interrupted",
        })
    }
}

settings! {
    /// The limits that are off unless they are set.
    pub struct Optional {
        /// The most episodes for search and validation together. 0 sets no limit.
        episodes: u64 = 0;
        /// About the most seconds for the whole run.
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
    /// Whether a setting says only how long a run goes on or how it is scored, so that a resumed run may change it.
    pub fn is_adjustable(key: &str) -> bool {
        let is_limit = |name| ["generations", "episodes", "seconds", "target", "stagnation"].contains(&name);
        key.strip_prefix("search.").is_some_and(is_limit) || key.starts_with("validation.") || key.starts_with("test.")
    }

    pub fn read(document: &mut Document, generations: u64) -> Result<Self> {
        let note = &[" The most generations. The first, random one counts."];
        let check = |generations: &u64| outside(generations, &(1..=MAX_GENERATIONS));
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
            (best.violation <= 0.0 && best.value <= goal.flip(limits.target), Stop::Target),
            (limits.stagnation > 0 && history.len() - 1 - progress.record >= limits.stagnation, Stop::Stagnation),
            (history.len() as u64 >= self.generations, Stop::Generations),
        ];
        reasons.into_iter().find_map(|(holds, stop)| holds.then_some(stop))
    }

    /// The limit that so many more episodes would pass, if any. Their time is predicted from the pace so far.
    pub fn passed_by(&self, episodes: u64, progress: &Progress, most_validation: usize) -> Option<Stop> {
        let (done, total) = (progress.effort.episodes, progress.effort.episodes + episodes);
        let validation = self.validation_episodes(&progress.effort, most_validation) as u64;
        if self.episodes().is_some_and(|most| total + validation > most) {
            return Some(Stop::Episodes);
        }
        let seconds = progress.seconds * total as f64 / done as f64;
        (progress.has_begun && seconds >= self.search_seconds()).then_some(Stop::Time)
    }

    /// The seconds that the search may take.
    pub fn search_seconds(&self) -> f64 {
        SEARCH_SHARE * self.other.seconds
    }

    /// The episodes that validation may spend: about a tenth of the run, and at most `most`.
    pub fn validation_episodes(&self, effort: &Effort, most: usize) -> usize {
        let tenth = self.episodes().map_or(Self::validation_after(effort), |budget| budget as usize / 10);
        most.min(tenth)
    }

    /// The episodes of validation that are a tenth of a run whose search took this much, however early it ended.
    pub fn validation_after(effort: &Effort) -> usize {
        (effort.episodes / 9).max(LEAST_VALIDATION) as usize
    }

    /// How many episodes that take this long each the time limit leaves to validation, and as many to the test.
    pub fn affordable_after_search(&self, seconds_each: f64) -> usize {
        (((1.0 - SEARCH_SHARE) / 2.0 * self.other.seconds).max(LEAST_SECONDS) / seconds_each) as usize
    }

    /// Refuses limits that a resumed run has already passed.
    pub fn check_resumed(&self, progress: &Progress, document: &Document) -> Result<()> {
        let limits = [
            ("search.generations", progress.history.len() as u64, Some(self.generations)),
            ("search.episodes", progress.effort.episodes, self.episodes()),
        ];
        match limits.into_iter().find(|&(_, done, most)| most.is_some_and(|most| most < done)) {
            Some((key, done, _)) => Err(document.error(key, format!("the run has already done {done}"))),
            None => Ok(()),
        }
    }

    /// The assignment that lifts the limit at which a run stopped, if the user now sets another limit on its length.
    pub fn to_lift(&self, stopped: Stop, document: &Document) -> Result<Option<String>> {
        let lengths = [
            ("search.generations", true),
            ("search.episodes", self.episodes().is_some()),
            ("search.seconds", self.other.seconds.is_finite()),
        ];
        let Some((named, _)) = lengths.into_iter().find(|&(key, is_finite)| is_finite && document.is_overridden(key))
        else {
            return Ok(None);
        };
        let (key, off) = match stopped {
            Stop::Generations => ("search.generations", MAX_GENERATIONS.to_string()),
            Stop::Episodes => ("search.episodes", "0".to_owned()),
            Stop::Time => ("search.seconds", "inf".to_owned()),
            Stop::Target => ("search.target", "nan".to_owned()),
            Stop::Stagnation => ("search.stagnation", "0".to_owned()),
            Stop::Converged | Stop::Memory => {
                return Err(document.error(named, format!("the run cannot go further, since {stopped}")));
            }
            Stop::Interrupted => return Ok(None),
        };
        Ok((!document.is_overridden(key)).then(|| format!("{key}={off}")))
    }

    /// How far the search has come towards the nearest limit, from 0 to 1.
    pub fn fraction(&self, progress: &Progress) -> f64 {
        let by_episodes = self.episodes().map_or(0.0, |most| progress.effort.episodes as f64 / most as f64);
        let by_generations = progress.history.len() as f64 / self.generations as f64;
        by_generations.max(by_episodes).max(progress.seconds / self.search_seconds()).min(1.0)
    }
}
