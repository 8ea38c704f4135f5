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
//! The points fall into fixed parts, which are summed apart and then added in order. So any number of
//! threads gives the same result.

// As in `tile`: counted loops unroll into registers, and closures would lose the instruction set.
#![allow(clippy::needless_range_loop)]

use std::f64::consts::LOG2_E;

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use pulp::{Arch, Simd, WithSimd};

use super::instructions::chosen;
use super::lanes::{Aligned, Real};
use super::threads::{PART, in_parts};
use super::tile::{VECTORS, WIDEST_TILE as SLAB, is_wide};
use super::{Matrix, add_scaled};

/// Points in a block: whole slabs, and few enough for the first-level cache.
const BLOCK: usize = 8 * SLAB;
/// Coordinates whose sums are formed together.
const SIDE: usize = 3;

type Strip<S> = [<S as Simd>::f32s; VECTORS];

/// Points in *slabs* of 48, each slab one coordinate after another. Zeros fill the last block.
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
            let slab = &mut values[i / SLAB * SLAB * width..];
            for (k, value) in x.iter().map(|x| scale * x).chain(last).enumerate() {
                slab[k * SLAB + i % SLAB] = value as f32;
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
            let (slab, lane) = (indices[row] / SLAB, indices[row] % SLAB);
            f64::from(self.values[(slab * self.width + k) * SLAB + lane])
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
        let mut energies = self.column([], 0.0);
        let tasks = energies.chunks_mut(PART).map(Task::Energies);
        self.pass(neurons, weights, tasks);
        energies.into_iter().map(f64::from).collect()
    }

    /// The value Σₓ c(x) f(x), for the [`column`](Self::column) c.
    pub fn weighted(&self, neurons: &Matrix, weights: &[f64], coefficients: &[f32]) -> Sums {
        let tasks = coefficients.chunks(PART).map(Task::Weighted);
        let parts = self.pass(neurons, weights, tasks);
        Sums {
            value: parts.iter().map(|part| part.value).sum(),
            gradients: blend(&parts, |_| 1.0),
        }
    }

    /// The value log Z = log Σₓ q(x) e^(−f(x)), with c = q e^(−f)/Z. It leaves log q − f in `log_masses`.
    pub fn gibbs(
        &self,
        neurons: &Matrix,
        weights: &[f64],
        log_weights: &[f32],
        log_masses: &mut [f32],
    ) -> Sums {
        let columns = log_weights.chunks(PART).zip(log_masses.chunks_mut(PART));
        let tasks = columns.map(|(q, out)| Task::Gibbs(q, out));
        let parts = self.pass(neurons, weights, tasks);
        let values = || parts.iter().map(|part| part.value);
        let largest = values().fold(f64::MIN, f64::max);
        let value = largest + values().map(|own| (own - largest).exp()).sum::<f64>().ln();
        let gradients = blend(&parts, |part| (part.value - value).exp());
        Sums { value, gradients }
    }

    /// The sums over each part of the points, given its task.
    fn pass<'a>(
        &self,
        neurons: &Matrix,
        weights: &[f64],
        tasks: impl Iterator<Item = Task<'a>>,
    ) -> Vec<Sums> {
        assert!(neurons.width() == self.width && neurons.len() == weights.len());
        let parts = self.values.chunks(PART * self.width).zip(tasks).collect();
        let pass = |(points, task)| self.arch.dispatch(Pass(points, neurons, weights, task));
        in_parts(parts, self.values.len() * (weights.len() + 8), &pass)
    }
}

/// The parts' gradients, each times its share.
fn blend(parts: &[Sums], share: impl Fn(&Sums) -> f64) -> Matrix {
    let mut total = Matrix::zeros(parts[0].gradients.len(), parts[0].gradients.width());
    for part in parts {
        add_scaled(total.values_mut(), share(part), part.gradients.values());
    }
    total
}

