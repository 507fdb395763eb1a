//! What replays are drawn from.

use std::collections::HashSet;

use evoteam_core::trace::{Frame, Look, Trace};
use evoteam_core::{Episode, World, luck};

use crate::measure;
use crate::trial::{self, build, on_maps};

/// Of episode number `seed - 1`.
fn trace(world: &dyn World, team: &str, seed: u32) -> Trace {
    world
        .trace(&trial::team(world, team).unwrap().into(), Episode { map: 0, layout: seed, seed }, &Default::default())
        .unwrap()
}

fn cells(frame: &Frame, look: Look) -> Vec<(i32, i32)> {
    frame.shapes.iter().filter(|shape| shape.look == look).map(|shape| (shape.x as i32, shape.y as i32)).collect()
}

#[test]
fn frames_have_every_step_and_every_message() {
    let lossy = "channel = { loss = 0.3, delay = 2, budget = 2 }\nworld.commands = true";
    for name in ["navigation", "tiles", "negotiation", "pursuit"] {
        for (toml, delay) in [("world.commands = true", 0), (lossy, 2)] {
            let (world, rng) = (&*build(name, toml, &[]).unwrap(), &mut luck::rng(1, name, [0; 2]));
            let mut all_messages = 0;
            for _ in 0..10 {
                let team = trial::random_team(rng, world, 3, &["(+ Rand @)"]);
                let (trace, metric) = (trace(world, &team, 1), |name| measure(world, &team, name, 1)[0]);
                assert_eq!(trace.metrics[0], metric("fitness"));
                assert!(trace.frames.iter().map(|frame| frame.step).eq(0..=metric("steps") as u32));
                let messages =
                    trace.frames.iter().flat_map(|frame| frame.messages.iter().map(|sent| (frame.step, sent)));
                assert_eq!(messages.clone().count() as f64, metric("messages"));
                for (step, message) in messages {
                    assert!(message.step == step && message.arrives.is_none_or(|arrives| arrives == step + delay));
                    assert!(usize::from(message.topic) < world.spec().topics.len());
                    all_messages += 1;
                }
            }
            assert!(all_messages > 0, "{name}");
        }
    }
}

#[test]
fn a_tile_and_its_hole_vanish_together() {
    let trace = trace(&*on_maps("tiles", "[world]", "0T.O\n###.").unwrap(), "all: Tile", 1);
    let drawn = |look| trace.frames.iter().map(|frame| cells(frame, look)).collect::<Vec<_>>();
    assert_eq!(drawn(Look::Agent), [[(0, 1)], [(1, 1)], [(2, 1)]]);
    assert_eq!(drawn(Look::Item), [vec![(1, 1)], vec![(2, 1)], vec![]]);
    assert_eq!(drawn(Look::Goal), [vec![(3, 1)], vec![(3, 1)], vec![]]);
    let scenery: Vec<_> = trace.scenery.iter().map(|s| (s.look, s.x, s.y, s.width, s.height)).collect();
    assert_eq!(scenery, [(Look::Area, 1.5, 0.5, 4.0, 2.0), (Look::Wall, 1.0, 0.0, 3.0, 1.0)]);
}

#[test]
fn a_hunt_starts_anywhere_but_with_the_prey_off_the_edge() {
    let world = &*build("pursuit", "world.steps = 1", &[]).unwrap();
    let (mut prey_cells, mut first_cells, mut last_cells) = (HashSet::new(), HashSet::new(), HashSet::new());
    for seed in 0..2000 {
        let start = &trace(world, "all: Ag0", seed).frames[0];
        let (prey, pursuers) = (cells(start, Look::Threat), cells(start, Look::Agent));
        assert_eq!(prey.iter().chain(&pursuers).collect::<HashSet<_>>().len(), 5);
        prey_cells.insert(prey[0]);
        first_cells.insert(pursuers[0]);
        last_cells.insert(pursuers[3]);
    }
    assert_eq!(prey_cells, (1..10).flat_map(|x| (1..10).map(move |y| (x, y))).collect());
    assert_eq!((first_cells.len(), last_cells.len()), (121, 121));
}
