//! The one adapter that makes a simulator a world.

use std::io::Write;
use std::sync::Arc;

use evoteam_core::lanes::SimdLevel;
use evoteam_core::program::Compiler;
use evoteam_core::settings::Document;
use evoteam_core::trace::{Frame, Trace};
use evoteam_core::{Design, Episode, Error, Interrupt, Job, Metrics, Origin, Result, RunOptions, Spec, World};

use crate::agent_batch::AgentBatch;
use crate::contract::{Context, Observations, Sim};
use crate::declaration::Declaration;
use crate::dots::size_dots;
use crate::layout::Layout;
use crate::plan::Plan;
use crate::table::Table;

/// A batch is made smaller if its agents would report more numbers than this.
const MOST_VALUES: usize = 1 << 23;
/// The rows in a batch of a simulator in Rust: few enough for its tables to stay in the processor's cache.
const CACHED_ROWS: usize = 1536;

type MakeSim = dyn Fn(&Context) -> Result<Box<dyn Sim>> + Send + Sync;

/// Makes a world of your own, for `Recipe::in_world`. It may read settings, such as the `[channel]` table.
pub type WorldMaker = Arc<dyn Fn(&mut Document) -> Result<Box<dyn World>> + Send + Sync>;

/// Makes a batched simulator the world of an experiment. Each thread has its own, so they must share no state.
pub fn batch_maker<S: Sim + 'static>(
    declaration: Declaration,
    make: impl Fn() -> S + Send + Sync + 'static,
) -> WorldMaker {
    let make = Arc::new(make);
    Arc::new(move |document| {
        let make = make.clone();
        Ok(Box::new(SimWorld::of(Layout::own(&declaration, document)?, move || make())))
    })
}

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
        let at_once = at_once.min(MOST_VALUES / (layout.width() * layout.agents())).max(1);
        Self { layout: Arc::new(layout), at_once, retries: 0, make: Box::new(make) }
    }

    /// The world of a batched simulator in Rust.
    pub fn of<S: Sim + 'static>(layout: Layout, make: impl Fn() -> S + Send + Sync + 'static) -> Self {
        let at_once = CACHED_ROWS / layout.agents();
        Self::new(layout, at_once, move |_| Ok(Box::new(make()))).batched()
    }

    /// Marks the simulator as one that steps a batch in one call. Searches then take more episodes by default.
    pub fn batched(mut self) -> Self {
        let agent_steps = self.layout.agents() as u64 * u64::from(self.layout.declaration.steps);
        Arc::make_mut(&mut self.layout).spec.batched_steps = Some(agent_steps);
        self
    }

    /// Marks the simulator as [another program](Origin::External). A batch that fails is reported on
    /// standard error and run again in a new simulator, this many times.
    pub fn external(mut self, retries: usize) -> Self {
        Arc::make_mut(&mut self.layout).spec.origin = Origin::External;
        Self { retries, ..self }
    }

    /// Runs a batch in the simulator that was kept from the last one, or else in a new one.
    fn attempt(&self, kept: &mut Option<Box<dyn Sim>>, batch: &EpisodeBatch) -> Result<(Vec<f64>, Vec<Frame>)> {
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
        let mut compiler = Compiler::default();
        let plans = jobs.iter().map(|job| Plan::new(&self.layout, &job.design, &mut compiler, false));
        let plans = plans.collect::<Result<Vec<_>>>()?;
        let episodes = plans.iter().zip(jobs).flat_map(|(plan, job)| job.episodes.iter().map(move |&it| (plan, it)));
        let (mut sim, mut values) = (None, Vec::new());
        for episodes in episodes.collect::<Vec<_>>().chunks(self.at_once) {
            values.extend(self.attempt(&mut sim, &EpisodeBatch { context, episodes, level: options.level })?.0);
        }
        Ok(Job::tables(jobs, self.spec().metrics.len(), &values))
    }

    fn trace(&self, design: &Design, episode: Episode, interrupt: &Interrupt) -> Result<Trace> {
        let context = &Context { layout: self.layout.clone(), interrupt: interrupt.clone(), record: true };
        let episodes = &[(&Plan::new(&self.layout, design, &mut Compiler::default(), true)?, episode)];
        let (metrics, frames) =
            self.attempt(&mut None, &EpisodeBatch { context, episodes, level: SimdLevel::SCALAR })?;
        Ok(Trace { frames: size_dots(frames), metrics, ..Trace::default() })
    }
}

/// Episodes that a simulator runs together.
struct EpisodeBatch<'a> {
    context: &'a Context,
    episodes: &'a [(&'a Arc<Plan>, Episode)],
    level: SimdLevel,
}

impl EpisodeBatch<'_> {
    /// Gives the metrics of each episode, end to end, and the frames of the first if it is to be recorded.
    fn play(&self, sim: &mut dyn Sim) -> Result<(Vec<f64>, Vec<Frame>)> {
        let &Context { ref layout, ref interrupt, record } = self.context;
        let count = self.episodes.len();
        let plans: Vec<_> = self.episodes.iter().map(|&(plan, episode)| (plan, episode.seed)).collect();
        let mut agents =
            AgentBatch::new(layout, &plans, RunOptions { level: self.level, costly_metrics: true, record });
        let mut table = Table::new(layout, count);
        let (mut running, mut going_on) = (vec![true; count], vec![true; count]);
        let (mut metrics, mut frames) = (vec![0.0; count * layout.spec.metrics.len()], Vec::new());

        sim.reset(&self.episodes.iter().map(|(_, episode)| episode.layout).collect::<Vec<_>>())?;
        while running.contains(&true) {
            interrupt.check()?;
            let mut out = Observations { table: &mut table, agents: &mut agents, running: &running, is_decided: false };
            sim.observe(&mut out)?;
            out.finish()?;
            if record {
                frames.push(agents.frame(sim.shapes()?));
            }
            sim.step(&agents, &mut going_on)?;
            if agents.step() == layout.declaration.steps {
                going_on.fill(false);
            }
            if going_on != running {
                let ended: Vec<usize> = (0..count).filter(|&episode| running[episode] && !going_on[episode]).collect();
                self.measure(sim, &agents, &ended, &mut metrics)?;
                ended.iter().for_each(|&episode| running[episode] = false);
                going_on.copy_from_slice(&running);
            }
        }
        if record {
            frames.push(agents.frame(sim.shapes()?));
        }
        Ok((metrics, frames))
    }

    fn measure(&self, sim: &mut dyn Sim, agents: &AgentBatch, ended: &[usize], metrics: &mut [f64]) -> Result<()> {
        let layout = &self.context.layout;
        let (declared, width) = (layout.declaration.metrics.len(), layout.spec.metrics.len());
        let measured = sim.measure(ended)?;
        if measured.len() != ended.len() * declared {
            let (given, episodes) = (measured.len(), ended.len());
            return Err(Error::Failure(format!(
                "the world gave {given} metrics for {episodes} episodes, but declares {declared}"
            )));
        }
        for (&episode, own) in ended.iter().zip(measured.chunks_exact(declared)) {
            let row = &mut metrics[episode * width..][..width];
            row[..declared].copy_from_slice(own);
            layout.add_counts(row, agents.counts(episode));
        }
        Ok(())
    }
}
