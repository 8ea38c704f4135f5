//! `stein-dimension`: how √n·SD(νₙ, ν) grows with D, against the bound of Theorem 2.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::files::{FileError, TableRow};
use crate::report::finding::{Case, Finding, exact, read};
use crate::report::repeated::{Repeated, exponent};
use crate::report::rules::Rule;
use crate::sec5_algorithms::Space::{self, F1, F2};

pub(crate) const NAME: &str = "stein-dimension";
pub(crate) const TABLE: &str = "stein-dimension.csv";

/// A row of `stein-dimension.csv`: one sample, seen by one critic.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Row {
    pub dimension: usize,
    pub critic: Space,
    pub n: usize,
    pub repetition: usize,
    /// √n·SD(νₙ, ν).
    pub scaled_sd: f64,
    /// Its root mean square: exactly for F2, and from below for F1.
    pub derived: f64,
    /// What the proof of Theorem 2 allows for its mean.
    pub bound: f64,
}

impl TableRow for Row {
    const HEADER: &str = "dimension,critic,n,repetition,scaled_sd,derived,bound";
}

/// One column against D.
pub(crate) fn curve(rows: &[Row], critic: Space, value: fn(&Row) -> f64) -> Repeated {
    let own = rows.iter().filter(|row| row.critic == critic);
    own.map(|row| (row.repetition, row.dimension as f64, value(row)))
        .collect()
}

pub(crate) fn judge(out: &Path) -> Result<Vec<Finding>, FileError> {
    let rows: Vec<Row> = read(out, TABLE)?;
    let of_bound = exponent(curve(&rows, F1, |row| row.bound).means());
    let cases = |rule: Rule| {
        let measured = |critic| curve(&rows, critic, |row| row.scaled_sd).exponent().mean();
        Vec::from(
            [F1, F2]
                .map(|critic| Case(format!("the {critic} critic"), measured(critic), Some(rule))),
        )
    };
    let mut against_bound = cases(Rule::Below(of_bound));
    against_bound.push(Case("the bound".into(), exact(of_bound), None));
    Ok(vec![
        Finding {
            statement: "The quantity that the proof of Theorem 2 bounds, √n·SD(νₙ, ν), grows with D.",
            rule: "Its slope in the logarithms must be above 0, by Student's 95% interval.".into(),
            cases: cases(Rule::Above(0.0)),
        },
        Finding {
            statement: "It grows more slowly than the bound.",
            rule: "That slope must be below the bound's, fitted over the same D.".into(),
            cases: against_bound,
        },
    ])
}
