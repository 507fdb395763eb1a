//! `report.html`: one page that needs nothing outside itself.

mod chart;
mod design;
mod earlier;
mod player_data;
mod run;
mod study;

pub use chart::{Chart, Mark, Series};
pub use study::learning_curve;

use crate::Scores;
use crate::text::number;

/// The name of the page in a run's or a comparison's folder.
pub const FILE: &str = "report.html";

/// A score in a table, with the length of its bar.
struct Bar {
    mean: String,
    interval: String,
    percent: f64,
}

/// A row for each score that all of the columns have.
fn bars(columns: &[&Scores]) -> Vec<(String, Vec<Bar>)> {
    let row = |name: &String| {
        let scores: Vec<_> = columns.iter().map(|scores| scores.get(name)).collect::<Option<_>>()?;
        let longest = scores.iter().map(|score| score.mean.abs()).fold(1e-300, f64::max);
        let bars = scores.into_iter().map(|score| Bar {
            mean: number(score.mean),
            interval: score.interval(),
            percent: (100.0 * score.mean / longest).max(0.0).round(),
        });
        Some((name.clone(), bars.collect()))
    };
    columns[0].keys().filter_map(row).collect()
}
