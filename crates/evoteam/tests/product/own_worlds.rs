//! Simulators in Rust, and through them the part that all users' worlds share.

use evoteam::core::RunOptions;
use evoteam::core::lanes::SimdLevel;
use evoteam::core::sim::{self, Action, Better, Content, Declaration, Orders, Report, Role, Simulation};
use evoteam::core::{Job, luck};
use evoteam::{Design, Error, Experiment, Recipe, Result};

use crate::design;

/// Where the agents stand. The last is a beacon, which has no actions.
const PLACES: [f32; 4] = [0.0, 10.0, 13.0, 30.0];

/// Its metric `digest` depends on every action. In episodes with large seeds, agents drift and now and then are absent.
#[derive(Default)]
struct Line {
    seed: u32,
    step: u32,
    places: [f32; 4],
    digest: f64,
}

impl Simulation for Line {
    fn reset(&mut self, seed: u32) -> Result<()> {
        *self = Self { seed, places: PLACES, ..Self::default() };
        Ok(())
    }

    fn observe(&mut self, report: &mut Report) -> Result<()> {
        self.step += 1;
        for (agent, place) in self.places.into_iter().enumerate() {
            report.set(agent, "position", [place, 0.0])?;
            report.set(agent, "x", place)?;
            report.set(agent, "clock", (100 * agent as u32 + self.step) as f32)?;
            report.set(agent, "even", self.step.is_multiple_of(2))?;
            if self.seed > 100 && (self.seed % 7 + self.step) % 7 == agent as u32 {
                report.set_absent(agent)?;
            }
        }
        Ok(())
    }

    fn step(&mut self, orders: &Orders) -> Result<bool> {
        for agent in 0..3 {
            let ([x, y], said) = (orders.vector(agent, "move")?, orders.number(agent, "say")?);
            self.digest =
                0.9 * self.digest + f64::from(x + y + said).atan() + orders.option_index(agent, "turn")? as f64;
            self.places[agent] += if self.seed > 100 { x.clamp(-3.0, 3.0) } else { 0.0 };
        }
        Ok(self.seed > 100 && self.step > self.seed % 9)
    }

    fn measure(&mut self) -> Result<Vec<(impl AsRef<str>, f64)>> {
        Ok(vec![("digest", self.digest)])
    }
}

fn declaration() -> Declaration {
    let walker = Role::new(3)
        .sensor("position", Content::Vector)
        .sensor("x", Content::Number)
        .fact("clock", Content::Number)
        .state("even")
        .action("say", Action::Value(Content::Number))
        .action("move", Action::Value(Content::Vector))
        .action("turn", Action::Nearest(vec![[0.0, 0.0], [0.0, 1.0]]));
    Declaration::new(5).role("walker", walker).role("beacon", Role::new(1)).metric("digest", Better::Max)
}

fn build(declaration: Declaration, settings: &[&str]) -> Result<Experiment> {
    Recipe::parse("line", "world.commands = true")?
        .in_world(sim::maker(declaration, Line::default))
        .with(settings)?
        .build()
}

/// What an agent says in each step under a design that gives the trees for `say`, and the messages of the episode.
fn said(agent: u32, text: &str, settings: &[&str]) -> (Vec<f32>, f64) {
    let experiment = build(declaration(), settings).unwrap();
    let design = design(&experiment, &format!("all.move: V1  all.turn: V1  {text}"));
    let trace = experiment.world().trace(&design, experiment.episodes(1, 1).unwrap()[0], &Default::default()).unwrap();
    let turns = trace.frames.iter().flat_map(|frame| &frame.turns);
    let values = turns.filter(|turn| (turn.agent, turn.output) == (agent, 0)).map(|turn| turn.value.x).collect();
    (values, trace.metrics[experiment.spec().metric("messages").unwrap()])
}

#[test]
fn a_command_reaches_the_agent_of_its_rank_in_the_next_step() {
    let team = "all.say: (Receive -1)  Agent2.say: (Send1 7 (Send2 x 0))";
    assert_eq!(said(1, team, &[]), (vec![-1.0, 7.0, 7.0, 7.0, 7.0], 10.0));
    assert_eq!(said(0, team, &["channel.delay=2"]), (vec![-1.0, -1.0, -1.0, 13.0, 13.0], 10.0));
    assert_eq!(said(0, team, &["channel.range=12"]), (vec![-1.0; 5], 10.0));
    assert_eq!(said(0, team, &["channel.budget=1"]), (vec![-1.0; 5], 5.0));
}

#[test]
fn a_mailbox_keeps_its_four_oldest_commands() {
    let team = "all.say: (Receive -1)  Agent0.say: (Send1 1 (Send1 2 (Send1 3 (Send1 4 (Send1 5 0)))))";
    assert_eq!(said(1, team, &["world.steps=7"]).0, [-1.0, 1.0, 2.0, 3.0, 4.0, 1.0, 1.0]);
}

