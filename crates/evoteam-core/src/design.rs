//! What is searched for.

use serde::{Deserialize, Serialize};

use crate::program::Team;
use crate::strategy::Strategy;

/// What a team does, and what its agents tell each other.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Design {
    /// The programs, in a world whose agents run any.
    pub team: Option<Team>,
    /// The table of messages, in a world that declares facts. None is as good as one without rows.
    pub strategy: Option<Strategy>,
}

impl Design {
    /// The size of its largest program.
    pub fn nodes(&self) -> usize {
        self.team.as_ref().map_or(0, Team::nodes)
    }

    /// What searches keep small: the nodes of its largest program and the rows of its strategy.
    pub fn size(&self) -> usize {
        self.nodes() + self.strategy.as_ref().map_or(0, |strategy| strategy.rows().len())
    }
}

impl From<Team> for Design {
    fn from(team: Team) -> Self {
        Self { team: Some(team), strategy: None }
    }
}

impl From<Strategy> for Design {
    fn from(strategy: Strategy) -> Self {
        Self { team: None, strategy: Some(strategy) }
    }
}
