//! What a reader needs in order to weigh the verdicts: rates, and warnings.

use super::results::{CurveName, Results};
use crate::plot::names::{self, distinct};
use crate::report::cells::CellRuns;
use crate::report::markdown::{NONE, escape, number, table, with_interval};
use crate::report::slopes::slope;
use crate::sec5_algorithms::{Estimator, Space};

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
            vec![sizes, with_interval(slope(&cells)), bound],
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

/// The cells that have runs with warnings, or runs that diverged.
pub(super) fn warnings(results: &Results) -> String {
    let row = |cell: &CellRuns| {
        let (head, notes) = (cell.head(), cell.notes());
        let findings = vec![head.n.to_string(), number(head.step_size), notes.clone()];
        (!notes.is_empty())
            .then(|| [label((&head.teacher, head.estimator, head.space)), findings].concat())
    };
    let curves = results
        .curves()
        .into_iter()
        .flat_map(|curve| results.curve(curve));
    let rows = Vec::from_iter(curves.filter_map(row));
    let mut section = format!(
        "## Warnings\n\n{} of {} cells have runs with a warning, or runs that diverged, which count \
         with their best checkpoint. Under `grid-edge` and `still-improving`, a wider grid or more steps \
         would probably lower the KL.",
        rows.len(),
        results.cells.len()
    );
    if results
        .cells
        .iter()
        .any(|cell| cell.head().kl_uniform.is_none())
    {
        section += " Some tables are from a release that gave no warnings: run their figures again to get them.";
    }
    if !rows.is_empty() {
        section += &format!(
            "\n\n{}",
            table(
                &["Teacher", "Estimator", "Space", "n", "Step", "Runs"],
                rows
            )
        );
    }
    section
}

fn label((teacher, estimator, space): CurveName) -> Vec<String> {
    vec![escape(teacher), estimator.to_string(), space.to_string()]
}
