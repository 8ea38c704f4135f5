//! `test`, run as a user runs it.

use super::{CIRCLE, Desk, NORTH};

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
