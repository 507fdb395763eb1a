//! Turns jobs into costs, and counts what that took.

use evoteam_core::world::Stage;
use evoteam_core::{Goal, Job, Metrics, Result};
use evoteam_search::Costs;
use rayon::prelude::*;

use crate::{Control, Experiment};

/// The episodes in which each baseline is measured, where goals need that.
const CALIBRATION: usize = 32;

/// What has been run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    pub episodes: u64,
    pub turns: u64,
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
        self.effort.episodes += episodes_of(jobs);
        if let Some(turns) = self.experiment.spec().metric("turns") {
            self.effort.turns += tables.iter().map(|table| table.column(turns).sum::<f64>() as u64).sum::<u64>();
        }
        Ok(tables)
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

pub fn episodes_of(jobs: &[Job]) -> u64 {
    jobs.iter().map(|job| job.episodes.len() as u64).sum()
}
