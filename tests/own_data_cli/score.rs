//! `score`, run as a user runs it.

use std::f64::consts::PI;

use super::{Desk, NORTH};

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
fn the_fitted_points_are_recognised_in_any_order_and_in_part_under_a_kernel_base() {
    let desk = Desk::new();
    // Thirty narrow clusters, which two neurons cannot make.
    let angle = |k: i32| f64::from(k % 30 * 12) + 0.1 * f64::from(k).sin();
    let file = |rows: &mut dyn Iterator<Item = i32>, decimals: usize| {
        let rows = rows.map(|k| format!("{:.decimals$}\n", angle(k)));
        format!("angle\n{}", rows.collect::<String>())
    };
    let said = |words: &str, points: String| desk.succeed(words, &points).stderr;
    said(
        "fit - --model plain.json --neurons 2",
        file(&mut (0..300), 8),
    );
    said(
        "fit - --model base.json --neurons 2 --base auto",
        file(&mut (0..300), 8),
    );
    for model in ["plain.json", "base.json"] {
        let words = format!("score {model} - --against circle.json");
        let reversed = said(&words, file(&mut (0..300).rev(), 8));
        assert!(reversed.contains("to these very points") && reversed.contains("does not say"));
        assert!(!said(&words, file(&mut (1000..1300), 8)).contains("very points"));
    }
    let mixed = file(&mut (0..5).chain(1000..1300), 8);
    assert!(said("score base.json -", mixed.clone()).contains("to 5 of these very points"));
    desk.run("test base.json -", &mixed)
        .assert_refused("to 5 of these very points");

    // On a coarse grid, new points fall on the centres too.
    said(
        "fit - --model base.json --neurons 2 --base auto",
        file(&mut (0..300), 2),
    );
    assert!(
        String::from_utf8(desk.read("base.json"))
            .unwrap()
            .contains("centres")
    );
    assert!(!said("score base.json -", file(&mut (1000..1300), 2)).contains("very points"));
}

#[test]
fn the_digest_that_the_first_release_stored_is_still_recognised() {
    let desk = Desk::new();
    // The SHA-256 of the doubles 0, 0, 1, 1, 0, 0.
    let digest = "2bf72a94d2ac635188826ba9dda95e0be5b86e7b6d3dec89edeed50019eb2189";
    let fit = format!(r#"]], "fit": {{"release": "0.1.0", "points_sha256": "{digest}"}}}}"#);
    desk.write("old.json", &NORTH.replace("]]}", &fit));
    let said = desk.succeed("score old.json -", "0,0,1\n1,0,0\n").stderr;
    assert!(said.contains("very points"), "{said}");
}
