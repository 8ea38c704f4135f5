//! The spaces F1 and F2: two prices for the same infinitely wide network (§3.2).
//!
//! Write a function as f(x) = ∫ σ(θ·x) dγ(θ), where the signed measure γ says how much weight each
//! direction θ carries. Many γ give one f, and each norm charges for the cheapest:
//!
//! > ‖f‖_F1 = inf ∫ |dγ|,  ‖f‖²_F2 = inf ∫ h² dτ over densities h = dγ/dτ.
//!
//! Since ∫ |h| ≤ (∫ h²)^½, the F1 norm is never the larger, and F2 ⊂ F1.
//!
//! # Why one neuron is hard for F2
//!
//! Spread a weight w evenly over a cap of directions whose share of the sphere is ε. Then h = w/ε on
//! the cap, which costs w in F1 and w/√ε in F2. A single neuron is the limit ε → 0, so it is in F1 and
//! not in F2. To blur it over an angle α < π/2 takes a cap of share about sinᵈ α, so the F2 cost of
//! that blur grows exponentially with the dimension. In F1 the dimension plays no part.
//!
//! | | F1 | F2 |
//! |---|---|---|
//! | Is like | an ℓ¹ penalty, which selects | an ℓ² penalty, which spreads |
//! | Training moves | weights and directions | weights, on fixed random directions |
//! | Computed by | [`f1_norm`], [`path_norm`] | [`KernelSum::f2_norm`], [`Expansion::f2_norm`](crate::sec4_guarantees::Expansion::f2_norm) |
//!
//! F2 is the reproducing kernel Hilbert space of [`f2_kernel`], so to learn in it is a kernel method.

use std::f64::consts::{PI, TAU};

use super::{Energy, Network, SettingError};
use crate::compute::dense::Cholesky;
use crate::compute::{Matrix, add_scaled, dot, norm, normalize};

/// Unit directions closer than this, up to sign, are one direction blurred by rounding.
const SAME_LINE: f64 = 1e-12;

/// k(x, y) = ∫ σ(θ·x) σ(θ·y) dτ(θ) = |x||y| (sin α + (π − α) cos α)/(2πD), for the angle α
/// between x and y in ℝᴰ.
///
/// This is the arc-cosine kernel of Cho and Saul over 2D: their θ is Gaussian, and they double it.
pub fn f2_kernel(x: &[f64], y: &[f64]) -> f64 {
    let lengths = norm(x) * norm(y);
    let angle = angle_between(x, y);
    lengths * (angle.sin() + (PI - angle) * angle.cos()) / (TAU * x.len() as f64)
}

/// The angle from 0 to π. It is π/2 if either vector is zero.
fn angle_between(x: &[f64], y: &[f64]) -> f64 {
    let lengths = (norm(x) * norm(y)).max(f64::MIN_POSITIVE);
    (dot(x, y) / lengths).clamp(-1.0, 1.0).acos()
}

/// f = Σᵢ αᵢ k(zᵢ, ·): a function of F2 whose norm is known exactly.
///
/// ```
/// use shallow_ebm::{Matrix, sec3_setting::KernelSum};
///
/// // ‖k(z, ·)‖² = k(z, z) = 1/(2D).
/// let bump = KernelSum::new(vec![1.0], Matrix::from_rows(2, [[0.6, 0.8]]))?;
/// assert!((bump.f2_norm() - 0.5).abs() < 1e-12);
/// # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct KernelSum {
    coefficients: Vec<f64>,
    centres: Matrix,
}

impl KernelSum {
    /// From the coefficients αᵢ and the centres zᵢ, one in each row.
    pub fn new(coefficients: Vec<f64>, centres: Matrix) -> Result<Self, SettingError> {
        SettingError::require_count("centres", centres.len(), coefficients.len())?;
        SettingError::require_finite("coefficients", &coefficients)?;
        SettingError::require_finite("centres", centres.values())?;
        Ok(Self {
            coefficients,
            centres,
        })
    }

    /// f(x).
    pub fn value(&self, x: &[f64]) -> f64 {
        self.terms().map(|(a, z)| a * f2_kernel(z, x)).sum()
    }

    /// h(θ) = Σᵢ αᵢ σ(θ·zᵢ), the density of least L² norm that gives f.
    pub fn density(&self, theta: &[f64]) -> f64 {
        self.terms().map(|(a, z)| a * dot(z, theta).max(0.0)).sum()
    }

