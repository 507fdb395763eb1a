//! What is searched for.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::policy::Policy;
use crate::program::Team;
use crate::strategy::Strategy;

/// What a team does, and what its agents tell each other.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Design {
    /// How agents choose their actions.
    pub behaviour: Behaviour,
    /// The table of messages. It has no rows in a world without facts.
    pub strategy: Strategy,
}

/// How agents choose their actions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Behaviour {
    /// By the world's own logic.
    #[default]
    Given,
    /// By programs.
    Team(Team),
    /// By tables of Q-values.
    Policy(Arc<Policy>),
}

impl Design {
    /// A design of programs and a strategy. A team without programs leaves the actions to the world.
    pub fn new(team: Team, strategy: Strategy) -> Self {
        Self { behaviour: if team.is_empty() { Behaviour::Given } else { Behaviour::Team(team) }, strategy }
    }

    /// Its programs, of which there may be none.
    pub fn team(&self) -> &Team {
        static NO_PROGRAMS: Team = Team { programs: Vec::new() };
        if let Behaviour::Team(team) = &self.behaviour { team } else { &NO_PROGRAMS }
    }

    /// Its programs, for a world that cannot do without.
    pub fn required_team(&self) -> Result<&Team> {
        match &self.behaviour {
            Behaviour::Team(team) => Ok(team),
            _ => Err(Error::Input("this world needs a team of programs".to_owned())),
        }
    }

    /// Its tables of Q-values, if it acts by those.
    pub fn policy(&self) -> Option<&Policy> {
        if let Behaviour::Policy(policy) = &self.behaviour { Some(policy) } else { None }
    }

    /// A copy whose team, if it has one, has been changed.
    pub fn map_team(&self, change: impl FnOnce(&Team) -> Team) -> Self {
        match &self.behaviour {
            Behaviour::Team(team) => Self::new(change(team), self.strategy.clone()),
            _ => self.clone(),
        }
    }

    /// A copy with another strategy.
    pub fn with_strategy(&self, strategy: Strategy) -> Self {
        Self { behaviour: self.behaviour.clone(), strategy }
    }

    /// The size of its largest program.
    pub fn nodes(&self) -> usize {
        self.team().nodes()
    }

    /// The rows of its strategy.
    pub fn rows(&self) -> usize {
        self.strategy.rows().len()
    }

    /// What searches keep small: the nodes of its largest program and the rows of its strategy.
    pub fn size(&self) -> usize {
        self.nodes() + self.rows()
    }

    /// The nodes of all of its programs, and its rows.
    pub fn parts(&self) -> usize {
        self.rows() + self.team().trees().map(|tree| tree.len()).sum::<usize>()
    }

    /// A copy in which all agents run the program of this one.
    pub fn part(&self, agent: usize) -> Self {
        self.map_team(|team| Team { programs: vec![team.program(agent).clone()] })
    }

    /// `donor`, with every agent but this one running the program that it has in `self`.
    pub fn with_part(&self, agent: usize, donor: &Self, agents: usize) -> Self {
        donor.map_team(|donor| {
            let mut team = self.team().clone().spread(agents);
            team.programs[agent] = donor.program(agent).clone();
            team
        })
    }
}

impl From<Team> for Design {
    fn from(team: Team) -> Self {
        Self::new(team, Strategy::default())
    }
}

impl From<Strategy> for Design {
    fn from(strategy: Strategy) -> Self {
        Self { strategy, ..Self::default() }
    }
}

impl From<Arc<Policy>> for Design {
    fn from(policy: Arc<Policy>) -> Self {
        Self { behaviour: Behaviour::Policy(policy), ..Self::default() }
    }
}
