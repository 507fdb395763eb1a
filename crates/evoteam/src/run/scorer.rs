//! Turns jobs into costs, and counts what that took.

use evoteam_core::{Cost, Costs, Design, Goal, Job, Metrics, Result};
use rayon::prelude::*;

use crate::progress::Effort;
use crate::{Control, Experiment};

pub struct Scorer<'a> {
    pub experiment: &'a Experiment,
    pub control: &'a Control,
    pub goals: Vec<Goal>,
    costly_metrics: bool,
    /// The metrics whose means go into [`Costs::metrics`].
    pub metrics: Vec<usize>,
    pub effort: Effort,
}

impl<'a> Scorer<'a> {
    /// Its effort starts with what it took to calibrate the goals.
    pub fn new(experiment: &'a Experiment, control: &'a Control) -> Result<Self> {
        let calibration = experiment.calibration(control)?.clone();
        let is_costly = |metric: usize| experiment.spec().metrics[metric].costly;
        let costly_metrics = calibration.goals.iter().flat_map(Goal::metrics).any(is_costly);
        Ok(Self {
            experiment,
            control,
            goals: calibration.goals,
            costly_metrics,
            metrics: Vec::new(),
            effort: calibration.effort,
        })
    }

    /// Runs jobs, and gives their costs under every goal.
    pub fn costs(&mut self, jobs: &[Job]) -> Result<Vec<Costs>> {
        let wants_costly = self.metrics.iter().any(|&metric| self.experiment.spec().metrics[metric].costly);
        let tables = self.control.run(self.experiment.world(), jobs, self.costly_metrics || wants_costly)?;
        let costs = |(job, table): (&Job, &Metrics)| {
            let mut costs =
                Costs::new(job.episodes.len(), self.goals.iter().flat_map(|goal| goal.costs(&job.design, table)));
            let mean = |&metric: &usize| table.column(metric).sum::<f64>() / job.episodes.len() as f64;
            costs.metrics = self.metrics.iter().map(mean).collect();
            costs
        };
        let costs: Vec<Costs> = jobs.par_iter().zip(&tables).with_min_len(64).map(costs).collect();
        for ((job, table), costs) in jobs.iter().zip(&tables).zip(&costs) {
            self.effort.add(table, self.experiment.spec());
            if costs.of(0).iter().any(|cost| cost.violation > 0.0 || cost.value.is_infinite()) {
                self.count_valueless(job, table);
            }
        }
        Ok(costs)
    }

    fn count_valueless(&mut self, job: &Job, table: &Metrics) {
        let values = self.goals[0].values(&job.design, table);
        for (episode, _) in job.episodes.iter().zip(values).filter(|(_, value)| !value.is_finite()) {
            self.effort.valueless += 1;
            self.effort.first_valueless.get_or_insert(episode.seed);
        }
    }

    /// The costs of episodes that a learner has run itself.
    pub fn costs_of_trials(&mut self, table: &Metrics) -> Vec<Cost> {
        self.effort.add(table, self.experiment.spec());
        self.goals[0].costs(&Design::default(), table)
    }
}
