//! Classical mixtures over a uniform floor, fitted by expectation–maximisation.

use std::f64::consts::{PI, SQRT_2, TAU};

use rayon::prelude::*;
use shallow_ebm::sec3_setting::{log_sum_exp, log_surface_area};
use shallow_ebm::{Points, Stream};
use statrs::function::erf::erfc;

const SIZES: [usize; 9] = [1, 2, 3, 4, 8, 12, 16, 32, 64];
const MOST_ROUNDS: usize = 100;
/// A round that gains fewer nats a point is the last.
const SETTLED: f64 = 2e-4;

/// A family of laws.
pub trait Component: Sized + Send + Sync {
    /// The law for `points` with these weights: a first guess, or an improvement on `last`.
    fn fitted(points: &Points, weights: &[f64], last: Option<&Self>) -> Self;
    /// Against surface measure.
    fn log_density(&self, x: &[f64]) -> f64;
}

fn inner(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}

pub struct Mixture<C> {
    /// Each law with the logarithm of its share, and that of the floor's.
    laws: Vec<(f64, C)>,
    log_floor: f64,
}

impl<C: Component> Mixture<C> {
    /// The size that suits a fifth of `points`, which are in random order, and then all of them.
    pub fn tuned(points: &Points, stream: &mut Stream) -> Self {
        let cut = points.len() / 5;
        let (held, kept) = (points.select(0..cut), points.select(cut..points.len()));
        let (mut best, mut failures) = (None::<(f64, Self)>, 0);
        for size in SIZES {
            let mixture = Self::seeded(&kept, size, stream).improved(&kept);
            let merit: f64 = mixture.log_densities(&held).iter().sum();
            if best.as_ref().is_none_or(|best| merit > best.0) {
                (best, failures) = (Some((merit, mixture)), 0);
            } else if failures == 2 {
                break;
            } else {
                failures += 1;
            }
        }
        best.expect("there is a first size").1.improved(points)
    }

    /// A law on each cluster of k-means++.
    fn seeded(points: &Points, size: usize, stream: &mut Stream) -> Self {
        let mut nearest = vec![(3.0, 0); points.len()];
        for index in 0..size {
            let mut level = stream.uniform() * nearest.iter().map(|near| near.0).sum::<f64>();
            let picked = nearest.iter().position(|(gap, _)| {
                level -= gap;
                level < 0.0
            });
            for (near, x) in nearest.iter_mut().zip(points.rows()) {
                let gap = (1.0 - inner(x, points.row(picked.unwrap_or(0)))).max(0.0);
                *near = if gap < near.0 { (gap, index) } else { *near };
            }
        }
        let laws = (0..size).filter_map(|index| {
            let members = nearest.iter().map(|near| 0.95 * f64::from(near.1 == index));
            Self::law(points, &members.collect::<Vec<_>>(), None)
        });
        Self {
            laws: laws.collect(),
            log_floor: 0.05f64.ln(),
        }
    }

    fn law(points: &Points, weights: &[f64], last: Option<&C>) -> Option<(f64, C)> {
        let members: f64 = weights.iter().sum();
        let log_share = (members / points.len() as f64).ln();
        (members > 2.0 * points.dimension() as f64)
            .then(|| (log_share, C::fitted(points, weights, last)))
    }

    fn improved(mut self, points: &Points) -> Self {
        let (n, mut last) = (points.len() as f64, f64::NEG_INFINITY);
        for _ in 0..MOST_ROUNDS {
            let (terms, totals) = self.terms(points);
            let refit = |((_, law), terms): (&(f64, C), &Vec<f64>)| {
                let shares = terms.iter().zip(&totals).map(|(a, b)| (a - b).exp());
                Self::law(points, &shares.collect::<Vec<_>>(), Some(law))
            };
            self.laws = self.laws.par_iter().zip(&terms).filter_map(refit).collect();
            let taken: f64 = self.laws.iter().map(|law| law.0.exp()).sum();
            self.log_floor = (1.0 - taken).max(1e-12).ln();
            let likelihood = totals.iter().sum::<f64>() / n;
            if (likelihood - std::mem::replace(&mut last, likelihood)).abs() < SETTLED {
                break;
            }
        }
        self
    }

    /// The logarithm of each law's term at each point, and of the whole.
    fn terms(&self, points: &Points) -> (Vec<Vec<f64>>, Vec<f64>) {
        let of_law = |(log_share, law): &(f64, C)| -> Vec<f64> {
            points
                .rows()
                .map(|x| log_share + law.log_density(x))
                .collect()
        };
        let terms: Vec<_> = self.laws.par_iter().map(of_law).collect();
        let floor = self.log_floor - log_surface_area(points.dimension());
        let total = |row: usize| {
            let each = terms.iter().map(|terms| terms[row]).chain([floor]);
            log_sum_exp(&each.collect::<Vec<_>>())
        };
        let totals = (0..points.len()).into_par_iter().map(total).collect();
        (terms, totals)
    }

    pub fn log_densities(&self, points: &Points) -> Vec<f64> {
        self.terms(points).1
    }
}

pub struct VonMisesFisher {
    /// κμ.
    slope: Vec<f64>,
    log_constant: f64,
}

