//! The language, the SIMD engine and the contracts of evoteam. It knows no particular world and no search.

pub mod ablation;
pub mod arena;
pub mod comm;
pub mod design;
pub mod error;
pub mod evaluator;
pub mod goal;
mod interrupt;
pub mod lanes;
pub mod luck;
pub mod policy;
pub mod program;
mod scope;
pub mod sealed;
pub mod settings;
pub mod sim;
pub mod stepper;
pub mod strategy;
pub mod trace;
pub mod world;

pub use design::Design;
pub use error::{Error, Result, Source};
pub use goal::{Cost, Costs, Goal};
pub use interrupt::Interrupt;
pub use scope::Scope;
pub use world::{Episode, Job, Metric, Metrics, Spec, World};
