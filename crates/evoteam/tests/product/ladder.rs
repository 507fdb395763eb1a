//! The default search in a simulator with sets, and the ladder that it gives.

use serde_json::Value;

use crate::Desk;

fn result(desk: &Desk, folder: &str) -> Value {
    serde_json::from_str(&desk.read(&format!("{folder}/result.json"))).unwrap()
}

#[test]
fn each_rung_is_a_file_with_its_own_size_and_score() {
    let desk = Desk::new();
    desk.run("evolve spread search.episodes=80000 --out run");
    let result = result(&desk, "run");
    let ladder = result["ladder"].as_array().unwrap();
    assert!(ladder.len() > 2 && ladder.is_sorted_by(|a, b| a["nodes"].as_u64() < b["nodes"].as_u64()));
    assert!(ladder.iter().any(|rung| rung["design"] == result["best"] && rung["test"] == result["test"]));
    // A fixed landmark for each agent gives -11.0.
    assert!(result["test"]["reward"].as_f64().unwrap() > -10.0 && result["episodes"].as_u64().unwrap() <= 80_000);

    let experiment = evoteam::Experiment::open(desk.path().join("run").to_str().unwrap(), &[]).unwrap();
    for rung in ladder {
        let design =
            experiment.design(desk.path().join("run").join(rung["file"].as_str().unwrap()).to_str().unwrap()).unwrap();
        let control = evoteam::Control::all_cores().unwrap();
        let scores = experiment.evaluate(&design, &experiment.test_episodes(), &control).unwrap().scores;
        assert_eq!(rung["nodes"], design.nodes());
        assert!((rung["test"]["reward"].as_f64().unwrap() - scores["reward"].mean).abs() < 1e-9);
    }
}

#[test]
fn threads_and_resumes_change_nothing_through_screening_and_restarts() {
    let desk = Desk::new();
    let line =
        "evolve spread search.population=60 search.growth=10 search.patience=3 search.restarts=50 test.episodes=50";
    desk.run(&format!("{line} search.generations=30 --threads 1 --out whole"));
    // Budgets of episodes also end a search between the two halves of a generation.
    desk.run(&format!("{line} search.episodes=2000 --threads 2 --out parts"));
    (0..6).for_each(|part| _ = desk.run(&format!("resume parts search.episodes={}", 2600 + 350 * part)));
    desk.run("resume parts search.generations=30");
    let columns = |folder: &str| desk.read(&format!("{folder}/history.csv"));
    assert_eq!(columns("parts"), columns("whole"));
    assert_eq!(result(&desk, "parts")["ladder"], result(&desk, "whole")["ladder"]);
}

#[test]
fn a_damaged_result_never_costs_a_design() {
    let desk = Desk::new();
    let line = "evolve spread search.generations=2 test.episodes=10 --out run";
    desk.run(line);
    desk.write("run/best.team", "all = velocity ; mine\n").write("run/result.json", "{");
    desk.run("resume run");
    assert_eq!(desk.read("run/best-edited-1.team"), "all = velocity ; mine\n");

    std::fs::remove_file(desk.path().join("run/checkpoint.bin")).unwrap();
    desk.write("run/result.json", "{");
    let output = desk.command("resume run").output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("result.json"));
    assert_eq!(desk.read("run/result.json"), "{");
}

#[test]
fn a_start_that_wins_is_on_the_ladder_and_an_early_end_keeps_validation_small() {
    let desk = Desk::new();
    let good =
        "all = 9*(argmin(length(m.at)/min(length(p.at - m.at) for p in peers) for m in marks).at - 0.3*velocity)";
    desk.write("good.team", good);
    desk.run("evolve spread search.team=good.team search.population=20 search.patience=3 search.restarts=0 --out run");
    let result = result(&desk, "run");
    assert_eq!(result["stopped"], "converged");
    assert!(result["ladder"].as_array().unwrap().iter().any(|rung| rung["design"] == result["best"]));
    let history = desk.read("run/history.csv");
    let searched: u64 = history.lines().last().unwrap().split(',').nth(1).unwrap().parse().unwrap();
    assert!(result["episodes"].as_u64().unwrap() <= searched + (searched / 9).max(256) + 128);
}

#[test]
fn pruning_drops_a_reducer_that_changes_nothing() {
    let desk = Desk::new();
    desk.write("idle.team", "all = mean(0.0000001*m.at for m in marks)");
    assert!(desk.run("simplify spread idle.team --prune").ends_with("all = [0, 0]\n"));
}
