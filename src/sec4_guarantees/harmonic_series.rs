//! Energies by their coefficients in an orthonormal basis of harmonics: F2 at infinite width.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::harmonics::multiplicity;
use crate::compute::products::{Branch, Factor, Products};
use crate::compute::{Matrix, Precision, dot};
use crate::sec3_setting::{Energy, SettingError};

/// Above this degree the factors of a harmonic can leave the range of `f32`.
pub(crate) const MOST_DEGREE: usize = 100;

/// f(x) = Σₖ Σₐ cₖₐ Yₐ(x), over orthonormal harmonics Yₐ of degrees k from 1 to at most 100.
///
/// # The basis
///
/// Files depend on it, so it never changes. A harmonic of degree k has a list a = (a₁, …, a_D) of
/// whole numbers that sum to k, with a₁ ≤ 1. With mⱼ = a₁ + … + aⱼ₋₁ and rⱼ² = x₁² + … + xⱼ²,
///
/// > Yₐ(x) ∝ x₁^a₁ Πⱼ₌₂…D rⱼ^aⱼ C(xⱼ/rⱼ),
///
/// where C is the Gegenbauer polynomial of degree aⱼ and index mⱼ + (j − 2)/2, or Chebyshev's T at
/// index 0, with a positive leading coefficient. The positive constant makes 𝔼_τ Yₐ² = 1.
/// Within a degree the lists are in descending lexicographic order.
///
/// ```
/// use shallow_ebm::{Energy, Points, sec4_guarantees::HarmonicSeries};
///
/// // Degree 1 is √D·x₁, …, √D·x_D. On the circle, degree 2 is √2 sin 2φ and −√2 cos 2φ.
/// let series = HarmonicSeries::new(2, vec![vec![], vec![3.0, 4.0]])?;
/// let expected = 2f64.sqrt() * (3.0 * 1f64.sin() - 4.0 * 1f64.cos());
/// assert!((series.energies(&Points::on_circle([0.5]))[0] - expected).abs() < 1e-12);
/// assert_eq!(series.spectrum(), [0.0, 0.0, 25.0]);
/// # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
/// ```
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct HarmonicSeries {
    dimension: usize,
    coefficients: Vec<Vec<f64>>,
    #[serde(skip)]
    basis: Arc<Products>,
}

/// A series as it is read, before it is checked.
#[derive(Deserialize)]
struct Stored {
    dimension: usize,
    coefficients: Vec<Vec<f64>>,
}

impl HarmonicSeries {
    /// The series with one list of coefficients for each of the degrees 1, 2, …: all Nₖ of them, or
    /// none for a degree that is absent.
    pub fn new(dimension: usize, coefficients: Vec<Vec<f64>>) -> Result<Self, SettingError> {
        SettingError::require_sphere(dimension)?;
        let longest = coefficients.iter().map(Vec::len).max().unwrap_or(0);
        let top = if longest == 0 { 0 } else { coefficients.len() } as f64;
        let fits = |top| (1.0..=MOST_DEGREE as f64).contains(&top);
        SettingError::require_range("coefficients", &[top], "from 1 to 100 degrees", fits)?;
        // Every Nₖ is at least D, so this also bounds the work of counting them.
        SettingError::require_count("coefficients", longest, longest.max(dimension))?;
        let mut degrees = Vec::from_iter(1..=coefficients.len());
        degrees.retain(|k| !coefficients[k - 1].is_empty());
        for &k in &degrees {
            let (list, expected) = (&coefficients[k - 1], multiplicity(dimension, k) as usize);
            SettingError::require_count("coefficients", list.len(), expected)?;
            SettingError::require_finite("coefficients", list)?;
        }
        Ok(Self {
            dimension,
            coefficients,
            basis: Arc::new(basis(dimension, &degrees)),
        })
    }

    /// The coefficients of the degrees 1, 2, ….
    pub fn coefficients(&self) -> &[Vec<f64>] {
        &self.coefficients
    }

    /// ‖f₀‖² = 0, ‖f₁‖², ‖f₂‖², … in L²(τ): the variance in each degree.
    pub fn spectrum(&self) -> Vec<f64> {
        let variances = self.coefficients().iter().map(|list| dot(list, list).abs());
        std::iter::once(0.0).chain(variances).collect()
    }

    /// Σₖ factor(k)·fₖ, over the degrees that are present.
    pub fn filtered(&self, factor: impl Fn(usize) -> f64) -> Self {
        let mut filtered = self.clone();
        for (list, k) in filtered.coefficients.iter_mut().zip(1..) {
            list.iter_mut().for_each(|c| *c *= factor(k));
        }
        filtered
    }

    /// This series as an energy whose values are computed in `precision`. By itself it uses `f64`.
    pub fn evaluated_in(&self, precision: Precision) -> impl Energy + '_ {
        Evaluated(self, precision)
    }
}

struct Evaluated<'a>(&'a HarmonicSeries, Precision);

