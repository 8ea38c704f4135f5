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
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct HarmonicSeries {
    stored: Stored,
    basis: Arc<Products>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
        if coefficients.len() > MOST_DEGREE || longest == 0 {
            return Err(SettingError::OutOfRange {
                what: "coefficients",
                value: coefficients
                    .iter()
                    .rposition(|list| !list.is_empty())
                    .map_or(0, |_| coefficients.len()) as f64,
                range: "from 1 to 100 degrees",
            });
        }
        // Every Nₖ is at least D, so this also bounds the work of counting them.
        SettingError::require_count("coefficients", longest, longest.max(dimension))?;
        let mut degrees = Vec::new();
        for (list, k) in coefficients
            .iter()
            .zip(1..)
            .filter(|(list, _)| !list.is_empty())
        {
            SettingError::require_count(
                "coefficients",
                list.len(),
                multiplicity(dimension, k) as usize,
            )?;
            SettingError::require_finite("coefficients", list)?;
            degrees.push(k);
        }
        Ok(Self {
            stored: Stored {
                dimension,
                coefficients,
            },
            basis: Arc::new(basis(dimension, &degrees)),
        })
    }

    /// The coefficients of the degrees 1, 2, ….
    pub fn coefficients(&self) -> &[Vec<f64>] {
        &self.stored.coefficients
    }

    /// ‖f₀‖² = 0, ‖f₁‖², ‖f₂‖², … in L²(τ): the variance in each degree.
    pub fn spectrum(&self) -> Vec<f64> {
        let variances = self.coefficients().iter().map(|list| dot(list, list).abs());
        std::iter::once(0.0).chain(variances).collect()
    }

    /// Σₖ factor(k)·fₖ, over the degrees that are present.
    pub fn filtered(&self, factor: impl Fn(usize) -> f64) -> Self {
        let mut filtered = self.clone();
        for (list, k) in filtered.stored.coefficients.iter_mut().zip(1..) {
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
        self.0.stored.dimension
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        assert_eq!(points.width(), self.dimension(), "the dimensions differ");
        self.0
            .basis
            .values(&self.0.coefficients().concat(), points, self.1)
    }

    fn gradients(&self, points: &Matrix) -> Matrix {
        let coefficients = self.0.coefficients().concat();
        let rows = points
            .rows()
            .map(|x| self.0.basis.gradient(&coefficients, x));
        Matrix::from_rows(self.dimension(), rows)
    }
}

impl Energy for HarmonicSeries {
    fn dimension(&self) -> usize {
        self.stored.dimension
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        Evaluated(self, Precision::Double).energies(points)
    }

    fn gradients(&self, points: &Matrix) -> Matrix {
        Evaluated(self, Precision::Double).gradients(points)
    }
}

impl PartialEq for HarmonicSeries {
    fn eq(&self, other: &Self) -> bool {
        self.stored == other.stored
    }
}

impl std::fmt::Debug for HarmonicSeries {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("HarmonicSeries").field(&self.stored).finish()
    }
}

impl TryFrom<Stored> for HarmonicSeries {
    type Error = SettingError;

    fn try_from(stored: Stored) -> Result<Self, SettingError> {
        Self::new(stored.dimension, stored.coefficients)
    }
}

impl From<HarmonicSeries> for Stored {
    fn from(series: HarmonicSeries) -> Self {
        series.stored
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
    let branches = Vec::new();
    let mut tree = Tree {
        starts,
        next,
        branches,
    };
    tree.grow(0, 0, 0, 0);
    Products {
        count,
        factors,
        branches: tree.branches,
    }
}

/// Appends the factors of coordinate j with aⱼ = 1, …, `count`, for mⱼ = m.
///
/// Orthonormal Gegenbauer polynomials obey t·qₐ = bₐ₊₁qₐ₊₁ + bₐqₐ₋₁. Raising the degree from i at
/// coordinate j also takes the gain √((D + 2i)/(j + 2i)), which leaves every product of unit norm.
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
        Factor {
            coordinate: j - 1,
            last: entry(a),
            before: entry(a.saturating_sub(1)),
            rise,
            fall: if a == 0 {
                0.0
            } else {
                rise * b(a) * gain(a - 1)
            },
        }
    }));
}

struct Tree {
    /// For each coordinate and m, the table's entry before that of aⱼ = 1.
    starts: Vec<Vec<usize>>,
    /// The number of the next harmonic of each degree that is wanted.
    next: Vec<Option<u32>>,
    branches: Vec<Branch>,
}

impl Tree {
    /// Adds the branch of degree m that ends in `factor`, and all that continue it from coordinate `from`.
    fn grow(&mut self, depth: usize, factor: usize, m: usize, from: usize) {
        let (place, top) = (self.branches.len(), self.next.len() - 1);
        let leaves = Vec::new();
        self.branches.push(Branch {
            depth,
            factor,
            leaves,
        });
        for j in from..self.starts.len() {
            for a in (1..=if j == 0 { 1 } else { top - m }).rev() {
                let factor = self.starts[j][m] + a;
                if let Some(number) = &mut self.next[m + a] {
                    self.branches[place].leaves.push((factor as u32, *number));
                    *number += 1;
                }
                if m + a < top && j + 1 < self.starts.len() {
                    self.grow(depth + 1, factor, m + a, j + 1);
                }
            }
        }
    }
}
