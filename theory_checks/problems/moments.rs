//! Maximum likelihood on finite grids, written out as the sums of Appendices B and D.

use std::{f64::consts::TAU, sync::LazyLock};

use shallow_ebm::app_d_duality::{EnergyClass, MomentProblem};

use super::sup;
use crate::support::*;

/// Each solver of Appendix D stops about 1e-10 a node short of its optimum.
pub const BARRIER: Tolerance = Tolerance::new("the solvers' last barrier", 1e-7);

/// Nodes for τ, directions for τ̃, and data.
#[derive(Clone, Debug)]
pub struct Grids {
    /// τ.
    pub domain: Rule,
    /// τ̃.
    pub neurons: Rule,
    /// νₙ.
    pub data: Rule,
}

/// The recipe of random [`Grids`]: a dimension, how each of 32 nodes and 9 neurons strays from its
/// place and what it weighs, and the data.
pub type AnyGrids = (
    Dimension<2, 8>,
    Several<(Point, Between<1, 2>), 41, 41>,
    Several<Point, 1, 6>,
);

/// `count` equally spaced points of the circle, from the angle `offset`.
pub fn equispaced(count: usize, offset: f64) -> Rule {
    Rule::new((0..count).map(|j| (on_circle(offset + TAU * j as f64 / count as f64), 1.0)))
}

impl Grids {
    /// The fixed problem of these checks: on the circle, 360 nodes, 72 neurons and three data points.
    pub fn three_points() -> Self {
        let data = [15f64, 65.0, 115.0].map(|degrees| (on_circle(degrees.to_radians()), 1.0));
        Self {
            domain: equispaced(360, 0.5f64.to_radians()),
            neurons: equispaced(72, 0.0),
            data: Rule::new(data),
        }
    }

    /// 32 nodes and 9 neurons of unequal weights. They go round the first two axes in even steps,
    /// so that no two nearly coincide, and their other coordinates are random.
    pub fn random((dimension, strays, data): &AnyGrids) -> Self {
        let spread = |strays: &[(Point, Between<1, 2>)]| {
            let ring = equispaced(strays.len(), angle_of(&strays[0].0.in_dimension(2))).nodes;
            Rule::new(ring.into_iter().zip(strays).map(|(mut x, (stray, mass))| {
                x.extend(scaled(
                    2.0,
                    &stray.in_dimension(MOST_DIMENSIONS)[2..dimension.0],
                ));
                (normalized(&x), mass.0)
            }))
        };
        Self {
            domain: spread(&strays.0[..32]),
            neurons: spread(&strays.0[32..]),
            data: Rule::new(data.0.iter().map(|x| (x.in_dimension(dimension.0), 1.0))),
        }
    }

    /// The same problem in the library.
    pub fn pose(&self, beta: f64) -> MomentProblem {
        let [domain, neurons, data] =
            [&self.domain, &self.neurons, &self.data].map(Rule::to_library);
        MomentProblem::new(&domain, &neurons, &data, beta).unwrap()
    }

    /// The measure with these masses on the domain.
    pub fn measure(&self, masses: &[f64]) -> Rule {
        Rule {
            nodes: self.domain.nodes.clone(),
            weights: masses.to_vec(),
        }
    }

    /// f(x) = ∫ σ(θ·x) dμ(θ).
    pub fn energy(&self, mu: &[f64], x: &[f64]) -> f64 {
        let neurons = self.neurons.nodes.iter().zip(mu);
        neurons
            .map(|(theta, mass)| mass * relu(dot(theta, x)))
            .sum()
    }

    /// The Gibbs measure of βf.
    pub fn gibbs(&self, beta: f64, mu: &[f64]) -> Rule {
        self.domain.gibbs(|x| beta * self.energy(mu, x))
    }

    /// R(f) = 𝔼_νₙ f + log Z.
    pub fn cross_entropy(&self, f: impl Fn(&[f64]) -> f64) -> f64 {
        self.data.mean(&f) + self.domain.log_partition(&f)
    }

