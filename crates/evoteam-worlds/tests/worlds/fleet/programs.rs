//! What programs sense, and what comes of their messages.

use std::collections::HashMap;

use evoteam_core::RunOptions;
use evoteam_core::lanes::SimdLevel;
use evoteam_core::{Job, World};
use evoteam_worlds::fleet::{Fleet, GridGraph, MOVES, Position, SIGHT};

use super::{episode, fleet, planner, positions};
use crate::{mean, trial};

/// A team in which every sensor of every tree has a say, and that often stays silent.
fn curious(world: &Fleet) -> String {
    let vocabulary = trial::vocabulary(world);
    let tree = |(output, start): (usize, &str)| {
        let sensors = (0..).zip(vocabulary.primitives()).filter(|&(symbol, word)| {
            word.takes.is_empty() && !word.name.is_empty() && vocabulary.allows(output, symbol)
        });
        let sum =
            sensors.fold(start.to_owned(), |sum, (symbol, word)| format!("(+ (* 0.{symbol} {}) {sum})", word.name));
        format!("all.{}: {sum}\n", vocabulary.outputs()[output].name)
    };
    ["1", "Rise", "Age", "-1.5"].into_iter().enumerate().map(tree).collect()
}

/// The least cost from each place to a goal, by plain relaxation.
fn cheapest(graph: &GridGraph, goal: Position, cost: impl Fn(Position, Position) -> u32) -> HashMap<Position, u32> {
    let (mut to_go, mut pending) = (HashMap::from([(goal, 0)]), std::collections::VecDeque::from([goal]));
    while let Some(to) = pending.pop_front() {
        for from in
            MOVES[1..].iter().filter_map(|&step| graph.beside(graph.cell(to)?, step)).map(|cell| graph.position(cell))
        {
            let total = to_go[&to] + cost(from, to);
            if to_go.get(&from).is_none_or(|&known| total < known) {
                to_go.insert(from, total);
                pending.push_back(from);
            }
        }
    }
    to_go
}

#[test]
fn a_lone_agent_takes_the_cheapest_path() {
    // Even rows run right and even columns up. A size of 70 is past the one up to which all fields are kept.
    let cost = |[row, column]: Position, to: Position| {
        let with_lane =
            if to[0] == row { (to[1] > column) == (row % 2 == 0) } else { (to[0] < row) == (column % 2 == 0) };
        if with_lane { 1 } else { 4 }
    };
    for (size, map) in [0, 70].into_iter().flat_map(|size| (0..3).map(move |map| (size, map))) {
        let world = fleet(&format!("[world]\nagents = 1\nsize = {size}"), "");
        let mut simulator = world.simulator(&episode(map, 5));
        let mut planner = planner(&world, "all.cost: (+ 1 (* 3 Lane))\nall.move: (+ Extra Wait)", &simulator);
        while !simulator.is_over() {
            let to_go = cheapest(simulator.graph(), positions(&simulator, simulator.goals())[0], cost);
            loop {
                let from = positions(&simulator, simulator.cells())[0];
                simulator.step(planner.plan(simulator.cells(), simulator.goals()));
                let to = positions(&simulator, simulator.cells())[0];
                assert_eq!(to_go[&from], to_go[&to] + if to_go[&from] == 0 { 0 } else { cost(from, to) });
                if simulator.arrived()[0] {
                    break;
                }
            }
        }
    }
}

#[test]
fn sensors_read_what_is_around() {
    // Agent 0 wants to go right. It takes the first action for which an expression has a value, or else goes up.
    let plan = ".........\n.01.2.3.a\n.4#######\n.e..b..cd";
    let chosen = |plan: &str, sensor: &str, value: f32| {
        let world = fleet("[world]\nrounds = 1", plan);
        let simulator = world.simulator(&episode(0, 1));
        let team =
            format!("all.move: (if< 0 (* (- {sensor} {value}) (- {sensor} {value})) (+ 1 Wait) 0)\nall.priority: ToGo");
        planner(&world, &team, &simulator).plan(simulator.cells(), simulator.goals())[0]
    };
    let (wait, down, left, right) = (0, 2, 3, 4);
    assert_eq!(chosen(plan, "Occupied", 1.0), down);
    assert_eq!(chosen(plan, "Rise", -1.0), right);
    assert_eq!(chosen(plan, "(* Extra Occupied)", 2.0), down);
    assert_eq!(chosen(plan, "HeadOn", 1.0), right);
    assert_eq!(chosen(plan, "Rivals", 1.0), wait);
    assert_eq!(chosen(plan, "InWay", 1.0), down);
    assert_eq!(chosen(plan, "(* Queue Rise)", -1.0), right);
    assert_eq!(chosen(plan, "(* Oncoming Rise)", -1.0), right);
    let corridor = "#..####\n#.0.1.a\n#b#####";
    assert_eq!(chosen(corridor, "(* Barring Rise)", -1.0), right);
    assert_eq!(chosen(corridor, "Deeper", 1.0), right);
    assert_eq!(chosen(corridor, "Beside", 1.0), right);
    assert_eq!(chosen(corridor, "(* Rise (- 1 Narrow))", 1.0), left);
}

