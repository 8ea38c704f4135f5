//! Arithmetic on several vectors of `f64` at once, written as it would be on one number.
//!
//! All of it must be inlined into a [`pulp::WithSimd`], which has the instructions. A closure or an
//! iterator's adapter would stay a call and lose them, so callers keep to counted loops.

#![allow(clippy::needless_range_loop)]

use std::f64::consts::{LN_2, LOG2_E, TAU};
use std::ops::{Add, Deref, DerefMut, Div, Mul, Sub};

use pulp::Simd;

use super::Stream;
use super::lanes::Real;

/// So many hide the latency of a multiply-add.
const VECTORS: usize = 4;

const WHOLE: f64 = (1u64 << 52) as f64;

/// One number for each of several points. It derefs to the slice of them.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Lanes<S: Simd>([S::f64s; VECTORS], S);

/// Each vector of the result is `$value`, where `$v` is its index and `$simd` the instruction set.
macro_rules! each {
    ($like:expr, |$simd:ident, $v:ident| $value:expr) => {{
        let Lanes(mut vectors, $simd) = $like;
        for $v in 0..VECTORS {
            vectors[$v] = $value;
        }
        Lanes(vectors, $simd)
    }};
}

macro_rules! operators {
    ($($operator:ident $name:ident $method:ident),*) => {$(
        impl<S: Simd> $operator for Lanes<S> {
            type Output = Self;
            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                each!(self, |simd, v| simd.$method(self.0[v], other.0[v]))
            }
        }
    )*};
}

operators!(Add add add_f64s, Sub sub sub_f64s, Mul mul mul_f64s, Div div div_f64s);

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub fn new(simd: S, value: f64) -> Self {
        Self([simd.splat_f64s(value); VECTORS], simd)
    }

    /// `value` in every lane.
    #[inline(always)]
    pub fn all(self, value: f64) -> Self {
        Self::new(self.1, value)
    }

    /// self·a + b.
    #[inline(always)]
    pub fn mul_add(self, a: Self, b: Self) -> Self {
        each!(self, |s, v| s.mul_add_e_f64s(self.0[v], a.0[v], b.0[v]))
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        each!(self, |simd, v| simd.max_f64s(self.0[v], other.0[v]))
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        each!(self, |simd, v| simd.sqrt_f64s(self.0[v]))
    }

    /// −self where `sign` is negative, and self elsewhere.
    #[inline(always)]
    pub fn times_sign(self, sign: Self) -> Self {
        let signs = each!(self, |s, v| s.and_f64s(sign.0[v], s.splat_f64s(-0.0)));
        each!(self, |simd, v| simd.xor_f64s(self.0[v], signs.0[v]))
    }

    /// eˣ, for x ≤ 0. It is never below 2⁻⁹⁰⁰.
    #[inline(always)]
    pub fn exp(self) -> Self {
        let power = self * self.all(LOG2_E);
        each!(self, |simd, v| <f64 as Real>::exp2(simd, power.0[v]))
    }

    /// log(self/below), for a ratio between 10⁻³⁰⁰ and 10³⁰⁰. It takes one division.
    ///
    /// The ratio is 2ᵏ·(1 + s)/(1 − s) with |s| ≤ 0.21, and its logarithm is k log 2 + 2 artanh s.
    #[inline(always)]
    pub fn ln_over(self, below: Self) -> Self {
        // The bits of a number are its logarithm to within 0.09, which is enough to choose k.
        let (mut power, mut k) = (self, self);
        for lane in 0..self.len() {
            let gap = self[lane].to_bits().wrapping_sub(below[lane].to_bits());
            let exponent = gap.wrapping_add(1.5f64.to_bits()) >> 52;
            power[lane] = f64::from_bits(exponent << 52);
            // As the last bits of 2⁵², it counts in units.
            k[lane] = f64::from_bits(exponent | WHOLE.to_bits()) - (WHOLE + 1023.0);
        }
        let s = (self - below * power) / (self + below * power);
        let mut series = self.all(2.0 / 21.0);
        for term in 0..10 {
            series = series.mul_add(s * s, self.all(2.0 / f64::from(19 - 2 * term)));
        }
        k.mul_add(self.all(LN_2), s * series)
    }
}

impl<S: Simd> Deref for Lanes<S> {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        bytemuck::cast_slice(&self.0)
    }
}

impl<S: Simd> DerefMut for Lanes<S> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

