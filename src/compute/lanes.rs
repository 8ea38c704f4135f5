//! The vector operations that the kernel needs, for `f32` and `f64` alike.

use std::ops::{Deref, DerefMut, Range};

use bytemuck::Pod;
use pulp::Simd;

const CACHE_LINE: usize = 64;

/// Numbers that begin on a cache line. Vector types ask for no alignment, yet a load that
/// straddles two lines costs double.
pub(super) struct Aligned<T>(Vec<T>, Range<usize>);

impl<T: Pod> Aligned<T> {
    pub fn zeros(len: usize) -> Self {
        let storage = vec![T::zeroed(); len + CACHE_LINE];
        let start = storage.as_ptr().align_offset(CACHE_LINE).min(CACHE_LINE);
        Self(storage, start..start + len)
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0[self.1.clone()]
    }
}

impl<T> DerefMut for Aligned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0[self.1.clone()]
    }
}

/// A vector of `T` under the instruction set `S`.
type V<T, S> = <T as Real>::Vector<S>;

/// A floating-point type, with its vectors under each instruction set `S`.
pub(crate) trait Real: Pod + Send + Sync + Into<f64> {
    type Vector<S: Simd>: Pod;

    /// Terms of Taylor's series that give 2ʳ to rounding on |r| ≤ ½.
    const EXP_TERMS: usize;
    /// Adding this constant rounds a number to an integer k, and leaves k in the low bits of the sum.
    const ROUNDER: f64;
    /// Smaller powers of two are raised to this one, so that no product is subnormal and slow.
    const LEAST_EXPONENT: f64;

    fn nearest(value: f64) -> Self;
    /// The number with this pattern of bits. With `low_bits`, its inverse, it lets a lane hold flags.
    fn with_bits(bits: u32) -> Self;
    fn low_bits(self) -> u32;
    fn splat<S: Simd>(simd: S, value: Self) -> V<Self, S>;
    fn add<S: Simd>(simd: S, a: V<Self, S>, b: V<Self, S>) -> V<Self, S>;
    fn sub<S: Simd>(simd: S, a: V<Self, S>, b: V<Self, S>) -> V<Self, S>;
    fn mul<S: Simd>(simd: S, a: V<Self, S>, b: V<Self, S>) -> V<Self, S>;
    fn or<S: Simd>(simd: S, a: V<Self, S>, b: V<Self, S>) -> V<Self, S>;
    /// a where a > b, and b elsewhere: so b if either is NaN, on every instruction set.
    fn max<S: Simd>(simd: S, a: V<Self, S>, b: V<Self, S>) -> V<Self, S>;
    /// a·b + c.
    fn mul_add<S: Simd>(simd: S, a: V<Self, S>, b: V<Self, S>, c: V<Self, S>) -> V<Self, S>;
    /// `value` where t > 0, and 0 elsewhere.
    fn where_positive<S: Simd>(simd: S, t: V<Self, S>, value: V<Self, S>) -> V<Self, S>;
    /// x·2ᵏ, given k + `ROUNDER`.
    fn scale<S: Simd>(simd: S, x: V<Self, S>, rounded: V<Self, S>) -> V<Self, S>;

    #[inline(always)]
    fn constant<S: Simd>(simd: S, value: f64) -> V<Self, S> {
        Self::splat(simd, Self::nearest(value))
    }

    /// 1 where t > 0, and 0 elsewhere.
    #[inline(always)]
    fn step<S: Simd>(simd: S, t: V<Self, S>) -> V<Self, S> {
        Self::where_positive(simd, t, Self::constant(simd, 1.0))
    }

    /// 2ʸ for y ≤ 1, as 2ᵏ·2ʳ with k the integer nearest to y.
    #[inline(always)]
    fn exp2<S: Simd>(simd: S, y: V<Self, S>) -> V<Self, S> {
        let y = Self::max(simd, y, Self::constant(simd, Self::LEAST_EXPONENT));
        let rounder = Self::constant(simd, Self::ROUNDER);
        let rounded = Self::add(simd, y, rounder);
        let r = Self::sub(simd, y, Self::sub(simd, rounded, rounder));
        let mut series = Self::constant(simd, EXP2_SERIES[Self::EXP_TERMS - 1]);
        for power in (0..Self::EXP_TERMS - 1).rev() {
            series = Self::mul_add(simd, series, r, Self::constant(simd, EXP2_SERIES[power]));
        }
        Self::scale(simd, series, rounded)
    }
}

