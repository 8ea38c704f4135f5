//! Aligned text tables: the results of a sweep, and a list of work.

use std::iter::zip;

use crate::plot::names::{groups, range};
use crate::runner::Work;
use crate::sec5_algorithms::Metric;
use crate::sec6_experiments::{Curve, SummaryRow, XAxis};
use crate::terminal::printable;

/// A line of a table, as headings with their values.
type Line = Vec<(&'static str, String)>;

/// The test KL or NLL at the far end of each curve, with the spaces side by side.
pub(super) fn results(rows: &[SummaryRow], axis: XAxis) -> Vec<String> {
    let spaces = 2 + usize::from(rows.iter().any(|row| row.space == Curve::Pairwise));
    let line = |curve: &Vec<&SummaryRow>| {
        let x = |row: &SummaryRow| row.place().x(axis);
        let end = curve.iter().min_by(|a, b| x(b).total_cmp(&x(a)))?;
        let kl = |space| {
            let is_end = |row: &&&SummaryRow| (row.space, x(row)) == (space, x(end));
            let point = curve.iter().find(is_end);
            point.map_or("-".into(), |at| match at.repetitions {
                1 => format!("{:.4}", at.mean),
                _ => format!("{:.4} ± {:.4}", at.mean, at.sd),
            })
        };
        let mut line = vec![
            ("variant", end.variant.clone()),
            ("teacher", end.teacher.clone()),
            ("estimator", end.estimator.to_string()),
        ];
        let position = |axis: XAxis| (axis.symbol(), range([end.place().x(axis)]));
        line.extend(axis.with_counts().into_iter().map(position));
        let headings = match end.metric {
            Metric::Nll => ["mean NLL of F1", "mean NLL of F2", "mean NLL of pairwise"],
            _ => ["mean KL of F1", "mean KL of F2", "mean KL of pairwise"],
        };
        let means = [Curve::F1, Curve::F2, Curve::Pairwise].map(kl);
        line.extend(zip(headings, means).take(spaces));
        Some(line)
    };
    let table = |same_metric: Vec<&SummaryRow>| {
        let curves = groups(same_metric, |&row| {
            (&row.panel, &row.variant, &row.teacher, row.estimator)
        });
        aligned(&Vec::from_iter(curves.iter().filter_map(line)))
    };
    let main = rows.iter().filter(|row| row.metric.is_main());
    let by_metric = groups(main, |row| row.metric);
    by_metric.into_iter().flat_map(table).collect()
}

/// Every task, costliest first, with its runs done and to do.
pub(super) fn work(work: &Work) -> String {
    let mut lines = Vec::from_iter(work.tasks().map(|(task, missing)| {
        let done = (task.runs() - missing).to_string();
        let counts = vec![("runs done", done), ("to do", missing.to_string())];
        [task.describe(), counts].concat()
    }));
    lines.sort_by_key(|line| line[0].0);
    let kinds = lines.chunk_by(|a, b| a[0].0 == b[0].0);
    let tables = kinds.map(|lines| aligned(lines).join("\n") + "\n");
    let (count, (missing, total)) = (lines.len(), work.missing_and_total());
    let (tables, done) = (String::from_iter(tables), total - missing);
    format!("{tables}{count} cells: {done} of {total} runs done, {missing} to do")
}

fn aligned(lines: &[Line]) -> Vec<String> {
    let mut text = vec![String::new(); lines.len() + 1];
    for (index, (heading, _)) in lines.first().into_iter().flatten().enumerate() {
        let cells = lines.iter().map(|line| &*line[index].1);
        let column = Vec::from_iter([*heading].into_iter().chain(cells).map(printable));
        let width = column.iter().map(|cell| cell.chars().count()).max();
        for (line, cell) in text.iter_mut().zip(column) {
            *line += &format!("{cell:0$}  ", width.unwrap_or(0));
        }
    }
    Vec::from_iter(text.iter().map(|line| line.trim_end().to_owned()))
}
