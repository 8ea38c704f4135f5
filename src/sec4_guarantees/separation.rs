//! F1 and F2 are separated in KL: the question that §7 leaves open, for a target of one neuron.
//!
//! Let ν have the energy w·σ(θ·x), with w > 0. The F1 ball of radius w holds it, so its least KL
//! is 0. This module is about the F2 ball of radius R:
//!
//! > L(R) = min KL(ν ‖ ν_f) over ‖f‖_F2 ≤ R.
//!
//! §7 names the obstacle. An energy may be far from the target's in L² and yet close in KL, by
//! erring only where there is little mass. Duality goes round it.
//!
//! ```
//! use shallow_ebm::sec4_guarantees::separation::OneNeuron;
//!
//! // In D = 50, a ball 100 times as large as F1's still leaves a twelfth of the KL.
//! let target = OneNeuron::new(50, 0.282)?;
//! let found = target.least_kl_in_f2(&[100.0])?[0];
//! assert!(0.024 < found.lower_bound && found.least_kl < 0.025);
//! # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
//! ```
//!
//! # Proved
//!
//! A language model wrote these three arguments, and nobody has refereed them. The theory check
//! `study_separation` tries each numerically. λₖ and Nₖ are those of [`harmonics`](super::harmonics).
//!
//! **1. The problem has one dimension.** The KL is convex in f, and the rotations that fix θ
//! change neither it nor the norm. So averaging f over them does no harm, and f may be taken to be
//! Σₖ hₖ λₖ P̃ₖ(θ·x), with P̃ₖ = √Nₖ Pₖ orthonormal and ‖f‖_F2 = |h|. Constants are free and λₖ = 0
//! at the odd k ≥ 3, so k runs over 1, 2, 4, 6, ….
//!
//! **2. Every law q gives a lower bound.** KL(ν ‖ ν_f) = KL(ν ‖ τ) + 𝔼_ν f + log Z, and
//! log Z ≥ −𝔼_q f − KL(q ‖ τ). By Cauchy–Schwarz, for a q that depends on θ·x alone,
//!
//! > L(R) ≥ KL(ν ‖ τ) − KL(q ‖ τ) − R·(Σₖ λₖ² δₖ²)^½, with δₖ = 𝔼_ν P̃ₖ − 𝔼_q P̃ₖ.
//!
//! This is the weak half of Theorem 9, equation (36). The degrees beyond an even K ≥ 2 need not be
//! summed. |λₖ| falls with k, so by Parseval their share of the root is at most |λ_{K+2}| times
//! the L²(τ) norm of d(ν − q)/dτ. And |Pₖ| ≤ 1, so it is also at most (Σ_{k>K} λₖ² Nₖ)^½ times the
//! L¹ norm.
//!
//! **3. No radius polynomial in D takes the KL to 0.** Take w = a√D, which keeps KL(ν ‖ τ) of order 1. For
//! each even K ≥ 2 there is an ε > 0, which depends on a and K but not on D, such that
//!
//! > L(R) ≥ ε − √2·a·(R/w)/√N_{K+2}.
//!
//! N_{K+2} grows like D^(K+2). So if R ≤ Dᵖ for some p, then L(R) stays above some ε(p) > 0 as
//! D → ∞. That ε shrinks as p grows, so a *fixed* KL may still cost only a power of D.
//!
//! *Proof.* Put z = √D·θ·x. On |z| ≤ 1, let u be what is left of σ(z) after its least-squares fit
//! under ν by a polynomial of degree K. Elsewhere let u = 0. Take dq = (1 + su) dν, with
//! s = min(a/2, 1/max|u|).
//!
//! - u is orthogonal to those polynomials, so q is a law, and δₖ = 0 up to degree K.
//! - log dν/dτ is −aσ(z) plus a constant, and 𝔼_ν uσ = 𝔼_ν u². So KL(ν ‖ τ) − KL(q ‖ τ) is
//!   sa·𝔼_ν u² − KL(q ‖ ν). That is at least s(a − s)·𝔼_ν u², since KL ≤ χ².
//! - On |z| ≤ 1 the density of z under ν lies between two positive numbers that do not depend on D,
//!   and σ is no polynomial there. So 𝔼_ν u² has a positive floor and max|u| a ceiling. This gives ε.
//! - Z ≥ ½, so |d(ν − q)/dτ| ≤ 2. And λₖ² Nₖ ≤ 𝔼_τ σ² = 1/(2D). Put both into the bound of 2. ∎
//!
//! # Computed
//!
//! [`OneNeuron::least_kl_in_f2`] brackets L(R). Newton's method finds an f of degree 192 in the
//! ball, whose KL is the upper end, and q = ν_f gives the lower end. Both are integrated on a finer
//! rule than the one that f was fitted on, in floating point and not in interval arithmetic. The ε of
//! the proof is far below these values.
//!
//! Matching the neuron up to degree K takes R² = w² Σ_{k≤K} Nₖ. So in high dimension L(R) is a
//! staircase, which steps down as R/w passes √N₁, √N₂, √N₄, ….
//!
//! # Conjectured, or not claimed
//!
//! - We conjecture that, as D → ∞, a fixed KL between two steps takes R/w of order D^(K/2), where K
//!   is the degree of the step that passes it. The study `separation` fits these exponents.
//! - All of this is about approximation. [`memorising`](super::memorising) carries it to the estimator.
//! - Nothing is claimed of networks with biases. The KSD [shows no such separation](super::ksd_blindness).
//!
//! # Related work
//!
//! We read only the abstracts of these. Yehudai and Shamir (NeurIPS 2019) show that random features
//! cannot learn one ReLU neuron, and Wu and Long (arXiv:2108.04964) that any single neuron separates
//! networks from random features in approximating functions. Domingo-Enrich and Mroueh
//! (arXiv:2106.05739) separate F1 from F2 as test functions. None of the abstracts speaks of KL.

