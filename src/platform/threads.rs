//! Threads for work that lasts only a millisecond or two.

use std::thread;

/// Runs `work` on this thread, and on one helper thread for each spare processor, up to `helpers` of them.
///
/// There may be no helper at all, so one run of `work` must be able to do everything.
pub fn with_helpers(helpers: usize, work: impl Fn() + Sync) {
    if helpers == 0 {
        return work();
    }
    let (spare, move_there) = spare_processors();
    let help = || {
        move_there();
        work();
    };
    thread::scope(|scope| {
        for _ in 0..helpers.min(spare) {
            thread::Builder::new().spawn_scoped(scope, help).ok();
            thread::yield_now();
        }
        work();
    });
}

/// The number of processors besides this thread's, and a function that moves the calling thread onto them.
///
/// Without the move, Linux may queue a new thread behind its parent until the next tick, by when the work is done.
#[cfg(target_os = "linux")]
fn spare_processors() -> (usize, impl Fn() + Sync) {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
    let (mut spare, taken) = (sched_getaffinity(None).unwrap_or_default(), sched_getcpu());
    if taken < CpuSet::MAX_CPU {
        spare.unset(taken);
    }
    (spare.count() as usize, move || _ = sched_setaffinity(None, &spare))
}

#[cfg(not(target_os = "linux"))]
fn spare_processors() -> (usize, impl Fn() + Sync) {
    (thread::available_parallelism().map_or(0, |all| all.get() - 1), || ())
}