    /// ‖f‖_F2 = (Σᵢⱼ αᵢ αⱼ k(zᵢ, zⱼ))^½.
    pub fn f2_norm(&self) -> f64 {
        let square: f64 = self.terms().map(|(a, z)| a * self.value(z)).sum();
        // Terms that cancel can leave the square just below zero.
        square.abs().sqrt()
    }

    fn terms(&self) -> impl Iterator<Item = (&f64, &[f64])> {
        self.coefficients.iter().zip(self.centres.rows())
    }
}

impl Energy for KernelSum {
    fn dimension(&self) -> usize {
        self.centres.width()
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        points.rows().map(|x| self.value(x)).collect()
    }

    /// ∇ₓk(z, x) = ((π − α) z + |z| sin α · x/|x|)/(2πD).
    fn gradients(&self, points: &Matrix) -> Matrix {
        let mut gradients = Matrix::zeros(points.len(), points.width());
        for (gradient, x) in gradients.rows_mut().zip(points.rows()) {
            for (a, z) in self.terms() {
                let (angle, share) = (angle_between(z, x), a / (TAU * x.len() as f64));
                add_scaled(gradient, share * (PI - angle), z);
                add_scaled(gradient, share * angle.sin() * norm(z) / norm(x), x);
            }
        }
        gradients
    }
}

/// (1/m) Σⱼ |wⱼ| |(θⱼ, bⱼ)|: the total variation of the network's own γ, so at least ‖f‖_F1.
///
/// It is at most half of [`Network::penalty`], with equality when every |wⱼ| = |(θⱼ, bⱼ)|.
pub fn path_norm(network: &Network) -> f64 {
    let neurons = network.weights().iter().zip(network.neurons().rows());
    let total: f64 = neurons.map(|(w, theta)| w.abs() * norm(theta)).sum();
    total / network.neuron_count() as f64
}

/// ‖f‖_F1 on the sphere: the least total variation among all γ that give the network's function.
/// It is `None` for a network with biases, where [`path_norm`] still bounds it.
///
/// Unless two directions are parallel, this is the path norm. In general, write σ(t) = |t|/2 + t/2.
/// Then the masses a at θ and b at −θ make two things:
///
/// - a kink of strength a + b, which no other direction can make;
/// - a linear part (a − b) θ, which any directions can make.
///
/// The pair costs |a| + |b|, which is the larger of |a + b| and |a − b|. So every kink must be paid for,
/// and it then carries a linear part up to its own strength for nothing. The linear part that the kinks
/// cannot carry costs its length.
///
/// ```
/// use shallow_ebm::sec3_setting::{f1_norm, path_norm};
/// use shallow_ebm::{Matrix, Network};
///
/// // σ(x₁) − σ(−x₁) − σ(x₁) is only −σ(−x₁).
/// let directions = Matrix::from_rows(2, [[1.0, 0.0], [-1.0, 0.0], [1.0, 0.0]]);
/// let network = Network::new(vec![3.0, -3.0, -3.0], directions)?;
/// assert_eq!((path_norm(&network), f1_norm(&network)), (3.0, Some(1.0)));
/// # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
/// ```
pub fn f1_norm(network: &Network) -> Option<f64> {
    if network.biases().any(|bias| bias != 0.0) {
        return None;
    }
    let lines = lines_of(network);
    // What is left of the linear part when every kink carries all it can in the direction `along`.
    let left_over = |along: &[f64]| {
        let mut rest = vec![0.0; network.dimension()];
        for line in &lines {
            let carried = line.kink.copysign(dot(along, &line.direction));
            add_scaled(&mut rest, line.slope - carried, &line.direction);
        }
        rest
    };
    let kinks: f64 = lines.iter().map(|line| line.kink.abs()).sum();
    Some(kinks + distance_to_polytope(network.dimension(), left_over))
}

/// The neurons along one line ±θ, as (kink·|θ·x| + slope·θ·x)/2.
struct Line {
    direction: Vec<f64>,
    kink: f64,
    slope: f64,
}

