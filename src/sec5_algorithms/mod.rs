//! §5: Algorithm 1, its three losses, and when to stop it.
//!
//! Every model in the crate comes from one loop, [`train`], over a [`Loss`] R and an
//! [`UpdateRule`]. With [`GradientDescent`] it descends equation (10),
//!
//! G = R((1/m) Σⱼ wⱼ σ(θⱼ·x)) + (λ/m) Σⱼ (wⱼ² + |θⱼ|²).
//!
//! Moving both layers trains in F1. Holding the directions still trains in F2, equation (11).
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

mod algorithm1;
mod batches;
mod descent;
mod gradient;
mod hessians;
mod likelihood;
mod newton;
mod stein_losses;
mod stopping;

pub use algorithm1::{Ending, Loss, Space, UpdateRule, train};
pub(crate) use batches::Batches;
pub use descent::GradientDescent;
pub use gradient::Gradient;
pub use likelihood::Likelihood;
pub(crate) use newton::{ConvexF2, NEWTON_STEPS};
pub use stein_losses::{F1SdLoss, KsdLoss, SteinOptions};
pub use stopping::{Stopping, Trained, train_with_stopping};
