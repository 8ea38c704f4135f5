//! The work still to do: find what is on disk, share out the rest, and do it.

use std::collections::BTreeMap;

use super::FigureError;
use super::store::{Event, Store};
use super::task::{Job, Task};
use crate::compute::threads::run_jobs;
use crate::files::FileError;

/// The `index`-th of `count` shares of the tasks, counted from 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    pub index: usize,
    pub count: usize,
}

/// Tasks, each once and the costliest first, with the jobs that they lack.
pub(crate) struct Work<'a>(Vec<(&'a dyn Task, Vec<Job>)>);

impl<'a> Work<'a> {
    pub fn survey(
        tasks: Vec<&'a dyn Task>,
        store: Store,
        shard: Option<Shard>,
    ) -> Result<Self, FileError> {
        let mut distinct = BTreeMap::new();
        for task in tasks {
            let kept = distinct.entry(task.key()).or_insert(task);
            if task.runs() > kept.runs() {
                *kept = task;
            }
        }
        let mut tasks: Vec<_> = distinct.into_values().collect();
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
        run_jobs(&tasks, |&task| Ok((task, task.missing(store)?))).map(Self)
    }

    /// Each task, with the number of its runs that are still to do.
    pub fn tasks(&self) -> impl Iterator<Item = (&'a dyn Task, usize)> {
        let runs = |job: &Job| match job {
            Job::Tuning { trials } => *trials,
            Job::Run(_) => 1,
        };
        self.0
            .iter()
            .map(move |(task, jobs)| (*task, jobs.iter().map(runs).sum()))
    }

    /// The runs that are still to do, and all runs.
    pub fn missing_and_total(&self) -> (usize, usize) {
        self.tasks().fold((0, 0), |(to_do, all), (task, missing)| {
            (to_do + missing, all + task.runs())
        })
    }

    /// Does every missing run.
    pub fn complete(&self, store: Store) -> Result<(), FigureError> {
        let units = |task: &dyn Task| (task.cost() / 1e6).ceil() as u64;
        let planned = self
            .tasks()
            .map(|(task, missing)| missing as u64 * units(task));
        (store.report)(Event::Planned(planned.sum()));
        let jobs = self
            .0
            .iter()
            .flat_map(|(task, jobs)| jobs.iter().map(|&job| (*task, job)));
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
