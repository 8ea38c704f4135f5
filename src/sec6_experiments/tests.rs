//! The rules of a cell, each at its threshold, against what `docs/experiments.md` says of them.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use super::kl::TestKl;
use super::settings::Draw;
use super::target::Target;
use super::trade_off::{Ball, approximation_error, estimation_bound, rademacher_complexity};
use super::trainer::{CurvePoint, Samples};
use super::tuning::Attempt;
use super::*;
use crate::runner::Options;
use crate::sec3_setting::{Base, GibbsMeasure, Quadrature, SettingError};
use crate::sec4_guarantees::Sampling;
use crate::sec5_algorithms::{Solver, Space, Training};
use crate::tests::{Pins, Plain, Zonal, assert_pinned, near};
use crate::{Energy, Matrix, Network, Points, Stream};

/// The first cell of a small experiment, with these keys in place of its own. They are joined by "; ".
fn cell_under(options: &Options, keys: &str) -> Result<Protocol, String> {
    let usual =
        "name = 'e'; dimension = 3; sizes = [200]; estimators = ['mle']; teacher.weights = [-3]";
    let is_kept = |line: &&str| {
        !keys
            .split("; ")
            .any(|own| own.split('=').next() == line.split('=').next())
    };
    let usual = &usual[..usual
        .find("; teacher")
        .filter(|_| keys.contains("data."))
        .unwrap_or(usual.len())];
    let lines = Vec::from_iter(usual.split("; ").filter(is_kept).chain(keys.split("; ")));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, lines.join("\n")).unwrap();
    let experiment = Experiment::read(&file).map_err(|error| error.to_string())?;
    let cells = experiment.variants[0].cells(options, false);
    Ok(cells.map_err(|error| error.to_string())?.remove(0).protocol)
}

fn cell(keys: &str) -> Protocol {
    cell_under(&Options::new(""), keys).unwrap()
}

fn samples(cell: &Protocol) -> Samples<'_> {
    let (method, first) = (&*cell.method, Draw::Repetition(0));
    Samples::draw(&cell.settings, method, &cell.target, first, &[], &|_| {}).unwrap()
}

fn target(dimension: usize, f: impl Fn(&[f64]) -> f64 + Send + Sync + 'static) -> Target {
    Target::of_energy(Arc::new(Plain(dimension, f)), None, Base::Sphere).unwrap()
}

#[test]
fn each_setting_is_accepted_to_the_ends_of_its_range_and_no_further() {
    let accepts = |line: String| {
        let training: Training = toml::from_str(&line).unwrap();
        limits::check_recipe(&training.recipe(&*Estimator::Mle.method().unwrap(), true)).is_ok()
    };
    for (line, least, most) in [
        ("step_sizes = [#]", 1e-12, 1e12),
        ("steps = 9\nlambdas = [#]", 0.0, 1e6),
        ("lambdas = [#]", 1e-12, 1e6),
        ("step_decay = #", 0.0, 1e6),
        ("direction_factor = #", 0.0, 1e6),
        ("bandwidth = #", 0.02, 100.0),
        ("boundary_window = #", 0.001, 1.0),
        ("noise = #", 0.001, 10.0f64),
    ] {
        let values = [0.99 * least - 1e-20, least, most, 1.01 * most];
        let accepted = values.map(|value| accepts(line.replace('#', &format!("{value:e}"))));
        assert_eq!(accepted, [false, true, true, false], "{line}");
    }
    for (key, least, most) in [
        ("steps", 1, 10_000_000),
        ("chain_samples", 1, 1_000_000),
        ("validation_samples", 2, 1_000_000),
        ("test_samples", 2, 1_000_000),
    ] {
        let accepted =
            [least - 1, least, most, most + 1].map(|count| accepts(format!("{key} = {count}")));
        assert_eq!(accepted, [false, true, true, false], "{key}");
    }
    let others = [
        "batch_size = 1",
        "batch_size = 2",
        "final_samples = 0",
        "final_samples = 1000001",
    ];
    assert_eq!(
        others.map(|line| accepts(line.into())),
        [false, true, true, false]
    );
    let lists =
        [0, 1, 100, 101].map(|count| limits::check_list("key", &Vec::from_iter(0..count)).is_ok());
    let texts = [0, 1, 120, 121].map(|count| limits::check_text("key", &"a".repeat(count)).is_ok());
    assert_eq!([lists, texts], [[false, true, true, false]; 2]);
    assert!(
        [" a", "a\u{7}b"]
            .iter()
            .all(|text| limits::check_text("key", text).is_err())
    );
}

