//! The file from which a run goes on.

use evoteam_core::sealed::Format;
use evoteam_core::{Error, Result};
use evoteam_search::State;
use serde::{Deserialize, Serialize};

use super::{Folder, Limits, Progress};
use crate::Experiment;

pub(crate) const FILE: &str = "checkpoint.bin";
const FORMAT: Format = Format { kind: "checkpoint", version: 1 };

#[derive(Serialize, Deserialize)]
struct Checkpoint {
    /// The settings that shape the search, each with its value.
    settings: Vec<(String, String)>,
    progress: Progress,
    search: Vec<u8>,
}

fn shaping_settings(experiment: &Experiment) -> Vec<(String, String)> {
    let stored = experiment.stored();
    let is_adjustable =
        |key: &str| Limits::ADJUSTABLE.iter().any(|&it| key == it || it.ends_with('.') && key.starts_with(it));
    let files = stored.files.into_iter().map(|(path, text)| (path, crc32fast::hash(text.as_bytes()).to_string()));
    stored.settings.into_iter().filter(|(key, _)| !is_adjustable(key)).chain(files).collect()
}

pub fn save(folder: &Folder, experiment: &Experiment, progress: &Progress, search: &dyn State) -> Result<()> {
    let (settings, progress) = (shaping_settings(experiment), progress.clone());
    folder.write(FILE, FORMAT.seal(&Checkpoint { settings, progress, search: search.save()? })?)
}

/// Puts the search in the state that was saved, if any was.
pub fn load(folder: &Folder, experiment: &Experiment, search: &mut dyn State) -> Result<Option<Progress>> {
    let Some(bytes) = folder.read(FILE)? else { return Ok(None) };
    let refuse = |cause: &dyn std::fmt::Display| {
        let way_out = "Nothing was changed. Without that file the run starts over, and comes to the same result.";
        Error::Input(format!("cannot resume from {}: {cause}. {way_out}", folder.path().join(FILE).display()))
    };
    let checkpoint: Checkpoint = FORMAT.open(&bytes).map_err(|cause| refuse(&cause))?;

    let (then, now) = (checkpoint.settings, shaping_settings(experiment));
    let changed =
        then.iter().find(|setting| !now.contains(setting)).or(now.iter().find(|setting| !then.contains(setting)));
    if let Some((key, value)) = changed {
        let free = "only the limits of the search, [validation] and [test] can change";
        return Err(match key.contains('/') {
            true => {
                Error::Input(format!("{} has changed since the run began; {free}", folder.path().join(key).display()))
            }
            false => experiment.error(key, format!("the run began with {value}, and {free}")),
        });
    }
    search.load(&checkpoint.search).map_err(|cause| refuse(&cause))?;
    Ok(Some(checkpoint.progress))
}
