//! Score matching (§1, §4.2), in the finite-step form that a ReLU network allows.
//!
//! Hyvärinen (2005) fits an energy without Z by matching its score to the data's. Integration by
//! parts turns that into a mean over the data alone:
//!
//! > J(f) = 𝔼 ½|∇f(x)|² − Δf(x).
//!
//! But a ReLU's Laplacian sits on its kink, where no data point falls. The chain rule drops that
//! term in silence, and the minimiser is then wrong however many data there are.
//!
//! *Conditional noise-contrastive estimation* (Ceylan and Gutmann, 2018) takes a finite step instead
//! of a derivative. Move each point x to a nearby y, by noise that is as likely to lead from y to x.
//! Then ask the model which of the two came from the data. It picks x with probability
//! 1/(1 + e^(f(x) − f(y))), in which Z cancels. The loss is the cross-entropy of that answer:
//!
//! > R(f) = (4/s²) 𝔼 [log(1 + e^(f(x) − f(y))) − log 2],  s² ≈ 𝔼|x − y|².
//!
//! It is convex in f, needs neither Z nor ∇f, and is least at the true energy for any size of step.
//! As the step shrinks, R tends to J/d, with d = D − 1. The factor 4/s² makes a linear energy cost the
//! same as under the likelihood near τ, so about the same step sizes and penalties serve both.
//!
//! On the [cube](crate::sec3_setting::cube) a step flips one spin. R is then Besag's negative log
//! *pseudo-likelihood*, −𝔼 Σᵢ log p(sᵢ | the other spins), less D log 2.
//!
//! Like every local loss, it hardly sees how mass is shared between modes that no step connects.
//!
//! ```
//! use shallow_ebm::sec3_setting::RejectionSampler;
//! use shallow_ebm::sec5_algorithms::cnce::{Contrast, spread};
//! use shallow_ebm::{Matrix, Network, Stream};
//!
//! let model = |weight| Network::new(vec![weight], Matrix::from_rows(3, [[1.0, 0.0, 0.0]]));
//! let data = RejectionSampler::new(&model(4.0)?)?.sample(5000, &mut Stream::new(1))?;
//! let contrast = Contrast::new(&data, spread(&data), 3, &mut Stream::new(2));
//! let truth = contrast.loss(&model(4.0)?);
//! assert!(truth < contrast.loss(&model(2.0)?) && truth < contrast.loss(&model(6.0)?));
//! # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
//! ```

use std::f64::consts::LN_2;

use super::method::{Cost, Discrepancy};
use super::{Batches, Gradient, Loss, Method, Recipe, Space};
use crate::compute::{Matrix, Precision, Stream, distance, normalize, take_out};
use crate::sec3_setting::{Energy, Network, Points};

/// The points that [`spread`] looks at.
const SPREAD_POINTS: usize = 500;
/// Below this step, differences of energies in `f32` are mostly rounding.
pub(crate) const LEAST_NOISE: f64 = 1e-3;

/// How widely the data lie about a typical point, in each coordinate. It is the default step.
///
/// A much shorter step measures f's slope at single points, which is noisy. A much longer one lands
/// where there are no data, and every model tells x from y. The distance that holds a tenth of the
/// sample lies between the two.
///
/// That distance stays within one mode, so long as each holds a tenth of the sample. For smaller modes
/// it is capped by the distance that holds a hundredth, scaled up to what a tenth would need.
pub fn spread(data: &Points) -> f64 {
    let rows = Vec::from_iter(data.rows().take(SPREAD_POINTS));
    let nth_least = |mut values: Vec<f64>, place: usize| {
        let place = place.min(values.len() - 1);
        *values.select_nth_unstable_by(place, f64::total_cmp).1
    };
    let radius = |parts: usize| {
        let about = |x: &&[f64]| {
            let distances = rows.iter().map(|y| distance(x, y));
            nth_least(distances.collect(), rows.len().div_ceil(parts))
        };
        nth_least(rows.iter().map(about).collect(), rows.len() / 2)
    };
    // Under a smooth density, ten times the mass takes about 10^(1/d) times the radius.
    let dimension = data.dimension() as f64;
    let smooth = 1.3 * 10f64.powf((dimension - 1.0).recip()) * radius(100);
    (radius(10).min(smooth) / dimension.sqrt()).max(LEAST_NOISE)
}

/// The step of a recipe on some data. The cube has none.
pub(crate) fn step(recipe: &Recipe, data: &Points) -> Option<f64> {
    (recipe.base.is_sphere()).then(|| recipe.noise.unwrap_or_else(|| spread(data)))
}

/// Data points, each with some noisy copies, and the loss R on them.
pub struct Contrast {
    pub(super) points: Matrix,
    pub(super) n: usize,
    copies: usize,
    /// s².
    pub(super) square_step: f64,
    pub(super) are_flips: bool,
}

