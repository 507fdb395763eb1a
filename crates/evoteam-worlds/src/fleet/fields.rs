//! Cost-to-go fields, built for a goal in each SIMD lane at once.

use std::sync::Arc;

use evoteam_core::lanes::{Ints, LaneJob, Lanes, MAX_LANES, SimdLevel};

use super::site::Site;

/// Costs are whole numbers, so that equal paths tie exactly. This is a cost of 1.
pub const UNIT: i32 = 64;
/// The cost-to-go of a cell from which the goal cannot be reached.
const UNREACHABLE: i32 = 1 << 27;

/// What each action costs from each cell. Every cost is above 0, and that of a wait is ignored.
pub type Costs = Vec<[i32; 5]>;

/// The cheapest way from each cell to one goal. Clones share their cells.
#[derive(Clone, Debug, Default)]
pub struct Field(Arc<[i32]>);

impl Field {
    /// A field for each goal.
    pub fn build(site: &Site, costs: &Costs, goals: &[u32], level: SimdLevel) -> Vec<Self> {
        let batches = goals.chunks(level.most_lanes());
        batches.flat_map(|goals| level.dispatch(goals.len(), Sweep { site, costs, goals })).collect()
    }

    /// The cost of the cheapest path from a cell.
    #[inline(always)]
    pub fn to_go(&self, cell: u32) -> i32 {
        self.0[cell as usize] >> 3
    }

    /// The first action on that path: the lowest, if paths tie. It is the wait on the goal and where there is no path.
    #[inline(always)]
    pub fn action(&self, cell: u32) -> usize {
        (self.0[cell as usize] & 7) as usize
    }
}

/// Bellman and Ford's relaxation, swept back and forth over the cells whose neighbours have changed.
struct Sweep<'a> {
    site: &'a Site,
    costs: &'a Costs,
    goals: &'a [u32],
}

impl LaneJob for Sweep<'_> {
    type Output = Vec<Field>;

    fn run<L: Lanes>(self, lanes: L) -> Vec<Field> {
        let Self { site, costs, goals } = self;
        let (neighbours, area) = (&site.neighbours[..], site.area());
        lanes.kernel(
            #[inline(always)]
            || {
                let mut table = vec![Ints::splat(lanes, UNREACHABLE << 3); area];
                let mut stale = vec![false; area];
                for (lane, &goal) in goals.iter().enumerate() {
                    table[goal as usize].set(lane, 0);
                    neighbours[goal as usize].iter().for_each(|&next| stale[next as usize] = true);
                }
                let mut backwards = false;
                while stale.contains(&true) {
                    for turn in 0..area {
                        let cell = if backwards { area - 1 - turn } else { turn };
                        if stale[cell] {
                            let (before, mut best) = (table[cell], table[cell]);
                            for action in 1..5 {
                                let beyond = table[neighbours[cell][action] as usize] & !7;
                                best = best.min(beyond + (costs[cell][action] << 3 | action as i32));
                            }
                            table[cell] = best;
                            let changed = before.above(best).mask().any();
                            for &next in &neighbours[cell][1..] {
                                stale[next as usize] |= changed;
                            }
                            stale[cell] = false;
                        }
                    }
                    backwards = !backwards;
                }
                let lane = |lane: usize| Field(table.iter().map(|row| row.get(lane % MAX_LANES)).collect());
                (0..goals.len()).map(lane).collect()
            },
        )
    }
}
