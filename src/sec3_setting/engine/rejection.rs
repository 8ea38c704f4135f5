//! Rejection from uniform proposals, which makes the teacher's data in §6.

use super::search::{BATCH, MARGIN, Search, lowest};
use crate::compute::{Matrix, Stream};
use crate::sec3_setting::{Energy, Points, SettingError};

/// Exact draws from a Gibbs measure, by rejection from τ. [`samplers`](crate::sec3_setting::samplers) explains it.
///
/// ```
/// use shallow_ebm::{Matrix, Network, Stream, sec3_setting::RejectionSampler};
///
/// let teacher = Network::new(vec![-5.0], Matrix::from_rows(3, [[1.0, 0.0, 0.0]]))?;
/// let points = RejectionSampler::new(&teacher)?.sample(1000, &mut Stream::new(1))?;
/// assert!(points.rows().filter(|x| x[0] > 0.0).count() > 900);
/// # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
/// ```
#[derive(Clone, Copy)]
pub struct RejectionSampler<'a> {
    energy: &'a dyn Energy,
    floor: f64,
    acceptance: f64,
}

impl<'a> RejectionSampler<'a> {
    /// An energy that would accept a smaller share of proposals is refused.
    pub const LEAST_ACCEPTANCE: f64 = 1e-4;

    /// Finds the floor. Fails if the energy is not finite, or too sharp to sample in good time.
    pub fn new(energy: &'a dyn Energy) -> Result<Self, SettingError> {
        Self::after(energy, &Search::of(energy)?)
    }

    pub(super) fn after(energy: &'a dyn Energy, search: &Search) -> Result<Self, SettingError> {
        let sampler = Self {
            energy,
            floor: search.floor,
            acceptance: search.acceptance,
        };
        sampler.lowered_to(search.floor)
    }

    /// The sampler with a lower floor, if that still accepts enough.
    fn lowered_to(mut self, floor: f64) -> Result<Self, SettingError> {
        self.acceptance *= (floor - self.floor).exp();
        self.floor = floor;
        let (acceptance, least) = (self.acceptance, Self::LEAST_ACCEPTANCE);
        let fault = SettingError::TooSharp { acceptance, least };
        (acceptance >= least).then_some(self).ok_or(fault)
    }

    /// The estimated share of proposals that are accepted.
    pub fn acceptance(&self) -> f64 {
        self.acceptance
    }

    /// `count` independent draws.
    pub fn sample(&self, count: usize, stream: &mut Stream) -> Result<Points, SettingError> {
        let dimension = self.energy.dimension();
        let (mut sampler, wanted) = (*self, count * dimension);
        let mut accepted = Vec::with_capacity(wanted);
        while accepted.len() < wanted {
            let proposals = Points::uniform(BATCH, dimension, stream);
            let energies = self.energy.energies(&proposals);
            SettingError::require_finite("the energy", &energies)?;
            if lowest(&energies) < sampler.floor {
                sampler = sampler.lowered_to(lowest(&energies) - MARGIN)?;
                accepted.clear();
                continue;
            }
            for (x, f) in proposals.rows().zip(energies) {
                if accepted.len() < wanted && stream.uniform() < (sampler.floor - f).exp() {
                    accepted.extend_from_slice(x);
                }
            }
        }
        Ok(Points::from_unit_rows(Matrix::new(dimension, accepted)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A well one nat deep on x₁ > 0, whose edge no gradient reveals.
    struct Well;

    impl Energy for Well {
        fn dimension(&self) -> usize {
            2
        }
        fn energies(&self, points: &Matrix) -> Vec<f64> {
            points.rows().map(|x| -f64::from(x[0] > 0.0)).collect()
        }
        fn gradients(&self, points: &Matrix) -> Matrix {
            Matrix::zeros(points.len(), 2)
        }
    }

    #[test]
    fn the_descent_reaches_the_bottom_of_a_well() {
        let direction = Matrix::from_rows(16, [[0.25; 16]]);
        let well = crate::Network::new(vec![-5.0], direction).unwrap();
        let floor = RejectionSampler::new(&well).unwrap().floor;
        assert!((floor + 5.0 + MARGIN).abs() < 1e-6, "{floor}");
    }

    #[test]
    fn a_well_that_only_its_neuron_reveals_is_found_in_either_precision() {
        // Flat but for a cap 0.003 rad wide and 3 nats deep, which no uniform point falls in.
        let cap = crate::Network::new(vec![-6e5], Matrix::from_rows(4, [[0.5; 4]])).unwrap();
        let cap = cap.with_biases(&[5e-6 - 1.0]).unwrap();
        for precision in [crate::Precision::Single, crate::Precision::Double] {
            let floor = RejectionSampler::new(&cap.evaluated_in(precision))
                .unwrap()
                .floor;
            assert!((floor + 3.0).abs() < 0.3, "{precision:?}: {floor}");
        }
    }

    #[test]
    fn a_corrected_floor_lowers_the_acceptance_rate_to_match() {
        let sampler = RejectionSampler {
            energy: &Well,
            floor: 10.0,
            acceptance: 1.0,
        };
        let Err(SettingError::TooSharp { acceptance, .. }) = sampler.sample(1, &mut Stream::new(3))
        else {
            panic!("a drop of 11 nats leaves too few acceptances");
        };
        assert!(
            (acceptance.ln() + 11.0 + MARGIN).abs() < 1e-12,
            "{acceptance}"
        );
    }

    #[test]
    fn a_floor_that_is_too_high_is_corrected() {
        let sampler = RejectionSampler {
            energy: &Well,
            floor: 0.0,
            acceptance: 1.0,
        };
        let points = sampler.sample(10_000, &mut Stream::new(3)).unwrap();
        let inside = points.rows().filter(|x| x[0] > 0.0).count() as f64 / 1e4;
        // Five standard errors. Keeping the floor would give ½.
        assert!(
            (inside - 1.0 / (1.0 + (-1.0f64).exp())).abs() < 0.023,
            "{inside}"
        );
    }
}
