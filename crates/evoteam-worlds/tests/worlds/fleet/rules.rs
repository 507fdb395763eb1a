//! Collisions, goals and scores.

use evoteam_core::{World, luck};
use evoteam_worlds::fleet::{GridGraph, MOVES, Position};
use rand::RngExt;

use super::{episode, fleet, planner, positions};
use crate::trial;

/// The five rules of a soft step, as they are written.
fn soft_step(graph: &GridGraph, here: &[Position], actions: &[u8]) -> Vec<Position> {
    let agents = 0..here.len();
    let step = |a: usize| [0, 1].map(|axis| here[a][axis].wrapping_add_signed(MOVES[usize::from(actions[a])][axis]));
    let unless = |to: &[Position], waits: &dyn Fn(usize, usize) -> bool| -> Vec<Position> {
        agents.clone().map(|a| if agents.clone().any(|b| b != a && waits(a, b)) { here[a] } else { to[a] }).collect()
    };
    let to: Vec<Position> =
        agents.clone().map(|a| if graph.cell(step(a)).is_some() { step(a) } else { here[a] }).collect();
    let to = unless(&to, &|a, b| to[a] == here[b] && to[b] == here[a]);
    let mut to = unless(&to, &|a, b| b < a && to[b] != here[b] && to[b] == to[a]);
    loop {
        let next = unless(&to, &|a, b| to[a] == here[b] && to[b] == here[b]);
        if next == to {
            return to;
        }
        to = next;
    }
}

#[test]
fn crowded_steps_follow_the_soft_rule() {
    let mut rng = luck::rng(1, "fleet", [0; 2]);
    for seed in 0..40 {
        // Starts that are marked may fill the floor.
        let plan =
            trial::random_map(&mut rng, (5, 4), "", 0.1).replacen('.', "@", 1).trim_end().to_owned() + "\n#####\n";
        let room = fleet("[world]\nagents = 1", &plan).simulator(&episode(0, 0)).graph().floor().largest_region().len();
        let world = fleet(&format!("[world]\nagents = {}", room - seed as usize % 5), &plan);
        let (mut simulator, mut goals, mut blocked) = (world.simulator(&episode(0, seed)), 0, 0);
        while !simulator.is_over() {
            let (here, wanted) = (positions(&simulator, simulator.cells()), positions(&simulator, simulator.goals()));
            let actions: Vec<u8> = here.iter().map(|_| rng.random_range(0..5)).collect();
            let expected = soft_step(simulator.graph(), &here, &actions);
            simulator.step(&actions);
            assert_eq!(positions(&simulator, simulator.cells()), expected, "{plan}{here:?} {actions:?}");
            goals += expected.iter().zip(&wanted).filter(|(position, goal)| position == goal).count() as u64;
            blocked += (0..here.len()).filter(|&a| actions[a] != 0 && expected[a] == here[a]).count() as u64;
        }
        let score = simulator.score();
        assert_eq!((score.steps, score.goals, score.blocked), (256, goals, blocked));
    }
}

#[test]
fn seeds_give_the_instances_of_pogema() {
    // The start and first goals of three agents, as pogema 1.4.0 draws them with seed 7.
    let cases = [
        ("..#...\n.##.#.\n...#..\n#..#..", ["04 35 13 05 03", "13 15 35 13 25", "20 01 10 01 10"]),
        ("@@!$$$\n@#!##$\n@@!$$$\n!!!!!!\n!.!!!!\n!!!!!$", ["41 25 41 03 25", "10 55 05 41 24", "00 03 55 03 55"]),
    ];
    for (plan, expected) in cases {
        let world = fleet("[world]\nagents = 3\ninstance = 7\nsteps = 20000", plan);
        let mut simulator = world.simulator(&episode(0, 123));
        let mut planner = planner(&world, "all.move: Noise", &simulator);
        let mut lists: Vec<_> = simulator.cells().iter().zip(simulator.goals()).map(|(&a, &b)| vec![a, b]).collect();
        while !simulator.is_over() {
            simulator.step(planner.plan(simulator.cells(), simulator.goals()));
            for (agent, list) in lists.iter_mut().enumerate().filter(|&(agent, _)| simulator.arrived()[agent]) {
                list.push(simulator.goals()[agent]);
            }
        }
        let text = |list: &Vec<u32>| {
            positions(&simulator, &list[..5]).iter().map(|[r, c]| format!("{r}{c}")).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(lists.iter().map(text).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_one_shot_agent_costs_the_step_of_its_last_arrival() {
    let world = fleet("[world]\nmode = 'one-shot'\nsteps = 5", "0a..\n1..b");
    let outcome = |steps: &[[u8; 2]]| {
        let mut simulator = world.simulator(&episode(0, 1));
        for actions in steps {
            assert!(!simulator.is_over());
            simulator.step(actions);
        }
        assert!(simulator.is_over());
        let metrics = world.measure(&simulator, 0);
        ["solved", "arrived", "soc", "makespan"].map(|name| metrics[world.spec().metric(name).unwrap()])
    };
    assert_eq!(outcome(&[[4, 4], [0, 4], [0, 4]]), [1.0, 1.0, 4.0, 3.0]);
    assert_eq!(outcome(&[[4, 4], [4, 4], [0, 4], [3, 0]]), [1.0, 1.0, 7.0, 4.0]);
    assert_eq!(outcome(&[[4, 0], [0, 0], [0, 0], [0, 0], [0, 0]]), [0.0, 0.5, 6.0, 5.0]);
    assert_eq!(outcome(&[[4, 0], [0, 0], [0, 0], [0, 0], [4, 0]]), [0.0, 0.0, 6.0, 5.0]);
}

#[test]
fn generated_maps_hold_their_fleets() {
    for toml in ["", "agents = 1", "agents = 400", "size = 8\nagents = 15", "size = 30\nagents = 220"] {
        let world = fleet(&format!("[world]\n{toml}"), "");
        for (map, seed) in world.spec().training_maps.clone().flat_map(|map| (0..20).map(move |seed| (map, seed))) {
            let (simulator, name) = (world.simulator(&episode(map, seed)), &world.spec().maps[map as usize]);
            let starts: std::collections::HashSet<_> = simulator.cells().iter().collect();
            assert!(name.ends_with(&format!("-{}", starts.len())), "{name} has {} starts", starts.len());
            let graph = simulator.graph();
            assert!(
                name.starts_with("random") || graph.floor().largest_region().len() == graph.area(),
                "{name} {seed}"
            );
        }
    }
}
