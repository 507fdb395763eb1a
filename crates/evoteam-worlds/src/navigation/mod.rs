//! Robot navigation: each agent must reach its own goal, and they get in each other's way. See `docs/worlds`.

mod arena;

use evoteam_core::error::quoted;
use evoteam_core::program::{Port, Primitive, Semantics, Sensor, Vocabulary};
use evoteam_core::settings::Document;
use evoteam_core::{Metric, Result, World, WorldKind, luck, settings};
use rand::seq::IndexedRandom;

use crate::grid::{
    COMMAND_TOPICS, Grid, GridWorld, Legend, MAX_AGENTS, Map, MapFormat, MapGenerator, Routes, add_messages,
    offset_sensor,
};
use arena::{GOAL, Navigation, WAY, WAYS};

/// This world's entry in the registry.
pub const KIND: WorldKind = WorldKind {
    name: "navigation",
    about: "Robots on a grid, each with a goal of its own, that block each other (Iba 19.2, 19.5.1)",
    build,
};

settings! {
    /// What can be set in navigation alone.
    pub struct NavigationSettings {
        /// Whether agents can send and receive commands.
        commands: bool = true;
        /// Whether agents sense their shortest path and the free cells around them: Path, Ahead, Left, Right, Back, Free.
        walls: bool = false;
        /// How many agents to draw on a map that has none, or to take from a MovingAI scenario. 0 leaves it to the map.
        agents: usize = 0, in 0..=MAX_AGENTS;
    }
}

const FORMAT: MapFormat = MapFormat {
    default: "passage-train",
    legend: Legend {
        goals: true,
        marks: "",
        words: "`#` for walls, `.` for floor, `0` to `9` for starts and `a` to `j` for their goals",
        check: |map| (map.goals.len() != map.starts.len()).then(|| "lacks its agents' goals".to_owned()),
    },
    populate,
};

/// Draws starts and goals, all distinct, from the largest connected part of a map.
fn populate(map: Map, agents: usize) -> Result<MapGenerator<Map>, String> {
    let region = map.floor.largest_region();
    if agents == 0 {
        return Err("has no agents: set world.agents to have them drawn, or mark starts and goals".to_owned());
    }
    if region.len() < 2 * agents {
        return Err(format!("has {} connected cells: too few for {agents} starts and {agents} goals", region.len()));
    }
    Ok(Box::new(move |layout| {
        let mut rng = luck::rng(layout.into(), "starts", [0; 2]);
        let mut starts: Vec<_> = region.sample(&mut rng, 2 * agents).copied().collect();
        let goals = starts.split_off(agents);
        Map::new(map.name.clone(), map.floor.clone(), starts, goals)
    }))
}

/// Makes the world from the `[world]` and `[channel]` tables of an experiment.
fn build(document: &mut Document) -> Result<Box<dyn World>> {
    let own: NavigationSettings = document.read("world")?;
    let grid = Grid::read(document, &FORMAT, own.agents)?;
    for (number, map) in grid.maps.iter().enumerate().filter(|_| own.walls) {
        if let Some(fault) = Routes::too_large(&map.floor, &map.goals) {
            return Err(grid.maps.error(document, number, &fault));
        }
    }
    let unsolvable =
        |(number, map): (usize, &Map)| Some((quoted(&map.name), why_unsolvable(map, grid.step_limits().nth(number)?)?));
    if let Some((map, reason)) = grid.maps.fixed().find_map(unsolvable) {
        document.caution(format!("No team can solve {map}: {reason}."));
    }
    if !own.walls && grid.maps.iter().any(|map| map.floor.has_walls()) {
        document.caution("Agents do not sense walls, as in the chapter. Set world.walls = true to let them.");
    }
    let metrics = vec![
        Metric::progress("fitness", "Iba's score for arrivals, speed and progress").signed(),
        Metric::success("1 if every agent arrived"),
        Metric::progress("arrived", "agents that arrived").up_to(grid.most_agents() as f64),
        Metric::cost("steps", "the last step that was run"),
        Metric::cost("turns", "programs evaluated"),
        Metric::cost("messages", "commands posted, dropped and lost ones too").costly(),
    ];
    let baselines = [("greedy", "all: Goal"), ("shortest-path", "all: Path")];
    Ok(GridWorld::boxed(grid.spec(vocabulary(&own, &grid), COMMAND_TOPICS, metrics, &baselines), grid, Navigation))
}

/// Says what keeps the agents of a map from all arriving within a step limit, if anything obvious does.
fn why_unsolvable(map: &Map, limit: usize) -> Option<String> {
    if let Some(agent) = map.floor.first_cut_off(&map.starts, &map.goals) {
        return Some(format!("walls part agent {agent} from its goal"));
    }
    if let Some([first, second]) = map.shared_goal() {
        return Some(format!("agents {first} and {second} have the same goal"));
    }
    let (agent, steps) = map.longest_trip_over(limit)?;
    Some(format!("agent {agent} needs {steps} steps, and the limit is {limit}; world.steps sets it"))
}

/// Tables 19.1 and 19.3, and the sensors for walls.
fn vocabulary(own: &NavigationSettings, grid: &Grid) -> Vocabulary {
    let mut vocabulary = grid.vocabulary(true);
    // An agent on its goal takes no turn, so the goal is at least a cell away.
    let goal = Semantics::Sense(offset_sensor(Port::new(GOAL, 0), 1.0));
    vocabulary.add(
        Primitive::on_vectors("Goal", 0, goal).about("The way to the goal, in cells. An agent on it takes no turn."),
    );
    add_messages(&mut vocabulary, grid.commands(), own.commands);
    for (index, (name, about)) in WAYS.into_iter().enumerate() {
        if own.walls {
            let sensor = Sensor::new(Port::new(WAY, index), 0.0..=1.0);
            vocabulary.add(Primitive::on_vectors(name, 0, Semantics::Sense(sensor)).about(about));
        } else {
            vocabulary.withhold(name, "world.walls is false");
        }
    }
    vocabulary
}
