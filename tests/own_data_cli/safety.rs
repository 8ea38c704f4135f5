//! A user's files are never replaced unasked, and a user's text never drives the terminal.

use super::{Desk, NORTH};

#[test]
fn only_a_marked_model_or_picture_is_replaced() {
    let desk = Desk::new();
    let points = desk.succeed("sample circle.json --count 40", "").stdout;
    let compact = NORTH.replace(' ', "");
    let of_earlier_fit = compact.replace("]]}", r#"]],"fit":{"release":"0.1.0"}}"#);
    let photo = include_bytes!("../fixtures/output_v1/own.png");
    let drawing = br#"<svg xmlns="http://www.w3.org/2000/svg"/>"#;
    for (words, name, theirs) in [
        ("fit - --neurons 2 --model", "a.json", compact.as_bytes()),
        (
            "fit - --neurons 2 --model",
            "b.json",
            of_earlier_fit.as_bytes(),
        ),
        ("fit - --neurons 2 --model c.json --plot", "c.svg", drawing),
        ("plot circle.json --out", "d.svg", drawing),
        ("plot circle.json --out", "e.PNG", photo),
    ] {
        std::fs::write(desk.0.path().join(name), theirs).unwrap();
        let words = format!("{words} {name}");
        let refusal = desk.run(&words, &points);
        assert!(
            refusal.code == 1 && refusal.stderr.contains("--force"),
            "{words}"
        );
        assert!(desk.read(name) == theirs);
        desk.succeed(&format!("{words} --force"), &points);
        desk.succeed(&words, &points);
    }
}

#[test]
fn a_model_saved_from_rust_is_ours_whatever_its_kind() {
    use shallow_ebm::files::{read_any_model, write_any_model};
    let desk = Desk::new();
    let points = desk.succeed("sample circle.json --count 40", "").stdout;
    for kind in ["v1", "v2_harmonics", "v2_tilted_kernels"] {
        let model = read_any_model(format!("tests/fixtures/model_{kind}.json")).unwrap();
        write_any_model(desk.0.path().join("saved.json"), &model).unwrap();
        desk.succeed("fit - --neurons 2 --model saved.json", &points);
    }
}

#[test]
fn the_marker_of_a_png_is_a_sound_chunk() {
    let desk = Desk::new();
    desk.succeed("plot circle.json --out a.png", "");
    let png = desk.read("a.png");
    let word = |at: usize| u32::from_be_bytes(png[at..at + 4].try_into().unwrap());
    let end = 41 + word(33) as usize;
    assert_eq!(&png[37..end], b"tEXtComment\0Written by shallow-ebm");
    let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xEDB8_8320);
    let step = |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift);
    assert_eq!(!png[37..end].iter().fold(!0, step), word(end));
    assert!(resvg::tiny_skia::Pixmap::decode_png(&png).is_ok());
}

#[test]
fn control_characters_are_spelt_out() {
    let desk = Desk::new();
    let keyed = r#"{"version": 2, "kind": "harmonics", "a\u001b[2J\nb": 1}"#;
    desk.write("keyed.json", keyed);
    let points = "id,angle\na\u{1b}[2J\u{9b}b,100\n";
    for (words, shown) in [
        ("sample keyed.json --count 1", r"a\u{1b}[2J\nb"),
        ("sample a\u{1b}[2J\r.json --count 1", r"a\u{1b}[2J\r.json"),
        (
            "sample circle.json --count \u{1b}[2J\u{7}",
            r"\u{1b}[2J\u{7}",
        ),
        ("score circle.json - --keep id", r"a\u{1b}[2J\u{9b}b,"),
    ] {
        let outcome = desk.run(words, points);
        let printed = outcome.stdout + &outcome.stderr;
        assert!(printed.contains(shown), "{printed}");
        assert!(!printed.contains(|c: char| c.is_control() && c != '\n'));
    }
}

#[test]
fn a_title_may_begin_with_a_hyphen() {
    let desk = Desk::new();
    desk.succeed("plot circle.json --title -5m --out a.svg", "");
    assert!(String::from_utf8_lossy(&desk.read("a.svg")).contains("-5m"));
}
