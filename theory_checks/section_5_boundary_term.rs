//! # The usual gradient of a Stein loss is biased in the directions
//!
//! **Claim.** The score of a ReLU jumps at its kink. Between jumps the gradient of §5.1 is exact,
//! but its mean misses what the jumps contribute to the population loss: a boundary term, carried
//! by the points on the kink. The paper does not discuss this.
//!
//! **Verdict.** Holds, and the bias can reverse the sign. The library's windowed estimate of the
//! boundary term removes it. Gradients in the weights, and so training in F2, are unaffected.
//!
//! **Oracle.** Finite differences of the population loss in its score-difference form, integrated
//! on a rule that moves with the kinks.
//!
//! **Control.** The usual gradient is rejected wherever the corrected one is accepted.

use shallow_ebm::Points;
use shallow_ebm::sec3_setting::{KsdEstimator, Rbf, RejectionSampler};
use shallow_ebm::sec5_algorithms::f1_sd::F1SdLoss;
use shallow_ebm::sec5_algorithms::ksd::KsdLoss;
use shallow_ebm::sec5_algorithms::scores::SteinOptions;
use shallow_ebm::sec5_algorithms::{Gradient, Loss, Space};

use crate::lemma_06_ksd_closed_form::score_difference_form;
use crate::support::*;

/// The student is the target of the ramp problem, turned by this angle.
const ANGLE: f64 = 0.5;
const WINDOW: Option<f64> = Some(0.1);

/// The window is biased by about its square, and holds some 50 of 3000 points, give or take one.
const WINDOWED: Tolerance = Tolerance::new("a window of 0.1 on 3000 points", 6e-3);

fn student(angle: f64, dimension: usize) -> PlainNetwork {
    PlainNetwork::new([(RampProblem::TRUTH, on_circle(angle))]).padded(dimension)
}

fn options(window: Option<f64>) -> SteinOptions {
    let mut options = SteinOptions::default();
    options.boundary_window = window;
    options
}

fn ksd_gradient(
    data: &Points,
    f: &PlainNetwork,
    estimator: KsdEstimator,
    window: Option<f64>,
) -> Gradient {
    let mut loss = KsdLoss::new(
        data,
        Rbf::default(),
        estimator,
        options(window),
        library_stream("full batch"),
    );
    loss.gradient(&f.to_library(), Space::F1)
}

/// The slope of the loss as the student's one neuron turns.
fn turning(gradient: &Gradient) -> f64 {
    dot(
        &gradient.neurons.as_ref().unwrap().row(0)[..2],
        &[-ANGLE.sin(), ANGLE.cos()],
    )
}

fn noiseless_sample() -> Points {
    Points::on_circle(RampProblem::target().quantiles(3000))
}

#[test]
fn for_the_ksd_the_usual_gradient_points_the_wrong_way() {
    let population = |w, angle| RampProblem::target().ksd(&CircleEnergy::neuron(w, angle), 1.0);
    let exact = derivative(|angle| population(RampProblem::TRUTH, angle), ANGLE);
    let [usual, corrected] = [None, WINDOW].map(|window| {
        ksd_gradient(
            &noiseless_sample(),
            &student(ANGLE, 2),
            KsdEstimator::Biased,
            window,
        )
    });
    close(
        "dKSD/dα with the boundary term",
        turning(&corrected),
        exact,
        WINDOWED,
    )
    .holds();
    close("dKSD/dα without it", turning(&usual), exact, WINDOWED).is_rejected();
    at_most(
        "the product of that with the truth",
        turning(&usual) * exact,
        0.0,
    )
    .holds();

    let in_weight = derivative(|w| population(w, ANGLE), RampProblem::TRUTH);
    let both = [usual.weights[0], corrected.weights[0]];
    all_close(
        "dKSD/dw either way",
        &both,
        &[in_weight; 2],
        Tolerance::new("3000 points", 1e-3),
    )
    .holds();
}

