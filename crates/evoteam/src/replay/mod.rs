//! A recorded episode as pictures: characters for a terminal, or a GIF.

mod animation;
mod characters;

pub use animation::gif;
pub use characters::characters;
use evoteam_core::trace::{Shape, Trace};

/// The colours of agents, and of the series of charts. They stand out on white and on black.
pub(crate) const PALETTE: [[u8; 3]; 10] = [
    [47, 126, 216],
    [230, 126, 34],
    [32, 160, 115],
    [200, 80, 160],
    [128, 100, 216],
    [24, 160, 184],
    [150, 140, 40],
    [140, 110, 90],
    [205, 75, 75],
    [110, 125, 145],
];

fn colour_of(agent: u32) -> [u8; 3] {
    PALETTE[agent as usize % PALETTE.len()]
}

/// The left, bottom, right and top of all that a trace shows, if it shows anything.
pub fn bounds(trace: &Trace) -> Option<[f32; 4]> {
    let edges = |&Shape { x, y, width, height, .. }: &Shape| {
        [x - width / 2.0, y - height / 2.0, x + width / 2.0, y + height / 2.0]
    };
    let shapes = trace.scenery.iter().chain(trace.frames.iter().flat_map(|frame| &frame.shapes));
    let boxes = shapes.map(edges).filter(|edges| edges.iter().all(|edge| edge.abs() < 1e18));
    let all = boxes.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]);
    all.filter(|[left, bottom, right, top]| right > left && top > bottom)
}
