//! How every figure, study and experiment is declared: what to compute, its tables, and its drawing.

use serde_json::Value;

use crate::files::TableRow;
use crate::report::slopes::slope_rows;
use crate::runner::sweep::Sweep;
use crate::runner::{FigureError, Output, Picture, Store, Table, Tables, Task};
use crate::sec6_experiments::{RunRow, SummaryRow};

type Tabulate = dyn Fn(&Found) -> Result<Output, FigureError> + Sync;
type Draw = dyn Fn(&Tables) -> Result<Vec<Output>, FigureError> + Sync;

/// A [`Picture`], built up a part at a time.
pub(crate) struct Declaration {
    name: String,
    command: String,
    sweep: Option<Sweep>,
    computations: Vec<Box<dyn Task>>,
    tables: Vec<(Table, Box<Tabulate>)>,
    draw: Box<Draw>,
    pub(super) endings: &'static [&'static str],
    pub(super) layout: Value,
}

/// What tables are made from, once all the work is done.
pub(super) struct Found<'a> {
    /// The records, from which a computation reads its outcome.
    pub store: Store<'a>,
    /// The runs of the sweep, if there is one.
    pub runs: Vec<RunRow>,
    points: Vec<SummaryRow>,
}

impl Declaration {
    /// A picture with nothing to compute yet. `name` is the stem of its files, and `command` the
    /// words that make it, such as `figure 3`.
    pub(super) fn new(
        name: &str,
        command: &str,
        draw: impl Fn(&Tables) -> Result<Vec<Output>, FigureError> + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            command: command.into(),
            sweep: None,
            computations: Vec::new(),
            tables: Vec::new(),
            draw: Box::new(draw),
            endings: &["png", "svg"],
            layout: Value::Null,
        }
    }

    /// Adds computations, each of which leaves a record.
    pub(super) fn computing(mut self, tasks: &[impl Task + Clone + 'static]) -> Self {
        let boxed = tasks.iter().map(|task| Box::new(task.clone()) as _);
        self.computations.extend(boxed);
        self
    }

    /// Adds a table, with the way to make its rows.
    pub(super) fn table<Row: TableRow>(
        mut self,
        name: &str,
        rows: impl Fn(&Found) -> Result<Vec<Row>, FigureError> + Sync + 'static,
    ) -> Self {
        let file = name.to_owned();
        let make = move |found: &Found| Ok(Output::table(&file, rows(found)?));
        self.tables.push((Table::of::<Row>(name), Box::new(make)));
        self
    }

    /// Adds a sweep to train, and its table `NAME_runs.csv`.
    pub(super) fn training(mut self, sweep: Sweep) -> Self {
        self.sweep = Some(sweep);
        let table = format!("{}_runs.csv", self.name);
        self.table(&table, |found| Ok(found.runs.clone()))
    }

    /// As [`training`](Self::training), with the sweep's means in `NAME.csv` and its slopes in
    /// `NAME_slopes.csv`.
    pub(super) fn training_curves(self, sweep: Sweep) -> Self {
        let [points, slopes] = ["", "_slopes"].map(|suffix| format!("{}{suffix}.csv", self.name));
        let axis = sweep.x_axis;
        self.table(&points, |found| Ok(found.points.clone()))
            .training(sweep)
            .table(&slopes, move |found| Ok(slope_rows(&found.runs, axis)))
    }
}

impl Picture for Declaration {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn command(&self) -> String {
        self.command.clone()
    }

    fn tasks(&self) -> Vec<&dyn Task> {
        let cells = self.sweep.iter().flat_map(Sweep::tasks);
        let computations = self.computations.iter().map(Box::as_ref);
        computations.chain(cells).collect()
    }

    fn tables(&self) -> Vec<Table> {
        self.tables.iter().map(|table| table.0.clone()).collect()
    }

    fn endings(&self) -> &[&str] {
        self.endings
    }

    fn layout(&self) -> Value {
        self.layout.clone()
    }

    fn tabulate(&self, store: Store) -> Result<Vec<Output>, FigureError> {
        let (mut runs, mut points) = (Vec::new(), Vec::new());
        if let Some(sweep) = &self.sweep {
            let results = sweep.results(store)?;
            // Remedies are changes to the settings, which only a user's own experiment can take.
            let warnings = results.warnings(self.command.starts_with("run "));
            warnings.into_iter().for_each(|warning| store.warn(warning));
            (runs, points) = (results.run_rows(), results.summary_rows());
        }
        let found = Found {
            store,
            runs,
            points,
        };
        self.tables.iter().map(|table| table.1(&found)).collect()
    }

    fn draw(&self, tables: &Tables) -> Result<Vec<Output>, FigureError> {
        (self.draw)(tables)
    }
}
