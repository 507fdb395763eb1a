//! The primitives that all grid worlds have.

use evoteam_core::program::{Port, Primitive, Semantics, Sensor, Subject, Vocabulary};

use super::floor::MAX_SIDE;
use super::{Addressing, Grid};

pub(super) const LAST: u16 = 0;
pub(super) const RAND: u16 = 1;
/// The kind of the sensors `Ag1`, `Ag2` and so on.
pub const OTHER: u16 = 2;
/// The sensor for the last value of a fact that was heard.
pub const HEARD: u16 = 3;
/// The sensor for the age of that value.
pub const AGE: u16 = 4;
/// A world numbers its own kinds of sensor from here on.
pub const FIRST_OWN_SENSOR: u16 = 5;

const OUT_OF_SIGHT: &str = ", or (0, 0) if it is out of sight";

/// One way to name another agent.
pub struct Address {
    /// The agent's rank or number, which is the `index` of a port.
    pub index: usize,
    /// The suffix of a primitive's name.
    pub text: String,
    /// The addressed agent, in words.
    pub whom: String,
    /// The weight in evolution of primitives with this address.
    pub weight: f32,
    /// Whether the address always means the agent itself.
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
        let agents = self.maps.iter().map(|map| map.starts.len()).min().unwrap_or(0);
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
        let mut add = |name: &str, sensor, weight, subject, about: &str| {
            let primitive = Primitive::on_vectors(name, 0, Semantics::Sense(sensor)).weighted(weight).about(about);
            vocabulary.add(Primitive { subject, ..primitive })
        };
        let about = "The agent's previous output, tidied. At first, a random vector.";
        add("last", Sensor::new(Port::new(LAST, 0), 0.0..=2e6), 1.0, Subject::Nothing, about);
        let about = "A new random vector in each turn, with components between -2 and 2.";
        add("Rand", Sensor::new(Port::new(RAND, 0), 0.01..=2.83), 1.0, Subject::Nothing, about);
        let addresses = self.addresses();
        let subject = match self.settings.addressing {
            Addressing::Nearness => Subject::Neighbour,
            Addressing::Number => Subject::NumberedAgent,
        };
        for address in &addresses {
            let apart = always_seen && self.settings.addressing == Addressing::Nearness && !address.is_self;
            let sensor = offset_sensor(Port::new(OTHER, address.index), f32::from(apart));
            let about =
                format!("The way to {}, in cells{}.", address.whom, if always_seen { "" } else { OUT_OF_SIGHT });
            add(&format!("Ag{}", address.text), sensor, address.weight, subject, &about);
        }
        let reason = match self.settings.addressing {
            Addressing::Nearness => {
                let agents = addresses.len();
                let last = addresses.len().saturating_sub(1);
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
