"""Measures what share of small faults in the code the tests catch. docs/testing.md has the method.

A build for each fault would take days. So a copy of the checkout is built once, with every
sampled fault behind a switch that reads an environment variable. The work is kept in
target/mutants/SEED, and the same command resumes it.
"""

import argparse
import json
import os
import random
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tree_sitter_rust
from tree_sitter import Language, Node, Parser

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target/mutants"
PARTS = {
    "theory": ["sec3_*", "sec4_*", "sec5_*", "app_*"],
    "experiments": ["sec6_*", "runner"],
}
PAIRS = ["+ -", "* /", "+= -=", "*= /=", "< >", "<= >=", "== !=", "&& ||", "min max", "true false"]
SWAPS = {a: b for pair in PAIRS for a, b in (pair.split(), pair.split()[::-1])}
# No switch can stand in these. The arguments of a macro are not parsed, so they have no site.
CONSTANT = ("const_item", "static_item", "const_block", "enum_item", "_pattern", "_type")
OPAQUE = ("type_arguments", "attribute_item", "token_tree")
EFFECTS = ("call_expression", "assignment_expression", "compound_assignment_expr", "try_expression")
# These read the source, and would see the switches.
SKIPPED = ("architecture::", "paper_map::")
# These compare with stored output. They wait for the tests that take under PIN_DELAY seconds.
PIN_DELAY = 2
PINS = ("pinned", "::gallery::", "::stored_formats::", "a_dry_run_lists_the_papers_sizes")
PASSED: tuple[str, set[str]] = "passed", set()
SWITCH = """
/// Whether a mutant is on. The first call notes that its site was reached.
#[inline(always)]
pub(crate) fn mutant(id: usize) -> bool {
    use std::{env::var, io::Write, sync::atomic::{AtomicU8, Ordering::Relaxed}};
    static STATES: [AtomicU8; 1 << 12] = [const { AtomicU8::new(0) }; 1 << 12];
    #[cold]
    #[inline(never)]
    fn first(id: usize) -> bool {
        let on = var("MUTANTS").unwrap().split(' ').any(|word| word == id.to_string());
        let mut log = std::fs::File::options().append(true).open(var("REACHED").unwrap()).unwrap();
        log.write_all(format!("{id} ").as_bytes()).unwrap();
        STATES[id].store(1 + u8::from(on), Relaxed);
        on
    }
    let state = STATES[id].load(Relaxed);
    state != 1 && (state == 2 || first(id))
}
"""


@dataclass
class Site:
    """A node of the syntax tree, in which `token` is to become `new`."""

    part: str
    file: str
    node: Node
    token: Node
    new: str

    def __str__(self) -> str:
        old, whole = (" ".join(text(node).split())[:70] for node in (self.token, self.node))
        place = f"{self.file}:{self.token.start_point.row + 1}"
        return f"{place}: `{old}` → `{self.new}`" + (f" in `{whole}`" if whole != old else "")


def text(node: Node) -> str:
    return (node.text or b"").decode()


def change(node: Node) -> tuple[Node, str] | None:
    """The one fault that this node can have: a token, and what replaces it."""
    kind, field, parent = node.type, node.child_by_field_name, node.parent
    if kind == "boolean_literal":
        return node, SWAPS[text(node)]
    if kind in ("float_literal", "integer_literal") and parent:
        if node in (parent.child_by_field_name("field"), parent.child_by_field_name("length")):
            return None
        old = text(node)
        if kind == "integer_literal" and "f" not in old:
            return node, f"({old} + 1)"
        is_zero = not old.removesuffix("f64").removesuffix("f32").strip("0._")
        return node, f"({old} + 1.0)" if is_zero else f"({old} * 2.0)"
    if kind == "unary_expression" and text(node)[0] in "-!":
        return node.children[0], ""
    if kind == "expression_statement" and node.children[0].type in EFFECTS:
        return node, ""
    callee = field("function")
    token = callee.child_by_field_name("field") if callee else field("operator")
    return (token, SWAPS[text(token)]) if token and text(token) in SWAPS else None


def sites_in(node: Node, part: str, file: str) -> Iterator[Site]:
    before = node.prev_named_sibling
    is_test = before and text(before) == "#[cfg(test)]"
    is_const = any(c.type == "function_modifiers" and "const" in text(c) for c in node.children)
    if is_test or is_const or node.type.endswith(CONSTANT + OPAQUE):
        return
    if fault := change(node):
        yield Site(part, file, node, *fault)
    test = node.child_by_field_name("condition")
    if node.type == "if_expression" and test and not test.type.startswith("let_"):
        yield Site(part, file, test, test, "false")
    for child in node.children:
        yield from sites_in(child, part, file)


