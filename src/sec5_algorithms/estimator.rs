//! The list of built-in methods, and the names by which files know any method.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Method;

/// Declares [`Estimator`] from a list of `Variant = module::Method, "title"`.
macro_rules! built_in {
    ($($variant:ident = $module:ident::$method:ident, $title:literal;)*) => {
        /// The name of the method that a model is trained by (§5.1).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(into = "String", try_from = "String")]
        #[non_exhaustive]
        pub enum Estimator {
            $(#[doc = concat!($title, ": see [`", stringify!($module), "`](super::", stringify!($module), ").")]
            $variant,)*
            /// A [`Method`] defined outside this crate.
            Outside(Name),
        }

        const BUILT_IN: &[(Estimator, fn() -> Arc<dyn Method>, &str)] =
            &[$((Estimator::$variant, || Arc::new(super::$module::$method), $title)),*];
    };
}

built_in! {
    Mle = likelihood::MaximumLikelihood, "MLE";
    Ksd = ksd::KernelStein, "KSD";
    F1Sd = f1_sd::F1Stein, "F₁-SD";
    F2Sd = f2_sd::F2Stein, "F₂-SD";
    Cnce = cnce::NoiseContrast, "CNCE";
}

/// An outside method's name. Its few bytes are kept for good, so that an [`Estimator`] can be copied.
type Name = &'static str;

impl Estimator {
    pub(crate) fn built_in() -> impl Iterator<Item = Self> {
        BUILT_IN.iter().map(|entry| entry.0)
    }

    /// The method of this name, unless it is an outside one.
    pub fn method(self) -> Option<Arc<dyn Method>> {
        let entry = BUILT_IN.iter().find(|entry| entry.0 == self);
        entry.map(|entry| entry.1())
    }

    /// Its name in pictures.
    pub(crate) fn title(self) -> String {
        let entry = BUILT_IN.iter().find(|entry| entry.0 == self);
        entry.map_or(self.to_string(), |entry| entry.2.into())
    }

    /// Whether its loss sees the energy's values, and not its scores. Such a loss can train biases,
    /// and the converged solver takes it in both spaces.
    pub(crate) fn sees_values(self) -> bool {
        matches!(self, Self::Mle | Self::Cnce)
    }

    /// The metric that this estimator minimises.
    pub fn own_metric(self) -> Metric {
        match self {
            Self::Mle => Metric::Kl,
            Self::Ksd => Metric::Ksd,
            Self::F1Sd => Metric::F1Sd,
            other => Metric::Of(other),
        }
    }
}

impl fmt::Display for Estimator {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Outside(name) => f.pad(name),
            _ => self.method().map_or(Ok(()), |method| f.pad(method.name())),
        }
    }
}

impl FromStr for Estimator {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if let Some(known) = Self::built_in().find(|known| known.to_string() == name) {
            return Ok(known);
        }
        // The name goes into folder names and tables, where `kl` is taken.
        let is_plain = |c: u8| matches!(c, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
        let begins_well = name.starts_with(|c: char| c.is_ascii_lowercase());
        if begins_well && name.bytes().all(is_plain) && name.len() <= 24 && name != "kl" {
            return Ok(Self::Outside(name.to_owned().leak()));
        }
        Err(format!(
            "{name:?} cannot name a method: use up to 24 small letters, digits, - and _, beginning with a letter"
        ))
    }
}

/// What a trained model is tested by (§6).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[non_exhaustive]
pub enum Metric {
    /// The KL divergence from the teacher to the model.
    Kl,
    /// The unbiased KSD on test samples.
    Ksd,
    /// The F1-SD on test samples.
    F1Sd,
    /// The [discrepancy](Method::discrepancy) of any other method, on test samples.
    Of(Estimator),
    /// The negative log-likelihood of a file's test rows, in nats.
    Nll,
}

impl Metric {
    /// Whether it is the one that every run has: the KL from a teacher, or the NLL on data.
    pub(crate) fn is_main(self) -> bool {
        matches!(self, Self::Kl | Self::Nll)
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Kl => f.pad("kl"),
            Self::Nll => f.pad("nll"),
            Self::Ksd => Estimator::Ksd.fmt(f),
            Self::F1Sd => Estimator::F1Sd.fmt(f),
            Self::Of(estimator) => estimator.fmt(f),
        }
    }
}

into_text!(Estimator);

into_text!(Metric);

impl TryFrom<String> for Estimator {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl TryFrom<String> for Metric {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match name.as_str() {
            "kl" => Ok(Self::Kl),
            "nll" => Ok(Self::Nll),
            name => name.parse().map(Estimator::own_metric),
        }
    }
}
