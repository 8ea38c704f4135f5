//! # §5.1: the three losses are convex, and these are their gradients
//!
//! **Claim.** The cross-entropy, the F1-SD and the KSD (5) are convex in the energy, and Algorithm 1
//! descends equation (10) along the gradients listed in §5.1.
//!
//! **Verdict.** Convexity holds, and so does the gradient of the KSD. The other two are printed m
//! times too large, and that of the F1-SD has a stray β and needs a weight Sⱼ/SD on each maximiser
//! hⱼ*.
//!
//! **Oracle.** Each loss written out neuron by neuron and point by point, and differenced in every
//! parameter: in F1 and in F2, with biases and without. No point lies near a kink.
//!
//! **Control.** A gradient without 1/m is rejected, and so are maximisers of equal weight.

use shallow_ebm::sec3_setting::{KsdEstimator, Rbf};
use shallow_ebm::sec5_algorithms::algorithm1::UpdateRule;
use shallow_ebm::sec5_algorithms::f1_sd::F1SdLoss;
use shallow_ebm::sec5_algorithms::f2_sd::F2SdLoss;
use shallow_ebm::sec5_algorithms::ksd::KsdLoss;
use shallow_ebm::sec5_algorithms::scores::SteinOptions;
use shallow_ebm::sec5_algorithms::{Gradient, GradientDescent, Likelihood, Loss, Space};
use shallow_ebm::{Network, Points, Precision, Stream};

use crate::support::*;

/// A dimension, a network, whether it has biases, whether its directions move, and the rest.
type Case = (Dimension<2, 6>, AnyNetwork, bool, bool, Rest);

/// The logarithms of the directions' lengths, the data, and the nodes.
type Rest = (
    Several<Between<-1, 1>, 5, 5>,
    Several<Point, 7, 7>,
    AnyLaw<2, 16>,
);

/// A network, some data, and weighted nodes that stand for τ.
struct Problem {
    f: PlainNetwork,
    network: Network,
    space: Space,
    data: Vec<Vec<f64>>,
    points: Points,
    base: Rule,
    stream: Stream,
}

impl Problem {
    fn new((dimension, f, has_biases, learns_features, (lengths, data, base)): Case) -> Self {
        let mut f = if has_biases {
            f.with_biases(dimension.0)
        } else {
            f.in_dimension(dimension.0)
        };
        // In training the directions are not unit vectors.
        for (neuron, log_length) in f.neurons.iter_mut().zip(lengths.0) {
            neuron.direction = scaled(log_length.0.exp2(), &neuron.direction);
        }
        let data = f.off_kinks(data.in_dimension(dimension.0));
        let mut base = base.in_dimension(dimension.0);
        base.nodes = f.off_kinks(base.nodes);
        Self {
            network: f.to_library(),
            space: if learns_features {
                Space::F1
            } else {
                Space::F2
            },
            points: points_of(&data),
            base,
            stream: library_stream("losses"),
            f,
            data,
        }
    }

    fn cross_entropy(&self, f: &PlainNetwork) -> f64 {
        let total: f64 = self.data.iter().map(|x| f.value(x)).sum();
        total / self.data.len() as f64 + self.base.log_partition(|x| f.value(x))
    }

    fn gradient(&self, loss: &mut dyn Loss) -> Vec<f64> {
        flattened(loss.gradient(&self.network, self.space))
    }

    /// m times the finite differences of a loss, in the order of [`flattened`].
    fn differences(&self, loss: impl Fn(&PlainNetwork) -> f64) -> Vec<f64> {
        let (width, dimension) = (self.f.neurons.len(), self.network.dimension());
        let partial = |j: usize, nudge: &dyn Fn(&mut Neuron, f64)| {
            let nudged = |step| {
                let mut f = self.f.clone();
                nudge(&mut f.neurons[j], step);
                loss(&f)
            };
            width as f64 * derivative(nudged, 0.0)
        };
        let mut slopes: Vec<f64> = (0..width)
            .map(|j| partial(j, &|n, step| n.weight += step))
            .collect();
        for j in (0..width).filter(|_| self.space == Space::F1) {
            slopes.extend((0..dimension).map(|i| partial(j, &|n, step| n.direction[i] += step)));
            slopes.extend(
                self.network
                    .has_biases()
                    .then(|| partial(j, &|n, step| n.bias += step)),
            );
        }
        slopes
    }

