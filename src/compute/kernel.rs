//! The one kernel: out\[a\] = Σ_b g(A\[a\]·B\[b\]) · V\[b\].
//!
//! Energies, scores, gradients, critics and kernel sums all have this shape. For the energies of a
//! network, A holds the points, B the neurons and V their weights, and g is the ReLU.
//!
//! The sum is computed a few rows of A at a time (see `tile`), so the matrix of inner products is
//! never stored. When g is a step and the sum is large, a `mask` of bits is faster. Each row of the
//! output is summed by one thread in one order, which makes it the same at any thread count.

use std::borrow::Cow;

use bytemuck::cast_slice;
use pulp::Arch;

use super::activation::{ExpCubic, ExpPair, Lanewise, Ramp, Step};
use super::factored::Factored;
use super::instructions::{self, chosen};
use super::lanes::Real;
use super::mask::{Compare, Mask};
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
    /// The instructions that sums over this B will use.
    pub(super) arch: Arch,
    width: usize,
    values: Values<'a>,
}

enum Values<'a> {
    Single(Vec<f32>),
    Double(Cow<'a, [f64]>),
}

impl Precision {
    /// Prepares a matrix for use as B or V.
    #[doc(hidden)]
    pub fn operand(self, matrix: &Matrix) -> Operand<'_> {
        let values = match self {
            Self::Single => Values::Single(matrix.values().iter().map(|&x| x as f32).collect()),
            Self::Double => Values::Double(matrix.values().into()),
        };
        Operand::new(matrix.width(), values)
    }

    /// [`sum`], for a B and a V that enter no other.
    pub(crate) fn sum(self, g: Activation, a: &Matrix, b: &Matrix, v: &Matrix) -> Matrix {
        sum(g, a, &self.operand(b), &self.operand(v))
    }
}

impl<'a> Operand<'a> {
    fn new(width: usize, values: Values<'a>) -> Self {
        Self {
            arch: chosen(),
            width,
            values,
        }
    }

    fn rows<T: Real>(&self) -> Rows<'_, T> {
        let (width, is_single) = (self.width, size_of::<T>() == size_of::<f32>());
        let values = match &self.values {
            Values::Single(values) if is_single => cast_slice(values),
            Values::Double(values) if !is_single => cast_slice(values),
            _ => panic!("the operands differ in precision"),
        };
        Rows { values, width }
    }
}

/// Σ_b g(A\[a\]·B\[b\]) · V\[b\] for each row a, with the machine's best vector instructions.
///
/// # Panics
/// If the shapes disagree, or B and V differ in precision.
pub fn sum(g: Activation, a: &Matrix, b: &Operand, v: &Operand) -> Matrix {
    assert_eq!(a.width(), b.width, "A and B differ in dimension");
    match b.values {
        Values::Single(_) => sum_in::<f32>(b.arch, g, a, b.rows(), v.rows()),
        Values::Double(_) => sum_in::<f64>(b.arch, g, a, b.rows(), v.rows()),
    }
}

/// The factors of [`sum_with_factors`]. The rows of A are dealt in turn into groups, and F\[b\]\[i\]
/// is the factor of B's row b for group i.
pub(crate) struct Factors(Operand<'static>);

impl Factors {
    /// Each row of F is repeated end to end, so that the factors of any tile lie side by side.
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
        Self(Operand::new(width, values))
    }
}

/// Σ_b 1\[A\[a\]·B\[b\] > 0\] F\[b\]\[i\] B\[b\] for each row a, where i is the group of a. Also
/// returns how many terms of each sum are active. It keeps to one thread.
pub(crate) fn sum_with_factors(a: &Matrix, b: &Operand, f: &Factors) -> (Matrix, Vec<f64>) {
    assert_eq!(a.width(), b.width, "A and B differ in dimension");
    match &b.values {
        Values::Single(rows) => b.arch.dispatch(Factored(a, rows, f.0.rows())),
        Values::Double(rows) => b.arch.dispatch(Factored(a, rows, f.0.rows())),
    }
}

/// The name of the vector instructions that [`sum`] uses on this machine.
pub fn instruction_set() -> &'static str {
    instructions::name(chosen())
}

fn sum_in<T: Real>(arch: Arch, g: Activation, a: &Matrix, b: Rows<T>, v: Rows<T>) -> Matrix {
    // A mask's tables of V's rows pay for themselves only if many rows of A look up many columns.
    let is_worth_a_mask = a.len() >= 64 && v.width >= 5;
    match g {
        Activation::Step if is_worth_a_mask => spread(a, b, v, &|a, out| {
            let parts = a.chunks(MASK_ROWS * b.width);
            for (a, out) in parts.zip(out.chunks_mut(MASK_ROWS * v.width)) {
                arch.dispatch(Compare(a, b)).multiply(arch, v, out);
            }
        }),
        Activation::Step => by_tiles(arch, Step, a, b, v),
        Activation::Ramp => by_tiles(arch, Ramp, a, b, v),
        Activation::ExpCubic { rate, cubic } => by_tiles(arch, ExpCubic(rate, cubic), a, b, v),
        Activation::ExpPair { rate } => by_tiles(arch, ExpPair(rate), a, b, v),
    }
}

/// Rows of A in one mask: enough to pay for its tables, while memory stays linear in B.
const MASK_ROWS: usize = 1008;

impl Mask {
    /// The steps 1\[A\[a\]·B\[b\] > 0\], to be used more than once.
    pub fn new(a: &Matrix, b: &Operand) -> Self {
        assert_eq!(a.width(), b.width, "A and B differ in dimension");
        match b.values {
            Values::Single(_) => b.arch.dispatch(Compare::<f32>(a.values(), b.rows())),
            Values::Double(_) => b.arch.dispatch(Compare::<f64>(a.values(), b.rows())),
        }
    }

    /// What [`sum`] gives for [`Activation::Step`], on one thread.
    pub fn times(&self, v: &Operand) -> Matrix {
        let mut out = Matrix::zeros(self.rows, v.width);
        match v.values {
            Values::Single(_) => self.multiply::<f32>(v.arch, v.rows(), out.values_mut()),
            Values::Double(_) => self.multiply::<f64>(v.arch, v.rows(), out.values_mut()),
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
    spread(a, b, v, &|a, out| arch.dispatch(Tiles { g, a, b, v, out }))
}

/// Fills the rows of the result that belong to some rows of A.
type Run<'a> = dyn Fn(&[f64], &mut [f64]) + Sync + 'a;

/// Shares the rows of A among the free threads. `run` takes some of them, and their rows of the result.
fn spread<T: Real>(a: &Matrix, b: Rows<T>, v: Rows<T>, run: &Run) -> Matrix {
    let mut out = Matrix::zeros(a.len(), v.width);
    let work = a.len() * (b.values.len() + v.values.len());
    let free = threads::free_for(work);
    let share = a.len().div_ceil(if free > 1 { 4 * free } else { 1 });
    let share = share.max(1).next_multiple_of(WIDEST_TILE);
    let outs = out.values_mut().chunks_mut(share * v.width);
    let parts = a.values().chunks(share * a.width()).zip(outs).collect();
    threads::in_parts(parts, work, &|(a, out)| run(a, out));
    out
}
