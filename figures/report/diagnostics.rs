//! What a reader needs in order to weigh the verdicts: rates, and cells that may be under-trained.

use std::path::Path;

use serde::Deserialize;

use super::markdown::{NONE, escape, number, table, with_interval};
use super::results::{Cell, CurveName, Results};
use crate::figures::names::{self, distinct};
use crate::figures::statistics::{Line, Sample};
use crate::files::read_text;
use crate::sec5_algorithms::Space;
use crate::sec6_experiments::Estimator;

/// The exponent −1/(k + 3) of Corollaries 1 and 2. Each of a teacher's neurons sees k = 1 direction.
const BOUND_RATE: f64 = -1.0 / (1.0 + 3.0);

/// Each curve's slope in log n, beside the rate of the paper's bound.
pub(super) fn slopes(results: &Results) -> String {
    let row = |curve @ (_, estimator, space): CurveName| {
        let cells = results.curve(curve);
        let bound = match (estimator, space) {
            (_, Space::F2) => "none".to_owned(),
            (Estimator::Mle, Space::F1) => format!("{BOUND_RATE} (Corollary 1)"),
            (_, Space::F1) => format!("{BOUND_RATE} (Corollary 2)"),
        };
        let sizes = names::range(cells.iter().map(|cell| cell.head().n));
        [
            label(curve),
            vec![sizes, with_interval(slope(&cells).mean()), bound],
        ]
        .concat()
    };
    let header = [
        "Teacher",
        "Estimator",
        "Space",
        "n",
        "Slope",
        "Rate of the bound",
    ];
    format!(
        "## Rates\n\nThe slope of log KL against log n, fitted to each repetition over all n. The \
         bounds fall as n^(−1/(k+3)), and k = 1 here. They are upper bounds for the exact minimiser \
         over a ball of F1, so a curve may fall faster, or more slowly at first. A teacher lies in \
         such a ball, for which Theorem 1 alone gives −0.5 under MLE. Corollary 2 bounds the Stein \
         discrepancy and not the KL, and asks for more smoothness than a ReLU has: it is a guide only.\n\n{}",
        table(&header, results.curves().into_iter().map(row))
    )
}

/// The slope of each repetition that every cell has.
fn slope(cells: &[&Cell]) -> Sample {
    let samples: Vec<(f64, Sample)> = cells
        .iter()
        .map(|cell| ((cell.head().n as f64).ln(), cell.kl().ln()))
        .collect();
    let fit = |repetition: usize| {
        let points = samples
            .iter()
            .map(|(log_n, sample)| Some((*log_n, sample.get(repetition)?)));
        Some((
            repetition,
            Line::fit(points.collect::<Option<Vec<_>>>()?).slope,
        ))
    };
    cells[0]
        .runs
        .iter()
        .filter_map(|run| fit(run.repetition))
        .collect()
}

/// KL under KSD over KL under MLE at every n, of which claim 3 is judged on the largest.
pub(super) fn ksd_against_mle(results: &Results) -> Option<String> {
    let ratio = |(teacher, _, space): CurveName, n| {
        let cell = |estimator| results.cell((teacher, estimator, space), n);
        Some(
            cell(Estimator::Ksd)?
                .kl_against(cell(Estimator::Mle)?)
                .exp(),
        )
    };
    let curves = results
        .curves()
        .into_iter()
        .filter(|curve| curve.1 == Estimator::Ksd);
    let mut sizes = distinct(results.cells.iter().map(|cell| cell.head().n));
    sizes.retain(|&n| curves.clone().any(|curve| ratio(curve, n).is_some()));
    sizes.sort_unstable();
    let header: Vec<String> = sizes.iter().map(|n| format!("n = {n}")).collect();
    let header: Vec<&str> = ["Teacher", "Space"]
        .into_iter()
        .chain(header.iter().map(String::as_str))
        .collect();
    let rows = curves.map(|curve| {
        let ratios = sizes
            .iter()
            .map(|&n| ratio(curve, n).map_or(NONE.to_owned(), with_interval));
        [escape(curve.0), curve.2.to_string()]
            .into_iter()
            .chain(ratios)
            .collect()
    });
    (!sizes.is_empty()).then(|| {
        format!(
            "## KSD against MLE at every n\n\nThe ratio of their KLs, KSD over MLE.\n\n{}",
            table(&header, rows)
        )
    })
}

/// The part of a record that says what tuning had to choose from.
#[derive(Deserialize)]
struct Record {
    settings: Settings,
}

#[derive(Deserialize)]
struct Settings {
    recipe: Limits,
}

#[derive(Deserialize)]
struct Limits {
    step_sizes: Vec<f64>,
    steps: usize,
}

impl Limits {
    /// From the first of the cell's records that can be read.
    fn of(cell: &Cell, out: &Path) -> Option<Self> {
        let read =
            |path: &str| serde_json::from_str::<Record>(&read_text(&out.join(path)).ok()?).ok();
        cell.runs
            .iter()
            .find_map(|run| read(&run.record))
            .map(|record| record.settings.recipe)
    }

    fn edge(&self, step_size: f64) -> Option<&'static str> {
        let some_above = self.step_sizes.iter().any(|&step| step > step_size);
        let some_below = self.step_sizes.iter().any(|&step| step < step_size);
        match (some_below, some_above) {
            (true, true) => None,
            (true, false) => Some("largest"),
            (false, true) => Some("smallest"),
            (false, false) => Some("only"),
        }
    }
}

/// The cells whose step is at the edge of its grid, or with runs that ran out of steps or diverged.
pub(super) fn under_trained(results: &Results, out: &Path) -> String {
    let mut rows = Vec::new();
    let mut unread = 0;
    for curve in results.curves() {
        for cell in results.curve(curve) {
            let (head, limits) = (cell.head(), Limits::of(cell, out));
            unread += usize::from(limits.is_none());
            let edge = limits
                .as_ref()
                .and_then(|limits| limits.edge(head.step_size));
            let at_the_end = limits.map(|limits| {
                cell.runs
                    .iter()
                    .filter(|run| run.stopped_at >= limits.steps)
                    .count()
            });
            if edge.is_some() || at_the_end > Some(0) || cell.diverged() > 0 {
                let share = |count: usize| format!("{count} of {}", cell.runs.len());
                let findings = vec![
                    head.n.to_string(),
                    number(head.step_size),
                    edge.unwrap_or(NONE).to_owned(),
                    at_the_end.map_or(NONE.to_owned(), share),
                    share(cell.diverged()),
                ];
                rows.push([label(curve), findings].concat());
            }
        }
    }
    let mut section = format!(
        "## Cells that may be under-trained\n\nIn {} of {} cells, the chosen step is at the edge of \
         its grid, or some run was best at its last iteration, or diverged. A wider grid or more \
         steps might lower their KL. A diverged run counts with its best checkpoint.",
        rows.len(),
        results.cells.len()
    );
    if unread > 0 {
        section += &format!(
            " No record could be read for {unread} of the cells, so their grids and last \
             iterations are unknown: running their figures again restores the records."
        );
    }
    let header = [
        "Teacher",
        "Estimator",
        "Space",
        "n",
        "Step",
        "Edge",
        "At the last iteration",
        "Diverged",
    ];
    if rows.is_empty() {
        section
    } else {
        format!("{section}\n\n{}", table(&header, rows))
    }
}

fn label((teacher, estimator, space): CurveName) -> Vec<String> {
    vec![escape(teacher), estimator.to_string(), space.to_string()]
}
