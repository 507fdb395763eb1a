//! The paired comparison of two designs that ran the same episodes.

use evoteam_core::Cost;
use serde::{Deserialize, Serialize};

/// The sums of some differences and of their squares.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Sums {
    sum: f64,
    squares: f64,
}

impl Sums {
    fn add(&mut self, own: f64, other: f64) {
        // Infinite costs must leave the sums finite.
        let difference = if own == other { 0.0 } else { (own - other).clamp(-1e100, 1e100) };
        self.sum += difference;
        self.squares += difference * difference;
    }

    /// The mean in standard errors, as these would be if the true mean were 0. So no few episodes can decide, however
    /// far out they lie.
    fn z_score(self) -> f64 {
        if self.squares == 0.0 { 0.0 } else { self.sum / self.squares.sqrt() }
    }
}

/// How much more one design has cost than another in the same episodes (common random numbers).
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct PairedDifference {
    episodes: f64,
    value: Sums,
    #[serde(default)]
    violation: Sums,
}

impl PairedDifference {
    /// From a design's costs and the other's. Episodes that only one of them ran are left out.
    pub fn of(own: &[Cost], other: &[Cost]) -> Self {
        let mut difference = Self::default();
        difference.add(own, other);
        difference
    }

    /// Takes more episodes.
    pub fn add(&mut self, own: &[Cost], other: &[Cost]) {
        for (own, other) in own.iter().zip(other) {
            self.episodes += 1.0;
            self.value.add(own.value, other.value);
            self.violation.add(own.violation, other.violation);
        }
    }

    /// Lets the episodes so far count for only a share of their number.
    pub fn discount(&mut self, share: f64) {
        self.episodes *= share;
        for Sums { sum, squares } in [&mut self.value, &mut self.violation] {
            (*sum, *squares) = (*sum * share, *squares * share);
        }
    }

    /// How many episodes it is worth.
    pub fn episodes(&self) -> f64 {
        self.episodes
    }

    /// Whether the two have cost exactly the same in every episode.
    pub fn is_zero(&self) -> bool {
        self.value.squares == 0.0 && self.violation.squares == 0.0
    }

    /// The mean difference.
    pub fn mean(&self) -> Cost {
        Cost { violation: self.violation.sum / self.episodes, value: self.value.sum / self.episodes }
    }

    /// By how many standard errors the design is worse. With more violation, no value can make up for that. With less,
    /// a worse value does not count against it.
    pub fn z_score(&self) -> f64 {
        match self.violation.z_score() {
            0.0 => self.value.z_score(),
            fewer if fewer < 0.0 => fewer.min(self.value.z_score()),
            more => more,
        }
    }

    /// Whether the design is worse by at most so many standard errors of the sample, both in its violation and,
    /// unless that is clearly less, in its value.
    pub fn is_within(&self, errors: f64) -> bool {
        let margin = |Sums { sum, squares }| errors * (squares - sum * sum / self.episodes).max(0.0).sqrt();
        let violation = self.violation.sum;
        violation < -margin(self.violation)
            || violation <= margin(self.violation) && self.value.sum <= margin(self.value)
    }
}
