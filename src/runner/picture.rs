//! A picture: what it computes, which tables it makes of that, and how it draws them.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::outputs::Output;
use super::provenance::Provenance;
use super::store::Store;
use super::sweep::Sweep;
use super::task::{Computation, Task};
use super::{FigureError, Options};
use crate::files::{self, FileError, TableRow};
use crate::sec6_experiments::{RunRow, SummaryRow};

type Tabulate = dyn Fn(&Found) -> Result<Output, FigureError> + Sync;
type Draw = dyn Fn(&Tables) -> Result<Vec<Output>, FigureError> + Sync;

/// A figure, a study or an experiment. It starts with its name and its drawing, and is then given
/// its work and its tables, one at a time.
pub(crate) struct Picture {
    /// The stem of its files.
    pub name: String,
    /// The words that make it after `shallow-ebm`, such as `figure 3`.
    command: String,
    sweep: Sweep,
    computations: Vec<Box<dyn Task>>,
    /// The name and the header of each table, and the way to make it.
    pub(super) tables: Vec<(String, &'static str, Box<Tabulate>)>,
    /// Makes its images, from its tables alone.
    pub(super) draw: Box<Draw>,
    /// The endings of the images that it may write.
    pub endings: &'static [&'static str],
    /// What its drawing needs besides the tables. It is stored with them, for [`Tables::layout`].
    pub layout: Value,
}

/// What a picture's tables are made from, once all its work is done.
pub(crate) struct Found<'a> {
    /// The records, from which a computation reads its outcome.
    pub store: Store<'a>,
    /// The runs of its sweep, if it has one.
    pub runs: Vec<RunRow>,
    /// Their means.
    pub points: Vec<SummaryRow>,
}

impl Found<'_> {
    /// The results of some computations, in their order.
    pub fn outcomes<C: Computation>(&self, all: &[C]) -> Result<Vec<C::Outcome>, FileError> {
        all.iter().map(|one| one.stored(self.store)).collect()
    }
}

impl Picture {
    pub fn new(
        name: &str,
        command: &str,
        draw: impl Fn(&Tables) -> Result<Vec<Output>, FigureError> + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            command: command.into(),
            sweep: Sweep::default(),
            computations: Vec::new(),
            tables: Vec::new(),
            draw: Box::new(draw),
            endings: &["png", "svg"],
            layout: Value::Null,
        }
    }

    /// Adds computations, each of which leaves a record.
    pub fn computing(mut self, tasks: &[impl Task + Clone + 'static]) -> Self {
        let boxed = tasks.iter().map(|task| Box::new(task.clone()) as _);
        self.computations.extend(boxed);
        self
    }

    /// Adds a table, with the way to make its rows.
    pub fn table<Row: TableRow>(
        mut self,
        name: &str,
        rows: impl Fn(&Found) -> Result<Vec<Row>, FigureError> + Sync + 'static,
    ) -> Self {
        let file = name.to_owned();
        let make = move |found: &Found| Ok(Output::table(&file, rows(found)?));
        self.tables.push((name.into(), Row::HEADER, Box::new(make)));
        self
    }

    /// Adds a sweep to train, and its table `NAME_runs.csv`.
    pub fn training(mut self, sweep: Sweep) -> Self {
        self.sweep = sweep;
        let table = format!("{}_runs.csv", self.name);
        self.table(&table, |found| Ok(found.runs.clone()))
    }

    pub(super) fn is_study(&self) -> bool {
        self.command.starts_with("study ")
    }

    pub(super) fn tasks(&self) -> Vec<&dyn Task> {
        let cells = self.sweep.cells().into_iter().map(|cell| cell as &dyn Task);
        let computations = self.computations.iter().map(Box::as_ref);
        computations.chain(cells).collect()
    }

    /// Its tables, from the records of its tasks, which are all there.
    pub(super) fn tabulate(&self, store: Store) -> Result<Vec<Output>, FigureError> {
        // Remedies are changes to the settings, which only a user's own experiment can take.
        let with_remedies = self.command.starts_with("run ");
        let (runs, points) = self.sweep.rows(&self.name, store, with_remedies)?;
        let found = Found {
            store,
            runs,
            points,
        };
        self.tables.iter().map(|table| table.2(&found)).collect()
    }
}

/// The tables of a picture, either just made or as the output folder holds them.
pub(crate) struct Tables<'a> {
    pub(super) options: &'a Options,
    pub(super) picture: &'a Picture,
    pub(super) provenance: Provenance,
    /// Empty if they are to be read from the folder.
    pub(super) made: Vec<Output>,
}

impl<'a> Tables<'a> {
    pub(super) fn stored(picture: &'a Picture, options: &'a Options) -> Self {
        Self {
            options,
            picture,
            provenance: Provenance::stored(&picture.name, &options.out),
            made: Vec::new(),
        }
    }

    pub fn has(&self, table: &str) -> bool {
        let is_stored = self.made.is_empty() && self.options.out.join(table).exists();
        is_stored || self.made.iter().any(|made| made.name == table)
    }

    /// The rows of a table, of which there is at least one.
    pub fn read<Row: TableRow>(&self, table: &str) -> Result<Vec<Row>, FigureError> {
        let (path, command) = (self.options.out.join(table), self.command());
        match self.made.iter().find(|made| made.name == table) {
            Some(made) => (made.rows().filter(|rows| !rows.is_empty()))
                .ok_or_else(|| self.unusable(table, "it has no rows")),
            None if self.has(table) => Ok(files::read_table(&path)?),
            None => Err(FigureError::Missing { path, command }),
        }
    }

    /// The [`Picture::layout`] that they were made with, if it was stored.
    pub fn layout<Layout: DeserializeOwned>(&self) -> Option<Layout> {
        Layout::deserialize(&self.provenance.json["layout"]).ok()
    }

    /// The error for a table that does not hold what it should.
    pub fn unusable(&self, table: &str, problem: impl ToString) -> FigureError {
        FigureError::Unusable {
            path: self.options.out.join(table),
            problem: problem.to_string(),
            command: self.command(),
        }
    }

    /// Whether they come from the quick preset.
    pub fn quick(&self) -> bool {
        (self.provenance.json["quick"].as_bool()).unwrap_or(self.options.quick)
    }

    fn command(&self) -> String {
        self.options.command(&self.picture.command)
    }
}
