//! The kernel's inner loops.
//!
//! A *tile* is three vectors' worth of rows of A, transposed so that each lane holds one row.
//! Against it, B passes in blocks small enough for the first-level cache. One loop forms
//! g(A·B) for a block and a second multiplies that by V. Both keep nine to twelve sums in
//! registers, enough to hide the latency of a multiply-add within the sixteen registers of AVX2.
//! AVX-512 has twice as many, and keeps up to 21 sums, which saves loads.

// Counted loops over small arrays unroll into registers; closures would not inherit the
// instruction set.
#![allow(clippy::needless_range_loop)]

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use pulp::{Simd, WithSimd};

use super::activation::Lanewise;
use super::lanes::{Aligned, Real};

pub(super) const VECTORS: usize = 3;
/// Rows of B at a time. Four would need every register, and the compiler then spills.
const GROUP: usize = 3;
/// The same with 32 registers.
const WIDE_GROUP: usize = 7;
/// Rows of V in a block.
pub(super) const BLOCK: usize = 126;
/// Rows of A in a tile of the widest vectors; every other tile divides it.
pub(super) const WIDEST_TILE: usize = VECTORS * 16;

/// One value for each row of a tile.
pub(super) type Strip<T, S> = [<T as Real>::Vector<S>; VECTORS];

/// Whether these are the vectors of AVX-512.
pub(super) const fn is_wide<S: Simd>() -> bool {
    size_of::<S::f32s>() == 64
}

#[derive(Clone, Copy)]
pub(super) struct Rows<'a, T> {
    pub values: &'a [T],
    pub width: usize,
}

impl<T> Rows<'_, T> {
    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }
}

pub(super) struct Tiles<'a, T, G, const TERMS: usize> {
    pub g: G,
    pub a: &'a [f64],
    pub b: Rows<'a, T>,
    pub v: Rows<'a, T>,
    pub out: &'a mut [f64],
}

impl<T: Real, G: Lanewise<TERMS>, const TERMS: usize> WithSimd for Tiles<'_, T, G, TERMS> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { g, a, b, v, out } = self;
        let height = size_of::<Strip<T, S>>() / size_of::<T>();
        let mut storage = Aligned::<T>::zeros((b.width + v.width + BLOCK) * height);
        let (tile, rest) = cast_slice_mut::<T, Strip<T, S>>(&mut storage).split_at_mut(b.width);
        let (sums, activations) = rest.split_at_mut(v.width);

        let parts = a.chunks(height * b.width);
        for (a, out) in parts.zip(out.chunks_mut(height * v.width)) {
            load_tile::<T, _>(a, tile);
            sums.fill(Strip::<T, S>::zeroed());
            let tile = Tile::<T, S, G, TERMS> { simd, g, tile };
            let b_blocks = b.values.chunks(BLOCK / TERMS * b.width);
            for (b, v) in b_blocks.zip(v.values.chunks(BLOCK * v.width)) {
                if const { TERMS > 1 || G::COSTLY } || sums.len() > 1 {
                    let activations = &mut activations[..v.len() / sums.len()];
                    tile.activate(b, activations);
                    combine::<T, S>(simd, activations, v, sums);
                } else if const { is_wide::<S>() } {
                    tile.weigh::<WIDE_GROUP>(b, v, &mut sums[0]);
                } else {
                    tile.weigh::<GROUP>(b, v, &mut sums[0]);
                }
            }
            store_tile::<T, _>(sums, out);
        }
    }
}

/// Rounds and transposes `rows`, so that each lane of the tile holds one.
#[inline(always)]
pub(super) fn load_tile<T: Real, V: Pod>(rows: &[f64], tile: &mut [V]) {
    for lane in 0..rows.len() / tile.len() {
        let row = &rows[lane * tile.len()..][..tile.len()];
        for k in 0..tile.len() {
            cast_slice_mut(std::slice::from_mut(&mut tile[k]))[lane] = T::nearest(row[k]);
        }
    }
}

/// The inverse of [`load_tile`].
#[inline(always)]
pub(super) fn store_tile<T: Real, V: Pod>(tile: &[V], rows: &mut [f64]) {
    for lane in 0..rows.len() / tile.len() {
        let row = &mut rows[lane * tile.len()..][..tile.len()];
        for k in 0..tile.len() {
            row[k] = cast_slice::<_, T>(std::slice::from_ref(&tile[k]))[lane].into();
        }
    }
}

/// The inner products of a tile with the first `N` rows of `b`.
#[inline(always)]
pub(super) fn inner_products<T: Real, S: Simd, const N: usize>(
    simd: S,
    tile: &[Strip<T, S>],
    b: &[T],
) -> [Strip<T, S>; N] {
    let dimension = tile.len();
    let mut rows = [&b[..dimension]; N];
    for j in 1..N {
        rows[j] = &b[j * dimension..][..dimension];
    }
    let mut products = [Strip::<T, S>::zeroed(); N];
    for k in 0..dimension {
        for j in 0..N {
            accumulate::<T, S>(simd, &mut products[j], tile[k], rows[j][k]);
        }
    }
    products
}

