//! Simplified and exported designs do what the engine does.

use std::path::Path;
use std::process::Command;

use evoteam::core::settings::Document;
use evoteam::core::sim::{self, Action, Better, Content, Declaration, Orders, Report, Role, Simulation};
use evoteam::core::trace::{Frame, Look, Shape, Trace};
use evoteam::core::{Source, luck};
use evoteam::export::Language;
use evoteam::search::strategy::variation;
use evoteam::search::trees::Breeder;
use evoteam::{Design, Experiment, Recipe, Result};

use crate::{Desk, control, design, scores, succeed};

const WORLDS: [&str; 5] = ["navigation", "tiles", "negotiation", "pursuit", "pursuit-joint"];

/// A random design whose trees have been crossed with themselves, so that they repeat parts as evolved ones do.
fn random_design(experiment: &Experiment, number: u64) -> Design {
    let (spec, rng) = (experiment.spec(), &mut luck::rng(1, experiment.name(), [number, 0]));
    let settings = "[trees]\nmax_nodes = 150\nfirst_depth = 4\nconstants = 0.1\nvary_all = true\ncrossover = 2.0";
    let team = spec.vocabulary.as_ref().map(|vocabulary| {
        let breeder =
            Breeder::read(&mut Document::parse(Source::new("", settings), Path::new("")).unwrap(), vocabulary).unwrap();
        let founder = breeder.random(if number.is_multiple_of(2) { spec.agents.min(4) } else { 1 }, rng);
        (0..12).fold(founder, |team, _| breeder.child(&team, |_| &team, rng))
    });
    Design { team, strategy: spec.facts.as_ref().map(|facts| variation::random(facts, rng)), policy: None }
}

#[test]
fn simplifying_changes_no_metric_of_any_episode() {
    for name in WORLDS {
        let (control, mut sizes) = (control(), [0, 0]);
        for link in ["channel.loss=0", "channel.loss=0.3"] {
            let experiment = Experiment::open(name, &[link, "test.episodes=16"]).unwrap();
            let metrics = |design| experiment.evaluate(design, &experiment.test_episodes(), &control).unwrap().metrics;
            let designs: Vec<Design> = (0..150).map(|number| random_design(&experiment, number)).collect();
            let simplified =
                designs.iter().map(|it| design(&experiment, &it.simplified(experiment.spec()).text(experiment.spec())));
            for (given, simple) in designs.iter().zip(&simplified.collect::<Vec<_>>()) {
                assert_eq!(metrics(given), metrics(simple), "{}", given.text(experiment.spec()));
                assert!(simple.parts() <= given.parts());
                sizes = [sizes[0] + given.parts(), sizes[1] + simple.parts()];
            }
        }
        assert!(sizes[1] < sizes[0] * 9 / 10, "{name}: {sizes:?}");
    }
}

#[test]
fn simplifying_finds_what_a_reader_would() {
    let experiment = Experiment::open("navigation", &[]).unwrap();
    for (given, simple) in [
        ("(inv (inv (Receive Goal)))", "(Receive Goal)"),
        ("(if>= Goal Goal (Send1_Y Goal) Rand)", "(Send1_Y Goal)"),
        ("(if>= (Send1_S Ag1) V1 Goal (Receive last))", "(Send1_S Goal)"),
        ("(if_dot Ag1 Goal (if_dot Goal Ag1 last Rand) last)", "last"),
        ("(if>= (->90 Ag2) (+ V1 V1) Goal (/2 (*2 V1)))", "(if>= Ag2 [2,0] Goal V1)"),
        ("(if_dot (Receive Goal) Rand Goal Goal)", "(if_dot (Receive Goal) Rand Goal Goal)"),
    ] {
        let text = design(&experiment, &format!("all: {given}")).simplified(experiment.spec()).text(experiment.spec());
        assert_eq!(text, format!("all: {simple}\n"));
    }
}

