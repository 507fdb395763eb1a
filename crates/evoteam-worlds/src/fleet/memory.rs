//! Keeps the episodes of all threads within memory, by letting a thread wait until its episode fits.

use std::sync::{Condvar, LazyLock, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use evoteam_core::{Error, Interrupt, Result};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::planner::{LAYERS, MOST_KEPT};

/// The most bytes of cost-to-go fields in an episode, and the most bytes for episodes that run at the same time.
pub const MOST_BYTES: u64 = 16 << 30;
/// The bytes for each cell besides the fields: the graph, its features, edge costs and the table of a sweep.
const BYTES_OF_A_CELL: u64 = 400;
/// Episodes of this many bytes run on a thread of their own.
const LARGE: u64 = 32 << 20;
/// The stack of a thread.
const STACK: u64 = 2 << 20;
/// The least that the allocator reserves at a time.
const ARENA: u64 = 128 << 20;
/// How long a waiting thread goes without a look at the interrupt.
const POLL: Duration = Duration::from_millis(50);

/// The budget that all fleets of this process share.
pub static BUDGET: LazyLock<Budget> = LazyLock::new(|| Budget::new(memory_limit(), address_limits()));

/// About the most bytes that an episode takes. The allocator rounds a field's four bytes a cell up by as much as a quarter.
pub fn of_episode(area: usize, agents: usize) -> u64 {
    let fields = if area <= MOST_KEPT { LAYERS * area } else { agents };
    area as u64 * (5 * fields as u64 + BYTES_OF_A_CELL)
}

/// The machine's memory, or the limit of a container or batch job.
fn memory_limit() -> u64 {
    let total = System::new().ok().map(|mut system| {
        system.refresh_memory();
        let cgroup = sysinfo::get_current_pid().ok().and_then(|pid| {
            system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
            system.process(pid)?.cgroup_limits()
        });
        cgroup.map_or(system.total_memory(), |cgroup| cgroup.total_memory)
    });
    total.filter(|&bytes| bytes > 0).unwrap_or(u64::MAX)
}

/// `ulimit -v` and `ulimit -d`.
fn address_limits() -> [u64; 2] {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, getrlimit};
        [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current.unwrap_or(u64::MAX))
    }
    #[cfg(not(unix))]
    [u64::MAX; 2]
}

/// What counts against each of the [`address_limits`] besides the heap: thread stacks against both, and against the
/// first also code and the C library's arenas. Only Linux tells.
fn address_overheads() -> [u64; 2] {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let field = |name| status.split_whitespace().skip_while(|&word| word != name).nth(1)?.parse::<u64>().ok();
    let [all, data, threads] = ["VmSize:", "VmData:", "Threads:"].map(|name| field(name).unwrap_or(0));
    [(all.saturating_sub(data) << 10) + threads * STACK, threads * STACK]
}

/// Memory that threads reserve and give back.
pub struct Budget {
    /// The memory that the process may use.
    memory: u64,
    /// The [`address_limits`].
    addresses: [u64; 2],
    /// What episodes that run at the same time may use.
    shared: u64,
    reserved: Mutex<u64>,
    released: Condvar,
}

/// Bytes of a [`Budget`] that are held until this is dropped.
struct Reservation<'a> {
    budget: &'a Budget,
    bytes: u64,
}

impl Budget {
    fn new(memory: u64, addresses: [u64; 2]) -> Self {
        // A limit on addresses also counts what stacks and allocators reserve and never use, so less of it is shared.
        let shared = MOST_BYTES.min(memory / 2).min(addresses[0].min(addresses[1]) / 4);
        Self { memory, addresses, shared, reserved: Mutex::default(), released: Condvar::new() }
    }

    /// The most bytes that episodes can take without an allocation failing, which would abort the process.
    fn usable(&self) -> u64 {
        if self.addresses == [u64::MAX; 2] {
            return self.memory;
        }
        let heaps = self.addresses.into_iter().zip(address_overheads()).map(|(limit, used)| limit.saturating_sub(used));
        // The allocator may leave its last arena and a ninth of each page unused.
        heaps.map(|heap| (heap - ARENA.min(heap / 2)) / 9 * 8).fold(self.memory, u64::min)
    }

    /// Does work that takes this many bytes, as soon as they fit.
    pub fn run<T: Send>(
        &self,
        bytes: u64,
        interrupt: &Interrupt,
        work: impl FnOnce() -> Result<T> + Send,
    ) -> Result<T> {
        let _reservation = self.reserve(bytes, interrupt)?;
        if bytes < LARGE {
            return work();
        }
        // The allocator keeps freed pages for their thread until it ends, so waiting workers would hold memory too.
        thread::scope(|scope| match thread::Builder::new().spawn_scoped(scope, work) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(cause) => Err(Error::Failure(format!("cannot start a thread: {cause}"))),
        })
    }

    /// Waits until these bytes fit beside those of other threads, or until no other thread has any.
    fn reserve(&self, bytes: u64, interrupt: &Interrupt) -> Result<Reservation<'_>> {
        let shared = self.shared.min(self.usable());
        let mut reserved = self.reserved.lock().unwrap_or_else(PoisonError::into_inner);
        while *reserved > 0 && *reserved + bytes > shared {
            interrupt.check()?;
            reserved = self.released.wait_timeout(reserved, POLL).unwrap_or_else(PoisonError::into_inner).0;
        }
        *reserved += bytes;
        Ok(Reservation { budget: self, bytes })
    }

    /// Refuses an episode that does not fit even alone.
    pub fn check(&self, area: usize, agents: usize) -> Result<()> {
        let [needed, limit] = [of_episode(area, agents), self.usable()].map(|bytes| bytes >> 20);
        if needed <= limit {
            return Ok(());
        }
        Err(Error::Failure(format!(
            "{agents} agents on {area} cells need {needed} MiB, and this process may use {limit} MiB: \
             set world.agents lower, or give it more memory"
        )))
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        *self.budget.reserved.lock().unwrap_or_else(PoisonError::into_inner) -= self.bytes;
        self.budget.released.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With the interrupt triggered, a reservation that would wait is an error instead.
    fn without_waiting(budget: &Budget, bytes: u64) -> Option<Reservation<'_>> {
        let interrupt = Interrupt::default();
        interrupt.trigger();
        budget.reserve(bytes, &interrupt).ok()
    }

    #[test]
    fn threads_share_half_of_the_limit_and_a_larger_episode_runs_alone() {
        let budget = Budget::new(100, [u64::MAX; 2]);
        let both = [30, 20].map(|bytes| without_waiting(&budget, bytes).unwrap());
        assert!(without_waiting(&budget, 1).is_none());
        thread::scope(|scope| {
            let large = scope.spawn(|| budget.reserve(90, &Interrupt::default()).unwrap());
            drop(both);
            let _large = large.join().unwrap();
            assert!(without_waiting(&budget, 1).is_none());
        });
        assert!(without_waiting(&budget, 50).is_some());
    }

    #[test]
    fn the_greatest_limit_holds_for_all_threads_on_any_machine() {
        let budget = Budget::new(u64::MAX, [u64::MAX; 2]);
        let _first = without_waiting(&budget, MOST_BYTES / 2 + 1).unwrap();
        assert!(without_waiting(&budget, MOST_BYTES / 2).is_none());
    }
}
