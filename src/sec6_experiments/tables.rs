//! The two tables of a sweep: a row for each repetition, and a row for each plotted point.

use super::{Warning, XAxis};
use crate::sec5_algorithms::{Estimator, Metric, Space};

/// The label of an experiment that has no variants.
pub(crate) const ONLY_VARIANT: &str = "default";

spelled! {
    /// Whose metric a curve shows.
    Curve {
        /// Models trained in F1.
        F1 = "f1",
        /// Models trained in F2.
        F2 = "f2",
        /// Ising models.
        Pairwise = "pairwise",
        /// The teacher's own, on the same test samples.
        Teacher = "teacher",
    }
}

impl From<Space> for Curve {
    fn from(space: Space) -> Self {
        match space {
            Space::F1 => Self::F1,
            Space::F2 => Self::F2,
            Space::Pairwise => Self::Pairwise,
        }
    }
}

/// Where a row lies in its sweep: everything that tells two cells apart, except their space.
/// Pictures and the report group, pair and position rows by this alone.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Place<'a> {
    /// The variant, the teacher and the estimator.
    names: (&'a str, &'a str, Estimator),
    /// Its n, D and m, and its column `x`.
    positions: [f64; 4],
}

impl<'a> Place<'a> {
    fn new(names: (&'a str, &'a str, Estimator), [n, d, m]: [usize; 3], x: Option<f64>) -> Self {
        let m = if m == 0 { f64::INFINITY } else { m as f64 };
        let positions = [n as f64, d as f64, m, x.unwrap_or(0.0)];
        Self { names, positions }
    }

    fn column(axis: XAxis) -> usize {
        let counts = [XAxis::N, XAxis::Dimension, XAxis::Neurons];
        counts.iter().take_while(|&&count| count != axis).count()
    }

    /// Its position along an axis. Infinite width lies at ∞.
    pub fn x(self, axis: XAxis) -> f64 {
        self.positions[Self::column(axis)]
    }

    /// The place without its position on one axis: what the points of a curve along it share.
    pub fn ignoring(mut self, axis: XAxis) -> Self {
        // In a sweep along n, D or m, the column `x` only repeats that count.
        if self.positions[3] == self.x(axis) {
            self.positions[3] = 0.0;
        }
        self.positions[Self::column(axis)] = 0.0;
        self
    }

    /// Whether each repetition trains on the same samples here and there.
    pub fn shares_data_with(self, other: Self) -> bool {
        let data = |place: Self| (place.names.1, place.ignoring(XAxis::Neurons).positions);
        data(self) == data(other)
    }
}

table_row! {
    /// A row of `NAME_runs.csv`: one repetition.
    #[non_exhaustive]
    pub struct RunRow {
        /// The variant's label, which is `paper` in the paper's figures.
        #[serde(with = "as_text")]
        pub variant: String,
        /// The teacher's name.
        #[serde(with = "as_text")]
        pub teacher: String,
        /// D.
        pub dimension: usize,
        /// m, or 0 for infinite width.
        pub neurons: usize,
        /// The training loss.
        pub estimator: Estimator,
        /// The regime.
        pub space: Space,
        /// The number of training samples.
        pub n: usize,
        /// The repetition, counted from 0.
        pub repetition: usize,
        /// The step size that tuning chose.
        pub step_size: f64,
        /// The λ that tuning chose.
        pub lambda: f64,
        /// The iteration of the checkpoint that was kept.
        pub stopped_at: usize,
        /// Whether training diverged after that checkpoint.
        pub diverged: bool,
        /// The test KL. On data there is none: NaN here, and empty in the file.
        #[serde(with = "nan_as_empty")]
        pub kl: f64,
        /// The test KSD, if measured.
        pub ksd: Option<f64>,
        /// The test F1-SD, if measured.
        pub f1sd: Option<f64>,
        /// The run's record, relative to the output folder.
        pub record: String,
        /// The teacher's KL from τ: the score of a model that has learnt nothing.
        pub kl_uniform: Option<f64>,
        /// The reasons to distrust the run.
        #[serde(default, with = "as_words")]
        pub warnings: Vec<Warning>,
        /// The model's norm in its own space.
        pub norm: Option<f64>,
        /// Its neurons whose weight is not 0, unless it is F2 at infinite width.
        pub neurons_used: Option<usize>,
        /// The Fisher divergence from the teacher.
        pub fisher: Option<f64>,
        /// On data, the NLL of the test rows.
        pub nll: Option<f64>,
        /// Its position on the experiment's axis. The tables of earlier releases have none.
        pub x: Option<f64>,
    }
}

impl RunRow {
    pub(crate) fn place(&self) -> Place<'_> {
        let names = (&*self.variant, &*self.teacher, self.estimator);
        Place::new(names, [self.n, self.dimension, self.neurons], self.x)
    }
}

table_row! {
    /// A row of `NAME.csv`: one plotted point.
    #[non_exhaustive]
    pub struct SummaryRow {
        /// The panel: `a`, `b`, … in reading order.
        pub panel: String,
        /// The variant's label, which is `paper` in the paper's figures.
        #[serde(with = "as_text")]
        pub variant: String,
        /// The teacher's name.
        #[serde(with = "as_text")]
        pub teacher: String,
        /// D.
        pub dimension: usize,
        /// m, or 0 for infinite width.
        pub neurons: usize,
        /// The training loss.
        pub estimator: Estimator,
        /// The curve.
        pub space: Curve,
        /// The test metric.
        pub metric: Metric,
        /// The number of training samples.
        pub n: usize,
        /// The metric's mean over the repetitions.
        pub mean: f64,
        /// Its sample standard deviation, which one repetition lacks: NaN here, and empty in the file.
        #[serde(with = "nan_as_empty")]
        pub sd: f64,
        /// The number of repetitions, diverged ones included.
        pub repetitions: usize,
        /// Its position on the experiment's axis. The tables of earlier releases have none.
        pub x: Option<f64>,
    }
}

impl SummaryRow {
    pub(crate) fn place(&self) -> Place<'_> {
        let names = (&*self.variant, &*self.teacher, self.estimator);
        Place::new(names, [self.n, self.dimension, self.neurons], self.x)
    }
}

/// Users' words in a cell. They are [guarded](crate::files::as_text_cell) by an apostrophe, which
/// reading takes off again. So words that begin with one of their own need another.
pub(crate) mod as_text {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
        let guard = if text.starts_with('\'') { "'" } else { "" };
        serializer.serialize_str(&format!("{guard}{}", crate::files::as_text_cell(text)))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
        let cell = String::deserialize(deserializer)?;
        Ok(cell.strip_prefix('\'').unwrap_or(&cell).to_owned())
    }
}

/// A number that may be undefined.
pub(super) mod nan_as_empty {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
        (!value.is_nan()).then_some(value).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
        Ok(Option::deserialize(deserializer)?.unwrap_or(f64::NAN))
    }
}

/// Warnings in one cell, joined by spaces.
mod as_words {
    use serde::de::IntoDeserializer;
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Warning;

    pub fn serialize<S: Serializer>(all: &[Warning], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&Vec::from_iter(all.iter().map(Warning::to_string)).join(" "))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(cell: D) -> Result<Vec<Warning>, D::Error> {
        let cell = String::deserialize(cell)?.to_lowercase();
        let warning = |word: &str| Warning::deserialize(word.into_deserializer());
        cell.split_whitespace().map(warning).collect()
    }
}
