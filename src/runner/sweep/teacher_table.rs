//! The `[teacher]` of an experiment file.

use std::path::Path;

use toml::Table;

use super::keys;
use crate::files::{ModelFile, read_any_model};
use crate::sec3_setting::Energy;
use crate::sec6_experiments::Teacher;

/// Each of these gives a whole teacher. Otherwise it is a network, given by the keys after them.
const WHOLE: [&str; 3] = ["paper", "formula", "file"];
const NETWORK: [&str; 3] = ["weights", "directions", "biases"];

fn kind(table: &Table) -> Option<&'static str> {
    let network = NETWORK
        .iter()
        .any(|key| table.contains_key(*key))
        .then_some("weights");
    WHOLE
        .into_iter()
        .find(|key| table.contains_key(*key))
        .or(network)
}

/// A variant's teacher: its own keys over the inherited ones, unless it is of another kind.
pub(super) fn merged(inherited: Option<&Table>, own: Table) -> Table {
    let adds_to = |inherited: &&Table| {
        kind(&own)
            .is_none_or(|own| own != "paper" && kind(inherited).is_none_or(|kind| kind == own))
    };
    let mut merged = inherited.filter(adds_to).cloned().unwrap_or_default();
    merged.extend(own);
    merged
}

#[derive(serde::Deserialize)]
struct Given {
    name: Option<String>,
    paper: Option<String>,
    formula: Option<String>,
    file: Option<String>,
    weights: Option<Vec<f64>>,
    directions: Option<Vec<Vec<f64>>>,
    biases: Option<Vec<f64>>,
}

fn given(table: &Table) -> Result<Given, String> {
    let known = [&["name"], &WHOLE[..], &NETWORK].concat();
    keys::allow_only(table, &known, "teacher.")?;
    // Before each variant takes a copy. The limit in its dimension comes later.
    let weights = table.get("weights").and_then(toml::Value::as_array);
    if let Some(count @ 100_001..) = weights.map(Vec::len) {
        return Err(format!(
            "`teacher.weights` has {count} entries, but 100000 is the limit"
        ));
    }
    keys::parse(table, &known, "teacher.")
}

/// Checks the keys that are there, which need not make a teacher yet.
pub(super) fn check(table: &Table) -> Result<(), String> {
    given(table).map(drop)
}

/// The teacher of a file in `folder`. Unless it has a name of its own, it has the experiment's.
pub(super) fn read(
    table: &Table,
    dimension: Option<usize>,
    experiment: &str,
    folder: &Path,
) -> Result<Teacher, String> {
    let given = given(table)?;
    let mut parts = WHOLE
        .iter()
        .chain(&NETWORK)
        .filter(|key| table.contains_key(**key));
    if let (Some(whole), Some(other)) =
        (parts.next().filter(|key| WHOLE.contains(key)), parts.next())
    {
        return Err(format!(
            "`teacher.{whole}` is a whole teacher: leave out `{other}`, or `{whole}`"
        ));
    }
    let required = dimension.ok_or("missing key `dimension`");
    let mut teacher = if let Some(paper) = given.paper {
        let mut teacher = Teacher::paper(&paper).map_err(|error| error.to_string())?;
        teacher.dimension = dimension;
        teacher
    } else if let Some(formula) = given.formula {
        Teacher::from_formula(experiment, formula, required?)
    } else if let Some(file) = given.file {
        let model = read_any_model(folder.join(&file))
            .map_err(|error| format!("`teacher.file`: {error}"))?;
        if let Some(given) = dimension.filter(|&given| given != Energy::dimension(&model)) {
            return Err(format!(
                "`dimension` is {given}, but the model in {file:?} has {}: leave `dimension` out",
                Energy::dimension(&model)
            ));
        }
        let mut teacher = Teacher::from_model(experiment, model);
        teacher.file = Some(folder.join(file));
        teacher
    } else {
        let weights = given.weights.ok_or(
            "missing key `teacher.weights`; or give the teacher's `formula`, `file` or `paper`",
        )?;
        match (given.directions, given.biases) {
            (None, None) => Teacher::with_random_directions(experiment, weights, required?),
            (None, Some(_)) => return Err("`teacher.biases` needs `teacher.directions`".into()),
            (Some(directions), biases) => {
                let model = serde_json::json!({
                    "version": 1, "dimension": required?, "weights": weights, "directions": directions, "biases": biases,
                });
                // JSON has no NaN or infinity, which is all that can fail here.
                let model: ModelFile = serde_json::from_value(model)
                    .map_err(|_| "`teacher`: every entry of `weights`, `directions` and `biases` must be finite")?;
                let network = model
                    .to_network()
                    .map_err(|problem| format!("`teacher`: {problem}"))?;
                Teacher::from_network(experiment, network)
            }
        }
    };
    teacher.name = given.name.unwrap_or(teacher.name);
    Ok(teacher)
}
