//! A simulator in any language, as a pool of child processes that speak JSON lines. See `docs/protocol.md`.

mod child;
mod protocol;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::{Layout, OWN, SimWorld};
use evoteam_core::settings::Document;
use evoteam_core::{Error, Result, World, settings};

use child::Child;
use evoteam_core::WorldKind;
use protocol::Conversation;

/// Its line in the registry.
pub const KIND: WorldKind =
    WorldKind { name: "process", about: "Your own simulator in any language, spoken to in JSON lines", build };

/// What stands in for a simulator in Python or Rust when its run is read by another program.
pub const STAND_IN: WorldKind = WorldKind {
    name: OWN,
    about: "Your own simulator in Python or Rust; only the program that has it can run its episodes",
    build: |document| {
        let refusal = "this world is a simulator in the Python or Rust program that made the run, and only that program \
                       can run its episodes; in Python, pass the world as well, as in evoteam.resume(folder, world)";
        let world = SimWorld::new(Layout::read(document)?, 1, move |_| Err(Error::Input(refusal.to_owned())));
        Ok(Box::new(world.external(0)))
    },
};

settings! {
    /// How the children are run.
    pub struct ProcessSettings {
        /// The program and its arguments. No shell reads them.
        command: Vec<String> = Vec::new();
        /// The folder that it runs in, from that of this file.
        folder: String = ".".to_owned();
        /// The seconds that it may take over one answer, its start included.
        timeout: f64 = 30.0, in 0.001..=1e6;
        /// How often an episode is run again in a new process, after one has hung, died or answered with rubbish.
        retries: usize = 1, in 0..=100;
    }
}

/// The children that wait for an episode. Dropping it ends them.
struct Pool {
    command: Vec<String>,
    folder: PathBuf,
    timeout: Duration,
    idle: Mutex<Vec<Child>>,
}

impl Pool {
    fn idle(&self) -> MutexGuard<'_, Vec<Child>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self) -> Result<Child> {
        let idle = self.idle().pop();
        idle.map_or_else(|| Child::start(&self.command, &self.folder), Ok)
    }
}

impl Drop for Pool {
    /// All are dismissed before any is waited for, so that their times to leave do not add up.
    fn drop(&mut self) {
        self.idle().iter_mut().for_each(Child::dismiss);
    }
}

/// Starts nothing: the experiment declares the world, and children are started for episodes alone.
fn build(document: &mut Document) -> Result<Box<dyn World>> {
    let ProcessSettings { command, folder, timeout, retries } = document.read("world")?;
    if command.first().is_none_or(String::is_empty) {
        return Err(document.error("world.command", r#"name a program and its arguments, as in ["python3", "sim.py"]"#));
    }
    let (folder, timeout) = (document.anchor("world.folder", &folder)?, Duration::from_secs_f64(timeout));
    let pool = Arc::new(Pool { command, folder, timeout, idle: Mutex::default() });
    let world = SimWorld::plain(Layout::read(document)?, 1, move |context| Conversation::open(&pool, context));
    Ok(Box::new(world.external(retries)))
}

#[cfg(all(test, unix))]
mod tests {
    use evoteam_core::lanes::SimdLevel;
    use evoteam_core::{Design, Interrupt, Job, Source};
    use evoteam_core::{RunOptions, Stage};

    use super::*;

    #[test]
    fn a_child_has_time_to_leave_after_an_interrupt() {
        let toml = r#"
            [world]
            command = ["sh", "-c", "while read request; do echo '{}'; done; : > goodbye"]
            steps = 5
            metrics = { unaware = "min" }
            roles.lookout = { count = 2, events = { smoke = "any" } }"#;
        let folder = tempfile::tempdir().unwrap();
        let world = build(&mut Document::parse(Source::new("test.toml", toml), folder.path()).unwrap()).unwrap();
        let jobs = Job::for_each([Design::default()], world.spec().draw(Stage::Test, 1, 0, 1));
        let options = RunOptions { level: SimdLevel::SCALAR, costly_metrics: true, record: false };
        let interrupt = Interrupt::default();
        interrupt.trigger();
        assert!(matches!(world.run(&jobs, options, &interrupt), Err(Error::Interrupted)));
        drop(world);
        assert!(folder.path().join("goodbye").exists());
    }
}