/// (log 2)ᵏ/k!.
const EXP2_SERIES: [f64; 13] = {
    let mut series = [1.0; 13];
    let mut k = 1;
    while k < series.len() {
        series[k] = series[k - 1] * std::f64::consts::LN_2 / k as f64;
        k += 1;
    }
    series
};

/// Implements [`Real`] from four lines: the types and the constants, then pulp's names for the plain
/// operations, for the other operations on floats, and for those on integers.
macro_rules! real {
    ($real:ident in $vector:ident, EXP_TERMS = $terms:expr, LEAST_EXPONENT = $least:expr;
     $($name:ident = $method:ident),*;
     $max:ident, $splat:ident, $mul_add:ident, $greater:ident, $select:ident, $and:ident;
     $splat_bits:ident, $add_bits:ident, $mul_bits:ident) => {
        impl Real for $real {
            type Vector<S: Simd> = S::$vector;

            const EXP_TERMS: usize = $terms;
            const ROUNDER: f64 = (3u64 << ($real::MANTISSA_DIGITS - 2)) as f64;
            const LEAST_EXPONENT: f64 = $least;

            #[inline(always)]
            fn nearest(value: f64) -> Self {
                value as $real
            }
            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: Self) -> S::$vector {
                simd.$splat(value)
            }
            $(#[inline(always)]
            fn $name<S: Simd>(simd: S, a: S::$vector, b: S::$vector) -> S::$vector {
                simd.$method(a, b)
            })*
            #[inline(always)]
            fn mul_add<S: Simd>(simd: S, a: S::$vector, b: S::$vector, c: S::$vector) -> S::$vector {
                simd.$mul_add(a, b, c)
            }
            #[inline(always)]
            fn with_bits(bits: u32) -> Self {
                $real::from_bits(bits.into())
            }
            #[inline(always)]
            fn low_bits(self) -> u32 {
                self.to_bits() as u32
            }
            #[inline(always)]
            fn max<S: Simd>(simd: S, a: S::$vector, b: S::$vector) -> S::$vector {
                // Only x86 has vectors this wide, and its instruction means just that. NEON's passes NaN on.
                if size_of_val(&a) > 16 {
                    simd.$max(a, b)
                } else {
                    simd.$select(simd.$greater(a, b), a, b)
                }
            }
            #[inline(always)]
            fn where_positive<S: Simd>(simd: S, t: S::$vector, value: S::$vector) -> S::$vector {
                let zero = simd.$splat(0.0);
                let positive = simd.$greater(t, zero);
                if size_of_val(&positive) == size_of_val(&t) {
                    // The mask fills its lanes, so one AND does what a selection does in two steps.
                    simd.$and(bytemuck::cast(positive), value)
                } else {
                    simd.$select(positive, value, zero)
                }
            }
            #[inline(always)]
            fn scale<S: Simd>(simd: S, x: S::$vector, rounded: S::$vector) -> S::$vector {
                // A product, because pulp has no 64-bit shift; it compiles to one.
                let shift = simd.$splat_bits(1 << ($real::MANTISSA_DIGITS - 1));
                let exponent = simd.$mul_bits(pulp::cast(rounded), shift);
                pulp::cast(simd.$add_bits(pulp::cast(x), exponent))
            }
        }
    };
}

real! {
    f32 in f32s, EXP_TERMS = 7, LEAST_EXPONENT = -80.0;
    add = add_f32s, sub = sub_f32s, mul = mul_f32s, or = or_f32s;
    max_f32s, splat_f32s, mul_add_e_f32s, greater_than_f32s, select_f32s, and_f32s;
    splat_u32s, add_u32s, mul_u32s
}
real! {
    f64 in f64s, EXP_TERMS = 13, LEAST_EXPONENT = -900.0;
    add = add_f64s, sub = sub_f64s, mul = mul_f64s, or = or_f64s;
    max_f64s, splat_f64s, mul_add_e_f64s, greater_than_f64s, select_f64s, and_f64s;
    splat_u64s, add_u64s, mul_u64s
}
