//! The parts of a design that a search may change.

use crate::spec::Spec;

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
        Self { trees: (0..spec.vocabulary.outputs().len()).collect(), facts: (0..spec.facts.facts.len()).collect() }
    }
}
