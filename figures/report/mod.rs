//! The report: which of the paper's experimental claims the results bear out.
//!
//! It reads the tables of repetitions and trains nothing. [`claims`] turns each claim into effects
//! with 95% intervals, and [`rules`] turns those into verdicts. `report.csv` holds the verdicts;
//! `report.md` adds the rules in words, [`diagnostics`], the verdicts of the [`studies`], and any other
//! [`experiments`] it finds.

mod claims;
mod diagnostics;
pub(crate) mod planted;
mod results;
mod studies;

use std::path::PathBuf;

use self::claims::Claim;
use self::planted::SEEDS;
use self::results::{Missing, PLANTED, Results, SWEEPS};
use crate::files::{OutputKind, TableRow, check_replaceable};
use crate::plot::names;
use crate::report::experiments;
use crate::report::markdown::{NONE, interval, number, table, with_interval};
use crate::report::rules::Verdict;
use crate::runner::{FigureError, Options, Output, provenance, write_outputs};

/// A row of `report.csv`.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct VerdictRow {
    claim: u8,
    case: String,
    effect: Option<f64>,
    low: Option<f64>,
    high: Option<f64>,
    verdict: String,
}

impl TableRow for VerdictRow {
    const HEADER: &str = "claim,case,effect,low,high,verdict";
}

/// What a report found, for the terminal.
pub(crate) struct Report {
    /// A line for each curve of the user's own, and for each claim.
    pub summary: Vec<String>,
    /// The commands that make the results that are missing.
    pub commands: Vec<String>,
    pub written: Vec<PathBuf>,
}

/// Judges the results in the output folder, and writes `report.md` and `report.csv` there.
pub(crate) fn make(options: &Options) -> Result<Report, FigureError> {
    let out = &*options.out;
    // What is missing from a folder of quick results is best made quickly too.
    let was_quick = |figure: u8| provenance::was_quick(&format!("figure{figure}"), options);
    let quick = (1..=7).filter_map(was_quick).max().unwrap_or(options.quick);
    let options = &Options {
        quick,
        ..options.clone()
    };
    let results = Results::read(out)?;
    let studies = studies::judge(options);
    let experiments = if out.exists() {
        let figures = SWEEPS.iter().map(|figure| format!("figure{figure}"));
        let known = figures.chain(studies.names.iter().map(|&name| name.into()));
        experiments::sections(options, &Vec::from_iter(known))?
    } else {
        Vec::new()
    };
    let has_others = !experiments.is_empty() || !studies.names.is_empty();
    if results.cells.is_empty() && results.seeds.is_empty() && !has_others {
        let command = options.command("figure all");
        return Err(FigureError::NoResults {
            folder: out.into(),
            command,
        });
    }
    // A folder of the user's own experiments is not missing the paper's figures.
    let has_figures = !results.cells.is_empty() || !results.seeds.is_empty();
    let claims = if has_figures {
        claims::judge(&results).into()
    } else {
        Vec::new()
    };

    let mut sections = match has_figures {
        true => vec![introduction(&results, quick), overview(&claims)],
        false => vec!["# Your experiments".to_owned()],
    };
    sections.extend(
        (1..)
            .zip(&claims)
            .map(|(number, claim)| section(number, claim, options)),
    );
    if !results.cells.is_empty() {
        sections.extend(diagnostics::ksd_against_mle(&results));
        sections.push(diagnostics::slopes(&results));
        sections.push(diagnostics::warnings(&results));
    }
    let (own, own_lines): (Vec<_>, Vec<_>) = experiments.into_iter().unzip();
    sections.extend(studies.sections);
    sections.extend(own);
    let text = OutputKind::Report.marked(sections.join("\n\n") + "\n");
    let (text, table) = (Output::new("report.md", text), verdicts(&claims));
    let check = |name, kind| check_replaceable(&out.join(name), kind, options.force);
    check(&text.name, OutputKind::Report)?;
    check(&table.name, OutputKind::Table(VerdictRow::HEADER))?;
    let written = write_outputs(options, vec![text, table])?;

    let line = |(number, claim): (u8, &Claim)| {
        [
            format!("{number}. {}", claim.statement),
            format!("   {}", tally(claim)),
        ]
    };
    let missing = claims
        .iter()
        .flat_map(|claim| claim.missing.iter().copied())
        .collect();
    Ok(Report {
        summary: own_lines
            .concat()
            .into_iter()
            .chain((1..).zip(&claims).flat_map(line))
            .chain(studies.summary)
            .collect(),
        commands: commands(&missing, options),
        written,
    })
}

