//! The `.map` and `.scen` files of the MovingAI benchmarks.

use std::collections::HashMap;
use std::path::Path;

use evoteam_core::error::quoted;
use evoteam_core::{Result, Source};

use super::text::{self, unquoted};
use super::{Cell, Floor, MAX_AGENTS, Map};

/// `G` is ground and `S` swamp. The League of Robot Runners has `E` and `S` for the places of deliveries and pick-ups.
const FLOOR: &str = ".GSE";
/// `T` is a tree and `W` water.
const WALLS: &str = "@OTW";

fn first_word<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.flat_map(str::split_whitespace).next().unwrap_or_default().to_lowercase()
}

pub fn is_scenario(source: &Source) -> bool {
    first_word(lines(source)) == "version" || source.name().to_lowercase().ends_with(".scen")
}

pub fn is_map(source: &Source) -> bool {
    ["type", "height", "width"].contains(&first_word(map_lines(source)).as_str())
        || is_named_map(source) && is_headless(source)
}

pub fn is_named_map(source: &Source) -> bool {
    source.name().to_lowercase().ends_with(".map")
}

/// Whether a text has rows of a `.map` with walls, and no header.
fn is_headless(source: &Source) -> bool {
    map_lines(source).any(|row| row.contains(['@', 'T'])) && map_lines(source).all(|row| row.chars().all(is_cell))
}

fn is_cell(sign: char) -> bool {
    [FLOOR, WALLS].iter().any(|signs| signs.contains(sign.to_ascii_uppercase()))
}

fn lines(source: &Source) -> impl Iterator<Item = &str> {
    source.text().lines().map(str::trim).filter(|line| !line.is_empty())
}

/// The lines that are neither blank nor comments.
fn map_lines(source: &Source) -> impl Iterator<Item = &str> {
    lines(source).filter(|line| !line.starts_with(';'))
}

fn number(source: &Source, text: &str) -> Result<usize> {
    text.parse().map_err(|_| source.error(text, format!("expected a whole number, not {}", quoted(text))))
}

/// Reads the lines above the rows of a `.map`, and gives its width and height.
fn parse_header<'a>(source: &Source, lines: &mut impl Iterator<Item = &'a str>) -> Result<(usize, usize)> {
    let (mut width, mut height) = (0, 0);
    let header_end = loop {
        let line = lines.next().ok_or_else(|| source.error(source.end(), "the line `map` is missing"))?;
        let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, &line[line.len()..]));
        match key.to_lowercase().as_str() {
            "type" => {}
            "width" => width = number(source, value.trim())?,
            "height" => height = number(source, value.trim())?,
            "map" => break line,
            _ => return Err(source.error(key, "expected `type`, `height`, `width` or `map`")),
        }
        if let Some(fault) = Floor::too_large(width, height) {
            return Err(source.error(line, fault));
        }
    };
    if width == 0 || height == 0 {
        return Err(source.error(header_end, "a `height` and a `width` above 0 must come before `map`"));
    }
    Ok((width, height))
}

/// Reads a `.map`. Without a header it may hold several maps, which are separated and named as in a text map.
pub fn parse_maps(source: &Source) -> Result<Vec<Map>> {
    let bare = |name, floor| Map::new(name, floor, Vec::new(), Vec::new());
    if !is_headless(source) {
        let mut lines = map_lines(source);
        let (width, height) = parse_header(source, &mut lines)?;
        return Ok(vec![bare(stem(source), parse_floor(source, lines, width, height)?)]);
    }
    let blocks = text::blocks(source)?;
    let map = |(index, block): (usize, &text::MapText)| {
        let name = match block.name {
            "" if blocks.len() == 1 => stem(source),
            "" => format!("{} {}", stem(source), index + 1),
            name => name.to_owned(),
        };
        let rows = block.rows.iter().map(|row| row.line);
        Ok(bare(name, parse_floor(source, rows, block.rows[0].line.len(), block.rows.len())?))
    };
    blocks.iter().enumerate().map(map).collect()
}

