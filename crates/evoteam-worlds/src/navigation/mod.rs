//! Robot navigation: each agent must reach its own goal, and they get in each other's way. See `docs/worlds`.

mod arena;

use evoteam_core::RunOptions;
use evoteam_core::error::quoted;
use evoteam_core::lanes::Lanes;
use evoteam_core::program::{Port, Primitive, Semantics, Sensor, Vocabulary};
use evoteam_core::settings::Document;
use evoteam_core::trace::{Look, Shape};
use evoteam_core::{ArenaWorld, InLanes};
use evoteam_core::{Episode, Metric, Result, Spec, luck, settings};
use rand::seq::IndexedRandom;

use crate::grid::{
    COMMAND_TOPICS, FIRST_OWN_SENSOR, Generator, Grid, Legend, MAX_AGENTS, Map, MapFormat, Routes, add_messages,
    offset_sensor,
};
use evoteam_core::WorldKind;

/// Its line in the registry.
pub const KIND: WorldKind = WorldKind {
    name: "navigation",
    about: "Robots on a grid, each with a goal of its own, that block each other (Iba 19.2, 19.5.1)",
    build: |document| Ok(Box::new(InLanes(Navigation::new(document)?))),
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

const GOAL: u16 = FIRST_OWN_SENSOR;
/// Its index is the place in [`WAYS`].
const WAY: u16 = FIRST_OWN_SENSOR + 1;

const PATH: &str = "One step along the shortest of the paths to the goal that cross the fewest goals of other agents, \
    whether or not an agent stands there. It is random if several fit, and (0, 0) if none does.";
const AHEAD: &str = "One step along the shortest of the paths to the goal that cross the fewest goals of other agents, \
    to a cell without an agent. It is random if several fit, and (0, 0) if none does.";

/// The sensors of `world.walls`. Each is one step or (0, 0), and all but the first lead to a free cell.
const WAYS: [(&str, &str); 6] = [
    ("Path", PATH),
    ("Ahead", AHEAD),
    ("Left", "This turn's `Path` turned left, or (0, 0) if that cell holds a wall or an agent."),
    ("Right", "This turn's `Path` turned right, or (0, 0) if that cell holds a wall or an agent."),
    ("Back", "This turn's `Path` turned round, or (0, 0) if that cell holds a wall or an agent."),
    ("Free", "One step to a cell without wall or agent. It is random if several fit, and (0, 0) if none does."),
];

const FORMAT: MapFormat = MapFormat {
    default: "passage-train",
    legend: Legend {
        goals: true,
        marks: "",
        words: "`#` for walls, `.` for floor, `0` to `9` for starts and `a` to `j` for their goals",
        check: |map| (map.goals.len() != map.starts.len()).then(|| "lacks its agents' goals".to_owned()),
    },
    place,
};

/// Draws starts and goals, all distinct, from the largest connected part of a map.
fn place(map: Map, agents: usize) -> Result<Generator, String> {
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

/// The navigation world.
pub struct Navigation {
    spec: Spec,
    grid: Grid,
}

impl Navigation {
    /// Makes it from the `[world]` and `[channel]` tables of an experiment.
    pub fn new(document: &mut Document) -> Result<Self> {
        let own: NavigationSettings = document.read("world")?;
        let grid = Grid::read(document, &FORMAT, own.agents)?;
        for (number, map) in grid.atlas.maps().enumerate().filter(|_| own.walls) {
            if let Some(fault) = Routes::too_large(map) {
                return Err(grid.atlas.error(document, number, &fault));
            }
        }
        let unsolvable = |(number, map): (usize, &Map)| {
            Some((quoted(&map.name), why_unsolvable(map, grid.step_limits().nth(number)?)?))
        };
        if let Some((map, reason)) = grid.atlas.fixed_maps().find_map(unsolvable) {
            document.caution(format!("No team can solve {map}: {reason}."));
        }
        if !own.walls && grid.atlas.maps().any(|map| map.floor.has_walls()) {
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
        Ok(Self { spec: grid.spec(vocabulary(&own, &grid), COMMAND_TOPICS, metrics, &baselines), grid })
    }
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

impl ArenaWorld for Navigation {
    type Arena<'a, L: Lanes> = arena::Robots<L>;

    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn shape(&self, episode: &Episode) -> usize {
        self.grid.shape(episode)
    }

    fn scenery(&self, episode: &Episode) -> Vec<Shape> {
        let map = self.grid.atlas.map(episode);
        let goals = map.goals.iter().enumerate().map(|(agent, goal)| goal.shape(Look::Goal).of(agent));
        self.grid.scenery(episode).into_iter().chain(goals).collect()
    }

    fn arena<L: Lanes>(&self, lanes: L, episodes: &[Episode], options: RunOptions) -> Self::Arena<'_, L> {
        arena::Robots::new(lanes, &self.grid, episodes, options)
    }
}
