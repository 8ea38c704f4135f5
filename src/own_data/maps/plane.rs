//! A density above 𝕊², seen in the plane in which its energy varies most.
//!
//! Along a unit vector u, the energy varies by 𝔼[(s·u)²], with s the score. So the plane is spanned
//! by the two leading eigenvectors of 𝔼[s sᵀ]. That mean is taken both over the sphere, which sees
//! where the modes lie, and over the model, which sees wells too narrow for uniform points to hit.
//!
//! The picture is the density of (u·x, v·x): the marginal, which projected points can be compared with.

use std::f64::consts::TAU;

use super::field::{Field, Place};
use super::heat_map::HeatMap;
use super::subject::Subject;
use crate::compute::{Matrix, Stream, dense::product, dot, norm, normalize};
use crate::plot::style::{GREY, Pen};
use crate::plot::{Axis, Chart, Look, Series, text};
use crate::sec3_setting::{Energy, Points};

/// The side of the frame, and of the grid of the density.
const SIDE: usize = 480;
/// Draws whose mean is this long are one cluster, some 8° wide at most.
const TIGHT: f64 = 0.99;

pub(super) fn draw(subject: &Subject) -> String {
    let (dots, draws) = (&subject.dots, &subject.draws);
    let [(u, u_share), (v, v_share)] = leading_directions(&scores(subject));
    let project = |x: &[f64]| (dot(&u, x), dot(&v, x));
    let all = || draws.rows().chain(dots.rows()).map(project);
    let x = Axis::linear(format!("u ≈ {}", formula(&u))).including(all().map(|at| at.0));
    let y = Axis::linear(format!("v ≈ {}", formula(&v))).including(all().map(|at| at.1));
    let places = |points: &Points| -> Vec<Place> {
        let place = |(u, v)| (2.0 * x.clipped(u) - 1.0, 2.0 * y.clipped(v) - 1.0);
        points.rows().map(project).map(place).collect()
    };

    let length = |axis: &Axis| axis.value_at(1.0) - axis.value_at(0.0);
    let per_area = (4.0 / (length(&x) * length(&y))).ln();
    let mut field = smoothed(&places(draws));
    let locate = |at: Place| (at, field.at(at) + per_area);
    let [located_draws, located_dots] =
        [draws, dots].map(|points| Vec::from_iter(places(points).into_iter().map(locate)));
    // No point projects beyond the unit circle.
    for (value, (across, up)) in field.values.iter_mut().zip(Field::places(SIDE, SIDE)) {
        let (u, v) = (x.value_at(0.5 + across / 2.0), y.value_at(0.5 + up / 2.0));
        *value += if u.hypot(v) > 1.0 { f64::NAN } else { per_area };
    }
    let heat = HeatMap::new("density of (u, v)", field, &located_draws, &located_dots);

    let other_share = (1.0 - u_share - v_share) / (draws.dimension() - 2) as f64;
    let variation = match [u_share, v_share, other_share].map(|share| 100.0 * share.abs()) {
        [u, v, other] if u.is_finite() => format!(
            "The energy varies most along u and v: they take {u:.1}% and {v:.1}% of its mean \
             squared gradient, and each other direction {other:.1}% on average."
        ),
        _ => "The energy is flat, so any plane would do.".to_owned(),
    };
    let (dimension, count) = (draws.dimension(), draws.len());
    let density = format!("The density of (u, v) is smoothed from {count} draws.");
    let mut caption = format!("D = {dimension}. {variation} {density} {}", heat.caveats);
    caption += &subject.explain("Dots");
    let side = SIDE as f64;
    heat.page(subject, &caption, (side, side), 100.0, |canvas, frame| {
        let chart = Chart { frame, x, y };
        chart.axes(canvas);
        let rim = (0..=1440).map(|k| (TAU * f64::from(k) / 1440.0).sin_cos());
        Series::new("", Look::line(Pen::solid(GREY, 0.9)), rim).draw(canvas, &chart);
    })
}

/// The scores at the draws and at as many uniform points, scaled so that each set weighs the same.
fn scores(subject: &Subject) -> Matrix {
    let (draws, dimension) = (&subject.draws, subject.draws.dimension());
    // The uniform points would show one tight cluster edge-on, as a line.
    let tight = norm(&draws.sum_of_rows(1.0)) > TIGHT * draws.len() as f64;
    let mut stream = Stream::new(subject.seed).child("plane");
    let uniform = (!tight).then(|| Points::uniform(draws.len(), dimension, &mut stream));
    let sets = [draws].into_iter().chain(&uniform).flat_map(|points| {
        let mut scores = subject.density.model().scores(points).into_values();
        normalize(&mut scores);
        scores
    });
    Matrix::new(dimension, sets.collect())
}

/// The two leading eigenvectors of Σ s sᵀ over the rows s, each with its eigenvalue's share of the
/// trace. The largest entry of each is positive.
fn leading_directions(scores: &Matrix) -> [(Vec<f64>, f64); 2] {
    let moments = product(scores.view().transpose(), scores.view());
    let (values, vectors) = moments.eigen().expect("a usable model has finite scores");
    [1, 2].map(|rank| {
        let index = values.len() - rank;
        let (value, vector) = (values[index], vectors.row(index));
        let sign = vector[by_size(vector)[0]].signum();
        let direction = vector.iter().map(|entry| sign * entry).collect();
        (direction, value / values.iter().sum::<f64>())
    })
}

