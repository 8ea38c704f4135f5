//! What a reader needs in order to weigh the verdicts: rates, and warnings.

use std::collections::BTreeSet;

use super::results::Results;
use crate::report::Runs;
use crate::report::markdown::{escape, number, table};
use crate::report::slopes::slope;
use crate::sec5_algorithms::{Estimator, Space};
use crate::sec6_experiments::XAxis;

/// The exponent −1/(k + 3) of Corollaries 1 and 2. Each of a teacher's neurons sees k = 1 direction.
const BOUND_RATE: f64 = -1.0 / (1.0 + 3.0);

/// The columns that [`label`] fills.
const LABEL: &str = "Teacher | Estimator | Space | n";

fn label(runs: &Runs) -> String {
    let (run, sizes) = (runs.head(), runs.extent(XAxis::N));
    let teacher = escape(&run.teacher);
    format!("{teacher} | {} | {} | {sizes}", run.estimator, run.space)
}

/// Each curve's slope in log n, beside the rate of the paper's bound.
pub(super) fn slopes(runs: &Runs) -> String {
    let row = |curve: &Runs| {
        let bound = match (curve.head().estimator, curve.head().space) {
            (_, Space::F2 | Space::Pairwise) => "none".to_owned(),
            (Estimator::Mle, Space::F1) => format!("{BOUND_RATE} (Corollary 1)"),
            (_, Space::F1) => format!("{BOUND_RATE} (Corollary 2)"),
        };
        format!("{} | {} | {bound}", label(curve), slope(curve, XAxis::N))
    };
    let header = format!("{LABEL} | Slope | Rate of the bound");
    format!(
        "## Rates\n\nThe slope of log KL against log n, fitted to each repetition over all n. The \
         bounds fall as n^(−1/(k+3)), and k = 1 here. They are upper bounds for the exact minimiser \
         over a ball of F1, so a curve may fall faster, or more slowly at first. A teacher lies in \
         such a ball, for which Theorem 1 alone gives −0.5 under MLE. Corollary 2 bounds the Stein \
         discrepancy and not the KL, and asks for more smoothness than a ReLU has: it is a guide only.{}",
        table(&header, runs.curves(XAxis::N).iter().map(row))
    )
}

/// The KL under the KSD over that under MLE, at every n. Claim 3 is judged on the largest alone.
pub(super) fn ksd_against_mle(results: &Results) -> Option<String> {
    let by_ksd = results.runs.only(|run| run.estimator == Estimator::Ksd);
    let ratio = |ksd: &Runs, n| {
        let mle = results.curve((&ksd.head().teacher, Estimator::Mle, ksd.head().space));
        let [ksd, mle] = [ksd, &mle].map(|curve| curve.only(|run| run.n == n));
        ksd.score_against(&mle).exp()
    };
    let curves = by_ksd.curves(XAxis::N);
    let mut sizes = BTreeSet::from_iter(by_ksd.iter().map(|run| run.n));
    sizes.retain(|&n| curves.iter().any(|ksd| !ratio(ksd, n).effect.is_nan()));
    let row = |ksd: &Runs| {
        let (teacher, space) = (escape(&ksd.head().teacher), ksd.head().space);
        let ratios = sizes.iter().map(|&n| format!(" | {}", ratio(ksd, n)));
        format!("{teacher} | {space}{}", String::from_iter(ratios))
    };
    let columns = String::from_iter(sizes.iter().map(|n| format!(" | n = {n}")));
    let table = table(&format!("Teacher | Space{columns}"), curves.iter().map(row));
    let preface = "## KSD against MLE at every n\n\nThe ratio of their KLs, KSD over MLE.";
    (!sizes.is_empty()).then(|| format!("{preface}{table}"))
}

/// The cells that have runs with warnings, or runs that diverged.
pub(super) fn warnings(runs: &Runs) -> String {
    let cells = runs.cells();
    let row = |cell: &Runs| {
        let (step, notes) = (number(cell.head().step_size), cell.notes());
        (!notes.is_empty()).then(|| format!("{} | {step} | {notes}", label(cell)))
    };
    let rows = Vec::from_iter(cells.iter().filter_map(row));
    let (some, all) = (rows.len(), cells.len());
    let mut section = format!(
        "## Warnings\n\n{some} of {all} cells have runs with a warning, or runs that diverged, which count \
         with their best checkpoint. Under `grid-edge` and `still-improving`, a wider grid or more steps \
         would probably lower the KL."
    );
    if runs.iter().any(|run| run.kl_uniform.is_none()) {
        section += " Some tables are from a release that gave no warnings: run their figures again to get them.";
    }
    section + &table(&format!("{LABEL} | Step | Runs"), rows)
}
