//! Cuts from a design whatever it does as well without, judged on validation episodes.

use std::sync::Arc;

use evoteam_core::ablation::Site;
use evoteam_core::lanes::Vec2;
use evoteam_core::program::{Tree, bind};
use evoteam_core::{Costs, Design, Episode, Job, Result};
use indexmap::IndexSet;

use crate::{PairedDifference, Problem};

/// The most episodes in which a cut is confirmed, and the fewest.
const MOST_EPISODES: usize = 3072;
const LEAST_EPISODES: usize = 32;
/// The most parts of a subtree that are tried in its place.
const MOST_GRAFTS: usize = 6;
/// Keeps these episodes apart from those that chose the winner.
const FIRST_ROUND: u64 = 1 << 20;
/// The significant digits that constants are rounded to, in the order in which they are tried.
const DIGITS: [usize; 3] = [2, 3, 7];

/// Passes in which no cut may cost anything.
pub const LOSSLESS: &[f64] = &[0.0; 4];
/// Passes that allow ever greater losses, and so end in ever smaller designs.
pub const LOSSY: &[f64] = &[0.0, 0.5, 1.0, 2.0, 4.0, 8.0];

/// The design simplified, and then as it is after each change. Each pass goes over the whole design in new episodes, and
/// makes the changes that cost at most its number of standard errors under every goal. It spends at most `allowance`
/// episodes, and changes only what is in the problem's scope.
pub fn prune(
    problem: &Problem,
    design: &Design,
    passes: &[f64],
    allowance: usize,
    mut run: impl FnMut(&[Job]) -> Result<Vec<Costs>>,
) -> Result<Vec<Design>> {
    let (mut design, mut left) = (problem.simplified(design), allowance);
    let mut path = vec![design.clone()];
    for (pass, &errors) in passes.iter().enumerate() {
        let count = (left / (2 * design.parts() + 2)).clamp(LEAST_EPISODES, MOST_EPISODES);
        if left < 4 * count {
            break;
        }
        let episodes = problem.validation_episodes(FIRST_ROUND + pass as u64, count);
        let stages = [&episodes[..count.div_ceil(16).max(8)], &episodes[..count / 4], &episodes].map(Arc::from);
        let costs = run(&Job::for_each([design.clone()], episodes))?.swap_remove(0);
        let (run, path) = (&mut run, &mut path);
        let mut pruner =
            Pruner { problem, design: design.clone(), costs, stages, errors, left: left - count, path, run };
        pruner.pass()?;
        left = pruner.left;
        if pruner.design == design && passes.last() == Some(&errors) {
            break;
        }
        design = problem.simplified(&pruner.design);
    }
    Ok(path)
}

struct Pruner<'a, F> {
    problem: &'a Problem,
    design: Design,
    /// Its costs in the last of the stages.
    costs: Costs,
    /// Ever longer starts of one list of episodes. Most cuts are plainly bad, and go no further than the first.
    stages: [Arc<[Episode]>; 3],
    /// The standard errors that a change may cost.
    errors: f64,
    left: usize,
    path: &'a mut Vec<Design>,
    run: F,
}

