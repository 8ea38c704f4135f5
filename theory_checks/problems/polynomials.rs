//! Random polynomials on the sphere, and exact integrals of them in any dimension.

use std::f64::consts::PI;

use shallow_ebm::sec4_guarantees::Expansion;

use crate::support::*;

/// The highest degree in a random polynomial.
pub const TOP_DEGREE: usize = 6;

/// The degree of a harmonic.
pub type Degree = Dimension<0, TOP_DEGREE>;

/// One to four terms a·Pₖ(e·x).
pub type AnyPolynomial = Several<(Between<-2, 2>, Degree, Point), 1, 4>;

/// Pₖ(t) in dimension D, from its expansion in powers of t and of 1 − t². No recurrence in k.
pub fn plain_legendre(dimension: usize, degree: usize, t: f64) -> f64 {
    let (mut coefficient, mut sum) = (1.0, 0.0);
    for l in 0..=degree / 2 {
        let (power, l) = ((degree - 2 * l) as f64, l as f64);
        sum += coefficient * t.powi(power as i32);
        coefficient *= power * (power - 1.0) * (t * t - 1.0);
        coefficient /= (2.0 * l + 2.0) * (2.0 * l + dimension as f64 - 1.0);
    }
    sum
}

/// Nₖ, as 1/𝔼 Pₖ².
pub fn plain_multiplicity(dimension: usize, degree: usize) -> f64 {
    zonal_mean(dimension, |t| plain_legendre(dimension, degree, t).powi(2)).recip()
}

/// A vector of ℝᴰ that starts with these coordinates and goes on with zeros.
pub fn padded(start: &[f64], dimension: usize) -> Vec<f64> {
    let mut vector = start.to_vec();
    vector.resize(dimension, 0.0);
    vector
}

/// The point's shadow on the circle of the first two axes, as a unit vector of ℝᴰ.
pub fn in_plane(point: Point, dimension: usize) -> Vec<f64> {
    padded(&point.in_dimension(2), dimension)
}

/// τ on the sphere of ℝᴰ, for integrands that depend on the first two coordinates alone and are
/// smooth except where θ is orthogonal to one of `normals`, which lie in that plane.
pub fn plane_rule(dimension: usize, normals: &[Vec<f64>]) -> Rule {
    let neurons = normals.iter().map(|normal| (1.0, normal.clone()));
    let kinks = [PlainNetwork::new(neurons).kinks(), vec![PI]].concat();
    Rule::through_plane(dimension, &kinks, 30)
}

/// ∫ f(θ·x) g(θ·y) dτ(θ) for unit x and y anywhere, and f and g smooth except at 0.
pub fn overlap(f: impl Fn(f64) -> f64, x: &[f64], g: impl Fn(f64) -> f64, y: &[f64]) -> f64 {
    // τ is invariant under the rotation that takes x and y into the plane.
    let turned = [dot(x, y), norm(&tangent(x, y))];
    let rule = plane_rule(x.len(), &[axis(2, 0), turned.to_vec()]);
    rule.mean(|theta| f(theta[0]) * g(dot(&theta[..2], &turned)))
}

/// Σ a·Pₖ(e·x), as triples (a, k, e).
#[derive(Clone, Debug)]
pub struct Polynomial(pub Vec<(f64, usize, Vec<f64>)>);

impl Polynomial {
    /// With its poles anywhere on the sphere of ℝᴰ.
    pub fn anywhere(recipe: &AnyPolynomial, dimension: usize) -> Self {
        let terms = recipe.0.iter();
        Self(
            terms
                .map(|(a, k, e)| (a.0, k.0, e.in_dimension(dimension)))
                .collect(),
        )
    }

    /// With its poles in the plane of the first two axes, where [`plane_rule`] integrates it.
    pub fn planar(recipe: &AnyPolynomial, dimension: usize) -> Self {
        let terms = Self::anywhere(recipe, 2).0.into_iter();
        Self(
            terms
                .map(|(a, k, e)| (a, k, padded(&e, dimension)))
                .collect(),
        )
    }

    /// cos kφ on the circle.
    pub fn wave(frequency: usize) -> Self {
        Self(vec![(1.0, frequency, axis(2, 0))])
    }

    /// Without its odd harmonics of degree 3 and up.
    pub fn even_plus_linear(mut self) -> Self {
        for (a, k, _) in &mut self.0 {
            *a *= f64::from(*k < 3 || *k % 2 == 0);
        }
        self
    }

    /// The value at a unit vector.
    pub fn value(&self, x: &[f64]) -> f64 {
        let terms = self.0.iter();
        terms
            .map(|(a, k, e)| a * plain_legendre(x.len(), *k, dot(e, x)))
            .sum()
    }

    /// The same function in the library.
    pub fn expansion(&self) -> Expansion {
        let poles: Vec<_> = self.0.iter().map(|term| term.2.clone()).collect();
        let degree = self.0.iter().map(|term| term.1).max().unwrap();
        Expansion::new(&points_of(&poles), degree, |i, k| {
            self.0[i].0 * f64::from(k == self.0[i].1)
        })
    }
}