use super::harmonics::{is_representable, legendre, multiplicity, relu_coefficients};
use super::projection::Projection;
use crate::compute::dense::Cholesky;
use crate::compute::newton::{self, Problem, Quadratic};
use crate::compute::{Matrix, add_scaled, dot, norm};
use crate::sec3_setting::{DiscreteGibbs, Network, SettingError};

/// K, the highest degree of f. At D = 6 and R/w = 10⁴ the neuron is matched up to about 100.
const DEGREE: usize = 192;
/// Nodes on each side of the kink: enough for a product of two harmonics of the highest degree.
const NODES: usize = 2 * DEGREE;
/// The radius grows by at most this factor between solutions, so that each starts near its goal.
const GROWTH: f64 = 1.5;
/// Newton's method stops at this duality gap, as a share of the KL.
const GAP: f64 = 1e-6;
/// What the lower bound gives away, for the rounding of its sums.
const ROUNDING: f64 = 1e-12;
/// A limit on each loop below, which as a rule needs under ten rounds. Reaching it only widens the bracket.
const MOST_ROUNDS: usize = 50;

/// The target with energy w·σ(θ·x) on the unit sphere of ℝᴰ, for w > 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OneNeuron {
    dimension: usize,
    weight: f64,
}

/// L(R), from both sides.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bracket {
    /// R/w.
    pub ratio: f64,
    /// The KL of the best energy found in the ball.
    pub least_kl: f64,
    /// No energy of the ball, of whatever degree, has a smaller KL.
    pub lower_bound: f64,
}

impl OneNeuron {
    /// The neuron whose weight makes KL(ν ‖ τ) = `kl_from_uniform`.
    ///
    /// # Errors
    /// Unless D is from 2 to 1000, and the KL from 0.001 to 0.6.
    pub fn new(dimension: usize, kl_from_uniform: f64) -> Result<Self, SettingError> {
        // Beyond D = 1000, Nₖ at the highest degree nears the largest float.
        SettingError::within("dimension", dimension, 2..=1000)?;
        let rule = Projection::new(dimension, 1, NODES);
        let weight = rule.strength_for(kl_from_uniform, |t| t.max(0.0))?;
        Ok(Self { dimension, weight })
    }