impl Energy for Evaluated<'_> {
    fn dimension(&self) -> usize {
        self.0.dimension
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        assert_eq!(points.width(), self.0.dimension, "the dimensions differ");
        let coefficients = self.0.coefficients.concat();
        self.0.basis.values(&coefficients, points, self.1)
    }

    fn gradients(&self, points: &Matrix) -> Matrix {
        self.0.gradients(points)
    }
}

impl Energy for HarmonicSeries {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        Evaluated(self, Precision::Double).energies(points)
    }

    fn gradients(&self, points: &Matrix) -> Matrix {
        let coefficients = self.coefficients.concat();
        let rows = points.rows().map(|x| self.basis.gradient(&coefficients, x));
        Matrix::from_rows(self.dimension, rows)
    }
}

impl std::fmt::Debug for HarmonicSeries {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (dimension, coefficients) = (self.dimension, &self.coefficients);
        write!(f, "HarmonicSeries({dimension}, {coefficients:?})")
    }
}

impl TryFrom<Stored> for HarmonicSeries {
    type Error = SettingError;

    fn try_from(stored: Stored) -> Result<Self, SettingError> {
        Self::new(stored.dimension, stored.coefficients)
    }
}

/// The harmonics of these rising `degrees`, numbered degree after degree.
pub(crate) fn basis(dimension: usize, degrees: &[usize]) -> Products {
    let top = degrees.last().copied().unwrap_or(0);
    let (mut next, mut count) = (vec![None; top + 1], 0);
    for &k in degrees {
        next[k] = Some(count as u32);
        count += multiplicity(dimension, k) as usize;
    }
    let mut factors = Vec::new();
    let mut starts = vec![Vec::new(); dimension];
    for (j, starts) in (1..).zip(&mut starts) {
        // One coordinate carries no more than degree 1.
        let (most_before, most_after) = match j {
            1 => (0, 1),
            2 => (1, top),
            _ => (top, top),
        };
        for m in 0..top.min(most_before + 1) {
            starts.push(factors.len());
            push_factors(&mut factors, dimension, j, m, most_after - m);
        }
    }
    let mut branches = Vec::new();
    Tree { starts, next }.grow(&mut branches, 0, 0, 0, 0);
    Products {
        count,
        factors,
        branches,
    }
}

/// Appends the factors of coordinate j with aⱼ = 1, …, `count`, for mⱼ = m.
///
/// They follow the recurrence of the orthonormal Gegenbauer polynomials, t·qₐ = bₐ₊₁qₐ₊₁ + bₐqₐ₋₁. Each
/// step from the total degree i to i + 1 is also multiplied by a *gain*, √((D + 2i)/(j + 2i)). The gains
/// are what give every product of factors a mean square of 1.
fn push_factors(factors: &mut Vec<Factor>, dimension: usize, j: usize, m: usize, count: usize) {
    let index = m as f64 + j as f64 / 2.0 - 1.0;
    let b = |a: usize| match (a, a as f64) {
        (1, _) => (2.0 + 2.0 * index).sqrt().recip(),
        (_, a) => (a * (a + 2.0 * index - 1.0) / (4.0 * (a + index) * (a + index - 1.0))).sqrt(),
    };
    let gain = |a: usize| ((dimension + 2 * (m + a)) as f64 / (j + 2 * (m + a)) as f64).sqrt();
    let start = factors.len();
    let entry = |a: usize| if a == 0 { 0 } else { start + a };
    factors.extend((0..count).map(|a| {
        let rise = gain(a) / b(a + 1);
        let fall = (a > 0).then(|| rise * b(a) * gain(a - 1));
        Factor {
            coordinate: j - 1,
            last: entry(a),
            before: entry(a.saturating_sub(1)),
            rise,
            fall: fall.unwrap_or(0.0),
        }
    }));
}

/// What is needed to list the harmonics as a tree of shared products.
struct Tree {
    /// The factor of coordinate j with mⱼ = m and aⱼ = a is entry `starts[j][m] + a` of the table.
    starts: Vec<Vec<usize>>,
    /// The number of the next harmonic of each degree that is wanted.
    next: Vec<Option<u32>>,
}

impl Tree {
    /// Adds a branch of degree m whose last factor is `factor`. Then adds every branch that extends it by
    /// factors of the coordinates `from` and later.
    fn grow(&mut self, out: &mut Vec<Branch>, depth: usize, factor: usize, m: usize, from: usize) {
        let (place, top) = (out.len(), self.next.len() - 1);
        out.push(Branch {
            depth,
            factor,
            leaves: Vec::new(),
        });
        for j in from..self.starts.len() {
            for a in (1..=if j == 0 { 1 } else { top - m }).rev() {
                let factor = self.starts[j][m] + a;
                if let Some(number) = &mut self.next[m + a] {
                    out[place].leaves.push((factor as u32, *number));
                    *number += 1;
                }
                if m + a < top && j + 1 < self.starts.len() {
                    self.grow(out, depth + 1, factor, m + a, j + 1);
                }
            }
        }
    }
}