#[test]
fn sensors_hold_the_newest_fact_from_the_nearest_sender_and_its_age() {
    let with = |sensor: &str, timing: &str| format!("all.say: {sensor}\nstrategy:\nsend clock to all walkers {timing}");
    assert_eq!(said(1, &with("heard_clock", ""), &[]), (vec![201.0, 202.0, 203.0, 204.0, 205.0], 30.0));
    assert_eq!(said(0, &with("heard_clock", "while even"), &[]), (vec![0.0, 102.0, 102.0, 104.0, 104.0], 12.0));
    assert_eq!(said(0, &with("age_clock", "every 3 steps"), &["channel.delay=1"]).0, [5.0, 5.0, 5.0, 1.0, 2.0]);
}

#[test]
fn random_designs_score_the_same_in_any_lanes_and_company_and_alone() {
    let experiment = build(declaration(), &["channel.loss=0.2", "channel.delay=1", "channel.budget=3"]).unwrap();
    let (world, spec) = (experiment.world(), experiment.spec());
    sim::check(world).unwrap();
    let (breeder, strategies) =
        (crate::breeder(spec, "trees.max_nodes = 90").unwrap(), crate::strategy_space(spec).unwrap());
    let mut rng = luck::rng(1, "designs", [0; 2]);
    let designs = (0..60).map(|number| Design {
        strategy: strategies.random(&mut rng),
        ..breeder.random([1, spec.agents][number % 2], &mut rng).into()
    });
    let jobs = Job::for_each(designs, &experiment.test_episodes()[..13]);

    // A trace takes one turn at a time.
    let alone = |job: &Job| {
        job.episodes.iter().map(|&it| world.trace(&job.design, it, &Default::default()).unwrap().metrics).collect()
    };
    let expected: Vec<Vec<Vec<f64>>> = jobs.iter().map(alone).collect();
    for level in SimdLevel::available() {
        let tables =
            world.run(&jobs, RunOptions { level, costly_metrics: false, record: false }, &Default::default()).unwrap();
        let rows: Vec<Vec<&[f64]>> = tables.iter().map(|table| table.rows().collect()).collect();
        assert_eq!(rows, expected, "{}", level.name());
    }
}

#[test]
fn a_role_reads_only_its_own_sensors() {
    let beacon = Role::new(1).sensor("even", Content::Number).action("blink", Action::choice(&["on", "off"]));
    let experiment =
        build(declaration().role("beacon", beacon), &["search.population=40", "search.generations=4"]).unwrap();
    let error =
        Design::parse(&evoteam::core::Source::new("team", "all.beacon.blink.on: (+ even x)"), experiment.spec())
            .unwrap_err();
    assert!(error.to_string().contains("`x` is not available in the tree `beacon.blink.on`"), "{error}");
    let best = experiment.evolve().unwrap().best;
    assert_eq!(design(&experiment, &best.text), best.design);
}

#[test]
fn bad_declarations_are_refused() {
    let with = |role: Role| declaration().role("beacon", role);
    let number = |name| Role::new(1).sensor(name, Content::Number);
    for (declaration, words) in [
        (with(Role::new(0)), "at least one agent"),
        (with(Role::new(1 << 30)), "at most 10000"),
        (with(number("two words")), "must start with a letter"),
        (with(number("X")), "`X` is taken"),
        (with(number("heard_clock")), "`heard_clock` is taken"),
        (with(number("position")), "two different types"),
        (with(Role::new(1).sensor("note", Content::Any)), "must be a number or a vector"),
        (with(Role::new(1).fact("clock", Content::Number)), "declared twice"),
        (with(Role::new(1).action("blink", Action::choice(&[]))), "from 1 to 256 options"),
        (declaration().metric("nodes", Better::Min), "`nodes` is taken"),
        (declaration().baseline("still", "all.say: 0"), "has no program"),
        (Declaration::new(5), "declare from 1 to 256 metrics"),
    ] {
        let Err(Error::Input(message)) = build(declaration, &[]) else { panic!("nothing said: {words}") };
        assert!(message.contains(words), "`{words}` is missing from:\n{message}");
    }
}

/// One agent, whose mask allows the options whose bits are set in the seed. It notes the options that it was given.
#[derive(Default)]
struct Masked {
    seed: u32,
    taken: [usize; 2],
}

impl Simulation for Masked {
    fn reset(&mut self, seed: u32) -> Result<()> {
        self.seed = seed;
        Ok(())
    }

    fn observe(&mut self, report: &mut Report) -> Result<()> {
        let mask = [0, 1, 2].map(|option| self.seed >> option & 1 == 1);
        report.set(0, "job.mask", mask)?;
        report.set(0, "way.mask", mask)
    }

