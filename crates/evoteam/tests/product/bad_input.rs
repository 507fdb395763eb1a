//! Bad input ends with status 2 and a message that shows the place.

use crate::Desk;

#[test]
fn broken_files_are_shown_where_they_break() {
    let desk = Desk::new();
    desk.write("a.team", "all: Goal\nAgent1: (+ Goal Gaol)\n");
    desk.refuses("eval navigation a.team", &["a.team:2:17", "did you mean `Goal`"]);
    desk.write("a.txt", "0..\n..a.\n").refuses("eval navigation greedy --maps a.txt", &["a.txt:2:1", "4 cells"]);
    desk.write("a.strategy", "send gold_location to all carriers\nsend gold to all carriers\n");
    desk.refuses("eval wumpus a.strategy", &["a.strategy:2:6"]);
    desk.write("a.toml", "[search]\npopulaton = 5\n").refuses("evolve a.toml", &["a.toml:2:1", "`population`"]);
    desk.write("a.toml", "[search\n").refuses("evolve a.toml", &["a.toml:1:"]);
    desk.write("a.toml", "seed = 1\ngoal = 'fitness - mesages'\n")
        .refuses("evolve a.toml", &["a.toml:2:19", "`messages`"]);
    desk.write("a.toml", "version = 3\n").refuses("evolve a.toml", &["a.toml:1:", "reads up to 2"]);
    desk.write("a.policy", "evoteam policy 1\nabcdefgh").refuses("eval open-field a.policy", &["a.policy", "damaged"]);
    assert!(!desk.path().join("runs").exists());
}

#[test]
fn unknown_names_get_a_suggestion() {
    let desk = Desk::new();
    desk.refuses("evolve navigaton", &["did you mean `navigation`"]);
    desk.refuses("evolve navigation world.name=tile", &["did you mean `tiles`"]);
    desk.refuses("evolve navigation population=5", &["did you mean `search.population`"]);
    desk.refuses("evolve navigation search.breeding=homogenous", &["did you mean `homogeneous`"]);
    desk.refuses("eval wumpus min-enrgy", &["did you mean `min-energy`"]);
    desk.refuses("eval navigation missing.team", &["cannot read missing.team"]);
    desk.refuses("compare tiles --metric fitnes", &["did you mean `fitness`"]);
    desk.refuses("resume nowhere", &["nowhere"]);
}

#[test]
fn absurd_sizes_are_refused_at_once() {
    let desk = Desk::new();
    desk.write("deep.team", format!("all: {}Goal{}", "(inv ".repeat(100_000), ")".repeat(100_000)));
    desk.refuses("eval navigation deep.team", &["nested more than"]);
    desk.refuses("evolve navigation search.population=1000000000000", &["search.population", "from 1 to"]);
    desk.refuses("evolve navigation search.population=1000000 search.episodes_each=1000", &["passes the limit"]);
    desk.write("huge.map", "type octile\nheight 999999999\nwidth 999999999\nmap\n");
    desk.refuses("evolve navigation world.maps=huge.map world.agents=2", &["huge.map:2:", "too large"]);
    desk.refuses(&format!("evolve navigation goal={}fitness", "(".repeat(5000)), &["nested"]);
    desk.refuses("eval navigation greedy --repeats 1000000000000", &["episodes must number"]);
    desk.refuses("compare tiles --seeds 0", &["from 1 to"]);
}

#[test]
fn the_deepest_team_that_is_allowed_goes_through_every_command() {
    let desk = Desk::new();
    let tests: String = (0..999).map(|level| format!("(if_dot Rand [{level},-9] Ag1 ")).collect();
    desk.write("deep.team", format!("all: {tests}Goal{}", ")".repeat(999)));
    for command in ["eval", "simplify --pseudocode", "replay", "explain"] {
        assert!(!desk.run(&format!("{command} tiles deep.team world.name=navigation test.episodes=2")).is_empty());
    }
    desk.refuses("export navigation deep.team --to c", &["nested more than"]);
}

#[test]
fn a_value_is_read_as_it_can_only_have_been_meant() {
    let desk = Desk::new();
    desk.write("2024", "0.a\n").write("quoted.toml", "\"search.population\" = 7");
    assert!(desk.run("init quoted.toml").contains("\npopulation = 7\n"));
    assert!(desk.run("init navigation test.episodes=1e4").contains("\nepisodes = 10000\n"));
    assert_eq!(desk.json("evolve navigation --maps 2024 --population 9 --generations 1")["test"]["arrived"], 1.0);
    desk.refuses("init navigation test.episodes=2.5", &["whole number"]);
    desk.refuses("init navigation channel.budget=0.5", &["channel.budget", "whole number"]);
}
