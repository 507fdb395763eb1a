//! The Tile World: agents push tiles into holes, and are faster together. See `docs/worlds`.

mod arena;
mod yard;

use evoteam_core::RunOptions;
use evoteam_core::lanes::Lanes;
use evoteam_core::program::{Port, Primitive, Semantics, Sensor, Vocabulary};
use evoteam_core::settings::Document;
use evoteam_core::trace::Shape;
use evoteam_core::{ArenaWorld, InLanes};
use evoteam_core::{Episode, Metric, Result, Spec, settings};
use serde::{Deserialize, Serialize};

use crate::grid::{COMMAND_TOPICS, Cell, FIRST_OWN_SENSOR, Grid, Legend, Map, MapFormat, add_messages, offset_sensor};
use evoteam_core::WorldKind;
pub(crate) use yard::Yard;

/// Its line in the registry.
pub const KIND: WorldKind = WorldKind {
    name: "tiles",
    about: "Agents on a grid that push tiles into holes (Iba 19.3)",
    build: |document| Ok(Box::new(InLanes(Tiles::new(document)?))),
};

/// What counts as progress when time runs out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Progress {
    /// How much nearer each open hole is to a tile.
    Holes,
    /// How much nearer each agent is to its nearest tile: Iba's equation 19.3.
    Agents,
}

settings! {
    /// What can be set in the Tile World alone.
    pub struct TileSettings {
        /// Whether agents can send and receive the commands of navigation. The chapter's cannot.
        commands: bool = false;
        /// What counts when time runs out: tiles brought nearer to "holes", or "agents" nearer to tiles (eq. 19.3).
        progress: Progress = Progress::Holes;
    }
}

const TILE: u16 = FIRST_OWN_SENSOR;
const HOLE: u16 = FIRST_OWN_SENSOR + 1;

/// Every turn looks at every tile.
const MAX_TILES: usize = 1000;

const FORMAT: MapFormat = MapFormat {
    default: "tile-world",
    legend: Legend {
        goals: false,
        marks: "to",
        words: "`#` for walls, `.` for floor, `0` to `9` for starts, `T` for tiles and `O` for holes",
        check,
    },
    place: |_, _| Err("is empty: mark starts with `0` to `9`, tiles with `T` and holes with `O`".to_owned()),
};

pub(crate) fn tiles(map: &Map) -> Vec<Cell> {
    map.marked('t').collect()
}

fn holes(map: &Map) -> Vec<Cell> {
    map.goals.iter().copied().chain(map.marked('o')).collect()
}

pub(crate) fn check(map: &Map) -> Option<String> {
    match (tiles(map).len(), holes(map).len()) {
        _ if map.starts.is_empty() => Some("has no agent: mark a start with `0`".to_owned()),
        (_, 0) => Some("has no hole: mark one with the letter `O`".to_owned()),
        (tiles, holes) if tiles < holes => Some(format!("has fewer tiles (`T`) than holes: {tiles} for {holes}")),
        (tiles, _) => (tiles > MAX_TILES).then(|| format!("has {tiles} tiles, and the limit is {MAX_TILES}")),
    }
}

/// `Tile`. A turn has an open hole, and so a tile, on which no agent can stand.
pub(crate) fn tile_sensor() -> Sensor {
    offset_sensor(Port::new(TILE, 0), 1.0)
}

/// `Hole`, which a deal can change within a turn.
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

/// The Tile World.
pub struct Tiles {
    spec: Spec,
    grid: Grid,
    progress: Progress,
}

impl Tiles {
    /// Makes it from the `[world]` and `[channel]` tables of an experiment.
    pub fn new(document: &mut Document) -> Result<Self> {
        let own: TileSettings = document.read("world")?;
        let grid = Grid::read(document, &FORMAT, 0)?;
        let mut vocabulary = vocabulary(&grid);
        add_messages(&mut vocabulary, grid.commands(), own.commands);
        Ok(Self { spec: grid.spec(vocabulary, COMMAND_TOPICS, metrics(), BASELINES), grid, progress: own.progress })
    }
}

impl ArenaWorld for Tiles {
    type Arena<'a, L: Lanes> = arena::Pushers<L>;

    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn shape(&self, episode: &Episode) -> usize {
        self.grid.shape(episode)
    }

    fn scenery(&self, episode: &Episode) -> Vec<Shape> {
        self.grid.scenery(episode)
    }

    fn arena<L: Lanes>(&self, lanes: L, episodes: &[Episode], options: RunOptions) -> Self::Arena<'_, L> {
        arena::Pushers::new(Yard::new(lanes, &self.grid, self.progress, episodes, options))
    }
}
