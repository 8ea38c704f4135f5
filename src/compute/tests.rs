//! The kernel against a plain loop, on every instruction set of this machine.

use pulp::Arch;

use super::instructions::offered as instruction_sets;
use super::kernel::{Activation, Factors, Operand, sum, sum_with_factors};
use super::mask::Mask;
use super::packed::Packed;
use super::products::{Branch, Factor, Over, Products};
use super::{Matrix, Precision, Stream, add_scaled, dot, normalize, threads};

fn unit_rows(rows: usize, width: usize, stream: &mut Stream) -> Matrix {
    let mut matrix = Matrix::new(width, (0..rows * width).map(|_| stream.normal()).collect());
    matrix.rows_mut().for_each(normalize);
    matrix
}

/// B, for sums with these instructions.
fn on(arch: Arch, mut b: Operand) -> Operand {
    b.arch = arch;
    b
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
                    let (b, v) = (precision.operand(&b), precision.operand(&v));
                    let found = sum(g, &a, &on(arch, b), &v);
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

fn assert_close(found: &[f64], expected: &[f64], tolerance: f64, case: &dyn std::fmt::Debug) {
    assert_eq!(found.len(), expected.len(), "{case:?}");
    for (found, expected) in found.iter().zip(expected) {
        assert!(
            (found - expected).abs() < tolerance,
            "{case:?}: {found} ≠ {expected}"
        );
    }
}

/// Rows of odd sixteenths, whose inner products and sums `f32` holds exactly.
fn exact_rows(rows: usize, width: usize, stream: &mut Stream) -> Matrix {
    let values = (0..rows * width).map(|_| (2.0 * stream.below(16) as f64 - 15.0) / 16.0);
    Matrix::new(width, values.collect())
}

fn plain_steps(a: &Matrix, b: &Matrix, v: &Matrix) -> Matrix {
    let mut out = Matrix::zeros(a.len(), v.width());
    for (out, a) in out.rows_mut().zip(a.rows()) {
        for (b, v) in b.rows().zip(v.rows()) {
            add_scaled(out, f64::from(dot(a, b) > 0.0), v);
        }
    }
    out
}

#[test]
fn masks_give_the_sums_of_steps_exactly() {
    let mut stream = Stream::new(3);
    // Every remainder of a word, and more rows than one mask holds.
    for (rows, terms) in (0..=66)
        .map(|terms| (64 + terms, terms))
        .chain([(2100, 70)])
    {
        let (dimension, width) = (2 + stream.below(20), 5 + stream.below(36));
        let [a, b, v, w] = [
            (rows, dimension),
            (terms, dimension),
            (terms, width),
            (rows, width),
        ]
        .map(|(rows, width)| exact_rows(rows, width, &mut stream));
        let (expected, some) = (plain_steps(&a, &b, &v), [rows - 1, 0, 40, 0]);
        for precision in [Precision::Single, Precision::Double] {
            let operands = [&b, &v, &w].map(|matrix| precision.operand(matrix));
            for arch in instruction_sets() {
                let b = on(arch, precision.operand(&b));
                let found = sum(Activation::Step, &a, &b, &operands[1]);
                assert!(
                    found == expected,
                    "{arch:?}, {precision:?}, {rows} × {terms}"
                );
            }
            let mask = Mask::new(&a, &operands[0]);
            assert!(mask.select(&some).times(&operands[1]) == expected.select(some));
            assert!(mask.transposed().times(&operands[2]) == plain_steps(&b, &a, &w));
        }
    }
}

#[test]
fn a_neuron_that_is_nan_is_inactive_on_every_instruction_set() {
    let (b, v) = (
        Matrix::from_rows(2, [[f64::NAN, 0.0], [2.0, 0.0]]),
        Matrix::new(5, vec![1.0; 10]),
    );
    for (arch, rows) in instruction_sets()
        .into_iter()
        .flat_map(|arch| [(arch, 1), (arch, 64)])
    {
        for precision in [Precision::Single, Precision::Double] {
            let (a, b, v) = (
                Matrix::new(2, vec![1.0; 2 * rows]),
                on(arch, precision.operand(&b)),
                precision.operand(&v),
            );
            assert_eq!(
                sum(Activation::Ramp, &a, &b, &v).row(0),
                [2.0; 5],
                "{arch:?}"
            );
            assert_eq!(
                sum(Activation::Step, &a, &b, &v).row(0),
                [1.0; 5],
                "{arch:?}"
            );
        }
    }
}

#[test]
fn a_packed_pass_matches_plain_loops() {
    let mut stream = Stream::new(4);
    for (dimension, count, m) in [
        (2, 1, 1),
        (3, 500, 0),
        (4, 192, 2),
        (8, 700, 7),
        (15, 385, 30),
        (5, 2 * threads::PART + 50, 8),
    ] {
        let points = exact_rows(count, dimension, &mut stream);
        let mut lifted = points.clone();
        lifted.scale(2.0);
        let (lifted, neurons) = (
            lifted.with_column(1.0),
            exact_rows(m, dimension + 1, &mut stream),
        );
        let weights: Vec<f64> = (0..m).map(|_| stream.normal() / m as f64).collect();
        let energy = |z| {
            neurons
                .rows()
                .zip(&weights)
                .map(|(u, w)| w * dot(u, z).max(0.0))
                .sum()
        };
        let energies: Vec<f64> = lifted.rows().map(energy).collect();
        let gradients = |coefficients: &[f64]| {
            let mut v = lifted.clone();
            v.scale_rows(coefficients.iter().copied());
            plain_steps(&neurons, &lifted, &v).into_values()
        };
        // Far past the range of an `f32` exponential, and rising, so that the shift must follow.
        let log_weights: Vec<f64> = (0..count)
            .map(|i| 100.0 + i as f64 / (count / 6 + 1).next_power_of_two() as f64)
            .collect();
        let masses: Vec<f64> = log_weights
            .iter()
            .zip(&energies)
            .map(|(w, f)| (w - f).exp())
            .collect();
        let total: f64 = masses.iter().sum();
        let masses: Vec<f64> = masses.iter().map(|mass| mass / total).collect();

        for arch in instruction_sets() {
            let (mut packed, case) = (Packed::new(&points, 2.0, Some(1.0)), (arch, dimension));
            packed.arch = arch;
            assert_eq!(
                packed.select(&[count - 1, 0]),
                lifted.select([count - 1, 0])
            );
            let found = packed.energies(&neurons, &weights);
            assert_close(&found[..count], &energies, 2e-5, &case);
            let mut column = packed.column(masses.iter().copied(), 0.0);
            let weighted = packed.weighted(&neurons, &weights, &column);
            let logs = packed.column(log_weights.iter().copied(), f32::NEG_INFINITY);
            let gibbs = packed.gibbs(&neurons, &weights, &logs, &mut column);
            assert_close(
                &[weighted.value, gibbs.value],
                &[dot(&masses, &energies), total.ln()],
                2e-5,
                &case,
            );
            assert_close(&[column[0].into()], &[100.0 - energies[0]], 2e-5, &case);
            for sums in [weighted, gibbs] {
                assert_close(sums.gradients.values(), &gradients(&masses), 2e-5, &case);
            }
        }
    }
}

#[test]
fn products_match_their_polynomials_written_out() {
    let factor = |coordinate, last, rise, fall| Factor {
        coordinate,
        last,
        before: 0,
        rise,
        fall,
    };
    let branch = |depth, factor, leaves: &[(u32, u32)]| Branch {
        depth,
        factor,
        leaves: leaves.to_vec(),
    };
    let products = Products {
        count: 4,
        factors: vec![
            factor(0, 0, 2.0, 0.0),
            factor(1, 0, 1.0, 0.0),
            factor(1, 2, 3.0, 0.5),
        ],
        branches: vec![
            branch(0, 0, &[(1, 2), (3, 0)]),
            branch(1, 1, &[(2, 3), (3, 1)]),
        ],
    };
    let written_out = |x: &[f64]| {
        let quadratic = 3.0 * x[1] * x[1] - 0.5 * dot(x, x);
        [
            quadratic,
            2.0 * x[0] * quadratic,
            2.0 * x[0],
            2.0 * x[0] * x[1],
        ]
    };
    let mut stream = Stream::new(5);
    let (points, weights) = (
        exact_rows(threads::PART + 101, 2, &mut stream),
        exact_rows(threads::PART + 101, 1, &mut stream),
    );
    let coefficients = [0.5, -1.0, 2.0, 3.0];
    let values: Vec<f64> = points
        .rows()
        .map(|x| dot(&written_out(x), &coefficients))
        .collect();
    let mut moments = [0.0; 4];
    points
        .rows()
        .zip(weights.values())
        .for_each(|(x, &w)| add_scaled(&mut moments, w, &written_out(x)));
    for arch in instruction_sets() {
        for case @ (precision, tolerance) in [(Precision::Single, 1e-4), (Precision::Double, 1e-13)]
        {
            let sum = |over| products.sum(arch, over, &points, precision);
            assert_close(
                &sum(Over::Polynomials(&coefficients)),
                &values,
                tolerance,
                &(arch, case),
            );
            assert_close(
                &sum(Over::Points(weights.values())),
                &moments,
                tolerance,
                &(arch, case),
            );
        }
    }
}

#[test]
fn the_kernel_gives_the_same_bits_at_any_thread_count() {
    let mut stream = Stream::new(2);
    let (a, b) = (
        unit_rows(1001, 7, &mut stream),
        unit_rows(703, 7, &mut stream),
    );
    let b = Precision::Single.operand(&b);
    let packed = Packed::new(&unit_rows(5 * threads::PART, 7, &mut stream), 1.0, None);
    let (weights, logs) = (vec![0.01; a.len()], packed.column([], 0.0));
    let pass = || {
        packed
            .gibbs(&a, &weights, &logs, &mut logs.clone())
            .gradients
    };
    let (basis, points) = (
        crate::sec4_guarantees::basis(7, &[1, 2, 4]),
        unit_rows(5 * threads::PART, 7, &mut stream),
    );
    let moments = || basis.moments(&vec![1.0; points.len()], &points, Precision::Single);
    let with_threads = |count| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(count)
            .build()
            .unwrap();
        pool.install(|| {
            (
                sum(Activation::Step, &a, &b, &b),
                pass(),
                threads::both(pass, moments),
            )
        })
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

#[test]
fn factored_sums_match_a_plain_loop_for_each_group() {
    let mut stream = Stream::new(9);
    for (rows, terms, groups) in [(1, 0, 1), (50, 127, 3), (240, 300, 10), (130, 20, 70)] {
        let [a, b] = [rows, terms].map(|count| unit_rows(count, 11, &mut stream));
        let factors = unit_rows(terms, groups, &mut stream);
        for (arch, precision) in instruction_sets()
            .into_iter()
            .flat_map(|arch| [(arch, Precision::Single), (arch, Precision::Double)])
        {
            let (sums, counts) = sum_with_factors(
                &a,
                &on(arch, precision.operand(&b)),
                &Factors::new(precision, &factors),
            );
            for (row, count) in counts.into_iter().enumerate() {
                let mut v = b.clone();
                v.scale_rows(factors.rows().map(|factors| factors[row % groups]));
                let expected = plain_loop(Activation::Step, a.row(row), &b, &v.with_column(1.0));
                for (found, expected) in sums
                    .row(row)
                    .iter()
                    .chain([&count])
                    .zip(expected.unwrap_or_default())
                {
                    assert!(
                        (found - expected).abs() < 1e-4,
                        "{arch:?}, row {row} of {rows}"
                    );
                }
            }
        }
    }
}
