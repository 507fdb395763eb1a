//! Works out whether a goal rises or falls as its metrics get better, by interval arithmetic over their ranges.

use super::expression::{GoalExpression, GoalOperator};
use crate::Metric;

/// How a part of a goal responds when its metrics get better.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Trend {
    Flat,
    Rising,
    Falling,
    /// It may go either way.
    Unknown,
}

impl Trend {
    /// The trend of a sum of two parts, or of their minimum or maximum.
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Flat, trend) | (trend, Self::Flat) => trend,
            _ if self == other => self,
            _ => Self::Unknown,
        }
    }

    /// The trend after multiplying by some number in a range.
    fn times(self, [least, most]: Range) -> Self {
        match self {
            _ if least == 0.0 && most == 0.0 => Self::Flat,
            _ if least >= 0.0 || self == Self::Flat => self,
            Self::Rising if most <= 0.0 => Self::Falling,
            Self::Falling if most <= 0.0 => Self::Rising,
            _ => Self::Unknown,
        }
    }
}

/// The least and the greatest value.
type Range = [f64; 2];

const ANY: Range = [f64::NEG_INFINITY, f64::INFINITY];
const POSITIVE: Range = [0.0, f64::INFINITY];

/// The smallest range that holds some values. NaN comes from 0 times infinity, which counts as 0.
fn hull(values: impl IntoIterator<Item = f64>) -> Range {
    let values = values.into_iter().map(|value| if value.is_nan() { 0.0 } else { value });
    values.fold([f64::INFINITY, f64::NEG_INFINITY], |[least, most], value| [least.min(value), most.max(value)])
}

/// What is known of a subexpression.
#[derive(Clone, Copy)]
struct Subexpression {
    trend: Trend,
    range: Range,
}

impl Subexpression {
    fn constant(value: f64) -> Self {
        Self { trend: Trend::Flat, range: [value; 2] }
    }

    fn times(self, other: Self) -> Self {
        let ([a, b], [c, d]) = (self.range, other.range);
        let trend = self.trend.times(other.range).and(other.trend.times(self.range));
        Self { trend, range: hull([a * c, a * d, b * c, b * d]) }
    }

    fn negated(self) -> Self {
        self.times(Self::constant(-1.0))
    }

    fn magnitude(self) -> Self {
        let [least, most] = self.range;
        let range = hull([least.abs(), most.abs(), 0_f64.max(least).min(most).abs()]);
        Self { trend: self.trend.times(self.range), range }
    }

    fn power(self, exponent: Self) -> Self {
        let [least, most] = self.range;
        let power = exponent.range[0];
        if exponent.trend != Trend::Flat {
            let trend = self.trend.times(exponent.range).and(exponent.trend.times([least - 1.0, most - 1.0]));
            return Self { trend: if least >= 0.0 { trend } else { Trend::Unknown }, range: POSITIVE };
        }
        match power.abs() % 2.0 {
            // An odd power keeps the sign, and a negative one has a pole at 0.
            1.0 if power > 0.0 => Self { range: self.range.map(|end| end.powf(power)), ..self },
            1.0 if most <= 0.0 => Self { trend: self.negated().trend, range: [f64::NEG_INFINITY, 0.0] },
            1.0 if least < 0.0 => Self { trend: Trend::Unknown, range: ANY },
            0.0 => Self { trend: self.magnitude().trend.times([power; 2]), range: POSITIVE },
            _ => Self { trend: self.trend.times([power; 2]), range: POSITIVE },
        }
    }

    fn after(operator: GoalOperator, a: Self, b: Self) -> Self {
        let at_both_ends = |a: Range, b: Range| [0, 1].map(|end| operator.apply(a[end], b[end]));
        match operator {
            _ if a.trend == Trend::Flat && b.trend == Trend::Flat => {
                Self::constant(operator.apply(a.range[0], b.range[0]))
            }
            GoalOperator::Add | GoalOperator::Min | GoalOperator::Max | GoalOperator::Exp => {
                Self { trend: a.trend.and(b.trend), range: at_both_ends(a.range, b.range) }
            }
            GoalOperator::Sqrt | GoalOperator::Log => {
                Self { range: at_both_ends(a.range.map(|end| end.max(0.0)), ANY), ..a }
            }
            GoalOperator::Subtract => Self::after(GoalOperator::Add, a, b.negated()),
            GoalOperator::Multiply => a.times(b),
            GoalOperator::Divide => a.times(Self::after(GoalOperator::Power, b, Self::constant(-1.0))),
            GoalOperator::Power => a.power(b),
            GoalOperator::Negate => a.negated(),
            GoalOperator::Abs => a.magnitude(),
        }
    }
}

/// How an expression responds when all of its metrics get better. A variable beyond `metrics` is a size of the design.
pub(super) fn trend(expression: &GoalExpression, metrics: &[Metric]) -> Trend {
    expression
        .fold(&mut Vec::new(), Subexpression::constant, |index| variable(metrics, index), Subexpression::after)
        .trend
}

/// The trend if every part of the expression were above 1. Experiments of version 1 chose their direction by this.
pub(super) fn trend_if_positive(expression: &GoalExpression, metrics: &[Metric]) -> Trend {
    let positive = |part: Subexpression| {
        if part.trend == Trend::Flat { part } else { Subexpression { range: [2.0, 3.0], ..part } }
    };
    let after = |operator, a, b| Subexpression::after(operator, positive(a), positive(b));
    expression.fold(&mut Vec::new(), Subexpression::constant, |index| variable(metrics, index), after).trend
}

fn variable(metrics: &[Metric], index: usize) -> Subexpression {
    match metrics.get(index) {
        Some(metric) if metric.more_is_better => Subexpression { trend: Trend::Rising, range: metric.range },
        Some(metric) => Subexpression { trend: Trend::Falling, range: metric.range },
        None => Subexpression { trend: Trend::Falling, range: POSITIVE },
    }
}
