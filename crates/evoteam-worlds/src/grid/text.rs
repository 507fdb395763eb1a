//! Cuts a text into maps, rows and cells, whether it was typed or saved from a spreadsheet.

use std::ops::Range;

use evoteam_core::{Result, Source};

/// The signs that stand for plain floor in some world.
const FLOOR: [char; 2] = ['.', '!'];

/// The rows of one map, from the top.
pub struct MapText<'a> {
    /// The text of the `;` line above the map. It may be empty.
    pub name: &'a str,
    /// Whether only that line separates it from the map above.
    pub adjoins: bool,
    pub rows: Vec<TextRow<'a>>,
    /// The columns between a spreadsheet's empty margins.
    columns: Range<usize>,
}

impl<'a> MapText<'a> {
    /// The text of each cell of a row: one sign, or nothing where a spreadsheet's cell is empty.
    pub fn cells(&self, row: &TextRow<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
        row.cells().take(self.columns.end).skip(self.columns.start)
    }

    fn new(rows: &[TextRow<'a>]) -> Self {
        let filled = rows.iter().filter(|row| !row.is_empty()).map(|row| row.filled.clone());
        let columns = filled.reduce(|all, row| all.start.min(row.start)..all.end.max(row.end)).unwrap_or_default();
        Self { name: "", adjoins: false, rows: rows.to_vec(), columns }
    }

    /// Whether these rows are a single cell, or walls alone.
    fn cannot_be_a_map(&self) -> bool {
        let cells = || self.rows.iter().flat_map(|row| self.cells(row));
        cells().nth(1).is_none() || cells().all(|cell| cell == "#")
    }

    fn has_empty_cells(&self) -> bool {
        self.rows.iter().any(|row| row.has_empty_cells && self.cells(row).any(str::is_empty))
    }
}

/// A line of cells.
#[derive(Clone)]
pub struct TextRow<'a> {
    pub line: &'a str,
    delimiter: Option<char>,
    /// The columns from the first cell with a sign to the last.
    filled: Range<usize>,
    has_empty_cells: bool,
}

impl<'a> TextRow<'a> {
    fn new(line: &'a str, uses_semicolons: bool) -> Self {
        let delimiter = [',', ';', '\t'].into_iter().find(|&it| line.contains(it) && (it != ';' || uses_semicolons));
        // Around signs that run together, tabs and commas are indentation or padding.
        let line = match delimiter {
            Some(delimiter) if is_tabular(line, delimiter) => line,
            _ => line.trim_matches(|sign: char| sign.is_whitespace() || Some(sign) == delimiter),
        };
        let row = Self { line, delimiter, filled: 0..0, has_empty_cells: false };
        let filled = row.cells().enumerate().filter(|(_, cell)| !cell.is_empty()).map(|(column, _)| column..column + 1);
        Self {
            filled: filled.reduce(|all, cell| all.start..cell.end).unwrap_or_default(),
            has_empty_cells: delimiter.is_some() && row.cells().any(str::is_empty),
            ..row
        }
    }

    fn cells(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let delimiter = self.delimiter;
        let fields = self.line.split(move |sign| Some(sign) == delimiter).map(unquoted);
        fields.flat_map(|field| {
            field.matches(|sign: char| !sign.is_whitespace()).chain(Some(field).filter(|field| field.is_empty()))
        })
    }

    fn is_empty(&self) -> bool {
        self.filled.is_empty()
    }

    /// Whether the row has spaces inside, other than one between every two cells.
    fn has_uneven_spaces(&self) -> bool {
        let text = unquoted(self.line);
        self.delimiter.is_none() && text.contains(' ') && text.split(' ').any(|word| word.chars().count() != 1)
    }
}

/// A field without the spaces and quotes that a spreadsheet may put round it.
pub fn unquoted(field: &str) -> &str {
    field.trim().trim_matches('"').trim()
}

