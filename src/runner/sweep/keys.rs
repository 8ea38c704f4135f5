//! The keys of a TOML table, taken one by one, so that a fault quotes what its author wrote.

use serde::de::DeserializeOwned;
use toml::{Table, Value};

/// Longer values are cut short in messages.
const QUOTED: usize = 60;

pub(super) struct Keys {
    table: Table,
    /// What goes before a key in messages, such as `teacher.`.
    prefix: &'static str,
}

impl Keys {
    pub fn new(table: Table, prefix: &'static str) -> Self {
        Self { table, prefix }
    }

    pub fn allow_only(&self, known: &[&str]) -> Result<(), String> {
        let Some(key) = self.table.keys().find(|key| !known.contains(&key.as_str())) else {
            return Ok(());
        };
        Err(format!(
            "unknown key `{}{key}`: the keys here are {}",
            self.prefix,
            known.join(", ")
        ))
    }

    pub fn take<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>, String> {
        self.take_with(key, Ok)
    }

    /// Takes a key, and converts it. A conversion that fails says what is needed.
    pub fn take_with<T: DeserializeOwned, U>(
        &mut self,
        key: &str,
        convert: impl FnOnce(T) -> Result<U, String>,
    ) -> Result<Option<U>, String> {
        let Some(written) = self.table.remove(key) else {
            return Ok(None);
        };
        let value = respelt(key, &written)
            .try_into()
            .map_err(needed)
            .and_then(convert);
        value
            .map(Some)
            .map_err(|needed| self.fault(key, &written, &needed))
    }

    /// Takes a table as it was written.
    pub fn take_table(&mut self, key: &str) -> Result<Option<Table>, String> {
        match self.table.remove(key) {
            Some(Value::Table(table)) => Ok(Some(table)),
            Some(other) => Err(self.fault(key, &other, &format!("a section headed [{key}]"))),
            None => Ok(None),
        }
    }

    /// The rest, as a struct whose fields are all optional.
    pub fn into_struct<T: DeserializeOwned>(self) -> Result<T, String> {
        let (mut table, mut all) = (Table::new(), Table::new().try_into().map_err(needed));
        for (key, written) in &self.table {
            table.insert(key.clone(), respelt(key, written));
            all = Ok(table
                .clone()
                .try_into()
                .map_err(|error| self.fault(key, written, &needed(error)))?);
        }
        all
    }

    pub fn rest(self) -> Table {
        self.table
    }

    fn fault(&self, key: &str, written: &Value, needed: &str) -> String {
        let written = written.to_string();
        let quoted = String::from_iter(written.chars().take(QUOTED));
        let cut = if quoted.len() < written.len() {
            "…"
        } else {
            ""
        };
        format!(
            "`{}{key}` is {quoted}{cut}, where {needed} is needed",
            self.prefix
        )
    }
}

/// What serde expected, in the words of the file.
fn needed(error: toml::de::Error) -> String {
    let message = error.message();
    match message.rsplit("expected ").next().unwrap_or(message) {
        choices if message.starts_with("unknown variant") => choices.replace('`', "\""),
        "usize" | "u64" => "a whole number that is not negative".into(),
        "f64" => "a number".into(),
        "a boolean" => "a plain true or false".into(),
        "a sequence" => "a list in square brackets".into(),
        "a map" => "a section in double square brackets".into(),
        _ => "text in quotes".into(),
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
