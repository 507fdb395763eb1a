//! What a run found, and the files that hold it.

use std::path::PathBuf;

use evoteam_core::{Design, Error, Goal, Result, Spec};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Folder, Progress, Stop};
use crate::Experiment;
use crate::evaluation::{Scores, intervals, means};

/// The version of `result.json`, and with it of the run folder.
const VERSION: u32 = 1;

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
        let [best, mean, worst] = [costs.best, costs.mean, costs.worst].map(|cost| goal.flip(cost));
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
    pub(super) fn new(name: &str, design: &Design, spec: &Spec, test: Scores) -> Self {
        Self { name: name.to_owned(), design: design.clone(), text: design.text(spec), test }
    }

    fn to_json(&self) -> Value {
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
    /// The world's baselines, in the same test episodes.
    pub baselines: Vec<Scored>,
    /// What the world says of the winner's first test episode.
    pub remarks: Vec<String>,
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
}

impl Outcome {
    pub(super) fn untested(experiment: &Experiment, best: &Design, progress: &Progress) -> Self {
        let row = |generation| HistoryRow::new(progress, generation, &experiment.goals[0]);
        Self {
            best: Scored::new("best", best, experiment.spec(), Scores::new()),
            front: Vec::new(),
            baselines: Vec::new(),
            remarks: Vec::new(),
            goals: experiment.goals.iter().map(Goal::to_string).collect(),
            seed: experiment.seed(),
            history: (0..progress.history.len()).map(row).collect(),
            stopped: Stop::Interrupted,
            episodes: progress.episodes,
            turns: progress.turns,
            test_episodes: 0,
            seconds: progress.seconds,
            folder: None,
        }
    }

    /// As `evolve --json` prints it, and as `result.json` holds it.
    pub fn to_json(&self) -> Value {
        let list = |designs: &[Scored]| designs.iter().map(Scored::to_json).collect::<Value>();
        json!({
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
            "baselines": list(&self.baselines),
            "front": list(&self.front),
            "folder": self.folder.as_ref().map(|path| path.display().to_string()),
        })
    }

    pub(super) fn write(mut self, experiment: &Experiment, folder: &Folder) -> Result<Self> {
        self.folder = Some(folder.path().to_owned());
        for scored in [&self.best].into_iter().chain(&self.front) {
            for (extension, text) in scored.design.files(experiment.spec())? {
                folder.write(&format!("{}.{extension}", scored.name), text)?;
            }
        }
        // A run that was extended may have had a longer front before.
        let remove = |point: usize, extension: &str| folder.remove(&format!("front/{point}.{extension}"));
        let mut point = self.front.len() + 1;
        while remove(point, "team")? | remove(point, "strategy")? {
            point += 1;
        }
        folder.write("history.csv", to_csv(&self.history)?)?;
        folder.write("result.json", format!("{:#}\n", self.to_json()))?;
        Ok(self)
    }
}

/// Rows as CSV, under a header.
pub(crate) fn to_csv(rows: &[impl Serialize]) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| writer.serialize(row)).map_err(|cause| Error::Failure(cause.to_string()))?;
    writer.into_inner().map_err(|cause| Error::Failure(cause.to_string()))
}
