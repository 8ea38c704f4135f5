//! Whether F2's KL turns up again in large balls, and whether its best ball is worse than F1's.

use super::*;

pub(super) fn judge(out: &Path) -> Result<Vec<Finding>, FileError> {
    let rows: Vec<Row> = read_table(&out.join(TABLE))?;
    let least: fn(&[Row]) -> f64 = |path| path.iter().map(|row| row.kl).fold(f64::MAX, f64::min);
    let cells = groups(paths(&rows), |path| (path[0].dimension, path[0].n));
    let over_least = |kl: fn(&[Row]) -> f64, space: Space, floor: f64| {
        Vec::from_iter(cells.iter().map(|cell| {
            let logarithms = |space, kl: fn(&[Row]) -> f64| {
                let own = cell.iter().filter(|path| path[0].space == space);
                Sample::from_iter(own.map(|path| (path[0].repetition, kl(path).ln())))
            };
            let ratio = logarithms(F2, kl).minus(&logarithms(space, least)).mean();
            let name = format!("D = {}, n = {}", cell[0][0].dimension, cell[0][0].n);
            Case::new(name, ratio.exp(), Rule::Above(floor))
        }))
    };
    let rule = |ratio| format!("{ratio}, by Student's 95% interval of its logarithm.");
    Ok(vec![
        Finding {
            statement: "In large balls of F2 the estimator's KL rises again.",
            rule: rule(
                "The KL in the largest ball solved, over the least on the path, must be above 2",
            ),
            cases: over_least(|path| path[path.len() - 1].kl, F2, 2.0),
        },
        Finding {
            statement: "Even with the radius chosen in hindsight, F2 does worse than F1.",
            rule: rule("The least KL on F2's path, over the least on F1's, must be above 1"),
            cases: over_least(least, F1, 1.0),
        },
    ])
}
