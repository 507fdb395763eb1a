//! A sparse table of Q-values.

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

/// The value of each of the [moves](super::MOVES) in one state.
pub type Values = [f32; 5];

/// The rows in the order in which their states were first met.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rows {
    /// All keys have one length, and lie end to end.
    keys: Vec<i16>,
    values: Vec<Values>,
}

impl Rows {
    fn key(&self, row: u32, width: usize) -> &[i16] {
        &self.keys[row as usize * width..][..width]
    }
}

/// The Q-values of the states that have been met. All others are 0.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Rows")]
pub struct QTable {
    rows: Rows,
    index: HashTable<u32>,
}

fn hash(key: &[i16]) -> u64 {
    FxBuildHasher.hash_one(key)
}

impl QTable {
    /// The values of a state, if it has been met.
    pub fn get(&self, key: &[i16]) -> Option<&Values> {
        let row = self.index.find(hash(key), |&row| self.rows.key(row, key.len()) == key)?;
        Some(&self.rows.values[*row as usize])
    }

    /// The row of a state, which is added if it is new.
    pub fn row(&mut self, key: &[i16]) -> usize {
        let Self { rows, index } = self;
        let entry =
            index.entry(hash(key), |&row| rows.key(row, key.len()) == key, |&row| hash(rows.key(row, key.len())));
        let row = *entry.or_insert(rows.values.len() as u32).get() as usize;
        if row == rows.values.len() {
            rows.keys.extend(key);
            rows.values.push(Values::default());
        }
        row
    }

    /// The values in a row.
    pub fn values(&mut self, row: usize) -> &mut Values {
        &mut self.rows.values[row]
    }

    /// How many states have been met.
    pub fn states(&self) -> usize {
        self.rows.values.len()
    }

    /// About how much memory it needs. It depends on the contents alone, not on how they got there.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.rows.keys[..]) + self.states() * (size_of::<Values>() + 2 * size_of::<u32>())
    }

    /// Whether its keys have this length.
    pub(super) fn has_width(&self, width: usize) -> bool {
        self.rows.keys.len() == width * self.states()
    }
}

impl From<Rows> for QTable {
    fn from(rows: Rows) -> Self {
        let (count, mut index) = (rows.values.len() as u32, HashTable::with_capacity(rows.values.len()));
        let width = rows.keys.len() / rows.values.len().max(1);
        for row in 0..count {
            index.insert_unique(hash(rows.key(row, width)), row, |&row| hash(rows.key(row, width)));
        }
        Self { rows, index }
    }
}

impl Serialize for QTable {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.rows.serialize(serializer)
    }
}

impl PartialEq for QTable {
    fn eq(&self, other: &Self) -> bool {
        let bits = |table: &Self, row: usize| table.rows.values[row].map(f32::to_bits);
        self.rows.keys == other.rows.keys
            && self.states() == other.states()
            && (0..self.states()).all(|row| bits(self, row) == bits(other, row))
    }
}

impl Eq for QTable {}

impl Hash for QTable {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_usize(self.states());
    }
}
