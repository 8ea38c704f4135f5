//! Seeded quickcheck properties, and the search for a counter-example that a control needs.

use std::{cell::RefCell, fmt::Debug, marker::PhantomData, panic::Location, rc::Rc};

use quickcheck::{Arbitrary, Gen, QuickCheck, TestResult, Testable};

use super::{Comparison, random::setting, seed_for, suite_seed};

/// The longest `Vec` that quickcheck makes up.
const SIZE: usize = 10;

/// A control is shrunk on every run and only for show, so it gets no more tries than this.
const CONTROL_SHRINKS: usize = 40;

/// What a search has seen: its tightest comparison, and the smallest case that fails.
#[derive(Default)]
struct Findings {
    tightest: Option<Comparison>,
    counter_example: Option<(String, Comparison)>,
}

/// Lets quickcheck drive a closure, and keeps the measurements that it would throw away.
struct Property<Case, Check> {
    check: Check,
    /// How many smaller cases to try, once one has failed.
    shrinks: usize,
    findings: Rc<RefCell<Findings>>,
    case: PhantomData<Case>,
}

impl<Case, Check> Testable for Property<Case, Check>
where
    Case: Arbitrary + Debug,
    Check: Fn(Case) -> Comparison + 'static,
{
    fn result(&self, generator: &mut Gen) -> TestResult {
        let mut findings = self.findings.borrow_mut();
        let judge = |case: Case| (case.clone(), (self.check)(case));
        let (mut case, mut comparison) = judge(Case::arbitrary(generator));
        if comparison.passes() {
            findings.tightest = Some(match findings.tightest.take() {
                Some(earlier) => earlier.and(comparison),
                None => comparison,
            });
            return TestResult::passed();
        }
        let mut tries = 0..self.shrinks;
        let mut smaller_than = |case: &Case| {
            let mut candidates = case.shrink().zip(&mut tries).map(|(case, _)| judge(case));
            candidates.find(|(_, c)| c.fails())
        };
        while let Some(smaller) = smaller_than(&case) {
            (case, comparison) = smaller;
        }
        findings.counter_example = Some((format!("{case:?}"), comparison));
        TestResult::failed()
    }
}

/// Tries `cases` random cases, or `SHALLOW_EBM_CASES` if that is more. Returns how many it set out to try.
#[track_caller]
fn search<Case: Arbitrary + Debug>(
    cases: u64,
    shrinks: usize,
    check: impl Fn(Case) -> Comparison + 'static,
) -> (u64, Findings) {
    let cases = cases.max(setting("SHALLOW_EBM_CASES").unwrap_or(0));
    let seed = seed_for(&Location::caller().file().replace('\\', "/"));
    let findings = Rc::new(RefCell::default());
    let property = Property {
        check,
        shrinks,
        findings: Rc::clone(&findings),
        case: PhantomData,
    };
    let outcome = QuickCheck::new()
        .rng(Gen::from_size_and_seed(SIZE, seed))
        .tests(cases)
        .max_tests(cases)
        .quicktest(property);
    (outcome.unwrap_or(cases), findings.take())
}

/// Asserts that the comparison holds in every random case, and prints the tightest.
#[track_caller]
pub fn for_all<Case: Arbitrary + Debug>(cases: u64, check: impl Fn(Case) -> Comparison + 'static) {
    let (tried, findings) = search(cases, usize::MAX, check);
    if let Some((case, comparison)) = findings.counter_example {
        panic!("{comparison}\nfor {case} (seed {})", suite_seed());
    }
    let tightest = findings.tightest.expect("a property needs a case");
    println!("  holds     {tightest} (the tightest of {tried} cases)");
}

/// Asserts that some random case breaks the comparison, and prints that case, shrunk.
#[track_caller]
pub fn fails_for_some<Case: Arbitrary + Debug>(
    cases: u64,
    check: impl Fn(Case) -> Comparison + 'static,
) {
    let (tried, findings) = search(cases, CONTROL_SHRINKS, check);
    let Some((case, comparison)) = findings.counter_example else {
        panic!("none of {tried} cases is rejected (seed {})", suite_seed());
    };
    comparison.is_rejected();
    println!("            for {case}");
}

#[test]
fn a_counter_example_is_shrunk_to_the_smallest() {
    let (_, findings) = search(200, usize::MAX, |dimension: super::Dimension<2, 16>| {
        super::at_most("D", dimension.0 as f64, 4.0)
    });
    assert_eq!(findings.counter_example.unwrap().0, "Dimension(5)");
}

#[test]
fn networks_and_points_are_shrunk_too() {
    use super::{AnyNetwork, Dimension, Point, Several, at_most};
    type Case = (Dimension<2, 16>, AnyNetwork, Several<Point, 1, 9>);
    let (_, findings) = search(200, usize::MAX, |(_, _, points): Case| {
        at_most("points", points.0.len() as f64, 1.0)
    });
    let case = findings.counter_example.unwrap().0;
    let (network, points) = case.split_once("], ").unwrap();
    assert!(network.starts_with("(Dimension(2), [(Between("), "{case}");
    assert_eq!(network.matches("Axis(0)").count(), 1, "{case}");
    assert_eq!(points, "[Axis(0), Axis(0)])");
}