#[test]
fn the_final_grows_with_the_sample_up_to_its_limits() {
    for (keys, count) in [
        ("steps = 9", 4600),
        ("steps = 9; sizes = [70000]", 200_000),
        ("steps = 9; sizes = [70000]; dimension = 30", 100_000),
        ("steps = 9; dimension = 100; neurons = 10000", 4600),
        ("steps = 9; dimension = 100; neurons = 10001", 0),
        ("steps = 9; validation_samples = 50", 0),
        ("steps = 9; final_samples = 70", 70),
        ("steps = 9; final_samples = 70; selection = 'teacher-kl'", 0),
        ("estimators = ['ksd']; sizes = [3000]", 10_000),
        (
            "estimators = ['ksd']; sizes = [3000]; protocol = 'paper'",
            13_000,
        ),
        (
            "estimators = ['ksd']; protocol = 'paper'; selection = 'training-loss'",
            0,
        ),
    ] {
        assert_eq!(cell(keys).settings.recipe.final_samples, count, "{keys}");
    }
    let solved = cell("").settings.recipe;
    assert_eq!((solved.validation_samples, solved.final_samples), (6600, 0));
}

#[test]
fn the_quick_preset_caps_every_size() {
    let mut options = Options::new("");
    options.quick = true;
    let Settings {
        recipe, neurons, ..
    } = cell_under(&options, "estimators = ['ksd']; sizes = [900]")
        .unwrap()
        .settings;
    let sizes = [
        neurons.into(),
        recipe.steps,
        recipe.batch_size,
        recipe.test_samples,
        recipe.final_samples,
    ];
    assert_eq!(sizes, [100, 300, 250, 1000, 4000]);
    assert!(recipe.adapts("lambdas") && !recipe.adapts("steps"));
}

#[test]
fn cells_share_their_records_exactly_when_they_train_alike() {
    for (one, other, are_alike) in [
        (
            "steps = 9; batch_size = 200",
            "steps = 9; batch_size = 'full'",
            true,
        ),
        (
            "steps = 9; batch_size = 199",
            "steps = 9; batch_size = 'full'",
            false,
        ),
        (
            "step_sizes = [1, 2]; lambdas = [1, 2]",
            "step_sizes = [2, 1]; lambdas = [2, 1]",
            true,
        ),
        ("", "bandwidth = 0.5; noise = 0.1; test_samples = 9", true),
        ("", "selection = 'training-loss'", true),
        (
            "",
            "solver = 'converged'; steps = 9; step_sizes = [3]",
            true,
        ),
        ("steps = 9", "steps = 9; direction_factor = 3", false),
        (
            "steps = 9; spaces = ['f2']",
            "steps = 9; spaces = ['f2']; direction_factor = 3",
            true,
        ),
    ] {
        assert_eq!(
            cell(one).settings == cell(other).settings,
            are_alike,
            "{other}"
        );
    }
}

#[test]
fn a_teacher_is_cold_past_each_solvers_threshold_and_a_draw_costs_its_rejections() {
    // On 𝕊², 𝔼_τ p² is about κ, and rejection accepts about one point in 2κ.
    let cases = [(2.7, 0), (3.3, 1), (26.0, 1), (34.0, 2), (900.0, 2)];
    for (kappa, solvers) in cases {
        let target = target(3, move |x| -kappa * x[0]);
        let is_cold =
            [Solver::Converged, Solver::Descent].map(|solver| target.is_cold(solver).unwrap());
        assert_eq!(is_cold, [solvers > 0, solvers > 1], "κ = {kappa}");
        if kappa < 30.0 {
            near(target.draw_cost().unwrap() / (3.0 * 2.0 * kappa), 1.0, 0.12);
        }
    }
    let flat = Network::new(vec![0.0; 250], Matrix::zeros(250, 5)).unwrap();
    near(
        Target::of_network(flat, Base::Sphere)
            .unwrap()
            .draw_cost()
            .unwrap(),
        15.0,
        0.4,
    );
}

#[test]
fn a_teacher_is_refused_once_its_constant_or_its_depth_passes_a_billion() {
    let accepts = |weight: f64, bias: f64| {
        let network = Network::new(vec![weight, 0.0], Matrix::new(2, vec![3.0, 4.0, 1.0, 0.0]));
        Target::of_network(
            network.unwrap().with_biases(&[bias, 0.0]).unwrap(),
            Base::Sphere,
        )
        .is_ok()
    };
    for (size, is_accepted) in [(0.99e9, true), (1.01e9, false)] {
        assert_eq!([accepts(size, 7.0), accepts(-size, -3.0)], [is_accepted; 2]);
        let shifted = Target::of_energy(
            Arc::new(Plain(2, move |x| size + 1e8 * x[0].abs())),
            None,
            Base::Sphere,
        );
        assert_eq!(shifted.is_ok(), is_accepted);
    }
    // A wall of any height is no offset, and nor is a neuron that is never on.
    assert!(accepts(1e12, 4.0) && accepts(-1e12, -6.0));
}

