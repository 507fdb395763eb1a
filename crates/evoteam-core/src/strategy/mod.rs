//! Strategies: which facts agents send, when, and to whom. See `docs/strategies.md`.

mod courier;
mod facts;
mod parse;
mod print;

use serde::{Deserialize, Serialize};

pub use courier::{Courier, Delivery};
pub use facts::{Fact, Facts, Kind, Role, States};

/// When a row sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Timing {
    /// In the turn in which a value is produced.
    OnUpdate,
    /// In the steps that are multiples of this number, which is at least 2, if there is news.
    Every(u32),
    /// In the turn in which a value is produced, if the sender is then in this one of its role's states.
    InState(usize),
}

/// How one fact reaches one role.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Row {
    /// What is sent: an index into [`Facts::facts`].
    pub fact: usize,
    /// To whom: an index into [`Facts::roles`].
    pub role: usize,
    /// To how many of the nearest agents of that role, from 1 to all of them. The sender is never among them.
    pub count: usize,
    /// When.
    pub timing: Timing,
}

impl Row {
    /// Its fact and role. A strategy has at most one row for each pair.
    pub fn pair(&self) -> (usize, usize) {
        (self.fact, self.role)
    }
}

/// A table of messages. Its rows are ordered by fact and role, so the order in which they were given does not matter.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Strategy {
    rows: Vec<Row>,
}

impl Strategy {
    /// Takes some rows. Of those for one fact and role, the first stays.
    pub fn new(rows: impl IntoIterator<Item = Row>) -> Self {
        let mut rows: Vec<Row> = rows.into_iter().collect();
        rows.sort_by_key(Row::pair);
        rows.dedup_by_key(|row| row.pair());
        Self { rows }
    }

    /// Its rows.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// Its row for a fact and a role.
    pub fn row(&self, pair: (usize, usize)) -> Option<Row> {
        self.rows.iter().copied().find(|row| row.pair() == pair)
    }

    /// The strategy with this row, which replaces any for that fact and role.
    pub fn with(&self, row: Row) -> Self {
        Self::new([row].into_iter().chain(self.rows.iter().copied()))
    }

    /// The strategy without the row at this index in [`rows`](Self::rows).
    pub fn without(&self, row: usize) -> Self {
        let mut rows = self.rows.clone();
        rows.remove(row);
        Self { rows }
    }

    /// The rows that apply: its own, and the world's default wherever it has none.
    pub fn with_defaults(&self, facts: &Facts) -> Self {
        Self::new(self.rows.iter().chain(&facts.defaults).copied())
    }
}
