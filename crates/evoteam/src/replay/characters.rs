//! Draws a frame in characters.

use evoteam_core::trace::{Frame, Look, Shape};

use super::colour_of;

/// The most cells along a side of the picture. A cell is two characters wide.
const MOST_CELLS: f32 = 48.0;

/// A frame over its scenery, within [`bounds`](super::bounds). With `colour`, agents and their things get ANSI colours.
pub fn characters(scenery: &[Shape], frame: &Frame, [left, bottom, right, top]: [f32; 4], colour: bool) -> String {
    let longest = (right - left).max(top - bottom);
    let finest = scenery.iter().chain(&frame.shapes).map(|shape| shape.width.min(shape.height)).fold(longest, f32::min);
    let unit = finest.max(longest / MOST_CELLS);
    let (columns, rows) = (((right - left) / unit).ceil() as usize, ((top - bottom) / unit).ceil() as usize);
    let mut grid = vec![vec![" .".to_owned(); columns]; rows];
    for shape in scenery.iter().chain(&frame.shapes) {
        let owner = shape.agent.and_then(|agent| char::from_digit(agent % 36, 36));
        let text = match shape.look {
            Look::Area => continue,
            Look::Wall => "##".to_owned(),
            Look::Goal => format!(" {}", shape.agent.map_or('_', |agent| char::from(b'a' + (agent % 26) as u8))),
            Look::Item => " *".to_owned(),
            Look::Threat => " !".to_owned(),
            Look::Agent => format!(" {}", owner.unwrap_or('@').to_ascii_uppercase()),
        };
        let text = match shape.agent.filter(|_| colour).map(colour_of) {
            Some([red, green, blue]) => format!("\x1b[1;38;2;{red};{green};{blue}m{text}\x1b[0m"),
            None => text,
        };
        // Only walls and places have an extent here. Whatever moves takes one cell.
        let cells = |centre: f32, extent: f32, count: usize| {
            let reach =
                if matches!(shape.look, Look::Wall | Look::Goal) { (extent - unit).max(0.0) / 2.0 } else { 0.0 };
            let cell = |at: f32| ((at / unit) as usize).min(count - 1);
            cell(centre - reach)..=cell(centre + reach)
        };
        for row in &mut grid[cells(top - shape.y, shape.height, rows)] {
            row[cells(shape.x - left, shape.width, columns)].fill(text.clone());
        }
    }
    grid.into_iter().map(|row| row.concat() + "\n").collect()
}
