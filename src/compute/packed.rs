//! A narrow ReLU layer over many fixed points: its value and its gradient in one pass, in `f32`.
//!
//! A solver evaluates a few dozen neurons on the same points a thousand times. The general kernel
//! would round and transpose the points for each sum, and would leave half of its tile empty when
//! it sums for so few neurons. Here the points are prepared once, and a pass reads each block once.
//! On 40,000 points, the general kernel took 1.3 times as long with 48 neurons in D = 8, and in D = 15 it
//! took 5 times as long with 24 neurons and 16 times with 6.
//!
//! For the energy f(x) = Σⱼ wⱼ σ(uⱼ·x) and a coefficient c(x) at each point, a pass gives
//!
//! > Gⱼ = Σₓ c(x) 1\[uⱼ·x > 0\] x.
//!
//! It keeps to one thread, and sums in one order.

// As in `tile`: counted loops unroll into registers, and closures would lose the instruction set.
#![allow(clippy::needless_range_loop)]

use std::f64::consts::LOG2_E;

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use pulp::{Arch, Simd, WithSimd};

use super::Matrix;
use super::instructions::chosen;
use super::lanes::{Aligned, Real};

/// Points in a block: whole strips of the widest vectors, and few enough for the first-level cache.
const BLOCK: usize = 192;
/// Both loops keep `SIDE`² sums in registers.
const SIDE: usize = 3;

type Strip<S> = [<S as Simd>::f32s; SIDE];

/// Points in blocks, each block one coordinate after another. Zeros fill the last.
pub(crate) struct Packed {
    pub(super) arch: Arch,
    width: usize,
    values: Aligned<f32>,
}

/// The result of a pass.
pub(crate) struct Sums {
    pub value: f64,
    /// Gⱼ in row j.
    pub gradients: Matrix,
}

impl Packed {
    /// The rows times `scale`, each followed by `last` if there is one.
    pub fn new(points: &Matrix, scale: f64, last: Option<f64>) -> Self {
        let width = points.width() + usize::from(last.is_some());
        let mut values = Aligned::zeros(points.len().next_multiple_of(BLOCK) * width);
        for (i, x) in points.rows().enumerate() {
            let block = &mut values[i / BLOCK * BLOCK * width..];
            for (k, value) in x.iter().map(|x| scale * x).chain(last).enumerate() {
                block[k * BLOCK + i % BLOCK] = value as f32;
            }
        }
        Self {
            arch: chosen(),
            width,
            values,
        }
    }

    /// The rows at `indices`, as they were packed.
    pub fn select(&self, indices: &[usize]) -> Matrix {
        Matrix::from_fn(indices.len(), self.width, |row, k| {
            let (block, lane) = (indices[row] / BLOCK, indices[row] % BLOCK);
            f64::from(self.values[(block * self.width + k) * BLOCK + lane])
        })
    }

    /// One number for each point, followed by `padding` to the end of the last block.
    pub fn column(&self, values: impl IntoIterator<Item = f64>, padding: f32) -> Vec<f32> {
        let mut column: Vec<f32> = values.into_iter().map(|value| value as f32).collect();
        column.resize(self.values.len() / self.width, padding);
        column
    }

    /// f at each point, and 0 to the end of the last block.
    pub fn energies(&self, neurons: &Matrix, weights: &[f64]) -> Vec<f64> {
        (self.arch).dispatch(Forward(self, &grouped(neurons, weights)))
    }

    /// The value Σₓ c(x) f(x), for the [`column`](Self::column) c.
    pub fn weighted(&self, neurons: &Matrix, weights: &[f64], coefficients: &[f32]) -> Sums {
        (self.arch).dispatch(Pass(self, (neurons, weights), coefficients, None))
    }

    /// The value log Z = log Σₓ q(x) e^(−f(x)), with c = q e^(−f)/Z. It leaves log q − f in `log_masses`.
    pub fn gibbs(
        &self,
        neurons: &Matrix,
        weights: &[f64],
        log_weights: &[f32],
        log_masses: &mut [f32],
    ) -> Sums {
        let pass = Pass(self, (neurons, weights), log_weights, Some(log_masses));
        self.arch.dispatch(pass)
    }
}

