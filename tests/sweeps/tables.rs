//! What goes into a table comes back out of it.

use std::fs;

use super::support::{Folder, tiny_with};

const SMALL: &str = "estimators = ['mle']\nspaces = ['f1']\nstep_sizes = [1.0]\nlambdas = [0.0]";

#[test]
fn any_label_is_drawn_stored_and_reported_as_it_was_written() {
    let labels = [
        "#1",
        "#2",
        "True",
        "TRUE",
        "=1+1",
        "max(x1; x2) | \"a\"",
        "two\nlines",
        "0,5",
        "0.5",
        "'tis",
        "---",
    ];
    let variants = labels.map(|label| format!("[[variant]]\nlabel = {label:?}\n"));
    let folder = Folder::with_experiment(&tiny_with(&format!("{SMALL}\n{}", variants.concat())));
    let said = folder.run("run e.toml --out .");
    assert!(said.contains(r"two\nlines  "), "{said}");
    let picture = folder.text("tiny.svg");
    assert_eq!(picture.matches("F₁, ").count(), labels.len());
    assert!(picture.contains("F₁, two lines") && picture.contains("F₁, =1+1"));
    let rows = folder.rows("tiny.csv");
    assert!(rows.iter().any(|row| row["variant"] == "'=1+1"));

    // As it is, and as a spreadsheet with decimal commas would save it.
    let mut saved = csv::WriterBuilder::new()
        .delimiter(b';')
        .terminator(csv::Terminator::CRLF)
        .from_writer(Vec::new());
    saved.write_record(rows[0].keys()).unwrap();
    for row in &rows {
        let cell = |name: &String| match &**name {
            "mean" | "sd" => row[name].replace('.', ","),
            _ => row[name].clone(),
        };
        saved.write_record(rows[0].keys().map(cell)).unwrap();
    }
    for table in [folder.text("tiny.csv").into(), saved.into_inner().unwrap()] {
        fs::write(folder.path("tiny.csv"), table).unwrap();
        folder.run("run e.toml --out . --plot-only");
        assert!(folder.text("tiny.svg") == picture);
    }
    let said = folder.run("report --out .");
    assert_eq!(said.matches("mle in f1: slope").count(), labels.len());
}

#[test]
fn one_repetition_shows_no_spread() {
    let folder = Folder::with_experiment(&tiny_with(&format!("{SMALL}\nrepetitions = 1")));
    assert!(!folder.run("run e.toml --out .").contains('±'));
    assert!(
        folder
            .rows("tiny.csv")
            .iter()
            .all(|row| row["sd"].is_empty())
    );
    let picture = folder.text("tiny.svg");
    let has_band = |svg: &str| svg.contains(r#"opacity="0.16""#);
    assert!(!has_band(&picture));

    // Earlier releases wrote 0.
    let older = folder.text("tiny.csv").replace(",,1,", ",0.0,1,");
    fs::write(folder.path("tiny.csv"), older).unwrap();
    folder.run("run e.toml --out . --plot-only");
    assert!(folder.text("tiny.svg") == picture);

    assert!(
        folder
            .run("run e.toml --out . --repetitions 2")
            .contains('±')
    );
    assert!(has_band(&folder.text("tiny.svg")));
}

#[test]
fn a_comma_that_may_group_thousands_is_refused() {
    let folder = Folder::new();
    let draw = |code, table: &str| {
        fs::write(folder.path("figure5.csv"), table).unwrap();
        folder.expect(code, "figure 5 --out . --plot-only")
    };
    assert!(draw(1, "iteration\tkl\n1\t1,250\n2\t0.5\n").contains("`1,250`"));
    assert!(draw(1, "iteration;kl\r\n1;0,5\r\n\r\n2;x\r\n").contains("line: 4"));
    draw(0, "iteration\tkl\n1\t1,250\n2\t0,5\n");
}
