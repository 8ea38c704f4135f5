//! The report's sections on experiments other than the paper's. They give effects, and no verdicts.

use super::cells::CellRuns;
use super::markdown::{NONE, escape, number, table, with_interval};
use super::slopes::{curves, slope};
use crate::files::{FileError, read_table};
use crate::plot::names::{distinct, range, width};
use crate::report::statistics::Estimate;
use crate::runner::{FigureError, Options, provenance};
use crate::sec5_algorithms::Space;
use crate::sec6_experiments::RunRow;

const SUFFIX: &str = "_runs.csv";

/// A section for each `NAME_runs.csv` in the output folder that is not one of the paper's figures or
/// of the `studies`, with its lines for the terminal.
pub(crate) fn sections(
    options: &Options,
    known: &[String],
) -> Result<Vec<(String, Vec<String>)>, FigureError> {
    let out = &*options.out;
    let files = std::fs::read_dir(out).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let files = files.map_err(|cause| FileError::Read {
        path: out.into(),
        cause,
    })?;
    let mut names: Vec<String> = files
        .iter()
        .filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(SUFFIX)?.to_owned()))
        .collect();
    names.retain(|name| !known.contains(name));
    names.sort();
    let section = |name: &String| {
        let preset = match provenance::was_quick(name, options) {
            Some(true) => " (quick preset)",
            _ => "",
        };
        let mut lines = vec![format!("{name}{preset}:")];
        // The folder is the user's, so a stray file must not cost them the rest of the report.
        let body = match read_table::<RunRow>(&out.join(format!("{name}{SUFFIX}"))) {
            Ok(rows) => {
                let cells = CellRuns::group(rows);
                lines.extend(curves(&cells).iter().map(|curve| line(curve)));
                format!("{}\n\n{}", rates(&cells), comparison(&cells))
            }
            Err(problem) => {
                lines.push(format!("   left out: {problem}"));
                format!("Left out: {}.", escape(&problem.to_string()))
            }
        };
        (
            format!("## Experiment: {}{preset}\n\n{body}", escape(name)),
            lines,
        )
    };
    Ok(names.iter().map(section).collect())
}

fn line(curve: &[&CellRuns]) -> String {
    let last = curve
        .iter()
        .max_by_key(|cell| cell.head().n)
        .unwrap_or(&curve[0]);
    let RunRow {
        variant,
        teacher,
        estimator,
        space,
        dimension,
        n,
        ..
    } = last.head();
    let [kl, uniform] = kls(last);
    let (slope, m) = (with_interval(slope(curve)), width(last.head().neurons));
    format!(
        "   {variant}, {teacher}, D = {dimension}, m = {m}, {estimator} in {space}: slope {slope}; KL {kl} at n = {n}, against {uniform} for the uniform law"
    )
}

/// A cell's KL, and that of the uniform law.
fn kls(cell: &CellRuns) -> [String; 2] {
    let uniform = cell.sample(|run| run.kl_uniform.unwrap_or(f64::NAN));
    [cell.kl().ln().mean().exp(), uniform.mean()].map(|kl| number(kl.effect))
}

/// A row for each curve along n: its slope, and how far it has come from the uniform law.
fn rates(cells: &[CellRuns]) -> String {
    let row = |mut curve: Vec<&CellRuns>| {
        curve.sort_by_key(|cell| cell.head().n);
        let (last, slope) = (curve[curve.len() - 1], with_interval(slope(&curve)));
        let head = last.head();
        let names = [
            escape(&head.variant),
            escape(&head.teacher),
            head.estimator.to_string(),
            head.space.to_string(),
        ];
        let sizes = [
            head.dimension.to_string(),
            width(head.neurons),
            range(curve.iter().map(|cell| cell.head().n)),
        ];
        [&names[..], &sizes, &[slope], &kls(last)].concat()
    };
    let header = [
        "Variant",
        "Teacher",
        "Estimator",
        "Space",
        "D",
        "m",
        "n",
        "Slope",
        "KL at the largest n",
        "KL of the uniform law",
    ];
    format!(
        "The slope is that of log KL against log n, fitted to each repetition, with its 95% interval. A model \
         that has learnt nothing has the KL of the uniform law.\n\n{}",
        table(&header, curves(cells).into_iter().map(row))
    )
}

/// A row for each setting, with its two spaces side by side. `cells` is not empty.
fn comparison(cells: &[CellRuns]) -> String {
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
        preface += &format!(
            " The first variant is “{}”. A ratio to it is unpaired where the two have different data.",
            escape(first)
        );
    }

    header.push("Warnings");

    let twins = |cell: &CellRuns| {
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
            let mut row = vec![
                escape(&head.variant),
                escape(&head.teacher),
                head.estimator.to_string(),
            ];
            row.extend([
                head.dimension.to_string(),
                width(head.neurons),
                head.n.to_string(),
            ]);
            row.push(runs.to_string());
            row.extend(
                pair.map(|cell| number(cell.map_or(f64::NAN, |c| c.kl().ln().mean().exp().effect))),
            );
            row.push(ratio(
                pair[0].zip(pair[1]).map(|(f1, f2)| f2.kl_against(f1)),
            ));
            if several {
                let against_first = |cell: &CellRuns| {
                    let other = counterpart(cell, first, cells)?;
                    let unpaired = if cell.is_paired_with(other) {
                        ""
                    } else {
                        ", unpaired"
                    };
                    Some(ratio(Some(cell.kl_against(other))) + unpaired)
                };
                row.extend(pair.map(|cell| cell.and_then(against_first).unwrap_or(NONE.into())));
            }
            let notes = pair
                .iter()
                .flatten()
                .filter(|cell| !cell.notes().is_empty());
            let notes = notes.map(|cell| format!("{}: {}", cell.head().space, cell.notes()));
            row.push(
                notes
                    .reduce(|f1, f2| format!("{f1}; {f2}"))
                    .unwrap_or(NONE.into()),
            );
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
fn counterpart<'a>(cell: &CellRuns, first: &str, cells: &'a [CellRuns]) -> Option<&'a CellRuns> {
    let own = cell.head();
    let curve = |variant: &str| -> Vec<&'a CellRuns> {
        let on_it = |row: &RunRow| {
            (row.estimator, row.space) == (own.estimator, own.space) && row.variant == variant
        };
        cells.iter().filter(|cell| on_it(cell.head())).collect()
    };
    let (ours, mut theirs) = (curve(&own.variant), curve(first));
    let counts: [fn(&RunRow) -> usize; 3] = [|row| row.n, |row| row.dimension, |row| row.neurons];
    let swept = counts.map(|count| {
        let varies =
            |curve: &[&CellRuns]| distinct(curve.iter().map(|c| count(c.head()))).len() > 1;
        (varies(&ours) || varies(&theirs)).then_some(count)
    });
    theirs.retain(|other| {
        swept
            .iter()
            .flatten()
            .all(|count| count(other.head()) == count(own))
    });
    // A teacher may change its name along a sweep, so the name only settles a tie.
    if theirs.len() > 1
        && theirs
            .iter()
            .any(|other| other.head().teacher == own.teacher)
    {
        theirs.retain(|other| other.head().teacher == own.teacher);
    }
    theirs
        .pop()
        .filter(|_| own.variant != first && theirs.is_empty())
}