    fn ksd_loss(&self, estimator: KsdEstimator, options: SteinOptions) -> KsdLoss<'_> {
        KsdLoss::new(
            &self.points,
            Rbf::new(0.8).unwrap(),
            estimator,
            options,
            self.stream.clone(),
        )
    }

    /// The gradient of the F1-SD loss, and the neurons that its critic chose.
    fn f1_sd_gradient(&self) -> (Vec<f64>, Vec<Vec<f64>>) {
        let mut loss = F1SdLoss::new(&self.points, SteinOptions::default(), self.stream.clone());
        let gradient = self.gradient(&mut loss);
        (gradient, rows_of(&loss.witness().unwrap().directions))
    }
}

/// The slopes in the weights, then those in the first layer if there are any.
fn flattened(gradient: Gradient) -> Vec<f64> {
    let first_layer = gradient.neurons.map(|neurons| neurons.into_values());
    [gradient.weights, first_layer.unwrap_or_default()].concat()
}

#[test]
fn the_cross_entropy_and_the_f1_sd_are_convex_in_the_energy() {
    // The KSD has its turn in `equations_05_06_ksd_estimators`.
    for_all(
        200,
        |(case, g, alpha): (Case, AnyNetwork, Between<0, 1>)| {
            let it = Problem::new((Dimension(2), case.1, case.2, case.3, case.4));
            let mixture = |alpha| it.f.mixed_with(&g.with_biases(2), alpha);
            let under_chord = |what, loss: &dyn Fn(f64) -> f64| {
                at_most(
                    what,
                    loss(alpha.0),
                    loss(0.0) + alpha.0 * (loss(1.0) - loss(0.0)),
                )
            };
            let masses = equal_masses(&it.data.iter().map(|x| angle_of(x)).collect::<Vec<_>>());
            let cross_entropy = |alpha| {
                it.base
                    .to_library()
                    .cross_entropy(&it.points, &mixture(alpha).to_library())
            };
            let f1_sd = |alpha| discrete_f1_sd(&masses, &CircleEnergy::of_network(&mixture(alpha)));
            under_chord("the cross-entropy against its chord", &cross_entropy)
                .and(under_chord("the F1-SD against its chord", &f1_sd))
        },
    );
}

/// The library's m·∇R against `scale(m)` times the differences of the cross-entropy.
fn likelihood_gradient(case: Case, scale: fn(f64) -> f64) -> Comparison {
    let it = Problem::new(case);
    let gradient = it.gradient(&mut Likelihood::by_quadrature(
        &it.points,
        &it.base.to_library(),
    ));
    let width = it.f.neurons.len() as f64;
    let expected = scaled(
        scale(width) / width,
        &it.differences(|f| it.cross_entropy(f)),
    );
    all_close(
        "𝔼_data ∇Φ − 𝔼_model ∇Φ",
        &gradient,
        &expected,
        FINITE_DIFFERENCE,
    )
}

#[test]
fn the_printed_gradient_of_the_cross_entropy_is_m_times_the_true_one() {
    for_all(200, |case| likelihood_gradient(case, |width| width));
    fails_for_some(50, |case| likelihood_gradient(case, |_| 1.0));
}

#[test]
fn the_gradients_of_both_ksd_estimators_match_finite_differences() {
    for (estimator, with_diagonal) in [
        (KsdEstimator::Biased, true),
        (KsdEstimator::Unbiased, false),
    ] {
        let against = move |case, with_diagonal| {
            let it = Problem::new(case);
            let gradient = it.gradient(&mut it.ksd_loss(estimator, SteinOptions::default()));
            let expected = it.differences(|f| plain_ksd_loss(&it.data, f, 0.64, with_diagonal));
            let what = format!(
                "m·∇ of the {estimator:?} estimate, against a sum with diagonal: {with_diagonal}"
            );
            all_close(&what, &gradient, &expected, FINITE_DIFFERENCE)
        };
        for_all(100, move |case| against(case, with_diagonal));
        fails_for_some(50, move |case| against(case, !with_diagonal));
    }
}

