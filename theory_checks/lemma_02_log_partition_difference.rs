//! # Lemma 2: a mean value theorem for log Z
//!
//! **Claim.** For some α in [0, 1], log Z_f − log Z_g is the mean of f − g under ν_α, the Gibbs
//! measure of αf + (1 − α)g.
//!
//! **Verdict.** Holds once corrected: it is minus that mean, as the proof derives. Lemma 1
//! uses only its size, and is unaffected.
//!
//! **Oracle.** The library's log Z meets Gibbs means summed node by node, and a line search for α.
//!
//! **Control.** With the printed sign, no α will do for a single neuron.

use shallow_ebm::Network;

use crate::support::*;

type Case = (Dimension<2, 16>, AnyNetwork, AnyNetwork, AnyLaw<2, 40>);

/// The segment of energies from g at α = 0 to f at α = 1, on the nodes of a rule.
struct Segment {
    rule: Rule,
    g: PlainNetwork,
    f: PlainNetwork,
    /// g and f − g at each node.
    values: Vec<(f64, f64)>,
}

impl Segment {
    fn new(rule: Rule, g: PlainNetwork, f: PlainNetwork) -> Self {
        let values = rule
            .nodes
            .iter()
            .map(|x| (g.value(x), f.value(x) - g.value(x)))
            .collect();
        Self { rule, g, f, values }
    }

    fn on_circle((g, f): (AnyNetwork, AnyNetwork)) -> Self {
        let (g, f) = (g.with_biases(2), f.with_biases(2));
        Self::new(Rule::circle(&[g.kinks(), f.kinks()].concat()), g, f)
    }

    /// The lemma holds for any base measure, so one on finitely many points is an exact instance.
    fn anywhere((Dimension(d), g, f, base): Case) -> Self {
        Self::new(base.in_dimension(d), g.with_biases(d), f.with_biases(d))
    }

    /// From the flat energy to 2σ(x₁) on 𝕊².
    fn to_one_neuron() -> Self {
        let [g, f] = [0.0, 2.0].map(|w| PlainNetwork::new([(w, axis(3, 0))]));
        Self::new(Rule::sphere(&f.kinks(), 20), g, f)
    }

    fn network(&self, alpha: f64) -> Network {
        self.g.mixed_with(&self.f, alpha).to_library()
    }

    /// The library's log Z at α.
    fn log_z(&self, alpha: f64) -> f64 {
        self.rule.to_library().log_partition(&self.network(alpha))
    }

    /// The library's log Z_f − log Z_g.
    fn difference(&self) -> f64 {
        self.log_z(1.0) - self.log_z(0.0)
    }

    /// The oracle's mean of f − g under ν_α.
    fn mean_gap(&self, alpha: f64) -> f64 {
        let (mut total, mut mass) = (0.0, 0.0);
        for (weight, (g, gap)) in self.rule.weights.iter().zip(&self.values) {
            let density = weight * (-g - alpha * gap).exp();
            (total, mass) = (total + density * gap, mass + density);
        }
        total / mass
    }

    /// The α that brings `sign` times the mean nearest to the difference, and how the two compare.
    fn best_alpha(&self, sign: f64) -> (f64, Comparison) {
        let difference = self.difference();
        // The mean falls as α grows, so the distance has one minimum.
        let (alpha, _) = minimize(|a| (sign * self.mean_gap(a) - difference).abs(), 0.0, 1.0);
        let what = format!("{sign:+}·𝔼(f − g) at α = {alpha:.6}, against log(Z_f/Z_g)");
        (
            alpha,
            close(&what, sign * self.mean_gap(alpha), difference, QUADRATURE),
        )
    }
}

#[test]
fn as_printed_no_alpha_fits_a_single_neuron() {
    Segment::to_one_neuron().best_alpha(1.0).1.is_rejected();
}

#[test]
fn with_a_minus_sign_some_alpha_fits_any_two_networks() {
    for_all(100, |pair| Segment::on_circle(pair).best_alpha(-1.0).1);
    for_all(200, |case| Segment::anywhere(case).best_alpha(-1.0).1);
    fails_for_some(20, |case| Segment::anywhere(case).best_alpha(1.0).1);
}

#[test]
fn for_a_single_neuron_alpha_matches_the_closed_form() {
    // On 𝕊², t = x₁ is uniform on [−1, 1], so wσ(t) has Z = ½ + (1 − e⁻ʷ)/(2w).
    let log_z = |w: f64| (0.5 - (-w).exp_m1() / (2.0 * w)).ln();
    let exact = root(|a| 2.0 * derivative(log_z, 2.0 * a) - log_z(2.0), 0.1, 1.0);
    let (alpha, identity) = Segment::to_one_neuron().best_alpha(-1.0);
    identity.holds();
    close("α", alpha, exact, FINITE_DIFFERENCE).holds();
}

#[test]
fn along_the_segment_log_z_falls_at_the_rate_of_the_mean_gap() {
    for_all(100, |(case, alpha): (_, Between<0, 1>)| {
        let segment = Segment::anywhere(case);
        let slope = derivative(|a| segment.log_z(a), alpha.0);
        close(
            "d log Z/dα",
            slope,
            -segment.mean_gap(alpha.0),
            FINITE_DIFFERENCE,
        )
    });
}

#[test]
fn the_difference_is_the_integral_of_that_rate_and_lies_between_its_ends() {
    for_all(100, |case| {
        let segment = Segment::anywhere(case);
        let difference = segment.difference();
        let integral = -integrate(|alpha| segment.mean_gap(alpha), 0.0, 1.0);
        close(
            "log(Z_f/Z_g) against −∫𝔼(f − g)dα",
            difference,
            integral,
            QUADRATURE,
        )
        .and(at_least(
            "log(Z_f/Z_g) against −𝔼_g(f − g)",
            difference,
            -segment.mean_gap(0.0),
        ))
        .and(at_most(
            "log(Z_f/Z_g) against −𝔼_f(f − g)",
            difference,
            -segment.mean_gap(1.0),
        ))
    });
}
