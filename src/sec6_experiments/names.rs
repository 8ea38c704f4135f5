//! The words that files use for estimators, metrics, curves and axes.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::sec5_algorithms::Space;

/// Declares an enum whose variants have one spelling, in files and in messages.
macro_rules! spelled {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $spelling:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$about])* #[serde(rename = $spelling)] $variant,)*
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.pad(match self {
                    $(Self::$variant => $spelling,)*
                })
            }
        }
    };
}

spelled! {
    /// The loss that a model is trained by (§5.1).
    Estimator {
        /// Maximum likelihood, equation (1).
        Mle = "mle",
        /// The kernelised Stein discrepancy, equation (5) or (6).
        Ksd = "ksd",
        /// The F1 Stein discrepancy, equation (3).
        F1Sd = "f1sd",
    }
}

spelled! {
    /// What a trained model is tested by (§6).
    Metric {
        /// The KL divergence from the teacher to the model.
        Kl = "kl",
        /// The unbiased KSD on test samples.
        Ksd = "ksd",
        /// The F1-SD on test samples.
        F1Sd = "f1sd",
    }
}

spelled! {
    /// Whose metric a curve shows.
    Curve {
        /// Models trained in F1.
        F1 = "f1",
        /// Models trained in F2.
        F2 = "f2",
        /// The teacher's own, on the same test samples.
        Teacher = "teacher",
    }
}

spelled! {
    /// What a sweep's curves run along.
    XAxis {
        /// The number of training samples.
        N = "n",
        /// The dimension D.
        Dimension = "dimension",
        /// The width m.
        Neurons = "neurons",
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
        /// Newton's method, to convergence. Only F2 under MLE or the biased KSD is convex and smooth.
        Newton = "newton",
    }
}

impl Estimator {
    /// The metric that this estimator minimises.
    pub fn own_metric(self) -> Metric {
        match self {
            Self::Mle => Metric::Kl,
            Self::Ksd => Metric::Ksd,
            Self::F1Sd => Metric::F1Sd,
        }
    }
}

impl From<Space> for Curve {
    fn from(space: Space) -> Self {
        match space {
            Space::F1 => Self::F1,
            Space::F2 => Self::F2,
        }
    }
}
