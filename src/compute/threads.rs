//! Threads across jobs, or across the parts of a lone job's sums. One job among several keeps to its own thread.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

/// Points in each part of a long sum. It fixes the order of the additions, so it never depends on the threads.
pub(super) const PART: usize = 6144;
/// Multiply-adds below which waking another thread costs more than it saves.
const WORTH_A_THREAD: usize = 4_000_000;

thread_local! {
    static INSIDE_JOB: Cell<bool> = const { Cell::new(false) };
}

/// How many threads the calling code may spread its work over.
pub fn available() -> usize {
    let all = rayon::current_num_threads();
    if INSIDE_JOB.get() { 1 } else { all }
}

/// How many threads should share so much work.
pub(super) fn free_for(multiply_adds: usize) -> usize {
    let is_worth_it = multiply_adds >= WORTH_A_THREAD;
    if is_worth_it { available() } else { 1 }
}

/// Does `work` on every part, and returns the results in order. All together take about `multiply_adds`.
pub(crate) fn in_parts<Part: Send, T: Send>(
    parts: Vec<Part>,
    multiply_adds: usize,
    work: &(dyn Fn(Part) -> T + Sync),
) -> Vec<T> {
    match parts.len() > 1 && free_for(multiply_adds) > 1 {
        true => parts.into_par_iter().with_max_len(1).map(work).collect(),
        false => parts.into_iter().map(work).collect(),
    }
}

/// The results of two independent pieces of work, side by side if a thread is free.
pub(crate) fn both<A: Send, B>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B,
) -> (A, B) {
    if available() == 1 {
        return (first(), second());
    }
    // Not rayon's `join`: a worker that took up one half inside the other could wait for a lock that it holds.
    std::thread::scope(|scope| {
        let first = scope.spawn(|| {
            INSIDE_JOB.set(true);
            first()
        });
        let second = second();
        (first.join().expect("no job panics"), second)
    })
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
