//! When the validation points prefer one model to another.

use crate::sec3_setting::engine::mean;

/// A challenger must make the validation points likelier by this many nats in all. Under a true
/// incumbent, chance gives that at most once in twenty, and far less often to a close rival.
const EVIDENCE: f64 = 3.0;
/// It must also gain this many nats a point, which is too little to be worth a rougher model.
const WORTHWHILE: f64 = 0.002;

/// A model's negative log-likelihood on the validation points.
#[derive(Clone, Copy)]
pub(super) struct Judged {
    /// In nats a point, against surface measure.
    pub nll: f64,
    pub points: usize,
    /// The error of the log Z behind it.
    pub error: f64,
}

impl Judged {
    pub fn new(log_densities: &[f64], error: f64) -> Self {
        Self {
            nll: -mean(log_densities),
            points: log_densities.len(),
            error,
        }
    }

    /// Whether this is clearly the better model. With few validation points, the best of many
    /// candidates is otherwise often just the luckiest.
    pub fn beats(&self, incumbent: &Self) -> bool {
        let margin = EVIDENCE / self.points as f64 + WORTHWHILE + 2.0 * self.error;
        self.nll + margin < incumbent.nll
    }
}
