//! The links, names and test commands in every document point at things that exist.

use std::collections::BTreeSet;
use std::path::Path;

use super::{MAP, declares, files, is_word_character, links, read, root, stem, words};

/// Markdown without its fenced blocks.
fn prose(markdown: &str) -> String {
    markdown.split("```").step_by(2).collect()
}

/// The anchor that GitHub gives each heading.
fn anchors(markdown: &str) -> BTreeSet<String> {
    let slug = |heading: &str| {
        let title = heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-");
        title.replace(|c: char| !(c.is_alphanumeric() || c == '-' || c == '_'), "")
    };
    prose(markdown)
        .lines()
        .filter(|line| line.starts_with('#'))
        .map(slug)
        .collect()
}

/// Whether a link leads somewhere and, if its text is a Rust name, to the file that declares it.
fn link_is_sound(document: &Path, text: &str, target: &str) -> bool {
    let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
    let path = match file {
        "" => document.to_owned(),
        _ => document.with_file_name(file),
    };
    if !path.exists() {
        return false;
    }
    if path.extension().is_some_and(|kind| kind == "md") && !anchor.is_empty() {
        return anchors(&read(&path)).contains(anchor);
    }
    let name = text
        .strip_prefix('`')
        .and_then(|text| text.strip_suffix('`'));
    match name.filter(|name| name.chars().all(|c| is_word_character(c) || c == ':')) {
        Some(name) if file.ends_with(".rs") => {
            let source = read(&path);
            let module = match stem(&path) {
                "mod" | "main" => stem(path.parent().unwrap()),
                own => own,
            };
            let mut segments = name.rsplit("::");
            let last = segments.next().unwrap();
            (last == module || declares(&source, last))
                && segments
                    .all(|owner| target.contains(owner) || words(&source).any(|word| word == owner))
        }
        _ => true,
    }
}

/// What the Rust sources are called, and what they say.
struct Sources {
    /// Each test as `module::function`.
    tests: Vec<String>,
    words: BTreeSet<String>,
}

impl Sources {
    fn new() -> Self {
        let (mut tests, mut all_words) = (Vec::new(), BTreeSet::new());
        for path in ["src", "figures", "tests", "theory_checks", "benches"]
            .iter()
            .flat_map(|folder| files(folder, "rs", 4))
        {
            let source = read(&path);
            let module = path.strip_prefix(root()).unwrap().with_extension("");
            let module: Vec<_> = module
                .iter()
                .skip(1)
                .map(|part| part.to_str().unwrap())
                .collect();
            for test in source.split(concat!("#[", "test]")).skip(1) {
                let function = words(test).skip_while(|word| *word != "fn").nth(1).unwrap();
                tests.push(format!("{}::{function}", module.join("::")));
            }
            // This file quotes names that must not exist.
            let text = if path.ends_with("paper_map/references.rs") {
                tests.join(" ")
            } else {
                source
            };
            all_words.extend(words(&text).chain([stem(&path)]).map(str::to_owned));
        }
        Self {
            tests,
            words: all_words,
        }
    }

    /// Whether `cargo test ARGUMENTS` would find its target and at least one test.
    fn can_run(&self, arguments: &str) -> bool {
        let mut arguments = arguments
            .split_whitespace()
            .take_while(|argument| *argument != "--");
        while let Some(argument) = arguments.next() {
            if argument == "--test" {
                let target = arguments.next().unwrap_or_default();
                if !read("Cargo.toml").contains(&format!("[[test]]\nname = \"{target}\"")) {
                    return false;
                }
            } else if !argument.starts_with('-') {
                let is_placeholder = !argument.contains(char::is_lowercase);
                return is_placeholder || self.tests.iter().any(|test| test.contains(argument));
            }
        }
        true
    }

    /// The links, names and test commands of a document that lead nowhere.
    fn stale(&self, document: &Path, markdown: &str) -> Vec<String> {
        let prose = prose(markdown);
        let local = links(&prose).filter(|(_, target)| !target.contains(':'));
        let broken = local.filter(|(text, target)| !link_is_sound(document, text, target));
        let mut stale: Vec<String> = broken
            .map(|(text, target)| format!("[{text}]({target})"))
            .collect();

        // A name of three words or more in code font is taken for a test's, or another of ours.
        let spans = prose.split('`').skip(1).step_by(2);
        let names = spans.flat_map(|span| span.split("::")).filter(|span| {
            span.matches('_').count() >= 2
                && span
                    .chars()
                    .all(|c| is_word_character(c) && !c.is_uppercase())
        });
        stale.extend(
            names
                .filter(|name| !self.words.contains(*name))
                .map(str::to_owned),
        );

        for rest in markdown.split("cargo test").skip(1) {
            let arguments = rest
                .split(['`', '\n', '#', '|', '&', ';', '>'])
                .next()
                .unwrap();
            let arguments = arguments.split("  ").next().unwrap();
            if !self.can_run(arguments) {
                stale.push(format!("cargo test{arguments}"));
            }
        }
        stale
    }
}

#[test]
fn every_link_name_and_test_command_in_the_documents_is_current() {
    let (sources, mut stale) = (Sources::new(), Vec::new());
    for document in [files("", "md", 0), files("docs", "md", 2)].concat() {
        let found = sources.stale(&document, &read(&document));
        stale.extend(
            found
                .iter()
                .map(|what| format!("{}: {what}", document.display())),
        );
    }
    assert!(
        stale.is_empty(),
        "these lead nowhere:\n{}",
        stale.join("\n")
    );
}

#[test]
fn each_kind_of_stale_reference_is_caught() {
    let (sources, document) = (Sources::new(), root().join(MAP));
    let norms = "(src/sec3_setting/norms.rs)";
    for (sound, stale) in [
        ("[map](paper_map.md)", "[map](papermap.md)"),
        ("[here](#statements)", "[here](#statement)"),
        (
            "[there](paper_map.md#equations)",
            "[there](paper_map.md#equation)",
        ),
        (
            &format!("[`f1_norm`]{norms}"),
            &format!("[`f1_nor`]{norms}"),
        ),
        (
            &format!("[`KernelSum`]{norms}"),
            &format!("[`Network`]{norms}"),
        ),
        (
            &format!("[`KernelSum::value`]{norms}"),
            &format!("[`KernelSums::value`]{norms}"),
        ),
        ("`evenness_is_needed`", "`oddness_is_needed`"),
        ("`cargo test lemma_05`", "`cargo test lemma_55`"),
        (
            "```\ncargo test --test programs paper_map\n```",
            "```\ncargo test --test map\n```",
        ),
    ] {
        assert_eq!(sources.stale(&document, sound), [""; 0]);
        assert_eq!(sources.stale(&document, stale).len(), 1, "{stale}");
    }
}
