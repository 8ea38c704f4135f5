//! What the four verbs refuse, and the checks that they share.

use crate::compute::norm;
use crate::model::Model;
use crate::sec3_setting::{Energy, Network, Points, SettingError};

/// The most coordinates that a point may have.
pub const MAX_DIMENSION: usize = crate::files::MAX_DIMENSION;
/// Past this bound on a model's energy, rounding alone is a tenth of a nat.
const MAX_ENERGY: f64 = 1e15;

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
    /// A size is outside its stated limits.
    #[error("{what} is {found}, but must be from {least} to {most}")]
    PastLimit {
        /// The quantity at fault.
        what: &'static str,
        /// Its value.
        found: usize,
        /// The least allowed.
        least: usize,
        /// The most allowed.
        most: usize,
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
    /// A setting, such as the bandwidth, is out of range.
    #[error(transparent)]
    Setting(#[from] SettingError),
}

impl OwnDataError {
    pub(super) fn require_within(
        what: &'static str,
        found: usize,
        least: usize,
        most: usize,
    ) -> Result<(), Self> {
        (least..=most)
            .contains(&found)
            .then_some(())
            .ok_or(Self::PastLimit {
                what,
                found,
                least,
                most,
            })
    }

    pub(super) fn require_points(
        verb: &'static str,
        points: &Points,
        needed: usize,
    ) -> Result<(), Self> {
        let found = points.len();
        (found >= needed).then_some(()).ok_or(Self::TooFewPoints {
            verb,
            found,
            needed,
        })
    }

    pub(super) fn require_dimension(dimension: usize) -> Result<(), Self> {
        Self::require_within("the dimension", dimension, 2, MAX_DIMENSION)
    }

    pub(super) fn require_same_sphere(model: &dyn Energy, points: &Points) -> Result<(), Self> {
        let (points, model) = (points.dimension(), model.dimension());
        (points == model)
            .then_some(())
            .ok_or(Self::DimensionMismatch { points, model })
    }

    pub(super) fn require_usable_model(model: &Model) -> Result<(), Self> {
        Self::require_dimension(model.dimension())?;
        let network = match model {
            Model::Tilted(tilted) => tilted.tilt(),
            _ => model.as_network(),
        };
        network.map_or(Ok(()), Self::require_usable)
    }

    pub(super) fn require_usable(network: &Network) -> Result<(), Self> {
        Self::require_dimension(network.dimension())?;
        let neurons = network
            .weights()
            .iter()
            .zip(network.directions())
            .zip(network.biases());
        let reach = neurons
            .map(|((w, theta), b)| w.abs() * (norm(theta) + b.abs()))
            .sum::<f64>()
            / network.neuron_count() as f64;
        (reach <= MAX_ENERGY)
            .then_some(())
            .ok_or(Self::EnergyTooLarge(reach))
    }
}
