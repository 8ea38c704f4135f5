//! The cross-entropy loss (§5.1 i): R(f) = (1/n) Σᵢ f(xᵢ) + log Z.
//!
//! Its gradient is 𝔼_data ∇f − 𝔼_model ∇f: lower the energy where the data are, and raise it
//! where the model is. The first mean is over a batch. The second is the costly one: §6 estimates
//! it with a Metropolis–Hastings chain that runs on from step to step. On sharp data that chain
//! [fails to mix](crate::sec3_setting::samplers), and a population of particles takes its place.

use super::batches::Batches;
use super::{Cost, Gradient, Loss, Method, Recipe, Sampler, Space};
use crate::compute::{Matrix, Precision, Stream, norm};
use crate::sec3_setting::engine::{Particles, Proposal};
use crate::sec3_setting::{Base, Chain, Network, Points, Quadrature};

/// Maximum likelihood, equation (1). It starts with the full batch, in `f64`.
pub struct Likelihood<'a> {
    data: &'a Matrix,
    shares: Vec<f64>,
    batches: Option<Batches>,
    model: ModelMean<'a>,
    precision: Precision,
    /// In F2, the data's half of the gradient, and the directions that it holds for.
    fixed: Option<(Matrix, Gradient)>,
}

enum ModelMean<'a> {
    Chain { chain: Chain, samples: usize },
    Particles(Box<Particles>),
    Quadrature(&'a Quadrature),
}

impl<'a> Likelihood<'a> {
    /// As in §6: the model's mean comes from `samples` Metropolis–Hastings samples a step.
    ///
    /// # Panics
    /// If `samples` is zero, or the data are not on the unit sphere, where the chain runs. For
    /// [`Lifted`](crate::sec3_setting::Lifted) rows, use [`by_quadrature`](Self::by_quadrature).
    pub fn by_chain(data: &'a Matrix, samples: usize, stream: Stream) -> Self {
        assert!(samples > 0, "a chain needs at least one sample a step");
        let is_on_sphere = data.rows().all(|x| (norm(x) - 1.0).abs() < 0.01);
        let problem = "the chain runs on the unit sphere, and the data do not lie on it";
        assert!(is_on_sphere, "{problem}: use `by_quadrature`");
        let chain = Chain::new(data.width(), stream);
        Self::new(data, ModelMean::Chain { chain, samples })
    }

    /// The model's mean comes from `particles` points that follow it from step to step. They jump
    /// between modes by proposals at every temperature from τ to the data's, so they mix at any.
    ///
    /// # Panics
    /// If `particles` is zero.
    pub fn by_tempering(data: &'a Points, particles: usize, mut stream: Stream) -> Self {
        assert!(particles > 0, "a population needs at least one particle");
        let proposal = Proposal::covering(data, &mut stream);
        let particles = Particles::new(proposal, particles, stream);
        Self::new(data, ModelMean::Particles(Box::new(particles)))
    }

    /// The model's mean is a sum over fixed nodes, so the gradient has no noise.
    pub fn by_quadrature(data: &'a Matrix, quadrature: &'a Quadrature) -> Self {
        Self::new(data, ModelMean::Quadrature(quadrature))
    }

    fn new(data: &'a Matrix, model: ModelMean<'a>) -> Self {
        let shares = vec![(data.len() as f64).recip(); data.len()];
        Self {
            data,
            shares,
            batches: None,
            model,
            precision: Precision::Double,
            fixed: None,
        }
    }

    /// Gives each data point its own probability, in place of 1/n.
    ///
    /// # Panics
    /// If there is not one for each point.
    pub fn with_probabilities(mut self, probabilities: Vec<f64>) -> Self {
        assert_eq!(probabilities.len(), self.data.len(), "one for each point");
        self.shares = probabilities;
        self
    }

    /// Uses `size` data points a step. F2 always uses all: its features are fixed, so their mean
    /// over the data is computed once.
    ///
    /// # Panics
    /// If `size` is zero.
    pub fn with_batches(mut self, size: usize, stream: Stream) -> Self {
        self.batches = Batches::new(self.data.len(), Some(size), stream);
        self
    }

    /// Computes in `precision`.
    pub fn with_precision(mut self, precision: Precision) -> Self {
        self.precision = precision;
        self
    }

    /// −𝔼_model ∇f.
    fn model_side(&mut self, network: &Network, space: Space) -> Gradient {
        let energy = network.evaluated_in(self.precision);
        let against = |points: &Matrix, mut shares: Vec<f64>| {
            shares.iter_mut().for_each(|share| *share = -*share);
            Gradient::of_energies(network, points, &shares, space, self.precision)
        };
        match &mut self.model {
            ModelMean::Chain { chain, samples } => {
                let visits = chain.advance(&energy, *samples);
                against(&visits.points, visits.shares)
            }
            ModelMean::Particles(particles) => {
                let points = particles.follow(&energy).0;
                against(points, vec![(points.len() as f64).recip(); points.len()])
            }
            ModelMean::Quadrature(rule) => {
                against(rule.nodes(), rule.gibbs(&energy).probabilities())
            }
        }
    }
}

impl Loss for Likelihood<'_> {
    fn gradient(&mut self, network: &Network, space: Space) -> Gradient {
        let model_side = self.model_side(network, space);
        let over =
            |points, shares| Gradient::of_energies(network, points, shares, space, self.precision);
        match (space, &mut self.batches) {
            (Space::F2 | Space::Pairwise, _) => {
                let neurons = network.neurons();
                self.fixed.take_if(|(directions, _)| directions != neurons);
                let compute = || (neurons.clone(), over(self.data, &self.shares));
                model_side.plus(&self.fixed.get_or_insert_with(compute).1)
            }
            (Space::F1, None) => model_side.plus(&over(self.data, &self.shares)),
            (Space::F1, Some(batches)) => {
                let batch: Vec<usize> = batches.draw().collect();
                let scale = self.data.len() as f64 / batch.len() as f64;
                let shares: Vec<f64> = batch.iter().map(|&i| scale * self.shares[i]).collect();
                model_side.plus(&over(&self.data.select(batch), &shares))
            }
        }
    }
}

pub(super) struct MaximumLikelihood;

impl Method for MaximumLikelihood {
    fn name(&self) -> &str {
        "mle"
    }

    fn loss<'a>(&self, data: &'a Points, recipe: &Recipe, stream: Stream) -> Box<dyn Loss + 'a> {
        let (samples, chain) = (recipe.chain_samples, stream.child("chain"));
        let loss = match (recipe.cube(data.dimension()), recipe.sampler) {
            (Some(cube), _) => Likelihood::by_quadrature(data, cube.quadrature()),
            (_, Some(Sampler::Tempered)) => Likelihood::by_tempering(data, samples, chain),
            _ => Likelihood::by_chain(data, samples, chain),
        };
        let loss = loss.with_batches(recipe.batch_size, stream.child("batches"));
        Box::new(loss.with_precision(Precision::Single))
    }

    fn own_keys(&self) -> &[&str] {
        &["chain_samples", "sampler"]
    }

    fn cost(&self, recipe: &Recipe, space: Space, neurons: usize, dimension: usize) -> Cost {
        let model = match recipe.base {
            Base::Sphere => recipe.chain_samples,
            Base::Cube => 1 << dimension,
        };
        let data = recipe.batch_size * usize::from(space == Space::F1);
        Cost::of_step((4 * model + 2 * data) as f64 * neurons as f64)
    }
}
