//! An estimate of log Z, with its error.

/// log Z = log ∫ e^(−f) dτ, as estimated.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LogPartition {
    /// The estimate, in nats. τ is a probability measure, so a zero energy has log Z = 0.
    pub value: f64,
    /// Its error: the disagreement of two quadrature rules, or the standard error of a mean over
    /// random points.
    pub error: f64,
    /// Whether the method resolved the measure, with an error of at most
    /// [`MAX_TRUSTED_ERROR`](Self::MAX_TRUSTED_ERROR). If not, `error` may be far too small.
    pub trusted: bool,
}

impl LogPartition {
    /// The largest error that is still trusted: densities are then right to about 1%.
    pub const MAX_TRUSTED_ERROR: f64 = 0.01;

    pub(crate) fn new(value: f64, error: f64, resolved: bool) -> Self {
        // No value is known better than it can be written down.
        let rounding = value.abs() * f64::EPSILON;
        let error = if error < rounding { rounding } else { error };
        let trusted = resolved && value.is_finite() && error <= Self::MAX_TRUSTED_ERROR;
        Self {
            value,
            error,
            trusted,
        }
    }
}
