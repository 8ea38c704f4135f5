//! Your own sweep: which teachers, sizes and settings to compare, and how that becomes panels of cells.

use super::limits::{self, check_list, check_text, within};
use super::{
    Cell, Estimator, ExperimentError, Metric, PAPER_NEURONS, Panel, Recipe, Scale, Settings, Sweep,
    Teacher, Training, XAxis,
};
use crate::sec3_setting::{Network, RejectionSampler};
use crate::sec5_algorithms::Space;

const MOST_PANELS: usize = 24;
const MOST_CELLS: usize = 5000;

/// A sweep of your own, as an experiment file describes it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Experiment {
    /// The title of its picture, and the stem of its files.
    pub name: String,
    /// What its curves run along.
    pub x_axis: XAxis,
    /// The settings compared. Variants with one label form one curve for each space.
    pub variants: Vec<Variant>,
}

/// One set of cells: every estimator in every space at every size.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Variant {
    /// Its name in tables and legends.
    pub label: String,
    /// Where the data come from.
    pub teacher: Teacher,
    /// The numbers of training samples.
    pub sizes: Vec<usize>,
    /// The training losses.
    pub estimators: Vec<Estimator>,
    /// The regimes.
    pub spaces: Vec<Space>,
    /// m.
    pub neurons: usize,
    /// The repetitions of each cell.
    pub repetitions: usize,
    /// Changes to the paper's recipe.
    pub training: Training,
}

impl Variant {
    /// The paper's recipe on this teacher: both spaces, 500 neurons and 10 repetitions.
    pub fn new(
        label: impl Into<String>,
        teacher: Teacher,
        sizes: Vec<usize>,
        estimators: Vec<Estimator>,
    ) -> Self {
        Self {
            label: label.into(),
            teacher,
            sizes,
            estimators,
            spaces: vec![Space::F1, Space::F2],
            neurons: PAPER_NEURONS,
            repetitions: 10,
            training: Training::default(),
        }
    }

    /// Checks every setting, and lists the cells.
    pub(crate) fn cells(&self, scale: Scale, x_axis: XAxis) -> Result<Vec<Cell>, ExperimentError> {
        check_text("label", &self.label)?;
        check_text("teacher.name", self.teacher.name())?;
        check_list("sizes", &self.sizes)?;
        self.sizes
            .iter()
            .try_for_each(|&n| within("sizes", n, 2..=10_000_000))?;
        check_list("estimators", &self.estimators)?;
        check_list("spaces", &self.spaces)?;
        within("neurons", self.neurons, 1..=100_000)?;
        within("repetitions", self.repetitions, 1..=10_000)?;

        let (mut sizes, mut neurons, mut repetitions) =
            (self.sizes.clone(), self.neurons, self.repetitions);
        sizes.sort_unstable();
        if scale.quick {
            sizes = [0, (sizes.len() - 1) / 2, sizes.len() - 1]
                .map(|index| sizes[index])
                .into();
            sizes.dedup();
            repetitions = repetitions.min(3);
            if x_axis != XAxis::Neurons {
                neurons = neurons.min(100);
            }
        }
        let repetitions = scale.repetitions.unwrap_or(repetitions);
        within("repetitions", repetitions, 1..=10_000)?;

        let mut cells = Vec::new();
        for &estimator in &self.estimators {
            let mut recipe = Recipe::changed(estimator, &self.training);
            limits::check_recipe(&recipe)?;
            if scale.quick {
                recipe.steps = recipe.steps.min(300);
                recipe.batch_size = recipe.batch_size.min(250);
                recipe.test_samples = recipe.test_samples.min(1000);
            }
            let target = self.teacher.target(estimator, scale.seed)?;
            let acceptance = RejectionSampler::new(&*target.energy)?.acceptance();
            let teacher_neurons = target.network.as_ref().map_or(1, Network::width);
            for &space in &self.spaces {
                for &n in &sizes {
                    let settings = Settings::new(
                        scale.seed,
                        &target,
                        neurons,
                        estimator,
                        space,
                        n,
                        recipe.clone(),
                    );
                    limits::check_cell(&settings, acceptance, teacher_neurons)?;
                    cells.push(Cell {
                        label: self.label.clone(),
                        target: target.clone(),
                        settings,
                        repetitions,
                    });
                }
            }
        }
        Ok(cells)
    }
}

