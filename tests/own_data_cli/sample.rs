//! `sample`, run as a user runs it.

use std::io::BufRead;

use super::{Desk, NORTH};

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
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_shallow-ebm")]);
    let output = shell.current_dir(desk.0.path()).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert_eq!(output.stdout.lines().count(), 3);
}
