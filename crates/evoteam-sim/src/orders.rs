//! What the agents of one episode have decided, name by name.

use evoteam_core::error::unknown;
use evoteam_core::{Error, Result};

use crate::agent_batch::AgentBatch;
use crate::declaration::{Action, Content};
use crate::layout::Layout;
use crate::network::Heard;

/// What an agent has decided for one action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order<'a> {
    /// A number, which is finite.
    Number(f32),
    /// A vector, which is finite.
    Vector([f32; 2]),
    /// Yes or no.
    Truth(bool),
    /// The option of an [`Action::Choice`].
    Name(&'a str),
    /// The index of the option of an [`Action::Nearest`] or an [`Action::Among`].
    Place(usize),
}

/// What the agents of one episode have decided and heard in this step.
#[derive(Clone, Copy)]
pub struct Orders<'a> {
    agents: &'a AgentBatch,
    episode: usize,
}

impl<'a> Orders<'a> {
    /// The orders of one episode of a agents.
    pub fn new(agents: &'a AgentBatch, episode: usize) -> Self {
        Self { agents, episode }
    }

    /// The declaration.
    pub fn layout(&self) -> &'a Layout {
        self.agents.layout()
    }

    /// The step, counted from 1.
    pub fn step(&self) -> u32 {
        self.agents.step()
    }

    /// The facts that have arrived.
    pub fn heard(&self) -> &'a [Heard] {
        self.agents.heard(self.episode)
    }

    /// Every action of an agent by its name, unless the agent is absent.
    pub fn of(&self, agent: usize) -> Option<impl Iterator<Item = (&'a str, Order<'a>)>> {
        self.agents.is_present(self.episode, agent).then(|| self.actions(agent))
    }

    fn actions(&self, agent: usize) -> impl Iterator<Item = (&'a str, Order<'a>)> + use<'a> {
        let (Self { agents, episode }, layout) = (*self, self.layout());
        let row = episode * layout.agents() + agent;
        layout.role_of(agent).actions.iter().map(move |schema| {
            let values = agents.action(schema.index);
            let order = match &schema.action {
                Action::Value(Content::Vector) => Order::Vector(values.as_chunks().0[row]),
                Action::Value(Content::Bool) => Order::Truth(values[row] != 0.0),
                Action::Value(_) => Order::Number(values[row]),
                Action::Choice(options) => Order::Name(&options[values[row] as usize]),
                Action::Nearest(_) | Action::Among(_) => Order::Place(values[row] as usize),
            };
            (layout.actions.get_index(schema.index).map_or("", |(name, _)| name), order)
        })
    }

    fn get<T>(&self, agent: usize, name: &str, kind: &str, read: impl Fn(Order<'a>) -> Option<T>) -> Result<T> {
        self.layout().check_agent(agent)?;
        match self.actions(agent).find(|(own, _)| *own == name) {
            Some((_, order)) => read(order).ok_or_else(|| format!("the action `{name}` is not {kind}")),
            None => Err(unknown("action", name, self.actions(agent).map(|(name, _)| name))),
        }
        .map_err(Error::Failure)
    }

    /// An action that is a number.
    pub fn number(&self, agent: usize, name: &str) -> Result<f32> {
        self.get(agent, name, "a number", |order| if let Order::Number(it) = order { Some(it) } else { None })
    }

    /// An action that is a vector.
    pub fn vector(&self, agent: usize, name: &str) -> Result<[f32; 2]> {
        self.get(agent, name, "a vector", |order| if let Order::Vector(it) = order { Some(it) } else { None })
    }

    /// An action that is yes or no.
    pub fn truth(&self, agent: usize, name: &str) -> Result<bool> {
        self.get(agent, name, "a bool", |order| if let Order::Truth(it) = order { Some(it) } else { None })
    }

    /// The option that was chosen from a list of names.
    pub fn choice(&self, agent: usize, name: &str) -> Result<&'a str> {
        self.get(agent, name, "a list of names", |order| if let Order::Name(it) = order { Some(it) } else { None })
    }

    /// The index of the option that was chosen from a list of vectors or from a set.
    pub fn option_index(&self, agent: usize, name: &str) -> Result<usize> {
        self.get(
            agent,
            name,
            "a list of vectors or a set",
            |order| if let Order::Place(it) = order { Some(it) } else { None },
        )
    }
}
