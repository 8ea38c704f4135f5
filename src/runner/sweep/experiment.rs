//! Your own sweep: which teachers, sizes and settings to compare, and how that becomes panels of cells.

use std::path::PathBuf;
use std::sync::Arc;

use super::cell::Cell;
use super::limits::{self, check_list, check_text};
use super::panels::{Panel, Sweep};
use super::teachers::{TeacherNames, check_teachers};
use crate::compute::Stream;
use crate::runner::Options;
use crate::sec3_setting::{KsdEstimator, Points};
use crate::sec5_algorithms::{Estimator, Method, Metric, Recipe, Solver, Space, Training};
use crate::sec6_experiments::{
    ExperimentError, NUMERICS, PAPER_NEURONS, Protocol, Settings, Teacher, XAxis, fingerprint,
    within,
};

type Named = (Estimator, Arc<dyn Method>);

pub(super) const MOST_VARIANTS: usize = 200;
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
    pub(super) teacher_files: Vec<PathBuf>,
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
    /// m, or [`INFINITE`](Self::INFINITE).
    pub neurons: usize,
    /// The repetitions of each cell.
    pub repetitions: usize,
    /// Changes to the paper's recipe.
    pub training: Training,
    pub(super) methods: Vec<Arc<dyn Method>>,
}

