//! An `evoteam.StrategyWorld`, which owns its loop and is handed a courier.

use std::sync::Arc;

use evoteam::core::RunOptions;
use evoteam::core::sim::{Layout, size_dots};
use evoteam::core::trace::Trace;
use evoteam::core::{Episode, Job, Metrics, Spec, World};
use evoteam::{Design, Error, Interrupt, Result};
use pyo3::prelude::*;

use super::plain::{metrics, note_seed};
use crate::caller::in_python;
use crate::courier::PyCourier;

pub struct Looped {
    layout: Layout,
    /// Takes a seed and a courier, and gives the metrics.
    run: Arc<Py<PyAny>>,
}

impl Looped {
    pub fn new(layout: Layout, run: Arc<Py<PyAny>>) -> Result<Self> {
        if layout.spec.has_programs() {
            return Err(Error::Input("the agents of a StrategyWorld have no actions; those of a World can".to_owned()));
        }
        Ok(Self { layout, run })
    }

    fn play(&self, design: &Design, episode: Episode, record: bool) -> Result<Trace> {
        let (facts, channel) = (&self.layout.facts, &self.layout.channel);
        let played = in_python(|py| {
            let courier = Bound::new(py, PyCourier::new(facts, *channel, design, episode.seed, record))?;
            let metrics = metrics(&self.run.bind(py).call1((episode.layout, &courier))?);
            let mut courier = courier.borrow_mut();
            Ok((metrics, [courier.messages, courier.steps.into(), 0], courier.frames.take().unwrap_or_default()))
        });
        let (metrics, counts, frames) = played.inspect_err(|_| note_seed(episode.layout))?;
        let mut metrics = self.layout.in_order(&metrics?)?;
        metrics.resize(self.layout.spec.metrics.len(), 0.0);
        self.layout.add_counts(&mut metrics, counts);
        Ok(Trace { metrics, frames: size_dots(frames), ..Trace::default() })
    }
}

impl World for Looped {
    fn spec(&self) -> &Spec {
        &self.layout.spec
    }

    fn run(&self, jobs: &[Job], _: RunOptions, _: &Interrupt) -> Result<Vec<Metrics>> {
        let all =
            jobs.iter().flat_map(|job| job.episodes.iter().map(|&episode| self.play(&job.design, episode, false)));
        let rows = all.map(|trace| Ok(trace?.metrics)).collect::<Result<Vec<_>>>()?;
        Ok(Job::tables(jobs, self.spec().metrics.len(), &rows.concat()))
    }

    fn trace(&self, design: &Design, episode: Episode, _: &Interrupt) -> Result<Trace> {
        self.play(design, episode, true)
    }
}
