//! Drawing in proportion to weights.

use crate::compute::Stream;

pub(crate) fn running_totals(weights: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let totals = weights.into_iter().scan(0.0, |total, weight| {
        *total += weight;
        Some(*total)
    });
    totals.collect()
}

/// Lays the weights end to end, and returns the index of the one found `fraction` of the way along.
pub(crate) fn pick(running: &[f64], fraction: f64) -> usize {
    let last = running.len() - 1;
    let place = running.partition_point(|&total| total <= fraction * running[last]);
    place.min(last)
}

/// `count` picks at evenly spaced fractions, from a random offset. On average each index comes up as
/// often as with independent picks, but with far less scatter.
pub(crate) fn systematic_picks(running: &[f64], count: usize, stream: &mut Stream) -> Vec<usize> {
    let offset = stream.uniform();
    Vec::from_iter((0..count).map(|k| pick(running, (k as f64 + offset) / count as f64)))
}

/// The value below which this `share` of `values` lies, or NaN if there are none.
pub(super) fn quantile(values: &[f64], share: f64) -> f64 {
    crate::compute::quantile(values, share).unwrap_or(f64::NAN)
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
