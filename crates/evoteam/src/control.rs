//! How work is run: on how many threads, and until when. None of it changes a result.

use evoteam_core::RunOptions;
use evoteam_core::lanes::SimdLevel;
use evoteam_core::{Error, Interrupt, Job, Metrics, Result, World, evaluator};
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

    /// What stops its work.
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
        self.install(|| evaluator::evaluate(world, jobs, options, &self.interrupt))
    }
}
