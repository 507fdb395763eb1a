//! Draws a trace as a GIF.

use std::collections::{BTreeSet, HashMap};

use evoteam_core::trace::{Frame, Look, Shape, Trace};
use evoteam_core::{Error, Result};
use rayon::prelude::*;

use super::{PALETTE, bounds, colour_of};

/// The longer side, in pixels.
const SIDE: f32 = 420.0;
/// The most pictures. A short episode gets some between its frames, and a long one leaves frames out.
const PICTURES: usize = 240;
/// Hundredths of a second for a picture, and for the last.
const DELAY: u16 = 6;
const LAST_DELAY: u16 = 120;

type Colour = [u8; 3];
const PAPER: Colour = [255, 255, 255];
const QUIET: Colour = [120, 130, 146];
const WALL: Colour = [70, 80, 99];
const ITEM: Colour = [219, 161, 24];
const THREAT: Colour = [214, 69, 61];

#[derive(Clone)]
struct Canvas {
    size: [usize; 2],
    pixels: Vec<Colour>,
    scale: f32,
    /// The point of the world in its top left corner.
    corner: [f32; 2],
}

impl Canvas {
    fn pixel(&self, shape: &Shape) -> [f32; 2] {
        [(shape.x - self.corner[0]) * self.scale, (self.corner[1] - shape.y) * self.scale]
    }

    /// Paints around a point, wherever `distance`, which is given the way from that point, is below 0. Edges are smooth.
    fn paint(
        &mut self,
        centre: [f32; 2],
        reach: [f32; 2],
        colour: Colour,
        opacity: f32,
        distance: impl Fn(f32, f32) -> f32,
    ) {
        let span = |axis: usize| {
            (centre[axis] - reach[axis] - 1.0) as usize
                ..((centre[axis] + reach[axis] + 2.0) as usize).min(self.size[axis])
        };
        let (columns, rows) = (span(0), span(1));
        for (row, column) in rows.flat_map(|row| columns.clone().map(move |column| (row, column))) {
            let inside = 0.5 - distance(column as f32 + 0.5 - centre[0], row as f32 + 0.5 - centre[1]);
            // A few levels of cover keep the colours within the 256 of a GIF.
            let cover = opacity * (inside.clamp(0.0, 1.0) * 3.0).round() / 3.0;
            for (old, new) in self.pixels[row * self.size[0] + column].iter_mut().zip(colour) {
                *old = (f32::from(*old) + cover * (f32::from(new) - f32::from(*old))) as u8;
            }
        }
    }

    fn shape(&mut self, shape: &Shape) {
        let (centre, [w, h]) = (self.pixel(shape), [shape.width, shape.height].map(|it| it * self.scale / 2.0));
        let own = |usual: Colour| shape.agent.map_or(usual, colour_of);
        let rectangle = |x: f32, y: f32, share: f32| (x.abs() - share * w).max(y.abs() - share * h);
        let mut paint =
            |colour, opacity, distance: &dyn Fn(f32, f32) -> f32| self.paint(centre, [w, h], colour, opacity, distance);
        match shape.look {
            Look::Wall => paint(own(WALL), 1.0, &|x, y| rectangle(x, y, 1.0) - 0.5),
            Look::Area => paint(own(QUIET), 0.12, &|x, y| rectangle(x, y, 1.0)),
            Look::Goal => paint(own(QUIET), 1.0, &|x, y| rectangle(x, y, 0.86).abs() - (w / 12.0).clamp(0.5, 1.5)),
            Look::Item => paint(ITEM, 1.0, &|x, y| (x.abs() / w + y.abs() / h - 0.8) * 0.7 * w),
            Look::Threat => {
                paint(own(THREAT), 1.0, &|x, y| ((1.9 * x.abs() / w - y / h - 0.8) * 0.47 * w).max(y - 0.7 * h))
            }
            Look::Agent => paint(own(PALETTE[0]), 1.0, &|x, y| ((x / w).hypot(y / h) - 0.72) * w),
        }
    }

