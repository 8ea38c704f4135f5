//! Experiment files: TOML, in which each `[[variant]]` overrides the keys above it.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Deserializer, de::Error};
use toml::{Table, Value};

use super::experiment::MOST_VARIANTS;
use super::keys;
use super::teacher_table;
use crate::files::{FileError, read_text};
use crate::sec5_algorithms::{Estimator, Space, Training};
use crate::sec6_experiments::limits::check_list;
use crate::sec6_experiments::{Experiment, ONLY_VARIANT, Teacher, Variant, XAxis};

const VERSION: u64 = 1;
/// The keys of the whole file.
const HEAD: [&str; 4] = ["version", "name", "x_axis", "variant"];
/// The keys that a variant may override, beside those of [`Training`].
const KEYS: [&str; 8] = [
    "label",
    "dimension",
    "sizes",
    "estimators",
    "spaces",
    "neurons",
    "repetitions",
    "teacher",
];

impl Experiment {
    /// Reads an experiment file. The ranges of its settings are checked when it is run.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let invalid = |problem: String| FileError::invalid(path, problem);
        let text = read_text(path)?;
        let table = text.parse().map_err(|error| invalid(syntax(&text, &error)));
        let table = table?;
        // The version comes first, since a later format may change everything else.
        match keys::parse(&table, &["version"], "").map(|head: Head| head.version) {
            Ok(None | Some(VERSION)) => {}
            Ok(Some(found @ VERSION..)) => {
                return Err(FileError::Newer {
                    path: path.into(),
                    found,
                    known: VERSION,
                });
            }
            _ => return Err(invalid(format!("`version` must be {VERSION}, or left out"))),
        }
        from_table(table, path.parent().unwrap_or(path)).map_err(invalid)
    }
}

/// A fault of syntax in one line, with the line of the file that has it.
fn syntax(text: &str, error: &toml::de::Error) -> String {
    let start = error.span().map_or(0, |span| span.start);
    let index = text.bytes().take(start).filter(|&b| b == b'\n').count();
    let line = text.lines().nth(index).unwrap_or_default().trim();
    format!("line {}, `{line:.60}`: {}", index + 1, error.message())
}

/// What the variants of a file share.
struct Base<'a> {
    name: String,
    x_axis: XAxis,
    folder: &'a Path,
    keys: Table,
    teacher: Option<Table>,
    /// That teacher in each dimension asked for. It may be large, so it is built once.
    built: BTreeMap<Option<usize>, Teacher>,
}

#[derive(Deserialize)]
struct Head {
    version: Option<u64>,
    name: Option<String>,
    x_axis: Option<XAxis>,
    variant: Option<Vec<Table>>,
}

fn from_table(mut keys: Table, folder: &Path) -> Result<Experiment, String> {
    let head: Head = keys::parse(&keys, &HEAD, "")?;
    keys.retain(|key, _| !HEAD.contains(&key));
    // Checked on their own first, since a variant could otherwise hide a mistake in them.
    let (mut shared, _) = Given::of(&keys)?;
    let teacher = shared.teacher.take();
    keys.remove("teacher");
    teacher.as_ref().map(teacher_table::check).transpose()?;
    let name = head.name.ok_or("missing key `name`")?;
    let x_axis = head.x_axis.unwrap_or(shared.natural_axis());
    let overrides = head.variant.unwrap_or_default();
    let mut base = Base {
        name,
        x_axis,
        folder,
        keys,
        teacher,
        built: BTreeMap::new(),
    };

    let mut variants = Vec::new();
    if overrides.is_empty() {
        base.add(Table::new(), &mut variants)?;
    }
    for (number, own) in (1..).zip(overrides) {
        let labelled = own
            .contains_key("label")
            .then_some(())
            .ok_or("missing key `label`".to_owned());
        let added = base.add(own, &mut variants).and(labelled);
        added.map_err(|problem| format!("in [[variant]] number {number}: {problem}"))?;
    }
    Ok(Experiment {
        name: base.name,
        x_axis,
        variants,
    })
}

impl Base<'_> {
    /// Adds a variant for each dimension and width that `own` and the keys above it list.
    fn add(&mut self, own: Table, variants: &mut Vec<Variant>) -> Result<(), String> {
        let (mut given, training) = Given::of(&self.keys.clone().into_iter().chain(own).collect())?;
        let merged = |own| teacher_table::merged(self.teacher.as_ref(), own);
        let own_teacher = given.teacher.take().map(merged);
        let table = own_teacher
            .as_ref()
            .or(self.teacher.as_ref())
            .ok_or("missing key `teacher`")?;
        if variants.len() + given.dimensions.len() * given.widths.len() > MOST_VARIANTS {
            return Err(format!(
                "there are over {MOST_VARIANTS} variants, counting one for each `dimension` and `neurons` listed: split the experiment"
            ));
        }
        for &dimension in &given.dimensions {
            let known = self.built.get(&dimension).filter(|_| own_teacher.is_none());
            let teacher = match known {
                Some(teacher) => teacher.clone(),
                None => teacher_table::read(table, dimension, &self.name, self.folder)?,
            };
            if own_teacher.is_none() {
                self.built.insert(dimension, teacher.clone());
            }
            for &neurons in &given.widths {
                let sizes = given.sizes.clone().ok_or("missing key `sizes`")?;
                let estimators = given.estimators.clone().ok_or("missing key `estimators`")?;
                let label = given.label(self.x_axis, dimension, neurons);
                let usual = Variant::new(label, teacher.clone(), sizes, estimators);
                variants.push(Variant {
                    spaces: given.spaces.clone().unwrap_or(usual.spaces),
                    neurons: neurons.unwrap_or(usual.neurons),
                    repetitions: given.repetitions.unwrap_or(usual.repetitions),
                    training: training.clone(),
                    ..usual
                });
            }
        }
        Ok(())
    }
}

