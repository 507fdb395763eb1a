//! Maps, and their text.

use std::sync::OnceLock;

use evoteam_core::error::quoted;
use evoteam_core::{Result, Source};

use super::text::{self, MapText};
use super::{Cell, Floor, Routes};

/// A letter on a map, in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MapMark {
    /// The letter.
    pub letter: char,
    /// The cell that bears it.
    pub cell: Cell,
}

/// The walls, starts, goals and marks of an episode.
#[derive(Clone, Debug)]
pub struct Map {
    /// The map's name in results.
    pub name: String,
    /// The walls.
    pub floor: Floor,
    /// Where each agent starts.
    pub starts: Vec<Cell>,
    /// The goal of each agent: `a` for agent 0, `b` for agent 1, and so on. Empty if the world has none.
    pub goals: Vec<Cell>,
    /// The other letters, in the order of the text.
    pub marks: Vec<MapMark>,
    routes: OnceLock<Routes>,
}

/// The letters of the agents' goals.
const GOALS: &str = "abcdefghij";

/// What a world accepts on its maps.
#[derive(Clone, Copy)]
pub struct Legend {
    /// Whether each agent has a goal of its own.
    pub goals: bool,
    /// The world's other letters, in lower case.
    pub marks: &'static str,
    /// All of the world's signs in words, for errors.
    pub words: &'static str,
    /// Says what else is wrong with a map, if anything.
    pub check: fn(&Map) -> Option<String>,
}

impl Legend {
    /// Says why a map cannot be used, if it cannot.
    pub fn fault(&self, map: &Map) -> Option<String> {
        (self.check)(map).or_else(|| super::ranking::too_crowded(&map.floor, map.starts.len()))
    }
}

impl Map {
    /// A map without marks.
    pub fn new(name: String, floor: Floor, starts: Vec<Cell>, goals: Vec<Cell>) -> Self {
        Self { name, floor, starts, goals, marks: Vec::new(), routes: OnceLock::new() }
    }

    /// Whether the map has nothing but walls and floor.
    pub fn is_bare(&self) -> bool {
        self.starts.is_empty() && self.marks.is_empty()
    }

    /// The shortest paths to the goals. They are found on the first call.
    #[inline]
    pub fn routes(&self) -> &Routes {
        self.routes.get_or_init(|| Routes::new(&self.floor, &self.goals))
    }

    /// The most memory that the map takes: four bytes a cell for the floor, and half a byte a cell for each goal.
    pub(super) fn bytes(&self) -> usize {
        self.floor.area() * (4 + self.goals.len().div_ceil(2)) + 8 * self.starts.len()
    }

    /// The cells that bear a letter, in the order of the text.
    pub fn marked(&self, letter: char) -> impl Iterator<Item = Cell> {
        self.marks.iter().filter(move |mark| mark.letter == letter).map(|mark| mark.cell)
    }

    /// Reads every map of a text.
    pub fn parse_all(source: &Source, legend: &Legend) -> Result<Vec<Self>> {
        let mut maps: Vec<Self> = Vec::new();
        for block in text::blocks(source)? {
            let name = if block.name.is_empty() { format!("map {}", maps.len() + 1) } else { block.name.to_owned() };
            let map = Self::parse(source, name, &block, legend)?;
            let is_like_a_part =
                |above: &Self| above.floor.size().0 == map.floor.size().0 && above.is_bare() != map.is_bare();
            if block.adjoins && maps.last().is_some_and(is_like_a_part) {
                let fault = "this line could name a new map, or lie inside one: put a blank line above it, or move it";
                return Err(source.error(block.name, fault));
            }
            maps.push(map);
        }
        if maps.is_empty() {
            return Err(source.error(source.end(), "there is no map in this file"));
        }
        Ok(maps)
    }

    fn parse(source: &Source, name: String, block: &MapText, legend: &Legend) -> Result<Self> {
        let top = &block.rows[0];
        let (width, height) = (block.cells(top).count(), block.rows.len());
        if let Some(fault) = Floor::too_large(width, height) {
            return Err(source.error(top.line, fault));
        }
        let (mut starts, mut goals) = ([None; 10], [None; 10]);
        let mut marks = Vec::new();
        let mut open = vec![false; width * height];
        for (row, y) in block.rows.iter().zip((0..height).rev()) {
            for (x, text) in block.cells(row).enumerate().take(width) {
                let sign = text.chars().next().map_or('.', |sign| sign.to_ascii_lowercase());
                let cell = Cell::new(x as i16, y as i16);
                let slot = match (sign.to_digit(10), GOALS.find(sign).filter(|_| legend.goals)) {
                    (Some(agent), _) => Some(&mut starts[agent as usize]),
                    (_, Some(agent)) => Some(&mut goals[agent]),
                    _ if legend.marks.contains(sign) => {
                        marks.push(MapMark { letter: sign, cell });
                        None
                    }
                    _ if ".#".contains(sign) => None,
                    _ => {
                        let hint = format!("it takes {}; a title or comment starts with `;`", legend.words);
                        return Err(source.error(text, format!("{} has no meaning on a map: {hint}", quoted(text))));
                    }
                };
                if slot.is_some_and(|slot| slot.replace((cell, text)).is_some()) {
                    return Err(source.error(
                        text,
                        format!("`{text}` stands twice on {}; a blank line separates maps", quoted(&name)),
                    ));
                }
                open[y * width + x] = sign != '#';
            }
            let cells = block.cells(row).count();
            if cells != width {
                return Err(
                    source.error(row.line, format!("this row has {cells} cells, but the map's first row has {width}"))
                );
            }
        }

        let agents = (0..10).rfind(|&agent| starts[agent].or(goals[agent]).is_some()).map_or(0, |last| last + 1);
        for agent in 0..agents {
            let culprit =
                (agent..agents).find_map(|agent| starts[agent].or(goals[agent])).map_or(top.line, |(_, text)| text);
            if starts[agent].is_none() {
                return Err(
                    source.error(culprit, format!("{} has no start `{agent}` for agent {agent}", quoted(&name)))
                );
            }
            if legend.goals && goals[agent].is_none() {
                let letter = &GOALS[agent..=agent];
                return Err(source.error(culprit, format!("{} has no `{letter}` for agent {agent}", quoted(&name))));
            }
        }
        let cells = |slots: [Option<(Cell, &str)>; 10]| slots.into_iter().flatten().map(|(cell, _)| cell).collect();
        let floor = Floor::new(width, height, |cell| open[cell.y as usize * width + cell.x as usize]);
        let map = Self { marks, ..Self::new(name, floor, cells(starts), cells(goals)) };
        match legend.fault(&map).filter(|_| !map.is_bare()) {
            Some(fault) => Err(source.error(top.line, format!("{} {fault}", quoted(&map.name)))),
            None => Ok(map),
        }
    }
}
