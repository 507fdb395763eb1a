//! Makes worlds, maps and teams for the tests and the benchmark of the grid worlds.

use evoteam_core::RunOptions;
use evoteam_core::lanes::SimdLevel;
use evoteam_core::program::{Team, Type, Vocabulary};
use evoteam_core::settings::Document;
use evoteam_core::{Episode, Result, Source, World, luck::Rng};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

/// A world, from an experiment's TOML and the files beside it.
pub fn build(world: &str, toml: &str, files: &[(&str, &str)]) -> Result<Box<dyn World>> {
    read(world, toml, files).map(|(world, _)| world)
}

/// A world, with the document that it was read from.
pub fn read(world: &str, toml: &str, files: &[(&str, &str)]) -> Result<(Box<dyn World>, Document)> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let mut document = Document::parse(Source::new("test.toml", toml), folder.path())?;
    let world = (evoteam_worlds::WORLDS.iter().find(|kind| kind.name == world).unwrap().build)(&mut document)?;
    document.finish().map(|()| (world, document))
}

/// A world on these maps. `toml` ends inside the `[world]` table.
pub fn on_maps(world: &str, toml: &str, maps: &str) -> Result<Box<dyn World>> {
    build(world, &format!("{toml}\nmaps = 'maps.txt'"), &[("maps.txt", maps)])
}

pub fn vocabulary(world: &dyn World) -> &Vocabulary {
    &world.spec().vocabulary
}

pub fn team(world: &dyn World, text: &str) -> Result<Team> {
    Team::parse(&Source::new("test.team", text), vocabulary(world), world.spec().agents)
}

/// Goes through the training maps in turn. Episode number e has seed 1 + e.
pub fn episodes(world: &dyn World, count: u32) -> Vec<Episode> {
    (0..count).map(|e| Episode { map: e % world.spec().training_maps.end, layout: 1 + e, seed: 1 + e }).collect()
}

pub fn options() -> RunOptions {
    RunOptions { level: SimdLevel::from_env().unwrap(), costly_metrics: true, record: false }
}

/// A map with these signs in random cells, and walls in about this share of the rest. A prey has room on all sides.
pub fn random_map(rng: &mut Rng, (width, height): (usize, usize), signs: &str, walls: f64) -> String {
    loop {
        let mut cells: Vec<u8> = signs.into();
        cells.resize_with(width * height, || if rng.random_bool(walls) { b'#' } else { b'.' });
        cells.shuffle(rng);
        let has_room = |at: usize| {
            (1..width - 1).contains(&(at % width))
                && (1..height - 1).contains(&(at / width))
                && [at - 1, at + 1, at - width, at + width].iter().all(|&next| cells[next] != b'#')
        };
        if cells.iter().position(|&sign| sign == b'P').is_none_or(has_room) {
            return cells.chunks(width).map(|row| format!("{}\n", str::from_utf8(row).unwrap())).collect();
        }
    }
}

/// Numbers that overflow, vanish or round.
const NUMBERS: &str = "0 1 -1 0.5 1.5 -2 0.1 -0.70710677 3e-7 -2e-6 1048576 -3e6 1e-40 2e19 -3e38";

/// Feedback that drives values to the ends of their range. `@` is a random tree.
const LOOPS: &[&str] = &[
    "(+ (*2 (*2 last)) @)",
    "(+ (*2 (->90 last)) @)",
    "(if_dot last @ (/2 (/2 last)) @)",
    "(if_dot last last (- (*2 (*2 last)) (+ last [3e38,0])) @)",
    "(- (+ last [3e38,9]) (*2 @))",
];

/// The text of a nasty team. Its random trees are set in one of `shapes` or in a feedback loop.
pub fn random_team(rng: &mut Rng, world: &dyn World, depth: usize, shapes: &[&str]) -> String {
    let own_share = *[0.0, 0.8].choose(rng).unwrap();
    let own: Vec<_> = (0..world.spec().agents).filter(|_| rng.random_bool(own_share)).collect();
    let labels = ["all".to_owned()].into_iter().chain(own.iter().map(|agent| format!("Agent{agent}")));
    let team_shape = *if rng.random_bool(0.3) { LOOPS } else { shapes }.choose(rng).unwrap();
    let mut text = String::new();
    for label in labels {
        let mut program = if rng.random_bool(0.7) { team_shape } else { "@" }.to_owned();
        while program.contains('@') {
            program = program.replacen('@', &grow(rng, vocabulary(world), depth, depth == 0), 1);
        }
        text += &format!("{label}: {program}\n");
    }
    text
}

/// The text of a random tree in the chapter's language, which has vectors alone.
pub fn grow(rng: &mut Rng, vocabulary: &Vocabulary, depth: usize, leaf: bool) -> String {
    if leaf && rng.random_bool(0.2) {
        let numbers: Vec<_> = NUMBERS.split(' ').collect();
        return format!("[{},{}]", numbers.choose(rng).unwrap(), numbers.choose(rng).unwrap());
    }
    // Pure functions get a fixed share, or the messages of a large team would crowd them out.
    let pure = !leaf && rng.random_bool(0.4);
    let fitting = vocabulary.primitives().iter().filter(|p| !p.name.is_empty() && p.takes.is_empty() == leaf);
    let fitting = fitting.filter(|p| p.gives == Type::Vector && !p.takes.contains(&Type::Number) && p.name != "unit");
    let fitting: Vec<_> = fitting.filter(|p| !(pure && p.communicates())).collect();
    let primitive = fitting.choose(rng).unwrap();
    let mut text = format!("({}", primitive.name);
    if primitive.parameter.is_some() {
        text += &format!(" {}", f64::from(rng.random_range(0..=10)) / 10.0);
    }
    for _ in &primitive.takes {
        let leaf = depth == 1 || rng.random_bool(0.5);
        text += &format!(" {}", grow(rng, vocabulary, depth - 1, leaf));
    }
    text + ")"
}
