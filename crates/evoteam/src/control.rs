//! How work is run: on how many threads, and until when. None of it changes a result.

use evoteam_core::lanes::SimdLevel;
use evoteam_core::trace::Trace;
use evoteam_core::world::RunOptions;
use evoteam_core::{Design, Episode, Error, Interrupt, Job, Metrics, Result, Spec, World, evaluator};
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The most threads.
pub const MAX_THREADS: usize = 1024;

/// A pool of threads, an instruction set and an [`Interrupt`].
pub struct Control {
    pool: ThreadPool,
    level: SimdLevel,
    interrupt: Interrupt,
}

impl Control {
    /// Starts this many threads, or one for each core if it is 0.
    pub fn new(threads: usize, interrupt: Interrupt) -> Result<Self> {
        if threads > MAX_THREADS {
            return Err(Error::Input(format!("{threads} threads are more than the limit of {MAX_THREADS}")));
        }
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|cause| Error::Failure(format!("cannot start threads: {cause}")))?;
        Ok(Self { pool, level: SimdLevel::from_env()?, interrupt })
    }

    /// All cores, and no way to interrupt.
    pub fn all_cores() -> Result<Self> {
        Self::new(0, Interrupt::default())
    }

    /// How many threads it has.
    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// Its switch.
    pub fn interrupt(&self) -> &Interrupt {
        &self.interrupt
    }

    /// Runs `work` with this pool as rayon's.
    pub(crate) fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    /// Runs jobs, and gives a table of metrics for each.
    pub fn run(&self, world: &dyn World, jobs: &[Job], costly_metrics: bool) -> Result<Vec<Metrics>> {
        let options = RunOptions { level: self.level, costly_metrics, record: false };
        self.install(|| evaluator::evaluate(&Watched { world, interrupt: &self.interrupt }, jobs, options))
    }
}

/// A world that looks at the switch before each task.
struct Watched<'a> {
    world: &'a dyn World,
    interrupt: &'a Interrupt,
}

impl World for Watched<'_> {
    fn spec(&self) -> &Spec {
        self.world.spec()
    }

    fn run(&self, jobs: &[Job], options: RunOptions) -> Result<Vec<Metrics>> {
        self.interrupt.check()?;
        self.world.run_until(jobs, options, self.interrupt)
    }

    fn spreads_itself(&self) -> bool {
        self.world.spreads_itself()
    }

    fn episodes_per_task(&self) -> usize {
        self.world.episodes_per_task()
    }

    fn trace(&self, design: &Design, episode: Episode) -> Result<Trace> {
        self.world.trace(design, episode)
    }
}
