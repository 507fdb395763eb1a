//! The report of a comparison.

use askama::Template;
use evoteam_core::Result;

use super::{Bar, Chart, FILE, Mark, Series, bars};
use crate::Scores;
use crate::compare::{Sample, Study};
use crate::run::{Folder, HistoryRow, Outcome};
use crate::statistics::Estimate;
use crate::text::Section;

/// The longest design that is shown, in bytes.
const LONGEST: usize = 20_000;

#[derive(Template)]
#[template(path = "report/study.html")]
struct StudyPage<'a> {
    title: &'a str,
    study: &'a Study,
    table: Section,
    charts: Vec<String>,
    bars: Vec<(String, Vec<Bar>)>,
    /// For each arm, the run with the middle score.
    typical: Vec<&'a Outcome>,
}

/// The mean over seeds of one column of the history, with its interval. A run that has ended stays where it was.
pub fn learning_curve(sample: &Sample, of: fn(&HistoryRow) -> f64) -> Series {
    let range = sample.range(sample.runs[0].goal_scores().first().unwrap_or(&""));
    let point = |generation: usize| {
        let rows = sample.runs.iter().filter_map(|run| run.history.get(generation).or(run.history.last()));
        let values: Vec<f64> = rows.map(of).collect();
        (generation as f64, Estimate::of(&values).within(range, &values))
    };
    let generations = sample.runs.iter().map(|run| run.history.len()).max().unwrap_or(0);
    Series::new(&sample.label, Mark::Line, (0..generations).step_by(generations / 1000 + 1).map(point))
}

impl Study {
    /// Each run's score, and beside them their mean with its interval.
    pub fn scores_chart(&self) -> Chart {
        // Long labels would run into each other along the axis, so the legend numbers them.
        let numbered = self.samples.iter().any(|sample| sample.label.len() * self.samples.len() > 80);
        let category =
            |(index, sample): (usize, &Sample)| if numbered { (index + 1).to_string() } else { sample.label.clone() };
        let series = self.samples.iter().enumerate().map(|(index, sample)| {
            let name = if numbered { format!("{}: {}", index + 1, sample.label) } else { String::new() };
            let scores = sample.scores(&self.metric);
            let index = index as f64;
            let runs = scores
                .iter()
                .enumerate()
                .map(|(run, &score)| (index - 0.3 * run as f64 / scores.len() as f64, score.into()));
            Series::new(&name, Mark::Dots, runs.chain([(index + 0.2, sample.estimate(&self.metric))]))
        });
        let chart = Chart::new("Each run's test score, and to their right the mean", "", &self.metric, series);
        Chart { categories: self.samples.iter().enumerate().map(category).collect(), ..chart }
    }

    /// Its charts, each with the name of its file.
    pub fn charts(&self) -> [(&'static str, Chart); 4] {
        let first = &self.samples[0].runs[0];
        let is_shared = self.samples.iter().all(|sample| sample.runs[0].goals.first() == first.goals.first());
        let goal = if is_shared { first.goal_scores().first().copied().unwrap_or_default() } else { "each arm's goal" };
        let curves =
            |title, of| Chart::new(title, "generation", goal, self.samples.iter().map(|it| learning_curve(it, of)));
        [
            ("scores.svg", self.scores_chart()),
            ("training-best.svg", curves("Best training score", |row| row.best)),
            ("training-mean.svg", curves("Mean training score", |row| row.mean)),
            ("training-worst.svg", curves("Worst training score", |row| row.worst)),
        ]
    }

    /// Writes its CSV tables, its charts and its page.
    pub fn write(&self, folder: &Folder) -> Result<()> {
        self.write_tables(folder)?;
        self.charts().iter().try_for_each(|(name, chart)| folder.write(name, chart.svg()))?;
        folder.write(FILE, self.report())
    }

    /// Its page.
    pub fn report(&self) -> String {
        let over_seeds = |sample: &Sample| -> Scores {
            self.shared_scores().into_iter().map(|name| (name.to_owned(), sample.estimate(name))).collect()
        };
        let scores: Vec<Scores> = self.samples.iter().map(over_seeds).collect();
        let typical =
            self.samples.iter().map(|it| &it.runs[evoteam_search::ranked(&it.scores(&self.metric))[it.runs.len() / 2]]);
        let (header, rows) = self.table();
        let page = StudyPage {
            title: "comparison",
            study: self,
            table: Section::new("", header, rows),
            charts: self.charts().iter().map(|(_, chart)| chart.svg()).collect(),
            bars: bars(&scores.iter().collect::<Vec<_>>()),
            typical: typical.collect(),
        };
        page.to_string()
    }
}
