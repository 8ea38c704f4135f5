//! Model files as people write them by hand.

use shallow_ebm::files::{read_model, write_model};
use shallow_ebm::{Energy, Matrix, Network};

const FIRST_VERSION: &str = include_str!("fixtures/model_v1.json");

fn read(text: &str) -> Result<Network, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.json");
    std::fs::write(&path, text).unwrap();
    let name = path.display().to_string();
    read_model(&path).map_err(|error| error.to_string().replace(&name, "model.json"))
}

#[test]
fn the_first_version_still_means_the_same_energy() {
    let energies = read(FIRST_VERSION)
        .unwrap()
        .energies(&Matrix::from_rows(3, [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]));
    let expected = [-2.5 * 1.5 / 2.0, (-2.5 * 0.5 + 4.0 * 0.55) / 2.0];
    for (found, expected) in energies.iter().zip(expected) {
        assert!((found - expected).abs() < 1e-14, "{found} ≠ {expected}");
    }
}

#[test]
fn editors_and_annotations_change_nothing() {
    let texts = [
        format!("\u{feff}{}", FIRST_VERSION.replace('\n', "\r\n")),
        FIRST_VERSION
            .replace(": 3,", ": 3.0,")
            .replace(": 1,", ": 1.0,"),
        FIRST_VERSION.replace("\"fit\"", r#""comment": "two caps", "year": 2021, "notes""#),
        FIRST_VERSION.replace(
            "\"fit\"",
            r#""bias_note": "by eye", "mode": [1, 0, 0], "fit""#,
        ),
    ];
    for text in texts {
        assert_eq!(read(&text), Ok(read(FIRST_VERSION).unwrap()), "{text}");
    }
}

#[test]
fn a_misspelt_biases_never_gives_another_model() {
    for key in ["bias", "Biases", "baises", "biases ", "b", "offsets"] {
        let error = read(&FIRST_VERSION.replace("biases", key)).expect_err(key);
        assert!(error.contains(&format!("`{key}`")), "{error}");
    }
}

#[test]
fn each_fault_is_named() {
    let changes = [
        ("\"version\": 1", "\"version\": 2, \"weights\": \"moved\""),
        ("\"version\": 1,", ""),
        ("weights", "weigths"),
        ("\"dimension\": 3", "\"dimension\": 2"),
        ("\"dimension\": 3", "\"dimension\": 2.5"),
        ("\"dimension\": 3", "\"dimension\": 3, \"dimension\": 3"),
        ("[-2.5, 4.0]", "[-2.5]"),
        ("[-2.5, 4.0]", "-2.5"),
        ("[-2.5, 4.0]", "[-2.5, 4.0,]"),
        ("4.0", "\"4.0\""),
        ("4.0", "NaN"),
        ("4.0", "4e200"),
        ("[0.5, -0.25]", "[0.5]"),
        ("\"biases\": [0.5, -0.25]", "\"bias\": 0.5"),
    ];
    let report = changes.map(|(old, new)| {
        let error = read(&FIRST_VERSION.replace(old, new)).expect_err(new);
        format!("{}\n    {error}", format!("{old} → {new}").trim_end())
    });
    insta::assert_snapshot!(report.join("\n"));
}

#[test]
fn what_is_written_reads_back_exactly_or_is_not_written() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.json");
    let network = |weight| {
        let directions = Matrix::from_rows(2, [[0.1 + 0.2, 1e-300]]);
        Network::new(vec![weight], directions).unwrap()
    };
    write_model(&path, &network(1.0 / 3.0)).unwrap();
    assert!(write_model(&path, &network(1e16)).is_err());
    assert_eq!(read_model(&path).unwrap(), network(1.0 / 3.0));
}
