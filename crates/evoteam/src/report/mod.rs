//! `report.html`: one page that needs nothing outside itself.

mod chart;
mod design;
mod earlier;
mod player_data;
mod run;
mod study;

pub use chart::{Chart, Mark, Series};
pub use study::learning_curve;

use evoteam_core::{Error, Result};

use crate::folder::write_whole;
use crate::text::number;
use crate::{Control, Experiment, Outcome, Scores};

/// The name of the page in a run's or a comparison's folder.
pub const FILE: &str = "report.html";

impl Experiment {
    /// Writes the page of an outcome into the folder that holds it, if any does. Ctrl-C costs the page only its replays.
    pub fn write_report(&self, outcome: &Outcome, control: &Control) -> Result<()> {
        let Some(folder) = outcome.folder.as_ref().filter(|_| outcome.is_stored) else { return Ok(()) };
        let page = match self.report(outcome, Some(control)) {
            Err(Error::Interrupted) => self.report(outcome, None),
            page => page,
        };
        write_whole(&folder.join(FILE), page?)
    }
}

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