def sample(copy: Path, seed: int, counts: list[int]) -> list[Site]:
    """Draws the sites of each part uniformly, without replacement."""
    parser, drawn = Parser(Language(tree_sitter_rust.language())), []
    for (part, folders), count in zip(PARTS.items(), counts, strict=True):
        sites: list[Site] = []
        for path in sorted(p for folder in folders for p in copy.glob(f"{folder}/**/*.rs")):
            if path.name != "tests.rs":
                tree = parser.parse(path.read_bytes()).root_node
                sites += sites_in(tree, part, str(path.relative_to(copy)))
        print(f"{part}: {count} of {len(sites)} sites")
        drawn += random.Random(seed).sample(sites, count)
    return drawn


def switched(node: Node, sites: dict[int, Site], edit: Site | None = None) -> str:
    """The node's text with a switch at each site, between comments that give its number."""
    inside = {
        n: site
        for n, site in sites.items()
        if node.start_byte <= site.node.start_byte and site.node.end_byte <= node.end_byte
    }
    if edit and edit.token == node:
        return edit.new
    for n, site in inside.items():
        if site.node == node:
            rest = {m: other for m, other in inside.items() if m != n}
            new, old = switched(node, rest, site), switched(node, rest)
            choice = f"if crate::mutant({n}) {{ {new} }} else {{ {old} }}"
            choice = choice if node.type == "expression_statement" else f"({choice})"
            return f"/*<{n}*/{choice}/*{n}>*/"
    if not inside and not edit:
        return text(node)
    source, done, pieces = node.text or b"", 0, []
    for child in node.children:
        pieces.append(source[done : child.start_byte - node.start_byte].decode())
        pieces.append(switched(child, inside, edit))
        done = child.end_byte - node.start_byte
    return "".join(pieces) + source[done:].decode()


