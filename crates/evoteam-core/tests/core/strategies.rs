//! Strategy files and the courier, in a world that is not the Wumpus World.

use evoteam_core::Source;
use evoteam_core::comm::{Channel, Radio};
use evoteam_core::strategy::{Courier, Fact, Facts, Kind, Role, Row, Strategy, Timing};

const POSITION: usize = 0;
const SIGHTING: usize = 1;

/// Four scouts and a base.
fn facts() -> Facts {
    Facts {
        roles: vec![Role::new("scout", &["moving", "low_battery"]), Role::new("base", &[])],
        agents: vec![0, 0, 0, 0, 1],
        facts: vec![Fact::new("position", Kind::Single, 0), Fact::new("sighting", Kind::Multi, 0)],
        defaults: Vec::new(),
        longest_interval: 4,
    }
}

fn parse(text: &str) -> Result<Strategy, String> {
    Strategy::parse(&Source::new("plan.strategy", text), &facts()).map_err(|error| error.to_string())
}

fn courier(text: &str, channel: Channel) -> Courier<char> {
    let mut courier = Courier::new(&facts(), &parse(text).unwrap(), Radio::new(channel, 5, false));
    courier.reset(7);
    courier
}

fn heard(courier: &mut Courier<char>, step: u32) -> Vec<(usize, char)> {
    std::iter::from_fn(|| courier.receive(step)).map(|delivery| (delivery.to, delivery.value)).collect()
}

#[test]
fn every_row_reads_back_as_words_and_as_a_tuple() {
    let facts = facts();
    facts.check().unwrap();
    for (fact, role) in facts.pairs() {
        for count in 1..=facts.members(role).count() {
            for (number, timing) in (1..).zip(facts.timings(fact)) {
                let strategy = Strategy::new([Row { fact, role, count, timing }]);
                assert_eq!(parse(&strategy.text(&facts)).unwrap(), strategy);
                assert_eq!(parse(&format!("({},{},{count},{number})", fact + 1, role + 1)).unwrap(), strategy);
            }
        }
    }
    for strategy in [facts.silence(), facts.broadcast()] {
        assert_eq!(parse(&strategy.text(&facts)).unwrap(), strategy);
    }
}

#[test]
fn a_role_is_not_taken_for_one_that_is_named_like_its_plural() {
    let mut facts = facts();
    facts.roles[1].name = "scouts".into();
    let text = facts.broadcast().text(&facts);
    assert_eq!(Strategy::parse(&Source::new("", &text), &facts).unwrap(), facts.broadcast());
}

#[test]
fn a_file_may_be_typed_in_many_ways() {
    let clean = parse("send position to the 2 nearest scouts while low_battery\nsend sighting to all bases").unwrap();
    assert_eq!(clean.rows()[0], Row { fact: POSITION, role: 0, count: 2, timing: Timing::InState(1) });
    for text in [
        "\u{feff}; a plan\r\n\r\nSend Sighting to the nearest base on every update.\r\n\tSEND position TO nearest 2 \
         Scout when Low-Battery # why",
        "(2, 2, 1, 1), (1 1 2 6)",
        "send sighting to all bases, (1 1 2 6)",
        "(1 1 2 6)\nSend sighting to all bases.",
    ] {
        assert_eq!(parse(text).unwrap(), clean);
    }
}

#[test]
fn errors_show_the_place_and_the_cause() {
    for (text, place, cause) in [
        ("\nsend positon to all scouts", ":2:6", "unknown fact `positon`; did you mean `position`?"),
        ("send position to all drones", ":1:22", "unknown role `drones`; known are scouts, bases"),
        ("send position to all scouts while asleep", ":1:35", "unknown scout state `asleep`"),
        ("(1,1,1,1)\nsend position to all scouts", ":2:1", "repeated row: line 1"),
        ("send position to all scouts every 0 steps", ":1:35", "from 1 to"),
        ("(3,1,1,1)", ":1:2", "fact, from 1 to 2"),
        ("(1,1,5,1)", ":1:6", "scouts from 1 to 4"),
        ("(1,1,1,7)", ":1:8", "state, from 1 to 6"),
        ("My plan", ":1:1", "a comment starts with `;`"),
        ("send", ":1:5", "expected a fact"),
    ] {
        let error = parse(text).unwrap_err();
        assert!(error.contains(&format!("plan.strategy{place}")) && error.contains(cause), "{error}");
    }
    let whole = "send position to the 2 nearest scouts every 3 steps\n(2,1,1,1)€";
    assert!(whole.char_indices().filter(|&(end, _)| parse(&whole[..end]).is_err()).count() > 40);
}

#[test]
fn a_declaration_that_does_not_hold_together_is_refused() {
    let faults: [fn(&mut Facts); 4] = [
        |facts| facts.facts[1].name = "Position".into(),
        |facts| facts.roles[0].states[0] = "two words".into(),
        |facts| facts.agents.push(2),
        |facts| facts.defaults.push(Row { fact: 0, role: 1, count: 2, timing: Timing::OnUpdate }),
    ];
    for fault in faults {
        let mut facts = facts();
        fault(&mut facts);
        assert!(facts.check().is_err());
    }
}

#[test]
fn the_nearest_who_are_present_hear_and_ties_go_to_the_lowest_number() {
    let mut courier = courier("send sighting to the 2 nearest scouts", Channel::default());
    courier.update(1, SIGHTING, 'a');
    assert_eq!(courier.send(1, 1, 0, |other| [9.0, 0.0, 9.0, 4.0][other]), 2);
    assert_eq!(heard(&mut courier, 1), [(3, 'a'), (0, 'a')]);
    courier.set_present(0, false);
    courier.update(1, SIGHTING, 'b');
    courier.send(1, 2, 0, |_| 0.0);
    assert_eq!(heard(&mut courier, 2), [(2, 'b'), (3, 'b')]);
}

#[test]
fn an_interval_sends_the_latest_change_or_all_new_values_in_one_message() {
    let rows = "send position to all bases every 3 steps\nsend sighting to all bases every 3 steps";
    let mut courier = courier(rows, Channel { delay: 2, ..Channel::default() });
    let mut turn = |step, fact, value| {
        courier.update(0, fact, value);
        (courier.send(0, step, 0, |_| 0.0), courier.next_send(0))
    };
    assert_eq!([turn(1, POSITION, 'a'), turn(2, POSITION, 'b')], [(0, Some(3)); 2]);
    assert_eq!(turn(3, SIGHTING, 'x'), (2, None));
    // Back at the value that was last sent, there is no news.
    assert_eq!([turn(4, POSITION, 'c'), turn(5, POSITION, 'b'), turn(6, POSITION, 'b')].map(|turn| turn.0), [0; 3]);
    assert_eq!([turn(8, SIGHTING, 'y'), turn(9, SIGHTING, 'z')], [(0, Some(9)), (1, None)]);
    assert_eq!((heard(&mut courier, 4), courier.next_arrival()), (vec![], Some(5)));
    assert_eq!(heard(&mut courier, 5), [(4, 'b'), (4, 'x')]);
    assert_eq!(heard(&mut courier, 11), [(4, 'y'), (4, 'z')]);
}

#[test]
fn a_state_sends_only_what_is_produced_in_it() {
    let mut courier = courier("send position to all bases while low_battery", Channel::default());
    for (step, (value, states)) in (1..).zip([('a', 0b01), ('a', 0b10), ('b', 0b11), ('b', 0b10)]) {
        courier.update(0, POSITION, value);
        courier.send(0, step, states, |_| 0.0);
    }
    assert_eq!(heard(&mut courier, 4), [(4, 'b')]);
}
