//! The Tile World and negotiation: known plans, deals and bad maps.

use evoteam_core::World;

use crate::trial::{self, build, on_maps};
use crate::{assert_refused, mean};

const TILE_WORLD: &str = include_str!("../../maps/tile-world.txt");
const THREE_HOLES: &str = include_str!("../../maps/three-holes.txt");

/// A program that makes these moves and then stays. The length of each output tells the next turn how far it has got:
/// a move is longer than any `Rand`, which is the first `last`, and a stay is shorter.
fn program(moves: &str) -> String {
    let mut lengths = vec![(0.01, 0)];
    let mut outputs = Vec::new();
    for (step, letter) in moves.chars().enumerate() {
        let length = if letter == '.' { 1e-4 * (step + 1) as f64 } else { (step + 10) as f64 };
        let (x, y) = [(0.0, 1.0), (0.0, -1.0), (-1.0, 0.0), (1.0, 0.0), (1.0, 0.0)]["UDLR.".find(letter).unwrap()];
        outputs.push(format!("[{},{}]", x * length, y * length));
        lengths.push((length * 0.999, step + 1));
    }
    outputs.push("Ag0".to_owned());
    lengths.sort_by(|a, b| a.0.total_cmp(&b.0));
    let test =
        |shorter, &(length, next): &(f64, usize)| format!("(if>= last [{length},0] {} {shorter})", outputs[next]);
    lengths.iter().fold("Ag0".to_owned(), test)
}

/// A team whose agents each say something in every turn, and make some moves.
fn plan(agents: &[(&str, &str)]) -> String {
    let line = |(agent, &(says, moves))| format!("Agent{agent}: (if>= {says} Ag0 {} Ag0)\n", program(moves));
    agents.iter().enumerate().map(line).collect()
}

fn outcome<const N: usize>(world: &dyn World, team: &str, metrics: [&str; N]) -> [f64; N] {
    metrics.map(|metric| mean(world, team, metric, 1))
}

#[test]
fn the_known_plans_take_17_26_and_12_steps() {
    for (map, agents, steps, fitness) in [
        (TILE_WORLD.replace('1', "."), &[("V1", "LLUDDLUUUUULURRRR")][..], 17.0, 8800.0),
        (TILE_WORLD.replace('0', ".").replace('1', "0"), &[("V1", "LURUURRRDDLLLDLUUUUULURRRR")], 26.0, 8080.0),
        (TILE_WORLD.to_owned(), &[("V1", "LL.........U"), ("V1", "LUUUUULURRRR")], 12.0, 9200.0),
    ] {
        let world = on_maps("tiles", "[world]", &map).unwrap();
        assert_eq!(outcome(&*world, &plan(agents), ["solved", "steps", "fitness"]), [1.0, steps, fitness]);
    }
}

const ALONE: [(&str, &str); 3] = [("V1", "RDDDDRRRRRRUURDD"), ("V1", "RRRRRRRRRDLLLLLLL"), ("V1", "RRRR")];
const DEAL: [(&str, &str); 3] = [("(Propose_1 0.625)", ""), ALONE[1], ("(Accept_1)", "RRRRRDDD")];
const ACCOUNTS: [&str; 6] = ["solved", "moves", "deals", "utility0", "utility1", "utility2"];

#[test]
fn without_deals_each_agent_pays_its_solo_cost() {
    let world = &*build("negotiation", "", &[]).unwrap();
    assert_eq!(outcome(world, &plan(&ALONE), ACCOUNTS), [1.0, 37.0, 0.0, 0.0, 0.0, 0.0]);
    assert_eq!(mean(world, &plan(&ALONE), "fitness", 1), 13160.0);
}

#[test]
fn the_best_deal_splits_twelve_saved_moves() {
    let world = &*build("negotiation", "", &[]).unwrap();
    assert_eq!(outcome(world, &plan(&DEAL), ACCOUNTS), [1.0, 25.0, 1.0, 6.0, 0.0, 6.0]);
    assert_eq!(format!("{:.1}", mean(world, &plan(&DEAL), "fitness", 1)), "14175.4");
    let design = trial::team(world, &plan(&DEAL)).unwrap().into();
    let remarks = [
        "Agent 0 has utility 6 (moves: 0, solo cost: 16).",
        "Agent 1 has utility 0 (moves: 17, solo cost: 17).",
        "Agent 2 has utility 6 (moves: 8, solo cost: 4).",
        "Agent 2 took on agent 0's hole for a share of 0.625, and filled it.",
        "The coalition structure is {{0,2},{1}}.",
    ];
    assert_eq!(evoteam_core::playback::remarks(world, &design, trial::episodes(world, 1)[0]).unwrap(), remarks);
}

#[test]
fn there_is_no_deal_if_the_offer_is_rejected_first_or_lost() {
    let [perfect, lossy] = ["", "channel.loss = 1"].map(|toml| build("negotiation", toml, &[]).unwrap());
    let rejected = plan(&[DEAL[0], DEAL[1], ("(+ (Reject_1) (Accept_1))", DEAL[2].1)]);
    assert_eq!(outcome(&*perfect, &rejected, ["filled", "deals"]), [2.0, 0.0]);
    assert_eq!(outcome(&*lossy, &plan(&DEAL), ["filled", "deals", "messages"]), [2.0, 0.0, 51.0]);
}

#[test]
fn table_19_6_parses_as_far_as_it_is_well_formed() {
    let world = &*build("negotiation", "", &[]).unwrap();
    let agent0 = "all: (+ (inv (if>= last (- (+ (if>= (Propose_2 0.3259680) last (Accept_2) (if>= (Accept_1) \
        (Propose_2 0.3260016) (Reject_2) Ag0)) (Accept_2)) (- Ag1 (if>= last (if>= Ag0 (Reject_0) (Reject_2) \
        (Reject_0)) (Propose_0 0.3261200) (Propose_0 0.217209)))) (- (- (Accept_0) (Accept_2)) (Accept_0)) (+ Hole \
        (+ Tile (+ Hole (- Ag1 (Reject_0)))))) (->90 Tile))";
    let agent1 = "all: (if_dot Tile (if_dot last (->90 (if>= (+ Ag1 Ag0) Tile Hole Ag1)) (inv (Reject_1)) Hole) \
        [-1.076370,-0.533187] last)";
    assert_refused(trial::team(world, agent0), "`inv` takes 1 argument");
    assert_eq!(trial::team(world, &agent0.replace(" (->90 Tile)", ") (->90 Tile)")).unwrap().nodes(), 43);
    assert_eq!(trial::team(world, agent1).unwrap().nodes(), 17);
    assert_refused(trial::team(world, "all: (Propose_1 1.5)"), "from 0 to 1");
}

#[test]
fn bad_maps_are_refused_with_the_cause() {
    for (world, map, words) in [
        ("tiles", "0.T", "has no hole"),
        ("tiles", "0TOO", "fewer tiles"),
        ("tiles", ".TO", "has no agent"),
        ("tiles", "...", "is empty"),
        ("tiles", "0Ta", "`a` has no meaning"),
        ("negotiation", "0TO", "`O` has no meaning"),
        ("negotiation", "T0a", "no way for agent 0"),
    ] {
        assert_refused(on_maps(world, "[world]", map), words);
    }
    assert_refused(on_maps("negotiation", "[world]\nsolo_costs = [1]", THREE_HOLES), "has 1 numbers");
    let hopeless = format!("0.......#a\n.T.T.T..##\n{}", "..T..T....\n..........\n".repeat(3));
    assert_refused(on_maps("negotiation", "[world]", &hopeless), "too intricate");
}
