//! Threads across jobs. Inside a job, the kernel keeps to its own thread.

use std::cell::Cell;
use std::sync::Mutex;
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
/// A queue, where rayon would split the list: callers put their longest jobs first, so that
/// all threads end together. No job starts after one has failed.
pub fn run_jobs<Job: Sync, T: Send, E: Send>(
    jobs: &[Job],
    work: impl Fn(&Job) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    if jobs.len() <= 1 {
        return jobs.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let finished = Mutex::new(Vec::with_capacity(jobs.len()));
    std::thread::scope(|scope| {
        for _ in 0..available().min(jobs.len()) {
            scope.spawn(|| {
                INSIDE_JOB.set(true);
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    let Some(job) = jobs.get(index) else { break };
                    let result = work(job);
                    if result.is_err() {
                        next.store(jobs.len(), Ordering::Relaxed);
                    }
                    finished
                        .lock()
                        .expect("no job panics")
                        .push((index, result));
                }
            });
        }
    });
    let mut finished = finished.into_inner().expect("no job panics");
    finished.sort_by_key(|(index, _)| *index);
    finished.into_iter().map(|(_, result)| result).collect()
}
