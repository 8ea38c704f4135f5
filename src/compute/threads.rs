//! Threads across jobs. Inside a job, the kernel keeps to its own thread.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};

thread_local! {
    static INSIDE_JOB: Cell<bool> = const { Cell::new(false) };
}

/// How many threads the calling code may spread its work over.
pub fn available() -> usize {
    if INSIDE_JOB.get() {
        1
    } else {
        rayon::current_num_threads()
    }
}

/// Does `work` on every job, starting them in order, and returns the results in that order.
///
/// The jobs form a queue, where rayon would split the list in halves. So a caller that puts its
/// longest jobs first has all threads end together. No job starts after one has failed.
pub fn run_jobs<Job: Sync, T: Send, E: Send>(
    jobs: &[Job],
    work: impl Fn(&Job) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    if jobs.len() <= 1 {
        return jobs.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let worker = || {
        INSIDE_JOB.set(true);
        let queue = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let results = queue.map_while(|index| Some((index, work(jobs.get(index)?))));
        Vec::from_iter(results.inspect(|(_, result)| {
            if result.is_err() {
                next.store(jobs.len(), Ordering::Relaxed);
            }
        }))
    };
    let mut finished: Vec<_> = std::thread::scope(|scope| {
        let workers = Vec::from_iter((0..available().min(jobs.len())).map(|_| scope.spawn(worker)));
        let results = workers.into_iter().map(|worker| worker.join());
        results.flat_map(|r| r.expect("no job panics")).collect()
    });
    finished.sort_by_key(|(index, _)| *index);
    finished.into_iter().map(|(_, result)| result).collect()
}
