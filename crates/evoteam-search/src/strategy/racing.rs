//! Racing: mutants of the leading strategy run the same episodes as it does, each only until a paired test decides.

use std::collections::BTreeMap;

use evoteam_core::luck::Rng;
use evoteam_core::settings::Document;
use evoteam_core::strategy::{Row, Strategy};
use evoteam_core::{Cost, Costs, Design, Job, Result, settings};
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use super::challenger::{Challenger, RowEdit, edits};
use super::design;
use super::variation::StrategySpace;
use crate::{Generation, HoldsTrees, Method, Parts, Problem, Search, State, Translate, mean, version1};

/// Its line in the registry.
pub const METHOD: Method = Method {
    name: "racing",
    about: "Changes to the best strategy race it on shared episodes, and useless rows are dropped",
    family: "racing",
    varies: Parts::Strategy,
    generations: 1000,
    build: |document, problem| Ok(Racing::read(document, problem)?.into()),
    upgrade: version1::upgrade::<version1::Racing>,
};

/// A challenger that is this many standard errors behind leaves. It is low, since a new try is cheaper than certainty.
const HOPELESS: f64 = 0.8;
/// A new challenger is the least often refuted of this many mutations.
const DRAWS: usize = 3;
/// The share of new challengers with a second mutation, for rows that only help together.
const DOUBLES: f64 = 0.15;
/// The share of new challengers that add three rows at once, each to the nearest or to all. Rows that only help
/// together could hardly return one by one, once luck has dropped them.
const REVIVALS: f64 = 0.2;
/// The most former leaders among the finalists.
const FORMER_LEADERS: usize = 3;

settings! {
    /// What can be set in racing.
    pub struct RacingSettings {
        /// The strategies that race at one time: the best so far, and changes to it.
        population: usize = 16, in 2..=10_000;
    }
}

/// The thresholds of a round's tests. Large gains come first and show quickly, so the thresholds start low and keep
/// rising.
struct Thresholds {
    /// The episodes of the round.
    episodes: usize,
    /// The episodes before a challenger can win, or be found to change nothing.
    least: f64,
    /// The episodes after which it counts as no different from the leader.
    most: f64,
    /// The standard errors by which it must be ahead.
    lead: f64,
}

enum RaceResult {
    Wins,
    Loses,
    Open,
}

impl Thresholds {
    fn of(round: u64) -> Self {
        let age = (round as f64).sqrt();
        let least = 6.0 + age / 2.0;
        Self { episodes: 2 + age as usize / 4, least, most: 30.0 * least, lead: (1.2 + 0.08 * age).min(3.5) }
    }

