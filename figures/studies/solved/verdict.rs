//! `solved`: the gap between F1 and F2 when both estimators are solved, and what was predicted.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::files::{FileError, TableRow};
use crate::plot::names::{PAPER, distinct};
use crate::report::finding::{Case, Finding, read};
use crate::report::repeated::Repeated;
use crate::report::rules::Rule;
use crate::report::statistics::{Sample, paired_log_ratio};
use crate::sec5_algorithms::Space::{self, F1, F2};
use crate::sec6_experiments::RunRow;

pub(crate) const NAME: &str = "solved";
pub(crate) const RUNS: &str = "solved_runs.csv";
pub(crate) const PREDICTIONS: &str = "solved_predictions.csv";

/// The variant that is set beside the paper's.
pub(crate) const SOLVED: &str = "solved at infinite width";

/// A prediction counts as met within this factor.
const MARGIN: f64 = 1.25;

/// A row of `solved_predictions.csv`.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Prediction {
    pub teacher: String,
    pub space: Space,
    pub n: usize,
    pub kl: f64,
}

impl TableRow for Prediction {
    const HEADER: &str = "teacher,space,n,kl";
}

/// The test KL against n.
pub(crate) fn curve(runs: &[RunRow], variant: &str, teacher: &str, space: Space) -> Repeated {
    let own = runs
        .iter()
        .filter(|run| (&*run.variant, &*run.teacher, run.space) == (variant, teacher, space));
    own.map(|run| (run.repetition, run.n as f64, run.kl))
        .collect()
}

pub(crate) fn judge(out: &Path) -> Result<Vec<Finding>, FileError> {
    let (runs, predictions): (Vec<RunRow>, Vec<Prediction>) =
        (read(out, RUNS)?, read(out, PREDICTIONS)?);
    let teachers = distinct(runs.iter().map(|run| &*run.teacher));
    let last = |variant, teacher, space| curve(&runs, variant, teacher, space).last();
    let gaps = teachers.iter().flat_map(|&teacher| {
        let gap = |variant, rule| {
            let [f1, f2] = [F1, F2].map(|space| last(variant, teacher, space));
            let ratio = paired_log_ratio(&f2, &f1).exp();
            Case(format!("{teacher}, {variant}"), ratio, rule)
        };
        [gap(SOLVED, Some(Rule::Above(1.0))), gap(PAPER, None)]
    });
    let largest = runs.iter().map(|run| run.n).max().unwrap_or(0);
    let at_largest = predictions.iter().filter(|row| row.n == largest);
    let agreement = at_largest.map(|row| {
        let measured = last(SOLVED, &row.teacher, row.space);
        let ratios: Sample = measured.iter().map(|(r, kl)| (r, kl / row.kl)).collect();
        // JD/(2n) is for an estimator that is told the number of neurons, which F1 is not.
        let rule = (row.space == F2).then_some(Rule::Between(1.0 / MARGIN, MARGIN));
        Case(
            format!("{}, {}", row.teacher, row.space),
            ratios.mean(),
            rule,
        )
    });
    Ok(vec![
        Finding {
            statement: "F1 beats F2 when both estimators are solved.",
            rule: format!(
                "At n = {largest}, the KL of F2 over that of F1 must be above 1, by Student's 95% interval of its logarithm."
            ),
            cases: gaps.collect(),
        },
        Finding {
            statement: "The target's harmonics predict the KL of F2.",
            rule: format!(
                "At n = {largest}, the mean KL over the predicted one must be within a factor {MARGIN} of 1."
            ),
            cases: agreement.collect(),
        },
    ])
}
