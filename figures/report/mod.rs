//! The command `report`: which of the paper's claims, and of our own, the results bear out.
//!
//! It reads the tables in a folder, and trains nothing. `report.csv` holds the verdicts on the
//! paper's [`claims`]. `report.md` adds their rules in words, some [`diagnostics`], the verdicts of
//! the studies, and the effects in any other experiment that it finds.

mod claims;
mod diagnostics;
mod results;

use std::path::PathBuf;

use self::claims::Claim;
use self::results::{Missing, PLANTED, Results, read_if_there, read_runs};
use super::paper::SWEEPS;
use super::planted::{SEEDS, SEEDS_TABLE};
use super::studies::STUDIES;
use crate::files::{OutputKind, TableRow, check_replaceable};
use crate::plot::names::range;
use crate::report::markdown::{Section, table};
use crate::report::{Runs, Whose, experiments};
use crate::runner::{FigureError, Options, Output, provenance, write_outputs};
use crate::sec6_experiments::XAxis;

const ON_STUDIES: &str = "## Studies\n\nThese statements are ours, and not claims of the paper. A case is \
    **supported** if its whole interval lies where the rule says, **not supported** if none of it does, and \
    otherwise **inconclusive**. A case without a verdict is a measurement that no rule applies to.";

table_row! {
    /// A row of `report.csv`.
    struct VerdictRow {
        claim: u8,
        case: String,
        effect: Option<f64>,
        low: Option<f64>,
        high: Option<f64>,
        verdict: String,
    }
}

/// What a report found, for the terminal.
pub(crate) struct Report {
    /// A line for each curve of the user's own, and two for each statement that was judged.
    pub summary: Vec<String>,
    /// The commands that make the results that are missing.
    pub commands: Vec<String>,
    pub written: Vec<PathBuf>,
}

/// Judges the results in the output folder, and writes `report.md` and `report.csv` there.
pub(crate) fn make(options: &Options) -> Result<Report, FigureError> {
    // What is missing from a folder of quick results is best made quickly too.
    let was_quick = |figure: u8| provenance::was_quick(&format!("figure{figure}"), options);
    let quick = (1..=7).filter_map(was_quick).max().unwrap_or(options.quick);
    let (out, mut options) = (&*options.out, options.clone());
    options.quick = quick;

    let (rows, seeds) = (read_runs(out)?, read_if_there(out, SEEDS_TABLE)?);
    let runs = Runs::new(&rows);
    let results = Results { runs, seeds };
    let has_figures = !rows.is_empty() || !results.seeds.is_empty();
    let (studies, own) = other_sections(&options)?;
    if !has_figures && studies.is_empty() && own.is_empty() {
        let (folder, command) = (out.into(), options.command("figure all"));
        return Err(FigureError::NoResults { folder, command });
    }
    // A folder of the user's own experiments is not missing the paper's figures.
    let claims = claims::judge(&results).into_iter().filter(|_| has_figures);
    let claims = Vec::from_iter((1..).zip(claims));
    let judged = Vec::from_iter(claims.iter().map(|claim| section(claim, &options)));

    let mut text = match has_figures {
        true => vec![introduction(&results, quick), overview(&claims)],
        false => vec!["# Your experiments".to_owned()],
    };
    let markdown = |section: &Section| section.markdown.clone();
    text.extend(judged.iter().map(markdown));
    if !rows.is_empty() {
        text.extend(diagnostics::ksd_against_mle(&results));
        text.extend([diagnostics::slopes, diagnostics::warnings].map(|part| part(&results.runs)));
    }
    text.extend(studies.first().map(|_| ON_STUDIES.into()));
    text.extend(studies.iter().chain(&own).map(markdown));

    let text = OutputKind::Report.marked(text.join("\n\n") + "\n");
    let (text, table) = (Output::new("report.md", text), verdicts(&claims));
    let check = |name, kind| check_replaceable(&out.join(name), kind, options.force);
    check(&text.name, OutputKind::Report)?;
    check(&table.name, OutputKind::Table(VerdictRow::HEADER))?;
    let sections = [own, judged, studies].into_iter().flatten();
    let missing = claims.into_iter().flat_map(|(_, claim)| claim.missing);
    Ok(Report {
        summary: sections.flat_map(|section| section.summary).collect(),
        commands: commands(&missing.collect(), &options),
        written: write_outputs(out, vec![text, table])?,
    })
}

