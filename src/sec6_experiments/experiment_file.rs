//! Experiment files: TOML, in which each `[[variant]]` overrides the keys above it.

use std::path::Path;

use serde::Deserialize;
use toml::{Table, Value};

use super::{
    Estimator, Experiment, ExperimentError, Selection, Solver, Teacher, Training, Variant, XAxis,
};
use crate::files::{FileError, ModelFile, read_text};
use crate::sec3_setting::KsdEstimator;
use crate::sec5_algorithms::Space;

const VERSION: u64 = 1;
/// The label of an experiment that has no variants.
pub(crate) const ONLY_VARIANT: &str = "default";

/// The keys that belong to the whole experiment.
#[derive(Deserialize)]
struct Head {
    name: String,
    x_axis: Option<XAxis>,
    #[serde(default)]
    variant: Vec<Table>,
}

/// The keys that a variant may override.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    label: Option<String>,
    dimension: Option<usize>,
    sizes: Option<Vec<usize>>,
    estimators: Option<Vec<Estimator>>,
    spaces: Option<Vec<Space>>,
    neurons: Option<usize>,
    repetitions: Option<usize>,
    teacher: Option<TeacherKeys>,
    steps: Option<usize>,
    step_sizes: Option<Vec<f64>>,
    lambdas: Option<Vec<f64>>,
    step_decay: Option<f64>,
    direction_factor: Option<f64>,
    batch_size: Option<usize>,
    chain_samples: Option<usize>,
    bandwidth: Option<f64>,
    ksd_estimator: Option<KsdEstimator>,
    boundary_window: Option<f64>,
    solver: Option<Solver>,
    selection: Option<Selection>,
    patience: Option<usize>,
    halving: Option<bool>,
    validation_samples: Option<usize>,
    test_samples: Option<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TeacherKeys {
    name: Option<String>,
    paper: Option<String>,
    weights: Option<Vec<f64>>,
    directions: Option<Vec<Vec<f64>>>,
    biases: Option<Vec<f64>>,
}

impl Experiment {
    /// Reads an experiment file. The ranges of its settings are checked when it is run.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ExperimentError> {
        let path = path.as_ref();
        let mut table: Table = read_text(path)?
            .parse()
            .map_err(|error| FileError::invalid(path, error))?;
        table
            .iter_mut()
            .for_each(|(key, value)| respell(key, value));
        match table.remove("version").map(Value::try_into::<u64>) {
            None | Some(Ok(VERSION)) => {}
            Some(Ok(found)) if found > VERSION => {
                return Err(FileError::Newer {
                    path: path.into(),
                    found,
                    known: VERSION,
                }
                .into());
            }
            Some(_) => {
                return Err(FileError::invalid(
                    path,
                    format!("`version` must be {VERSION}, or left out"),
                )
                .into());
            }
        }
        Ok(from_table(table).map_err(|problem| FileError::invalid(path, problem))?)
    }
}

/// Makes equal the spellings that people use for one thing: `1e4` and `10000`, `"F1-SD"` and `"f1sd"`.
fn respell(key: &str, value: &mut Value) {
    match (key, &mut *value) {
        (_, Value::Table(table)) => table
            .iter_mut()
            .for_each(|(key, value)| respell(key, value)),
        (_, Value::Array(array)) => array.iter_mut().for_each(|value| respell(key, value)),
        (_, Value::Float(x)) if x.fract() == 0.0 && x.abs() < 1e15 => {
            *value = Value::Integer(*x as i64);
            respell(key, value);
        }
        ("batch_size", Value::String(word)) if word.eq_ignore_ascii_case("full") => {
            *value = Value::Integer(i32::MAX.into())
        }
        ("ksd_estimator", Value::Integer(5)) => *value = "biased".into(),
        ("ksd_estimator", Value::Integer(6)) => *value = "unbiased".into(),
        ("estimators", Value::String(word)) => *word = word.to_lowercase().replace(['-', '_'], ""),
        ("spaces" | "x_axis" | "ksd_estimator" | "solver" | "selection", Value::String(word)) => {
            *word = word.to_lowercase().replace('_', "-");
        }
        _ => {}
    }
}

fn typed<T: serde::de::DeserializeOwned>(table: Table) -> Result<T, String> {
    table.try_into().map_err(|error| {
        error
            .to_string()
            .trim_end()
            .replace("field", "key")
            .replace('\n', ", ")
    })
}

