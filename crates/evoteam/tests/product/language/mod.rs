//! The language in a simulator: its values against a plain reference, its two notations, its rewrites and its exports.

mod exports;
mod notation;
mod reference;
mod trial;

use evoteam::core::lanes::SimdLevel;
use evoteam::core::{Job, RunOptions};
use evoteam::{Design, Experiment};

use crate::{Desk, control, design};
use reference::{Agent, Expression, TREES};
use trial::{AGENTS, Log, STEPS, experiment, observation, random_trees, team_text};

/// Empties the log of some episodes, and checks that each action in it is what the reference makes of these trees.
#[track_caller]
fn assert_agrees(log: &Log, episodes: usize, trees: &[String]) {
    let expressions: Vec<Expression> = trees.iter().map(|tree| Expression::parse(tree)).collect();
    let log = std::mem::take(&mut *log.lock().unwrap());
    assert_eq!(log.len(), episodes * AGENTS * STEPS as usize);
    let mut reference = Agent::default();
    for ((seed, agent, step), actions) in log {
        if step == 0 {
            reference = Agent::default();
        }
        let seen = observation(seed, agent, step);
        assert_eq!(actions, reference.decide(&expressions, &seen), "step {step} of\n{}{seen:?}", team_text(trees));
    }
}

#[track_caller]
fn assert_runs_as(experiment: &Experiment, log: &Log, design: &Design, level: SimdLevel, trees: &[String]) {
    let jobs = Job::for_each([design.clone()], experiment.test_episodes());
    let options = RunOptions { level, costly_metrics: true, record: false };
    experiment.world().run(&jobs, options, &Default::default()).unwrap();
    assert_agrees(log, experiment.test_episodes().len(), trees);
}

/// A design in which the trees that this text leaves out are constant.
fn partial(experiment: &Experiment, text: &str) -> Design {
    let missing = TREES.iter().filter(|(name, _)| !text.contains(&format!("all.{name}")));
    design(experiment, &missing.fold(text.to_owned(), |text, (name, _)| format!("{text}\nall.{name} = 0")))
}

#[test]
fn random_programs_act_as_the_reference_does_at_every_simd_level_and_in_traces() {
    let (experiment, log) = experiment();
    for number in 0..300 {
        let trees = random_trees(number);
        let design = design(&experiment, &team_text(&trees));
        SimdLevel::available().into_iter().for_each(|level| assert_runs_as(&experiment, &log, &design, level, &trees));
        let episode = experiment.test_episodes()[number as usize % 12];
        experiment.world().trace(&design, episode, &Default::default()).unwrap();
        assert_agrees(&log, 1, &trees);
    }
}

#[test]
fn simplifying_keeps_every_action() {
    let (experiment, log) = experiment();
    let mut sizes = [0, 0];
    let mut leaves_its_loop = random_trees(0);
    leaves_its_loop[1] = "(sum@marks (if< (sum@marks (* outer.marks.w marks.w)) 0 marks.w marks.w))".to_owned();
    for trees in (1000..1300).map(random_trees).chain([leaves_its_loop]) {
        let given = design(&experiment, &team_text(&trees));
        let simple = given.simplified(experiment.spec());
        assert_runs_as(&experiment, &log, &simple, SimdLevel::available()[0], &trees);
        sizes = [sizes[0] + given.nodes(), sizes[1] + simple.nodes()];
    }
    assert!(sizes[1] < sizes[0], "{sizes:?}");
}

#[test]
fn algebra_collects_like_terms_and_rounds() {
    let (experiment, _) = experiment();
    let vocabulary = &experiment.spec().vocabulary;
    for (given, collected) in [
        (": (+ (- (- (- a (/2 b)) V1) a) (+ (- (*2 a) (- b a)) a))", "4*a - 1.5*b - V1"),
        ("= a + b - a", "b"),
        ("= 1.5810001*a + p*(3*b)/3", "1.58*a + p*b"),
        ("= sum(it.at + a - it.at/2 - a for it in marks)", "sum(m2.at/2 for m2 in marks)"),
    ] {
        let design = partial(&experiment, &format!("all.go {given}"));
        assert_eq!(design.team().programs[0][0].collected(3, vocabulary).text(0, vocabulary), collected);
    }
}

#[test]
fn algebra_keeps_values_close_and_adds_no_node() {
    let (experiment, _) = experiment();
    let vocabulary = &experiment.spec().vocabulary;
    let (mut changed, mut far) = (0, 0);
    for number in 0..600 {
        let design = design(&experiment, &team_text(&random_trees(number)));
        for (index, tree) in design.team().trees().enumerate().filter(|it| TREES[it.0].0 != "pick") {
            let collected = tree.collected(8, vocabulary);
            assert!(collected.len() <= tree.len());
            let seen = observation(2 * number as u32, 0, 0);
            let [before, after] = [tree, &collected]
                .map(|tree| Agent::default().value(index, &Expression::parse(&tree.prefix_text(0, vocabulary)), &seen));
            let is_close = |axis: usize| (before[axis] - after[axis]).abs() <= 1e-3 * (1.0 + before[axis].abs());
            changed += usize::from(collected != *tree);
            far += usize::from(before.iter().all(|it| it.abs() < 1e9) && !(is_close(0) && is_close(1)));
        }
    }
    // Rounding can tip a test, or leave a divisor that should be 0.
    assert!(changed > 500 && far * 100 < changed, "{far} of {changed} changed trees are far off");
}

#[test]
fn explain_covers_a_design_with_reducers_and_memory() {
    let (experiment, _) = experiment();
    let text = "all.go = sum(it.at if it.w > 0 else m for it in marks) if step < 9 else b\nall.next.m = m + a";
    let explanation =
        experiment.explain(&partial(&experiment, text), &experiment.test_episodes(), &control()).unwrap().to_string();
    let line =
        |title: &str| explanation.lines().find(|line| line.contains(title)).unwrap_or_else(|| panic!("{explanation}"));
    assert!(
        line("Branches taken").contains("1 of 2") && line("Never taken").trim_end().ends_with(", b"),
        "{explanation}"
    );
}

#[test]
fn a_report_marks_the_branches_that_traces_know() {
    let (experiment, _) = experiment();
    let text = "all.go = sum(it.at if it.w > 0 else m for it in marks) if step < 9 else b\nall.next.m = m + a";
    let desk = Desk::new();
    desk.write("start.team", partial(&experiment, text).text(experiment.spec()));
    let start = format!("search.team={}", desk.path().join("start.team").display());
    let settings = [&start, "search.population=1", "search.generations=1", "validation.episodes=0"];
    let experiment = experiment.recipe().with(settings).unwrap().build().unwrap();
    let outcome = experiment.evolve().unwrap();
    let page = experiment.report(&outcome, Some(&control())).unwrap();
    // The test inside the loop has no branches of its own.
    for span in [r#"3">sum("#, r#"3">m2.at<"#, r#"3">m<"#, r#"9">b<"#] {
        assert!(page.contains(&format!("<span data-branch=\"{span}")), "{span} is not in the page");
    }
}
