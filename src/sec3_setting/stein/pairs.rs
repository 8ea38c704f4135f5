//! Sums of the Stein kernel over pairs of points, at several bandwidths in one pass.
//!
//! The kernel is the closed form of [`Rbf`](crate::sec3_setting::Rbf), written in δ = x − x′ and
//! q = |δ|²/2 = 1 − t, since 1 − x·x′ loses every digit between close points. With γ = 1/σ²,
//!
//! u = e^(−γq) (a·a′ + γ(t((a − a′)·δ + 2d + t) − d − 1) − γ² tq(1 + t)).
//!
//! [`Rbf::ksd`](super::Rbf::ksd) keeps the form in t. Its sums are those of the gradient that trains
//! the paper's figures, whose results it must give to the last digit, and its bandwidths are too wide
//! for the loss of digits to matter.

use std::f64::consts::LOG2_E;
use std::ops::Range;

use pulp::{Simd, WithSimd};

use crate::compute::{Matrix, Real};

/// Each of `rows` holds a point x followed by its drift a. For every row j before the end of `later`,
/// this sums u(xᵢ, xⱼ) over the rows i > j that are in `later`. It does so at each of the `rates` γ.
pub(crate) fn stein_sums<const SCALES: usize>(
    rows: &Matrix,
    later: Range<usize>,
    rates: [f64; SCALES],
) -> Vec<[f64; SCALES]> {
    crate::compute::instructions::chosen().dispatch(Pairs { rows, later, rates })
}

struct Pairs<'a, const SCALES: usize> {
    rows: &'a Matrix,
    later: Range<usize>,
    rates: [f64; SCALES],
}

impl<const SCALES: usize> WithSimd for Pairs<'_, SCALES> {
    type Output = Vec<[f64; SCALES]>;

    /// Each lane holds one j. Closures are avoided: they would lose the vector instructions.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let (width, zero) = (self.rows.width(), simd.splat_f64s(0.0));
        let mut sums = vec![[0.0; SCALES]; self.later.end];
        // The coordinates of these rows j, and last their numbers.
        let mut earlier = vec![zero; width + 1];
        for (chunk, sums) in sums.chunks_mut(S::F64_LANES).enumerate() {
            let lanes: &mut [f64] = bytemuck::cast_slice_mut(&mut earlier);
            for lane in 0..sums.len() {
                let j = chunk * S::F64_LANES + lane;
                for (k, &value) in self.rows.row(j).iter().enumerate() {
                    lanes[k * S::F64_LANES + lane] = value;
                }
                lanes[width * S::F64_LANES + lane] = j as f64;
            }
            let mut totals = [zero; SCALES];
            for i in self.later.clone() {
                let ahead = simd.sub_f64s(simd.splat_f64s(i as f64), earlier[width]);
                let counts = f64::step(simd, ahead);
                let (q, by_power) = expand(simd, self.rows.row(i), &earlier[..width]);
                for (total, &rate) in totals.iter_mut().zip(&self.rates) {
                    let exponent = simd.mul_f64s(q, simd.splat_f64s(-rate * LOG2_E));
                    let kernel = <f64 as Real>::exp2(simd, exponent);
                    let rate = simd.splat_f64s(rate);
                    let inner = simd.mul_add_e_f64s(rate, by_power[2], by_power[1]);
                    let factor = simd.mul_add_e_f64s(rate, inner, by_power[0]);
                    *total = simd.mul_add_e_f64s(simd.mul_f64s(counts, kernel), factor, *total);
                }
            }
            let totals: &[f64] = bytemuck::cast_slice(&totals);
            for (lane, sums) in sums.iter_mut().enumerate() {
                *sums = std::array::from_fn(|scale| totals[scale * S::F64_LANES + lane]);
            }
        }
        sums
    }
}

/// q, and the coefficients of 1, γ and γ² in u/e^(−γq).
#[inline(always)]
fn expand<S: Simd>(simd: S, first: &[f64], second: &[S::f64s]) -> (S::f64s, [S::f64s; 3]) {
    let dimension = first.len() / 2;
    let ((x, a), (y, b)) = (first.split_at(dimension), second.split_at(dimension));
    let d = (dimension - 1) as f64;
    let (mut squared, mut drifts) = (simd.splat_f64s(0.0), simd.splat_f64s(0.0));
    let mut crossed = simd.splat_f64s(2.0 * d);
    for k in 0..dimension {
        let delta = simd.sub_f64s(simd.splat_f64s(x[k]), y[k]);
        let a = simd.splat_f64s(a[k]);
        squared = simd.mul_add_e_f64s(delta, delta, squared);
        crossed = simd.mul_add_e_f64s(simd.sub_f64s(a, b[k]), delta, crossed);
        drifts = simd.mul_add_e_f64s(a, b[k], drifts);
    }
    let q = simd.mul_f64s(squared, simd.splat_f64s(0.5));
    let t = simd.sub_f64s(simd.splat_f64s(1.0), q);
    let linear = simd.mul_add_e_f64s(t, simd.add_f64s(crossed, t), simd.splat_f64s(-d - 1.0));
    let quadratic = simd.mul_f64s(simd.mul_f64s(t, q), simd.sub_f64s(q, simd.splat_f64s(2.0)));
    (q, [drifts, linear, quadratic])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_a_nanoradian_apart_have_the_stein_kernel_of_a_line() {
        // With no score, u = γ(1 − γδ²) e^(−γδ²/2) on a line. Here x·x′ rounds to 1.
        let (delta, rate) = (1e-9, 4e18);
        let rows = Matrix::from_rows(4, [[1.0, 0.0, -1.0, 0.0], [1.0, delta, -1.0, -delta]]);
        let sums = stein_sums(&rows, 0..2, [rate]);
        assert!((sums[0][0] / rate + 3.0 * (-2f64).exp()).abs() < 1e-12 && sums[1] == [0.0]);
    }
}