#[test]
fn a_jump_of_a_thousandth_is_found_on_a_steep_slope_and_placed() {
    let jump = |height: f64| {
        let f = move |x: &[f64]| 9.0 * x[1] + (x[2] - 0.1).abs() + height * f64::from(x[0] > 0.3);
        target(3, f).jump().unwrap().map(|jump| jump.to_string())
    };
    assert!(
        jump(-0.25)
            .unwrap()
            .starts_with("jumps by 0.250 at x1, x2, … = 0.300, ")
    );
    assert_eq!(
        [0.0012, 0.0008].map(|height| jump(height).is_some()),
        [true, false]
    );
    assert_eq!(jumps::place(&[0.5; 20]).matches("0.500").count(), 8);
}

#[test]
fn biases_are_needed_once_the_least_kl_without_them_passes_its_threshold() {
    // On 𝕊², εP₃(x₁) leaves a KL of ε²/14, which is 10⁻⁴ at ε = 0.037.
    let needs = |size: f64, slope: f64| {
        let f = move |x: &[f64]| {
            size * (2.5 * x[0].powi(3) - 1.5 * x[0]) + slope * (x[1] + x[2] * x[2])
        };
        target(3, f).needs_biases().unwrap()
    };
    assert_eq!(
        [needs(0.034, 0.0), needs(0.041, 0.0), needs(0.0, 4.0)],
        [false, true, false]
    );
}

#[test]
fn the_test_kl_and_its_error_are_right_on_uniform_thinned_and_pooled_nodes() {
    for kappa in [2.0, 60.0, 3000.0] {
        let (p, q) = (Zonal::blob(3, kappa), Zonal::blob(3, 1.5 * kappa));
        let [teacher, student] = [kappa, 1.5 * kappa].map(|kappa| {
            let ramp = Network::new(vec![-kappa], Matrix::new(3, vec![1.0, 0.0, 0.0])).unwrap();
            GibbsMeasure::of_network(ramp.with_biases(&[1.0]).unwrap(), Stream::new(1))
        });
        let found = TestKl::of(&teacher, &student, Stream::new(2)).unwrap();
        let ratio = |t| p.log_density(t) - q.log_density(t);
        let kl = p.mean(ratio);
        assert!(
            found.error < 0.025 * kl && found.effective_points > 2000.0,
            "κ = {kappa}"
        );
        near(found.value, kl, 4.0 * found.error);
        near(found.of_uniform, p.mean(|t| p.log_density(t)), 0.04);
        if kappa < 10.0 {
            let influence =
                |t| p.log_density(t).exp() * (ratio(t) - kl - 1.0) + q.log_density(t).exp();
            let variance = Zonal::blob(3, 0.0).mean(|t| influence(t).powi(2)) / 1e5;
            near(found.error / variance.sqrt(), 1.0, 0.03);
            near(
                found.effective_points * q.mean(|t| q.log_density(t).exp()),
                1e5,
                2e3,
            );
        }
    }
}

#[test]
fn a_kl_is_doubtful_on_under_a_thousand_points_or_with_two_errors_past_five_percent() {
    let doubts = |(points, error): (f64, f64)| {
        let json = serde_json::json!({"kl": 2.0, "kl_effective_points": points, "kl_error": error});
        serde_json::from_value::<metrics::Metrics>(json)
            .unwrap()
            .kl_is_doubtful()
    };
    assert_eq!(
        [(1001.0, 0.049), (999.0, 1e-6), (1e5, 0.051)].map(doubts),
        [false, true, true]
    );
}

#[test]
fn nodes_cover_a_model_if_a_tenth_are_effective_and_they_miss_no_more_than_noise() {
    let measure = |kappa: f64| GibbsMeasure::new(Plain(3, move |x| -kappa * x[0]), Stream::new(1));
    let nodes = |count: usize, missed: f64| {
        let weights = vec![(-missed).exp() / count as f64; count];
        Quadrature::weighted(Points::fibonacci(count).into_matrix(), &weights).unwrap()
    };
    let effective =
        [9.0, 11.0].map(|kappa| nodes::are_effective(&nodes(2000, 0.0), &measure(kappa)));
    assert_eq!(effective, [true, false]);
    // Four standard errors are 4/√count, and a quarter of a nat is too much however few the nodes.
    let finds =
        |(count, missed)| nodes::find_the_mass(&nodes(count, missed), &measure(0.01)).unwrap();
    let cases = [
        (10_000, 0.038),
        (10_000, 0.042),
        (16, 0.24),
        (16, 0.26),
        (16, -1.0),
    ];
    assert_eq!(cases.map(finds), [true, false, true, false, true]);
}

