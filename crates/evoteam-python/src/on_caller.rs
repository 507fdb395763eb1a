//! A world whose episodes are run by the calling thread, or sent from there to an executor in tasks.

use std::sync::Arc;

use evoteam::core::RunOptions;
use evoteam::core::arena::Arena;
use evoteam::core::binary::{decode, encode};
use evoteam::core::lanes::{Scalar, SimdLevel};
use evoteam::core::trace::Trace;
use evoteam::core::{Episode, Job, Metrics, Spec, World};
use evoteam::{Design, Error, Experiment, Interrupt, Result};
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use crate::caller::{Caller, in_python};

pub struct OnCaller {
    pub world: Arc<dyn World>,
    pub caller: Caller,
    /// A `Spreader` of `_cluster.py`.
    pub spreader: Option<Arc<Py<PyAny>>>,
}

impl World for OnCaller {
    fn spec(&self) -> &Spec {
        self.world.spec()
    }

    fn run(&self, jobs: &[Job], options: RunOptions, interrupt: &Interrupt) -> Result<Vec<Metrics>> {
        let (world, spreader, jobs, interrupt) =
            (self.world.clone(), self.spreader.clone(), jobs.to_vec(), interrupt.clone());
        self.caller.call(move || match spreader {
            Some(spreader) => spread(&spreader, &jobs, options, world.spec().metrics.len()),
            None => world.run(&jobs, options, &interrupt),
        })
    }

    fn trace(&self, design: &Design, episode: Episode, interrupt: &Interrupt) -> Result<Trace> {
        // Traces are not spread, and a world in Python is then inside an `OnCaller` of its own.
        if self.spreader.is_some() {
            return self.world.trace(design, episode, interrupt);
        }
        let (world, design, interrupt) = (self.world.clone(), design.clone(), interrupt.clone());
        self.caller.call(move || world.trace(&design, episode, &interrupt))
    }

    fn episodes_per_task(&self) -> Option<usize> {
        None
    }

    fn arena(&self, episode: Episode, record: bool) -> Option<Box<dyn Arena<Scalar> + '_>> {
        self.world.arena(episode, record)
    }
}

/// The experiment with its episodes sent to an executor, if there is a `Spreader` for one.
pub fn with_spreader(experiment: Experiment, caller: &Caller, spreader: Option<Py<PyAny>>) -> Experiment {
    let Some(spreader) = spreader.map(Arc::new) else { return experiment };
    experiment.wrapped(|world| Arc::new(OnCaller { world, caller: caller.clone(), spreader: Some(spreader) }))
}

/// What a worker is sent. It answers with the metrics of all its episodes, end to end.
#[derive(Serialize, Deserialize)]
struct Task {
    costly_metrics: bool,
    jobs: Vec<(Design, Arc<[Episode]>)>,
}

fn spread(spreader: &Py<PyAny>, jobs: &[Job], options: RunOptions, width: usize) -> Result<Vec<Metrics>> {
    let total: usize = jobs.iter().map(|job| job.episodes.len()).sum();
    let size: usize = in_python(|py| spreader.call_method1(py, "task_size", (total,))?.extract(py))?;
    let (mut tasks, mut room) = (Vec::new(), 0);
    for (job, episodes) in jobs.iter().flat_map(|job| job.episodes.chunks(size).map(move |part| (job, part))) {
        if room == 0 {
            tasks.push(Task { costly_metrics: options.costly_metrics, jobs: Vec::new() });
            room = size;
        }
        room = room.saturating_sub(episodes.len());
        tasks.last_mut().expect("one was pushed").jobs.push((job.design.clone(), episodes.into()));
    }
    let tasks = tasks.iter().map(encode).collect::<Result<Vec<_>>>()?;
    let answers: Vec<Vec<u8>> = in_python(|py| spreader.call_method1(py, "run", (tasks, total))?.extract(py))?;

    let values = answers.iter().map(|answer| decode(answer)).collect::<Result<Vec<Vec<f64>>>>()?.concat();
    if values.len() != total * width {
        return Err(Error::Failure("the workers' world has other metrics than this one".to_owned()));
    }
    Ok(Job::tables(jobs, width, &values))
}

/// Runs a task on this thread.
pub fn work(world: &dyn World, task: &[u8]) -> Result<Vec<u8>> {
    let Task { costly_metrics, jobs: sent } = decode(task)?;
    let mut jobs = Vec::new();
    for sharing in sent.chunk_by(|a, b| a.1 == b.1) {
        jobs.extend(Job::for_each(sharing.iter().map(|(design, _)| design.clone()), sharing[0].1.clone()));
    }
    let tables = world.run(
        &jobs,
        RunOptions { level: SimdLevel::from_env()?, costly_metrics, record: false },
        &Interrupt::default(),
    )?;
    encode(&tables.iter().flat_map(Metrics::rows).flatten().collect::<Vec<_>>())
}
