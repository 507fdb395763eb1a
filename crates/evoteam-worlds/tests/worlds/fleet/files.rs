//! The formats of maps, and what is refused.

use evoteam_core::{Job, Result, World};

use crate::{assert_refused, cautions, measure, trial};

const TEAM: &str = "all.move: (+ Rise Noise)";
const MOVINGAI: &str = "type octile\nheight 3\nwidth 5\nmap\n..@..\n.....\n.T...\n";

fn open(toml: &str, name: &str, text: &str) -> Result<Box<dyn World>> {
    trial::build("fleet", &format!("[world]\nmaps = '{name}'\n{toml}"), &[(name, text), ("room.map", MOVINGAI)])
}

#[test]
fn every_format_gives_the_same_episodes() {
    let run = |name, text| measure(&*open("agents = 4", name, text).unwrap(), TEAM, "throughput", 3);
    let expected = run("plan.txt", "..#..\n.....\n.#...");
    assert!(expected[0] > 0.0 && expected[0] != expected[1]);
    assert_eq!(run("room.map", MOVINGAI), expected);
    assert_eq!(run("league.map", "type octile\nheight 3\nwidth 5\nmap\nE.@.E\n.SSS.\n.@...\n"), expected);
    assert_eq!(run("headless.MAP", "..@..\n.....\n.@...\n"), expected);
    assert_eq!(run("plan.map", "..#..\n.....\n.#..."), expected);
    assert_eq!(run("sheet.csv", ";;#;;.\r\r\n;;;;\r\r\n.;#;;;\r\r\n"), expected);
    assert_eq!(run("plan.csv", "\u{feff}; Hall 3\r\n.,.,#,.,.\r\n.,.,.,.,.\r\n.,#,.,.,.\r\n\r\n"), expected);
    assert_eq!(run("maps.yaml", "# Rooms\r\n\"a room\": |-\r\n  ..#..\r\n  .....\r\n  .#...\r\n"), expected);
    assert_eq!(run("maps.yml", "---\nroom: \"..#..\\n.....\\n.#...\""), expected);
    assert_eq!(run("maps", "room: |\n  ..#..\n  .....\n  .#..."), expected);
}

#[test]
fn a_map_file_without_a_header_may_hold_several_maps_and_name_them() {
    let (first, second) = ("....\n.@@.\n....\n", "....\n.@..\n....\n");
    let names = |text: &str| open("", "halls.map", text).unwrap().spec().maps.clone();
    assert_eq!(names(&format!("{first}\n{second}")), ["halls 1", "halls 2"]);
    assert_eq!(names(&format!("; east\n{first}; west\n{second}")), ["east", "west"]);
    assert_eq!(names(&format!("\n{first}\n")), ["halls"]);
    assert_eq!(names(&format!("; a remark\n{MOVINGAI}")), ["halls"]);

    let run = |name, text: &str| measure(&*open("agents = 3", name, text).unwrap(), TEAM, "throughput", 4);
    let both = format!("{first}\n{second}");
    assert_eq!(run("halls.map", &both), run("halls.txt", &both.replace('@', "#")));
    assert_refused(open("", "halls.map", ". @ .\n. . ."), "put nothing between cells");
}

#[test]
fn a_scenario_places_its_first_agents() {
    let scenario = "version 1\n0\troom.map\t5\t3\t0\t0\t4\t0\t4.8\n0\troom.map\t5\t3\t4\t2\t2\t2\t2\n";
    let cost = |agents| {
        measure(
            &*open(&format!("mode = 'one-shot'\nagents = {agents}"), "room.scen", scenario).unwrap(),
            TEAM,
            "soc",
            1,
        )
    };
    assert_eq!((cost(1), cost(0)), (vec![6.0], vec![8.0]));
}

#[test]
fn each_map_is_tried_with_each_fleet() {
    let world = open("agents = [1, 2]", "maps.yaml", "a: |-\n  ....\n  #...\nb: |-\n  .....").unwrap();
    assert_eq!(world.spec().maps, ["a with 1", "a with 2", "b with 1", "b with 2"]);
    assert_eq!(measure(&*world, TEAM, "agents", 4), [1.0, 2.0, 1.0, 2.0]);
}

