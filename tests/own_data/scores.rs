//! The NLL's error, the comparison of two models, and tail probabilities.

use shallow_ebm::own_data::Density;
use shallow_ebm::{Matrix, Network, Points, Stream};

use super::spots::Spot;

fn spot(degrees: f64) -> Density {
    Density::new(Spot(degrees).network(false), 0).unwrap()
}

#[test]
fn the_paired_interval_covers_the_kl_divergence_nineteen_times_in_twenty() {
    let (truth, other, mut stream) = (spot(1.0), spot(1.1), Stream::new(1));
    // Between normal laws in the plane, with r the ratio of the variances: r − 1 − log r.
    let ratio = 1.1f64.powi(-2);
    let divergence = ratio - 1.0 - ratio.ln();
    let covers = |_: &usize| {
        let points = Spot(1.0).draw(400, &mut stream);
        let [ours, theirs] = [&truth, &other].map(|model| model.scores(&points).unwrap());
        let lead = theirs.nll_minus(&ours).unwrap();
        // Unpaired, the error would be larger than either NLL's, and not a fifth of it.
        assert!(lead.standard_error < ours.nll().standard_error / 5.0);
        (lead.low..lead.high).contains(&divergence)
    };
    // Of 1000 runs, chance misses under 24 or over 82 less than once in 10,000.
    let missed = 1000 - (0..1000).filter(covers).count();
    assert!((24..=82).contains(&missed), "{missed}");
}

#[test]
fn errors_are_student_s_and_include_those_of_log_z() {
    let mut ours = spot(10.0).scores(&Points::fibonacci(3)).unwrap();
    (ours.log_densities, ours.log_partition.error) = (vec![1.0, 2.0, 6.0], 0.0);
    let (nll, error) = (ours.nll(), (7.0f64 / 3.0).sqrt());
    assert!(nll.value == -3.0 && (nll.standard_error - error).abs() < 1e-12);
    assert!((nll.high - nll.value - 4.3027 * error).abs() < 1e-3);

    let mut theirs = ours.clone();
    (ours.log_partition.error, theirs.log_partition.error) = (0.3, 0.4);
    assert!((ours.nll().standard_error - error.hypot(0.3)).abs() < 1e-12);
    let lead = ours.nll_minus(&theirs).unwrap();
    assert!(lead.value == 0.0 && (lead.standard_error - 0.5).abs() < 1e-12);

    theirs.log_densities.truncate(1);
    assert!(theirs.nll().standard_error.is_nan() && ours.nll_minus(&theirs).is_err());
}

#[test]
fn tail_probabilities_are_those_of_the_closed_form() {
    let tails = |density: &Density, points: &Points| {
        let log_densities = density.log_densities(points).unwrap();
        density.tail_probabilities(&log_densities, 0).unwrap()
    };
    for degrees in [5.0f64, 0.03] {
        let points = Spot(1.5 * degrees).draw(100, &mut Stream::new(1));
        for (x, found) in points.rows().zip(tails(&spot(degrees), &points)) {
            let expected = ((x[0] - 1.0) / degrees.to_radians().powi(2)).exp();
            // Kolmogorov's bound for 99,999 draws, at a chance of 1 in 10,000.
            assert!(found > 0.0 && (found - expected).abs() < 0.0071);
        }
    }
    // Two neurons that cancel, but for rounding: no place is rarer than another.
    let directions = Matrix::from_rows(3, [[0.3, 0.1, 0.7], [0.9, 0.3, 2.1]]);
    let flat = Density::new(Network::new(vec![3.0, -1.0], directions).unwrap(), 0).unwrap();
    assert_eq!(tails(&flat, &Points::fibonacci(50)), [1.0; 50]);
}
