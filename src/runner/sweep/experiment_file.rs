//! Experiment files: TOML, in which each `[[variant]]` overrides the keys above it.
//!
//! A key such as `dimension` or `teacher.scale` may hold a list, and then makes a variant for each
//! entry. If that key is the axis, they form one curve. If not, each is a curve of its own.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use toml::{Table, Value};

use super::data_table;
use super::keys::{self, Listed};
use super::teacher_table::{self, List, WithLists};
use crate::files::{FileError, check_version, read_text};
use crate::plot::names::TEACHERS;
use crate::sec5_algorithms::{Estimator, Space, Training};
use crate::sec6_experiments::limits::check_list;
use crate::sec6_experiments::{Experiment, ONLY_VARIANT, Teacher, Variant, XAxis};

const VERSION: u64 = 1;
pub(super) const MOST_VARIANTS: usize = 200;

/// The keys of the whole file.
#[derive(Deserialize)]
struct Head {
    name: Option<String>,
    title: Option<String>,
    x_axis: Option<XAxis>,
    #[serde(default)]
    variant: Vec<Table>,
}

/// The keys that a variant may override, beside those of [`Training`].
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Given {
    label: Option<String>,
    dimension: Option<Listed<usize>>,
    sizes: Option<Vec<usize>>,
    estimators: Option<Vec<BuiltIn>>,
    spaces: Option<Vec<Space>>,
    neurons: Option<Listed<Neurons>>,
    repetitions: Option<usize>,
    teacher: Option<Table>,
    data: Option<Table>,
}

#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct BuiltIn(Estimator);

impl TryFrom<Value> for BuiltIn {
    type Error = String;

    fn try_from(word: Value) -> Result<Self, String> {
        let found = keys::choose(&word, &Vec::from_iter(Estimator::built_in()));
        found.map(Self).map_err(|all| format!("a list from {all}"))
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Neurons(f64);

impl TryFrom<Value> for Neurons {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value {
            Value::Integer(count @ 1..) => Ok(Self(count as f64)),
            word if keys::choose(&word, &["infinite"]).is_ok() => Ok(Self(f64::INFINITY)),
            _ => Err("a whole number from 1, \"infinite\""),
        }
    }
}

impl Experiment {
    /// Reads an experiment file. The ranges of its settings are checked when it is run.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        #[derive(Deserialize)]
        struct Format {
            version: Option<f64>,
        }
        let (path, text) = (path.as_ref(), read_text(path.as_ref())?);
        let invalid = |problem: String| FileError::invalid(path, problem);
        let table = text.parse().map_err(|error| syntax(&text, &error));
        let table = table.map_err(invalid)?;
        // The version comes first, since a later format may change everything else.
        let Format { version } = keys::read(&table, "", &[]).map_err(invalid)?;
        check_version(path, version.unwrap_or(1.0), VERSION)?;
        from_table(table, path.parent().unwrap_or(path)).map_err(invalid)
    }
}

/// A fault of syntax, with the line of the file that has it.
fn syntax(text: &str, error: &toml::de::Error) -> String {
    let start = error.span().map_or(0, |span| span.start);
    let index = text.bytes().take(start).filter(|&b| b == b'\n').count();
    let line = text.lines().nth(index).unwrap_or_default().trim();
    format!("line {}, `{line:.60}`: {}", index + 1, error.message())
}

fn from_table(mut shared: Table, folder: &Path) -> Result<Experiment, String> {
    let head: Head = keys::read(&shared, "", &[])?;
    shared.retain(|key, _| !["version", "name", "title", "x_axis", "variant"].contains(&key));
    // The shared keys are checked alone first, since a variant could hide a mistake in them.
    let (given, _) = Given::of(shared.clone())?;
    let teacher = given.teacher.clone().unwrap_or_default();
    let lists = [given.lists(), teacher_table::lists(&teacher)?].concat();
    let name = head.name.ok_or("missing key `name`")?;
    shared.retain(|key, _| !["teacher", "data"].contains(&key));
    let data = given.data.clone();

    // The shared teacher may be large, so it is built only once.
    let (mut sections, mut built, mut count) = (Vec::new(), BTreeMap::new(), 0);
    let mut add = |own: Table| {
        let (mut given, training) = Given::of(shared.clone().into_iter().chain(own).collect())?;
        let dimension = given.dimension.as_ref().map(|listed| listed.0[0]);
        let build = |table: &Table| teacher_table::read(table, dimension, &name, folder);
        let base = training.base.unwrap_or_default();
        let read = |table: &Table| Ok((data_table::read(table, base, folder)?, Vec::new()));
        let of_all = || data.as_ref().map_or_else(|| build(&teacher), read);
        let teacher = match (given.teacher.take(), given.data.take()) {
            (Some(own), _) => build(&teacher_table::merged(&teacher, own))?,
            (_, Some(own)) => read(&data.clone().into_iter().flatten().chain(own).collect())?,
            _ => built.entry(base).or_insert_with(of_all).clone()?,
        };
        let section = Section::new(given, training, teacher)?;
        let lengths = section.lists.iter().map(|(_, entries)| entries.len());
        count += lengths.product::<usize>();
        sections.push(section);
        (count <= MOST_VARIANTS).then_some(()).ok_or(format!(
            "there are over {MOST_VARIANTS} variants, counting one for each entry of a list: split the experiment"
        ))
    };
    if head.variant.is_empty() {
        add(Table::new())?;
    }
    for (number, own) in (1..).zip(head.variant) {
        let is_labelled = own.contains_key("label").then_some(());
        let added = add(own).and(is_labelled.ok_or("missing key `label`".into()));
        added.map_err(|problem| format!("in [[variant]] number {number}: {problem}"))?;
    }

    let of = |section: &Section| natural_axis(&section.variant.sizes, &section.lists);
    let agreed =
        of(&sections[0]).filter(|_| sections.iter().all(|all| of(all) == of(&sections[0])));
    let natural = natural_axis(&given.sizes.unwrap_or_default(), &lists).or(agreed);
    let x_axis = (head.x_axis).unwrap_or(natural.map_or(XAxis::N, |found| found.0));
    // A list that nothing reads would give the same runs under several labels.
    for (axis, entries) in sections.iter().flat_map(|section| &section.lists) {
        if let (XAxis::Parameter(name), [_, _, ..]) = (*axis, &entries[..])
            && *axis != x_axis
            && !sections.iter().any(|one| one.variant.teacher.reads(name))
        {
            return Err(format!(
                "`teacher.parameters.{name}` is a list that changes no teacher: use it in a `teacher.formula`, or leave it out"
            ));
        }
    }
    let variants = sections.into_iter().flat_map(|one| one.variants(x_axis));
    let mut experiment = Experiment::new(name, variants.collect());
    (experiment.x_axis, experiment.title) = (x_axis, head.title);
    Ok(experiment)
}