    /// An arrow, a little to the right of the line between the two, so that both directions show.
    fn arrow(&mut self, from: &Shape, to: &Shape, colour: Colour) {
        let ([x, y], [u, v]) = (self.pixel(from), self.pixel(to));
        let length = (u - x).hypot(v - y).max(1e-3);
        let gap = 0.36 * to.width * self.scale;
        let cosine = (u - x) / length;
        let sine = (v - y) / length;
        let head = (gap + 2.0).min(9.0);
        let reach = [(u - x).abs() / 2.0 + 2.0 * head, (v - y).abs() / 2.0 + 2.0 * head];
        self.paint([(x + u) / 2.0, (y + v) / 2.0], reach, colour, 1.0, |x, y| {
            let to_go = length / 2.0 - gap - x * cosine - y * sine;
            let aside = (y * cosine - x * sine - head / 2.0).abs();
            let shaft = (aside - head / 9.0).max(head / 2.0 - to_go).max(to_go - length + gap);
            shaft.min((aside - to_go / 2.0).max(to_go - head))
        });
    }

    /// The frame `to`, with each agent still this share of the way back to where it was in `from`.
    fn frame(&mut self, from: &Frame, to: &Frame, back: f32) {
        let earlier = bodies(&from.shapes);
        let glide = |shape: &Shape| match body_of(shape).and_then(|agent| earlier.get(&agent)) {
            Some(&before) if back > 0.0 => {
                let (x, y) = (shape.x + back * (before.x - shape.x), shape.y + back * (before.y - shape.y));
                Shape { x, y, ..before.clone() }
            }
            _ => shape.clone(),
        };
        let shapes: Vec<Shape> = to.shapes.iter().map(glide).collect();
        let arrows: BTreeSet<_> = to.messages.iter().map(|it| (it.from, it.to, it.arrives.is_some())).collect();
        let agents = bodies(&shapes);
        for (from, to, arrives) in arrows {
            if let Some((sender, recipient)) = agents.get(&from).zip(agents.get(&to)) {
                self.arrow(sender, recipient, if arrives { colour_of(from) } else { QUIET });
            }
        }
        shapes.iter().for_each(|shape| self.shape(shape));
    }
}

/// The shape of each agent, by its number.
fn bodies(shapes: &[Shape]) -> HashMap<u32, &Shape> {
    shapes.iter().filter_map(|shape| Some((body_of(shape)?, shape))).collect()
}

/// The agent that a shape is, if it is one and has a number.
fn body_of(shape: &Shape) -> Option<u32> {
    shape.agent.filter(|_| shape.look == Look::Agent)
}

/// The bytes of a GIF that plays a trace over and over.
pub fn gif(trace: &Trace) -> Result<Vec<u8>> {
    let nothing = || Error::Input("this world gives no shapes to draw".to_owned());
    let [left, bottom, right, top] = bounds(trace).filter(|_| !trace.frames.is_empty()).ok_or_else(nothing)?;
    let scale = SIDE / (right - left).max(top - bottom);
    let size = [right - left, top - bottom].map(|side| (side * scale).round().max(1.0) as usize);
    let mut scenery = Canvas { size, pixels: vec![PAPER; size[0] * size[1]], scale, corner: [left, top] };
    trace.scenery.iter().for_each(|shape| scenery.shape(shape));

    let steps = trace.frames.len() - 1;
    let pictures = if steps > PICTURES { PICTURES } else { steps * (PICTURES / steps.max(1)).min(4) };
    let picture = |number: usize| {
        let time = (number * steps) as f64 / pictures.max(1) as f64;
        let mut canvas = scenery.clone();
        canvas.frame(&trace.frames[time as usize], &trace.frames[time.ceil() as usize], (time.ceil() - time) as f32);
        let mut frame = gif::Frame::from_rgb_speed(size[0] as u16, size[1] as u16, canvas.pixels.as_flattened(), 20);
        frame.delay = if number == pictures { LAST_DELAY } else { DELAY };
        frame.make_lzw_pre_encoded();
        frame
    };
    let frames: Vec<_> = (0..=pictures).into_par_iter().map(picture).collect();
    let encode = || {
        let mut encoder = gif::Encoder::new(Vec::new(), size[0] as u16, size[1] as u16, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        frames.iter().try_for_each(|frame| encoder.write_lzw_pre_encoded_frame(frame))?;
        encoder.into_inner()
    };
    encode().map_err(|cause| Error::Failure(format!("cannot encode the GIF: {cause}")))
}
