//! Two ways to draw from a Gibbs measure, as in §6. Both propose uniform points and need no Z.
//!
//! **Rejection** makes the teacher's data. Given a floor that lies below f everywhere, a
//! [`RejectionSampler`] proposes x from τ and accepts it with probability
//!
//! > e^(floor − f(x)).
//!
//! The accepted points are exact, independent draws. As in the paper, the floor is found by descent
//! from many starts, among them the wells that the energy itself suspects. Should a proposal ever
//! fall below it, the floor is lowered and the sample is begun again.
//!
//! **Metropolis–Hastings** serves training, where the energy changes at every step and a floor would
//! have to be found again each time. A [`Chain`] goes from x to a proposal x′ ~ τ with probability
//!
//! > min(1, e^(f(x) − f(x′))),
//!
//! and otherwise stays. Its samples are dependent, and follow the measure in the long run. The
//! proposals do not depend on the state, so they are all scored at once and then scanned.
//!
//! Both accept a share of about Z·e^(min f) or more, which becomes tiny for a narrow, deep well. That
//! is the cost of maximum likelihood that §5.3 warns of, and that the [Stein](super::stein)
//! discrepancies avoid.

use super::{Energy, Points, SettingError};
use crate::compute::{Matrix, Stream};

/// Proposals scored in one call.
const BATCH: usize = 2048;
/// Batches that estimate the acceptance rate.
const PILOT_BATCHES: usize = 8;
const DESCENTS: usize = 96;
const DESCENT_STEPS: i32 = 150;
/// Room for what the descent leaves. It costs 2% more proposals.
const MARGIN: f64 = 0.02;

/// A rejection sampler for one energy.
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
        // The floor is a property of the energy, so it takes no seed.
        let mut stream = Stream::new(0).child("floor");
        let mut uniform = |count| Points::uniform(count, energy.dimension(), &mut stream);
        let pilot: Vec<f64> = (0..PILOT_BATCHES)
            .flat_map(|_| energy.energies(&uniform(BATCH)))
            .collect();
        SettingError::require_finite("the energy", &pilot)?;
        let mut floor = lowest(&pilot).min(descend(energy, uniform(DESCENTS))) - MARGIN;
        let wells = energy
            .suspected_wells()
            .map(|wells| lowest(&energy.energies(&wells)).min(descend(energy, wells)));
        if let Some(bottom) = wells.filter(|&bottom| bottom < floor) {
            floor = bottom - MARGIN;
        }
        let acceptance = pilot.iter().map(|f| (floor - f).exp()).sum::<f64>() / pilot.len() as f64;
        Self::with_floor(energy, floor, acceptance)
    }

    fn with_floor(
        energy: &'a dyn Energy,
        floor: f64,
        acceptance: f64,
    ) -> Result<Self, SettingError> {
        let least = Self::LEAST_ACCEPTANCE;
        let sampler = Self {
            energy,
            floor,
            acceptance,
        };
        (acceptance >= least)
            .then_some(sampler)
            .ok_or(SettingError::TooSharp { acceptance, least })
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
                let floor = lowest(&energies) - MARGIN;
                let acceptance = sampler.acceptance * (floor - sampler.floor).exp();
                sampler = Self::with_floor(self.energy, floor, acceptance)?;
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

fn lowest(energies: &[f64]) -> f64 {
    energies.iter().copied().fold(f64::INFINITY, f64::min)
}

/// The least energy met on the way down from `points`, in ever shorter steps.
fn descend(energy: &dyn Energy, mut points: Points) -> f64 {
    let step = |step| {
        points.move_along(energy.gradients(&points), -0.5 * 0.95f64.powi(step));
        lowest(&energy.energies(&points))
    };
    (0..DESCENT_STEPS).map(step).fold(f64::INFINITY, f64::min)
}

/// Proposals between one kept sample and the next.
const THINNING: usize = 2;

/// A chain that keeps its state from call to call, so that it needs no new burn-in while the
/// energy changes slowly.
#[derive(Clone, Debug)]
pub struct Chain {
    state: Points,
    stream: Stream,
}

/// The samples of a chain, with repeats merged.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Visits {
    /// The distinct samples, in order.
    pub points: Points,
    /// The share of all samples that each stands for.
    pub shares: Vec<f64>,
}

impl Chain {
    /// Starts at a uniform point.
    pub fn new(dimension: usize, mut stream: Stream) -> Self {
        let state = Points::uniform(1, dimension, &mut stream);
        Self { state, stream }
    }

    /// Takes `samples` samples, one at every second proposal.
    pub fn advance(&mut self, energy: &dyn Energy, samples: usize) -> Visits {
        let dimension = self.state.dimension();
        // Row 0 holds the state, whose energy may have changed since the last call.
        let mut candidates: Matrix =
            Points::uniform(1 + THINNING * samples, dimension, &mut self.stream).into_matrix();
        candidates.row_mut(0).copy_from_slice(self.state.row(0));
        let energies = energy.energies(&candidates);
        let candidates = Points::from_unit_rows(candidates);

        let mut current = 0;
        let mut kept = Vec::with_capacity(samples);
        for proposal in 1..energies.len() {
            // A NaN compares false, and so is a rejection.
            let slack: f64 = self.stream.draw(rand_distr::Exp1);
            if energies[proposal] - energies[current] < slack {
                current = proposal;
            }
            if proposal % THINNING == 0 {
                kept.push(current);
            }
        }
        self.state = candidates.select([current]);
        let stays = || kept.chunk_by(|a, b| a == b);
        Visits {
            points: candidates.select(stays().map(|stay| stay[0])),
            shares: stays()
                .map(|stay| stay.len() as f64 / samples as f64)
                .collect(),
        }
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
