//! Loads the maps of a grid world: built-in ones and files.

use std::path::Path;
use std::sync::Arc;

use evoteam_core::error::quoted;
use evoteam_core::settings::Document;
use evoteam_core::{Result, Source};

use super::{Legend, Map, MapEntry, MapGenerator, MapSet, MapSource, movingai};

/// The caution of an experiment that has no test maps of its own.
pub const TEST_ON_TRAINING_MAPS: &str =
    "The test has new luck, but the very maps and starts of training. Name others in world.test_maps.";

/// A grid world's maps. An entry's `info` is its map for layout 0, whose number of agents and step limit hold for all.
pub type GridMaps = MapSet<Map, Arc<Map>>;
type GridEntry = MapEntry<Map, Arc<Map>>;

enum BuiltInMaps {
    Text(&'static str),
    Generated(fn(u32) -> Map),
}

/// Maps that go by a name, each with the name of its test maps if it has its own.
const BUILT_IN: &[(&str, BuiltInMaps, &str)] = &[
    ("passages", BuiltInMaps::Generated(super::passages::passage), "passage-test"),
    ("passage-train", BuiltInMaps::Text(include_str!("../../maps/passage-train.txt")), "passage-test"),
    ("passage-test", BuiltInMaps::Text(include_str!("../../maps/passage-test.txt")), ""),
    ("open-field", BuiltInMaps::Text(include_str!("../../maps/open-field.txt")), ""),
    ("tile-world", BuiltInMaps::Text(include_str!("../../maps/tile-world.txt")), ""),
    ("three-holes", BuiltInMaps::Text(include_str!("../../maps/three-holes.txt")), ""),
    ("hunting-ground", BuiltInMaps::Text(include_str!("../../maps/hunting-ground.txt")), ""),
];

/// The most bytes of generated maps that are cached.
const CACHE_BYTES: usize = 512 << 20;

/// How a world reads maps.
pub struct MapFormat {
    /// The default of `world.maps`.
    pub default: &'static str,
    /// The signs that the world's maps may hold.
    pub legend: Legend,
    /// Makes a generator of starts for this many agents on a bare map, or says why there is none.
    pub populate: fn(Map, usize) -> Result<MapGenerator<Map>, String>,
}

impl GridMaps {
    /// Reads `world.maps` and `world.test_maps`, and the maps that they name. `agents` is 0 to leave it to the maps.
    pub fn read(document: &mut Document, format: &MapFormat, agents: usize) -> Result<Self> {
        let note = &[" The maps to train on: a file, or a built-in name. `evoteam list` shows those."];
        let training = document.take("world", "maps", note, format.default.to_owned(), |_| None)?;
        let note = &[
            " The maps for the final score. If empty, the test maps that belong to the built-in maps above, or else the",
            " training maps with seeds that no search has met.",
        ];
        if test_maps_are_left_over(document) {
            document.set("world.test_maps=")?;
        }
        let mut test = document.take("world", "test_maps", note, String::new(), |_| None)?;
        if test.is_empty() {
            test = test_maps_of(&training).to_owned();
        }

        if test == training {
            test.clear();
        }
        let maps = Self::load([&training, &test], CACHE_BYTES, |key, name| load(document, key, name, format, agents))?;
        if test.is_empty() && maps.fixed().next().is_some() {
            document.caution(TEST_ON_TRAINING_MAPS);
        }
        Ok(maps)
    }

    /// The names of the built-in maps.
    pub fn built_in() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|maps| maps.0)
    }

    /// Every map. A generator stands as its map for layout 0.
    pub fn iter(&self) -> impl Iterator<Item = &Map> {
        self.entries.iter().map(|entry| &*entry.info)
    }

    /// The maps that are not generated, each with its index among all maps.
    pub fn fixed(&self) -> impl Iterator<Item = (usize, &Map)> {
        self.iter().enumerate().filter(|&(index, _)| matches!(self.entries[index].source, MapSource::Fixed(_)))
    }
}

fn test_maps_of(built_in: &str) -> &'static str {
    BUILT_IN.iter().find(|maps| maps.0 == built_in).map_or("", |maps| maps.2)
}

/// A run folder names the test maps that came with its built-in maps. Other training maps must not inherit them.
fn test_maps_are_left_over(document: &Document) -> bool {
    let stem = |key| Some(Path::new(&document.own_text(key)?).file_stem()?.to_string_lossy().into_owned());
    document.is_overridden("world.maps")
        && !document.is_overridden("world.test_maps")
        && document.own_text("world.test_maps").is_some_and(|path| path.starts_with("test_maps/"))
        && stem("world.maps").is_some_and(|maps| stem("world.test_maps").as_deref() == Some(test_maps_of(&maps)))
}

fn load(document: &mut Document, key: &str, name: &str, format: &MapFormat, agents: usize) -> Result<Vec<GridEntry>> {
    let generated = |generate: MapGenerator<Map>| {
        let map = Arc::new(generate(0));
        checked(MapSource::Generated(generate, map.bytes()), map, format, agents)
    };
    let (source, path) = match BUILT_IN.iter().find(|maps| maps.0 == name).map(|maps| &maps.1) {
        Some(&BuiltInMaps::Generated(generate)) => {
            return Ok(vec![generated(Box::new(generate)).map_err(|fault| document.error(key, fault))?]);
        }
        Some(BuiltInMaps::Text(text)) => (Source::new(format!("{name}.txt"), text), Default::default()),
        None => document.open(key, name)?,
    };
    let maps = parse_file(document, key, &source, &path, agents, |text| Map::parse_all(text, &format.legend))?;
    let entry = |map: Map| {
        if !map.is_bare() {
            let map = Arc::new(map);
            return checked(MapSource::Fixed(map.clone()), map, format, agents);
        }
        let name = quoted(&map.name);
        generated((format.populate)(map, agents).map_err(|fault| format!("{name} {fault}"))?)
    };
    maps.into_iter().map(entry).collect::<Result<_, _>>().map_err(|fault| document.error(key, fault))
}

fn checked(source: MapSource<Map>, map: Arc<Map>, format: &MapFormat, agents: usize) -> Result<GridEntry, String> {
    let found = map.starts.len();
    let miscount = (agents != 0 && agents != found)
        .then(|| format!("has {found} agents of its own, but world.agents is {agents}; 0 leaves it to the map"));
    match format.legend.fault(&map).or(miscount) {
        Some(fault) => Err(format!("{} {fault}", quoted(&map.name))),
        None => Ok(MapEntry { name: map.name.clone(), source, info: map }),
    }
}

/// The maps of the file that the setting `key` names. `parse_text` reads whatever is not in MovingAI's formats. A
/// scenario gives its first `agents` agents, or all for 0.
pub fn parse_file(
    document: &mut Document,
    key: &str,
    source: &Source,
    path: &Path,
    agents: usize,
    parse_text: impl FnOnce(&Source) -> Result<Vec<Map>>,
) -> Result<Vec<Map>> {
    document.attach(key, source);
    if movingai::is_scenario(source) {
        let (map, map_source) = movingai::parse_scenario(source, path.parent().unwrap_or(Path::new("")), agents)?;
        document.attach(key, &map_source);
        Ok(vec![map])
    } else if movingai::is_map(source) {
        movingai::parse_maps(source)
    } else {
        parse_text(source)
    }
}
