//! The kernel for a step function, with the steps kept as bits.
//!
//! Σ_b 1\[A\[a\]·B\[b\] > 0\] V\[b\] needs no multiplication: it only adds up some rows of V. Take those
//! rows four at a time, and table the sums of all 16 subsets. Each row of A then looks its subset up,
//! for a third of the work of multiplying (the "four Russians" method).
//!
//! The bits can also be kept for a second sum, or transposed for a sum over the rows of A.

// As in `tile`: counted loops unroll into registers, and closures would lose the instruction set.
#![allow(clippy::needless_range_loop)]

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use pulp::{Arch, Simd, WithSimd};

use super::lanes::{Aligned, Real};
use super::tile::{Rows, Strip, VECTORS, inner_products, is_wide, load_tile};

/// Rows of B in a word.
const WORD: usize = 32;

/// 1\[A\[a\]·B\[b\] > 0\] for every pair.
pub(crate) struct Mask {
    pub(super) rows: usize,
    columns: usize,
    /// Bit i of `words[w·rows + a]` belongs to row 32w + i of B. Bits past the end are 0.
    words: Vec<u32>,
}

impl Mask {
    fn of_words(rows: usize, columns: usize, words: Vec<u32>) -> Self {
        Self {
            rows,
            columns,
            words,
        }
    }

    /// The mask of these rows of A.
    pub fn select(&self, rows: &[usize]) -> Self {
        let mut words = Vec::with_capacity(rows.len() * self.columns.div_ceil(WORD));
        for column in self.words.chunks_exact(self.rows.max(1)) {
            words.extend(rows.iter().map(|&row| column[row]));
        }
        Self::of_words(rows.len(), self.columns, words)
    }

    /// The mask with A and B exchanged.
    pub fn transposed(&self) -> Self {
        let (rows, columns) = (self.rows, self.columns);
        let mut words = vec![0; columns * rows.div_ceil(WORD)];
        for (w, column) in self.words.chunks_exact(rows.max(1)).enumerate() {
            let count = WORD.min(columns - w * WORD);
            for (group, bits) in column.chunks(WORD).enumerate() {
                let mut square = [0; WORD];
                square[..bits.len()].copy_from_slice(bits);
                transpose(&mut square);
                let first = group * columns + w * WORD;
                words[first..][..count].copy_from_slice(&square[..count]);
            }
        }
        Self::of_words(columns, rows, words)
    }

    /// Writes this mask times V to `out`.
    pub(super) fn multiply<T: Real>(&self, arch: Arch, v: Rows<T>, out: &mut [f64]) {
        assert_eq!(self.columns, v.len(), "B and V differ in length");
        arch.dispatch(LookUp { mask: self, v, out });
    }
}

/// Transposes 32 × 32 bits, by exchanging ever smaller blocks across the diagonal.
#[inline(always)]
fn transpose(square: &mut [u32; WORD]) {
    #[inline(always)]
    fn exchange<const SIZE: usize>(square: &mut [u32; WORD], low_bits: u32) {
        for block in 0..WORD / (2 * SIZE) {
            for offset in 0..SIZE {
                let i = 2 * SIZE * block + offset;
                let difference = ((square[i] >> SIZE) ^ square[i + SIZE]) & low_bits;
                square[i] ^= difference << SIZE;
                square[i + SIZE] ^= difference;
            }
        }
    }
    exchange::<16>(square, 0x0000_ffff);
    exchange::<8>(square, 0x00ff_00ff);
    exchange::<4>(square, 0x0f0f_0f0f);
    exchange::<2>(square, 0x3333_3333);
    exchange::<1>(square, 0x5555_5555);
}

/// The making of a mask, from A and B.
pub(super) struct Compare<'a, T>(pub &'a [f64], pub Rows<'a, T>);

impl<T: Real> WithSimd for Compare<'_, T> {
    type Output = Mask;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Mask {
        let Self(a, b) = self;
        let (width, height) = (b.width, size_of::<Strip<T, S>>() / size_of::<T>());
        let (rows, columns) = (a.len() / width, b.len());
        let mut words = vec![0; rows * columns.div_ceil(WORD)];
        let mut tile = Aligned::<T>::zeros(width * height);
        let tile: &mut [Strip<T, S>] = cast_slice_mut(&mut tile);
        for first in (0..rows).step_by(height) {
            let count = height.min(rows - first);
            load_tile::<T, _>(&a[first * width..][..count * width], tile);
            for w in 0..columns.div_ceil(WORD) {
                let (block, size) = (&b.values[w * WORD * width..], WORD.min(columns - w * WORD));
                let (mut bits, mut done) = (Strip::<T, S>::zeroed(), 0);
                while const { is_wide::<S>() } && done + 6 <= size {
                    done += mark::<T, S, 6>(simd, tile, block, done, &mut bits);
                }
                while done + 3 <= size {
                    done += mark::<T, S, 3>(simd, tile, block, done, &mut bits);
                }
                if done + 2 == size {
                    mark::<T, S, 2>(simd, tile, block, done, &mut bits);
                } else if done < size {
                    mark::<T, S, 1>(simd, tile, block, done, &mut bits);
                }
                let lanes = cast_slice::<_, T>(&bits);
                let words = &mut words[w * rows + first..][..count];
                for lane in 0..count {
                    words[lane] = lanes[lane].low_bits();
                }
            }
        }
        Mask::of_words(rows, columns, words)
    }
}

