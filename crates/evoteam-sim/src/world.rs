//! The one adapter that makes a simulator a world.

use std::io::Write;
use std::sync::Arc;

use super::{AgentBatch, Context, Layout, Plan, Sim, size_dots};
use evoteam_core::RunOptions;
use evoteam_core::lanes::SimdLevel;
use evoteam_core::program::Compiler;
use evoteam_core::trace::{Frame, Trace};
use evoteam_core::{Design, Episode, Error, Interrupt, Job, Metrics, Origin, Result, Spec, World};

/// A batch is made smaller if its table of observations would have more values than this.
const MOST_VALUES: usize = 1 << 22;

type MakeSim = dyn Fn(&Context) -> Result<Box<dyn Sim>> + Send + Sync;

/// A simulator as a [`World`]. No simulator is made until episodes are run.
pub struct SimWorld {
    layout: Arc<Layout>,
    at_once: usize,
    /// How often a batch is run again, if the simulator is another program.
    retries: usize,
    make: Box<MakeSim>,
}

impl SimWorld {
    /// A world that gives its simulators up to `at_once` episodes. Each thread makes its own.
    pub fn new(
        layout: Layout,
        at_once: usize,
        make: impl Fn(&Context) -> Result<Box<dyn Sim>> + Send + Sync + 'static,
    ) -> Self {
        let at_once = at_once.min(MOST_VALUES / (layout.fields.len() * layout.spec.agents)).max(1);
        Self { layout: Arc::new(layout), at_once, retries: 0, make: Box::new(make) }
    }

    /// Marks the simulator as [another program](Origin::External). A batch that fails is reported on
    /// standard error and run again in a new simulator, this many times.
    pub fn external(mut self, retries: usize) -> Self {
        Arc::make_mut(&mut self.layout).spec.origin = Origin::External;
        Self { retries, ..self }
    }

    /// Runs a batch in the simulator that was kept from the last one, or else in a new one.
    fn attempt(&self, kept: &mut Option<Box<dyn Sim>>, batch: &Batch) -> Result<(Vec<Vec<f64>>, Vec<Frame>)> {
        let mut retries = self.retries;
        loop {
            let mut sim = kept.take().map_or_else(|| (self.make)(batch.context), Ok)?;
            match batch.play(sim.as_mut()).map_err(|error| sim.fail(error)) {
                Err(Error::Failure(cause)) if retries > 0 => {
                    _ = writeln!(std::io::stderr(), "warning: starting the simulator again, because {cause}");
                    retries -= 1;
                }
                result => return result.inspect(|_| *kept = Some(sim)),
            }
        }
    }
}

impl World for SimWorld {
    fn spec(&self) -> &Spec {
        &self.layout.spec
    }

    fn run(&self, jobs: &[Job], options: RunOptions, interrupt: &Interrupt) -> Result<Vec<Metrics>> {
        let context = &Context { layout: self.layout.clone(), interrupt: interrupt.clone(), record: false };
        let (mut compiler, mut episodes) = (Compiler::default(), Vec::new());
        for job in jobs {
            let plan = Plan::new(&self.layout, &job.design, &mut compiler, false)?;
            episodes.extend(job.episodes.iter().map(|&episode| (plan.clone(), episode)));
        }
        let (mut sim, mut rows) = (None, Vec::with_capacity(episodes.len()));
        for episodes in episodes.chunks(self.at_once) {
            rows.extend(self.attempt(&mut sim, &Batch { context, episodes, level: options.level })?.0);
        }
        Ok(Job::tables(jobs, self.spec().metrics.len(), &rows.concat()))
    }

    fn trace(&self, design: &Design, episode: Episode, interrupt: &Interrupt) -> Result<Trace> {
        let context = &Context { layout: self.layout.clone(), interrupt: interrupt.clone(), record: true };
        let episodes = &[(Plan::new(&self.layout, design, &mut Compiler::default(), true)?, episode)];
        let (rows, frames) = self.attempt(&mut None, &Batch { context, episodes, level: SimdLevel::SCALAR })?;
        Ok(Trace { frames: size_dots(frames), metrics: rows.concat(), ..Trace::default() })
    }
}

/// Episodes that a simulator runs together.
struct Batch<'a> {
    context: &'a Context,
    episodes: &'a [(Arc<Plan>, Episode)],
    level: SimdLevel,
}

impl Batch<'_> {
    /// Gives the metrics of each episode, and the frames of the first if it is to be recorded.
    fn play(&self, sim: &mut dyn Sim) -> Result<(Vec<Vec<f64>>, Vec<Frame>)> {
        let (&Context { ref layout, ref interrupt, record }, count) = (self.context, self.episodes.len());
        let plans: Vec<_> = self.episodes.iter().map(|(plan, episode)| (plan.clone(), episode.seed)).collect();
        let mut agents =
            AgentBatch::new(layout, &plans, RunOptions { level: self.level, costly_metrics: true, record });
        let (mut running, mut rows, mut frames) = (vec![true; count], vec![Vec::new(); count], Vec::new());

        sim.reset(&self.episodes.iter().map(|(_, episode)| episode.layout).collect::<Vec<_>>())?;
        while running.contains(&true) {
            interrupt.check()?;
            sim.observe(&running, agents.observations())?;
            if record {
                frames.push(agents.frame(sim.shapes()?));
            }
            agents.decide(&running)?;
            sim.step(&agents, &mut running)?;

            let mut ended = Vec::new();
            for (episode, (running, row)) in running.iter_mut().zip(&rows).enumerate() {
                *running &= row.is_empty() && agents.step() < layout.declaration.steps;
                ended.extend((!*running && row.is_empty()).then_some(episode));
            }
            if !ended.is_empty() {
                let mut metrics = sim.measure(&ended)?.into_iter();
                for episode in ended {
                    rows[episode] = layout.row(metrics.next().unwrap_or_default(), agents.counts(episode))?;
                }
            }
        }
        if record {
            frames.push(agents.frame(sim.shapes()?));
        }
        Ok((rows, frames))
    }
}
