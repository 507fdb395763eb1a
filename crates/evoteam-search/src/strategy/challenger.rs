//! A change to the leading strategy, and what shared episodes say of it.

use evoteam_core::strategy::{Row, Strategy};
use serde::{Deserialize, Serialize};

/// A fact and a role, with their new row, or with none to drop it.
pub type Edit = ((usize, usize), Option<Row>);

/// The edits that turn one strategy into another, in order.
pub fn edits(from: &Strategy, to: &Strategy) -> Vec<Edit> {
    let dropped = from.rows().iter().filter(|row| to.row(row.pair()).is_none()).map(|row| (row.pair(), None));
    let set = to.rows().iter().filter(|&&row| from.row(row.pair()) != Some(row)).map(|&row| (row.pair(), Some(row)));
    dropped.chain(set).collect()
}

/// Some edits, and the sums of how much more they cost than the leader.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Challenger {
    pub edits: Vec<Edit>,
    /// How many episodes the sums are worth.
    pub episodes: f64,
    sum: f64,
    squares: f64,
}

impl Challenger {
    pub fn new(edits: Vec<Edit>) -> Self {
        Self { edits, episodes: 0.0, sum: 0.0, squares: 0.0 }
    }

    pub fn strategy(&self, leader: &Strategy) -> Strategy {
        let kept = leader.rows().iter().filter(|row| self.edits.iter().all(|edit| edit.0 != row.pair()));
        Strategy::new(kept.copied().chain(self.edits.iter().filter_map(|edit| edit.1)))
    }

    pub fn only_drops(&self) -> bool {
        self.edits.iter().all(|edit| edit.1.is_none())
    }

    /// Takes its costs and the leader's, in the same episodes.
    pub fn record(&mut self, own: &[f64], leader: &[f64]) {
        for (&own, &leader) in own.iter().zip(leader) {
            // Infinite costs must leave the sums finite.
            let difference = if own == leader { 0.0 } else { (own - leader).clamp(-1e100, 1e100) };
            self.episodes += 1.0;
            self.sum += difference;
            self.squares += difference * difference;
        }
    }

    /// Follows a change of leader. What is known of other rows than the winner's still counts, by half.
    pub fn carry_over(&mut self, winner: &Self, leader: &Strategy) {
        let clashes = self.edits.iter().any(|own| winner.edits.iter().any(|made| made.0 == own.0));
        let share = if clashes { 0.0 } else { 0.5 };
        (self.episodes, self.sum, self.squares) = (self.episodes * share, self.sum * share, self.squares * share);
        self.edits = edits(leader, &self.strategy(leader));
    }

    /// Whether it has cost exactly as much as the leader in every episode.
    pub fn changes_nothing(&self) -> bool {
        self.squares == 0.0
    }

    /// How much more than the leader it costs on average.
    pub fn excess(&self) -> f64 {
        self.sum / self.episodes
    }

    /// The excess in standard errors, as these would be if the two were equally good. So no few episodes can decide,
    /// however far out they lie.
    pub fn score(&self) -> f64 {
        if self.changes_nothing() { 0.0 } else { self.sum / self.squares.sqrt() }
    }
}
