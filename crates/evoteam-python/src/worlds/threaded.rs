//! A batched world in Python that frees the GIL, and so runs on all of the engine's threads.

use std::sync::{Arc, OnceLock};

use evoteam::core::sim::{Context, Layout, SimWorld};
use evoteam::core::trace::Trace;
use evoteam::core::{Episode, Job, Metrics, RunOptions, Spec, World};
use evoteam::{Design, Error, Interrupt, Result};
use pyo3::prelude::*;

use super::batch;
use crate::caller::forget_exception;
use crate::on_caller::OnCaller;

pub struct Threaded {
    world: SimWorld,
    at_once: usize,
    /// Draws the pictures, and repeats a task that has failed: only the calling thread can raise the exception.
    on_caller: OnCaller,
}

impl Threaded {
    pub fn new(layout: Layout, at_once: usize, target: Arc<Py<PyAny>>, on_caller: OnCaller) -> Self {
        let (caller, compiled) = (on_caller.caller.clone(), OnceLock::new());
        let make = move |context: &Context| {
            // Opening the first batch compiles the world. On the calling thread, Ctrl-C can stop that.
            let compile = || {
                let (target, context) = (target.clone(), context.clone());
                caller.call(move || batch::open(&target, &context).map(drop))
            };
            compiled.get_or_init(compile).clone()?;
            batch::open(&target, context)
        };
        Self { world: SimWorld::new(layout, at_once, make), at_once, on_caller }
    }
}

impl World for Threaded {
    fn spec(&self) -> &Spec {
        self.on_caller.spec()
    }

    fn run(&self, jobs: &[Job], options: RunOptions, interrupt: &Interrupt) -> Result<Vec<Metrics>> {
        self.world.run(jobs, options, interrupt).or_else(|fault| {
            forget_exception();
            // Once one task's exception has been raised, the calling thread takes no more.
            self.on_caller.run(jobs, options, interrupt).map_err(|again| match again {
                Error::Interrupted => fault,
                again => again,
            })
        })
    }

    fn trace(&self, design: &Design, episode: Episode, interrupt: &Interrupt) -> Result<Trace> {
        self.on_caller.trace(design, episode, interrupt)
    }

    fn episodes_per_task(&self) -> Option<usize> {
        Some(self.at_once)
    }
}