#[test]
fn a_fall_is_clear_if_it_passes_both_the_noise_and_a_tenth_of_what_is_left() {
    let falls = |keys, kl| samples(&cell(keys)).validation.clear_falls(kl, 0.0, 0.0);
    assert_eq!(
        falls("steps = 9; validation_samples = 100", 0.0),
        (0.08, 0.18)
    );
    assert_eq!(
        falls("steps = 9; validation_samples = 100", 5.0),
        (0.5, 0.5)
    );
    assert_eq!(
        falls(
            "steps = 9; validation_samples = 100; final_samples = 1800",
            0.0
        ),
        (0.08, 0.01)
    );
    assert_eq!(
        falls(
            "steps = 9; validation_samples = 100; selection = 'teacher-kl'",
            0.0
        ),
        (0.08, 0.0)
    );
    let stein = cell("estimators = ['ksd']; validation_samples = 100");
    let validation = samples(&stein).validation;
    let floor = validation
        .losses(stein.target.measure().unwrap().energy(), None)
        .1;
    near(
        validation.clear_falls(0.021, floor + 4.0, floor + 3.0).0,
        0.3,
        1e-9,
    );
    near(
        validation.clear_falls(0.021, floor + 4.0, floor).1,
        0.04,
        1e-9,
    );
    assert_eq!(validation.clear_falls(0.019, 4.0, 3.0).0, f64::INFINITY);
}

#[test]
fn selection_by_the_teachers_kl_judges_by_the_exact_cross_entropy() {
    let cell = cell("steps = 9; selection = 'teacher-kl'");
    let law = Zonal::new(3, |t| -3.0 * t.max(0.0));
    let validation = samples(&cell).validation;
    near(validation.losses(&Plain(3, |_| 7.0), None).1, 0.0, 1e-12);
    let own = validation
        .losses(&**cell.target.network.as_ref().unwrap(), None)
        .1;
    near(own, -law.mean(|t| law.log_density(t)), 0.03);
}

#[test]
fn tempered_nodes_give_as_many_again_to_the_models_that_were_missed() {
    let (stream, far) = (&mut Stream::new(1), Zonal::blob(3, -2000.0));
    let well = Network::new(vec![-2000.0], Matrix::new(3, vec![-1.0, 0.0, 0.0])).unwrap();
    let missed = [1, 2].map(|seed| GibbsMeasure::of_network(well.clone(), Stream::new(seed)));
    let maker =
        nodes::TemperedNodes::new(&Zonal::blob(3, 50.0).draws(100, stream), &missed, stream);
    let rule = maker.draw(1000, stream).unwrap();
    assert_eq!(rule.nodes().len(), 2000);
    near(rule.log_partition(&well), far.log_z, 0.03);
}

#[test]
fn the_final_picks_the_teacher_and_gives_its_cross_entropy() {
    let (cell, law) = (cell("steps = 9"), Zonal::new(3, |t| -3.0 * t.max(0.0)));
    let teacher = cell.target.network.as_deref().unwrap();
    let models = [0.2, f64::NAN, 2.0, 1.4, 1.0, 0.6].map(|scale| {
        let mut model = teacher.clone();
        model.parameters_mut().0[0] *= scale;
        model
    });
    let (best, loss) = samples(&cell).validation.final_among(&models).unwrap();
    assert_eq!(best, 4);
    near(loss, -law.mean(|t| law.log_density(t)), 0.08);
}

#[test]
fn only_a_run_that_its_settings_held_back_is_given_more_steps() {
    for (keys, is_held_back) in [
        ("steps = 1000", false),
        // The steps add up to a multiple of log(1 + t/200), which is halved at t = 290.
        ("steps = 300", false),
        ("steps = 280", true),
        ("step_sizes = [0.01, 0.26]", false),
        ("step_sizes = [0.01, 0.24]", true),
        ("batch_size = 50", false),
        ("batch_size = 49", true),
        ("chain_samples = 75", false),
        ("chain_samples = 74", true),
        ("direction_factor = 99", true),
        ("patience = 0", false),
        ("patience = 1", true),
        ("patience = 5", true),
    ] {
        let cell = cell(&format!("{keys}; validation_samples = 50; neurons = 4"));
        let start = Space::F1.initial_network(4, 3, &mut Stream::new(1));
        let loss = samples(&cell).loss_after_more_steps(&start, &Attempt::default());
        assert_eq!(loss.is_finite(), is_held_back, "{keys}");
    }
}

