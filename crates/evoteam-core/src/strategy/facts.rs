//! What a world declares so that strategies can be written for it.

use super::{Row, Strategy, Timing};
use crate::error::{Result, ensure, quoted};

/// The states that an agent is in: bit `i` stands for state `i` of its role.
pub type States = u64;

/// The most roles, and the most facts.
const MAX_NAMES: usize = 1024;
/// The radio tells agents apart by 16 bits.
const MAX_AGENTS: usize = 1 << 16;

/// A kind of agent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Role {
    /// One word, in the singular.
    pub name: String,
    /// The states that a row can ask for, a word each. An agent may be in several at once.
    pub states: Vec<String>,
}

impl Role {
    /// A role with these states.
    pub fn new(name: &str, states: &[&str]) -> Self {
        Self { name: name.to_owned(), states: states.iter().map(|&state| state.to_owned()).collect() }
    }
}

/// How the values of a fact relate to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A new value replaces the one before, as with a position.
    Single,
    /// Each value is news of its own, as with finds.
    Multi,
}

/// Something that agents know and could tell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fact {
    /// One word.
    pub name: String,
    /// Whether it has one value or many.
    pub kind: Kind,
    /// The role that produces it: an index into [`Facts::roles`].
    pub producer: usize,
}

impl Fact {
    /// A fact that agents of the role `producer` produce.
    pub fn new(name: &str, kind: Kind, producer: usize) -> Self {
        Self { name: name.to_owned(), kind, producer }
    }
}

/// All that a world's strategies can speak of.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    /// The kinds of agent.
    pub roles: Vec<Role>,
    /// The role of each agent.
    pub agents: Vec<usize>,
    /// What can be sent.
    pub facts: Vec<Fact>,
    /// Rows that apply when a strategy has none for their fact and role.
    pub defaults: Vec<Row>,
    /// The longest interval that searches try, in steps.
    pub longest_interval: u32,
}

/// Whether two names are the same but for letter case and the choice of `-` or `_`.
pub(super) fn same_name(a: &str, b: &str) -> bool {
    fn plain(name: &str) -> impl Iterator<Item = char> {
        name.chars().flat_map(char::to_lowercase).map(|letter| if letter == '-' { '_' } else { letter })
    }
    plain(a).eq(plain(b))
}

/// Whether a name can hold this character.
pub(super) fn in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '-'
}

fn check_names(what: &str, names: &[&String], most: usize) -> Result<()> {
    ensure(names.len() <= most, || format!("there are {} {what}s; the limit is {most}", names.len()))?;
    names.iter().enumerate().try_for_each(|(index, name)| {
        ensure(name.starts_with(char::is_alphabetic) && name.chars().all(in_name), || {
            format!("the {what} {} must start with a letter, and hold only letters, digits, `_` and `-`", quoted(name))
        })?;
        let is_new = !names[..index].iter().any(|other| same_name(name, other));
        ensure(is_new, || format!("the {what} {} is declared twice", quoted(name)))
    })
}

impl Facts {
    /// Refuses a declaration that does not hold together. Call it on any that comes from a user.
    pub fn check(&self) -> Result<()> {
        check_names("role", &self.roles.iter().map(|role| &role.name).collect::<Vec<_>>(), MAX_NAMES)?;
        check_names("fact", &self.facts.iter().map(|fact| &fact.name).collect::<Vec<_>>(), MAX_NAMES)?;
        for role in &self.roles {
            check_names("state", &role.states.iter().collect::<Vec<_>>(), States::BITS as usize)?;
        }
        ensure(self.agents.len() <= MAX_AGENTS, || format!("there are more agents than the limit of {MAX_AGENTS}"))?;
        let mut roles = self.agents.iter().chain(self.facts.iter().map(|fact| &fact.producer));
        ensure(roles.all(|&role| role < self.roles.len()), || "an agent or a fact has an undeclared role".into())?;
        ensure((1..=1000).contains(&self.longest_interval), || "the longest interval must be from 1 to 1000".into())?;
        ensure(self.defaults.iter().all(|row| self.allows(row)), || "a default row does not fit the facts".into())
    }

    /// Whether a row speaks only of what is declared.
    pub fn allows(&self, row: &Row) -> bool {
        row.fact < self.facts.len()
            && (1..=self.members(row.role).count()).contains(&row.count)
            && match row.timing {
                Timing::OnUpdate => true,
                Timing::Every(steps) => steps >= 2,
                Timing::InState(state) => state < self.producer(row.fact).states.len(),
            }
    }

    /// The agents of a role.
    pub fn members(&self, role: usize) -> impl Iterator<Item = usize> {
        (0..self.agents.len()).filter(move |&agent| self.agents[agent] == role)
    }

    /// What several agents of a role are called. It never is the name of another role.
    pub(super) fn plural(&self, role: usize) -> String {
        let name = &self.roles[role].name;
        let plural = format!("{name}s");
        let is_taken = self.roles.iter().any(|other| same_name(&other.name, &plural));
        if name.ends_with('s') || is_taken { name.clone() } else { plural }
    }

    /// The role that produces a fact.
    pub fn producer(&self, fact: usize) -> &Role {
        &self.roles[self.facts[fact].producer]
    }

    /// How many agents of a role can hear a fact from one sender.
    pub fn audience(&self, (fact, role): (usize, usize)) -> usize {
        self.members(role).count().saturating_sub(usize::from(self.facts[fact].producer == role))
    }

    /// Every fact with every role that has an agent to hear it.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        let all = (0..self.facts.len()).flat_map(|fact| (0..self.roles.len()).map(move |role| (fact, role)));
        all.filter(|&pair| self.audience(pair) > 0)
    }

    /// The timings of a fact, in the order in which the paper's tuples number them from 1.
    pub fn timings(&self, fact: usize) -> Vec<Timing> {
        let intervals = (2..=self.longest_interval).map(Timing::Every);
        let states = (0..self.producer(fact).states.len()).map(Timing::InState);
        [Timing::OnUpdate].into_iter().chain(intervals).chain(states).collect()
    }

    /// The names of the facts, which are a world's [`topics`](crate::Spec::topics).
    pub fn topics(&self) -> Vec<String> {
        self.facts.iter().map(|fact| fact.name.clone()).collect()
    }

    /// The least communication that the world allows: no rows, so that only its defaults apply.
    pub fn silence(&self) -> Strategy {
        Strategy::default()
    }

    /// Every fact to everyone, at once.
    pub fn broadcast(&self) -> Strategy {
        Strategy::new(self.pairs().map(|pair| self.to_all(pair)))
    }

    /// The row that sends a fact to all of a role at once.
    pub fn to_all(&self, (fact, role): (usize, usize)) -> Row {
        Row { fact, role, count: self.members(role).count(), timing: Timing::OnUpdate }
    }
}
