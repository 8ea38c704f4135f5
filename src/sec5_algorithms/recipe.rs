//! How a model is trained, tuned and tested: the paper's recipe (§6), its gaps filled from the
//! authors' code, and the changes that an experiment may make to it.

use serde::{Deserialize, Serialize};

use super::Stopping;
use crate::sec3_setting::KsdEstimator;

spelled! {
    /// What picks the grid point and the stopping iteration.
    Selection {
        /// The cross-entropy of validation samples.
        Likelihood = "likelihood",
        /// The training loss, on validation samples.
        TrainingLoss = "training-loss",
        /// The KL divergence to the teacher. No user knows that, so this is only a control.
        TeacherKl = "teacher-kl",
    }
}

spelled! {
    /// How the training loss is minimised.
    Solver {
        /// Algorithm 1.
        Descent = "descent",
        /// Newton's method, to convergence. Only F2 under MLE or the biased KSD is convex and smooth.
        Newton = "newton",
        /// The [penalised estimator](super::penalised) itself, along a path of λ: under MLE, and in F2
        /// under the biased KSD.
        Converged = "converged",
    }
}

spelled! {
    /// Where the model's side of the likelihood comes from in training (§5.3).
    Sampler {
        /// Uniform proposals: the paper's chain under descent, and uniform nodes under the other solvers.
        Uniform = "uniform",
        /// The [engine](crate::sec3_setting::engine)'s proposals, at every temperature from τ to the data's.
        Tempered = "tempered",
    }
}

/// Declares [`Recipe`] and [`Training`] from one list of settings, each with its value under MLE.
macro_rules! settings {
    ($($(#[doc = $doc:literal])* $(#[serde($($serde:tt)*)])? $key:ident: $kind:ty = $value:expr,
       changed by $change:ty;)*) => {
        /// Everything that decides how a model is trained, tuned and tested.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub struct Recipe {
            $($(#[doc = $doc])* $(#[serde($($serde)*)])? pub $key: $kind,)*
        }

        /// Changes to a method's [`Recipe`]. What is left `None` keeps the method's own value.
        #[derive(Clone, Debug, Default, PartialEq, Deserialize)]
        #[non_exhaustive]
        pub struct Training {
            $($(#[doc = $doc])* pub $key: Option<$change>,)*
        }

        impl Training {
            /// The settings, as an experiment file spells them.
            pub(crate) const KEYS: &[&str] = &[$(stringify!($key)),*];

            pub(crate) fn apply_to(&self, recipe: &mut Recipe) {
                $(if let Some(value) = &self.$key {
                    recipe.$key = Clone::clone(value).into();
                })*
            }
        }

        impl Recipe {
            /// The paper's recipe under MLE, from which the others differ in a few settings.
            pub(super) fn likelihood() -> Self {
                Self { $($key: $value,)* }
            }
        }
    };
}

settings! {
    /// The steps of Algorithm 1.
    steps: usize = 1000, changed by usize;
    /// The first step sizes s to try.
    step_sizes: Vec<f64> = vec![0.005, 0.05, 0.5], changed by Vec<f64>;
    /// The penalties λ of equation (10) to try with each.
    lambdas: Vec<f64> = vec![0.0, 2.5e-6, 2.5e-3], changed by Vec<f64>;
    /// Step t has size s/(1 + decay·t).
    step_decay: f64 = 0.005, changed by f64;
    /// How many times faster than the weights the directions move, in F1.
    direction_factor: f64 = 100.0, changed by f64;
    /// The data points used in a step. Any size from n up is the full batch.
    batch_size: usize = 1000, changed by usize;
    /// Under MLE, the Metropolis–Hastings samples of a step.
    chain_samples: usize = 300, changed by usize;
    /// Under the KSD, the training kernel's σ. The test KSD always has σ = 1.
    bandwidth: f64 = 1.0, changed by f64;
    /// Under the KSD, equation (5) or (6).
    ksd_estimator: KsdEstimator = KsdEstimator::Unbiased, changed by KsdEstimator;
    /// Under a Stein loss in F1, the window of the gradient's boundary term, if it is included.
    boundary_window: Option<f64> = None, changed by f64;
    /// What minimises the loss.
    solver: Solver = Solver::Descent, changed by Solver;
    /// What picks the grid point and the stopping iteration.
    selection: Selection = Selection::Likelihood, changed by Selection;
    /// A run ends once its validation loss has risen at this many checkpoints in a row; 0 means never.
    patience: usize = 6, changed by usize;
    /// Whether tuning abandons the grid points that lag far behind the others.
    halving: bool = true, changed by bool;
    /// The size of the validation sample.
    validation_samples: usize = 2000, changed by usize;
    /// The size of the sample behind the method's own test metric.
    test_samples: usize = 2000, changed by usize;
    /// The further validation samples that choose among a run's best checkpoints; 0 means none.
    /// Unless this or `validation_samples` is set, an experiment lets them grow with n.
    #[serde(default)]
    final_samples: usize = 0, changed by usize;
    /// Whether the students have biases. Their neurons then see (√D·x, 1).
    #[serde(default)]
    biases: bool = false, changed by bool;
    /// Under MLE, the model's draws in training. Unset, they are uniform where that is sound.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    sampler: Option<Sampler> = None, changed by Sampler;
}

impl Recipe {
    /// What the Stein losses share.
    pub(super) fn stein() -> Self {
        Self {
            step_decay: 0.01,
            direction_factor: 25.0,
            ..Self::likelihood()
        }
    }

    /// Resets the two settings that only the KSD reads.
    pub(super) fn reset_kernel(&mut self) {
        let unset = Self::likelihood();
        (self.bandwidth, self.ksd_estimator) = (unset.bandwidth, unset.ksd_estimator);
    }

    /// Resets the two settings that only MLE reads.
    pub(super) fn reset_chain(&mut self) {
        (self.chain_samples, self.sampler) = (Self::likelihood().chain_samples, None);
    }

    /// The checkpoints of a run, and its patience.
    pub(crate) fn stopping(&self) -> Stopping {
        // The first few of the 32 coincide, which leaves about thirty.
        let mut stopping = Stopping::log_spaced(self.steps, 32);
        stopping.patience = Some(self.patience).filter(|&patience| patience > 0);
        stopping
    }

    /// Every pair of step size and λ, in the order tried.
    pub(crate) fn grid(&self) -> Vec<(f64, f64)> {
        let with_lambdas = |&step| self.lambdas.iter().map(move |&lambda| (step, lambda));
        self.step_sizes.iter().flat_map(with_lambdas).collect()
    }
}
