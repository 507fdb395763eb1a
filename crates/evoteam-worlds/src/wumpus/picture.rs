//! Draws an episode.

use evoteam_core::trace::{Frame, Look, Shape, Trace};
use evoteam_core::{Episode, Interrupt, Result};

use super::cave::{Cave, Cell, SIDE};
use super::hunt::Hunt;

/// The most frames after the first.
const FRAMES: u32 = 300;
/// The cells across an agent, a wumpus or a piece of gold. At one cell they would be too small to see.
const FIGURE: f32 = 4.0;

/// Runs an episode of at most `steps` steps, whose hunt keeps a log.
pub fn trace(hunt: &mut Hunt, episode: Episode, steps: u32) -> Result<Trace> {
    let interrupt = &Interrupt::default();
    hunt.reset(episode);
    hunt.run_through(steps, interrupt)?;
    let time = hunt.time();
    let stride = time.div_ceil(FRAMES);

    hunt.reset(episode);
    let frames = (0..=time.div_ceil(stride)).map(|number| {
        hunt.run_through(time.min(number * stride), interrupt)?;
        let messages = hunt.scene.courier.radio().take_log();
        Ok(Frame { step: hunt.time(), shapes: figures(hunt), messages, turns: Vec::new() })
    });
    let frames = frames.collect::<Result<_>>()?;
    let remarks = match hunt.scene.pieces_left {
        0 => Vec::new(),
        left => vec![format!("{left} of {} pieces of gold were never picked up.", hunt.scene.lying.len())],
    };
    Ok(Trace { scenery: scenery(hunt.scene.cave), frames, metrics: hunt.measure().into(), remarks })
}

/// The rectangle from a top-left to a bottom-right cell. In a trace, y goes up.
fn block(cave: &Cave, look: Look, first: Cell, last: Cell) -> Shape {
    let (x, y) = ((first.x + last.x) as f32 / 2.0, (cave.height - 1) as f32 - (first.y + last.y) as f32 / 2.0);
    Shape::new(look, x, y).sized((last.x - first.x + 1) as f32, (last.y - first.y + 1) as f32)
}

fn scenery(cave: &Cave) -> Vec<Shape> {
    let mut shapes = vec![block(cave, Look::Area, Cell::default(), Cell { x: cave.width - 1, y: cave.height - 1 })];
    for room in 0..cave.rooms() {
        let part = |look, [left, top, right, bottom]: [i32; 4]| {
            block(cave, look, cave.cell(room, left, top), cave.cell(room, right, bottom))
        };
        shapes
            .push(part(if room == 0 { Look::Goal } else { Look::Area }, [0, 0, SIDE - 1, SIDE - 1]).labelled(room + 1));
        let sides = [[-1, -1, SIDE, -1], [-1, 0, -1, SIDE - 1], [SIDE, 0, SIDE, SIDE - 1]];
        let beside_door = [[-1, SIDE, SIDE / 2 - 1, SIDE], [SIDE / 2 + 1, SIDE, SIDE, SIDE]];
        shapes.extend(sides.into_iter().chain(beside_door).map(|wall| part(Look::Wall, wall)));
    }
    shapes
}

fn figures(hunt: &Hunt) -> Vec<Shape> {
    let scene = &hunt.scene;
    let figure = |look, cell| block(scene.cave, look, cell, cell).sized(FIGURE, FIGURE);
    let gold = scene.layout.gold.iter().zip(&scene.lying).filter(|(_, lying)| **lying);
    let wumpuses = scene.layout.wumpuses.iter().zip(&scene.alive).filter_map(|(cell, &alive)| cell.filter(|_| alive));
    let mut shapes: Vec<Shape> = gold.map(|(&(_, cell), _)| figure(Look::Item, cell)).collect();
    shapes.extend(wumpuses.map(|cell| figure(Look::Threat, cell)));
    for (agent, body) in scene.bodies.iter().enumerate() {
        let (cell, carrier) = (body.walk.cell_before(hunt.next_step_of(agent)), hunt.carriers.get(agent));
        shapes.push(figure(Look::Agent, cell).of(agent).labelled(if carrier.is_some() { "C" } else { "F" }));
        if carrier.is_some_and(|carrier| carrier.holds_gold) {
            shapes.push(figure(Look::Item, cell.shifted(2, -2)).sized(FIGURE * 0.75, FIGURE * 0.75).of(agent));
        }
    }
    shapes
}
