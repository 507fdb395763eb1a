//! Means with intervals, and tests of differences.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::stats_tests::Alternative;
use statrs::stats_tests::mannwhitneyu::{MannWhitneyUMethod, mannwhitneyu};

/// A mean with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The mean of the sample.
    pub mean: f64,
    /// Where the interval starts. One value alone has none, so then it is NaN.
    pub low: f64,
    /// Where it ends.
    pub high: f64,
}

/// The mean.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The mean, its variance, and how many standard errors reach to each end of its interval. NaNs are left out.
fn moments(values: &[f64], maps: usize) -> (f64, f64, f64) {
    let known = |values: &[f64], step: usize| -> Vec<f64> {
        values.iter().step_by(step).copied().filter(|value| !value.is_nan()).collect()
    };
    let all = known(values, 1);
    let maps = if all.len() >= 2 * maps { maps } else { 1 };
    let squares = |map: usize| {
        let own = known(&values[map..], maps);
        // Measuring from the first value keeps the spread of equal values at exactly 0.
        let own: Vec<f64> = own.iter().map(|value| value - own[0]).collect();
        let centre = mean(&own);
        own.iter().map(|value| (value - centre).powi(2)).sum::<f64>()
    };
    let count = all.len() as f64;
    let freedom = all.len() as f64 - maps as f64;
    let t = StudentsT::new(0.0, 1.0, freedom.min(1e4)).map_or(f64::NAN, |t| t.inverse_cdf(0.975));
    (mean(&all), (0..maps).map(squares).sum::<f64>() / freedom / count, t)
}

/// The range of a quantity that nothing is known of.
pub const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

impl From<f64> for Estimate {
    /// A value that is known exactly.
    fn from(value: f64) -> Self {
        Self { mean: value, low: value, high: value }
    }
}

impl Estimate {
    /// The estimate from independent values. It is NaN if any of them is.
    pub fn of(values: &[f64]) -> Self {
        if has_nan(values) { f64::NAN.into() } else { Self::in_turns(values, 1) }
    }

    /// The estimate from these values, with its interval cut to the range that a value can lie in. Where that has no
    /// lower end and no value is negative, as with a count, it starts at 0.
    pub fn within(self, [least, most]: [f64; 2], values: &[f64]) -> Self {
        let is_count_like = least == f64::NEG_INFINITY && !values.iter().any(|&value| value < 0.0);
        let least = if is_count_like { 0.0 } else { least };
        if !(least..=most).contains(&self.mean) {
            return self;
        }
        Self { low: self.low.clamp(least, most), high: self.high.clamp(least, most), ..self }
    }

    /// A stratified estimate, from episodes that go through `maps` maps in turn. Every sample has the same mix of maps,
    /// so only the spread within each map is chance. Episodes whose value is NaN are left out.
    pub fn in_turns(values: &[f64], maps: usize) -> Self {
        let (mean, variance, t) = moments(values, maps);
        Self { mean, low: mean - t * variance.sqrt(), high: mean + t * variance.sqrt() }
    }

    /// The estimate of a share, from values that can only be 0 or 1. Its interval is Wilson's, which also holds near 0%
    /// and 100%.
    pub fn share(values: &[f64], maps: usize) -> Self {
        let (mean, variance, t) = moments(values, maps);
        if t.is_nan() || !values.iter().all(|&value| value == 0.0 || value == 1.0 || value.is_nan()) {
            return Self::in_turns(values, maps);
        }
        let effective = if variance > 0.0 { mean * (1.0 - mean) / variance } else { values.len() as f64 };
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

/// NaN has no place in an order: where it sorts depends on its sign, which differs between processors.
fn has_nan(values: &[f64]) -> bool {
    values.iter().any(|value| value.is_nan())
}

/// Twice the number of `values` that are below `value`, with equal ones counting half.
fn twice_below(value: f64, values: &[f64]) -> usize {
    values.iter().map(|&other| usize::from(other < value) + usize::from(other <= value)).sum()
}

/// The median, which is NaN if any value is.
pub fn median(values: &[f64]) -> f64 {
    if values.is_empty() || has_nan(values) {
        return f64::NAN;
    }
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    mean(&sorted[(sorted.len() - 1) / 2..=sorted.len() / 2])
}

/// Vargha and Delaney's A: the chance that a value of `a` is above one of `b`, with ties counting half. It is NaN if
/// any value is.
pub fn superiority(a: &[f64], b: &[f64]) -> f64 {
    if has_nan(a) || has_nan(b) {
        return f64::NAN;
    }
    a.iter().map(|&value| twice_below(value, b)).sum::<usize>() as f64 / (2 * a.len() * b.len()) as f64
}

/// The two-sided p-value of Mann and Whitney's rank test. Up to 100 values in all it is exact, also with ties. It is NaN
/// if any value is.
pub fn rank_test(a: &[f64], b: &[f64]) -> f64 {
    let all = [a, b].concat();
    if has_nan(&all) {
        return f64::NAN;
    }
    if all.len() > 100 {
        let method = MannWhitneyUMethod::AsymptoticInclContinuityCorrection;
        return mannwhitneyu(a, b, method, Alternative::TwoSided).map_or(1.0, |(_, p)| p);
    }
    // These ranks are whole numbers even with ties, and their mean is `all.len()`.
    let ranks: Vec<usize> = all.iter().map(|&value| twice_below(value, &all)).collect();
    // ways[k][s] is the number of ways to pick k values whose ranks add up to s.
    let mut ways = vec![vec![0.0; all.len() * all.len() + 1]; a.len() + 1];
    ways[0][0] = 1.0;
    for &rank in &ranks {
        for picked in (1..=a.len()).rev() {
            let (fewer, more) = ways.split_at_mut(picked);
            more[0][rank..].iter_mut().zip(&fewer[picked - 1]).for_each(|(ways, before)| *ways += before);
        }
    }
    let distance = |sum: usize| sum.abs_diff(a.len() * all.len());
    let observed = distance(ranks[..a.len()].iter().sum());
    let extreme = ways[a.len()].iter().enumerate().filter(|&(sum, _)| distance(sum) >= observed);
    extreme.map(|(_, ways)| ways).sum::<f64>() / ways[a.len()].iter().sum::<f64>()
}

/// Holm's correction of p-values for being one of several. One that is NaN stays so, and still counts among them.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut corrected = p_values.to_vec();
    let mut least = 0.0_f64;
    let order = evoteam_search::ranked(p_values).into_iter().filter(|&index| !p_values[index].is_nan());
    for (rank, index) in order.enumerate() {
        least = least.max(p_values[index] * (p_values.len() - rank) as f64).min(1.0);
        corrected[index] = least;
    }
    corrected
}
