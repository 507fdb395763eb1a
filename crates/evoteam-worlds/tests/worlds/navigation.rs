//! Navigation: known figures, the chapter's teams, bad teams, and the sensors for walls.

use evoteam_core::Job;

use crate::trial::{self, build, on_maps};
use crate::{assert_refused, mean, measure};

const TABLE_19_4: &str = "\
Agent0:	(Receive Goal)
Agent1:	(if>= Goal Ag1 (if>= (Receive Goal) (Send1_Y Goal) (if>= (if>= Goal Goal (Receive Goal) Goal) (Send1 Goal Goal) (*2 (Receive Goal)) (Receive Goal)) Goal) Goal)
Agent2:	(Receive Goal)
Agent3:	(if>= (if>= Ag1 V1 (Receive Goal) V1) V1 (Send1_Y Goal) (if>= Ag1 Goal Goal (Receive Goal)))";

const SILENT: &str = "\
Agent0: (if>= Ag1 V1 Goal (inv Goal))
Agent1: (if>= Ag1 (*2 V1) Goal (inv Goal))
Agent2: (if>= Ag1 (*2 (*2 V1)) Goal (inv Goal))
Agent3: (if>= Ag1 V1 Goal (inv Goal))";

#[test]
fn the_five_populations_have_their_known_means() {
    let world = &*build("navigation", "", &[]).unwrap();
    let known = [(0, "513.6083"), (10, "4572.3700"), (30, "6804.2317"), (60, "7407.5100"), (100, "7635.1133")];
    for (generation, fitness) in known {
        let path = format!("{}/../../bench/population-{generation}.txt", env!("CARGO_MANIFEST_DIR"));
        let design = |line: &str| {
            let text: String =
                line.split(';').enumerate().map(|(i, program)| format!("Agent{i}: {program}\n")).collect();
            trial::team(world, &text).unwrap().into()
        };
        let jobs =
            Job::for_each(std::fs::read_to_string(path).unwrap().lines().map(design), trial::episodes(world, 24));
        let total: f64 =
            world.run(&jobs, trial::options(), &Default::default()).unwrap().iter().map(|table| table.mean(0)).sum();
        assert_eq!(format!("{:.4}", total / jobs.len() as f64), fitness);
    }
}

#[test]
fn the_chapters_teams_parse_as_printed() {
    let world = &*build("navigation", "", &[]).unwrap();
    for text in [TABLE_19_4, SILENT] {
        let printed = trial::team(world, text).unwrap().prefix_text(trial::vocabulary(world));
        assert!(printed.split_whitespace().eq(text.split_whitespace()), "{printed}");
    }
}

#[test]
fn the_chapters_nested_tests_print_as_a_list_of_cases() {
    let world = &*build("navigation", "", &[]).unwrap();
    let printed = trial::team(world, TABLE_19_4).unwrap().text(trial::vocabulary(world));
    let expected = "\
Agent0 = Receive(Goal)
Agent1 =
    Goal if not length(Goal) >= length(Ag1)
    else Goal if not length(Receive(Goal)) >= length(Send1_Y(Goal))
    else 2*Receive(Goal)
        if length(Receive(Goal) if length(Goal) >= length(Goal) else Goal)
            >= length(Send1(Goal, Goal))
    else Receive(Goal)
Agent2 = Receive(Goal)
Agent3 =
    Send1_Y(Goal) if length(Receive(Goal) if length(Ag1) >= length(V1) else V1) >= length(V1)
    else Goal if length(Ag1) >= length(Goal)
    else Receive(Goal)
";
    assert_eq!(printed, expected);
}

#[test]
fn bad_teams_are_refused_with_the_cause() {
    let world = &*build("navigation", "", &[]).unwrap();
    let deep = format!("all: {}Goal{}", "(inv ".repeat(100_000), ")".repeat(100_000));
    for (text, words) in [
        ("all: Gaol", "did you mean `Goal`"),
        ("all: (+ Goal)", "takes 2 arguments"),
        ("all: (inv Goal", "never closed"),
        ("all: Goal)", "closes nothing"),
        ("all: Ag4", "ranks go up to 3"),
        ("all: Path", "world.walls is false"),
        ("all: [1e39,0]", "finite"),
        ("all: Goal\nall: last", "given twice"),
        ("Agent0: Goal", "agent 1 has no program"),
        ("Agent4: Goal", "there is no agent 4"),
        (&deep, "nested more than"),
    ] {
        assert_refused(trial::team(world, text), words);
    }
    let mute = build("navigation", "world.commands = false", &[]).unwrap();
    assert_refused(trial::team(&*mute, "all: (Receive Goal)"), "world.commands is false");
}

#[test]
fn path_leads_round_walls_and_round_other_goals() {
    let maps = "0#a\n.#.\n...\n\n0.b1a\n.###.\n.....\n\n0#a\n";
    let world = &*on_maps("navigation", "[world]\nwalls = true", maps).unwrap();
    assert_eq!(measure(world, "all: Path", "solved", 3), [1.0, 1.0, 0.0]);
    assert_eq!(measure(world, "all: Path", "steps", 2), [6.0, 8.0]);
    assert_eq!(mean(world, "all: Goal", "solved", 3), 0.0);
}

#[test]
fn the_step_limit_suits_each_map() {
    let corridor = |length: usize| format!("0{}a\n\n", ".".repeat(length - 2));
    let world = &*on_maps("navigation", "[world]", &[121, 122, 200].map(corridor).concat()).unwrap();
    assert_eq!(measure(world, "all: Ag0", "steps", 3), [51.0, 408.0, 816.0]);
    assert_eq!(measure(world, "all: Goal", "fitness", 2)[1], 3000.0 + 80.0 * (409.0 - 121.0));
}

#[test]
fn under_total_loss_agents_move_as_if_nothing_had_been_sent() {
    let [perfect, lossy] = ["", "channel.loss = 1"].map(|toml| build("navigation", toml, &[]).unwrap());
    let team = "all: (if>= Ag1 (*2 V1) Goal (Send1_Y (Receive Goal)))";
    assert_eq!(measure(&*lossy, team, "fitness", 24), measure(&*perfect, "all: Goal", "fitness", 24));
    assert_ne!(measure(&*lossy, team, "fitness", 24), measure(&*perfect, team, "fitness", 24));
    assert!(mean(&*lossy, team, "messages", 24) > 0.0);
}