/// The neurons in groups of [`SIDE`]. A group lists their first coordinates, …, their last, and their weights.
fn grouped(neurons: &Matrix, weights: &[f64]) -> Vec<[f32; SIDE]> {
    assert_eq!(neurons.len(), weights.len());
    let mut groups = vec![[0.0; SIDE]; weights.len().div_ceil(SIDE) * (neurons.width() + 1)];
    for (j, (neuron, weight)) in neurons.rows().zip(weights).enumerate() {
        for (k, &value) in neuron.iter().chain([weight]).enumerate() {
            groups[j / SIDE * (neurons.width() + 1) + k][j % SIDE] = value as f32;
        }
    }
    groups
}

/// The first half of a [`Pass`]: the points, and the [`grouped`] neurons.
struct Forward<'a>(&'a Packed, &'a [[f32; SIDE]]);

impl WithSimd for Forward<'_> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f64> {
        let Self(Packed { width, values, .. }, groups) = self;
        let mut steps = Aligned::<f32>::zeros(groups.len() / (width + 1) * SIDE * BLOCK);
        let mut energies = Aligned::<f32>::zeros(values.len() / width);
        for (block, out) in values.chunks(BLOCK * width).zip(energies.chunks_mut(BLOCK)) {
            forward(simd, block, groups, &mut steps, out);
        }
        energies.iter().map(|&f| f.into()).collect()
    }
}

/// The points, the neurons with their weights, the column, and for a Gibbs measure its log-masses.
struct Pass<'a>(&'a Packed, Layer<'a>, &'a [f32], Option<&'a mut [f32]>);
type Layer<'a> = (&'a Matrix, &'a [f64]);

impl WithSimd for Pass<'_> {
    type Output = Sums;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Sums {
        let Self(points, (neurons, weights), column, mut log_masses) = self;
        let (width, rows) = (points.width, neurons.len().next_multiple_of(SIDE));
        assert!(neurons.width() == width && column.len() * width == points.values.len());
        let groups = grouped(neurons, weights);
        let columns = width.next_multiple_of(SIDE);
        let mut steps = Aligned::<f32>::zeros(rows * BLOCK);
        let mut sums = Aligned::<f32>::zeros(rows * columns * S::F32_LANES);
        let sums: &mut [S::f32s] = cast_slice_mut(&mut sums);
        let mut scratch = Aligned::<f32>::zeros(BLOCK);
        let scratch: &mut [S::f32s] = cast_slice_mut(&mut scratch);
        // Masses are held relative to the largest so far, so that none overflows.
        let (mut total, mut shift) = (0.0, f32::MIN);

        for (index, block) in points.values.chunks_exact(BLOCK * width).enumerate() {
            let column: &[S::f32s] = cast_slice(&column[index * BLOCK..][..BLOCK]);
            forward(simd, block, &groups, &mut steps, cast_slice_mut(scratch));
            let mut sum = S::f32s::zeroed();
            if let Some(log_masses) = &mut log_masses {
                let logs: &mut [S::f32s] =
                    cast_slice_mut(&mut log_masses[index * BLOCK..][..BLOCK]);
                let mut largest = simd.splat_f32s(shift);
                for ((log, &weight), &energy) in logs.iter_mut().zip(column).zip(&*scratch) {
                    *log = simd.sub_f32s(weight, energy);
                    largest = simd.max_f32s(largest, *log);
                }
                let largest = simd.reduce_max_f32s(largest);
                if largest > shift {
                    let factor = (f64::from(shift) - f64::from(largest)).exp();
                    for sum in sums.iter_mut() {
                        *sum = simd.mul_f32s(*sum, f32::constant(simd, factor));
                    }
                    (total, shift) = (total * factor, largest);
                }
                for (mass, &log) in scratch.iter_mut().zip(&*logs) {
                    let relative = simd.sub_f32s(log, simd.splat_f32s(shift));
                    let exponent = simd.mul_f32s(relative, f32::constant(simd, LOG2_E));
                    *mass = <f32 as Real>::exp2(simd, exponent);
                    sum = simd.add_f32s(sum, *mass);
                }
            } else {
                for (slot, &coefficient) in scratch.iter_mut().zip(column) {
                    sum = simd.mul_add_e_f32s(*slot, coefficient, sum);
                    *slot = coefficient;
                }
            }
            total += f64::from(simd.reduce_sum_f32s(sum));
            backward(simd, block, scratch, &mut steps, sums);
        }

        let (value, scale) = match log_masses {
            Some(_) => (total.ln() + f64::from(shift), total.recip()),
            None => (total, 1.0),
        };
        let mut gradients = Matrix::zeros(neurons.len(), width);
        for (row, sums) in gradients.rows_mut().zip(sums.chunks_exact(columns)) {
            for (value, &sum) in row.iter_mut().zip(sums) {
                *value = scale * f64::from(simd.reduce_sum_f32s(sum));
            }
        }
        Sums { value, gradients }
    }
}