/// A vector of ℝᴰ in each lane, by its coordinates.
pub(crate) struct Vectors<S: Simd>(pub Vec<Lanes<S>>);

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn put(&mut self, lane: usize, x: &[f64]) {
        for i in 0..x.len().min(self.0.len()) {
            self.0[i][lane] = x[i];
        }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize, x: &mut [f64]) {
        for i in 0..x.len().min(self.0.len()) {
            x[i] = self.0[i][lane];
        }
    }

    /// Gives a lane the random bits that [`make_normal`](Self::make_normal) needs.
    #[inline(always)]
    pub fn seed(&mut self, lane: usize, stream: &mut Stream) {
        for i in 0..self.0.len().div_ceil(2) {
            self.0[i][lane] = f64::from_bits(stream.bits());
        }
    }

    /// Turns random bits into standard normal coordinates, by Box and Muller's transform. A pair's radius
    /// and angle take 32 bits each, so probabilities are right to about 10⁻¹⁰.
    #[inline(always)]
    pub fn make_normal(&mut self) {
        let (half, one, unit) = (
            self.0.len().div_ceil(2),
            self.0[0].all(1.0),
            0.5f64.powi(32),
        );
        for i in 0..half {
            let [mut tail, mut angle, mut cos, mut sinc] = [one; 4];
            for lane in 0..one.len() {
                let bits = self.0[i][lane].to_bits();
                tail[lane] = (f64::from((bits >> 32) as u32) + 0.5) * unit;
                angle[lane] = (f64::from(bits as i32) + 0.5) * (TAU * unit);
            }
            for term in 0..11 {
                let (n, square) = (f64::from(22 - 2 * term), angle * angle);
                cos = cos.mul_add(square * one.all(-1.0 / (n * (n - 1.0))), one);
                sinc = sinc.mul_add(square * one.all(-1.0 / (n * (n + 1.0))), one);
            }
            let radius = (tail.ln_over(one) * one.all(-2.0)).sqrt();
            self.0[i] = radius * cos;
            if let Some(twin) = self.0.get_mut(half + i) {
                *twin = radius * angle * sinc;
            }
        }
    }

    /// |x|², plus far less than rounding, so that it can divide.
    #[inline(always)]
    pub fn square(&self) -> Lanes<S> {
        let mut sum = self.0[0].all(1e-60);
        for &x in &self.0 {
            sum = x.mul_add(x, sum);
        }
        sum
    }

    #[inline(always)]
    pub fn set_length(&mut self, length: Lanes<S>) {
        let scale = length / self.square().sqrt();
        for x in &mut self.0 {
            *x = *x * scale;
        }
    }

    /// x ← x + factor·axis.
    #[inline(always)]
    pub fn add_scaled(&mut self, factor: Lanes<S>, axis: &[f64]) {
        let x = &mut self.0[..axis.len()];
        for i in 0..axis.len() {
            x[i] = factor.mul_add(factor.all(axis[i]), x[i]);
        }
    }

    /// Removes the part along a unit `axis`, and returns axis·x.
    #[inline(always)]
    pub fn take_out(&mut self, axis: &[f64]) -> Lanes<S> {
        let (x, mut height) = (&self.0[..axis.len()], self.0[0].all(0.0));
        for i in 0..axis.len() {
            height = x[i].mul_add(height.all(axis[i]), height);
        }
        self.add_scaled(height * height.all(-1.0), axis);
        height
    }
}

#[cfg(test)]
mod tests {
    use pulp::WithSimd;

    use super::*;
    use crate::compute::instructions::offered;

    /// The largest error of `ln_over` and of `exp`, in roundings of the logarithm.
    struct Worst;

    impl WithSimd for Worst {
        type Output = f64;

        fn with_simd<S: Simd>(self, simd: S) -> f64 {
            let (mut stream, mut errors) = (Stream::new(1), Vec::new());
            let [mut a, mut b] = [Lanes::new(simd, 0.0); 2];
            for reach in [1e-12, 0.5, 3.0, 300.0].repeat(200) {
                let mut number = || (reach * (2.0 * stream.uniform() - 1.0)).exp();
                a.fill_with(&mut number);
                b.fill_with(&mut number);
                let logs = a.ln_over(b);
                let falls = (a.all(0.0) - logs.times_sign(logs)).exp();
                for lane in 0..a.len() {
                    let exact = (a[lane] / b[lane]).ln();
                    let rounding = f64::EPSILON * (1.0 + exact.abs());
                    errors.push((logs[lane] - exact).abs() / rounding);
                    errors.push((falls[lane].ln() + exact.abs()).abs() / rounding);
                }
            }
            errors.into_iter().max_by(f64::total_cmp).unwrap()
        }
    }

    #[test]
    fn logarithms_and_exponentials_are_good_to_rounding_on_every_instruction_set() {
        for set in offered() {
            let worst = set.dispatch(Worst);
            assert!(worst < 3.0, "{worst} on {set:?}");
        }
    }

    #[test]
    fn normal_vectors_are_box_and_mullers_of_the_streams_bits() {
        let mut x = Vectors(vec![Lanes::new(pulp::Scalar, 0.0); 3]);
        let (mut ours, mut theirs) = (Stream::new(1), Stream::new(1));
        for _ in 0..1000 {
            x.seed(2, &mut ours);
            x.make_normal();
            let [first, second] = [(); 2].map(|()| {
                let bits = theirs.bits();
                let [tail, turn] =
                    [bits >> 32, bits % (1 << 32)].map(|word| (word as f64 + 0.5) / 2f64.powi(32));
                [(TAU * turn).cos(), (TAU * turn).sin()].map(|y| y * (-2.0 * tail.ln()).sqrt())
            });
            for (found, exact) in x.0.iter().zip([first[0], second[0], first[1]]) {
                assert!((found[2] - exact).abs() < 1e-10, "{} for {exact}", found[2]);
            }
        }
    }
}
