//! The cost-to-go fields of one program on one site.

use std::sync::Arc;

use evoteam_core::lanes::{MAX_LANES, SimdLevel};
use evoteam_core::program::Code;
use evoteam_core::trace::TurnRecord;

use super::rows::Rows;
use crate::fleet::fields::{Costs, Field, UNIT};
use crate::fleet::sensors::{AGAINST, CROWD, EDGE, HEADWIND, OWN};
use crate::fleet::site::Site;

/// The values of `Crowd` for which the `cost` tree is evaluated, and the readings from which the later ones apply.
const CROWDS: [f32; 3] = [0.25, 0.75, 1.5];
const BOUNDS: [f32; 2] = [0.45, 1.05];
/// How many fields a goal can have.
pub const LAYERS: usize = CROWDS.len();
/// The least and the greatest cost of an edge.
const COSTS: (f32, f32) = (1.0 / 16.0, 256.0);
/// On a site of up to this many cells every field is kept. On a larger one a field lives only for its trip.
pub const MOST_KEPT: usize = 3000;

/// The edge costs for one value of `Crowd`, and the field of each goal that has one.
#[derive(Default)]
struct Layer {
    costs: Costs,
    fields: Vec<Option<Field>>,
}

pub struct Guide {
    pub site: Arc<Site>,
    level: SimdLevel,
    layers: [Layer; LAYERS],
}

impl Guide {
    pub fn new(site: Arc<Site>, level: SimdLevel) -> Self {
        Self { site, level, layers: Default::default() }
    }

    /// The layer for an agent with this reading of `Crowd`.
    pub fn layer(code: &Code, crowd: f32) -> usize {
        if CROWD.is_in(code) || HEADWIND.is_in(code) { BOUNDS.partition_point(|&bound| bound <= crowd) } else { 0 }
    }

    /// The edge costs of a layer from which a field has been taken.
    #[inline(always)]
    pub fn costs(&self, layer: usize) -> &Costs {
        &self.layers[layer].costs
    }

    /// All that a traced `cost` tree does for one edge of a layer.
    pub fn record(&self, code: &Code, layer: usize, cell: u32, action: usize) -> TurnRecord {
        let mut rows = Rows::new(self.level);
        sense_edges(&mut rows, &[self.site.survey().edges()[cell as usize]], CROWDS[layer]);
        rows.record(code, action)
    }

    /// The field of each goal.
    pub fn fields(&mut self, code: &Code, layer: usize, goals: &[u32]) -> Vec<Field> {
        let (site, Layer { costs, fields }) = (&*self.site, &mut self.layers[layer]);
        if costs.is_empty() {
            (*costs, *fields) = (edge_costs(site, code, CROWDS[layer], self.level), vec![None; site.area()]);
        }
        let mut missing: Vec<u32> = goals.iter().copied().filter(|&goal| fields[goal as usize].is_none()).collect();
        missing.sort_unstable();
        missing.dedup();
        let keeps = site.area() <= MOST_KEPT;
        if keeps && let Some(&last) = missing.last() {
            // Spare lanes take the goals that follow, since goals that lie together settle in the same sweeps.
            let all =
                site.zones.as_ref().map_or(&site.regions[site.region_of[last as usize] as usize], |zones| &zones.goals);
            let (earlier, later) = all.split_at(all.partition_point(|&goal| goal < last));
            let spare = later.iter().chain(earlier.iter().rev());
            let spare = spare.filter(|&&goal| fields[goal as usize].is_none() && missing.binary_search(&goal).is_err());
            let spare: Vec<u32> =
                spare.take(missing.len().next_multiple_of(MAX_LANES) - missing.len()).copied().collect();
            missing.extend(spare);
        }
        for (&goal, field) in missing.iter().zip(Field::build(site, costs, &missing, self.level)) {
            fields[goal as usize] = Some(field);
        }
        let wanted = goals.iter().flat_map(|&goal| fields[goal as usize].clone()).collect();
        missing.iter().filter(|_| !keeps).for_each(|&goal| fields[goal as usize] = None);
        wanted
    }
}

/// The rows for `cost`, from the [`EDGE`] words of some cells.
fn sense_edges(rows: &mut Rows, words: &[[i32; 5]], crowd: f32) {
    rows.resize(5 * words.len());
    let [own, edge] = rows.columns([OWN, EDGE]);
    own.fill(CROWD.near(crowd));
    for (edge, &word) in edge.iter_mut().zip(words.as_flattened()) {
        *edge = word | HEADWIND.near(crowd * AGAINST.value(word));
    }
}

/// Evaluates the `cost` tree on every edge.
fn edge_costs(site: &Site, code: &Code, crowd: f32, level: SimdLevel) -> Costs {
    let (mut rows, mut costs) = (Rows::new(level), Costs::with_capacity(site.area()));
    let cost = |value: f32| if value.is_nan() { COSTS.1 } else { value.clamp(COSTS.0, COSTS.1) };
    for words in site.survey().edges().chunks(64) {
        sense_edges(&mut rows, words, crowd);
        let values = rows.evaluate(code).as_chunks::<5>().0;
        costs.extend(values.iter().map(|values| values.map(|value| (cost(value) * UNIT as f32 + 0.5) as i32)));
    }
    costs
}