impl Variant {
    /// As `neurons`, under the converged solver: F2 at infinite width, and F1 with as many neurons
    /// as it needs.
    pub const INFINITE: usize = 0;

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
            methods: Vec::new(),
        }
    }

    /// Also trains by a method of your own, beside the [`estimators`](Self::estimators).
    ///
    /// Its records are reused while its name, its recipe and its gradient on a fixed small problem
    /// stay the same.
    #[must_use]
    pub fn with_method(mut self, method: impl Method + 'static) -> Self {
        self.methods.push(Arc::new(method));
        self
    }

    /// Every method, under the name that files know it by.
    fn named_methods(&self) -> Result<Vec<Named>, ExperimentError> {
        let refusal = |problem| ExperimentError::setting("estimators", problem);
        let built_in = self.estimators.iter().map(|&name| match name.method() {
            Some(method) => Ok((name, method)),
            None => {
                let known =
                    Vec::from_iter(Estimator::built_in().map(|name| name.to_string())).join(", ");
                Err(refusal(format!(
                    "holds \"{name}\", but must be among {known}"
                )))
            }
        });
        let own = self
            .methods
            .iter()
            .map(|method| match method.name().parse() {
                Ok(name @ Estimator::Outside(_)) => Ok((name, method.clone())),
                Ok(name) => Err(refusal(format!(
                    "has a method of its own called {name}, as is a built-in one: rename it"
                ))),
                Err(problem) => Err(refusal(format!("has a method of its own, but {problem}"))),
            });
        built_in.chain(own).collect()
    }

    /// The method's defaults, with this variant's changes and those of the quick preset.
    fn recipe(&self, method: &dyn Method, quick: bool) -> Result<Recipe, ExperimentError> {
        let mut recipe = method.defaults();
        if self.training.solver == Some(Solver::Newton) {
            // As many points as the 3 × 3 grid has.
            recipe.lambdas = vec![1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 3e-6, 1e-6, 3e-7, 1e-7];
            recipe.ksd_estimator = KsdEstimator::Biased;
        }
        let converged = self.training.solver == Some(Solver::Converged);
        if converged {
            (recipe.lambdas, recipe.ksd_estimator) = (Vec::new(), KsdEstimator::Biased);
        }
        self.training.apply_to(&mut recipe);
        // A path goes as near to 0 as validation asks.
        recipe.lambdas.retain(|&lambda| !converged || lambda != 0.0);
        limits::check_recipe(&recipe)?;
        if quick {
            recipe.steps = recipe.steps.min(300);
            recipe.batch_size = recipe.batch_size.min(250);
            recipe.test_samples = recipe.test_samples.min(1000);
        }
        Ok(recipe)
    }

    /// The error that matters falls like 1/n, so the sample that picks a model grows with n, until
    /// it or the models that it picks from would take much memory.
    fn final_samples(&self, n: usize, dimension: usize, neurons: usize, quick: bool) -> usize {
        let is_automatic =
            self.training.validation_samples.is_none() && neurons * dimension <= 1_000_000;
        let automatic =
            is_automatic.then(|| (3 * n + 4000).min(200_000).min(3_000_000 / dimension));
        let wanted = self.training.final_samples.or(automatic).unwrap_or(0);
        if quick { wanted.min(4000) } else { wanted }
    }

    /// Checks every setting but the teacher's sampler, and lists the cells. The quick preset narrows
    /// the network, unless its width is what is being compared.
    pub(crate) fn cells(
        &self,
        options: &Options,
        compares_widths: bool,
    ) -> Result<Vec<Cell>, ExperimentError> {
        // Tables and legends show no space at the ends of a label, and any within it.
        let (label, spaced) = (self.label.trim(), ['\n', '\r', '\t']);
        check_text("label", &label.replace(spaced, " "))?;
        check_text("teacher.name", &self.teacher.name().replace(spaced, " "))?;
        check_list("sizes", &self.sizes)?;
        self.sizes
            .iter()
            .try_for_each(|&n| within("sizes", n, 2..=10_000_000))?;
        let methods = self.named_methods()?;
        check_list(
            "estimators",
            &Vec::from_iter(methods.iter().map(|named| named.0)),
        )?;
        check_list("spaces", &self.spaces)?;
        within("neurons", self.neurons.max(1), 1..=100_000)?;
        within("repetitions", self.repetitions, 1..=10_000)?;

        let (mut sizes, mut neurons, mut repetitions) =
            (self.sizes.clone(), self.neurons, self.repetitions);
        sizes.sort_unstable();
        if options.quick {
            sizes = [0, (sizes.len() - 1) / 2, sizes.len() - 1]
                .map(|index| sizes[index])
                .into();
            sizes.dedup();
            repetitions = repetitions.min(3);
            if !compares_widths {
                neurons = neurons.min(100);
            }
        }
        let repetitions = options.repetitions.unwrap_or(repetitions);
        within("repetitions", repetitions, 1..=10_000)?;

        let mut cells = Vec::new();
        for (estimator, method) in methods {
            let recipe = self.recipe(&*method, options.quick)?;
            let target = self.teacher.target(estimator, options.seed);
            let target = target.map_err(|error| error.in_variant(&self.label))?;
            let dimension = target.measure.energy().dimension();
            let numerics = match estimator {
                Estimator::Outside(_) => {
                    format!("{NUMERICS}-{}", behaviour(&*method, &recipe, dimension))
                }
                _ => NUMERICS.into(),
            };
            for (&space, &n) in self
                .spaces
                .iter()
                .flat_map(|space| sizes.iter().map(move |n| (space, n)))
            {
                let settings = Settings {
                    numerics: numerics.clone(),
                    seed: options.seed,
                    teacher: target.fingerprint.clone(),
                    dimension,
                    neurons,
                    estimator,
                    space,
                    n,
                    recipe: Recipe {
                        final_samples: self.final_samples(n, dimension, neurons, options.quick),
                        ..recipe.clone()
                    },
                };
                let protocol = Protocol {
                    settings: settings.simplified(&*method),
                    target: target.clone(),
                    method: method.clone(),
                };
                limits::check_cell(&protocol)?;
                cells.push(Cell {
                    label: label.into(),
                    teacher: self.teacher.name().into(),
                    protocol,
                    repetitions,
                });
            }
        }
        Ok(cells)
    }
}

