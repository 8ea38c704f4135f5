//! The kernel in `f32`, between two marks: the processor's peak, and what a matrix library gives.
//!
//! An "element" of throughput is one floating-point operation, so Gelem/s reads as GFLOP/s. Only
//! the multiply-adds of the two matrix products count, as two operations each; g is free.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use pulp::{Simd, WithSimd};
use shallow_ebm::compute::kernel::{self, Activation};
use shallow_ebm::{Matrix, Points, Precision, Stream};

/// Multiply-adds on registers alone, in enough independent chains to hide their latency.
struct MultiplyAdds;

const CHAINS: usize = 12;
const ROUNDS: usize = 100_000;

impl WithSimd for MultiplyAdds {
    /// The number of operations done.
    type Output = usize;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> usize {
        // Opaque values, so that the compiler can neither merge the chains nor solve them.
        let [factor, term] = black_box([simd.splat_f32s(0.5); 2]);
        let mut chains = black_box([term; CHAINS]);
        for _ in 0..ROUNDS {
            for chain in &mut chains {
                *chain = simd.mul_add_e_f32s(*chain, factor, term);
            }
        }
        black_box(chains);
        2 * ROUNDS * CHAINS * S::F32_LANES
    }
}

pub fn peak(criterion: &mut Criterion) {
    let run = || shallow_ebm::compute::instructions::chosen().dispatch(MultiplyAdds);
    criterion
        .benchmark_group("kernel")
        .throughput(Throughput::Elements(run() as u64))
        .bench_function("peak", |bencher| bencher.iter(run));
}

pub fn uses(criterion: &mut Criterion) {
    use Activation::{ExpPair, Ramp, Step};
    // The rows of A, the rows of B, their dimension, and the width of V.
    for (name, g, [outer, inner, dimension, width]) in [
        ("energies", Ramp, [1000, 500, 15, 1]),
        ("scores", Step, [500, 500, 15, 15]),
        ("gradient", Step, [500, 1000, 15, 15]),
        ("ksd", ExpPair { rate: 1.0 }, [500, 500, 15, 15]),
    ] {
        let terms = if matches!(g, ExpPair { .. }) { 2 } else { 1 };
        let mut stream = Stream::new(1);
        let a = Points::uniform(outer, dimension, &mut stream);
        let b = Points::uniform(inner, dimension, &mut stream);
        let v = (0..terms * inner * width).map(|_| stream.normal());
        let v = Matrix::new(width, v.collect());

        let operands = [&*b, &v].map(|matrix| Precision::Single.operand(matrix));
        let fused = || kernel::sum(g, &a, &operands[0], &operands[1]);
        let mut unfused = Unfused::new(g, &a, &b, &v);
        unfused.run();
        unfused.assert_gives(&fused());

        let operations = 2 * outer * inner * (dimension + terms * width);
        criterion
            .benchmark_group(format!("kernel/{name}"))
            .throughput(Throughput::Elements(operations as u64))
            .bench_function("fused", |bencher| bencher.iter(fused))
            .bench_function("faer", |bencher| bencher.iter(|| unfused.run()));
    }
}

/// The same sum by faer: a product, a vectorised pass over it, and a second product.
struct Unfused {
    g: Activation,
    a: Mat<f32>,
    b: Mat<f32>,
    /// For `ExpPair`, the even rows of V and then the odd ones.
    v: Mat<f32>,
    activations: Mat<f32>,
    out: Mat<f32>,
}

impl Unfused {
    fn new(g: Activation, a: &Matrix, b: &Matrix, v: &Matrix) -> Self {
        let rounded = |m: &Matrix| Mat::from_fn(m.len(), m.width(), |i, j| m.row(i)[j] as f32);
        let terms = v.len() / b.len();
        let by_term = (0..terms).flat_map(|term| (term..v.len()).step_by(terms));
        Self {
            g,
            a: rounded(a),
            b: rounded(b),
            v: rounded(&v.select(by_term)),
            activations: Mat::zeros(a.len(), v.len()),
            out: Mat::zeros(a.len(), v.width()),
        }
    }

    fn run(&mut self) {
        let products = self.activations.subcols_mut(0, self.b.nrows());
        let b = self.b.transpose();
        matmul(products, Accum::Replace, &self.a, b, 1.0, Par::Seq);
        shallow_ebm::compute::instructions::chosen().dispatch(&mut *self);
        let (g, v) = (&self.activations, &self.v);
        matmul(&mut self.out, Accum::Replace, g, v, 1.0, Par::Seq);
    }

    /// A race means nothing unless both sides compute the same thing.
    fn assert_gives(&self, fused: &Matrix) {
        let fused = Mat::from_fn(fused.len(), fused.width(), |i, j| fused.row(i)[j] as f32);
        // Far above rounding: one inner product that rounds across a step is allowed.
        assert!((&fused - &self.out).norm_l2() < 0.01 * fused.norm_l2());
    }
}

/// The pass, as plain loops that the compiler vectorises under the dispatched instruction set.
impl WithSimd for &mut Unfused {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        let (first, mut second) = self.activations.split_at_col_mut(self.b.nrows());
        for (index, column) in first.col_iter_mut().enumerate() {
            let column = contiguous(column);
            match self.g {
                Activation::Ramp => column.iter_mut().for_each(|t| *t = t.max(0.0)),
                Activation::Step => column.iter_mut().for_each(|t| *t = f32::from(*t > 0.0)),
                _ => {
                    for (t, other) in column
                        .iter_mut()
                        .zip(contiguous(second.as_mut().col_mut(index)))
                    {
                        let k = exp_minus_one(*t);
                        (*t, *other) = (k, *t * k);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn contiguous(column: faer::ColMut<'_, f32>) -> &mut [f32] {
    let column = column.try_as_col_major_mut();
    column.expect("a `Mat` is column-major").as_slice_mut()
}

/// e^(t − 1) on [−1, 1], by Taylor's series. `f32::exp` would not vectorise, and so lose unfairly.
#[inline(always)]
fn exp_minus_one(t: f32) -> f32 {
    const FACTORIALS: [f32; 9] = [1., 1., 2., 6., 24., 120., 720., 5040., 40320.];
    let mut sum = 0.0f32;
    for factorial in FACTORIALS.into_iter().rev() {
        sum = sum.mul_add(t, 1.0 / (std::f32::consts::E * factorial));
    }
    sum
}