#[test]
fn simplifying_neither_switches_pibt_off_nor_on() {
    let fleet = Experiment::open("fleet", &[]).unwrap();
    let simple =
        |tree: &str| design(&fleet, &format!("all.priority: {tree}")).simplified(fleet.spec()).text(fleet.spec());
    assert!(simple("(pibt 0 (+ 1 1))").contains("all.priority: (pibt 0 2)"));
    assert!(!simple("(if< 0 1 (pibt Age 1) 0)").contains("all.priority: (pibt"));
}

#[test]
fn pruning_cuts_what_is_idle_and_keeps_what_is_needed() {
    let experiment = Experiment::open("navigation", &["test.episodes=900"]).unwrap();
    let padded = design(&experiment, "all: (Send2_S (if>= Ag1 [99,0] (inv Goal) (if>= Ahead V1 (*2 Ahead) Free)))");
    let pruned = experiment.prune(&padded, &control()).unwrap();
    assert_eq!(pruned.text(experiment.spec()), "all: (if>= Ahead V1 Ahead Free)\n");
    assert_eq!(scores(&experiment, &pruned)["fitness"], scores(&experiment, &padded)["fitness"]);
}

/// A simulator in which only commands happen.
struct Idle;

impl Simulation for Idle {
    fn reset(&mut self, _: u32) -> Result<()> {
        Ok(())
    }

    fn observe(&mut self, _: &mut Report) -> Result<()> {
        Ok(())
    }

    fn step(&mut self, _: &Orders) -> Result<bool> {
        Ok(false)
    }

    fn measure(&mut self) -> Result<Vec<(impl AsRef<str>, f64)>> {
        Ok(vec![("score", 0.0)])
    }
}

/// A team that takes both a number and a vector from its mailbox.
fn receiving_both_types() -> (Experiment, Design) {
    let role = Role::new(2).action("go", Action::Value(Content::Vector));
    let world = sim::maker(Declaration::new(3).role("walker", role).metric("score", Better::Max), || Idle);
    let experiment = Recipe::parse("idle", "world.commands = true").unwrap().in_world(world).build().unwrap();
    let team = design(&experiment, "all: (Send1 [2,3] (Send1 [4,5] (scale (Receive 7) (Receive [8,9]))))");
    (experiment, team)
}

/// Random and evolved designs of every world, each with its experiment.
fn cargo() -> Vec<(Experiment, Design)> {
    let designs = |name: &str| {
        let experiment =
            Experiment::open(name, &["search.population=12", "search.generations=3", "test.episodes=8"]).unwrap();
        let evolved = experiment.evolve().unwrap().best.design;
        [random_design(&experiment, 1), random_design(&experiment, 2), evolved]
            .map(|design| (experiment.clone(), design))
    };
    let fleet = Experiment::open("fleet", &["world.steps=8"]).unwrap();
    let shipped = fleet.design("evolved").unwrap();
    WORLDS.into_iter().chain(["wumpus"]).flat_map(designs).chain([(fleet, shipped), receiving_both_types()]).collect()
}

#[test]
fn exported_c_repeats_the_engines_turns() {
    let desk = Desk::new();
    let check = |code: &str| {
        let flags =
            ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-DEVOTEAM_SELF_TEST", "design.c", "-o", "design"];
        succeed(Command::new("cc").args(flags).current_dir(desk.write("design.c", code).path()));
        Command::new(desk.path().join("design")).output().unwrap().status.success()
    };
    for (experiment, design) in cargo() {
        assert!(check(&experiment.export(&design, Language::C, 120).unwrap()), "{}", design.text(experiment.spec()));
    }
    let greedy = desk.write("a.team", "all: (->90 Goal)").run("export navigation a.team --to c");
    assert!(check(&greedy) && !check(&greedy.replace("-a.x", "a.x")), "the self-test must be able to fail");
}

#[test]
fn exported_c_is_its_own_header() {
    let desk = Desk::new();
    desk.run("export navigation greedy world.radius=2 --to c --out robot.c");
    let main = "#define EVOTEAM_HEADER\n#include \"robot.c\"\n\
        static float up(float y) { return evoteam_step(evoteam_act(0, (Senses){{0, y}}, 0), EVOTEAM_RADIUS).y; }\n\
        int main(void) { return up(1.5f) != 0 || up(2.5f) != 1; }\n";
    succeed(Command::new("cc").args(["-Werror", "main.c", "robot.c"]).current_dir(desk.write("main.c", main).path()));
    succeed(&mut Command::new(desk.path().join("a.out")));
}