fn parse_floor<'a>(
    source: &'a Source,
    rows: impl Iterator<Item = &'a str>,
    width: usize,
    height: usize,
) -> Result<Floor> {
    if let Some(fault) = Floor::too_large(width, height) {
        return Err(source.error(source.end(), fault));
    }
    let rows: Vec<&str> = rows.take(height + 1).collect();
    for row in &rows {
        if let Some(sign) = row.matches(|sign| !is_cell(sign)).next() {
            return Err(
                source.error(sign, format!("{} is no cell: `{FLOOR}` are floor and `{WALLS}` are walls", quoted(sign)))
            );
        }
        if row.len() != width {
            return Err(source.error(row, format!("this row has {} cells, but the width is {width}", row.len())));
        }
    }
    if rows.len() != height {
        let (culprit, found) = rows.get(height).map_or((source.end(), "fewer"), |extra| (extra, "more"));
        return Err(source.error(culprit, format!("the height is {height}, but there are {found} rows")));
    }
    let sign = |cell: Cell| rows[height - 1 - cell.y as usize].as_bytes()[cell.x as usize].to_ascii_uppercase();
    Ok(Floor::new(width, height, |cell| FLOOR.as_bytes().contains(&sign(cell))))
}

/// Reads the first `agents` agents of a `.scen`, or all for 0. It also gives the `.map`, which lies in `folder`.
pub fn parse_scenario(source: &Source, folder: &Path, agents: usize) -> Result<(Map, Source)> {
    let rows = lines(source).filter(|line| !unquoted(line).to_lowercase().starts_with("version"));
    let rows: Vec<[&str; 8]> = rows
        .take(if agents == 0 { MAX_AGENTS + 1 } else { agents })
        .map(|row| fields(source, row))
        .collect::<Result<_>>()?;
    if rows.len() < agents.max(1) {
        return Err(source.error(source.end(), format!("the scenario ends after {} agents", rows.len())));
    }
    if let Some(extra) = rows.get(MAX_AGENTS) {
        return Err(
            source.error(extra[0], format!("the limit is {MAX_AGENTS} agents; world.agents takes the first few"))
        );
    }

    let map_name = rows[0][1];
    let file_name = map_name.rsplit(['/', '\\']).next().unwrap_or(map_name);
    let path = [file_name, map_name].map(|name| folder.join(name)).into_iter().find(|path| path.is_file());
    let path =
        path.ok_or_else(|| source.error(map_name, format!("there is no {} beside the scenario", quoted(file_name))))?;
    let map_source = Source::read(&path)?;
    let Ok([Map { floor, .. }]) = <[Map; 1]>::try_from(parse_maps(&map_source)?) else {
        return Err(source.error(map_name, format!("{file_name} holds several maps, and a scenario takes one")));
    };
    let (width, height) = (floor.size().0 as usize, floor.size().1 as usize);

    let cell = |x: &str, y: &str| -> Result<Cell> {
        let (column, row) = (number(source, x)?, number(source, y)?);
        let cell = (column < width && row < height).then(|| Cell::new(column as i16, (height - 1 - row) as i16));
        let fault = if cell.is_some() { "is a wall of" } else { "lies outside" };
        cell.filter(|&cell| floor.is_open(cell))
            .ok_or_else(|| source.error(x, format!("column {x}, row {y} {fault} {file_name}")))
    };
    let mut starts = Vec::new();
    let mut goals = Vec::new();
    let mut taken = HashMap::new();
    for (agent, &[_, name, columns, lines, start_x, start_y, goal_x, goal_y]) in rows.iter().enumerate() {
        if name != map_name {
            return Err(
                source.error(name, format!("all agents of a scenario must be on one map, here {}", quoted(map_name)))
            );
        }
        if (number(source, columns)?, number(source, lines)?) != (width, height) {
            return Err(source.error(columns, format!("{file_name} is {width} wide and {height} high")));
        }
        starts.push(cell(start_x, start_y)?);
        goals.push(cell(goal_x, goal_y)?);
        if let Some(other) = taken.insert(starts[agent], agent) {
            return Err(source.error(start_x, format!("agent {agent} starts in the same cell as agent {other}")));
        }
    }
    Ok((Map::new(stem(source), floor, starts, goals), map_source))
}

fn stem(source: &Source) -> String {
    Path::new(source.name()).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Tabs separate the fields, so that a map's name may hold spaces. Without tabs, spaces, commas or semicolons do.
fn fields<'a>(source: &Source, row: &'a str) -> Result<[&'a str; 8]> {
    let separators: &[char] = if row.contains('\t') { &['\t'] } else { &[' ', ',', ';'] };
    let fields: Vec<&str> = row.split(separators).map(unquoted).filter(|field| !field.is_empty()).take(8).collect();
    fields.try_into().map_err(|_| {
        source.error(
            row,
            "each line after `version` is an agent: bucket, map, width, height, start x and y, goal x and y",
        )
    })
}
