//! The training and test maps of an experiment.

use std::ops::Range;
use std::path::Path;

use evoteam_core::settings::Document;
use evoteam_core::{Episode, Result, Source};

use super::map::Legend;
use super::{Map, movingai};

/// Maps that go by a name, each with the name of its test maps if it has its own.
const BUILT_IN: [(&str, &str, &str); 3] = [
    ("passage-train", include_str!("../../maps/passage-train.txt"), "passage-test"),
    ("passage-test", include_str!("../../maps/passage-test.txt"), ""),
    ("open-field", include_str!("../../maps/open-field.txt"), ""),
];

/// How a world reads maps.
pub struct MapFormat {
    /// The maps that it has unless an experiment says otherwise.
    pub default: &'static str,
    /// What may stand on them.
    pub legend: Legend,
}

/// Every map of an experiment.
pub struct Atlas {
    maps: Vec<Map>,
    training: Range<u32>,
    test: Range<u32>,
}

impl Atlas {
    /// Reads `world.maps` and `world.test_maps`, and the maps that they name. `agents` is for scenarios.
    pub fn read(document: &mut Document, format: &MapFormat, agents: usize) -> Result<Self> {
        let note = &[" The maps to train on: a file, or a built-in name. `evoteam list` shows those."];
        let training = document.take("world", "maps", note, format.default.to_owned(), |_| None)?;
        let note = &[
            " The maps for the final score. If empty, the test maps that belong to the built-in maps above, or else the",
            " training maps with seeds that no search has met.",
        ];
        let mut test = document.take("world", "test_maps", note, String::new(), |_| None)?;
        if test.is_empty() {
            test = BUILT_IN.iter().find(|maps| maps.0 == training).map_or("", |maps| maps.2).to_owned();
        }

        let mut maps = load(document, "world.maps", &training, format, agents)?;
        let training = 0..maps.len() as u32;
        if test.is_empty() {
            return Ok(Self { maps, test: training.clone(), training });
        }
        maps.extend(load(document, "world.test_maps", &test, format, agents)?);
        Ok(Self { test: training.end..maps.len() as u32, training, maps })
    }

    /// The names of the built-in maps.
    pub fn built_in() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|maps| maps.0)
    }

    /// The map of an episode.
    pub fn map(&self, episode: &Episode) -> &Map {
        &self.maps[episode.map as usize]
    }

    /// Every map.
    pub fn maps(&self) -> &[Map] {
        &self.maps
    }

    /// The places of the training maps and of the test maps.
    pub fn stages(&self) -> (Range<u32>, Range<u32>) {
        (self.training.clone(), self.test.clone())
    }
}

fn load(document: &mut Document, key: &str, name: &str, format: &MapFormat, agents: usize) -> Result<Vec<Map>> {
    let (source, path) = match BUILT_IN.iter().find(|maps| maps.0 == name) {
        Some((name, text, _)) => (Source::new(format!("{name}.txt"), text), Default::default()),
        None => document.open(key, name)?,
    };
    document.attach(key, &source);
    if movingai::is_scenario(&source) {
        let (map, map_source) = movingai::parse_scenario(&source, path.parent().unwrap_or(Path::new("")), agents)?;
        document.attach(key, &map_source);
        return match format.legend.fault(&map) {
            Some(fault) => Err(document.error(key, format!("this scenario {fault}"))),
            None => Ok(vec![map]),
        };
    }
    if movingai::is_map(&source) {
        return Err(document.error(key, "a MovingAI .map has no agents; name its .scen instead"));
    }
    Map::parse_all(&source, &format.legend)
}
