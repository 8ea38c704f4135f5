//! The `[teacher]` of an experiment file.

use std::collections::BTreeMap;
use std::path::Path;

use toml::{Table, Value};

use super::keys::{self, Listed};
use crate::files::{ModelFile, read_any_model};
use crate::sec6_experiments::limits::check_list;
use crate::sec6_experiments::teacher::Kind;
use crate::sec6_experiments::{Teacher, XAxis};

/// A key that may hold several numbers, with those that it holds.
pub(super) type List = (XAxis, Vec<f64>);

/// A teacher, with its scale and its parameters.
pub(super) type WithLists = (Teacher, Vec<List>);

/// Each of these gives a whole teacher.
const WHOLE: [&str; 3] = ["paper", "formula", "file"];
/// These together give a network.
const NETWORK: [&str; 3] = ["weights", "directions", "biases"];

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Given {
    name: Option<String>,
    paper: Option<String>,
    formula: Option<String>,
    file: Option<String>,
    weights: Option<Vec<f64>>,
    directions: Option<Vec<Vec<f64>>>,
    biases: Option<Vec<f64>>,
    scale: Option<Listed<f64>>,
    #[serde(default)]
    parameters: Table,
}

/// The keys of a table that say which energy it is, a whole teacher's first.
fn energy_keys(table: &Table) -> Vec<&'static str> {
    let keys = WHOLE.into_iter().chain(NETWORK);
    keys.filter(|key| table.contains_key(*key)).collect()
}

/// A variant's teacher: its own keys over the inherited ones. One of another kind, such as a
/// formula in place of a network, inherits only the scale.
pub(super) fn merged(inherited: &Table, mut own: Table) -> Table {
    let (old, new) = (energy_keys(inherited), energy_keys(&own));
    let is_another = match (old.first(), new.first()) {
        (_, Some(&"paper")) => true,
        (Some(old), Some(new)) => old != new && (WHOLE.contains(old) || WHOLE.contains(new)),
        _ => false,
    };
    let mut merged = inherited.clone();
    merged.retain(|key, _| !is_another || key == "scale");
    if let (Some(Value::Table(old)), Some(Value::Table(new))) =
        (merged.get("parameters"), own.get_mut("parameters"))
    {
        *new = old.clone().into_iter().chain(new.clone()).collect();
    }
    merged.extend(own);
    merged
}

/// Checks the keys of a table, which need not make a whole teacher, and gives its scale and parameters.
pub(super) fn lists(table: &Table) -> Result<Vec<List>, String> {
    let given: Given = keys::read(table, "teacher.", &[])?;
    // Refused before each variant takes a copy. The limit in its dimension is checked later.
    if let Some(count @ 100_001..) = given.weights.map(|weights| weights.len()) {
        return Err(format!(
            "`teacher.weights` has {count} entries, but 100000 is the limit"
        ));
    }
    let parameters: BTreeMap<String, Listed<f64>> =
        keys::read(&given.parameters, "teacher.parameters.", &[])?;
    let mut several = parameters.iter().filter(|(_, all)| all.0.len() > 1);
    if let (Some((first, _)), Some((second, _))) = (several.next(), several.next()) {
        return Err(format!(
            "`teacher.parameters` has lists for both `{first}` and `{second}`, and may have one: give the other a value in each [[variant]]"
        ));
    }
    let scale = given.scale.map(|all| ("teacher.scale", XAxis::Scale, all));
    let named =
        |(name, all): (String, _)| ("teacher.parameters", XAxis::Parameter(name.leak()), all);
    let check = |(key, axis, Listed(all))| check_list(key, &all).map(|()| (axis, all));
    let lists = scale.into_iter().chain(parameters.into_iter().map(named));
    (lists.map(check).collect::<Result<_, _>>()).map_err(|error| error.to_string())
}

/// The teacher of a file in `folder`, with its [`lists`]. Unless it has a name of its own, it has
/// the experiment's.
pub(super) fn read(
    table: &Table,
    dimension: Option<usize>,
    name: &str,
    folder: &Path,
) -> Result<WithLists, String> {
    let (lists, given): (_, Given) = (lists(table)?, keys::read(table, "teacher.", &[])?);
    if let [whole @ ("paper" | "formula" | "file"), other, ..] = energy_keys(table)[..] {
        return Err(format!(
            "`teacher.{whole}` is a whole teacher: leave out `{other}`, or `{whole}`"
        ));
    }
    let mut teacher = if let Some(formula) = given.formula {
        Teacher::new(name, None, Kind::Formula(formula))
    } else if !given.parameters.is_empty() {
        let remedy = "`teacher.scale` multiplies any teacher";
        return Err(format!(
            "`teacher.parameters` needs `teacher.formula`; {remedy}"
        ));
    } else if let Some(paper) = given.paper {
        Teacher::paper(&paper).map_err(|error| error.to_string())?
    } else if let Some(file) = given.file.map(|file| folder.join(file)) {
        let model = read_any_model(&file).map_err(|error| format!("`teacher.file`: {error}"))?;
        let mut teacher = Teacher::from_model(name, model);
        teacher.files.push(file);
        teacher
    } else if let (Some(weights), Some(directions)) = (&given.weights, given.directions) {
        let model = serde_json::json!({
            "version": 1, "dimension": dimension.ok_or("missing key `dimension`")?,
            "weights": weights, "directions": directions, "biases": given.biases,
        });
        // JSON has no NaN or infinity, which is all that can fail here.
        let model: ModelFile = serde_json::from_value(model).map_err(
            |_| "`teacher`: every entry of `weights`, `directions` and `biases` must be finite",
        )?;
        let refusal = |why| format!("`teacher`: {why}");
        Teacher::from_network(name, model.to_network().map_err(refusal)?)
    } else if given.weights.is_some() && given.biases.is_some() {
        return Err("`teacher.biases` needs `teacher.directions`".into());
    } else {
        let missing =
            "missing key `teacher.weights`; or give the teacher's `formula`, `file` or `paper`";
        Teacher::new(name, None, Kind::Drawn(given.weights.ok_or(missing)?))
    };
    teacher.name = given.name.unwrap_or(teacher.name);
    Ok((teacher, lists))
}
