//! The flags and limits of reading points, as each command has them.

use super::Desk;

#[test]
fn every_command_takes_counts_as_repeated_rows() {
    let desk = Desk::new();
    let rows = [(10, 3), (50, 9), (90, 14), (130, 0), (170, 4), (250, 1)];
    let counted = rows.map(|(angle, n)| format!("{angle},{n}\n")).concat();
    let repeated = rows
        .map(|(angle, n)| format!("{angle}\n").repeat(n))
        .concat();
    let (counted, repeated) = (format!("angle,n\n{counted}"), format!("angle\n{repeated}"));
    for words in ["fit - --model m.json", "score m.json -", "test m.json -"] {
        let stopped = desk.run(words, &counted);
        assert!(stopped.code == 1 && stopped.stderr.contains("--counts"));
        let outcome = |words: &str, input| {
            let outcome = desk.run(words, input);
            assert!(outcome.stderr.starts_with("read 31 points"));
            (outcome.stdout, outcome.stderr, desk.read("m.json"))
        };
        let expected = outcome(words, &repeated);
        assert_eq!(outcome(&format!("{words} --counts n"), &counted), expected);
    }
}

#[test]
fn the_unit_is_asked_for_and_applied() {
    let desk = Desk::new();
    let stopped = desk.run("score circle.json -", "angle\n0\n1.5\n");
    assert!(stopped.code == 1 && stopped.stderr.contains("--unit"));
    for (unit, angle) in [("radians", 1.5), ("degrees", 1.5f64.to_radians())] {
        let words = format!("score circle.json - --unit {unit}");
        let scores = desk
            .succeed(&words, "angle\n0\n1.5\n")
            .numbers("log_density");
        assert!((scores[1] - scores[0] - 4.0 * angle.sin()).abs() < 1e-12);
    }
}

#[test]
fn a_sample_that_could_be_radians_states_its_unit() {
    let desk = Desk::new();
    let spot = r#"{"version": 1, "dimension": 3, "weights": [-1e5], "directions": [[1, 0, 0]]}"#;
    desk.write("spot.json", spot);
    let sample = desk.succeed("sample spot.json --count 20 --coordinates lat-lon", "");
    let places = sample.numbers("lat_deg,lon_deg");
    let scored = desk.succeed("score spot.json - --keep lat,lon", &sample.stdout);
    assert_eq!(
        scored.numbers("lat_deg,lon_deg,log_density")[..2],
        places[..2]
    );
}

/// Each input stands for gigabytes, and the process may have half of one.
#[cfg(target_os = "linux")]
#[test]
fn input_past_a_limit_is_refused_before_it_fills_the_memory() {
    let desk = Desk::new();
    desk.write("counts.csv", "angle,n\n10,4000000000\n20,1\n");
    desk.write("wide.csv", &("0.5,".repeat(5000) + "1\n").repeat(30));
    let header = "{'descr': '<f8', 'fortran_order': False, 'shape': (100000, 4096), }";
    let array = format!(r#"printf '\223NUMPY\1\0\166\0%-117s\n' "{header}"; cat /dev/zero"#);
    for (source, flags, cause) in [
        ("cat counts.csv", "--counts n", "limit of 10000000"),
        ("cat wide.csv", "--normalize", "at most 1024"),
        (&array, "", "at most 1024"),
        ("cat /dev/zero", "", "binary"),
    ] {
        let command = format!(r#""$0" fit - --model m.json --threads 1 {flags}"#);
        let script = format!("ulimit -v 500000; ({source}) | {command}");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_shallow-ebm")]);
        let output = shell.current_dir(desk.0.path()).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && stderr.contains(cause),
            "{stderr}"
        );
    }
}
