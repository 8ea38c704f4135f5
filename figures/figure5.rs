//! Figure 5: the KL divergence of the run of Figure 4, against the iteration, on log–log axes.
//!
//! The paper reads a polynomial rate off this curve. A power law KL ∝ tᵃ is a straight line here,
//! so the picture shows the best such line, and the best exponential beside it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::draw::style::{INK, Look, Pen, VERMILION};
use super::draw::{self, Axis, Chart, Legend, Page, text};
use super::statistics::Line;
use super::{FigureError, Options, planted};
use crate::files::write_table;
use crate::sec6_experiments::planted::Record;

const TABLE: &str = "figure5.csv";
/// Fits start at this iteration, about where the paper's own curve straightens.
pub(crate) const FIT_FROM: f64 = 100.0;

#[derive(Serialize, Deserialize)]
struct Row {
    iteration: usize,
    kl: f64,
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

/// Writes the table of a run.
pub(super) fn write_tables(out: &Path, record: &Record) -> Result<Vec<PathBuf>, FigureError> {
    // Iteration 0 has no place on a logarithmic axis.
    let moved = record
        .checkpoints
        .iter()
        .filter(|checkpoint| checkpoint.iteration > 0);
    let table = out.join(TABLE);
    write_table(
        &table,
        moved.map(|c| Row {
            iteration: c.iteration,
            kl: c.kl,
        }),
    )?;
    Ok(vec![table])
}

/// Draws the figure from its table alone.
pub(super) fn redraw(options: &Options, note: Option<&str>) -> Result<Vec<PathBuf>, FigureError> {
    let rows: Vec<Row> = planted::read(options, TABLE, 5)?;
    let curve: Vec<(f64, f64)> = rows
        .iter()
        .map(|row| (row.iteration as f64, row.kl))
        .collect();
    draw::save(&picture(&curve, note)?, &options.out.join("figure5.png"))
}

fn picture(curve: &[(f64, f64)], note: Option<&str>) -> Result<String, FigureError> {
    let Decay {
        power_law,
        exponential,
    } = Decay::of(curve.iter().copied());
    let tail = || curve.iter().map(|&(t, _)| t).filter(|&t| t >= FIT_FROM);
    let mut series = vec![(
        Look::series(0),
        "F₁ trained by MLE".to_owned(),
        curve.to_vec(),
    )];
    if power_law.slope.is_finite() {
        series.push((
            Look::line(Pen::solid(INK, 1.6).dashed(7.0, 5.0)),
            format!("power law, slope {}", text::decimal(power_law.slope, 2)),
            tail().map(|t| (t, power_law.at(t.ln()).exp())).collect(),
        ));
        series.push((
            Look::line(Pen::solid(VERMILION, 1.8).dashed(1.0, 4.0)),
            "exponential".to_owned(),
            tail().map(|t| (t, exponential.at(t).exp())).collect(),
        ));
    }
    let (last_iteration, last_kl) = curve.last().copied().unwrap_or_default();
    let footnote = format!(
        "The run of Figure 4 (D = 3). KL is measured on uniform points that training never saw, \
         and is {} at iteration {last_iteration}. Both laws are least-squares fits to log KL from \
         iteration {FIT_FROM} on.",
        text::scientific(last_kl, 1)
    );
    let title = "Figure 5: convergence on two planted neurons";
    let page = Page {
        title,
        note,
        footnote: &footnote,
        width: 660.0,
        height: 430.0,
    };
    page.draw(|canvas, body| {
        let points = || series.iter().flat_map(|(_, _, points)| points);
        let (x, y) = (
            Axis::log(points().map(|p| p.0)),
            Axis::log(points().map(|p| p.1)),
        );
        let entries = series
            .iter()
            .map(|(look, label, _)| (*look, label.clone()))
            .collect();
        let legend = Legend::new(&[entries], body.width);
        legend.draw(canvas, (body.left, body.top));
        let chart = Chart::within(body.inset(0.0, legend.height() + 10.0, 0.0, 10.0), x, y);
        chart.axes(canvas, "iteration", "test KL divergence");
        for (look, _, points) in &series {
            chart.curve(canvas, points, *look);
        }
    })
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

    #[test]
    fn a_curve_too_short_or_too_odd_to_fit_is_still_drawn() {
        for curve in [
            &[(1.0, 0.1)][..],
            &[(0.0, 0.0), (100.0, f64::NAN), (200.0, -1e300)],
        ] {
            assert!(!picture(curve, None).unwrap().contains("slope"));
        }
    }
}