/// The energies of a block, and a row of 1\[uⱼ·x > 0\] for each neuron.
#[inline(always)]
fn forward<S: Simd>(
    simd: S,
    block: &[f32],
    groups: &[[f32; SIDE]],
    steps: &mut [f32],
    energies: &mut [f32],
) {
    let (width, strips) = (block.len() / BLOCK, BLOCK / SIDE / S::F32_LANES);
    let block: &[Strip<S>] = cast_slice(block);
    let steps: &mut [Strip<S>] = cast_slice_mut(steps);
    let energies: &mut [Strip<S>] = cast_slice_mut(energies);
    energies.fill(Strip::<S>::zeroed());
    let steps = steps.chunks_exact_mut(SIDE * strips);
    for (group, steps) in groups.chunks_exact(width + 1).zip(steps) {
        for strip in 0..strips {
            let mut products = [Strip::<S>::zeroed(); SIDE];
            for k in 0..width {
                let (x, u) = (&block[k * strips + strip], group[k]);
                for j in 0..SIDE {
                    for r in 0..SIDE {
                        products[j][r] =
                            simd.mul_add_e_f32s(x[r], simd.splat_f32s(u[j]), products[j][r]);
                    }
                }
            }
            let mut energy = energies[strip];
            for j in 0..SIDE {
                let weight = simd.splat_f32s(group[width][j]);
                for r in 0..SIDE {
                    let ramp = <f32 as Real>::max(simd, products[j][r], S::f32s::zeroed());
                    energy[r] = simd.mul_add_e_f32s(ramp, weight, energy[r]);
                    steps[j * strips + strip][r] = f32::step(simd, products[j][r]);
                }
            }
            energies[strip] = energy;
        }
    }
}

/// Adds a block's share to each Gⱼ, lane by lane.
#[inline(always)]
fn backward<S: Simd>(
    simd: S,
    block: &[f32],
    coefficients: &[S::f32s],
    steps: &mut [f32],
    sums: &mut [S::f32s],
) {
    let (width, vectors) = (block.len() / BLOCK, BLOCK / S::F32_LANES);
    let columns = width.next_multiple_of(SIDE);
    let block: &[S::f32s] = cast_slice(block);
    let steps: &mut [S::f32s] = cast_slice_mut(steps);
    let sums = sums.chunks_exact_mut(SIDE * columns);
    for (steps, sums) in steps.chunks_exact_mut(SIDE * vectors).zip(sums) {
        for row in steps.chunks_exact_mut(vectors) {
            for i in 0..vectors {
                row[i] = simd.mul_f32s(row[i], coefficients[i]);
            }
        }
        for first in (0..width).step_by(SIDE) {
            // Past the last coordinate it is repeated, into sums that are never read.
            let mut x = [&block[..vectors]; SIDE];
            for k in 0..SIDE {
                x[k] = &block[(first + k).min(width - 1) * vectors..][..vectors];
            }
            let mut shares = [Strip::<S>::zeroed(); SIDE];
            for i in 0..vectors {
                for j in 0..SIDE {
                    for k in 0..SIDE {
                        shares[j][k] =
                            simd.mul_add_e_f32s(steps[j * vectors + i], x[k][i], shares[j][k]);
                    }
                }
            }
            for j in 0..SIDE {
                let sums = &mut sums[j * columns + first..][..SIDE];
                for k in 0..SIDE {
                    sums[k] = simd.add_f32s(sums[k], shares[j][k]);
                }
            }
        }
    }
}