#[test]
fn a_run_in_f1_is_stuck_if_it_closes_under_three_quarters_of_the_gap_to_the_teacher() {
    let is_stuck = |(space, left): (&str, f64)| {
        let cell = cell(&format!(
            "steps = 9; validation_samples = 50; spaces = ['{space}']"
        ));
        let (samples, teacher) = (samples(&cell), cell.target.measure().unwrap().energy());
        let stream = cell.settings.stream(Draw::Repetition(0)).child(200);
        let data = cell
            .target
            .measure()
            .unwrap()
            .sample(200, &mut stream.child("training"))
            .unwrap();
        let goal = samples
            .validation
            .nodes()
            .unwrap()
            .cross_entropy(&data, teacher);
        let point = |gap: f64| CurvePoint {
            step: 0,
            lambda: 0.0,
            training: goal + gap,
            validation: 0.0,
        };
        samples.is_far_from_fitting(&[2.0, 2.0 * left, 1.0].map(point))
    };
    assert_eq!(
        [("f1", 0.26), ("f1", 0.24), ("f2", 0.9)].map(is_stuck),
        [true, false, false]
    );
}

#[test]
fn the_approximation_error_is_exact_for_a_cubic_and_follows_its_last_tangent() {
    let exact = |beta: f64| (4.1 - beta).powi(3) / 2.0;
    let ball = |beta: f64| Ball {
        lambda: 0.75 * (4.1 - beta).powi(2),
        beta,
        kl: exact(beta),
        converged: true,
    };
    let path = [0.0, 0.5, 2.5, 4.0].map(ball);
    for (beta, error) in [0.0, 0.2, 1.0, 3.7]
        .map(|beta| (beta, exact(beta)))
        .into_iter()
        .chain([(4.02, 2e-4), (9.0, 0.0)])
    {
        near(approximation_error(&path, beta).unwrap(), error, 1e-12);
    }
    assert_eq!(approximation_error(&path[..3], 3.0), None);
}

#[test]
fn the_bound_on_the_estimation_error_is_that_of_theorem_1_for_lifted_points() {
    let (stream, sampling) = (
        &mut Stream::new(1),
        Sampling::new(200, (-4f64).exp()).unwrap(),
    );
    near(
        estimation_bound(sampling, 8, 5.0, 0.1),
        4.0 * 5.0 * 0.1 + 5.0 * 3.0 * 0.4,
        1e-12,
    );
    // One sign is matched by the neuron that points along its point.
    near(
        rademacher_complexity(&Points::uniform(1, 8, stream), stream).unwrap(),
        3.0,
        1e-3,
    );
}

#[test]
fn a_solver_takes_only_the_losses_and_widths_that_it_can_solve() {
    for (keys, refused) in [
        (
            "solver = 'converged'; estimators = ['ksd']; spaces = ['f2']",
            "",
        ),
        (
            "solver = 'converged'; estimators = ['ksd']; spaces = ['f1']",
            "`solver`",
        ),
        (
            "solver = 'converged'; estimators = ['ksd']; spaces = ['f2']; ksd_estimator = 6",
            "`solver`",
        ),
        (
            "solver = 'converged'; estimators = ['f2sd']; spaces = ['f2']",
            "`solver`",
        ),
        ("steps = 9; neurons = 'infinite'", "`neurons`"),
        ("steps = 9; neurons = 100000", ""),
        ("steps = 9; neurons = 100001", "`neurons`"),
        ("estimators = ['f1sd']; biases = true", "`biases`"),
        ("steps = 10000000; neurons = 100000", "multiply-adds"),
        ("sizes = [10000000]; dimension = 1000", "GiB"),
        ("sizes = [2]; repetitions = 10000; dimension = 2", ""),
        ("sizes = [1]", "`sizes`"),
        ("sizes = [10000001]", "`sizes`"),
        ("repetitions = 10001", "`repetitions`"),
        ("dimension = 1001", "`dimension`"),
        (
            "teacher.scale = 1.1e9; teacher.weights = [1e-9]",
            "`teacher.scale`",
        ),
        ("teacher.scale = -1e9; teacher.weights = [1e-9]", ""),
    ] {
        let said = cell_under(&Options::new(""), keys)
            .err()
            .unwrap_or_default();
        assert!(
            said.contains(refused) && said.is_empty() == refused.is_empty(),
            "{keys}: {said}"
        );
    }
}

