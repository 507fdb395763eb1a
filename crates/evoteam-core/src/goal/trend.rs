//! Works out whether a goal rises or falls as its metrics get better.

use super::expression::{Expression, Operator};

/// How a part of a goal responds when metrics, which are taken to be positive, get better.
#[derive(Clone, Copy, PartialEq)]
enum Trend {
    Constant(f64),
    /// 1 if it rises, -1 if it falls.
    Steady(f64),
    Mixed,
}

use Trend::{Constant, Mixed, Steady};

impl Trend {
    fn scaled(self, factor: f64) -> Self {
        match self {
            Steady(_) if factor == 0.0 || factor.is_nan() => Constant(0.0),
            Steady(sign) => Steady(sign * factor.signum()),
            other => other,
        }
    }

    fn with(self, other: Self) -> Self {
        match (self, other) {
            (Constant(_), trend) | (trend, Constant(_)) => trend,
            (a, b) if a == b => a,
            _ => Mixed,
        }
    }

    fn after(operator: Operator, a: Self, b: Self) -> Self {
        match (operator, a, b) {
            (_, Constant(a), Constant(b)) => Constant(operator.apply(a, b)),
            (Operator::Multiply, Constant(factor), trend)
            | (Operator::Multiply | Operator::Divide | Operator::Power, trend, Constant(factor)) => {
                trend.scaled(factor)
            }
            (Operator::Divide, Constant(factor), trend) => trend.scaled(-factor),
            (Operator::Power, Constant(base), trend) => trend.scaled(base - 1.0),
            (Operator::Subtract | Operator::Divide, ..) => a.with(b.scaled(-1.0)),
            (Operator::Negate, ..) => a.scaled(-1.0),
            _ => a.with(b),
        }
    }
}

/// Whether more of the expression is better, if all of its variables agree on that.
pub(super) fn more_is_better(expression: &Expression, of_variable: impl Fn(usize) -> bool) -> Option<bool> {
    let variable = |place| Steady(if of_variable(place) { 1.0 } else { -1.0 });
    match expression.fold(&mut Vec::new(), Constant, variable, Trend::after) {
        Steady(sign) => Some(sign > 0.0),
        _ => None,
    }
}
