//! The one kernel: out\[a\] = Σ_b g(A\[a\]·B\[b\]) · V\[b\].
//!
//! Energies, scores, gradients, critics and kernel sums all have this shape. It is computed tile
//! by tile (see `tile`), so the matrix of inner products is never stored; a large sum of steps goes
//! through a `mask`. Each row of the output
//! is summed by one thread in one order, which makes it the same at any thread count.

use std::borrow::Cow;

use pulp::Arch;
use rayon::prelude::*;

use super::activation::{ExpCubic, ExpPair, Lanewise, Ramp, Step};
use super::factored::Factored;
use super::instructions::{self, chosen};
use super::lanes::Real;
use super::mask::Mask;
use super::tile::{Rows, Tiles, WIDEST_TILE};
use super::{Matrix, threads};

/// What the vector kernel computes in. Its inputs and results are `f64` either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// `f32`: twice as fast, and good to about 10⁻⁶. The experiments train in it.
    Single,
    /// `f64`, for metrics and checks.
    #[default]
    Double,
}

/// The function g.
#[derive(Clone, Copy, Debug)]
pub enum Activation {
    /// 1 for t > 0, else 0.
    Step,
    /// max(t, 0).
    Ramp,
    /// e^(rate·(t − 1)) · Σₖ cubic\[k\] tᵏ, for t ≤ 1.
    ExpCubic { rate: f64, cubic: [f64; 4] },
    /// Two sums at once, for t ≤ 1: e^(rate·(t − 1)) · (V\[2b\] + t·V\[2b + 1\]).
    ExpPair { rate: f64 },
}

/// B or V, rounded once to the precision of the sums that it will enter.
pub struct Operand<'a> {
    width: usize,
    values: Values<'a>,
}

enum Values<'a> {
    Single(Vec<f32>),
    Double(Cow<'a, [f64]>),
}

impl Precision {
    /// Prepares a matrix for use as B or V.
    pub(crate) fn operand(self, matrix: &Matrix) -> Operand<'_> {
        Operand::new(self, matrix)
    }
}

impl<'a> Operand<'a> {
    pub fn new(precision: Precision, matrix: &'a Matrix) -> Self {
        let values = match precision {
            Precision::Single => {
                Values::Single(matrix.values().iter().map(|&x| x as f32).collect())
            }
            Precision::Double => Values::Double(matrix.values().into()),
        };
        let width = matrix.width();
        Self { width, values }
    }
}

/// Σ_b g(A\[a\]·B\[b\]) · V\[b\] for each row a, with the machine's best vector instructions.
///
/// # Panics
/// If the shapes disagree, or B and V differ in precision.
pub fn sum(g: Activation, a: &Matrix, b: &Operand, v: &Operand) -> Matrix {
    sum_with(chosen(), g, a, b, v)
}

/// A factor F\[b\]\[i\] for each row of B and each of several groups of rows of A. Row a is in group a mod their number.
pub(crate) struct Factors(Operand<'static>);

impl Factors {
    /// Each row is repeated, so that the factors of any tile lie side by side.
    pub fn new(precision: Precision, factors: &Matrix) -> Self {
        fn repeated<T: Real>(factors: &Matrix, width: usize) -> Vec<T> {
            let mut values = Vec::with_capacity(factors.len() * width);
            for row in factors.rows() {
                let start = values.len();
                values.extend(row.iter().map(|&factor| T::nearest(factor)));
                while values.len() < start + width {
                    let done = values.len() - start;
                    values.extend_from_within(start..start + done.min(width - done));
                }
            }
            values
        }
        let width = factors.width() + WIDEST_TILE;
        let values = match precision {
            Precision::Single => Values::Single(repeated(factors, width)),
            Precision::Double => Values::Double(repeated::<f64>(factors, width).into()),
        };
        Self(Operand { width, values })
    }
}

/// Σ_b 1\[A\[a\]·B\[b\] > 0\] F\[b\]\[a\] B\[b\] for each row a, and the number of its terms. It keeps to one thread.
pub(crate) fn sum_with_factors(a: &Matrix, b: &Operand, factors: &Factors) -> (Matrix, Vec<f64>) {
    factored_with(chosen(), a, b, factors)
}

pub(super) fn factored_with(
    arch: Arch,
    a: &Matrix,
    b: &Operand,
    Factors(f): &Factors,
) -> (Matrix, Vec<f64>) {
    assert_eq!(a.width(), b.width, "A and B differ in dimension");
    match (&b.values, &f.values) {
        (Values::Single(rows), Values::Single(factors)) => {
            arch.dispatch(Factored(a, rows, Rows::new(factors, f.width)))
        }
        (Values::Double(rows), Values::Double(factors)) => {
            arch.dispatch(Factored(a, rows, Rows::new(factors, f.width)))
        }
        _ => panic!("B and F differ in precision"),
    }
}

/// The name of the vector instructions that [`sum`] uses on this machine.
pub fn instruction_set() -> &'static str {
    instructions::name(chosen())
}

