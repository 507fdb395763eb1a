//! `explain`, and facts that programs hear.

use evoteam::core::sim::{self, Better, Content, Declaration, Orders, Report, Role, Simulation};
use evoteam::core::trace::{Look, Shape};
use evoteam::explain::{Explanation, Verdict};
use evoteam::{Experiment, Recipe, Result};

use crate::{control, design, scores};

fn explain(name: &str, settings: &[&str], text: &str) -> Explanation {
    let experiment = Experiment::open(name, settings).unwrap();
    experiment.explain(&design(&experiment, text), &experiment.test_episodes(), &control()).unwrap()
}

#[test]
fn a_useless_row_and_an_essential_one_are_told_apart() {
    // Nobody acts on a fighter's goal. Without news of kills, carriers that were warned never return.
    let found = explain("wumpus", &["goal=time", "test.episodes=100"], "(4,1,5,1)(6,1,5,1)(8,1,5,1)");
    assert_eq!([found.parts[1].without.verdict, found.parts[2].without.verdict], [Verdict::Useless, Verdict::Helps]);
    assert!(found.parts.iter().all(|part| part.per_episode > 0.0));
    assert!(found.traffic.iter().any(|pair| pair.from.starts_with("fighter") && pair.to.starts_with("carrier")));
    let dead =
        found.channel.iter().find(|degraded| (degraded.setting, degraded.value) == ("channel.loss", 1.0)).unwrap();
    assert!(dead.score.low > found.score.high);
}

#[test]
fn each_message_primitive_and_branch_is_accounted_for() {
    let team = "all: (if>= Prey (*2 (*2 V1)) (Request_2 last) (if>= Prey V1 Prey (Request_1 Rand)))";
    let found = explain("pursuit", &["test.episodes=400"], team);
    // The prey is never seen four cells off, so the first request is never made.
    assert_eq!((found.parts[0].per_episode, found.parts[0].without.verdict), (0.0, Verdict::Useless));
    assert!(found.parts[1].per_episode > 1.0 && found.parts[1].without.verdict == Verdict::Helps);
    assert!(found.conclusion.starts_with("Communication helps"));
    let coverage = found.coverage.unwrap();
    assert_eq!((coverage.sensors, coverage.unused_branches.len()), (vec!["Rand".to_owned(), "Prey".to_owned()], 2));

    assert!(explain("navigation", &["test.episodes=9"], "all: Path").conclusion.contains("sends nothing"));
}

#[test]
fn a_world_that_counts_messages_otherwise_has_its_count_shown() {
    let team = "all.move: Rise  all.priority: (pibt Age Rank)  all.speak: 0";
    let found = explain("fleet", &["test.episodes=2", "world.steps=8", "world.agents=10"], team);
    assert!(found.messages == 0.0 && found.own_count.as_ref().unwrap().mean > 0.5);
    assert!(found.to_string().contains("broadcasts of an agent in a step"));
    assert!(!found.conclusion.contains("sends nothing"));

    assert!(explain("wumpus", &["test.episodes=2"], "(8,1,5,1)").own_count.is_none());
}

/// It draws two agents, and reports no positions.
struct Placeless;

impl Simulation for Placeless {
    fn reset(&mut self, _: u32) -> Result<()> {
        Ok(())
    }

    fn observe(&mut self, report: &mut Report) -> Result<()> {
        report.set(0, "news", true)
    }

    fn step(&mut self, _: &Orders) -> Result<bool> {
        Ok(true)
    }

    fn measure(&mut self) -> Result<Vec<(impl AsRef<str>, f64)>> {
        Ok(vec![("score", 1.0)])
    }

    fn shapes(&mut self) -> Result<Vec<Shape>> {
        Ok(vec![Shape::new(Look::Agent, 0_u8, 0_u8).of(0), Shape::new(Look::Agent, 8_u8, 0_u8).of(1)])
    }
}

#[test]
fn a_link_that_a_world_cannot_have_is_left_out() {
    let role = Role::new(2).fact("news", Content::Number);
    let world = sim::maker(Declaration::new(3).role("teller", role).metric("score", Better::Max), || Placeless);
    let recipe = Recipe::parse("placeless", "test.episodes = 2\nchannel.delay = 99_999").unwrap();
    let experiment = recipe.in_world(world).build().unwrap();
    let broadcast = experiment.design("broadcast").unwrap();
    let found = experiment.explain(&broadcast, &experiment.test_episodes(), &control()).unwrap();
    let tried: Vec<_> = found.channel.iter().map(|degraded| (degraded.setting, degraded.value)).collect();
    assert_eq!(tried[3..], [("channel.loss", 1.0), ("channel.delay", 100_000.0)]);
}

/// Each reading is checked against the frames: the last message of that fact, and where things were when it was sent.
#[test]
fn what_a_pursuer_hears_is_what_was_sent_and_when() {
    use evoteam::core::trace::{Frame, Look};
    let experiment =
        Experiment::open("pursuit-joint", &["channel.loss=0.3", "channel.delay=2", "test.episodes=20"]).unwrap();
    let text = "Agent0: HeardPrey Agent1: PreyAge all: Rand\nstrategy:\nsend prey to the 2 nearest pursuers";
    let (design, mut heard) = (design(&experiment, text), 0);
    let place = |frame: &Frame, look| frame.shapes.iter().find(|it| it.look == look).map(|it| [it.x, it.y]).unwrap();
    for episode in experiment.test_episodes() {
        let frames = experiment.world().trace(&design, episode, &Default::default()).unwrap().frames;
        for (step, turn) in
            (0..).zip(&frames).flat_map(|(step, frame)| frame.turns.iter().take(2).map(move |turn| (step, turn)))
        {
            let mut messages = frames.iter().flat_map(|frame| &frame.messages);
            let sent =
                messages.rfind(|it| it.to == turn.agent && it.arrives.is_some_and(|at| at <= step)).map(|it| it.step);
            let way = |sent: u32| {
                [0, 1].map(|axis| {
                    place(&frames[sent as usize - 1], Look::Threat)[axis]
                        - place(&frames[step as usize - 1], Look::Agent)[axis]
                })
            };
            let expected = if turn.agent == 0 {
                sent.map_or([0.0; 2], way)
            } else {
                [sent.map_or(51, |sent| step - sent) as f32, 0.0]
            };
            assert_eq!([turn.value.x, turn.value.y], expected);
            heard += usize::from(sent.is_some());
        }
    }
    assert!(heard > 100);
}

#[test]
fn under_total_loss_a_broadcast_is_paid_for_and_does_nothing() {
    let open = |loss| Experiment::open("pursuit-joint", &[loss, "test.episodes=100"]).unwrap();
    let score = |loss, name| scores(&open(loss), &open(loss).design(name).unwrap());
    let (lost, silent) = (score("channel.loss=1", "broadcast"), score("channel.loss=0", "silence"));
    assert_eq!(lost["fitness"], silent["fitness"]);
    assert!(
        lost["messages"].mean > 100.0
            && score("channel.loss=0", "broadcast")["distance"].mean < silent["distance"].mean
    );
}