fn lines_of(network: &Network) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for (weight, theta, _) in network.terms() {
        let mass = weight * norm(theta) / network.neuron_count() as f64;
        let mut direction = theta.to_vec();
        normalize(&mut direction);
        let side_of = |line: &Line| dot(&line.direction, &direction).signum();
        let is_along = |line: &&mut Line| {
            let (side, mut pairs) = (side_of(line), line.direction.iter().zip(&direction));
            pairs.all(|(a, b)| (side * a - b).abs() <= SAME_LINE)
        };
        match lines.iter_mut().find(is_along) {
            Some(line) => {
                line.kink += mass;
                line.slope += side_of(line) * mass;
            }
            None => lines.push(Line {
                direction,
                kink: mass,
                slope: mass,
            }),
        }
    }
    lines
}

/// The distance from the origin to a polytope, by Wolfe's algorithm. `lowest(v)` is the vertex
/// whose inner product with v is least.
fn distance_to_polytope(dimension: usize, lowest: impl Fn(&[f64]) -> Vec<f64>) -> f64 {
    let mut nearest = lowest(&vec![1.0; dimension]);
    let (mut vertices, mut shares) = (vec![nearest.clone()], vec![1.0]);
    while vertices.len() <= dimension {
        let vertex = lowest(&nearest);
        if dot(&nearest, &vertex) >= (1.0 - 1e-13) * dot(&nearest, &nearest) {
            break;
        }
        vertices.push(vertex);
        shares.push(0.0);
        // Head for the nearest point of the vertices' affine hull, and drop those in the way.
        loop {
            let Some(target) = nearest_in_affine_hull(&vertices) else {
                return norm(&nearest);
            };
            let blocking = (0..shares.len()).filter(|&i| target[i] < 0.0);
            let reaches = blocking.map(|i| (i, shares[i] / (shares[i] - target[i])));
            let Some((first, reach)) = reaches.min_by(|a, b| a.1.total_cmp(&b.1)) else {
                shares = target;
                break;
            };
            for (share, goal) in shares.iter_mut().zip(target) {
                *share += reach * (goal - *share);
            }
            shares.remove(first);
            vertices.remove(first);
        }
        let next = Matrix::from_rows(dimension, &vertices).weighted_sum(&shares);
        // Only rounding can keep a round from gaining.
        if norm(&next).total_cmp(&norm(&nearest)).is_ge() {
            break;
        }
        nearest = next;
    }
    norm(&nearest)
}

/// The shares, summing to 1, of the shortest affine combination of the vertices. `None` if one
/// vertex lies in the hull of the others, as far as rounding can tell.
fn nearest_in_affine_hull(vertices: &[Vec<f64>]) -> Option<Vec<f64>> {
    let (origin, others) = (&vertices[0], &vertices[1..]);
    let count = others.len();
    if count == 0 {
        return Some(vec![1.0]);
    }
    let edges = Matrix::from_fn(count, origin.len(), |i, j| origin[j] - others[i][j]);
    let gram = Matrix::from_fn(count, count, |i, j| dot(edges.row(i), edges.row(j)));
    let shares = Cholesky::new(&gram, |entry| entry)?.solve(&edges.dots(origin));
    Some([vec![1.0 - shares.iter().sum::<f64>()], shares].concat())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::Stream;

    /// The oracle is coordinate descent on |centre + Σ tⱼ edgeⱼ|², over |tⱼ| ≤ 1.
    #[test]
    fn wolfes_algorithm_finds_the_distance_to_a_zonotope() {
        let stream = &mut Stream::new(1);
        for case in 0..200 {
            let (dimension, count) = (2 + case % 5, 1 + case % 11);
            let mut normals =
                |size: f64| Vec::from_iter((0..dimension).map(|_| size * stream.normal()));
            let (centre, edges) = (
                normals(3.0),
                Vec::from_iter((0..count).map(|_| normals(1.0))),
            );
            let found = distance_to_polytope(dimension, |along| {
                let mut vertex = centre.clone();
                edges
                    .iter()
                    .for_each(|edge| add_scaled(&mut vertex, -dot(along, edge).signum(), edge));
                vertex
            });
            let (mut nearest, mut shares) = (centre.clone(), vec![0.0; count]);
            for j in (0..count).cycle().take(20_000) {
                let best = (shares[j] - dot(&nearest, &edges[j]) / dot(&edges[j], &edges[j]))
                    .clamp(-1.0, 1.0);
                add_scaled(
                    &mut nearest,
                    best - std::mem::replace(&mut shares[j], best),
                    &edges[j],
                );
            }
            crate::tests::near(found, norm(&nearest), 1e-4);
        }
    }
}
