//! What the report knows of the runs behind Figures 4 and 5.

use serde::{Deserialize, Serialize};

use crate::files::TableRow;
use crate::report::statistics::Line;
use crate::sec6_experiments::planted::{PlantedOutcome, PlantedRun};

/// The table with a row for each repetition.
pub(crate) const SEEDS_TABLE: &str = "figure4_seeds.csv";
/// The repetitions that the report asks for.
pub(crate) const SEEDS: usize = 10;
/// Fits start at this iteration, about where the paper's own curve straightens.
pub(crate) const FIT_FROM: f64 = 100.0;

/// A row of [`SEEDS_TABLE`]: how one run ended, and how its KL fell.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SeedRow {
    pub repetition: usize,
    pub steps: usize,
    pub diverged: bool,
    pub kl: f64,
    pub total_variation: f64,
    pub energy_offset: f64,
    pub share_off_teacher: f64,
    pub share_positive: f64,
    pub slope: f64,
    pub power_law_residual: f64,
    pub exponential_residual: f64,
    pub record: String,
}

impl TableRow for SeedRow {
    const HEADER: &str = "repetition,steps,diverged,kl,total_variation,energy_offset,\
        share_off_teacher,share_positive,slope,power_law_residual,exponential_residual,record";
}

impl SeedRow {
    pub fn new(run: &PlantedRun, outcome: &PlantedOutcome, record: String) -> Self {
        let decay = Decay::of(
            outcome
                .checkpoints
                .iter()
                .map(|c| (c.iteration as f64, c.kl)),
        );
        Self {
            repetition: run.repetition,
            steps: run.steps,
            diverged: outcome.diverged,
            kl: outcome.metrics.kl,
            total_variation: outcome.metrics.total_variation,
            energy_offset: outcome.metrics.energy_offset,
            share_off_teacher: outcome.metrics.share_off_teacher,
            share_positive: outcome.metrics.share_positive,
            slope: decay.power_law.slope,
            power_law_residual: decay.power_law.residual,
            exponential_residual: decay.exponential.residual,
            record,
        }
    }
}

/// Two laws, of two parameters each, fitted to log KL from iteration [`FIT_FROM`] on.
pub(crate) struct Decay {
    /// A line in log t.
    pub power_law: Line,
    /// A line in t.
    pub exponential: Line,
}

impl Decay {
    /// Fits the points (iteration, KL).
    pub fn of(curve: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let tail: Vec<(f64, f64)> = curve.into_iter().filter(|&(t, _)| t >= FIT_FROM).collect();
        Self {
            power_law: Line::fit(tail.iter().map(|&(t, kl)| (t.ln(), kl.ln()))),
            exponential: Line::fit(tail.iter().map(|&(t, kl)| (t, kl.ln()))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_law_fits_its_own_kind_of_curve() {
        let sampled =
            |law: fn(f64) -> f64| Decay::of((0..13).map(|i| 2f64.powi(i)).map(|t| (t, law(t))));
        // The plateau before iteration 100 must not bend the fit.
        let power = sampled(|t| 5.0 * t.max(90.0).powf(-1.5));
        assert!((power.power_law.slope + 1.5).abs() < 1e-9 && power.power_law.residual < 1e-9);
        assert!(power.exponential.residual > 0.1);
        let exponential = sampled(|t| (-t / 500.0).exp());
        assert!(exponential.exponential.residual < 1e-9 && exponential.power_law.residual > 0.1);
    }
}
