//! Pursuit: agents with limited sight must enclose a prey, and can ask each other where it is. See `docs/worlds`.

mod arena;

use evoteam_core::program::{Port, Primitive, Semantics};
use evoteam_core::settings::Document;
use evoteam_core::strategy::{Fact, Facts, Kind, Role};
use evoteam_core::{Metric, Result, Spec, World, WorldKind, luck, settings};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::grid::{
    Cell, DIRECTIONS, Floor, Grid, GridWorld, Legend, MAX_AGENTS, Map, MapFormat, MapGenerator, MapMark,
    add_fact_sensors, add_messages, offset_sensor,
};
use arena::{PREY, PREY_MARK, Pursuit, REQUEST, SIDES, TOPICS};

/// This world's entry in the registry.
pub const KIND: WorldKind = WorldKind {
    name: "pursuit",
    about: "Pursuers with limited sight that must enclose a prey, and can ask each other for it (Iba 19.6.1)",
    build,
};

settings! {
    /// What can be set in pursuit alone.
    pub struct PursuitSettings {
        /// Whether pursuers can ask each other where the prey is.
        commands: bool = true;
        /// Whether a strategy tells them where the prey and the others are. It takes the place of requests.
        facts: bool = false;
        /// How far a pursuer sees, in a straight line.
        sight: f64 = 3.0, in 0.0..=f64::INFINITY;
        /// How many pursuers to draw on a map that has none. 0 means 4.
        agents: usize = 0, in 0..=MAX_AGENTS;
    }
}

const FORMAT: MapFormat = MapFormat {
    default: "hunting-ground",
    legend: Legend {
        goals: false,
        marks: "p",
        words: "`#` for walls, `.` for floor, `0` to `9` for pursuers and `P` for the prey",
        check: |map| match map.marks[..] {
            _ if map.starts.len() < SIDES => Some(format!("has {} pursuers, but a capture takes 4", map.starts.len())),
            [prey] => (!is_inner(&map.floor, prey.cell)).then(|| "has its prey beside a wall or the edge".to_owned()),
            _ => Some("needs one prey, marked `P`; on a map of walls and floor alone all starts are drawn".to_owned()),
        },
    },
    populate,
};

/// Whether the prey may stand on a floor cell. It keeps off walls, so that they never stand in for pursuers.
fn is_inner(floor: &Floor, cell: Cell) -> bool {
    DIRECTIONS.iter().all(|&step| floor.is_open(cell + step))
}

/// Draws the prey and then the pursuers, uniformly from the largest connected part of a map.
fn populate(map: Map, agents: usize) -> Result<MapGenerator<Map>, String> {
    let region = map.floor.largest_region();
    let agents = if agents == 0 { SIDES } else { agents };
    let inner: Vec<Cell> = region.iter().copied().filter(|&cell| is_inner(&map.floor, cell)).collect();
    if inner.is_empty() {
        return Err("has no place for the prey, which needs floor on all four sides".to_owned());
    }
    if region.len() <= agents {
        return Err(format!("has {} connected cells: too few for {agents} pursuers and the prey", region.len()));
    }
    Ok(Box::new(move |layout| {
        let mut rng = luck::rng(layout.into(), "starts", [0; 2]);
        let prey = inner[rng.random_range(0..inner.len())];
        let starts = region.sample(&mut rng, agents + 1).copied().filter(|&cell| cell != prey).take(agents).collect();
        let mut map = Map::new(map.name.clone(), map.floor.clone(), starts, Vec::new());
        map.marks.push(MapMark { letter: PREY_MARK, cell: prey });
        map
    }))
}

/// Makes the world from the `[world]` and `[channel]` tables of an experiment.
fn build(document: &mut Document) -> Result<Box<dyn World>> {
    let own: PursuitSettings = document.read("world")?;
    let grid = Grid::read(document, &FORMAT, own.agents)?;
    let mut vocabulary = grid.vocabulary(false);
    let prey = Primitive::on_vectors("Prey", 0, Semantics::Sense(offset_sensor(Port::new(PREY, 0), 0.0)));
    vocabulary.add(prey.about(format!(
        "The way to the prey, in cells, or (0, 0) if it is out of sight: over {} cells away in a straight line.",
        own.sight
    )));
    let requests = grid.addresses().into_iter().filter(|address| !address.is_self).map(|address| {
        let request = Semantics::Ask(Port::new(REQUEST, address.index));
        let about =
            format!("Asks {}. If that sees the prey, the answer is the way from the asker to it.", address.whom);
        Primitive::on_vectors(format!("Request_{}", address.text), 1, request).weighted(address.weight).about(about)
    });
    let facts = own.facts.then(|| facts(grid.most_agents()));
    match &facts {
        Some(_) if grid.maps.iter().any(|map| map.starts.len() != grid.most_agents()) => {
            return Err(document.error("world.facts", "every map must then have the same number of pursuers"));
        }
        Some(facts) => {
            add_fact_sensors(&mut vocabulary, facts, &grid);
            requests.for_each(|request| vocabulary.withhold(&request.name, "world.facts is true"));
        }
        None => add_messages(&mut vocabulary, requests.collect(), own.commands),
    }
    let metrics = vec![
        Metric::progress("fitness", "the score for capture, speed and progress").signed(),
        Metric::success("1 if the prey was captured"),
        Metric { progress: true, ..Metric::cost("distance", "the pursuers' mean distance to the prey at the end") },
        Metric::cost("steps", "the last step that was run"),
        Metric::cost("turns", "programs evaluated"),
        Metric::cost("messages", "requests and answers, or facts, lost ones too").costly(),
    ];
    let baselines = [
        ("greedy", "all: (if>= Prey V1 Prey Rand)"),
        ("asking", "all: (if>= Prey V1 Prey (Request_1 (Request_2 (Request_3 Rand))))"),
    ];
    let spec = match facts {
        None => grid.spec(vocabulary, TOPICS, metrics, &baselines),
        Some(facts) => {
            let listening = "all: (if>= Prey V1 Prey (if>= HeardPrey V1 HeardPrey Rand))";
            let mut spec = grid.spec(vocabulary, &[], metrics, &[("silence", listening), ("broadcast", listening)]);
            for (baseline, strategy) in spec.baselines.iter_mut().zip([facts.silence(), facts.broadcast()]) {
                baseline.design.strategy = strategy;
            }
            Spec { topics: facts.topics(), facts, ..spec }
        }
    };
    Ok(GridWorld::boxed(spec, grid, Pursuit { sight: own.sight }))
}

/// Where the prey is, for a pursuer that sees it, and where the pursuer itself is.
fn facts(pursuers: usize) -> Facts {
    Facts {
        roles: vec![Role::new("pursuer", &["seeing", "searching", "spotting", "beside", "alone"])],
        agents: vec![0; pursuers],
        facts: vec![Fact::new("prey", Kind::Single, 0), Fact::new("place", Kind::Single, 0)],
        defaults: Vec::new(),
        longest_interval: 16,
    }
}
