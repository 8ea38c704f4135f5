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
    let text = text.split("mod tests {").next().unwrap();
    let lines = text
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"));
    lines.collect::<Vec<_>>().join("\n")
}

/// The module that a file is, such as `["own_data", "maps"]` for `src/own_data/maps/mod.rs`.
fn module(file: &Path) -> Vec<String> {
    let path = file.strip_prefix(root()).unwrap().with_extension("");
    let names = path.iter().map(|name| name.display().to_string());
    names
        .filter(|name| name != "src" && name != "mod")
        .collect()
}

/// The words and marks of some code, with `::` as one mark.
fn tokens(code: &str) -> Vec<String> {
    let spaced = |c: char| match c.is_alphanumeric() || c == '_' {
        true => c.to_string(),
        false => format!(" {c} "),
    };
    let code: String = code.replace("::", "→").chars().map(spaced).collect();
    code.split_whitespace().map(String::from).collect()
}

/// Adds the paths that `tokens` open with, each behind `stem`. Returns the tokens after them.
fn expand<'a>(
    tokens: &'a [String],
    mut stem: Vec<String>,
    paths: &mut Vec<Vec<String>>,
) -> &'a [String] {
    let (first, mut rest) = tokens.split_first().unwrap();
    match first.as_str() {
        "{" => {
            while rest[0] != "}" {
                rest = expand(rest, stem.clone(), paths);
                rest = &rest[rest.iter().position(|t| t == "," || t == "}").unwrap()..];
                rest = &rest[usize::from(rest[0] == ",")..];
            }
            return &rest[1..];
        }
        "crate" => stem.clear(),
        "super" => drop(stem.pop()),
        "self" => {}
        _ => stem.push(first.clone()),
    }
    if rest.first().is_some_and(|next| next == "→") {
        return expand(&rest[1..], stem, paths);
    }
    paths.push(stem);
    rest
}

/// The paths from the crate's root of all that the `code` of a `module` names by `crate::` or `super::`.
fn imports(code: &str, module: &[String]) -> Vec<Vec<String>> {
    let (tokens, mut paths) = (tokens(code), Vec::new());
    let mut rest = &tokens[..];
    while let [first, second, ..] = rest {
        rest = match (first == "crate" || first == "super") && second == "→" {
            true => expand(rest, module.to_vec(), &mut paths),
            false => &rest[1..],
        };
    }
    paths
}

/// The file or subfolder of `folder` that a `name` comes from: its own, or the one that `mod.rs`
/// takes it from. There is none if `mod.rs` defines it.
fn source(folder: &Path, name: &str) -> Option<PathBuf> {
    let part = |name: &str| {
        let path = folder.join(name);
        (path.is_dir() || path.with_extension("rs").exists()).then_some(path)
    };
    part(name).or_else(|| {
        let front = ["mod.rs", "lib.rs"].map(|file| folder.join(file));
        let tokens = tokens(&code(front.iter().find(|file| file.exists())?));
        let mut paths = Vec::new();
        for start in (0..tokens.len()).filter(|&k| tokens[k] == "use") {
            expand(&tokens[start + 1..], Vec::new(), &mut paths);
        }
        part(
            &paths
                .iter()
                .find(|path| path.last().is_some_and(|last| last == name))?[0],
        )
    })
}

/// Each import between two parts of one folder, at any depth. A part is a file, or a subfolder with
/// all that it holds. The parts of `src` are the rows of the map.
fn edges() -> Vec<(PathBuf, PathBuf)> {
    let place = |module: &[String]| match module.first() {
        Some(first) if first == "figures" => root().join(module.join("/")),
        _ => root().join("src").join(module.join("/")),
    };
    let mut edges = Vec::new();
    for file in layers()
        .iter()
        .flat_map(|layer| sources(&root().join(layer)))
    {
        let own = module(&file);
        for path in imports(&code(&file), &own) {
            let shared = own.iter().zip(&path).take_while(|(a, b)| a == b).count();
            if shared < own.len().min(path.len()) {
                let other = match path[shared].as_str() {
                    "figures" if shared == 0 => Some(place(&path[..1])),
                    name => source(&place(&own[..shared]), name),
                };
                edges.extend(other.map(|other| (place(&own[..=shared]), other)));
            }
        }
    }
    edges
}

#[test]
fn paths_are_read_through_braces_and_supers() {
    let code = "use super::super::{a::{self, B as C}, d::E,}; pub(crate) fn f() { crate::g::h(1) }";
    let paths = imports(code, &["x", "y", "z"].map(String::from));
    let paths = Vec::from_iter(paths.iter().map(|path| path.join("::")));
    assert_eq!(paths, ["x::a", "x::a::B", "x::d::E", "g::h"]);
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
    let row = |part: &Path| layers.iter().position(|layer| root().join(layer) == part);
    for (from, to) in edges() {
        if let Some((own, other)) = row(&from).zip(row(&to)) {
            assert!(other < own, "{} imports {}", layers[own], layers[other]);
        }
    }
}

#[test]
fn only_the_command_line_imports_own_data() {
    let edges = edges().into_iter();
    let users = edges.filter(|(_, to)| *to == root().join("src/own_data"));
    assert_eq!(
        BTreeSet::from_iter(users.map(|(from, _)| from)),
        [root().join("src/cli")].into()
    );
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
fn no_parts_of_a_folder_import_each_other_in_a_circle() {
    let mut imports = BTreeMap::<_, BTreeSet<_>>::new();
    for (from, to) in edges() {
        imports.entry(from).or_default().insert(to);
    }
    // A subfolder is seen to import another, and a file through a name that `mod.rs` passes on.
    let own_data = |part: &str| root().join("src/own_data").join(part);
    let used = &imports[&own_data("fitting")];
    assert!(used.contains(&own_data("precision")) && used.contains(&own_data("density")));
    assert_eq!(circles(imports), BTreeMap::new());

    let edge = |from: &str, to: &str| (from.into(), BTreeSet::from([to.into()]));
    assert_eq!(
        circles([edge("a", "b"), edge("b", "a"), edge("c", "a")].into()).len(),
        2
    );
}
