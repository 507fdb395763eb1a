//! What a world declares to searches, reports and exports.

use std::ops::Range;

use rand::RngExt;

use crate::design::Design;
use crate::episode::{Episode, Stage};
use crate::luck;
use crate::metrics::Metric;
use crate::program::Vocabulary;
use crate::strategy::Facts;

/// What a world declares.
#[derive(Clone, Debug, Default)]
pub struct Spec {
    /// The most agents in an episode.
    pub agents: usize,
    /// The language of its programs. It has no outputs if its agents run none.
    pub vocabulary: Vocabulary,
    /// What its strategies can speak of. There are no facts if its agents follow none.
    pub facts: Facts,
    /// What messages can be about.
    pub topics: Vec<String>,
    /// What it measures. The first is the default goal, unless the world suggests another.
    pub metrics: Vec<Metric>,
    /// The name of each map.
    pub maps: Vec<String>,
    /// The maps for training and validation.
    pub training_maps: Range<u32>,
    /// The maps for the test. If they are the training maps, only the seeds are new.
    pub test_maps: Range<u32>,
    /// Designs that go by a name.
    pub baselines: Vec<Baseline>,
    /// Whose code its rules are.
    pub origin: Origin,
    /// For a simulator that steps a batch of episodes in one call, and so is fast: the most agent-steps in an episode.
    pub batched_steps: Option<u64>,
    /// On a grid where each program gives one vector to step along: the length below which the agent stays.
    pub steering_radius: Option<f32>,
}

/// Whose code the rules of a world are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// Ours, so the experiment's settings say all about them.
    #[default]
    BuiltIn,
    /// A user's simulator in this process. It can change while the experiment stays the same.
    Simulator,
    /// A user's simulator outside this process. Whatever merely reads a run must not start it.
    External,
}

/// A design that comes with a world.
#[derive(Clone, Debug)]
pub struct Baseline {
    /// What `eval` calls it.
    pub name: String,
    /// The design.
    pub design: Design,
    /// Whether every result is shown beside it.
    pub shown: bool,
}

impl Spec {
    /// Whether its agents run programs.
    pub fn has_programs(&self) -> bool {
        !self.vocabulary.outputs().is_empty()
    }

    /// Whether its agents follow a strategy.
    pub fn has_facts(&self) -> bool {
        !self.facts.facts.is_empty()
    }

    /// Whether its rules are a user's code.
    pub fn is_simulator(&self) -> bool {
        self.origin != Origin::BuiltIn
    }

    /// Whether its episodes need a program outside this one.
    pub fn is_external(&self) -> bool {
        self.origin == Origin::External
    }

    /// The index of the metric with this name.
    pub fn metric(&self, name: &str) -> Option<usize> {
        self.metrics.iter().position(|metric| metric.name.eq_ignore_ascii_case(name))
    }

    /// The index of the metric that tells whether the job was finished, if there is one.
    pub fn success(&self) -> Option<usize> {
        self.metrics.iter().position(|metric| metric.is_success)
    }

    /// The maps of a stage.
    pub fn maps_of(&self, stage: Stage) -> Range<u32> {
        if stage == Stage::Test { self.test_maps.clone() } else { self.training_maps.clone() }
    }

    /// The `round`-th set of new episodes for a stage of the run with this seed. It goes through the maps in turn, and
    /// the next round goes on where this one ends.
    pub fn draw(&self, stage: Stage, seed: u64, round: u64, count: usize) -> Vec<Episode> {
        // The top bits of a seed tell its stage, which also keeps the small seeds that users give out of training.
        let (top, free_bits) = match stage {
            Stage::Training => (1 << 31, 31),
            Stage::Validation => (1 << 30, 30),
            Stage::Test => (0, 30),
        };
        let (maps, mut rng) = (self.maps_of(stage), luck::rng(seed, "episodes", [stage as u64, round]));
        let episode = |i: u64| {
            let seed = top | rng.random::<u32>() >> (32 - free_bits);
            Episode { map: maps.start + ((round * count as u64 + i) % maps.len() as u64) as u32, layout: seed, seed }
        };
        (0..count as u64).map(episode).collect()
    }
}
