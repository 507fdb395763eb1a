//! The settings that have been read, and their text.

use std::fmt::Write;

use toml::Value;

use super::input::split;

/// A setting with the value that is in force.
#[derive(Clone, Debug)]
pub struct Setting {
    /// Such as `world.steps`.
    pub key: String,
    /// Its value.
    pub value: Value,
    /// The value that it has where nothing is given.
    pub default: Value,
    /// Whether the other settings leave it any effect.
    pub has_effect: bool,
    /// The name and the text of each file that it stands for. The first is the one that it names.
    pub files: Vec<(String, String)>,
    pub(super) note: &'static [&'static str],
}

impl Setting {
    /// Its value in a run folder, where a path points at the folder's own copy of the file.
    pub fn stored_value(&self) -> Value {
        self.stored_files().next().map_or(self.value.clone(), |(path, _)| path.into())
    }

    /// Each of its files, with the path of its copy in a run folder.
    pub fn stored_files(&self) -> impl Iterator<Item = (String, &str)> {
        self.files.iter().map(|(name, text)| (format!("{}/{name}", split(&self.key).1), text.as_str()))
    }

    /// Whether its value differs from its default. Comparing texts makes `nan` equal itself.
    pub fn is_changed(&self) -> bool {
        self.value.to_string() != self.default.to_string()
    }
}

/// An experiment in a form that needs nothing outside its folder.
pub struct Stored {
    /// The text of `experiment.toml`.
    pub toml: String,
    /// The files that it names, by their paths from its folder.
    pub files: Vec<(String, String)>,
}

impl Stored {
    pub(super) fn new(settings: &[Setting]) -> Self {
        let files = settings.iter().flat_map(Setting::stored_files).map(|(path, text)| (path, text.to_owned()));
        Self { toml: commented_toml(settings, Setting::stored_value), files: files.collect() }
    }
}

/// Writes the tables in the order in which they were first read.
pub(super) fn commented_toml(settings: &[Setting], value: impl Fn(&Setting) -> Value) -> String {
    let mut tables = vec![""];
    for (table, _) in settings.iter().map(|setting| split(&setting.key)) {
        if !tables.contains(&table) {
            tables.push(table);
        }
    }
    let mut text = String::new();
    for table in tables {
        if !table.is_empty() {
            _ = writeln!(text, "\n[{table}]");
        }
        for setting in settings.iter().filter(|setting| split(&setting.key).0 == table) {
            for line in setting.note {
                _ = writeln!(text, "#{line}");
            }
            _ = writeln!(text, "{} = {}", split(&setting.key).1, value(setting));
        }
    }
    text
}