#[test]
fn an_agent_does_not_depend_on_what_it_can_neither_see_nor_hear() {
    for (rounds, seed) in [0, 1].into_iter().flat_map(|rounds| (0..20).map(move |seed| (rounds, seed))) {
        let world = fleet(&format!("[world]\nmaps = 'random'\nagents = 60\nrounds = {rounds}"), "");
        let team = curious(&world).replace("all.speak:", "all.speak: 1 ;");
        let simulator = world.simulator(&episode(0, seed));
        let (graph, all) = (simulator.graph(), positions(&simulator, simulator.cells()));
        // A wish rests on what its sender sees, so news travels one more sight with each round.
        let reach = SIGHT * (rounds + 1);
        let near: Vec<usize> =
            (0..60).filter(|&other| (0..2).all(|axis| all[0][axis].abs_diff(all[other][axis]) <= reach)).collect();
        let (mut cells, mut goals) = (simulator.cells().to_vec(), simulator.goals().to_vec());
        let far: Vec<u32> = graph
            .cells()
            .filter(|&cell| (0..2).any(|axis| all[0][axis].abs_diff(graph.position(cell)[axis]) > reach))
            .collect();
        for (other, &cell) in (0..60).filter(|other| !near.contains(other)).zip(&far) {
            (cells[other], goals[other]) = (cell, cell);
        }
        let action = |cells: &[u32], goals: &[u32]| planner(&world, &team, &simulator).plan(cells, goals)[0];
        assert_eq!(action(&cells, &goals), action(simulator.cells(), simulator.goals()));
    }
}

fn run(world: &Fleet, team: &str, options: RunOptions) -> Vec<f64> {
    let jobs = Job::for_each([trial::team(world, team).unwrap().into()], trial::episodes(world, 3));
    world.run(&jobs, options, &Default::default()).unwrap()[0].rows().flatten().copied().collect()
}

#[test]
fn results_depend_on_neither_lanes_nor_earlier_episodes() {
    let world = || fleet("[world]\nsteps = 60", "");
    let team = curious(&world());
    let expected = run(&world(), &team, trial::options());
    for level in SimdLevel::available() {
        assert_eq!(run(&world(), &team, RunOptions { level, ..trial::options() }), expected, "{}", level.name());
    }
    let world = fleet("[world]\nagents = 9", &"........\n.##.#.#.\n".repeat(4));
    let trace = world.trace(&trial::team(&world, &team).unwrap().into(), episode(0, 3), &Default::default()).unwrap();
    assert!(run(&world, &team, trial::options()).ends_with(&trace.metrics));
    assert!(trace.frames.len() == 257 && trace.frames.iter().any(|frame| !frame.messages.is_empty()));
}

#[test]
fn results_do_not_depend_on_which_team_was_first_on_a_map() {
    let world = || fleet("[world]\nagents = 9\nsteps = 60", &"........\n.##.#.#.\n".repeat(4));
    let teams = ["all.cost: (+ 1 Lane)", "all.move: (+ Rise Traffic)", "all.cost: (+ 1 Headwind)", "all.move: Extra"];
    let shared = world();
    for team in teams.iter().chain(&teams) {
        assert_eq!(run(&shared, team, trial::options()), run(&world(), team, trial::options()), "{team}");
    }
}

#[test]
fn a_trace_shows_the_cost_tree_what_fields_were_built_from() {
    let world = fleet("[world]\nagents = 9\nsteps = 10", &"........\n.##.#.#.\n".repeat(4));
    let costs = |team: &str| -> Vec<f32> {
        let trace =
            world.trace(&trial::team(&world, team).unwrap().into(), episode(0, 3), &Default::default()).unwrap();
        let turns = trace.frames.iter().flat_map(|frame| &frame.turns);
        turns.filter(|turn| turn.output == 0).map(|turn| turn.value.x).collect()
    };
    assert!(costs("all.cost: (+ 1 Headwind)").iter().any(|&cost| cost > 1.0));
    assert!(costs("all.cost: Crowd").iter().all(|cost| [0.25, 0.75, 1.5].contains(cost)));
}

#[test]
fn messages_go_through_the_link() {
    let on = |channel: &str| fleet(&format!("[channel]\n{channel}\n[world]\nsteps = 60"), "");
    let team = curious(&on(""));
    // Each listener then has notes of its own, and all that is in sight is in range.
    assert_eq!(run(&on("range = 8.0"), &team, trial::options()), run(&on(""), &team, trial::options()));

    let (speaking, silent) = ("all.move: (+ Rise Noise)\nall.priority: Age", "all.move: (+ Rise Noise)\nall.speak: 0");
    let both = |channel: &str, team: &str| ["throughput", "messages"].map(|name| mean(&on(channel), team, name, 3));
    let ([mute, none], [full, all]) = (both("", silent), both("", speaking));
    assert_eq!((none, all), (0.0, 3.0));
    for (channel, paid) in [("loss = 1.0", 3.0), ("delay = 1", 3.0), ("range = 0.5", 3.0), ("budget = 1.0", 1.0)] {
        assert_eq!(both(channel, speaking), [mute, paid], "{channel}");
    }
    assert!((mute * 1.1..full).contains(&both("loss = 0.5", speaking)[0]));
}

#[test]
fn pibt_is_never_blocked_and_claims_seldom_are() {
    let blocked = |rounds: usize, priority: &str| {
        let team = format!("all.move: (+ Rise Noise)\nall.priority: {priority}");
        mean(&fleet(&format!("[world]\nrounds = {rounds}"), ""), &team, "blocked", 3)
    };
    assert_eq!(blocked(0, "(pibt Age Rank)"), 0.0);
    let by_rounds = [1, 2, 4, 12].map(|rounds| blocked(rounds, "Age"));
    assert!(by_rounds.is_sorted_by(|a, b| a > b) && by_rounds[3] < 0.02, "{by_rounds:?}");
}
