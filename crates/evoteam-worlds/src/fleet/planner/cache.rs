//! Caches the cost-to-go fields of one program on one map.

use std::sync::Arc;

use evoteam_core::lanes::{MAX_LANES, SimdLevel};
use evoteam_core::program::Code;
use evoteam_core::trace::TurnRecord;

use super::table::SensorTable;
use crate::fleet::cost_to_go::{CostToGo, EdgeCosts, UNIT};
use crate::fleet::features::FleetMap;
use crate::fleet::sensors::{AGAINST, CROWD, EDGE, HEADWIND, OWN};

/// The values of `Crowd` for which the `cost` tree is evaluated, and the values from which the later ones apply.
const CROWDS: [f32; 3] = [0.25, 0.75, 1.5];
const BOUNDS: [f32; 2] = [0.45, 1.05];
/// How many fields a goal can have.
pub const LAYERS: usize = CROWDS.len();
/// The least and the greatest cost of an edge.
const COSTS: (f32, f32) = (1.0 / 16.0, 256.0);
/// On a map of up to this many cells every field is cached. On a larger one a field lives only for its trip.
pub const MOST_KEPT: usize = 3000;

/// The edge costs for one value of `Crowd`, and the field of each goal that has one.
#[derive(Default)]
struct Layer {
    costs: EdgeCosts,
    fields: Vec<Option<CostToGo>>,
}

pub struct CostToGoCache {
    pub map: Arc<FleetMap>,
    level: SimdLevel,
    layers: [Layer; LAYERS],
}

impl CostToGoCache {
    pub fn new(map: Arc<FleetMap>, level: SimdLevel) -> Self {
        Self { map, level, layers: Default::default() }
    }

    /// The layer for an agent with this value of `Crowd`.
    pub fn layer(code: &Code, crowd: f32) -> usize {
        if CROWD.is_in(code) || HEADWIND.is_in(code) { BOUNDS.partition_point(|&bound| bound <= crowd) } else { 0 }
    }

    /// The edge costs of a layer from which a field has been taken.
    #[inline(always)]
    pub fn costs(&self, layer: usize) -> &EdgeCosts {
        &self.layers[layer].costs
    }

    /// The trace of the `cost` tree on one edge of a layer.
    pub fn record(&self, code: &Code, layer: usize, cell: u32, action: usize) -> TurnRecord {
        let mut rows = SensorTable::new(self.level);
        sense_edges(&mut rows, &[self.map.features().edges()[cell as usize]], CROWDS[layer]);
        rows.record(code, action)
    }

    /// The field of each goal.
    pub fn fields(&mut self, code: &Code, layer: usize, goals: &[u32]) -> Vec<CostToGo> {
        let graph = &self.map.graph;
        let Layer { costs, fields } = &mut self.layers[layer];
        if costs.is_empty() {
            (*costs, *fields) = (edge_costs(&self.map, code, CROWDS[layer], self.level), vec![None; graph.area()]);
        }
        let mut missing: Vec<u32> = goals.iter().copied().filter(|&goal| fields[goal as usize].is_none()).collect();
        missing.sort_unstable();
        missing.dedup();
        let keeps = graph.area() <= MOST_KEPT;
        if keeps && let Some(&last) = missing.last() {
            // Spare lanes take the goals that follow, since goals that lie together settle in the same sweeps.
            let all = graph
                .zones
                .as_ref()
                .map_or(&graph.regions[graph.region_of[last as usize] as usize], |zones| &zones.goals);
            let (earlier, later) = all.split_at(all.partition_point(|&goal| goal < last));
            let spare = later.iter().chain(earlier.iter().rev());
            let spare = spare.filter(|&&goal| fields[goal as usize].is_none() && missing.binary_search(&goal).is_err());
            let spare: Vec<u32> =
                spare.take(missing.len().next_multiple_of(MAX_LANES) - missing.len()).copied().collect();
            missing.extend(spare);
        }
        for (&goal, field) in missing.iter().zip(CostToGo::build(graph, costs, &missing, self.level)) {
            fields[goal as usize] = Some(field);
        }
        let wanted = goals.iter().flat_map(|&goal| fields[goal as usize].clone()).collect();
        missing.iter().filter(|_| !keeps).for_each(|&goal| fields[goal as usize] = None);
        wanted
    }
}

/// Fills the rows for `cost` from the [`EDGE`] words of some cells.
fn sense_edges(rows: &mut SensorTable, words: &[[i32; 5]], crowd: f32) {
    rows.resize(5 * words.len());
    let [own, edge] = rows.columns([OWN, EDGE]);
    own.fill(CROWD.near(crowd));
    for (edge, &word) in edge.iter_mut().zip(words.as_flattened()) {
        *edge = word | HEADWIND.near(crowd * AGAINST.value(word));
    }
}

/// Evaluates the `cost` tree on every edge.
fn edge_costs(map: &FleetMap, code: &Code, crowd: f32, level: SimdLevel) -> EdgeCosts {
    let mut rows = SensorTable::new(level);
    let mut costs = EdgeCosts::with_capacity(map.graph.area());
    let cost = |value: f32| if value.is_nan() { COSTS.1 } else { value.clamp(COSTS.0, COSTS.1) };
    for words in map.features().edges().chunks(64) {
        sense_edges(&mut rows, words, crowd);
        let values = rows.evaluate(code).as_chunks::<5>().0;
        costs.extend(values.iter().map(|values| values.map(|value| (cost(value) * UNIT as f32 + 0.5) as i32)));
    }
    costs
}
