//! The settings by which a model is trained, tuned and tested.
//!
//! A [`Recipe`] has a value for every setting. It is made in three steps. A [`Method`](super::Method) gives the
//! paper's values (§6), with the gaps filled from the authors' code. The [`Protocol`] then changes
//! those that would measure the optimiser and not the estimator. Last come the user's own, a [`Training`].

use serde::{Deserialize, Serialize};

use super::stopping::Stopping;
use crate::sec3_setting::{Base, Cube, KsdEstimator};

spelled! {
    /// What the settings are when nobody sets them.
    Protocol {
        /// Measure the estimator. A loss is solved if it can be. If not, descent finds its own grid and
        /// length, with the boundary term. Each loss chooses its model by its own validation loss.
        Estimator = "estimator",
        /// As in §6: a fixed number of steps on a fixed grid, and selection by likelihood.
        Paper = "paper",
    }
}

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
        /// The converged solver, at a finite width unless one is set.
        Newton = "newton",
        /// The [penalised estimator](super::penalised) itself, along a path of λ: under MLE and noise
        /// contrast, and in F2 under the biased KSD.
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
            /// The keys whose values here are only a start. Tuning goes beyond them, or the data set them.
            #[serde(default, skip_serializing_if = "Vec::is_empty")]
            pub automatic: Vec<String>,
        }

        /// Changes to a method's [`Recipe`]. What is left `None` keeps its default.
        #[derive(Clone, Debug, Default, PartialEq, Deserialize)]
        #[non_exhaustive]
        pub struct Training {
            $($(#[doc = $doc])* pub $key: Option<$change>,)*
            /// What the others are if they are left `None`.
            pub protocol: Option<Protocol>,
        }

        impl Training {
            /// The settings, as an experiment file spells them.
            pub(crate) const KEYS: &[&str] = &["protocol", $(stringify!($key)),*];

            pub(super) fn sets(&self, key: &str) -> bool {
                $(key == stringify!($key) && self.$key.is_some())||*
            }

            pub(super) fn apply_to(&self, recipe: &mut Recipe) {
                $(if let Some(value) = &self.$key {
                    recipe.$key = Clone::clone(value).into();
                })*
            }
        }

        impl Recipe {
            /// The paper's recipe under MLE, from which the others differ in a few settings.
            pub(super) fn likelihood() -> Self {
                Self { $($key: $value,)* automatic: Vec::new() }
            }

            /// Gives these keys the values that they have in `other`.
            pub(crate) fn reset(&mut self, keys: &[&str], other: &Self) {
                self.automatic.retain(|key| !keys.contains(&key.as_str()));
                $(if keys.contains(&stringify!($key)) {
                    self.$key.clone_from(&other.$key);
                })*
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
    /// Under a Stein loss in F1, the window of the gradient's boundary term. Setting 0 leaves it out.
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
    /// Under noise contrast, the standard deviation of a step in each coordinate. Unset, it is the
    /// data's [`spread`](super::cnce::spread).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    noise: Option<f64> = None, changed by f64;
    /// The base measure τ.
    #[serde(default, skip_serializing_if = "Base::is_sphere")]
    base: Base = Base::Sphere, changed by Base;
}

impl Training {
    /// Whether the defaults are the paper's.
    pub(crate) fn is_paper(&self) -> bool {
        self.protocol == Some(Protocol::Paper)
    }
}

impl Recipe {
    /// The keys that only some losses read.
    pub const OWN_KEYS: &[&str] = &[
        "chain_samples",
        "sampler",
        "bandwidth",
        "ksd_estimator",
        "boundary_window",
        "noise",
        "test_samples",
    ];
    /// The keys that only Algorithm 1 reads. Setting one asks for it.
    pub(crate) const DESCENT_KEYS: &[&str] = &[
        "steps",
        "step_sizes",
        "step_decay",
        "direction_factor",
        "batch_size",
        "chain_samples",
        "patience",
        "halving",
    ];

    /// What the Stein losses share.
    pub(super) fn stein(step_sizes: [f64; 3], lambdas: [f64; 3]) -> Self {
        Self {
            step_sizes: step_sizes.into(),
            lambdas: lambdas.into(),
            step_decay: 0.01,
            direction_factor: 25.0,
            ..Self::likelihood()
        }
    }

    /// Whether `key` is among the [`automatic`](Self::automatic) ones.
    pub(crate) fn adapts(&self, key: &str) -> bool {
        self.automatic.iter().any(|own| own == key)
    }

    /// The cube of this dimension, if that is the base.
    pub(crate) fn cube(&self, dimension: usize) -> Option<Cube> {
        (self.base == Base::Cube).then(|| Cube::new(dimension).ok())?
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
