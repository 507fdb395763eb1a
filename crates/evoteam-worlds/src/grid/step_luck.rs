//! The random numbers of each step. All teams in a batch get the same ones (common random numbers), so they are cached.

use evoteam_core::lanes::Lanes;
use evoteam_core::luck::Luck;

/// About as many draws as stay in the processor's cache from one team to the next.
const CACHED_DRAWS: usize = 1024;

/// A draw in each step for each mover: the agents, and then whatever the world moves after them.
pub(super) struct StepLuck<L: Lanes> {
    pub episode: Luck<L>,
    movers: usize,
    /// The draws, ordered by step. Those of the first `cached_steps` steps are kept for the next team.
    draws: Vec<Luck<L>>,
    cached_steps: usize,
    /// The index of this step's first draw.
    first: usize,
}

impl<L: Lanes> StepLuck<L> {
    pub fn new(episode: Luck<L>, movers: usize) -> Self {
        Self { episode, movers, draws: Vec::new(), cached_steps: CACHED_DRAWS / movers, first: 0 }
    }

    #[inline(always)]
    pub fn start_step(&mut self, step: usize) {
        self.first = (step - 1).min(self.cached_steps) * self.movers;
        if step > self.cached_steps {
            self.draws.truncate(self.first);
        }
        if self.draws.len() == self.first {
            let luck = self.episode.of(step);
            for mover in 0..self.movers {
                self.draws.push(luck.of(mover));
            }
        }
    }

    #[inline(always)]
    pub fn of(&self, mover: usize) -> Luck<L> {
        self.draws[self.first + mover]
    }
}
