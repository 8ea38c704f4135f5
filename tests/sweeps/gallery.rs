//! The gallery can be audited: today's code made it, and its tables give the published verdicts.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::support::Folder;

const GALLERY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/figures/gallery");

fn published(name: &str) -> String {
    fs::read_to_string(Path::new(GALLERY).join(name)).expect(name)
}

#[test]
fn report_on_a_copy_gives_the_published_verdicts() {
    let folder = Folder::copy_of(GALLERY.as_ref());
    let said = folder.run("report --out .");
    assert!(
        !said.contains("does not match") && !said.contains("left out"),
        "{said}"
    );
    assert!(
        folder.text("report.md") == published("report.md"),
        "report.md is stale"
    );
    let verdicts = |folder: &Folder| {
        Vec::from_iter(
            folder
                .rows("report.csv")
                .iter()
                .map(|row| row["verdict"].clone()),
        )
    };
    let expected = verdicts(&Folder::copy_of(GALLERY.as_ref()));
    assert_eq!(verdicts(&folder), expected);

    // The control: with the spaces exchanged in one table, both the verdicts and the digest tell.
    let exchanged = published("figure3_runs.csv")
        .replace(",f1,", ",f0,")
        .replace(",f2,", ",f1,");
    fs::write(
        folder.path("figure3_runs.csv"),
        exchanged.replace(",f0,", ",f2,"),
    )
    .unwrap();
    assert!(folder.run("report --out .").contains("does not match"));
    assert_ne!(verdicts(&folder), expected);
}

#[test]
fn every_picture_is_of_full_size_and_of_todays_numerics() {
    let folder = Folder::with_fixture("pinned");
    folder.run("run pinned.toml --out .");
    let today: Value = serde_json::from_str(&folder.text("pinned.json")).unwrap();
    let files = fs::read_dir(GALLERY).unwrap().flatten();
    let names =
        files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".png")?.to_owned()));
    let names = Vec::from_iter(names);
    assert_eq!(
        names.len(),
        7 + 7 + 5,
        "figures, studies and examples: {names:?}"
    );
    for name in names {
        let record: Value = serde_json::from_str(&published(&format!("{name}.json"))).unwrap();
        assert_eq!(
            record["numerics"], today["numerics"],
            "{name}: run figures/gallery/remake"
        );
        assert!(record["quick"] == false && record["seed"] == 0, "{name}");
        for table in record["tables"].as_object().unwrap().keys() {
            assert!(!published(table).is_empty(), "{table}");
        }
    }
}
