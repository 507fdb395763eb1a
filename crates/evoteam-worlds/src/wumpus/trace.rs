//! Draws an episode.

use evoteam_core::trace::{Frame, Look, Shape, Trace};
use evoteam_core::{Episode, Interrupt, Result};

use super::cave::{Cave, CaveCell, SIDE};
use super::episode::EpisodeRunner;

/// The most frames after the first.
const FRAMES: u32 = 300;
/// The cells across an agent, a wumpus or a piece of gold. At one cell they would be too small to see.
const FIGURE: f32 = 4.0;

/// Traces an episode of at most `steps` steps. The runner's radio must keep a log.
pub fn trace(runner: &mut EpisodeRunner, episode: Episode, steps: u32) -> Result<Trace> {
    let interrupt = &Interrupt::default();
    runner.reset(episode);
    runner.run_through(steps, interrupt)?;
    let time = runner.time();
    let stride = time.div_ceil(FRAMES);

    runner.reset(episode);
    let frames = (0..=time.div_ceil(stride)).map(|number| {
        runner.run_through(time.min(number * stride), interrupt)?;
        let messages = runner.state.courier.radio().take_log();
        Ok(Frame { step: runner.time(), shapes: figures(runner), messages, turns: Vec::new() })
    });
    let frames = frames.collect::<Result<_>>()?;
    let remarks = match runner.state.pieces_left {
        0 => Vec::new(),
        left => vec![format!("{left} of {} pieces of gold were never picked up.", runner.state.lying.len())],
    };
    Ok(Trace { scenery: scenery(runner.state.cave), frames, metrics: runner.measure().into(), remarks })
}

/// The rectangle from a top-left to a bottom-right cell. In a trace, y goes up.
fn block(cave: &Cave, look: Look, first: CaveCell, last: CaveCell) -> Shape {
    let (x, y) = ((first.x + last.x) as f32 / 2.0, (cave.height - 1) as f32 - (first.y + last.y) as f32 / 2.0);
    Shape::new(look, x, y).sized((last.x - first.x + 1) as f32, (last.y - first.y + 1) as f32)
}

fn scenery(cave: &Cave) -> Vec<Shape> {
    let mut shapes =
        vec![block(cave, Look::Area, CaveCell::default(), CaveCell { x: cave.width - 1, y: cave.height - 1 })];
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

fn figures(runner: &EpisodeRunner) -> Vec<Shape> {
    let state = &runner.state;
    let figure = |look, cell| block(state.cave, look, cell, cell).sized(FIGURE, FIGURE);
    let gold = state.placement.gold.iter().zip(&state.lying).filter(|(_, lying)| **lying);
    let wumpuses =
        state.placement.wumpuses.iter().zip(&state.alive).filter_map(|(cell, &alive)| cell.filter(|_| alive));
    let mut shapes: Vec<Shape> = gold.map(|(&(_, cell), _)| figure(Look::Item, cell)).collect();
    shapes.extend(wumpuses.map(|cell| figure(Look::Threat, cell)));
    for (agent, activity) in state.agents.iter().enumerate() {
        let cell = activity.walk.cell_before(runner.next_step_of(agent));
        let carrier = runner.carriers.get(agent);
        shapes.push(figure(Look::Agent, cell).of(agent).labelled(if carrier.is_some() { "C" } else { "F" }));
        if carrier.is_some_and(|carrier| carrier.holds_gold) {
            shapes.push(figure(Look::Item, cell.shifted(2, -2)).sized(FIGURE * 0.75, FIGURE * 0.75).of(agent));
        }
    }
    shapes
}
