//! A statement about a study, with the cases that test it.

use std::path::Path;

use crate::files::{FileError, TableRow, read_table};
use crate::plot::names::distinct;
use crate::report::markdown::{NONE, escape, interval, number, table};
use crate::report::rules::{Rule, Verdict};
use crate::report::statistics::Estimate;

/// One statement, and the evidence on it.
pub(crate) struct Finding {
    pub statement: &'static str,
    pub rule: String,
    pub cases: Vec<Case>,
}

/// An effect, with the rule that it is held to, if any.
pub(crate) struct Case(pub String, pub Estimate, pub Option<Rule>);

impl Case {
    fn verdict(&self) -> Option<&'static str> {
        Some(match self.2?.judge(self.1) {
            Verdict::Reproduced => "supported",
            Verdict::NotReproduced => "not supported",
            _ => "inconclusive",
        })
    }
}

impl Finding {
    /// As in "4 supported, 1 inconclusive".
    pub fn tally(&self) -> String {
        let verdicts: Vec<&str> = self.cases.iter().filter_map(Case::verdict).collect();
        let count = |word: &str| verdicts.iter().filter(|&&other| other == word).count();
        let counts = distinct(verdicts.iter().copied()).into_iter();
        Vec::from_iter(counts.map(|word| format!("{} {word}", count(word)))).join(", ")
    }

    pub fn markdown(&self) -> String {
        let row = |case @ Case(name, estimate, _): &Case| {
            let verdict = case.verdict().unwrap_or(NONE).into();
            vec![
                escape(name),
                number(estimate.effect),
                interval(*estimate),
                verdict,
            ]
        };
        let cases = table(
            &["Case", "Effect", "Interval", "Verdict"],
            self.cases.iter().map(row),
        );
        format!("{}\n\n**Rule.** {}\n\n{cases}", self.statement, self.rule)
    }
}

pub(crate) fn read<Row: TableRow>(out: &Path, table: &str) -> Result<Vec<Row>, FileError> {
    read_table(&out.join(table))
}

/// A value that has no sampling error.
pub(crate) fn exact(effect: f64) -> Estimate {
    let interval = effect.is_finite().then_some((effect, effect));
    Estimate { effect, interval }
}
