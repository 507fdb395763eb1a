//! The paper's information instances and agent states, and the strategies that it compares.

use evoteam_core::strategy::{Fact, Facts, Kind, Role, Row, States, Strategy, Timing};
use evoteam_core::{Baseline, Result, Source};

const CARRIER: usize = 0;
const FIGHTER: usize = 1;

pub const CARRIER_GOAL: usize = 0;
pub const CARRIER_ROOM: usize = 1;
pub const GOLD: usize = 2;
pub const WUMPUS: usize = 3;
pub const EMPTY_ROOM: usize = 4;
pub const FIGHTER_GOAL: usize = 5;
pub const FIGHTER_ROOM: usize = 6;
pub const SAFE_ROOM: usize = 7;

const CARRIER_STATES: [&str; 8] = [
    "in_hallway_without_gold",
    "in_hallway_with_gold",
    "in_hallway",
    "in_room_without_gold",
    "in_room_with_gold",
    "in_room",
    "without_gold",
    "with_gold",
];
const FIGHTER_STATES: [&str; 2] = ["in_hallway", "in_room"];

/// Which of [`CARRIER_STATES`] hold.
pub fn carrier_states(in_room: bool, with_gold: bool) -> States {
    let first = 3 * u32::from(in_room);
    let load = u32::from(with_gold);
    1 << (first + load) | 1 << (first + 2) | 1 << (6 + load)
}

/// Which of [`FIGHTER_STATES`] holds.
pub fn fighter_states(in_room: bool) -> States {
    1 << u32::from(in_room)
}

/// The declaration for a team of this size. Carriers have the lower numbers.
pub fn declare(carriers: usize, fighters: usize) -> Facts {
    Facts {
        roles: vec![Role::new("carrier", &CARRIER_STATES), Role::new("fighter", &FIGHTER_STATES)],
        agents: [vec![CARRIER; carriers], vec![FIGHTER; fighters]].concat(),
        facts: vec![
            Fact::new("carrier_goal", Kind::Single, CARRIER),
            Fact::new("carrier_goal_room", Kind::Single, CARRIER),
            Fact::new("gold_location", Kind::Multi, CARRIER),
            Fact::new("wumpus_location", Kind::Multi, CARRIER),
            Fact::new("empty_room", Kind::Multi, CARRIER),
            Fact::new("fighter_goal", Kind::Single, FIGHTER),
            Fact::new("fighter_goal_room", Kind::Single, FIGHTER),
            Fact::new("safe_room", Kind::Multi, FIGHTER),
        ],
        defaults: vec![Row { fact: WUMPUS, role: FIGHTER, count: 1, timing: Timing::OnUpdate }],
        longest_interval: 10,
    }
}

// Table 4, in words, so that its rows to all of a role stay so in a team of another size.
const MIN_ENERGY: &str = "
    send carrier_goal_room to the nearest carrier every 5 steps
    send wumpus_location to the nearest fighter on every update
    send empty_room to all carriers while without_gold";
const MIN_TIME: &str = "
    send carrier_goal to the 2 nearest carriers on every update
    send carrier_goal_room to the 3 nearest carriers every 10 steps
    send gold_location to the 3 nearest carriers while in_room_with_gold
    send gold_location to all fighters every 5 steps
    send wumpus_location to the 2 nearest fighters every 10 steps
    send empty_room to all carriers every 3 steps
    send empty_room to the nearest fighter every 7 steps
    send fighter_goal to the nearest carrier every 5 steps
    send fighter_goal to the 2 nearest fighters while in_hallway
    send fighter_goal_room to the 2 nearest carriers every 3 steps
    send fighter_goal_room to the 2 nearest fighters every 4 steps
    send safe_room to the 4 nearest carriers every 7 steps";

/// The four strategies that the paper compares.
pub fn baselines(facts: &Facts) -> Result<Vec<Baseline>> {
    let baseline =
        |name: &str, strategy: Strategy, shown| Baseline { name: name.into(), design: strategy.into(), shown };
    let evolved = |name, text| Strategy::parse(&Source::new(name, text), facts).map(|rows| baseline(name, rows, false));
    Ok(vec![
        baseline("min-comm", facts.silence(), true),
        baseline("max-comm", facts.broadcast(), true),
        evolved("min-energy", MIN_ENERGY)?,
        evolved("min-time", MIN_TIME)?,
    ])
}