    /// ∫ σ(θ·x) d(ν − νₙ).
    pub fn moment_error(&self, nu: &Rule, theta: &[f64]) -> f64 {
        let feature = |x: &[f64]| relu(dot(theta, x));
        nu.mean(feature) - self.data.mean(feature)
    }

    /// The largest moment error among the neurons.
    pub fn worst_error(&self, nu: &Rule) -> f64 {
        sup(self
            .neurons
            .nodes
            .iter()
            .map(|theta| self.moment_error(nu, theta)))
    }

    /// The moment errors' norm in L²(τ̃).
    pub fn typical_error(&self, nu: &Rule) -> f64 {
        self.neurons
            .mean(|theta| self.moment_error(nu, theta).powi(2))
            .sqrt()
    }

    /// The objective of (31), (34) or (36).
    pub fn primal(&self, class: EnergyClass, beta: f64, nu: &Rule) -> f64 {
        let penalty = match class {
            EnergyClass::F1Ball => self.worst_error(nu),
            EnergyClass::F2Ball => self.typical_error(nu),
            _ => 0.0,
        };
        nu.kl(&self.domain) / beta + penalty
    }

    /// The objective of (32), (35) and (37).
    pub fn dual(&self, beta: f64, mu: &[f64]) -> f64 {
        -self.cross_entropy(|x| beta * self.energy(mu, x)) / beta
    }

    /// The total variation of μ, or the L² norm of its density, as the class limits it.
    pub fn size(&self, class: EnergyClass, mu: &[f64]) -> f64 {
        let masses = mu.iter().zip(&self.neurons.weights);
        match class {
            EnergyClass::F1Ball => mu.iter().map(|mass| mass.abs()).sum(),
            EnergyClass::F2Ball => masses.map(|(m, w)| m * m / w).sum::<f64>().sqrt(),
            _ => 0.0,
        }
    }

    /// The library's two solutions are feasible and have one value, all by the sums above, and ν*
    /// is the Gibbs measure of μ*. By weak duality both are then optimal.
    pub fn strong_duality(&self, class: EnergyClass, beta: f64) -> Comparison {
        let problem = self.pose(beta);
        let (entropy, likelihood) = (
            problem.solve_primal(class).unwrap(),
            problem.solve_dual(class).unwrap(),
        );
        let (nu, mu) = (self.measure(&entropy.masses), &likelihood.masses);
        let (primal, dual) = (self.primal(class, beta, &nu), self.dual(beta, mu));
        let gibbs = self.gibbs(beta, mu);
        assert!(
            self.size(class, mu) <= 1.0 + ROUNDING.size,
            "μ* is outside its ball"
        );
        all([
            close("primal against dual", primal, dual, BARRIER),
            close("KL(ν* ‖ Gibbs of μ*)/β", nu.kl(&gibbs) / beta, 0.0, BARRIER),
            close("mass of ν*", nu.mean(|_| 1.0), 1.0, QUADRATURE),
            close("reported primal", entropy.value, primal, QUADRATURE),
            close("reported dual", likelihood.value, dual, QUADRATURE),
            all_close(
                "reported Gibbs measure",
                &problem.gibbs(mu),
                &gibbs.weights,
                QUADRATURE,
            ),
        ])
    }

    /// The dual at a random μ of size `radius` is at most the primal at its Gibbs measure, the ν
    /// that comes closest to it.
    pub fn weak_duality(
        &self,
        class: EnergyClass,
        beta: f64,
        mu: &AnyMasses,
        radius: f64,
    ) -> Comparison {
        let mu = scaled(
            radius / self.size(class, &masses(mu)).max(1e-9),
            &masses(mu),
        );
        let primal = self
            .pose(beta)
            .primal_value(class, &self.gibbs(beta, &mu).weights);
        at_most("dual ≤ primal", self.dual(beta, &mu), primal)
    }

