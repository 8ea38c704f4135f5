//! From points to a model.
//!
//! The points are first blurred by their own rounding (`blur`). `training` then builds a network
//! out of `caps` in three stages: a classical law to `start` from, `growth` of a few caps by
//! noise `contrast`, and many small caps trained by `adam` on the likelihood. Held-out points
//! decide how much of that to keep, and whether `kernels` make a better base.
//!
//! # The steps
//!
//! 1. [`fit()`] holds out a fifth of the points, or a tenth once that is more than 200, and at most 20,000.
//! 2. It starts from the uniform law, a von Mises–Fisher law, a Bingham law or a mixture of clusters, written as caps.
//! 3. It grows a small network, of up to 24 caps. A score test finds the cap that the model most lacks, and all caps are then refitted by
//!    noise-contrastive estimation. A cap stays only if it gains more than its parameters cost, as in an information criterion. On the
//!    circle, each further peak has a price too.
//! 4. It adds up to 2048 flat caps (512 above D = 3), and trains them all on the likelihood, by Adam for up to 1600 steps. This large network is kept only
//!    if the validation points clearly prefer it: by 5.5 nats in all, plus 0.002 a point, plus twice the error of log Z.
//!
//! **The kernel estimate** puts a von Mises–Fisher law on each point. It mixes ten adaptive estimates, five of fixed width and the uniform
//! law, with weights that suit held-out folds. An adaptive kernel's width is 0.5 or 1.2 times the distance to the point's k-th neighbour,
//! over √(D − 1), for k = 1, 3, 10, 30 and 100. Under `--base auto`, step 3 then grows a network on top of it.
//!
//! # Why two trainers, and neither from §5
//!
//! Growth finds the few neurons of a smooth law, which Adam's many only approximate: on one sample of
//! `storms.json` the KL is 0.005 with growth, and 0.11 without. Adam reaches detail that growth cannot
//! afford: on real floods the NLL is about 0.5 with Adam, and 1.1 without. §5's solver charges the F1
//! norm, under which a narrow cap costs far more than a wide one of the same height: its KL on
//! `storms.json` is about 0.07.

mod adam;
mod blur;
mod caps;
mod contrast;
mod fit;
mod growth;
mod kernels;
mod objective;
mod search;
mod start;
mod training;

pub(super) use fit::MAX_NEURONS;
pub use fit::{Fit, FitSettings, FitWarning, fit, fit_with_auto_base, kernel_estimate};
pub(super) use kernels::most_points;
pub use training::FitProgress;
