//! A picture, and the one way to make it: tasks → records → tables → drawing.
//!
//! `NAME.json`, the tables and the images are one set. They are made in memory, and replace the
//! previous set together.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::outputs::{Output, Table, write_outputs};
use super::provenance::Provenance;
use super::store::{Event, Reporter, Store};
use super::task::Task;
use super::work::Work;
use super::{FigureError, Options};
use crate::files::{self, FileError, OutputKind, TableRow};
use crate::plot::font_warning;
use crate::sec6_experiments::SummaryRow;

/// A figure, a study or an experiment: what to compute, and how to show it.
pub(crate) trait Picture: Sync {
    /// The stem of its files.
    fn name(&self) -> String;

    /// The words that make it after `shallow-ebm`, such as `figure 3`.
    fn command(&self) -> String {
        format!("study {}", self.name())
    }

    fn is_study(&self) -> bool {
        self.command().starts_with("study ")
    }

    fn tasks(&self) -> Vec<&dyn Task>;

    /// The tables that it may write, `NAME.csv` first.
    fn tables(&self) -> Vec<Table>;

    /// The endings of the images that it may write.
    fn endings(&self) -> &[&str] {
        &["png", "svg"]
    }

    /// What its drawing needs besides the tables. It is stored with them, for [`Tables::layout`].
    fn layout(&self) -> Value {
        Value::Null
    }

    /// Its tables, from the records of its tasks, which are all there.
    fn tabulate(&self, store: Store) -> Result<Vec<Output>, FigureError>;

    /// Its images, from its tables alone.
    fn draw(&self, tables: &Tables) -> Result<Vec<Output>, FigureError>;
}

/// The tables of a picture, just made or as the output folder holds them.
pub(crate) struct Tables<'a> {
    options: &'a Options,
    picture: &'a dyn Picture,
    provenance: Provenance,
    made: Option<&'a [Output]>,
}

impl<'a> Tables<'a> {
    fn of(picture: &'a dyn Picture, options: &'a Options) -> Self {
        Self {
            options,
            picture,
            provenance: Provenance::stored(&picture.name(), &options.out),
            made: None,
        }
    }

    pub fn has(&self, table: &str) -> bool {
        match self.made {
            Some(made) => made.iter().any(|output| output.name == table),
            None => self.options.out.join(table).exists(),
        }
    }

    /// The rows of a table, of which there is at least one.
    pub fn read<Row: TableRow>(&self, table: &str) -> Result<Vec<Row>, FigureError> {
        let (path, command) = self.path_and_command(table);
        let mut made = self.made.into_iter().flatten();
        match made.find(|output| output.name == table) {
            Some(made) => (made.rows().filter(|rows| !rows.is_empty()))
                .ok_or_else(|| self.unusable(table, "it has no rows")),
            None if self.has(table) => Ok(files::read_table(&path)?),
            None => Err(FigureError::Missing { path, command }),
        }
    }

    /// The [`Picture::layout`] that they were made with, if it was stored.
    pub fn layout<Layout: DeserializeOwned>(&self) -> Option<Layout> {
        Layout::deserialize(self.provenance.layout()).ok()
    }

    /// The error for a table that does not hold what it should.
    pub fn unusable(&self, table: &str, problem: impl ToString) -> FigureError {
        let ((path, command), problem) = (self.path_and_command(table), problem.to_string());
        FigureError::Unusable {
            path,
            problem,
            command,
        }
    }

    /// Whether they come from the quick preset.
    pub fn quick(&self) -> bool {
        self.provenance.quick().unwrap_or(self.options.quick)
    }

    fn path_and_command(&self, table: &str) -> (PathBuf, String) {
        (
            self.options.out.join(table),
            self.options.command(&self.picture.command()),
        )
    }
}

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

/// What the output folder lacks of these pictures' tasks, or of the shard's share of them.
pub(crate) fn survey<'a>(
    pictures: &[&'a dyn Picture],
    options: &Options,
    report: Reporter,
) -> Result<Work<'a>, FileError> {
    let tasks = pictures.iter().flat_map(|picture| picture.tasks());
    Work::survey(
        tasks.collect(),
        Store {
            out: &options.out,
            report,
        },
        options.shard,
    )
}

/// Refuses any file in the way of these pictures that is not ours.
pub(crate) fn check(pictures: &[&dyn Picture], options: &Options) -> Result<(), FileError> {
    pictures
        .iter()
        .try_for_each(|picture| check_one(*picture, options))
}

fn check_one(picture: &dyn Picture, options: &Options) -> Result<(), FileError> {
    let (out, force) = (&options.out, options.force);
    let old = Provenance::stored(&picture.name(), out);
    for Table { name, header } in picture.tables() {
        let kind = match old.predates_markers() {
            true => OutputKind::OlderTable(header),
            false => OutputKind::Table(header),
        };
        let is_intact = old.is_intact(&name, out) == Some(true);
        files::check_replaceable(&out.join(name), kind, force || is_intact)?;
    }
    let path = out.join(format!("{}.json", picture.name()));
    files::check_replaceable(&path, OutputKind::Provenance, force || old.exists())?;
    // An experiment may have a study's name, and tables with the same columns.
    if old.exists() && old.is_of_study() != picture.is_study() && !force {
        let kind = match old.is_of_study() {
            true => "an experiment's record, but that of the study of this name",
            false => "the study's record, but that of an experiment of its name",
        };
        return Err(FileError::Foreign { path, kind });
    }
    check_images(picture, &old, options).map(drop)
}

