//! The searches for strategies, on a made-up problem whose best strategy is known.

use std::path::Path;
use std::sync::Arc;

use evoteam_core::luck;
use evoteam_core::settings::Document;
use evoteam_core::strategy::{Fact, Facts, Kind, Role, Row, Strategy, Timing};
use evoteam_core::{Costs, Design, Job, Result, Source, Spec};
use evoteam_search::strategy::variation::StrategySpace;
use evoteam_search::strategy::{ga, racing};
use evoteam_search::{Engine, METHODS, Method, Problem, Search};
use rand::RngExt;

const BEST: [Row; 2] = [
    Row { fact: 0, role: 0, count: 2, timing: Timing::OnUpdate },
    Row { fact: 2, role: 1, count: 1, timing: Timing::InState(1) },
];

fn facts() -> Facts {
    Facts {
        roles: vec![Role::new("scout", &["moving", "resting"]), Role::new("base", &[])],
        agents: vec![0, 0, 0, 0, 1, 1],
        facts: [("a", 0), ("b", 1), ("c", 0)].map(|(name, role)| Fact::new(name, Kind::Single, role)).into(),
        defaults: Vec::new(),
        longest_interval: 3,
    }
}

pub fn spec() -> Spec {
    Spec {
        agents: 6,
        facts: facts(),
        topics: facts().topics(),
        metrics: Vec::new(),
        maps: vec!["only".into()],
        training_maps: 0..1,
        test_maps: 0..1,
        baselines: Vec::new(),
        ..Spec::default()
    }
}

pub fn problem(seed: u64) -> Problem {
    Problem::new(Arc::new(spec()), seed)
}

pub fn method(name: &str) -> Method {
    *METHODS.iter().find(|method| method.name == name).unwrap()
}

pub fn build(method: Method, toml: &str, problem: Problem) -> Result<Box<dyn Search>> {
    match (method.build)(&mut Document::parse(Source::new("test.toml", toml), Path::new(""))?, problem)? {
        Engine::Search(search) => Ok(search),
        _ => panic!("{} asks and is told", method.name),
    }
}

/// How far a design is from [`BEST`]. Other rows change nothing.
fn faults(design: &Design) -> f64 {
    let fault = |best: &Row| match design.strategy.row(best.pair()) {
        Some(row) => u8::from(row.count != best.count) + u8::from(row.timing != best.timing),
        None => 5,
    };
    BEST.iter().map(fault).sum::<u8>().into()
}

/// Episodes differ far more than strategies do, and each strategy has some luck of its own.
fn costs(job: &Job) -> Costs {
    let faults = faults(&job.design);
    let noise = |seed: u32, place: f64| luck::rng(seed.into(), "noise", [place as u64, 0]).random::<f64>();
    let cost = |seed| 1.0 + faults + 20.0 * noise(seed, 99.0) + 4.0 * noise(seed, faults);
    Costs::new(job.episodes.len(), job.episodes.iter().map(|episode| cost(episode.seed)))
}

/// Runs some generations, and gives their mean costs.
fn run(search: &mut dyn Search, generations: usize) -> Vec<f64> {
    let generation = |_| {
        let jobs = Some(search.ask()).filter(|jobs| !jobs.is_empty())?;
        let costs = jobs.iter().map(costs).collect();
        Some(search.tell(jobs, costs)?.mean)
    };
    (0..generations).map_while(generation).collect()
}

#[test]
fn racing_finds_the_best_strategy_and_keeps_no_useless_row() {
    for seed in 0..10 {
        let mut search = build(racing::METHOD, "", problem(seed)).unwrap();
        run(search.as_mut(), 150);
        assert_eq!(search.finalists()[0], Strategy::new(BEST).into());
    }
}

#[test]
fn racing_keeps_to_its_population_and_starts_where_it_is_told() {
    let start = Design::from(Strategy::new(BEST));
    let mut search = build(
        racing::METHOD,
        "search.population = 3",
        Problem { start: evoteam_search::Start { team: None, strategy: Some(start.strategy.clone()) }, ..problem(1) },
    )
    .unwrap();
    assert_eq!(search.ask()[0].design, start);
    for _ in 0..50 {
        assert!((2..=3).contains(&search.ask().len()));
        run(search.as_mut(), 1);
    }
}

