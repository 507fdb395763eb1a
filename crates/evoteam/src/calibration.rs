//! Calibrates the goals that depend on the world's baselines.

use evoteam_core::{Goal, Job, Result, Stage};

use crate::goals::Calibration;
use crate::progress::Effort;
use crate::{Control, Experiment};

/// The episodes in which each baseline is measured, where goals need that.
const CALIBRATION_EPISODES: usize = 32;

impl Experiment {
    /// Its goals as searches see them. If one is scaled by the baselines or takes its penalty from them, the first call
    /// measures those.
    pub(crate) fn calibration(&self, control: &Control) -> Result<&Calibration> {
        if let Some(calibration) = self.calibration.get() {
            return Ok(calibration);
        }
        let spec = self.spec();
        let mut calibration = Calibration { goals: self.goals.clone(), effort: Effort::default() };
        if self.normalize || self.goals.iter().any(Goal::needs_baselines) {
            let baselines = spec.baselines.iter().filter(|baseline| baseline.shown);
            // The episodes do not depend on the seed, so that all runs of an experiment have one goal.
            let episodes = spec.draw(Stage::Training, 0, u64::from(u32::MAX), CALIBRATION_EPISODES);
            let jobs = Job::for_each(baselines.map(|baseline| baseline.design.clone()), episodes);
            let tables = control.run(self.world(), &jobs, true)?;
            tables.iter().for_each(|table| calibration.effort.add(table, spec));
            let measured: Vec<_> = jobs.iter().map(|job| &job.design).zip(&tables).collect();
            calibration.goals.iter_mut().for_each(|goal| goal.calibrate(&measured, self.normalize));
        }
        Ok(self.calibration.get_or_init(|| calibration))
    }

    /// Its goals, with the values that searches optimise: normalised, if the experiment says so.
    pub(crate) fn scaled_goals(&self, control: &Control) -> Result<&[Goal]> {
        Ok(if self.normalize { &self.calibration(control)?.goals } else { &self.goals })
    }
}
