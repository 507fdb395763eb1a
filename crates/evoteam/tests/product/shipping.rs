//! Simplified and exported designs do what the engine does.

use std::process::{Command, Output};

use evoteam::core::luck;
use evoteam::core::sim::{self, Action, Better, Content, Declaration, Orders, Report, Role, Simulation};
use evoteam::core::trace::{Frame, Look, Shape, Trace};
use evoteam::export::Language;
use evoteam::{Design, Experiment, Recipe, Result};

use crate::{Desk, assert_fails, control, design, scores, succeed};

const WORLDS: [&str; 5] = ["navigation", "tiles", "negotiation", "pursuit", "pursuit-joint"];

/// A random design whose trees have been crossed with themselves, so that they repeat parts as evolved ones do.
fn random_design(experiment: &Experiment, number: u64) -> Design {
    let (spec, rng) = (experiment.spec(), &mut luck::rng(1, experiment.name(), [number, 0]));
    let settings = "[trees]\nmax_nodes = 150\nfirst_depth = 4\nconstants = 0.1\nvary_all = true\ncrossover = 2.0";
    let team = crate::breeder(spec, settings).map(|breeder| {
        let founder = breeder.random(if number.is_multiple_of(2) { spec.agents.min(4) } else { 1 }, rng);
        (0..12).fold(founder, |team, _| breeder.child(&team, |_| &team, rng))
    });
    Design::new(
        team.unwrap_or_default(),
        crate::strategy_space(spec).map(|space| space.random(rng)).unwrap_or_default(),
    )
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
        let text =
            design(&experiment, &format!("all: {given}")).simplified(experiment.spec()).prefix_text(experiment.spec());
        assert_eq!(text, format!("all: {simple}\n"));
    }
}

#[test]
fn simplifying_neither_switches_pibt_off_nor_on() {
    let fleet = Experiment::open("fleet", &[]).unwrap();
    let simple = |tree: &str| {
        design(&fleet, &format!("all.priority: {tree}")).simplified(fleet.spec()).prefix_text(fleet.spec())
    };
    assert!(simple("(pibt 0 (+ 1 1))").contains("all.priority: (pibt 0 2)"));
    assert!(!simple("(if< 0 1 (pibt Age 1) 0)").contains("all.priority: (pibt"));
}

