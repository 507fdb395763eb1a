//! Means with intervals.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

/// A mean with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The mean of the sample.
    #[serde(deserialize_with = "null_as_nan")]
    pub mean: f64,
    /// Where the interval starts. One value alone has none, so then it is NaN.
    #[serde(deserialize_with = "null_as_nan")]
    pub low: f64,
    /// Where it ends.
    #[serde(deserialize_with = "null_as_nan")]
    pub high: f64,
}

/// JSON has only `null` for a number that is not finite.
pub(crate) fn null_as_nan<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or(f64::NAN))
}

/// The mean.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

impl Estimate {
    /// From independent values.
    pub fn of(values: &[f64]) -> Self {
        Self::in_turns(values, 1)
    }

    /// From episodes that go through `maps` maps in turn. Every sample has the same mix of maps, so only the spread
    /// within each map is chance. Values that are all 0 or 1 get Wilson's interval, which holds near 0% and 100%.
    pub fn in_turns(values: &[f64], maps: usize) -> Self {
        let maps = if values.len() >= 2 * maps { maps } else { 1 };
        let squares = |map: usize| {
            let own: Vec<f64> = values[map..].iter().step_by(maps).copied().collect();
            let centre = mean(&own);
            own.iter().map(|value| (value - centre).powi(2)).sum::<f64>()
        };
        let (count, mean) = (values.len() as f64, mean(values));
        let freedom = count - maps as f64;
        let variance = (0..maps).map(squares).sum::<f64>() / freedom / count;
        let t = StudentsT::new(0.0, 1.0, freedom.min(1e4)).map_or(f64::NAN, |t| t.inverse_cdf(0.975));
        if !values.iter().all(|&value| value == 0.0 || value == 1.0) || values.iter().all(|&value| value == 0.0) {
            return Self { mean, low: mean - t * variance.sqrt(), high: mean + t * variance.sqrt() };
        }
        let effective = if variance > 0.0 { mean * (1.0 - mean) / variance } else { count };
        let pull = t * t / effective;
        let centre = (mean + pull / 2.0) / (1.0 + pull);
        let reach = (pull * (mean * (1.0 - mean) + pull / 4.0)).sqrt() / (1.0 + pull);
        Self { mean, low: (centre - reach).clamp(0.0, mean), high: (centre + reach).clamp(mean, 1.0) }
    }

    /// Whether the interval lies wholly on one side of 0.
    pub fn is_clear_of_zero(&self) -> bool {
        self.low > 0.0 || self.high < 0.0
    }
}
