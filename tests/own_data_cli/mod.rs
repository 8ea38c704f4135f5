//! `fit`, `score`, `sample`, `test` and `plot`, run as a user runs them.

mod plot;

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
fn test_combines_scales_unless_given_one_and_prints_the_same_ksd() {
    let desk = Desk::new();
    desk.write("town.json", &NORTH.replace("[-6, 6]", "[-8e6, 8e6]"));
    desk.write("city.json", &NORTH.replace("[-6, 6]", "[-2e6, 2e6]"));
    let sample = desk.succeed("sample city.json --count 200", "").stdout;
    let test = |flags| desk.succeed(&format!("test town.json - {flags}"), &sample);
    let (combined, again) = (test("--threads 1"), test("--threads 3"));
    assert_eq!(
        (&combined.stdout, &combined.stderr),
        (&again.stdout, &again.stderr)
    );
    assert!(
        combined.stderr.contains("p = 0.002 for the NLL"),
        "{}",
        combined.stderr
    );
    let [combined, broad] = [combined, test("--bandwidth 1")].map(|o| o.numbers("n,ksd,p_value"));
    assert_eq!(combined[..2], broad[..2]);
    assert!(
        combined[2] < 0.005 && broad[2] > 0.005,
        "{combined:?} {broad:?}"
    );
}

#[test]
fn score_keeps_columns_as_text_and_adds_tails_and_another_model() {
    let desk = Desk::new();
    desk.write("south.json", &NORTH.replace("[-6, 6]", "[6, -6]"));
    let places = "id;lat;lon;=name\n007;90;0;Pole, North\n8;30;5;=1+1\n9;30;-5;\"a \"\"b\"\"\"\n";
    let words = "score north.json - --keep id,4,lon --tail --against south.json";
    let scored = desk.succeed(words, places);
    let mut lines = scored.stdout.lines();
    let header = "id,'=name,lon,log_density,tail_probability,other_log_density";
    assert_eq!(lines.next(), Some(header));
    let kept = [
        ("007,\"Pole, North\",0,", 1.0),
        ("8,'=1+1,5,", 0.5),
        ("9,\"a \"\"b\"\"\",-5,", 0.5),
    ];
    for (start, z) in kept {
        let numbers = lines
            .next()
            .unwrap()
            .strip_prefix(start)
            .unwrap()
            .split(',');
        let row: Vec<f64> = numbers.map(|cell| cell.parse().unwrap()).collect();
        let tail = (f64::exp(3.0 * z) - f64::exp(-3.0)) / (2.0 * 3f64.sinh());
        assert!((row[0] - row[2] - 6.0 * z).abs() < 1e-6 && (row[1] - tail).abs() < 0.007);
    }
    // The differences are −6, −3 and −3, and Student's quantile is 4.3027.
    for phrase in [
        "against the uniform probability measure",
        "with a standard error of 0.5000",
        ": -4.0000 (paired 95% interval: -8.3027 to 0.3027); these points do not tell",
    ] {
        assert!(scored.stderr.contains(phrase), "{}", scored.stderr);
    }
    let many = "0,0,1\n0.6,0,0.8\n".repeat(5);
    for models in [
        "north.json - --against south.json",
        "south.json - --against north.json",
    ] {
        let verdict = desk.succeed(&format!("score {models}"), &many).stderr;
        assert!(verdict.contains("north.json is the better"), "{verdict}");
    }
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
fn a_model_that_cannot_be_sampled_is_tested_with_a_warning_and_wins_no_comparison() {
    let desk = Desk::new();
    let ridge = r#"{"version": 1, "dimension": 3, "weights": [1e10, 1e10],
        "directions": [[0.3, 0.5, 0.7], [-0.3, -0.5, -0.7]]}"#;
    desk.write("ridge.json", ridge);
    let points = desk.succeed("sample north.json --count 200", "").stdout;
    let scored = desk.succeed("score north.json - --against ridge.json", &points);
    assert!(scored.stderr.contains("does not say which is better"));
    let tested = desk.succeed("test ridge.json -", &points);
    assert_eq!(tested.numbers("n,ksd,p_value")[2], 0.001);
    assert!(tested.stderr.contains("σ = 1 alone"), "{}", tested.stderr);
}

