//! Everything that a model file can hold, as one type.
//!
//! §3 takes the base measure τ to be uniform, but a Gibbs measure needs no more than some base.
//! With a [`KernelEstimate`] q in its place, the density is q·e^(−f)/Z (Efron and Tibshirani 1996):
//! f = 0 is the classical estimate, and the network adds what that misses.

mod kernel_estimate;
mod tree;

pub use kernel_estimate::KernelEstimate;
pub(crate) use kernel_estimate::Layer;
pub(crate) use tree::Tree;

use crate::compute::{Matrix, Stream, add_scaled};
use crate::sec3_setting::engine::Tilted;
use crate::sec3_setting::{Base, Energy, GibbsMeasure, Network, OnSpins, Points, WalshSeries};
use crate::sec4_guarantees::HarmonicSeries;

/// A model of any kind. Each is an [`Energy`] against τ, so
/// `own_data::Density::of` can normalise and sample it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Model {
    /// The paper's model: a shallow network.
    Network(Network),
    /// A kernel estimate, tilted by a network. It holds the points that it was fitted to.
    Tilted(TiltedKernels),
    /// A series of spherical harmonics: F2 at infinite width.
    Harmonics(HarmonicSeries),
    /// A network on the cube, whose neurons are σ(θ·s + b).
    Spins(OnSpins<Network>),
    /// A series on the cube: F2 at infinite width, or an Ising model.
    Walsh(WalshSeries),
}

impl Model {
    /// D, the number of coordinates of a point.
    pub fn dimension(&self) -> usize {
        self.parts().0.dimension()
    }

    /// The network, if the model is nothing more.
    pub fn as_network(&self) -> Option<&Network> {
        match self {
            Self::Network(network) => Some(network),
            _ => None,
        }
    }

    /// The base measure that its density is taken against.
    pub fn base(&self) -> Base {
        match self {
            Self::Spins(_) | Self::Walsh(_) => Base::Cube,
            _ => Base::Sphere,
        }
    }

    /// The network that it is or holds.
    pub(crate) fn neurons(&self) -> Option<&Network> {
        match self {
            Self::Network(network) | Self::Spins(OnSpins(network)) => Some(network),
            _ => self.parts().1,
        }
    }

    /// This energy, computed in `precision` if it has a choice. By itself it uses `f64`.
    pub(crate) fn in_precision(&self, precision: crate::Precision) -> Box<dyn Energy + '_> {
        match self {
            Self::Network(network) => Box::new(network.evaluated_in(precision)),
            Self::Harmonics(series) => Box::new(series.evaluated_in(precision)),
            other => Box::new(other),
        }
    }

    /// Its Gibbs measure, with all that the engine can use of its form.
    pub(crate) fn measure(&self, stream: Stream) -> GibbsMeasure<'static> {
        match self.clone() {
            Self::Network(network) => GibbsMeasure::of_network(network, stream),
            Self::Tilted(TiltedKernels { base, tilt }) => {
                let base = Box::new(move |count, stream: &mut Stream| base.draws(count, stream));
                GibbsMeasure::of_tilted(self.clone(), Tilted { base, tilt }, stream)
            }
            Self::Harmonics(series) => GibbsMeasure::new(series, stream),
            on_cube => GibbsMeasure::on_cube(on_cube),
        }
    }

    /// The energy as a first part, and the network that is added to it, if any is.
    fn parts(&self) -> (&dyn Energy, Option<&Network>) {
        match self {
            Self::Network(network) => (network, None),
            Self::Tilted(tilted) => (tilted.base(), tilted.tilt()),
            Self::Harmonics(series) => (series, None),
            Self::Spins(network) => (network, None),
            Self::Walsh(series) => (series, None),
        }
    }
}

impl From<Network> for Model {
    fn from(network: Network) -> Self {
        Self::Network(network)
    }
}

impl From<HarmonicSeries> for Model {
    fn from(series: HarmonicSeries) -> Self {
        Self::Harmonics(series)
    }
}

impl From<KernelEstimate> for Model {
    fn from(base: KernelEstimate) -> Self {
        Self::Tilted(TiltedKernels::new(base, None))
    }
}

impl Energy for Model {
    fn dimension(&self) -> usize {
        self.parts().0.dimension()
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        let mut energies = self.parts().0.energies(points);
        if let Some(tilt) = self.parts().1 {
            add_scaled(&mut energies, 1.0, &tilt.energies(points));
        }
        energies
    }

    fn gradients(&self, points: &Matrix) -> Matrix {
        let mut sum = self.parts().0.gradients(points);
        if let Some(tilt) = self.parts().1 {
            add_scaled(sum.values_mut(), 1.0, tilt.gradients(points).values());
        }
        sum
    }

    fn suspected_wells(&self) -> Option<Points> {
        let (first, tilt) = self.parts();
        let wells = first.suspected_wells()?;
        let more = tilt.and_then(Energy::suspected_wells);
        let rows = wells.rows().chain(more.iter().flat_map(|more| more.rows()));
        let all = Matrix::from_rows(wells.dimension(), rows);
        Some(Points::from_unit_rows(all))
    }
}

/// A kernel estimate q and a network f. As a [`Model`], its energy is f − log q.
#[derive(Clone, Debug, PartialEq)]
pub struct TiltedKernels {
    base: Box<KernelEstimate>,
    tilt: Option<Network>,
}

impl TiltedKernels {
    /// The two must have the same dimension.
    pub(crate) fn new(base: KernelEstimate, tilt: Option<Network>) -> Self {
        let base = Box::new(base);
        Self { base, tilt }
    }

    /// q.
    pub fn base(&self) -> &KernelEstimate {
        &self.base
    }

    /// f, unless it is zero.
    pub fn tilt(&self) -> Option<&Network> {
        self.tilt.as_ref()
    }
}
