//! Maps, and their text.

use std::sync::OnceLock;

use evoteam_core::error::quoted;
use evoteam_core::{Result, Source};

use super::{Cell, Floor, Routes};

/// A letter on a map, in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    /// What it is.
    pub letter: char,
    /// Where it is.
    pub cell: Cell,
}

/// Where an episode takes place.
#[derive(Clone, Debug)]
pub struct Map {
    /// What results call it.
    pub name: String,
    /// Its walls.
    pub floor: Floor,
    /// Where each agent starts.
    pub starts: Vec<Cell>,
    /// The place of each agent: `a` for agent 0, `b` for agent 1, and so on. Empty if the world has none.
    pub goals: Vec<Cell>,
    /// The other letters, in the order of the text.
    pub marks: Vec<Mark>,
    routes: OnceLock<Routes>,
}

/// The letters of the agents' own places.
const GOALS: &str = "abcdefghij";

/// What a world accepts on its maps.
#[derive(Clone, Copy)]
pub struct Legend {
    /// Whether each agent has a place of its own.
    pub goals: bool,
    /// Its other letters, in lower case.
    pub marks: &'static str,
    /// All of its signs in words, for errors.
    pub words: &'static str,
    /// Says what else is wrong with a map, if anything.
    pub check: fn(&Map) -> Option<String>,
}

impl Legend {
    /// Says why a map cannot be used, if it cannot.
    pub fn fault(&self, map: &Map) -> Option<String> {
        (self.check)(map).or_else(|| super::crowd::too_crowded(map))
    }
}

impl Map {
    /// A map without marks.
    pub fn new(name: String, floor: Floor, starts: Vec<Cell>, goals: Vec<Cell>) -> Self {
        Self { name, floor, starts, goals, marks: Vec::new(), routes: OnceLock::new() }
    }

    /// Whether it has nothing but walls and floor.
    pub fn is_bare(&self) -> bool {
        self.starts.is_empty() && self.marks.is_empty()
    }

    /// The shortest paths to its goals. They are found on the first call.
    #[inline]
    pub fn routes(&self) -> &Routes {
        self.routes.get_or_init(|| Routes::new(self))
    }

    /// The memory that it takes at most: four bytes a cell for a floor of its own, and half a byte for each goal.
    pub(super) fn bytes(&self) -> usize {
        self.floor.area() * (4 + self.goals.len().div_ceil(2)) + 8 * self.starts.len()
    }

    /// The cells that bear a letter, in the order of the text.
    pub fn marked(&self, letter: char) -> impl Iterator<Item = Cell> {
        self.marks.iter().filter(move |mark| mark.letter == letter).map(|mark| mark.cell)
    }

    /// Reads every map of a text.
    pub fn parse_all(source: &Source, legend: &Legend) -> Result<Vec<Self>> {
        let (mut maps, mut rows, mut name) = (Vec::new(), Vec::new(), "");
        for line in source.text().lines().map(str::trim).chain([""]) {
            if let Some(comment) = line.strip_prefix(';') {
                name = if rows.is_empty() { comment.trim() } else { name };
            } else if signs(line).next().is_some() {
                rows.push(line);
            } else if !rows.is_empty() {
                let title = if name.is_empty() { format!("map {}", maps.len() + 1) } else { name.to_owned() };
                maps.push(Self::parse(source, title, &std::mem::take(&mut rows), legend)?);
                name = "";
            }
        }
        if maps.is_empty() {
            return Err(source.error(source.end(), "there is no map in this file"));
        }
        Ok(maps)
    }

    fn parse(source: &Source, name: String, rows: &[&str], legend: &Legend) -> Result<Self> {
        let (width, height) = (signs(rows[0]).count(), rows.len());
        if let Some(fault) = Floor::too_large(width, height) {
            return Err(source.error(rows[0], fault));
        }
        let (mut starts, mut goals) = ([None; 10], [None; 10]);
        let (mut marks, mut open) = (Vec::new(), vec![false; width * height]);
        for (row, y) in rows.iter().zip((0..height).rev()) {
            for (x, (text, sign)) in signs(row).enumerate().take(width) {
                let cell = Cell::new(x as i16, y as i16);
                let place = match (sign.to_digit(10), GOALS.find(sign).filter(|_| legend.goals)) {
                    (Some(agent), _) => Some(&mut starts[agent as usize]),
                    (_, Some(agent)) => Some(&mut goals[agent]),
                    _ if legend.marks.contains(sign) => {
                        marks.push(Mark { letter: sign, cell });
                        None
                    }
                    _ if ".#".contains(sign) => None,
                    _ => {
                        let hint = format!("it takes {}; a title or comment starts with `;`", legend.words);
                        return Err(source.error(text, format!("{} has no meaning on a map: {hint}", quoted(text))));
                    }
                };
                if place.is_some_and(|place| place.replace((cell, text)).is_some()) {
                    return Err(source.error(
                        text,
                        format!("`{text}` stands twice on {}; a blank line separates maps", quoted(&name)),
                    ));
                }
                open[y * width + x] = sign != '#';
            }
            let cells = signs(row).count();
            if cells != width {
                return Err(
                    source.error(row, format!("this row has {cells} cells, but the map's first row has {width}"))
                );
            }
        }

        let agents = (0..10).rfind(|&agent| starts[agent].or(goals[agent]).is_some()).map_or(0, |last| last + 1);
        for agent in 0..agents {
            let place =
                (agent..agents).find_map(|agent| starts[agent].or(goals[agent])).map_or(rows[0], |(_, text)| text);
            if starts[agent].is_none() {
                return Err(source.error(place, format!("{} has no start `{agent}` for agent {agent}", quoted(&name))));
            }
            if legend.goals && goals[agent].is_none() {
                let letter = &GOALS[agent..=agent];
                return Err(source.error(place, format!("{} has no `{letter}` for agent {agent}", quoted(&name))));
            }
        }
        let cells = |places: [Option<(Cell, &str)>; 10]| places.into_iter().flatten().map(|(cell, _)| cell).collect();
        let floor = Floor::new(width, height, |cell| open[cell.y as usize * width + cell.x as usize]);
        let map = Self { marks, ..Self::new(name, floor, cells(starts), cells(goals)) };
        match legend.fault(&map).filter(|_| !map.is_bare()) {
            Some(fault) => Err(source.error(rows[0], format!("{} {fault}", quoted(&map.name)))),
            None => Ok(map),
        }
    }
}

/// The sign of each cell of a row, as it stands and in lower case. Spaces, tabs and commas may lie between cells.
fn signs(row: &str) -> impl Iterator<Item = (&str, char)> {
    let cells = row.char_indices().filter(|(_, sign)| !sign.is_whitespace() && *sign != ',');
    cells.map(|(start, sign)| (&row[start..start + sign.len_utf8()], sign.to_ascii_lowercase()))
}
