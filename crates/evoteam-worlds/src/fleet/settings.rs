//! The fleet's settings, and the step limit that follows from them.

use evoteam_core::settings;

use super::generate::MAX_SIZE;
use super::simulator::Mode;

/// The most agents. A bid has 16 bits for its owner.
pub const MAX_AGENTS: usize = 1 << 16;

settings! {
    /// What can be set in the fleet world, besides its maps and their agents.
    pub struct FleetSettings {
        /// "lifelong": an agent that reaches its goal gets the next. "one-shot": all must stand on their goals at once.
        mode: Mode = Mode::Lifelong;
        /// The steps of an episode. 0 takes the benchmark's: 256 lifelong, and at most 128 one-shot, or more
        /// where a trip can be longer than that.
        steps: u32 = 0, in 0..=10_000_000;
        /// The rounds of messages in each step: one of wishes, and the rest of claims. With 0 agents are silent.
        rounds: usize = 3, in 0..=100;
        /// The side of generated maps. 0 draws small ones that fit the fleet.
        size: usize = 0, in 0..=MAX_SIZE;
        /// The pogema seed from which every episode's starts and goals are drawn. With -1 it is the episode's own.
        instance: i64 = -1, in -1..=i64::from(u32::MAX);
    }
}

impl FleetSettings {
    /// The steps of an episode, unless its trips are too long for them.
    pub(super) fn usual_steps(&self) -> u32 {
        match (self.steps, self.mode) {
            (0, Mode::Lifelong) => 256,
            (0, Mode::OneShot) => 128,
            (steps, _) => steps,
        }
    }

    /// The steps of an episode. A default that would cut its longest trip short gives way to twice that trip or more.
    pub(super) fn step_limit(&self, longest_trip: impl FnOnce() -> usize) -> u32 {
        let longest = if self.steps == 0 && self.mode == Mode::OneShot { longest_trip() as u32 } else { 0 };
        if longest > self.usual_steps() { (2 * longest).next_power_of_two() } else { self.usual_steps() }
    }
}
