//! The channel in each lane of a batch.

use evoteam_core::comm::{Channel, Radio};
use evoteam_core::lanes::{Ints, Lanes};
use evoteam_core::trace::Message;
use evoteam_core::{Episode, RunOptions};

/// A radio for each episode.
pub(super) struct Radios<L: Lanes> {
    /// Each episode's radio and seed.
    pub radios: Vec<(Radio, u32)>,
    /// Counts the messages of this turn, so that each gets a random draw of its own.
    pub tried: Ints<L>,
    /// Whether even a message that nobody reads is counted, is logged or spends a budget.
    pub all_matter: bool,
}

impl<L: Lanes> Radios<L> {
    /// The radios of a batch, or `None` if every message arrives at once and none is logged.
    pub fn new(lanes: L, channel: Channel, agents: usize, episodes: &[Episode], options: RunOptions) -> Option<Self> {
        let radio = Radio::new(channel, agents, options.record);
        (!radio.is_plain()).then(|| Self {
            radios: episodes.iter().map(|episode| (radio.clone(), episode.seed)).collect(),
            tried: Ints::splat(lanes, 0),
            all_matter: options.costly_metrics || options.record || channel.budget.is_finite(),
        })
    }

    pub fn reset(&mut self) {
        for (radio, seed) in &mut self.radios {
            radio.reset(*seed);
        }
    }

    #[inline(always)]
    pub fn start_turn(&mut self) {
        self.tried = self.tried.all(0);
    }

    /// What was sent in the first lane since the last call.
    pub fn take_log(&mut self) -> Vec<Message> {
        self.radios[0].0.take_log()
    }
}
