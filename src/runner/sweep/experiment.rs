//! From an experiment to a sweep: check its settings, list its cells, and arrange them in panels.

use std::path::PathBuf;

use super::cell::{Cell, in_variant};
use super::experiment_file::MOST_VARIANTS;
use super::panels::{Panel, Sweep};
use super::teachers::{check_teacher, tell_apart};
use crate::plot::names::groups;
use crate::runner::Options;
use crate::sec3_setting::{Checked, SettingError};
use crate::sec5_algorithms::{Metric, Width};
use crate::sec6_experiments::limits::{check_base, check_cell, check_list, check_text};
use crate::sec6_experiments::{Experiment, Protocol, Settings, Variant, XAxis, numerics_of};

const MOST_PANELS: usize = 24;
const MOST_CELLS: usize = 5000;

fn refuse<T>(key: &'static str, problem: String) -> Checked<T> {
    Err(SettingError::setting(key, problem))
}

impl Variant {
    /// The same variant at another position on an axis.
    pub(super) fn at(mut self, axis: XAxis, x: f64) -> Self {
        match axis {
            XAxis::N => self.sizes = vec![x as usize],
            XAxis::Dimension => self.teacher.dimension = Some(x as usize),
            XAxis::Neurons if x.is_infinite() => self.neurons = Self::INFINITE,
            XAxis::Neurons => self.neurons = x as usize,
            XAxis::Scale => self.teacher.scale = x,
            XAxis::Parameter(name) => self.teacher = self.teacher.with_parameter(name, x),
        }
        self
    }

    /// The position of one of its cells on an axis.
    fn position(&self, axis: XAxis, cell: &Settings) -> Checked<f64> {
        Ok(match (axis, cell.neurons) {
            (XAxis::N, _) => cell.n as f64,
            (XAxis::Dimension, _) => cell.dimension as f64,
            (XAxis::Neurons, Width::Finite(neurons)) => neurons as f64,
            (XAxis::Neurons, Width::Infinite) => f64::INFINITY,
            (XAxis::Scale, _) => self.teacher.scale,
            (XAxis::Parameter(name), _) => *self.teacher.parameters.get(name).ok_or_else(|| {
                let known =
                    r#""n", "dimension", "neurons", "scale" or one of `teacher.parameters`"#;
                SettingError::setting("x_axis", format!("is {name:?}, but must be {known}"))
            })?,
        })
    }

    /// Checks every setting but the teacher's sampler, and lists the cells. The quick preset narrows
    /// the network, unless its width is what is being compared.
    pub(crate) fn cells(&self, options: &Options, compares_widths: bool) -> Checked<Vec<Cell>> {
        // Tables and legends show no space at the ends of a label, and any within it.
        let (label, spaced) = (self.label.trim(), ['\n', '\r', '\t']);
        check_text("label", &label.replace(spaced, " "))?;
        check_text("teacher.name", &self.teacher.name.replace(spaced, " "))?;
        check_list("sizes", &self.sizes)?;
        (self.sizes.iter()).try_for_each(|&n| SettingError::within("sizes", n, 2..=10_000_000))?;
        let methods = self.named_methods()?;
        check_list("estimators", &Vec::from_iter(methods.iter().map(|m| m.0)))?;
        check_list("spaces", &self.spaces)?;
        SettingError::within("repetitions", self.repetitions, 1..=10_000)?;

        let (mut sizes, mut repetitions) = (self.sizes.clone(), self.repetitions);
        sizes.sort_unstable();
        if options.quick {
            let last = sizes.len() - 1;
            sizes = vec![sizes[0], sizes[last / 2], sizes[last]];
            sizes.dedup();
            repetitions = repetitions.min(3);
        }
        let repetitions = options.repetitions.unwrap_or(repetitions);
        SettingError::within("repetitions", repetitions, 1..=10_000)?;

        let (mut cells, preset) = (vec![], (options.quick, options.quick && !compares_widths));
        for named @ &(estimator, ref method) in &methods {
            check_base(&self.training, &self.spaces, estimator)?;
            let target = self.target(estimator, options.seed);
            let target = target.map_err(in_variant(label))?;
            let dimension = target.dimension();
            let at_every_size = |&space| sizes.iter().map(move |&n| (space, n));
            for (space, n) in self.spaces.iter().flat_map(at_every_size) {
                let (recipe, neurons) = self.recipe(named, (space, n), dimension, preset)?;
                let settings = Settings {
                    numerics: numerics_of(estimator, &**method, &recipe, dimension),
                    seed: options.seed,
                    teacher: target.fingerprint.clone(),
                    held_out: target.data().map(|data| data.held_out.clone()),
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
                check_cell(&protocol)?;
                cells.push(Cell {
                    label: label.into(),
                    teacher: self.teacher.name.clone(),
                    family: target.family(),
                    position: (XAxis::N, n as f64),
                    protocol,
                    repetitions,
                });
            }
        }
        Ok(cells)
    }
}

impl Sweep {
    /// Adds a panel along n, of variants whose teachers need no checks.
    pub fn add(&mut self, metric: Metric, variants: &[Variant], options: &Options) -> Checked {
        let mut cells = Vec::new();
        for variant in variants {
            cells.extend(variant.cells(options, false)?);
        }
        self.0.push(Panel { metric, cells });
        Ok(())
    }
}

impl Experiment {
    /// Checks every setting, and arranges the cells: a panel of the KL or the NLL for each teacher and estimator,
    /// and then one of each Stein estimator's own metric.
    pub(crate) fn sweep(&self, options: &Options) -> Checked<Sweep> {
        self.check_name(options)?;
        // Along another axis, several sizes need a panel each.
        let has_sizes = self.variants.iter().any(|one| one.sizes.len() > 1);
        let by_size = self.x_axis != XAxis::N && has_sizes;
        let panel_of = |cell: &Cell| {
            let teacher = (self.variants.iter()).position(|one| one.teacher.name == cell.teacher);
            let Settings { n, estimator, .. } = cell.protocol.settings;
            (cell.metric(), teacher, by_size.then_some(n), estimator)
        };
        let cells = self.cells(options)?.into_iter();
        let mut cells = Vec::from_iter(cells.map(|cell| (panel_of(&cell), cell)));
        tell_apart(cells.iter_mut().map(|(_, cell)| cell));
        cells.sort_by_key(|(panel, _)| *panel);

        let (mut panels, mut own_panels) = (Vec::new(), Vec::new());
        for group in cells.chunk_by(|a, b| a.0 == b.0) {
            let cells = Vec::from_iter(group.iter().map(|(_, cell)| cell.clone()));
            check_curves(&cells)?;
            let first = &cells[0].protocol;
            if first.method.discrepancy().is_some() {
                let (metric, cells) = (first.settings.estimator.own_metric(), cells.clone());
                own_panels.push(Panel { metric, cells });
            }
            let metric = cells[0].metric();
            panels.push(Panel { metric, cells });
        }
        panels.append(&mut own_panels);
        let count = panels.len();
        if count > MOST_PANELS {
            let problem =
                format!("and the teachers make {count} panels, past the limit of {MOST_PANELS}");
            return refuse("sizes", problem + ": split the experiment");
        }
        // Last, since it alone takes time.
        for (_, cell) in cells.iter().filter(|_| !options.plot_only) {
            check_teacher(&cell.protocol).map_err(in_variant(&cell.label))?;
        }
        Ok(Sweep(panels))
    }

