//! The statements of the paper, checked: one module for each, named for its number and subject.
//!
//! ```text
//! cargo test --test theory_checks lemma_05 -- --nocapture     one statement, with its measurements
//! SHALLOW_EBM_SEED=7 cargo test --test theory_checks          other random cases
//! SHALLOW_EBM_CASES=2000 cargo test --test theory_checks      more of them
//! ```
//!
//! A module opens with the claim, the verdict, the oracle that it is measured against, and a
//! control: a wrong variant that the same comparison must reject. A statement that is false as
//! printed has two passing tests, a counter-example and the corrected statement. A numerical
//! check is evidence, not proof.

pub mod support;

// §3 and §5: the setting and the algorithms.

// §4.1: maximum likelihood.

// §4.2: Stein discrepancies.

// Function classes and their approximation.

// Appendices B, D and E: dynamics and duality.
