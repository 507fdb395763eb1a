//! The Wumpus World against its literal reference, and against the means of an independent prototype.

mod literal;
mod pair;

use std::collections::HashSet;

use evoteam_core::luck::{self, Rng};
use evoteam_core::trace::Look;
use evoteam_core::{Error, Interrupt, Job, World};
use rand::RngExt;
use rand::seq::IndexedRandom;

use literal::Tuple;
use pair::{MIN_ENERGY, Pair, episodes, max_comm};

#[rustfmt::skip]
const MIN_TIME: &[Tuple] = &[
    [1, 1, 2, 1], [2, 1, 3, 10], [3, 1, 3, 15], [3, 2, 3, 5], [4, 2, 2, 10], [5, 1, 5, 3],
    [5, 2, 1, 7], [6, 1, 1, 5], [6, 2, 2, 11], [7, 1, 2, 3], [7, 2, 2, 4], [8, 1, 4, 7],
];

const TEN_TIMES: &str = "[world]\ncarriers = 50\nfighters = 30\nrooms = 120\nwumpuses = 50\ngold = 100";

fn random_tuples(pair: &Pair, rng: &mut Rng) -> Vec<Tuple> {
    let density = rng.random();
    let mut tuples = max_comm(pair.settings.carriers, pair.settings.fighters);
    tuples.retain(|_| rng.random_bool(density));
    for [instance, _, count, timing] in &mut tuples {
        *count = rng.random_range(1..=*count);
        *timing = if rng.random_bool(0.3) { 1 } else { rng.random_range(1..=if *instance <= 5 { 18 } else { 12 }) };
    }
    tuples
}

fn random_settings(rng: &mut Rng) -> String {
    let rooms = rng.random_range(2..=21);
    let mut toml = format!("[world]\nrooms = {rooms}\nwumpuses = {}\n", rng.random_range(0..rooms));
    let mut choose = |key: &str, values: &[&str]| toml += &format!("{key} = {}\n", values.choose(rng).unwrap());
    choose("carriers", &["1", "2", "5", "9"]);
    choose("fighters", &["1", "3", "4"]);
    choose("gold", &["1", "4", "10", "40"]);
    choose("steps", &["1", "90", "401", "2000", "2000", "2000"]);
    for action in ["move", "pickup", "drop", "shoot", "message"] {
        choose(&format!("{action}_cost"), &["0.0", "0.3", "1.0", "7.0"]);
    }
    choose("[channel]\nloss", &["0.0", "0.0", "0.3", "1.0"]);
    choose("delay", &["0", "0", "1", "7", "150"]);
    choose("range", &["inf", "inf", "50.0"]);
    choose("budget", &["inf", "inf", "1.0", "5.0"]);
    toml
}

fn assert_agree(toml: &str, strategies: usize, rng: &mut Rng) {
    let pair = Pair::new(toml).unwrap();
    for _ in 0..strategies {
        let tuples = random_tuples(&pair, rng);
        let episodes = [(); 3].map(|()| evoteam_core::Episode { map: 0, layout: rng.random(), seed: rng.random() });
        for (fast, episode) in pair.fast(&tuples, &episodes).rows().zip(episodes) {
            assert_eq!(fast, pair.literal(&tuples, episode), "{toml}\n{tuples:?}\n{episode:?}");
        }
    }
}

#[test]
fn skipping_changes_no_metric_in_the_papers_world() {
    assert_agree("", 250, &mut luck::rng(1, "test", [0, 0]));
}

#[test]
fn skipping_changes_no_metric_under_any_settings_and_link() {
    let mut rng = luck::rng(2, "test", [0, 0]);
    for _ in 0..120 {
        assert_agree(&random_settings(&mut rng), 5, &mut rng);
    }
    assert_agree(TEN_TIMES, 2, &mut rng);
}

#[test]
fn the_four_strategies_have_the_prototypes_means() {
    let pair = Pair::new("").unwrap();
    // Energy, time, moves and messages.
    let expected = [
        ("min-comm", &[][..], [4982.0, 948.0, 4948.0, 7.9]),
        ("max-comm", &max_comm(5, 3), [4611.0, 582.0, 3763.0, 824.0]),
        ("min-energy", MIN_ENERGY, [3726.0, 681.0, 3617.0, 84.0]),
        ("min-time", MIN_TIME, [4123.0, 582.0, 3763.0, 337.0]),
    ];
    for (baseline, (name, tuples, means)) in pair.world.spec().baselines.iter().zip(expected) {
        assert_eq!((baseline.name.as_str(), &baseline.design), (name, &pair.design(tuples)));
        let metrics = pair.fast(tuples, &episodes(4000));
        for (metric, mean) in means.into_iter().enumerate() {
            assert!((metrics.mean(metric) / mean - 1.0).abs() < 0.03, "{name}: {} for {mean}", metrics.mean(metric));
        }
    }
}

#[test]
fn under_total_loss_agents_move_as_if_nothing_were_sent() {
    let lossy = Pair::new("channel.loss = 1.0").unwrap().fast(&max_comm(5, 3), &episodes(50));
    let mute = Pair::new("channel.budget = 0.0").unwrap().fast(&[], &episodes(50));
    assert!(lossy.column(2).eq(mute.column(2)));
    assert!(lossy.mean(3) > 100.0 && mute.mean(3) == 0.0);
}

#[test]
fn an_interrupt_stops_an_episode() {
    let (pair, interrupt) = (Pair::new("").unwrap(), Interrupt::default());
    interrupt.trigger();
    let jobs = Job::for_each([pair.design(MIN_ENERGY)], episodes(1));
    assert!(matches!(pair.world.run(&jobs, crate::trial::options(), &interrupt), Err(Error::Interrupted)));
}

#[test]
fn layouts_have_what_the_settings_ask_for_on_distinct_cells() {
    let pair = Pair::new("[world]\nrooms = 3\nwumpuses = 2\ngold = 968").unwrap();
    let layout = pair.world.placement(episodes(1)[0]);
    assert_eq!(layout.gold.iter().collect::<HashSet<_>>().len(), 968);
    assert_eq!(layout.wumpuses.iter().map(Option::is_some).collect::<Vec<_>>(), [false, true, true]);
    for (toml, key) in [("world.rooms = 5", "world.wumpuses"), ("world.gold = 6000", "world.gold")] {
        assert!(Pair::new(toml).err().unwrap().to_string().contains(key));
    }
}

#[test]
fn a_trace_has_every_message_and_agents_that_never_jump() {
    let pair = Pair::new("[channel]\nloss = 0.2\ndelay = 3").unwrap();
    for (tuples, episode) in [MIN_TIME, &[]].into_iter().cycle().zip(episodes(20)) {
        let trace = pair.world.trace(&pair.design(tuples), episode, &Default::default()).unwrap();
        assert_eq!(trace.metrics, pair.literal(tuples, episode));
        assert_eq!(trace.frames.iter().map(|frame| frame.messages.len()).sum::<usize>() as f64, trace.metrics[3]);
        assert_eq!((trace.frames[0].step, trace.frames.last().unwrap().step), (0, trace.metrics[1] as u32));
        assert!(trace.frames.len() <= 301);
        for [before, after] in trace.frames.array_windows() {
            let [from, to] = [before, after].map(|frame| frame.shapes.iter().filter(|shape| shape.look == Look::Agent));
            let steps = (after.step - before.step) as f32;
            assert!(from.zip(to).all(|(from, to)| (from.x - to.x).abs() + (from.y - to.y).abs() <= steps));
            assert!(after.messages.iter().all(|message| (before.step + 1..=after.step).contains(&message.step)));
        }
    }
}
