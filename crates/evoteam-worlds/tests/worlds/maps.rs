//! Map files: as people save them, with mistakes, and without agents.

use std::collections::HashSet;

use evoteam_core::trace::Look;
use evoteam_core::{Episode, Result, Source, luck};
use evoteam_worlds::grid::{Cell, DIRECTIONS, Floor, Legend, Map};

use crate::trial::{self, build, on_maps};
use crate::{assert_refused, cautions, mean, measure};

const MAP: &str = "type octile\nheight 3\nwidth 5\nmap\n...@.\n.T.@.\n...@.\n";
const LEGEND: Legend = Legend { goals: true, marks: "", words: "", check: |_| None };

#[test]
fn a_map_means_the_same_however_it_is_saved() {
    let fitness = |map| measure(&*on_maps("navigation", "[world]", map).unwrap(), "all: (+ Goal Rand)", "fitness", 8);
    for map in ["\u{feff}0.#b\r\n1..a\r\n", "\n\n; title\n 0 . # B\n1,.,.,A\n,,,\n"] {
        assert_eq!(fitness(map), fitness("0.#b\n1..a"));
    }
}

/// The name and the rows of each map of a text.
fn read(text: &str) -> Result<Vec<(String, String)>> {
    let draw = |map: Map| {
        let sign = |cell: Cell| match [&map.starts, &map.goals].map(|cells| cells.iter().position(|&it| it == cell)) {
            [Some(agent), _] => char::from(b'0' + agent as u8),
            [_, Some(agent)] => char::from(b'a' + agent as u8),
            _ if map.floor.is_open(cell) => '.',
            _ => '#',
        };
        let (width, height) = map.floor.size();
        let rows: Vec<String> =
            (0..height).rev().map(|y| (0..width).map(|x| sign(Cell::new(x, y))).collect()).collect();
        (map.name.clone(), rows.join("/"))
    };
    Ok(Map::parse_all(&Source::new("maps.txt", text), &LEGEND)?.into_iter().map(draw).collect())
}

#[test]
fn every_cell_of_a_spreadsheet_counts() {
    for (text, rows) in [
        ("0,,,#,,,a", "0..#..a"),
        ("0\t\t#\t\n\t\t\t\n\t#\t\ta", "0.#./..../.#.a"),
        ("0;;#\n;;\n;#;a\n", "0.#/.../.#a"),
        ("0,,\n,,\n,,a", "0../.../..a"),
        (".,,,,\n,,,,\n,#,#,#,\n,,,,\n,,,,.", "...../...../.###./...../....."),
        ("0, ,a\n.,.,.", "0.a/..."),
        ("\"0\",\"\",\"#\"\n\"\",\".\",\"a\"", "0.#/..a"),
        ("\"0\";\".\";\"a\"", "0.a"),
        ("\"0.a\",,\n\".#.\",,", "0.a/.#."),
        (",,,,\n,0,.,a,\n,#,.,.,\n,,,,", "0.a/#.."),
        (";0;.;a\n;#;.;.\n;;;", "0.a/#.."),
        ("\t0.a\t\n  .#.\n\t\n", "0.a/.#."),
        ("0   .   a\n#   #   #", "0.a/###"),
        ("0 # a", "0#a"),
        ("0.#\r\r\n..a\r\r\n", "0.#/..a"),
        (";;;;;;\n;; A\n;\n0.a", "0.a"),
    ] {
        assert_eq!(read(text).unwrap(), [("map 1".to_owned(), rows.to_owned())], "{text:?}");
    }
}

