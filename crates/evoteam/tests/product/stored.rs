//! What an earlier evoteam stored still opens. Never rewrite a sample: add one for each new version of a format.

use std::fs;
use std::path::Path;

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

#[test]
fn stored_runs_open_resume_and_score_as_they_did() {
    let desk = Desk::new();
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/product/samples"), desk.path());
    let names: Vec<String> =
        fs::read_dir(desk.path()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    assert!(names.len() >= 5);
    for name in names {
        let stored: serde_json::Value = serde_json::from_str(&desk.read(&format!("{name}/result.json"))).unwrap();
        let (history, folder) =
            (desk.read(&format!("{name}/history.csv")), desk.path().join(&name).display().to_string());
        let experiment = evoteam::Experiment::open(&folder, &[]).unwrap();
        for (metric, score) in crate::scores(&experiment, &experiment.design(&folder).unwrap()) {
            assert_eq!(stored["test"][&metric], score.mean, "{name}: {metric}");
        }
        desk.run(&format!("report {name}"));
        assert_eq!(desk.json(&format!("resume {name} search.generations=3"))["generations"], 3);
        assert!(desk.read(&format!("{name}/history.csv")).starts_with(&history), "{name}");
    }
}
