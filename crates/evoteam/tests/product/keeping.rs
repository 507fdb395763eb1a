//! A score belongs to the design beside it, and nothing that a user has stored is overwritten.

use std::fs;

use evoteam::run::{Folder, Stop};
use evoteam::{Control, Experiment, Interrupt, Run};

use crate::Desk;

const SMALL: &str = "search.population=20 search.generations=2 test.episodes=9";

#[test]
fn a_run_folder_may_have_the_name_of_an_experiment_or_a_baseline() {
    let desk = Desk::new();
    desk.write("lane.txt", "; lane\n0..a\n");
    for name in ["navigation", "greedy"] {
        desk.run(&format!("evolve navigation world.maps=lane.txt {SMALL} --out {name}"));
        for line in [format!("eval {name}"), format!("eval {name} ./{name}"), format!("eval {name} {name}/best.team")] {
            assert_eq!(desk.json(&line)["episodes"][0]["map"], "lane", "{line}");
        }
    }
    // A design outside the run, or in a folder that holds no run, is scored in the built-in experiment.
    fs::create_dir(desk.path().join("tiles")).unwrap();
    desk.write("mine.team", "all: Goal").write("tiles/mine.team", "all: Tile");
    assert_ne!(desk.json("eval navigation mine.team")["episodes"][0]["map"], "lane");
    assert!(desk.json("eval tiles tiles/mine.team")["mean"]["filled"].is_number());
    desk.refuses("eval open-field greedy", &["is a baseline, and also", "./greedy"]);
}

#[test]
fn an_edited_winner_gets_no_old_score_and_is_kept() {
    let desk = Desk::new();
    let edit = "all: (+ [7.25,0] Goal) ; mine\n";
    desk.run(&format!("evolve navigation {SMALL} --out run"));
    desk.write("run/best.team", edit).run("report run");
    let page = desk.read("run/report.html");
    assert!(!page.contains("[7.25,0]") && page.contains("best.team has been edited"));
    assert!(desk.run("resume run search.generations=3").contains("best-edited-1.team"));
    assert_eq!(desk.read("run/best-edited-1.team"), edit);
    assert!(!desk.run("resume run search.generations=4").contains("edited"));
}

#[test]
fn a_finished_run_without_a_checkpoint_is_not_run_again() {
    let desk = Desk::new();
    desk.run(&format!("compare navigation {SMALL} --seeds 1 --out study"));
    let run = "study/1-navigation/seed-1";
    let files = || ["result.json", "experiment.toml", "history.csv"].map(|name| desk.read(&format!("{run}/{name}")));
    let before = files();
    assert_eq!(desk.json(&format!("resume {run}"))["generations"], 2);
    desk.refuses(&format!("resume {run} search.generations=1"), &["without a checkpoint"]);
    assert_eq!(files(), before);
}

#[test]
fn an_interrupted_extension_keeps_the_tested_result() {
    let desk = Desk::new();
    desk.run(&format!("evolve navigation {SMALL} --out run"));
    let files = || ["result.json", "best.team", "report.html"].map(|name| desk.read(&format!("run/{name}")));
    let (before, path, interrupt) = (files(), desk.path().join("run"), Interrupt::default());
    let experiment = Experiment::open(path.to_str().unwrap(), &["search.generations=6"]).unwrap();
    let control = Control::new(1, interrupt.clone()).unwrap();
    let run = Run::in_folder(&experiment, Folder::open(&path).unwrap()).unwrap();
    let outcome = run.finish(&control, &|_| interrupt.trigger()).unwrap();
    experiment.write_report(&outcome, &control).unwrap();
    assert_eq!((outcome.stopped, outcome.history.len()), (Stop::Interrupted, 3));
    assert!(files() == before);
    assert_eq!(desk.json("resume run")["generations"], 6);
}

#[test]
fn no_command_writes_over_its_input() {
    let desk = Desk::new();
    desk.write("mine.team", "all: Goal").write("lane.txt", "0..a\n");
    desk.run(&format!("evolve navigation {SMALL} --out run"));
    for line in [
        "export navigation mine.team --to c --out ./mine.team",
        "export run --to c --out run/best.team",
        "replay navigation greedy world.maps=lane.txt --gif lane.txt",
    ] {
        desk.refuses(line, &["is an input"]);
    }
}

#[test]
fn no_command_writes_over_the_files_of_any_run() {
    let desk = Desk::new();
    desk.write("lane.txt", "0..a\n");
    desk.run(&format!("evolve navigation world.maps=lane.txt goal=fitness,nodes {SMALL} --out run"));
    for name in ["experiment.toml", "result.json", "checkpoint.bin", "best.team", "front/1.team", "maps/lane.txt"] {
        let before = desk.bytes(&format!("run/{name}"));
        desk.refuses(&format!("export navigation greedy --to c --out run/{name}"), &["belongs to a stored run"]);
        assert_eq!(desk.bytes(&format!("run/{name}")), before);
    }
    desk.refuses("report run --out run/result.json", &["belongs to a stored run"]);
    for free in ["run/team.c", "best.team"] {
        desk.run(&format!("export navigation greedy --to c --out {free}"));
        assert!(desk.read(free).contains("#include"));
    }
}

#[test]
#[cfg(unix)]
fn an_output_that_is_a_link_or_a_pipe_stays_one() {
    let desk = Desk::new();
    let (export, link) = ("export navigation greedy --to c", desk.path().join("link.c"));
    let code = desk.run(export);
    std::os::unix::fs::symlink("target.c", &link).unwrap();
    for _ in 0..2 {
        desk.run(&format!("{export} --out link.c"));
        assert!(link.is_symlink() && desk.read("target.c") == code);
    }
    let pipe = desk.path().join("pipe");
    crate::succeed(std::process::Command::new("mkfifo").arg(&pipe));
    let reader = std::thread::spawn(move || fs::read_to_string(pipe).unwrap());
    desk.run(&format!("{export} --out pipe"));
    assert_eq!(reader.join().unwrap(), code);
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_system_without_locks_does_not_stop_a_run() {
    let desk = Desk::new();
    desk.write("no_locks.c", "#include <errno.h>\nint flock(int file, int how) { errno = ENOSYS; return -1; }\n");
    let mut compiler = std::process::Command::new("cc");
    crate::succeed(compiler.args(["-shared", "-fPIC", "no_locks.c", "-o", "no_locks.so"]).current_dir(desk.path()));
    let mut command = desk.command(&format!("evolve navigation {SMALL} --out run"));
    assert!(crate::succeed(command.env("LD_PRELOAD", desk.path().join("no_locks.so"))).contains("Saved in run"));
}
