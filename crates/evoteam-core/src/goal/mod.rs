//! Goals: expressions over a world's metrics that say which design is better.

mod cost;
mod direction;
mod expression;

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::design::Design;
use crate::error::{Result, Source};
use crate::metrics::Metrics;
use crate::spec::Spec;
pub use cost::{Cost, Costs};
use direction::Trend;
use expression::{GoalExpression, GoalOperator};

/// What a goal may name besides the world's metrics: the size of the design.
const SIZES: [&str; 2] = ["nodes", "rows"];

/// What [`Penalty::Added`] adds.
const ADDED_PENALTY: f64 = 1e6;

/// How an unfinished episode counts under a goal that would otherwise reward giving up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unfinished {
    /// A design that finishes more episodes beats one that finishes fewer, whatever they cost.
    Last,
    /// An unfinished episode has a cost in the goal's own units, so that a large saving can make up for it.
    Penalty,
}

/// What an unfinished episode costs.
#[derive(Clone, Copy, Debug)]
enum Penalty {
    /// A [violation](Cost::violation).
    Violation,
    /// The cost plus [`ADDED_PENALTY`]. It serves for teams, where no baseline tells what a bad episode costs.
    Added,
    /// At least this much: twice the mean of the worse baseline. Only [`Goal::calibrate`] can know it.
    Floor(f64),
}

/// What to do with a goal that could be meant in more than one way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ambiguity {
    /// Ask the user.
    Refuse,
    /// Read it as version 1 of experiments did, since a stored run has been searched under that reading.
    AsInVersion1,
}

/// One thing to make as large or as small as possible.
#[derive(Clone, Debug)]
pub struct Goal {
    text: String,
    expression: GoalExpression,
    maximize: bool,
    /// What each metric is divided by.
    scales: Vec<f64>,
    /// The metric that tells whether an episode was finished, and the penalty where it is 0.
    penalty: Option<(usize, Penalty)>,
}

impl Goal {
    /// Reads goals with commas between them from `text`, a slice of `source`. Each may start with `maximize` or
    /// `minimize`, and else goes the way in which its metrics get better.
    pub fn parse_list(source: &Source, text: &str, spec: &Spec, ambiguity: Ambiguity) -> Result<Vec<Self>> {
        let mut depth = 0;
        let texts = text.split(|sign: char| {
            depth += i32::from(sign == '(') - i32::from(sign == ')');
            sign == ',' && depth == 0
        });
        let texts: Vec<&str> = texts.collect();
        let ends_in_number = |text: &str| {
            let word = text.rsplit(|sign: char| !sign.is_alphanumeric() && sign != '_').next().unwrap_or_default();
            word.starts_with(|sign: char| sign.is_ascii_digit())
        };
        let splits_number = |pair: &&[&str]| ends_in_number(pair[0]) && pair[1].starts_with(char::is_numeric);
        if let Some(pair) = texts.windows(2).find(splits_number).filter(|_| ambiguity == Ambiguity::Refuse) {
            let comma = source.span_of(pair[0]).end;
            let message = "a comma separates goals: write numbers like 0.6 or 1000, or put a space after the comma";
            return Err(source.error_at(comma..comma + 1, message));
        }
        texts.into_iter().map(|text| Self::parse(source, text, spec, ambiguity)).collect()
    }

    fn parse(source: &Source, text: &str, spec: &Spec, ambiguity: Ambiguity) -> Result<Self> {
        let text = text.trim();
        let (first, rest) = text.split_at(text.find(|sign: char| !sign.is_alphanumeric() && sign != '_').unwrap_or(0));
        let (stated, text) = match first.to_lowercase().as_str() {
            "maximize" | "maximise" => (Some(true), rest.trim()),
            "minimize" | "minimise" => (Some(false), rest.trim()),
            _ => (None, text),
        };
        let names: Vec<&str> = spec.metrics.iter().map(|metric| metric.name.as_str()).chain(SIZES).collect();
        let expression = GoalExpression::parse(source, text, &names)?;
        let trend = match ambiguity {
            Ambiguity::Refuse => direction::trend(&expression, &spec.metrics),
            Ambiguity::AsInVersion1 => direction::trend_if_positive(&expression, &spec.metrics),
        };
        let maximize = match (stated, trend) {
            (Some(maximize), _) => maximize,
            (None, Trend::Rising | Trend::Falling) => trend == Trend::Rising,
            _ if ambiguity == Ambiguity::AsInVersion1 => spec.metrics[0].more_is_better,
            (None, Trend::Flat) => return Err(source.error(text, "this goal depends on no metric")),
            (None, Trend::Unknown) => {
                let message = "better metrics could raise or lower this goal; start it with `minimize` or `maximize`";
                return Err(source.error(text, message));
            }
        };
        let is_progress = |index: usize| spec.metrics.get(index).is_some_and(|metric| metric.progress);
        let success = spec.success().filter(|_| !expression.variables().any(is_progress));
        Ok(Self {
            text: text.to_owned(),
            expression,
            maximize,
            scales: vec![1.0; spec.metrics.len()],
            penalty: success.map(|success| (success, Penalty::Violation)),
        })
    }

