//! A run keeps to its limits, says which one stopped it, and goes further when it is asked to.

use std::time::Duration;

use evoteam::run::Stop;

use crate::Desk;
use crate::walkers::Walkers;

#[test]
fn each_limit_stops_a_run_and_is_named() {
    let desk = Desk::new();
    let run = |limit: &str| {
        desk.json(&format!("evolve tiles search.population=20 search.episodes_each=4 test.episodes=9 {limit}"))
    };
    assert_eq!(run("search.generations=3")["stopped"], "generations");
    assert_eq!(run("search.seconds=0")["stopped"], "time");
    assert_eq!(run("search.target=-1e9")["stopped"], "target");
    assert_eq!(run("search.stagnation=2")["stopped"], "stagnation");
    let capped = run("search.episodes=1000");
    assert!(capped["stopped"] == "episodes" && (800..=1000).contains(&capped["episodes"].as_u64().unwrap()));
    assert!(desk.path().join("runs/tiles-5/best.team").exists(), "each run has a folder of its own");
    let learner = desk.json("evolve open-field-q search.state=large search.memory=1 test.episodes=2");
    assert_eq!(learner["stopped"], "memory");
}

#[test]
fn a_budget_that_allows_no_generation_is_refused() {
    for experiment in ["navigation", "wumpus", "wumpus-paper", "open-field-q"] {
        Desk::new().refuses(&format!("evolve {experiment} search.episodes=10"), &["search.episodes", "too few"]);
    }
}

#[test]
fn a_time_limit_holds_within_the_first_generation_of_a_slow_world() {
    // A whole generation is 1,200 episodes, and no more than 50 a second fit on each thread.
    let experiment =
        Walkers { pause: Duration::from_millis(20), ..Walkers::default() }.experiment(&["search.seconds=0.5"]);
    let outcome = evoteam::Run::new(&experiment.unwrap()).unwrap().finish(&crate::control(), &|_| {}).unwrap();
    assert_eq!(outcome.stopped, Stop::Time);
    assert!(outcome.episodes <= 40 && outcome.test_episodes <= 13, "{outcome}");
    assert!(outcome.cautions.iter().any(|note| note.contains("first generation")));
}

#[test]
fn a_new_limit_takes_the_place_of_the_one_that_stopped_a_run() {
    let desk = Desk::new();
    desk.write("short.toml", "world.name = 'wumpus'\nsearch.episodes = 200\ntest.episodes = 4");
    assert_eq!(desk.json("evolve short.toml --out run")["stopped"], "episodes");
    assert_eq!(desk.json("resume run")["stopped"], "episodes");
    assert_eq!(desk.json("resume run --generations 12")["generations"], 12);
    assert!(desk.json("resume run search.episodes=900")["generations"].as_u64() > Some(12));

    desk.run("evolve wumpus-paper search.population=4 search.patience=1 test.episodes=4 --out done");
    desk.refuses("resume done --generations 1000", &["cannot go further", "converged"]);
}
