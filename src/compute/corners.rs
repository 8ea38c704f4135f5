//! The sums of [`packed`](super::packed) over every corner z = (s, 1) of a cube, in `f32`.
//!
//! Split the spins into two halves. A neuron's input is then a(low half) + b(high half), from two short
//! tables: one addition in place of D products. And Σ c(z) 1\[u·z > 0\] z needs only the sum over each half
//! with the other held fixed. Corner k has sᵢ = −1 where bit i of k is set.

// Counted loops over arrays become vector instructions.
#![allow(clippy::needless_range_loop)]

use super::Matrix;
use super::instructions::chosen;

/// The corners that are summed side by side.
const LANES: usize = 64;
/// With fewer spins, a half would not fill the lanes.
pub(crate) const LEAST_SPINS: usize = 12;

/// For each neuron, its input's part from the low spins and from the high ones, with the bias in the first.
fn halves(neurons: &Matrix) -> Vec<[Vec<f32>; 2]> {
    let table = |start: f64, weights: &[f64]| {
        let mut sums = vec![start + weights.iter().sum::<f64>()];
        for weight in weights {
            sums.extend(Vec::from_iter(sums.iter().map(|sum| sum - 2.0 * weight)));
        }
        sums.into_iter().map(|sum| sum as f32).collect()
    };
    let (spins, low) = (neurons.width() - 1, neurons.width() / 2);
    Vec::from_iter(
        neurons
            .rows()
            .map(|u| [table(u[spins], &u[..low]), table(0.0, &u[low..spins])]),
    )
}

/// Σⱼ wⱼ σ(uⱼ·z) at each corner.
pub(crate) fn energies(neurons: &Matrix, weights: &[f64]) -> Vec<f32> {
    let (tables, lows) = (halves(neurons), 1 << (neurons.width() / 2));
    let mut energies = vec![0.0; 1 << (neurons.width() - 1)];
    chosen().dispatch(
        #[inline(always)]
        || {
            for (index, out) in energies.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                let (mut sums, low, high) = (
                    [0f32; LANES],
                    index % (lows / LANES),
                    index / (lows / LANES),
                );
                for ([a, b], &weight) in tables.iter().zip(weights) {
                    let (a, b, weight) = (&a.as_chunks::<LANES>().0[low], b[high], weight as f32);
                    for k in 0..LANES {
                        let input = a[k] + b;
                        sums[k] += weight * if input > 0.0 { input } else { 0.0 };
                    }
                }
                *out = sums;
            }
        },
    );
    energies
}

/// Σ c(z) 1\[uⱼ·z > 0\] z in row j, given c at each corner.
pub(crate) fn gradients(neurons: &Matrix, c: &[f32]) -> Matrix {
    let (tables, low, spins) = (halves(neurons), neurons.width() / 2, neurons.width() - 1);
    let mut gradients = Matrix::zeros(neurons.len(), neurons.width());
    for (half, own, strides) in [(0, 0..low, [1, 1 << low]), (1, low..spins, [1 << low, 1])] {
        // For each neuron and each value of this half, the sum over the other.
        let mut totals = vec![Vec::with_capacity(1 << own.len()); tables.len()];
        for first in (0..1 << own.len()).step_by(LANES) {
            let strip =
                |other| std::array::from_fn(|k| c[(first + k) * strides[0] + other * strides[1]]);
            let strips: Vec<[f32; LANES]> = (0..c.len() >> own.len()).map(strip).collect();
            for (table, total) in tables.iter().zip(&mut totals) {
                let a = table[half].as_chunks::<LANES>().0[first / LANES];
                let sums = chosen().dispatch(
                    #[inline(always)]
                    || {
                        let mut sums = [0f32; LANES];
                        for (&strip, b) in strips.iter().zip(&table[1 - half]) {
                            for k in 0..LANES {
                                sums[k] += if a[k] > -b { strip[k] } else { 0.0 };
                            }
                        }
                        sums
                    },
                );
                total.extend(sums.map(f64::from));
            }
        }
        for (row, mut total) in gradients.rows_mut().zip(totals) {
            for spin in own.clone().rev() {
                let down = total.split_off(total.len() / 2);
                row[spin] = total.iter().zip(&down).map(|(up, down)| up - down).sum();
                super::add_scaled(&mut total, 1.0, &down);
            }
            row[spins] = total[0];
        }
    }
    gradients
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::{Stream, add_scaled, dot};

    #[test]
    fn both_sums_are_those_of_plain_loops() {
        for spins in [LEAST_SPINS, 13, 15] {
            let mut stream = Stream::new(1);
            let mut normals = |count| Vec::from_iter((0..count).map(|_| stream.normal()));
            let (neurons, weights) = (Matrix::new(spins + 1, normals(3 * (spins + 1))), normals(3));
            let c = Vec::from_iter(normals(1 << spins).iter().map(|&c| c as f32));
            let (found, mut expected) = (energies(&neurons, &weights), Matrix::zeros(3, spins + 1));
            for corner in 0..1 << spins {
                let z = Vec::from_iter((0..=spins).map(|i| [1.0, -1.0][corner >> i & 1]));
                let ramps = Vec::from_iter(neurons.rows().map(|u| dot(u, &z).max(0.0)));
                assert!((dot(&ramps, &weights) - f64::from(found[corner])).abs() < 1e-5);
                for (row, ramp) in expected.rows_mut().zip(ramps) {
                    add_scaled(row, f64::from(c[corner]) * f64::from(ramp > 0.0), &z);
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
