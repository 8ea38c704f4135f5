//! The cube {−1, 1}ᴰ: the domain of the Ising models by which §1 motivates the theory.
//!
//! Nothing in §4 needs the sphere. Let τ be uniform on the 2ᴰ rows of *spins* s. For D up to 20 they can
//! all be listed, so Z, the KL and draws are exact, and no result owes anything to a sampler.
//!
//! A row of spins is held as the unit vector x = s/√D. A neuron with a bias sees (√D·x, 1), which is
//! (s, 1). So the cube is only another [`Quadrature`], and the same losses and solvers serve it.
//!
//! # Its harmonics
//!
//! For each set S of spins, the product χ_S(s) = Π_(i∈S) sᵢ is a *Walsh function* of degree |S|. They are
//! orthonormal under τ, so every energy is a [`WalshSeries`]:
//!
//! > f(s) = Σ_S c_S χ_S(s).
//!
//! An Ising model is a series that stops at degree 2. F2's kernel depends only on how many spins two rows
//! differ in, so the Walsh functions are its eigenfunctions, with [one eigenvalue](Cube::f2_eigenvalues)
//! for each degree. The Walsh–Hadamard transform goes between values and coefficients in D·2ᴰ additions.
//!
//! ```
//! use shallow_ebm::sec3_setting::{Cube, WalshSeries};
//!
//! // Two spins with f = −½ s₁s₂ have Z = cosh ½.
//! let pair = WalshSeries::new(2, &[vec![0.0, 0.0], vec![-0.5]])?;
//! let log_z = Cube::new(2)?.quadrature().log_partition(&pair);
//! assert!((log_z - 0.5f64.cosh().ln()).abs() < 1e-15);
//! # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
//! ```

use std::f64::consts::LN_2;
use std::sync::OnceLock;

use super::{Energy, Quadrature, SettingError, f2_kernel, log_surface_area};
use crate::compute::Matrix;

spelled! {
    /// The base measure τ.
    #[derive(Default)]
    Base {
        /// Uniform on the unit sphere, as in the paper.
        #[default]
        Sphere = "sphere",
        /// Uniform on {−1, 1}ᴰ.
        Cube = "cube",
    }
}

impl Base {
    /// The NLL of τ itself: the logarithm of the sphere's area, or of the number of corners.
    pub fn log_size(self, dimension: usize) -> f64 {
        match self {
            Self::Sphere => log_surface_area(dimension),
            Self::Cube => dimension as f64 * LN_2,
        }
    }

    pub(crate) fn is_sphere(&self) -> bool {
        *self == Self::Sphere
    }
}

/// The cube of D spins. Corner k has sᵢ₊₁ = −1 where bit i of k is set, and sets of spins are
/// numbered in the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cube(usize);

impl Cube {
    /// The most spins. A million corners take 170 MB.
    pub const MOST_SPINS: usize = 20;

    /// Fails unless there are from 2 to 20 spins.
    pub fn new(dimension: usize) -> Result<Self, SettingError> {
        let problem = format!(
            "is {dimension}, but must be from 2 to {} on the cube, whose corners are all summed over",
            Self::MOST_SPINS
        );
        let fits = (2..=Self::MOST_SPINS).contains(&dimension);
        (fits.then_some(Self(dimension))).ok_or(SettingError::setting("dimension", problem))
    }

    /// D.
    pub fn dimension(self) -> usize {
        self.0
    }

    /// τ itself: every corner, as a unit vector. It is made once, and then shared.
    pub fn quadrature(self) -> &'static Quadrature {
        static RULES: [OnceLock<Quadrature>; Cube::MOST_SPINS + 1] = [const { OnceLock::new() }; _];
        RULES[self.0].get_or_init(|| {
            let side = (self.0 as f64).sqrt().recip();
            let coordinate = |k: usize, i: usize| [side, -side][k >> i & 1];
            let mut rule = Quadrature::new(Matrix::from_fn(1 << self.0, self.0, coordinate));
            rule.is_exact = true;
            rule
        })
    }

    /// The eigenvalues κ₀, …, κ_D of F2's kernel 𝔼 σ(θ·z) σ(θ·z′), for z = (s, 1) and a standard normal θ.
    pub fn f2_eigenvalues(self) -> Vec<f64> {
        let flipped =
            |count| Vec::from_iter((0..=self.0).map(|i| if i < count { -1.0 } else { 1.0 }));
        // `f2_kernel` takes a unit θ, and a normal θ has D + 1 times its mean square.
        let at = |count| (self.0 + 1) as f64 * f2_kernel(&flipped(0), &flipped(count));
        let kernel = Vec::from_iter((0..=self.0).map(at));
        let mut sums = Vec::from_iter((0..1 << self.0).map(|corner| kernel[degree(corner)]));
        walsh_hadamard(&mut sums);
        Vec::from_iter((0..=self.0).map(|k| sums[(1 << k) - 1] / sums.len() as f64))
    }
}

