//! Figure 5: the KL divergence of the run of Figure 4, against the iteration, on log–log axes.
//!
//! The paper reads a polynomial rate off this curve. A power law KL ∝ tᵃ is a straight line here,
//! so the picture shows the best such line, and the best exponential beside it.

use super::planted::{Decay, FIT_FROM, note};
use crate::plot::{Axis, Look, Panel, Panels, Series, text};
use crate::runner::{Computation, Output, Picture, Tables};
use crate::sec6_experiments::planted::{Checkpoint, PlantedRun};

const TABLE: &str = "figure5.csv";

table_row! {
    /// A row of `figure5.csv`.
    struct Row {
        iteration: usize,
        kl: f64,
    }
}

pub(super) fn declare(run: PlantedRun) -> Picture {
    let draw = |tables: &Tables| {
        let rows: Vec<Row> = tables.read(TABLE)?;
        let curve = Vec::from_iter(rows.iter().map(|row| (row.iteration as f64, row.kl)));
        Output::picture("figure5", picture(&curve, note(tables)))
    };
    Picture::new("figure5", "figure 5", draw).table(TABLE, move |found| {
        let checkpoints = run.stored(found.store)?.checkpoints.into_iter();
        let rows = checkpoints.map(|Checkpoint { iteration, kl, .. }| Row { iteration, kl });
        // Iteration 0 has no place on a logarithmic axis.
        Ok(rows.filter(|row| row.iteration > 0).collect())
    })
}

fn picture(curve: &[(f64, f64)], note: Option<&'static str>) -> String {
    let (decay, mut series) = (Decay::of(curve.iter().copied()), Vec::new());
    if decay.power_law.slope.is_finite() {
        let tail = || curve.iter().map(|&(t, _)| t).filter(|&t| t >= FIT_FROM);
        let slope = text::decimal(decay.power_law.slope, 2);
        let label = format!("power law, slope {slope}");
        let fitted = tail().map(|t| (t, decay.power_law.at(t.ln()).exp()));
        series.push(Series::new(label, Look::PREDICTION, fitted));
        let look = Look::nth(1).variant(2).line_only();
        let fitted = tail().map(|t| (t, decay.exponential.at(t).exp()));
        series.push(Series::new("exponential", look, fitted));
    }
    series.push(Series::new("F₁ trained by MLE", Look::F1, curve.to_vec()));
    let (last_iteration, last_kl) = curve.last().copied().unwrap_or_default();
    let footnote = format!(
        "The run of Figure 4 (D = 3). KL is measured on uniform points that training never saw, \
         and is {} at iteration {last_iteration}. Both laws are least-squares fits to log KL from \
         iteration {FIT_FROM} on.",
        text::scientific(last_kl, 1)
    );
    let (x, y) = (Axis::log("iteration"), Axis::log("test KL divergence"));
    let picture = Panels {
        title: "Figure 5: convergence on two planted neurons".to_owned(),
        note,
        footnote,
        panels: vec![Panel::new("", x, y, series)],
        ..Panels::default()
    };
    picture.svg()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_too_short_or_too_odd_to_fit_is_still_drawn() {
        for curve in [
            &[(1.0, 0.1)][..],
            &[(0.0, 0.0), (100.0, f64::NAN), (200.0, -1e300)],
        ] {
            assert!(!picture(curve, None).contains("slope"));
        }
    }
}
