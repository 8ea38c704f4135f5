//! Why a value cannot be used, and the checks that find out.

use std::fmt::{Debug, LowerExp};
use std::ops::RangeInclusive;

/// A result, unless a value or a setting behind it is refused.
pub(crate) type Checked<T = ()> = Result<T, SettingError>;

/// A value, a setting or a measure that cannot be used. The message names the cause and the way out.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SettingError {
    /// The circle, D = 2, is the smallest sphere.
    #[error("the dimension is {0}, but a sphere needs at least 2 coordinates")]
    Dimension(usize),
    /// A row, counted from 0, is not a unit vector.
    #[error("point {} has length {length}, not 1: normalise it", index + 1)]
    NotUnit {
        /// The row.
        index: usize,
        /// Its length.
        length: f64,
    },
    /// A network needs a neuron.
    #[error("`weights` is empty: give at least one neuron")]
    NoNeurons,
    /// Two lists that describe the same items differ in length.
    #[error("`{what}` has {found} entries where {expected} are needed")]
    Count {
        /// The list at fault.
        what: &'static str,
        /// Its length.
        found: usize,
        /// The length that it should have.
        expected: usize,
    },
    /// A number is NaN, infinite or outside its range.
    #[error("`{what}` holds {value}, but must be {range}")]
    OutOfRange {
        /// The quantity at fault.
        what: &'static str,
        /// Its value.
        value: f64,
        /// The values allowed.
        range: &'static str,
    },
    /// Uniform proposals would almost never be accepted.
    #[error(
        "the energy is too sharp for rejection sampling: about {acceptance:.1e} of uniform \
         proposals would be accepted, and {least:.0e} is the limit; use smaller `weights`, or scale the formula down"
    )]
    TooSharp {
        /// The estimated share of proposals accepted.
        acceptance: f64,
        /// The least share that is allowed.
        least: f64,
    },
    /// Tempering did not reach all the mass that is known of.
    #[error(
        "the energy is too sharp or too rugged to sample: independent runs of tempering disagree \
         about where its mass lies; use smaller `weights`, or scale the formula down"
    )]
    Unresolved,
    /// A gradient flow of Appendix B blew up within this many steps.
    #[error("the flow diverged within {0} steps; use a smaller step size")]
    Diverged(usize),
    /// The constraints of (31) cannot be met, and its duals are unbounded.
    #[error(
        "no measure on this domain has the data's moments; use a ball, fewer neurons or a finer domain"
    )]
    Infeasible,
    /// Newton's method could not solve a problem of Appendix D in double precision.
    #[error("the solver stalled short of the optimum; try a smaller β or fewer neurons")]
    Stalled,
    /// A setting is out of range, or at odds with another.
    #[error("`{key}` {problem}")]
    Setting {
        /// The setting, as its user spells it.
        key: &'static str,
        /// What is wrong with it, and what would do.
        problem: String,
    },
}

impl SettingError {
    pub(crate) fn setting(key: &'static str, problem: impl Into<String>) -> Self {
        let problem = problem.into();
        Self::Setting { key, problem }
    }

    /// Fails unless `value` lies in `range`. A NaN lies in none.
    pub(crate) fn within<T: PartialOrd + Debug + LowerExp>(
        key: &'static str,
        value: T,
        range: RangeInclusive<T>,
    ) -> Checked {
        if range.contains(&value) {
            return Ok(());
        }
        let (least, most) = range.into_inner();
        // As a user would type them.
        let [value, least, most] = [value, least, most].map(|number| match format!("{number:?}") {
            text if text.ends_with("00000.0") => format!("{number:e}"),
            text => text.trim_end_matches(".0").to_lowercase(),
        });
        let problem = format!("has the value {value}, but must be from {least} to {most}");
        Err(Self::setting(key, problem))
    }

    pub(crate) fn require_count(what: &'static str, found: usize, expected: usize) -> Checked {
        (found == expected).then_some(()).ok_or(Self::Count {
            what,
            found,
            expected,
        })
    }

    /// Fails at the first of `values` that is not `allowed`, a condition that `range` puts in words.
    pub(crate) fn require_range(
        what: &'static str,
        values: &[f64],
        range: &'static str,
        allowed: impl Fn(f64) -> bool,
    ) -> Checked {
        let stray = values.iter().find(|&&value| !allowed(value));
        let fault = |&value| Self::OutOfRange { what, value, range };
        stray.map(fault).map_or(Ok(()), Err)
    }

    pub(crate) fn require_finite(what: &'static str, values: &[f64]) -> Checked {
        Self::require_range(what, values, "finite", f64::is_finite)
    }

    pub(crate) fn require_positive(what: &'static str, values: &[f64]) -> Checked {
        let allowed = |value: f64| value > 0.0 && value.is_finite();
        Self::require_range(what, values, "positive and finite", allowed)
    }

    pub(crate) fn require_not_negative(what: &'static str, values: &[f64]) -> Checked {
        let allowed = |value: f64| value >= 0.0 && value.is_finite();
        Self::require_range(what, values, "finite and not negative", allowed)
    }

    pub(crate) fn require_sphere(dimension: usize) -> Checked {
        Self::require(dimension >= 2, || Self::Dimension(dimension))
    }

    pub(crate) fn require_points(what: &'static str, count: usize) -> Checked {
        let problem = "is empty: give at least one point";
        Self::require(count > 0, || Self::setting(what, problem))
    }

    /// Fails unless the points of `what` have as many coordinates as the data.
    pub(crate) fn require_dimension(what: &'static str, own: usize, data: usize) -> Checked {
        let problem = || format!("has points of {own} coordinates, but the data have {data}");
        Self::require(own == data, || Self::setting(what, problem()))
    }

    fn require(holds: bool, fault: impl FnOnce() -> Self) -> Checked {
        holds.then_some(()).ok_or_else(fault)
    }
}
