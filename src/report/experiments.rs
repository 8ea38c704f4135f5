//! The report's section on a sweep of your own. It gives effects, and no verdicts.

use super::markdown::{NONE, Section, escape, number, table};
use super::runs::Runs;
use super::slopes::{along, slope};
use crate::files::read_table;
use crate::runner::{Options, provenance};
use crate::sec5_algorithms::Space;
use crate::sec6_experiments::{RunRow, XAxis};

/// What follows a sweep's name in that of its table of runs.
pub(crate) const SUFFIX: &str = "_runs.csv";

const ON_KL: &str = "KLs are geometric means over the repetitions. Ratios are paired by repetition, and come with their \
    95% intervals.";
const ON_NLL: &str = "NLLs are means over the repetitions. Differences are paired by repetition. All repetitions draw from \
    one file and share its test rows, so the 95% intervals hold for these rows alone, and vanish as n nears the whole file.";

pub(crate) fn section(name: &str, options: &Options) -> Section {
    Section::on("## Experiment", name, options, |title| {
        let rows: Vec<RunRow> = read_table(&options.out.join(format!("{name}{SUFFIX}")))?;
        let runs = Runs::new(&rows);
        let along = along(axis(name, &rows, options), &runs);
        let curves = runs.curves(along);
        let lines = curves.iter().map(|curve| line(curve, along));
        let tables = |runs: &Runs| match runs.head().nll {
            Some(_) => comparison(runs, along),
            None => rates(runs, along) + "\n\n" + &comparison(runs, along),
        };
        let by_metric = runs.split(|run| run.nll.is_some());
        Ok(Section {
            markdown: Vec::from_iter(by_metric.iter().map(tables)).join("\n\n"),
            summary: [format!("{title}:")].into_iter().chain(lines).collect(),
        })
    })
}

/// The axis of a stored experiment. If its `NAME.json` is lost, the rows show whether `x` is a count.
fn axis(name: &str, rows: &[RunRow], options: &Options) -> XAxis {
    let is_x =
        |&axis: &XAxis| (rows.iter()).all(|row| row.x.is_none_or(|x| x == row.place().x(axis)));
    let shown = || XAxis::COUNTS.into_iter().rev().find(is_x);
    (provenance::x_axis(name, options).or_else(shown)).unwrap_or(XAxis::Parameter("x"))
}

/// The headings of the columns that place a row on each axis.
fn symbols(along: XAxis) -> String {
    Vec::from_iter(along.with_counts().iter().map(|axis| escape(axis.symbol()))).join(" | ")
}

/// A curve on the terminal.
fn line(curve: &Runs, along: XAxis) -> String {
    let (run, slope, [kl, uniform]) = (curve.head(), slope(curve, along), kls(&curve.last(along)));
    let end = |axis: XAxis| format!("{} = {}", axis.symbol(), curve.last(along).extent(axis));
    let fixed = XAxis::COUNTS.into_iter().filter(|&axis| axis != along);
    let (fixed, end) = (Vec::from_iter(fixed.map(end)).join(", "), end(along));
    let result = match run.nll {
        Some(_) => format!("mean NLL {kl} at {end}"),
        None => format!(
            "slope {slope}; geometric mean KL {kl} at {end}, against {uniform} for the uniform law"
        ),
    };
    let names = format!("{}, {}, {fixed}", run.variant, run.teacher);
    format!("   {names}, {} in {}: {result}", run.estimator, run.space)
}

/// The geometric mean of a cell's KL or the mean of its NLL, and the KL of the uniform law.
fn kls(cell: &Runs) -> [String; 2] {
    let mean = cell.score().mean();
    let uniform = cell.sample(|run| run.kl_uniform.unwrap_or(f64::NAN));
    let own = match cell.iter().any(|run| run.nll.is_some()) {
        true => format!("{:.4}", mean.effect),
        false => number(mean.exp().effect),
    };
    [own, number(uniform.mean().effect)]
}

/// The columns of some runs that name them, and those that place them on each axis.
fn columns(runs: &Runs, along: XAxis) -> [String; 2] {
    let run = runs.head();
    let (variant, teacher) = (escape(&run.variant), escape(&run.teacher));
    let names = format!("{variant} | {teacher} | {}", run.estimator);
    let extents = (along.with_counts().into_iter()).map(|axis| runs.extent(axis));
    [names, Vec::from_iter(extents).join(" | ")]
}

