//! Axes: a range that holds the data, and ticks that a reader can take in.
//!
//! plotters picks the ticks of a linear axis. Ranges are worked out here, because its own hang or
//! panic on zero, negative, equal or non-finite bounds, and so are logarithmic ticks, because it
//! leaves an axis within one decade without any.

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;

use super::text::{decimal, scientific};

/// Values are cut off at this size, so that their differences stay finite.
const LARGEST: f64 = 1e305;
/// The room left beyond the data at each end, as a share of their span.
const PADDING: f64 = 0.06;

/// A named linear or logarithmic scale. Whatever it is given, it has a finite, positive length.
#[derive(Clone, Debug, Default)]
pub(crate) struct Axis {
    pub name: String,
    pub logarithmic: bool,
    /// Whether it ends exactly at the data, with no padding.
    tight: bool,
    /// The least and the greatest position of the data.
    extent: Option<(f64, f64)>,
    own_ticks: Option<Vec<(f64, String)>>,
}

impl Axis {
    pub fn linear(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    pub fn log(name: impl Into<String>) -> Self {
        Self {
            logarithmic: true,
            ..Self::linear(name)
        }
    }

    /// A linear axis that ends at the least and the greatest of `values`.
    pub fn spanning(name: &str, values: impl IntoIterator<Item = f64>) -> Self {
        Self {
            tight: true,
            ..Self::linear(name).including(values)
        }
    }

    /// The axis, widened to hold `values`. It ignores any that it cannot show, such as 0 in logarithms.
    pub fn including(mut self, values: impl IntoIterator<Item = f64>) -> Self {
        let positions = values.into_iter().filter_map(|value| self.position(value));
        let extents = positions.map(|at| (at, at)).chain(self.extent);
        self.extent = extents.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        self
    }

    /// The axis with these ticks, from low to high, and room for them.
    pub fn ticks(mut self, ticks: impl IntoIterator<Item = (f64, String)>) -> Self {
        let ticks: Vec<_> = ticks.into_iter().collect();
        self.own_ticks = Some(ticks.clone());
        self.including(ticks.into_iter().map(|tick| tick.0))
    }

    /// The axis with a tick at each of some positive values, such as sample sizes. With ten values
    /// or more it keeps its usual ticks.
    pub fn ticks_at(self, counts: impl IntoIterator<Item = f64>) -> Self {
        let mut counts: Vec<f64> = counts.into_iter().filter(|&count| count > 0.0).collect();
        counts.sort_by(f64::total_cmp);
        counts.dedup();
        match counts[..] {
            // One tick would not show the scale.
            [only] => self.ticks_at([(only / 2.0).ceil().min(only), only, 2.0 * only]),
            _ if (2..10).contains(&counts.len()) => self.ticks(counts.into_iter().map(count_tick)),
            _ => self,
        }
    }

    /// How far along the axis `value` lies, from 0 to 1, if it lies on it.
    pub fn fraction(&self, value: f64) -> Option<f64> {
        let along = self.position(value).map(|position| self.along(position));
        along.filter(|along| (-1e-9..=1.0 + 1e-9).contains(along))
    }

    /// As [`Axis::fraction`], with whatever lies beyond an end moved to that end.
    pub fn clipped(&self, value: f64) -> f64 {
        let beyond = if value > 0.0 { 1.0 } else { 0.0 };
        let along = self.position(value).map(|position| self.along(position));
        along.unwrap_or(beyond).clamp(0.0, 1.0)
    }

    /// The value at this fraction of a linear axis, which undoes [`Axis::fraction`].
    pub fn value_at(&self, fraction: f64) -> f64 {
        let (low, high) = self.ends();
        low + fraction * (high - low)
    }

    /// Each tick's fraction of the axis, and its label, which is empty if the tick is minor.
    pub fn marks(&self) -> Vec<(f64, String)> {
        let ticks = match &self.own_ticks {
            Some(own) => own.clone(),
            None if self.logarithmic => powers_of_ten(self.ends()),
            None => round_values(self.ends()),
        };
        let place = |(value, label)| Some((self.fraction(value)?, label));
        ticks.into_iter().filter_map(place).collect()
    }

    /// The value itself, or on a logarithmic axis its logarithm to base 10.
    fn position(&self, value: f64) -> Option<f64> {
        let position = match self.logarithmic {
            true => value.log10(),
            false => value,
        };
        (position.is_finite()).then(|| position.clamp(-LARGEST, LARGEST))
    }

    fn along(&self, position: f64) -> f64 {
        let (low, high) = self.ends();
        (position - low) / (high - low)
    }

    /// The positions of the two ends.
    fn ends(&self) -> (f64, f64) {
        let (low, high) = self.extent.unwrap_or((0.0, 1.0));
        let (span, size) = (high - low, low.abs().max(high.abs()));
        let padding = match self.logarithmic {
            true if self.own_ticks.is_some() && span > 1e-9 => PADDING * span,
            // It spans at least half a decade, which holds two labels. Around a value near the
            // limits of `f64`, it reaches back to numbers that can be labelled.
            true => (PADDING * span).max((0.5 - span) / 2.0).max(size - 305.0),
            false if size < 1.0 / LARGEST => 1.0,
            // Four digits would not tell the ends apart.
            false if span < 1e-3 * size => 0.1 * size,
            false if self.tight => 0.0,
            false => PADDING * span,
        };
        (low - padding, high + padding)
    }
}

/// The tick of a positive number, labelled in full unless it is large.
pub(super) fn count_tick(count: f64) -> (f64, String) {
    match count {
        ..1e6 => (count, count.to_string()),
        _ => (count, scientific(count, 2)),
    }
}

/// At most seven multiples of 1, 2 or 5 times a power of ten.
fn round_values((low, high): (f64, f64)) -> Vec<(f64, String)> {
    // plotters' tolerances are absolute, so it is given a range of ordinary length.
    let unit = 10f64.powf((high - low).log10().floor() - 2.0);
    let ticks = RangedCoordf64::from(low / unit..high / unit).key_points(7);
    let decade = ((ticks[1] - ticks[0]) * unit * 1.5).log10().floor() as i32;
    let tick = |value: f64| match decade {
        -4..=4 => (value, decimal(value, (-decade).max(0) as usize)),
        _ => (value, scientific(value, 4)),
    };
    // Adding 0 turns −0 into 0.
    let values = ticks.iter().map(|at| at.round() * unit + 0.0);
    values.map(tick).collect()
}

/// Ticks from 10^`low` to 10^`high`. A short range has labels within each decade, such as 1, 2 and
/// 5, and minor ticks at the other digits. A long one has a label at every few powers of ten.
fn powers_of_ten((low, high): (f64, f64)) -> Vec<(f64, String)> {
    let stride = ((high - low) / 7.0).ceil() as i32;
    let labelled: &[i32] = match high - low {
        ..0.8 => &[1, 2, 3, 5, 7],
        ..2.2 => &[1, 2, 5],
        ..3.2 => &[1, 3],
        _ => &[1],
    };
    let mut ticks = Vec::new();
    for decade in (low.floor() as i32..=high.ceil() as i32).filter(|decade| decade % stride == 0) {
        for digit in 1..=if stride == 1 { 9 } else { 1 } {
            let value = f64::from(digit) * 10f64.powf(f64::from(decade));
            let label = match labelled.contains(&digit) {
                true if low > -4.0 && high < 5.0 => decimal(value, (-decade).max(0) as usize),
                true => scientific(value, 0),
                false => String::new(),
            };
            ticks.push((value, label));
        }
    }
    ticks
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::AWKWARD;

    fn labels(axis: &Axis) -> Vec<String> {
        let labels = axis.marks().into_iter().map(|mark| mark.1);
        labels.filter(|label| !label.is_empty()).collect()
    }

    #[test]
    fn ticks_are_round_numbers() {
        let log = |values: [f64; 2]| labels(&Axis::log("").including(values));
        assert_eq!(log([0.004, 0.09]), ["0.005", "0.01", "0.02", "0.05", "0.1"]);
        assert_eq!(log([1e-5, 0.06]), ["10⁻⁵", "10⁻⁴", "10⁻³", "10⁻²", "10⁻¹"]);
        assert_eq!(log([0.3, 0.45]), ["0.3", "0.5"]);
        let linear = labels(&Axis::linear("").including([-0.1, 0.3]));
        assert_eq!(linear, ["−0.1", "0.0", "0.1", "0.2", "0.3"]);
        let lone = Axis::log("").ticks_at([15.0, 15.0]);
        assert_eq!(labels(&lone), ["8", "15", "30"]);
    }

    #[test]
    fn a_logarithmic_axis_puts_the_geometric_mean_half_way() {
        let axis = Axis::log("").including([2.0, 200.0]);
        assert!((axis.clipped(20.0) - 0.5).abs() < 1e-12);
        assert_eq!(
            (axis.fraction(0.0), axis.clipped(-1.0), axis.clipped(1e9)),
            (None, 0.0, 1.0)
        );
    }

    #[test]
    fn any_two_values_give_an_axis_that_holds_them_with_two_to_eight_distinct_labels() {
        let awkward = AWKWARD.into_iter().flat_map(|a| AWKWARD.map(|b| [a, b]));
        // Every start within two decades, with lengths from nothing to nine decades.
        let ordinary = (-100..100).flat_map(|start| {
            let low = 10f64.powf(f64::from(start) / 100.0);
            (0..60).map(move |k| [low, low * 10f64.powf(f64::from(k * k) / 400.0)])
        });
        let about_zero = ordinary.clone().map(|[low, high]| [-low, high]);
        for pair in awkward.chain(ordinary).chain(about_zero) {
            for axis in [Axis::linear(""), Axis::spanning("", []), Axis::log("")] {
                let axis = axis.including(pair);
                for value in pair {
                    let placed = axis.fraction(value).is_some();
                    assert_eq!(placed, axis.position(value).is_some(), "{axis:?}");
                }
                let labels = labels(&axis);
                let distinct = labels.windows(2).all(|two| two[0] != two[1]);
                assert!(
                    distinct && (2..=8).contains(&labels.len()),
                    "{axis:?}: {labels:?}"
                );
            }
        }
    }
}
