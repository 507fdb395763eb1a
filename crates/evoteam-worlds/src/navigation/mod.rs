//! Robot navigation: each agent must reach its own goal, and they get in each other's way. See `docs/worlds`.

mod arena;

use evoteam_core::arena::{ArenaWorld, InLanes};
use evoteam_core::comm::Letter;
use evoteam_core::lanes::Lanes;
use evoteam_core::program::{Meaning, Port, Primitive, Vocabulary};
use evoteam_core::settings::Document;
use evoteam_core::world::RunOptions;
use evoteam_core::{Episode, Metric, Result, Spec, settings};

use crate::WorldKind;
use crate::grid::{self, Atlas, FIRST_OWN_SENSOR, GridSettings, Legend, MAX_AGENTS, MapFormat};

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
        /// How many agents to take from the top of a MovingAI scenario. 0 takes all.
        agents: usize = 0, in 0..=MAX_AGENTS;
    }
}

const GOAL: u16 = FIRST_OWN_SENSOR;

const VECTOR: Letter = 0;
const STOP: Letter = 1;
const RANDOM: Letter = 2;
const YIELD: Letter = 3;

const FORMAT: MapFormat = MapFormat {
    default: "passage-train",
    legend: Legend {
        goals: true,
        marks: "",
        words: "`#` for walls, `.` for floor, `0` to `9` for starts and `a` to `j` for their goals",
        check: |map| {
            map.starts.is_empty().then(|| "has no agent: mark a start with `0` and its goal with `a`".to_owned())
        },
    },
};

/// The navigation world.
pub struct Navigation {
    spec: Spec,
    grid: GridSettings,
    atlas: Atlas,
}

impl Navigation {
    /// Makes it from the `[world]` table of an experiment.
    pub fn new(document: &mut Document) -> Result<Self> {
        let own: NavigationSettings = document.read("world")?;
        let atlas = Atlas::read(document, &FORMAT, own.agents)?;
        let grid: GridSettings = document.read("world")?;
        let metrics = vec![
            Metric::progress("fitness", "Iba's score for arrivals, speed and progress"),
            Metric::progress("solved", "1 if every agent arrived"),
            Metric::progress("arrived", "agents that arrived"),
            Metric::cost("steps", "the last step that was run"),
            Metric::cost("turns", "programs evaluated"),
            Metric::cost("messages", "commands posted, dropped ones too").costly(),
        ];
        let spec = grid::spec(&atlas, vocabulary(&own, &grid, &atlas), metrics, &[("greedy", "all: Goal")]);
        Ok(Self { spec, grid, atlas })
    }
}

/// Tables 19.1 and 19.3.
fn vocabulary(own: &NavigationSettings, grid: &GridSettings, atlas: &Atlas) -> Vocabulary {
    let mut vocabulary = grid.vocabulary(atlas, true);
    // An agent on its goal takes no turn, so the goal is at least a cell away.
    vocabulary.add(Primitive::on_vectors(
        "Goal",
        0,
        Meaning::Sense(GridSettings::offset_sensor(Port::new(GOAL, 0), 1.0)),
    ));

    let mut commands = vec![Primitive::on_vectors("Receive", 1, Meaning::Ask(Port::default()))];
    for address in grid.addresses(atlas).iter().filter(|address| !address.is_self) {
        for (suffix, arity, letter) in [("", 2, VECTOR), ("_Y", 1, YIELD), ("_S", 1, STOP), ("_R", 1, RANDOM)] {
            let post = Meaning::Post(Port::new(letter, address.index), None);
            commands.push(
                Primitive::on_vectors(format!("Send{}{suffix}", address.text), arity, post).weighted(address.weight),
            );
        }
    }
    for command in commands {
        if own.commands {
            vocabulary.add(command);
        } else {
            vocabulary.withhold(&command.name, "world.commands is false");
        }
    }
    vocabulary
}

impl ArenaWorld for Navigation {
    type Arena<'a, L: Lanes> = arena::Robots<'a, L>;

    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn shape(&self, episode: &Episode) -> usize {
        self.atlas.map(episode).starts.len()
    }

    fn scenery(&self, _: &Episode) -> Vec<evoteam_core::trace::Shape> {
        Vec::new()
    }

    fn arena<L: Lanes>(&self, lanes: L, episodes: &[Episode], options: RunOptions) -> Self::Arena<'_, L> {
        arena::Robots::new(lanes, self, episodes, options.costly_metrics)
    }
}