#[test]
fn the_gradient_of_the_f1_sd_weighs_each_maximiser_by_its_gain() {
    for_all(100, |case| {
        let it = Problem::new(case);
        let (gradient, critics) = it.f1_sd_gradient();
        let expected = it.differences(|f| plain_f1_sd_loss(&it.data, f, &critics));
        all_close("m·∇ ½SD²", &gradient, &expected, FINITE_DIFFERENCE)
    });
    fails_for_some(50, |case| {
        let it = Problem::new(case);
        let (gradient, critics) = it.f1_sd_gradient();
        let printed = it.differences(|f| {
            critic_gains(&it.data, f, &critics)
                .iter()
                .map(|gain| gain.abs())
                .sum()
        });
        // No step size reconciles the two: they point different ways.
        let sizes = norm(&gradient) * norm(&printed);
        close(
            "its product with the unweighted sum, against their lengths",
            dot(&gradient, &printed),
            sizes,
            FINITE_DIFFERENCE,
        )
    });
}

#[test]
fn the_gradient_of_the_f2_sd_matches_finite_differences() {
    let against = |power: i32| {
        move |case| {
            let it = Problem::new(case);
            let mut loss = F2SdLoss::new(&it.points, SteinOptions::default(), it.stream.clone());
            let gradient = it.gradient(&mut loss);
            let neurons = rows_of(loss.neurons().unwrap());
            let expected = it.differences(|f| {
                // One neuron serves every coordinate.
                let gains =
                    |theta: &Vec<f64>| critic_gains(&it.data, f, &vec![theta.clone(); theta.len()]);
                let terms = neurons.iter().map(|theta| norm(&gains(theta)).powi(power));
                terms.sum::<f64>() / (2 * neurons.len()) as f64
            });
            all_close("m·∇ ½SD²", &gradient, &expected, FINITE_DIFFERENCE)
        }
    };
    for_all(12, against(2));
    fails_for_some(12, against(1));
}

#[test]
fn each_step_of_algorithm_1_descends_equation_10() {
    for_all(100, |case| {
        let it = Problem::new(case);
        let mut rule = GradientDescent::new(it.space, 0.3);
        (rule.lambda, rule.direction_factor, rule.decay) = (0.07, 5.0, 0.5);
        let objective = |f: &PlainNetwork| {
            let sizes = f
                .neurons
                .iter()
                .map(|n| n.weight.powi(2) + dot(&n.direction, &n.direction) + n.bias.powi(2));
            it.cross_entropy(f) + 0.07 * sizes.sum::<f64>() / f.neurons.len() as f64
        };
        let parameters =
            |network: &Network| [network.weights(), network.neurons().values()].concat();
        let mut slopes = it.differences(objective);
        slopes.resize(parameters(&it.network).len(), 0.0);
        slopes[it.f.neurons.len()..]
            .iter_mut()
            .for_each(|slope| *slope *= 5.0);

        let quadrature = it.base.to_library();
        let mut loss = Likelihood::by_quadrature(&it.points, &quadrature);
        let first = trained(it.network.clone(), &mut loss, &mut rule, 1);
        let mut fifth = it.network.clone();
        UpdateRule::update(
            &mut rule,
            &mut fifth,
            &loss.gradient(&it.network, it.space),
            4,
        );
        let moved = |size: f64| plus(&parameters(&it.network), -size, &slopes);
        let penalty = (objective(&it.f) - it.cross_entropy(&it.f)) / 0.07;
        all_close(
            "after step 0",
            &parameters(&first),
            &moved(0.3),
            FINITE_DIFFERENCE,
        )
        .and(all_close(
            "after step 4, a third as long",
            &parameters(&fifth),
            &moved(0.1),
            FINITE_DIFFERENCE,
        ))
        .and(close(
            "the penalty",
            it.network.penalty(),
            penalty,
            QUADRATURE,
        ))
    });
}

