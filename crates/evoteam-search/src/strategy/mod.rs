//! Searches for strategies, in any world that declares facts.

pub mod variation;