#[test]
fn a_name_starts_a_map() {
    for text in [
        "; A\n..#\n...\n; hall two\n#..\n",
        "; A\n\n..#\n...\n\n; a remark\n; hall two\n\n#..\n; the end",
        "; A,,\n.,.,#\n.,.,.\n,,\n\"; hall two\",,\n#,.,.\n",
        "; A\n.;.;#\n.;.;.\n\"; hall two\";;\n#;.;.\n",
    ] {
        let expected = [("A", "..#/..."), ("hall two", "#..")].map(|(name, rows)| (name.to_owned(), rows.to_owned()));
        assert_eq!(read(text).unwrap(), expected, "{text:?}");
    }
    let widths = read(".,#,,\n,,,\n.,.,.,#").unwrap();
    assert_eq!([&widths[0].1, &widths[1].1], [".#", "...#"]);
}

#[test]
fn what_could_mean_two_maps_is_refused() {
    assert_refused(read("0   a"), "write `.` for floor");
    assert_refused(read("#####\n#0 a#\n#####"), "write `.` for floor");
    assert_refused(read("0,,a\n,,"), "empty row at this edge");
    assert_refused(read(",0,,a"), "empty column at this edge");
    assert_refused(read("0..a\n; the aisle\n...."), "put a blank line above it");
}

#[test]
fn the_longest_trip_is_that_of_a_plain_search() {
    for seed in 0..200 {
        let text = trial::random_map(&mut luck::rng(seed, "trips", [0; 2]), (12, 9), "012345abcdef", 0.3);
        let map = Map::parse_all(&Source::new("", &text), &LEGEND).unwrap().remove(0);
        let steps = |agent: usize| {
            let mut reached = HashSet::from([map.starts[agent]]);
            (1..12 * 9).find(|_| {
                let beside: Vec<Cell> = reached.iter().flat_map(|&cell| DIRECTIONS.map(|step| cell + step)).collect();
                reached.extend(beside.into_iter().filter(|&cell| map.floor.is_open(cell)));
                reached.contains(&map.goals[agent])
            })
        };
        let (found, longest) = (map.longest_trip_over(12), (0..6).filter_map(steps).max().filter(|&steps| steps > 12));
        assert_eq!((found.map(|trip| trip.1), found.and_then(|trip| steps(trip.0))), (longest, longest), "{text}");
    }
}

#[test]
fn a_map_that_no_team_can_solve_is_named() {
    let bends = "##########.\n...........\n.##########\n...........\n".repeat(2);
    let snake = [("a.txt", &*format!("0..........\n{bends}##########.\na.........."))];
    assert!(
        cautions("navigation", "world.maps = 'a.txt'", &snake).contains("agent 0 needs 70 steps, and the limit is 51")
    );
    assert!(!cautions("navigation", "world.maps = 'a.txt'\nworld.steps = 70", &snake).contains("No team"));
    let shared = [("a.scen", "version 1\n0 a.map 5 3 0 0 2 2 1\n0 a.map 5 3 1 0 2 2 1"), ("a.map", MAP)];
    assert!(cautions("navigation", "world.maps = 'a.scen'", &shared).contains("agents 0 and 1 have the same goal"));
}

#[test]
fn bad_maps_are_refused_with_the_cause() {
    let wide = format!("0a{}", ".".repeat(20_000));
    for (map, words) in [
        ("", "there is no map"),
        ("0.a\n..", "this row has 2 cells"),
        ("0.?a", "`?` has no meaning"),
        ("0a0", "stands twice"),
        ("0..", "has no `a`"),
        ("1.b", "has no start `0`"),
        ("...", "set world.agents"),
        (&wide, "too large"),
        ("type octile\nheight 99999999999\nwidth 99999999999\nmap\n", "too large"),
        ("type octile\nheight 2\nwidth 2\nmap\n..\n", "fewer rows"),
    ] {
        assert_refused(on_maps("navigation", "[world]", map), words);
    }
    assert_refused(on_maps("navigation", "[world]\nagents = 5", MAP), "8 connected cells");
    assert_refused(on_maps("navigation", "[world]\nagents = 2", "0.a"), "world.agents is 2");
    let large = format!("{}\n", ".".repeat(300)).repeat(300);
    assert_refused(on_maps("navigation", "[world]\nagents = 400\nwalls = true", &large), "holds at most 372");
}

