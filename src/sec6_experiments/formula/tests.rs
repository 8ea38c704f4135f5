use std::collections::BTreeMap;

use super::Formula;
use crate::compute::{Matrix, Stream};
use crate::sec3_setting::{Energy, Points};
use crate::sec6_experiments::tests::formula;

fn parse(text: &str, dimension: usize) -> Result<(Formula, String), String> {
    let parameters = BTreeMap::from([("a".into(), -2.0), ("J_2".into(), 0.5)]);
    Formula::parse(text, dimension, &parameters)
}

#[test]
fn a_formula_means_what_it_does_on_paper() {
    let points = Points::uniform(37, 12, &mut Stream::new(1));
    type Plain = fn(&[f64]) -> f64;
    let cases: [(&str, Plain); 18] = [
        ("-x1^2", |x| -x[0] * x[0]),
        ("-3*X1**2 − x_2^2 + x12", |x| {
            -3.0 * x[0] * x[0] - x[1] * x[1] + x[11]
        }),
        ("1 - x1 - x2 + x10", |x| 1.0 - x[0] - x[1] + x[9]),
        ("x1/2/3*x2", |x| x[0] / 6.0 * x[1]),
        ("x1/-2^2*3", |x| -0.75 * x[0]),
        ("2^-x1*3 - -x2", |x| 3.0 * (-x[0]).exp2() + x[1]),
        ("2^(-x1^2) + --x3", |x| (-x[0] * x[0]).exp2() + x[2]),
        ("sin(2*sqrt(D)*x1)", |x| (48f64.sqrt() * x[0]).sin()),
        ("-cos(x1)^2 + 1.5e-1*pi", |x| {
            0.15 * std::f64::consts::PI - x[0].cos().powi(2)
        }),
        ("-max(x1 + x2, min(0, -x3))*2", |x| {
            -2.0 * (x[0] + x[1]).max((-x[2]).min(0.0))
        }),
        ("exp(-x1^2) - 2 - 3", |x| (-x[0] * x[0]).exp() - 5.0),
        ("7", |_| 7.0),
        ("a^2*x1 - a + J_2", |x| 4.0 * x[0] + 2.5),
        ("x[0] + 2*x[D + 1] + 3*x[-13] + x[D/2]", |x| {
            x[11] + 2.0 * x[0] + 3.0 * x[10] + x[5]
        }),
        ("-sum(i, 1, D, x[i]*x[i+1] - i)^2/1e4", |x| {
            let ring: f64 = (0..12).map(|i| x[i] * x[(i + 1) % 12]).sum();
            -(ring - 78.0).powi(2) / 1e4
        }),
        ("sum(i, 1, D, sum(j, i + 1, D, x[i]*x[j]))", |x| {
            (x.iter().sum::<f64>().powi(2) - 1.0) / 2.0
        }),
        ("sum(k, a, 1, -k*x[k])", |x| 2.0 * x[9] + x[10] - x[0]),
        ("x1 + sum(i, 3, 2, sin(x[i]))", |x| x[0]),
    ];
    for (text, plain) in cases {
        let found = parse(text, 12).unwrap().0.energies(&points);
        assert_eq!(found.len(), 37);
        assert!(
            points
                .rows()
                .zip(found)
                .all(|(x, f)| (f - plain(x)).abs() < 1e-12),
            "{text}"
        );
    }
}

#[test]
fn the_score_is_that_of_the_derivative() {
    for dimension in [2, 5] {
        let points = Points::uniform(50, dimension, &mut Stream::new(2));
        let mut expected = Matrix::zeros(50, dimension);
        for (score, x) in expected.rows_mut().zip(points.rows()) {
            score[..2].copy_from_slice(&[-x[1] - x[0].signum(), -x[0]]);
        }
        points.project_on_tangents(&mut expected);
        let found = parse("x1*x2 + abs(x1)", dimension)
            .unwrap()
            .0
            .scores(&points);
        assert!(
            found
                .values()
                .iter()
                .zip(expected.values())
                .all(|(a, b)| (a - b).abs() < 1e-7)
        );
    }
}

