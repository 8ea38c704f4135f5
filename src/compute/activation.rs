//! The functions g that the kernel applies to inner products, on whole vectors.

use std::f64::consts::LOG2_E;

use pulp::Simd;

use super::lanes::Real;

/// A function of t = A\[a\]·B\[b\] with `TERMS` values, each of which weighs a row of V.
pub(super) trait Lanewise<const TERMS: usize>: Copy + Sync {
    /// Whether its constants need so many registers that it is faster in a loop of its own.
    const COSTLY: bool = false;

    fn apply<T: Real, S: Simd>(self, simd: S, t: T::Vector<S>) -> [T::Vector<S>; TERMS];
}

#[derive(Clone, Copy)]
pub(super) struct Step;

impl Lanewise<1> for Step {
    #[inline(always)]
    fn apply<T: Real, S: Simd>(self, simd: S, t: T::Vector<S>) -> [T::Vector<S>; 1] {
        [T::step(simd, t)]
    }
}

#[derive(Clone, Copy)]
pub(super) struct Ramp;

impl Lanewise<1> for Ramp {
    #[inline(always)]
    fn apply<T: Real, S: Simd>(self, simd: S, t: T::Vector<S>) -> [T::Vector<S>; 1] {
        [T::max(simd, t, T::constant(simd, 0.0))]
    }
}

/// e^(rate·(t − 1)) and t times it.
#[derive(Clone, Copy)]
pub(super) struct ExpPair(pub f64);

impl Lanewise<2> for ExpPair {
    const COSTLY: bool = true;

    #[inline(always)]
    fn apply<T: Real, S: Simd>(self, simd: S, t: T::Vector<S>) -> [T::Vector<S>; 2] {
        let slope = self.0 * LOG2_E;
        let y = T::mul_add(simd, t, T::constant(simd, slope), T::constant(simd, -slope));
        let exp = T::exp2(simd, y);
        [exp, T::mul(simd, t, exp)]
    }
}

/// e^(rate·(t − 1)) times a cubic in t.
#[derive(Clone, Copy)]
pub(super) struct ExpCubic(pub f64, pub [f64; 4]);

impl Lanewise<1> for ExpCubic {
    const COSTLY: bool = true;

    #[inline(always)]
    fn apply<T: Real, S: Simd>(self, simd: S, t: T::Vector<S>) -> [T::Vector<S>; 1] {
        let [exp, _] = ExpPair(self.0).apply::<T, S>(simd, t);
        let mut cubic = T::constant(simd, self.1[3]);
        for power in [2, 1, 0] {
            cubic = T::mul_add(simd, cubic, t, T::constant(simd, self.1[power]));
        }
        [T::mul(simd, cubic, exp)]
    }
}
