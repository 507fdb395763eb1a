//! An archive of the best design of each size, which keeps small programs alive against bloat.
//!
//! One generation's episodes are too few to tell which design is best. So a design that looks better than the incumbent of
//! its size is only a challenger, and takes its place when it has beaten it in later episodes.

use std::collections::BTreeMap;

use evoteam_core::{Costs, Design, Result};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::{HoldsTrees, PairedDifference, Translate};

/// The class that designs of every size belong to.
const ANY_SIZE: usize = 0;
/// The standard errors by which a challenger must be better to win at once.
const CLEAR_WIN: f64 = 1.5;
/// A challenger that has stayed ahead for this many generations wins too.
const LONGEST_CONTEST: u32 = 5;

/// The greatest size in the class of this size: 5, 10, 15, 20, 30, 40, 60, 80 and so on.
fn class_of(size: usize) -> usize {
    size.next_multiple_of(5 << (size.saturating_sub(1) / 10).max(1).ilog2()).max(5)
}

#[derive(Serialize, Deserialize)]
struct Rival {
    design: Design,
    difference: PairedDifference,
    generations: u32,
}

#[derive(Serialize, Deserialize)]
struct Contest {
    incumbent: Design,
    challenger: Option<Rival>,
}

/// A contest for each class of sizes.
#[derive(Default, Serialize, Deserialize)]
pub struct Archive(BTreeMap<usize, Contest>);

impl Archive {
    /// The best design of any size.
    pub fn best(&self) -> Option<&Design> {
        self.0.get(&ANY_SIZE).map(|contest| &contest.incumbent)
    }

    /// The best design, and then that of each class from the smallest up.
    pub fn incumbents(&self) -> impl Iterator<Item = &Design> {
        self.0.values().map(|contest| &contest.incumbent)
    }

    /// The designs that must run in the next generation. The first is the best.
    pub fn designs(&self) -> IndexSet<&Design> {
        let challengers = self.0.values().filter_map(|contest| Some(&contest.challenger.as_ref()?.design));
        self.incumbents().chain(challengers).collect()
    }

    /// Takes a generation, which ends with the archive's own [designs](Self::designs).
    pub fn update(&mut self, designs: &[Design], costs: &[Costs]) {
        let costs_of = |design: &Design| &costs[designs.iter().rposition(|it| it == design).expect("it has run")];
        self.0.values_mut().for_each(|contest| contest.judge(costs_of));

        let ranks: Vec<_> = designs.iter().zip(costs).map(|(design, costs)| (costs.mean(0), design.size())).collect();
        let mut best_of_class = BTreeMap::new();
        for (member, rank) in ranks.iter().enumerate() {
            for class in [ANY_SIZE, class_of(rank.1)] {
                let best = best_of_class.entry(class).or_insert(member);
                if *rank < ranks[*best] {
                    *best = member;
                }
            }
        }
        for (class, member) in best_of_class {
            let design = &designs[member];
            let contest =
                self.0.entry(class).or_insert_with(|| Contest { incumbent: design.clone(), challenger: None });
            let incumbent = (costs_of(&contest.incumbent).mean(0), contest.incumbent.size());
            if contest.challenger.is_none() && ranks[member] < incumbent {
                let difference = PairedDifference::default();
                contest.challenger = Some(Rival { design: design.clone(), difference, generations: 0 });
            }
        }
    }
}

impl Contest {
    fn judge<'a>(&mut self, costs_of: impl Fn(&Design) -> &'a Costs) {
        let Some(mut challenger) = self.challenger.take() else { return };
        challenger.difference.add(costs_of(&challenger.design).of(0), costs_of(&self.incumbent).of(0));
        challenger.generations += 1;
        let z_score = challenger.difference.z_score();
        if z_score > 0.0 || z_score == 0.0 && challenger.design.size() >= self.incumbent.size() {
            return;
        }
        if z_score <= -CLEAR_WIN || challenger.generations == LONGEST_CONTEST {
            self.incumbent = challenger.design;
        } else {
            self.challenger = Some(challenger);
        }
    }
}

impl HoldsTrees for Archive {
    fn translate(&mut self, translate: Translate) -> Result<()> {
        for Contest { incumbent, challenger } in self.0.values_mut() {
            incumbent.translate(translate)?;
            challenger.iter_mut().try_for_each(|challenger| challenger.design.translate(translate))?;
        }
        Ok(())
    }
}
