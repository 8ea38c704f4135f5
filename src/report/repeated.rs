//! Curves that were measured several times, and their exponents.

use crate::plot::names::distinct;
use crate::report::statistics::{Line, Sample};

/// Measurements along an axis, each as (repetition, x, y).
pub(crate) struct Repeated(Vec<(usize, f64, f64)>);

impl FromIterator<(usize, f64, f64)> for Repeated {
    fn from_iter<I: IntoIterator<Item = (usize, f64, f64)>>(points: I) -> Self {
        Self(points.into_iter().collect())
    }
}

impl Repeated {
    /// Each x with its measurements, by rising x.
    pub fn samples(&self) -> Vec<(f64, Sample)> {
        let mut places = distinct(self.0.iter().map(|point| point.1));
        places.sort_by(f64::total_cmp);
        let at = |x: f64| self.0.iter().filter(move |p| p.1 == x).map(|p| (p.0, p.2));
        places.into_iter().map(|x| (x, at(x).collect())).collect()
    }

    /// Each x with its mean.
    pub fn means(&self) -> Vec<(f64, f64)> {
        let mean = |(x, sample): (f64, Sample)| (x, sample.mean().effect);
        self.samples().into_iter().map(mean).collect()
    }

    /// The measurements at the largest x.
    pub fn last(&self) -> Sample {
        self.samples().pop().unwrap_or_default().1
    }

    /// The slope of log y against log x, for each repetition.
    pub fn exponent(&self) -> Sample {
        let fit = |repetition: usize| {
            let own = self.0.iter().filter(|point| point.0 == repetition);
            (repetition, exponent(own.map(|&(_, x, y)| (x, y))))
        };
        distinct(self.0.iter().map(|point| point.0))
            .into_iter()
            .map(fit)
            .collect()
    }
}

/// The least-squares slope of log y against log x.
pub(crate) fn exponent(points: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    Line::fit(points.into_iter().map(|(x, y)| (x.ln(), y.ln()))).slope
}
