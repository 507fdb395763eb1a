//! What the author of a simulator declares: alike in Rust, in Python and in an experiment file.

use std::fmt::Debug;

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use evoteam_core::Result;
use evoteam_core::program::Type;
use evoteam_core::settings::{Document, outside};

/// The most steps in an episode.
const MAX_STEPS: u32 = 10_000_000;

/// What a sensor or a fact holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Content {
    /// One `f32`.
    Number,
    /// Two.
    Vector,
    /// Yes or no, as 1 or 0. A tree says yes with any number above 0.
    Bool,
    /// A fact that only the simulator's own logic reads. In a table a number stands for it.
    Any,
}

impl Content {
    /// Its type in programs, if they can read it.
    pub fn in_programs(self) -> Option<Type> {
        match self {
            Self::Number | Self::Bool => Some(Type::Number),
            Self::Vector => Some(Type::Vector),
            Self::Any => None,
        }
    }

    /// How many `f32` hold one value.
    pub fn parts(self) -> usize {
        if self == Self::Vector { 2 } else { 1 }
    }
}

/// A list of like things with named fields, any of which may be absent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Set {
    /// The most elements.
    pub most: usize,
    /// What each element has.
    #[serde(flatten)]
    pub fields: IndexMap<String, Content>,
}

impl Set {
    /// A set of at most this many elements, with no fields yet.
    pub fn new(most: usize) -> Self {
        Self { most, fields: IndexMap::new() }
    }

    /// Adds a field.
    pub fn field(mut self, name: &str, content: Content) -> Self {
        self.fields.insert(name.to_owned(), content);
        self
    }
}

/// The set `neighbours`, which the engine finds from the agents' positions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Neighbours {
    /// How far an agent sees, if there is a limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sight: Option<f64>,
    /// Of the agents in sight, only so many of the nearest count.
    pub most: usize,
    /// The sensors of a neighbour that are its fields, besides `at`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shows: Vec<String>,
    /// The roles whose agents can be neighbours; empty for all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<String>,
}

impl Default for Neighbours {
    fn default() -> Self {
        Self { sight: None, most: 8, shows: Vec::new(), roles: Vec::new() }
    }
}

impl Neighbours {
    /// The `most` nearest agents within `sight`.
    pub fn new(sight: f64, most: usize) -> Self {
        Self { sight: Some(sight).filter(|&sight| sight != f64::INFINITY), most, ..Self::default() }
    }

    /// Adds a sensor that neighbours show.
    pub fn showing(mut self, sensor: &str) -> Self {
        self.shows.push(sensor.to_owned());
        self
    }
}

/// Something that an agent decides in each step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = r#"an action is "number", "vector", "bool", a list of names, a list of [x, y] or a set"#)]
pub enum Action {
    /// The value of one tree.
    Value(Content),
    /// One of these options. Each has a tree, and the highest wins.
    Choice(Vec<String>),
    /// One of these vectors: the nearest to the value of one tree.
    Nearest(Vec<[f64; 2]>),
    /// One of the elements of a set that the simulator reports. One tree scores each, and the highest wins.
    Among(Set),
}

impl Action {
    /// A choice among these options.
    pub fn choice(options: &[&str]) -> Self {
        Self::Choice(options.iter().map(|&option| option.to_owned()).collect())
    }

    /// How many options it has, if the declaration lists them.
    pub(crate) fn named_options(&self) -> Option<usize> {
        self.options().filter(|_| !matches!(self, Self::Among(_)))
    }

    /// How many options it has, if it is a choice.
    pub fn options(&self) -> Option<usize> {
        match self {
            Self::Value(_) => None,
            Self::Choice(options) => Some(options.len()),
            Self::Nearest(options) => Some(options.len()),
            Self::Among(set) => Some(set.most),
        }
    }
}

/// Which way a metric improves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Better {
    /// More is better.
    Max,
    /// Less is.
    Min,
}

/// Agents that sense and do the same things.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Role {
    /// How many there are.
    pub count: usize,
    /// What their programs read.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub sensors: IndexMap<String, Content>,
    /// The lists that their programs read.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub sets: IndexMap<String, Set>,
    /// Which other agents their programs see.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub neighbours: Option<Neighbours>,
    /// What their programs keep for the next step. Each starts at 0, and has a tree.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub memory: IndexMap<String, Content>,
    /// What their programs decide. Without any, the simulator moves them by its own logic.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub actions: IndexMap<String, Action>,
    /// What they could tell, where a new value replaces the one before.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub facts: IndexMap<String, Content>,
    /// What they could tell, where each value is news of its own.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub events: IndexMap<String, Content>,
    /// What a strategy can ask of a sender, as in `while busy`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<String>,
}

impl Default for Role {
    fn default() -> Self {
        Self::new(1)
    }
}

