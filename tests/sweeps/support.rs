//! A scratch folder to run the command in, and readers for what it leaves there.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// An experiment that takes a fraction of a second. Keys may be appended.
pub const TINY: &str = r#"name = "tiny"
protocol = "paper"
dimension = 4
sizes = [60, 400]
estimators = ["mle", "ksd", "f1sd"]
repetitions = 2
neurons = 12
steps = 30
validation_samples = 200
test_samples = 200
teacher.weights = [6.0, -6.0]
"#;

/// [`TINY`] with these lines in place of its own for the same keys.
pub fn tiny_with(changes: &str) -> String {
    let key = |line: &str| line.split(" =").next().map(str::to_owned);
    let changed: Vec<_> = changes
        .lines()
        .take_while(|line| !line.starts_with('['))
        .map(key)
        .collect();
    let kept = TINY.lines().filter(|line| !changed.contains(&key(line)));
    kept.chain(changes.lines())
        .map(|line| format!("{line}\n"))
        .collect()
}

pub type Row = HashMap<String, String>;

pub fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder that holds this experiment as `e.toml`.
    pub fn with_experiment(text: &str) -> Self {
        let folder = Self::new();
        fs::write(folder.path("e.toml"), text).unwrap();
        folder
    }

    /// A copy of a folder of `tests/fixtures`.
    pub fn with_fixture(name: &str) -> Self {
        Self::copy_of(&Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures")).join(name))
    }

    pub fn copy_of(original: &Path) -> Self {
        fn copy(from: &Path, to: &Path) {
            fs::create_dir_all(to).unwrap();
            for entry in fs::read_dir(from).unwrap().flatten() {
                match entry.path().is_dir() {
                    true => copy(&entry.path(), &to.join(entry.file_name())),
                    false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
                }
            }
        }
        let folder = Self::new();
        copy(original, folder.0.path());
        folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command_of(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path());
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        self.command_of(env!("CARGO_BIN_EXE_shallow-ebm"), arguments)
    }

    /// Runs a command that must end with `code`, and returns all that it printed.
    pub fn expect(&self, code: i32, arguments: &str) -> String {
        printed(code, self.command(arguments).output().unwrap())
    }

    pub fn run(&self, arguments: &str) -> String {
        self.expect(0, arguments)
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).expect(name)
    }

    pub fn rows(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_path(self.path(name))
            .unwrap()
            .deserialize()
            .map(Result::unwrap)
            .collect()
    }

    /// Both tables of the experiment `tiny` in `out`.
    pub fn tables(&self, out: &str) -> [String; 2] {
        ["tiny.csv", "tiny_runs.csv"].map(|name| self.text(&format!("{out}/{name}")))
    }
}

pub fn printed(code: i32, output: Output) -> String {
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{text}");
    text
}
