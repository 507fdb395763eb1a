//! What an earlier evoteam stored still opens. Never rewrite a sample: add one for each new version of a format.

use std::fs;
use std::path::{Path, PathBuf};

use evoteam::core::Source;
use evoteam::core::program::{Op, Primitive, Semantics, SymbolTable, Team, Type, Vocabulary, library};

use crate::Desk;

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

fn samples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/product/samples")
}

/// The history that the evoteam that made a sample wrote when it went on with it.
fn recorded(name: &str) -> String {
    fs::read_to_string(samples().join(format!("continued/{name}.csv"))).unwrap()
}

#[test]
fn stored_runs_open_score_and_go_on_as_they_did() {
    let desk = Desk::new();
    copy(&samples().join("runs"), desk.path());
    let names: Vec<String> =
        fs::read_dir(desk.path()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    assert!(names.len() >= 7);
    for name in names {
        let stored: serde_json::Value = serde_json::from_str(&desk.read(&format!("{name}/result.json"))).unwrap();
        let folder = desk.path().join(&name).display().to_string();
        let experiment = evoteam::Experiment::open(&folder, &[]).unwrap();
        for (metric, score) in crate::scores(&experiment, &experiment.design(&folder).unwrap()) {
            assert_eq!(stored["test"][&metric], score.mean, "{name}: {metric}");
        }
        desk.run(&format!("report {name}"));
        // The second step reads the checkpoint that the first has upgraded.
        desk.run(&format!("resume {name} search.generations=5"));
        desk.run(&format!("resume {name} search.generations=8"));
        assert_eq!(desk.read(&format!("{name}/history.csv")), recorded(&name), "{name}");
    }
}

#[test]
fn a_stored_comparison_takes_more_seeds_under_the_rules_that_it_began_with() {
    let desk = Desk::new();
    copy(&samples().join("comparison-1"), &desk.path().join("old"));
    let line = "compare wumpus normalize=true search.generations=3 test.episodes=8 validation.episodes=64 --out old";
    let first = desk.read("old/1-wumpus/seed-1/result.json");
    desk.refuses(&format!("{line} goal=time"), &["`goal` differs"]);
    desk.run(&format!("{line} goal=energy --seeds 2"));
    assert_eq!(desk.read("old/1-wumpus/seed-1/result.json"), first);
    assert_eq!(desk.read("old/1-wumpus/seed-2/history.csv"), recorded("comparison-1"));
}

#[test]
fn a_stored_tree_keeps_its_meaning_when_the_vocabulary_gains_a_primitive() {
    let old = Vocabulary::steering();
    let mut new = Vocabulary::new(old.outputs().to_vec());
    new.add(Primitive::new("twice", &[Type::Vector], Type::Vector, Semantics::Apply(Op::Double)));
    library::vector_functions().into_iter().rev().for_each(|function| new.add(function));
    let parse = |text, vocabulary| Team::parse(&Source::new("", text), vocabulary, 1).unwrap().programs[0][0].clone();
    let text = "all: (if_dot V1 [1,2] (inv V1) (*2 V1))";
    assert_ne!(parse(text, &old), parse(text, &new));
    assert_eq!(SymbolTable::new(old.primitives()).translator(&new)(&parse(text, &old)).unwrap(), parse(text, &new));
    let lacking = SymbolTable::new(new.primitives()).translator(&old)(&parse("all: (twice V1)", &new));
    assert!(lacking.unwrap_err().to_string().contains("`twice`"));
}
