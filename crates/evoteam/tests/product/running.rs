//! One seed gives one result, however a run is spread out, stopped or taken up again.

use std::process::{Command, Stdio};
use std::time::Duration;

use evoteam::run::{Folder, Stop};
use evoteam::{Control, Experiment, Interrupt, Run};

use crate::{Desk, assert_fails, succeed};

/// A small experiment for every search, and for every way of breeding.
const SEARCHES: [&str; 11] = [
    "navigation search.population=60 search.islands=2",
    "navigation-paper search.population=40",
    "negotiation search.population=40 search.breeding=coevolutionary",
    "tiles search.population=40 search.method=random",
    "pursuit-joint search.population=30 search.episodes_each=8 channel.loss=0.2",
    "fleet search.population=6 search.season=2 world.steps=12 world.agents=6",
    "wumpus",
    "wumpus-paper search.population=6",
    "wumpus goal=time,messages search.population=8 search.episodes_each=2",
    "open-field-q search.population=30 search.state=modular",
    "open-field-qgp search.population=12 search.individuals=4",
];
const SMALL: &str = "test.episodes=9 validation.episodes=600";

/// The files of a run that must not depend on how it was run.
fn results(desk: &Desk, folder: &str) -> Vec<Vec<u8>> {
    let names = ["history.csv", "best.team", "best.strategy", "best.policy", "front/2.strategy"];
    let files: Vec<_> =
        names.iter().filter_map(|name| std::fs::read(desk.path().join(folder).join(name)).ok()).collect();
    assert!(files.len() >= 2);
    files
}

#[test]
fn threads_and_simd_levels_change_nothing() {
    for search in SEARCHES {
        let desk = Desk::new();
        for (threads, level) in [(1, "avx512"), (2, "avx2"), (7, "sse"), (3, "scalar")] {
            let line = format!("evolve {search} {SMALL} search.generations=4 --threads {threads} --out {level}");
            succeed(desk.command(&line).env("EVOTEAM_SIMD", level));
            assert!(results(&desk, level) == results(&desk, "avx512"), "{line}");
        }
    }
}

#[test]
fn an_extended_run_equals_an_unbroken_one_and_its_winner_scores_the_same_from_its_file() {
    for search in SEARCHES {
        let desk = Desk::new();
        let whole = desk.json(&format!("evolve {search} {SMALL} search.generations=6 --out whole"));
        desk.run(&format!("evolve {search} {SMALL} search.generations=2 --out parts"));
        let resumed = desk.json("resume parts search.generations=6");
        assert!(results(&desk, "parts") == results(&desk, "whole"), "{search}");
        assert_eq!([&resumed["test"], &resumed["episodes"]], [&whole["test"], &whole["episodes"]], "{search}");

        let folder = desk.path().join("whole").display().to_string();
        let stored = Experiment::open(&folder, &[]).unwrap();
        for (name, score) in crate::scores(&stored, &stored.design(&folder).unwrap()) {
            assert_eq!(whole["test"][&name], score.mean, "{search}: {name}");
        }
    }
}

#[test]
fn an_interrupted_run_keeps_its_best_and_goes_on_to_the_same_end() {
    let desk = Desk::new();
    let settings = ["search.population=50", "search.generations=8", "test.episodes=9"];
    let (experiment, interrupt) = (Experiment::open("navigation", &settings).unwrap(), Interrupt::default());
    let run = Run::in_folder(&experiment, Folder::create(&desk.path().join("broken")).unwrap()).unwrap();
    let stop_at_three = |status: evoteam::run::Status| _ = (status.latest.generation == 3).then(|| interrupt.trigger());
    let outcome = run.finish(&Control::new(2, interrupt.clone()).unwrap(), &stop_at_three).unwrap();
    assert_eq!((outcome.stopped, outcome.history.len()), (Stop::Interrupted, 4));
    assert_eq!(desk.read("broken/best.team"), outcome.best.text);

    desk.run("resume broken");
    desk.run(&format!("evolve navigation {} --out whole", settings.join(" ")));
    assert!(results(&desk, "broken") == results(&desk, "whole"));
}