def cargo(copy: Path, *arguments: str) -> list[Any]:
    command = ["cargo", *arguments, "--locked", "--message-format=json"]
    output = subprocess.run(command, cwd=copy, stdout=subprocess.PIPE, text=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def blamed(source: bytes, start: int, sites: list[int]) -> int:
    """The innermost switch around the byte at which an error starts, or else the nearest."""

    def distance(n: int) -> tuple[int, int]:
        left, right = source.find(b"/*<%d*/" % n), source.rfind(b"/*%d>*/" % n)
        return max(left - start, start - right, 0), right - left

    return min(sites, key=distance)


def plant(copy: Path, sites: dict[int, Site]) -> None:
    """Writes the switches into the copy, and takes from `sites` those that do not compile."""
    trees = {}
    for site in sites.values():
        trees[site.file] = site.node
        while parent := trees[site.file].parent:
            trees[site.file] = parent
    (copy / "src/lib.rs").write_text((copy / "original/lib.rs").read_text() + SWITCH)
    while True:
        for file, tree in trees.items():
            own = {n: site for n, site in sites.items() if site.file == file}
            (copy / "src" / file).write_text(switched(tree, own))
        *messages, last = cargo(copy, "check", "--lib")
        if last["success"]:
            return
        errors = [m["message"] for m in messages if m.get("message", {}).get("level") == "error"]
        culprits = set()
        for span in (span for error in errors for span in error["spans"] if span["is_primary"]):
            if near := [n for n, site in sites.items() if span["file_name"] == f"src/{site.file}"]:
                source = (copy / span["file_name"]).read_bytes()
                culprits.add(blamed(source, span["byte_start"], near))
        if not culprits:
            raise SystemExit("".join(error["rendered"] for error in errors))
        for n in culprits:
            print("does not compile:", sites.pop(n))


def build(copy: Path) -> dict[str, list[str]]:
    """The command of each test."""
    *messages, last = cargo(copy, "test", "--no-run", "--tests")
    if not last["success"]:
        raise SystemExit("".join(m["message"]["rendered"] for m in messages if "message" in m))
    tests = {}
    for program in (m["executable"] for m in messages if m.get("profile", {}).get("test")):
        for line in subprocess.check_output([program, "--list"], text=True).splitlines():
            if line.endswith(": test") and not line.startswith(SKIPPED):
                name = line.removesuffix(": test")
                tests[name] = [program, "--exact", name]
    return tests


def run(copy: Path, command: list[str], on: list[str], limit: float) -> tuple[str, set[str]]:
    """How a test ends with these mutants on, and which sites it reaches."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        log = Path(scratch, "reached")
        log.touch()
        settings = {"MUTANTS": " ".join(on), "REACHED": str(log), "TMPDIR": scratch}
        process = subprocess.Popen(
            ["prlimit", f"--data={4 << 30}", "--core=0", *command],
            cwd=copy,
            env=os.environ | settings | {"INSTA_UPDATE": "no"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            outcome = "failed" if process.wait(limit) else "passed"
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            outcome = "timed out"
        return outcome, set(log.read_text().split())


class Trial:
    """A copy of the checkout with its mutants, and what is known of them so far."""

    def __init__(self, seed: int, counts: list[int]) -> None:
        self.copy, self.lock = WORK / str(seed), threading.Lock()
        self.files = self.copy / "trial.json", WORK / "seconds.json"
        stored = [json.loads(file.read_text() if file.exists() else "{}") for file in self.files]
        self.state, self.seconds = stored
        if not self.state:
            for name in subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).split():
                (self.copy / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, self.copy / name)
            shutil.copytree(ROOT / "src", self.copy / "original", dirs_exist_ok=True)
            sites = dict(enumerate(sample(self.copy / "original", seed, counts)))
            plant(self.copy, sites)
            mutants = {
                str(n): {"part": site.part, "change": str(site), "fate": "not reached"}
                for n, site in sites.items()
            }
            self.state = {"mutants": mutants, "reach": {}, "groups": {}}
            self.save()
        self.mutants, self.tests = self.state["mutants"], build(self.copy)

    def save(self) -> None:
        for file, content in zip(self.files, (self.state, self.seconds), strict=True):
            file.write_text(json.dumps(content, indent=1, ensure_ascii=False))

    def measure(self, test: str) -> None:
        """Runs a test with no mutant on, for its time and the sites that it reaches."""
        start = time.monotonic()
        outcome, reached = run(self.copy, self.tests[test], [], 900)
        if outcome != "passed":
            # With no reach, it can catch nothing.
            print(f"{test} fails without a mutant, and is left out")
            reached = set()
        with self.lock:
            self.seconds[test] = time.monotonic() - start
            self.state["reach"][test] = sorted(reached)
            self.save()

    def groups(self, test: str) -> list[list[str]]:
        """The groups of mutants that this test has yet to meet. At first, all are one group."""
        with self.lock:
            groups: list[list[str]] = self.state["groups"].setdefault(test, [list(self.mutants)])
            return groups

    def attack(self, test: str) -> None:
        """Runs a test with its next group on. If it fails, halves the group to find the causes.

        A mutant is caught only if the test fails with it alone, and passes without it.
        """
        groups, seconds = self.groups(test), self.seconds[test]
        reach = self.state["reach"].get(test, self.mutants)
        group = [n for n in groups[-1] if n in reach and "test" not in self.mutants[n]]
        limit = 3 * seconds + 1 if len(group) > 1 else 5 * seconds + 5
        outcome, reached = run(self.copy, self.tests[test], group, limit) if group else PASSED
        if outcome != "passed" and test not in self.state["reach"]:
            # Its time is from an earlier sample, and it has not yet passed in this one.
            self.measure(test)
            if outcome == "timed out" or not self.state["reach"][test]:
                return
        suspects = [n for n in group if n in reached]
        if outcome != "passed" and not suspects:
            self.measure(test)
            return
        with self.lock:
            groups.pop()
            for mutant in (self.mutants[n] for n in suspects if "test" not in self.mutants[n]):
                mutant["fate"] = "survived"
                if outcome != "passed" and len(group) == 1:
                    mutant.update(fate="failed a pin" if is_pin(test) else outcome, test=test)
            if outcome != "passed" and len(group) > 1:
                groups += [[n for n in group if n not in reached], suspects[::2], suspects[1::2]]
            if group:
                self.save()

    def report(self) -> None:
        left = sum(bool(self.groups(test)) for test in self.tests)
        for mutant in sorted(self.mutants.values(), key=lambda mutant: mutant["change"]):
            if mutant["fate"] != "failed" and not left:
                print(f"{mutant['fate']:12} {mutant['change']}")
        for part in PARTS:
            fates = Counter(m["fate"] for m in self.mutants.values() if m["part"] == part)
            print(f"{part}: {fates.total()} compile, {dict(fates)}")
        print(f"{left} tests are left to run")


def is_pin(test: str) -> bool:
    return any(word in test for word in PINS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument(
        "counts", type=int, nargs=2, help=f"sites to draw from {' and '.join(PARTS)}"
    )
    parser.add_argument("--minutes", type=float, default=1e9, help="start no test after this long")
    parser.add_argument("--slowest", type=float, default=1e9, help="put off tests of more seconds")
    options = parser.parse_args()
    end = time.monotonic() + 60 * options.minutes
    os.environ["CARGO_TARGET_DIR"] = str(WORK / "target")
    trial = Trial(options.seed, options.counts)

    def measure(test: str) -> None:
        if test not in trial.seconds and time.monotonic() < end:
            trial.measure(test)

    def attack(test: str) -> None:
        while trial.groups(test) and time.monotonic() < end:
            trial.attack(test)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(measure, trial.tests))
        tests = [
            t for t in trial.seconds if t in trial.tests and trial.seconds[t] <= options.slowest
        ]
        tests.sort(key=lambda test: trial.seconds[test] + PIN_DELAY * is_pin(test))
        list(pool.map(attack, tests))
    trial.save()
    trial.report()


if __name__ == "__main__":
    main()