#[test]
fn pruning_cuts_what_is_idle_and_keeps_what_is_needed() {
    let experiment = Experiment::open("navigation", &["test.episodes=900"]).unwrap();
    let padded = design(&experiment, "all: (Send2_S (if>= Ag1 [99,0] (inv Goal) (if>= Ahead V1 (*2 Ahead) Free)))");
    let pruned = experiment.prune(&padded, &control()).unwrap();
    assert_eq!(pruned.text(experiment.spec()), "all = Ahead if length(Ahead) >= length(V1) else Free\n");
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

/// An experiment of this many steps in which one role idles, and a design for it.
pub fn idling(steps: u32, role: Role, text: &str) -> (Experiment, Design) {
    let world = sim::maker(Declaration::new(steps).role("walker", role).metric("score", Better::Max), || Idle);
    let experiment = Recipe::parse("idle", "world.commands = true").unwrap().in_world(world).build().unwrap();
    let design = design(&experiment, text);
    (experiment, design)
}

/// Designs with what evolved ones seldom have.
fn odd_designs() -> [(Experiment, Design); 3] {
    let walkers = |content| Role::new(2).action("go", Action::Value(content));
    [
        idling(3, walkers(Content::Vector), "all: (Send1 [2,3] (Send1 [4,5] (scale (Receive 7) (Receive [8,9]))))"),
        idling(3, walkers(Content::Number), "all: 1"),
        idling(3, walkers(Content::Number), "all: (* (Receive 1) (* 1e30 1e30))"),
    ]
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
    WORLDS.into_iter().chain(["wumpus"]).flat_map(designs).chain([(fleet, shipped)]).chain(odd_designs()).collect()
}

/// The C and C++ compilers that are installed, each with its language. `cc` must be.
pub fn compilers() -> Vec<[&'static str; 3]> {
    let [c, cpp] = [["-xc", "-std=c99"], ["-xc++", "-std=c++11"]];
    let all = [("cc", c), ("clang", c), ("c++", cpp), ("clang++", cpp)];
    let is_installed = |name: &str| name == "cc" || Command::new(name).arg("--version").output().is_ok();
    all.into_iter()
        .filter(|it| is_installed(it.0))
        .map(|(name, [language, standard])| [name, language, standard])
        .collect()
}

/// Compiles some files without a warning, and gives the command that runs them.
pub fn compile(desk: &Desk, compiler: [&str; 3], arguments: &[&str]) -> Command {
    let strict = ["-pedantic", "-Wall", "-Wextra", "-Werror"];
    succeed(Command::new(compiler[0]).args(&compiler[1..]).args(strict).args(arguments).current_dir(desk.path()));
    Command::new(desk.path().join("a.out"))
}

fn self_test_of_c(desk: &Desk, compiler: [&str; 3], code: &str) -> Output {
    desk.write("design.c", code);
    compile(desk, compiler, &["-fsyntax-only", "design.c"]);
    compile(desk, compiler, &["-DEVOTEAM_SELF_TEST", "design.c"]).output().unwrap()
}

#[test]
fn exported_c_repeats_the_engines_turns() {
    let (desk, compilers) = (Desk::new(), compilers());
    let passes = |compiler, code: &str| self_test_of_c(&desk, compiler, code).status.success();
    for (experiment, design) in cargo() {
        let code = experiment.export(&design, Language::C, 120).unwrap();
        for &compiler in &compilers {
            assert!(passes(compiler, &code), "{compiler:?}: {}", design.text(experiment.spec()));
        }
    }
    let greedy = desk.write("a.team", "all: (->90 Goal)").run("export navigation a.team --to c");
    let broken = greedy.replace("-a.x", "a.x");
    assert!(passes(compilers[0], &greedy) && !passes(compilers[0], &broken), "the self-test must be able to fail");
}

#[test]
fn exported_c_rounds_each_operation_whatever_the_flags() {
    let (experiment, team) = idling(
        1,
        Role::new(1)
            .sensor("a", Content::Vector)
            .sensor("b", Content::Number)
            .action("go", Action::Value(Content::Number)),
        "all: (+ (dot a a) (- (* b b) (* (x a) (y a))))",
    );
    // A fused multiply-add changes the last bit for about half of these.
    let inputs = (1..200_u8).map(|number| [3.0, 7.0, 11.0].map(|divisor| f32::from(number) / divisor));
    let rows: String = inputs
        .map(|[x, y, b]| format!("{{{x:?}f, {y:?}f, {b:?}f, {:?}f}},", (x * x + y * y) + (b * b - x * y)))
        .collect();
    let main = format!(
        "#include \"design.c\"
        volatile float rows[][4] = {{{rows}}};
        int main(void) {{
            for (int row = 0; row < 199; row++) {{
                Senses senses = {{{{rows[row][0], rows[row][1]}}, rows[row][2]}};
                if (evoteam_act(0, senses, 0) != rows[row][3]) return 1;
            }}
            return 0;
        }}\n"
    );
    let desk = Desk::new();
    desk.write("design.c", experiment.export(&team, Language::C, 0).unwrap()).write("main.c", main);
    // Other processors fuse without being asked.
    let target = if cfg!(target_arch = "x86_64") { "-march=native" } else { "-O2" };
    for compiler in compilers() {
        succeed(&mut compile(&desk, compiler, &["-O2", target, "-ffp-contract=fast", "main.c"]));
    }
    let careless = Command::new("cc").args(["-ffast-math", "-c", "design.c"]).current_dir(desk.path()).output();
    assert_fails(careless.unwrap(), 1, &["change the results"]);
}

#[test]
fn exported_c_serves_cpp_and_may_be_included_twice() {
    let role = Role::new(1).sensor("new", Content::Number).action("go", Action::Value(Content::Number));
    let (desk, (experiment, team)) = (Desk::new(), idling(1, role, "all: (+ new 1)"));
    desk.write("robot.c", experiment.export(&team, Language::C, 0).unwrap()).write(
        "main.c",
        "#define EVOTEAM_HEADER\n#include \"robot.c\"\n#include \"robot.c\"\n\
         int main(void) { Senses senses; senses.new_ = 2; return evoteam_act(0, senses, 0) != 3; }\n",
    );
    succeed(Command::new("cc").args(["-c", "robot.c"]).current_dir(desk.path()));
    for compiler in compilers() {
        succeed(&mut compile(&desk, compiler, &["main.c", "-xnone", "robot.o"]));
    }
    assert!(experiment.export(&team, Language::Python, 0).unwrap().contains("    new: float"));
}

#[test]
fn back_is_the_turns_path_turned_round_as_its_comment_says() {
    let experiment = Experiment::open("navigation", &["world.walls=true"]).unwrap();
    let design = design(&experiment, "all: (+ Path (+ Path Back))");
    let code = experiment.export(&design, Language::C, 0).unwrap();
    assert!(code.contains("This turn's `Path` turned round, or (0, 0)"), "{code}");

    let traces = experiment
        .test_episodes()
        .into_iter()
        .map(|it| experiment.world().trace(&design, it, &Default::default()).unwrap());
    let turns = traces.take(6).flat_map(|trace| trace.frames).flat_map(|frame| frame.turns);
    let ways = turns.map(|turn| [0, 1].map(|sensor| turn.senses[sensor].1).map(|way| [way.x, way.y]));
    let with_both: Vec<_> = ways.filter(|ways| !ways.contains(&[0.0; 2])).collect();
    assert!(with_both.len() > 50 && with_both.iter().all(|[path, back]| path.map(|part| -part) == *back));
}

/// Runs the self-test of a design in each language.
pub fn self_tests(experiment: &Experiment, design: &Design, turns: usize) -> [Output; 3] {
    let (desk, code) = (Desk::new(), |language| experiment.export(design, language, turns).unwrap());
    desk.write("design.rs", code(Language::Rust)).write("design.py", code(Language::Python));
    succeed(Command::new("rustc").args(["--edition=2021", "--test", "design.rs"]).current_dir(desk.path()));
    [
        self_test_of_c(&desk, compilers()[0], &code(Language::C)),
        Command::new(desk.path().join("design")).output().unwrap(),
        Command::new("python3").arg(desk.path().join("design.py")).output().unwrap(),
    ]
}

#[test]
fn a_self_test_without_turns_fails() {
    let experiment = Experiment::open("pursuit-joint", &[]).unwrap();
    let design = design(&experiment, "all: HeardPrey\nstrategy:\nsend prey to all pursuers");
    for output in self_tests(&experiment, &design, 0) {
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(!output.status.success() && said.contains("no turn was recorded"), "{said}");
    }
    let desk = Desk::new();
    desk.write("design.py", experiment.export(&design, Language::Python, 4).unwrap());
    let optimised = Command::new("python3").args(["-O", "design.py"]).current_dir(desk.path()).output();
    assert_fails(optimised.unwrap(), 1, &["skips assertions"]);
}

#[test]
fn an_export_tells_all_of_a_larger_team_and_knows_the_step_limit() {
    let experiment = Experiment::open("pursuit-joint", &["world.steps=37"]).unwrap();
    let text = "all: (+ PreyAge PlaceAge)\nstrategy:\nsend prey to all pursuers\nsend place to the 3 nearest pursuers";
    let (desk, design) = (Desk::new(), design(&experiment, text));
    assert!(self_tests(&experiment, &design, 4).iter().all(|output| output.status.success()));
    for (name, language) in [("robot.c", Language::C), ("robot.rs", Language::Rust), ("robot.py", Language::Python)] {
        desk.write(name, experiment.export(&design, language, 0).unwrap());
    }

    let c = "#include <stdio.h>\n#include \"robot.c\"\n\
        static int told(Fact fact) { int most = evoteam_recipients(fact, ROLE_PURSUER, 1, 0); return most < 99 ? most : 99; }\n\
        int main(void) { printf(\"%d %d %.1f\\n\", told(FACT_PREY), told(FACT_PLACE), EVOTEAM_STEP_LIMIT); }\n";
    let rust = "mod robot;\nuse robot::*;\nfn main() {\n\
        let told = |fact| (0..99).take(recipients(fact, Role::PURSUER, 1, 0).unwrap()).count();\n\
        println!(\"{} {} {STEP_LIMIT:?}\", told(Fact::PREY), told(Fact::PLACE)) }";
    let python = "from robot import *\n\
        print(*(len(range(99)[:recipients(fact, Role.PURSUER, 1, 0)]) for fact in Fact), STEP_LIMIT)";
    desk.write("main.c", c).write("main.rs", rust);
    succeed(Command::new("rustc").args(["--edition=2021", "main.rs"]).current_dir(desk.path()));
    let printed = [
        succeed(&mut compile(&desk, compilers()[0], &["main.c"])),
        succeed(&mut Command::new(desk.path().join("main"))),
        succeed(Command::new("python3").args(["-c", python]).current_dir(desk.path())),
    ];
    assert_eq!(printed, ["99 3 37.0\n"; 3]);

    let role = Role::new(2).fact("flag", Content::Number).action("go", Action::Value(Content::Number));
    let (experiment, team) = idling(23, role, "all: age_flag");
    let code = experiment.export(&team, Language::Python, 1).unwrap();
    assert!(code.contains("STEP_LIMIT = 23.0") && code.contains("Senses(23.0)"), "{code}");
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
        tests += usize::from(experiment.spec().has_programs()) + usize::from(experiment.spec().has_facts());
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