#[test]
fn a_fault_is_named_with_its_place() {
    let cases = [
        ("x1 + x4", "character 6, at \"x4\": there is no x4"),
        (
            "sinus(x1)",
            "character 1, at \"sinus(x1)\": sinus is not known",
        ),
        ("2x1", "needs its *"),
        ("2 x1", "character 3"),
        ("sin(x1 + (x2)", "character 4"),
        ("x1)", "never opened"),
        ("x1 * * x2", "character 6"),
        ("x1 +", "at its end"),
        ("", "at its end"),
        ("0,5*x1", "with a point"),
        ("max(x1)", "two values"),
        ("max(x1,x2,x3)", "two values"),
        ("2^x1^2", "needs brackets"),
        ("π + d", "character 5"),
        (
            "b*x1",
            "b is not known; the names are x1 to x3, D, J_2, a, pi",
        ),
        (
            "sum(i, 1, D, x[j])",
            "character 16, at \"j])\": j is not known",
        ),
        ("sum(i, 1, 2, x1) + i", "character 20"),
        ("sum(i, 2, 1, y)", "character 14"),
        (
            "x[1.5]",
            "character 3, at \"1.5]\": this is 1.5, where a whole",
        ),
        (
            "x[x1]",
            "character 3, at \"x1]\": an index or a limit cannot",
        ),
        ("x[1)", "a ] must come here"),
        (
            "x[1",
            "character 2, at \"[1\": this bracket is never closed",
        ),
        ("x + 1", "x is not known"),
        ("sum(i, 1, D/2, x1)", "character 11"),
        (
            "sum(a, 1, 2, x1)",
            "character 5, at \"a, 1, 2, x1)\": the index needs",
        ),
        ("sum(x1, 1, 2, x1)", "character 5"),
        ("sum(x1)", "character 5"),
        ("sum(i, 1, 2)", "as in sum(i, 1, D, x[i])"),
        ("sum(i, 1, 1e9, x[i])", "past the limit"),
        (&"(".repeat(65), "64 deep"),
    ];
    for (text, expected) in cases {
        let fault = parse(text, 3).err().unwrap();
        assert!(fault.contains(expected), "{text}: {fault}");
    }
}

/// The spelling names a teacher's random streams, so it must never change.
#[test]
fn a_sum_or_a_parameter_is_the_very_formula_that_it_stands_for() {
    let spelling = |text| parse(text, 3).unwrap().1;
    assert_eq!(
        spelling("-Max(x1, 2^-X_2) + --sin(D*x3)/1e1"),
        "0~({0} max 2^ negative {1})+sin(3*{2})/10"
    );
    assert_eq!(
        spelling("J_2*sum(i, 1, D, -x[i]*x[i+1] + i)"),
        spelling("0.5*(-x1*x2 + 1 + -x2*x3 + 2 + -x3*x1 + 3)")
    );
}

#[test]
fn the_longest_formula_needs_no_deep_stack() {
    let (formula, _) = parse(&["x1"; 33_000].join("+"), 2).unwrap();
    assert_eq!(formula.energies(&Matrix::new(2, vec![1.0, 0.0])), [33e3]);
}

#[test]
fn a_formula_reads_each_spelling_of_a_number_and_of_a_sign() {
    for (text, value) in [
        ("1e-12*x1", 1e-12),
        ("2.5E+10 - .5e1", 2.5e10 - 5.0),
        ("2**3−x_1", 7.0),
        ("e-10+π", std::f64::consts::E - 10.0 + std::f64::consts::PI),
    ] {
        assert_eq!(
            formula(text, 2).energies(&Points::on_circle([0.0])),
            [value],
            "{text}"
        );
    }
}

#[test]
fn a_formula_suspects_every_top_bottom_and_zero_of_its_parts() {
    // On the circle, the part has 14 tops and 14 bottoms, which is more than its first climbs find.
    let suspects = formula("exp(sin(14*atan2(x2, x1)))", 2)
        .suspected_wells()
        .unwrap();
    for quarter in 0..56 {
        let place = Points::on_circle([f64::from(quarter) * std::f64::consts::TAU / 56.0]);
        assert!(
            suspects
                .dots(place.row(0))
                .iter()
                .any(|&cosine| cosine > 1.0 - 1e-8),
            "{quarter}"
        );
    }
}
