//! Whether F1 still wins when both estimators are solved, and whether the predictions are met.

use super::*;

/// A prediction counts as met within this factor.
const MARGIN: f64 = 1.25;

pub(super) fn judge(out: &Path) -> Result<Vec<Finding>, FileError> {
    let rows = read_table(&out.join(RUNS))?;
    let predictions: Vec<Prediction> = read_table(&out.join(PREDICTIONS))?;
    let last = Runs::new(&rows).last(XAxis::N);
    let (largest, teachers) = (last.head().n, last.split(|run| &run.teacher));
    let gaps = teachers.iter().flat_map(|own| {
        [(SOLVED, Rule::Above(1.0)), (PAPER, Rule::None)].map(|(variant, rule)| {
            let ratio = own.only(|run| run.variant == variant).gap().exp();
            Case::new(format!("{}, {variant}", own.head().teacher), ratio, rule)
        })
    });
    let solved = last.only(|run| run.variant == SOLVED);
    let at_largest = predictions.iter().filter(|row| row.n == largest);
    let agreement = at_largest.map(|row| {
        let cell = solved.only(|run| run.teacher == row.teacher && run.space == row.space);
        let rule = match row.space {
            // JD/(2n) is for an estimator that is told the number of neurons, which F1 is not.
            F1 => Rule::None,
            F2 | Space::Pairwise => Rule::Between(1.0 / MARGIN, MARGIN),
        };
        let ratio = cell.sample(|run| run.kl / row.kl).mean();
        Case::new(format!("{}, {}", row.teacher, row.space), ratio, rule)
    });
    Ok(vec![
        Finding {
            statement: "F1 beats F2 when both estimators are solved.",
            rule: format!(
                "At n = {largest}, the KL of F2 over that of F1 must be above 1, by Student's 95% interval of its logarithm."
            ),
            cases: gaps.collect(),
        },
        Finding {
            statement: "The target's harmonics predict the KL of F2.",
            rule: format!(
                "At n = {largest}, the mean KL over the predicted one must be within a factor {MARGIN} of 1."
            ),
            cases: agreement.collect(),
        },
    ])
}