/// Whether no field of a line holds more than one sign.
fn is_tabular(line: &str, delimiter: char) -> bool {
    line.split(delimiter).all(|field| unquoted(field).chars().nth(1).is_none())
}

/// Whether a line can only be a row with semicolons between its cells, and is no comment such as `;; A` or `;;;;`.
fn has_semicolons_between_cells(line: &str) -> bool {
    let signs = line.split(';').filter(|field| !unquoted(field).is_empty());
    line.contains(';') && is_tabular(line, ';') && signs.count() > usize::from(line.trim_start().starts_with(';'))
}

/// What a line says if it is a comment. Where semicolons separate cells, a row with an empty first cell starts with one too.
fn comment(line: &str, uses_semicolons: bool) -> Option<&str> {
    let text = line.trim_start().trim_start_matches('"').strip_prefix(';')?;
    let is_row = uses_semicolons && is_tabular(line, ';') && (text.contains(';') || !text.starts_with(' '));
    (!is_row).then(|| unquoted(text.trim_end_matches([',', ';', '\t', ' '])))
}

/// The maps of a text. Blank lines and `;` lines separate them.
pub fn blocks(source: &Source) -> Result<Vec<MapText<'_>>> {
    let uses_semicolons = source.text().lines().any(has_semicolons_between_cells);
    let mut blocks = Vec::new();
    let mut rows = Vec::<TextRow>::new();
    let mut name = "";
    let mut adjoins = false;
    for line in source.text().lines().chain([""]) {
        let comment = comment(line, uses_semicolons);
        if comment.is_none() && !line.trim_matches(' ').is_empty() {
            rows.push(TextRow::new(line, uses_semicolons));
            continue;
        }
        let found = split(source, &rows)?;
        adjoins &= rows.first().is_none_or(|row| !row.is_empty());
        for block in found {
            blocks.push(MapText { name: std::mem::take(&mut name), adjoins: std::mem::take(&mut adjoins), ..block });
        }
        adjoins = comment.is_some() && rows.last().map_or(adjoins, |row| !row.is_empty());
        name = comment.unwrap_or(name);
        rows.clear();
    }
    Ok(blocks)
}

/// The maps in consecutive rows. Rows of empty cells separate maps, unless the floor is left empty throughout.
fn split<'a>(source: &Source, rows: &[TextRow<'a>]) -> Result<Vec<MapText<'a>>> {
    let parts: Vec<MapText> = rows.split(TextRow::is_empty).filter(|rows| !rows.is_empty()).map(MapText::new).collect();
    let marks_floor = rows.iter().any(|row| row.line.contains(FLOOR));
    if !marks_floor && let Some(row) = rows.iter().find(|row| row.has_uneven_spaces()) {
        return Err(
            source.error(row.line, "these spaces could be floor, or only lie between cells: write `.` for floor")
        );
    }
    // Empty rows that cut off what cannot be a map, such as a row of shelves, are aisles.
    let has_aisles = parts.len() > 1 && parts.iter().any(MapText::cannot_be_a_map);
    let leaves_floor_empty = has_aisles
        || parts.iter().any(MapText::has_empty_cells)
        || !marks_floor && rows.iter().any(|row| !row.is_empty() && row.has_empty_cells);
    if !leaves_floor_empty {
        return Ok(parts);
    }

    let whole = MapText::new(rows);
    let top_or_bottom =
        [&rows[0], &rows[rows.len() - 1]].into_iter().find(|row| row.is_empty()).map(|row| (row, "row"));
    let side = || rows.iter().find(|row| row.cells().count() > whole.cells(row).count()).map(|row| (row, "column"));
    match top_or_bottom.or_else(side) {
        Some((row, line)) => Err(source.error(
            row.line,
            format!("empty cells are floor, so the empty {line} at this edge could be floor or a margin: write `.` in it, or delete it"),
        )),
        None => Ok(vec![whole]),
    }
}