fn verdicts(claims: &[Claim]) -> Output {
    let finite = |value: Option<f64>| value.filter(|value| value.is_finite());
    let cases = (1..).zip(claims).flat_map(|(number, claim): (u8, _)| {
        claim.cases.iter().map(move |case| {
            let (low, high) = case.estimate.interval.unzip();
            VerdictRow {
                claim: number,
                case: case.name.clone(),
                effect: finite(Some(case.estimate.effect)),
                low: finite(low),
                high: finite(high),
                verdict: case.verdict.to_string(),
            }
        })
    });
    Output::table("report.csv", cases)
}

fn introduction(results: &Results, quick: bool) -> String {
    let mut basis = Vec::new();
    if quick {
        basis.push("**There are results of the quick preset among these.**".to_owned());
    }
    if !results.cells.is_empty() {
        basis.push(format!(
            "The sweeps have {} cells, with m = {} neurons, n = {} and {} repetitions a cell.",
            results.cells.len(),
            names::range(results.cells.iter().map(|cell| cell.head().neurons)),
            names::range(results.cells.iter().map(|cell| cell.head().n)),
            names::range(results.cells.iter().map(|cell| cell.runs.len())),
        ));
    }
    if !results.seeds.is_empty() {
        basis.push(format!(
            "The run of Figures 4 and 5 has {} steps and {} seeds, of which {} diverged.",
            names::range(results.seeds.iter().map(|row| row.steps)),
            results.seeds.len(),
            results.seeds.iter().filter(|row| row.diverged).count(),
        ));
    }
    basis.push(
        "The paper's size is m = 500, n up to 30000 and 10 repetitions, and 4000 steps for Figures \
         4 and 5. Verdicts at any other size say little about the paper."
            .to_owned(),
    );
    format!(
        "# Which of the paper's findings reproduce\n\n{}\n\n\
         A **gap** is log(KL of F2 / KL of F1), in natural logarithms, so it is positive when F1 is \
         better. An effect is a mean over repetitions, paired by repetition, with Student's 95% \
         interval; intervals are not adjusted for their number. All repetitions of a cell share \
         one grid point, chosen on one draw, and the intervals leave out the luck of that choice. Diverged runs count like any other. \
         Teachers are named by their number of neurons and their weight.\n\n\
         Each claim has a rule, fixed in the code, that says where its effect must lie. \
         Where a rule was changed after its result was known, it says so.\n\n\
         - **reproduced**: the whole interval lies there.\n\
         - **not reproduced**: none of it does.\n\
         - **inconclusive**: part of it does, or there is no interval, as with one repetition.\n\
         - **not comparable**: our method differs from the paper's in the very thing claimed.",
        basis.join(" ")
    )
}

fn overview(claims: &[Claim]) -> String {
    let row = |(number, claim): (u8, &Claim)| {
        vec![number.to_string(), claim.statement.to_owned(), tally(claim)]
    };
    format!(
        "## Verdicts\n\n{}",
        table(
            &["Claim", "The paper says", "Cases"],
            (1..).zip(claims).map(row)
        )
    )
}

/// As in "4 reproduced, 1 inconclusive".
fn tally(claim: &Claim) -> String {
    let counts = Verdict::ALL.into_iter().filter_map(|verdict| {
        let count = claim
            .cases
            .iter()
            .filter(|case| case.verdict == verdict)
            .count();
        (count > 0).then(|| format!("{count} {verdict}"))
    });
    let missing = (!claim.missing.is_empty()).then(|| "results missing".to_owned());
    counts.chain(missing).collect::<Vec<_>>().join(", ")
}

fn section(claim_number: u8, claim: &Claim, options: &Options) -> String {
    let mut parts = vec![
        format!("## Claim {claim_number}"),
        claim.statement.to_owned(),
        format!("**Rule.** {}", claim.rule),
    ];
    if !claim.cases.is_empty() {
        let rows = claim.cases.iter().map(|case| {
            let ratio = if case.is_log_ratio {
                with_interval(case.estimate.exp())
            } else {
                NONE.to_owned()
            };
            let (effect, verdict) = (number(case.estimate.effect), case.verdict.to_string());
            vec![
                case.name.clone(),
                effect,
                interval(case.estimate),
                ratio,
                verdict,
            ]
        });
        parts.push(table(
            &["Case", "Effect", "95% interval", "As a ratio", "Verdict"],
            rows,
        ));
    }
    if !claim.missing.is_empty() {
        let commands = commands(&claim.missing, options).join("\n    ");
        parts.push(format!(
            "Results are missing. To make them, run:\n\n    {commands}"
        ));
    }
    parts.join("\n\n")
}

fn commands(missing: &Missing, options: &Options) -> Vec<String> {
    if missing.contains(&PLANTED) && SWEEPS.iter().all(|figure| missing.contains(figure)) {
        return vec![options.command("figure all")];
    }
    let command = |&figure: &u8| match figure {
        PLANTED => options.command(&format!("figure {PLANTED} --repetitions {SEEDS}")),
        _ => options.command(&format!("figure {figure}")),
    };
    missing.iter().map(command).collect()
}
