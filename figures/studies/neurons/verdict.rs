//! Whether F1's weight lies along the teacher's neuron, and whether that gives it the high degrees.

use super::*;

/// A neuron lies along the teacher's if the cosine between them is above this, or below its negative.
const ALONG: f64 = 0.9;
/// The degrees from this one up count as high.
const DETAIL: usize = 4;

/// For each repetition, the sum of its parts over the sum of its wholes. A term is (repetition, part, whole).
fn shares(terms: impl Iterator<Item = (usize, f64, f64)>) -> Sample {
    let share = |own: Vec<(usize, f64, f64)>| {
        let (parts, wholes) = (own.iter().map(|t| t.1), own.iter().map(|t| t.2));
        (own[0].0, parts.sum::<f64>() / wholes.sum::<f64>())
    };
    Sample::from_iter(groups(terms, |term| term.0).into_iter().map(share))
}

pub(super) fn judge(out: &Path) -> Result<Vec<Finding>, FileError> {
    let rows: Vec<Row> = read_table(&out.join(TABLE))?;
    let degrees: Vec<DegreeRow> = read_table(&out.join(DEGREES))?;
    let sizes = distinct(rows.iter().map(|row| row.n));
    let aligned = |&n: &usize| {
        let own = rows.iter().filter(|row| (row.space, row.n) == (F1, n));
        let along = shares(own.map(|row| {
            let (size, is_along) = (row.weight.abs(), row.cosine.abs() > ALONG);
            (row.repetition, if is_along { size } else { 0.0 }, size)
        }));
        Case::new(format!("n = {n}"), along.mean(), Rule::Above(0.5))
    };
    let detail = |&n: &usize| {
        let [f1, f2] = [F1, F2].map(|space| {
            let own = degrees.iter().filter(|at| (at.space, at.n) == (space, n));
            let high = own.filter(|row| row.degree >= DETAIL);
            shares(high.map(|row| (row.repetition, row.student, row.target)))
        });
        let case = |what, of: &Sample, rule| Case::new(format!("n = {n}, {what}"), of.mean(), rule);
        [
            case("f1", &f1, Rule::None),
            case("f2", &f2, Rule::None),
            case("the difference", &f1.minus(&f2), Rule::Above(0.0)),
        ]
    };
    Ok(vec![
        Finding {
            statement: "F1 puts its weight along the teacher's neuron.",
            rule: format!(
                "Neurons with a cosine above {ALONG} in size must carry over half of Σ|weight|, by Student's 95% interval."
            ),
            cases: sizes.iter().map(aligned).collect(),
        },
        Finding {
            statement: "So F1 has the target's high degrees at sizes where F2 lacks them.",
            rule: format!(
                "The student's variance in the degrees from {DETAIL} up, over the target's, must be larger in F1 than in F2."
            ),
            cases: sizes.iter().flat_map(detail).collect(),
        },
    ])
}
