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
mod equation_02_f1_stein_discrepancy;
mod equations_05_06_ksd_estimators;
mod section_3_gibbs_measures;
mod section_5_boundary_term;
mod section_5_losses;
mod section_6_samplers;

// §4.1: maximum likelihood.
mod assumption_01_ridge_targets;
mod corollary_01_likelihood_rate;
mod lemma_01_kl_bound;
mod lemma_02_log_partition_difference;
mod lemma_04_rademacher_complexity;
mod theorem_01_likelihood_bound;

// §4.2: Stein discrepancies.
mod assumption_02_rbf_kernel;
mod counter_example_unbounded_class;
mod f1_sd_blind_spots;
mod lemma_05_stein_identity;
mod lemma_06_ksd_closed_form;
mod theorem_02_f1_sd_bound;
mod theorem_03_ksd_bound;
mod theorem_04_stein_bound;
mod theorem_05_ksd_variance_bound;

// Function classes and their approximation.

// Appendices B, D and E: dynamics and duality.
