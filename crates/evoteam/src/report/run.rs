//! The report of a run.

use std::time::Instant;

use askama::Template;
use evoteam_core::Result;

use super::design::DesignView;
use super::earlier::Earlier;
use super::{Bar, Chart, Mark, Series, bars, player_data};
use crate::explain::Explanation;
use crate::run::{HistoryRow, Scored};
use crate::statistics::Estimate;
use crate::text::number;
use crate::{Control, Experiment, Outcome};

/// The time budget for the episodes from which replays are chosen.
const REPLAY_SECONDS: f64 = 0.05;
/// The time budget for the episodes that explain the design.
const EXPLAIN_SECONDS: f64 = 0.25;
/// With fewer episodes an explanation says too little.
const LEAST_EPISODES: usize = 16;

#[derive(Template)]
#[template(path = "report/run.html")]
struct RunPage<'a> {
    title: &'a str,
    outcome: &'a Outcome,
    headline: &'a str,
    designs: Vec<&'a Scored>,
    bars: Vec<(String, Vec<Bar>)>,
    view: DesignView,
    curve: String,
    front: Option<String>,
    player_data: Option<String>,
    explanation: Option<Explanation>,
    /// HTML, for a page without a new explanation.
    earlier_explanation: Option<String>,
    settings: String,
}

impl RunPage<'_> {
    /// The share of test episodes that a design finished, if the world has a job to finish.
    fn success_of(&self, scored: &Scored) -> Option<Estimate> {
        scored.test.get(self.outcome.success_score()?).copied()
    }
}

impl Experiment {
    /// The page for a run of it. With a `control` it runs some episodes, to replay and to explain. Where it
    /// makes no replay or no explanation, it keeps that of the same design from the page in the outcome's folder.
    pub fn report(&self, outcome: &Outcome, control: Option<&Control>) -> Result<String> {
        let designs: Vec<&Scored> = [&outcome.best].into_iter().chain(&outcome.baselines).collect();
        let (player_data, explanation) =
            control.map(|control| self.look_closer(outcome, control)).transpose()?.unwrap_or_default();
        let earlier = Earlier::read(outcome, self.spec()).unwrap_or_default();
        let page = RunPage {
            title: self.name(),
            outcome,
            headline: outcome.goal_scores().first().copied().unwrap_or_default(),
            bars: bars(&designs.iter().map(|scored| &scored.test).collect::<Vec<_>>()),
            designs,
            view: DesignView::new(&outcome.best.design, self.spec()),
            curve: outcome.learning_curve().svg(),
            front: outcome.front_chart().map(|chart| chart.svg()),
            player_data: player_data.or(earlier.player_data),
            explanation,
            earlier_explanation: earlier.explanation,
            settings: self.stored().toml,
        };
        Ok(page.to_string())
    }

    /// The player's data and an explanation, from as many test episodes as this world's speed allows.
    fn look_closer(&self, outcome: &Outcome, control: &Control) -> Result<(Option<String>, Option<Explanation>)> {
        let design = &outcome.best.design;
        let episodes = self.test_episodes();
        let some = |wanted: f64| &episodes[..(wanted as usize).clamp(1, episodes.len())];
        let mut each = outcome.seconds / outcome.episodes.max(1) as f64;
        let started = Instant::now();
        let tried = self.evaluate(design, some((REPLAY_SECONDS / each).clamp(3.0, 1000.0)), control)?;
        each = each.max(started.elapsed().as_secs_f64() / tried.episodes.len() as f64);

        let messages = design.message_sites(&self.spec().vocabulary).len();
        // The other runs are the design itself, silence, the worse channels, which are slower, and the recorded episodes.
        let affordable = some(EXPLAIN_SECONDS / each / (messages + design.rows() + 40) as f64);
        let explains = affordable.len() >= LEAST_EPISODES && design.policy().is_none();
        Ok((
            player_data::record(self, design, &tried, control)?,
            explains.then(|| self.explain(design, affordable, control)).transpose()?,
        ))
    }
}

impl Outcome {
    /// The best, mean and worst training score of each generation.
    pub fn learning_curve(&self) -> Chart {
        let line = |name: &str, of: fn(&HistoryRow) -> f64| {
            Series::new(name, Mark::Line, self.history.iter().map(|row| (row.generation as f64, of(row).into())))
        };
        let lines = [line("best", |row| row.best), line("mean", |row| row.mean), line("worst", |row| row.worst)];
        Chart::new("Training scores", "generation", self.goal_scores().first().unwrap_or(&""), lines)
    }

    /// The first goal against the second, for each point of the front. A baseline so far off that it would squeeze them
    /// together is left out.
    pub fn front_chart(&self) -> Option<Chart> {
        let [y, x, ..] = self.goal_scores()[..] else { return None };
        let point = |scored: &Scored| -> (f64, Estimate) { (scored.test[x].mean, scored.test[y]) };
        let front = Series { points: self.front.iter().map(point).collect(), ..Series::new("front", Mark::Dots, []) };
        let span = [f64::min, f64::max].map(|pick| front.points.iter().map(|point| point.0).fold(f64::NAN, pick));
        let is_near = |scored: &&Scored| (2.0 * span[0] - span[1]..=2.0 * span[1] - span[0]).contains(&point(scored).0);
        let baselines =
            self.baselines.iter().filter(is_near).map(|scored| Series::new(&scored.name, Mark::Dots, [point(scored)]));
        Some(Chart::new("The Pareto front, in test episodes", x, y, [front].into_iter().chain(baselines)))
    }
}
