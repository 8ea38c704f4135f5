//! What the studies found: their tables' rows, the effects measured on them, and a verdict for each.
//!
//! The statements are ours, and not claims of the paper. Each is held to a rule, as the claims are.

use std::path::Path;

use crate::figures::studies::neurons::verdict as neurons;
use crate::figures::studies::rate::verdict as rate;
use crate::figures::studies::separation::verdict as separation;
use crate::figures::studies::solved::verdict as solved;
use crate::figures::studies::stein_dimension::verdict as stein_dimension;
use crate::figures::studies::trade_off::verdict as trade_off;
use crate::report::finding::Finding;

use crate::files::{FileError, read_table};
use crate::report::markdown::escape;
use crate::runner::{Options, provenance};
use crate::sec6_experiments::SummaryRow;

type Judge = fn(&Path) -> Result<Vec<Finding>, FileError>;

const STUDIES: [(&str, Judge); 6] = [
    (solved::NAME, solved::judge),
    (separation::NAME, separation::judge),
    (rate::NAME, rate::judge),
    (trade_off::NAME, trade_off::judge),
    (stein_dimension::NAME, stein_dimension::judge),
    (neurons::NAME, neurons::judge),
];

const INTRODUCTION: &str = "## Studies\n\nThese statements are ours, and not claims of the paper. A case is \
    **supported** if its whole interval lies where the rule says, **not supported** if none of it does, and \
    otherwise **inconclusive**. A case without a verdict is a measurement that no rule applies to.";

/// The studies' part of a report. It is empty if the folder holds none.
#[derive(Default)]
pub(super) struct Studies {
    pub names: Vec<&'static str>,
    pub sections: Vec<String>,
    /// A line for each statement, for the terminal.
    pub summary: Vec<String>,
}

/// Judges the studies whose tables are in the output folder.
pub(super) fn judge(options: &Options) -> Studies {
    let mut studies = Studies::default();
    for (name, judge) in STUDIES {
        // A sweep of the user's own may have a study's name, and then its first table is a sweep's.
        let table = options.out.join(format!("{name}.csv"));
        let is_ours =
            |row: &SummaryRow| [solved::SOLVED, rate::WITH_BIASES].contains(&&*row.variant);
        let is_foreign = |rows: Vec<SummaryRow>| !rows.iter().any(is_ours);
        if !table.exists() || read_table(&table).is_ok_and(is_foreign) {
            continue;
        }
        if studies.names.is_empty() {
            studies.sections.push(INTRODUCTION.into());
        }
        studies.names.push(name);
        let quick = provenance::was_quick(name, options) == Some(true);
        let title = format!("{name}{}", if quick { " (quick preset)" } else { "" });
        studies.sections.push(format!("### Study: {title}"));
        // A stray file must not cost the user the rest of the report.
        match judge(&options.out) {
            Ok(findings) => {
                let line = |found: &Finding| {
                    [
                        format!("{title}: {}", found.statement),
                        format!("   {}", found.tally()),
                    ]
                };
                studies.summary.extend(findings.iter().flat_map(line));
                studies
                    .sections
                    .extend(findings.iter().map(Finding::markdown));
            }
            Err(problem) => {
                studies
                    .summary
                    .push(format!("{title} is left out: {problem}"));
                studies
                    .sections
                    .push(format!("Left out: {}.", escape(&problem.to_string())));
            }
        }
    }
    studies
}
