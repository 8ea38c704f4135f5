//! Whether the bound of Theorem 1 holds along the path, and whether its two errors trade off.

use super::*;

pub(super) fn judge(out: &Path) -> Result<Vec<Finding>, FileError> {
    let rows: Vec<Row> = read_table(&out.join(TABLE))?;
    let paths = paths(&rows);
    let by_size = |what: &str, rule: Rule, effect: fn(&[Row]) -> f64| {
        Vec::from_iter(paths.iter().map(|own| {
            let name = format!("{what}, n = {}", own[0][0].n);
            Case::new(name, mean_over(own, effect), rule)
        }))
    };
    let mut bound = by_size("the largest share used", Rule::Below(1.0), |path| {
        let share = |row: &Row| row.estimation / (row.bound - row.approximation);
        greatest(path.iter().map(share))
    });
    bound.extend(by_size("bound over KL at the best β", Rule::None, |path| {
        least_kl(path).bound / least_kl(path).kl
    }));

    let mut balance = by_size("rise at the ends", Rule::Above(0.0), |path| {
        let better_end = -greatest([-path[0].kl, -path[path.len() - 1].kl]);
        (better_end / least_kl(path).kl).ln()
    });
    let best = paths.iter().flatten().map(|path| least_kl(path));
    let best = Repeated::from_iter(best.map(|row| (row.repetition, row.n as f64, row.beta)));
    let name = "exponent of the best β in n";
    balance.push(Case::new(name, best.exponents().mean(), Rule::Above(0.0)));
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
