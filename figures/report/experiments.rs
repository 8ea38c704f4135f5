//! The report's sections on experiments other than the paper's. They give effects, and no verdicts.

use std::path::Path;

use super::markdown::{NONE, escape, number, table, with_interval};
use super::results::{Cell, SWEEPS};
use crate::figures::error::FigureError;
use crate::figures::names::distinct;
use crate::figures::statistics::Estimate;
use crate::files::{FileError, read_table};
use crate::sec5_algorithms::Space;
use crate::sec6_experiments::RunRow;

const SUFFIX: &str = "_runs.csv";

/// A section for each `NAME_runs.csv` in `out` that is not one of the paper's figures.
pub(super) fn sections(out: &Path) -> Result<Vec<String>, FigureError> {
    let files = std::fs::read_dir(out).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let files = files.map_err(|cause| FileError::Read {
        path: out.into(),
        cause,
    })?;
    let mut names: Vec<String> = files
        .iter()
        .filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(SUFFIX)?.to_owned()))
        .filter(|name| {
            SWEEPS
                .iter()
                .all(|figure| *name != format!("figure{figure}"))
        })
        .collect();
    names.sort();
    let section = |name: &String| {
        // The folder is the user's, so a stray file must not cost them the rest of the report.
        let body = match read_table::<RunRow>(&out.join(format!("{name}{SUFFIX}"))) {
            Ok(rows) => comparison(&Cell::group(rows)),
            Err(problem) => format!("Left out: {}.", escape(&problem.to_string())),
        };
        format!("## Experiment: {}\n\n{body}", escape(name))
    };
    Ok(names.iter().map(section).collect())
}

/// A row for each setting, with its two spaces side by side. `cells` is not empty.
fn comparison(cells: &[Cell]) -> String {
    let first = &cells[0].head().variant;
    let several = cells.iter().any(|cell| cell.head().variant != *first);
    let mut header = vec![
        "Variant",
        "Teacher",
        "Estimator",
        "D",
        "m",
        "n",
        "Repetitions",
    ];
    header.extend(["KL of F1", "KL of F2", "F2 / F1"]);
    let mut preface = "KLs are geometric means over the repetitions. Ratios are paired by \
                       repetition, and come with their 95% intervals."
        .to_owned();
    if several {
        header.extend(["F1 / first's F1", "F2 / first's F2"]);
        preface += &format!(" The first variant is “{}”.", escape(first));
    }

    let twins = |cell: &Cell| {
        [Space::F1, Space::F2].map(|space| {
            cells
                .iter()
                .position(|twin| twin.head().space == space && twin.is_twin_of(cell.head()))
        })
    };
    let rows = distinct(cells.iter().map(twins))
        .into_iter()
        .filter_map(|pair| {
            let pair = pair.map(|index| Some(&cells[index?]));
            let head = pair[0].or(pair[1])?.head();
            let runs = pair.iter().flatten().map(|cell| cell.runs.len()).max()?;
            let runs = match pair.iter().flatten().map(|cell| cell.diverged()).sum() {
                0usize => runs.to_string(),
                diverged => format!("{runs} (diverged runs: {diverged})"),
            };
            let mut row = vec![
                escape(&head.variant),
                escape(&head.teacher),
                head.estimator.to_string(),
            ];
            row.extend([head.dimension, head.neurons, head.n].map(|count| count.to_string()));
            row.push(runs);
            row.extend(
                pair.map(|cell| number(cell.map_or(f64::NAN, |c| c.kl().ln().mean().exp().effect))),
            );
            row.push(ratio(
                pair[0].zip(pair[1]).map(|(f1, f2)| f2.kl_against(f1)),
            ));
            if several {
                let against_first =
                    |cell: &Cell| Some(cell.kl_against(counterpart(cell, first, cells)?));
                row.extend(pair.map(|cell| ratio(cell.and_then(against_first))));
            }
            Some(row)
        });
    format!("{preface}\n\n{}", table(&header, rows))
}

fn ratio(log_ratio: Option<Estimate>) -> String {
    log_ratio.map_or(NONE.to_owned(), |estimate| with_interval(estimate.exp()))
}

/// The cell of the variant `first` that `cell` is to be compared with.
///
/// Whatever either variant sweeps over must match. Whatever each holds fixed need not, since that
/// may be the very thing in which the two differ.
fn counterpart<'a>(cell: &Cell, first: &str, cells: &'a [Cell]) -> Option<&'a Cell> {
    let own = cell.head();
    let curve = |variant: &str| -> Vec<&'a Cell> {
        let on_it = |row: &RunRow| {
            (row.estimator, row.space) == (own.estimator, own.space) && row.variant == variant
        };
        cells.iter().filter(|cell| on_it(cell.head())).collect()
    };
    let (ours, mut theirs) = (curve(&own.variant), curve(first));
    let counts: [fn(&RunRow) -> usize; 3] = [|row| row.n, |row| row.dimension, |row| row.neurons];
    let swept = counts.map(|count| {
        let varies = |curve: &[&Cell]| distinct(curve.iter().map(|c| count(c.head()))).len() > 1;
        (varies(&ours) || varies(&theirs)).then_some(count)
    });
    theirs.retain(|other| {
        swept
            .iter()
            .flatten()
            .all(|count| count(other.head()) == count(own))
    });
    // A teacher may change its name along a sweep, so the name only settles a tie.
    if theirs.len() > 1 {
        theirs.retain(|other| other.head().teacher == own.teacher);
    }
    theirs.pop().filter(|_| own.variant != first)
}