#[test]
fn exported_rust_repeats_the_engines_turns_and_needs_no_std() {
    let (desk, mut tests, mut modules) = (Desk::new(), 0, String::from("#![cfg_attr(not(test), no_std)]\n"));
    for (number, (experiment, design)) in cargo().into_iter().enumerate() {
        desk.write(&format!("design{number}.rs"), experiment.export(&design, Language::Rust, 40).unwrap());
        tests += usize::from(design.team.is_some()) + usize::from(design.strategy.is_some());
        modules += &format!("pub mod design{number};\n");
    }
    let rustc = |flags: &[&str]| {
        succeed(
            Command::new("rustc").args(["--edition=2021", "-Dwarnings", "all.rs"]).args(flags).current_dir(desk.path()),
        )
    };
    desk.write("all.rs", modules);
    rustc(&["--crate-type=lib", "--emit=metadata"]);
    rustc(&["--test"]);
    assert!(succeed(&mut Command::new(desk.path().join("all"))).contains(&format!(" {tests} passed")));
}

#[test]
fn exported_python_repeats_the_engines_turns() {
    let desk = Desk::new();
    let python = |arguments: &[&str]| succeed(Command::new("python3").args(arguments).current_dir(desk.path()));
    for (experiment, design) in cargo() {
        desk.write("design.py", experiment.export(&design, Language::Python, 120).unwrap());
        assert!(python(&["design.py"]).contains("passed"));
    }
    desk.run("export navigation greedy --to python --out robot.py");
    let moves =
        "[tuple(map(int, step(vec2(*v), 1))) for v in [(3, -3), (0.5, -2), (-1, 0), (0.7, 0.7)]], tidy(3e9), tidy(nan)";
    assert_eq!(
        python(&["-c", &format!("from robot import *; print({moves})")]),
        "[(1, 0), (0, -1), (-1, 0), (0, 0)] 1048576.0 0.0\n"
    );
}

#[test]
fn a_replay_shows_every_step_in_each_form() {
    let desk = Desk::new();
    desk.write("lane.txt", "0.a#\n");
    assert!(desk.run("replay navigation greedy --maps lane.txt").contains(" . 0 a##\nstep 1"));
    let trace = desk.json("replay navigation greedy --maps lane.txt");
    assert_eq!([&trace["frames"][2]["shapes"][0]["x"], &trace["metrics"]["steps"]], [2.0, 2.0]);

    desk.run("replay navigation greedy --maps lane.txt --gif lane.gif");
    let bytes = desk.bytes("lane.gif");
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let pictures: Vec<_> = options.read_info(&bytes[..]).unwrap().into_iter().map(Result::unwrap).collect();
    let is_blue = |picture: &gif::Frame, cell: usize| picture.buffer[4 * (52 * 420 + 52 + 105 * cell)] < 100;
    let cells = |picture| [0, 1, 2].map(|cell| is_blue(picture, cell));
    assert_eq!(
        [cells(&pictures[0]), cells(&pictures[pictures.len() - 1])],
        [[true, false, false], [false, false, true]]
    );
}

#[test]
fn discs_without_numbers_stay_where_they_are_between_frames() {
    let shapes = vec![Shape::new(Look::Agent, 0_u8, 0_u8), Shape::new(Look::Agent, 3_u8, 0_u8)];
    let trace = Trace { frames: vec![Frame { shapes, ..Frame::default() }; 2], ..Trace::default() };
    let bytes = evoteam::replay::gif(&trace).unwrap();
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let pictures: Vec<_> = options.read_info(&bytes[..]).unwrap().into_iter().map(Result::unwrap).collect();
    assert!(pictures.len() > 2 && pictures.iter().all(|picture| picture.buffer == pictures[0].buffer));
}
