//! Tells which paths belong to a run folder.

use std::path::Path;

use evoteam_core::Source;

use crate::fingerprint;
use crate::run::{CHECKPOINT_FILE, EXPERIMENT_FILE};

/// The files at the top of a run folder that cannot be made again from the others.
const FILES: [&str; 8] = [
    EXPERIMENT_FILE,
    CHECKPOINT_FILE,
    fingerprint::FILE,
    "result.json",
    "history.csv",
    "best.team",
    "best.strategy",
    "best.policy",
];

/// Whether `folder` holds a run, and `design` is that folder or a file inside it.
///
/// Such a design is scored with the settings of its run, also where the folder has the name of a built-in experiment.
pub fn is_design_of_run(design: &Path, folder: &Path) -> bool {
    let Ok(folder) = folder.canonicalize() else { return false };
    // A file that is a link lies where the link does, and also where it leads.
    let locations = [Some(design), design.parent().filter(|_| design.is_file())];
    let is_inside = |path: &Path| path.canonicalize().is_ok_and(|path| path.starts_with(&folder));
    folder.join(EXPERIMENT_FILE).is_file() && locations.into_iter().flatten().any(is_inside)
}

/// Whether writing to `path` would change a run: one of its results, a design of its front, or its copy of an input.
pub(crate) fn is_file_of_run(path: &Path) -> bool {
    let unfollowed = std::path::absolute(path)
        .ok()
        .and_then(|path| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)));
    [unfollowed, path.canonicalize().ok()].into_iter().flatten().any(|path| {
        path.ancestors().skip(1).take(2).any(|folder| path.strip_prefix(folder).is_ok_and(|name| keeps(folder, name)))
    })
}

/// Whether `folder` holds a run that keeps a file under this relative `name`.
fn keeps(folder: &Path, name: &Path) -> bool {
    let file = folder.join(EXPERIMENT_FILE);
    let Some(Ok(settings)) = file.is_file().then(|| Source::read(&file)) else { return false };
    let is_design = name.extension().is_some_and(|extension| extension == "team" || extension == "strategy");
    match name.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().as_slice() {
        [file] => FILES.contains(&file.as_ref()),
        [subfolder, _] if subfolder == "front" => is_design,
        [subfolder, file] => settings.text().contains(&toml::Value::from(format!("{subfolder}/{file}")).to_string()),
        _ => false,
    }
}
