//! `separation`: the radius and the samples that F2 needs for a target of one neuron.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::files::{FileError, TableRow};
use crate::plot::names::distinct;
use crate::report::finding::{Case, Finding, exact, read};
use crate::report::repeated::{Repeated, exponent};
use crate::report::rules::Rule;
use crate::report::statistics::{Estimate, greatest, paired_log_ratio};
use crate::sec5_algorithms::Space;
use crate::sec6_experiments::RunRow;

pub(crate) const NAME: &str = "separation";
pub(crate) const TABLE: &str = "separation.csv";
pub(crate) const RUNS: &str = "separation_runs.csv";

/// The KLs for which the radius is reported: one on each of the first steps of the staircase.
pub(crate) const LEVELS: [f64; 3] = [0.15, 0.05, 0.02];
/// Wherever the KL is above `RESOLVED`, its lower bound must be within this share of it.
const WIDEST_BRACKET: f64 = 0.02;
const RESOLVED: f64 = 1e-4;

/// A row of `separation.csv`.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Row {
    pub dimension: usize,
    /// R/w.
    pub ratio: f64,
    pub least_kl: f64,
    pub lower_bound: f64,
}

impl TableRow for Row {
    const HEADER: &str = "dimension,ratio,least_kl,lower_bound";
}

/// The x at which a falling curve first passes `level`, interpolated in the logarithms.
pub(crate) fn crossing(curve: &[(f64, f64)], level: f64) -> Option<f64> {
    let passes = |pair: &&[(f64, f64)]| pair[0].1 >= level && level > pair[1].1;
    let &[(x, y), (next_x, next_y)] = curve.windows(2).find(passes)? else {
        return None;
    };
    Some(x * (next_x / x).powf((level / y).ln() / (next_y / y).ln()))
}

/// Each D with the R/w that brings the KL down to `level`, if that lies within the table.
pub(crate) fn radius_needed(rows: &[Row], level: f64) -> Vec<(f64, f64)> {
    let needed = |curve: &[Row]| {
        let points = Vec::from_iter(curve.iter().map(|row| (row.ratio, row.least_kl)));
        Some((curve[0].dimension as f64, crossing(&points, level)?))
    };
    let curves = rows.chunk_by(|a, b| a.dimension == b.dimension);
    curves.filter_map(needed).collect()
}

/// The test KL against n.
pub(crate) fn learning_curve(runs: &[RunRow], dimension: usize, space: Space) -> Repeated {
    let own = runs
        .iter()
        .filter(|run| (run.dimension, run.space) == (dimension, space));
    own.map(|run| (run.repetition, run.n as f64, run.kl))
        .collect()
}

pub(crate) fn judge(out: &Path) -> Result<Vec<Finding>, FileError> {
    let (rows, runs): (Vec<Row>, Vec<RunRow>) = (read(out, TABLE)?, read(out, RUNS)?);
    Ok(vec![brackets(&rows), radii(&rows), estimators(&runs)])
}

fn brackets(rows: &[Row]) -> Finding {
    let resolved = rows.iter().filter(|row| row.least_kl > RESOLVED);
    let widths = resolved.map(|row| (1.0 - row.lower_bound / row.least_kl).abs());
    let widest = exact(widths.max_by(f64::total_cmp).unwrap_or(f64::NAN));
    Finding {
        statement: "Duality certifies the least KL over the F2 ball.",
        rule: format!(
            "Wherever the KL is above {RESOLVED}, the lower bound must be within {WIDEST_BRACKET} of it, as a share."
        ),
        cases: vec![Case(
            "the widest bracket".into(),
            widest,
            Some(Rule::Below(WIDEST_BRACKET)),
        )],
    }
}

fn radii(rows: &[Row]) -> Finding {
    let mut floor = 0.0;
    let case = |level: f64| {
        let needed = radius_needed(rows, level);
        let local = || needed.windows(2).map(|pair| exponent(pair.iter().copied()));
        let (low, high) = (-greatest(local().map(|value| -value)), greatest(local()));
        let estimate = Estimate {
            effect: exponent(needed.iter().copied()),
            interval: (low <= high).then_some((low, high)),
        };
        let rule = Rule::Above(std::mem::replace(&mut floor, estimate.effect));
        Case(
            format!("KL = {level}, in {} dimensions", needed.len()),
            estimate,
            Some(rule),
        )
    };
    Finding {
        statement: "The R/w that F2 needs for a fixed KL is a power of D, and a higher one for a smaller KL.",
        rule: "The fitted exponent must be above that of the row before, and the first above 0. Nothing here is random: \
               the interval runs from the least to the greatest exponent between neighbouring D."
            .into(),
        cases: LEVELS.map(case).into(),
    }
}

fn estimators(runs: &[RunRow]) -> Finding {
    let case = |dimension: usize| {
        let [f1, f2] =
            [Space::F1, Space::F2].map(|space| learning_curve(runs, dimension, space).last());
        Case(
            format!("D = {dimension}"),
            paired_log_ratio(&f2, &f1),
            Some(Rule::Above(0.0)),
        )
    };
    Finding {
        statement: "The solved estimators are separated too.",
        rule:
            "At the largest n, log(KL of F2 / KL of F1) must be above 0, by Student's 95% interval."
                .into(),
        cases: distinct(runs.iter().map(|run| run.dimension))
            .into_iter()
            .map(case)
            .collect(),
    }
}