/// sum ← sum + factor·strip.
#[inline(always)]
fn accumulate<T: Real, S: Simd>(simd: S, sum: &mut Strip<T, S>, strip: Strip<T, S>, factor: T) {
    let factor = T::splat(simd, factor);
    for r in 0..VECTORS {
        sum[r] = T::mul_add(simd, strip[r], factor, sum[r]);
    }
}

/// A loaded tile, with the function g that is applied to its inner products.
pub(super) struct Tile<'a, T: Real, S: Simd, G, const TERMS: usize> {
    pub simd: S,
    pub g: G,
    pub tile: &'a [Strip<T, S>],
}

impl<T: Real, S: Simd, G: Lanewise<TERMS>, const TERMS: usize> Tile<'_, T, S, G, TERMS> {
    /// g of each lane, as one strip for each of its terms.
    #[inline(always)]
    fn apply(&self, products: Strip<T, S>) -> [Strip<T, S>; TERMS] {
        let mut strips = [products; TERMS];
        for r in 0..VECTORS {
            let terms = self.g.apply::<T, S>(self.simd, products[r]);
            for term in 0..TERMS {
                strips[term][r] = terms[term];
            }
        }
        strips
    }

    /// A whole block when V is one column: the activations are used at once, and never stored.
    #[inline(always)]
    fn weigh<const N: usize>(&self, mut b: &[T], v: &[T], total: &mut Strip<T, S>) {
        let (&Self { simd, tile, .. }, mut sum) = (self, Strip::<T, S>::zeroed());
        let (groups, rest) = v.as_chunks::<N>();
        for v in groups {
            let products = inner_products::<T, S, N>(simd, tile, b);
            for j in 0..N {
                accumulate::<T, S>(simd, &mut sum, self.apply(products[j])[0], v[j]);
            }
            b = &b[N * tile.len()..];
        }
        for &v in rest {
            let [products] = inner_products::<T, S, 1>(simd, tile, b);
            accumulate::<T, S>(simd, &mut sum, self.apply(products)[0], v);
            b = &b[tile.len()..];
        }
        accumulate::<T, S>(simd, total, sum, T::nearest(1.0));
    }

    /// Fills `activations` with g(tile·B\[b\]), for the rows of a block.
    #[inline(always)]
    pub fn activate(&self, b: &[T], activations: &mut [Strip<T, S>]) {
        let activations = activations.as_chunks_mut::<TERMS>().0;
        let done = match const { is_wide::<S>() } {
            true => self.store::<WIDE_GROUP>(b, activations),
            false => self.store::<GROUP>(b, activations),
        };
        self.store::<1>(&b[done * self.tile.len()..], &mut activations[done..]);
        if G::COSTLY {
            for terms in activations {
                *terms = self.apply(terms[0]);
            }
        }
    }

    /// [`activate`](Self::activate) for as many whole groups of `N` rows as there are. Returns the
    /// rows done. A costly g is left for later, and the bare inner products are stored.
    #[inline(always)]
    fn store<const N: usize>(&self, mut b: &[T], out: &mut [[Strip<T, S>; TERMS]]) -> usize {
        let groups = out.as_chunks_mut::<N>().0;
        for group in &mut *groups {
            let products = inner_products::<T, S, N>(self.simd, self.tile, b);
            for j in 0..N {
                if G::COSTLY {
                    group[j][0] = products[j];
                } else {
                    group[j] = self.apply(products[j]);
                }
            }
            b = &b[N * self.tile.len()..];
        }
        N * groups.len()
    }
}

/// Adds activations·V to `sums`, a few columns of V at a time.
#[inline(always)]
pub(super) fn combine<T: Real, S: Simd>(
    simd: S,
    activations: &[Strip<T, S>],
    v: &[T],
    sums: &mut [Strip<T, S>],
) {
    let mut first = 0;
    while first < sums.len() {
        // Three columns still fill the multiply-add pipelines; one or two do not.
        first += match sums.len() - first {
            1 => columns::<T, S, 1>(simd, activations, v, first, sums),
            2 => columns::<T, S, 2>(simd, activations, v, first, sums),
            5 | 8.. if const { is_wide::<S>() } => {
                columns::<T, S, 5>(simd, activations, v, first, sums)
            }
            3 | 5 | 6 | 9 => columns::<T, S, 3>(simd, activations, v, first, sums),
            _ => columns::<T, S, 4>(simd, activations, v, first, sums),
        };
    }
}

/// [`combine`] for the `N` columns from `first`. Returns `N`.
#[inline(always)]
fn columns<T: Real, S: Simd, const N: usize>(
    simd: S,
    activations: &[Strip<T, S>],
    v: &[T],
    first: usize,
    sums: &mut [Strip<T, S>],
) -> usize {
    // Each block starts from zero, which keeps the rounding of a long sum small.
    let mut block = [Strip::<T, S>::zeroed(); N];
    let mut rows = v.chunks_exact(sums.len());
    for &strip in activations {
        let Some(row) = rows.next() else { break };
        let row = &row[first..first + N];
        for j in 0..N {
            accumulate::<T, S>(simd, &mut block[j], strip, row[j]);
        }
    }
    for j in 0..N {
        accumulate::<T, S>(simd, &mut sums[first + j], block[j], T::nearest(1.0));
    }
    N
}