/// A row for each curve: its slope, and how far it has come from the uniform law.
fn rates(runs: &Runs, along: XAxis) -> String {
    let row = |curve: &Runs| {
        let ([names, place], [kl, uniform]) = (columns(curve, along), kls(&curve.last(along)));
        let (space, slope) = (curve.head().space, slope(curve, along));
        format!("{names} | {space} | {place} | {slope} | {kl} | {uniform}")
    };
    let (axes, n) = (symbols(along), escape(along.symbol()));
    let header = format!(
        "Variant | Teacher | Estimator | Space | {axes} | Slope | Geometric mean KL at the largest {n} | KL of the uniform law"
    );
    format!(
        "The slope is that of log KL against log {n}, fitted to each repetition, with its 95% interval. A model \
         that has learnt nothing has the KL of the uniform law.{}",
        table(&header, runs.curves(along).iter().map(row))
    )
}

/// A row for each setting, with its spaces side by side. If there are several variants, each
/// is also compared with the first. KLs are compared by their ratios, and NLLs by their differences.
fn comparison(runs: &Runs, along: XAxis) -> String {
    let (first, is_data) = (&runs.head().variant, runs.head().nll.is_some());
    let several = runs.iter().any(|run| run.variant != *first);
    let (metric, by) = if is_data { ("NLL", '−') } else { ("KL", '/') };
    let axes = symbols(along);
    let mut preface = if is_data { ON_NLL } else { ON_KL }.to_owned();
    let mut header = format!(
        "Variant | Teacher | Estimator | {axes} | Repetitions | {metric} of F1 | {metric} of F2 | F2 {by} F1"
    );
    let has_baseline = runs.iter().any(|run| run.space == Space::Pairwise);
    if has_baseline {
        header += &format!(" | {metric} of pairwise | F1 {by} pairwise | F2 {by} pairwise");
    }
    if several {
        header += &format!(" | F1 {by} first's F1 | F2 {by} first's F2");
        preface += &format!(" The first variant is “{}”.", escape(first));
        if !is_data {
            preface += " A ratio to it is unpaired where the two have different data.";
        }
    }
    let against = |cell: &Runs, other: &Runs| match cell.score_against(other) {
        difference if is_data => difference.to_string(),
        log_ratio => log_ratio.exp().to_string(),
    };
    let against_first = |cell: &Runs| match counterpart(cell, first, runs, along) {
        // NLLs on different test rows do not compare.
        Some(other) if is_data && other.head().teacher != cell.head().teacher => NONE.into(),
        Some(other) if cell.is_paired_with(&other) => against(cell, &other),
        Some(other) => format!("{}, unpaired", against(cell, &other)),
        None => NONE.into(),
    };
    let row = |setting: &Runs| {
        let (cells, mut row) = (setting.spaces(), Vec::from(columns(setting, along)));
        let baseline = setting.only(|run| run.space == Space::Pairwise);
        let counts = setting.cells().into_iter().map(|cell| cell.iter().len());
        row.extend(counts.max().map(|most| most.to_string()));
        row.extend(cells.iter().map(|cell| kls(cell)[0].clone()));
        row.push(against(&cells[1], &cells[0]));
        if has_baseline {
            row.push(kls(&baseline)[0].clone());
            row.extend(cells.iter().map(|cell| against(cell, &baseline)));
        }
        row.extend(cells.iter().filter(|_| several).map(against_first));
        let noted = (cells.iter().chain([&baseline])).filter(|cell| !cell.notes().is_empty());
        let notes = noted.map(|cell| format!("{}: {}", cell.head().space, cell.notes()));
        let notes = notes.reduce(|f1, f2| format!("{f1}; {f2}"));
        row.push(notes.unwrap_or(NONE.into()));
        row.join(" | ")
    };
    let settings = runs.split(RunRow::place);
    preface + &table(&(header + " | Warnings"), settings.iter().map(row))
}

/// The one cell of the variant `first` that `cell` can be compared with, if there is exactly one.
///
/// The two must agree on every axis that either variant sweeps along. They need not agree on what
/// each holds fixed, since that may be the very thing in which the variants differ.
fn counterpart<'a>(cell: &Runs, first: &str, all: &Runs<'a>, along: XAxis) -> Option<Runs<'a>> {
    let own = cell.iter().next().filter(|own| own.variant != first)?;
    let alike = all.only(|run| (run.estimator, run.space) == (own.estimator, own.space));
    let curves = [&own.variant, first].map(|variant| alike.only(|run| run.variant == variant));
    let mut theirs = curves[1].clone();
    for axis in along.with_counts() {
        let x = |run: &RunRow| run.place().x(axis);
        if curves.iter().any(|curve| curve.split(x).len() > 1) {
            theirs = theirs.only(|run| x(run) == x(own));
        }
    }
    // A teacher may change its name along a sweep, so the name only settles a tie.
    let named = theirs.only(|run| run.teacher == own.teacher);
    let mut cells = if named.is_empty() { theirs } else { named }.cells();
    cells.pop().filter(|_| cells.is_empty())
}
