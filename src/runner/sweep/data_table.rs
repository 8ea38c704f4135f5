//! The `[data]` of an experiment file: point files in place of a teacher.

use std::path::Path;

use clap::ValueEnum;
use toml::{Table, Value};

use super::keys::{self, Listed};
use crate::files::{PointOptions, read_points};
use crate::sec3_setting::Base;
use crate::sec6_experiments::Teacher;
use crate::sec6_experiments::dataset::DataFiles;
use crate::sec6_experiments::teacher::Kind;

/// The keys that are flags of the commands too.
const FLAGS: [&str; 5] = ["columns", "coordinates", "normalize", "unit", "counts"];

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Given {
    name: Option<String>,
    file: Option<String>,
    validation: Option<String>,
    test: Option<String>,
    columns: Option<Listed<Value>>,
    coordinates: Option<Value>,
    #[serde(default)]
    normalize: bool,
    unit: Option<Value>,
    counts: Option<Value>,
}

/// Checks the keys of a table, which need not name a file.
pub(super) fn given(table: &Table) -> Result<Given, String> {
    keys::read(table, "data.", &[])
}

/// The data that a table names in `folder`. Unless they have a name of their own, they have their file's.
pub(super) fn read(table: &Table, base: Base, folder: &Path) -> Result<Teacher, String> {
    let given = given(table)?;
    let in_keys = |problem: String| {
        let rename =
            |text: String, key| text.replace(&format!("--{key}"), &format!("`data.{key}`"));
        FLAGS.into_iter().fold(problem, rename)
    };
    // A column goes by its name or its number. One string may list several, as the flag does.
    let column = |value: &Value| value.as_str().map_or(value.to_string(), String::from);
    let columns = match &given.columns.map_or(Vec::new(), |listed| listed.0)[..] {
        [only] => column(only).split(',').map(String::from).collect(),
        all => all.iter().map(column).collect(),
    };
    let options = PointOptions {
        coordinates: choice("coordinates", given.coordinates)?,
        unit: choice("unit", given.unit)?,
        counts: given.counts.as_ref().map(column),
        normalize: given.normalize,
        keep: Vec::new(),
        columns,
    };
    let options = options.on(base).map_err(in_keys)?;

    let (mut paths, mut notes, mut headings) = (Vec::new(), Vec::new(), None);
    let mut points = |key: &str, file: String| {
        let read = read_points(folder.join(&file), &options);
        let read = read.map_err(|error| format!("`data.{key}`: {}", in_keys(error.to_string())))?;
        if headings.is_none() {
            notes.push(format!("{file} is read from {}", read.listed_columns()));
        }
        // Columns are paired by their places, so a name in another place would be misread.
        let first = headings.get_or_insert_with(|| read.columns.clone());
        let is_moved = |(own, there): (&String, &String)| {
            let is_same = |name: &String| name.eq_ignore_ascii_case(own);
            !is_same(there) && first.iter().any(is_same) && own.parse::<usize>().is_err()
        };
        if read.coordinates.dimension().is_none() && read.columns.iter().zip(&*first).any(is_moved)
        {
            return Err(format!(
                "`data.{key}` has the columns of `data.file` in another order: list them in `data.columns`"
            ));
        }
        notes.extend(read.notes.iter().map(|note| format!("in {file}, {note}")));
        paths.push(folder.join(file));
        Ok(read.points)
    };
    let file = given.file.ok_or("missing key `data.file`")?;
    let stem = Path::new(&file).file_stem().unwrap_or_default();
    let name = given.name.unwrap_or(stem.to_string_lossy().trim().into());
    let file = points("file", file)?;
    let validation = (given.validation.map(|file| points("validation", file))).transpose()?;
    let test = given.test.map(|file| points("test", file)).transpose()?;
    let dimension = Some(file.dimension());
    let files = DataFiles {
        file,
        validation,
        test,
        notes,
    };
    let mut teacher = Teacher::new(name, dimension, Kind::Data(files));
    (teacher.files, teacher.base) = (paths, Some(base));
    Ok(teacher)
}

/// One of the words that the flag of the same name takes.
fn choice<T: ValueEnum + ToString>(key: &str, word: Option<Value>) -> Result<Option<T>, String> {
    let find = |word| {
        let found = keys::choose(&word, T::value_variants());
        found.map_err(|all| format!("`data.{key}` is {word}, where one of {all} is needed"))
    };
    word.map(find).transpose()
}
