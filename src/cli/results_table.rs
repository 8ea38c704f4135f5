//! Aligned text tables: the results of a sweep, and a list of work.

use super::terminal::printable;
use crate::plot::names::width;
use crate::runner::Work;
use crate::sec5_algorithms::Metric;
use crate::sec6_experiments::{Curve, SummaryRow, XAxis};

/// A line of a table, as headings with their values.
type Line = Vec<(&'static str, String)>;

/// The test KL at the far end of each curve.
pub(super) fn results(rows: &[SummaryRow], x_axis: XAxis) -> Vec<String> {
    let rows: Vec<&SummaryRow> = rows.iter().filter(|row| row.metric == Metric::Kl).collect();
    let x = |row: &SummaryRow| row.place().x(x_axis);
    let mut lines = Vec::new();
    let curve = |row: &SummaryRow| {
        (
            row.panel.clone(),
            row.variant.clone(),
            row.teacher.clone(),
            row.estimator,
        )
    };
    for row in &rows {
        let curves = || rows.iter().filter(|other| curve(other) == curve(row));
        let kl = |space| {
            let point = curves().find(|other| (other.space, x(other)) == (space, x(row)));
            point.map_or("-".into(), |at| match at.repetitions {
                1 => format!("{:.4}", at.mean),
                _ => format!("{:.4} ± {:.4}", at.mean, at.sd),
            })
        };
        let line = vec![
            ("variant", row.variant.clone()),
            ("teacher", row.teacher.clone()),
            ("estimator", row.estimator.to_string()),
            ("D", row.dimension.to_string()),
            ("m", width(row.neurons)),
            ("n", row.n.to_string()),
            ("KL of F1", kl(Curve::F1)),
            ("KL of F2", kl(Curve::F2)),
        ];
        if curves().all(|other| x(other) <= x(row)) && !lines.contains(&line) {
            lines.push(line);
        }
    }
    aligned(&lines)
}

/// Every task, costliest first, with its runs done and to do.
pub(super) fn work(work: &Work) -> String {
    let mut lines = Vec::from_iter(work.tasks().map(|(task, missing)| {
        let done = (task.runs() - missing).to_string();
        [
            task.describe(),
            vec![("runs done", done), ("to do", missing.to_string())],
        ]
        .concat()
    }));
    lines.sort_by_key(|line| line[0].0);
    let tables = lines
        .chunk_by(|a, b| a[0].0 == b[0].0)
        .map(|lines| aligned(lines).join("\n") + "\n");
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
