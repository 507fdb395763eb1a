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
    // Before any tuning, growth only writes the same sums at greater length, so the start wins.
    assert!(best("search.generations=1").starts_with("all.cost = 1 + Lane\nall.move = Rise + 0.5*Noise\n"));
    let grown = best(r#"search.generations=20 world.trees=["move"]"#);
    assert!(
        grown.starts_with("all.cost = 1 + Lane\n") && grown.ends_with("all.priority = 0\nall.speak = 1\n"),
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
    desk.refuses("evolve fleet search.method=growth goal=throughput,messages", &["one goal", "evolution"]);
    desk.refuses("evolve fleet trees.max_nodes=3", &["4 nodes"]);
}

/// Evaluates `pibt` on an empty square map, under a `ulimit`.
#[cfg(target_os = "linux")]
fn eval_under_limit(limit: &str, side: usize, options: &str) -> std::process::Output {
    let desk = Desk::new();
    desk.write("empty.txt", format!("{}\n", ".".repeat(side)).repeat(side));
    let script = format!("ulimit {limit} && exec \"$0\" eval fleet pibt --maps empty.txt {options}");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_evoteam")]).current_dir(desk.path()).output().unwrap()
}

#[test]
#[cfg(target_os = "linux")]
fn the_episodes_of_all_threads_fit_the_memory_limit() {
    // Each episode has 1,638 fields of 64 KiB, so six at once would exceed the limit.
    let episodes = |threads: usize| {
        let options = format!("--set world.steps=2 --repeats 32 --json --threads {threads}");
        let output = eval_under_limit("-d 600000", 128, &options);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["episodes"].as_array().unwrap().clone()
    };
    let alone = episodes(1);
    assert_eq!((alone.len(), episodes(32)), (32, alone));
}

#[test]
#[cfg(target_os = "linux")]
fn a_fleet_beyond_the_memory_limit_is_an_error() {
    let output = eval_under_limit("-v 4194304", 400, "--threads 1");
    crate::assert_fails(output, 1, &["16000 agents on 160000 cells", "world.agents"]);
    // The fields alone fit these limits, but not beside the stacks, the allocator's slack and the code.
    for limit in ["-v 2200000", "-v 2300000", "-v 2500000", "-d 2200000"] {
        let output = eval_under_limit(limit, 256, "--set world.steps=1 --threads 2");
        crate::assert_fails(output, 1, &["6553 agents on 65536 cells", "world.agents"]);
    }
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
