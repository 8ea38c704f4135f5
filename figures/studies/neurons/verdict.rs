//! `neurons`: where each student puts its weight, and which degrees of the target it learns.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::files::{FileError, TableRow};
use crate::plot::names::distinct;
use crate::report::finding::{Case, Finding, read};
use crate::report::rules::Rule;
use crate::report::statistics::Sample;
use crate::sec5_algorithms::Space::{self, F1, F2};

pub(crate) const NAME: &str = "neurons";
pub(crate) const TABLE: &str = "neurons.csv";
pub(crate) const DEGREES: &str = "neurons_degrees.csv";

/// A neuron is along the teacher's if their cosine is above this in size.
const ALONG: f64 = 0.9;
/// The degrees from this one up are the target's detail.
const DETAIL: usize = 4;

/// A row of `neurons.csv`: one neuron of a student.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Row {
    pub space: Space,
    pub n: usize,
    pub repetition: usize,
    /// Between its direction and the teacher's.
    pub cosine: f64,
    /// Its factor in the energy, for a direction of length 1.
    pub weight: f64,
}

impl TableRow for Row {
    const HEADER: &str = "space,n,repetition,cosine,weight";
}

/// A row of `neurons_degrees.csv`: the variance under τ of one degree of a student, and of the target.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct DegreeRow {
    pub space: Space,
    pub n: usize,
    pub repetition: usize,
    pub degree: usize,
    pub student: f64,
    pub target: f64,
}

impl TableRow for DegreeRow {
    const HEADER: &str = "space,n,repetition,degree,student,target";
}

/// The sum of the values for each repetition.
fn totals(values: impl Iterator<Item = (usize, f64)>) -> Sample {
    let mut sums = std::collections::BTreeMap::new();
    values.for_each(|(repetition, value)| *sums.entry(repetition).or_insert(0.0) += value);
    sums.into_iter().collect()
}

pub(crate) fn judge(out: &Path) -> Result<Vec<Finding>, FileError> {
    let (rows, degrees): (Vec<Row>, Vec<DegreeRow>) = (read(out, TABLE)?, read(out, DEGREES)?);
    let sizes = distinct(rows.iter().map(|row| row.n));
    let aligned = |&n: &usize| {
        let own = || rows.iter().filter(|row| (row.space, row.n) == (F1, n));
        let signed = |row: &Row| row.weight.abs().copysign(row.cosine.abs() - ALONG);
        let all = totals(own().map(|row| (row.repetition, row.weight.abs())));
        let along = totals(own().map(|row| (row.repetition, signed(row).max(0.0))));
        let shares: Sample = along
            .iter()
            .zip(all.iter())
            .map(|(a, b)| (a.0, a.1 / b.1))
            .collect();
        Case(format!("n = {n}"), shares.mean(), Some(Rule::Above(0.5)))
    };
    let detail = |&n: &usize| {
        let share = |space: Space| -> Sample {
            let own = || {
                degrees
                    .iter()
                    .filter(|row| (row.space, row.n) == (space, n) && row.degree >= DETAIL)
            };
            let student = totals(own().map(|row| (row.repetition, row.student)));
            let target = totals(own().map(|row| (row.repetition, row.target)));
            student
                .iter()
                .zip(target.iter())
                .map(|(a, b)| (a.0, a.1 / b.1))
                .collect()
        };
        let (f1, f2) = (share(F1), share(F2));
        [
            Case(format!("n = {n}, {F1}"), f1.mean(), None),
            Case(format!("n = {n}, {F2}"), f2.mean(), None),
            Case(
                format!("n = {n}, the difference"),
                f1.minus(&f2).mean(),
                Some(Rule::Above(0.0)),
            ),
        ]
    };
    Ok(vec![
        Finding {
            statement: "F1 puts its weight along the teacher's neuron.",
            rule: format!(
                "Neurons with a cosine above {ALONG} in size must carry over half of Σ|weight|, by Student's 95% interval."
            ),
            cases: sizes.iter().map(aligned).collect(),
        },
        Finding {
            statement: "So F1 has the target's high degrees at sizes where F2 lacks them.",
            rule: format!(
                "The student's variance in the degrees from {DETAIL} up, over the target's, must be larger in F1 than in F2."
            ),
            cases: sizes.iter().flat_map(detail).collect(),
        },
    ])
}
