//! Goals: expressions over a world's metrics that say which design is better.

mod expression;
mod trend;

use std::fmt;

use crate::design::Design;
use crate::error::{Result, Source};
use crate::world::{Metrics, Spec};
use expression::{Expression, Operator};

/// What a goal may name besides the world's metrics: the size of the design.
const SIZES: [&str; 1] = ["nodes"];

/// Where giving up would pay and the world offers no measure of a bad episode, an unfinished one costs this much more.
const UNFINISHED: f64 = 1e6;

/// One thing to make as large or as small as possible.
#[derive(Clone, Debug)]
pub struct Goal {
    text: String,
    expression: Expression,
    maximize: bool,
    metrics: usize,
    /// The place of the metric `solved`, if an unfinished episode is to be penalised.
    penalty: Option<usize>,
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
        let mut goal =
            Self { text: text.trim().to_owned(), expression, maximize, metrics: spec.metrics.len(), penalty: None };
        goal.penalty = spec.metric("solved").filter(|_| !goal.metrics().any(|metric| spec.metrics[metric].progress));
        Ok(goal)
    }

    /// The places of the metrics that it reads.
    pub fn metrics(&self) -> impl Iterator<Item = usize> {
        self.expression.variables().filter(|&place| place < self.metrics)
    }

    /// The expression, as it was typed.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its value in each episode.
    pub fn values<'a>(&'a self, design: &Design, metrics: &'a Metrics) -> impl Iterator<Item = f64> + use<'a> {
        let (sizes, mut stack) = ([design.nodes() as f64], Vec::new());
        metrics.rows().map(move |row| {
            let variable = |place: usize| if place < row.len() { row[place] } else { sizes[place - row.len()] };
            self.expression.fold(&mut stack, |number| number, variable, Operator::apply)
        })
    }

    /// Its cost in each episode, which is what searches see: lower is better, and NaN has become infinity.
    pub fn costs<'a>(&'a self, design: &Design, metrics: &'a Metrics) -> impl Iterator<Item = f64> + use<'a> {
        self.values(design, metrics).zip(metrics.rows()).map(|(value, row)| {
            let unfinished = self.penalty.is_some_and(|solved| row[solved] == 0.0);
            let cost = self.flip(value) + if unfinished { UNFINISHED } else { 0.0 };
            if cost.is_nan() { f64::INFINITY } else { cost }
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