#[test]
fn bad_maps_are_refused_with_their_cause() {
    assert_refused(open("", "maps.yaml", "a: |-\n  ...\nb: |-\n  ...\n  .x.\n"), "maps.yaml:5");
    assert_refused(open("", "maps.yaml", "environment:\n  seed: 1\n"), "expected a name and a map");
    assert_refused(open("", "maps.yaml", ""), "expected a name and a map");
    assert_refused(open("", "maps.yaml", "a:\nb: |-\n  .."), "`a` has no rows");
    assert_refused(open("", "maps.yaml", "a: \"..."), "maps.yaml:");
    assert_refused(open("", "plan.txt", "###"), "for 0 agents");
    assert_refused(open("agents = 3", "plan.txt", "....."), "for 2 agents, not for 3");
    assert_refused(open("", "plan.txt", "@@@!"), "no cell for goals");
    assert_refused(open("agents = 2\nmode = 'one-shot'", "plan.txt", "@@@$"), "for 1 agents");
    assert_refused(open("", "plan.txt", "0#a"), "no path from the start of agent 0");
    assert_refused(open("", "plan.txt", "..@..\n.@..."), "`@` could be a wall");
    assert!(open("", "plan.txt", "..@..\n.@...\n#####").is_ok());
}

#[test]
fn agents_share_a_goal_only_in_lifelong_mode() {
    let scenario = "version 1\n0 room.map 5 3 0 0 4 2 6\n0 room.map 5 3 1 0 4 2 5\n";
    assert_refused(open("mode = 'one-shot'", "room.scen", scenario), "agents 0 and 1 the same goal");
    assert!(open("mode = 'one-shot'\nagents = 1", "room.scen", scenario).is_ok());
    assert!(measure(&*open("", "room.scen", scenario).unwrap(), TEAM, "throughput", 1)[0] > 0.0);
}

#[test]
fn a_one_shot_episode_has_time_for_its_longest_trip() {
    let hall = |steps: usize| format!("0{}a", ".".repeat(steps - 1));
    let steps = |toml: &str, plan: &str, team| {
        measure(&*open(&format!("mode = 'one-shot'\n{toml}"), "hall.txt", plan).unwrap(), team, "steps", 1)[0]
    };
    let (walks, waits) = ("all.move: Rise", "all.move: 0");
    assert_eq!([steps("", &hall(139), walks), steps("", &hall(139), waits)], [139.0, 512.0]);
    assert_eq!(steps("", &(hall(128) + "....."), waits), 128.0);
    assert_eq!([129, 130].map(|cells| steps("agents = 1", &".".repeat(cells), waits)), [128.0, 512.0]);
    let generated = trial::build("fleet", "[world]\nmode = 'one-shot'\nmaps = 'random'\nsize = 100\nagents = 8", &[]);
    assert_eq!(measure(&*generated.unwrap(), TEAM, "solved", 4), [1.0; 4]);

    assert_eq!(steps("steps = 100", &hall(139), walks), 100.0);
    let toml = "[world]\nmode = 'one-shot'\nmaps = 'hall.txt'\nsteps = 100";
    assert!(cautions("fleet", toml, &[("hall.txt", &hall(139))]).contains("agent 0 needs 139 steps"));
}

#[test]
fn bad_settings_and_teams_are_refused() {
    let build = |toml: &str| trial::build("fleet", &format!("[world]\n{toml}"), &[]);
    assert_refused(build("agents = 100\nsize = 10"), "world.size must be from 21");
    assert_refused(build("agents = 70000"), "from 1 to 65536 agents");
    assert_refused(build("agents = 60000\nsize = 2000"), "16 GiB");
    assert_refused(build("trees = ['mvoe']"), "did you mean `move`");
    assert_refused(build("trees = ['speak']\nrounds = 0"), "at least one tree");

    let world = build("rounds = 0").unwrap();
    assert_refused(trial::team(&*world, "all.move: HeadOn"), "world.rounds is 0");
    assert_refused(trial::team(&*world, "all.cost: Age"), "not available in the tree `cost`");
    assert_refused(trial::team(&*world, "; nothing"), "has no program");
    let team = trial::team(&*world, "all.move: Rise\nAgent1.move: Extra").unwrap();
    assert_refused(
        world.run(&Job::for_each([team.into()], trial::episodes(&*world, 1)), trial::options(), &Default::default()),
        "one program",
    );
}
