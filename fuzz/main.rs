//! Hands each input to the reader that `FUZZ_TARGET` names, and uses whatever is accepted. An error is fine; a panic is not.
#![no_main]

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use evoteam::core::Source;
use evoteam::export::Language;
use evoteam::run::Folder;
use evoteam::{Control, Design, Experiment, Recipe, Result, Run};

const CHILD: &str = r#"
test.episodes = 2
[world]
name = "process"
steps = 3
timeout = 0.02
retries = 0
command = ["sh", "-c", "cat input; exec cat > /dev/null"]
metrics = { total = "max" }
roles.teller = { facts = { note = "any", place = "vector" }, states = ["busy"] }
roles.walker = { sensors = { way = "vector" }, actions = { move = "vector", gear = ["low", "high"] } }
"#;

static CONTROL: LazyLock<Control> = LazyLock::new(|| Control::new(1, Default::default()).unwrap());

static WORLDS: LazyLock<Vec<Experiment>> = LazyLock::new(|| {
    let open = |name| Experiment::open(name, &["world.steps=8", "test.episodes=2"]).unwrap();
    ["navigation", "negotiation", "pursuit-joint", "wumpus"].map(open).into()
});

/// A simulator that is never started, so its teams are only read, rewritten, printed and exported.
const WITH_SETS: &str = r#"
[world]
name = "process"
command = ["false"]
metrics = { total = "max" }
[world.roles.walker]
sensors = { way = "vector", load = "number" }
sets = { marks = { most = 3, at = "vector", size = "number" }, peers = { most = 2, at = "vector" } }
memory = { seen = "vector" }
actions = { move = "vector", pick = { most = 4, at = "vector" } }
"#;

static SIMULATOR: LazyLock<Experiment> = LazyLock::new(|| Recipe::parse("sets", WITH_SETS).unwrap().build().unwrap());

/// A finished run, and its checkpoint.
static RUN: LazyLock<(Experiment, Vec<u8>)> = LazyLock::new(|| {
    let settings = ["search.population=3", "search.generations=2", "search.episodes_each=2", "test.episodes=2"];
    let experiment = Experiment::open("pursuit-joint", &settings).unwrap();
    Run::in_folder(&experiment, Folder::open(Path::new("run")).unwrap()).unwrap().finish(&CONTROL, &|_| {}).unwrap();
    (experiment, fs::read("run/checkpoint.bin").unwrap())
});

fn try_design(experiment: &Experiment, source: &Source) -> Result<()> {
    let (spec, episode) = (experiment.spec(), &experiment.test_episodes()[..1]);
    let design = Design::parse(source, spec)?;
    assert!(Design::parse(&Source::new("again", &design.text(spec)), spec).unwrap() == design);
    let [given, simple] =
        [design.clone(), design.simplified(spec)].map(|it| experiment.evaluate(&it, episode, &CONTROL));
    assert_eq!(given?.metrics, simple?.metrics);
    experiment.export(&design, Language::C, 0).map(drop)
}

fn try_infix(source: &Source) -> Result<()> {
    let spec = SIMULATOR.spec();
    let design = Design::parse(source, spec)?;
    for design in [design.simplified(spec), design] {
        for text in [design.text(spec), design.prefix_text(spec)] {
            assert!(Design::parse(&Source::new("again", &text), spec).unwrap() == design, "{text}");
        }
        assert!(design.team().trees().all(|tree| tree.collected(3, &spec.vocabulary).len() <= tree.len()));
        SIMULATOR.export(&design, Language::C, 0)?;
    }
    Ok(())
}

fn try_baseline(experiment: Result<Experiment>) -> Result<()> {
    let experiment = experiment?;
    let design = &experiment.spec().baselines.last().expect("each world has one").design;
    experiment.evaluate(design, &experiment.test_episodes()[..1], &CONTROL).map(drop)
}

/// The input is a list of changes to a real checkpoint. The sum is made to fit, or nothing would get past it.
fn try_checkpoint(changes: &[u8]) -> Result<()> {
    let (experiment, mut bytes) = (&RUN.0, RUN.1.clone());
    let body = bytes.iter().position(|&byte| byte == b'\n').unwrap() + 5;
    for &[high, low, byte] in changes.as_chunks().0 {
        let place = usize::from(u16::from_be_bytes([high, low])) % bytes.len();
        bytes[place] = byte;
    }
    let sum = crc32fast::hash(&bytes[body..]).to_le_bytes();
    bytes[body - 4..body].copy_from_slice(&sum);
    fs::write("run/checkpoint.bin", bytes).unwrap();
    Run::in_folder(experiment, Folder::open(Path::new("run"))?).map(drop)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    fs::write("input", bytes).unwrap();
    fs::write("a.map", "type octile\nheight 2\nwidth 3\nmap\n...\n.@.\n").unwrap();
    let source = Source::read(Path::new("input")).unwrap();
    let on_map = |name, agents| {
        try_baseline(Experiment::open(name, &["world.maps=input", "world.steps=4", "test.episodes=2", agents]))
    };
    match std::env::var("FUZZ_TARGET").unwrap().as_str() {
        "team" => WORLDS[..3].iter().for_each(|world| _ = try_design(world, &source)),
        "infix" => _ = try_infix(&source),
        "strategy" => _ = try_design(&WORLDS[3], &source),
        "map" => {
            _ = on_map("navigation", "world.agents=1");
            ["navigation", "tiles", "pursuit"].into_iter().for_each(|name| _ = on_map(name, "world.agents=0"));
        }
        "fleet" => _ = on_map("fleet", "world.agents=2"),
        "goal" => {
            _ = try_baseline(Experiment::open(
                "tiles",
                &["world.steps=1", "test.episodes=2", &format!("goal={}", source.text())],
            ))
        }
        "experiment" => _ = Recipe::read(Path::new("input")).and_then(|recipe| recipe.build()).map(|it| it.toml()),
        "child" => _ = try_baseline(Recipe::parse("child", CHILD).and_then(|recipe| recipe.build())),
        "checkpoint" => _ = try_checkpoint(bytes),
        other => panic!("there is no target {other}"),
    }
});
