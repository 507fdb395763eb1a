//! Every metric of every episode equals the plain reference's.

use evoteam_core::RunOptions;
use evoteam_core::lanes::SimdLevel;
use evoteam_core::luck::{self, Rng};
use evoteam_core::{Design, Job};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::reference::{Board, Expr, Rules};
use crate::trial;

/// Every other round has a channel that fails in some ways.
fn random_rules(rng: &mut Rng, world: &'static str, round: u64, agents: usize) -> Rules {
    let mut rules = Rules::of(world);
    rules.steps = *[51, 51, 20, 2].choose(rng).unwrap();
    rules.by_number = rng.random_bool(0.3);
    rules.sight = *[0.0, 1.5, 3.0, 3.0, 100.0].choose(rng).unwrap();
    rules.agents_progress = rng.random_bool(0.5);
    rules.solo_costs = (0..agents).map(|_| rng.random_range(1..30)).collect();
    if round % 2 == 1 {
        rules.loss = *[0.0, 0.3, 0.3].choose(rng).unwrap();
        rules.delay = *[0, 0, 1, 3].choose(rng).unwrap();
        rules.range = *[f64::INFINITY, 2.0, 4.5].choose(rng).unwrap();
        rules.budget = *[f64::INFINITY, 1.0, 3.0].choose(rng).unwrap();
    }
    rules
}

/// These rules as an experiment's TOML, which ends inside the `[world]` table.
fn toml(rules: &Rules) -> String {
    let Rules { steps, loss, delay, range, budget, .. } = rules;
    let addressing = if rules.by_number { "number" } else { "nearness" };
    let progress = if rules.agents_progress { "agents" } else { "holes" };
    let own = match rules.world {
        "navigation" => "walls = true".to_owned(),
        "tiles" => format!("commands = true\nprogress = '{progress}'"),
        "negotiation" => format!("solo_costs = {:?}\nprogress = '{progress}'", rules.solo_costs),
        _ => format!("sight = {:?}", rules.sight),
    };
    format!(
        "[channel]\nloss = {loss:?}\ndelay = {delay}\nrange = {range:?}\nbudget = {budget:?}\n\
         [world]\nsteps = {steps}\naddressing = '{addressing}'\n{own}\n"
    )
}

/// The text of a team as bloated as a long run leaves it: its parts recur in many branches, and it needs many registers.
fn bloated_team(rng: &mut Rng, world: &dyn evoteam_core::World) -> String {
    let mut parts: Vec<String> = (0..6).map(|_| trial::grow(rng, trial::vocabulary(world), 2, false)).collect();
    while parts.last().unwrap().len() < 12_000 {
        let (name, arity) = *[("if_dot", 4), ("if>=", 4), ("+", 2), ("-", 2)].choose(rng).unwrap();
        let arguments: Vec<&str> = (0..arity).map(|_| parts.choose(rng).unwrap().as_str()).collect();
        parts.push(format!("({name} {})", arguments.join(" ")));
    }
    format!("all: {}\n", parts.last().unwrap())
}