impl Role {
    /// This many agents, with nothing declared yet.
    pub fn new(count: usize) -> Self {
        let (sensors, sets, neighbours, memory, actions, facts, events, states) = Default::default();
        Self { count, sensors, sets, neighbours, memory, actions, facts, events, states }
    }

    /// Adds a set.
    pub fn set(mut self, name: &str, set: Set) -> Self {
        self.sets.insert(name.to_owned(), set);
        self
    }

    /// Lets its agents see their neighbours.
    pub fn neighbours(self, neighbours: Neighbours) -> Self {
        Self { neighbours: Some(neighbours), ..self }
    }

    /// Adds a value that its agents keep from step to step.
    pub fn memory(mut self, name: &str, content: Content) -> Self {
        self.memory.insert(name.to_owned(), content);
        self
    }

    /// Adds a sensor.
    pub fn sensor(mut self, name: &str, content: Content) -> Self {
        self.sensors.insert(name.to_owned(), content);
        self
    }

    /// Adds an action.
    pub fn action(mut self, name: &str, action: Action) -> Self {
        self.actions.insert(name.to_owned(), action);
        self
    }

    /// Adds a fact.
    pub fn fact(mut self, name: &str, content: Content) -> Self {
        self.facts.insert(name.to_owned(), content);
        self
    }

    /// Adds an event.
    pub fn event(mut self, name: &str, content: Content) -> Self {
        self.events.insert(name.to_owned(), content);
        self
    }

    /// Adds a state.
    pub fn state(mut self, name: &str) -> Self {
        self.states.push(name.to_owned());
        self
    }
}

/// All that evoteam knows of a simulator. Agents are numbered from 0, role after role.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Declaration {
    /// The kinds of agent.
    pub roles: IndexMap<String, Role>,
    /// What it measures. The first is the default goal.
    pub metrics: IndexMap<String, Better>,
    /// The step after which an episode ends, if it has not before.
    pub steps: u32,
    /// Whether programs can send each other values.
    #[serde(default)]
    pub commands: bool,
    /// The texts of designs that results are shown beside.
    #[serde(default)]
    pub baselines: IndexMap<String, String>,
}

impl Declaration {
    /// A world whose episodes have at most this many steps, with nothing else declared yet.
    pub fn new(steps: u32) -> Self {
        let (roles, metrics, baselines) = Default::default();
        Self { roles, metrics, steps, commands: false, baselines }
    }

    /// Adds a role.
    pub fn role(mut self, name: &str, role: Role) -> Self {
        self.roles.insert(name.to_owned(), role);
        self
    }

    /// Adds a metric.
    pub fn metric(mut self, name: &str, better: Better) -> Self {
        self.metrics.insert(name.to_owned(), better);
        self
    }

    /// Adds a baseline.
    pub fn baseline(mut self, name: &str, design: &str) -> Self {
        self.baselines.insert(name.to_owned(), design.to_owned());
        self
    }

    /// Reads the `[world]` table. What a world's `own` code declares is the default, and so is stored with a run.
    pub(crate) fn read(document: &mut Document, own: Option<&Self>) -> Result<Self> {
        let (usual, is_own) = (own.cloned().unwrap_or_else(|| Self::new(1000)), own.is_some());
        let roles = &[" Each role's count, sensors, sets, neighbours, memory, actions, facts, events and states."];
        let metrics = &[r#" What the world measures, each with "max" or "min". The first is the default goal."#];
        let steps = &[" The most steps in an episode."];
        let commands = &[" Whether programs can send each other values, with Send1 and Receive."];
        let baselines = &[" The texts of designs that results are shown beside, by name."];
        Ok(Self {
            roles: take_fixed(document, "roles", roles, usual.roles, is_own)?,
            metrics: take_fixed(document, "metrics", metrics, usual.metrics, is_own)?,
            steps: document.take("world", "steps", steps, usual.steps, |steps| outside(steps, &(1..=MAX_STEPS)))?,
            commands: document.take("world", "commands", commands, usual.commands, |_| None)?,
            baselines: document.take("world", "baselines", baselines, usual.baselines, |_| None)?,
        })
    }
}

/// Reads a setting that cannot differ from what a world's own code declares.
fn take_fixed<T: Debug + Serialize + DeserializeOwned>(
    document: &mut Document,
    name: &str,
    note: &'static [&'static str],
    declared: T,
    is_own: bool,
) -> Result<T> {
    // Maps that differ in order alone are equal, but order gives agents and symbols their numbers.
    let text = format!("{declared:?}");
    let differs = |given: &T| is_own && format!("{given:?}") != text;
    let check = |given: &T| differs(given).then(|| "that is not what this world declares".to_owned());
    document.take("world", name, note, declared, check)
}
