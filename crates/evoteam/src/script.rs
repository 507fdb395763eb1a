//! A world in a Python file, which the setting `world.script` names. The Python package's command can run it.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use evoteam_core::settings::Document;
use evoteam_core::trace::Trace;
use evoteam_core::{Design, Episode, Error, Interrupt, Job, Metrics, Result, RunOptions, Spec, World};
use evoteam_sim::WorldMaker;

type Loader = Box<dyn Fn(&Path) -> Result<WorldMaker> + Send>;

static LOADER: Mutex<Option<Loader>> = Mutex::new(None);

/// Says how this process runs a script, or with `None` that it cannot.
pub fn set_loader(loader: Option<Loader>) {
    *LOADER.lock().unwrap_or_else(PoisonError::into_inner) = loader;
}

/// Runs a script, and gives its world.
pub(crate) fn load(path: &Path) -> Result<WorldMaker> {
    let loader = LOADER.lock().unwrap_or_else(PoisonError::into_inner);
    let way_out = "use the `evoteam` command of the Python package, or in Python pass the world itself";
    loader.as_ref().ok_or_else(|| Error::Input(format!("cannot run {} here; {way_out}", path.display())))?(path)
}

/// Reads `world.script`. An experiment without one does not list the setting.
pub(crate) fn named_in(document: &mut Document) -> Result<Option<PathBuf>> {
    let note = &[" The Python file that has this world. Only commands that play episodes run it."];
    let take = |document: &mut Document| document.take("world", "script", note, String::new(), |_| None);
    if take(&mut document.clone())?.is_empty() {
        return Ok(None);
    }
    let path = take(document)?;
    document.anchor("world.script", &path).map(Some)
}

/// The world of a stored experiment, whose script is not run until an episode is.
pub(crate) struct Deferred {
    /// Has the stored declaration.
    stand_in: Box<dyn World>,
    path: PathBuf,
    document: Document,
    loaded: OnceLock<Result<Box<dyn World>>>,
}

impl Deferred {
    pub fn new(stand_in: Box<dyn World>, path: PathBuf, document: Document) -> Self {
        Self { stand_in, path, document, loaded: OnceLock::new() }
    }

    fn world(&self) -> Result<&dyn World> {
        let loaded = self.loaded.get_or_init(|| load(&self.path)?(&mut self.document.clone()));
        loaded.as_deref().map_err(Error::clone)
    }
}

impl World for Deferred {
    fn spec(&self) -> &Spec {
        self.stand_in.spec()
    }

    fn run(&self, jobs: &[Job], options: RunOptions, interrupt: &Interrupt) -> Result<Vec<Metrics>> {
        self.world()?.run(jobs, options, interrupt)
    }

    fn trace(&self, design: &Design, episode: Episode, interrupt: &Interrupt) -> Result<Trace> {
        self.world()?.trace(design, episode, interrupt)
    }

    fn episodes_per_task(&self) -> Option<usize> {
        self.world().ok()?.episodes_per_task()
    }
}
