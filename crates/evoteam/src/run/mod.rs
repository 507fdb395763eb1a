//! A run: search, validation and test, with checkpoints on the way.

mod cautions;
mod checkpoint;
mod conclusion;
mod outcome;
mod result_files;
mod scorer;
mod search;
mod stored_settings;

use std::path::Path;

use evoteam_core::{Error, Result};
use evoteam_search::Engine;

pub(crate) use crate::folder::EXPERIMENT_FILE;
pub use crate::folder::{COMPARISON, Folder, write_output, write_whole};
pub use crate::limits::Stop;
use crate::progress::{Effort, Entry, Progress};
use crate::{Control, Experiment};
pub(crate) use checkpoint::FILE as CHECKPOINT_FILE;
pub use outcome::{HistoryRow, Outcome, Scored};
pub(crate) use scorer::Scorer;
pub(crate) use stored_settings::StoredSettings;

/// What a watcher is told after each generation.
#[derive(Clone, Copy, Debug)]
pub struct Status {
    /// The generation.
    pub latest: HistoryRow,
    /// How much of the search is done, from 0 to 1.
    pub fraction: f64,
}

/// A run of an experiment.
pub struct Run<'a> {
    experiment: &'a Experiment,
    folder: Option<Folder>,
    search: Engine,
    progress: Option<Progress>,
    /// The outcome in its folder, if that has been tested.
    earlier: Option<Outcome>,
}

impl<'a> Run<'a> {
    /// A run that writes nothing.
    pub fn new(experiment: &'a Experiment) -> Result<Self> {
        Ok(Self { experiment, folder: None, search: experiment.search()?, progress: None, earlier: None })
    }

    /// A run that is kept in a folder. If the folder has a checkpoint, the run goes on from there.
    pub fn in_folder(experiment: &'a Experiment, folder: Folder) -> Result<Self> {
        let mut run = Self::new(experiment)?;
        run.progress = checkpoint::load(&folder, experiment, run.search.state())?;
        run.earlier = Outcome::finished_in(folder.path(), experiment)?;
        match &run.progress {
            Some(progress) => experiment.limits.check_resumed(progress, &experiment.document)?,
            None if run.earlier.is_some() => {
                if let Some(difference) =
                    StoredSettings::read(folder.path(), experiment)?.differences(experiment).next()
                {
                    let path = folder.path().display();
                    let fault = format!("{path} holds a finished run without a checkpoint, so it cannot go on");
                    let way_out = format!("`evoteam evolve {path}` runs it anew, with any settings, in a new folder");
                    return Err(experiment.error(&difference.key, format!("{fault}; {way_out}")));
                }
                return Ok(Self { folder: Some(folder), ..run });
            }
            None => {}
        }
        let stored = experiment.stored();
        // The experiment comes last, so that a folder that has one can be resumed.
        stored.files.iter().try_for_each(|(path, text)| folder.write(path, text))?;
        folder.write(EXPERIMENT_FILE, stored.toml)?;
        Ok(Self { folder: Some(folder), ..run })
    }

    /// Runs to the end. If it is interrupted after its first generation, the outcome is the best so far, untested. That
    /// never replaces a tested one in its folder.
    pub fn finish(mut self, control: &Control, watch: &(dyn Fn(Status) + Sync)) -> Result<Outcome> {
        if let Some(finished) = self.earlier.take_if(|_| self.progress.is_none()) {
            return Ok(finished);
        }
        control.install(|| {
            let mut scorer = Scorer::new(self.experiment, control)?;
            let mut progress =
                self.progress.take().unwrap_or(Progress { effort: scorer.effort, ..Progress::default() });
            scorer.effort = progress.effort;
            let searched = self.search(&mut scorer, &mut progress, watch);
            // Whatever stopped the search, what it has done is kept.
            let saved = self.save(&progress);
            let concluded = searched
                .and_then(|ending| saved.clone().and_then(|()| conclusion::conclude(&mut scorer, &progress, ending)));
            let outcome = match concluded {
                Err(Error::Interrupted) if let Some(best) = self.search.finalists().first() => {
                    saved.map(|()| Outcome::untested(self.experiment, best, &progress))?
                }
                concluded => concluded?,
            };
            let outcome = Outcome { folder: self.folder.as_ref().map(|folder| folder.path().to_owned()), ..outcome };
            match &self.folder {
                Some(_) if outcome.stopped == Stop::Interrupted && self.earlier.is_some() => {
                    let note = "The folder keeps its earlier, tested result, and a checkpoint of this one.";
                    Ok(Outcome { is_stored: false, cautions: vec![note.to_owned()], ..outcome })
                }
                Some(folder) => outcome.write(self.experiment, folder),
                None => Ok(outcome),
            }
        })
    }

    fn save(&mut self, progress: &Progress) -> Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        checkpoint::save(folder, self.experiment, progress, self.search.state())
    }
}

impl Experiment {
    /// Runs it on all cores, and writes nothing. [`Run`] has the other ways.
    pub fn evolve(&self) -> Result<Outcome> {
        Run::new(self)?.finish(&Control::all_cores()?, &|_| {})
    }

    /// The experiment with which the run in a folder goes on. If a limit on its length has been set anew, that takes the
    /// place of any other limit that stopped the run.
    pub fn resuming(self, path: &Path) -> Result<Self> {
        let Ok(Outcome { stopped, .. }) = Outcome::read(path, &self) else { return Ok(self) };
        match self.limits.to_lift(stopped, &self.document)? {
            Some(assignment) => Ok(self.recipe().with([assignment])?.build()?.wrapped(|_| self.world)),
            None => Ok(self),
        }
    }
}
