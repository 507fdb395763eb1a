//! Keeps the results of two different simulators out of one folder.
//!
//! A simulator's code, parameters and data are out of evoteam's sight, so it is known by its behaviour. Its fingerprint
//! is the metrics of a few designs in a few episodes, which are run again before a folder's results are built on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use evoteam_core::{Design, Error, Result, Source};
use evoteam_sim as sim;
use serde::{Deserialize, Serialize};

use crate::compare::{Comparison, Study};
use crate::run::{Stop, write_whole};
use crate::{Control, Experiment, Outcome};

pub(crate) const FILE: &str = "fingerprint.json";
const VERSION: u32 = 1;
/// Each design runs the episodes with the seeds from 1 to this.
const EPISODES: usize = 3;
/// The relative difference that is put down to rounding, since mathematical libraries differ between machines.
const TOLERANCE: f64 = 1e-6;
/// What a run folder calls its one simulator. A comparison has one for each arm.
const RUN: &str = "run";

/// Does the `work` of the run in `folder`, unless the run began with another simulator.
pub fn guard_run(
    folder: &Path,
    experiment: &Experiment,
    control: &Control,
    work: impl FnOnce() -> Result<Outcome>,
) -> Result<Outcome> {
    let mut file = File::read(folder)?;
    file.admit(RUN, experiment, control)?;
    let outcome = work()?;
    file.add_winner(RUN, experiment, &outcome, control)?;
    Ok(outcome)
}

/// Does the `work` of the comparison in `folder`, unless an arm began with another simulator. `experiments` are those
/// of its arms.
pub fn guard_comparison(
    folder: &Path,
    comparison: &Comparison,
    experiments: &[Experiment],
    control: &Control,
    work: impl FnOnce() -> Result<Study>,
) -> Result<Study> {
    let mut file = File::read(folder)?;
    let names = (1..).zip(&comparison.arms).map(|(number, arm)| format!("{number} {}", arm.label));
    let arms: Vec<(String, &Experiment)> = names.zip(experiments).collect();
    arms.iter().try_for_each(|(name, experiment)| file.admit(name, experiment, control))?;
    let study = work()?;
    for ((name, experiment), sample) in arms.iter().zip(&study.samples) {
        file.add_winner(name, experiment, &sample.runs[0], control)?;
    }
    Ok(study)
}

/// Refuses a simulator that is not the one of the run in `folder`. It writes nothing.
pub fn verify_run(folder: &Path, experiment: &Experiment, control: &Control) -> Result<()> {
    File::read(folder)?.verify(RUN, experiment, control)
}

/// What a design did in the episodes.
#[derive(Serialize, Deserialize)]
struct Record {
    design: String,
    /// Each metric's value in each episode, or `None` where it is not finite.
    metrics: BTreeMap<String, Vec<Option<f64>>>,
}

impl Record {
    fn take(design: &Design, experiment: &Experiment, control: &Control) -> Result<Self> {
        let table = experiment.evaluate(design, &experiment.episodes(1, EPISODES)?, control)?.metrics;
        let column = |index: usize| table.rows().map(|row| row[index].is_finite().then_some(row[index])).collect();
        let metrics = experiment.spec().metrics.iter().enumerate().map(|(index, it)| (it.name.clone(), column(index)));
        Ok(Self { design: design.text(experiment.spec()), metrics: metrics.collect() })
    }

    /// The record of the same design in the present simulator.
    fn repeat(&self, experiment: &Experiment, control: &Control) -> Result<Self> {
        Self::take(&Design::parse(&Source::new(FILE, &self.design), experiment.spec())?, experiment, control)
    }

    /// Each metric that has another value in `later`, with a sentence on its first such episode.
    fn differences<'a>(&'a self, later: &'a Self) -> impl Iterator<Item = (&'a str, String)> {
        let differ = |then: Option<f64>, now: Option<f64>| match then.zip(now) {
            Some((then, now)) => (then - now).abs() > TOLERANCE * then.abs().max(now.abs()),
            None => then != now,
        };
        let show = |value: Option<f64>| value.map_or("not finite".to_owned(), |value| value.to_string());
        self.metrics.iter().filter_map(move |(name, values)| {
            let mut pairs = (1..).zip(values.iter().zip(later.metrics.get(name)?));
            let (seed, (&then, &now)) = pairs.find(|(_, (then, now))| differ(**then, **now))?;
            let (then, now) = (show(then), show(now));
            Some((name.as_str(), format!("in the episode with seed {seed}, `{name}` was {then}, and is now {now}")))
        })
    }
}

