//! What a user has written, in a TOML file and in assignments over it, and where each value stands.

use std::ops::Range;
use std::path::{Path, PathBuf};

use toml::de::DeTable;
use toml::{Table, Value};

use crate::error::{Error, Result, Source};

/// The key of a setting in a table. The top of the file is the table "".
pub(super) fn join(table: &str, name: &str) -> String {
    if table.is_empty() { name.to_owned() } else { format!("{table}.{name}") }
}

/// The table and the name of a key.
pub(super) fn split(key: &str) -> (&str, &str) {
    key.split_once('.').unwrap_or(("", key))
}

/// The value of a key such as `world.steps`.
pub(super) fn look_up<'a>(root: &'a Table, key: &str) -> Option<&'a Value> {
    match split(key) {
        ("", name) => root.get(name),
        (table, name) => root.get(table)?.get(name),
    }
}

/// The table that holds a key, unless something else has that table's name.
fn table_of<'a>(root: &'a mut Table, key: &str) -> Option<&'a mut Table> {
    match split(key).0 {
        "" => Some(root),
        table => root.entry(table).or_insert_with(|| Table::new().into()).as_table_mut(),
    }
}

/// A file's settings with assignments laid over them.
#[derive(Clone, Debug)]
pub(super) struct Input {
    pub source: Source,
    /// What the file's paths start from.
    folder: PathBuf,
    /// The file's values alone.
    pub in_file: Table,
    /// The values in force.
    pub values: Table,
    /// Each `KEY=VALUE`, in order.
    assignments: Vec<Source>,
}

impl Input {
    pub fn parse(source: Source, folder: &Path) -> Result<Self> {
        let broken = |error: toml::de::Error| source.error_at(error.span().unwrap_or(0..0), error.message());
        let parsed: Table = source.text().parse().map_err(broken)?;
        let (quoted, plain): (Vec<_>, Vec<_>) = parsed.into_iter().partition(|(key, _)| key.contains('.'));
        let mut input = Self {
            source,
            folder: folder.to_owned(),
            in_file: Table::new(),
            values: plain.into_iter().collect(),
            assignments: Vec::new(),
        };
        // To TOML, `"search.population"` in quotes is one name. Whoever writes that means the dotted key.
        for (key, value) in quoted {
            let earlier = table_of(&mut input.values, &key).map(|table| table.insert(split(&key).1.to_owned(), value));
            if earlier != Some(None) {
                return Err(input.error_at_key(&key, format!("`{key}` is given twice")));
            }
        }
        input.in_file = input.values.clone();
        Ok(input)
    }

    pub fn assign(&mut self, assignment: &str) -> Result<()> {
        let source = Source::new("--set", assignment);
        let Some((key, text)) = source.text().split_once('=') else {
            return Err(source.error(source.text(), "expected KEY=VALUE, such as search.population=500"));
        };
        let value = text.trim().parse().unwrap_or_else(|_| Value::String(text.trim().to_owned()));
        let table =
            table_of(&mut self.values, key.trim()).ok_or_else(|| source.error(key, "there is no such table"))?;
        table.insert(split(key.trim()).1.to_owned(), value);
        self.assignments.push(source);
        Ok(())
    }

    /// The last assignment to a setting or to its whole table, with the two sides of its `=`.
    pub fn assignment(&self, key: &str) -> Option<(&Source, &str, &str)> {
        self.assignments.iter().rev().find_map(|source| {
            let (left, right) = source.text().split_once('=')?;
            [key, split(key).0].contains(&left.trim()).then_some((source, left, right))
        })
    }

    /// Where a path in a setting leads: from the current folder if it was assigned, and else from the file's.
    pub fn path(&self, key: &str, path: &str) -> PathBuf {
        if self.assignment(key).is_some() { PathBuf::from(path) } else { self.folder.join(path) }
    }

    /// The text in which a setting stands, and the spans of its key and its value.
    pub fn locate(&self, key: &str) -> Option<(&Source, Range<usize>, Range<usize>)> {
        if let Some((source, key, value)) = self.assignment(key) {
            return Some((source, source.span_of(key), source.span_of(value)));
        }
        let root = DeTable::parse(self.source.text()).ok()?.into_inner();
        let (table, name) = split(key);
        let in_table = || root.get(table)?.get_ref().as_table()?.get_key_value(name);
        let (key, value) = root.get_key_value(key).or_else(in_table)?;
        Some((&self.source, key.span(), value.span()))
    }

    pub fn error_at_key(&self, key: &str, message: String) -> Error {
        self.error(self.locate(key).map(|(source, key, _)| (source, key)), message)
    }

    pub fn error_at_value(&self, key: &str, message: String) -> Error {
        self.error(self.locate(key).map(|(source, _, value)| (source, value)), message)
    }

    fn error(&self, location: Option<(&Source, Range<usize>)>, message: String) -> Error {
        match location {
            Some((source, span)) => source.error_at(span, message),
            None => Error::Input(format!("{}: {message}", self.source.name())),
        }
    }
}
