//! A statement, with the cases that test it. The paper's claims and our studies both take this form.

use super::markdown::{NONE, escape, interval, number, table};
use super::rules::{Rule, Verdict, Whose};
use super::statistics::Estimate;

/// One statement, and the evidence on it.
pub(crate) struct Finding {
    pub statement: &'static str,
    /// What is measured and what it is held to, in words.
    pub rule: String,
    pub cases: Vec<Case>,
}

/// One setting in which a statement is put to the test.
pub(crate) struct Case {
    pub name: String,
    pub estimate: Estimate,
    pub verdict: Verdict,
    is_log_ratio: bool,
}

impl Case {
    pub fn new(name: impl Into<String>, estimate: Estimate, rule: Rule) -> Self {
        Self {
            name: name.into(),
            estimate,
            verdict: rule.judge(estimate),
            is_log_ratio: false,
        }
    }

    /// Marks the effect as the logarithm of a ratio, so that a table can show the ratio too.
    pub fn of_log_ratio(mut self) -> Self {
        self.is_log_ratio = true;
        self
    }
}

impl Finding {
    /// How many cases have each verdict, as in "4 supported, 1 inconclusive".
    pub fn tally(&self, whose: Whose) -> String {
        let mut verdicts = Vec::from_iter(self.cases.iter().map(|case| case.verdict));
        verdicts.retain(|verdict| verdict.word(whose) != NONE);
        verdicts.sort();
        let count = |same: &[Verdict]| format!("{} {}", same.len(), same[0].word(whose));
        Vec::from_iter(verdicts.chunk_by(|a, b| a == b).map(count)).join(", ")
    }

    /// The statement, its rule, and a table of its cases if it has any.
    pub fn markdown(&self, whose: Whose) -> String {
        let row = |case: &Case| {
            let (name, verdict) = (escape(&case.name), case.verdict.word(whose));
            let (effect, ends) = (number(case.estimate.effect), interval(case.estimate));
            let ratio = match (whose, case.is_log_ratio) {
                (Whose::Paper, true) => format!(" {} |", case.estimate.exp()),
                (Whose::Paper, false) => format!(" {NONE} |"),
                (Whose::Ours, _) => String::new(),
            };
            format!("{name} | {effect} | {ends} |{ratio} {verdict}")
        };
        let header = match whose {
            Whose::Paper => "Case | Effect | 95% interval | As a ratio | Verdict",
            Whose::Ours => "Case | Effect | Interval | Verdict",
        };
        let cases = table(header, self.cases.iter().map(row));
        format!("{}\n\n**Rule.** {}{cases}", self.statement, self.rule)
    }
}
