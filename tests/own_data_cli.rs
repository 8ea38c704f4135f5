//! `fit`, `score`, `sample` and `test`, run as a user runs them.

use std::f64::consts::PI;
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
fn score_gives_the_closed_form_against_surface_measure() {
    let scored = Desk::new().succeed("score north.json -", "lon,lat\n0,90\n200,30\n-5,-90\n");
    let constant = (3.0 / (4.0 * PI * 3f64.sinh())).ln();
    let found = scored.numbers("log_density");
    assert_eq!(found.len(), 3);
    for (found, z) in found.iter().zip([1.0, 0.5, -1.0]) {
        assert!(
            (found - (constant + 3.0 * z)).abs() < 1e-6,
            "{found} at {z}"
        );
    }
    let log_z = format!("log Z = {:.4} ± ", (3f64.sinh() / 3.0).ln());
    assert!(scored.stderr.contains(&log_z), "{}", scored.stderr);
    assert!(!scored.stderr.contains("warning"), "{}", scored.stderr);
}

#[test]
fn a_sample_reads_back_the_same_in_every_coordinate_system() {
    let desk = Desk::new();
    let cases = [
        ("north.json", "x1,x2,x3", "lat-lon", "lat,lon"),
        ("circle.json", "x1,x2", "angle", "angle"),
    ];
    for (model, axes, coordinates, names) in cases {
        let scores = |coordinates: &str, header: &str| {
            let words = format!("sample {model} --count 200 --coordinates {coordinates}");
            let sample = desk.succeed(&words, "");
            assert_eq!(
                sample.numbers(header).len(),
                200 * header.split(',').count()
            );
            let scored = desk.succeed(&format!("score {model} -"), &sample.stdout);
            scored.numbers("log_density")
        };
        let (plain, other) = (scores("cartesian", axes), scores(coordinates, names));
        assert_eq!((plain.len(), other.len()), (200, 200));
        assert!(plain.iter().zip(other).all(|(a, b)| (a - b).abs() < 1e-12));
    }
}

#[test]
fn a_sample_follows_the_seed_and_not_the_threads() {
    let desk = Desk::new();
    let draw = |flags| {
        desk.succeed(&format!("sample north.json --count 5000 {flags}"), "")
            .stdout
    };
    assert_eq!(draw("--seed 4 --threads 1"), draw("--seed 4 --threads 3"));
    assert_ne!(draw("--seed 4"), draw("--seed 5"));
}

#[test]
fn test_tells_the_true_model_from_its_mirror_image() {
    let desk = Desk::new();
    desk.write("south.json", &NORTH.replace("[-6, 6]", "[6, -6]"));
    let sample = desk.succeed("sample north.json --count 200", "").stdout;
    let row = |words| desk.succeed(words, &sample).numbers("n,ksd,p_value");
    let (right, wrong) = (row("test north.json -"), row("test south.json -"));
    assert!(
        right.len() == 3 && right[0] == 200.0 && right[2] > 0.001,
        "{right:?}"
    );
    assert!(wrong[1] > 1.0 && wrong[2] == 0.001, "{wrong:?}");
    assert_ne!(row("test north.json - --bandwidth 0.3")[1], right[1]);
}

#[test]
fn fit_writes_a_model_that_the_other_commands_use_and_a_picture() {
    let desk = Desk::new();
    let five =
        r#"{"version": 1, "dimension": 5, "weights": [-8], "directions": [[1, 0, 0, 0, 0]]}"#;
    desk.write("five.json", five);
    for truth in ["circle.json", "north.json", "five.json"] {
        let draw = |seed| desk.succeed(&format!("sample {truth} --count 400 --seed {seed}"), "");
        let (seen, unseen) = (draw(1).stdout, draw(2).stdout);
        let fit = desk.succeed("fit - --model fit.json --neurons 8 --plot fit.png", &seen);
        assert!(fit.stdout.is_empty() && fit.stderr.contains("validation NLL"));
        assert!(desk.read("fit.png").starts_with(b"\x89PNG"));
        std::fs::remove_file(desk.0.path().join("fit.png")).unwrap();

        let score = |model| desk.succeed(&format!("score {model} -"), &unseen);
        let [best, found] = [truth, "fit.json"].map(|m| mean(&score(m).numbers("log_density")));
        // Each truth is over 0.6 nats from the uniform law.
        assert!((best - found).abs() < 0.2, "{truth}: {found}, not {best}");

        let warns = |points| {
            desk.succeed("test fit.json -", points)
                .stderr
                .contains("very points")
        };
        assert!(warns(&seen) && !warns(&unseen));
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
            !stderr.contains("error") && !stderr.contains("pipe"),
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
        ("old.json", NORTH.into()),
        (
            "newer.json",
            NORTH.replace("\"version\": 1", "\"version\": 2"),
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
        "fit places.csv --model folder",
        "fit places.csv --model -",
        "score circle.json places.csv",
        "score newer.json places.csv",
        "score places.csv north.json",
        "sample circle.json --count 5 --coordinates lat-lon",
        "test north.json few.csv",
        "fit places.csv",
        "fit places.csv --model old.json --plot map.svg",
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
        ["fit", "score", "sample", "test"].map(help).join("\n")
    );
}

#[test]
fn the_example_data_comes_from_the_example_model() {
    let desk = Desk::new();
    desk.write("storms.json", include_str!("../examples/data/storms.json"));
    let tested = desk.succeed(
        "test storms.json -",
        include_str!("../examples/data/storms.csv"),
    );
    let row = tested.numbers("n,ksd,p_value");
    assert!(row[0] == 2000.0 && row[2] > 0.001, "{row:?}");
}