#[test]
fn test_warns_when_only_sign_flips_reject_a_model_with_a_steep_wall() {
    let desk = Desk::new();
    desk.write("wall.json", &CIRCLE.replace("[-4]", "[3000]"));
    // Too many points to simulate, in a quarter of the circle that both models allow.
    let angles: String = (0..2100).map(|k| format!("{}\n", 200 + k % 90)).collect();
    for (model, warns) in [("wall.json", true), ("circle.json", false)] {
        let words = format!("test {model} - --coordinates angle --bandwidth 1");
        let tested = desk.succeed(&words, &angles);
        assert_eq!(tested.numbers("n,ksd,p_value")[2], 0.001);
        assert_eq!(tested.stderr.contains("sign flips"), warns, "{model}");
    }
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
fn fit_points_to_a_kernel_base_where_that_helps_and_the_other_commands_take_one() {
    let desk = Desk::new();
    // Thirty narrow clusters, which two neurons cannot make.
    let angles =
        (0..300).map(|k| format!("{}\n", f64::from(k % 30 * 12) + 0.1 * f64::from(k).sin()));
    desk.write(
        "towns.csv",
        &format!("angle\n{}", angles.collect::<String>()),
    );
    let fit = |words: &str| {
        let said = desk.succeed(&format!("fit {words} --model fit.json --neurons 2"), "");
        let file: serde_json::Value = serde_json::from_slice(&desk.read("fit.json")).unwrap();
        assert!(
            said.stderr.contains("von Mises–Fisher law") && said.stderr.contains("kernel estimate")
        );
        let says =
            ["--base auto", "holds 300 of your points"].map(|text| said.stderr.contains(text));
        (file["version"].as_u64().unwrap(), says)
    };
    desk.write(
        "smooth.csv",
        &desk.succeed("sample circle.json --count 300", "").stdout,
    );
    assert_eq!(fit("smooth.csv"), (1, [false, false]));
    assert_eq!(fit("smooth.csv --base auto"), (1, [false, false]));
    assert_eq!(fit("towns.csv"), (1, [true, false]));
    assert_eq!(
        fit("towns.csv --base auto --plot fit.svg"),
        (2, [false, true])
    );

    let draws = desk.succeed("sample fit.json --count 200", "").stdout;
    assert!(
        mean(
            &desk
                .succeed("score fit.json -", &draws)
                .numbers("log_density")
        ) > 1.0
    );
    assert!(
        desk.succeed("test fit.json -", &draws)
            .numbers("n,ksd,p_value")[2]
            > 0.001
    );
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
            NORTH.replace("]]}", r#"]], "fit": {"release": "0.1.0"}}"#),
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

#[cfg(unix)]
#[test]
fn fit_writes_through_links_and_keeps_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let desk = Desk::new();
    let path = |name: &str| desk.0.path().join(name);
    let points = desk.succeed("sample circle.json --count 40", "").stdout;
    std::fs::set_permissions(path("north.json"), PermissionsExt::from_mode(0o600)).unwrap();
    symlink("north.json", path("link.json")).unwrap();
    symlink("absent.png", path("link.png")).unwrap();
    let words = "fit - --model link.json --neurons 2 --plot link.png";
    assert!(desk.run(words, &points).stderr.contains("--force"));
    desk.succeed(&format!("{words} --force"), &points);
    // What it has written, it replaces unasked.
    desk.succeed(words, &points);
    assert!(path("link.json").is_symlink() && path("link.png").is_symlink());
    assert!(
        desk.read("north.json") != NORTH.as_bytes()
            && desk.read("absent.png").starts_with(b"\x89PNG")
    );
    let mode = path("north.json").metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);

    std::fs::set_permissions(path("north.json"), PermissionsExt::from_mode(0o400)).unwrap();
    assert!(
        desk.run(&format!("{words} --force"), &points)
            .stderr
            .contains("read-only")
    );
}

#[test]
fn sample_prints_the_draws_of_the_library() {
    let desk = Desk::new();
    let ridge =
        r#"{"version": 1, "dimension": 5, "weights": [-3], "directions": [[1, 0, 0, 0, 0]]}"#;
    let annealed = r#"{"version": 1, "dimension": 4, "weights": [-1, -1, -1], "directions": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]]}"#;
    for (model, header) in [
        (NORTH, "x1,x2,x3"),
        (ridge, "x1,x2,x3,x4,x5"),
        (annealed, "x1,x2,x3,x4"),
    ] {
        desk.write("model.json", model);
        let printed = desk.succeed("sample model.json --count 9000 --seed 3 --threads 1", "");
        let network = shallow_ebm::files::read_model(desk.0.path().join("model.json")).unwrap();
        let drawn = shallow_ebm::own_data::sample(&network, 9000, 3).unwrap();
        assert!(drawn.len() == 9000 && printed.numbers(header) == drawn.values());
    }
}

/// The whole sample is 2 GB, and the process may have 1.
#[cfg(target_os = "linux")]
#[test]
fn sample_streams_at_its_limit() {
    let desk = Desk::new();
    let direction = format!("1{}", ", 0".repeat(1023));
    desk.write(
        "wide.json",
        &format!(
            r#"{{"version": 1, "dimension": 1024, "weights": [-3], "directions": [[{direction}]]}}"#
        ),
    );
    let script =
        r#"ulimit -v 1000000; "$0" sample wide.json --count 262144 --threads 1 | head -n 3"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_shallow-ebm")]);
    let output = shell.current_dir(desk.0.path()).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert_eq!(output.stdout.lines().count(), 3);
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
