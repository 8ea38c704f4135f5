//! A picture: what it computes, which tables it makes of that, and how it draws them.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::outputs::{Output, Table};
use super::provenance::Provenance;
use super::store::Store;
use super::task::Task;
use super::{FigureError, Options};
use crate::files::{self, TableRow};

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

/// The tables of a picture, either just made or as the output folder holds them.
pub(crate) struct Tables<'a> {
    pub(super) options: &'a Options,
    pub(super) picture: &'a dyn Picture,
    pub(super) provenance: Provenance,
    /// Empty if they are to be read from the folder.
    pub(super) made: Vec<Output>,
}

impl<'a> Tables<'a> {
    pub(super) fn stored(picture: &'a dyn Picture, options: &'a Options) -> Self {
        Self {
            options,
            picture,
            provenance: Provenance::stored(&picture.name(), &options.out),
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
        self.options.command(&self.picture.command())
    }
}