#[test]
fn the_ga_never_gets_worse_and_stops_after_a_hundred_generations_without_gain() {
    let mut search = build(ga::METHOD, "", problem(1)).unwrap();
    let sizes = |jobs: Vec<Job>| jobs.iter().map(|job| job.episodes.len()).collect::<Vec<_>>();
    assert_eq!(sizes(search.ask()), [10; 30]);
    let means = run(search.as_mut(), 100_000);
    assert!(means.is_sorted_by(|before, after| after <= before));
    assert_eq!(means.iter().filter(|&mean| Some(mean) == means.last()).count(), 101);
    assert!(faults(&search.finalists()[0]) <= 2.0);
}

#[test]
fn a_search_goes_on_from_its_state_as_if_never_stopped() {
    for method in [racing::METHOD, ga::METHOD] {
        let [mut first, mut second] = [(); 2].map(|()| build(method, "", problem(3)).unwrap());
        run(first.as_mut(), 20);
        second.state().load(&first.state().save().unwrap(), &|tree| Ok(tree.clone())).unwrap();
        assert_eq!(run(first.as_mut(), 30), run(second.as_mut(), 30));
        assert_eq!(first.finalists(), second.finalists());
    }
}

#[test]
fn several_goals_and_worlds_without_facts_are_refused() {
    let mute = Arc::new(Spec { facts: Default::default(), ..(*problem(1).spec).clone() });
    for method in [racing::METHOD, ga::METHOD] {
        let error = |problem| build(method, "", problem).err().unwrap().to_string();
        assert!(error(Problem { goals: 2, ..problem(1) }).contains("one goal"));
        assert!(error(Problem { spec: mute.clone(), ..problem(1) }).contains("no facts"));
    }
}

#[test]
fn a_generation_that_would_not_fit_in_memory_is_refused() {
    for (name, settings) in [
        ("ga", "population = 100000\nrepeats = 100000"),
        ("growth", "population = 100000\nepisodes_each = 10000"),
        ("evolution", "population = 100000\nepisodes_each = 10000"),
        ("evolution", "population = 2\nepisodes_each = 1000000\nprobes = 1000"),
    ] {
        let error = build(method(name), &format!("[search]\n{settings}"), problem(1)).err().unwrap();
        assert!(error.to_string().contains("passes the limit"), "{error}");
    }
}

#[test]
fn roulette_has_the_stated_frequencies() {
    let rng = &mut luck::rng(1, "test", [0, 0]);
    for (costs, weights) in [
        ([1.0, 2.0, 4.0], [4.0, 2.0, 1.0]),
        ([5.0, 5.0, 5.0], [1.0, 1.0, 1.0]),
        ([0.0, 3.0, 0.0], [1.0, 0.0, 1.0]),
        ([0.0, 0.0, 0.0], [1.0, 1.0, 1.0]),
        ([f64::INFINITY, 1.0, 3.0], [0.0, 3.0, 1.0]),
        ([-3.0, -1.0, 2.0], [3.0, 1.0, 0.0]),
    ] {
        let mut counts = [0.0; 3];
        (0..40_000).for_each(|_| counts[ga::roulette(&costs, rng)] += 1.0);
        for (count, weight) in counts.into_iter().zip(weights) {
            assert!((count / 40_000.0 - weight / weights.iter().sum::<f64>()).abs() < 0.01, "{costs:?}: {counts:?}");
        }
    }
}

#[test]
fn a_mutation_changes_exactly_one_row_and_all_rows_stay_valid() {
    let (facts, rng) = (facts(), &mut luck::rng(1, "test", [0, 0]));
    let space = StrategySpace::new(&problem(1)).unwrap();
    for _ in 0..2000 {
        let before = space.random(rng);
        let after = space.mutate(&before, rng);
        assert_eq!(facts.pairs().filter(|&pair| before.row(pair) != after.row(pair)).count(), 1);
        assert!(before.rows().iter().chain(after.rows()).all(|row| facts.allows(row)));
    }
    let mut search = build(ga::METHOD, "search.mutation = 0.5", problem(1)).unwrap();
    for _ in 0..100 {
        assert!(search.ask().iter().all(|job| job.design.strategy.rows().iter().all(|row| facts.allows(row))));
        run(search.as_mut(), 1);
    }
}