impl<F: FnMut(&[Job]) -> Result<Vec<Costs>>> Pruner<'_, F> {
    /// Goes from the roots down, so that no time is spent inside a subtree that can go as a whole.
    fn pass(&mut self) -> Result<()> {
        let scope = &self.problem.scope;
        let rows = self.design.strategy.clone();
        for (index, _) in rows.rows().iter().enumerate().rev().filter(|(_, row)| scope.facts.contains(&row.fact)) {
            self.drop_if_useless(index)?;
        }
        for root in self.design.roots().into_iter().filter(|root| scope.trees.contains(&root.output)) {
            let mut site = root;
            while site.node < self.design.tree(site).len() {
                if !self.adopt_first(self.cuts(site), self.errors)? {
                    site.node += 1;
                }
            }
            // Collecting terms changes only the rounding, which is as likely to gain as to cost.
            self.adopt_first(self.collections(root), self.errors.max(1.0))?;
        }
        Ok(())
    }

    /// A strategy is short already, so a row goes only if no episode is the worse for that.
    fn drop_if_useless(&mut self, row: usize) -> Result<()> {
        let (design, [.., episodes]) = (self.design.without_row(row), self.stages.clone());
        let Some(left) = self.left.checked_sub(episodes.len()) else { return Ok(()) };
        self.left = left;
        let costs = (self.run)(&[Job { design: design.clone(), episodes }])?.swap_remove(0);
        if (0..self.problem.goals)
            .all(|goal| costs.of(goal).iter().zip(self.costs.of(goal)).all(|(new, old)| new <= old))
        {
            self.adopt(design, costs);
        }
        Ok(())
    }

    /// The design with each argument of a node in its place, with each of a few of its terminals, with 0, or
    /// without its message.
    fn cuts(&self, site: Site) -> Vec<Design> {
        let tree = self.design.tree(site);
        let terminals =
            tree.subtree(site.node).skip(1).filter(|&node| tree[node].arity == 0).map(|node| node..node + 1);
        let mut grafts = Vec::new();
        for graft in tree.arguments(site.node).chain(terminals).map(|part| &tree[part]) {
            if grafts.len() < MOST_GRAFTS && graft[0].gives == tree[site.node].gives && !grafts.contains(&graft) {
                grafts.push(graft);
            }
        }
        grafts.sort_by_key(|graft| graft.len());
        let muted = grafts.is_empty().then(|| self.design.muted_at(site, &self.problem.spec.vocabulary));
        let zero = [self.problem.spec.vocabulary.literal(tree[site.node].gives, Vec2::default())];
        if tree[site.node].arity > 0 {
            grafts.insert(grafts.partition_point(|graft| graft.len() == 1), &zero);
        }
        grafts
            .into_iter()
            .map(|graft| self.design.grafted(site, graft))
            .filter(|cut| bind(cut.tree(site), &self.problem.spec.vocabulary).is_ok())
            .chain(muted.filter(|it| *it != self.design))
            .collect()
    }

    /// The design with the like terms of a tree collected, and its constants rounded in each way that makes a difference.
    fn collections(&self, root: Site) -> Vec<Design> {
        let tree = self.design.tree(root);
        let collected = DIGITS.map(|digits| tree.collected(digits, &self.problem.spec.vocabulary));
        let new: IndexSet<&Tree> = collected.iter().take_while(|it| *it != tree).collect();
        new.into_iter().map(|it| self.design.grafted(root, it)).collect()
    }

    fn adopt(&mut self, design: Design, costs: Costs) {
        self.path.push(self.problem.simplified(&design));
        (self.design, self.costs) = (design, costs);
    }

    /// Takes the first of the candidates that is worse by at most so many standard errors, and says whether there was one.
    fn adopt_first(&mut self, mut candidates: Vec<Design>, errors: f64) -> Result<bool> {
        for stage in 0..self.stages.len() {
            let (episodes, is_last) = (self.stages[stage].clone(), stage + 1 == self.stages.len());
            candidates.truncate(self.left / episodes.len());
            if candidates.is_empty() {
                break;
            }
            self.left -= candidates.len() * episodes.len();
            let costs = (self.run)(&Job::for_each(candidates.clone(), episodes))?;
            let passes = |costs: &Costs| {
                (0..self.problem.goals)
                    .all(|goal| self.is_no_worse(costs, goal, if is_last { errors } else { errors.max(1.0) }))
            };
            let mut survivors: Vec<_> = candidates.into_iter().zip(costs).filter(|(_, costs)| passes(costs)).collect();
            if is_last && !survivors.is_empty() {
                let (design, costs) = survivors.swap_remove(0);
                self.adopt(design, costs);
                return Ok(true);
            }
            candidates = survivors.into_iter().map(|(design, _)| design).collect();
        }
        Ok(false)
    }

    /// Whether these costs are at most so many standard errors above the design's, episode for episode.
    fn is_no_worse(&self, costs: &Costs, goal: usize, errors: f64) -> bool {
        PairedDifference::of(costs.of(goal), self.costs.of(goal)).is_within(errors)
    }
}
