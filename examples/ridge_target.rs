//! An experiment from Rust, on a target that is no network.
//!
//! As in Assumption 1, the energy is a Lipschitz function of a two-dimensional projection: the
//! distance of (x₁, x₂) from a ring, so that the mass gathers around it. It is a hard target for the
//! paper's protocol: F1 does better than F2, but both level off. `docs/studies.md` says why.
//!
//!     cargo run --example ridge_target

use shallow_ebm::figures::{Options, run_experiment};
use shallow_ebm::sec5_algorithms::recipe::Protocol;
use shallow_ebm::sec6_experiments::{Estimator, Experiment, Teacher, Variant};
use shallow_ebm::{Energy, Matrix};

const DIMENSION: usize = 8;
const RADIUS: f64 = 0.6;
const SLOPE: f64 = 5.0;

/// f(x) = 5·| |(x₁, x₂)| − 0.6 |.
struct Ring;

impl Energy for Ring {
    fn dimension(&self) -> usize {
        DIMENSION
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        points
            .rows()
            .map(|x| SLOPE * (x[0].hypot(x[1]) - RADIUS).abs())
            .collect()
    }

    fn gradients(&self, points: &Matrix) -> Matrix {
        let mut gradients = Matrix::zeros(points.len(), DIMENSION);
        for (gradient, x) in gradients.rows_mut().zip(points.rows()) {
            let radius = x[0].hypot(x[1]);
            let outwards = SLOPE * (radius - RADIUS).signum() / radius;
            gradient[..2].copy_from_slice(&[outwards * x[0], outwards * x[1]]);
        }
        gradients
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let teacher = Teacher::from_energy("a ring in the first two coordinates", Ring);
    let mut variant = Variant::new(
        "paper",
        teacher,
        vec![300, 3000, 30_000],
        vec![Estimator::Mle],
    );
    variant.repetitions = 3;
    // Without this line both estimators are solved, and neither levels off.
    variant.training.protocol = Some(Protocol::Paper);
    let experiment = Experiment::new("ridge-target", vec![variant]);

    let summary = run_experiment(&experiment, &Options::new("results"), |_event| {})?;
    for row in &summary.rows {
        println!(
            "{}  n = {:<5}  KL = {:.4} ± {:.4}",
            row.space, row.n, row.mean, row.sd
        );
    }
    summary
        .written
        .iter()
        .for_each(|path| println!("wrote {}", path.display()));
    Ok(())
}
