//! # Lemma 5: Stein's identity on the sphere
//!
//! **Claim.** 𝔼_ν[(s(x) − d·x) h(x) + ∇h(x)] = 0, whenever h and the density of ν are continuous
//! and differentiable almost everywhere.
//!
//! **Verdict.** Holds once corrected: ask for Lipschitz functions, as all ReLU networks are. The
//! printed hypothesis admits Cantor's staircase, for which integration by parts fails.
//!
//! **Oracle.** The library's operator is averaged by quadrature split at every kink, under Gibbs
//! weights computed neuron by neuron, in every dimension up to 16. Networks in general position
//! are averaged over samples. The operator itself meets finite differences.
//!
//! **Control.** The mean is not zero without d·x, with D for d, with either gradient left
//! unprojected, or under another measure.

use std::f64::consts::TAU;

use shallow_ebm::sec3_setting::{RejectionSampler, stein_operator};
use shallow_ebm::{Energy, Points};

use crate::support::*;

/// An energy and a test function, with a rule that is exact for the pair.
struct Instance {
    f: PlainNetwork,
    h: TestFunction,
    /// ν_f.
    law: Rule,
}

type Planar = (Dimension<2, 16>, AnyNetwork, AnyTestFunction);

impl Instance {
    fn new(f: PlainNetwork, h: TestFunction, rule: impl Fn(&[f64]) -> Rule) -> Self {
        let kinks = [f.kinks(), h.kinks(), CircleEnergy::flat().kinks].concat();
        let law = rule(&kinks).gibbs(|x| f.value(x));
        Self { f, h, law }
    }

    /// On the sphere of ℝᴰ, with f and h that vary along the first two axes.
    fn planar((dimension, f, h): Planar) -> Self {
        let mut h = TestFunction::new(h, 2);
        h.frequency.resize(dimension.0, 0.0);
        h.kink_direction.resize(dimension.0, 0.0);
        let f = f.in_dimension(2).padded(dimension.0);
        Self::new(f, h, |kinks| Rule::through_plane(dimension.0, kinks, 20))
    }

    /// Compares with zero the mean of the library's 𝒜h, plus `extra`.
    fn identity_with(&self, what: &str, extra: impl Fn(&[f64]) -> Vec<f64>) -> Comparison {
        let mean = plus(&self.mean(), 1.0, &self.law.vector_mean(extra));
        close(what, norm(&mean), 0.0, QUADRATURE)
    }

    fn identity(&self) -> Comparison {
        close("|𝔼 𝒜h|", norm(&self.mean()), 0.0, QUADRATURE)
    }

    fn mean(&self) -> Vec<f64> {
        let points = points_of(&self.law.nodes);
        self.law.mean_of_rows(&stein_operator(
            &self.f.to_library(),
            &self.h.to_library(),
            &points,
        ))
    }
}

#[test]
fn the_identity_holds_on_the_circle_for_networks_with_biases() {
    for_all(300, |(f, h): (AnyNetwork, AnyTestFunction)| {
        Instance::new(f.with_biases(2), TestFunction::new(h, 2), Rule::circle).identity()
    });
}

#[test]
fn the_identity_holds_on_the_two_sphere_for_waves_in_any_direction() {
    for_all(
        40,
        |(f, h, polar): (AnyNetwork, AnyTestFunction, Between<-4, 4>)| {
            // The rule is split along meridians and the equator, so the kinks are put there.
            let f = f
                .in_dimension(2)
                .padded(3)
                .mixed_with(&PlainNetwork::new([(polar.0, axis(3, 2))]), 0.5);
            let mut h = TestFunction::new(h, 3);
            h.kink_direction[2] = 0.0;
            Instance::new(f, h, |kinks| Rule::sphere(kinks, 20)).identity()
        },
    );
}

#[test]
fn the_identity_holds_in_every_dimension() {
    for_all(50, |case| Instance::planar(case).identity());
}

#[test]
fn the_identity_holds_over_samples_for_networks_in_general_position() {
    for dimension in [4, 15] {
        let mut random = Random::new(&format!("general position in {dimension}"));
        let mut network = |weights: &[f64]| {
            PlainNetwork::new(weights.iter().map(|&w| (w, random.unit_vector(dimension))))
        };
        let (f, h) = (network(&[-7.5, -7.5, 7.5, 7.5]), network(&[1.0, 2.0]));
        let (energy, mut stream) = (f.to_library(), library_stream("general position"));
        let sample = RejectionSampler::new(&energy)
            .unwrap()
            .sample(10_000, &mut stream)
            .unwrap();
        let along = |model: &dyn Energy, direction: &[f64]| {
            let columns = stein_operator(model, &h.to_library(), &sample);
            Estimate::mean_of(
                &columns
                    .rows()
                    .map(|column| dot(column, direction))
                    .collect::<Vec<_>>(),
            )
        };
        let neurons = f.neurons.iter().chain(&h.neurons);
        let what = format!("𝔼 𝒜h along a neuron, D = {dimension}");
        all(neurons.map(|n| consistent_with(&what, along(&energy, &n.direction), 0.0))).holds();

        let other = h.to_library();
        let neurons = f.neurons.iter().chain(&h.neurons);
        let what = "the same, with the operator of another measure";
        all(neurons.map(|n| consistent_with(what, along(&other, &n.direction), 0.0))).is_rejected();
    }
}