/// The sections on the studies in the folder, and those on the user's own experiments.
fn other_sections(options: &Options) -> Result<(Vec<Section>, Vec<Section>), FigureError> {
    let studies = Vec::from_iter(STUDIES.iter().filter(|study| study.is_in(&options.out)));
    let mut own = provenance::names(&options.out, experiments::SUFFIX)?;
    own.retain(|name| SWEEPS.iter().all(|figure| figure.name() != *name));
    own.retain(|name| studies.iter().all(|study| study.name != name));
    let own = own.iter().map(|name| experiments::section(name, options));
    let studies = studies.iter().map(|study| study.section(options));
    Ok((studies.collect(), own.collect()))
}

fn verdicts(claims: &[(u8, Claim)]) -> Output {
    let rows = claims.iter().flat_map(|(number, claim)| {
        claim.finding.cases.iter().map(|case| {
            let [effect, low, high] = case.estimate.cells();
            VerdictRow {
                claim: *number,
                case: case.name.clone(),
                effect,
                low,
                high,
                verdict: case.verdict.word(Whose::Paper).into(),
            }
        })
    });
    Output::table("report.csv", rows)
}

fn introduction(Results { runs, seeds }: &Results, quick: bool) -> String {
    let (cells, mut basis) = (runs.cells(), Vec::new());
    if quick {
        basis.push("**There are results of the quick preset among these.**".to_owned());
    }
    if !cells.is_empty() {
        let [m, n] = [XAxis::Neurons, XAxis::N].map(|axis| runs.extent(axis));
        let (all, each) = (cells.len(), range(cells.iter().map(|c| c.iter().len())));
        basis.push(format!("The sweeps have {all} cells, with m = {m} neurons, n = {n} and {each} repetitions a cell."));
    }
    if !seeds.is_empty() {
        let (all, steps) = (seeds.len(), range(seeds.iter().map(|row| row.steps)));
        let diverged = seeds.iter().filter(|row| row.diverged).count();
        basis.push(format!("The run of Figures 4 and 5 has {steps} steps and {all} seeds, of which {diverged} diverged."));
    }
    format!(
        "# Which of the paper's findings reproduce\n\n{} \
         The paper's size is m = 500, n up to 30000 and 10 repetitions, and 4000 steps for Figures \
         4 and 5. Verdicts at any other size say little about the paper.\n\n\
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

fn overview(claims: &[(u8, Claim)]) -> String {
    let row = |(number, claim): &(u8, Claim)| {
        format!("{number} | {} | {}", claim.finding.statement, tally(claim))
    };
    let header = "Claim | The paper says | Cases";
    format!("## Verdicts{}", table(header, claims.iter().map(row)))
}

/// As in "4 reproduced, results missing".
fn tally(claim: &Claim) -> String {
    match claim.finding.tally(Whose::Paper) {
        cases if claim.missing.is_empty() => cases,
        cases if cases.is_empty() => "results missing".into(),
        cases => cases + ", results missing",
    }
}

fn section((number, claim): &(u8, Claim), options: &Options) -> Section {
    let (finding, tally) = (&claim.finding, format!("   {}", tally(claim)));
    let mut markdown = format!("## Claim {number}\n\n{}", finding.markdown(Whose::Paper));
    if !claim.missing.is_empty() {
        let commands = commands(&claim.missing, options).join("\n    ");
        markdown += &format!("\n\nResults are missing. To make them, run:\n\n    {commands}");
    }
    let summary = vec![format!("{number}. {}", finding.statement), tally];
    Section { markdown, summary }
}

fn commands(missing: &Missing, options: &Options) -> Vec<String> {
    if missing.contains(&PLANTED) && SWEEPS.iter().all(|of| missing.contains(&of.number)) {
        return vec![options.command("figure all")];
    }
    let command = |&figure: &u8| match figure {
        PLANTED => options.command(&format!("figure {PLANTED} --repetitions {SEEDS}")),
        _ => options.command(&format!("figure {figure}")),
    };
    missing.iter().map(command).collect()
}
