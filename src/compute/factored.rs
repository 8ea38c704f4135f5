//! The inner loop of [`sum_with_factors`](super::kernel::sum_with_factors).
//!
//! It serves several sums over the same points B, each for its own few rows of A and with its own
//! factors. Done one by one, each sum would leave most of a tile empty. Together they fill it.

// As in `tile`: counted loops unroll into registers, and closures would lose the instruction set.
#![allow(clippy::needless_range_loop)]

use bytemuck::{Zeroable, cast_slice, cast_slice_mut, pod_read_unaligned};
use pulp::{Simd, WithSimd};

use super::Matrix;
use super::activation::Step;
use super::lanes::{Aligned, Real};
use super::tile::{BLOCK, Rows, Strip, Tile, VECTORS, WIDEST_TILE, combine, load_tile, store_tile};

/// A, B, and the repeated factors.
pub(super) struct Factored<'a, T>(pub &'a Matrix, pub &'a [T], pub Rows<'a, T>);

impl<T: Real> WithSimd for Factored<'_, T> {
    type Output = (Matrix, Vec<f64>);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self(a, b, factors) = self;
        let (width, height) = (a.width(), size_of::<Strip<T, S>>() / size_of::<T>());
        let mut storage = Aligned::<T>::zeros((2 * width + BLOCK) * height);
        let (tile, rest) = cast_slice_mut::<T, Strip<T, S>>(&mut storage).split_at_mut(width);
        let (sums, steps) = rest.split_at_mut(width);
        let (mut out, mut counts) = (Matrix::zeros(a.len(), width), vec![0.0; a.len()]);

        for first in (0..a.len()).step_by(height) {
            let rows = height.min(a.len() - first);
            let group = first % (factors.width - WIDEST_TILE);
            load_tile::<T, _>(&a.values()[first * width..][..rows * width], tile);
            sums.fill(Strip::<T, S>::zeroed());
            let mut own_factors = factors.values.chunks_exact(factors.width);
            for b in b.chunks(BLOCK * width) {
                let steps = &mut steps[..b.len() / width];
                let (g, tile) = (Step, &*tile);
                Tile::<T, S, _, 1> { simd, g, tile }.activate(b, steps);
                let mut active = Strip::<T, S>::zeroed();
                for step in &mut *steps {
                    let Some(row) = own_factors.next() else { break };
                    let factor: Strip<T, S> =
                        pod_read_unaligned(cast_slice(&row[group..group + height]));
                    for r in 0..VECTORS {
                        active[r] = T::add(simd, active[r], step[r]);
                        step[r] = T::mul(simd, step[r], factor[r]);
                    }
                }
                combine::<T, S>(simd, steps, b, sums);
                let counts = &mut counts[first..first + rows];
                let active = &cast_slice::<_, T>(&active)[..rows];
                for lane in 0..rows {
                    counts[lane] += active[lane].into();
                }
            }
            store_tile::<T, _>(sums, &mut out.values_mut()[first * width..][..rows * width]);
        }
        (out, counts)
    }
}
