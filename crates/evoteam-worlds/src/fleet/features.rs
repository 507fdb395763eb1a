//! What follows from the walls of a map alone: lanes, corridors, dead ends and the flow of traffic.

use std::sync::{Mutex, OnceLock, PoisonError};

use evoteam_core::lanes::SimdLevel;
use evoteam_core::luck::scramble;
use evoteam_core::{Interrupt, Result};

use super::cost_to_go::{CostToGo, EdgeCosts, UNIT};
use super::graph::{GridGraph, MOVES, REVERSE};
use super::sensors as sense;

/// How many batches of trips are routed to find the flow, and the goals of each.
const BATCHES: u32 = 8;
const GOALS: usize = 32;
/// What an edge adds to the cost of a sampled trip if all other trips on it go the other way.
const AVERSION: f32 = 3.0;
/// The decay of the trip counts from one batch to the next.
const MEMORY: f32 = 0.7;
/// The most trips to one goal.
const MOST_TRIPS: usize = 1024;

/// A graph with its features, which are found once for all episodes on it.
#[derive(Debug)]
pub struct FleetMap {
    /// The free cells and the moves between them.
    pub graph: GridGraph,
    features: OnceLock<MapFeatures>,
}

impl From<GridGraph> for FleetMap {
    fn from(graph: GridGraph) -> Self {
        Self { graph, features: OnceLock::new() }
    }
}

impl FleetMap {
    pub(super) fn features(&self) -> &MapFeatures {
        self.features.get_or_init(|| MapFeatures::new(&self.graph))
    }
}

/// The sensors that depend on the map alone.
#[derive(Debug)]
pub struct MapFeatures {
    edges: Vec<[i32; 5]>,
    /// `edges` with the [`FLOW`](sense::FLOW) sensors added, which take far longer to find than all the rest.
    edges_with_flow: OnceLock<Vec<[i32; 5]>>,
    /// Held by the thread that is filling `edges_with_flow`.
    routing: Mutex<()>,
    /// How many steps each cell lies inside a dead end.
    pub depths: Vec<u32>,
    /// How many actions lead away from each cell.
    pub exits: Vec<u8>,
}

impl MapFeatures {
    pub fn new(graph: &GridGraph) -> Self {
        let exits: Vec<u8> = graph.cells().map(|cell| graph.exits(cell).count() as u8).collect();
        let depths = depths(graph, exits.clone());
        let mut edges = vec![[0; 5]; graph.area()];
        for (cell, words) in graph.cells().zip(&mut edges) {
            for (action, next) in graph.exits(cell) {
                let [down, right] = MOVES[action];
                words[action] = sense::LANE.of(against_lane(graph, cell, action, 1))
                    | sense::LANE2.of(against_lane(graph, cell, action, 2))
                    | sense::NARROW.of(exits[next as usize] <= 2)
                    | sense::WALL_RIGHT.of(graph.beside(next, [right, -down]).is_none())
                    | sense::DEEPER.of(depths[next as usize] > depths[cell as usize]);
            }
        }
        Self { edges, edges_with_flow: OnceLock::new(), routing: Mutex::default(), depths, exits }
    }

    /// The [`EDGE`](sense::EDGE) word of each action from each cell. Whatever reads the flow must [add](Self::add_flow)
    /// it first.
    pub fn edges(&self) -> &[[i32; 5]] {
        self.edges_with_flow.get().unwrap_or(&self.edges)
    }

    /// Adds the flow of traffic to the edges, unless it is there.
    pub fn add_flow(&self, graph: &GridGraph, level: SimdLevel, interrupt: &Interrupt) -> Result<()> {
        let _routing = self.routing.lock().unwrap_or_else(PoisonError::into_inner);
        if self.edges_with_flow.get().is_some() {
            return Ok(());
        }
        let flow = TrafficFlow::new(graph, level, interrupt)?;
        let mut edges = self.edges.clone();
        let usual = flow.trips.iter().flatten().sum::<f32>().max(1.0) / graph.area() as f32;
        for (cell, words) in graph.cells().zip(&mut edges) {
            for (action, _) in graph.exits(cell) {
                let [along, against] = flow.both_ways(cell, action);
                let traffic = (along + against) / usual;
                words[action] |=
                    sense::AGAINST.near(flow.against(cell, action) * traffic) | sense::TRAFFIC.near(traffic);
            }
        }
        self.edges_with_flow.get_or_init(|| edges);
        Ok(())
    }
}

