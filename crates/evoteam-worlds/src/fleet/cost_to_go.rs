//! Cost-to-go fields. Many are built at once, with a goal in each SIMD lane, and a few one by one.

use std::sync::Arc;

use evoteam_core::lanes::{Ints, LaneJob, Lanes, MAX_LANES, SimdLevel};

use super::graph::{GridGraph, REVERSE};

/// A cost of 1 in fixed point. Costs are whole numbers, so that equal paths tie exactly.
pub const UNIT: i32 = 64;
/// The cost-to-go of a cell from which the goal cannot be reached.
const UNREACHABLE: i32 = 1 << 27;
/// For up to this many goals, Dijkstra's search from each is faster than one SIMD sweep for all.
const FEW_GOALS: usize = 4;

/// What each action costs from each cell. Every cost is above 0, and that of a wait is ignored.
pub type EdgeCosts = Vec<[i32; 5]>;

/// The cheapest way from each cell to one goal. Clones share their cells.
///
/// A cell holds its cost-to-go above three bits for its action, so the least of two is the cheaper or the lower action.
#[derive(Clone, Debug, Default)]
pub struct CostToGo(Arc<[i32]>);

impl CostToGo {
    /// A field for each goal.
    pub fn build(graph: &GridGraph, costs: &EdgeCosts, goals: &[u32], level: SimdLevel) -> Vec<Self> {
        let batch = |goals: &[u32]| match goals.len() {
            ..=FEW_GOALS => goals.iter().map(|&goal| dijkstra(graph, costs, goal)).collect(),
            lanes => level.dispatch(lanes, Sweep { graph, costs, goals }),
        };
        goals.chunks(level.most_lanes()).flat_map(batch).collect()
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

/// Dijkstra's search outwards from one goal, without a heap. Each round goes on from all cells of the front that are
/// within a usual edge of its nearest. A cell that is later reached more cheaply joins the front again.
fn dijkstra(graph: &GridGraph, costs: &EdgeCosts, goal: u32) -> CostToGo {
    let neighbours = &graph.neighbours[..];
    let area = graph.area();
    let usual_edge = (costs.as_flattened().iter().map(|&cost| i64::from(cost)).sum::<i64>() / (5 * area) as i64) as i32;
    let mut table = vec![UNREACHABLE << 3; area];
    let mut is_listed = vec![false; area];
    // To spare branches, a cell is always written past the end of a list, and is in it once the length has grown.
    let mut front = vec![0; area + 1];
    let mut due = vec![0; area];
    let mut front_len = 1;
    (table[goal as usize], front[0]) = (0, goal);
    while let Some(nearest) = front[..front_len].iter().map(|&cell| table[cell as usize]).min() {
        let mut due_len = 0;
        for index in 0..std::mem::take(&mut front_len) {
            let cell = front[index];
            let is_due = table[cell as usize] <= nearest + (usual_edge << 3);
            (due[due_len], front[front_len]) = (cell, cell);
            due_len += usize::from(is_due);
            front_len += usize::from(!is_due);
        }
        for &cell in &due[..due_len] {
            is_listed[cell as usize] = false;
            let beyond = table[cell as usize] & !7;
            for (&from, &action) in neighbours[cell as usize].iter().zip(&REVERSE).skip(1) {
                let before = table[from as usize];
                let offer = beyond + (costs[from as usize][action] << 3 | action as i32);
                let joins = (offer >> 3 < before >> 3) & !is_listed[from as usize];
                (table[from as usize], front[front_len]) = (before.min(offer), from);
                is_listed[from as usize] |= joins;
                front_len += usize::from(joins);
            }
        }
    }
    CostToGo(table.into())
}

/// Bellman and Ford's relaxation, swept back and forth over the cells whose neighbours have changed.
struct Sweep<'a> {
    graph: &'a GridGraph,
    costs: &'a EdgeCosts,
    goals: &'a [u32],
}

impl LaneJob for Sweep<'_> {
    type Output = Vec<CostToGo>;

    fn run<L: Lanes>(self, lanes: L) -> Vec<CostToGo> {
        let Self { graph, costs, goals } = self;
        let neighbours = &graph.neighbours[..];
        let area = graph.area();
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
                            let before = table[cell];
                            let mut best = table[cell];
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
                let lane = |lane: usize| CostToGo(table.iter().map(|row| row.get(lane % MAX_LANES)).collect());
                (0..goals.len()).map(lane).collect()
            },
        )
    }
}