/// Sets the bits of the `N` rows of `block` from `first`. Returns `N`.
#[inline(always)]
fn mark<T: Real, S: Simd, const N: usize>(
    simd: S,
    tile: &[Strip<T, S>],
    block: &[T],
    first: usize,
    bits: &mut Strip<T, S>,
) -> usize {
    let products = inner_products::<T, S, N>(simd, tile, &block[first * tile.len()..]);
    for j in 0..N {
        let bit = T::splat(simd, T::with_bits(1 << (first + j)));
        for r in 0..VECTORS {
            bits[r] = T::or(simd, bits[r], T::where_positive(simd, products[j][r], bit));
        }
    }
    N
}

struct LookUp<'a, T> {
    mask: &'a Mask,
    v: Rows<'a, T>,
    out: &'a mut [f64],
}

impl<T: Real> WithSimd for LookUp<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let (lanes, mut first) = (size_of::<T::Vector<S>>() / size_of::<T>(), 0);
        while first < self.v.width {
            first += match self.v.width - first > lanes {
                true => self.columns::<S, 2>(simd, first),
                false => self.columns::<S, 1>(simd, first),
            };
        }
    }
}

impl<T: Real> LookUp<'_, T> {
    /// The columns from `first` that `N` vectors hold. Returns how many those are.
    #[inline(always)]
    fn columns<S: Simd, const N: usize>(&mut self, simd: S, first: usize) -> usize {
        let (rows, width) = (self.mask.rows, self.v.width);
        let lanes = N * size_of::<T::Vector<S>>() / size_of::<T>();
        let count = lanes.min(width - first);
        let mut storage = Aligned::<T>::zeros((WORD / 4 * 16 + rows) * lanes);
        let (entries, _) = cast_slice_mut::<T, T::Vector<S>>(&mut storage).as_chunks_mut::<N>();
        let (tables, sums) = entries.split_at_mut(WORD / 4 * 16);
        let tables = &mut tables.as_chunks_mut::<16>().0[..WORD / 4];
        let sums = &mut sums[..rows];

        for w in 0..self.mask.columns.div_ceil(WORD) {
            // Entries that no bit can name keep what they held.
            for i in 0..WORD.min(self.mask.columns - w * WORD) {
                let values = &self.v.values[(w * WORD + i) * width + first..];
                let mut row = [T::Vector::<S>::zeroed(); N];
                // Lanes past `count` are never read, and a copy of constant length is no call.
                match values.get(..lanes) {
                    Some(whole) => cast_slice_mut(&mut row).copy_from_slice(whole),
                    None => cast_slice_mut(&mut row)[..count].copy_from_slice(&values[..count]),
                }
                let (table, half) = (&mut tables[i / 4], 1 << (i % 4));
                for subset in 0..half {
                    table[half + subset] = add::<T, S, N>(simd, table[subset], row);
                }
            }
            let words = &self.mask.words[w * rows..][..rows];
            for a in 0..rows {
                let word = words[a] as usize;
                let mut sum = tables[0][word & 15];
                for nibble in 1..WORD / 4 {
                    sum = add::<T, S, N>(simd, sum, tables[nibble][word >> (4 * nibble) & 15]);
                }
                sums[a] = add::<T, S, N>(simd, sums[a], sum);
            }
        }
        for a in 0..rows {
            let sum = &cast_slice::<_, T>(&sums[a])[..count];
            let out = &mut self.out[a * width + first..][..count];
            for k in 0..count {
                out[k] = sum[k].into();
            }
        }
        count
    }
}

#[inline(always)]
fn add<T: Real, S: Simd, const N: usize>(
    simd: S,
    mut x: [T::Vector<S>; N],
    y: [T::Vector<S>; N],
) -> [T::Vector<S>; N] {
    for r in 0..N {
        x[r] = T::add(simd, x[r], y[r]);
    }
    x
}
