//! The one kernel: out\[a\] = Σ_b g(A\[a\]·B\[b\]) · V\[b\].
//!
//! Energies, scores, gradients, critics and kernel sums all have this shape. It is computed tile
//! by tile (see `tile`), so the matrix of inner products is never stored. Each row of the output
//! is summed by one thread in one order, which makes it the same at any thread count.

use std::borrow::Cow;

use pulp::Arch;
use rayon::prelude::*;

use super::activation::{ExpCubic, ExpPair, Lanewise, Ramp, Step};
use super::lanes::Real;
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
    sum_with(Arch::new(), g, a, b, v)
}

/// The name of the vector instructions that [`sum`] uses on this machine.
pub fn instruction_set() -> &'static str {
    match Arch::new() {
        Arch::Scalar => "scalar",
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Arch::V3(_) => "AVX2",
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Arch::V4(_) => "AVX-512",
        _ if cfg!(target_arch = "aarch64") => "NEON",
        _ => "other",
    }
}

/// Call after a faer product and before scalar work. faer leaves the upper halves of the vector
/// registers in use, which slows `f64::exp` thirtyfold; a return from the kernel clears them.
pub(crate) fn reset_vector_registers() {
    let one = Matrix::zeros(1, 1);
    let operand = Precision::Double.operand(&one);
    std::hint::black_box(sum(Activation::Ramp, &one, &operand, &operand));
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
        Activation::Step => spread(arch, Step, a, b, v),
        Activation::Ramp => spread(arch, Ramp, a, b, v),
        Activation::ExpCubic { rate, cubic } => spread(arch, ExpCubic(rate, cubic), a, b, v),
        Activation::ExpPair { rate } => spread(arch, ExpPair(rate), a, b, v),
    }
}

/// Multiply-adds below which waking another thread costs more than it saves.
const WORTH_A_THREAD: usize = 4_000_000;

/// Shares the rows of A among the free threads.
fn spread<T: Real, G: Lanewise<TERMS>, const TERMS: usize>(
    arch: Arch,
    g: G,
    a: &Matrix,
    b: Rows<T>,
    v: Rows<T>,
) -> Matrix {
    assert_eq!(TERMS * b.len(), v.len(), "B and V differ in length");
    let mut out = Matrix::zeros(a.len(), v.width);
    let run = |(a, out)| arch.dispatch(Tiles { g, a, b, v, out });
    let work = a.len() * (b.values.len() + v.values.len());
    let threads = if work < WORTH_A_THREAD {
        1
    } else {
        threads::available()
    };
    if threads == 1 {
        run((a.values(), out.values_mut()));
    } else {
        let share = a.len().div_ceil(4 * threads).next_multiple_of(WIDEST_TILE);
        let shares = a.values().par_chunks(share * a.width());
        shares
            .zip(out.values_mut().par_chunks_mut(share * v.width))
            .for_each(run);
    }
    out
}
