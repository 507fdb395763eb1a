//! Turns jobs into costs, and counts what that took.

use std::ops::ControlFlow::{self, Break, Continue};

use evoteam_core::world::Stage;
use evoteam_core::{Design, Goal, Job, Metrics, Result};
use evoteam_search::{Costs, Engine, Generation};
use rayon::prelude::*;

use super::Stop;
use crate::{Control, Experiment};

/// The episodes in which each baseline is measured, where goals need that.
const CALIBRATION: usize = 32;

/// What has been run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    pub episodes: u64,
    pub turns: u64,
}

impl Effort {
    fn add(&mut self, table: &Metrics, turns: Option<usize>) {
        self.episodes += table.rows().len() as u64;
        self.turns += turns.map_or(0.0, |turns| table.column(turns).sum()) as u64;
    }
}

pub struct Judge<'a> {
    experiment: &'a Experiment,
    control: &'a Control,
    pub goals: Vec<Goal>,
    costly_metrics: bool,
    pub effort: Effort,
}

impl<'a> Judge<'a> {
    /// Measures the baselines first if a goal is scaled by them or takes its penalty from them.
    pub fn new(experiment: &'a Experiment, control: &'a Control) -> Result<Self> {
        let (spec, goals) = (experiment.spec(), experiment.goals.clone());
        let costly_metrics = goals.iter().flat_map(Goal::metrics).any(|metric| spec.metrics[metric].costly);
        let mut judge = Self { experiment, control, goals, costly_metrics, effort: Effort::default() };
        if experiment.normalize || judge.goals.iter().any(Goal::needs_baselines) {
            let baselines = spec.baselines.iter().filter(|baseline| baseline.shown);
            // These are the same for every seed, so that all runs of an experiment have one goal.
            let episodes = spec.draw(Stage::Training, 0, u64::from(u32::MAX), CALIBRATION);
            let jobs = Job::for_each(baselines.map(|baseline| baseline.design.clone()), episodes);
            let tables = judge.metrics(&jobs)?;
            let measured: Vec<_> = jobs.iter().map(|job| &job.design).zip(&tables).collect();
            judge.goals.iter_mut().for_each(|goal| goal.calibrate(&measured, experiment.normalize));
        }
        Ok(judge)
    }

    fn metrics(&mut self, jobs: &[Job]) -> Result<Vec<Metrics>> {
        let tables = self.control.run(self.experiment.world(), jobs, self.costly_metrics)?;
        let turns = self.experiment.spec().metric("turns");
        tables.iter().for_each(|table| self.effort.add(table, turns));
        Ok(tables)
    }

    /// Lets a search take its next step, unless it has ended or that would take the episodes past `budget`.
    pub fn advance(&mut self, engine: &mut Engine, budget: u64) -> Result<ControlFlow<Stop, Option<Generation>>> {
        let left = budget.saturating_sub(self.effort.episodes);
        Ok(match engine {
            Engine::Search(search) => match search.ask() {
                jobs if jobs.is_empty() => Break(Stop::Converged),
                jobs if jobs.iter().map(|job| job.episodes.len() as u64).sum::<u64>() > left => Break(Stop::Episodes),
                jobs => {
                    let costs = self.costs(&jobs)?;
                    Continue(search.tell(jobs, costs))
                }
            },
            Engine::Learner(learner) => match learner.plan() {
                None => Break(Stop::Memory),
                Some(episodes) if episodes > left => Break(Stop::Episodes),
                Some(_) => {
                    self.control.interrupt().check()?;
                    let turns = self.experiment.spec().metric("turns");
                    Continue(learner.learn(self.experiment.world(), &mut |table| {
                        self.effort.add(table, turns);
                        self.goals[0].costs(&Design::default(), table).collect()
                    })?)
                }
            },
        })
    }

    pub fn costs(&mut self, jobs: &[Job]) -> Result<Vec<Costs>> {
        let tables = self.metrics(jobs)?;
        let costs = |(job, table): (&Job, Metrics)| {
            let mut values = Vec::with_capacity(job.episodes.len() * self.goals.len());
            self.goals.iter().for_each(|goal| values.extend(goal.costs(&job.design, &table)));
            Costs::new(job.episodes.len(), values)
        };
        Ok(jobs.par_iter().zip(tables).with_min_len(64).map(costs).collect())
    }
}
