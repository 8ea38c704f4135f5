//! Aligned text tables: the results of a sweep, and its list of work.

use crate::sec6_experiments::{Curve, Metric, SummaryRow, Work, XAxis};

/// The test KL at the far end of each curve.
pub(super) fn results(rows: &[SummaryRow], x_axis: XAxis) -> String {
    let x = |row: &SummaryRow| row.x(x_axis);
    let rows: Vec<&SummaryRow> = rows.iter().filter(|row| row.metric == Metric::Kl).collect();
    let mut table = vec![
        [
            "variant",
            "teacher",
            "estimator",
            "D",
            "m",
            "n",
            "KL of F1",
            "KL of F2",
        ]
        .map(String::from),
    ];
    for row in &rows {
        let curves = || {
            rows.iter().filter(|other| {
                (&other.panel, &other.variant, &other.teacher)
                    == (&row.panel, &row.variant, &row.teacher)
            })
        };
        if curves().any(|other| other.estimator == row.estimator && x(other) > x(row)) {
            continue;
        }
        let kl = |space| {
            let point = curves().find(|other| {
                (other.estimator, other.space, x(other)) == (row.estimator, space, x(row))
            });
            point.map_or("-".into(), |point| {
                format!("{:.4} ± {:.4}", point.mean, point.sd)
            })
        };
        let [d, m, n] = [row.dimension, row.neurons, row.n].map(|count| count.to_string());
        let line = [
            row.variant.clone(),
            row.teacher.clone(),
            row.estimator.to_string(),
            d,
            m,
            n,
            kl(Curve::F1),
            kl(Curve::F2),
        ];
        if !table.contains(&line) {
            table.push(line);
        }
    }
    aligned(&table)
}

/// Every cell, costliest first, with its runs done and to do.
pub(super) fn work(work: &Work) -> String {
    let mut table = vec![
        [
            "variant",
            "teacher",
            "estimator",
            "space",
            "D",
            "m",
            "n",
            "runs done",
            "to do",
        ]
        .map(String::from),
    ];
    table.extend(work.cells().iter().map(|work| {
        let (cell, settings) = (&work.cell, &work.cell.settings);
        let counts = [
            settings.dimension,
            settings.neurons,
            settings.n,
            work.runs() - work.missing(),
            work.missing(),
        ];
        let [d, m, n, done, to_do] = counts.map(|count| count.to_string());
        [
            cell.label.clone(),
            cell.target.name.clone(),
            settings.estimator.to_string(),
            settings.space.to_string(),
            d,
            m,
            n,
            done,
            to_do,
        ]
    }));
    let (missing, total) = work.missing_and_total();
    format!(
        "{}\n{} cells: {} of {total} runs done, {missing} to do",
        aligned(&table),
        work.cells().len(),
        total - missing
    )
}

fn aligned<const N: usize>(table: &[[String; N]]) -> String {
    let width = |column: usize| {
        table
            .iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths: [usize; N] = std::array::from_fn(width);
    let line = |row: &[String; N]| {
        let cells: Vec<String> = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:width$}"))
            .collect();
        cells.join("  ").trim_end().to_owned()
    };
    table.iter().map(line).collect::<Vec<_>>().join("\n")
}
