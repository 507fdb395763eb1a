//! The ladder: the best design of each size, and among them the smallest that does as well as any.

use std::collections::BTreeMap;

use evoteam_core::program::Team;
use evoteam_core::{Cost, Costs, Design, Job, Result};
use indexmap::IndexSet;

use crate::{PairedDifference, Problem};

/// Keeps these episodes apart from those that chose and pruned the best finalist.
const FIRST_ROUND: u64 = 1 << 22;
/// With fewer episodes than this, a candidate is not worth trying.
const LEAST_EPISODES: usize = 24;
/// The most episodes for each design in a round. More would only tell apart what nobody can feel.
const MOST_EPISODES: usize = 1024;
/// The search's own finalists are taken in classes of this many nodes, and so many from each.
const CLASS: usize = 5;
const FROM_EACH_CLASS: usize = 3;
/// The most designs in a ladder.
const MOST_RUNGS: usize = 12;
/// Messages must be worth more than this share of what the search has gained over its first generation.
const LEAST_WORTH: f64 = 0.005;

/// Designs from the smallest to the largest, each better in validation than all before it.
pub struct Ladder {
    /// The designs. The winner is among them, even if a smaller one that sends messages did better.
    pub rungs: Vec<Design>,
    /// The smallest design within one standard error of the best, by the rule of Breiman, Friedman, Olshen and Stone (1984).
    pub winner: Design,
}

struct Candidate {
    design: Design,
    costs: Vec<Cost>,
    /// The mean of the metric that settles ties.
    messages: f64,
}

impl Candidate {
    fn is_silent(&self) -> bool {
        self.messages == 0.0
    }

    fn mean(&self) -> Cost {
        Cost::mean(&self.costs)
    }
}

/// What is worth trying for a ladder, the likeliest first. `path` is the best finalist and what pruning made of it,
/// and `start` the design that the search started from.
pub fn candidates(problem: &Problem, path: &[Design], start: Option<&Design>, finalists: &[Design]) -> Vec<Design> {
    let mut taken = BTreeMap::<usize, usize>::new();
    let smaller = finalists.iter().filter(|design| design.size() < path[0].size()).map(|design| {
        let rank = taken.entry(design.size().div_ceil(CLASS)).or_default();
        *rank += 1;
        (*rank, design)
    });
    let mut smaller: Vec<_> = smaller.filter(|(rank, _)| *rank <= FROM_EACH_CLASS).collect();
    smaller.sort_by_key(|(rank, _)| *rank);
    let first_of_classes = smaller.partition_point(|(rank, _)| *rank == 1);
    let mut smaller = smaller.into_iter().map(|(_, design)| collected(problem, design));

    // Of the designs on the path that have one size, the last has the roundest constants.
    let pruned = path.chunk_by(|a, b| a.size() == b.size()).map(|same| same[same.len() - 1].clone());
    let mut candidates = IndexSet::from([path[0].clone(), collected(problem, &path[path.len() - 1])]);
    candidates.extend(start.cloned());
    candidates.extend(smaller.by_ref().take(first_of_classes));
    candidates.extend(pruned.chain(smaller));
    let muted: Vec<Design> = candidates.iter().map(|design| muted(problem, design)).collect();
    candidates.into_iter().chain(muted).collect::<IndexSet<_>>().into_iter().collect()
}

/// A design with like terms collected in the trees that may vary.
fn collected(problem: &Problem, design: &Design) -> Design {
    problem.simplified(&design.map_team(|team| {
        let mut programs = team.programs.clone();
        for (program, &output) in
            (0..programs.len()).flat_map(|it| problem.scope.trees.iter().map(move |tree| (it, tree)))
        {
            programs[program][output] = programs[program][output].collected(3, &problem.spec.vocabulary);
        }
        Team { programs }
    }))
}

/// A design without the message primitives of the trees that may vary.
fn muted(problem: &Problem, design: &Design) -> Design {
    let vocabulary = &problem.spec.vocabulary;
    // From the back, so that no change moves a site that is still to come.
    let sites =
        design.message_sites(vocabulary).into_iter().rev().filter(|it| problem.scope.trees.contains(&it.output));
    problem.simplified(&sites.fold(design.clone(), |design, site| design.muted_at(site, vocabulary)))
}

