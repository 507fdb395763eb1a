//! Generates narrow passages, so that a team cannot overfit to a few.

use evoteam_core::luck::{self, Rng};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::{Cell, Floor, Map};

const SIDE: i16 = 10;
const AGENTS: usize = 4;
/// The least width of the room on each side of the wall.
const ROOM: i16 = 3;

/// Two rooms, a wall between them with one gap, and four agents near the gap whose goals lie in the other room.
pub(super) fn passage(layout: u32) -> Map {
    let rng = &mut luck::rng(layout.into(), "passage", [0; 2]);
    let thickness = rng.random_range(1..=SIDE - 2 * ROOM);
    let wall = rng.random_range(ROOM..=SIDE - ROOM - thickness);
    let gap = rng.random_range(1..SIDE - 2);
    let height = if rng.random_ratio(1, 5) { 2 } else { 1 };
    let is_open = |cell: Cell| !(wall..wall + thickness).contains(&cell.x) || (gap..gap + height).contains(&cell.y);

    // A cell of the left or the right room, so many columns from the wall, and at most `spread` rows from the gap.
    let mut taken = Vec::new();
    let mut draw = |left: bool, least: i16, spread: i16, rng: &mut Rng| loop {
        let depth = rng.random_range(least..=if left { wall } else { SIDE - wall - thickness });
        let x = if left { wall - depth } else { wall + thickness - 1 + depth };
        let cell = Cell::new(x, rng.random_range(gap - spread..gap + height + spread).clamp(0, SIDE - 1));
        if !taken.contains(&cell) {
            taken.push(cell);
            return cell;
        }
    };
    let on_the_left = if rng.random_ratio(1, 6) { 1 } else { 2 };
    let spread = rng.random_range(1..=2);
    // No goal lies next to the wall, where an agent that has arrived would shut the gap.
    let goals: Vec<Cell> = (0..AGENTS).map(|agent| draw(agent >= on_the_left, 2, spread, rng)).collect();
    let mut trips: Vec<_> =
        (0..AGENTS).map(|agent| (draw(agent < on_the_left, 1, spread, rng), goals[agent])).collect();
    trips.shuffle(rng);

    let [flip_x, flip_y, swap]: [bool; 3] = rng.random();
    let flip = |cell: Cell| {
        Cell::new(if flip_x { SIDE - 1 - cell.x } else { cell.x }, if flip_y { SIDE - 1 - cell.y } else { cell.y })
    };
    let turn = |cell: Cell| if swap { Cell::new(cell.y, cell.x) } else { cell };
    let (starts, goals) = trips.into_iter().map(|(start, goal)| (turn(flip(start)), turn(flip(goal)))).unzip();
    let floor = Floor::new(SIDE as usize, SIDE as usize, |cell| is_open(flip(turn(cell))));
    Map::new("passages".to_owned(), floor, starts, goals)
}
