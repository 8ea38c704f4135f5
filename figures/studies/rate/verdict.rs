//! Whether F1's slopes are those of Corollary 1: in n, across dimensions, and in J.

use super::*;

/// Two exponents count as the same within this margin.
const MARGIN: f64 = 0.15;

/// A case for each space. The corollary promises nothing of F2, so only F1 is held to the rule.
fn both(name: &str, [f1, f2]: [Sample; 2], rule: Rule) -> [Case; 2] {
    let case = |space, of: &Sample, rule| Case::new(format!("{name}, {space}"), of.mean(), rule);
    [case(F1, &f1, rule), case(F2, &f2, Rule::None)]
}

pub(super) fn judge(out: &Path) -> Result<Vec<Finding>, FileError> {
    let rows = read_table(&out.join(RUNS))?;
    let runs = Runs::new(&rows);
    let targets = targets(&runs);
    let exponents = |target: &Runs| learning_curves(target).map(|curve| curve.exponents());
    let slopes = targets.iter().flat_map(|target| {
        let (name, (_, guaranteed)) = guarantee(target.head());
        both(&name, exponents(target), Rule::Below(guaranteed))
    });
    let families = targets.chunk_by(|a, b| a.head().teacher == b.head().teacher);
    let change = |family: &[Runs]| {
        let ends = [&family[0], &family[family.len() - 1]];
        let ([from, to], [first, last]) =
            (ends.map(|end| end.head().dimension), ends.map(exponents));
        let name = format!("{}, from D = {from} to {to}", family[0].head().teacher);
        let change = [0, 1].map(|space| last[space].minus(&first[space]));
        both(&name, change, Rule::Between(-MARGIN, MARGIN))
    };
    let changes = families.filter(|family| family.len() > 1).flat_map(change);
    let (n, chains) = along_the_chain(&runs);
    let growth = chains.map(|curve| curve.exponents());
    let growth = both(&format!("n = {n}"), growth, Rule::Below(1.0 + MARGIN));
    Ok(vec![
        Finding {
            statement: "At these sizes, F1's KL falls at least as fast as the paper guarantees.",
            rule: "The slope of log KL against log n must be below the −1/(k+3) of Corollary 1, by Student's 95% interval over the \
                   repetitions. For the wave and the chain, which lie in F1, it must be below the −1/2 of Theorem 1. Both \
                   bound the KL and not its slope, so a shallower one refutes neither."
                .into(),
            cases: slopes.collect(),
        },
        Finding {
            statement: "F1's slope does not move with D.",
            rule: format!("The slope at the largest D, less that at the smallest, must be within {MARGIN} of 0."),
            cases: changes.collect(),
        },
        Finding {
            statement: "F1's KL grows no faster than the number J of local potentials.",
            rule: format!("The slope of log KL against log J must be below 1 + {MARGIN}."),
            cases: growth.into(),
        },
    ])
}
