//! The training and test maps of an experiment.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use evoteam_core::error::quoted;
use evoteam_core::settings::Document;
use evoteam_core::{Episode, Result, Source};

use super::map::Legend;
use super::{Map, movingai};

/// Draws a map from an episode's `layout`. All that it draws have one number of agents, and share the name and the
/// step limit of the one for layout 0.
pub type Generator = Box<dyn Fn(u32) -> Map + Send + Sync>;

/// Where a built-in map comes from.
enum Origin {
    Text(&'static str),
    /// See [`Generator`].
    Drawn(fn(u32) -> Map),
}

/// Maps that go by a name, each with the name of its test maps if it has its own.
const BUILT_IN: &[(&str, Origin, &str)] = &[
    ("passages", Origin::Drawn(super::passages::passage), "passage-test"),
    ("passage-train", Origin::Text(include_str!("../../maps/passage-train.txt")), "passage-test"),
    ("passage-test", Origin::Text(include_str!("../../maps/passage-test.txt")), ""),
    ("open-field", Origin::Text(include_str!("../../maps/open-field.txt")), ""),
    ("tile-world", Origin::Text(include_str!("../../maps/tile-world.txt")), ""),
    ("three-holes", Origin::Text(include_str!("../../maps/three-holes.txt")), ""),
    ("hunting-ground", Origin::Text(include_str!("../../maps/hunting-ground.txt")), ""),
];

/// How many drawn maps are kept for other threads and later teams, and how many bytes they may fill.
const KEPT: (usize, usize) = (4096, 512 << 20);

/// How a world reads maps.
pub struct MapFormat {
    /// The maps that it has unless an experiment says otherwise.
    pub default: &'static str,
    /// What may stand on them.
    pub legend: Legend,
    /// Given a map without agents and how many it should have, says how to place them or why that cannot be done.
    pub place: fn(Map, usize) -> Result<Generator, String>,
}

struct Entry {
    /// The map, or the one that is drawn for layout 0.
    map: Arc<Map>,
    generator: Option<Generator>,
}

impl Entry {
    fn drawn(generator: Generator) -> Self {
        Self { map: Arc::new(generator(0)), generator: Some(generator) }
    }
}

/// The maps that were drawn last, by entry and layout.
#[derive(Default)]
struct Drawn {
    maps: HashMap<(u32, u32), Arc<Map>>,
    oldest_first: VecDeque<(u32, u32)>,
    bytes: usize,
}

impl Drawn {
    /// Keeps a map, unless another thread was first, and gives the one that is kept.
    fn keep(&mut self, key: (u32, u32), map: Map) -> Arc<Map> {
        if let Some(map) = self.maps.get(&key) {
            return map.clone();
        }
        self.bytes += map.bytes();
        while (self.maps.len() >= KEPT.0 || self.bytes > KEPT.1)
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.bytes -= self.maps.remove(&oldest).map_or(0, |map| map.bytes());
        }
        self.oldest_first.push_back(key);
        self.maps.entry(key).or_insert(Arc::new(map)).clone()
    }
}

/// Every map of an experiment.
pub struct Atlas {
    entries: Vec<Entry>,
    training: Range<u32>,
    test: Range<u32>,
    drawn: Mutex<Drawn>,
}

impl Atlas {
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

