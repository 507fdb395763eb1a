//! Reads an experiment's settings one by one, each from the user's input or else from its defaults.

use std::fmt::Display;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::convert::convert;
use super::input::{Input, join, look_up, split};
use super::resolved::commented_toml;
use super::{Setting, Settings, Stored};
use crate::error::{Error, Result, Source, unknown};

/// The version of experiment files that is written.
pub const VERSION: u32 = 2;

/// The settings of an experiment. It remembers which have been read, so that the rest can be refused.
#[derive(Clone, Debug)]
pub struct Document {
    pub(super) input: Input,
    /// Whether a user wrote the file. Otherwise evoteam did, and only the assignments are the user's.
    is_handwritten: bool,
    settings: Vec<Setting>,
    /// Defaults in place of those that the settings declare, by key.
    suggested: Table,
    /// The tables in which an unknown key is no error.
    tolerated: &'static [&'static str],
    cautions: Vec<String>,
}

impl Document {
    /// Reads TOML whose paths start from `folder`.
    pub fn parse(source: Source, folder: &Path) -> Result<Self> {
        Ok(Self {
            input: Input::parse(source, folder)?,
            is_handwritten: true,
            settings: Vec::new(),
            suggested: Table::new(),
            tolerated: &[],
            cautions: Vec::new(),
        })
    }

    /// Marks the file as one that evoteam wrote: a built-in experiment, or that of a run folder.
    pub fn generated(self) -> Self {
        Self { is_handwritten: false, ..self }
    }

    /// Lays `KEY=VALUE` over it. A value that is not valid TOML is a string. Its paths start from the current folder.
    pub fn set(&mut self, assignment: &str) -> Result<()> {
        self.input.assign(assignment)
    }

    /// Gives a setting that has yet to be read another default. Of several suggestions, the first holds.
    pub fn suggest(&mut self, key: &str, value: impl Into<Value>) {
        self.suggested.entry(key).or_insert(value.into());
    }

    /// [Suggests](Self::suggest) every value of a table that is laid out like an experiment.
    pub fn suggest_all(&mut self, defaults: &Table) {
        for (name, value) in defaults {
            match value.as_table() {
                Some(table) => table.iter().for_each(|(key, value)| self.suggest(&join(name, key), value.clone())),
                None => self.suggest(name, value.clone()),
            }
        }
    }

    /// Notes, in a sentence, something about these settings that is allowed but could mislead.
    pub fn caution(&mut self, sentence: impl Into<String>) {
        self.cautions.push(sentence.into());
    }

    /// All that was [noted](Self::caution).
    pub fn cautions(&self) -> &[String] {
        &self.cautions
    }

    /// Reads a group of settings.
    pub fn read<S: Settings>(&mut self, table: &str) -> Result<S> {
        S::read(self, table)
    }

