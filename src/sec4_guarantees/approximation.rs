//! Approximating a Lipschitz function from a ball of F2 (Lemmas 3 and 7).
//!
//! Fine detail is what costs norm, so a ball of limited radius holds a blurred copy of the function.
//! Both lemmas make the blur precise in one way. Damp the [harmonic](super::harmonics)
//! of degree k by rᵏ, which is to read the function's harmonic extension on the smaller sphere of
//! radius r. As r → 1, an η-Lipschitz function is met to within about η (1 − r) log(1/(1 − r)), at
//! an F2 norm of at most about η (1 − r)^(−(d+1)/2). Eliminating r gives the error at norm δ:
//!
//! > C(d) η (δ/η)^(−2/(d+1)) log(δ/η).  (25)
//!
//! The exponent has the dimension in it. The [corollaries](super::rates) escape that by applying the
//! lemmas to the k directions that the target sees.
//!
//! Lemma 7 adds that the gradients converge as fast, if the gradient is Lipschitz too. Lemma 3
//! is about a function on a ball, which [`lift_to_sphere`] first carries to the sphere.
//!
//! ```
//! use shallow_ebm::sec4_guarantees::{Expansion, approximate_in_f2, lift_to_sphere};
//!
//! // Lemma 3 for f(x) = |x| on the unit disc. Being radial, f lifts to a zonal function on 𝕊².
//! let lifted = lift_to_sphere(|x| x[0].hypot(x[1]), 1.0);
//! let g = Expansion::zonal(3, 400, |t| lifted(&[(1.0 - t * t).sqrt(), 0.0, t]));
//! let error_at_the_tip = |norm| {
//!     let h = approximate_in_f2(&g, norm).expect("room for the mean").function;
//!     h.homogeneous_value(&[0.0, 0.0, 1.0]).abs()
//! };
//! assert!(error_at_the_tip(40.0) < error_at_the_tip(10.0) / 2.0);
//! ```

use super::{Expansion, harmonics::is_representable, projection::bisect};
use crate::compute::norm;

/// The approximant of Lemmas 3 and 7.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Approximant {
    /// ĝ = Σₖ rᵏ gₖ, over the degrees that F2 holds.
    pub function: Expansion,
    /// r, between 0 and 1.
    pub damping: f64,
}

/// The least damped ĝ with ‖ĝ‖_F2 ≤ `delta`, or `None` if the mean of g alone costs more.
///
/// The odd harmonics of g beyond degree 1 are lost, which is why Lemma 7 asks for an even g.
/// Expand g to a degree well above 1/(1 − r), or the truncation will do the smoothing.
pub fn approximate_in_f2(g: &Expansion, delta: f64) -> Option<Approximant> {
    let costs = g.density().spectrum();
    let fits = |r: f64| costs.iter().rfold(0.0, |sum, c| c + r * r * sum).sqrt() <= delta;
    fits(0.0).then_some(())?;
    // r stays below 1, even if g fits as it is.
    let damping = bisect(1.0, |r| r < 1.0 && fits(r));
    let function = g.filtered(|k| f64::from(is_representable(k)) * damping.powi(k as i32));
    Some(Approximant { function, damping })
}

/// Carries f, on the ball of radius R in ℝᵈ, to an even function g on 𝕊ᵈ with
/// f(x) = |y| g(y/|y|) at y = (x, R).
///
/// That rule fixes g on two polar caps. Between them g takes f from the rim of the ball and fades
/// to 0 at the equator, so it is Lipschitz if f is. Approximate g, and
/// [`Expansion::homogeneous_value`] at (x, R) is the h of Lemma 3.
pub fn lift_to_sphere(f: impl Fn(&[f64]) -> f64, radius: f64) -> impl Fn(&[f64]) -> f64 {
    move |point| {
        let (across, height) = (&point[..point.len() - 1], point[point.len() - 1]);
        let reach = height.abs().max(norm(across));
        let stretch = radius * height.signum() / reach;
        let x: Vec<f64> = across.iter().map(|z| stretch * z).collect();
        height.abs() / radius * f(&x)
    }
}
