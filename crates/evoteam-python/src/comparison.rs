//! Comparisons, whose runs an executor may spread.

use std::path::PathBuf;
use std::sync::Arc;

use evoteam::compare::{Comparison, Pending};
use evoteam::run::Folder;
use evoteam::{Experiment, Result, fingerprint};
use pyo3::prelude::*;

use crate::caller::{Caller, in_python, serve};
use crate::on_caller::with_spreader;
use crate::setup::Setup;

/// The experiments and sweeps of a comparison.
#[pyclass(frozen, module = "evoteam._native")]
pub struct Arms {
    setups: Vec<Py<Setup>>,
    sweeps: Vec<String>,
    seeds: usize,
    control: bool,
}

#[pymethods]
impl Arms {
    #[new]
    fn new(setups: Vec<Py<Setup>>, sweeps: Vec<String>, seeds: usize, control: bool) -> Self {
        Self { setups, sweeps, seeds, control }
    }

    /// Gives the table and the JSON. `workers` is a `Workers` of `_cluster.py`, which fills the folders of runs.
    fn compare(
        &self,
        py: Python,
        folder: Option<PathBuf>,
        metric: Option<&str>,
        threads: Option<usize>,
        workers: Option<Py<PyAny>>,
    ) -> PyResult<(String, String)> {
        serve(py, |caller| {
            let (comparison, control, workers) =
                (self.comparison(caller)?, caller.control(threads)?, workers.map(Arc::new));
            metric.map_or(Ok(()), |metric| comparison.check_metric(metric))?;
            let folder = folder.map(|path| Folder::open_for("comparison", &path)).transpose()?;
            let offer = |pending: Vec<Pending>| {
                let Some(workers) = workers.clone() else { return Ok(()) };
                for Pending { arm, settings, path } in pending {
                    let experiment = comparison.arms[arm].recipe.with(settings)?.build()?;
                    let (workers, run) =
                        (workers.clone(), (self.origin(&comparison, arm), experiment.snapshot(), path));
                    caller.call(move || in_python(|py| workers.call_method1(py, "add", run).map(drop)))?;
                }
                caller.call(move || in_python(|py| workers.call_method0(py, "fill").map(drop)))
            };
            // The simulator whose fingerprint counts is that of the workers.
            let spread = |(arm, experiment): (usize, Experiment)| -> Result<Experiment> {
                let Some(workers) = workers.clone() else { return Ok(experiment) };
                let arguments = (self.origin(&comparison, arm), experiment.snapshot());
                let spreader = caller.call(move || in_python(|py| workers.call_method1(py, "spreader", arguments)))?;
                Ok(with_spreader(experiment, caller, Some(spreader)))
            };
            let run = || comparison.run_after(folder.as_ref(), &control, &|_| {}, &offer);
            let mut study = match &folder {
                Some(folder) => {
                    let experiments = comparison.experiments()?.into_iter().enumerate().map(spread);
                    let experiments = experiments.collect::<Result<Vec<_>>>()?;
                    fingerprint::guard_comparison(folder.path(), &comparison, &experiments, &control, run)?
                }
                None => run()?,
            };
            if let Some(metric) = metric {
                study = study.by(metric)?;
            }
            folder.map_or(Ok(()), |folder| study.write(&folder))?;
            Ok((study.to_string(), study.to_json().to_string()))
        })
    }
}

impl Arms {
    /// Which of the setups an arm comes from. Each has as many arms, in order, and a control comes from the first.
    fn origin(&self, comparison: &Comparison, arm: usize) -> usize {
        let arms_each = (comparison.arms.len() - usize::from(self.control)) / self.setups.len();
        arm / arms_each % self.setups.len()
    }

    fn comparison(&self, caller: &Caller) -> Result<Comparison> {
        let recipes = self.setups.iter().map(|setup| setup.get().recipe(caller)).collect();
        let comparison = Comparison::new(recipes, &self.sweeps, self.seeds)?;
        if self.control { comparison.with_control() } else { Ok(comparison) }
    }
}
