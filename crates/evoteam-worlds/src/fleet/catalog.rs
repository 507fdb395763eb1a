//! The maps of an experiment, each with the size of its fleet.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use evoteam_core::error::quoted;
use evoteam_core::settings::Document;
use evoteam_core::{Episode, Result};
use serde::{Deserialize, Serialize};

use super::files::{self, Plan};
use super::generate::{Kind, MAX_SIZE};
use super::orders::Trips;
use super::site::Site;
use super::{FleetSettings, MAX_AGENTS, Mode};
use crate::grid::Map;

/// The value of `world.maps` for all kinds of generated maps.
const MIXED: &str = "mixed";
/// The most cells times agents. Each agent's cost-to-go takes four bytes a cell.
const MOST_FIELD_CELLS: usize = (super::memory::MOST_BYTES / 4) as usize;
/// How many cells of generated maps are kept for other threads and later teams.
const KEPT_CELLS: usize = 1 << 17;

/// `world.agents`.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a whole number, or a list of them")]
enum Sizes {
    One(usize),
    Several(Vec<usize>),
}

enum Origin {
    Drawn(Kind, [usize; 2]),
    Read(Arc<Site>, Trips),
}

/// A map with a number of agents.
pub struct Entry {
    pub name: String,
    pub agents: usize,
    /// The most cells that it has.
    pub area: usize,
    /// One-shot: of the agents that its file places, the one with the longest trip and its steps, if the usual are too few.
    pub overlong_trip: Option<(usize, usize)>,
    origin: Origin,
}

impl Entry {
    /// The agents that its file places, if any.
    pub fn trips(&self) -> Option<&Trips> {
        if let Origin::Read(_, trips) = &self.origin { Some(trips).filter(|trips| !trips.is_empty()) } else { None }
    }
}

/// Every map of an experiment.
pub struct Catalog {
    pub entries: Vec<Entry>,
    pub training: Range<u32>,
    pub test: Range<u32>,
    drawn: Mutex<HashMap<(u32, u32), Arc<Site>>>,
}

impl Catalog {
    /// Reads `world.maps`, `world.test_maps` and `world.agents`, and the files that they name.
    pub fn read(document: &mut Document, settings: &FleetSettings) -> Result<Self> {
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

        let mut entries = load(document, "world.maps", &training, &sizes, settings)?;
        let training = 0..entries.len() as u32;
        if !test.is_empty() {
            entries.extend(load(document, "world.test_maps", &test, &sizes, settings)?);
        }
        let test = if test.is_empty() { training.clone() } else { training.end..entries.len() as u32 };
        if let Some(Entry { name, agents, area, .. }) =
            entries.iter().find(|entry| entry.agents * entry.area > MOST_FIELD_CELLS)
        {
            let size = format!("{agents} agents on the {area} cells of {}", quoted(name));
            return Err(document
                .error("world.agents", format!("{size} need more than the limit of 16 GiB for their cost-to-go")));
        }
        let overlong = entries.iter().find_map(|entry| Some((quoted(&entry.name), entry.overlong_trip?)));
        if let Some((map, (agent, steps))) = overlong.filter(|_| settings.steps > 0) {
            let limit = settings.steps;
            document.caution(format!(
                "No team can solve {map}: agent {agent} needs {steps} steps, and world.steps is {limit}."
            ));
        }
        Ok(Self { entries, training, test, drawn: Mutex::default() })
    }

    /// The site of an episode.
    pub fn site(&self, episode: &Episode) -> Arc<Site> {
        let entry = &self.entries[episode.map as usize];
        let (kind, sides) = match &entry.origin {
            Origin::Read(site, _) => return site.clone(),
            Origin::Drawn(kind, sides) => (kind, *sides),
        };
        let (key, drawn) =
            ((episode.map, episode.layout), || self.drawn.lock().unwrap_or_else(PoisonError::into_inner));
        let kept = drawn().get(&key).cloned();
        kept.unwrap_or_else(|| {
            let site = Arc::new(kind.draw(sides, entry.agents, episode.layout));
            let mut drawn = drawn();
            if drawn.len() * entry.area > KEPT_CELLS {
                drawn.clear();
            }
            drawn.entry(key).or_insert(site).clone()
        })
    }
}

fn load(
    document: &mut Document,
    key: &str,
    name: &str,
    sizes: &[usize],
    settings: &FleetSettings,
) -> Result<Vec<Entry>> {
    let is_named = |kind: &str| [kind, &format!("{kind}s"), MIXED].iter().any(|known| known.eq_ignore_ascii_case(name));
    let kinds: Vec<_> = Kind::ALL.into_iter().filter(|kind| is_named(kind.1)).collect();
    let entries: Result<Vec<Entry>, String> = if kinds.is_empty() {
        let (source, path) = document.open(key, name)?;
        let most = sizes.iter().copied().max().unwrap_or(0);
        let (plans, beside) = files::parse(&source, path.parent().unwrap_or(Path::new("")), most)?;
        [&source].into_iter().chain(&beside).for_each(|source| document.attach(key, source));
        let sizes = if sizes.is_empty() { &[0] } else { sizes };
        plans.iter().flat_map(|plan| sizes.iter().map(|&size| read(plan, size, sizes.len() > 1, settings))).collect()
    } else {
        // Any three in a row are of three kinds and of three sizes, so that a few episodes are a fair sample.
        let count = if sizes.is_empty() { 3 } else { sizes.len() };
        let entry = |turn: usize| {
            let (kind, name, usual) = kinds[turn % kinds.len()];
            let size = (turn / kinds.len() + turn % kinds.len()) % count;
            drawn(kind, name, *sizes.get(size).unwrap_or(&usual[size % 3]), settings.size)
        };
        (0..count * kinds.len()).map(entry).collect()
    };
    entries.map_err(|fault| document.error(key, fault))
}

fn drawn(kind: Kind, name: &str, agents: usize, size: usize) -> Result<Entry, String> {
    let (sides, least) = (if size == 0 { kind.sides(agents) } else { [size; 2] }, Kind::least_side(agents));
    if sides[0] < least {
        return Err(format!(
            "for {agents} agents world.size must be from {least} to {MAX_SIZE}, or 0 to fit the fleet"
        ));
    }
    Ok(Entry {
        name: format!("{name}-{agents}"),
        agents,
        area: sides[1].pow(2),
        overlong_trip: None,
        origin: Origin::Drawn(kind, sides),
    })
}

fn read(
    Plan { name, site, trips }: &Plan,
    size: usize,
    is_one_of_many: bool,
    settings: &FleetSettings,
) -> Result<Entry, String> {
    let one_shot = settings.mode == Mode::OneShot;
    let room = if trips.is_empty() { site.capacity(one_shot) } else { trips.len() };
    let usual = if trips.is_empty() { (site.area() / 10).min(room).clamp(1, MAX_AGENTS) } else { room };
    let agents = if size == 0 { usual } else { size };
    let trips: Trips = trips.iter().take(agents).copied().collect();
    let [starts, goals] = [0, 1].map(|end| trips.iter().map(|trip| site.point(trip[end])).collect());
    let map = Map::new(String::new(), site.floor().clone(), starts, goals);
    let cut_off = |&[start, goal]: &[u32; 2]| site.region_of[start as usize] != site.region_of[goal as usize];
    let fault = if site.zones.as_ref().is_some_and(|zones| zones.goals.is_empty()) {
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
        return Ok(Entry { name, agents, area: site.area(), overlong_trip, origin: Origin::Read(site.clone(), trips) });
    };
    Err(format!("{} {fault}", quoted(name)))
}
