//! What the unit tests share: energies in plain code, integrals over one angle, and pinned results.

use std::f64::consts::PI;

use crate::sec6_experiments::NUMERICS;
use crate::{Energy, Matrix, Points, Stream};

/// The energy that a function gives in this dimension. It suspects a well on each axis.
pub struct Plain<F: Fn(&[f64]) -> f64>(pub usize, pub F);

impl<F: Fn(&[f64]) -> f64 + Sync> Energy for Plain<F> {
    fn dimension(&self) -> usize {
        self.0
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        points.rows().map(&self.1).collect()
    }

    fn gradients(&self, points: &Matrix) -> Matrix {
        let entry = |row, i| slope(&self.1, points.row(row), i);
        Matrix::from_fn(points.len(), self.0, entry)
    }

    fn suspected_wells(&self) -> Option<Points> {
        Points::new(Matrix::from_fn(self.0, self.0, |i, j| f64::from(i == j))).ok()
    }
}

/// ∂f/∂xᵢ by a central difference.
pub fn slope(f: impl Fn(&[f64]) -> f64, x: &[f64], i: usize) -> f64 {
    let mut moved = x.to_vec();
    let [ahead, behind] = [1e-4, -1e-4].map(|step| {
        moved[i] = x[i] + step;
        f(&moved)
    });
    (ahead - behind) / 2e-4
}

/// Holds a gradient and a Hessian to differences. Newton's method would only be slower without.
#[track_caller]
pub fn assert_derivatives(
    value: impl Fn(&[f64]) -> f64,
    derivatives: impl Fn(&[f64]) -> (Vec<f64>, Matrix),
    x: &[f64],
) {
    let (gradient, hessian) = derivatives(x);
    for (i, &entry) in gradient.iter().enumerate() {
        near(entry, slope(&value, x, i), 1e-5 * (1.0 + entry.abs()));
        for (j, &entry) in hessian.row(i).iter().enumerate() {
            near(
                entry,
                slope(|x| derivatives(x).0[i], x, j),
                1e-5 * (1.0 + entry.abs()),
            );
        }
    }
}

/// The energy f(x₁), whose every moment is an integral over one angle.
pub struct Zonal {
    dimension: usize,
    f: Box<dyn Fn(f64) -> f64 + Send + Sync>,
    /// The probability of each of many equal arcs, from x₁ = 1 to x₁ = −1.
    masses: Vec<f64>,
    pub log_z: f64,
}

const ARCS: usize = 20_000;

fn height(arc: f64) -> f64 {
    (PI * arc / ARCS as f64).cos()
}

impl Zonal {
    pub fn new(dimension: usize, f: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Self {
        let heights = || (0..ARCS).map(|arc| height(arc as f64 + 0.5));
        let area = |t: f64| (1.0 - t * t).sqrt().powi(dimension as i32 - 2);
        let least = heights().map(&f).fold(f64::MAX, f64::min);
        let masses = Vec::from_iter(heights().map(|t| area(t) * (least - f(t)).exp()));
        let total: f64 = masses.iter().sum();
        Self {
            dimension,
            log_z: (total / heights().map(area).sum::<f64>()).ln() - least,
            masses: masses.iter().map(|mass| mass / total).collect(),
            f: Box::new(f),
        }
    }

    /// The von Mises–Fisher law.
    pub fn blob(dimension: usize, kappa: f64) -> Self {
        Self::new(dimension, move |t| -kappa * t)
    }

    pub fn energy(&self) -> impl Energy + Send {
        Plain(self.dimension, |x| (self.f)(x[0]))
    }

    /// Against τ, where x₁ = t.
    pub fn log_density(&self, t: f64) -> f64 {
        -(self.f)(t) - self.log_z
    }

    /// 𝔼 g(x₁).
    pub fn mean(&self, g: impl Fn(f64) -> f64) -> f64 {
        let term = |(arc, mass): (usize, &f64)| mass * g(height(arc as f64 + 0.5));
        self.masses.iter().enumerate().map(term).sum()
    }

    /// By inverting the distribution function of the angle.
    pub fn draws(&self, count: usize, stream: &mut Stream) -> Points {
        let mut below = self.masses.clone();
        (1..ARCS).for_each(|arc| below[arc] += below[arc - 1]);
        let draw = |_| {
            let level = stream.uniform();
            let t = height(below.partition_point(|&mass| mass < level) as f64 + stream.uniform());
            let rest = Vec::from_iter((1..self.dimension).map(|_| stream.normal()));
            let scale = ((1.0 - t * t) / rest.iter().map(|y| y * y).sum::<f64>()).sqrt();
            Vec::from_iter([t].into_iter().chain(rest.iter().map(|y| scale * y)))
        };
        Points::new(Matrix::from_rows(self.dimension, (0..count).map(draw))).unwrap()
    }

    /// The KL from this law to the one whose log-densities against τ are `other`, on 4000 draws.
    pub fn kl_to(&self, other: impl FnOnce(&Matrix) -> Vec<f64>) -> f64 {
        let points = self.draws(4000, &mut Stream::new(0).child("kl"));
        average((points.rows().zip(other(&points))).map(|(x, q)| self.log_density(x[0]) - q))
    }
}

pub fn average(values: impl IntoIterator<Item = f64>) -> f64 {
    let values = Vec::from_iter(values);
    values.iter().sum::<f64>() / values.len() as f64
}

#[track_caller]
pub fn near(found: f64, exact: f64, slack: f64) {
    let is_near = (found - exact).abs() <= slack;
    assert!(is_near, "{found} is not within {slack} of {exact}");
}

/// Named lists of results.
pub type Pins = Vec<(String, Vec<f64>)>;

/// Holds results to `tests/fixtures/pinned/NAME_NUMERICS.txt`, within a relative `slack`.
///
/// A step size or a budget has no right value for an oracle to give. But stored runs are reused
/// while `NUMERICS` stays, so it must not change unnoticed.
#[track_caller]
pub fn assert_pinned(name: &str, found: &Pins, slack: f64) {
    let file = format!("tests/fixtures/pinned/{name}_{NUMERICS}.txt");
    let pinned = std::fs::read_to_string(format!("{}/{file}", env!("CARGO_MANIFEST_DIR")));
    let (pinned, mut moved, mut table) = (pinned.unwrap_or_default(), Vec::new(), String::new());
    for (label, values) in found {
        let own = |line| Some(str::strip_prefix(line, &format!("{label}: "))?.split(' '));
        let words = pinned.lines().find_map(own).into_iter().flatten();
        let old = Vec::from_iter(words.map(|word| word.parse::<f64>().unwrap()));
        let stays = |(new, old): (&f64, &f64)| new == old || (new / old - 1.0).abs() <= slack;
        if old.len() != values.len() || !values.iter().zip(&old).all(stays) {
            moved.push(label);
        }
        let words = Vec::from_iter(values.iter().map(|value| format!("{value:.6e}")));
        table += &format!("{label}: {}\n", words.join(" "));
    }
    assert!(
        moved.is_empty(),
        "{moved:?} moved. If that is meant, raise NUMERICS if a run's result moves too, and pin these in {file}:\n{table}"
    );
}

/// Numbers that a picture must survive.
pub const AWKWARD: [f64; 13] = [
    0.0,
    1.0,
    1.0 + f64::EPSILON,
    -3.0,
    1e300,
    -1e300,
    1e-300,
    5e-324,
    f64::MAX,
    f64::MIN,
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
];