impl Contrast {
    /// Gives each point `pairs` pairs of copies, x ± `noise`·ξ put back on the sphere, with ξ a
    /// standard normal tangent. Opposite moves cancel the noise of first order in the step.
    ///
    /// # Panics
    /// If there is no point or no pair, or `noise` is not positive.
    pub fn new(data: &Points, noise: f64, pairs: usize, stream: &mut Stream) -> Self {
        assert!(!data.is_empty() && pairs > 0 && noise > 0.0, "no contrast");
        let (dimension, mut values) = (data.dimension(), data.values().to_vec());
        values.reserve_exact(2 * pairs * values.len());
        let mut tangent = vec![0.0; dimension];
        for x in data.rows().flat_map(|x| std::iter::repeat_n(x, pairs)) {
            tangent.fill_with(|| stream.normal());
            take_out(&mut tangent, x);
            for step in [noise, -noise] {
                let start = values.len();
                values.extend(x.iter().zip(&tangent).map(|(x, t)| x + step * t));
                normalize(&mut values[start..]);
            }
        }
        let cosine = (1.0 + (dimension - 1) as f64 * noise * noise).powf(-0.5);
        Self {
            points: Matrix::new(dimension, values),
            n: data.len(),
            copies: 2 * pairs,
            square_step: 2.0 * (1.0 - cosine),
            are_flips: false,
        }
    }

    /// Gives each corner of the cube its D neighbours, which makes R the pseudo-likelihood.
    ///
    /// # Panics
    /// If there is no point.
    pub fn flips(data: &Points) -> Self {
        assert!(!data.is_empty(), "no contrast");
        let (dimension, mut values) = (data.dimension(), data.values().to_vec());
        values.reserve_exact(dimension * values.len());
        for x in data.rows() {
            for flipped in 0..dimension {
                values.extend((0..dimension).map(|i| if i == flipped { -x[i] } else { x[i] }));
            }
        }
        Self {
            points: Matrix::new(dimension, values),
            n: data.len(),
            copies: dimension,
            square_step: 4.0 / dimension as f64,
            are_flips: true,
        }
    }

    /// The contrast that a recipe asks for, with [`step`] as its `noise`.
    pub(crate) fn of(data: &Points, noise: Option<f64>, pairs: usize, stream: &mut Stream) -> Self {
        noise.map_or_else(
            || Self::flips(data),
            |noise| Self::new(data, noise, pairs, stream),
        )
    }

    /// The data, followed by the copies of the first point, then those of the second, and so on.
    pub fn points(&self) -> &Matrix {
        &self.points
    }

    /// R(f).
    pub fn loss(&self, model: &dyn Energy) -> f64 {
        self.at(&model.energies(&self.points)).0
    }

    /// The gradient of R in a network's parameters.
    pub fn gradient(&self, network: &Network, space: Space, precision: Precision) -> Gradient {
        let (_, slopes) = self.at(&network.evaluated_in(precision).energies(&self.points));
        Gradient::of_energies(network, &self.points, &slopes, space, precision)
    }

    /// The rows of x and of y, for each copy y.
    pub(super) fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.n * self.copies).map(|copy| (copy / self.copies, self.n + copy))
    }

    /// What each pair's cross-entropy is multiplied by.
    pub(super) fn pair_weight(&self) -> f64 {
        4.0 / (self.square_step * (self.n * self.copies) as f64)
    }

    /// R, and its slope in each energy, given the energies at [`points`](Self::points).
    pub(super) fn at(&self, energies: &[f64]) -> (f64, Vec<f64>) {
        let (mut total, mut slopes) = (0.0, vec![0.0; self.points.len()]);
        for (x, y) in self.pairs() {
            let (loss, chance) = logistic(energies[x] - energies[y]);
            total += loss - LN_2;
            slopes[x] += self.pair_weight() * chance;
            slopes[y] = -self.pair_weight() * chance;
        }
        (self.pair_weight() * total, slopes)
    }
}

/// log(1 + eᵗ), and its derivative 1/(1 + e⁻ᵗ). Neither overflows, nor is subnormal in `f32`.
pub(crate) fn logistic(t: f64) -> (f64, f64) {
    let small = (-t.abs()).max(-40.0).exp();
    let chance = if t > 0.0 { 1.0 } else { small } / (1.0 + small);
    ((t + t.abs()) / 2.0 + small.ln_1p(), chance)
}

pub(super) struct NoiseContrast;

impl Method for NoiseContrast {
    fn name(&self) -> &str {
        "cnce"
    }

    fn loss<'a>(&self, data: &'a Points, recipe: &Recipe, stream: Stream) -> Box<dyn Loss + 'a> {
        let mut batches = Batches::of(data.len(), recipe.batch_size, stream.child("batches"));
        let (noise, mut stream) = (step(recipe, data), stream.child("noise"));
        // Every step has a fresh batch, with fresh copies.
        Box::new(move |network: &Network, space| {
            let contrast = Contrast::of(&data.select(batches.draw()), noise, 1, &mut stream);
            contrast.gradient(network, space, Precision::Single)
        })
    }

    fn held_out_loss(&self) -> Option<Discrepancy> {
        Some(|sample, model, recipe, mut stream| {
            Contrast::of(sample, step(recipe, sample), 1, &mut stream).loss(model)
        })
    }

    fn own_keys(&self) -> &[&str] {
        &["noise"]
    }

    fn cost(&self, recipe: &Recipe, _: Space, neurons: usize, dimension: usize) -> Cost {
        let on_sphere = recipe.base.is_sphere();
        let copies = if on_sphere { 2 } else { dimension };
        Cost::of_step(recipe.batch_size as f64 * (4 * (1 + copies) * neurons + 100) as f64)
    }
}