    /// Reads one setting. `check` says what is wrong with its value, if anything.
    pub fn take<T: Serialize + DeserializeOwned>(
        &mut self,
        table: &str,
        name: &str,
        note: &'static [&'static str],
        default: T,
        check: impl FnOnce(&T) -> Option<String>,
    ) -> Result<T> {
        let key = join(table, name);
        let typed = || self.input.locate(&key).map(|(source, _, value)| source.text()[value].trim().to_owned());
        let read = |value: &Value| convert::<T>(value, typed).map_err(|fault| self.error(&key, fault));
        let write = |value: &T| Value::try_from(value).map_err(|fault| self.error(&key, fault));

        let default = self.suggested.get(&key).map_or(Ok(default), read)?;
        let written_default = write(&default)?;
        let value = look_up(&self.input.values, &key).map_or(Ok(default), read)?;
        if let Some(fault) = check(&value) {
            return Err(self.error(&key, fault));
        }
        let written = write(&value)?;
        let files = Vec::new();
        self.settings.push(Setting { key, value: written, default: written_default, has_effect: true, files, note });
        Ok(value)
    }

    /// Says that the other settings leave a setting without effect, or all of a table if `key` names one. If the user
    /// has changed it, it is refused for this reason.
    pub fn rule_out(&mut self, key: &str, reason: &str) -> Result<()> {
        for index in 0..self.settings.len() {
            let setting = &self.settings[index];
            if setting.key != key && split(&setting.key).0 != key {
                continue;
            }
            let is_tolerated = self.tolerated.contains(&split(&setting.key).0);
            if setting.is_changed() && self.is_chosen(&setting.key) && self.is_current(&setting.key) && !is_tolerated {
                return Err(self.error(&setting.key, format!("it would have no effect, since {reason}")));
            }
            let setting = &mut self.settings[index];
            setting.has_effect = false;
            setting.value = setting.default.clone();
            setting.files.clear();
        }
        Ok(())
    }

    /// Whether an assignment was laid over this setting.
    pub fn is_overridden(&self, key: &str) -> bool {
        self.input.assignment(key).is_some()
    }

    /// Whether the user has given this setting, in an assignment or in a file of their own.
    pub fn is_chosen(&self, key: &str) -> bool {
        self.is_overridden(key) || self.is_handwritten && look_up(&self.input.values, key).is_some()
    }

    /// Whether a setting was written for this version of evoteam. A value in an older file must still be accepted, also
    /// where it would now be refused.
    pub fn is_current(&self, key: &str) -> bool {
        let version = self.input.values.get("version").and_then(Value::as_integer);
        self.is_overridden(key) || version.is_none_or(|version| version >= VERSION.into())
    }

    /// The text that the file itself gives for a setting, whatever was laid over it.
    pub fn own_text(&self, key: &str) -> Option<String> {
        look_up(&self.input.in_file, key)?.as_str().map(str::to_owned)
    }

    /// The settings that have been read, in that order.
    pub fn settings(&self) -> &[Setting] {
        &self.settings
    }

    /// A setting, if it has been read.
    pub fn setting(&self, key: &str) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.key == key)
    }

    pub(super) fn setting_mut(&mut self, key: &str) -> Option<&mut Setting> {
        self.settings.iter_mut().find(|setting| setting.key == key)
    }

    /// Lets unknown keys in these tables pass, and settings that have no effect.
    pub fn tolerate(&mut self, tables: &'static [&'static str]) {
        self.tolerated = tables;
    }

    /// Refuses any key that nothing has read.
    pub fn finish(&self) -> Result<()> {
        let known = || self.settings.iter().map(|setting| setting.key.as_str());
        for (name, value) in self.input.values.iter().filter(|(name, _)| !self.tolerated.contains(&name.as_str())) {
            let is_table = known().any(|key| split(key).0 == name);
            let keys = match value.as_table() {
                Some(table) if is_table || !table.is_empty() => table.keys().map(|key| join(name, key)).collect(),
                None if is_table => return Err(self.error(name, format!("must be a table, written `[{name}]`"))),
                _ => vec![name.clone()],
            };
            if let Some(key) = keys.iter().find(|key| self.setting(key).is_none()) {
                let (table, name) = split(key);
                // A right name in the wrong table is the likeliest slip; after that, a typo within the table.
                let elsewhere = known().find(|known| split(known).1 == name);
                let message = match elsewhere {
                    Some(meant) => format!("unknown setting `{key}`; did you mean `{meant}`?"),
                    None if is_table => {
                        let names = known().map(split).filter(|known| known.0 == table).map(|known| known.1);
                        unknown(&format!("`{table}` setting"), name, names)
                    }
                    None => unknown("setting", key, known()),
                };
                return Err(self.input.error_at_key(key, message));
            }
        }
        Ok(())
    }

    /// An error that points at the value of a setting.
    pub fn error(&self, key: &str, message: impl Display) -> Error {
        self.input.error_at_value(key, format!("`{key}`: {message}"))
    }

    /// The source in which a setting's `text` stands, and that part of it, so that errors can point inside it.
    pub fn source_of<'a>(&'a self, key: &str, text: &str) -> Option<(&'a Source, &'a str)> {
        let (source, _, span) = self.input.locate(key)?;
        let value = &source.text()[span];
        value.find(text).map(|start| (source, &value[start..start + text.len()]))
    }

    /// Every setting that was read, as commented TOML.
    pub fn text(&self) -> String {
        commented_toml(&self.settings, |setting| setting.value.clone())
    }

    /// Every setting that was read, as a run folder keeps them.
    pub fn stored(&self) -> Stored {
        Stored::new(&self.settings)
    }
}