fn from_table(table: Table) -> Result<Experiment, String> {
    let mut base = table.clone();
    base.retain(|key, _| !["name", "x_axis", "variant"].contains(&key));
    // Checked on their own first, since a variant could otherwise hide a mistake in them.
    let base_keys: Keys = typed(base.clone())?;
    let Head {
        name,
        x_axis,
        variant,
    } = typed(table)?;
    let with_overrides = |(index, overrides): (usize, Table)| {
        let build = || {
            let labelled = overrides.contains_key("label");
            let keys: Keys = typed(merged(base.clone(), overrides))?;
            if !labelled {
                return Err("missing key `label`".into());
            }
            keys.into_variant(&name)
        };
        build().map_err(|problem: String| format!("in [[variant]] number {}: {problem}", index + 1))
    };
    let variants = match variant.is_empty() {
        true => vec![base_keys.into_variant(&name)?],
        false => variant
            .into_iter()
            .enumerate()
            .map(with_overrides)
            .collect::<Result<_, _>>()?,
    };
    Ok(Experiment {
        name,
        x_axis: x_axis.unwrap_or(XAxis::N),
        variants,
    })
}

fn merged(mut base: Table, overrides: Table) -> Table {
    for (key, value) in overrides {
        match (base.get_mut(&key), value) {
            // One of the paper's teachers is whole, so nothing is inherited from or by it.
            (Some(Value::Table(inherited)), Value::Table(own))
                if !own.contains_key("paper") && !inherited.contains_key("paper") =>
            {
                inherited.extend(own);
            }
            (_, value) => drop(base.insert(key, value)),
        }
    }
    base
}

fn required<T>(key: &str, value: Option<T>) -> Result<T, String> {
    value.ok_or_else(|| format!("missing key `{key}`"))
}

impl Keys {
    fn into_variant(self, experiment: &str) -> Result<Variant, String> {
        let teacher =
            required("teacher", self.teacher)?.into_teacher(self.dimension, experiment)?;
        let label = self.label.unwrap_or(ONLY_VARIANT.into());
        let paper = Variant::new(
            label,
            teacher,
            required("sizes", self.sizes)?,
            required("estimators", self.estimators)?,
        );
        Ok(Variant {
            spaces: self.spaces.unwrap_or(paper.spaces),
            neurons: self.neurons.unwrap_or(paper.neurons),
            repetitions: self.repetitions.unwrap_or(paper.repetitions),
            training: Training {
                steps: self.steps,
                step_sizes: self.step_sizes,
                lambdas: self.lambdas,
                step_decay: self.step_decay,
                direction_factor: self.direction_factor,
                batch_size: self.batch_size,
                chain_samples: self.chain_samples,
                bandwidth: self.bandwidth,
                ksd_estimator: self.ksd_estimator,
                boundary_window: self.boundary_window,
                solver: self.solver,
                selection: self.selection,
                patience: self.patience,
                halving: self.halving,
                validation_samples: self.validation_samples,
                test_samples: self.test_samples,
            },
            ..paper
        })
    }
}

impl TeacherKeys {
    fn into_teacher(self, dimension: Option<usize>, experiment: &str) -> Result<Teacher, String> {
        if let Some(paper) = &self.paper {
            if self.weights.is_some() || self.directions.is_some() || self.biases.is_some() {
                return Err("`teacher.paper` is a whole teacher: leave out `weights`, `directions` and `biases`, or `paper`".into());
            }
            let teacher = Teacher::paper_in(paper, dimension).map_err(|error| error.to_string())?;
            return Ok(match self.name {
                Some(name) => teacher.renamed(name),
                None => teacher,
            });
        }
        let name = self.name.unwrap_or(experiment.into());
        let (weights, dimension) = (
            required("teacher.weights", self.weights)?,
            required("dimension", dimension)?,
        );
        match (self.directions, self.biases) {
            (None, None) => Ok(Teacher::with_random_directions(name, weights, dimension)),
            (None, Some(_)) => Err("`teacher.biases` needs `teacher.directions`".into()),
            (Some(directions), biases) => {
                let model = serde_json::json!({
                    "version": 1, "dimension": dimension, "weights": weights, "directions": directions, "biases": biases,
                });
                // JSON has no NaN or infinity, which is all that can fail here.
                let model: ModelFile = serde_json::from_value(model)
                    .map_err(|_| "`teacher`: every entry of `weights`, `directions` and `biases` must be finite")?;
                let network = model.to_network();
                Ok(Teacher::from_network(
                    name,
                    network.map_err(|problem| format!("`teacher`: {problem}"))?,
                ))
            }
        }
    }
}
