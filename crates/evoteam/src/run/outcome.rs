//! What a run found.

use std::path::PathBuf;

use evoteam_core::{Design, Goal, Spec};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Progress, Stop};
use crate::Experiment;
use crate::evaluation::{Scores, intervals, means};

/// The version of `result.json`, and with it of the run folder.
pub(super) const VERSION: u32 = 2;
/// The names of an outcome's sets of designs. Each is a folder, in which the files are numbered from 1.
pub(super) const FRONT: &str = "front";
pub(super) const LADDER: &str = "ladder";

/// A generation, in the units of the first goal: a row of `history.csv`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HistoryRow {
    /// Its number, from 0.
    pub generation: usize,
    /// The episodes that had been run by its end.
    pub episodes: u64,
    /// The best training score in it.
    pub best: f64,
    /// The mean.
    pub mean: f64,
    /// The worst.
    pub worst: f64,
    /// The nodes and rows of the best design.
    pub size: usize,
}

impl HistoryRow {
    pub(super) fn new(progress: &Progress, generation: usize, goal: &Goal) -> Self {
        let super::Entry { costs, episodes } = progress.history[generation];
        let [best, mean, worst] = [costs.best.value, costs.mean, costs.worst].map(|cost| goal.flip(cost));
        Self { generation, episodes, best, mean, worst, size: costs.size }
    }
}

/// A design with its test scores.
#[derive(Clone, Debug)]
pub struct Scored {
    /// `best`, a baseline's name, or the stem of a point's file, such as `front/2`.
    pub name: String,
    /// The design.
    pub design: Design,
    /// Its text.
    pub text: String,
    /// Empty if the run was interrupted.
    pub test: Scores,
}

impl Scored {
    pub(crate) fn new(name: &str, design: &Design, spec: &Spec, test: Scores) -> Self {
        Self { name: name.to_owned(), design: design.clone(), text: design.text(spec), test }
    }

    pub(crate) fn to_json(&self) -> Value {
        let (test, interval) = (means(&self.test), intervals(&self.test));
        json!({ "name": self.name, "design": self.text, "nodes": self.design.nodes(), "test": test, "interval": interval })
    }
}

/// What a run found.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The winner: with several goals, the point of the front that is best under the first.
    pub best: Scored,
    /// With several goals, the designs that no other beat under all of them in validation.
    pub front: Vec<Scored>,
    /// With one goal, where trees evolve: the best design of each size in validation, from the smallest to the largest.
    pub ladder: Vec<Scored>,
    /// The design that the search started from, as `start`, and the world's baselines, in the same test episodes.
    pub baselines: Vec<Scored>,
    /// What the world says of the winner's first test episode.
    pub remarks: Vec<String>,
    /// What a reader of the scores could easily miss, a sentence each.
    pub cautions: Vec<String>,
    /// The goals, each with its direction.
    pub goals: Vec<String>,
    /// The seed.
    pub seed: u64,
    /// A row for each generation.
    pub history: Vec<HistoryRow>,
    /// Why the search stopped.
    pub stopped: Stop,
    /// The episodes of search and validation.
    pub episodes: u64,
    /// The programs that were evaluated in them, as the rules count.
    pub turns: u64,
    /// The episodes behind each test score.
    pub test_episodes: usize,
    /// How long it took.
    pub seconds: f64,
    /// Where it is kept, if anywhere.
    pub folder: Option<PathBuf>,
    /// Whether the files in that folder are its own.
    pub(crate) is_stored: bool,
    /// The least and the greatest value of each metric.
    pub(crate) ranges: IndexMap<String, [f64; 2]>,
}

pub(super) fn ranges(spec: &Spec) -> IndexMap<String, [f64; 2]> {
    spec.metrics.iter().map(|metric| (metric.name.clone(), metric.range)).collect()
}

impl Outcome {
    pub(super) fn untested(experiment: &Experiment, best: &Design, progress: &Progress) -> Self {
        let row = |generation| HistoryRow::new(progress, generation, &experiment.goals[0]);
        Self {
            best: Scored::new("best", best, experiment.spec(), Scores::new()),
            front: Vec::new(),
            ladder: Vec::new(),
            baselines: Vec::new(),
            remarks: Vec::new(),
            cautions: Vec::new(),
            goals: experiment.goals.iter().map(Goal::to_string).collect(),
            seed: experiment.seed(),
            history: (0..progress.history.len()).map(row).collect(),
            stopped: Stop::Interrupted,
            episodes: progress.effort.episodes,
            turns: progress.effort.turns,
            test_episodes: 0,
            seconds: progress.seconds,
            folder: None,
            is_stored: false,
            ranges: ranges(experiment.spec()),
        }
    }

    /// Each of its sets of designs, with its name.
    pub fn sets(&self) -> [(&'static str, &[Scored]); 2] {
        [(FRONT, &self.front), (LADDER, &self.ladder)]
    }

    /// As `evolve --json` prints it, and as `result.json` holds it.
    pub fn to_json(&self) -> Value {
        let with_file = |scored: &Scored| {
            let mut entry = scored.to_json();
            let extension = if scored.design.team().is_empty() { "strategy" } else { "team" };
            entry["file"] = format!("{}.{extension}", scored.name).into();
            entry
        };
        let mut result = json!({
            "version": VERSION,
            "best": self.best.text,
            "nodes": self.best.design.nodes(),
            "test": means(&self.best.test),
            "interval": intervals(&self.best.test),
            "episodes": self.episodes,
            "turns": self.turns,
            "seconds": self.seconds,
            "generations": self.history.len(),
            "stopped": self.stopped,
            "seed": self.seed,
            "goals": self.goals,
            "test_episodes": self.test_episodes,
            "remarks": self.remarks,
            "cautions": self.cautions,
            "baselines": self.baselines.iter().map(Scored::to_json).collect::<Value>(),
            "folder": self.folder.as_ref().map(|path| path.display().to_string()),
        });
        for (name, designs) in self.sets() {
            result[name] = designs.iter().map(with_file).collect();
        }
        result
    }
}