#[test]
fn the_operator_is_what_its_definition_says() {
    for_all(200, |((dimension, f, h), x): (Planar, Point)| {
        let (f, h) = (
            f.with_biases(dimension.0),
            TestFunction::new(h, dimension.0),
        );
        let both = f.mixed_with(&PlainNetwork::new([(1.0, h.kink_direction.clone())]), 0.5);
        let points = both.off_kinks(vec![x.in_dimension(dimension.0)]);
        let x = &points[0];
        let score = numerical_sphere_gradient(|y| -f.value(y), x);
        let drift = plus(&score, 1.0 - dimension.0 as f64, x);
        let expected = plus(
            &numerical_sphere_gradient(|y| h.value(y), x),
            h.value(x),
            &drift,
        );
        let column = stein_operator(&f.to_library(), &h.to_library(), &points_of(&points));
        all_close("𝒜h(x)", column.row(0), &expected, FINITE_DIFFERENCE)
    });
}

#[test]
fn the_term_d_x_is_the_divergence_of_a_projected_axis() {
    for_all(
        200,
        |(dimension, x, e): (Dimension<2, 16>, Point, Point)| {
            let (x, e) = (x.in_dimension(dimension.0), e.in_dimension(dimension.0));
            let partial = |i: usize| numerical_sphere_gradient(|y| tangent(y, &e)[i], &x)[i];
            let divergence: f64 = (0..dimension.0).map(partial).sum();
            // Under τ, 𝒜 applied to the constant 1 leaves only the curvature term.
            let flat = Formula::new(dimension.0, |_| 1.0, |y| vec![0.0; y.len()]);
            let curvature = stein_operator(&flat, &flat, &points_of(&[x]));
            close(
                "e·𝒜1 against div Pₓe",
                dot(curvature.row(0), &e),
                divergence,
                FINITE_DIFFERENCE,
            )
        },
    );
}

#[test]
fn the_identity_fails_without_d_x_or_with_the_ambient_dimension() {
    fails_for_some(20, |case| {
        let it = Instance::planar(case);
        it.identity_with("without d·x", |x| {
            scaled((x.len() - 1) as f64 * it.h.value(x), x)
        })
    });
    fails_for_some(20, |case| {
        let it = Instance::planar(case);
        it.identity_with("with D for d", |x| scaled(-it.h.value(x), x))
    });
}

#[test]
fn the_identity_fails_if_either_gradient_is_left_unprojected() {
    fails_for_some(20, |case| {
        let it = Instance::planar(case);
        it.identity_with("with ∇h unprojected", |x| {
            scaled(dot(x, &it.h.gradient(x)), x)
        })
    });
    fails_for_some(20, |case| {
        let it = Instance::planar(case);
        let radial = |x: &[f64]| scaled(-dot(x, &it.f.gradient(x)) * it.h.value(x), x);
        it.identity_with("with the score unprojected", radial)
    });
}

/// C(u) − u at u = φ/2π, for Cantor's function C. It is continuous around the circle, and its
/// slope is −1/2π almost everywhere: all of its climbing is done on a null set.
pub fn staircase() -> CircleEnergy {
    let value = |angle: f64| {
        let turn = angle.rem_euclid(TAU) / TAU;
        let (mut rest, mut height, mut rise) = (turn, 0.0, 0.5);
        for _ in 0..30 {
            let digit = (3.0 * rest).floor();
            if digit >= 1.0 {
                height += rise;
            }
            if digit == 1.0 {
                break;
            }
            (rest, rise) = (3.0 * rest - digit, rise / 2.0);
        }
        height - turn
    };
    CircleEnergy::new(value, |_| -1.0 / TAU, Vec::new())
}

/// The middles of 3ᵏ equal arcs, a grid that follows the steps of the staircase.
pub fn ternary_grid(digits: u32) -> Rule {
    let cells = 3u32.pow(digits);
    Rule::new((0..cells).map(|i| {
        (
            on_circle(TAU * (f64::from(i) + 0.5) / f64::from(cells)),
            1.0,
        )
    }))
}

#[test]
fn as_printed_it_fails_for_cantor_s_staircase() {
    let grid = ternary_grid(9);
    let points: Points = points_of(&grid.nodes);
    let columns = stein_operator(
        &CircleEnergy::flat().to_library(),
        &staircase().to_library(),
        &points,
    );
    let mean = grid.mean_of_rows(&columns);
    // What is lost is the first Fourier coefficient of Cantor's measure.
    let lost = (1..30).map(|j| (TAU / 3f64.powi(j)).cos()).product::<f64>() / TAU;
    let tolerance = Tolerance::new("a grid of 3⁹ arcs", 1e-6);
    all_close(
        "𝔼 𝒜h against (0, ∏cos(2π/3ʲ)/2π)",
        &mean,
        &[0.0, lost],
        tolerance,
    )
    .holds();
    close("|𝔼 𝒜h|", norm(&mean), 0.0, tolerance).is_rejected();
}
