//! The kernel against a plain loop, on every instruction set of this machine.

use pulp::Arch;

use super::kernel::{Activation, Operand, sum, sum_with};
use super::{Matrix, Precision, Stream, normalize, threads};

fn instruction_sets() -> Vec<Arch> {
    let mut sets = vec![Arch::Scalar, Arch::new()];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if let (Arch::V4(_), Some(narrower)) = (sets[1], pulp::x86::V3::try_new()) {
        sets.push(Arch::V3(narrower));
    }
    sets.dedup_by_key(|set| std::mem::discriminant(set));
    sets
}

fn unit_rows(rows: usize, width: usize, stream: &mut Stream) -> Matrix {
    let mut matrix = Matrix::new(width, (0..rows * width).map(|_| stream.normal()).collect());
    matrix.rows_mut().for_each(normalize);
    matrix
}

/// One row of the sum, or `None` if rounding could tip a step either way.
fn plain_loop(g: Activation, a: &[f64], b: &Matrix, v: &Matrix) -> Option<Vec<f64>> {
    let mut out = vec![0.0; v.width()];
    for (index, b) in b.rows().enumerate() {
        let t: f64 = (0..a.len()).map(|k| a[k] * b[k]).sum();
        for (c, out) in out.iter_mut().enumerate() {
            *out += match g {
                Activation::Step if t.abs() < 1e-6 => return None,
                Activation::Step => f64::from(t > 0.0) * v.row(index)[c],
                Activation::Ramp => t.max(0.0) * v.row(index)[c],
                Activation::ExpCubic { rate, cubic } => {
                    let cubic: f64 = (0..4).map(|k| cubic[k] * t.powi(k as i32)).sum();
                    (rate * (t - 1.0)).exp() * cubic * v.row(index)[c]
                }
                Activation::ExpPair { rate } => {
                    (rate * (t - 1.0)).exp() * (v.row(2 * index)[c] + t * v.row(2 * index + 1)[c])
                }
            };
        }
    }
    Some(out)
}

#[test]
fn the_kernel_matches_a_plain_loop_over_random_shapes() {
    let mut stream = Stream::new(1);
    let mut rows_compared = 0;
    for dimension in 2..=100 {
        let (rows, terms) = (1 + stream.below(70), stream.below(300));
        let width = if dimension % 3 == 0 {
            1
        } else {
            1 + stream.below(18)
        };
        let rate = [0.3, 1.0, 20.0, 3000.0][stream.below(4)];
        let cubic = [0.5, -1.0, 0.25, 2.0];
        let a = unit_rows(rows, dimension, &mut stream);
        let b = unit_rows(terms, dimension, &mut stream);
        for (g, rows_of_v) in [
            (Activation::Step, terms),
            (Activation::Ramp, terms),
            (Activation::ExpCubic { rate, cubic }, terms),
            (Activation::ExpPair { rate }, 2 * terms),
        ] {
            let v = unit_rows(rows_of_v, width, &mut stream);
            let expected: Vec<_> = a.rows().map(|a| plain_loop(g, a, &b, &v)).collect();
            for arch in instruction_sets() {
                // A few hundred roundings of terms of size one, which the rate magnifies.
                for (precision, tolerance) in
                    [(Precision::Single, 3e-5), (Precision::Double, 1e-13)]
                {
                    let (b, v) = (Operand::new(precision, &b), Operand::new(precision, &v));
                    let found = sum_with(arch, g, &a, &b, &v);
                    for (found, expected) in found.rows().zip(&expected) {
                        let Some(expected) = expected else { continue };
                        rows_compared += 1;
                        for (found, expected) in found.iter().zip(expected) {
                            assert!(
                                (found - expected).abs() < tolerance * (rate / 20.0).max(1.0),
                                "{g:?}, {arch:?}, {precision:?}, D = {dimension}: {found} ≠ {expected}"
                            );
                        }
                    }
                }
            }
        }
    }
    assert!(rows_compared > 10_000);
}

#[test]
fn the_kernel_gives_the_same_bits_at_any_thread_count() {
    let mut stream = Stream::new(2);
    let (a, b) = (
        unit_rows(1001, 7, &mut stream),
        unit_rows(703, 7, &mut stream),
    );
    let b = Operand::new(Precision::Single, &b);
    let with_threads = |count| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(count)
            .build()
            .unwrap();
        pool.install(|| sum(Activation::Step, &a, &b, &b))
    };
    assert_eq!(with_threads(1), with_threads(3));
}

#[test]
fn jobs_return_in_order_and_a_failure_is_passed_on() {
    let jobs: Vec<usize> = (0..50).collect();
    assert_eq!(
        threads::run_jobs(&jobs, |&job| Ok::<_, ()>(job)),
        Ok(jobs.clone())
    );
    let failing = threads::run_jobs(&jobs, |&job| if job == 7 { Err(job) } else { Ok(job) });
    assert_eq!(failing, Err(7));
}