/// Tries random teams on random maps with the `signs` for some number of agents. `$` in a shape is an address.
fn agrees(name: &'static str, least_agents: usize, signs: impl Fn(&mut Rng, usize) -> String, shapes: &[&str]) {
    let (mut solved, mut talked) = (0.0, 0.0);
    for round in 0..100 {
        let rng = &mut luck::rng(1, name, [round, 0]);
        let agents = if round % 3 == 0 {
            rng.random_range(least_agents..=10)
        } else {
            rng.random_range(2..=4).max(least_agents)
        };
        let rules = random_rules(rng, name, round, agents);
        let longest = if round % 25 == 0 { 64 } else { *[4, 6, 10].choose(rng).unwrap() };
        let mut map = || {
            let (signs, width) = (signs(rng, agents), rng.random_range(3..=longest));
            let height = rng.random_range(3..=longest).max(signs.len().div_ceil(width));
            let walls = *[0.0, 0.1, 0.3].choose(rng).unwrap();
            trial::random_map(rng, (width, height), &signs, walls)
        };
        let mut maps = [map(), map(), map()];
        if (name, agents) == ("negotiation", 2) {
            // Random teams seldom fill every hole of a random map, but they cannot get stuck on this one.
            maps[0] = "aT.Tb\n#0.1#\n".to_owned();
        }
        let boards = maps.each_ref().map(|map| Board::new(map));
        let world = &*trial::on_maps(name, &toml(&rules), &maps.join("\n")).unwrap();
        // Each count fills another number of lanes.
        let episodes = trial::episodes(world, [3, 8, 13, 24, 35][round as usize / 2 % 5].min(400 / longest as u32));

        let address = format!("{}1", if rules.by_number { "#" } else { "" });
        let shapes = shapes.iter().filter(|shape| agents > 1 || !shape.contains('$'));
        let shapes: Vec<String> = shapes.map(|shape| shape.replace('$', &address)).collect();
        let shapes: Vec<&str> = shapes.iter().map(String::as_str).collect();
        let mut texts: Vec<_> = (0..10).map(|i| trial::random_team(rng, world, i % 6, &shapes)).collect();
        texts.extend((round % 5 == 2).then(|| bloated_team(rng, world)));
        let teams: Vec<_> = texts.iter().map(|text| trial::team(world, text).unwrap()).collect();
        let mut expected = Vec::new();
        for team in &teams {
            let printed = team.text(trial::vocabulary(world));
            assert_eq!(&trial::team(world, &printed).unwrap(), team, "{printed}");
            let programs = Expr::of(team, trial::vocabulary(world));
            expected.extend(
                episodes.iter().map(|episode| rules.play(&programs, &boards[episode.map as usize], episode.seed)),
            );
        }
        let metrics = &world.spec().metrics;
        let total = |name| expected.iter().map(|row| row[world.spec().metric(name).unwrap()]).sum::<f64>();
        (solved, talked) = (solved + total("solved"), talked + total("messages"));

        let jobs = Job::for_each(teams.into_iter().map(Design::from), episodes.clone());
        for level in SimdLevel::available() {
            for (costly_metrics, record) in [(false, false), (true, round % 10 == 4)] {
                let options = RunOptions { level, costly_metrics, record };
                let tables = world.run(&jobs, options, &Default::default()).unwrap();
                for (i, (found, wanted)) in tables.iter().flat_map(|table| table.rows()).zip(&expected).enumerate() {
                    // The tolerance is for the order of sums of shares. Whole numbers must be equal to meet it.
                    let same = |m: usize| (found[m] - wanted[m]).abs() < 1e-7 || metrics[m].costly && !costly_metrics;
                    let episode = episodes[i % episodes.len()];
                    assert!(
                        found.len() == wanted.len() && (0..found.len()).all(same),
                        "{found:?} should be {wanted:?}\n{rules:?}\n{options:?} {episode:?}\n{}{}",
                        maps[episode.map as usize],
                        texts[i / episodes.len()],
                    );
                }
            }
        }
    }
    assert!(solved > 50.0 && talked > 1000.0, "the trials are too dull: {solved} solved, {talked} messages");
}

fn starts(agents: usize) -> &'static str {
    &"0123456789"[..agents]
}

fn starts_and_goals(agents: usize) -> String {
    format!("{}{}", starts(agents), &"abcdefghij"[..agents])
}

#[test]
fn navigation() {
    let shapes = [
        "@",
        "(+ Goal @)",
        "(Receive (if>= Ahead V1 Path @))",
        "(Send$ (+ (*2 (*2 last)) Rand) (Receive @))",
        "(Send$ (*2 (*2 (->90 last))) (+ Rand (Receive @)))",
        "(Send$ (/2 (/2 last)) (if_dot (Receive [3e-6,0]) V1 [3e-6,-1] @))",
        "(Send$_Y (Send$_S (Send$_R (Send$ @ (Send$ Rand (+ (Receive @) (Receive (Receive @))))))))",
    ];
    agrees("navigation", 1, |_, agents| starts_and_goals(agents), &shapes);
}

#[test]
fn tiles() {
    let signs = |rng: &mut Rng, agents| {
        let holes = rng.random_range(1..=3);
        format!("{}{}{}", starts(agents), "O".repeat(holes), "T".repeat(holes + rng.random_range(0..4)))
    };
    agrees("tiles", 1, signs, &["@", "(+ Tile (+ Rand Rand))", "(+ Tile @)", "(Send$_R (+ Hole (Receive @)))"]);
}

#[test]
fn negotiation() {
    let signs = |rng: &mut Rng, agents| starts_and_goals(agents) + &"T".repeat(agents + rng.random_range(0..5));
    let shapes = [
        "@",
        "(+ Rand (/2 (/2 @)))",
        "(if_dot Rand @ (Propose_$ 0.25) (+ (- (Accept_$) Hole) (*2 Rand)))",
        "(if_dot Hole (Accept_$) (+ Rand (Propose_$ 0.5)) (if_dot Rand last (Reject_$) (+ @ (Propose_$ 1))))",
    ];
    agrees("negotiation", 1, signs, &shapes);
}

#[test]
fn pursuit() {
    let shapes =
        ["@", "(+ Prey Rand)", "(+ (Request_$ @) Rand)", "(if>= Prey V1 (+ Prey Rand) (Request_$ (Request_$ @)))"];
    agrees("pursuit", 4, |_, agents| format!("{}P", starts(agents)), &shapes);
}