/// A fingerprint of what an outside method computes, so that editing it retrains its runs. The
/// values are rounded, for machines that differ in the last bits to share records.
fn behaviour(method: &dyn Method, recipe: &Recipe, dimension: usize) -> String {
    let mut stream = Stream::new(0);
    let data = Points::uniform(16, dimension, &mut stream);
    let network = Space::F1.initial_network(4, dimension, &mut stream);
    let gradient = method
        .loss(&data, recipe, stream.clone())
        .gradient(&network, Space::F1);
    let metric = method
        .discrepancy()
        .map(|of| of(&data, &network, recipe, stream));
    let values = gradient.weights.into_iter().chain(metric);
    fingerprint(&Vec::from_iter(values.map(|value| format!("{value:.3e}"))))
}

impl Experiment {
    /// An experiment whose curves run along n.
    pub fn new(name: impl Into<String>, variants: Vec<Variant>) -> Self {
        Self {
            name: name.into(),
            x_axis: XAxis::N,
            variants,
            teacher_files: Vec::new(),
        }
    }

    /// Checks every setting, and arranges the cells: a KL panel for each teacher and estimator,
    /// and then one of each Stein estimator's own metric.
    pub(crate) fn sweep(&self, options: &Options) -> Result<Sweep, ExperimentError> {
        self.check_name()?;
        self.check_teacher_files(options)?;
        if !(1..=MOST_VARIANTS).contains(&self.variants.len()) {
            return Err(ExperimentError::setting(
                "variant",
                format!("must be given from 1 to {MOST_VARIANTS} times"),
            ));
        }
        // Along another axis, several sizes need a panel each.
        let by_size =
            self.x_axis != XAxis::N && self.variants.iter().any(|variant| variant.sizes.len() > 1);
        let compares_widths = self.x_axis == XAxis::Neurons
            || self
                .variants
                .iter()
                .any(|variant| variant.neurons != self.variants[0].neurons);
        let mut cells = Vec::new();
        for variant in &self.variants {
            cells.append(&mut variant.cells(options, compares_widths)?);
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
            let teacher = teachers.iter().position(|name| *name == cell.teacher);
            (
                teacher,
                by_size.then_some(cell.protocol.settings.n),
                cell.protocol.settings.estimator,
            )
        };
        let names = TeacherNames::new(&cells);
        cells.sort_by_key(place);

        let (mut panels, mut stein_panels) = (Vec::new(), Vec::new());
        for group in cells.chunk_by(|a, b| place(a) == place(b)) {
            self.check_curves(group)?;
            let group = Vec::from_iter(group.iter().map(|cell| Cell {
                teacher: names.of(cell),
                ..cell.clone()
            }));
            panels.push(Panel {
                metric: Metric::Kl,
                cells: group.to_vec(),
            });
            let Protocol {
                settings, method, ..
            } = &group[0].protocol;
            if method.discrepancy().is_some() {
                stein_panels.push(Panel {
                    metric: settings.estimator.own_metric(),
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
        // Last, since it alone takes time.
        if !options.plot_only {
            check_teachers(&cells)?;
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

    /// Not even `--force` replaces what the experiment is made from.
    fn check_teacher_files(&self, options: &Options) -> Result<(), ExperimentError> {
        let record = options.out.join(format!("{}.json", self.name));
        let real = record.canonicalize().ok();
        let is_record = |file: &PathBuf| real.is_some() && file.canonicalize().ok() == real;
        if self.teacher_files.iter().any(is_record) {
            let problem = format!(
                "is {}, which the results would replace: change `name`, or choose another --out",
                record.display()
            );
            return Err(ExperimentError::setting("teacher.file", problem));
        }
        Ok(())
    }

    /// A curve has one point at each x.
    fn check_curves(&self, panel: &[Cell]) -> Result<(), ExperimentError> {
        let mut seen = std::collections::HashSet::new();
        for cell in panel {
            let (label, settings) = (&cell.label, &cell.protocol.settings);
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
