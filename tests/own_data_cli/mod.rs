//! `fit`, `score`, `sample`, `test` and `plot`, run as a user runs them. Here is what they share.

mod fit;
mod plot;
mod reading;
mod safety;
mod sample;
mod score;
mod test;

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

/// On 𝕊², f = −3σ(z) + 3σ(−z) = −3z: the von Mises–Fisher law about the north pole, with κ = 3.
const NORTH: &str =
    r#"{"version": 1, "dimension": 3, "weights": [-6, 6], "directions": [[0, 0, 1], [0, 0, -1]]}"#;
const CIRCLE: &str = r#"{"version": 1, "dimension": 2, "weights": [-4], "directions": [[0, 1]]}"#;

/// A folder to work in, which holds the two models.
struct Desk(tempfile::TempDir);

struct Outcome {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("north.json", NORTH);
        desk.write("circle.json", CIRCLE);
        desk
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shallow-ebm"));
        command.args(words.split(' ')).current_dir(self.0.path());
        command.stdin(Stdio::piped());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, words: &str, input: &str) -> Outcome {
        let mut child = self.command(words).spawn().unwrap();
        let _may_fail_before_reading = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        Outcome {
            code: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    fn succeed(&self, words: &str, input: &str) -> Outcome {
        let outcome = self.run(words, input);
        assert_eq!(outcome.code, 0, "{words}: {}", outcome.stderr);
        outcome
    }
}

impl Outcome {
    #[track_caller]
    fn assert_refused(&self, cause: &str) {
        assert_eq!(
            (self.code, self.stdout.as_str()),
            (1, ""),
            "{}",
            self.stderr
        );
        assert!(self.stderr.contains(cause), "{}", self.stderr);
    }

    /// The numbers of the CSV on stdout, row after row, once its header is as expected.
    fn numbers(&self, header: &str) -> Vec<f64> {
        let mut lines = self.stdout.lines();
        assert_eq!(lines.next(), Some(header));
        let cells = lines.flat_map(|line| line.split(','));
        cells.map(|cell| cell.parse().unwrap()).collect()
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn score_and_test_take_every_kind_of_model() {
    let desk = Desk::new();
    let harmonics = r#"{"version": 2, "kind": "harmonics", "dimension": 3,
        "coefficients": [[], [1, 0, -0.5, 0, 0.5]]}"#;
    let other = desk.succeed("sample north.json --count 100", "").stdout;
    for model in [
        include_str!("../fixtures/model_v2_tilted_kernels.json"),
        harmonics,
    ] {
        desk.write("model.json", model);
        let own = desk.succeed("sample model.json --count 50", "").stdout;
        let scored = desk.succeed("score north.json - --against model.json", &own);
        assert!(
            scored.stderr.contains("model.json is the better"),
            "{}",
            scored.stderr
        );
        let p_value = |words, points| desk.succeed(words, points).numbers("n,ksd,p_value")[2];
        assert!(p_value("test model.json -", &own) > 0.001);
        assert!(p_value("test model.json - --bandwidth 0.1", &own) > 0.001);
        assert!(p_value("test model.json -", &other) < 0.01);
    }
}

#[test]
fn a_very_thin_ridge_is_compared_and_tested_like_any_model() {
    let desk = Desk::new();
    let ridge = r#"{"version": 1, "dimension": 3, "weights": [1e10, 1e10],
        "directions": [[0.3, 0.5, 0.7], [-0.3, -0.5, -0.7]]}"#;
    desk.write("ridge.json", ridge);
    let points = desk.succeed("sample north.json --count 200", "").stdout;
    let scored = desk.succeed("score north.json - --against ridge.json", &points);
    assert!(scored.stderr.contains("north.json is the better"));
    for words in ["test ridge.json -", "test ridge.json - --bandwidth 1"] {
        let tested = desk.succeed(words, &points);
        assert_eq!(tested.numbers("n,ksd,p_value")[2], 0.001);
    }
}

#[test]
fn a_reader_that_stops_early_ends_the_command_quietly() {
    let desk = Desk::new();
    desk.write("many.csv", &"0.6,0,0.8\n".repeat(50_000));
    for words in [
        "score north.json many.csv",
        "sample north.json --count 50000",
    ] {
        let mut child = desk.command(words).spawn().unwrap();
        let first = BufReader::new(child.stdout.take().unwrap()).lines().next();
        let output = child.wait_with_output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(first.is_some() && output.status.success(), "{stderr}");
        assert!(
            !stderr.contains("error:") && !stderr.contains("pipe"),
            "{stderr}"
        );
    }
}

#[test]
fn each_refusal_names_its_cause_and_changes_no_file() {
    let desk = Desk::new();
    let points: String = (0..30).map(|k| format!("{k},{}\n", 7 * k)).collect();
    let files = [
        ("places.csv", format!("lat,lon\n{points}")),
        ("places.png", format!("lat,lon\n{points}")),
        ("bare.csv", points),
        ("few.csv", "x,y,z\n1,0,0\n0,1,0\n".into()),
        ("same.csv", "0,0,1\n".repeat(30)),
        (
            "old.json",
            NORTH.replacen(" 1, ", r#"1,"comment":"Written by shallow-ebm","#, 1),
        ),
        ("notes.png", "not a picture".into()),
        (
            "newer.json",
            NORTH.replace("\"version\": 1", "\"version\": 3"),
        ),
    ];
    files.iter().for_each(|(name, text)| desk.write(name, text));
    std::fs::create_dir(desk.0.path().join("folder")).unwrap();
    let commands = [
        "fit bare.csv --model old.json",
        "fit few.csv --model old.json",
        "fit same.csv --model old.json",
        "fit - --model old.json",
        "fit places.csv --model folder/../places.csv",
        "fit places.png --model old.json --plot places.png",
        "fit places.csv --model new.png --plot ./new.png",
        "fit places.csv --model nowhere/new.json",
        "fit places.csv --model old.json --plot nowhere/map.png",
        "fit places.csv --model north.json",
        "fit places.csv --model few.csv",
        "fit places.csv --model old.json --plot notes.png",
        "fit places.csv --model places.csv --force",
        "fit places.csv --model folder",
        "fit places.csv --model -",
        "score circle.json places.csv",
        "score newer.json places.csv",
        "score places.csv north.json",
        "score north.json places.csv --against circle.json",
        "score north.json places.csv --keep lat,1",
        "score north.json places.csv --keep depth",
        "sample circle.json --count 5 --coordinates lat-lon",
        "test north.json few.csv",
        "fit places.csv",
        "fit places.csv --model old.json --plot map.pdf",
        "fit places.csv --model old.json --neurons 0",
        "score north.json places.csv --coordinates polar",
        "sample north.json --count 10000001",
        "test north.json places.csv --bandwidth -1",
    ];
    let report = commands.map(|words| {
        let outcome = desk.run(words, "");
        assert_eq!(outcome.stdout, "", "{words}");
        format!("$ {words}\n{}exit {}\n", outcome.stderr, outcome.code)
    });
    insta::assert_snapshot!("refusals", report.join("\n"));
    for (name, text) in &files {
        assert_eq!(desk.read(name), text.as_bytes(), "{name}");
    }
    let entries = std::fs::read_dir(desk.0.path()).unwrap().count();
    assert_eq!(entries, files.len() + 3);
}

#[test]
fn help() {
    let desk = Desk::new();
    let help = |verb| desk.succeed(&format!("{verb} --help"), "").stdout;
    insta::assert_snapshot!(
        "help",
        ["fit", "score", "sample", "test", "plot"]
            .map(help)
            .join("\n")
    );
}

#[test]
fn the_example_data_comes_from_the_example_model() {
    let desk = Desk::new();
    desk.write(
        "storms.json",
        include_str!("../../examples/data/storms.json"),
    );
    let tested = desk.succeed(
        "test storms.json -",
        include_str!("../../examples/data/storms.csv"),
    );
    let row = tested.numbers("n,ksd,p_value");
    assert!(row[0] == 2000.0 && row[2] > 0.001, "{row:?}");
}