/// Whether a move runs against one-way lanes that change direction every `width` rows and columns.
fn against_lane(graph: &GridGraph, cell: u32, action: usize, width: usize) -> bool {
    let ([row, column], [down, right]) = (graph.position(cell), MOVES[action]);
    if down == 0 {
        (row / width).is_multiple_of(2) != (right > 0)
    } else {
        (column / width).is_multiple_of(2) == (down > 0)
    }
}

/// Peels off the cells with one exit until none is left, and counts the steps into what was peeled.
fn depths(graph: &GridGraph, mut exits: Vec<u8>) -> Vec<u32> {
    let mut peeled: Vec<u32> = graph.cells().filter(|&cell| exits[cell as usize] == 1).collect();
    let mut done = 0;
    while let Some(&cell) = peeled.get(done) {
        done += 1;
        for (_, next) in graph.exits(cell) {
            exits[next as usize] -= 1;
            peeled.extend((exits[next as usize] == 1).then_some(next));
        }
    }
    let mut depths = vec![0; graph.area()];
    for &cell in peeled.iter().rev() {
        depths[cell as usize] = 1 + graph.exits(cell).map(|(_, next)| depths[next as usize]).max().unwrap_or(0);
    }
    depths
}

/// Estimates traffic from trips between random cells. Each batch avoids running against the earlier ones, so that
/// one-way streets form where the walls allow them.
struct TrafficFlow<'a> {
    graph: &'a GridGraph,
    /// The trips that took each action from each cell.
    trips: Vec<[f32; 5]>,
}

impl<'a> TrafficFlow<'a> {
    fn new(graph: &'a GridGraph, level: SimdLevel, interrupt: &Interrupt) -> Result<Self> {
        let mut flow = Self { graph, trips: vec![[0.0; 5]; graph.area()] };
        let mut cells = (1..).map(|draw| ((u64::from(scramble(draw)) * graph.area() as u64) >> 32) as u32);
        for _ in 0..BATCHES {
            interrupt.check()?;
            let cost = |cell, action| UNIT + (flow.against(cell, action) * AVERSION * UNIT as f32) as i32;
            let costs: EdgeCosts = graph.cells().map(|cell| std::array::from_fn(|action| cost(cell, action))).collect();
            let goals: Vec<u32> = cells.by_ref().take(GOALS).collect();
            flow.trips.as_flattened_mut().iter_mut().for_each(|trips| *trips *= MEMORY);
            for field in CostToGo::build(graph, &costs, &goals, level) {
                interrupt.check()?;
                for mut cell in cells.by_ref().take((graph.area() / 16).clamp(8, MOST_TRIPS)) {
                    while let action @ 1.. = field.action(cell) {
                        flow.trips[cell as usize][action] += 1.0;
                        cell = graph.neighbours[cell as usize][action];
                    }
                }
            }
        }
        Ok(flow)
    }

    fn both_ways(&self, cell: u32, action: usize) -> [f32; 2] {
        let next = self.graph.neighbours[cell as usize][action];
        [self.trips[cell as usize][action], self.trips[next as usize][REVERSE[action]]]
    }

    /// The share of trips on an edge that go the other way. Where there are few, the lanes decide.
    fn against(&self, cell: u32, action: usize) -> f32 {
        let [along, against] = self.both_ways(cell, action);
        let lanes = [1, 2].map(|width| f32::from(against_lane(self.graph, cell, action, width)));
        (against + 1.5 * lanes[0] + 0.5 * lanes[1]) / (along + against + 2.0)
    }
}
