//! A cell as a task: tune its grid, then train its repetitions.

use super::record::Repetition;
use crate::files::{FileError, ModelFile};
use crate::runner::FigureError;
use crate::runner::store::Store;
use crate::runner::task::{Job, Task};
use crate::sec3_setting::SettingError;
use crate::sec6_experiments::{Outcome, Protocol, Tuning, fingerprint};

/// One teacher, estimator, space and sample size, as a sweep asks for it.
#[derive(Clone)]
pub(crate) struct Cell {
    pub label: String,
    /// The name of its teacher.
    pub teacher: String,
    pub protocol: Protocol,
    pub repetitions: usize,
}

/// A fault of a teacher, with the label of the variant that has it.
pub(super) fn in_variant(error: SettingError, label: &str) -> SettingError {
    let (key, problem) = match error {
        SettingError::Setting { key, problem } => (key, problem),
        cause => ("teacher", format!("cannot be used: {cause}")),
    };
    SettingError::setting(key, format!("{problem} (in variant {label:?})"))
}

impl Cell {
    /// The path of a repetition's record, under the output folder.
    pub fn record(&self, repetition: usize) -> String {
        format!("{}/{repetition}.json", self.key())
    }

    fn tuning_record(&self) -> String {
        format!("{}/tuning.json", self.key())
    }

    fn tuning(&self, store: Store) -> Result<Tuning, FileError> {
        store.load(&self.tuning_record(), &self.protocol.settings)
    }

    fn outcome(&self, repetition: usize, store: Store) -> Result<Outcome, FileError> {
        let record = self.record(repetition);
        let Repetition { outcome, .. } = store.load(&record, &self.protocol.settings)?;
        match outcome.repetition == repetition {
            true => Ok(outcome),
            false => Err(FileError::invalid(
                &store.out.join(record),
                "it holds another repetition",
            )),
        }
    }

    /// What came of each repetition.
    pub fn outcomes(&self, store: Store) -> Result<Vec<Outcome>, FileError> {
        (0..self.repetitions)
            .map(|index| self.outcome(index, store))
            .collect()
    }
}

impl Task for Cell {
    fn key(&self) -> String {
        let of = &self.protocol.settings;
        format!(
            "records/{}-{}-d{}-n{}-{}",
            of.estimator,
            of.space,
            of.dimension,
            of.n,
            fingerprint(of)
        )
    }

    fn describe(&self) -> Vec<(&'static str, String)> {
        let settings = &self.protocol.settings;
        vec![
            ("variant", self.label.clone()),
            ("teacher", self.teacher.clone()),
            ("estimator", settings.estimator.to_string()),
            ("space", settings.space.to_string()),
            ("D", settings.dimension.to_string()),
            ("m", settings.neurons.to_string()),
            ("n", settings.n.to_string()),
        ]
    }

    fn runs(&self) -> usize {
        self.protocol.trials() + self.repetitions
    }

    fn cost(&self) -> f64 {
        self.protocol.cost()
    }

    fn missing(&self, store: Store) -> Result<Vec<Job>, FileError> {
        let tuning = store.find(&self.tuning_record(), || self.tuning(store))?;
        let tuning = tuning.unwrap_or_default();
        let trials = self.protocol.trials().saturating_sub(tuning.trials.len());
        let next = tuning.next(&self.protocol.settings.recipe);
        let mut jobs = Vec::from_iter(next.map(|_| Job::Tuning { trials }));
        for index in 0..self.repetitions {
            if store
                .find(&self.record(index), || self.outcome(index, store))?
                .is_none()
            {
                jobs.push(Job::Run(index));
            }
        }
        Ok(jobs)
    }

    fn run(&self, job: Job, store: Store, advance: &dyn Fn()) -> Result<(), FigureError> {
        let Protocol {
            settings, target, ..
        } = &self.protocol;
        let Job::Run(index) = job else {
            return self
                .protocol
                .tune(self.tuning(store).unwrap_or_default(), &|tuning| {
                    // Trials beyond the grid were not counted.
                    if tuning.trials.len() <= self.protocol.trials() {
                        advance();
                    }
                    Ok(store.save(&self.tuning_record(), settings, tuning)?)
                });
        };
        let tuning = match self.protocol.trials() {
            0 => Tuning::default(),
            _ => self.tuning(store)?,
        };
        let (outcome, model) = (self.protocol.repeat(index, &tuning))
            .map_err(|error| in_variant(error, &self.label))?;
        let teacher = target.network.as_deref().map(ModelFile::from);
        let model = ModelFile::from(&model);
        advance();
        Ok(store.save(
            &self.record(index),
            settings,
            &Repetition {
                outcome,
                teacher,
                model,
            },
        )?)
    }
}
