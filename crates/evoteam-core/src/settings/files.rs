//! The files that settings name.

use std::path::{Path, PathBuf};

use super::Document;
use crate::error::{Result, Source};

impl Document {
    /// Where a path in a setting leads.
    pub fn path(&self, key: &str, path: &str) -> PathBuf {
        self.input.path(key, path)
    }

    /// Reads the file that a setting names, and gives its path too.
    pub fn open(&self, key: &str, path: &str) -> Result<(Source, PathBuf)> {
        let path = self.path(key, path);
        Ok((Source::read(&path).map_err(|error| self.error(key, error))?, path))
    }

    /// Makes the path in a setting absolute, so that it means the same in a run folder.
    pub fn anchor(&mut self, key: &str, path: &str) -> Result<PathBuf> {
        let path = std::path::absolute(self.path(key, path).join(".")).map_err(|cause| self.error(key, cause))?;
        if let Some(setting) = self.setting_mut(key) {
            setting.value = path.to_string_lossy().into_owned().into();
        }
        Ok(path)
    }

    /// Notes a file that a setting stands for, so that a run can keep a copy. The first is the one that it names.
    pub fn attach(&mut self, key: &str, source: &Source) {
        let name = Path::new(source.name()).file_name().unwrap_or_default().to_string_lossy().into_owned();
        if let Some(setting) = self.setting_mut(key) {
            setting.files.push((name, source.text().to_owned()));
        }
    }
}
