//! Why an experiment is refused, or fails.

use std::fmt::{Debug, LowerExp};
use std::ops::RangeInclusive;

use crate::files::FileError;
use crate::sec3_setting::SettingError;

/// An experiment that cannot be run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExperimentError {
    /// A setting is out of range, or at odds with another.
    #[error("`{key}` {problem}")]
    Setting {
        /// The setting, as an experiment file spells it.
        key: &'static str,
        /// What is wrong with it, and what would do.
        problem: String,
    },
    /// The teacher is no valid network, or cannot be sampled.
    #[error("`teacher`: {0}")]
    Teacher(#[from] SettingError),
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
}

impl ExperimentError {
    /// A fault of the teacher, with the variant that has it.
    pub(crate) fn in_variant(self, label: &str) -> Self {
        match self {
            Self::Setting { key, problem } => {
                Self::setting(key, format!("{problem} (in variant {label:?})"))
            }
            Self::Teacher(cause) => Self::setting(
                "teacher",
                format!("cannot be used: {cause} (in variant {label:?})"),
            ),
            other => other,
        }
    }

    pub(crate) fn setting(key: &'static str, problem: impl Into<String>) -> Self {
        Self::Setting {
            key,
            problem: problem.into(),
        }
    }
}

pub(crate) fn within<T: PartialOrd + Debug + LowerExp>(
    key: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), ExperimentError> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    // As an experiment file would spell them.
    let [value, least, most] = [value, least, most].map(|number| match format!("{number:?}") {
        text if text.ends_with("00000.0") => format!("{number:e}"),
        text => text.trim_end_matches(".0").to_lowercase(),
    });
    let problem = format!("has the value {value}, but must be from {least} to {most}");
    Err(ExperimentError::setting(key, problem))
}