    fn decide(&self, challenger: &Challenger) -> RaceResult {
        let difference = challenger.difference;
        let score = difference.z_score();
        let tried = difference.episodes() >= self.least;
        let is_tie = difference.episodes() >= self.most || tried && difference.is_zero();
        if tried && score < -self.lead || is_tie && challenger.only_drops() && score <= 0.0 {
            RaceResult::Wins
        } else if is_tie || score > HOPELESS {
            RaceResult::Loses
        } else {
            RaceResult::Open
        }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Race {
    round: u64,
    leader: Strategy,
    challengers: Vec<Challenger>,
    /// The facts and roles of the leader's rows that it has yet to be raced without.
    unchecked: Vec<(usize, usize)>,
    /// How often each edit has lost. Where the leader has no row, a loss also counts against every other row there.
    losses: BTreeMap<RowEdit, u32>,
    /// The latest first.
    former_leaders: Vec<Strategy>,
    /// The leader's cost, smoothed over rounds.
    level: f64,
    /// The rounds that this is worth.
    level_rounds: f64,
}

impl HoldsTrees for Race {
    fn translate(&mut self, _: Translate) -> Result<()> {
        Ok(())
    }
}

impl Race {
    fn set_leader(&mut self, leader: Strategy, space: &StrategySpace) {
        self.unchecked = space.varied_rows(&leader).iter().map(Row::pair).collect();
        self.leader = leader;
    }

    /// Removes the challengers that have lost. If any has won, the one with the greatest gain becomes the leader.
    fn settle(&mut self, thresholds: &Thresholds, space: &StrategySpace) {
        let mut winners = Vec::new();
        for challenger in std::mem::take(&mut self.challengers) {
            match thresholds.decide(&challenger) {
                RaceResult::Wins => winners.push(challenger),
                RaceResult::Open => self.challengers.push(challenger),
                RaceResult::Loses => {
                    if let [edit] = challenger.edits[..] {
                        self.blamed(edit).for_each(|edit| *self.losses.entry(edit).or_default() += 1);
                    }
                }
            }
        }
        winners.sort_by_key(|winner| std::cmp::Reverse(winner.difference.mean()));
        let Some(winner) = winners.pop() else { return };

        self.former_leaders.insert(0, self.leader.clone());
        // A row that has just proved useless must not come back with a former leader.
        self.former_leaders.truncate(if winner.only_drops() { 0 } else { FORMER_LEADERS });
        self.set_leader(winner.strategy(&self.leader), space);
        self.level += winner.difference.mean().value;
        self.level_rounds /= 2.0;
        self.challengers.extend(winners);
        self.challengers.iter_mut().for_each(|challenger| challenger.carry_over(&winner, &self.leader));
        self.challengers.retain(|challenger| !challenger.edits.is_empty());
    }

    /// The entries of `losses` that an edit falls under.
    fn blamed(&self, edit: RowEdit) -> impl Iterator<Item = RowEdit> + use<> {
        [edit].into_iter().chain(self.leader.row(edit.0).is_none().then_some((edit.0, None)))
    }

    /// The edits of a new challenger.
    fn propose(&mut self, space: &StrategySpace, population: usize, rng: &mut Rng) -> Vec<RowEdit> {
        let unchecked = self.unchecked.len();
        if unchecked > 0 && rng.random_bool((unchecked as f64 / population as f64).clamp(0.25, 1.0)) {
            return vec![(self.unchecked.swap_remove(rng.random_range(0..unchecked)), None)];
        }
        if rng.random_bool(REVIVALS) {
            let free: Vec<_> = space.pairs().filter(|&pair| self.leader.row(pair).is_none()).collect();
            let mut revived = self.leader.clone();
            for &pair in free.sample(rng, 3) {
                let row = space.facts.to_all(pair);
                revived = revived.with(if rng.random() { row } else { Row { count: 1, ..row } });
            }
            return edits(&self.leader, &revived);
        }
        let losses = |mutant: &Strategy| -> u32 {
            let blamed = edits(&self.leader, mutant).into_iter().flat_map(|edit| self.blamed(edit));
            blamed.filter_map(|edit| self.losses.get(&edit)).sum()
        };
        let mutant = (0..DRAWS).map(|_| space.mutate(&self.leader, rng)).min_by_key(losses).unwrap_or_default();
        edits(&self.leader, &if rng.random_bool(DOUBLES) { space.mutate(&mutant, rng) } else { mutant })
    }

    /// Sums a round up. Its few episodes say little, so the leader's cost is smoothed, and the others are measured by it.
    fn sum_up(&mut self, leader: Cost, leader_size: usize) -> Generation {
        let (level, rounds) = (self.level, self.level_rounds);
        let best = if level.is_finite() { (level * rounds + leader.value) / (rounds + 1.0) } else { leader.value };
        (self.level, self.level_rounds) = (best, rounds + 1.0);
        let others = self.challengers.iter().map(|challenger| best + challenger.difference.mean().value.max(0.0));
        let costs: Vec<f64> = others.chain([best]).collect();
        let worst = costs.iter().copied().fold(best, f64::max);
        Generation { best: Cost { value: best, ..leader }, mean: mean(&costs), worst, size: leader_size }
    }
}

struct Racing {
    problem: Problem,
    space: StrategySpace,
    settings: RacingSettings,
    race: Race,
}

impl Racing {
    fn read(document: &mut Document, problem: Problem) -> Result<Self> {
        let space = super::space_of(document, &problem, METHOD.name)?;
        let mut race = Race::default();
        let broadcast = || space.strategy(&space.varied_rows(&space.facts.broadcast()));
        race.set_leader(problem.start.strategy.clone().unwrap_or_else(broadcast), &space);
        let mut racing = Self { settings: document.read("search")?, problem, space, race };
        racing.fill();
        Ok(racing)
    }

    /// Fills the free slots. There may be fewer strategies than slots, so the tries are limited.
    fn fill(&mut self) {
        let race = &mut self.race;
        let population = self.settings.population;
        let rng = &mut self.problem.rng("racing", [race.round, 0]);
        for _ in 0..4 * population {
            if race.challengers.len() + 1 >= population {
                break;
            }
            let edits = race.propose(&self.space, population, rng);
            if !edits.is_empty() && race.challengers.iter().all(|other| other.edits != edits) {
                race.challengers.push(Challenger::new(edits));
            }
        }
    }
}

impl Search for Racing {
    fn ask(&self) -> Vec<Job> {
        let Race { round, leader, challengers, .. } = &self.race;
        let field =
            [leader.clone()].into_iter().chain(challengers.iter().map(|challenger| challenger.strategy(leader)));
        let episodes = self.problem.episodes(*round, Thresholds::of(*round).episodes);
        Job::for_each(field.map(|strategy| design(&self.problem, strategy)), episodes)
    }

    fn tell(&mut self, jobs: Vec<Job>, costs: Vec<Costs>) -> Option<Generation> {
        for (challenger, own) in self.race.challengers.iter_mut().zip(&costs[1..]) {
            challenger.difference.add(own.of(0), costs[0].of(0));
        }
        let generation = self.race.sum_up(costs[0].mean(0), jobs[0].design.size());
        self.race.settle(&Thresholds::of(self.race.round), &self.space);
        self.race.round += 1;
        self.fill();
        Some(generation)
    }

    fn finalists(&self) -> Vec<Design> {
        let former = self.race.former_leaders.iter().filter(|&former| *former != self.race.leader);
        [&self.race.leader].into_iter().chain(former).map(|strategy| design(&self.problem, strategy.clone())).collect()
    }

    fn state(&mut self) -> &mut dyn State {
        &mut self.race
    }
}
