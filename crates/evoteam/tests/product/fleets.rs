//! Growing programs for fleets, and the programs that ship.

use evoteam::Experiment;

use crate::{Desk, scores};

const SMALL: &str = "world.maps=random world.size=10 world.agents=12 world.steps=48 test.episodes=30";

#[test]
fn growth_finds_a_small_program_that_beats_pibt() {
    let run = Desk::new()
        .json(&format!("evolve fleet {SMALL} search.generations=90 search.population=24 trees.max_nodes=60"));
    let pibt = run["baselines"].as_array().unwrap().iter().find(|baseline| baseline["name"] == "pibt").unwrap();
    assert!(run["test"]["throughput"].as_f64() > pibt["test"]["throughput"].as_f64(), "{run}");
    assert!(run["nodes"].as_u64().unwrap() <= 60);
}

#[test]
fn searches_change_only_the_trees_that_evolve() {
    let desk = Desk::new();
    desk.write("start.team", "all.cost: (+ 1 Lane)\nall.move: (+ Rise (* 0.5 Noise))");
    let best = |more: &str| {
        let run = desk.json(&format!("evolve fleet {SMALL} search.team=start.team search.population=8 {more}"));
        run["best"].as_str().unwrap().to_owned()
    };
    // Before any tuning, growth only writes the same sums in its own way.
    assert!(
        best("search.generations=1")
            .starts_with("all.cost: (+ 1 (* 1 Lane))\nall.move: (+ (* 1 Rise) (* 0.5 Noise))\n")
    );
    let grown = best(r#"search.generations=20 world.trees=["move"]"#);
    assert!(
        grown.starts_with("all.cost: (+ 1 Lane)\n") && grown.ends_with("all.priority: 0\nall.speak: 1\n"),
        "{grown}"
    );

    let bred = desk.json(&format!("evolve fleet-front {SMALL} search.population=12 search.generations=4"));
    let front = bred["front"].as_array().unwrap();
    assert!(
        front.len() > 1 && front[0]["test"]["messages"].as_f64() > front[front.len() - 1]["test"]["messages"].as_f64()
    );
}

#[test]
fn growth_says_where_it_does_not_apply() {
    let desk = Desk::new();
    desk.refuses("evolve navigation search.method=growth", &["trees give numbers"]);
    desk.refuses("evolve fleet goal=throughput,messages", &["one goal", "evolution"]);
    desk.refuses("evolve fleet trees.max_nodes=3", &["4 nodes"]);
}

#[test]
fn shipped_programs_beat_the_baselines_of_their_kind() {
    for (name, shipped, rival, metric) in [
        ("fleet", "evolved", "pibt-lanes", "throughput"),
        ("fleet", "evolved-thrifty", "pibt-lanes", "throughput"),
        ("fleet-silent", "evolved-silent", "greedy", "throughput"),
        ("fleet-one-shot", "evolved-one-shot", "greedy", "arrived"),
    ] {
        let experiment = Experiment::open(name, &["test.episodes=9"]).unwrap();
        let [ours, theirs] = [shipped, rival].map(|name| experiment.design(name).unwrap());
        assert!(ours.nodes() <= 120);
        assert!(scores(&experiment, &ours)[metric].mean > scores(&experiment, &theirs)[metric].mean, "{name}");
    }
}
