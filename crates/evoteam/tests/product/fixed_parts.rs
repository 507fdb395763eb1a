//! What the user fixed stays fixed, and a search never returns less than it was given.

use evoteam::Experiment;

use crate::walkers::Walkers;
use crate::{Desk, design};

/// Simplifying and pruning could both shorten it.
const TEAM: &str = "all: (if>= Prey V1 (+ Prey (inv (inv Rand))) (if>= HeardPrey V1 HeardPrey (+ Ag1 Rand)))\n";
const SMALL: &str = "search.population=12 search.generations=3 test.episodes=9";

#[test]
fn a_fixed_team_or_strategy_is_neither_simplified_nor_pruned() {
    let desk = Desk::new();
    let experiment = Experiment::open("pursuit-joint", &[]).unwrap();
    let team = design(&experiment, TEAM).team().clone();
    desk.write("mine.team", TEAM).write("deaf.team", "all: (+ Prey Rand)");
    for (run, settings) in ["search.evolve=strategy", "search.method=racing goal=solved"].iter().enumerate() {
        desk.run(&format!("evolve pursuit-joint {settings} search.team=mine.team {SMALL} --out {run}"));
        assert_eq!(design(&experiment, &desk.read(&format!("{run}/best.team"))).team(), &team, "{settings}");
    }
    // No program of the first generation needs all of these rows.
    let facts = &experiment.spec().facts;
    desk.write("all.strategy", facts.broadcast().text(facts));
    desk.run(&format!("evolve pursuit-joint search.evolve=team search.strategy=all.strategy {SMALL} --out rows"));
    assert_eq!(desk.read("rows/best.strategy"), desk.read("all.strategy"));

    desk.refuses("evolve pursuit-joint search.evolve=team", &["search.strategy", "name a strategy"]);
    desk.refuses("evolve pursuit-joint search.method=racing goal=solved", &["search.team", "name a team"]);
}

#[test]
fn a_fleets_other_trees_stay_as_they_were_given() {
    let small = ["world.steps=8", "world.agents=4", "search.population=8", "search.generations=2", "test.episodes=3"];
    for method in ["search.method=evolution", "search.method=growth"] {
        let settings =
            [&small[..], &[method, "world.trees=move", "search.team=evolved", "trees.max_nodes=200"]].concat();
        let experiment = Experiment::open("fleet", &settings).unwrap();
        let given = experiment.design("evolved").unwrap().team().programs[0].clone();
        let found = experiment.evolve().unwrap().best.design.team().programs[0].clone();
        assert_eq!([&found[0], &found[2], &found[3]], [&given[0], &given[2], &given[3]], "{method}");
    }
}

#[test]
fn only_the_named_roles_evolve() {
    let desk = Desk::new();
    desk.write("prey.team", "all.prey.move: (+ place 0)");
    let team = format!("search.team={}", desk.path().join("prey.team").display());
    let settings = ["goal='minimize gap - 0*solved'", "search.roles=hunter", &team, "search.generations=5"];
    let outcome = Walkers::default().experiment(&settings).unwrap().evolve().unwrap();
    assert!(outcome.best.text.contains("all.prey.move = place + 0"), "{outcome}");
    assert!(outcome.baselines.is_empty(), "the prey's tree alone is no design to start from");

    let refusal = |settings: &[&str]| Walkers::default().experiment(settings).err().unwrap().to_string();
    assert!(refusal(&["search.roles=hunter"]).contains("`prey.move`"));
    assert!(refusal(&["search.roles=huntr"]).contains("did you mean `hunter`"));
}

#[test]
fn the_design_to_start_from_is_tested_and_wins_unless_it_is_beaten() {
    let desk = Desk::new();
    desk.write("good.team", "all: (if>= Ahead V1 Ahead Free)");
    for seed in 1..=4 {
        // So few episodes let luck choose the champions.
        let settings = "search.population=30 search.generations=40 search.episodes_each=1 search.elites=0";
        let result = desk.json(&format!("evolve navigation search.team=good.team {settings} --seed {seed}"));
        let start = &result["baselines"][0];
        assert_eq!(start["name"], "start");
        let fitness = |scored: &serde_json::Value| scored["test"]["fitness"].as_f64().unwrap();
        assert!(fitness(&result) > 0.98 * fitness(start), "{result}");
    }
}

#[test]
fn a_search_starts_from_a_run_folder_a_split_design_or_a_two_part_file() {
    let desk = Desk::new();
    let rows = "send prey to all pursuers\n";
    desk.write("split.team", TEAM).write("split.strategy", rows).write("both.team", format!("{TEAM}strategy:\n{rows}"));
    let start = |team: &str, out: &str| {
        let result = desk.json(&format!("evolve pursuit-joint goal=solved search.team={team} {SMALL} --out {out}"));
        desk.run(&format!("resume {out} search.generations=4"));
        result["baselines"][0]["design"].as_str().unwrap().to_owned()
    };
    let split = start("split.team", "a");
    assert!(split.contains("send prey") && split == start("both.team", "b"), "{split}");
    assert_eq!(start("a", "c"), format!("{}\nstrategy:\n{}", desk.read("a/best.team"), desk.read("a/best.strategy")));

    desk.write("alone.team", TEAM).refuses("eval pursuit-joint alone.team", &["`HeardPrey`", "no strategy"]);
    desk.write("mute.team", format!("{TEAM}strategy:\n")).run("eval pursuit-joint mute.team");
}

#[test]
fn a_setting_that_would_be_ignored_is_refused() {
    let desk = Desk::new();
    desk.write("mine.team", TEAM);
    for (line, key) in [
        ("open-field-q search.team=greedy", "search.team"),
        ("navigation search.tournament=3", "search.tournament"),
        ("navigation search.method=random search.elites=5", "search.elites"),
        ("pursuit-joint search.evolve=strategy search.team=mine.team trees.max_nodes=9", "trees.max_nodes"),
    ] {
        desk.refuses(&format!("init {line}"), &[key, "no effect"]);
    }
    desk.refuses("init open-field-q world.addressing=number", &["search.state", "nearest"]);
}

#[test]
fn a_worlds_name_brings_its_defaults_and_only_to_the_searches_that_they_are_for() {
    let desk = Desk::new();
    for world in ["negotiation", "fleet"] {
        desk.write("bare.toml", format!("[world]\nname = \"{world}\""));
        let settings = desk.run("init bare.toml");
        assert!(settings.contains(if world == "fleet" { "method = \"growth\"" } else { "population = 4000" }));
    }
    let settings = |method: &str| Walkers::default().experiment(&[method]).unwrap().toml();
    assert!(settings("search.method=evolution").contains("\npopulation = 320\n"));
    assert!(settings("search.method=growth").contains("\npopulation = 48\n"));
}
