//! Reads a fleet's floor plans, and pogema's YAML files of them.

use std::sync::Arc;

use evoteam_core::error::quoted;
use evoteam_core::{Result, Source};
use yaml_rust2::parser::{Event, Parser};

use super::features::FleetMap;
use super::goals::Trips;
use super::graph::GridGraph;
use crate::grid::{Cell, Legend, Map, movingai};

const LEGEND: Legend = Legend {
    goals: true,
    marks: "@$!",
    words: "`#` for walls, `.` for floor, `@` for starts only, `$` for goals only and `!` for neither",
    check: |_| None,
};

/// A map from a file.
pub struct FileMap {
    pub name: String,
    pub map: Arc<FleetMap>,
    /// The starts and goals that the file gives, if any.
    pub trips: Trips,
}

impl FileMap {
    pub fn new(map: Map) -> Self {
        let floor = &map.floor;
        let mut graph = GridGraph::new(floor.clone());
        let top = floor.size().1 - 1;
        if !map.marks.is_empty() {
            let mut signs = vec!['.'; floor.area()];
            map.marks.iter().for_each(|mark| signs[floor.index(mark.cell)] = mark.letter);
            let sign = |[row, column]: [usize; 2]| signs[floor.index(Cell::new(column as i16, top - row as i16))];
            graph = graph.zoned(|position| [".@", ".$"].map(|allowed| allowed.contains(sign(position))));
        }
        let cell =
            |point: Cell| graph.cell([(top - point.y) as usize, point.x as usize]).expect("agents stand on floor");
        let trips = map.starts.iter().zip(&map.goals).map(|(&start, &goal)| [start, goal].map(cell)).collect();
        Self { name: map.name, map: Arc::new(graph.into()), trips }
    }
}

/// The maps of a text that is not in MovingAI's formats.
pub fn parse(source: &Source) -> Result<Vec<Map>> {
    if is_yaml(source) { parse_yaml(source) } else { parse_plans(source) }
}

/// Reads floor plans. `@` is floor in those and a wall in MovingAI's maps, so a file of `.` and `@` alone could be either.
fn parse_plans(source: &Source) -> Result<Vec<Map>> {
    let maps = Map::parse_all(source, &LEGEND)?;
    let is_ambiguous =
        |map: &Map| map.starts.is_empty() && map.marks.iter().all(|mark| mark.letter == '@') && !map.floor.has_walls();
    let mut rows = source.text().lines().filter(|line| !line.starts_with("; "));
    let walls =
        if movingai::is_named_map(source) { "put nothing between cells" } else { "end the file's name in `.map`" };
    match rows.find_map(|row| row.matches('@').next()) {
        Some(sign) if maps.iter().all(is_ambiguous) && maps.iter().any(|map| !map.is_bare()) => Err(source.error(
            sign,
            format!(
                "`@` could be a wall, as in a MovingAI map, or floor for starts. For walls, write `#` or {walls}; for \
                 starts, add a row of `#` below the map"
            ),
        )),
        _ => Ok(maps),
    }
}

fn is_yaml(source: &Source) -> bool {
    let name = source.name().to_lowercase();
    let opens_block = |line: &str| line.trim_end().trim_end_matches('-').ends_with(": |");
    name.ends_with(".yaml") || name.ends_with(".yml") || source.text().lines().any(opens_block)
}

/// Reads a mapping from names to floor plans.
fn parse_yaml(source: &Source) -> Result<Vec<Map>> {
    let line = |number: usize| source.text().lines().nth(number.saturating_sub(1)).unwrap_or(source.end());
    let mut parser = Parser::new_from_str(source.text());
    let mut maps = Vec::new();
    let mut name = None;
    let mut is_open = false;
    loop {
        let (event, marker) =
            parser.next_token().map_err(|error| source.error(line(error.marker().line()), error.info()))?;
        match (event, name.take()) {
            (Event::StreamEnd, _) if !maps.is_empty() => return Ok(maps),
            (Event::StreamStart | Event::DocumentStart | Event::DocumentEnd, _) => {}
            (Event::MappingStart(..), _) if !is_open => is_open = true,
            (Event::MappingEnd, _) => is_open = false,
            (Event::Scalar(key, ..), None) if is_open => name = Some(key),
            (Event::Scalar(text, ..), Some(name)) => {
                // Pogema splits rows at any white space. Only an error needs them on the lines where they stood.
                let rows = text.split_whitespace().collect::<Vec<_>>().join("\n");
                let parse =
                    |above: usize| Map::parse_all(&Source::new(source.name(), &("\n".repeat(above) + &rows)), &LEGEND);
                if rows.is_empty() {
                    return Err(source.error(line(marker.line()), format!("{} has no rows", quoted(&name))));
                }
                let mut map = parse(0).or_else(|_| parse(marker.line() - 1))?.swap_remove(0);
                map.name = name;
                maps.push(map);
            }
            _ => {
                let message = "expected a name and a map, as in pogema's maps.yaml: `name: |-`, then the indented rows";
                return Err(source.error(line(marker.line()), message));
            }
        }
    }
}
