//! The training and test maps of an experiment, with a cache of those that are generated.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use evoteam_core::error::quoted;
use evoteam_core::settings::Document;
use evoteam_core::{Episode, Error, Result, Spec};

/// The most maps in a cache.
const MOST_CACHED: usize = 4096;

/// Generates a map from an episode's `layout`.
pub type MapGenerator<M> = Box<dyn Fn(u32) -> M + Send + Sync>;

/// Where an episode's map comes from.
pub enum MapSource<M> {
    /// One map for all episodes.
    Fixed(Arc<M>),
    /// A generator, and the most bytes that one of its maps takes.
    Generated(MapGenerator<M>, usize),
}

/// One of the maps that an [`Episode`] can name.
pub struct MapEntry<M, T> {
    /// The map's name in results.
    pub name: String,
    /// The map, or its generator.
    pub source: MapSource<M>,
    /// What the world knows of the map before any episode.
    pub info: T,
}

/// Every map of an experiment.
pub struct MapSet<M, T> {
    /// The training maps, and then any test maps.
    pub entries: Vec<MapEntry<M, T>>,
    training: Range<u32>,
    test: Range<u32>,
    cache: Mutex<MapCache<M>>,
}

/// The latest generated maps by entry and layout, so that threads and teams share them. The oldest is evicted first.
struct MapCache<M> {
    maps: HashMap<(u32, u32), Arc<M>>,
    oldest_first: VecDeque<((u32, u32), usize)>,
    bytes: usize,
    most_bytes: usize,
}

impl<M> MapCache<M> {
    /// Stores a map, unless another thread was first, and gives the one that is stored.
    fn insert(&mut self, key: (u32, u32), map: M, bytes: usize) -> Arc<M> {
        if !self.maps.contains_key(&key) {
            self.bytes += bytes;
            while (self.maps.len() >= MOST_CACHED || self.bytes > self.most_bytes)
                && let Some((oldest, freed)) = self.oldest_first.pop_front()
            {
                self.maps.remove(&oldest);
                self.bytes -= freed;
            }
            self.oldest_first.push_back((key, bytes));
        }
        self.maps.entry(key).or_insert_with(|| Arc::new(map)).clone()
    }
}

impl<M, T> MapSet<M, T> {
    /// Calls `load` with the key and the value of `world.maps`, and of `world.test_maps` unless that is empty.
    pub fn load(
        [training, test]: [&str; 2],
        cache_bytes: usize,
        mut load: impl FnMut(&str, &str) -> Result<Vec<MapEntry<M, T>>>,
    ) -> Result<Self> {
        let mut entries = load("world.maps", training)?;
        let training = 0..entries.len() as u32;
        if !test.is_empty() {
            entries.extend(load("world.test_maps", test)?);
        }
        let test = if test.is_empty() { training.clone() } else { training.end..entries.len() as u32 };
        let cache = MapCache { maps: HashMap::new(), oldest_first: VecDeque::new(), bytes: 0, most_bytes: cache_bytes };
        Ok(Self { entries, training, test, cache: cache.into() })
    }

    /// The map of an episode.
    pub fn map(&self, episode: &Episode) -> Arc<M> {
        match &self.entries[episode.map as usize].source {
            MapSource::Fixed(map) => map.clone(),
            MapSource::Generated(generate, bytes) => {
                let key = (episode.map, episode.layout);
                let cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
                let cached = cache().maps.get(&key).cloned();
                cached.unwrap_or_else(|| {
                    // The lock is released while a map is generated, so that threads generate maps in parallel.
                    let map = generate(episode.layout);
                    cache().insert(key, map, *bytes)
                })
            }
        }
    }

    /// A spec that declares these maps and nothing else.
    pub fn spec(&self) -> Spec {
        let maps = self.entries.iter().map(|entry| entry.name.clone()).collect();
        Spec { maps, training_maps: self.training.clone(), test_maps: self.test.clone(), ..Spec::default() }
    }

    /// An error about one of the maps, which points at the setting that names it.
    pub fn error(&self, document: &Document, map: usize, fault: &str) -> Error {
        let key = if self.training.contains(&(map as u32)) { "world.maps" } else { "world.test_maps" };
        document.error(key, format!("{} {fault}", quoted(&self.entries[map].name)))
    }
}
