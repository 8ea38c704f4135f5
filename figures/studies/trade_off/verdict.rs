//! `trade-off`: the two errors of Theorem 1 along the path of the F1 estimator.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::files::{FileError, TableRow};
use crate::plot::names::distinct;
use crate::report::finding::{Case, Finding, read};
use crate::report::repeated::Repeated;
use crate::report::rules::Rule;
use crate::report::statistics::{Sample, greatest};

pub(crate) const NAME: &str = "trade-off";
pub(crate) const TABLE: &str = "trade-off.csv";

/// A row of `trade-off.csv`: the estimator for one sample and one λ.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Row {
    pub n: usize,
    pub repetition: usize,
    pub lambda: f64,
    /// Its F1 norm.
    pub beta: f64,
    /// The least KL in the ball of that radius.
    pub approximation: f64,
    /// Its KL less that.
    pub estimation: f64,
    pub kl: f64,
    /// ℛₙ of the unit ball, on the sample.
    pub rademacher: f64,
    pub bound: f64,
    pub converged: bool,
}

impl TableRow for Row {
    const HEADER: &str = "n,repetition,lambda,beta,approximation,estimation,kl,rademacher,bound,\
        converged";
}

/// The best point of a path, in hindsight.
pub(crate) fn least_kl(path: &[Row]) -> &Row {
    let least = path.iter().min_by(|a, b| a.kl.total_cmp(&b.kl));
    least.expect("a chunk is not empty")
}

pub(crate) fn judge(out: &Path) -> Result<Vec<Finding>, FileError> {
    let rows: Vec<Row> = read(out, TABLE)?;
    let paths = || rows.chunk_by(|a, b| (a.n, a.repetition) == (b.n, b.repetition));
    let by_size = |what: &str, effect: fn(&[Row]) -> f64, rule: Option<Rule>| {
        let case = |n: usize| {
            let own = paths().filter(|path| path[0].n == n);
            let effects: Sample = own.map(|path| (path[0].repetition, effect(path))).collect();
            Case(format!("{what}, n = {n}"), effects.mean(), rule)
        };
        Vec::from_iter(distinct(rows.iter().map(|row| row.n)).into_iter().map(case))
    };
    let largest_share = |path: &[Row]| {
        greatest(
            path.iter()
                .map(|row| row.estimation / (row.bound - row.approximation)),
        )
    };
    let mut bound = by_size(
        "the largest share used",
        largest_share,
        Some(Rule::Below(1.0)),
    );
    bound.extend(by_size(
        "bound over KL at the best β",
        |path| least_kl(path).bound / least_kl(path).kl,
        None,
    ));

    let rise = |path: &[Row]| {
        (-greatest([-path[0].kl, -path[path.len() - 1].kl]) / least_kl(path).kl).ln()
    };
    let mut balance = by_size("rise at the ends", rise, Some(Rule::Above(0.0)));
    let best: Repeated = paths()
        .map(least_kl)
        .map(|row| (row.repetition, row.n as f64, row.beta))
        .collect();
    balance.push(Case(
        "exponent of the best β in n".into(),
        best.exponent().mean(),
        Some(Rule::Above(0.0)),
    ));
    Ok(vec![
        Finding {
            statement: "The bound of Theorem 1 holds along the whole path.",
            rule: "The estimation error, as a share of the bound's two statistical terms, must be below 1 where it is largest. \
                   Intervals are Student's at 95%."
                .into(),
            cases: bound,
        },
        Finding {
            statement: "The two errors trade off: the KL is least at a β inside the path, which grows with n.",
            rule: "log(KL at the better end of the path / least KL) must be above 0, and so must the slope of log β at the \
                   least KL against log n."
                .into(),
            cases: balance,
        },
    ])
}
