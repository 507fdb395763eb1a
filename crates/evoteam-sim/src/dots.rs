//! The picture of a world that gives positions, but no shapes.

use evoteam_core::trace::{Frame, Look, Shape};

/// How many dots would span the picture.
const ACROSS: f32 = 25.0;

/// An agent whose size [`size_dots`] has yet to choose.
pub fn dot(agent: usize, x: f32, y: f32) -> Shape {
    Shape::new(Look::Agent, x, y).of(agent).sized(0.0, 0.0)
}

/// Gives the dots of an episode a size that suits the space in which they move.
pub fn size_dots(mut frames: Vec<Frame>) -> Vec<Frame> {
    let extent = |along: fn(&Shape) -> f32| {
        let places = frames.iter().flat_map(|frame| &frame.shapes).map(along);
        places.clone().fold(f32::NAN, f32::max) - places.fold(f32::NAN, f32::min)
    };
    let size = Some(extent(|shape| shape.x).max(extent(|shape| shape.y)) / ACROSS).filter(|size| size.is_normal());
    for shape in frames.iter_mut().flat_map(|frame| &mut frame.shapes).filter(|shape| shape.width == 0.0) {
        [shape.width, shape.height] = [size.unwrap_or(1.0); 2];
    }
    frames
}
