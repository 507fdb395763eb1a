//! Chooses the episodes that a generation runs: new ones, and hard ones, mined where the last champion did worst.

use evoteam_core::Stage;
use evoteam_core::settings::Document;
use evoteam_core::{Costs, Design, Episode, Job, Result, settings};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::contract::limit_episodes;
use crate::{Problem, ranked};

settings! {
    /// How a generation's episodes are chosen.
    pub struct SamplerSettings {
        /// The episodes in which each design of a generation is scored. 0 takes one for each training map.
        episodes_each: usize = 32, in 0..=1_000_000;
        /// The share of those that are hard: the champion is tried in many new episodes, and its worst are taken.
        hard: f64 = 0.5, in 0.0..=1.0;
        /// How many new episodes the champion is tried in for each hard one.
        probes: usize = 16, in 1..=1000;
    }
}

impl SamplerSettings {
    /// Reads them, with `episodes_each` worked out.
    pub fn read_for(document: &mut Document, problem: &Problem) -> Result<Self> {
        let mut settings: Self = document.read("search")?;
        if settings.episodes_each == 0 {
            settings.episodes_each = problem.spec.training_maps.len();
        }
        limit_episodes(document, "search.probes", settings.probe_count())?;
        Ok(settings)
    }

    fn hard_count(&self) -> usize {
        (self.hard * self.episodes_each as f64) as usize
    }

    fn probe_count(&self) -> usize {
        self.hard_count() * self.probes
    }
}

/// Draws the episodes of each generation, and keeps the hard ones that have been found.
#[derive(Default, Serialize, Deserialize)]
pub struct EpisodeSampler {
    hard: Vec<Episode>,
}

impl EpisodeSampler {
    /// The episodes of a generation. A hard one keeps its layout but gets new luck, or bad luck would pass for hard.
    pub fn sample(&self, settings: &SamplerSettings, problem: &Problem, generation: u64) -> Vec<Episode> {
        let mut episodes = problem.episodes(generation, settings.episodes_each);
        let mut rng = problem.rng("syllabus", [generation, 0]);
        for (placed, hard) in self.hard.iter().enumerate() {
            let index = rng.random_range(placed..episodes.len());
            episodes.swap(placed, index);
            episodes[placed] = Episode { seed: episodes[placed].seed, ..*hard };
        }
        episodes
    }

    /// The job that looks for hard episodes, if any are wanted.
    pub fn probe(settings: &SamplerSettings, problem: &Problem, generation: u64, champion: &Design) -> Option<Job> {
        let count = settings.probe_count();
        let episodes = problem.spec.draw(Stage::Training, !problem.seed, generation, count);
        (count > 0).then(|| Job { design: champion.clone(), episodes: episodes.into() })
    }

    /// Takes the outcome of that job.
    pub fn learn(&mut self, settings: &SamplerSettings, probe: &Job, costs: &Costs) {
        let hardest = ranked(costs.of(0)).into_iter().rev().take(settings.hard_count());
        self.hard = hardest.map(|episode| probe.episodes[episode]).collect();
    }
}
