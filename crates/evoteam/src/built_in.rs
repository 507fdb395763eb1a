//! The experiments and the worlds that go by a name.

use evoteam_core::WorldKind;
use evoteam_sim::process;

/// Every value of `world.name`. The first is the default.
pub(crate) fn worlds() -> impl Iterator<Item = &'static WorldKind> {
    evoteam_worlds::WORLDS.iter().chain(&[process::KIND, process::STAND_IN])
}

/// An experiment that comes with evoteam.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn {
    /// What commands call it.
    pub name: &'static str,
    /// What it is, in a line.
    pub about: &'static str,
    pub(crate) toml: &'static str,
}

/// Each experiment is some files of the folder `experiments`, end to end.
macro_rules! experiments {
    ($($name:literal = $($part:literal)+: $about:literal,)*) => {
        &[$(BuiltIn {
            name: $name,
            about: $about,
            toml: concat!($(include_str!(concat!("../experiments/", $part, ".toml"))),+),
        }),*]
    };
}

/// Every built-in experiment.
pub const EXPERIMENTS: &[BuiltIn] = experiments! {
    "navigation" = "navigation": "Four robots that must share a narrow passage, with the default search",
    "navigation-paper" = "navigation-paper" "each-map" "chapter": "The passage with Iba's search, and commands",
    "navigation-paper-mute" = "navigation-paper" "mute" "each-map" "chapter": "Iba's search in the passage, without commands",
    "tiles" = "tiles": "Two agents that push a tile into a hole, with the default search",
    "tiles-paper" = "tiles-paper" "each-map" "chapter": "The Tile World with Iba's search",
    "negotiation" = "negotiation": "Three agents that can pay each other to fill holes, with the default search",
    "negotiation-mute" = "negotiation" "mute": "Negotiation without deals",
    "negotiation-paper" = "negotiation-paper" "each-map" "chapter": "Negotiation with Iba's search",
    "negotiation-paper-mute" = "negotiation-paper" "mute" "each-map" "chapter": "Iba's search in negotiation, without deals",
    "pursuit" = "pursuit": "Four pursuers with limited sight that enclose a prey, with the default search",
    "pursuit-mute" = "pursuit" "mute": "Pursuit without requests",
    "pursuit-joint" = "pursuit-joint": "Pursuit in which programs and a strategy evolve together, for a front of captures and messages",
    "pursuit-paper" = "pursuit-paper" "chapter": "Pursuit with Iba's search",
    "pursuit-paper-mute" = "pursuit-paper" "mute" "chapter": "Iba's search in pursuit, without requests",
    "open-field" = "open-field": "Four robots that cross an open field, with the default search",
    "open-field-paper" = "open-field" "each-map" "chapter": "The open field with Iba's search",
    "open-field-q" = "open-field" "q": "The open field with Q-learning",
    "open-field-qgp" = "open-field" "qgp": "The open field with QGP: Q-learning on states that evolve",
    "wumpus" = "wumpus": "Which messages carriers and fighters should send, with the default search",
    "wumpus-paper" = "wumpus-paper": "The Wumpus World with Althnian and Agah's genetic algorithm",
    "spread" = "spread": "Three particles that must cover three landmarks: mpe2's simple_spread",
    "fleet" = "fleet": "One program for a fleet of warehouse robots, grown on generated maps",
    "fleet-silent" = "fleet-silent": "One program for a fleet that sends no messages",
    "fleet-one-shot" = "fleet-one-shot": "One program for fleets that must all stand on their goals at once",
    "fleet-front" = "fleet-front": "When the evolved fleet should speak: a front of throughput against messages",
};
