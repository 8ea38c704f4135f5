//! The sums of [`packed`](super::packed) over every corner z = (s, 1) of a cube, in `f32`.
//!
//! Split the spins into eight low ones and the rest. A neuron's input is then a(low) + b(high), from two
//! short tables: one addition in place of D products. And Σ c(z) 1\[u·z > 0\] z needs only the sums of the
//! rows and of the columns of that grid. Corner k has sᵢ = −1 where bit i of k is set.

// As in `tile`: counted loops unroll into registers, and closures would lose the instruction set.
#![allow(clippy::needless_range_loop)]

use std::iter::zip;

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use pulp::{Simd, WithSimd};

use super::Matrix;
use super::instructions::chosen;
use super::lanes::{Aligned, Real};

/// The low spins. A cube needs at least so many.
pub(crate) const LOW: usize = 8;
const ROW: usize = 1 << LOW;
/// So many neurons have tables that fit in the first-level cache.
const GROUP: usize = 16;

/// Fills a table with `start` + Σᵢ uᵢsᵢ, for each row of spins.
#[inline(always)]
fn tabulate(table: &mut [f32], start: f64, u: &[f64]) {
    table[0] = (start + u.iter().sum::<f64>()) as f32;
    for i in 0..u.len() {
        let (up, down) = table.split_at_mut(1 << i);
        for k in 0..up.len() {
            down[k] = up[k] - 2.0 * u[i] as f32;
        }
    }
}

/// The reverse: writes Σ t(s) sᵢ for each spin, and returns Σ t(s). It uses up the table t.
#[inline(always)]
fn fold(table: &mut [f32], sums: &mut [f64]) -> f64 {
    for i in (0..sums.len()).rev() {
        let (up, down) = table.split_at_mut(1 << i);
        for k in 0..up.len() {
            sums[i] += f64::from(up[k] - down[k]);
            up[k] += down[k];
        }
    }
    table[0].into()
}

/// Σⱼ wⱼ σ(uⱼ·z) at each corner.
pub(crate) fn energies(neurons: &Matrix, weights: &[f64]) -> Vec<f32> {
    chosen().dispatch(Forward(neurons, weights)).to_vec()
}

/// Σ c(z) 1\[uⱼ·z > 0\] z in row j, given c at each corner.
pub(crate) fn gradients(neurons: &Matrix, c: &[f64]) -> Matrix {
    let mut column = Aligned::zeros(c.len());
    zip(&mut *column, c).for_each(|(short, &c)| *short = c as f32);
    chosen().dispatch(Backward(neurons, &column))
}

struct Forward<'a>(&'a Matrix, &'a [f64]);

impl WithSimd for Forward<'_> {
    type Output = Aligned<f32>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Aligned<f32> {
        let (Self(neurons, weights), zero) = (self, S::f32s::zeroed());
        let (spins, vectors) = (neurons.width() - 1, ROW / S::F32_LANES);
        let (rows, mut energies) = (1 << (spins - LOW), Aligned::<f32>::zeros(1 << spins));
        let (mut lows, mut highs) = (Aligned::zeros(GROUP * ROW), vec![0.0; GROUP * rows]);
        for (group, weights) in weights.chunks(GROUP).enumerate() {
            for j in 0..weights.len() {
                let u = neurons.row(group * GROUP + j);
                tabulate(&mut lows[j * ROW..], u[spins], &u[..LOW]);
                tabulate(&mut highs[j * rows..], 0.0, &u[LOW..spins]);
            }
            let strips: &mut [[S::f32s; 8]] = cast_slice_mut(&mut energies);
            let (lows, in_row): (&[[S::f32s; 8]], _) = (cast_slice(&lows), vectors / 8);
            for (index, strip) in strips.iter_mut().enumerate() {
                let mut sums = *strip;
                for j in 0..weights.len() {
                    let a = &lows[j * in_row + index % in_row];
                    let w = f32::constant(simd, weights[j]);
                    let b = simd.splat_f32s(highs[j * rows + index / in_row]);
                    for k in 0..8 {
                        let ramp = <f32 as Real>::max(simd, simd.add_f32s(a[k], b), zero);
                        sums[k] = simd.mul_add_e_f32s(ramp, w, sums[k]);
                    }
                }
                *strip = sums;
            }
        }
        energies
    }
}

struct Backward<'a>(&'a Matrix, &'a [f32]);

impl WithSimd for Backward<'_> {
    type Output = Matrix;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Matrix {
        let (Self(neurons, c), vectors) = (self, ROW / S::F32_LANES);
        let spins = neurons.width() - 1;
        let mut gradients = Matrix::zeros(neurons.len(), neurons.width());
        let (mut lows, mut columns) = (Aligned::zeros(ROW), Aligned::<f32>::zeros(ROW));
        // It holds b, and each entry gives way to its row's sum.
        let mut highs = vec![0.0; c.len() / ROW];
        for (u, gradient) in neurons.rows().zip(gradients.rows_mut()) {
            tabulate(&mut lows, u[spins], &u[..LOW]);
            tabulate(&mut highs, 0.0, &u[LOW..spins]);
            columns.fill(0.0);
            let a = &cast_slice::<_, S::f32s>(&lows)[..vectors];
            let sums = &mut cast_slice_mut::<_, S::f32s>(&mut columns)[..vectors];
            let rows = cast_slice::<_, S::f32s>(c).chunks_exact(vectors);
            for (c, high) in rows.zip(&mut highs) {
                let (b, mut row) = (simd.splat_f32s(*high), [S::f32s::zeroed(); 2]);
                for pair in 0..vectors / 2 {
                    for k in 0..2 {
                        let v = 2 * pair + k;
                        let active = f32::where_positive(simd, simd.add_f32s(a[v], b), c[v]);
                        sums[v] = simd.add_f32s(sums[v], active);
                        row[k] = simd.add_f32s(row[k], active);
                    }
                }
                *high = simd.reduce_sum_f32s(simd.add_f32s(row[0], row[1]));
            }
            fold(&mut columns, &mut gradient[..LOW]);
            gradient[spins] = fold(&mut highs, &mut gradient[LOW..spins]);
        }
        gradients
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::{Stream, add_scaled, dot};

    #[test]
    fn both_sums_are_those_of_plain_loops() {
        for spins in [LOW, 9, 12] {
            let mut stream = Stream::new(1);
            let mut normals = |count| Vec::from_iter((0..count).map(|_| stream.normal()));
            let (neurons, weights) = (
                Matrix::new(spins + 1, normals(19 * (spins + 1))),
                normals(19),
            );
            let c = normals(1 << spins);
            let (found, mut expected) =
                (energies(&neurons, &weights), Matrix::zeros(19, spins + 1));
            for corner in 0..1 << spins {
                let z = Vec::from_iter((0..=spins).map(|i| [1.0, -1.0][corner >> i & 1]));
                let ramps = Vec::from_iter(neurons.rows().map(|u| dot(u, &z).max(0.0)));
                assert!((dot(&ramps, &weights) - f64::from(found[corner])).abs() < 1e-4);
                for (row, ramp) in expected.rows_mut().zip(ramps) {
                    add_scaled(row, c[corner] * f64::from(ramp > 0.0), &z);
                }
            }
            add_scaled(
                expected.values_mut(),
                -1.0,
                gradients(&neurons, &c).values(),
            );
            assert!(
                expected.values().iter().all(|gap| gap.abs() < 1e-3),
                "{expected:?}"
            );
        }
    }
}
