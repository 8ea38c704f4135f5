//! The one way to make a picture: tasks → records → tables → drawing.
//!
//! A picture's `NAME.json`, tables and images are one *set*. A set is made in memory and replaces
//! the previous one as a whole, so that a folder never mixes the files of two commands.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde_json::Value;

use super::outputs::{Output, write_outputs};
use super::picture::{Picture, Tables};
use super::provenance::account;
use super::store::{Event, Reporter, Store};
use super::work::Work;
use super::{Options, Result};
use crate::files::{self, FileError, OutputKind};
use crate::plot::font_warning;
use crate::sec6_experiments::SummaryRow;

/// What a sweep gave.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// The plotted points, as in `NAME.csv`.
    pub rows: Vec<SummaryRow>,
    /// The runs that the sweep consists of, those of tuning included.
    pub runs: usize,
    /// Those among them that were trained now, rather than found on disk.
    pub trained: usize,
    /// The tables and pictures written.
    pub written: Vec<PathBuf>,
}

/// Refuses any file that is in the way of these pictures and is not ours.
pub(crate) fn check(pictures: &[Picture], options: &Options) -> Result<(), FileError> {
    (pictures.iter()).try_for_each(|picture| Tables::stored(picture, options).check().map(drop))
}

/// Computes what the pictures lack. Then, unless this is a shard, it writes their sets.
pub(crate) fn make(pictures: &[Picture], options: &Options, report: Reporter) -> Result<Summary> {
    let (started, out, mut summary) = (Instant::now(), &*options.out, Summary::default());
    files::prepare_folder(out)?;
    check(pictures, options)?;
    let cells = out.join("records").read_dir().into_iter().flatten();
    (cells.flatten()).for_each(|cell| files::remove_abandoned(&cell.path()));
    let work = Work::survey(pictures, options, report)?;
    let store = Store { out, report };
    (summary.trained, summary.runs) = work.missing_and_total();
    work.complete(store)?;
    for picture in pictures.iter().filter(|_| options.shard.is_none()) {
        let tables = picture.tabulate(store)?;
        let points = tables.iter().filter_map(Output::rows::<SummaryRow>);
        summary.rows.extend(points.flatten());
        let account = account(options, started, summary.trained, summary.runs);
        let _lock = lock(out, report);
        let old = Tables::stored(picture, options);
        let written = old.replace(tables, account, work.trains_for(picture), report)?;
        summary.written.extend(written);
    }
    Ok(summary)
}

/// Draws a picture from the tables in the output folder.
pub(crate) fn redraw(
    picture: &Picture,
    options: &Options,
    report: Reporter,
) -> Result<Vec<PathBuf>> {
    let _lock = lock(&options.out, report);
    let tables = Tables::stored(picture, options);
    let mismatches = tables.provenance.mismatches();
    mismatches.into_iter().map(Event::Warning).for_each(report);
    let images = tables.draw(report)?;
    tables.check_images()?;
    Ok(write_outputs(&options.out, images)?)
}

/// Keeps other commands from writing a set to the folder, until the result is dropped.
fn lock(out: &Path, report: Reporter) -> Option<File> {
    let waiting = format!("waiting for another command to unlock {}", out.display());
    files::lock_folder(out, || report(Event::Warning(waiting)))
}

impl Tables<'_> {
    /// Refuses any file in the set's place that is not ours, and returns the paths of its images.
    fn check(&self) -> Result<Vec<PathBuf>, FileError> {
        let (old, Options { out, force, .. }) = (&self.provenance, self.options);
        let intact = old.tables(true);
        for (name, header, _) in &self.picture.tables {
            let (path, kind) = match old.is_of_another_release() {
                true => (out.join(name), OutputKind::OlderTable(header)),
                false => (out.join(name), OutputKind::Table(header)),
            };
            files::check_replaceable(&path, kind, *force || intact.contains(&path))?;
        }
        files::check_replaceable(&old.path, OutputKind::Provenance, *force || old.exists())?;
        // An experiment may have a study's name, and tables with the same columns.
        let kind = match (old.json["study"] == true, self.picture.is_study()) {
            _ if *force || !old.exists() => return self.check_images(),
            (true, false) => "an experiment's record, but that of the study of this name",
            (false, true) => "the study's record, but that of an experiment of its name",
            _ => return self.check_images(),
        };
        let path = old.path.clone();
        Err(FileError::Foreign { path, kind })
    }

    /// An image is ours if it has the marker, or if its set is from a release that wrote none.
    fn check_images(&self) -> Result<Vec<PathBuf>, FileError> {
        let old = &self.provenance;
        let check = |ending| {
            let path = old.path.with_extension(ending);
            // A link may lead to any file, for which the set cannot vouch.
            let is_vouched_for = old.exists() && old.json["marked"] != true && !path.is_symlink();
            let force = self.options.force || is_vouched_for;
            files::check_replaceable(&path, OutputKind::picture(&path), force).map(|()| path)
        };
        self.picture.endings.iter().map(check).collect()
    }

    fn draw(&self, report: Reporter) -> Result<Vec<Output>> {
        let images = (self.picture.draw)(self)?;
        let svgs = images.iter().filter(|image| image.name.ends_with(".svg"));
        let warnings = svgs.filter_map(|svg| font_warning(&String::from_utf8_lossy(&svg.bytes)));
        warnings.map(Event::Warning).for_each(report);
        Ok(images)
    }

    /// Replaces the stored set by these tables and their images. If the drawing fails, the tables
    /// are written all the same, and no older image stays beside them.
    fn replace(
        mut self,
        tables: Vec<Output>,
        account: Value,
        has_trained: bool,
        report: Reporter,
    ) -> Result<Vec<PathBuf>> {
        let (images, name, mut stale) = (self.check()?, &self.picture.name, Vec::new());
        let (own, is_study) = (&mut self.provenance, self.picture.is_study());
        let is_same =
            |new: &Output| new.name == format!("{name}.csv") && own.gave(&new.name, &new.bytes);
        let is_rerun = own.json["seed"] == account["seed"] && own.json["quick"] == account["quick"];
        // A command that only repeats a result keeps the account of the one that trained it.
        if has_trained || !is_rerun || !tables.iter().any(is_same) {
            stale.extend(own.tables(true));
            own.json = account;
        }
        own.record(&tables);
        (own.json["study"], own.json["marked"]) = (is_study.into(), true.into());
        own.json["layout"] = self.picture.layout.clone();
        let json = format!("{}\n", own.json);
        let mut set = vec![Output::new(format!("{name}.json"), json)];

        self.made = tables;
        let drawn = self.draw(report).inspect_err(|_| stale.extend(images));
        set.extend(self.made);
        let drawn = drawn.map(|images| set.extend(images));
        let written = write_outputs(&self.options.out, set)?;
        for path in stale.iter().filter(|path| !written.contains(path)) {
            let _gone_already = std::fs::remove_file(path);
        }
        drawn.map(|()| written)
    }
}