/// What a pass does with a part's energies, and that part of the columns.
enum Task<'a> {
    Energies(&'a mut [f32]),
    Weighted(&'a [f32]),
    Gibbs(&'a [f32], &'a mut [f32]),
}

/// Some whole blocks of points, the neurons, and their weights.
struct Pass<'a, 'b>(&'a [f32], &'a Matrix, &'a [f64], Task<'b>);

impl WithSimd for Pass<'_, '_> {
    type Output = Sums;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Sums {
        match const { is_wide::<S>() } {
            true => self.by_groups::<S, 6>(simd),
            false => self.by_groups::<S, 3>(simd),
        }
    }
}

impl Pass<'_, '_> {
    /// Takes `N` neurons at a time. Both loops then keep 3N sums in registers.
    #[inline(always)]
    fn by_groups<S: Simd, const N: usize>(self, simd: S) -> Sums {
        let Self(points, neurons, weights, mut task) = self;
        let (width, rows) = (neurons.width(), neurons.len().next_multiple_of(N));
        // A group lists its neurons' first coordinates, …, their last, and their weights.
        let mut groups = vec![[0.0; N]; rows / N * (width + 1)];
        for j in 0..weights.len() {
            let (group, neuron) = (&mut groups[j / N * (width + 1)..], neurons.row(j));
            for k in 0..width {
                group[k][j % N] = neuron[k] as f32;
            }
            group[width][j % N] = weights[j] as f32;
        }
        let columns = width.next_multiple_of(SIDE);
        let mut storage = Aligned::zeros((rows + 1) * BLOCK + rows * columns * S::F32_LANES);
        let (scratch, rest) = storage.split_at_mut(BLOCK);
        let (products, sums) = rest.split_at_mut(rows * BLOCK);
        let sums: &mut [S::f32s] = cast_slice_mut(sums);
        let scratch: &mut [S::f32s] = cast_slice_mut(scratch);
        // Masses are held relative to the largest so far, so that none overflows.
        let (mut total, mut shift) = (0.0, f32::MIN);

        for (index, block) in points.chunks_exact(BLOCK * width).enumerate() {
            let own = index * BLOCK..(index + 1) * BLOCK;
            forward(simd, block, &groups, products, cast_slice_mut(scratch));
            let mut sum = S::f32s::zeroed();
            match &mut task {
                Task::Energies(out) => {
                    out[own].copy_from_slice(cast_slice(scratch));
                    continue;
                }
                Task::Weighted(column) => {
                    let column: &[S::f32s] = cast_slice(&column[own]);
                    for i in 0..column.len() {
                        sum = simd.mul_add_e_f32s(scratch[i], column[i], sum);
                        scratch[i] = column[i];
                    }
                }
                Task::Gibbs(column, logs) => {
                    let column: &[S::f32s] = cast_slice(&column[own.clone()]);
                    let logs: &mut [S::f32s] = cast_slice_mut(&mut logs[own]);
                    let mut largest = simd.splat_f32s(shift);
                    for i in 0..logs.len() {
                        logs[i] = simd.sub_f32s(column[i], scratch[i]);
                        largest = simd.max_f32s(largest, logs[i]);
                    }
                    let largest = simd.reduce_max_f32s(largest);
                    if largest > shift {
                        let factor = (f64::from(shift) - f64::from(largest)).exp();
                        for sum in sums.iter_mut() {
                            *sum = simd.mul_f32s(*sum, f32::constant(simd, factor));
                        }
                        (total, shift) = (total * factor, largest);
                    }
                    for i in 0..logs.len() {
                        let relative = simd.sub_f32s(logs[i], simd.splat_f32s(shift));
                        let exponent = simd.mul_f32s(relative, f32::constant(simd, LOG2_E));
                        scratch[i] = <f32 as Real>::exp2(simd, exponent);
                        sum = simd.add_f32s(sum, scratch[i]);
                    }
                }
            }
            total += f64::from(simd.reduce_sum_f32s(sum));
            backward::<S, N>(simd, block, scratch, products, sums);
        }

        let (value, scale) = match task {
            Task::Gibbs(..) => (total.ln() + f64::from(shift), total.recip()),
            _ => (total, 1.0),
        };
        let mut gradients = Matrix::zeros(neurons.len(), width);
        for j in 0..neurons.len() {
            let row = gradients.row_mut(j);
            for k in 0..width {
                row[k] = scale * f64::from(simd.reduce_sum_f32s(sums[j * columns + k]));
            }
        }
        Sums { value, gradients }
    }
}

/// The energies of a block, and the products uⱼ·x: for each group, for each strip, for each neuron.
#[inline(always)]
fn forward<S: Simd, const N: usize>(
    simd: S,
    block: &[f32],
    groups: &[[f32; N]],
    products: &mut [f32],
    energies: &mut [f32],
) {
    let (width, strips) = (block.len() / BLOCK, BLOCK / VECTORS / S::F32_LANES);
    let in_slab = SLAB / VECTORS / S::F32_LANES;
    let block: &[Strip<S>] = cast_slice(block);
    let products: &mut [Strip<S>] = cast_slice_mut(products);
    let energies: &mut [Strip<S>] = cast_slice_mut(energies);
    for strip in 0..strips {
        let slab = &block[strip / in_slab * in_slab * width..][..in_slab * width];
        let mut energy = Strip::<S>::zeroed();
        for index in 0..groups.len() / (width + 1) {
            let group = &groups[index * (width + 1)..][..width + 1];
            let mut sums = [Strip::<S>::zeroed(); N];
            for k in 0..width {
                let x = slab[k * in_slab + strip % in_slab];
                for j in 0..N {
                    let u = simd.splat_f32s(group[k][j]);
                    for r in 0..VECTORS {
                        sums[j][r] = simd.mul_add_e_f32s(x[r], u, sums[j][r]);
                    }
                }
            }
            let out = &mut products[(index * strips + strip) * N..][..N];
            for j in 0..N {
                let weight = simd.splat_f32s(group[width][j]);
                for r in 0..VECTORS {
                    let ramp = <f32 as Real>::max(simd, sums[j][r], S::f32s::zeroed());
                    energy[r] = simd.mul_add_e_f32s(ramp, weight, energy[r]);
                }
                out[j] = sums[j];
            }
        }
        energies[strip] = energy;
    }
}

/// Adds a block's share to each Gⱼ, lane by lane.
#[inline(always)]
fn backward<S: Simd, const N: usize>(
    simd: S,
    block: &[f32],
    coefficients: &[S::f32s],
    products: &mut [f32],
    sums: &mut [S::f32s],
) {
    let (width, strips) = (block.len() / BLOCK, BLOCK / VECTORS / S::F32_LANES);
    let (in_slab, columns) = (SLAB / VECTORS / S::F32_LANES, width.next_multiple_of(SIDE));
    let block: &[Strip<S>] = cast_slice(block);
    let coefficients: &[Strip<S>] = cast_slice(coefficients);
    let products: &mut [Strip<S>] = cast_slice_mut(products);
    for index in 0..products.len() / (N * strips) {
        let active = &mut products[index * N * strips..][..N * strips];
        for strip in 0..strips {
            let c = coefficients[strip];
            for j in 0..N {
                let t = &mut active[strip * N + j];
                for r in 0..VECTORS {
                    t[r] = f32::where_positive(simd, t[r], c[r]);
                }
            }
        }
        for first in (0..width).step_by(SIDE) {
            let mut shares = [[S::f32s::zeroed(); SIDE]; N];
            for strip in 0..strips {
                let slab = &block[strip / in_slab * in_slab * width + strip % in_slab..];
                // Past the last coordinate it is repeated, into sums that are never read.
                let mut x = [&slab[0]; SIDE];
                for k in 0..SIDE {
                    x[k] = &slab[(first + k).min(width - 1) * in_slab];
                }
                for r in 0..VECTORS {
                    for j in 0..N {
                        let c = active[strip * N + j][r];
                        for k in 0..SIDE {
                            shares[j][k] = simd.mul_add_e_f32s(c, x[k][r], shares[j][k]);
                        }
                    }
                }
            }
            for j in 0..N {
                let sums = &mut sums[(index * N + j) * columns + first..][..SIDE];
                for k in 0..SIDE {
                    sums[k] = simd.add_f32s(sums[k], shares[j][k]);
                }
            }
        }
    }
}
