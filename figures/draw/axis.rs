//! Axes: a range that holds the data, and ticks that a reader can take in.
//!
//! Ranges and ticks are worked out here because plotters' own hang or panic on zero, negative,
//! equal or non-finite bounds. Whatever it is given, an [`Axis`] has a finite, positive length.

use super::style::Font;
use super::text::{self, decimal, scientific};

/// Values are cut off at this size, so that their differences stay finite.
const LARGEST: f64 = 1e305;
/// The room left beyond the data at each end, as a share of their span.
const PADDING: f64 = 0.06;

/// A mark on an axis. A minor one has no label.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tick {
    /// How far along the axis it lies, from 0 to 1.
    pub fraction: f64,
    pub label: Option<String>,
}

/// A linear or logarithmic scale, with its ticks.
#[derive(Clone, Debug)]
pub(crate) struct Axis {
    logarithmic: bool,
    /// The ends; on a logarithmic axis, their logarithms to base 10.
    low: f64,
    high: f64,
    ticks: Vec<Tick>,
}

impl Axis {
    /// A linear axis with room for all the finite `values`.
    pub fn linear(values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = linear_range(values);
        let padding = PADDING * (high - low);
        Self::spanning([low - padding, high + padding])
    }

    /// A linear axis that ends at the least and the greatest of the finite `values`.
    pub fn spanning(values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = linear_range(values);
        let mut axis = Self {
            logarithmic: false,
            low,
            high,
            ticks: Vec::new(),
        };
        axis.mark(round_values(low, high));
        axis
    }

    /// A logarithmic axis with room for all the finite, positive `values`.
    pub fn log(values: impl IntoIterator<Item = f64>) -> Self {
        let decades = values.into_iter().map(|value| value.log10());
        let (low, high) = extremes(decades).unwrap_or((-1.0, 0.0));
        // The axis reaches back to where powers of ten can still be written down.
        let (low, high) = (low.min(LARGEST.log10()), high.max(-LARGEST.log10()));
        // Half a decade always holds one of 1, 2 and 5, and so a label.
        let padding = (PADDING * (high - low)).max((0.5 - (high - low)) / 2.0);
        let (low, high) = (low - padding, high + padding);
        let mut axis = Self {
            logarithmic: true,
            low,
            high,
            ticks: Vec::new(),
        };
        axis.mark(powers_of_ten(low, high));
        axis
    }

    /// The same axis with these ticks in place of its own.
    pub fn with_ticks(mut self, ticks: impl IntoIterator<Item = (f64, String)>) -> Self {
        self.mark(
            ticks
                .into_iter()
                .map(|(value, label)| (value, Some(label)))
                .collect(),
        );
        self
    }

    pub fn ticks(&self) -> &[Tick] {
        &self.ticks
    }

    /// The labels to print along a level axis of this `length`, each with how far along it lies:
    /// all of them, or every second, or every third, so that none touch.
    pub fn labels_that_fit(&self, length: f64) -> Vec<(f64, &str)> {
        let labels = self.ticks.iter().filter_map(|tick| {
            let label = tick.label.as_deref()?;
            Some((
                tick.fraction * length,
                label,
                text::width(label, Font::SMALL),
            ))
        });
        let labels: Vec<_> = labels.collect();
        let fit = |&stride: &usize| {
            let kept = || labels.iter().step_by(stride);
            kept()
                .zip(kept().skip(1))
                .all(|(a, b)| b.0 - a.0 > (a.2 + b.2) / 2.0 + 5.0)
        };
        let stride = (1..labels.len()).find(fit).unwrap_or(usize::MAX);
        labels
            .into_iter()
            .step_by(stride)
            .map(|(along, label, _)| (along, label))
            .collect()
    }

    /// How far along the axis `value` lies, if it has a place on such a scale at all.
    pub fn fraction(&self, value: f64) -> Option<f64> {
        let position = if self.logarithmic {
            value.log10()
        } else {
            value
        };
        let offset = position.clamp(-LARGEST, LARGEST) - self.low;
        position
            .is_finite()
            .then(|| offset / (self.high - self.low))
    }

    /// As [`Axis::fraction`], with whatever lies beyond an end moved to that end.
    pub fn clipped(&self, value: f64) -> f64 {
        let beyond = if value > 0.0 { 1.0 } else { 0.0 };
        self.fraction(value).unwrap_or(beyond).clamp(0.0, 1.0)
    }

    fn mark(&mut self, ticks: Vec<(f64, Option<String>)>) {
        let placed = ticks.into_iter().filter_map(|(value, label)| {
            Some(Tick {
                fraction: self.fraction(value)?,
                label,
            })
        });
        self.ticks = placed
            .filter(|tick| (-1e-9..=1.0 + 1e-9).contains(&tick.fraction))
            .collect();
    }
}

/// The least and the greatest finite value.
fn extremes(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite
        .map(|v| (v, v))
        .reduce(|(low, high), (v, _)| (low.min(v), high.max(v)))
}

