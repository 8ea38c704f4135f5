//! Your own sweep: which teachers, sizes and settings to compare, and how that becomes panels of cells.

use std::path::PathBuf;

use super::cell::{Cell, in_variant};
use super::panels::{Panel, Sweep};
use super::teachers::{TeacherNames, check_teachers};
use crate::runner::Options;
use crate::sec3_setting::SettingError;
use crate::sec5_algorithms::Metric;
use crate::sec6_experiments::limits::{self, check_list, check_text};
use crate::sec6_experiments::{Experiment, Protocol, Settings, Variant, XAxis, numerics_of};

pub(super) const MOST_VARIANTS: usize = 200;
const MOST_PANELS: usize = 24;
const MOST_CELLS: usize = 5000;

impl Variant {
    /// Checks every setting but the teacher's sampler, and lists the cells. The quick preset narrows
    /// the network, unless its width is what is being compared.
    pub(crate) fn cells(
        &self,
        options: &Options,
        compares_widths: bool,
    ) -> Result<Vec<Cell>, SettingError> {
        // Tables and legends show no space at the ends of a label, and any within it.
        let (label, spaced) = (self.label.trim(), ['\n', '\r', '\t']);
        check_text("label", &label.replace(spaced, " "))?;
        check_text("teacher.name", &self.teacher.name().replace(spaced, " "))?;
        check_list("sizes", &self.sizes)?;
        self.sizes
            .iter()
            .try_for_each(|&n| SettingError::within("sizes", n, 2..=10_000_000))?;
        let methods = self.named_methods()?;
        check_list(
            "estimators",
            &Vec::from_iter(methods.iter().map(|named| named.0)),
        )?;
        check_list("spaces", &self.spaces)?;
        SettingError::within("repetitions", self.repetitions, 1..=10_000)?;

        let (mut sizes, mut repetitions) = (self.sizes.clone(), self.repetitions);
        sizes.sort_unstable();
        if options.quick {
            sizes = [0, (sizes.len() - 1) / 2, sizes.len() - 1]
                .map(|index| sizes[index])
                .into();
            sizes.dedup();
            repetitions = repetitions.min(3);
        }
        let repetitions = options.repetitions.unwrap_or(repetitions);
        SettingError::within("repetitions", repetitions, 1..=10_000)?;

        let mut cells = Vec::new();
        let preset = (options.quick, options.quick && !compares_widths);
        for named @ &(estimator, ref method) in &methods {
            let target = self.teacher.target(estimator, options.seed);
            let target = target.map_err(|error| in_variant(error, &self.label))?;
            let dimension = target.measure.energy().dimension();
            for (&space, &n) in self
                .spaces
                .iter()
                .flat_map(|space| sizes.iter().map(move |n| (space, n)))
            {
                let (recipe, neurons) = self.recipe(named, n, dimension, preset)?;
                let settings = Settings {
                    numerics: numerics_of(estimator, &**method, &recipe, dimension),
                    seed: options.seed,
                    teacher: target.fingerprint.clone(),
                    dimension,
                    neurons,
                    estimator,
                    space,
                    n,
                    recipe,
                };
                let protocol = Protocol {
                    settings: settings.simplified(&**method),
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

impl Experiment {
    /// Checks every setting, and arranges the cells: a KL panel for each teacher and estimator,
    /// and then one of each Stein estimator's own metric.
    pub(crate) fn sweep(&self, options: &Options) -> Result<Sweep, SettingError> {
        self.check_name()?;
        self.check_teacher_files(options)?;
        if !(1..=MOST_VARIANTS).contains(&self.variants.len()) {
            return Err(SettingError::setting(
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
                return Err(SettingError::setting(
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
            return Err(SettingError::setting("sizes", problem));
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

    fn check_name(&self) -> Result<(), SettingError> {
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
        Err(SettingError::setting(
            "name",
            format!("is {:?}, which is {problem}", self.name),
        ))
    }

    /// Not even `--force` replaces what the experiment is made from.
    fn check_teacher_files(&self, options: &Options) -> Result<(), SettingError> {
        let record = options.out.join(format!("{}.json", self.name));
        let real = record.canonicalize().ok();
        let is_record = |file: &PathBuf| real.is_some() && file.canonicalize().ok() == real;
        if (self
            .variants
            .iter()
            .flat_map(|variant| &variant.teacher.file))
        .any(is_record)
        {
            let problem = format!(
                "is {}, which the results would replace: change `name`, or choose another --out",
                record.display()
            );
            return Err(SettingError::setting("teacher.file", problem));
        }
        Ok(())
    }

    /// A curve has one point at each x.
    fn check_curves(&self, panel: &[Cell]) -> Result<(), SettingError> {
        let mut seen = std::collections::HashSet::new();
        for cell in panel {
            let (label, settings) = (&cell.label, &cell.protocol.settings);
            let (axis, x) = (self.x_axis, self.x_axis.of(settings));
            if !seen.insert((label, settings.space, x)) {
                let problem = format!(
                    "{label:?} has two points at {axis} = {x}: give its variants different labels, or set `x_axis` to what they differ in"
                );
                return Err(SettingError::setting("label", problem));
            }
        }
        Ok(())
    }
}
