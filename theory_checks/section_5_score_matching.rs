//! # Score matching, and why a ReLU network needs its finite-step form
//!
//! **Claim.** The loss R of conditional noise contrast is least at the true energy, at any step. As
//! the step shrinks, d·R tends to Hyvärinen's loss J = 𝔼 ½|∇f|² − Δf. For a ReLU, Δf has a part on
//! the kink, which the chain rule drops and R keeps.
//!
//! **Verdict.** Holds. Without the kink, J is least at a weight of the wrong sign.
//!
//! **Oracle.** The Laplacians of a linear function, a quadratic and a neuron in closed form, with
//! means by quadrature. For the gradient, R written out pair by pair and differenced.
//!
//! **Control.** The Laplacian of flat space, J by the chain rule, and a weight that is too large.

use shallow_ebm::sec3_setting::RejectionSampler;
use shallow_ebm::sec5_algorithms::Space;
use shallow_ebm::sec5_algorithms::cnce::{Contrast, spread};
use shallow_ebm::{Network, Precision, Stream};

use crate::support::*;

/// A dimension, some data, and the energy a·(u·x) + b·(v·x)².
type Smooth = (
    Dimension<2, 8>,
    Several<Point, 1, 5>,
    (Between<-3, 3>, Point),
    (Between<1, 4>, Point),
);

/// d·R at a tiny step, against J.
fn limit((Dimension(dimension), data, (a, u), (b, v)): Smooth) -> Comparison {
    let (a, b, d) = (a.0, b.0, dimension as f64 - 1.0);
    let [u, v] = [u, v].map(|point| point.in_dimension(dimension));
    let data = Vec::from_iter(data.0.into_iter().map(|x| x.in_dimension(dimension)));
    let gradient = |x: &[f64]| plus(&scaled(a, &u), 2.0 * b * dot(&v, x), &v);
    let hyvarinen = |x: &Vec<f64>| {
        let (s, t) = (dot(&u, x), dot(&v, x));
        let laplacian = 2.0 * b * (1.0 - t * t) - d * (a * s + 2.0 * b * t * t);
        norm(&tangent(x, &gradient(x))).powi(2) / 2.0 - laplacian
    };
    let value = |x: &[f64]| a * dot(&u, x) + b * dot(&v, x).powi(2);
    let (energy, mut stream) = (
        Formula::new(dimension, value, gradient),
        library_stream("copies"),
    );
    let mut draw = || d * Contrast::new(&points_of(&data), 1e-3, 100, &mut stream).loss(&energy);
    let draws = Vec::from_iter((0..40).map(|_| draw()));
    let expected = data.iter().map(hyvarinen).sum::<f64>() / data.len() as f64;
    consistent_with("d·R against J", Estimate::mean_of(&draws), expected)
}

#[test]
fn the_loss_tends_to_hyvarinens_on_a_smooth_energy() {
    for_all(15, limit);

    // The control is one fixed case, since each step of shrinking would spend a statistical comparison.
    let pole = vec![vec![0.0, 0.0, 1.0]];
    let energy = Formula::new(3, |x: &[f64]| x[2] + x[0] * x[0], |_: &[f64]| vec![0.0; 3]);
    let mut stream = library_stream("flat");
    let mut draw = || 2.0 * Contrast::new(&points_of(&pole), 1e-3, 100, &mut stream).loss(&energy);
    let estimate = Estimate::mean_of(&Vec::from_iter((0..40).map(|_| draw())));
    consistent_with("d·R at the pole", estimate, 0.0).holds();
    consistent_with("d·R against the flat J", estimate, -2.0).is_rejected();
}

/// For data from w·σ(x₁) and the model t·σ(x₁), J = ½t²A − t(B + K). These are A, the part B of the
/// Laplacian that the chain rule sees, and the part K on the kink.
fn parts(dimension: usize, w: f64) -> [f64; 3] {
    let z = zonal_mean(dimension, |t| (-w * relu(t)).exp());
    let mean = |g: &dyn Fn(f64) -> f64| zonal_mean(dimension, |t| g(t) * (-w * relu(t)).exp()) / z;
    let d = dimension as f64 - 1.0;
    // The density of x₁ at 0 is the flux through the equator, which the divergence theorem gives.
    let at_the_kink = d * zonal_mean(dimension, relu) / z;
    let slope = mean(&|t| f64::from(t > 0.0) * (1.0 - t * t));
    [slope, -d * mean(&relu), at_the_kink]
}

#[test]
fn the_chain_rule_drops_the_kink() {
    let least_at = |kink: f64| {
        move |(Dimension(dimension), w): (Dimension<2, 12>, Between<-6, 6>)| {
            let [a, b, k] = parts(dimension, w.0);
            close("the weight of least J", (b + kink * k) / a, w.0, QUADRATURE)
        }
    };
    for_all(100, least_at(1.0));
    fails_for_some(10, least_at(0.0));
    let [a, b, _] = parts(5, 4.0);
    at_most(
        "that weight without the kink, where the truth is 4",
        b / a,
        0.0,
    )
    .holds();
}

