//! The Tile World: agents push tiles into holes, and are faster together. See `docs/worlds`.

mod arena;
mod state;

use evoteam_core::program::{Port, Primitive, Semantics, Sensor, Vocabulary};
use evoteam_core::settings::Document;
use evoteam_core::{Metric, Result, World, WorldKind, settings};

use crate::grid::{COMMAND_TOPICS, Grid, GridWorld, Legend, Map, MapFormat, add_messages, offset_sensor};
use arena::Tiles;
pub use state::ProgressMeasure;
use state::{HOLE, TILE, holes};
pub(crate) use state::{TileState, tiles};

/// This world's entry in the registry.
pub const KIND: WorldKind =
    WorldKind { name: "tiles", about: "Agents on a grid that push tiles into holes (Iba 19.3)", build };

settings! {
    /// What can be set in the Tile World alone.
    pub struct TileSettings {
        /// Whether agents can send and receive the commands of navigation. The chapter's cannot.
        commands: bool = false;
        /// What counts when time runs out: tiles brought nearer to "holes", or "agents" nearer to tiles (eq. 19.3).
        progress: ProgressMeasure = ProgressMeasure::Holes;
    }
}

/// The most tiles on a map, since every turn looks at every tile.
const MAX_TILES: usize = 1000;

const FORMAT: MapFormat = MapFormat {
    default: "tile-world",
    legend: Legend {
        goals: false,
        marks: "to",
        words: "`#` for walls, `.` for floor, `0` to `9` for starts, `T` for tiles and `O` for holes",
        check,
    },
    populate: |_, _| Err("is empty: mark starts with `0` to `9`, tiles with `T` and holes with `O`".to_owned()),
};

pub(crate) fn check(map: &Map) -> Option<String> {
    match (tiles(map).len(), holes(map).len()) {
        _ if map.starts.is_empty() => Some("has no agent: mark a start with `0`".to_owned()),
        (_, 0) => Some("has no hole: mark one with the letter `O`".to_owned()),
        (tiles, holes) if tiles < holes => Some(format!("has fewer tiles (`T`) than holes: {tiles} for {holes}")),
        (tiles, _) => (tiles > MAX_TILES).then(|| format!("has {tiles} tiles, and the limit is {MAX_TILES}")),
    }
}

/// The sensor `Tile`. It is never 0: while a hole is open there is a tile, and no agent stands on one.
pub(crate) fn tile_sensor() -> Sensor {
    offset_sensor(Port::new(TILE, 0), 1.0)
}

/// The sensor `Hole`. It is volatile, since a deal can change it within a turn.
pub(crate) fn hole_sensor() -> Sensor {
    Sensor { volatile: true, ..offset_sensor(Port::new(HOLE, 0), 0.0) }
}

/// Table 19.1, with `Tile` and `Hole` for `Goal`.
pub(crate) fn vocabulary(grid: &Grid) -> Vocabulary {
    let mut vocabulary = grid.vocabulary(true);
    vocabulary.add(
        Primitive::on_vectors("Tile", 0, Semantics::Sense(tile_sensor()))
            .about("The way to the nearest tile, in cells."),
    );
    vocabulary.add(
        Primitive::on_vectors("Hole", 0, Semantics::Sense(hole_sensor()))
            .about("The way to the nearest open hole that the agent may fill, in cells, or (0, 0)."),
    );
    vocabulary
}

pub(crate) fn metrics() -> Vec<Metric> {
    vec![
        Metric::progress("fitness", "the score for filled holes, speed and progress").signed(),
        Metric::success("1 if every hole was filled"),
        Metric::progress("filled", "holes that were filled"),
        Metric::cost("moves", "moves made by all agents; staying and being blocked are free"),
        Metric::cost("steps", "the last step that was run"),
        Metric::cost("turns", "programs evaluated"),
        Metric::cost("messages", "messages sent, dropped and lost ones too").costly(),
    ]
}

/// Each agent walks at the nearest tile, and so pushes it straight on.
pub(crate) const BASELINES: &[(&str, &str)] = &[("greedy", "all: Tile")];

/// Makes the world from the `[world]` and `[channel]` tables of an experiment.
fn build(document: &mut Document) -> Result<Box<dyn World>> {
    let own: TileSettings = document.read("world")?;
    let grid = Grid::read(document, &FORMAT, 0)?;
    let mut vocabulary = vocabulary(&grid);
    add_messages(&mut vocabulary, grid.commands(), own.commands);
    let spec = grid.spec(vocabulary, COMMAND_TOPICS, metrics(), BASELINES);
    Ok(GridWorld::boxed(spec, grid, Tiles(own.progress)))
}