impl Component for VonMisesFisher {
    fn fitted(points: &Points, weights: &[f64], _: Option<&Self>) -> Self {
        let (dimension, total) = (points.dimension(), weights.iter().sum::<f64>());
        let along = |i: usize| {
            points
                .rows()
                .zip(weights)
                .map(move |(x, w)| w * x[i] / total)
        };
        let mean: Vec<f64> = (0..dimension).map(|i| along(i).sum()).collect();
        let length = inner(&mean, &mean).sqrt().min(1.0 - 1e-10);
        // The mass of e^(−κt), for t = 1 − μ·x, and its first two moments.
        let moments = |kappa: f64| {
            let step = (10.0 * (dimension as f64 / kappa).sqrt()).min(PI) / 200.0;
            (0..200).fold([0.0; 3], |sums, node| {
                let angle = step * (f64::from(node) + 0.5);
                let t = 2.0 * (angle / 2.0).sin().powi(2);
                let mass = step * angle.sin().powi(dimension as i32 - 2) * (-kappa * t).exp();
                [sums[0] + mass, sums[1] + mass * t, sums[2] + mass * t * t]
            })
        };
        // The approximation of Banerjee et al. (2005), and a step of Newton's method.
        let guess = length * (dimension as f64 - length * length) / (1.0 - length * length);
        let [mass, first, second] = moments(guess);
        let variance = second / mass - (first / mass).powi(2);
        let kappa = (guess + (first / mass - (1.0 - length)) / variance).max(0.0);
        let size = inner(&mean, &mean).sqrt();
        Self {
            slope: mean.iter().map(|x| kappa * x / size).collect(),
            log_constant: -kappa - moments(kappa)[0].ln() - log_surface_area(dimension - 1),
        }
    }

    fn log_density(&self, x: &[f64]) -> f64 {
        self.log_constant + inner(&self.slope, x)
    }
}

/// The direction of a normal vector with any mean μ and covariance Σ = LLᵀ: an elliptical cluster.
pub struct AngularGaussian {
    /// The rows of L⁻¹, and L⁻¹μ.
    whitener: Vec<Vec<f64>>,
    mean: Vec<f64>,
    log_constant: f64,
}

impl AngularGaussian {
    /// The log-density at x, and the mean length and squared length of a vector in that direction.
    fn along(&self, x: &[f64]) -> (f64, f64, f64) {
        let (mut square, mut cross) = (0.0, 0.0);
        for (row, mean) in self.whitener.iter().zip(&self.mean) {
            let white = inner(row, x);
            (square, cross) = (square + white * white, cross + white * mean);
        }
        let (scale, peak) = (square.sqrt(), cross / square.sqrt());
        let exponent = self.log_constant + peak * peak / 2.0;
        // Directions that point away from the mean, or far to its side, have no mass to speak of.
        if peak < -3.0 || peak * peak < inner(&self.mean, &self.mean) - 100.0 {
            return (f64::NEG_INFINITY, 0.0, 0.0);
        }
        // Mₖ = ∫ tᵏ exp(−(t − peak)²/2) dt over t > 0, and Mₖ₊₁ = peak·Mₖ + k·Mₖ₋₁.
        let zeroth = TAU.sqrt() * erfc(-peak / SQRT_2) / 2.0;
        let first = [0.0, zeroth, peak * zeroth + (-peak * peak / 2.0).exp()];
        let [mass, once, twice] =
            (1..=x.len()).fold(first, |[_, a, b], k| [a, b, peak * b + k as f64 * a]);
        let log_density = exponent + (mass / scale.powi(x.len() as i32)).ln();
        (log_density, once / mass / scale, twice / mass / square)
    }
}

impl Component for AngularGaussian {
    fn fitted(points: &Points, weights: &[f64], last: Option<&Self>) -> Self {
        let dimension = points.dimension();
        let (mut mean, mut second) = (vec![0.0; dimension], vec![vec![0.0; dimension]; dimension]);
        let members = || points.rows().zip(weights).filter(|(_, w)| **w > 1e-6);
        let total: f64 = members().map(|(_, weight)| weight).sum();
        for (x, weight) in members() {
            let (_, length, square) = last.map_or((0.0, 1.0, 1.0), |law| law.along(x));
            for i in 0..dimension {
                mean[i] += weight / total * length * x[i];
                (0..=i).for_each(|j| second[i][j] += weight / total * square * x[i] * x[j]);
            }
        }
        // Unit vectors hardly vary in length, so the first guess is widened in every direction.
        let spread = (1.0 - inner(&mean, &mean)) / dimension as f64;
        let ridge = 1e-10 + if last.is_none() { 0.3 * spread } else { 0.0 };
        // Gram–Schmidt on the axes, in the inner product of Σ, gives L⁻¹.
        let covariance = |i: usize, j: usize| {
            second[i.max(j)][i.min(j)] - mean[i] * mean[j] + ridge * f64::from(i == j)
        };
        let mut whitener: Vec<Vec<f64>> = Vec::new();
        for i in 0..dimension {
            let column: Vec<f64> = (0..=i).map(|j| covariance(i, j)).collect();
            let mut row: Vec<f64> = (0..=i).map(|j| f64::from(i == j)).collect();
            for earlier in &whitener {
                let overlap = inner(earlier, &column);
                row.iter_mut()
                    .zip(earlier)
                    .for_each(|(r, e)| *r -= overlap * e);
            }
            let deviation = inner(&row, &column).sqrt();
            whitener.push(row.iter().map(|r| r / deviation).collect());
        }
        let mean: Vec<f64> = whitener.iter().map(|row| inner(row, &mean)).collect();
        let log_scale: f64 = whitener.iter().map(|row| row[row.len() - 1].ln()).sum();
        Self {
            log_constant: log_scale - (dimension as f64 * TAU.ln() + inner(&mean, &mean)) / 2.0,
            whitener,
            mean,
        }
    }

    fn log_density(&self, x: &[f64]) -> f64 {
        self.along(x).0
    }
}
