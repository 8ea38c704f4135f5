//! Figure 5: the KL divergence of the run of Figure 4, against the iteration, on log–log axes.
//!
//! The paper reads a polynomial rate off this curve. A power law KL ∝ tᵃ is a straight line here,
//! so the picture shows the best such line, and the best exponential beside it.

use serde::{Deserialize, Serialize};

use super::planted::{PlantedRuns, note};
use super::report::planted::{Decay, FIT_FROM};
use crate::files::TableRow;
use crate::plot::{Axis, Look, Panel, Panels, Series, text};
use crate::runner::{FigureError, Output, Picture, Store, Table, Tables, Task};
use crate::sec6_experiments::planted::Checkpoint;

const TABLE: &str = "figure5.csv";
#[derive(Clone, Serialize, Deserialize)]
struct Row {
    iteration: usize,
    kl: f64,
}

impl TableRow for Row {
    const HEADER: &str = "iteration,kl";
}

pub(super) struct Figure5(pub PlantedRuns);

impl Picture for Figure5 {
    fn name(&self) -> String {
        "figure5".into()
    }

    fn command(&self) -> String {
        "figure 5".into()
    }

    fn tasks(&self) -> Vec<&dyn Task> {
        self.0.tasks()
    }

    fn tables(&self) -> Vec<Table> {
        [Table::of::<Row>(TABLE)]
            .into_iter()
            .chain(self.0.table())
            .collect()
    }

    fn tabulate(&self, store: Store) -> Result<Vec<Output>, FigureError> {
        let (run, mut tables) = self.0.results(store)?;
        // Iteration 0 has no place on a logarithmic axis.
        let rows = run
            .checkpoints
            .iter()
            .map(|&Checkpoint { iteration, kl, .. }| Row { iteration, kl });
        tables.push(Output::table(TABLE, rows.filter(|row| row.iteration > 0)));
        Ok(tables)
    }

    fn draw(&self, tables: &Tables) -> Result<Vec<Output>, FigureError> {
        let rows: Vec<Row> = tables.read(TABLE)?;
        let curve = Vec::from_iter(rows.iter().map(|row| (row.iteration as f64, row.kl)));
        Output::picture(&self.name(), picture(&curve, note(tables)))
    }
}

fn picture(curve: &[(f64, f64)], note: Option<&str>) -> String {
    let Decay {
        power_law,
        exponential,
    } = Decay::of(curve.iter().copied());
    let tail = || curve.iter().map(|&(t, _)| t).filter(|&t| t >= FIT_FROM);
    let mut series = vec![Series::new("F₁ trained by MLE", Look::F1, curve.to_vec())];
    if power_law.slope.is_finite() {
        let label = format!("power law, slope {}", text::decimal(power_law.slope, 2));
        let fitted = tail().map(|t| (t, power_law.at(t.ln()).exp()));
        series.insert(0, Series::new(label, Look::PREDICTION, fitted));
        let fitted = tail().map(|t| (t, exponential.at(t).exp()));
        series.insert(
            1,
            Series::new("exponential", Look::nth(1).variant(2).line_only(), fitted),
        );
    }
    let (last_iteration, last_kl) = curve.last().copied().unwrap_or_default();
    let footnote = format!(
        "The run of Figure 4 (D = 3). KL is measured on uniform points that training never saw, \
         and is {} at iteration {last_iteration}. Both laws are least-squares fits to log KL from \
         iteration {FIT_FROM} on.",
        text::scientific(last_kl, 1)
    );
    let panel = Panel {
        x: Axis::log("iteration"),
        y: Axis::log("test KL divergence"),
        series,
        ..Panel::default()
    };
    let picture = Panels {
        title: "Figure 5: convergence on two planted neurons".to_owned(),
        note: note.map(String::from),
        footnote,
        panels: vec![panel],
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