    /// The energy, with θ along the first axis.
    pub fn network(&self) -> Network {
        let direction = Matrix::from_fn(1, self.dimension, |_, i| f64::from(i == 0));
        Network::new(vec![self.weight], direction).expect("the weight is finite")
    }

    /// w, which is also the F1 norm of the energy.
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// L(R) at each R/w of `ratios`. Rising ratios are the quickest, since each starts from the last.
    ///
    /// Up to R/w = 10⁴ the two ends agree within 2% wherever the KL is above 10⁻⁴. Where the degrees
    /// left out begin to matter they part, and remain bounds.
    ///
    /// # Errors
    /// If a ratio is not from 10⁻⁶ to 10⁶.
    pub fn least_kl_in_f2(&self, ratios: &[f64]) -> Result<Vec<Bracket>, SettingError> {
        for &ratio in ratios {
            SettingError::within("ratios", ratio, 1e-6..=1e6)?;
        }
        let (fitting, judging) = (Reduced::new(self, NODES), Reduced::new(self, 3 * NODES));
        let (mut h, mut reached) = (vec![0.0; fitting.features.width()], 1.0);
        let bracket = |&ratio: &f64| {
            let radius = ratio * self.weight;
            while reached * GROWTH < ratio {
                reached *= GROWTH;
                fitting.minimise(&mut h, reached * self.weight);
            }
            reached = ratio;
            fitting.minimise(&mut h, radius);
            Bracket {
                ratio,
                least_kl: judging.target.kl(&judging.model(&h)),
                lower_bound: judging.lower_bound(&h, radius),
            }
        };
        Ok(ratios.iter().map(bracket).collect())
    }
}

/// The problem of step 1, in the coefficients h, with its integrals on one rule.
struct Reduced {
    rule: Projection,
    target: DiscreteGibbs,
    /// λₖ P̃ₖ(t), a row for each node. Neither factor alone has a safe size, but the product is below 1.
    features: Matrix,
    /// |λ_{K+2}|.
    next_coefficient: f64,
    /// (Σ_{k>K} λₖ² Nₖ)^½.
    remainder: f64,
}

impl Reduced {
    fn new(target: &OneNeuron, nodes: usize) -> Self {
        let dimension = target.dimension;
        let rule = Projection::new(dimension, 1, nodes);
        let lambdas: Vec<f64> = relu_coefficients(dimension).take(DEGREE + 3).collect();
        let scale = |k: usize| lambdas[k] * multiplicity(dimension, k).sqrt();
        let scales = Vec::from_iter((0..=DEGREE).map(scale));
        let degrees: Vec<usize> = (1..=DEGREE).filter(|&k| is_representable(k)).collect();
        let polynomials = |&t: &f64| legendre(dimension, t).take(DEGREE + 1).collect();
        let values: Vec<Vec<f64>> = rule.heights.iter().map(polynomials).collect();
        // Over all degrees, Σ λₖ² Nₖ = 𝔼_τ σ² = 1/(2D).
        let beyond = 0.5 / dimension as f64 - dot(&scales, &scales);
        Self {
            features: Matrix::from_fn(values.len(), degrees.len(), |i, j| {
                scales[degrees[j]] * values[i][degrees[j]]
            }),
            next_coefficient: lambdas[DEGREE + 2].abs(),
            remainder: beyond.abs().sqrt(),
            target: rule.gibbs(rule.heights.iter().map(|t| target.weight * t.max(0.0))),
            rule,
        }
    }

    fn model(&self, h: &[f64]) -> DiscreteGibbs {
        self.rule.gibbs(self.features.dots(h).into_iter())
    }

