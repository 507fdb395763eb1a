//! Tells when a population has settled, so that the search starts afresh, and when fresh starts bring nothing more.
//!
//! Each generation has other episodes, so costs cannot be compared between generations. Instead an earlier best design
//! runs on beside the present one.

use evoteam_core::{Costs, Design, Result};
use serde::{Deserialize, Serialize};

use crate::{HoldsTrees, PairedDifference, Translate};

/// The standard errors by which the best design must beat a record. The test is repeated, so the bar is high.
const CLEAR_GAIN: f64 = 3.0;
/// The share of the evidence that is kept from one generation to the next, since the best design changes.
const MEMORY: f64 = 0.95;

/// A design that was the best, and how later ones have done against it.
#[derive(Serialize, Deserialize)]
struct Milestone {
    design: Design,
    difference: PairedDifference,
    /// When it was set.
    generation: u64,
}

/// How the starts of a search have gone.
#[derive(Default, Serialize, Deserialize)]
pub struct Restarts {
    /// The first generation of each start but the first.
    starts: Vec<u64>,
    /// The record of all starts, and that of the present one.
    records: Vec<Milestone>,
    /// The incumbents of earlier starts.
    pub retired: Vec<Design>,
}

impl Restarts {
    /// The first generation of the present start.
    pub fn began(&self) -> u64 {
        self.starts.last().copied().unwrap_or(0)
    }

    /// The designs that must run in the next generation.
    pub fn designs(&self) -> impl Iterator<Item = &Design> {
        self.records.iter().map(|record| &record.design)
    }

    /// Takes the costs of the best design and of each of its own [designs](Self::designs) in one generation.
    pub fn update(&mut self, generation: u64, best: &Design, best_costs: &Costs, own_costs: &[Costs]) {
        let new_record = || Milestone { design: best.clone(), difference: PairedDifference::default(), generation };
        for (record, costs) in self.records.iter_mut().zip(own_costs) {
            record.difference.discount(MEMORY);
            record.difference.add(best_costs.of(0), costs.of(0));
            if record.difference.z_score() <= -CLEAR_GAIN {
                *record = new_record();
            }
        }
        self.records.resize_with(2, new_record);
    }

    /// Whether the present start has set no record for this many generations.
    pub fn has_settled(&self, generation: u64, patience: u64) -> bool {
        self.records.get(1).is_some_and(|record| generation - record.generation >= patience)
    }

    /// Notes that the search starts afresh in this generation, and keeps what the last start found.
    pub fn restart<'a>(&mut self, generation: u64, incumbents: impl Iterator<Item = &'a Design>) {
        self.starts.push(generation);
        self.records.truncate(1);
        self.retired.splice(0..0, incumbents.cloned());
    }

    /// How many starts have ended since the one that set the record of all.
    pub fn fruitless(&self) -> usize {
        let set = self.records.first().map_or(0, |record| record.generation);
        self.starts.iter().filter(|&&start| start > set).count().saturating_sub(1)
    }
}

impl HoldsTrees for Restarts {
    fn translate(&mut self, translate: Translate) -> Result<()> {
        let records = self.records.iter_mut().map(|record| &mut record.design);
        records.chain(&mut self.retired).try_for_each(|design| design.translate(translate))
    }
}