    /// The minimum over μ of R(f) + a convex penalty, by accelerated proximal gradient descent.
    /// `shrink(μⱼ, step)` is the penalty's proximal map. Returns μ.
    pub fn minimize_penalised(&self, steps: usize, shrink: impl Fn(f64, f64) -> f64) -> Vec<f64> {
        let column = |x: &[f64]| -> Vec<f64> {
            self.neurons.nodes.iter().map(|t| relu(dot(t, x))).collect()
        };
        let features: Vec<Vec<f64>> = self.domain.nodes.iter().map(|x| column(x)).collect();
        let data_moments = self.data.vector_mean(column);
        // On the circle the features' covariance has no eigenvalue above a quarter of their number.
        let step = 4.0 / data_moments.len() as f64;
        let mut mu = vec![0.0; data_moments.len()];
        let (mut ahead, mut run) = (mu.clone(), 0.0);
        for _ in 0..steps {
            let (mut moments, mut z) = (vec![0.0; mu.len()], 0.0);
            for (row, weight) in features.iter().zip(&self.domain.weights) {
                let mass = weight * (-dot(row, &ahead)).exp();
                moments
                    .iter_mut()
                    .zip(row)
                    .for_each(|(m, f)| *m += mass * f);
                z += mass;
            }
            let descended = plus(&ahead, -step, &plus(&data_moments, -1.0 / z, &moments));
            let next: Vec<f64> = descended.iter().map(|&mass| shrink(mass, step)).collect();
            let moved = plus(&next, -1.0, &mu);
            let overshot = dot(&plus(&ahead, -1.0, &next), &moved) > 0.0;
            run = if overshot { 0.0 } else { run + 1.0 };
            (ahead, mu) = (plus(&next, run / (run + 3.0), &moved), next);
        }
        mu
    }

    /// The minimum of R(f) + `strength`·|μ|_TV.
    pub fn f1_penalised_minimum(&self, strength: f64) -> f64 {
        let soft_threshold = |mass: f64, step| mass.signum() * relu(mass.abs() - step * strength);
        let mu = self.minimize_penalised(1500, soft_threshold);
        self.cross_entropy(|x| self.energy(&mu, x)) + strength * self.size(EnergyClass::F1Ball, &mu)
    }
}

/// A signed mass for each neuron of random [`Grids`].
pub type AnyMasses = Several<Between<-1, 1>, 9, 9>;

/// The numbers themselves.
pub fn masses(recipe: &AnyMasses) -> Vec<f64> {
    recipe.0.iter().map(|mass| mass.0).collect()
}

/// The penalty λ of the checks on (9) and Theorem 6.
pub const LAMBDA: f64 = 0.05;

/// The minimum of R(f) + 2λ‖f‖_F1 on [`Grids::three_points`].
pub static CONVEX_MINIMUM: LazyLock<f64> =
    LazyLock::new(|| Grids::three_points().f1_penalised_minimum(2.0 * LAMBDA));

/// Euler's steps leave particles chattering across the kinks at the data.
pub const CHATTER: Tolerance = Tolerance::new("chatter at the kinks", 1e-3);

impl Grids {
    /// G where the particle flow comes to rest, from each of these weights
    /// on each of `directions` equally spaced unit directions.
    pub fn end_of_particle_flow(&self, weights: &[f64], directions: usize, offset: f64) -> f64 {
        let (data, base) = (matrix_of(&self.data.nodes), self.domain.to_library());
        let objective = shallow_ebm::app_b_dynamics::Objective::new(&data, &base, LAMBDA).unwrap();
        let ring = equispaced(directions, offset).nodes;
        let start = weights
            .iter()
            .flat_map(|&w| ring.iter().map(move |theta| (w, theta.clone())));
        let mut particles = PlainNetwork::new(start).to_library();
        objective.particle_flow(&mut particles, 0.1, 3000).unwrap();
        objective
            .particle_flow(&mut particles, 0.005, 1000)
            .unwrap();
        objective.particle_value(&particles)
    }
}
