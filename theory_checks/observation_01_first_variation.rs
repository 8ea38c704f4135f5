//! # Observation 1: the likelihood's first variation is regular enough for Theorem 6
//!
//! **Claim.** On the unit sphere of parameters, δF/δμ is bounded, and Lipschitz in μ. Both follow from
//! its formula, in which the difference between two measures is a covariance.
//!
//! **Rests on.** Theorem 6.
//!
//! **Verdict.** A sketch whose core holds. Its constants use diam(K) where the largest |x| belongs,
//! which matters only off the sphere: on K₀ × {R}, |Φ| ≤ diam(K)/2 is false. The gradient of Φ in θ
//! also lacks a factor x, and Φ is Lipschitz rather than C¹; those two are not checked here.
//!
//! **Oracle.** A difference quotient of F along a mixture, and covariances by quadrature.
//!
//! **Control.** The covariance at one end of the path alone, and the printed bound on a short segment.

use std::f64::consts::FRAC_1_SQRT_2;

use shallow_ebm::app_b_dynamics::Objective;

use crate::problems::*;
use crate::support::*;

/// Grids, the networks of μ and μ′, and a particle on the unit sphere of parameters.
type Case = (AnyGrids, AnyNetwork, AnyNetwork, Between<0, 7>, Point);

struct Scene {
    grids: Grids,
    networks: [PlainNetwork; 2],
    /// Φ(w, θ).
    particle: PlainNetwork,
    /// The library's δF/δμ at the particle, for μ and for μ′.
    variations: [f64; 2],
}

impl Scene {
    fn new((grids, first, second, angle, theta): Case) -> Self {
        let (dimension, grids) = (grids.0.0, Grids::random(&grids));
        let networks = [first, second].map(|recipe| recipe.in_dimension(dimension));
        let theta = scaled(angle.0.sin(), &theta.in_dimension(dimension));
        let particle = PlainNetwork::new([(angle.0.cos(), theta)]);
        let (data, base) = (matrix_of(&grids.data.nodes), grids.domain.to_library());
        let objective = Objective::new(&data, &base, LAMBDA).unwrap();
        let variations = networks
            .each_ref()
            .map(|f| objective.first_variation(&f.to_library(), &particle.to_library())[0]);
        Self {
            grids,
            networks,
            particle,
            variations,
        }
    }

    fn gap(&self, x: &[f64]) -> f64 {
        self.networks[0].value(x) - self.networks[1].value(x)
    }

    /// Cov(Φ, f_μ − f_μ′) under the Gibbs measure of tμ + (1 − t)μ′.
    fn covariance(&self, t: f64) -> f64 {
        let nu = self
            .grids
            .domain
            .gibbs(|x| self.networks[1].value(x) + t * self.gap(x));
        let mean = nu.mean(|x| self.particle.value(x));
        nu.mean(|x| (self.particle.value(x) - mean) * self.gap(x))
    }
}

#[test]
fn the_first_variation_is_what_a_new_particle_adds_to_the_objective() {
    for_all(100, |case: Case| {
        let Scene {
            grids,
            networks: [f, _],
            particle,
            variations,
        } = Scene::new(case);
        let with_mass = |mass: f64| {
            grids.cross_entropy(|x| f.value(x) + mass * particle.value(x)) + LAMBDA * mass
        };
        close(
            "δF/δμ",
            variations[0],
            derivative(with_mass, 0.0),
            FINITE_DIFFERENCE,
        )
    });
}

#[test]
fn two_first_variations_differ_by_a_covariance_along_the_path() {
    for_all(30, |case: Case| {
        let scene = Scene::new(case);
        let along = integrate(|t| scene.covariance(t), 0.0, 1.0);
        close(
            "difference",
            scene.variations[0] - scene.variations[1],
            along,
            QUADRATURE,
        )
    });
    fails_for_some(30, |case: Case| {
        let scene = Scene::new(case);
        close(
            "at one end",
            scene.variations[0] - scene.variations[1],
            scene.covariance(0.0),
            QUADRATURE,
        )
    });
}

#[test]
fn the_first_variation_is_bounded_and_lipschitz_in_the_energy() {
    for_all(200, |case: Case| {
        // On the sphere |Φ| ≤ ½, and a covariance is at most the product of two such bounds.
        let scene = Scene::new(case);
        let [first, second] = scene.variations;
        let distance = sup(scene.grids.domain.nodes.iter().map(|x| scene.gap(x)));
        at_most("|difference|", (first - second).abs(), distance / 2.0).and(at_most(
            "|δF/δμ|",
            first.abs(),
            1.0 + LAMBDA,
        ))
    });
}

#[test]
fn a_particle_is_not_bounded_by_half_the_diameter_of_the_domain() {
    // K = [−0.1, 0.1] × {1}, with w² = |θ|² = ½ and θ along the bias.
    let particle = PlainNetwork::new([(FRAC_1_SQRT_2, vec![0.0, FRAC_1_SQRT_2])]);
    at_most("Φ ≤ diam(K)/2", particle.value(&[0.1, 1.0]), 0.1).is_rejected();
}

#[test]
fn a_particle_is_bounded_by_half_the_length_of_the_point() {
    for_all(
        300,
        |(Dimension(d), z, x, length): (Dimension<2, 15>, Point, Point, Between<0, 5>)| {
            let (z, x) = (z.in_dimension(d + 1), scaled(length.0, &x.in_dimension(d)));
            at_most(
                "|Φ| ≤ |x|/2",
                (z[0] * relu(dot(&z[1..], &x))).abs(),
                length.0 / 2.0,
            )
        },
    );
}

#[test]
fn the_steepest_moment_is_the_largest_error_among_the_directions() {
    for_all(50, |(grids, recipe): (AnyGrids, AnyNetwork)| {
        let (f, grids) = (recipe.in_dimension(grids.0.0), Grids::random(&grids));
        let (data, base) = (matrix_of(&grids.data.nodes), grids.domain.to_library());
        let objective = Objective::new(&data, &base, LAMBDA).unwrap();
        let steepest = objective.steepest_moment(&f.to_library(), &points_of(&grids.neurons.nodes));
        close(
            "max |e(θ)|",
            steepest,
            grids.worst_error(&grids.domain.gibbs(|x| f.value(x))),
            ROUNDING,
        )
    });
}