pub(super) fn sum_with(arch: Arch, g: Activation, a: &Matrix, b: &Operand, v: &Operand) -> Matrix {
    assert_eq!(a.width(), b.width, "A and B differ in dimension");
    match (&b.values, &v.values) {
        (Values::Single(b_values), Values::Single(v_values)) => sum_in(
            arch,
            g,
            a,
            Rows::new(b_values, b.width),
            Rows::new(v_values, v.width),
        ),
        (Values::Double(b_values), Values::Double(v_values)) => sum_in(
            arch,
            g,
            a,
            Rows::new(b_values, b.width),
            Rows::new(v_values, v.width),
        ),
        _ => panic!("B and V differ in precision"),
    }
}

fn sum_in<T: Real>(arch: Arch, g: Activation, a: &Matrix, b: Rows<T>, v: Rows<T>) -> Matrix {
    match g {
        Activation::Step if is_worth_a_mask(a.len(), v.width) => spread(a, b, v, |a, out| {
            for (a, out) in a
                .chunks(MASK_ROWS * b.width)
                .zip(out.chunks_mut(MASK_ROWS * v.width))
            {
                Mask::compute(arch, a, b).multiply(arch, v, out);
            }
        }),
        Activation::Step => by_tiles(arch, Step, a, b, v),
        Activation::Ramp => by_tiles(arch, Ramp, a, b, v),
        Activation::ExpCubic { rate, cubic } => by_tiles(arch, ExpCubic(rate, cubic), a, b, v),
        Activation::ExpPair { rate } => by_tiles(arch, ExpPair(rate), a, b, v),
    }
}

/// Multiply-adds below which waking another thread costs more than it saves.
const WORTH_A_THREAD: usize = 4_000_000;

/// Rows of A in one mask: enough to pay for its tables, while memory stays linear in B.
const MASK_ROWS: usize = 1008;

/// Whether tables of V's rows save more than they cost.
fn is_worth_a_mask(rows_of_a: usize, columns_of_v: usize) -> bool {
    rows_of_a >= 64 && columns_of_v >= 5
}

impl Mask {
    /// The steps 1\[A\[a\]·B\[b\] > 0\], to be used more than once.
    pub fn new(a: &Matrix, b: &Operand) -> Self {
        assert_eq!(a.width(), b.width, "A and B differ in dimension");
        match &b.values {
            Values::Single(values) => {
                Self::compute(chosen(), a.values(), Rows::new(values, b.width))
            }
            Values::Double(values) => {
                Self::compute(chosen(), a.values(), Rows::new(values, b.width))
            }
        }
    }

    /// What [`sum`] gives for [`Activation::Step`], on one thread.
    pub fn times(&self, v: &Operand) -> Matrix {
        let mut out = Matrix::zeros(self.rows(), v.width);
        match &v.values {
            Values::Single(values) => {
                self.multiply(chosen(), Rows::new(values, v.width), out.values_mut())
            }
            Values::Double(values) => {
                self.multiply(chosen(), Rows::new(values, v.width), out.values_mut())
            }
        }
        out
    }
}

fn by_tiles<T: Real, G: Lanewise<TERMS>, const TERMS: usize>(
    arch: Arch,
    g: G,
    a: &Matrix,
    b: Rows<T>,
    v: Rows<T>,
) -> Matrix {
    assert_eq!(TERMS * b.len(), v.len(), "B and V differ in length");
    spread(a, b, v, |a, out| arch.dispatch(Tiles { g, a, b, v, out }))
}

/// Shares the rows of A among the free threads. `run` takes some of them, and their rows of the result.
fn spread<T: Real>(
    a: &Matrix,
    b: Rows<T>,
    v: Rows<T>,
    run: impl Fn(&[f64], &mut [f64]) + Sync,
) -> Matrix {
    let mut out = Matrix::zeros(a.len(), v.width);
    let work = a.len() * (b.values.len() + v.values.len());
    let threads = if work < WORTH_A_THREAD {
        1
    } else {
        threads::available()
    };
    if threads == 1 {
        run(a.values(), out.values_mut());
    } else {
        let share = a.len().div_ceil(4 * threads).next_multiple_of(WIDEST_TILE);
        let shares = a.values().par_chunks(share * a.width());
        shares
            .zip(out.values_mut().par_chunks_mut(share * v.width))
            .for_each(|(a, out)| run(a, out));
    }
    out
}
