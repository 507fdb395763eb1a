//! The settings and the primitives that all grid worlds have.

use evoteam_core::program::{Port, Primitive, Semantics, Sensor, Subject, Vocabulary};
use evoteam_core::settings;
use serde::{Deserialize, Serialize};

use super::Grid;
use super::floor::MAX_SIDE;

/// The most agents on a map.
pub const MAX_AGENTS: usize = 10_000;
pub(super) const MAX_STEPS: usize = 100_000;

pub(super) const LAST: u16 = 0;
pub(super) const RAND: u16 = 1;
/// The kind of the sensors `Ag1`, `Ag2` and so on.
pub const OTHER: u16 = 2;
/// The sensor for the last value of a fact that was heard.
pub const HEARD: u16 = 3;
/// The sensor for its age.
pub const AGE: u16 = 4;
/// A world numbers its own kinds of sensor from here on.
pub const FIRST_OWN_SENSOR: u16 = 5;

const OUT_OF_SIGHT: &str = ", or (0, 0) if it is out of sight";

/// How a program names another agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Addressing {
    /// By its rank in distance: `Ag1` is the nearest.
    Nearness,
    /// By its number: `Ag#1` is agent 1.
    Number,
}

settings! {
    /// What can be set in every grid world.
    pub struct GridSettings {
        /// The most steps in an episode. 0 suits the map: 51 up to 11 by 11 cells, and more on larger ones.
        steps: usize = 0, in 0..=MAX_STEPS;
        /// An agent stays where it is if its program's output is shorter than this.
        radius: f64 = 1.0, in 1e-9..=1e9;
        /// How programs name other agents: by "nearness" (Ag1 is the nearest) or by "number" (Ag#1 is agent 1).
        addressing: Addressing = Addressing::Nearness;
        /// Evolution senses and addresses only this many of the nearest agents. A team file may use them all.
        nearest: usize = 3, in 0..=MAX_AGENTS;
        /// Fitness for each goal that is reached.
        bonus: f64 = 3000.0, in -1e12..=1e12;
        /// Fitness for each step to spare when the job is done.
        speed_bonus: f64 = 80.0, in -1e12..=1e12;
        /// Fitness for each cell of progress when time runs out.
        progress_bonus: f64 = 100.0, in -1e12..=1e12;
    }
}

/// One way to name another agent.
pub struct Address {
    /// Its rank or its number: the `index` of a port.
    pub index: usize,
    /// How it is written after a primitive's name.
    pub text: String,
    /// Whom it means, in words.
    pub whom: String,
    /// The weight of its primitives in evolution.
    pub weight: f32,
    /// Whether it is always the agent itself.
    pub is_self: bool,
}

/// A sensor that gives the way to a cell at least `least` away.
pub fn offset_sensor(port: Port, least: f32) -> Sensor {
    Sensor::new(port, least..=2.0 * MAX_SIDE as f32)
}

/// Adds the primitives by which agents talk, if `world.commands` allows them.
pub fn add_messages(vocabulary: &mut Vocabulary, primitives: Vec<Primitive>, allowed: bool) {
    for primitive in primitives {
        if allowed {
            vocabulary.add(primitive);
        } else {
            vocabulary.withhold(&primitive.name, "world.commands is false");
        }
    }
}

impl Grid {
    /// The addresses that are valid on every map.
    pub fn addresses(&self) -> Vec<Address> {
        let agents = self.atlas.maps().map(|map| map.starts.len()).min().unwrap_or(0);
        let address = |index| match self.settings.addressing {
            Addressing::Nearness => {
                let weight = f32::from((1..=self.settings.nearest).contains(&index));
                let whom = match index {
                    0 => "this agent".to_owned(),
                    1 => "the nearest agent".to_owned(),
                    _ => format!("the agent that is number {index} by nearness"),
                };
                Address { index, text: index.to_string(), whom, weight, is_self: index == 0 }
            }
            Addressing::Number => Address {
                index,
                text: format!("#{index}"),
                whom: format!("agent {index}"),
                weight: 1.0,
                is_self: false,
            },
        };
        (0..agents).map(address).collect()
    }

    /// Table 19.1 without `Goal`. `always_seen` promises that no other agent is ever out of sight.
    pub fn vocabulary(&self, always_seen: bool) -> Vocabulary {
        let mut vocabulary = Vocabulary::steering();
        let mut sensor = |name: &str, sensor, weight, subject, about: &str| {
            let primitive = Primitive::on_vectors(name, 0, Semantics::Sense(sensor)).weighted(weight).about(about);
            vocabulary.add(Primitive { subject, ..primitive })
        };
        sensor(
            "last",
            Sensor::new(Port::new(LAST, 0), 0.0..=2e6),
            1.0,
            Subject::Nothing,
            "The agent's previous output, tidied. At first, a random vector.",
        );
        sensor(
            "Rand",
            Sensor::new(Port::new(RAND, 0), 0.01..=2.83),
            1.0,
            Subject::Nothing,
            "A new random vector in each turn, with components between -2 and 2.",
        );
        let addresses = self.addresses();
        let subject = match self.settings.addressing {
            Addressing::Nearness => Subject::Neighbour,
            Addressing::Number => Subject::NumberedAgent,
        };
        for address in &addresses {
            let apart = always_seen && self.settings.addressing == Addressing::Nearness && !address.is_self;
            let port = Port::new(OTHER, address.index);
            let about =
                format!("The way to {}, in cells{}.", address.whom, if always_seen { "" } else { OUT_OF_SIGHT });
            sensor(
                &format!("Ag{}", address.text),
                offset_sensor(port, f32::from(apart)),
                address.weight,
                subject,
                &about,
            );
        }
        let reason = match self.settings.addressing {
            Addressing::Nearness => {
                let (agents, last) = (addresses.len(), addresses.len().saturating_sub(1));
                format!(
                    "a map here has only {agents} agents, so ranks go up to {last}; names with `#` need world.addressing"
                )
            }
            Addressing::Number => {
                format!("agents go by number here, from #0 to #{}", addresses.len().saturating_sub(1))
            }
        };
        vocabulary.withhold_numbered(reason);
        vocabulary
    }
}
