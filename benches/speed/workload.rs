//! Training as in Figure 3, at the largest sample of each estimator and the middle of its grid.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use shallow_ebm::sec3_setting::{KsdEstimator, Rbf, RejectionSampler};
use shallow_ebm::sec5_algorithms::algorithm1::Ending;
use shallow_ebm::sec5_algorithms::f1_sd::F1SdLoss;
use shallow_ebm::sec5_algorithms::ksd::KsdLoss;
use shallow_ebm::sec5_algorithms::scores::SteinOptions;
use shallow_ebm::sec5_algorithms::{GradientDescent, Likelihood, Loss, Space, train};
use shallow_ebm::sec6_experiments::Estimator;
use shallow_ebm::{Network, Points, Precision, Stream};

pub const ESTIMATORS: [Estimator; 3] = [Estimator::Mle, Estimator::Ksd, Estimator::F1Sd];
pub const NEURONS: usize = 500;
/// Metropolis–Hastings samples in a step of maximum likelihood.
pub const CHAIN_SAMPLES: usize = 300;

/// The weights of Figure 3's teacher, on random directions.
pub fn teacher(dimension: usize) -> Network {
    let directions = Points::uniform(4, dimension, &mut Stream::new(1).child("teacher"));
    Network::new(vec![-7.5, -7.5, 7.5, 7.5], directions.into_matrix()).expect("four neurons")
}

/// Draws from the teacher.
pub fn sample(count: usize, dimension: usize) -> Points {
    RejectionSampler::new(&teacher(dimension))
        .and_then(|sampler| sampler.sample(count, &mut Stream::new(1).child("data")))
        .expect("the teacher is mild")
}

/// An untrained network.
pub fn student(space: Space, neurons: usize, dimension: usize) -> Network {
    space.initial_network(neurons, dimension, &mut Stream::new(1).child("student"))
}

/// The source of a loss's randomness.
pub fn loss_stream() -> Stream {
    Stream::new(1).child("loss")
}

pub struct Training {
    pub estimator: Estimator,
    pub data: Points,
    pub batch: usize,
    pub neurons: usize,
    pub rule: GradientDescent,
}

impl Training {
    pub fn new(estimator: Estimator, space: Space) -> Self {
        let data = match estimator {
            Estimator::Mle => sample(30_000, 15),
            Estimator::Ksd => sample(10_000, 15),
            _ => sample(3000, 10),
        };
        Self::on(data, estimator, space)
    }

    pub fn on(data: Points, estimator: Estimator, space: Space) -> Self {
        let (batch, [step_size, lambda, decay, direction_factor]) = match estimator {
            Estimator::Mle => (1000, [0.05, 2.5e-6, 0.005, 100.0]),
            Estimator::Ksd => (500, [0.2, 2.5e-7, 0.01, 25.0]),
            _ => (1000, [0.5, 2.5e-6, 0.01, 25.0]),
        };
        let mut rule = GradientDescent::new(space, step_size);
        (rule.lambda, rule.decay, rule.direction_factor) = (lambda, decay, direction_factor);
        Self {
            estimator,
            data,
            batch,
            neurons: NEURONS,
            rule,
        }
    }

    pub fn start(&self) -> Network {
        student(self.rule.space, self.neurons, self.data.dimension())
    }

    pub fn loss(&self) -> Box<dyn Loss + '_> {
        let (data, stream) = (&self.data, loss_stream());
        let mut options = SteinOptions::default();
        (options.batch_size, options.precision) = (Some(self.batch), Precision::Single);
        match self.estimator {
            Estimator::Mle => Box::new(
                Likelihood::by_chain(data, CHAIN_SAMPLES, stream.child("chain"))
                    .with_batches(self.batch, stream.child("batches"))
                    .with_precision(Precision::Single),
            ),
            Estimator::Ksd => {
                let (kernel, pairs) = (Rbf::default(), KsdEstimator::Unbiased);
                Box::new(KsdLoss::new(data, kernel, pairs, options, stream))
            }
            _ => Box::new(F1SdLoss::new(data, options, stream)),
        }
    }

    /// The time of `steps` steps. One more goes before, untimed, as it may fill a cache.
    pub fn time(&self, steps: usize) -> Duration {
        let (mut network, mut loss, mut rule) = (self.start(), self.loss(), self.rule);
        let mut start = Instant::now();
        let ending = train(&mut network, &mut *loss, &mut rule, 1 + steps, |step, _| {
            if step == 1 {
                start = Instant::now();
            }
            ControlFlow::Continue(())
        });
        assert_eq!(ending, Ending::Completed);
        start.elapsed()
    }
}
