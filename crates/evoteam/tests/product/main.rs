//! The whole product, through the command line and the Rust API.

mod bad_input;
mod comparing;
mod explaining;
mod fixed_parts;
mod fleets;
mod goals;
mod honesty;
mod keeping;
mod ladder;
mod language;
mod learning;
mod limits;
mod own_worlds;
mod running;
mod shipping;
mod stored;
mod walkers;

use std::path::Path;
use std::process::{Command, Output};

use evoteam::core::settings::Document;
use evoteam::core::{Scope, Source, Spec};
use evoteam::search::Problem;
use evoteam::search::strategy::variation::StrategySpace;
use evoteam::search::trees::Breeder;
use evoteam::{Control, Design, Experiment, Scores};
use serde_json::Value;
use tempfile::TempDir;

/// A folder in which commands run.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path().join(name), contents).unwrap();
        self
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path().join(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    /// Spaces separate the words of `line`. A word with `=` in it is a setting, unless it follows `--vary`.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_evoteam"));
        let mut previous = "";
        for word in line.split_whitespace() {
            command.args((word.contains('=') && previous != "--vary").then_some("--set")).arg(word);
            previous = word;
        }
        command.current_dir(self.path());
        command
    }

    #[track_caller]
    fn run(&self, line: &str) -> String {
        succeed(&mut self.command(line))
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    #[track_caller]
    fn refuses(&self, line: &str, words: &[&str]) {
        assert_fails(self.command(line).output().unwrap(), 2, words);
    }
}

#[track_caller]
fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{command:?} failed:\n{out}\n{err}");
    out
}

#[track_caller]
fn assert_fails(output: Output, status: i32, words: &[&str]) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(status), "{message}");
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not all in:\n{message}");
}

fn control() -> Control {
    Control::new(1, Default::default()).unwrap()
}

fn design(experiment: &Experiment, text: &str) -> Design {
    Design::parse(&Source::new("test", text), experiment.spec()).unwrap()
}

fn scores(experiment: &Experiment, design: &Design) -> Scores {
    experiment.evaluate(design, &experiment.test_episodes(), &control()).unwrap().scores
}

/// What makes teams in which every tree varies, under these settings.
fn breeder(spec: &Spec, settings: &str) -> Option<Breeder> {
    let mut document = Document::parse(Source::new("", settings), Path::new("")).unwrap();
    spec.has_programs()
        .then(|| Breeder::read(&mut document, &spec.vocabulary, &Scope::everything(spec).trees, None).unwrap())
}

fn strategy_space(spec: &Spec) -> Option<StrategySpace> {
    StrategySpace::new(&Problem::new(spec.clone().into(), 1))
}