/// Two neurons with biases on the circle, each on for more than half of it.
fn fixed_problem() -> Problem {
    let neuron = |w, i, bias| (Between(w), Point::Axis(i), Between(bias));
    let f = Several(vec![neuron(3.0, 0, 0.3), neuron(-2.0, 1, 0.1)]);
    let mut it = Problem::new((Dimension(2), f, true, true, any_one("fixed problem")));
    it.base = Rule::circle(&it.f.kinks());
    it
}

/// The mean of a noisy gradient against an exact one, parameter by parameter.
fn is_unbiased(what: &str, it: &Problem, noisy: &mut dyn Loss, exact: &[f64]) -> Comparison {
    let draws: Vec<Vec<f64>> = (0..2000).map(|_| it.gradient(noisy)).collect();
    // Along the exact gradient, and along a fixed direction across it.
    let across: Vec<f64> = (0..exact.len()).map(|i| (i as f64).cos()).collect();
    all([exact, &across].map(|direction| {
        let along: Vec<f64> = draws.iter().map(|draw| dot(draw, direction)).collect();
        consistent_with(what, Estimate::mean_of(&along), dot(exact, direction))
    }))
}

#[test]
fn minibatches_and_chains_give_unbiased_gradients() {
    let it = fixed_problem();
    let quadrature = it.base.to_library();
    let exact = it.gradient(&mut Likelihood::by_quadrature(&it.points, &quadrature));
    let mut batched = Likelihood::by_quadrature(&it.points, &quadrature)
        .with_batches(3, library_stream("batches"));
    is_unbiased(
        "the cross-entropy on 3 points of 7",
        &it,
        &mut batched,
        &exact,
    )
    .holds();
    let mut chain = Likelihood::by_chain(&it.points, 100, library_stream("chain"));
    is_unbiased("the cross-entropy by a chain", &it, &mut chain, &exact).holds();
    is_unbiased(
        "the same against 1.5 times the gradient",
        &it,
        &mut chain,
        &scaled(1.5, &exact),
    )
    .is_rejected();

    let mut options = SteinOptions::default();
    let exact = it.gradient(&mut it.ksd_loss(KsdEstimator::Unbiased, options));
    options.batch_size = Some(4);
    is_unbiased(
        "(6) on 4 points of 7",
        &it,
        &mut it.ksd_loss(KsdEstimator::Unbiased, options),
        &exact,
    )
    .holds();
}

#[test]
fn the_single_precision_of_the_figures_gives_the_same_gradients() {
    for_all(100, |case| {
        let it = Problem::new(case);
        let quadrature = it.base.to_library();
        let [single, double] = [Precision::Single, Precision::Double].map(|precision| {
            let mut options = SteinOptions::default();
            options.precision = precision;
            let likelihood = it.gradient(
                &mut Likelihood::by_quadrature(&it.points, &quadrature).with_precision(precision),
            );
            [
                likelihood,
                it.gradient(&mut it.ksd_loss(KsdEstimator::Unbiased, options)),
            ]
            .concat()
        });
        all_close(
            "f32 against f64",
            &single,
            &double,
            Tolerance::new("rounding in f32", 1e-4),
        )
    });
}

#[test]
fn single_precision_gives_the_f1_sd_the_same_critic_and_gradient() {
    for_all(100, |case| {
        let it = Problem::new(case);
        let [single, double] = [Precision::Single, Precision::Double].map(|precision| {
            let mut options = SteinOptions::default();
            options.precision = precision;
            let mut loss = F1SdLoss::new(&it.points, options, it.stream.clone());
            (it.gradient(&mut loss), loss.witness().unwrap().clone())
        });
        // Rounding may choose between neurons that gain alike, so the gradient in f32 meets the
        // oracle's for the neurons that it chose.
        let critics = rows_of(&single.1.directions);
        let expected = it.differences(|f| plain_f1_sd_loss(&it.data, f, &critics));
        let in_f32 = Tolerance::new("rounding in f32", 1e-4);
        let [found, best] = [&single, &double].map(|(_, witness)| witness.discrepancy());
        close("SD in f32 against f64", found, best, in_f32).and(all_close(
            "m·∇ ½SD² in f32",
            &single.0,
            &expected,
            in_f32,
        ))
    });
}
