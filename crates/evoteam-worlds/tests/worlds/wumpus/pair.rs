//! The Wumpus World and its literal reference side by side, for the tests and the benchmark.

use std::path::Path;

use evoteam_core::RunOptions;
use evoteam_core::comm::Channel;
use evoteam_core::lanes::SimdLevel;
use evoteam_core::settings::Document;
use evoteam_core::strategy::Strategy;
use evoteam_core::{Design, Episode, Job, Metrics, Result, Source, World};
use evoteam_worlds::wumpus::{Wumpus, WumpusSettings};

use super::literal::{Grid, Literal, Tuple};

/// Table 4.
pub const MIN_ENERGY: &[Tuple] = &[[2, 1, 1, 5], [4, 2, 1, 1], [5, 1, 5, 17]];

/// Every fact to all of a team of this size.
pub fn max_comm(carriers: usize, fighters: usize) -> Vec<Tuple> {
    (1..=8).flat_map(|instance| [[instance, 1, carriers, 1], [instance, 2, fighters, 1]]).collect()
}

pub fn episodes(count: u32) -> Vec<Episode> {
    (0..count).map(|seed| Episode { map: 0, layout: seed, seed }).collect()
}

pub struct Pair {
    pub world: Wumpus,
    pub settings: WumpusSettings,
    channel: Channel,
    grid: Grid,
}

impl Pair {
    pub fn new(toml: &str) -> Result<Self> {
        let mut document = Document::parse(Source::new("test.toml", toml), Path::new(""))?;
        let world = Wumpus::new(&mut document)?;
        document.finish()?;
        let settings: WumpusSettings = document.read("world")?;
        Ok(Self { world, channel: document.read("channel")?, grid: Grid::new(settings.rooms), settings })
    }

    pub fn design(&self, tuples: &[Tuple]) -> Design {
        let text: String = tuples.iter().map(|[a, b, c, d]| format!("({a},{b},{c},{d})")).collect();
        Strategy::parse(&Source::new("tuples", &text), &self.world.spec().facts).unwrap().into()
    }

    pub fn fast(&self, tuples: &[Tuple], episodes: &[Episode]) -> Metrics {
        let options = RunOptions { level: SimdLevel::available()[0], costly_metrics: true, record: false };
        self.world.run(&Job::for_each([self.design(tuples)], episodes), options, &Default::default()).unwrap().remove(0)
    }

    pub fn literal(&self, tuples: &[Tuple], episode: Episode) -> Vec<f64> {
        Literal::new(&self.grid, &self.settings, self.channel, tuples, &self.world.placement(episode)).run(episode.seed)
    }
}
