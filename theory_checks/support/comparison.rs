//! A measured value set against what the paper says of it.

use std::fmt;

use super::{ROUNDING, Tolerance, suite_seed};

/// A measurement and its limit. It asserts nothing until it is told to hold or to be rejected.
#[must_use = "say that it `holds()` or `is_rejected()`"]
#[derive(Clone, Debug)]
pub struct Comparison {
    text: String,
    /// The share of the allowance that is used up: above 1 fails. NaN is neither pass nor fail.
    strain: f64,
}

impl Comparison {
    pub(super) fn new(text: String, strain: f64) -> Self {
        Self { text, strain }
    }

    pub(super) fn passes(&self) -> bool {
        self.strain <= 1.0
    }

    pub(super) fn fails(&self) -> bool {
        self.strain > 1.0
    }

    /// Both at once: the one that is nearer to failing speaks for the pair.
    pub fn and(self, other: Self) -> Self {
        if self.strain.is_nan() || self.strain >= other.strain {
            self
        } else {
            other
        }
    }

    /// Asserts the comparison, and prints it.
    #[track_caller]
    pub fn holds(&self) {
        assert!(self.passes(), "{self} (seed {})", suite_seed());
        println!("  holds     {self}");
    }

    /// Asserts that the comparison fails, as a control or a counter-example must, and prints it.
    #[track_caller]
    pub fn is_rejected(&self) {
        assert!(self.fails(), "not rejected: {self} (seed {})", suite_seed());
        println!("  rejected  {self}");
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// A number to seven significant digits or so.
pub(super) fn shown(value: f64) -> String {
    if value == 0.0 || (1e-2..1e5).contains(&value.abs()) {
        format!("{value:.7}")
    } else {
        format!("{value:.5e}")
    }
}

/// measured = expected, within the tolerance.
pub fn close(what: &str, measured: f64, expected: f64, tolerance: Tolerance) -> Comparison {
    let error = (measured - expected).abs();
    let allowed = tolerance.size * expected.abs().max(1.0);
    let text = format!(
        "{what}: {} against {}, off by {error:.1e} with {allowed:.1e} allowed for {}",
        shown(measured),
        shown(expected),
        tolerance.source
    );
    Comparison::new(text, error / allowed)
}

/// [`close`] in every coordinate.
pub fn all_close(
    what: &str,
    measured: &[f64],
    expected: &[f64],
    tolerance: Tolerance,
) -> Comparison {
    assert_eq!(measured.len(), expected.len(), "{what}: lengths differ");
    let pairs = measured.iter().zip(expected).enumerate();
    all(pairs.map(|(i, (&m, &e))| close(&format!("{what} [{i}]"), m, e, tolerance)))
}

/// measured ≤ bound, up to rounding.
pub fn at_most(what: &str, measured: f64, bound: f64) -> Comparison {
    let limit = bound + ROUNDING.size * bound.abs().max(1.0);
    // Against a positive bound this is measured/bound, so the tightest case strains most.
    let strain = 1.0 + (measured - limit) / limit.abs();
    let text = format!("{what}: {} ≤ {}", shown(measured), shown(bound));
    Comparison::new(text, strain)
}

/// measured ≥ bound, up to rounding.
pub fn at_least(what: &str, measured: f64, bound: f64) -> Comparison {
    let text = format!("{what}: {} ≥ {}", shown(measured), shown(bound));
    Comparison::new(text, at_most(what, -measured, -bound).strain)
}

/// measured ≤ bound ≤ factor·measured: the bound holds and is nearly attained. Over cases of many
/// sizes, no bound with a wrong power can do both.
pub fn within_factor(what: &str, measured: f64, bound: f64, factor: f64) -> Comparison {
    let slack = format!("the bound over {what}");
    at_most(what, measured, bound).and(at_most(&slack, bound / measured, factor))
}

/// All of these at once. There must be at least one.
pub fn all(comparisons: impl IntoIterator<Item = Comparison>) -> Comparison {
    let joined = comparisons.into_iter().reduce(Comparison::and);
    joined.expect("an empty list of comparisons checks nothing")
}

#[test]
fn a_nan_neither_holds_nor_is_rejected() {
    let fine = || at_most("fine", 0.0, 1.0);
    for nan in [
        close("", f64::NAN, 0.0, ROUNDING).and(fine()),
        fine().and(at_most("", f64::NAN, 1.0)),
        at_least("", 1.0, f64::NAN),
    ] {
        assert!(!nan.passes() && !nan.fails());
    }
}

#[test]
fn inequalities_face_the_right_way_whatever_the_signs() {
    for (low, high) in [(1.0, 2.0), (-2.0, -1.0), (-1.0, 0.0), (0.0, 1e-9)] {
        assert!(at_most("", low, high).passes() && at_most("", high, low).fails());
        assert!(at_least("", high, low).passes() && at_least("", low, high).fails());
    }
}
