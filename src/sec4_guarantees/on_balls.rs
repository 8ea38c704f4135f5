//! Bounds for the Stein estimators on a ball of F1 or F2. These are ours, and not the paper's.
//!
//! Theorems 2 and 3 bound the sampling error of one energy at a time, but the estimate has seen the
//! sample. On a ball that gap can be closed. The Stein operator is affine in the energy, so its
//! worst sampling error over the ball is that of one signed neuron. A neuron's gradient is a
//! half-space's indicator times a smooth function, and half-spaces have
//! [Rademacher complexity](super::rademacher) at most c√(D/n), for a universal c.
//!
//! So both discrepancies come within O((β√D + D)/√n) of their least value on the ball. For the
//! F1-SD that is Theorem 2, up to a universal constant. The KSD is a square, so for a target in the
//! ball it falls like 1/n, where Theorem 3 has 1/√n.
//!
//! `docs/stein-on-balls.md` has the proof. It was derived by a language model, and its steps are
//! checked numerically.
//!
//! ```
//! use shallow_ebm::sec4_guarantees::{Sampling, on_balls::sd_bound};
//!
//! // A hundred times the data leaves a tenth of the bound.
//! let few = sd_bound(Sampling::new(1000, 0.1)?, 15, 4.0, 2.0, 0.0).total();
//! let many = sd_bound(Sampling::new(100_000, 0.1)?, 15, 4.0, 2.0, 0.0).total();
//! assert!((few / many - 10.0).abs() < 1e-12);
//! # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
//! ```

use super::bounds::{Bound, Sampling};

/// The error of the estimator (3), for test functions in F1 or F2 and energies of F1 norm at most β:
///
/// SD(ν, ν̂) ≤ 4(β(2c√D + 10) + (c + 2)D)/√n + (β + d + √D)√(8 log(1/δ)/n) + inf SD(ν, ν_f).
///
/// c = `half_space_constant` is the C₂ of [`theorem_2`](super::bounds::theorem_2).
pub fn sd_bound(
    sampling: Sampling,
    dimension: usize,
    beta: f64,
    half_space_constant: f64,
    least_discrepancy: f64,
) -> Bound {
    let Sampling { n, delta } = sampling;
    let (ambient, c) = (dimension as f64, half_space_constant);
    let complexity = beta * (2.0 * c * ambient.sqrt() + 10.0) + (c + 2.0) * ambient;
    let size = beta + (ambient - 1.0) + ambient.sqrt();
    Bound {
        complexity: 4.0 * complexity / n.sqrt(),
        deviation: size * (-8.0 * delta.ln() / n).sqrt(),
        approximation: least_discrepancy,
    }
}

/// The **root** of the error of the estimator (5) or (6), for the RBF kernel with σ² = `variance`
/// and energies of F1 norm at most β. With b = √(d² + d/σ²) and c as in [`sd_bound`],
///
/// √KSD(ν, ν̂) ≤ 4(2β(c√D + √d) + b)/√n + (β + b)(1 + √(8 log(1/δ)))/√n + inf √KSD(ν, ν_f).
pub fn root_ksd_bound(
    sampling: Sampling,
    dimension: usize,
    beta: f64,
    half_space_constant: f64,
    variance: f64,
    least_root: f64,
) -> Bound {
    let Sampling { n, delta } = sampling;
    let (ambient, d) = (dimension as f64, dimension as f64 - 1.0);
    let score_free = (d * d + d / variance).sqrt();
    let complexity = 2.0 * beta * (half_space_constant * ambient.sqrt() + d.sqrt()) + score_free;
    Bound {
        complexity: 4.0 * complexity / n.sqrt(),
        deviation: (beta + score_free) * (1.0 + (-8.0 * delta.ln()).sqrt()) / n.sqrt(),
        approximation: least_root,
    }
}