        let mut entries = load(document, "world.maps", &training, format, agents)?;
        if test == training {
            test.clear();
        }
        let training = 0..entries.len() as u32;
        if !test.is_empty() {
            entries.extend(load(document, "world.test_maps", &test, format, agents)?);
        }
        if test.is_empty() && entries.iter().any(|entry| entry.generator.is_none()) {
            document.caution(
                "The test has new luck, but the very maps and starts of training. Name others in world.test_maps.",
            );
        }
        let test = if test.is_empty() { training.clone() } else { training.end..entries.len() as u32 };
        Ok(Self { entries, training, test, drawn: Mutex::default() })
    }

    /// The names of the built-in maps.
    pub fn built_in() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|maps| maps.0)
    }

    /// The map of an episode.
    pub fn map(&self, episode: &Episode) -> Arc<Map> {
        let entry = &self.entries[episode.map as usize];
        let Some(generator) = &entry.generator else { return entry.map.clone() };
        let (key, drawn) =
            ((episode.map, episode.layout), || self.drawn.lock().unwrap_or_else(PoisonError::into_inner));
        let kept = drawn().maps.get(&key).cloned();
        kept.unwrap_or_else(|| {
            let map = generator(episode.layout);
            drawn().keep(key, map)
        })
    }

    /// Every map. A generator stands as its map for layout 0.
    pub fn maps(&self) -> impl Iterator<Item = &Map> {
        self.entries.iter().map(|entry| &*entry.map)
    }

    /// The maps whose starts are given, not drawn, each with its place among all maps.
    pub fn fixed_maps(&self) -> impl Iterator<Item = (usize, &Map)> {
        self.maps().enumerate().filter(|&(number, _)| self.entries[number].generator.is_none())
    }

    /// The places of the training maps and of the test maps.
    pub fn stages(&self) -> (Range<u32>, Range<u32>) {
        (self.training.clone(), self.test.clone())
    }

    /// An error about one of the maps, which points at the setting that names it.
    pub fn error(&self, document: &Document, map: usize, fault: &str) -> evoteam_core::Error {
        let key = if self.training.contains(&(map as u32)) { "world.maps" } else { "world.test_maps" };
        document.error(key, format!("{} {fault}", quoted(&self.entries[map].map.name)))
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

fn load(document: &mut Document, key: &str, name: &str, format: &MapFormat, agents: usize) -> Result<Vec<Entry>> {
    let maps = match BUILT_IN.iter().find(|maps| maps.0 == name).map(|maps| &maps.1) {
        Some(&Origin::Drawn(generator)) => {
            let entry = Entry::drawn(Box::new(generator));
            return Ok(vec![checked(entry, format, agents).map_err(|fault| document.error(key, fault))?]);
        }
        Some(Origin::Text(text)) => {
            parse(document, key, &Source::new(format!("{name}.txt"), text), Path::new(""), format, agents)?
        }
        None => {
            let (source, path) = document.open(key, name)?;
            parse(document, key, &source, path.parent().unwrap_or(Path::new("")), format, agents)?
        }
    };
    let entry = |map: Map| {
        if !map.is_bare() {
            return checked(Entry { map: Arc::new(map), generator: None }, format, agents);
        }
        let name = quoted(&map.name);
        let generator = (format.place)(map, agents).map_err(|fault| format!("{name} {fault}"))?;
        checked(Entry::drawn(generator), format, agents)
    };
    maps.into_iter().map(entry).collect::<Result<_, _>>().map_err(|fault| document.error(key, fault))
}

fn checked(entry: Entry, format: &MapFormat, agents: usize) -> Result<Entry, String> {
    let found = entry.map.starts.len();
    let miscount = (agents != 0 && agents != found)
        .then(|| format!("has {found} agents of its own, but world.agents is {agents}; 0 leaves it to the map"));
    match format.legend.fault(&entry.map).or(miscount) {
        Some(fault) => Err(format!("{} {fault}", quoted(&entry.map.name))),
        None => Ok(entry),
    }
}

/// The maps of a file in any of the three formats.
fn parse(
    document: &mut Document,
    key: &str,
    source: &Source,
    folder: &Path,
    format: &MapFormat,
    agents: usize,
) -> Result<Vec<Map>> {
    document.attach(key, source);
    if movingai::is_scenario(source) {
        let (map, map_source) = movingai::parse_scenario(source, folder, agents)?;
        document.attach(key, &map_source);
        Ok(vec![map])
    } else if movingai::is_map(source) {
        Ok(vec![Map::new(movingai::stem(source), movingai::parse_floor(source)?, Vec::new(), Vec::new())])
    } else {
        Map::parse_all(source, &format.legend)
    }
}
