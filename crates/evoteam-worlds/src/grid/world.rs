//! Makes a world of a grid and its rules.

use evoteam_core::arena::Arena;
use evoteam_core::lanes::Lanes;
use evoteam_core::trace::{Look, Shape};
use evoteam_core::{ArenaWorld, Episode, InLanes, RunOptions, Spec, World};

use super::{Grid, GridBatch};

/// What sets one grid world apart from the others.
pub trait GridRules: Sized + Send + Sync + 'static {
    /// The arena that plays these rules.
    type Arena<'a, L: Lanes>: Arena<L>;

    /// Whether the goals of a map stay as they are, and so belong to its scenery.
    const FIXED_GOALS: bool = false;

    /// An arena for a batch of episodes.
    fn arena<'a, L: Lanes>(&'a self, batch: &GridBatch<'a, '_, L>) -> Self::Arena<'a, L>;
}

/// A world on a grid.
pub struct GridWorld<R> {
    spec: Spec,
    grid: Grid,
    rules: R,
}

impl<R: GridRules> GridWorld<R> {
    /// The world that plays these rules in SIMD lanes.
    pub fn boxed(spec: Spec, grid: Grid, rules: R) -> Box<dyn World> {
        Box::new(InLanes(Self { spec, grid, rules }))
    }
}

impl<R: GridRules> ArenaWorld for GridWorld<R> {
    type Arena<'a, L: Lanes> = R::Arena<'a, L>;

    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn shape(&self, episode: &Episode) -> usize {
        self.grid.shape(episode)
    }

    fn scenery(&self, episode: &Episode) -> Vec<Shape> {
        let map = self.grid.maps.map(episode);
        let goals = map.goals.iter().enumerate().map(|(agent, goal)| goal.shape(Look::Goal).of(agent));
        map.floor.scenery().into_iter().chain(goals.filter(|_| R::FIXED_GOALS)).collect()
    }

    fn arena<L: Lanes>(&self, lanes: L, episodes: &[Episode], options: RunOptions) -> Self::Arena<'_, L> {
        self.rules.arena(&GridBatch { lanes, grid: &self.grid, spec: &self.spec, episodes, options })
    }
}
