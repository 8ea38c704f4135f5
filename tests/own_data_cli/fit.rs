//! `fit`, run as a user runs it.

use super::{Desk, NORTH, mean};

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

        desk.run("test fit.json -", &seen)
            .assert_refused("very points");
        desk.succeed("test fit.json -", &unseen);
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
