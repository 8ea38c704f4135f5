//! §5: how an energy is trained.
//!
//! An estimator minimises a loss R(f) over a ball of F1 or F2. §5 trades the ball for a penalty,
//! equation (9), and the measure over neurons for m of them. That leaves an ordinary network,
//! f = (1/m) Σⱼ wⱼ σ(θⱼ·x), and the objective of equation (10):
//!
//! > G = R(f) + (λ/m) Σⱼ (wⱼ² + |θⱼ|²).
//!
//! # The two spaces are two ways to move
//!
//! A ReLU neuron can trade the size of w against the length of θ, and w² + |θ|² is least, at
//! 2|w||θ|, when the two are equal. So if **both layers move**, the penalty is twice the F1 norm.
//! If the **directions stay** where they were drawn, it is a ridge penalty on random features,
//! which tends to the squared F2 norm as m grows: equation (11). A [`Space`] says which.
//!
//! # Algorithm 1
//!
//! Estimate the gradient, move every neuron z = (w, θ) by −s·m∇G, and repeat. The factor m makes a
//! step s mean the same at any width. [`train`] is that loop, over any [`Loss`];
//! [`GradientDescent`] is the paper's move. With many neurons and few data it overfits long before
//! its last step, so [`stopping`] keeps the checkpoint that validation likes best.
//!
//! ```
//! use std::ops::ControlFlow;
//! use shallow_ebm::sec3_setting::{Quadrature, RejectionSampler};
//! use shallow_ebm::sec5_algorithms::{GradientDescent, Likelihood, Space, train};
//! use shallow_ebm::{Matrix, Network, Stream};
//!
//! let seed = Stream::new(1);
//! let teacher = Network::new(vec![4.0], Matrix::from_rows(3, [[1.0, 0.0, 0.0]]))?;
//! let data = RejectionSampler::new(&teacher)?.sample(2000, &mut seed.child("data"))?;
//!
//! let mut model = Space::F1.initial_network(50, 3, &mut seed.child("start"));
//! let mut loss = Likelihood::by_chain(&data, 300, seed.child("chain"));
//! let mut rule = GradientDescent::new(Space::F1, 0.5);
//! train(&mut model, &mut loss, &mut rule, 300, |_, _| ControlFlow::Continue(()));
//!
//! let test = Quadrature::uniform(20_000, 3, &mut seed.child("test"));
//! assert!(test.kl(&teacher, &model) < 0.03);
//! # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
//! ```
//!
//! Where Algorithm 1 stops depends on its step. The [`penalised`] solvers go on to the minimiser.
//!
//! # The losses
//!
//! | Module | R(f) | Needs draws from the model | Convex in F2 |
//! |---|---|---|---|
//! | [`likelihood`] | the cross-entropy, (1) | yes | yes |
//! | [`ksd`] | the kernelised Stein discrepancy, (5) or (6) | no | (5) is |
//! | [`f1_sd`] | the Stein discrepancy with test functions in F1, (3) | no | yes, but not smooth |
//! | [`f2_sd`] | the same with test functions in F2, as Theorem 2 allows | no | yes |
//! | [`cnce`] | score matching, by conditional noise contrast | no | yes |
//!
//! Each is a [`Method`]: a loss with its name, its default [`Recipe`] and its test metric. That is
//! all that an experiment knows of it, so a loss of your own can stand beside them.

pub mod algorithm1;
mod batches;
pub(crate) mod biases;
pub mod cnce;
mod descent;
pub mod estimator;
pub mod f1_sd;
pub mod f2_sd;
mod gradient;
pub mod ksd;
pub mod likelihood;
pub mod method;
pub mod penalised;
pub mod recipe;
pub mod scores;
pub mod space;
pub mod stopping;
#[cfg(test)]
mod tests;

pub use algorithm1::{Loss, train};
pub use batches::Batches;
pub use descent::GradientDescent;
pub use estimator::Estimator;
pub use f1_sd::F1SdLoss;
pub use gradient::Gradient;
pub use ksd::KsdLoss;
pub use likelihood::Likelihood;
pub use method::Method;
pub use recipe::Recipe;
pub use scores::SteinOptions;
pub use space::Space;

pub(crate) use algorithm1::{Ending, UpdateRule};
pub(crate) use estimator::Metric;
pub(crate) use method::{Cost, Discrepancy};
pub(crate) use recipe::{Sampler, Selection, Solver, Training};
pub(crate) use space::Width;