impl Ladder {
    /// Tries candidates in two rounds, and spends at most `allowance` episodes. If `run` gives a metric, it counts messages:
    /// of two designs that are otherwise equal, the one with fewer wins, and a silent one wins unless messages are worth
    /// having. `first_cost` is the mean cost of the search's first generation, which tells what a large gain is.
    pub fn validate(
        problem: &Problem,
        mut candidates: Vec<Design>,
        first_cost: f64,
        allowance: usize,
        mut run: impl FnMut(&[Job]) -> Result<Vec<Costs>>,
    ) -> Result<Self> {
        candidates.truncate((allowance / 2 / LEAST_EPISODES).max(1));
        if let [only] = &candidates[..] {
            return Ok(Self { winner: only.clone(), rungs: candidates });
        }
        let mut field: Vec<_> =
            candidates.into_iter().map(|design| Candidate { design, costs: Vec::new(), messages: 0.0 }).collect();
        field.sort_by_key(|candidate| candidate.design.size());
        for round in 0..2 {
            let each = (allowance / 2 / field.len()).min(MOST_EPISODES);
            let episodes = problem.validation_episodes(FIRST_ROUND + round, problem.in_whole_rounds(each));
            let costs = run(&Job::for_each(field.iter().map(|it| it.design.clone()), episodes))?;
            for (candidate, costs) in field.iter_mut().zip(costs) {
                candidate.costs.extend(costs.of(0));
                candidate.messages = costs.metrics.first().copied().unwrap_or(0.0);
            }
            field = contenders(field);
        }

        let mut best = field.iter().min_by_key(|candidate| candidate.mean()).expect("the best is never dropped");
        let negligible =
            Some(LEAST_WORTH * (first_cost - best.mean().value)).filter(|it| it.is_finite()).unwrap_or(0.0);
        let bar = Cost { value: best.mean().value + negligible.max(0.0), ..best.mean() };
        let silent = field.iter().filter(|it| it.is_silent() && it.mean() <= bar).min_by_key(|it| it.mean());
        best = silent.unwrap_or(best);
        let is_as_good = |candidate: &&Candidate| {
            (silent.is_none() || candidate.is_silent())
                && PairedDifference::of(&candidate.costs, &best.costs).is_within(1.0)
        };
        let rank = |candidate: &&Candidate| (candidate.design.size(), Cost::from(candidate.messages), candidate.mean());
        let winner = field.iter().filter(is_as_good).min_by_key(rank).unwrap_or(best);

        let mut rungs: Vec<&Candidate> = Vec::new();
        for same in field.chunk_by(|a, b| a.design.size() == b.design.size()) {
            let is_winner = same[0].design.size() == winner.design.size();
            let rung = if is_winner { winner } else { same.iter().min_by_key(|it| it.mean()).unwrap_or(&same[0]) };
            if is_winner || rungs.last().is_none_or(|below| rung.mean() < below.mean()) {
                rungs.push(rung);
            }
        }
        while rungs.len() > MOST_RUNGS {
            let gain = |&rung: &usize| Cost::from(rungs[rung - 1].mean().value - rungs[rung].mean().value);
            let inner = (1..rungs.len() - 1).filter(|&rung| rungs[rung].design != winner.design);
            rungs.remove(inner.min_by_key(gain).expect("there are many rungs"));
        }
        Ok(Self { rungs: rungs.into_iter().map(|rung| rung.design.clone()).collect(), winner: winner.design.clone() })
    }
}

/// The candidates that are within a standard error of the best that is no larger. A silent one needs only to
/// match other silent ones. They are ordered by size.
fn contenders(field: Vec<Candidate>) -> Vec<Candidate> {
    let stays = |candidate: &Candidate| {
        let no_larger = field.iter().take_while(|other| other.design.size() <= candidate.design.size());
        let rival = no_larger
            .filter(|other| other.is_silent() || !candidate.is_silent())
            .min_by_key(|other| other.mean())
            .unwrap_or(candidate);
        let is_equal = PairedDifference::of(&candidate.costs, &rival.costs).is_zero();
        let is_larger = candidate.design.size() > rival.design.size();
        !(is_equal && is_larger) && (is_equal || PairedDifference::of(&candidate.costs, &rival.costs).is_within(1.0))
    };
    let stay: Vec<bool> = field.iter().map(stays).collect();
    field.into_iter().zip(stay).filter_map(|(candidate, stays)| stays.then_some(candidate)).collect()
}
