//! The files that hold an outcome: `result.json`, `history.csv` and the designs.

use std::path::Path;

use evoteam_core::error::quoted;
use evoteam_core::{Design, Error, Result, Source, Spec};
use indexmap::IndexMap;
use serde::Deserialize;

use super::checkpoint::FILE as CHECKPOINT_FILE;
use super::outcome::{FRONT, LADDER, VERSION, ranges};
use super::{Folder, Outcome, Scored, Stop};
use crate::statistics::Estimate;
use crate::text::csv;
use crate::{Experiment, Scores, designs};

const RESULT_FILE: &str = "result.json";
/// The extensions of the files of a design that a user can edit.
const PARTS: [&str; 2] = ["team", "strategy"];

impl Outcome {
    /// Reads the outcome that a run folder holds. Its designs are those that were tested, whatever their files say now.
    pub fn read(path: &Path, experiment: &Experiment) -> Result<Self> {
        let (stored, spec) = (StoredResult::read(path)?, experiment.spec());
        let notes = stored.edited_files(path).into_iter();
        let notes =
            notes.map(|file| format!("{file} has been edited. These scores are those of the design before that."));
        let cautions = stored.cautions.iter().cloned().chain(notes).collect();
        let source = Source::read(&path.join("history.csv"))?;
        let history = csv::Reader::from_reader(source.text().as_bytes()).deserialize().collect::<Result<_, _>>();
        let scored = |stored: StoredDesign| stored.into_scored(path, spec);
        Ok(Self {
            best: scored(StoredDesign { name: "best".to_owned(), design: stored.best, scores: stored.scores })?,
            front: stored.front.into_iter().map(scored).collect::<Result<_>>()?,
            ladder: stored.ladder.into_iter().map(scored).collect::<Result<_>>()?,
            baselines: stored.baselines.into_iter().map(scored).collect::<Result<_>>()?,
            remarks: stored.remarks,
            cautions,
            goals: stored.goals,
            seed: stored.seed,
            history: history.map_err(|cause| Error::Input(format!("{}: {cause}", source.name())))?,
            stopped: stored.stopped,
            episodes: stored.episodes,
            turns: stored.turns,
            test_episodes: stored.test_episodes,
            seconds: stored.seconds,
            folder: Some(path.to_owned()),
            is_stored: true,
            ranges: ranges(spec),
        })
    }

    /// The tested outcome that a run folder holds, if it holds one. A result that cannot be read is an error, unless a
    /// checkpoint can make it again.
    pub(crate) fn finished_in(path: &Path, experiment: &Experiment) -> Result<Option<Self>> {
        match Self::read(path, experiment) {
            Ok(outcome) => Ok(Some(outcome).filter(|outcome| outcome.stopped != Stop::Interrupted)),
            Err(error) if path.join(RESULT_FILE).exists() && !path.join(CHECKPOINT_FILE).exists() => Err(error),
            Err(_) => Ok(None),
        }
    }

    /// Whether the run in a folder recorded its normalised goals in the metrics' own units, as version 1 did.
    pub(crate) fn has_unscaled_goals(path: &Path, experiment: &Experiment) -> bool {
        experiment.normalize && StoredResult::read(path).is_ok_and(|stored| stored.version == 1)
    }

    pub(super) fn write(mut self, experiment: &Experiment, folder: &Folder) -> Result<Self> {
        let sets = self.sets().map(|(name, designs)| (name, designs.len()));
        let designs = [&self.best].into_iter().chain(self.sets().into_iter().flat_map(|(_, designs)| designs));
        let designs: Vec<Scored> = designs.cloned().collect();
        // Without a result to compare with, any file that is not about to be written again may have been edited.
        let edited = match StoredResult::read(folder.path()) {
            Ok(stored) => stored.edited_files(folder.path()),
            Err(_) => {
                edited_files(folder.path(), designs.iter().map(|scored| (scored.name.as_str(), scored.text.as_str())))
            }
        };
        for file in edited {
            self.cautions.push(format!("{file} had been edited. That version is now {}.", folder.set_aside(&file)?));
        }
        for scored in designs {
            for (extension, text) in scored.design.files(experiment.spec())? {
                folder.write(&format!("{}.{extension}", scored.name), text)?;
            }
        }
        // A run that was extended may have had larger sets before.
        for (set, count) in sets {
            let remove = |number: usize, extension: &str| folder.remove(&format!("{set}/{number}.{extension}"));
            let mut number = count + 1;
            while remove(number, "team")? | remove(number, "strategy")? {
                number += 1;
            }
        }
        folder.write("history.csv", csv(&self.history)?)?;
        folder.write(RESULT_FILE, format!("{:#}\n", self.to_json()))?;
        Ok(Self { is_stored: true, ..self })
    }
}

/// What is read back of `result.json`.
#[derive(Deserialize)]
struct StoredResult {
    version: u32,
    best: String,
    #[serde(flatten)]
    scores: StoredScores,
    front: Vec<StoredDesign>,
    #[serde(default)]
    ladder: Vec<StoredDesign>,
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

impl StoredResult {
    fn read(folder: &Path) -> Result<Self> {
        let source = Source::read(&folder.join(RESULT_FILE))?;
        let refuse = |cause: String| Error::Input(format!("{}: {cause}", source.name()));
        let stored: Self = serde_json::from_str(source.text()).map_err(|cause| refuse(cause.to_string()))?;
        if !(1..=VERSION).contains(&stored.version) {
            return Err(refuse(format!("this evoteam reads up to version {VERSION}")));
        }
        let lacks_scores = |other: &&StoredDesign| !other.scores.test.keys().eq(stored.scores.test.keys());
        match stored.front.iter().chain(&stored.ladder).chain(&stored.baselines).find(lacks_scores) {
            Some(other) => Err(refuse(format!("{} has other scores than the best", quoted(&other.name)))),
            None => Ok(stored),
        }
    }

    /// The files of designs whose text is not what was tested.
    fn edited_files(&self, folder: &Path) -> Vec<String> {
        let sets = [(FRONT, &self.front), (LADDER, &self.ladder)].into_iter();
        let numbered: Vec<(String, &str)> = sets
            .flat_map(|(set, designs)| {
                (1..).zip(designs).map(move |(number, it)| (format!("{set}/{number}"), &*it.design))
            })
            .collect();
        edited_files(
            folder,
            [("best", &*self.best)].into_iter().chain(numbered.iter().map(|(stem, text)| (&**stem, *text))),
        )
    }
}

/// The files in a folder that differ from these designs, each of which is the stem of its files and its text.
fn edited_files<'a>(folder: &Path, designs: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<String> {
    let files = designs.flat_map(|(stem, text)| PARTS.map(|extension| (format!("{stem}.{extension}"), text)));
    let is_edited = |(file, text): &(String, &str)| {
        Source::read(&folder.join(file)).is_ok_and(|now| Design::part_texts(text).all(|part| part != now.text()))
    };
    files.filter(is_edited).map(|(file, _)| file).collect()
}

#[derive(Deserialize)]
struct StoredDesign {
    name: String,
    design: String,
    #[serde(flatten)]
    scores: StoredScores,
}

impl StoredDesign {
    fn into_scored(self, folder: &Path, spec: &Spec) -> Result<Scored> {
        // The text of a table of Q-values is only a summary.
        let design = match folder.join("best.policy") {
            policy if self.name == "best" && policy.exists() => designs::read_policy(&policy, spec)?,
            _ => Design::parse(&Source::new(&self.name, &self.design), spec)?,
        };
        Ok(Scored::new(&self.name, &design, spec, self.scores.into()))
    }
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
