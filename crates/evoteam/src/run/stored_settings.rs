//! The settings that a stored run was made with, and how an experiment differs from them.

use std::path::Path;

use evoteam_core::settings::Setting;
use evoteam_core::{Error, Result, Source};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::EXPERIMENT_FILE;
use crate::Experiment;

/// Each setting's value as TOML, by its key, and the CRC-32 of each file, by its path in the run folder.
#[derive(Serialize, Deserialize)]
pub struct StoredSettings(IndexMap<String, String>);

/// A setting that has changed.
pub struct Difference {
    pub key: String,
    /// The value that the run had, as TOML.
    pub before: String,
    /// If the value is the same: the file of the setting whose contents have changed.
    pub file: Option<String>,
}

fn checksum(text: &str) -> String {
    crc32fast::hash(text.as_bytes()).to_string()
}

impl FromIterator<(String, String)> for StoredSettings {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(entries: I) -> Self {
        Self(entries.into_iter().collect())
    }
}

impl StoredSettings {
    pub fn of(experiment: &Experiment) -> Self {
        let settings = experiment.document.settings();
        let values = settings.iter().map(|setting| (setting.key.clone(), setting.stored_value().to_string()));
        values
            .chain(settings.iter().flat_map(Setting::stored_files).map(|(path, text)| (path, checksum(text))))
            .collect()
    }

    /// Reads the settings in a run folder, with such of its files as the experiment has too.
    pub fn read(folder: &Path, experiment: &Experiment) -> Result<Self> {
        let source = Source::read(&folder.join(EXPERIMENT_FILE))?;
        let root: Table = source.text().parse().map_err(|cause| Error::Input(format!("{}: {cause}", source.name())))?;
        let values = root.into_iter().flat_map(|(name, value)| match value {
            Value::Table(table) => table.into_iter().map(|(key, value)| (format!("{name}.{key}"), value)).collect(),
            value => vec![(name, value)],
        });
        let paths = experiment.document.settings().iter().flat_map(Setting::stored_files).map(|(path, _)| path);
        let files =
            paths.filter_map(|path| Some((path.clone(), checksum(Source::read(&folder.join(path)).ok()?.text()))));
        Ok(values.map(|(key, value)| (key, value.to_string())).chain(files).collect())
    }

    /// Adds them to a checksum.
    pub fn hash(&self, sum: &mut crc32fast::Hasher) {
        self.0.iter().for_each(|(key, value)| sum.update(format!("{key}={value}\n").as_bytes()));
    }

    /// The settings that have an effect and another value now. One that the run did not know had its default.
    pub fn differences<'a>(&'a self, experiment: &'a Experiment) -> impl Iterator<Item = Difference> {
        experiment.document.settings().iter().filter(|setting| setting.has_effect).filter_map(|setting| {
            let before = self.0.get(&setting.key).cloned().unwrap_or_else(|| setting.default.to_string());
            let is_same = before == setting.stored_value().to_string();
            let mut files = setting.stored_files().filter(|(path, text)| self.0.get(path) != Some(&checksum(text)));
            let file = files.next().filter(|_| is_same).map(|(path, _)| path);
            (!is_same || file.is_some()).then(|| Difference { key: setting.key.clone(), before, file })
        })
    }
}
