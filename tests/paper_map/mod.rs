//! The paper map leaves nothing out, and says what the checks say.

mod references;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

const MAP: &str = "paper_map.md";

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn read(path: impl AsRef<Path>) -> String {
    let path = root().join(path);
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// The files of one kind in a folder, and in its folders down to `depth`.
fn files(folder: impl AsRef<Path>, extension: &str, depth: usize) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(root().join(folder)).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() && depth > 0 {
            found.extend(files(&path, extension, depth - 1));
        } else if path.extension().is_some_and(|kind| kind == extension) {
            found.push(path);
        }
    }
    found.sort();
    found
}

fn stem(path: &Path) -> &str {
    path.file_stem().unwrap().to_str().unwrap()
}

fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_character(c))
        .filter(|word| !word.is_empty())
}

/// Whether Rust source declares an item, a field or a variant of this name. Comments do not count.
fn declares(source: &str, name: &str) -> bool {
    const QUALIFIERS: [&str; 3] = ["pub", "crate", "super"];
    const ITEMS: [&str; 8] = [
        "fn", "struct", "enum", "trait", "const", "static", "type", "mod",
    ];
    let mut code = source
        .lines()
        .map(str::trim)
        .filter(|line| !line.starts_with("//"));
    code.any(|line| {
        let mut rest = words(line)
            .skip_while(|word| QUALIFIERS.contains(word))
            .peekable();
        let is_item = rest.next_if(|word| ITEMS.contains(word)).is_some();
        rest.next_if_eq(&"fn");
        let is_member = line.ends_with([',', '{']) && !line.contains(&format!("{name}::"));
        rest.next() == Some(name) && (is_item || is_member)
    })
}

/// The text and the target of each link and image.
fn links(prose: &str) -> impl Iterator<Item = (&str, &str)> {
    prose.match_indices("](").filter_map(|(middle, _)| {
        let (before, after) = (&prose[..middle], &prose[middle + 2..]);
        let target = after.split([')', ' ']).next()?;
        Some((&before[before.rfind('[')? + 1..], target))
    })
}

/// Every row that the paper calls for.
fn labels() -> Vec<String> {
    let counts = [
        ("Theorem", 11),
        ("Lemma", 10),
        ("Corollary", 2),
        ("Assumption", 3),
        ("Observation", 2),
        ("Algorithm", 1),
        ("Figure", 7),
    ];
    let numbered = counts
        .iter()
        .flat_map(|&(kind, count)| (1..=count).map(move |n| format!("{kind} {n}")));
    let sections = "1 2 3 3.1 3.2 4 4.1 4.2 5 5.1 5.2 5.3 6 7"
        .split(' ')
        .map(|n| format!("§{n}"));
    let appendices = "A B B.1 B.2 C D D.1 D.2 D.3 E"
        .split(' ')
        .map(|n| format!("App. {n}"));
    numbered
        .chain((1..=46).map(|n| format!("({n})")))
        .chain(sections)
        .chain(appendices)
        .collect()
}

/// The rows and the check modules that a map lacks.
fn omissions(map: &str) -> Vec<String> {
    let mut missing = labels();
    missing.retain(|label| !map.contains(&format!("\n| {label} |")));
    let modules = files("theory_checks", "rs", 0);
    let unlinked = modules.iter().map(|path| stem(path)).filter(|&module| {
        module != "main" && !map.contains(&format!("(theory_checks/{module}.rs)"))
    });
    missing.extend(unlinked.map(str::to_owned));
    missing
}

/// The opening comment of the first check that a row links to, as one line.
fn header_of_check(row: &str) -> Option<String> {
    let (_, check) = links(row).find(|(_, target)| target.starts_with("theory_checks/"))?;
    Some(read(check).replace("\r\n", "\n").replace("\n//!", ""))
}

/// The rows whose bold verdict is not the opening clause of the verdict in their first check.
fn disagreements(map: &str) -> Vec<&str> {
    let disagrees = |row: &str| {
        let stated = row.strip_prefix('|')?.split("**").nth(1)?;
        let header = header_of_check(row)?;
        let (_, verdict) = header.split_once("**Verdict.** ").unwrap_or_default();
        let agrees = verdict
            .strip_prefix(stated)
            .is_some_and(|rest| rest.starts_with(['.', ',', ':', ';']));
        Some(!agrees)
    };
    map.lines()
        .filter(|row| disagrees(row) == Some(true))
        .collect()
}

/// The rows of the table under a heading, without its header.
fn rows<'a>(map: &'a str, heading: &str) -> impl Iterator<Item = &'a str> {
    let (_, section) = map.split_once(&format!("\n## {heading}")).expect(heading);
    let lines = section.lines().take_while(|line| !line.starts_with("## "));
    lines.filter(|line| line.starts_with('|')).skip(2)
}

fn label(row: &str) -> &str {
    row.split('|').nth(1).unwrap().trim()
}

/// The rows with a verdict that do not end in a kind of evidence.
fn without_evidence(map: &str) -> Vec<&str> {
    const KINDS: [&str; 4] = ["exact", "by quadrature", "statistical", "illustrated"];
    const TABLES: [&str; 5] = [
        "Statements",
        "Unnumbered claims",
        "What we add",
        "Algorithm and figures",
        "Equations",
    ];
    let has_evidence = |row: &str| {
        KINDS
            .iter()
            .any(|kind| row.ends_with(&format!(" | {kind} |")))
    };
    let all_rows = TABLES.iter().flat_map(|heading| rows(map, heading));
    all_rows.filter(|row| !has_evidence(row)).collect()
}