/// An image is ours by its marker, or as one of a set that predates markers. Returns their paths.
fn check_images(
    picture: &dyn Picture,
    old: &Provenance,
    options: &Options,
) -> Result<Vec<PathBuf>, FileError> {
    let one = |ending| {
        let path = options.out.join(format!("{}.{ending}", picture.name()));
        // A link may lead to any file, for which the set cannot vouch.
        let force = options.force || (old.predates_markers() && !path.is_symlink());
        files::check_replaceable(&path, OutputKind::picture(&path), force).map(|()| path)
    };
    picture.endings().iter().map(one).collect()
}

/// Keeps other commands from writing a set to the folder, until the result is dropped.
fn lock(out: &Path, report: Reporter) -> Option<File> {
    let waiting = format!("waiting for another command to unlock {}", out.display());
    files::lock_folder(out, || report(Event::Warning(waiting)))
}

/// Computes the pictures' tasks, a shared one once. Unless this is a shard, it then writes their files.
pub(crate) fn make(
    pictures: &[&dyn Picture],
    options: &Options,
    report: Reporter,
) -> Result<Summary, FigureError> {
    let (started, out) = (Instant::now(), &*options.out);
    let store = Store { out, report };
    files::prepare_folder(out)?;
    check(pictures, options)?;
    let cells = std::fs::read_dir(out.join("records")).into_iter().flatten();
    cells
        .flatten()
        .for_each(|cell| files::remove_abandoned(&cell.path()));

    let work = survey(pictures, options, report)?;
    let (trained, runs) = work.missing_and_total();
    let unfinished = work.tasks().filter(|(_, missing)| *missing > 0);
    let unfinished = Vec::from_iter(unfinished.map(|(task, _)| task.key()));
    work.complete(store)?;
    let (mut rows, mut written) = (Vec::new(), Vec::new());
    for &picture in pictures.iter().filter(|_| options.shard.is_none()) {
        let was_done = picture
            .tasks()
            .iter()
            .all(|task| !unfinished.contains(&task.key()));
        let (tables, provenance) = (
            picture.tabulate(store)?,
            Provenance::new(options, picture.is_study(), started, trained, runs),
        );
        rows.extend(
            tables
                .iter()
                .filter_map(Output::rows::<SummaryRow>)
                .flatten(),
        );
        written.extend(write_set(
            picture, tables, provenance, was_done, options, report,
        )?);
    }
    Ok(Summary {
        rows,
        runs,
        trained,
        written,
    })
}

/// Draws from `tables`, and replaces the picture's files. If the drawing fails, the tables are
/// written all the same, and no older image stays beside them.
fn write_set(
    picture: &dyn Picture,
    tables: Vec<Output>,
    provenance: Provenance,
    was_done: bool,
    options: &Options,
    report: Reporter,
) -> Result<Vec<PathBuf>, FigureError> {
    let (name, out) = (picture.name(), &*options.out);
    let made = Tables {
        options,
        picture,
        provenance: provenance.with(&tables, picture.layout()),
        made: Some(&tables),
    };
    let (images, mut provenance) = (draw(&made, report), made.provenance);

    let _lock = lock(out, report);
    check_one(picture, options)?;
    let old = Provenance::stored(&name, out);
    let is_made = |name: &str| tables.iter().any(|table| table.name == name);
    let mut stale = match images {
        Ok(_) => Vec::new(),
        Err(_) => check_images(picture, &old, options)?,
    };
    if was_done
        && old.is_of_study() == picture.is_study()
        && tables
            .iter()
            .any(|table| table.name == format!("{name}.csv") && old.gave(table, options))
    {
        // The record of the run that did the training says more than this one's would.
        provenance = old.with(&tables, picture.layout());
    } else {
        let unmade = old
            .tables(out)
            .into_iter()
            .filter(|(name, is_intact)| *is_intact && !is_made(name));
        stale.extend(unmade.map(|(name, _)| out.join(name)));
    }
    let mut set = vec![provenance.output(&name)];
    set.extend(tables);
    let drawn = images.map(|images| set.extend(images));
    let written = write_outputs(options, set)?;
    for path in stale {
        let _gone_already = std::fs::remove_file(path);
    }
    drawn.map(|()| written)
}

fn draw(tables: &Tables, report: Reporter) -> Result<Vec<Output>, FigureError> {
    let images = tables.picture.draw(tables)?;
    let svgs = images.iter().filter(|image| image.name.ends_with(".svg"));
    let warnings = svgs.filter_map(|svg| font_warning(&String::from_utf8_lossy(&svg.bytes)));
    warnings.map(Event::Warning).for_each(report);
    Ok(images)
}

/// Draws a picture from the tables in the output folder.
pub(crate) fn redraw(
    picture: &dyn Picture,
    options: &Options,
    report: Reporter,
) -> Result<Vec<PathBuf>, FigureError> {
    let (name, out) = (picture.name(), &*options.out);
    loop {
        let tables = Tables::of(picture, options);
        let images = draw(&tables, report);
        let _lock = lock(out, report);
        // Otherwise another run has replaced the tables meanwhile.
        if Provenance::stored(&name, out) == tables.provenance {
            let mismatches = tables.provenance.mismatches(&name, out);
            mismatches.into_iter().map(Event::Warning).for_each(report);
            let images = images?;
            check_images(picture, &tables.provenance, options)?;
            return Ok(write_outputs(options, images)?);
        }
    }
}
