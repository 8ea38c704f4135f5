//! Model files as people write them by hand.

use shallow_ebm::files::{FileError, read_any_model, read_model, write_any_model, write_model};
use shallow_ebm::runner::Record;
use shallow_ebm::{Energy, Matrix, Model, Network};

const FIRST_VERSION: &str = include_str!("fixtures/model_v1.json");
const HARMONICS: &str = include_str!("fixtures/model_v2_harmonics.json");
const TILTED_KERNELS: &str = include_str!("fixtures/model_v2_tilted_kernels.json");

fn read_by<T>(
    reader: impl Fn(std::path::PathBuf) -> Result<T, FileError>,
    text: &str,
) -> Result<T, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.json");
    std::fs::write(&path, text).unwrap();
    let name = path.display().to_string();
    reader(path).map_err(|error| error.to_string().replace(&name, "model.json"))
}

fn read(text: &str) -> Result<Network, String> {
    read_by(read_model, text)
}

fn read_any(text: &str) -> Result<Model, String> {
    read_by(read_any_model, text)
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
        ("\"version\": 1", "\"version\": 3, \"weights\": \"moved\""),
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

#[test]
fn tilted_kernels_still_mean_the_same_energy() {
    // On 𝕊², against τ, the von Mises–Fisher density is κ e^(κt)/sinh κ.
    let law = |kappa: f64, t: f64| kappa * (kappa * t).exp() / kappa.sinh();
    for x in [[1.0, 0.0, 0.0], [0.0, 0.8, 0.6], [0.6, 0.0, -0.8]] {
        let (first, second) = (x[0], 0.6 * x[1] + 0.8 * x[2]);
        let base = 0.1
            + 0.6 * (0.75 * law(400.0, first) + 0.25 * law(50.0, second))
            + 0.3 * (0.75 * law(20.0, first) + 0.25 * law(2.0, second));
        let expected = -1.5 * (x[2] + 0.25).max(0.0) - base.ln();
        let model = read_any(TILTED_KERNELS).unwrap();
        let found = model.energies(&Matrix::from_rows(3, [x]))[0];
        assert!((found - expected).abs() < 1e-6, "{found} ≠ {expected}");
    }
}

#[test]
fn harmonics_still_mean_the_same_energy() {
    // The first of degree 1 is √3 x₁ and the last √3 x₃. The first of degree 2 is √15 x₁x₂.
    let x = [0.36, 0.48, 0.8];
    let expected = 3f64.sqrt() * (0.5 * x[0] - x[2]) + 0.75 * 15f64.sqrt() * x[0] * x[1];
    let model = read_any(HARMONICS).unwrap();
    let found = model.energies(&Matrix::from_rows(3, [x]))[0];
    assert!((found - expected).abs() < 1e-12, "{found} ≠ {expected}");
}

#[test]
fn each_kind_is_written_in_the_first_version_that_can_hold_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.json");
    for (text, kind) in [
        (FIRST_VERSION, None),
        (TILTED_KERNELS, Some("tilted-kernels")),
        (HARMONICS, Some("harmonics")),
    ] {
        let model = read_any(text).unwrap();
        write_any_model(&path, &model).unwrap();
        assert_eq!(read_any_model(&path).unwrap(), model);
        match kind {
            None => assert_eq!(read_model(&path).ok().as_ref(), model.as_network()),
            Some(kind) => assert!(read_model(&path).unwrap_err().to_string().contains(kind)),
        }
    }
}

#[test]
fn a_record_gives_its_trained_model() {
    let path = "tests/fixtures/sweep_v1/record.json";
    let trained = Record::read_any(path).unwrap().model;
    assert_eq!(Model::from(read_model(path).unwrap()), trained);
    assert_eq!(read_any_model(path).unwrap(), trained);

    let record = |model| format!(r#"{{"version": 2, "checksum": "", "settings": {{}}{model}}}"#);
    let holding = record(format!(r#", "model": {TILTED_KERNELS}"#));
    assert_eq!(read_any(&holding), Ok(read_any(TILTED_KERNELS).unwrap()));
    let error = read_any(&record(String::new())).unwrap_err();
    assert!(error.contains("no trained model"), "{error}");
    // A network's own notes do not make it a record.
    let noted = FIRST_VERSION.replace("\"fit\"", r#""checksum": "ab", "model""#);
    assert_eq!(read(&noted), Ok(read(FIRST_VERSION).unwrap()));
}

#[test]
fn each_fault_of_the_second_version_is_named() {
    let changes = [
        ("tilted-kernels", "flow", "`kind` must be"),
        ("\"tilt\"", "\"tlit\"", "`tlit`"),
        ("\"counts\"", "\"count\"", "`count`"),
        ("biases", "bias", "`bias`"),
        (
            "\"counts\": [3, 1]",
            "\"coefficients\": [[1]]",
            "has no key `coefficients`",
        ),
        ("\"uniform\": 0.1,", "", "needs the key `uniform`"),
        ("[3, 1]", "[3]", "`counts` has 1 entries"),
        ("[3, 1]", "[3, -1]", "`counts` holds -1"),
        ("[[1, 0, 0], [0, 0.6, 0.8]]", "[]", "`centres` is empty"),
        ("[1, 0, 0]", "[1, 0]", "entry 1 of `centres` has 2"),
        ("[1, 0, 0]", "[2, 0, 0]", "`centres`: point 1 has length 2"),
        ("[400, 50]", "[400]", "`concentrations` has 1 entries"),
        ("[400, 50]", "[400, -5]", "`concentrations` holds -5"),
        ("\"uniform\": 0.1", "\"uniform\": 0.5", "weights` holds 1.4"),
        ("[[0, 0, 1]]", "[[0, 1]]", "`tilt`: entry 1"),
    ];
    for (old, new, cause) in changes {
        let error = read_any(&TILTED_KERNELS.replace(old, new)).expect_err(new);
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn every_kind_of_the_second_version_refuses_an_unknown_key_and_takes_a_comment() {
    let with = |text: &str, entry| read_any(&text.replacen('{', &format!("{{{entry}, "), 1));
    for text in [HARMONICS, TILTED_KERNELS] {
        let error = with(text, r#""scale": 2"#).unwrap_err();
        assert!(error.contains("`scale`"), "{error}");
    }
    let tilt = format!(r#""tilt": {FIRST_VERSION}"#);
    assert!(with(HARMONICS, &tilt).unwrap_err().contains("`tilt`"));
    let noted = with(HARMONICS, r#""comment": "mine", "fit": {}"#);
    assert_eq!(noted, Ok(read_any(HARMONICS).unwrap()));
}