/// The number of the corner that has the signs of `x`.
pub(crate) fn corner_of(x: &[f64]) -> usize {
    x.iter().rfold(0, |k, &x| 2 * k + usize::from(x < 0.0))
}

/// The signs of some coordinates, in rows.
pub(crate) fn spins_of(coordinates: &[f64], dimension: usize) -> Matrix {
    Matrix::new(dimension, coordinates.iter().map(|x| x.signum()).collect())
}

/// How many spins a set has.
pub(crate) fn degree(set: usize) -> usize {
    set.count_ones() as usize
}

/// Replaces the 2ᴰ numbers v_k by Σ_k χ_S(k) v_k, for each set S. Done twice, it multiplies by 2ᴰ.
pub(crate) fn walsh_hadamard(values: &mut [f64]) {
    for half in (0..values.len().ilog2()).map(|bit| 1 << bit) {
        for block in values.chunks_exact_mut(2 * half) {
            let (low, high) = block.split_at_mut(half);
            (low.iter_mut().zip(high)).for_each(|(a, b)| (*a, *b) = (*a + *b, *a - *b));
        }
    }
}

/// An energy on the cube, as its coefficients c_S. It reads the signs of a point as its spins.
#[derive(Clone, Debug, PartialEq)]
pub struct WalshSeries {
    /// One for each set, by its number. That of the empty set is 0.
    pub(crate) by_set: Vec<f64>,
}

impl WalshSeries {
    /// From a list for each degree from 1 on. A list has a coefficient for every set of that many spins,
    /// in the order of the sets' numbers: s₁s₂, s₁s₃, s₂s₃, s₁s₄, and so on.
    pub fn new(dimension: usize, by_degree: &[Vec<f64>]) -> Result<Self, SettingError> {
        let mut by_set = vec![0.0; 1 << Cube::new(dimension)?.0];
        for (k, list) in (1..).zip(by_degree) {
            let sets = Vec::from_iter((0..by_set.len()).filter(|&set| degree(set) == k));
            SettingError::require_count("coefficients", list.len(), sets.len())?;
            SettingError::require_finite("coefficients", list)?;
            sets.iter().zip(list).for_each(|(&set, &c)| by_set[set] = c);
        }
        Ok(Self { by_set })
    }

    /// The lists of [`new`](Self::new), up to the last that is not all zeros.
    pub fn coefficients(&self) -> Vec<Vec<f64>> {
        let mut lists = vec![Vec::new(); self.dimension()];
        (self.by_set.iter().enumerate().skip(1))
            .for_each(|(set, &c)| lists[degree(set) - 1].push(c));
        while lists.pop_if(|top| top.iter().all(|&c| c == 0.0)).is_some() {}
        lists
    }
}

impl Energy for WalshSeries {
    fn dimension(&self) -> usize {
        self.by_set.len().ilog2() as usize
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        let mut values = self.by_set.clone();
        walsh_hadamard(&mut values);
        points.rows().map(|x| values[corner_of(x)]).collect()
    }

    /// Zeros, since only the signs count.
    fn gradients(&self, points: &Matrix) -> Matrix {
        Matrix::zeros(points.len(), points.width())
    }
}

/// An energy that is written in the spins s, such as a formula or a network σ(θ·s + b). It is given the
/// signs of each point.
#[derive(Clone, Debug, PartialEq)]
pub struct OnSpins<E>(pub E);

impl<E: Energy> Energy for OnSpins<E> {
    fn dimension(&self) -> usize {
        self.0.dimension()
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        // In blocks, so that the corners are not copied whole.
        let blocks = points.values().chunks(points.width() << 16);
        (blocks.flat_map(|block| self.0.energies(&spins_of(block, points.width())))).collect()
    }

    /// Zeros, since only the signs count.
    fn gradients(&self, points: &Matrix) -> Matrix {
        Matrix::zeros(points.len(), points.width())
    }
}