    fn step(&mut self, orders: &Orders) -> Result<bool> {
        let job = "abc".find(orders.choice(0, "job")?).unwrap();
        self.taken = [job, orders.option_index(0, "way")?];
        Ok(true)
    }

    fn measure(&mut self) -> Result<Vec<(impl AsRef<str>, f64)>> {
        Ok(vec![("job", self.taken[0] as f64), ("way", self.taken[1] as f64)])
    }
}

#[test]
fn an_agent_takes_the_best_option_that_its_mask_allows() {
    let role = Role::new(1)
        .action("job", Action::choice(&["a", "b", "c"]))
        .action("way", Action::Nearest(vec![[3.0, 0.0], [1.0, 0.0], [2.0, 0.0]]));
    let declaration = Declaration::new(1).role("robot", role).metric("job", Better::Max).metric("way", Better::Max);
    let experiment =
        Recipe::parse("masked", "").unwrap().in_world(sim::maker(declaration, Masked::default)).build().unwrap();
    // Both actions prefer option 1, then 2, then 0.
    let team = design(&experiment, "all.job.a: -3  all.job.b: -1  all.job.c: -2  all.way: (vector 0 0)");
    let jobs = Job::for_each([team], experiment.episodes(0, 8).unwrap().as_slice());
    let by_seed = [0.0, 0.0, 1.0, 1.0, 2.0, 2.0, 1.0, 1.0].map(|option| [option; 2]);
    for level in SimdLevel::available() {
        let tables = experiment
            .world()
            .run(&jobs, RunOptions { level, costly_metrics: false, record: false }, &Default::default())
            .unwrap();
        let taken: Vec<[f64; 2]> = tables[0].rows().map(|row| [row[0], row[1]]).collect();
        assert_eq!(taken, by_seed, "{}", level.name());
    }
}

/// A simulator that is another program. Its one metric is the number in the file `pay`.
#[cfg(unix)]
fn desk_with_a_simulator() -> crate::Desk {
    let script = r#"
        echo $$ >> started
        while read request; do
            case $request in
                *measure*) echo "{\"metrics\": {\"pay\": $(cat pay)}}" ;;
                *) [ -e hang ] && : > hanging && exec sleep 600
                   echo '{"agents": [{"x": 1}]}' ;;
            esac
        done"#;
    let toml = r#"
        search = { population = 4, generations = 2, episodes_each = 1 }
        validation.episodes = 0
        test.episodes = 2
        [world]
        name = "process"
        command = ["sh", "sim.sh"]
        steps = 1
        metrics = { pay = "max" }
        roles.robot = { sensors = { x = "number" }, actions = { move = "number" } }"#;
    let desk = crate::Desk::new();
    desk.write("sim.sh", script).write("sim.toml", toml).write("pay", "1");
    desk
}

#[cfg(unix)]
#[test]
fn a_folder_refuses_a_simulator_that_has_changed() {
    let desk = desk_with_a_simulator();
    desk.run("evolve sim.toml --out run");
    desk.run("compare sim.toml --seeds 2 --out study");
    let result = desk.read("run/result.json");

    let lines = ["resume run --generations 3", "compare sim.toml --seeds 3 --out study", "report run --simulate"];
    desk.write("pay", "2");
    lines.iter().for_each(|line| desk.refuses(line, &["another simulator", "`pay` was 1, and is now 2"]));
    assert_eq!(desk.read("run/result.json"), result);

    desk.write("pay", "1");
    lines.iter().for_each(|line| drop(desk.run(line)));
    desk.write("pay", "2").write("run/fingerprint.json", "{").refuses(lines[0], &["fingerprint.json", "delete it"]);
    std::fs::remove_file(desk.path().join("run/fingerprint.json")).unwrap();
    assert_eq!(desk.json("resume run --generations 4")["test"]["pay"], 2.0);
}

#[cfg(unix)]
#[test]
fn sigterm_keeps_the_run_and_leaves_no_child_behind() {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    let desk = desk_with_a_simulator();
    let kill = |signal: &str, process: &str| {
        Command::new("sh").args(["-c", r#"kill "$0" "$1""#, signal, process]).output().unwrap().status.success()
    };
    let mut command = desk.command("evolve sim.toml --out run search.generations=100000000");
    let mut run = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let mut await_file = |name: &str| {
        while !desk.path().join(name).exists() {
            assert_eq!(run.try_wait().unwrap(), None);
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    };
    await_file("run/checkpoint.bin");
    desk.write("hang", "");
    await_file("hanging");
    assert!(kill("-TERM", &run.id().to_string()));
    assert_eq!(run.wait().unwrap().signal(), Some(15));
    assert!(desk.read("run/result.json").contains("interrupted"));
    assert!(!desk.read("started").lines().any(|child| kill("-0", child)));
}
