//! The work still to do: find what is on disk, share out the rest, and do it.

use std::cmp::Reverse;

use super::picture::Picture;
use super::store::{Event, Reporter, Store};
use super::task::{Job, Task};
use super::{FigureError, Options};
use crate::compute::kernel::instruction_set;
use crate::compute::threads::run_jobs;
use crate::files::FileError;
use crate::plot::names::distinct;
use crate::sec6_experiments::cost::MULTIPLY_ADDS_A_SECOND;

/// The bytes that the program holds by itself, and to draw a picture.
const PROGRAM: f64 = 2.5e7;

/// Tasks, each once and the costliest first, with the jobs that they lack.
pub(crate) struct Work<'a>(Vec<(&'a dyn Task, Vec<Job>)>);

impl<'a> Work<'a> {
    /// What the output folder lacks of these pictures' tasks, or of the shard's share of them.
    pub fn survey(
        pictures: &'a [Picture],
        Options { out, shard, .. }: &Options,
        report: Reporter,
    ) -> Result<Self, FileError> {
        let mut tasks = Vec::from_iter(pictures.iter().flat_map(|picture| picture.tasks()));
        let notes = distinct(tasks.iter().flat_map(|task| task.notes()));
        notes.into_iter().map(Event::Note).for_each(report);
        tasks.sort_by_cached_key(|task| (task.key(), Reverse(task.runs())));
        tasks.dedup_by_key(|task| task.key());
        let cost = |task: &dyn Task| task.cost() * task.runs() as f64;
        tasks.sort_by(|a, b| cost(*b).total_cmp(&cost(*a)));
        if let Some(shard) = shard {
            // Each task goes to the share with least work so far. Every shard works out the same split.
            let mut loads = vec![0.0f64; shard.count.min(tasks.len())];
            tasks.retain(|task| {
                let lightest = (0..loads.len()).min_by(|&a, &b| loads[a].total_cmp(&loads[b]));
                loads[lightest.unwrap_or(0)] += cost(*task);
                lightest == Some(shard.index - 1)
            });
        }
        let missing = |&task: &&'a dyn Task| Ok((task, task.missing(Store { out, report })?));
        run_jobs(&tasks, missing).map(Self)
    }

    /// Whether any of its jobs is one of this picture's.
    pub fn trains_for(&self, picture: &Picture) -> bool {
        let keys = Vec::from_iter(picture.tasks().iter().map(|task| task.key()));
        (self.0.iter()).any(|(task, jobs)| !jobs.is_empty() && keys.contains(&task.key()))
    }

    /// Each task, with the number of its runs that are still to do.
    pub fn tasks(&self) -> impl Iterator<Item = (&'a dyn Task, usize)> {
        (self.0.iter()).map(|(task, jobs)| (*task, runs_of(jobs)))
    }

    /// The number of runs that are still to do, and of all runs.
    pub fn missing_and_total(&self) -> (usize, usize) {
        let missing = self.tasks().map(|(_, missing)| missing).sum();
        (missing, self.tasks().map(|(task, _)| task.runs()).sum())
    }

    /// About how many seconds the missing runs take on so many threads, and the most bytes held at once.
    pub fn forecast(&self, threads: usize) -> (f64, f64) {
        let (mut total, mut longest, mut held) = (0.0, 0.0f64, Vec::new());
        for (task, jobs) in self.0.iter().filter(|(_, jobs)| !jobs.is_empty()) {
            let ((work, bytes), runs) = (task.forecast(), runs_of(jobs));
            total += work * runs.max(1) as f64;
            // A cell's trials follow one another, and its repetitions wait for them.
            longest = longest.max(work * (runs + 2).saturating_sub(jobs.len()).min(runs) as f64);
            held.extend(vec![bytes; jobs.len().min(threads)]);
        }
        held.sort_by(|a, b| b.total_cmp(a));
        let is_scalar = instruction_set() == "scalar";
        let slowness = if is_scalar { 5.0 } else { 1.0 };
        let seconds = slowness * longest.max(total / threads as f64) / MULTIPLY_ADDS_A_SECOND;
        (seconds, PROGRAM + held.iter().take(threads).sum::<f64>())
    }

    /// Does every missing run.
    pub fn complete(&self, store: Store) -> Result<(), FigureError> {
        let units = |task: &dyn Task| (task.cost() / 1e6).ceil() as u64;
        let planned = self.tasks().map(|(task, runs)| runs as u64 * units(task));
        (store.report)(Event::Planned(planned.sum()));
        let jobs = (self.0.iter()).flat_map(|(task, jobs)| jobs.iter().map(|&job| (*task, job)));
        let (tunings, runs): (Vec<_>, _) =
            jobs.partition(|(_, job)| matches!(job, Job::Tuning { .. }));
        for stage in [tunings, runs] {
            run_jobs(&stage, |&(task, job)| {
                task.run(job, store, &|| (store.report)(Event::Advanced(units(task))))
            })?;
        }
        Ok(())
    }
}

fn runs_of(jobs: &[Job]) -> usize {
    let runs = |job: &Job| match job {
        Job::Tuning { trials } => *trials,
        Job::Run(_) => 1,
    };
    jobs.iter().map(runs).sum()
}
