//! A goal means what was typed, in any unit, and cannot be gamed.

use evoteam::Experiment;

use crate::walkers::Walkers;
use crate::{Desk, scores};

#[test]
fn goals_follow_the_rules_of_arithmetic() {
    for (goal, value) in
        [("-steps^2", -2601.0), ("2^3^2", 512.0), ("1e-3*steps - 6/2/3", -0.949), ("max(nodes, 2*rows)", 1.0)]
    {
        let settings = [&format!("goal='minimize {goal}'"), "test.episodes=2"];
        let experiment = Experiment::open("navigation-paper", &settings).unwrap();
        let mean = scores(&experiment, &experiment.design("greedy").unwrap())[goal].mean;
        assert!((mean - value).abs() < 1e-9, "{goal} is {mean}");
    }
}

#[test]
fn a_goal_gets_a_direction_only_where_that_is_certain() {
    let read = |goal: &str| match Experiment::open("navigation", &[&format!("goal='{goal}'")]) {
        Ok(experiment) => experiment.goals().iter().map(|goal| goal.to_string()[..3].to_owned()).collect(),
        Err(error) => error.to_string(),
    };
    for (goal, direction) in [
        ("fitness - 5*messages", "max"),
        ("0.6*steps + 0.4*messages", "min"),
        ("arrived/(1 + steps)", "max"),
        ("sqrt(steps)^2", "min"),
        // No more than four can arrive.
        ("(arrived-4)^2", "min"),
        ("abs(arrived-4)", "min"),
        ("minimize (arrived-3)^2", "min"),
        ("steps*2, 3*arrived", "minmax"),
    ] {
        assert_eq!(read(goal), direction, "{goal}");
    }
    for goal in ["(arrived-3)^2", "abs(arrived-3)", "messages/steps", "fitness + steps"] {
        assert!(read(goal).contains("`minimize` or `maximize`"), "{goal}");
    }
    assert!(read("0,6*steps + 0,4*messages").contains("a comma separates goals"));
}

#[test]
fn no_goal_rewards_giving_up() {
    let desk = Desk::new();
    for line in [
        "wumpus goal=energy search.episodes=2000",
        "wumpus-paper goal=messages search.generations=40",
        "navigation goal=messages+steps/100 search.population=100 search.generations=10",
    ] {
        let solved = desk.json(&format!("evolve {line} test.episodes=180"))["test"]["solved"].as_f64().unwrap();
        assert!(solved > 0.9, "{line}: {solved}");
    }
}

#[test]
fn the_unit_of_a_cost_changes_nothing() {
    let evolve = |unit| {
        let experiment = Walkers { unit, ..Walkers::default() }.experiment(&["goal=energy", "search.generations=15"]);
        experiment.unwrap().evolve().unwrap().best
    };
    let (small, large) = (evolve(1.0), evolve(2_f64.powi(40)));
    // Standing still would solve an eighth.
    assert!(small.test["solved"].mean > 0.9, "{}", small.test["solved"]);
    assert_eq!(small.text, large.text);
}

#[test]
fn episodes_that_are_nan_for_every_team_decide_nothing_and_are_counted() {
    let settings = ["goal='minimize distance - 0*solved'", "search.generations=15"];
    let experiment = Walkers { nan_share: 0.05, ..Walkers::default() }.experiment(&settings).unwrap();
    let outcome = experiment.evolve().unwrap();
    assert!(outcome.best.test["distance"].mean < 0.01, "{outcome}");

    let tried = experiment.evaluate(&outcome.best.design, &experiment.test_episodes(), &crate::control()).unwrap();
    let seeds = tried.episodes.iter().zip(tried.metrics.column(0)).filter(|(_, value)| value.is_nan());
    let seeds: Vec<u32> = seeds.map(|(episode, _)| episode.seed).collect();
    let says = |note: &String| {
        note.contains(&format!("NaN in {} of 200", seeds.len())) && note.contains(&seeds[0].to_string())
    };
    assert!(outcome.cautions.iter().any(says), "{outcome}");
}