#[test]
fn a_scenario_counts_rows_from_the_top() {
    let world = |rows: &str| {
        let scenario = format!("version 1\n{rows}");
        build("navigation", "world.maps = 'a.scen'", &[("a.scen", &scenario), ("a.map", MAP)])
    };
    let down = world("0\ta.map\t5\t3\t4\t0\t4\t2\t2\n").unwrap();
    assert_eq!(measure(&*down, "all: [0,-1]", "steps", 1), [2.0]);
    let quoted = world("\"0\",\"a.map\",\"5\",\"3\",\"4\",\"0\",\"4\",\"2\",\"2\"").unwrap();
    assert_eq!(measure(&*quoted, "all: [0,-1]", "steps", 1), [2.0]);
    assert_refused(world("0\ta.map\t5\t3\t1\t1\t0\t0\t2\n"), "is a wall of a.map");
    let halls = [("a.scen", "version 1\n0 a.map 3 2 0 0 2 0 2"), ("a.map", ".@.\n\n...")];
    assert_refused(build("navigation", "world.maps = 'a.scen'", &halls), "holds several maps");
    assert_refused(world("0\tb.map\t5\t3\t0\t0\t0\t2\t2\n"), "no `b.map` beside");
}

#[test]
fn drawn_goals_are_distinct_reachable_and_depend_on_the_layout_alone() {
    let world = &*on_maps("navigation", "[world]\nagents = 4", MAP).unwrap();
    let goals = |layout, seed| -> Vec<_> {
        let scenery = world.trace(
            &trial::team(world, "all: Goal").unwrap().into(),
            Episode { map: 0, layout, seed },
            &Default::default(),
        );
        let goals = scenery.unwrap().scenery.into_iter().filter(|shape| shape.look == Look::Goal);
        goals.map(|goal| (goal.x as i32, goal.y as i32)).collect()
    };
    let mut first_goals = HashSet::new();
    for layout in 0..100 {
        let drawn = goals(layout, 1);
        assert_eq!((HashSet::<_>::from_iter(&drawn).len(), &drawn), (4, &goals(layout, 2)));
        first_goals.insert(drawn[0]);
    }
    assert_eq!(first_goals, HashSet::from([(0, 0), (1, 0), (2, 0), (0, 1), (2, 1), (0, 2), (1, 2), (2, 2)]));
    assert_eq!(mean(world, "all: Ag0", "arrived", 100), 0.0);

    // More layouts than are kept, so that some are drawn twice.
    let alone = &*on_maps("navigation", "[world]\nagents = 1\nwalls = true", MAP).unwrap();
    assert_eq!(mean(alone, "all: Path", "solved", 5000), 1.0);
    assert_eq!(measure(alone, "all: Path", "steps", 5000), measure(alone, "all: Path", "steps", 5000));
}

#[test]
fn rectangles_cover_each_wall_once() {
    let text = trial::random_map(&mut luck::rng(1, "walls", [0; 2]), (30, 20), "", 0.6);
    let floor = Floor::new(30, 20, |cell| text.as_bytes()[cell.y as usize * 31 + cell.x as usize] == b'.');
    let cells = |(corner, (width, height)): (Cell, (i16, i16))| {
        (0..width).flat_map(move |x| (0..height).map(move |y| corner + Cell::new(x, y)))
    };
    let mut covered: Vec<Cell> = floor.walls().into_iter().flat_map(cells).collect();
    covered.sort_by_key(|&cell| floor.index(cell));
    assert_eq!(covered, floor.all_cells().filter(|&cell| !floor.is_open(cell)).collect::<Vec<_>>());
    assert_eq!(Floor::new(10, 10, |cell| !(4..6).contains(&cell.x) || cell.y == 5).walls().len(), 2);
}
