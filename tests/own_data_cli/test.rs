//! `test`, run as a user runs it.

use super::{Desk, NORTH};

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
fn test_names_near_copies_and_prints_no_p_value() {
    let desk = Desk::new();
    let sample = desk.succeed("sample north.json --count 60 --coordinates lat-lon", "");
    let places = sample.numbers("lat,lon");
    let copies = |x: &[f64]| [0.0, 1e-4, 3e-4].map(|by| format!("{:.6},{:.6}\n", x[0], x[1] + by));
    let rows: String = places.chunks(2).flat_map(copies).collect();
    for words in ["test north.json -", "test north.json - --bandwidth 1"] {
        let refused = desk.run(words, &format!("lat,lon\n{rows}"));
        refused.assert_refused("180 of 180 points lie on top of others");
    }
}

#[test]
fn a_track_is_pointed_out_and_a_sorted_or_tallied_file_is_not() {
    let desk = Desk::new();
    let mut stream = shallow_ebm::Stream::new(1);
    let mut walk = |memory: f64| -> Vec<f64> {
        let step =
            |x: &f64| Some(memory * x + 30.0 * (1.0 - memory * memory).sqrt() * stream.normal());
        std::iter::successors(Some(0.0), step)
            .map(|x| x + 90.0)
            .take(400)
            .collect()
    };
    let (track, independent) = (walk(0.6), walk(0.0));
    let mut sorted = independent.clone();
    sorted.sort_by(f64::total_cmp);
    let tens = |x: &f64| (x / 10.0).round() * 10.0;
    let mut tallied: Vec<f64> = independent.iter().map(tens).collect();
    tallied.sort_by_key(|&x| (x as i64 * 7919).rem_euclid(101));
    let rounded_track = track.iter().map(tens).collect();
    for (angles, warns) in [
        (track, true),
        (rounded_track, true),
        (independent, false),
        (sorted, false),
        (tallied, false),
    ] {
        let rows: String = angles.iter().map(|x| format!("{x}\n")).collect();
        for verb in ["test", "score"] {
            let said = desk.succeed(&format!("{verb} circle.json -"), &format!("angle\n{rows}"));
            assert_eq!(
                said.stderr.contains("successive rows"),
                warns,
                "{}",
                said.stderr
            );
        }
    }
}
