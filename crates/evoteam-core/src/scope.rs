//! The parts of a design that a search may change.

use crate::world::Spec;

/// What may vary. It governs random designs, variation, simplifying and pruning alike.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scope {
    /// The outputs whose trees may change, in order.
    pub trees: Vec<usize>,
    /// The facts whose rows in the strategy may change, in order.
    pub facts: Vec<usize>,
}

impl Scope {
    /// Every part of a design.
    pub fn everything(spec: &Spec) -> Self {
        Self {
            trees: (0..spec.vocabulary.as_ref().map_or(0, |vocabulary| vocabulary.outputs().len())).collect(),
            facts: (0..spec.facts.as_ref().map_or(0, |facts| facts.facts.len())).collect(),
        }
    }
}
