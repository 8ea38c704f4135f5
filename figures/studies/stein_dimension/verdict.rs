//! Whether √n·SD(νₙ, ν) grows with D, and whether it grows as fast as the bound of Theorem 2.

use super::*;

pub(super) fn judge(out: &Path) -> Result<Vec<Finding>, FileError> {
    let rows: Vec<Row> = read_table(&out.join(TABLE))?;
    let of_bound = exponent(curve(&rows, F1, |row| row.bound).means());
    let cases = |rule: Rule| {
        Vec::from([F1, F2].map(|critic| {
            let measured = curve(&rows, critic, |row| row.scaled_sd).exponents();
            Case::new(format!("the {critic} critic"), measured.mean(), rule)
        }))
    };
    let (mut against_bound, bound) = (cases(Rule::Below(of_bound)), Estimate::exact(of_bound));
    against_bound.push(Case::new("the bound", bound, Rule::None));
    Ok(vec![
        Finding {
            statement: "The quantity that the proof of Theorem 2 bounds, √n·SD(νₙ, ν), grows with D.",
            rule: "Its slope in the logarithms must be above 0, by Student's 95% interval.".into(),
            cases: cases(Rule::Above(0.0)),
        },
        Finding {
            statement: "It grows more slowly than the bound.",
            rule: "That slope must be below the bound's, fitted over the same D.".into(),
            cases: against_bound,
        },
    ])
}
