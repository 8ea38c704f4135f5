//! The estimators themselves: the minimisers of (9) and (11), which the theorems are about.
//!
//! Algorithm 1 only heads for them, and where it stops depends on its step. Here a [`Penalised`]
//! problem is solved for one λ after another, and [`follow_path`] lets validation choose.
//!
//! | Problem | Minimises | By |
//! |---|---|---|
//! | [`F1Likelihood`] | R + 2λ‖f‖_F1 | L-BFGS, adding neurons while any would help |
//! | [`InfiniteF2`] | R + λ‖f‖²_F2/D | L-BFGS on exact harmonics |
//! | [`FiniteF2`] | R + (λ/m) Σⱼ wⱼ² | L-BFGS on random features, from their Hessian |
//! | [`WalshRidge`] | on the cube, the same as [`InfiniteF2`], or an Ising model's R + λΣc² | L-BFGS on every Walsh coefficient |
//!
//! R is the likelihood, or [noise contrast](super::cnce), or in F2 the biased KSD.
//! λ is that of [`GradientDescent`](super::GradientDescent). The directions of F2 are standard
//! normal there, hence the D. With biases a neuron sees (√D·x, 1), so that a coordinate weighs as
//! much as the bias; norms are taken in those coordinates, and D + 1 replaces D.
//!
//! ```
//! use shallow_ebm::sec3_setting::{Quadrature, RejectionSampler};
//! use shallow_ebm::sec5_algorithms::penalised::*;
//! use shallow_ebm::{Network, Points, Stream};
//!
//! let seed = Stream::new(1);
//! let direction = Points::uniform(1, 10, &mut seed.child("teacher"));
//! let teacher = Network::new(vec![10.0], direction.into_matrix())?;
//! let draw = |name| RejectionSampler::new(&teacher)?.sample(3000, &mut seed.child(name));
//! let (data, held_out) = (draw("data")?, draw("validation")?);
//! let nodes = nodes_for(&data, node_count(data.len()), &seed.child("nodes"));
//! let [other_nodes, test] = ["other", "test"].map(|name| Quadrature::uniform(30_000, 10, &mut seed.child(name)));
//!
//! let kl_of = |problem: &mut dyn Penalised| {
//!     let path = follow_path(problem, &[], &|model| other_nodes.cross_entropy(&held_out, model));
//!     test.kl(&teacher, &path.choice().solution.model)
//! };
//! let f1 = kl_of(&mut F1Likelihood::new(&data, &nodes, false, seed.child("search")));
//! let f2 = kl_of(&mut InfiniteF2::likelihood(&data, &nodes, false));
//! assert!(f1 < f2 / 2.0);
//! # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
//! ```

mod f1;
mod finite_f2;
mod infinite_f2;
mod ksd_hessian;
pub(crate) mod lbfgs;
mod neurons;
mod nodes;
mod packed_likelihood;
mod path;
mod problem;
mod search;
mod sizes;
#[cfg(test)]
mod tests;
mod walsh;

pub use f1::F1Likelihood;
pub use finite_f2::FiniteF2;
pub use infinite_f2::InfiniteF2;
pub(crate) use nodes::{SHARP, concentration, uniform_nodes};
pub use nodes::{node_count, nodes_for};
pub(crate) use path::follow;
pub use path::{Path, PathPoint, follow_path};
pub use problem::{Penalised, Solution};
pub use walsh::WalshRidge;
