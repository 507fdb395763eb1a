//! Pursuit: capture, requests and bad maps.

use crate::trial::{build, on_maps};
use crate::{assert_refused, mean, measure};

#[test]
fn capture_takes_all_four_sides() {
    let world = &*on_maps("pursuit", "[world]", "..0..\n.....\n1.P.2\n.....\n..3..\n\n.0.\n1P2\n3..").unwrap();
    assert_eq!(measure(world, "all: Prey", "fitness", 2)[0], 12000.0 + 80.0 * 51.0);
    assert_eq!(measure(world, "all: Ag0", "fitness", 2)[1], 9000.0);
}

#[test]
fn a_request_is_answered_only_in_time() {
    let team = "all: (if>= Prey V1 Prey (Request_1 (Request_2 (Request_3 Rand))))";
    let mute = "all: (if>= Prey V1 Prey Rand)";
    let perfect = &*build("pursuit", "", &[]).unwrap();
    assert!(mean(perfect, team, "distance", 200) < mean(perfect, mute, "distance", 200));
    for channel in ["channel.delay = 1", "channel.loss = 1", "channel.range = 0"] {
        let world = &*build("pursuit", channel, &[]).unwrap();
        assert_eq!(measure(world, team, "fitness", 50), measure(perfect, mute, "fitness", 50));
        assert!(mean(world, team, "messages", 50) > 0.0);
    }
}

#[test]
fn the_measured_loss_matches_its_setting() {
    // With full sight each of the 204 requests that arrives is answered.
    let world = &*build("pursuit", "channel.loss = 0.3\nworld.sight = inf", &[]).unwrap();
    let answers = mean(world, "all: (if>= (Request_1 V1) V1 Ag0 Ag0)", "messages", 500) - 204.0;
    assert!((answers / 204.0 - 0.7).abs() < 0.01, "{answers}");
}

#[test]
fn bad_maps_are_refused_with_the_cause() {
    for (map, words) in [
        ("012\n.P.\n...", "a capture takes 4"),
        ("012\nP..\n3..", "beside a wall"),
        ("012\n...\n3..", "needs one prey"),
        (".....\n.....", "no place for the prey"),
    ] {
        assert_refused(on_maps("pursuit", "[world]", map), words);
    }
    assert_refused(build("pursuit", "world.agents = 3", &[]), "a capture takes 4");
    assert_refused(build("pursuit", "world.agents = 121", &[]), "too few");
}
