//! What the author of a simulator declares: the same in Rust, in Python and in an experiment file.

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
    /// A fact that only the simulator's own logic reads. In [`Rows`](super::Rows) a number stands for it.
    Any,
}

impl Content {
    /// Its type in programs, if they can read it.
    pub fn in_programs(self) -> Option<Type> {
        match self {
            Self::Number => Some(Type::Number),
            Self::Vector => Some(Type::Vector),
            Self::Any => None,
        }
    }
}

/// Something that an agent decides in each step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = r#"an action is "number", "vector", a list of names or a list of [x, y]"#)]
pub enum Action {
    /// The value of one tree.
    Value(Content),
    /// One of these options. Each has a tree, and the highest wins.
    Choice(Vec<String>),
    /// One of these vectors: the nearest to the value of one tree.
    Nearest(Vec<[f64; 2]>),
}

impl Action {
    /// A choice among these options.
    pub fn choice(options: &[&str]) -> Self {
        Self::Choice(options.iter().map(|&option| option.to_owned()).collect())
    }

    /// How many options it has, if it is a choice.
    pub fn options(&self) -> Option<usize> {
        match self {
            Self::Value(_) => None,
            Self::Choice(options) => Some(options.len()),
            Self::Nearest(options) => Some(options.len()),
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
        let (sensors, actions, facts, events, states) = Default::default();
        Self { count, sensors, actions, facts, events, states }
    }

    /// The same with one more sensor.
    pub fn sensor(mut self, name: &str, content: Content) -> Self {
        self.sensors.insert(name.to_owned(), content);
        self
    }

    /// The same with one more action.
    pub fn action(mut self, name: &str, action: Action) -> Self {
        self.actions.insert(name.to_owned(), action);
        self
    }

    /// The same with one more fact.
    pub fn fact(mut self, name: &str, content: Content) -> Self {
        self.facts.insert(name.to_owned(), content);
        self
    }

    /// The same with one more event.
    pub fn event(mut self, name: &str, content: Content) -> Self {
        self.events.insert(name.to_owned(), content);
        self
    }

    /// The same with one more state.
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

    /// The same with one more role.
    pub fn role(mut self, name: &str, role: Role) -> Self {
        self.roles.insert(name.to_owned(), role);
        self
    }

    /// The same with one more metric.
    pub fn metric(mut self, name: &str, better: Better) -> Self {
        self.metrics.insert(name.to_owned(), better);
        self
    }

    /// The same with one more baseline.
    pub fn baseline(mut self, name: &str, design: &str) -> Self {
        self.baselines.insert(name.to_owned(), design.to_owned());
        self
    }

    /// Reads the `[world]` table. What a world's `own` code declares is the default, and so is stored with a run.
    pub(super) fn read(document: &mut Document, own: Option<&Self>) -> Result<Self> {
        let (usual, is_own) = (own.cloned().unwrap_or_else(|| Self::new(1000)), own.is_some());
        let roles = &[" Each role's count, sensors, actions, facts, events and states."];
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
