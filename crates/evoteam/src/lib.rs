//! Evolves what a team of agents should do, and what they should tell each other.
//!
//! ```
//! use evoteam::Experiment;
//!
//! let experiment = Experiment::open("navigation", &["search.population=100", "search.generations=10"])?;
//! let outcome = experiment.evolve()?;
//! println!("{}solves {:.0}%", outcome.best.text, 100.0 * outcome.best.test["solved"].mean);
//! # Ok::<(), evoteam::Error>(())
//! ```

mod built_in;
mod calibration;
pub mod cli;
pub mod compare;
mod control;
mod defaults;
mod designs;
mod evaluation;
mod experiment;
pub mod explain;
pub mod export;
pub mod fingerprint;
mod folder;
mod goals;
mod limits;
mod problem;
mod progress;
pub mod replay;
pub mod report;
pub mod reproduce;
pub mod run;
mod run_files;
pub mod script;
pub mod signals;
pub mod snapshot;
pub mod statistics;
mod summary;
pub mod text;

/// The language, the engine and the contracts, and in [`sim`](core::sim) what makes a simulator a world.
pub mod core {
    pub use evoteam_core::*;
    pub use evoteam_sim as sim;
}

pub use built_in::{BuiltIn, EXPERIMENTS};
pub use control::Control;
pub use evaluation::{Evaluation, Scores};
pub use evoteam_core::{Design, Error, Interrupt, Result};
pub use evoteam_search as search;
pub use evoteam_worlds as worlds;
pub use experiment::{Experiment, Recipe, WorldMaker};
pub use run::{Outcome, Run};
pub use run_files::is_design_of_run;
