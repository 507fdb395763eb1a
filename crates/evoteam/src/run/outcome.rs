//! What a run found, and the files that hold it.

use std::path::{Path, PathBuf};

use evoteam_core::error::quoted;
use evoteam_core::{Design, Error, Goal, Result, Source, Spec};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Folder, Progress, Stop};
use crate::Experiment;
use crate::evaluation::{Scores, intervals, means};
use crate::statistics::Estimate;
use crate::text::csv;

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
    /// The world's baselines, in the same test episodes.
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
}

impl Outcome {
    pub(super) fn untested(experiment: &Experiment, best: &Design, progress: &Progress) -> Self {
        let row = |generation| HistoryRow::new(progress, generation, &experiment.goals[0]);
        Self {
            best: Scored::new("best", best, experiment.spec(), Scores::new()),
            front: Vec::new(),
            baselines: Vec::new(),
            remarks: Vec::new(),
            cautions: Vec::new(),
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
            "cautions": self.cautions,
            "baselines": list(&self.baselines),
            "front": list(&self.front),
            "folder": self.folder.as_ref().map(|path| path.display().to_string()),
        })
    }

    /// Reads the outcome that a run folder holds.
    pub fn read(path: &Path, experiment: &Experiment) -> Result<Self> {
        let source = Source::read(&path.join("result.json"))?;
        let stored: Stored =
            serde_json::from_str(source.text()).map_err(|cause| Error::Input(format!("{}: {cause}", source.name())))?;
        if stored.version != VERSION {
            return Err(Error::Input(format!("{}: this evoteam reads version {VERSION}", source.name())));
        }
        let lacks_scores = |other: &&StoredDesign| !other.scores.test.keys().eq(stored.scores.test.keys());
        if let Some(other) = stored.front.iter().chain(&stored.baselines).find(lacks_scores) {
            return Err(Error::Input(format!(
                "{}: {} has other scores than the best",
                source.name(),
                quoted(&other.name)
            )));
        }
        let source = Source::read(&path.join("history.csv"))?;
        let history = csv::Reader::from_reader(source.text().as_bytes()).deserialize().collect::<Result<_, _>>();
        let spec = experiment.spec();
        let scored = |StoredDesign { name, design, scores }: StoredDesign| {
            Ok(Scored::new(&name, &Design::parse(&Source::new(&name, &design), spec)?, spec, scores.into()))
        };
        Ok(Self {
            best: Scored::new("best", &crate::designs::best_of(path, spec)?, spec, stored.scores.into()),
            front: stored.front.into_iter().map(scored).collect::<Result<_>>()?,
            baselines: stored.baselines.into_iter().map(scored).collect::<Result<_>>()?,
            remarks: stored.remarks,
            cautions: stored.cautions,
            goals: stored.goals,
            seed: stored.seed,
            history: history.map_err(|cause| Error::Input(format!("{}: {cause}", source.name())))?,
            stopped: stored.stopped,
            episodes: stored.episodes,
            turns: stored.turns,
            test_episodes: stored.test_episodes,
            seconds: stored.seconds,
            folder: Some(path.to_owned()),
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
        folder.write("history.csv", csv(&self.history)?)?;
        folder.write("result.json", format!("{:#}\n", self.to_json()))?;
        Ok(self)
    }
}

/// What is read back of `result.json`.
#[derive(Deserialize)]
struct Stored {
    version: u32,
    #[serde(flatten)]
    scores: StoredScores,
    front: Vec<StoredDesign>,
    baselines: Vec<StoredDesign>,
    remarks: Vec<String>,
    #[serde(default)]
    cautions: Vec<String>,
    goals: Vec<String>,
    seed: u64,
    stopped: Stop,
    episodes: u64,
    turns: u64,
    test_episodes: usize,
    seconds: f64,
}

#[derive(Deserialize)]
struct StoredDesign {
    name: String,
    design: String,
    #[serde(flatten)]
    scores: StoredScores,
}

/// JSON has only `null` for a number that is not finite.
#[derive(Deserialize)]
struct StoredScores {
    test: IndexMap<String, Option<f64>>,
    interval: IndexMap<String, [Option<f64>; 2]>,
}

impl From<StoredScores> for Scores {
    fn from(StoredScores { test, interval }: StoredScores) -> Self {
        let score = |(name, mean): (String, Option<f64>)| {
            let [low, high] = interval.get(&name).copied().unwrap_or_default();
            let [mean, low, high] = [mean, low, high].map(|number| number.unwrap_or(f64::NAN));
            (name, Estimate { mean, low, high })
        };
        test.into_iter().map(score).collect()
    }
}