    /// Decides what unfinished episodes cost under the goals of an experiment. Where one of several goals rewards
    /// finishing, they cost nothing extra, since the front shows what each saving loses.
    pub fn set_unfinished(goals: &mut [Self], unfinished: Unfinished, spec: &Spec) {
        let has_yardstick = !spec.has_programs() && spec.baselines.iter().any(|baseline| baseline.shown);
        let penalty = match unfinished {
            Unfinished::Last => Penalty::Violation,
            Unfinished::Penalty if has_yardstick => Penalty::Floor(f64::INFINITY),
            Unfinished::Penalty => Penalty::Added,
        };
        let success = spec.success().filter(|_| goals.iter().all(|goal| goal.penalty.is_some()));
        goals.iter_mut().for_each(|goal| goal.penalty = success.map(|success| (success, penalty)));
    }

    /// Whether its penalty for an unfinished episode awaits [`calibrate`](Self::calibrate).
    pub fn needs_baselines(&self) -> bool {
        matches!(self.penalty, Some((_, Penalty::Floor(_))))
    }

    /// Takes the metrics of the world's baselines. With `normalize`, each metric is from now on divided by the largest
    /// of its means among them.
    pub fn calibrate(&mut self, baselines: &[(&Design, &Metrics)], normalize: bool) {
        for (metric, scale) in self.scales.iter_mut().enumerate().filter(|_| normalize) {
            let largest = baselines.iter().map(|(_, metrics)| metrics.mean(metric).abs()).fold(0.0, f64::max);
            *scale = if largest.is_normal() { largest } else { 1.0 };
        }
        if let Some((success, Penalty::Floor(_))) = self.penalty {
            let cost = |&(design, metrics): &(&Design, &Metrics)| {
                self.flip(self.values(design, metrics).sum::<f64>() / metrics.rows().len() as f64)
            };
            let worst = baselines.iter().map(cost).fold(f64::NAN, f64::max);
            let penalty = if worst.is_normal() { Penalty::Floor(worst + worst.abs()) } else { Penalty::Added };
            self.penalty = Some((success, penalty));
        }
    }

    /// The indices of the metrics that it reads.
    pub fn metrics(&self) -> impl Iterator<Item = usize> {
        self.expression.variables().filter(|&index| index < self.scales.len())
    }

    /// What it divides a metric by.
    pub fn scale(&self, metric: usize) -> f64 {
        self.scales[metric]
    }

    /// The expression, as it was typed.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its value in each episode.
    pub fn values<'a>(&'a self, design: &Design, metrics: &'a Metrics) -> impl Iterator<Item = f64> + use<'a> {
        let sizes = [design.nodes() as f64, design.rows() as f64];
        let mut stack = Vec::new();
        metrics.rows().map(move |row| {
            let variable = |index: usize| {
                row.get(index).map_or_else(|| sizes[index - row.len()], |value| value / self.scales[index])
            };
            self.expression.fold(&mut stack, |number| number, variable, GoalOperator::apply)
        })
    }

    /// Its cost in each episode.
    ///
    /// An episode without a finite value counts as a violation, with the mean value of the others. So it ranks a design
    /// behind those that had a value there, and decides nothing if all designs lack one.
    pub fn costs(&self, design: &Design, metrics: &Metrics) -> Vec<Cost> {
        let cost = |(value, row): (f64, &[f64])| {
            let value = self.flip(value) + 0.0;
            match self.penalty.filter(|&(success, _)| row[success] == 0.0) {
                Some((_, Penalty::Violation)) => Cost { violation: 1.0, value },
                Some((_, Penalty::Added)) => (value + ADDED_PENALTY).into(),
                Some((_, Penalty::Floor(floor))) if value < floor => floor.into(),
                _ => value.into(),
            }
        };
        let mut costs: Vec<Cost> = self.values(design, metrics).zip(metrics.rows()).map(cost).collect();
        if !costs.iter().all(|cost| cost.value.is_finite()) {
            let finite: Vec<Cost> = costs.iter().copied().filter(|cost| cost.value.is_finite()).collect();
            let usual = Cost::mean(&finite).value;
            for cost in costs.iter_mut().filter(|cost| !cost.value.is_finite()) {
                // Minus infinity is better than any finite value, so it is the opposite of a violation.
                let is_ideal = cost.value == f64::NEG_INFINITY;
                cost.violation += if is_ideal { -0.5 } else { 1.0 };
                cost.value = if is_ideal && finite.is_empty() { cost.value } else { usual };
            }
        }
        costs
    }

    /// Turns a value into a cost, or a cost back into a value.
    pub fn flip(&self, value: f64) -> f64 {
        if self.maximize { 0.0 - value } else { value }
    }
}

impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", if self.maximize { "maximize" } else { "minimize" }, self.text)
    }
}