#[test]
fn a_papers_teacher_has_the_papers_dimension_and_any_teacher_is_scaled_whole() {
    let dimension = |loss| {
        Teacher::paper("one_2")
            .unwrap()
            .target(loss, 0)
            .unwrap()
            .measure()
            .unwrap()
            .energy()
            .dimension()
    };
    assert_eq!([Estimator::Mle, Estimator::F1Sd].map(dimension), [15, 10]);
    let fits = |neurons| {
        Teacher::with_random_directions("t", vec![0.0; neurons], 1000)
            .target(Estimator::Mle, 0)
            .is_ok()
    };
    assert_eq!([1000, 1001].map(fits), [true, false]);

    let teacher = Teacher::from_energy("t", Plain(2, |x| 2.0 * x[0])).with_scale(-3.0);
    let (target, x) = (
        teacher.target(Estimator::Mle, 0).unwrap(),
        Points::on_circle([0.0]),
    );
    let f = target.measure().unwrap().energy();
    near(f.gradients(&x).row(0)[0], -6.0, 1e-9);
    assert_eq!(
        (f.energies(&x)[0], f.suspected_wells().unwrap().len()),
        (-6.0, 2)
    );
    let references = [("a", 1.0), ("b", 2.0), ("a", 3.0)]
        .map(|(key, value)| target.reference(key.into(), || value));
    assert_eq!(references, [1.0, 2.0, 1.0]);
}

fn formula(text: &str, dimension: usize) -> formula::Formula {
    formula::Formula::parse(text, dimension, &Default::default())
        .unwrap()
        .0
}

#[test]
fn a_formula_reads_each_spelling_of_a_number_and_of_a_sign() {
    for (text, value) in [
        ("1e-12*x1", 1e-12),
        ("2.5E+10 - .5e1", 2.5e10 - 5.0),
        ("2**3−x_1", 7.0),
        ("e-10+π", std::f64::consts::E - 10.0 + std::f64::consts::PI),
    ] {
        assert_eq!(
            formula(text, 2).energies(&Points::on_circle([0.0])),
            [value],
            "{text}"
        );
    }
}

#[test]
fn a_formula_suspects_every_top_bottom_and_zero_of_its_parts() {
    // On the circle, the part has 14 tops and 14 bottoms, which is more than its first climbs find.
    let suspects = formula("exp(sin(14*atan2(x2, x1)))", 2)
        .suspected_wells()
        .unwrap();
    for quarter in 0..56 {
        let place = Points::on_circle([f64::from(quarter) * std::f64::consts::TAU / 56.0]);
        assert!(
            suspects
                .dots(place.row(0))
                .iter()
                .any(|&cosine| cosine > 1.0 - 1e-8),
            "{quarter}"
        );
    }
}

#[test]
fn the_suspects_of_formulas_and_the_names_of_records_are_pinned() {
    let mut pins = Pins::new();
    for text in ["exp(x1 - 0.3*x2)", "abs(x1*x2 - 0.1) + relu(x3 + x4*x1)"] {
        let count = formula(text, 4).suspected_wells().unwrap().len();
        let teacher = Teacher::from_formula("t", text, 4).with_scale(2.0);
        let name = &teacher.target(Estimator::Mle, 0).unwrap().fingerprint;
        pins.push((format!("{text} is {name}"), vec![count as f64]));
    }
    let by_values = target(3, |x| f64::from(x[0] > 0.5) + f64::from(x[1] > 0.0)).fingerprint;
    pins.push((format!("an energy is {by_values}"), vec![1.0]));
    assert_pinned("names", &pins, 0.0);
}

/// Each way to train, on a mild teacher and on a cold one.
fn kinds_of_cell() -> impl Iterator<Item = String> {
    let kinds = [
        "spaces = ['f1']",
        "spaces = ['f2']",
        "spaces = ['f2']; neurons = 70",
        "steps = 700; spaces = ['f2']",
        "protocol = 'paper'; validation_samples = 2500",
        "estimators = ['cnce']",
        "estimators = ['cnce']; spaces = ['f2']; neurons = 70",
        "estimators = ['cnce']; solver = 'descent'",
        "estimators = ['ksd']; validation_samples = 300",
        "estimators = ['ksd']; spaces = ['f2']; solver = 'converged'; validation_samples = 300",
        "estimators = ['ksd']; spaces = ['f2']; solver = 'newton'; validation_samples = 300",
        "estimators = ['f1sd']; protocol = 'paper'",
        "estimators = ['f2sd']; validation_samples = 300",
        "steps = 700; validation_samples = 1000; final_samples = 7",
        "solver = 'converged'; validation_samples = 12000",
    ];
    let on = move |weight| kinds.map(|kind| format!("{kind}; teacher.weights = [{weight}]"));
    [-3, -60].into_iter().flat_map(on)
}

/// The forecasts were fitted to timed runs, and every shard of a sweep must work out the same costs.
#[test]
fn costs_and_forecasts_are_pinned() {
    let costs = |keys: String| {
        let cell = cell(&format!("{keys}; dimension = 7; sizes = [1300]"));
        let (work, bytes) = cell.forecast(3);
        (keys, vec![cell.cost(), cell.memory(), work, bytes])
    };
    assert_pinned("costs", &kinds_of_cell().map(costs).collect(), 1e-6);
}

