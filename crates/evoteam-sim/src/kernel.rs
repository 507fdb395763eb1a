//! The parts of a step that run in SIMD lanes: finding gaps and neighbours, and the turns of all agents.

use std::ops::Range;
use std::sync::Arc;

use evoteam_core::lanes::{Bools, Ints, LaneJob, Lanes, Mask, SimdLevel};
use evoteam_core::program::{Interpreter, TeamCode, Value};

use crate::block::{Block, ElementCache};
use crate::neighbours::{Located, NeighbourLists, NeighbourSearch};
use crate::plan::Plan;
use crate::scene::Scene;
use crate::schema::{NEIGHBOURS, POSITION, Schema};
use crate::state::{BatchState, IDLE};
use crate::turn::BlockTurn;

/// A plan, and the consecutive episodes that run it.
pub(crate) type Assignment = (Arc<Plan>, Range<usize>);

/// Hides the instruction set and the number of lanes.
pub(crate) trait Kernel: Send + Sync {
    /// Whether each column was left out or has a NaN.
    fn gaps(&self, scene: Scene) -> Vec<bool>;

    /// Lets every agent that has a role in this step take its turn.
    fn take_turns(&mut self, scene: Scene, gaps: &[bool], plans: &[Assignment], state: &mut BatchState);
}

/// The kernel with the fewest lanes that hold this many rows, or else with the most.
pub(crate) fn kernel(level: SimdLevel, rows: usize, schema: &Schema) -> Box<dyn Kernel> {
    struct Build<'a>(&'a Schema);

    impl LaneJob for Build<'_> {
        type Output = Box<dyn Kernel>;

        fn run<L: Lanes>(self, lanes: L) -> Self::Output {
            let (interpreter, cache) = (Interpreter::new(lanes), ElementCache::new(lanes, self.0));
            Box::new(LaneKernel { lanes, interpreter, cache, kept: Vec::new(), search: NeighbourSearch::default() })
        }
    }
    level.dispatch(rows.min(level.most_lanes()), Build(schema))
}

struct LaneKernel<L: Lanes> {
    lanes: L,
    interpreter: Interpreter<L>,
    cache: ElementCache<L>,
    kept: Vec<Value<L>>,
    search: NeighbourSearch,
}

impl<L: Lanes> Kernel for LaneKernel<L> {
    fn gaps(&self, scene: Scene) -> Vec<bool> {
        let has_gaps = |column| {
            self.lanes.kernel(
                #[inline(always)]
                || scene.has_gaps(column),
            )
        };
        (0..scene.columns.len()).map(has_gaps).collect()
    }

    fn take_turns(&mut self, scene: Scene, gaps: &[bool], plans: &[Assignment], state: &mut BatchState) {
        let neighbours = scene.layout.sets.get_index_of(NEIGHBOURS);
        for (plan, episodes) in plans {
            let Some(team) = &plan.team else { continue };
            if let Some(set) = neighbours.filter(|&set| plan.reads_set(set)) {
                if state.neighbours.most == 0 {
                    state.neighbours = NeighbourLists::new(state.rows(), scene.layout.sets[set].most);
                }
                episodes.clone().for_each(|episode| self.find_neighbours(scene, episode * state.agents, state));
            }
            let rows = episodes.start * state.agents..episodes.end * state.agents;
            self.lanes.kernel(
                #[inline(always)]
                || self.run_rows(scene, gaps, (team, plan.is_shared), rows, state),
            );
        }
    }
}

impl<L: Lanes> LaneKernel<L> {
    /// For the episode whose first agent is in this row.
    fn find_neighbours(&mut self, scene: Scene, first: usize, state: &mut BatchState) {
        let layout = scene.layout;
        let roles = || layout.declaration.roles.iter().zip(&layout.roles);
        let add = |points: &mut Vec<Located>, agents: &Range<usize>| {
            let rows = (first + agents.start..first + agents.end).filter(|&row| state.roles[row] != IDLE);
            let located = rows.filter_map(|row| Some((row as u32, scene.get(POSITION, row)?)));
            points.extend(located.filter(|(_, at)| at.x.is_finite() && at.y.is_finite()));
        };
        for ((_, role), schema) in roles() {
            let Some(neighbours) = &role.neighbours else { continue };
            state.neighbours.counts[first..][schema.agents.clone()].fill(0);
            self.search.seekers.clear();
            add(&mut self.search.seekers, &schema.agents);
            self.search.candidates.clear();
            for ((name, _), other) in roles() {
                if other.agents == schema.agents && neighbours.roles.is_empty() {
                    self.search.candidates.extend(&self.search.seekers);
                } else if neighbours.roles.is_empty() || neighbours.roles.contains(name) {
                    add(&mut self.search.candidates, &other.agents);
                }
            }
            let (sight, most) = (neighbours.sight.unwrap_or(f64::INFINITY) as f32, neighbours.most.min(state.agents));
            self.lanes.kernel(
                #[inline(always)]
                || self.search.run(self.lanes, sight, most, &mut state.neighbours),
            );
        }
    }

    #[inline(always)]
    fn run_rows(
        &mut self,
        scene: Scene,
        gaps: &[bool],
        (team, is_shared): (&TeamCode, bool),
        rows: Range<usize>,
        state: &mut BatchState,
    ) {
        let (lanes, agents, is_recorded) = (self.lanes, state.agents, state.records.is_some());
        let mut block = Block { lanes, scene, gaps, state, cache: &mut self.cache, first: 0, output: 0 };
        for first in rows.clone().step_by(L::COUNT) {
            block.first = first;
            block.cache.clear();
            let roles = Ints::from_slice(lanes, &block.state.roles[first..]);
            let mut waiting = Mask::first(L::COUNT.min(rows.end - first)) & !roles.is(IDLE).mask();
            let turns = &mut block.state.turns[first..];
            Ints::from_slice(lanes, turns).count(Bools::from_mask(lanes, waiting)).store(turns);

            while let Some(lane) = waiting.into_iter().next() {
                let role = block.state.roles[first + lane];
                let (agent, together) = match is_shared {
                    _ if is_recorded => ((first + lane) % agents, Mask(1 << lane)),
                    true => (0, waiting & roles.is(role).mask()),
                    false => ((first + lane) % agents, waiting & every(agents, lane)),
                };
                let mut turn =
                    BlockTurn { block: &mut block, interpreter: &mut self.interpreter, team, agent, lanes: together };
                turn.take(&scene.layout.roles[role as usize], &mut self.kept);
                waiting &= !together;
            }
        }
    }
}

/// Every `step`-th lane from `first` on.
fn every(step: usize, first: usize) -> Mask {
    Mask((first..u32::BITS as usize).step_by(step).fold(0, |bits, lane| bits | 1 << lane))
}