fn neuron(dimension: usize, weight: f64) -> Network {
    PlainNetwork::new([(weight, axis(dimension, 0))]).to_library()
}

/// The mean of `measure` over independent samples from w·σ(x₁), with copies at this step.
fn over_samples(
    dimension: usize,
    w: f64,
    step: f64,
    measure: impl Fn(&Contrast) -> f64,
) -> Estimate {
    let (teacher, mut stream) = (neuron(dimension, w), library_stream("samples"));
    let sampler = RejectionSampler::new(&teacher).unwrap();
    let mut draw = || {
        let data = sampler.sample(2000, &mut stream).unwrap();
        measure(&Contrast::new(&data, step, 1, &mut stream))
    };
    Estimate::mean_of(&Vec::from_iter((0..40).map(|_| draw())))
}

#[test]
fn noise_contrast_keeps_the_kink() {
    for (dimension, w) in [(2, 2.0), (5, -2.0)] {
        let (d, [a, b, k]) = (dimension as f64 - 1.0, parts(dimension, w));
        let loss = over_samples(dimension, w, 0.02, |copies| {
            d * copies.loss(&neuron(dimension, w))
        });
        consistent_with("d·R against J", loss, w * w * a / 2.0 - w * (b + k)).holds();
        consistent_with(
            "d·R against J by the chain rule",
            loss,
            w * w * a / 2.0 - w * b,
        )
        .is_rejected();
    }
}

#[test]
fn the_truth_is_least_at_a_large_step_too() {
    for (dimension, w, step) in [(3, 4.0, 0.3), (3, -3.0, 3.0), (10, 8.0, 0.5)] {
        let slope_at = |weight| {
            let model = neuron(dimension, weight);
            over_samples(dimension, w, step, |copies| {
                copies
                    .gradient(&model, Space::F2, Precision::Double)
                    .weights[0]
            })
        };
        consistent_with("the slope of R at the truth", slope_at(w), 0.0).holds();
        consistent_with("the slope at 1.2 times the truth", slope_at(1.2 * w), 0.0).is_rejected();
    }
}

#[test]
fn the_gradient_matches_the_loss_written_out() {
    let against = |sign: f64| {
        move |(Dimension(dimension), f, data): (
            Dimension<2, 6>,
            AnyNetwork,
            Several<Point, 1, 5>,
        )| {
            let data = Vec::from_iter(data.0.into_iter().map(|x| x.in_dimension(dimension)));
            let contrast = Contrast::new(&points_of(&data), 0.4, 2, &mut Stream::new(1));
            let (f, copies) = (f.with_biases(dimension), rows_of(contrast.points()));
            let square_step = 2.0 - 2.0 / (1.0 + 0.16 * (dimension - 1) as f64).sqrt();
            let loss = |f: &PlainNetwork| {
                let pairs = copies[data.len()..].iter().enumerate();
                let rises = pairs.map(|(i, y)| sign * (f.value(&data[i / 4]) - f.value(y)));
                rises.map(|rise| rise.exp().ln_1p()).sum::<f64>()
                    / (square_step * data.len() as f64)
            };
            let slope = |j: usize| {
                let nudged = |step| {
                    let mut f = f.clone();
                    f.neurons[j].weight += step;
                    loss(&f)
                };
                f.neurons.len() as f64 * derivative(nudged, 0.0)
            };
            let gradient = contrast.gradient(&f.to_library(), Space::F1, Precision::Double);
            all_close(
                "m·∂R/∂w",
                &gradient.weights,
                &Vec::from_iter((0..f.neurons.len()).map(slope)),
                FINITE_DIFFERENCE,
            )
        }
    };
    for_all(100, against(1.0));
    fails_for_some(20, against(-1.0));
}

#[test]
fn the_default_step_follows_the_width_of_a_mode_and_not_the_gap_between_two() {
    let mut random = Random::new("modes");
    for (sd, modes) in [(0.1, 1), (0.01, 1), (0.01, 3), (0.01, 20)] {
        let mut point = |i: usize| {
            let centre = scaled([1.0, -1.0][i % modes / 10], &axis(10, i % modes % 10));
            normalized(&plus(
                &centre,
                sd,
                &Vec::from_iter((0..10).map(|_| random.normal())),
            ))
        };
        let data = Vec::from_iter((0..1000).map(&mut point));
        let is_near = |what, step: f64| at_most(what, (step / sd).ln().abs(), 2f64.ln());
        is_near(
            "|log| of the step over a mode's deviation",
            spread(&points_of(&data)),
        )
        .holds();
        if modes > 1 {
            let centre = data
                .iter()
                .fold(vec![0.0; 10], |sum, x| plus(&sum, 1e-3, x));
            is_near(
                "the same for the sample's deviation",
                ((1.0 - dot(&centre, &centre)) / 10.0).sqrt(),
            )
            .is_rejected();
        }
    }
}
