//! The kernel estimate, and the choice of it as the base measure.

use shallow_ebm::own_data::fitting::Fit;
use shallow_ebm::own_data::{self, Density, FitSettings, OwnDataError};
use shallow_ebm::{Energy, Matrix, Model, Points, Stream};

use super::laws::{Law, circle, rounded};
use super::truths::mean_and_error;

fn auto(points: &Points) -> Fit {
    let mut settings = FitSettings::default();
    settings.neurons = Some(4);
    own_data::fit_with_auto_base(points, &settings, |_| ()).unwrap()
}

fn nll(model: impl Into<Model>, points: &Points) -> f64 {
    let density = Density::of(model.into(), 0).unwrap();
    -mean_and_error(&density.log_densities(points).unwrap()).0
}

/// `count` points, each in one of 50 tiny towns, or with the probability `share` from `law`.
fn towns(law: &Law, share: f64, count: usize, seed: u64) -> Points {
    let towns = law.draw(50, &mut Stream::new(0).child("towns"));
    let mut stream = Stream::new(seed);
    let mut rows: Matrix = law.draw(count, &mut stream).into_matrix();
    for x in rows.rows_mut() {
        if stream.uniform() >= share {
            x.copy_from_slice(towns.row(stream.below(towns.len())));
            x.iter_mut().for_each(|x| *x += 1e-3 * stream.normal());
        }
    }
    Points::normalized(rows).unwrap()
}

#[test]
fn rough_data_get_a_kernel_base_that_holds_every_point() {
    let law = Law::three_modes();
    let (seen, unseen) = (towns(&law, 0.0, 600, 1), towns(&law, 0.0, 2000, 2));
    let fit = auto(&seen);
    let Model::Tilted(tilted) = &fit.model else {
        panic!("four neurons cannot make 50 towns");
    };
    assert!(fit.kernels_are_better && fit.warnings.is_empty());
    assert_eq!(tilted.base().centres().len(), 600);
    // The truth is about log 50 + log(0.001·√(2πe)), less where towns overlap.
    let found = nll(fit.model, &unseen);
    assert!((-1.9..-1.3).contains(&found), "{found}");
    assert!(nll(fit.network, &unseen) > 0.0);
}

#[test]
fn the_network_adds_what_the_kernels_miss_at_any_thread_count() {
    let law = Law::two_directions();
    let (seen, unseen) = (towns(&law, 0.85, 1200, 1), towns(&law, 0.85, 2000, 2));
    let [fit, again] = [1, 3].map(|count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build();
        pool.unwrap().install(|| auto(&seen))
    });
    assert!(fit.model == again.model && fit.log_partition == again.log_partition);
    let Model::Tilted(tilted) = &fit.model else {
        panic!("four neurons cannot make 50 towns");
    };
    let (alone, tilted) = (nll(tilted.base().clone(), &unseen), nll(fit.model, &unseen));
    assert!(tilted < alone - 0.05, "{tilted} against {alone}");
}

#[test]
fn smooth_data_keep_the_plain_network() {
    let fit = auto(&Law::two_clusters().draw(500, &mut Stream::new(1)));
    assert_eq!(fit.model.as_network(), Some(&fit.network));
}

#[test]
fn repeated_points_reward_no_spikes() {
    let law = Law::three_modes();
    let points = rounded(&law.draw(20_000, &mut Stream::new(1)), 3.0);
    let estimate = own_data::kernel_estimate(&points, 0).unwrap();
    assert!(estimate.centres().len() <= 120);
    // Every 1.5°: on the recorded angles, and between them.
    let energies = estimate.energies(&circle().select((0..3600).step_by(15)));
    let signed = energies.iter().zip([1.0, -1.0].iter().cycle());
    let comb = signed.map(|(f, sign)| sign * f).sum::<f64>() / 120.0;
    assert!(comb.abs() < 0.02, "{comb}");
    let unseen = law.draw(5000, &mut Stream::new(2));
    let truth = -mean_and_error(&law.log_densities(&unseen)).0;
    assert!(nll(estimate, &unseen) < truth + 0.02);
}

#[test]
fn the_kernel_estimate_refuses_what_fit_refuses() {
    let refusal = |points| own_data::kernel_estimate(&points, 0).unwrap_err();
    assert!(matches!(
        refusal(Points::fibonacci(19)),
        OwnDataError::TooFewPoints { .. }
    ));
    assert_eq!(
        refusal(Points::on_circle([1.0; 30])),
        OwnDataError::OneDistinctPoint(30)
    );
}