#[test]
#[cfg(unix)]
fn signals_at_any_moment_lose_nothing() {
    let desk = Desk::new();
    let endless =
        format!("navigation search.population=20 search.episodes_each=4 search.generations=1000000000 {SMALL}");
    let signal_after = |line: &str, signal: &str, awaited: &str, pause: u64| {
        let mut child = desk.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while !desk.path().join(awaited).exists() {
            assert!(child.try_wait().unwrap().is_none(), "{line} ended by itself");
            std::thread::sleep(Duration::from_millis(2));
        }
        std::thread::sleep(Duration::from_millis(pause));
        succeed(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]));
        child.wait().unwrap().code()
    };
    assert_eq!(signal_after(&format!("evolve {endless} --out broken"), "KILL", "broken/experiment.toml", 0), None);
    assert_eq!(signal_after("resume broken", "KILL", "broken/checkpoint.bin", 30), None);
    std::fs::remove_file(desk.path().join("broken/.lock")).unwrap();
    assert_eq!(signal_after("resume broken", "INT", "broken/.lock", 50), Some(130));

    let generations = desk.read("broken/history.csv").lines().count() + 5;
    desk.run(&format!("resume broken search.generations={generations}"));
    desk.run(&format!("evolve {endless} search.generations={generations} --out whole"));
    assert!(results(&desk, "broken") == results(&desk, "whole"));
}

#[test]
fn a_run_that_cannot_go_on_says_why_and_changes_nothing() {
    let desk = Desk::new();
    desk.write("lane.txt", "0..a\n");
    desk.run(&format!(
        "evolve navigation world.maps=lane.txt search.population=200 search.generations=2 {SMALL} --out run"
    ));
    let files = ["run/checkpoint.bin", "run/experiment.toml", "run/maps/lane.txt", "run/history.csv"];
    let before = files.map(|name| desk.bytes(name));

    desk.refuses("resume run search.population=30", &["search.population", "began with 200"]);
    desk.refuses("resume run search.generations=1", &["already done 2"]);
    desk.refuses("evolve navigation --out run", &["run is in use"]);
    desk.write(files[2], "0.a.\n").refuses("resume run", &["lane.txt has changed"]);
    desk.write(files[2], &before[2]);
    for length in [0, 10, 25, before[0].len() - 1] {
        desk.write(files[0], &before[0][..length]).refuses("resume run", &["checkpoint.bin", "cut short"]);
    }
    desk.write(files[0], &before[0]);
    let held = Folder::open(&desk.path().join("run")).unwrap();
    desk.refuses("resume run", &["another process"]);
    drop(held);
    assert!(files.map(|name| desk.bytes(name)) == before);

    if cfg!(unix) {
        // A limit on the size of files fails a write just as a full disk does.
        let script = r#"trap '' XFSZ; ulimit -f 20; exec "$0" resume run --set search.generations=3"#;
        let mut full = Command::new("sh");
        full.args(["-c", script, env!("CARGO_BIN_EXE_evoteam")]).current_dir(desk.path());
        assert_fails(full.output().unwrap(), 1, &["cannot write", "checkpoint.bin"]);
        assert!(desk.bytes(files[0]) == before[0]);
        assert_eq!(desk.json("resume run")["generations"], 3);
    }
}

#[test]
fn what_init_prints_is_the_same_experiment() {
    let desk = Desk::new();
    for experiment in evoteam::EXPERIMENTS {
        let text = desk.run(&format!("init {}", experiment.name));
        assert_eq!(desk.write("mine.toml", &text).run("init mine.toml"), text);
        assert!(desk.run("list").contains(experiment.name));
    }
}

#[test]
fn a_team_file_seeds_the_first_generation() {
    let desk = Desk::new();
    desk.write("good.team", "all: (if>= Ahead V1 Ahead Free)");
    let best = |seed: &str| {
        let line = format!("evolve navigation search.population=2 search.generations=1 test.episodes=90 {seed}");
        desk.json(&line)["test"]["solved"].as_f64().unwrap()
    };
    assert!(best("search.team=good.team") > 0.8 && best("") < 0.8);
}
