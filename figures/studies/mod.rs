//! Studies: pictures that the paper does not have, which put its theory to the experiment.
//!
//! Each study is a folder. Its `mod.rs` says what to compute and draws it, and its `verdict.rs`
//! holds the statements that `report` tests on its tables. The mathematics is in the paper's
//! folders, and `docs/studies.md` gives the results.

mod common;
mod neurons;
mod radius;
mod rate;
mod separation;
mod solved;
mod stein_dimension;
mod trade_off;

use std::path::Path;

use crate::files::{FileError, read_table};
use crate::plot::names::distinct;
use crate::plot::{Panel, Panels};
use crate::report::markdown::Section;
use crate::report::{Finding, Whose};
use crate::runner::{FigureError, Options, Output, Picture, Tables};
use crate::sec3_setting::SettingError;
use crate::sec6_experiments::SummaryRow;

/// The name that stands for every study.
pub(crate) const ALL: &str = "all";

pub(crate) const STUDIES: &[Study] = &[
    solved::STUDY,
    separation::STUDY,
    radius::STUDY,
    rate::STUDY,
    trade_off::STUDY,
    stein_dimension::STUDY,
    neurons::STUDY,
];

/// The panels of a study, and its footnote.
type Drawn = Result<(Vec<Panel>, String), FigureError>;

/// All that a study must say about itself.
pub(crate) struct Study {
    /// The word after `study`, and the stem of its files.
    pub name: &'static str,
    /// Its line in `--help`.
    pub subject: &'static str,
    /// The title of its picture.
    title: &'static str,
    /// Adds its work and its tables, of which one is `NAME.csv`, to an empty picture.
    declare: fn(Picture, &Options) -> Result<Picture, SettingError>,
    draw: fn(&Tables) -> Drawn,
    /// Tests its statements on the tables in a folder.
    judge: fn(&Path) -> Result<Vec<Finding>, FileError>,
}

/// The study of this name, or all of them.
pub(crate) fn named(name: &str, options: &Options) -> Result<Vec<Picture>, SettingError> {
    let is = |word: &str| word.eq_ignore_ascii_case(name);
    // A folder from an earlier release lacks the later studies, and redraws those that it has.
    let redraws = options.plot_only && STUDIES.iter().any(|study| study.is_in(&options.out));
    let among_all = |study: &Study| is(ALL) && (!redraws || study.is_in(&options.out));
    let wanted = (STUDIES.iter()).filter(|study| among_all(study) || is(study.name));
    let declare = |study: &'static Study| {
        let command = format!("study {}", study.name);
        let empty = Picture::new(study.name, &command, |tables| study.images(tables));
        (study.declare)(empty, options)
    };
    wanted.map(declare).collect()
}

impl Study {
    /// Its PNG and SVG, with three lettered panels to a row.
    fn images(&self, tables: &Tables) -> Result<Vec<Output>, FigureError> {
        let (mut panels, footnote) = (self.draw)(tables)?;
        for (letter, panel) in ('a'..).zip(&mut panels) {
            panel.heading = format!("({letter}) {}", panel.heading);
        }
        // The panels share a legend if one of them has every label.
        let labels =
            |panel: &Panel| distinct(panel.series.iter().map(|series| series.label.clone()));
        let all = distinct(panels.iter().flat_map(labels)).len();
        let note = "Quick preset: fewer and smaller cases than the full run";
        let page = Panels {
            title: self.title.into(),
            note: tables.quick().then_some(note),
            footnote,
            columns: 3,
            legend_per_panel: panels.iter().all(|panel| labels(panel).len() < all),
            panels,
        };
        Output::picture(self.name, page.svg())
    }

    /// Whether a folder holds its results. An experiment of the user's own may have the same name,
    /// and is known by a table of means in which no variant is a study's.
    pub(super) fn is_in(&self, out: &Path) -> bool {
        let table = out.join(format!("{}.csv", self.name));
        let is_ours =
            |row: &SummaryRow| [solved::SOLVED, rate::WITH_BIASES].contains(&&*row.variant);
        table.exists() && !read_table(&table).is_ok_and(|rows| !rows.iter().any(is_ours))
    }

    /// Its part of the report.
    pub(super) fn section(&self, options: &Options) -> Section {
        Section::on("### Study", self.name, options, |title| {
            let (mut parts, mut summary) = (Vec::new(), Vec::new());
            for finding in (self.judge)(&options.out)? {
                parts.push(finding.markdown(Whose::Ours));
                summary.push(format!("{title}: {}", finding.statement));
                summary.push(format!("   {}", finding.tally(Whose::Ours)));
            }
            let markdown = parts.join("\n\n");
            Ok(Section { markdown, summary })
        })
    }
}
