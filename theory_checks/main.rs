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

pub mod problems;
mod support;

// §3 and §5: the setting and the algorithms.
mod equation_02_f1_stein_discrepancy;
mod equation_02_f2_stein_discrepancy;
mod equations_05_06_ksd_estimators;
mod section_1_cube;
mod section_3_gibbs_measures;
mod section_5_boundary_term;
mod section_5_losses;
mod section_5_mixing;
mod section_5_score_matching;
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
mod stein_bounds_on_balls;
mod theorem_02_f1_sd_bound;
mod theorem_03_ksd_bound;
mod theorem_04_stein_bound;
mod theorem_05_ksd_variance_bound;

// Function classes and their approximation.
mod assumption_03_homogeneous_ridges;
mod corollary_02_stein_rates;
mod equation_09_f1_penalty;
mod f1_norm_of_a_network;
mod f2_inside_f1;
mod f2_kernel_closed_form;
mod funk_hecke_coefficients;
mod lemma_03_lipschitz_approximation;
mod lemma_07_gradient_approximation;
mod lemma_08_derivative_of_a_harmonic;
mod relu_in_f1_not_in_f2;

// The estimators, solved.
mod f2_prediction;
mod harmonic_basis;
mod solved_at_full_size;
mod solved_f1;
mod solved_f2;
mod solved_with_biases;

// Appendices B, D and E: dynamics and duality.
mod appendix_b2_kernel_flows;
mod appendix_b2_random_features;
mod appendix_b2_representer_theorem;
mod lemma_09_kl_convexity;
mod lemma_10_lagrangian_exchange;
mod observation_01_first_variation;
mod observation_02_multipliers;
mod theorem_06_particle_flow;
mod theorem_07_unconstrained_duality;
mod theorem_08_f1_ball_duality;
mod theorem_09_f2_ball_duality;
mod theorem_10_minimax;
mod theorem_11_fenchel_duality;

// The studies, in small.
mod ksd_blindness;
mod rough_target;
mod stein_lower_bound;
mod study_neurons;
mod study_radius;
mod study_rate;
mod study_separation;
mod study_stein_dimension;
mod study_trade_off;
