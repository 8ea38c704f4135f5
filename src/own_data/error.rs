//! What fitting, scoring, sampling and testing refuse, and the checks that they share.

use crate::files::MAX_DIMENSION;
use crate::sec3_setting::{Checked, Energy, Points, SettingError};

/// If a model's energy can be larger than this, its rounding error alone is a tenth of a nat.
pub(super) const MAX_ENERGY: f64 = 1e15;

pub(super) type Result<T = ()> = std::result::Result<T, OwnDataError>;

/// Points, a model or a setting that cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum OwnDataError {
    /// There are fewer points than the verb needs.
    #[error("`{verb}` needs at least {needed} points, but got {found}: add more")]
    TooFewPoints {
        /// `fit` or `test`.
        verb: &'static str,
        /// The points given.
        found: usize,
        /// The least that will do.
        needed: usize,
    },
    /// Every point is the same, so the likelihood has no maximum.
    #[error(
        "all {0} points are the same point, which has no density: check that the right columns are read"
    )]
    OneDistinctPoint(usize),
    /// The points and the model lie on different spheres.
    #[error(
        "the points have {points} coordinates, but the model's dimension is {model}: check the columns, or use another model"
    )]
    DimensionMismatch {
        /// The dimension of the points.
        points: usize,
        /// The dimension of the model.
        model: usize,
    },
    /// The neurons are so large that energies would be mostly rounding.
    #[error(
        "the model's neurons reach energies of {0:.1e}, and {MAX_ENERGY:.0e} is the limit: use smaller `weights`"
    )]
    EnergyTooLarge(f64),
    /// The model's mass could not be located well enough to draw from it.
    #[error(
        "the model is too sharp or too rugged to sample reliably: use smaller `weights`, or fit fewer neurons"
    )]
    Unresolved,
    /// So many points lie on top of others that they cannot be taken for independent draws.
    #[error(
        "{clumped} of {among} points lie on top of others, or nearly, far more than the model's own draws do. \
         Copies, or rounding to an unknown grid, would reject even a true model, so there is no p-value: \
         keep one row of each group of copies, or give the points before they were rounded. \
         If the rows are independent and exact, the model lacks these clumps"
    )]
    Clumped {
        /// The points that lie in clumps.
        clumped: usize,
        /// The points that were looked at: all of them, or a random subsample.
        among: usize,
    },
    /// A setting or a size, such as the bandwidth or the dimension, is out of range.
    #[error(transparent)]
    Setting(#[from] SettingError),
}

impl OwnDataError {
    pub(super) fn require_points(verb: &'static str, found: usize, needed: usize) -> Result {
        (found >= needed).then_some(()).ok_or(Self::TooFewPoints {
            verb,
            found,
            needed,
        })
    }

    pub(super) fn require_dimension(dimension: usize) -> Checked {
        SettingError::within("dimension", dimension, 2..=MAX_DIMENSION)
    }

    pub(super) fn require_same_sphere(model: &dyn Energy, points: &Points) -> Result {
        let (points, model) = (points.dimension(), model.dimension());
        let mismatch = Self::DimensionMismatch { points, model };
        (points == model).then_some(()).ok_or(mismatch)
    }
}