impl Experiment {
    /// An experiment whose curves run along n.
    pub fn new(name: impl Into<String>, variants: Vec<Variant>) -> Self {
        Self {
            name: name.into(),
            x_axis: XAxis::N,
            variants,
        }
    }

    /// Checks every setting, and arranges the cells: a KL panel for each teacher and estimator,
    /// and then one of each Stein estimator's own metric.
    pub(crate) fn sweep(&self, scale: Scale) -> Result<Sweep, ExperimentError> {
        self.check_name()?;
        if !(1..=200).contains(&self.variants.len()) {
            return Err(ExperimentError::setting(
                "variant",
                "must be given from 1 to 200 times",
            ));
        }
        // Along another axis, several sizes need a panel each.
        let by_size =
            self.x_axis != XAxis::N && self.variants.iter().any(|variant| variant.sizes.len() > 1);
        let mut cells = Vec::new();
        for variant in &self.variants {
            cells.append(&mut variant.cells(scale, self.x_axis)?);
            if cells.len() > MOST_CELLS {
                return Err(ExperimentError::setting(
                    "sizes",
                    format!("and the variants make over {MOST_CELLS} cells: split the experiment"),
                ));
            }
        }
        let teachers: Vec<&str> = self
            .variants
            .iter()
            .map(|variant| variant.teacher.name())
            .collect();
        let place = |cell: &Cell| {
            let teacher = teachers.iter().position(|name| *name == cell.target.name);
            (
                teacher,
                by_size.then_some(cell.settings.n),
                cell.settings.estimator,
            )
        };
        cells.sort_by_key(place);

        let (mut panels, mut stein_panels) = (Vec::new(), Vec::new());
        for group in cells.chunk_by(|a, b| place(a) == place(b)) {
            self.check_curves(group)?;
            panels.push(Panel {
                metric: Metric::Kl,
                cells: group.to_vec(),
            });
            let metric = group[0].settings.estimator.own_metric();
            if metric != Metric::Kl {
                stein_panels.push(Panel {
                    metric,
                    cells: group.to_vec(),
                });
            }
        }
        panels.append(&mut stein_panels);
        if panels.len() > MOST_PANELS {
            let problem = format!(
                "and the teachers make {} panels, past the limit of {MOST_PANELS}: split the experiment",
                panels.len()
            );
            return Err(ExperimentError::setting("sizes", problem));
        }
        Ok(Sweep {
            name: self.name.clone(),
            x_axis: self.x_axis,
            panels,
        })
    }

    fn check_name(&self) -> Result<(), ExperimentError> {
        check_text("name", &self.name)?;
        let name = self.name.to_lowercase();
        let drive = name.as_bytes().get(1) == Some(&b':');
        let numbered = |rest: &str| {
            rest.starts_with(['1', '2', '3', '4', '5', '6', '7'])
                && (rest.len() == 1 || rest[1..].starts_with('_'))
        };
        let problem = if name.contains(['/', '\\']) || name.starts_with('.') || drive {
            "a path: give a plain name, and choose the folder with --out"
        } else if name == "report"
            || name.ends_with("_runs")
            || name.strip_prefix("figure").is_some_and(numbered)
        {
            "taken by other results in the same folder: choose another"
        } else {
            return Ok(());
        };
        Err(ExperimentError::setting(
            "name",
            format!("is {:?}, which is {problem}", self.name),
        ))
    }

    /// A curve has one point at each x.
    fn check_curves(&self, panel: &[Cell]) -> Result<(), ExperimentError> {
        let mut seen = std::collections::HashSet::new();
        for Cell {
            label, settings, ..
        } in panel
        {
            let (axis, x) = (self.x_axis, self.x_axis.of(settings));
            if !seen.insert((label, settings.space, x)) {
                let problem = format!(
                    "{label:?} has two points at {axis} = {x}: give its variants different labels, or set `x_axis` to what they differ in"
                );
                return Err(ExperimentError::setting("label", problem));
            }
        }
        Ok(())
    }
}
