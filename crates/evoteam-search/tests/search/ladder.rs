//! The ladder, and the parts of evolution that lead to it, where each design's true cost is known.

use std::sync::Arc;

use evoteam_core::program::{Output, Team, Type, Vocabulary};
use evoteam_core::{Costs, Design, Job, Source, Spec, luck};
use evoteam_search::Problem;
use evoteam_search::ladder::Ladder;
use rand::RngExt;

use crate::strategies::{build, method, spec};

fn problem(seed: u64) -> Problem {
    let mut vocabulary = Vocabulary::new(vec![Output::new("", Type::Number)]);
    vocabulary.add_numbers();
    Problem::new(Arc::new(Spec { vocabulary, facts: Default::default(), ..spec() }), seed)
}

/// Each design's true cost, plus noise of its own in each episode.
fn score(jobs: &[Job], noise: f64, truth: impl Fn(&Design) -> f64) -> Vec<Costs> {
    let costs = |job: &Job| {
        let truth = truth(&job.design);
        let draw = |seed: u32| luck::rng(seed.into(), "noise", [truth.to_bits(), 0]).random_range(-1.0..1.0);
        Costs::new(job.episodes.len(), job.episodes.iter().map(|episode| truth + noise * draw(episode.seed)))
    };
    jobs.iter().map(costs).collect()
}

/// The last constant of a design.
fn last_number(design: &Design) -> f64 {
    design.team().programs[0][0].last().unwrap().literal.x.into()
}

#[test]
fn the_winner_is_the_smallest_that_does_as_well_and_of_those_the_quietest() {
    for seed in 0..10 {
        let problem = problem(seed);
        let parse =
            |text: &str| Design::from(Team::parse(&Source::new("", text), &problem.spec.vocabulary, 1).unwrap());
        // The last number is the cost, and the first, plus one, the count of messages.
        let texts =
            ["(+ 0 (+ 0 (+ 0 1)))", "9", "(+ 0 5)", "(+ 0 7)", "(+ 8 (+ 0 1))", "(+ 2 (+ 0 1))", "(+ 0 (+ 0 (+ 0 3)))"];
        let designs = texts.map(|text| parse(&format!("all: {text}")));
        let mut spent = 0;
        let run = |jobs: &[Job]| {
            let mut costs = score(jobs, 3.0, last_number);
            for (job, costs) in jobs.iter().zip(&mut costs) {
                costs.metrics = job.design.team().programs[0][0]
                    .iter()
                    .skip(1)
                    .take(1)
                    .map(|it| 1.0 + f64::from(it.literal.x))
                    .collect();
                spent += job.episodes.len();
            }
            Ok(costs)
        };
        let ladder = Ladder::validate(&problem, designs.to_vec(), 10.0, 3000, run).unwrap();
        assert_eq!(ladder.winner, designs[5]);
        assert_eq!(ladder.rungs, [1, 2, 5].map(|index| designs[index].clone()));
        assert!(spent <= 3000);
    }
}

#[test]
fn messages_must_be_worth_half_a_percent_of_the_gain() {
    let problem = problem(1);
    let parse = |text: &str| Design::from(Team::parse(&Source::new("", text), &problem.spec.vocabulary, 1).unwrap());
    let [talking, silent] = ["all: 1", "all: (+ 0 2)"].map(parse);
    let winner = |first_cost: f64| {
        let run = |jobs: &[Job]| {
            let mut costs = score(jobs, 0.0, last_number);
            jobs.iter().zip(&mut costs).for_each(|(job, costs)| costs.metrics = vec![f64::from(job.design == talking)]);
            Ok(costs)
        };
        Ladder::validate(&problem, vec![talking.clone(), silent.clone()], first_cost, 1000, run).unwrap().winner
    };
    assert_eq!([winner(190.0), winner(210.0)], [talking.clone(), silent.clone()]);
}

#[test]
fn screening_spends_the_episodes_on_the_children_that_began_best() {
    let toml =
        "search = { population = 100, episodes_each = 8, survivors = 0.2, hard = 0.0, archive = 0.0, elites = 0 }";
    let mut search = build(method("evolution"), toml, problem(1)).unwrap();
    let mut step = || {
        let jobs = search.ask();
        (jobs.clone(), search.tell(jobs.clone(), score(&jobs, 0.0, last_number)).is_some())
    };
    let [(_, first), (children, second), (survivors, third)] = [(); 3].map(|()| step());
    assert_eq!([first, second, third], [true, false, true]);
    assert_eq!([&children, &survivors].map(|jobs| (jobs.len(), jobs[0].episodes.len())), [(100, 2), (20, 6)]);
    let sorted = |jobs: &[Job]| {
        let mut costs: Vec<f64> = jobs.iter().map(|job| last_number(&job.design)).collect();
        costs.sort_by(f64::total_cmp);
        costs
    };
    assert_eq!(sorted(&survivors), sorted(&children)[..20]);
}

#[test]
fn the_archive_keeps_a_small_design_that_selection_would_lose() {
    let smallest = |archive: f64| {
        let toml = format!("search = {{ population = 60, episodes_each = 4, hard = 0.0, archive = {archive:?} }}");
        let mut search = build(method("evolution"), &toml, problem(1)).unwrap();
        for _ in 0..60 {
            let jobs = search.ask();
            let costs = score(&jobs, 1.0, |design| -(design.nodes() as f64));
            search.tell(jobs, costs);
        }
        search.finalists().iter().map(Design::nodes).min().unwrap()
    };
    assert!(smallest(0.2) <= 5 && smallest(0.0) > 10);
}

#[test]
fn a_search_ends_after_fruitless_restarts_but_not_while_it_gains() {
    let generations = |truth: fn(&Design) -> f64| {
        let toml = "search = { population = 30, episodes_each = 16, hard = 0.0, patience = 10, restarts = 2 }\ntrees.max_nodes = 5000\ntrees.max_depth = 1000";
        let mut search = build(method("evolution"), toml, problem(1)).unwrap();
        let takes_a_step = |_: &usize| {
            let jobs = search.ask();
            !jobs.is_empty() && search.tell(jobs.clone(), score(&jobs, 0.1, truth)).is_some()
        };
        (0..60).take_while(takes_a_step).count()
    };
    // The first start and two more each take a generation to fill the archive, and then wait for a gain.
    assert_eq!(generations(|_| 1.0), 33);
    assert_eq!(generations(|design| -(design.nodes() as f64)), 60);
}
