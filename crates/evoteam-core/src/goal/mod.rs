//! Goals: expressions over a world's metrics that say which design is better.

mod expression;
mod trend;

use std::fmt;

use crate::design::Design;
use crate::error::{Result, Source};
use crate::world::{Metrics, Spec};
use expression::{Expression, Operator};

/// What a goal may name besides the world's metrics: the size of the design.
const SIZES: [&str; 2] = ["nodes", "rows"];

/// What [`Penalty::Added`] adds.
const UNFINISHED: f64 = 1e6;

/// What an unfinished episode costs under a goal that would otherwise reward giving up.
#[derive(Clone, Copy, Debug)]
enum Penalty {
    /// Far more than any finished one. Among teams, no baseline tells what a bad episode costs.
    Added,
    /// At least this much: twice the mean of the worse baseline. Only [`Goal::calibrate`] can know it.
    Floor(f64),
}

/// One thing to make as large or as small as possible.
#[derive(Clone, Debug)]
pub struct Goal {
    text: String,
    expression: Expression,
    maximize: bool,
    /// What each metric is divided by.
    scales: Vec<f64>,
    /// The place of the metric `solved`, and the penalty where it is 0.
    penalty: Option<(usize, Penalty)>,
}

impl Goal {
    /// Reads `text`, a slice of `source`. It may start with `maximize` or `minimize`. If not, it goes the way in which
    /// its metrics get better, or else the way of the world's own goal.
    pub fn parse(source: &Source, text: &str, spec: &Spec) -> Result<Self> {
        let (first, rest) = text.trim().split_once(char::is_whitespace).unwrap_or_default();
        let (stated, text) = match first.to_lowercase().as_str() {
            "maximize" | "maximise" => (Some(true), rest),
            "minimize" | "minimise" => (Some(false), rest),
            _ => (None, text),
        };
        let names: Vec<&str> = spec.metrics.iter().map(|metric| metric.name.as_str()).chain(SIZES).collect();
        let expression = Expression::parse(source, text, &names)?;
        let more_is_better = |place: usize| spec.metrics.get(place).is_some_and(|metric| metric.more_is_better);
        let maximize =
            stated.or_else(|| trend::more_is_better(&expression, more_is_better)).unwrap_or(more_is_better(0));

        let is_progress = |place: usize| spec.metrics.get(place).is_some_and(|metric| metric.progress);
        let has_yardstick = spec.vocabulary.is_none() && spec.baselines.iter().any(|baseline| baseline.shown);
        let penalty = if has_yardstick { Penalty::Floor(f64::INFINITY) } else { Penalty::Added };
        let solved = spec.metric("solved").filter(|_| !expression.variables().any(is_progress));
        let (text, scales) = (text.trim().to_owned(), vec![1.0; spec.metrics.len()]);
        Ok(Self { text, expression, maximize, scales, penalty: solved.map(|solved| (solved, penalty)) })
    }

    /// Reads goals with commas between them.
    pub fn parse_list(source: &Source, text: &str, spec: &Spec) -> Result<Vec<Self>> {
        let mut depth = 0;
        let goals = text.split(|sign: char| {
            depth += i32::from(sign == '(') - i32::from(sign == ')');
            sign == ',' && depth == 0
        });
        goals.map(|goal| Self::parse(source, goal, spec)).collect()
    }

    /// Where one of several goals rewards finishing, the others need no penalty: the front shows what each saving costs.
    pub fn reconcile(goals: &mut [Self]) {
        if goals.iter().any(|goal| goal.penalty.is_none()) {
            goals.iter_mut().for_each(|goal| goal.penalty = None);
        }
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
        if let Some((solved, Penalty::Floor(_))) = self.penalty {
            let cost = |&(design, metrics): &(&Design, &Metrics)| {
                self.flip(self.values(design, metrics).sum::<f64>() / metrics.rows().len() as f64)
            };
            let worst = baselines.iter().map(cost).fold(f64::NAN, f64::max);
            let penalty = if worst.is_normal() { Penalty::Floor(worst + worst.abs()) } else { Penalty::Added };
            self.penalty = Some((solved, penalty));
        }
    }

    /// The places of the metrics that it reads.
    pub fn metrics(&self) -> impl Iterator<Item = usize> {
        self.expression.variables().filter(|&place| place < self.scales.len())
    }

    /// The expression, as it was typed.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its value in each episode.
    pub fn values<'a>(&'a self, design: &Design, metrics: &'a Metrics) -> impl Iterator<Item = f64> + use<'a> {
        let (sizes, mut stack) = ([design.nodes() as f64, design.rows() as f64], Vec::new());
        metrics.rows().map(move |row| {
            let variable = |place: usize| {
                row.get(place).map_or_else(|| sizes[place - row.len()], |value| value / self.scales[place])
            };
            self.expression.fold(&mut stack, |number| number, variable, Operator::apply)
        })
    }

    /// Its cost in each episode, which is what searches see: lower is better, and NaN has become infinity.
    pub fn costs<'a>(&'a self, design: &Design, metrics: &'a Metrics) -> impl Iterator<Item = f64> + use<'a> {
        self.values(design, metrics).zip(metrics.rows()).map(|(value, row)| {
            let cost = if value.is_nan() { f64::INFINITY } else { self.flip(value) + 0.0 };
            match self.penalty.filter(|&(solved, _)| row[solved] == 0.0) {
                Some((_, Penalty::Added)) => cost + UNFINISHED,
                Some((_, Penalty::Floor(floor))) => cost.max(floor),
                None => cost,
            }
        })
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