#[test]
fn the_samples_of_each_kind_of_cell_are_pinned() {
    let mut pins = Pins::new();
    for keys in kinds_of_cell() {
        let (cell, model) = (cell(&keys), Plain(3, |x| x[0] - 2.0 * x[1] * x[2]));
        let Samples {
            validation, recipe, ..
        } = samples(&cell);
        let nodes = validation.nodes().map_or(0, |nodes| nodes.nodes().len());
        let mut found = vec![
            nodes as f64,
            cell.settings.training_nodes() as f64,
            validation.losses(&model, None).1,
        ];
        found.extend(
            validation
                .final_among(&[&model as &dyn Energy])
                .map(|best| best.1),
        );
        found.extend(recipe.noise.into_iter().chain(recipe.boundary_window));
        pins.push((keys, found));
    }
    assert_pinned("samples", &pins, 1e-4);
}

/// Tunes a cell and trains its first repetition. Also counts how often that drew its data.
fn run(cell: &Protocol) -> (Outcome, usize) {
    let (tuning, draws) = (RefCell::new(Tuning::default()), Cell::new(0));
    let save = |tuned: &Tuning| {
        tuning.replace(tuned.clone());
        Ok::<_, SettingError>(())
    };
    if cell.trials() > 0 {
        cell.tune(Tuning::default(), &save, &|_| {}).unwrap();
    }
    let note = |stage: String| draws.set(draws.get() + usize::from(stage == "drawing the data"));
    let (outcome, _) = cell.repeat(0, &tuning.borrow(), &note).unwrap();
    (outcome, draws.get())
}

#[test]
fn a_solution_that_digs_between_the_nodes_is_solved_twice_more_and_then_flagged() {
    let redraws = |keys: &str| {
        let (outcome, draws) = run(&cell(&format!(
            "{keys}; spaces = ['f2']; neurons = 30; validation_samples = 50; teacher.weights = [-60]"
        )));
        (draws, outcome.warnings.contains(&Warning::NotMixed))
    };
    assert_eq!(redraws("lambdas = [1e-4]"), (1, false));
    let (draws, is_flagged) = redraws("lambdas = [1e-12]; sizes = [2]");
    assert!(
        draws > 1 && draws <= 3 && (draws == 3 || !is_flagged),
        "{draws} {is_flagged}"
    );
}

#[test]
fn the_outcomes_and_warnings_of_short_runs_are_pinned() {
    let mut cases = Vec::new();
    for steps in ["steps = 2", "steps = 40", "chain_samples = 20"] {
        for sizes in ["1e-6", "0.003", "0.3", "0.003, 0.03", "1e9"] {
            cases.push(format!(
                "{steps}; step_sizes = [{sizes}]; lambdas = [0]; spaces = ['f2']"
            ));
        }
    }
    cases.extend([
        "steps = 10; step_sizes = [0.01]; neurons = 1",
        "steps = 10; step_sizes = [0.05]; lambdas = [0.3, 3]; biases = true",
        "steps = 10; step_sizes = [0.05]; lambdas = [0]; selection = 'teacher-kl'",
        "steps = 4; step_sizes = [0.05]; lambdas = [0]; teacher.weights = [-60]",
        "steps = 4; step_sizes = [0.05]; lambdas = [0]; teacher.weights = [-60]; sampler = 'uniform'",
        "steps = 10; spaces = ['f2']; estimators = ['ksd']; test_samples = 100",
        "steps = 10; spaces = ['f2']; estimators = ['cnce']; final_samples = 50",
        "steps = 2; step_sizes = [0.5]; lambdas = [0]; estimators = ['f1sd']; test_samples = 100",
        "spaces = ['f2']; lambdas = [0.1, 0.3]",
    ].map(String::from));
    let outcome = |keys: String| {
        let neurons = if keys.contains("neurons") {
            ""
        } else {
            "neurons = 8"
        };
        let run = run(&cell(&format!(
            "{keys}; {neurons}; validation_samples = 300"
        )))
        .0;
        let (metrics, first) = (&run.metrics, run.curve[1]);
        let mut found = vec![
            run.step_size,
            run.lambda,
            run.stopped_at as f64,
            run.curve.len() as f64,
            first.training,
            metrics.kl,
        ];
        found.extend(
            [
                run.norm,
                metrics.kl_error,
                metrics.fisher,
                metrics.teacher_reference,
            ]
            .into_iter()
            .flatten(),
        );
        found.extend(
            run.diverged_at
                .into_iter()
                .chain(run.neurons_used)
                .map(|count| count as f64),
        );
        (format!("{keys} gives {:?}", run.warnings), found)
    };
    assert_pinned("outcomes", &cases.into_iter().map(outcome).collect(), 1e-3);
}

