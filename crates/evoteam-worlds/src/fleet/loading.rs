//! Loads the maps of a fleet, each with its number of agents.

use evoteam_core::Result;
use evoteam_core::error::quoted;
use evoteam_core::settings::Document;
use serde::{Deserialize, Serialize};

use super::features::FleetMap;
use super::files::{self, FileMap};
use super::generate::{MAX_SIZE, MapKind};
use super::goals::Trips;
use super::settings::{FleetSettings, MAX_AGENTS};
use super::simulator::Mode;
use crate::grid::{Map, MapEntry, MapSet, MapSource, parse_file};

/// The value of `world.maps` for all kinds of generated maps.
const MIXED: &str = "mixed";
/// The limit on cells times agents. Each agent's cost-to-go takes four bytes a cell.
const MOST_FIELD_CELLS: usize = (super::memory::MOST_BYTES / 4) as usize;
/// The most bytes of generated maps that are cached, and about how many a cell of one takes.
const CACHE_BYTES: usize = 16 << 20;
const CELL_BYTES: usize = 128;

/// `world.agents`.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a whole number, or a list of them")]
enum Sizes {
    One(usize),
    Several(Vec<usize>),
}

/// A fleet's maps. A map has an entry for each number of agents.
pub type FleetMaps = MapSet<FleetMap, Instance>;
type FleetEntry = MapEntry<FleetMap, Instance>;
type Entries = Vec<FleetEntry>;

/// What all episodes of one entry have in common.
pub struct Instance {
    pub agents: usize,
    /// The most free cells of the map.
    pub area: usize,
    /// The starts and goals that the file gives, if any.
    pub trips: Option<Trips>,
    /// One-shot: the agent with the longest of `trips` and its steps, if they exceed the usual step limit.
    pub overlong_trip: Option<(usize, usize)>,
}

impl FleetMaps {
    /// Reads `world.maps`, `world.test_maps` and `world.agents`, and the files that they name.
    pub(super) fn read_sized(document: &mut Document, settings: &FleetSettings) -> Result<Self> {
        let note = &[
            r#" The maps to train on. "random", "maze", "warehouse" and "mixed" draw a new one for each episode. A file is"#,
            " a floor plan, a pogema maps.yaml, or a MovingAI .map or .scen.",
        ];
        let training = document.take("world", "maps", note, MIXED.to_owned(), |_| None)?;
        let note = &[" The maps for the final score. If empty, the maps above with seeds that no search has met."];
        let test = document.take("world", "test_maps", note, String::new(), |_| None)?;
        let note = &[
            " The size of the fleet, or a list of sizes to try on each map. 0 takes three sizes on generated maps, all",
            " agents of a scenario, and otherwise one agent for every ten cells.",
        ];
        let check = |sizes: &Sizes| match sizes {
            Sizes::One(0..=MAX_AGENTS) => None,
            Sizes::Several(sizes)
                if (1..=100).contains(&sizes.len()) && sizes.iter().all(|size| (1..=MAX_AGENTS).contains(size)) =>
            {
                None
            }
            _ => Some(format!("a fleet has from 1 to {MAX_AGENTS} agents, and a list from 1 to 100 sizes")),
        };
        let sizes = match document.take("world", "agents", note, Sizes::One(0), check)? {
            Sizes::One(0) => Vec::new(),
            Sizes::One(size) => vec![size],
            Sizes::Several(sizes) => sizes,
        };

        let maps =
            Self::load([&training, &test], CACHE_BYTES, |key, name| load(document, key, name, &sizes, settings))?;
        if let Some(MapEntry { name, info: Instance { agents, area, .. }, .. }) =
            maps.entries.iter().find(|entry| entry.info.agents * entry.info.area > MOST_FIELD_CELLS)
        {
            let size = format!("{agents} agents on the {area} cells of {}", quoted(name));
            return Err(document
                .error("world.agents", format!("{size} need more than the limit of 16 GiB for their cost-to-go")));
        }
        let overlong = maps.entries.iter().find_map(|entry| Some((quoted(&entry.name), entry.info.overlong_trip?)));
        if let Some((map, (agent, steps))) = overlong.filter(|_| settings.steps > 0) {
            let limit = settings.steps;
            document.caution(format!(
                "No team can solve {map}: agent {agent} needs {steps} steps, and world.steps is {limit}."
            ));
        }
        Ok(maps)
    }
}