#[test]
fn a_team_that_makes_the_goal_nan_ranks_last() {
    // It is NaN for every team that gets any robot home, and those would otherwise win.
    let goal = "goal=maximize arrived + sqrt(-arrived)";
    let settings = [goal, "search.population=50", "search.generations=3", "test.episodes=90"];
    let outcome = Experiment::open("navigation", &settings).unwrap().evolve().unwrap();
    assert!(outcome.best.test["arrived"].mean < 0.1);
}

#[test]
fn a_normalised_goal_is_scored_as_it_was_optimised() {
    let experiment =
        Experiment::open("wumpus", &["goal=time+messages", "normalize=true", "test.episodes=400"]).unwrap();
    let [quiet, loud] = ["min-comm", "max-comm"].map(|name| scores(&experiment, &experiment.design(name).unwrap()));
    let share = |metric: &str| loud[metric].mean / loud[metric].mean.max(quiet[metric].mean);
    // The scales come from 32 other episodes.
    let expected = share("time") + share("messages");
    assert!((loud["time+messages"].mean / expected - 1.0).abs() < 0.15, "{loud:?}");
    let error = Walkers::default().experiment(&["normalize=true"]).err().unwrap();
    assert!(error.to_string().contains("no baseline"));
}

#[test]
fn a_normalised_goal_that_is_a_bare_metric_has_a_score_of_its_own() {
    let settings = ["goal=energy", "normalize=true", "test.episodes=400", "search.episodes=2000"];
    let outcome = Experiment::open("wumpus", &settings).unwrap().evolve().unwrap();
    assert_eq!(outcome.goal_scores(), ["energy (normalized)"]);
    let scale = outcome.best.test["energy"].mean / outcome.best.test["energy (normalized)"].mean;
    let largest = outcome.baselines.iter().map(|baseline| baseline.test["energy"].mean).fold(0.0, f64::max);
    // The scale comes from 32 other episodes.
    assert!((scale / largest - 1.0).abs() < 0.15, "{outcome}");
}

#[test]
fn infinite_values_of_a_goal_are_counted_and_a_seed_is_named() {
    let desk = Desk::new();
    desk.write("two.txt", "; open\n0a\n\n; shut\n0#a\n").write("inverse.toml", "goal = 'minimize 1/arrived'");
    let result = desk.json("eval inverse.toml greedy --maps two.txt --seed 7 --repeats 3");
    let note = "`1/arrived` was infinite in 3 of 6 episodes, so its score is not finite. The first had the seed 8.";
    assert!(result["cautions"].as_array().unwrap().contains(&note.into()), "{}", result["cautions"]);
}

#[test]
fn a_comparison_shows_the_notes_about_nan_episodes() {
    let desk = Desk::new();
    desk.write("two.txt", "; open\n0a\n\n; shut\n0#a\n").write("nan.toml", "goal = 'maximize sqrt(arrived - 1)'");
    let line =
        "compare nan.toml world.maps=two.txt --population 20 --generations 2 test.episodes=8 --seeds 2 --out out";
    let note = "nan, in 2 of 2 runs, first with seed 1: `sqrt(arrived - 1)` was NaN in 4 of 8 episodes";
    // The second and the third command read the runs back from their folders.
    for text in [desk.run(line), desk.run(line), desk.json(line).to_string(), desk.read("out/report.html")] {
        assert_eq!(text.matches(note).count(), 1, "{text}");
    }
}

#[test]
fn a_penalty_that_could_have_no_effect_is_refused_unless_it_was_stored() {
    let desk = Desk::new();
    desk.refuses("eval navigation greedy unfinished=penalty", &["no effect", "`fitness`"]);
    desk.refuses("eval wumpus min-comm unfinished=penalty goal=energy,solved", &["no effect", "`solved`"]);
    desk.run("eval navigation greedy unfinished=penalty goal=steps");

    desk.write("old.toml", "version = 1\nunfinished = 'penalty'").run("eval old.toml greedy");
    desk.run("evolve navigation --population 4 --generations 1 test.episodes=9 --out run");
    let stored = desk.read("run/experiment.toml");
    assert!(stored.contains(r#"unfinished = "last""#));
    desk.write("run/experiment.toml", stored.replace(r#"unfinished = "last""#, r#"unfinished = "penalty""#));
    assert_eq!(desk.json("resume run search.generations=2")["generations"], 2);
}
