//! Curves that were measured several times, and their exponents.
//!
//! A power law y ∝ xᵃ is a straight line of slope a in the logarithms. Each repetition gets a line
//! of its own, so the scatter of their slopes gives an interval for a.

use super::statistics::{Line, Sample};
use crate::plot::names::groups;

/// Each x with its measurements, by rising x. It is collected from triples (repetition, x, y).
pub(crate) struct Repeated(pub Vec<(f64, Sample)>);

impl FromIterator<(usize, f64, f64)> for Repeated {
    fn from_iter<I: IntoIterator<Item = (usize, f64, f64)>>(points: I) -> Self {
        let mut places = groups(points, |point| point.1);
        places.sort_by(|a, b| a[0].1.total_cmp(&b[0].1));
        let sample =
            |at: &Vec<(usize, f64, f64)>| (at[0].1, at.iter().map(|p| (p.0, p.2)).collect());
        Self(places.iter().map(sample).collect())
    }
}

impl Repeated {
    /// Each x with the arithmetic mean of its measurements.
    pub fn means(&self) -> Vec<(f64, f64)> {
        Vec::from_iter(self.0.iter().map(|(x, sample)| (*x, sample.mean().effect)))
    }

    /// The [`exponent`] of each repetition that was measured at every x.
    pub fn exponents(&self) -> Sample {
        let fit = |(repetition, _)| {
            let points = self.0.iter().map(|(x, ys)| Some((*x, ys.get(repetition)?)));
            Some((repetition, exponent(points.collect::<Option<Vec<_>>>()?)))
        };
        let first = self.0.iter().take(1).flat_map(|(_, sample)| sample.iter());
        first.filter_map(fit).collect()
    }
}

/// The least-squares slope of log y against log x.
pub(crate) fn exponent(points: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    Line::fit(points.into_iter().map(|(x, y)| (x.ln(), y.ln()))).slope
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_complete_repetition_has_its_own_exponent() {
        let law = |repetition, x: f64, a| (repetition, x, x.powf(a));
        let complete = [100.0, 1.0, 10.0].map(|x| [law(0, x, -0.5), law(3, x, -1.0)]);
        let unfinished = [law(1, 1.0, 9.0), law(1, 10.0, 9.0)];
        let curve = Repeated::from_iter(complete.concat().into_iter().chain(unfinished));
        let found = curve.exponents();
        assert_eq!(Vec::from_iter(found.iter().map(|at| at.0)), [0, 3]);
        assert!((found.mean().effect + 0.75).abs() < 1e-12);
        assert_eq!(curve.means()[0], (1.0, 1.0));
    }
}