/// The indices of a vector, from its largest entry to its smallest.
fn by_size(vector: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..vector.len()).collect();
    order.sort_by(|&i, &j| vector[j].abs().total_cmp(&vector[i].abs()));
    order
}

/// The largest terms of direction·x, as in 0.80 x2 − 0.59 x5 + …
fn formula(direction: &[f64]) -> String {
    let (mut terms, mut left_out) = (Vec::new(), 1.0);
    for axis in by_size(direction) {
        if left_out < 0.01 {
            break;
        } else if terms.len() == 4 {
            terms.push("…".to_owned());
            break;
        }
        terms.push(text::decimal(direction[axis], 2) + &format!(" x{}", axis + 1));
        left_out -= direction[axis].powi(2);
    }
    terms.join(" + ").replace("+ −", "− ")
}

/// The log-density of some places, by a Gaussian kernel estimate, where the frame is 2 by 2.
///
/// Scott's bandwidth is made for one mode, and would blur several. So some fractions of it are tried,
/// and the likelihood of a held-out fifth of the places chooses one.
fn smoothed(places: &[Place]) -> Field {
    let (held_out, kept) = places.split_at(places.len() / 5);
    // A lone draw in a tail must not decide.
    let floor = -(4.0 * places.len() as f64).ln();
    let candidates = [1.0, 0.5, 0.25, 0.125, 0.0625].map(|fraction| {
        let field = kernel_estimate(kept, fraction);
        let likelihood = held_out.iter().map(|&place| field.at(place).max(floor));
        (likelihood.sum::<f64>(), fraction)
    });
    let better = |a: (f64, f64), b: (f64, f64)| if b.0 > a.0 { b } else { a };
    kernel_estimate(places, candidates.into_iter().fold(candidates[0], better).1)
}

/// The same with a `fraction` of Scott's bandwidth σ·n^(−1/6) along each axis.
fn kernel_estimate(places: &[Place], fraction: f64) -> Field {
    let (count, cell) = (places.len() as f64, 2.0 / SIDE as f64);
    let (columns, values) = (SIDE, vec![0.0; SIDE * SIDE]);
    let mut field = Field { columns, values };
    for index in Vec::from_iter(places.iter().filter_map(|&place| field.cell(place))) {
        field.values[index] += 1.0 / (count * cell * cell);
    }
    let (across, up): (Vec<f64>, Vec<f64>) = places.iter().copied().unzip();
    // Each pass smooths along the rows and transposes.
    for values in [across, up] {
        let mean = values.iter().sum::<f64>() / count;
        let deviation = (dot(&values, &values) / count - mean * mean).sqrt();
        let width = (fraction * deviation * count.powf(-1.0 / 6.0) / cell).max(1.0);
        let reach = (5.0 * width) as usize;
        let bell = |k: usize| (-0.5 * ((k as f64 - reach as f64) / width).powi(2)).exp();
        let kernel = Vec::from_iter((0..=2 * reach).map(|k| bell(k) / (width * TAU.sqrt())));
        let at = |k: usize| {
            let (row, column) = (&field.values[k % SIDE * SIDE..][..SIDE], k / SIDE);
            let in_reach = &row[column.saturating_sub(reach)..];
            dot(in_reach, &kernel[reach.saturating_sub(column)..])
        };
        field.values = (0..SIDE * SIDE).map(at).collect();
    }
    (field.values.iter_mut()).for_each(|value| *value = value.ln());
    field
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_direction_is_written_by_its_largest_terms() {
        assert_eq!(formula(&[0.0, -0.6, 0.001, 0.8]), "0.80 x4 − 0.60 x2");
        assert!(formula(&[0.4; 6]).ends_with("0.40 x4 + …"));
    }

    #[test]
    fn the_smoothed_density_of_normal_draws_is_the_normal_density() {
        let mut stream = Stream::new(1);
        let draw = |_| (0.2 + 0.1 * stream.normal(), -0.1 + 0.2 * stream.normal());
        let field = smoothed(&Vec::from_iter((0..100_000).map(draw)));
        for (a, b) in [(0.0, 0.0), (1.0, 0.0), (0.0, -1.0), (-1.0, 0.5)] {
            let exact = -(a * a + b * b) / 2.0 - (TAU * 0.1 * 0.2).ln();
            let found = field.at((0.2 + 0.1 * a, -0.1 + 0.2 * b));
            // Over 2000 draws share each kernel, for a standard error of 0.02.
            assert!((found - exact).abs() < 0.1, "{found} ≠ {exact}");
        }
    }

    #[test]
    fn smoothing_keeps_two_tight_clusters_tight() {
        let mut stream = Stream::new(1);
        let draw = |k: usize| {
            (
                [-0.8, 0.8][k % 2] + 0.02 * stream.normal(),
                0.02 * stream.normal(),
            )
        };
        let field = smoothed(&Vec::from_iter((0..20_000).map(draw)));
        // Scott's own bandwidth would lower the peak by 2 nats.
        let exact = (0.5 / (TAU * 0.02 * 0.02)).ln();
        assert!((field.at((0.8, 0.0)) - exact).abs() < 0.3);
    }
}
