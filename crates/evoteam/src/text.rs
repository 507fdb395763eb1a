//! Numbers and tables as text, for people.

use std::fmt;

use comfy_table::{CellAlignment, Table, presets};
use evoteam_core::{Error, Result};
use indexmap::IndexMap;
use serde::Serialize;

use crate::statistics::Estimate;

/// A number with about four significant digits.
pub fn number(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        size if !(1e-4..1e12).contains(&size) => format!("{value:.3e}"),
        size if size.fract() == 0.0 => format!("{value:.0}"),
        size => format!("{value:.*}", (3.0 - size.log10().floor()).clamp(0.0, 6.0) as usize),
    }
}

/// A count with commas between its thousands.
pub fn count(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

impl Estimate {
    /// Its interval in words, or nothing if it has none.
    pub fn interval(&self) -> String {
        if self.low < self.high { format!("{} to {}", number(self.low), number(self.high)) } else { String::new() }
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&number(self.mean))?;
        if self.low < self.high { write!(f, " ({})", self.interval()) } else { Ok(()) }
    }
}

/// Rows in columns, under a header unless that is empty.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(rows);
    if !header.is_empty() {
        table.set_header(header);
    }
    for column in table.column_iter_mut() {
        column.set_padding((0, 3)).set_cell_alignment(CellAlignment::Left);
    }
    table.trim_fmt() + "\n"
}

/// A table with a title.
#[derive(Clone, Debug)]
pub struct Section {
    /// Its title.
    pub title: String,
    /// The heads of its columns, if they have any.
    pub header: Vec<String>,
    /// Its cells.
    pub rows: Vec<Vec<String>>,
}

impl Section {
    /// A section.
    pub fn new<'a>(
        title: &str,
        header: impl IntoIterator<Item = &'a str>,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        Self {
            title: title.to_owned(),
            header: header.into_iter().map(str::to_owned).collect(),
            rows: rows.into_iter().collect(),
        }
    }
}

impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header: Vec<&str> = self.header.iter().map(String::as_str).collect();
        write!(f, "{}:\n{}", self.title, table(&header, self.rows.clone()))
    }
}

/// Rows as CSV. Rows that are structs get a header.
pub(crate) fn csv(rows: &[impl Serialize]) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| writer.serialize(row)).map_err(|cause| Error::Failure(cause.to_string()))?;
    writer.into_inner().map_err(|cause| Error::Failure(cause.to_string()))
}

/// A user's text for a CSV file. Where a spreadsheet would take it for a formula, an apostrophe keeps it text.
pub(crate) fn cell(text: &str) -> String {
    let is_formula =
        text.starts_with(['=', '+', '-', '@', '\t', '\r']) && !text.parse::<f64>().is_ok_and(f64::is_finite);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}

/// A column of a table of [`scores`].
pub trait ScoreColumn {
    /// The head of the column.
    fn title(&self) -> &str;
    /// The scores by name.
    fn scores(&self) -> &IndexMap<String, Estimate>;
}

/// A row for each score, and a column for each design.
pub fn scores(designs: &[&impl ScoreColumn]) -> String {
    let header: Vec<&str> = [""].into_iter().chain(designs.iter().map(|design| design.title())).collect();
    let row = |name: &String| {
        [name.clone()].into_iter().chain(designs.iter().map(|design| design.scores()[name].to_string())).collect()
    };
    table(&header, designs[0].scores().keys().map(row))
}