#[test]
fn a_tenth_of_the_rows_is_held_out_twice_and_a_shared_point_is_reported() {
    let all = Points::fibonacci(95);
    let split = |file: Points, test: Option<Points>, base| {
        let (validation, notes) = (None, Vec::new());
        dataset::Dataset::split(
            &dataset::DataFiles {
                file,
                validation,
                test,
                notes,
            },
            base,
            0,
        )
    };
    let sizes = |data: dataset::Dataset| {
        let training = data.part(dataset::Part::Training).len();
        [training, data.held_out.validation, data.held_out.test]
    };
    for (rows, base, expected) in [
        (Vec::from_iter(0..95), Base::Sphere, [75, 10, 10]),
        (Vec::from_iter(0..7), Base::Sphere, [3, 2, 2]),
        (
            Vec::from_iter((0..40).map(|row| row % 8)),
            Base::Sphere,
            [30, 5, 5],
        ),
        (
            Vec::from_iter((0..40).map(|row| row % 8)),
            Base::Cube,
            [32, 4, 4],
        ),
    ] {
        assert_eq!(
            sizes(split(all.select(rows), None, base).unwrap()),
            expected
        );
    }
    let with_test = |rows: std::ops::Range<usize>| {
        split(all.select(0..50), Some(all.select(rows)), Base::Sphere)
    };
    assert_eq!(with_test(50..52).unwrap().notes.len(), 1);
    assert!(with_test(47..55).unwrap().notes[1].starts_with("3 of the 8 points of `data.test`"));
    assert!(with_test(50..51).is_err() && with_test(10..20).is_err());
    assert!(split(all.select(0..3), None, Base::Sphere).is_err());
    assert!(
        split(
            all.clone(),
            Some(Points::on_circle([0.0, 1.0])),
            Base::Sphere
        )
        .is_err()
    );
}

#[test]
fn cells_on_the_cube_and_on_data_are_pinned() {
    let (folder, mut pins) = (tempfile::tempdir().unwrap(), Pins::new());
    let file = folder.path().join("rows.csv");
    let draws = Zonal::blob(3, 6.0).draws(900, &mut Stream::new(1));
    let row = |x: &[f64]| format!("{:.7},{:.7},{:.7}\n", x[0], x[1], x[2]);
    std::fs::write(&file, String::from_iter(draws.rows().map(row))).unwrap();
    let descent = "steps = 10; step_sizes = [0.05]; lambdas = [0]; neurons = 8";
    for source in ["base = 'cube'; dimension = 5", "data.file = 'FILE'"] {
        for kind in [
            "spaces = ['f2']; lambdas = [0.1, 0.3]; neurons = 8",
            "spaces = ['f2']; lambdas = [0.1, 0.3]; estimators = ['cnce']",
            "spaces = ['pairwise']; lambdas = [0.1, 0.3]",
            descent,
            &format!("{descent}; estimators = ['cnce']"),
        ] {
            let keys = format!("{source}; {kind}");
            let Ok(cell) = cell_under(
                &Options::new(""),
                &keys.replace("FILE", file.to_str().unwrap()),
            ) else {
                assert!(
                    source.contains("data") && kind.contains("pairwise"),
                    "{keys}"
                );
                continue;
            };
            let (run, (work, bytes)) = (run(&cell).0, cell.forecast(3));
            let mut found = vec![
                cell.cost(),
                work,
                bytes,
                cell.settings.training_nodes() as f64,
                run.lambda,
                run.curve[1].validation,
            ];
            found.extend(
                [
                    Some(run.metrics.nll.unwrap_or(run.metrics.kl)),
                    run.metrics.kl_uniform,
                    run.norm,
                ]
                .into_iter()
                .flatten(),
            );
            pins.push((format!("{keys} gives {:?}", run.warnings), found));
        }
    }
    assert_pinned("cube_and_data", &pins, 1e-3);
}

#[test]
fn a_path_of_balls_goes_from_the_uniform_law_to_a_penalty_of_one_at_most() {
    let (law, stream) = (Zonal::blob(30, 200.0), &mut Stream::new(1));
    let (f, nodes) = (law.energy(), Quadrature::uniform(2000, 30, stream));
    let path = trade_off::Balls::new(&f, &nodes, 1e-3).with_a_sample(
        &law.draws(50, stream),
        &nodes,
        Stream::new(2),
    );
    assert_eq!((path.len(), path[0].beta, path[1].lambda), (2, 0.0, 1.0));
}