/// With a single size, curves run along the first key that holds several values. Gives that key
/// and that size.
fn natural_axis(sizes: &[usize], lists: &[List]) -> Option<(XAxis, usize)> {
    let (axis, _) = lists.iter().find(|(_, entries)| entries.len() > 1)?;
    (sizes.len() == 1).then(|| (*axis, sizes[0]))
}

impl Given {
    fn of(table: Table) -> Result<(Self, Training), String> {
        // A list past its limit is refused here, before each variant takes a copy.
        let listed = ["dimension", "sizes", "estimators", "spaces", "neurons"];
        for &key in listed.iter().chain(Training::KEYS) {
            let list = table.get(key).and_then(Value::as_array);
            if let Some(list) = list.filter(|list| key != "lambdas" || !list.is_empty()) {
                check_list(key, list).map_err(|error| error.to_string())?;
            }
        }
        let is_training = |(key, _): &(String, Value)| Training::KEYS.contains(&&**key);
        let (training, own) = table.into_iter().partition(is_training);
        let given: Self = keys::read(&own, "", Training::KEYS)?;
        let data = given.data.as_ref().map(data_table::given).transpose()?;
        if data.is_some() && given.teacher.is_some() {
            return Err("`data` takes the place of `teacher`: leave one of them out".into());
        }
        Ok((given, keys::read(&training, "", &[])?))
    }

    fn lists(&self) -> Vec<List> {
        let (dimensions, widths) = (self.dimension.iter(), self.neurons.iter());
        let dimensions = dimensions.map(|all| all.0.iter().map(|&d| d as f64).collect());
        let widths = widths.map(|all| (XAxis::Neurons, all.0.iter().map(|m| m.0).collect()));
        Vec::from_iter(dimensions.map(|all| (XAxis::Dimension, all)).chain(widths))
    }
}

/// A `[[variant]]`, or the whole file if it has none, before its lists are spread out.
struct Section {
    label: Option<String>,
    variant: Variant,
    lists: Vec<List>,
}

impl Section {
    fn new(given: Given, training: Training, teacher: WithLists) -> Result<Self, String> {
        let lists = [given.lists(), teacher.1].concat();
        let sizes = given.sizes.ok_or("missing key `sizes`")?;
        let estimators = given.estimators.ok_or("missing key `estimators`")?;
        let estimators = estimators.into_iter().map(|name| name.0).collect();
        let mut variant = Variant::new("", teacher.0, sizes, estimators);
        variant.spaces = given.spaces.unwrap_or(variant.spaces);
        variant.repetitions = given.repetitions.unwrap_or(variant.repetitions);
        variant.training = training;
        Ok(Self {
            label: given.label,
            variant,
            lists,
        })
    }

    /// A variant for each choice from its lists. Their labels name the choices that are not along the axis.
    fn variants(self, x_axis: XAxis) -> Vec<Variant> {
        let mut all = vec![(self.variant, Vec::from_iter(self.label))];
        for (axis, entries) in self.lists {
            let choose = |(variant, label): &(Variant, Vec<String>), &x: &f64| {
                let part = (entries.len() > 1 && axis != x_axis).then(|| axis.equation(x));
                let label = Vec::from_iter(label.iter().cloned().chain(part));
                (variant.clone().at(axis, x), label)
            };
            let choices = |one| entries.iter().map(move |x| choose(one, x));
            all = all.iter().flat_map(choices).collect();
        }
        let labelled = |(mut variant, parts): (Variant, Vec<String>)| {
            let label = parts.into_iter().reduce(|a, b| format!("{a}, {b}"));
            variant.label = label.unwrap_or(ONLY_VARIANT.into());
            // Pictures describe one of the paper's teachers by its weights, which a scale changes.
            let Teacher { name, scale, .. } = &mut variant.teacher;
            if *scale != 1.0 && x_axis != XAxis::Scale && TEACHERS.contains(&&**name) {
                *name = format!("{scale} × {name}");
            }
            variant
        };
        all.into_iter().map(labelled).collect()
    }
}
