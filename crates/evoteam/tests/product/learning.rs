//! Q-learning and QGP.

use crate::Desk;

const DETOUR: &str = "0..#..\n.#.#.a\n.#.#..\n......\n";

#[test]
fn one_agent_alone_learns_the_shortest_way_round_a_wall() {
    let desk = Desk::new();
    desk.write("alone.txt", DETOUR);
    for state in ["small", "large", "modular"] {
        let line =
            format!("evolve open-field-q world.maps=alone.txt search.state={state} search.generations=2 --out {state}");
        assert_eq!(desk.json(&line)["test"]["steps"], 10.0);
        assert_eq!(desk.json(&format!("eval navigation {state}/best.policy --maps alone.txt"))["mean"]["steps"], 10.0);
    }
}

#[test]
fn a_generation_of_trials_costs_what_a_generation_of_teams_does() {
    let desk = Desk::new();
    let episodes = |name: &str| {
        desk.run(&format!("evolve {name} search.population=120 search.generations=3 test.episodes=2 --out {name}"));
        desk.read(&format!("{name}/history.csv"))
            .lines()
            .map(|row| row.split(',').nth(1).unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    for name in ["open-field-paper", "open-field-q", "open-field-qgp"] {
        assert_eq!(episodes(name), ["episodes", "120", "240", "360"]);
    }
}

#[test]
fn qgp_finds_a_state_from_which_the_way_can_be_learnt() {
    let desk = Desk::new();
    desk.write("alone.txt", DETOUR);
    let result = desk.json("evolve open-field-qgp world.maps=alone.txt search.generations=5 test.episodes=20");
    assert_eq!(result["test"]["solved"], 1.0);
}