#[test]
fn for_the_f1_sd_the_usual_gradient_points_the_wrong_way() {
    let target = RampProblem::target();
    let turned = |angle| CircleEnergy::neuron(RampProblem::TRUTH, angle);
    let data = noiseless_sample();
    let [(usual, _), (corrected, critics)] = [None, WINDOW].map(|window| {
        let mut loss = F1SdLoss::new(&data, options(window), library_stream("critic"));
        let network = student(ANGLE, 2).to_library();
        // The critic needs some steps to settle. The loss is ½SD², so its slope is SD times SD's.
        let settled = (0..15)
            .map(|_| loss.gradient(&network, Space::F1))
            .last()
            .unwrap();
        let witness = loss.witness().unwrap();
        (
            turning(&settled) / witness.discrepancy(),
            rows_of(&witness.directions),
        )
    });

    // The critic moves in fixed steps, so it rests up to half a step from the top. That costs the
    // value little and the slope much, so the slope is judged at the critic's own neurons.
    let at_critics = |angle| {
        let model = turned(angle);
        norm(&[0, 1].map(|i| {
            let h = CircleEnergy::neuron(1.0, angle_of(&critics[i]));
            let gain = |t| (model.score(t)[i] - target.score(t)[i]) * h.value(t);
            target.mean(gain, &[model.kinks.as_slice(), &h.kinks].concat())
        }))
    };
    let slope = derivative(at_critics, ANGLE);
    close("dSD/dα with the boundary term", corrected, slope, WINDOWED).holds();
    close("dSD/dα without it", usual, slope, WINDOWED).is_rejected();

    let exact = derivative(|angle| target.f1_sd(&turned(angle)), ANGLE);
    at_least(
        "the corrected slope times the true one",
        corrected * exact,
        0.0,
    )
    .holds();
    at_least("the usual slope times the true one", usual * exact, 0.0).is_rejected();
}

#[test]
fn the_boundary_term_corrects_every_parameter_of_a_network_with_biases() {
    let neuron = |weight, direction: [f64; 2], bias| Neuron {
        weight,
        direction: direction.to_vec(),
        bias,
    };
    let f = PlainNetwork {
        neurons: vec![
            neuron(3.0, [1.2, 0.9], -0.4),
            neuron(-2.0, [-0.3, 0.8], 0.3),
        ],
    };
    let partial = |k: usize| {
        let nudged = |step: f64| {
            let mut f = f.clone();
            let neuron = &mut f.neurons[k / 3];
            *neuron.direction.get_mut(k % 3).unwrap_or(&mut neuron.bias) += step;
            RampProblem::target().ksd(&CircleEnergy::of_network(&f), 1.0)
        };
        2.0 * derivative(nudged, 0.0)
    };
    let exact: Vec<f64> = (0..6).map(partial).collect();
    let compare = |what, window| {
        let gradient = ksd_gradient(&noiseless_sample(), &f, KsdEstimator::Biased, window);
        all_close(what, gradient.neurons.unwrap().values(), &exact, WINDOWED)
    };
    compare("m·∇KSD with the boundary term", WINDOW).holds();
    compare("m·∇KSD without it", None).is_rejected();
}

#[test]
fn on_random_samples_of_the_two_sphere_only_the_corrected_gradient_is_unbiased() {
    let target = student(0.0, 3);
    let population = |angle| {
        let model = student(angle, 3);
        let law =
            Rule::sphere(&[target.kinks(), model.kinks()].concat(), 8).gibbs(|x| target.value(x));
        score_difference_form(&law, &target, &model, 1.0)
    };
    let exact = derivative(population, ANGLE);
    let (energy, mut stream) = (target.to_library(), library_stream("boundary samples"));
    let sampler = RejectionSampler::new(&energy).unwrap();
    let samples: Vec<Points> = (0..150)
        .map(|_| sampler.sample(300, &mut stream).unwrap())
        .collect();
    let mean_slope = |window| {
        let slope = |data| {
            turning(&ksd_gradient(
                data,
                &student(ANGLE, 3),
                KsdEstimator::Unbiased,
                window,
            ))
        };
        Estimate::mean_of(&samples.iter().map(slope).collect::<Vec<_>>())
    };
    consistent_with("dKSD/dα with the boundary term", mean_slope(WINDOW), exact).holds();
    consistent_with("dKSD/dα without it", mean_slope(None), exact).is_rejected();
}