#[derive(Serialize, Deserialize)]
struct Fingerprint {
    probes: Vec<Record>,
    /// A winner meets rules that no probe gets to, such as the reward for success.
    winner: Option<Record>,
}

/// The fingerprints in a folder.
#[derive(Serialize, Deserialize)]
struct File {
    #[serde(skip)]
    path: PathBuf,
    version: u32,
    simulators: BTreeMap<String, Fingerprint>,
}

impl File {
    fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        if !path.exists() {
            return Ok(Self { path, version: VERSION, simulators: BTreeMap::new() });
        }
        let fault = match serde_json::from_str::<Self>(Source::read(&path)?.text()) {
            Ok(file) if file.version == VERSION => return Ok(Self { path, ..file }),
            Ok(_) => format!("this evoteam reads version {VERSION}"),
            Err(cause) => cause.to_string(),
        };
        Err(Error::Input(format!("{}: {fault}; delete it to go on without checking the simulator", path.display())))
    }

    fn write(&self) -> Result<()> {
        write_whole(&self.path, format!("{}\n", serde_json::json!(self)))
    }

    /// Checks a simulator against its fingerprint, or takes that if there is none.
    fn admit(&mut self, name: &str, experiment: &Experiment, control: &Control) -> Result<()> {
        if self.simulators.contains_key(name) || !experiment.spec().is_simulator() {
            return self.verify(name, experiment, control);
        }
        let probes = sim::probes(experiment.spec());
        let probes = probes.iter().map(|design| Record::take(design, experiment, control)).collect::<Result<_>>()?;
        self.simulators.insert(name.to_owned(), Fingerprint { probes, winner: None });
        self.write()
    }

    fn add_winner(&mut self, name: &str, experiment: &Experiment, outcome: &Outcome, control: &Control) -> Result<()> {
        let has_ended = outcome.stopped != Stop::Interrupted;
        let Some(fingerprint) = self.simulators.get_mut(name).filter(|_| has_ended) else { return Ok(()) };
        fingerprint.winner = match Record::take(&outcome.best.design, experiment, control) {
            // Ctrl-C at this point must not cost the caller a finished result.
            Err(Error::Interrupted) => return Ok(()),
            record => Some(record?),
        };
        self.write()
    }

    fn verify(&self, name: &str, experiment: &Experiment, control: &Control) -> Result<()> {
        let Some(Fingerprint { probes, winner }) = self.simulators.get(name) else { return Ok(()) };
        let stored: Vec<&Record> = probes.iter().chain(winner).collect();
        let is_readable =
            |record: &&Record| Design::parse(&Source::new(FILE, &record.design), experiment.spec()).is_ok();
        if !stored.iter().all(is_readable) {
            return Err(self.refusal("its designs do not fit this world's declaration"));
        }
        let repeat = || stored.iter().map(|record| record.repeat(experiment, control)).collect::<Result<Vec<_>>>();
        let now = repeat()?;
        let changes: Vec<_> = stored.iter().zip(&now).flat_map(|(then, now)| then.differences(now)).collect();
        if changes.is_empty() {
            return Ok(());
        }
        // A metric that does not even repeat itself, such as a timing, says nothing about which simulator this is.
        let again = repeat()?;
        let noisy: Vec<_> = now.iter().zip(&again).flat_map(|(now, again)| now.differences(again)).collect();
        let change = changes.iter().find(|(metric, _)| noisy.iter().all(|(other, _)| other != metric));
        change.map_or(Ok(()), |(_, sentence)| Err(self.refusal(sentence)))
    }

    fn refusal(&self, evidence: &str) -> Error {
        let folder = self.path.parent().unwrap_or(&self.path).display();
        Error::Input(format!(
            "{folder} holds results of another simulator, or of other settings: {evidence}. Choose another folder, or \
             delete {} if the change does not matter",
            self.path.display()
        ))
    }
}