/// The keys of one variant, but for those of its training.
#[derive(Deserialize)]
struct Given {
    label: Option<String>,
    #[serde(
        rename = "dimension",
        default = "left_out",
        deserialize_with = "dimensions"
    )]
    dimensions: Listed,
    #[serde(rename = "neurons", default = "left_out", deserialize_with = "widths")]
    widths: Listed,
    sizes: Option<Vec<usize>>,
    #[serde(default, deserialize_with = "built_in")]
    estimators: Option<Vec<Estimator>>,
    spaces: Option<Vec<Space>>,
    repetitions: Option<usize>,
    teacher: Option<Table>,
}

impl Given {
    fn of(table: &Table) -> Result<(Self, Training), String> {
        let known = [&KEYS, Training::KEYS].concat();
        keys::allow_only(table, &known, "")?;
        // A list past its limit is refused here, before each variant takes a copy.
        for key in known {
            let list = table.get(key).and_then(Value::as_array);
            let list = list.filter(|list| key != "lambdas" || !list.is_empty());
            list.map_or(Ok(()), |list| check_list(key, list))
                .map_err(|error| error.to_string())?;
        }
        let given: Self = keys::parse(table, &KEYS, "")?;
        Ok((given, keys::parse(table, Training::KEYS, "")?))
    }

    /// With a single size, curves run along whatever is listed.
    fn natural_axis(&self) -> XAxis {
        match (
            self.sizes.as_deref(),
            &self.dimensions[..],
            &self.widths[..],
        ) {
            (Some([_]), [_, _, ..], _) => XAxis::Dimension,
            (Some([_]), _, [_, _, ..]) => XAxis::Neurons,
            _ => XAxis::N,
        }
    }

    /// What is listed, and is not the axis, makes a curve for each of its values.
    fn label(&self, x_axis: XAxis, dimension: Option<usize>, neurons: Option<usize>) -> String {
        let dimension =
            dimension.filter(|_| self.dimensions.len() > 1 && x_axis != XAxis::Dimension);
        let neurons = neurons.filter(|_| self.widths.len() > 1 && x_axis != XAxis::Neurons);
        let neurons = neurons.map(|m| {
            if m == Variant::INFINITE {
                "m = ∞".into()
            } else {
                format!("m = {m}")
            }
        });
        let parts = [
            self.label.clone(),
            dimension.map(|d| format!("D = {d}")),
            neurons,
        ];
        let parts = parts
            .into_iter()
            .flatten()
            .reduce(|label, part| format!("{label}, {part}"));
        parts.unwrap_or(ONLY_VARIANT.into())
    }
}

fn built_in<'de, D: Deserializer<'de>>(source: D) -> Result<Option<Vec<Estimator>>, D::Error> {
    let named = |name: String| {
        let known = Estimator::built_in().find(|known| known.to_string() == name);
        known.ok_or_else(|| {
            let names = Vec::from_iter(Estimator::built_in().map(|name| format!("\"{name}\"")));
            Error::custom(format!("a list from {}", names.join(", ")))
        })
    };
    let names = Vec::deserialize(source)?.into_iter();
    names.map(named).collect::<Result<_, _>>().map(Some)
}

/// A key that holds one count or a list of them, and one `None` if it is left out.
type Listed = Vec<Option<usize>>;

fn left_out() -> Listed {
    vec![None]
}

fn dimensions<'de, D: Deserializer<'de>>(source: D) -> Result<Listed, D::Error> {
    let list = listed(&Value::deserialize(source)?, count);
    list.ok_or(Error::custom("a whole number, or a list of them"))
}

fn widths<'de, D: Deserializer<'de>>(source: D) -> Result<Listed, D::Error> {
    let width = |value: &Value| match value {
        Value::String(word) if word.eq_ignore_ascii_case("infinite") => Some(Variant::INFINITE),
        _ => count(value).filter(|&neurons| neurons > 0),
    };
    let needed = "a whole number from 1, \"infinite\", or a list of those";
    listed(&Value::deserialize(source)?, width).ok_or(Error::custom(needed))
}

fn count(value: &Value) -> Option<usize> {
    value.as_integer()?.try_into().ok()
}

fn listed(value: &Value, entry: impl Fn(&Value) -> Option<usize>) -> Option<Listed> {
    let values = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    values.iter().map(|value| entry(value).map(Some)).collect()
}