fn load(document: &mut Document, key: &str, name: &str, sizes: &[usize], settings: &FleetSettings) -> Result<Entries> {
    let is_named = |kind: &str| [kind, &format!("{kind}s"), MIXED].iter().any(|known| known.eq_ignore_ascii_case(name));
    let kinds: Vec<_> = MapKind::ALL.into_iter().filter(|kind| is_named(kind.1)).collect();
    let entries: Result<Entries, String> = if kinds.is_empty() {
        let (source, path) = document.open(key, name)?;
        let most = sizes.iter().copied().max().unwrap_or(0);
        let maps: Vec<_> =
            parse_file(document, key, &source, &path, most, files::parse)?.into_iter().map(FileMap::new).collect();
        let sizes = if sizes.is_empty() { &[0] } else { sizes };
        maps.iter().flat_map(|map| sizes.iter().map(|&size| from_file(map, size, sizes.len() > 1, settings))).collect()
    } else {
        // Any three in a row are of three kinds and of three sizes, so that a few episodes are a fair sample.
        let count = if sizes.is_empty() { 3 } else { sizes.len() };
        let entry = |turn: usize| {
            let (kind, name, usual) = kinds[turn % kinds.len()];
            let size = (turn / kinds.len() + turn % kinds.len()) % count;
            generated(kind, name, *sizes.get(size).unwrap_or(&usual[size % 3]), settings.size)
        };
        (0..count * kinds.len()).map(entry).collect()
    };
    entries.map_err(|fault| document.error(key, fault))
}

fn generated(kind: MapKind, name: &str, agents: usize, size: usize) -> Result<FleetEntry, String> {
    let sides = if size == 0 { kind.sides(agents) } else { [size; 2] };
    let least = MapKind::least_side(agents);
    if sides[0] < least {
        return Err(format!(
            "for {agents} agents world.size must be from {least} to {MAX_SIZE}, or 0 to fit the fleet"
        ));
    }
    let area = sides[1].pow(2);
    let generate = Box::new(move |layout| kind.draw(sides, agents, layout).into());
    let info = Instance { agents, area, trips: None, overlong_trip: None };
    Ok(MapEntry { name: format!("{name}-{agents}"), source: MapSource::Generated(generate, area * CELL_BYTES), info })
}

fn from_file(
    file: &FileMap,
    size: usize,
    is_one_of_many: bool,
    settings: &FleetSettings,
) -> Result<FleetEntry, String> {
    let FileMap { name, trips, .. } = file;
    let graph = &file.map.graph;
    let one_shot = settings.mode == Mode::OneShot;
    let room = if trips.is_empty() { graph.capacity(one_shot) } else { trips.len() };
    let usual = if trips.is_empty() { (graph.area() / 10).min(room).clamp(1, MAX_AGENTS) } else { room };
    let agents = if size == 0 { usual } else { size };
    let trips: Trips = trips.iter().take(agents).copied().collect();
    let [starts, goals] = [0, 1].map(|end| trips.iter().map(|trip| graph.point(trip[end])).collect());
    let map = Map::new(String::new(), graph.floor().clone(), starts, goals);
    let cut_off = |&[start, goal]: &[u32; 2]| graph.region_of[start as usize] != graph.region_of[goal as usize];
    let fault = if graph.zones.as_ref().is_some_and(|zones| zones.goals.is_empty()) {
        "has no cell for goals in its largest connected part: mark some with `$` or `.`".to_owned()
    } else if agents > room {
        format!("has starts and goals for {room} agents, not for {agents}; world.agents sets their number")
    } else if let Some(agent) = trips.iter().position(cut_off) {
        format!("has no path from the start of agent {agent} to its goal")
    } else if one_shot && let Some([first, second]) = map.shared_goal() {
        format!("gives agents {first} and {second} the same goal, and in one-shot mode both must stand on it at once")
    } else {
        let name = if is_one_of_many { format!("{name} with {agents}") } else { name.clone() };
        let overlong_trip = one_shot.then(|| map.longest_trip_over(settings.usual_steps() as usize)).flatten();
        let trips = Some(trips).filter(|trips| !trips.is_empty());
        let info = Instance { agents, area: graph.area(), trips, overlong_trip };
        return Ok(MapEntry { name, source: MapSource::Fixed(file.map.clone()), info });
    };
    Err(format!("{} {fault}", quoted(name)))
}
