//! A TOML table as a struct, with faults that quote what its author wrote.

use serde::de::DeserializeOwned;
use toml::{Table, Value};

/// Longer values are cut short in messages.
const QUOTED: usize = 60;

/// Refuses any key that is not `known`. In messages `prefix`, such as `teacher.`, goes before it.
pub(super) fn allow_only(table: &Table, known: &[&str], prefix: &str) -> Result<(), String> {
    match table.keys().find(|key| !known.contains(&key.as_str())) {
        Some(key) => Err(format!(
            "unknown key `{prefix}{key}`: the keys here are {}",
            known.join(", ")
        )),
        None => Ok(()),
    }
}

/// The `keys` of a table, as a struct whose fields are all optional.
pub(super) fn parse<T: DeserializeOwned>(
    table: &Table,
    keys: &[&str],
    prefix: &str,
) -> Result<T, String> {
    let read = |keys: &[&str]| {
        let entry = |&key: &&str| Some((key.into(), respelt(key, table.get(key)?)));
        T::deserialize(Table::from_iter(keys.iter().filter_map(entry)))
    };
    read(keys).map_err(|error| {
        // The key at fault is the one that fails alone.
        let alone = |&key| Some((key, read(&[key]).err()?, table.get(key)?.to_string()));
        let Some((key, error, written)) = keys.iter().find_map(alone) else {
            return error.message().into();
        };
        let (cut, needed) = (
            written.chars().nth(QUOTED).map_or("", |_| "…"),
            needed(&error),
        );
        format!("`{prefix}{key}` is {written:.QUOTED$}{cut}, where {needed} is needed")
    })
}

/// What serde expected, with Rust's names for types in the words of the file.
fn needed(error: &toml::de::Error) -> String {
    match error
        .message()
        .rsplit("expected ")
        .next()
        .unwrap_or_default()
    {
        "usize" | "u64" => "a whole number that is not negative".into(),
        "f64" => "a number".into(),
        "a boolean" => "a plain true or false".into(),
        "a sequence" => "a list in square brackets".into(),
        "a map" => "a section, headed as in [teacher] or [[variant]],".into(),
        other if other.contains("string") => "text in quotes".into(),
        other => other.replace('`', "\""),
    }
}

/// Makes equal the spellings that people use for one thing: `1e4` and `10000`, `"F1-SD"` and `"f1sd"`.
fn respelt(key: &str, value: &Value) -> Value {
    match (key, value) {
        ("variant", _) => value.clone(),
        (_, Value::Array(array)) => {
            Value::Array(array.iter().map(|value| respelt(key, value)).collect())
        }
        (_, Value::Float(x)) if x.fract() == 0.0 && x.abs() < 1e15 => {
            respelt(key, &Value::Integer(*x as i64))
        }
        ("batch_size", Value::String(word)) if word.eq_ignore_ascii_case("full") => i32::MAX.into(),
        ("ksd_estimator", Value::Integer(5)) => "biased".into(),
        ("ksd_estimator", Value::Integer(6)) => "unbiased".into(),
        ("estimators", Value::String(word)) => word.to_lowercase().replace(['-', '_'], "").into(),
        ("spaces" | "x_axis" | "ksd_estimator" | "solver" | "selection", Value::String(word)) => {
            word.to_lowercase().replace('_', "-").into()
        }
        _ => value.clone(),
    }
}