/// The class that colours a statement in the graph, from its verdict in bold.
fn colour(row: &str) -> &'static str {
    match row.split("**").nth(1).unwrap_or_default() {
        "Holds" => "holds",
        "Holds once corrected" | "A sketch whose core holds" | "The outer equality holds" => {
            "corrected"
        }
        "The proof has gaps" => "gaps",
        "False as printed" => "refuted",
        "A hypothesis" => "hypothesis",
        other if other.starts_with("Cited") || other.starts_with("Illustrated") => "cited",
        other => panic!("give the verdict {other:?} a colour"),
    }
}

/// The colours and arrows that the graph has and should not, or lacks.
fn faults_of_graph(map: &str) -> Vec<String> {
    let graph = map
        .split("```")
        .find_map(|block| block.strip_prefix("mermaid"));
    let lines = || graph.expect("a graph").lines().map(str::trim);
    let (mut names, mut drawn, mut wanted) = (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
    for (node, class) in lines().filter_map(|line| line.split_once("\"]:::")) {
        let (id, name) = node.split_once("[\"").unwrap();
        names.insert(id, name);
        drawn.insert(format!("{name} is {class}"));
        assert!(
            lines().any(|line| line.starts_with(&format!("classDef {class} "))),
            "{class} has no colour"
        );
    }
    for (from, to) in lines().filter_map(|line| line.split_once(" --> ")) {
        drawn.extend(
            from.split(" & ")
                .map(|from| format!("{} rests on {}", names[to], names[from])),
        );
    }
    let statements = rows(map, "Statements").map(|row| (row, colour(row)));
    let added =
        rows(map, "What we add").filter(|row| names.values().any(|name| *name == label(row)));
    for (row, class) in statements.chain(added.map(|row| (row, "added"))) {
        wanted.insert(format!("{} is {class}", label(row)));
        if let Some((_, rest)) = header_of_check(row).unwrap().split_once("**Rests on.** ") {
            let premises = rest.split('.').next().unwrap().split(", ");
            wanted.extend(premises.map(|premise| format!("{} rests on {premise}", label(row))));
        }
    }
    let extra = drawn
        .difference(&wanted)
        .map(|fact| format!("wrongly drawn: {fact}"));
    let lacking = wanted
        .difference(&drawn)
        .map(|fact| format!("not drawn: {fact}"));
    extra.chain(lacking).collect()
}

#[test]
fn the_graph_has_the_colours_of_the_verdicts_and_the_arrows_of_the_checks() {
    let map = read(MAP);
    assert_eq!(faults_of_graph(&map), [""; 0]);
    let kinder = map.replace("\"Theorem 4\"]:::refuted", "\"Theorem 4\"]:::holds");
    let expected = [
        "wrongly drawn: Theorem 4 is holds",
        "not drawn: Theorem 4 is refuted",
    ];
    assert_eq!(faults_of_graph(&kinder), expected);
    let rerouted = map.replace("L8 --> L7", "L3 --> L7");
    let expected = [
        "wrongly drawn: Lemma 7 rests on Lemma 3",
        "not drawn: Lemma 7 rests on Lemma 8",
    ];
    assert_eq!(faults_of_graph(&rerouted), expected);
}

#[test]
fn every_verdict_says_how_strong_its_evidence_is() {
    let map = read(MAP);
    assert_eq!(without_evidence(&map), [""; 0]);
    let vague = map.replacen(" | statistical |", " | strong |", 1);
    assert_eq!(without_evidence(&vague).len(), 1);
}

#[test]
fn the_map_has_every_part_of_the_paper_and_every_check() {
    let missing = omissions(&read(MAP));
    assert!(missing.is_empty(), "add these to {MAP}: {missing:?}");
}

#[test]
fn the_map_gives_the_verdicts_that_the_checks_give() {
    let map = read(MAP);
    let rows = disagreements(&map);
    assert!(
        rows.is_empty(),
        "these differ from their checks:\n{}",
        rows.join("\n")
    );
}

#[test]
fn every_check_is_compiled_and_states_its_claim_verdict_oracle_and_control() {
    let main = read("theory_checks/main.rs");
    for path in files("theory_checks", "rs", 0)
        .iter()
        .filter(|path| stem(path) != "main")
    {
        assert!(declares(&main, stem(path)), "main.rs lacks {}", stem(path));
        let source = read(path);
        for part in ["**Claim", "**Verdict", "**Oracle", "**Control"] {
            assert!(source.contains(part), "{} lacks {part}", stem(path));
        }
    }
}

#[test]
fn every_numbered_statement_has_a_property() {
    let map = read(MAP);
    for row in rows(&map, "Statements") {
        let check = header_of_check(row).unwrap();
        assert!(check.contains("for_all("), "{} has none", label(row));
    }
}

#[test]
fn a_missing_row_a_missing_check_and_a_kinder_verdict_are_caught() {
    let map = read(MAP);
    let thinner = map
        .replace("| Lemma 9 |", "| |")
        .replace("lemma_09_kl_convexity.rs", "");
    let missing = omissions(&thinner);
    for expected in ["Lemma 9", "lemma_09_kl_convexity"] {
        assert!(missing.iter().any(|label| label == expected), "{missing:?}");
    }
    let kinder = map.replacen("**Holds once corrected**", "**Holds**", 1);
    assert_eq!(disagreements(&kinder).len(), disagreements(&map).len() + 1);
}
