//! `rate`: the slopes of the KL on targets of Assumption 1, against those of Corollary 1.

use std::path::Path;

use crate::files::FileError;
use crate::plot::names::distinct;
use crate::report::finding::{Case, Finding, read};
use crate::report::repeated::Repeated;
use crate::report::rules::Rule;
use crate::sec5_algorithms::Space::{self, F1, F2};
use crate::sec6_experiments::RunRow;

pub(crate) const NAME: &str = "rate";
pub(crate) const RUNS: &str = "rate_runs.csv";

/// The variant that Corollary 1 is about.
pub(crate) const WITH_BIASES: &str = "solved, with biases";
pub(crate) const WAVE: &str = "wave";
pub(crate) const RING: &str = "ring";
/// A chain's name is this, followed by its J.
pub(crate) const CHAIN: &str = "chain of ";

/// Two exponents count as the same within this margin.
const MARGIN: f64 = 0.15;

/// The k of Assumption 1.
pub(crate) fn directions(teacher: &str) -> usize {
    if teacher == RING { 2 } else { 1 }
}

/// −1/(k+3).
pub(crate) fn guaranteed_slope(teacher: &str) -> f64 {
    -1.0 / (directions(teacher) as f64 + 3.0)
}

/// The test KL against n.
pub(crate) fn curve(
    runs: &[RunRow],
    variant: &str,
    (teacher, dimension): (&str, usize),
    space: Space,
) -> Repeated {
    let wanted = (variant, teacher, dimension, space);
    let own = runs
        .iter()
        .filter(|run| (&*run.variant, &*run.teacher, run.dimension, run.space) == wanted);
    own.map(|run| (run.repetition, run.n as f64, run.kl))
        .collect()
}

/// The teachers and dimensions that were trained at more than one n.
pub(crate) fn targets(runs: &[RunRow]) -> Vec<(&str, usize)> {
    let mut targets = distinct(runs.iter().map(|run| (&*run.teacher, run.dimension)));
    targets.retain(|&target| curve(runs, WITH_BIASES, target, F1).samples().len() > 1);
    targets
}

/// The n at which the chain of one potential was trained, and the test KL against J there.
pub(crate) fn along_the_chain(runs: &[RunRow], space: Space) -> (usize, Repeated) {
    let potentials = |run: &RunRow| run.teacher.strip_prefix(CHAIN)?.parse::<f64>().ok();
    let n = runs
        .iter()
        .find(|run| potentials(run) == Some(1.0))
        .map_or(0, |run| run.n);
    let own = runs.iter().filter(|run| (run.n, run.space) == (n, space));
    (
        n,
        own.filter_map(|run| Some((run.repetition, potentials(run)?, run.kl)))
            .collect(),
    )
}

pub(crate) fn judge(out: &Path) -> Result<Vec<Finding>, FileError> {
    let runs: Vec<RunRow> = read(out, RUNS)?;
    let targets = targets(&runs);
    let slope = |target, space| curve(&runs, WITH_BIASES, target, space).exponent();
    // The corollary promises nothing of F2.
    let both = |name: String, effect: &dyn Fn(Space) -> _, rule: Rule| {
        [F1, F2].map(|space| {
            Case(
                format!("{name}, {space}"),
                effect(space),
                (space == F1).then_some(rule),
            )
        })
    };
    let slopes = targets.iter().flat_map(|&target @ (teacher, dimension)| {
        let name = format!("{teacher}, k = {}, D = {dimension}", directions(teacher));
        both(
            name,
            &|space| slope(target, space).mean(),
            Rule::Below(guaranteed_slope(teacher)),
        )
    });
    let families = targets
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|family| family.len() > 1);
    let changes = families.flat_map(|family| {
        let (first, last) = (family[0], family[family.len() - 1]);
        let name = format!("{}, from D = {} to {}", first.0, first.1, last.1);
        let change = |space| slope(last, space).minus(&slope(first, space)).mean();
        both(name, &change, Rule::Between(-MARGIN, MARGIN))
    });
    let growth = both(
        format!("n = {}", along_the_chain(&runs, F1).0),
        &|space| along_the_chain(&runs, space).1.exponent().mean(),
        Rule::Below(1.0 + MARGIN),
    );
    Ok(vec![
        Finding {
            statement: "At these sizes, F1's KL falls at least as fast as the n^(−1/(k+3)) of Corollary 1.",
            rule: "The slope of log KL against log n must be below −1/(k+3), by Student's 95% interval over the \
                   repetitions. The corollary bounds the KL and not its slope, so a shallower one does not refute it."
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