    /// The masses of ν − q.
    fn excess(&self, q: &DiscreteGibbs) -> Vec<f64> {
        let mut excess = self.target.probabilities();
        add_scaled(&mut excess, -1.0, &q.probabilities());
        excess
    }

    /// λₖδₖ for each degree. For q = ν_f it is the gradient of the KL in h.
    fn gradient(&self, q: &DiscreteGibbs) -> Vec<f64> {
        self.features.weighted_sum(&self.excess(q))
    }

    fn minimise(&self, h: &mut Vec<f64>, radius: f64) {
        shrink_into_ball(h, radius);
        newton::minimise(&mut InBall(self, radius), h, MOST_ROUNDS);
    }

    /// The bound of step 2 for q = ν_f.
    fn lower_bound(&self, h: &[f64], radius: f64) -> f64 {
        let (q, uniform) = (self.model(h), self.rule.uniform());
        let distance = norm(&self.gradient(&q)).hypot(self.tail(&self.excess(&q)));
        let bound = self.target.kl(&uniform) - q.kl(&uniform) - radius * distance - ROUNDING;
        // No KL is negative. `max` would hide a NaN.
        if bound < 0.0 { 0.0 } else { bound }
    }

    /// A bound on (Σ_{k>K} λₖ² δₖ²)^½, from the masses of ν − q.
    fn tail(&self, excess: &[f64]) -> f64 {
        // In high dimension q may have a spike near a pole, of no mass but of an enormous density.
        // That part of ν − q is bounded through its L¹ norm, and the rest through its L² norm.
        let (mut squared_l2, mut l1) = (0.0, 0.0);
        for (mass, log_tau) in excess.iter().zip(&self.rule.log_masses) {
            let density = (mass.abs().ln() - log_tau).exp();
            if density * self.next_coefficient < 1.0 {
                squared_l2 += density * mass.abs();
            } else {
                l1 += mass.abs();
            }
        }
        self.next_coefficient * squared_l2.sqrt() + self.remainder * l1
    }
}

/// The reduced problem within the ball of this radius.
struct InBall<'a>(&'a Reduced, f64);

impl Problem for InBall<'_> {
    type Point = Vec<f64>;

    fn value(&self, h: &Vec<f64>) -> f64 {
        self.0.target.kl(&self.0.model(h))
    }

    /// The Hessian is the covariance of the features under the model.
    fn derivatives(&mut self, h: &Vec<f64>) -> (Vec<f64>, Matrix) {
        let q = self.0.model(h);
        let hessian = self.0.features.covariance(&q.probabilities());
        (self.0.gradient(&q), hessian)
    }

    fn moved(&mut self, h: &Vec<f64>, length: f64, step: &[f64]) -> Vec<f64> {
        h.iter().zip(step).map(|(h, s)| h + length * s).collect()
    }

    /// The duality gap is how far the tangent plane of the KL falls within the ball.
    fn is_solved(&self, h: &Vec<f64>, decrement: f64) -> bool {
        let gradient = self.0.gradient(&self.0.model(h));
        let gap = dot(&gradient, h) + self.1 * norm(&gradient);
        gap <= GAP * self.value(h) || decrement < f64::EPSILON
    }

    /// Heads for the least of ½xᵀHx − b·x in the ball, with b = Hh − g. That is x = (H + μI)⁻¹b for
    /// some μ ≥ 0. 1/|x| is nearly linear in μ, so tangents find μ quickly (Moré and Sorensen).
    fn step(&self, h: &Vec<f64>, model: &Quadratic) -> Option<(Vec<f64>, f64)> {
        let (radius, mut b) = (self.1, model.hessian.dots(h));
        add_scaled(&mut b, -1.0, &model.gradient);
        let (mut x, mut shift) = (h.clone(), norm(&b) / radius);
        for _ in 0..MOST_ROUNDS {
            // A shift that is lost in rounding leaves the last x as the best to be had.
            let Some(shifted) = Cholesky::new(&model.hessian, |entry| entry + shift) else {
                break;
            };
            x = shifted.solve(&b);
            let excess = norm(&x) / radius - 1.0;
            if excess.abs() < 1e-10 {
                break;
            }
            let curvature = dot(&x, &shifted.solve(&x));
            shift = (shift + excess * dot(&x, &x) / curvature).max(shift / 100.0);
        }
        shrink_into_ball(&mut x, radius);
        add_scaled(&mut x, -1.0, h);
        // Rounding can point the step uphill. It must then gain all the same, and is the last.
        let (step, decrement) = model.with_decrement(x);
        Some((step, decrement.max(0.0)))
    }
}

