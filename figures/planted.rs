//! The runs that Figures 4 and 5 share, and the table of them that the report judges.
//!
//! The pictures show the first repetition. The others differ only in their random start, and are
//! trained for the report's intervals: by `figure all`, or when repetitions are asked for.

use crate::report::statistics::Line;
use crate::runner::{Computation, FigureError, Found, Options, Picture, Tables};
use crate::sec3_setting::SettingError;
use crate::sec6_experiments::planted::{PlantedOutcome, PlantedRun};

/// The table with a row for each repetition.
pub(super) const SEEDS_TABLE: &str = "figure4_seeds.csv";
/// The repetitions that the report asks for.
pub(super) const SEEDS: usize = 10;
const QUICK_SEEDS: usize = 3;
/// Fits start at this iteration, about where the paper's own curve straightens.
pub(super) const FIT_FROM: f64 = 100.0;

/// Declares the tables and the drawing of one figure, given the run that it shows.
pub(super) type Declare = fn(PlantedRun) -> Picture;

/// Gives each of the figures its runs. The first also writes the table of seeds, unless it is alone
/// and no repetitions were asked for: it then leaves the table of an earlier `figure all` as it is.
pub(super) fn declare(figures: &[Declare], options: &Options) -> Vec<Picture> {
    let usual = if options.quick { QUICK_SEEDS } else { SEEDS };
    let repetitions = options.repetitions.or((figures.len() > 1).then_some(usual));
    let run = |repetition| PlantedRun::new(options.seed, repetition, options.quick);
    let one = |(index, figure): (usize, &Declare)| {
        let runs = Vec::from_iter((0..repetitions.unwrap_or(1)).map(run));
        let picture = figure(run(0)).computing(&runs);
        let rows = move |found: &Found| runs.iter().map(|run| seed_row(run, found)).collect();
        match index == 0 && repetitions.is_some() {
            true => picture.table(SEEDS_TABLE, rows),
            false => picture,
        }
    };
    figures.iter().enumerate().map(one).collect()
}

/// The notice that a picture carries if it comes from the quick preset.
pub(super) fn note(tables: &Tables) -> Option<&'static str> {
    let note = "Quick preset: fewer steps and quadrature points than the full run";
    tables.quick().then_some(note)
}

impl Computation for PlantedRun {
    const FOLDER: &str = "planted";
    type Outcome = PlantedOutcome;

    fn cost(&self) -> f64 {
        30.0 * self.steps as f64 * (self.nodes * self.neurons) as f64
    }

    fn compute(&self) -> Result<PlantedOutcome, SettingError> {
        Ok(self.run())
    }
}

table_row! {
    /// A row of [`SEEDS_TABLE`]: how one run ended, and how its KL fell.
    pub(super) struct SeedRow {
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
}

fn seed_row(run: &PlantedRun, found: &Found) -> Result<SeedRow, FigureError> {
    let outcome = run.stored(found.store)?;
    let curve = outcome.checkpoints.iter();
    let decay = Decay::of(curve.map(|at| (at.iteration as f64, at.kl)));
    Ok(SeedRow {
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
        record: run.record(),
    })
}

/// Two rival laws for how the KL falls with the iteration t, fitted from t = [`FIT_FROM`] on.
pub(super) struct Decay {
    /// log KL as a line in log t.
    pub power_law: Line,
    /// log KL as a line in t.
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
