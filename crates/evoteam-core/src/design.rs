//! What is searched for.

use serde::{Deserialize, Serialize};

use crate::program::Team;

/// What a team does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Design {
    /// The programs, in a world whose agents run any.
    pub team: Option<Team>,
}

impl Design {
    /// The size of its largest program.
    pub fn nodes(&self) -> usize {
        self.team.as_ref().map_or(0, Team::nodes)
    }

    /// What searches keep small: the nodes of its largest program and the rows of its strategy.
    pub fn size(&self) -> usize {
        self.nodes()
    }
}

impl From<Team> for Design {
    fn from(team: Team) -> Self {
        Self { team: Some(team) }
    }
}
