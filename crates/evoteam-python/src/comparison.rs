//! Comparisons, whose runs an executor may spread.

use std::path::PathBuf;
use std::sync::Arc;

use evoteam::compare::{Comparison, Pending};
use evoteam::run::Folder;
use evoteam::{Result, Run};
use pyo3::prelude::*;

use crate::host::{Host, in_python, serve};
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

    /// Gives the table and the JSON. `elsewhere` is given the runs that could begin, and may fill their folders.
    fn compare(
        &self,
        py: Python,
        folder: Option<PathBuf>,
        metric: Option<&str>,
        threads: Option<usize>,
        elsewhere: Option<Py<PyAny>>,
    ) -> PyResult<(String, String)> {
        serve(py, |host| {
            let (comparison, elsewhere) = (self.comparison(host)?, elsewhere.map(Arc::new));
            metric.map_or(Ok(()), |metric| comparison.check_metric(metric))?;
            let folder = folder.map(|path| Folder::open_for("comparison", &path)).transpose()?;
            let offer = |pending: Vec<Pending>| {
                let Some(elsewhere) = elsewhere.clone() else { return Ok(()) };
                let runs: Vec<_> = pending.into_iter().map(|run| (run.arm, run.settings, run.path)).collect();
                host.call(move || in_python(|py| elsewhere.call1(py, (runs,)).map(drop)))
            };
            let mut study = comparison.run_after(folder.as_ref(), &host.control(threads)?, &|_| {}, &offer)?;
            if let Some(metric) = metric {
                study = study.by(metric)?;
            }
            folder.map_or(Ok(()), |folder| study.write(&folder))?;
            Ok((study.to_string(), study.to_json().to_string()))
        })
    }

    /// A worker's part: one run, on one thread.
    fn work(&self, py: Python, arm: usize, settings: Vec<String>, folder: PathBuf) -> PyResult<()> {
        serve(py, |host| {
            let experiment = self.comparison(host)?.arms[arm].recipe.with(settings)?.build()?;
            Run::in_folder(&experiment, Folder::open(&folder)?)?.finish(&host.control(Some(1))?, &|_| {})?;
            host.interrupt.check()
        })
    }
}

impl Arms {
    fn comparison(&self, host: &Host) -> Result<Comparison> {
        let recipes = self.setups.iter().map(|setup| setup.get().recipe(host)).collect();
        let comparison = Comparison::new(recipes, &self.sweeps, self.seeds)?;
        if self.control { comparison.with_control() } else { Ok(comparison) }
    }
}
