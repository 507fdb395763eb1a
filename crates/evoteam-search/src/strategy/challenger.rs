//! A change to the leading strategy, and what shared episodes say of it.

use evoteam_core::strategy::{Row, Strategy};
use serde::{Deserialize, Serialize};

use crate::PairedDifference;

/// A fact and a role, with their new row, or with none to drop it.
pub type RowEdit = ((usize, usize), Option<Row>);

/// The edits that turn one strategy into another, in order.
pub fn edits(from: &Strategy, to: &Strategy) -> Vec<RowEdit> {
    let dropped = from.rows().iter().filter(|row| to.row(row.pair()).is_none()).map(|row| (row.pair(), None));
    let set = to.rows().iter().filter(|&&row| from.row(row.pair()) != Some(row)).map(|&row| (row.pair(), Some(row)));
    dropped.chain(set).collect()
}

/// Some edits, and how much more they have cost than the leader.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Challenger {
    pub edits: Vec<RowEdit>,
    pub difference: PairedDifference,
}

impl Challenger {
    pub fn new(edits: Vec<RowEdit>) -> Self {
        Self { edits, difference: PairedDifference::default() }
    }

    pub fn strategy(&self, leader: &Strategy) -> Strategy {
        let kept = leader.rows().iter().filter(|row| self.edits.iter().all(|edit| edit.0 != row.pair()));
        Strategy::new(kept.copied().chain(self.edits.iter().filter_map(|edit| edit.1)))
    }

    pub fn only_drops(&self) -> bool {
        self.edits.iter().all(|edit| edit.1.is_none())
    }

    /// Updates the challenger for a new leader. Evidence about other rows than the winner's keeps half its weight.
    pub fn carry_over(&mut self, winner: &Self, leader: &Strategy) {
        let clashes = self.edits.iter().any(|own| winner.edits.iter().any(|made| made.0 == own.0));
        self.difference.discount(if clashes { 0.0 } else { 0.5 });
        self.edits = edits(leader, &self.strategy(leader));
    }
}
