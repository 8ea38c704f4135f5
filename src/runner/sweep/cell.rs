//! A cell as a task: tune its grid, then train its repetitions.

use super::record::Repetition;
use crate::files::{FileError, ModelFile};
use crate::runner::FigureError;
use crate::runner::store::{Event, Store};
use crate::runner::task::{Job, Task};
use crate::sec3_setting::SettingError;
use crate::sec5_algorithms::Metric;
use crate::sec6_experiments::{Outcome, Protocol, Tuning, XAxis, fingerprint};

/// One teacher, estimator, space and sample size, as a sweep asks for it.
#[derive(Clone)]
pub(crate) struct Cell {
    pub label: String,
    /// The name of its teacher.
    pub teacher: String,
    /// A fingerprint that its teacher keeps all along the axis.
    pub family: String,
    /// The axis of its sweep, and its position on that.
    pub position: (XAxis, f64),
    pub protocol: Protocol,
    pub repetitions: usize,
}

/// Adds to the fault of a teacher the label of the variant that has it.
pub(super) fn in_variant(label: &str) -> impl Fn(SettingError) -> SettingError {
    move |error| {
        let (key, problem) = match error {
            SettingError::Setting { key, problem } => (key, problem),
            cause => ("teacher", format!("cannot be used: {cause}")),
        };
        SettingError::setting(key, format!("{problem} (in variant {label:?})"))
    }
}

impl Cell {
    /// What all its runs are tested by.
    pub fn metric(&self) -> Metric {
        (self.protocol.target.data()).map_or(Metric::Kl, |_| Metric::Nll)
    }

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

    /// What came of a repetition.
    pub fn outcome(&self, repetition: usize, store: Store) -> Result<Outcome, FileError> {
        let record = self.record(repetition);
        let Repetition { outcome, .. } = store.load(&record, &self.protocol.settings)?;
        let misplaced = FileError::invalid(&store.out.join(record), "it holds another repetition");
        (Some(outcome).filter(|run| run.repetition == repetition)).ok_or(misplaced)
    }
}

impl Task for Cell {
    fn key(&self) -> String {
        let of = &self.protocol.settings;
        let (estimator, space, d, n) = (of.estimator, of.space, of.dimension, of.n);
        format!("records/{estimator}-{space}-d{d}-n{n}-{}", fingerprint(of))
    }

    fn describe(&self) -> Vec<(&'static str, String)> {
        let (settings, (axis, x)) = (&self.protocol.settings, self.position);
        let mut line = vec![
            ("variant", self.label.clone()),
            ("teacher", self.teacher.clone()),
            ("estimator", settings.estimator.to_string()),
            ("space", settings.space.to_string()),
            ("D", settings.dimension.to_string()),
            ("m", settings.neurons.to_string()),
            ("n", settings.n.to_string()),
        ];
        line.extend(axis.is_of_teacher().then(|| (axis.symbol(), x.to_string())));
        line
    }

    fn notes(&self) -> Vec<String> {
        let data = self.protocol.target.data().into_iter();
        let notes = data.flat_map(|data| &data.notes);
        Vec::from_iter(notes.map(|note| format!("{}: {note}", self.teacher)))
    }

    fn runs(&self) -> usize {
        self.protocol.trials() + self.repetitions
    }

    fn cost(&self) -> f64 {
        self.protocol.cost()
    }

    fn forecast(&self) -> (f64, f64) {
        self.protocol.forecast(self.repetitions)
    }

    fn missing(&self, store: Store) -> Result<Vec<Job>, FileError> {
        let tuning = store.find(&self.tuning_record(), || self.tuning(store))?;
        let tuning = tuning.unwrap_or_default();
        let trials = self.protocol.trials().saturating_sub(tuning.trials.len());
        let next = tuning.next(&self.protocol.settings.recipe);
        let mut jobs = Vec::from_iter(next.map(|_| Job::Tuning { trials }));
        for index in 0..self.repetitions {
            let found = store.find(&self.record(index), || self.outcome(index, store))?;
            jobs.extend(found.is_none().then_some(Job::Run(index)));
        }
        Ok(jobs)
    }

    fn run(&self, job: Job, store: Store, advance: &dyn Fn()) -> Result<(), FigureError> {
        let (protocol, tuning) = (&self.protocol, self.tuning(store));
        let note = |stage: String| {
            let (of, n) = (&protocol.settings, protocol.settings.n);
            let run = match job {
                Job::Tuning { .. } => "tuning".into(),
                Job::Run(index) => format!("repetition {index}"),
            };
            let text = format!("{} in {}, n = {n}, {run}: {stage}", of.estimator, of.space);
            (store.report)(Event::Working(text));
        };
        let Job::Run(index) = job else {
            let save = |tuning: &Tuning| {
                // Trials beyond the grid were not counted.
                if tuning.trials.len() <= protocol.trials() {
                    advance();
                }
                Ok(store.save(&self.tuning_record(), &protocol.settings, tuning)?)
            };
            return protocol.tune(tuning.unwrap_or_default(), &save, &note);
        };
        let tuning = match protocol.trials() {
            0 => Tuning::default(),
            _ => tuning?,
        };
        let (outcome, model) =
            (protocol.repeat(index, &tuning, &note)).map_err(in_variant(&self.label))?;
        let repetition = Repetition {
            outcome,
            teacher: protocol.target.network.as_ref().map(ModelFile::from),
            model: ModelFile::from(&model),
        };
        advance();
        Ok(store.save(&self.record(index), &protocol.settings, &repetition)?)
    }
}
