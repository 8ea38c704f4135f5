//! Values computed to 25 digits by other means. The file defines each of its tables.

use std::collections::BTreeMap;

const REFERENCE_VALUES: &str = include_str!("../../tests/fixtures/reference_values.json");

/// The rows of one table. Read a column as `row["log_z"]`.
pub fn reference_table(name: &str) -> Vec<BTreeMap<String, f64>> {
    let mut tables: serde_json::Value = serde_json::from_str(REFERENCE_VALUES).expect("valid JSON");
    serde_json::from_value(tables[name].take()).unwrap_or_else(|_| panic!("no table {name:?}"))
}
