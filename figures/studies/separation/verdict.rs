//! Whether the least KLs are certified, how the radius grows with D, and whether the estimators differ too.

use super::*;

/// A KL below this is too small for its lower bound to be judged.
const RESOLVED: f64 = 1e-4;
/// The most by which a lower bound may fall short of its KL, as a share of it.
const WIDEST_BRACKET: f64 = 0.02;

pub(super) fn judge(out: &Path) -> Result<Vec<Finding>, FileError> {
    let rows: Vec<Row> = read_table(&out.join(TABLE))?;
    let runs = read_table(&out.join("separation_runs.csv"))?;
    let estimators = estimators(&Runs::new(&runs));
    Ok(vec![brackets(&rows), radii(&rows), estimators])
}

fn brackets(rows: &[Row]) -> Finding {
    let resolved = rows.iter().filter(|row| row.least_kl > RESOLVED);
    let widths = resolved.map(|row| (1.0 - row.lower_bound / row.least_kl).abs());
    let widest = Estimate::exact(greatest(widths));
    let case = Case::new("the widest bracket", widest, Rule::Below(WIDEST_BRACKET));
    Finding {
        statement: "Duality certifies the least KL over the F2 ball.",
        rule: format!(
            "Wherever the KL is above {RESOLVED}, the lower bound must be within {WIDEST_BRACKET} of it, as a share."
        ),
        cases: vec![case],
    }
}

fn radii(rows: &[Row]) -> Finding {
    let mut floor = 0.0;
    let case = |level: f64| {
        let needed = radius_needed(rows, level);
        let local = || needed.windows(2).map(|pair| exponent(pair.iter().copied()));
        let (low, high) = (-greatest(local().map(|value| -value)), greatest(local()));
        let estimate = Estimate::new(exponent(needed.iter().copied()), low, high);
        let rule = Rule::Above(std::mem::replace(&mut floor, estimate.effect));
        let name = format!("KL = {level}, in {} dimensions", needed.len());
        Case::new(name, estimate, rule)
    };
    Finding {
        statement: "The R/w that F2 needs for a fixed KL is a power of D, and a higher one for a smaller KL.",
        rule: "The fitted exponent must be above that of the row before, and the first above 0. Nothing here is random: \
               the interval runs from the least to the greatest exponent between neighbouring D."
            .into(),
        cases: LEVELS.map(case).into(),
    }
}

fn estimators(runs: &Runs) -> Finding {
    let case = |own: &Runs| {
        let name = format!("D = {}", own.head().dimension);
        Case::new(name, own.last(XAxis::N).gap(), Rule::Above(0.0))
    };
    let rule =
        "At the largest n, log(KL of F2 / KL of F1) must be above 0, by Student's 95% interval.";
    Finding {
        statement: "The solved estimators are separated too.",
        rule: rule.into(),
        cases: runs.split(|run| run.dimension).iter().map(case).collect(),
    }
}