/// The extremes, moved apart if four digits would not tell them from each other.
fn linear_range(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let (low, high) = extremes(values).unwrap_or((0.0, 1.0));
    let (low, high) = (low.clamp(-LARGEST, LARGEST), high.clamp(-LARGEST, LARGEST));
    let size = low.abs().max(high.abs());
    if size < 1.0 / LARGEST {
        (-1.0, 1.0)
    } else if high - low < 1e-3 * size {
        (low - 0.1 * size, high + 0.1 * size)
    } else {
        (low, high)
    }
}

/// Multiples of 1, 2 or 5 times a power of ten: at most seven from `low` to `high`.
fn round_values(low: f64, high: f64) -> Vec<(f64, Option<String>)> {
    let least_step = (high - low) / 6.5;
    let decade = least_step.log10().floor();
    let (digit, decade) = [(1.0, decade), (2.0, decade), (5.0, decade)]
        .into_iter()
        .find(|&(digit, decade)| digit * 10f64.powf(decade) >= least_step)
        .unwrap_or((1.0, decade + 1.0));
    let step = digit * 10f64.powf(decade);
    let label = |value: f64| match decade as i32 {
        decade @ -4..=4 => decimal(value, (-decade).max(0) as usize),
        _ => scientific(value, 4),
    };
    let (first, last) = (
        (low / step - 1e-9).ceil() as i64,
        (high / step + 1e-9).floor() as i64,
    );
    (first..=last)
        .map(|i| i as f64 * step)
        .map(|v| (v, Some(label(v))))
        .collect()
}

/// Ticks from 10^`low` to 10^`high`: labels at 1, 2 and 5 over a short range, at every few powers
/// of ten over a long one, and minor ticks at the other digits while there is room.
fn powers_of_ten(low: f64, high: f64) -> Vec<(f64, Option<String>)> {
    let span = high - low;
    let stride = (span / 7.0).ceil() as i32;
    let labelled: &[i32] = match span {
        ..2.2 => &[1, 2, 5],
        ..3.2 => &[1, 3],
        _ => &[1],
    };
    let in_decimals = low > -4.0 && high < 5.0;
    let mut ticks = Vec::new();
    for decade in (low.floor() as i32..=high.ceil() as i32).filter(|decade| decade % stride == 0) {
        for digit in 1..=if stride == 1 { 9 } else { 1 } {
            let value = f64::from(digit) * 10f64.powf(f64::from(decade));
            let label = labelled.contains(&digit).then(|| match in_decimals {
                true => decimal(value, (-decade).max(0) as usize),
                false => scientific(value, 0),
            });
            ticks.push((value, label));
        }
    }
    ticks
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub const AWKWARD: [f64; 13] = [
        0.0,
        1.0,
        1.0 + f64::EPSILON,
        -3.0,
        1e300,
        -1e300,
        1e-300,
        5e-324,
        f64::MAX,
        f64::MIN,
        f64::NAN,
        f64::INFINITY,
        f64::NEG_INFINITY,
    ];

    fn labels(axis: &Axis) -> Vec<&str> {
        axis.ticks()
            .iter()
            .filter_map(|tick| tick.label.as_deref())
            .collect()
    }

    #[test]
    fn ticks_are_round_numbers() {
        assert_eq!(
            labels(&Axis::log([0.004, 0.09])),
            ["0.005", "0.01", "0.02", "0.05", "0.1"]
        );
        assert_eq!(
            labels(&Axis::log([1e-5, 0.06])),
            ["10⁻⁵", "10⁻⁴", "10⁻³", "10⁻²", "10⁻¹"]
        );
        assert_eq!(
            labels(&Axis::linear([-0.1, 0.3])),
            ["−0.1", "0.0", "0.1", "0.2", "0.3"]
        );
    }

    #[test]
    fn a_logarithmic_axis_puts_the_geometric_mean_half_way() {
        let axis = Axis::log([2.0, 200.0]);
        assert!((axis.clipped(20.0) - 0.5).abs() < 1e-12);
        assert_eq!(
            (axis.fraction(0.0), axis.clipped(-1.0), axis.clipped(1e9)),
            (None, 0.0, 1.0)
        );
    }

    #[test]
    fn any_two_values_give_an_axis_that_holds_them_with_distinct_labels() {
        for pair in AWKWARD.into_iter().flat_map(|a| AWKWARD.map(|b| [a, b])) {
            for axis in [Axis::linear(pair), Axis::spanning(pair), Axis::log(pair)] {
                let mut places = pair.iter().filter_map(|&value| axis.fraction(value));
                assert!(
                    places.all(|place| (0.0..=1.0).contains(&place)),
                    "{pair:?}: {axis:?}"
                );
                let labels = labels(&axis);
                assert!((1..=8).contains(&labels.len()), "{pair:?}: {labels:?}");
                assert!(
                    labels.windows(2).all(|two| two[0] != two[1]),
                    "{pair:?}: {labels:?}"
                );
            }
        }
    }
}
