//! Public benchmarks of multi-agent learning, as ordinary batched simulators.

pub mod spread;