fn shrink_into_ball(x: &mut [f64], radius: f64) {
    let factor = (radius / norm(x)).min(1.0);
    x.iter_mut().for_each(|x| *x *= factor);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::near;

    /// The oracle is a Fourier series. On the circle P̃ₖ = √2 cos kφ, and |λₖ| = 1/(π(k² − 1)) at even k.
    #[test]
    fn the_tail_of_a_wave_and_a_spike_needs_both_norms_and_is_at_most_their_sum() {
        use std::f64::consts::{PI, SQRT_2};
        let reduced = Reduced::new(&OneNeuron::new(2, 0.3).unwrap(), 3 * NODES);
        let (heights, first) = (&reduced.rule.heights, (DEGREE + 2) as f64);
        let pole = (0..heights.len()).max_by(|&a, &b| heights[a].total_cmp(&heights[b]));
        // The density `wave`·P̃ of the first degree left out, and the mass `spike` at the pole.
        let bound = |wave: f64, spike: f64| {
            let nodes = heights.iter().zip(&reduced.rule.log_masses);
            let mass =
                |(t, tau): (&f64, &f64)| wave * SQRT_2 * (first * t.acos()).cos() * tau.exp();
            let mut excess = Vec::from_iter(nodes.map(mass));
            excess[pole.unwrap()] += spike;
            reduced.tail(&excess)
        };
        let exact = |wave: f64, spike: f64| {
            let degrees = (0..100_000).map(|step| first + 2.0 * f64::from(step));
            let delta = |k| SQRT_2 * spike + wave * f64::from(k == first);
            let terms = degrees.map(|k| (delta(k) / (PI * (k * k - 1.0))).powi(2));
            terms.sum::<f64>().sqrt()
        };
        // Each norm is sharp on its own part. The two parts are of one size, so a wrong sign would cancel them.
        let (wave, spike) = (exact(4.0, 0.0), exact(0.0, 0.5));
        near(bound(4.0, 0.0) / wave, 1.0, 1e-4);
        near(bound(0.0, 0.5) / spike, 1.0, 1e-4);
        near(bound(4.0, 0.5) / (wave + spike), 1.0, 1e-4);
        assert!(wave.max(spike) < exact(4.0, 0.5) && exact(4.0, 0.5) < bound(4.0, 0.5));
    }

    #[test]
    fn a_step_ends_on_the_sphere_where_the_quadratic_falls_straight_outwards() {
        let reduced = Reduced::new(&OneNeuron::new(3, 0.3).unwrap(), 4);
        let (hessian, gradient) = (
            Matrix::new(2, vec![2.0, 0.5, 0.5, 1e-3 + 0.125]),
            vec![-3.0, 1.0],
        );
        let model = Quadratic {
            gradient,
            hessian,
            damping: 0.0,
        };
        let (step, decrement) = InBall(&reduced, 5.0).step(&vec![1.0, 0.5], &model).unwrap();
        let (x, mut slope) = ([1.0 + step[0], 0.5 + step[1]], model.hessian.dots(&step));
        add_scaled(&mut slope, 1.0, &model.gradient);
        near(norm(&x), 5.0, 1e-12);
        near(dot(&x, &slope), -5.0 * norm(&slope), 1e-12);
        near(decrement, 3.0 * step[0] - step[1], 1e-12);
    }
}
