//! Imports run one way: down the table of `ARCHITECTURE.md`, and in no circle within a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The folders of the table, from the top.
fn layers() -> Vec<String> {
    let page = fs::read_to_string(root().join("ARCHITECTURE.md")).unwrap();
    let folder = |line: &str| Some(line.strip_prefix("| `")?.split('`').next()?.to_owned());
    page.lines().filter_map(folder).collect()
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let within = |path: PathBuf| match path.is_dir() {
        true => sources(&path),
        false => vec![path],
    };
    let is_source =
        |path: &PathBuf| path.extension() == Some("rs".as_ref()) && !path.ends_with("tests.rs");
    paths.flat_map(within).filter(is_source).collect()
}

/// A file without its comments and its tests.
fn code(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap().replace('\r', "");
    let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let lines = text
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"));
    lines.collect::<Vec<_>>().join("\n")
}

/// The names that follow `prefix`, one at a time or in braces.
fn named_after<'a>(code: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    let word = |text: &'a str| {
        text.trim_start()
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .next()
            .unwrap()
    };
    code.split(prefix)
        .skip(1)
        .flat_map(move |rest| match rest.strip_prefix('{') {
            Some(list) => list
                .split('}')
                .next()
                .unwrap()
                .split(',')
                .map(word)
                .collect(),
            None => vec![word(rest)],
        })
}

#[test]
fn a_folder_imports_only_from_those_above_it() {
    let layers = layers();
    for entry in fs::read_dir(root().join("src")).unwrap().flatten() {
        let name = format!("src/{}", entry.file_name().display());
        assert!(
            entry.path().is_file() || name == "src/bin" || layers.contains(&name),
            "{name} is not in the map"
        );
    }
    for (place, layer) in layers.iter().enumerate() {
        for file in sources(&root().join(layer)) {
            for name in named_after(&code(&file), "crate::") {
                let below = layers[place + 1..]
                    .iter()
                    .find(|other| other.rsplit('/').next() == Some(name));
                assert_eq!(below, None, "{} imports from below", file.display());
            }
        }
    }
}

/// What is left after taking away, again and again, the nodes that import none of the others.
fn circles(
    mut imports: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
) -> BTreeMap<PathBuf, BTreeSet<PathBuf>> {
    loop {
        let before = imports.clone();
        imports.retain(|file, used| {
            used.retain(|other| other != file && before.contains_key(other));
            !used.is_empty() && before.values().any(|others| others.contains(file))
        });
        if imports == before {
            return imports;
        }
    }
}

#[test]
fn no_files_of_a_folder_import_each_other_in_a_circle() {
    let mut imports = BTreeMap::new();
    for file in layers()
        .iter()
        .flat_map(|layer| sources(&root().join(layer)))
    {
        let folder = file.parent().unwrap();
        let parent = [folder.join("mod.rs"), folder.with_extension("rs")]
            .into_iter()
            .find(|path| path.exists());
        let (parent, own) = (code(&parent.unwrap()), code(&file));
        // A name is a sibling module, or an item that the parent takes from one.
        let source = |name: &str| {
            let exports = |line: &&str| named_after(line, "::").any(|item| item == name);
            let export = parent
                .split("use ")
                .skip(1)
                .map(|rest| rest.split(';').next().unwrap())
                .find(exports);
            let module = export.map_or(name, |line| {
                line.trim_start_matches("self::")
                    .split("::")
                    .next()
                    .unwrap()
            });
            folder.join(module).with_extension("rs")
        };
        if !file.ends_with("mod.rs") {
            imports.insert(
                file.clone(),
                named_after(&own, "super::").map(source).collect(),
            );
        }
    }
    assert!(
        imports
            .values()
            .filter(|used: &&BTreeSet<_>| used.len() > 1)
            .count()
            > 30
    );
    assert_eq!(circles(imports), BTreeMap::new());

    let edge = |from: &str, to: &str| (from.into(), BTreeSet::from([to.into()]));
    assert_eq!(
        circles([edge("a", "b"), edge("b", "a"), edge("c", "a")].into()).len(),
        2
    );
}
