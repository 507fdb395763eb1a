//! The parts of an exported strategy: its table, and decisions of the engine's courier to test it by.

use evoteam_core::comm::{Channel, Radio};
use evoteam_core::strategy::{Courier, Facts, Row, States, Strategy, Timing};

use super::dialect::{comment, identifiers};

/// A row, as numbers that one function can follow.
pub struct Rule {
    pub words: String,
    pub fact: String,
    pub role: String,
    /// `None` for all of the role, however many there are.
    pub count: Option<usize>,
    /// News waits for a step that is a multiple of this.
    pub interval: u32,
    /// The states that the sender must be in.
    pub states: States,
}

/// What becomes of news.
pub enum Recipients {
    Nearest(u32),
    All,
    /// It is kept for a later step.
    Later,
}

/// What the courier did with news.
pub struct Decision {
    pub fact: String,
    pub role: String,
    pub step: u32,
    pub states: States,
    pub recipients: Recipients,
}

pub struct StrategyParts {
    pub facts: Vec<String>,
    pub roles: Vec<String>,
    /// Each with its bit.
    pub states: Vec<(String, States)>,
    pub rules: Vec<Rule>,
    pub decisions: Vec<Decision>,
}

impl StrategyParts {
    pub fn new(strategy: &Strategy, facts: &Facts) -> Self {
        let upper =
            |names: Vec<&str>| identifiers(names).into_iter().map(|name| name.to_uppercase()).collect::<Vec<_>>();
        let fact_names = upper(facts.facts.iter().map(|fact| fact.name.as_str()).collect());
        let role_names = upper(facts.roles.iter().map(|role| role.name.as_str()).collect());
        let states = facts.roles.iter().flat_map(|role| {
            role.states.iter().enumerate().map(|(bit, state)| (format!("{} {state}", role.name), 1 << bit))
        });
        let (state_names, bits): (Vec<String>, Vec<States>) = states.unzip();

        let strategy = strategy.with_defaults(facts);
        let rule = |row: &Row| Rule {
            words: comment(&row.text(facts)),
            fact: fact_names[row.fact].clone(),
            role: role_names[row.role].clone(),
            count: (!is_to_all(row, facts)).then_some(row.count),
            interval: if let Timing::Every(steps) = row.timing { steps } else { 1 },
            states: if let Timing::InState(state) = row.timing { 1 << state } else { 0 },
        };
        let unsent = facts.pairs().find(|&pair| strategy.row(pair).is_none());
        let decisions = strategy.rows().iter().map(Row::pair).chain(unsent).flat_map(|(fact, role)| {
            let step = strategy.row((fact, role)).map_or(1, |row| rule(&row).interval);
            let states = strategy.row((fact, role)).map_or(0, |row| rule(&row).states);
            [(step, states), (step + 1, !states & 0xff)].map(|(step, states)| Decision {
                fact: fact_names[fact].clone(),
                role: role_names[role].clone(),
                step,
                states,
                recipients: decide(&strategy, facts, (fact, role), step, states),
            })
        });
        Self {
            states: upper(state_names.iter().map(String::as_str).collect()).into_iter().zip(bits).collect(),
            rules: strategy.rows().iter().map(rule).collect(),
            decisions: decisions.collect(),
            facts: fact_names,
            roles: role_names,
        }
    }
}

/// A row holds the size of its role where its text says "all".
fn is_to_all(row: &Row, facts: &Facts) -> bool {
    row.count >= facts.to_all(row.pair()).count
}

/// Asks the engine who hears of a fact that is produced in this step. The team gains a sender and a listener for it, so
/// that "all" differs from every number that a row can name.
fn decide(strategy: &Strategy, facts: &Facts, (fact, role): (usize, usize), step: u32, states: States) -> Recipients {
    let mut larger = Facts { defaults: Vec::new(), ..facts.clone() };
    larger.agents.retain(|&it| it == role);
    larger.agents.extend([role, facts.facts[fact].producer]);
    let (sender, all) = (larger.agents.len() - 1, larger.to_all((fact, role)).count);
    let row =
        strategy.row((fact, role)).map(|row| if is_to_all(&row, facts) { Row { count: all, ..row } } else { row });

    let radio = Radio::new(Channel::default(), larger.agents.len(), false);
    let mut courier = Courier::new(&larger, &Strategy::new(row), radio);
    courier.update(sender, fact, ());
    match courier.send(sender, step, states, |_| 0.0) {
        _ if courier.next_send(sender).is_some() => Recipients::Later,
        sent if sent as usize == larger.audience((fact, role)) => Recipients::All,
        sent => Recipients::Nearest(sent),
    }
}