    /// The cells of all variants, each at its position on the axis.
    fn cells(&self, options: &Options) -> Checked<Vec<Cell>> {
        SettingError::within("variants", self.variants.len(), 1..=MOST_VARIANTS)?;
        let (axis, mut cells) = (self.x_axis, Vec::new());
        let widths = groups(&self.variants, |variant| variant.neurons).len();
        for variant in &self.variants {
            // What stays the same along a teacher's axis is the teacher at any one position.
            let reference = variant.clone().at(axis, 1.0);
            for mut cell in variant.cells(options, axis == XAxis::Neurons || widths > 1)? {
                let x = variant.position(axis, &cell.protocol.settings);
                cell.position = (axis, x.map_err(in_variant(&cell.label))?);
                if axis.is_of_teacher() {
                    let target = reference.target(cell.protocol.settings.estimator, options.seed);
                    cell.family = target.map_or(String::new(), |at| at.family());
                }
                cells.push(cell);
            }
            if cells.len() > MOST_CELLS {
                let problem = format!("and the variants make over {MOST_CELLS} cells");
                return refuse("sizes", problem + ": split the experiment");
            }
        }
        let is_unmoved = |cell: &Cell| cell.family == cell.protocol.target.family();
        let moved = cells.iter().any(|cell| cell.position.1 != 1.0);
        if axis.is_of_teacher() && moved && cells.iter().all(is_unmoved) {
            let problem = format!("is \"{axis}\", which changes no teacher");
            return refuse("x_axis", problem + ": use it in a `teacher.formula`");
        }
        Ok(cells)
    }

    /// The name is the stem of the outputs, so it must not lead to any other file.
    fn check_name(&self, options: &Options) -> Checked {
        check_text("name", &self.name)?;
        (self.title.iter()).try_for_each(|title| check_text("title", title))?;
        // Not even `--force` replaces what the experiment is made from.
        let endings = [".json", ".csv", "_runs.csv", "_slopes.csv", ".png", ".svg"];
        for output in endings.map(|ending| options.out.join(format!("{}{ending}", self.name))) {
            let real = output.canonicalize().ok();
            let is_output = |file: &PathBuf| real.is_some() && file.canonicalize().ok() == real;
            let mut teachers = self.variants.iter().map(|one| &one.teacher);
            if let Some(teacher) = teachers.find(|teacher| teacher.files.iter().any(is_output)) {
                let key = if teacher.is_data() {
                    "data"
                } else {
                    "teacher.file"
                };
                let remedy = "change `name`, or choose another --out";
                let problem = format!("is {}, which the results would replace", output.display());
                return refuse(key, format!("{problem}: {remedy}"));
            }
        }
        let name = self.name.to_lowercase();
        let has_drive = name.get(1..2) == Some(":");
        let is_figure = (1..=7).any(|n| format!("{name}_").starts_with(&format!("figure{n}_")));
        let problem = if name.contains(['/', '\\']) || name.starts_with('.') || has_drive {
            "a path: give a plain name, and choose the folder with --out"
        } else if name == "report" || name.ends_with("_runs") || is_figure {
            "taken by other results in the same folder: choose another"
        } else {
            return Ok(());
        };
        refuse("name", format!("is {:?}, which is {problem}", self.name))
    }
}

/// A curve has one point at each position.
fn check_curves(panel: &[Cell]) -> Checked {
    let points = groups(panel, |cell| {
        (&cell.label, cell.protocol.settings.space, cell.position)
    });
    let Some(cell) = points.iter().find_map(|same| same.get(1)) else {
        return Ok(());
    };
    let (label, (axis, x)) = (&cell.label, cell.position);
    let remedy = "give its variants different labels, or set `x_axis` to what they differ in";
    let problem = format!("{label:?} has two points at {axis} = {x}: {remedy}");
    refuse("label", problem)
}
