//! A loss of your own, swept beside maximum likelihood: `cargo run --example own_loss`.
//!
//! Noise-contrastive estimation (Gutmann and Hyvärinen, 2010) needs no draws from the model. It is
//! a logistic regression that tells data from uniform noise by the logit −f(x) − c, where the
//! learnt constant c takes the place of log Z.

use shallow_ebm::figures::{FigureError, run_experiment};
use shallow_ebm::runner::{Experiment, Options, Variant};
use shallow_ebm::sec5_algorithms::{Batches, Estimator, Gradient, Loss, Method, Recipe, Space};
use shallow_ebm::sec6_experiments::Teacher;
use shallow_ebm::{Energy, Network, Points, Precision, Stream};

struct NoiseContrastive;

impl Method for NoiseContrastive {
    fn name(&self) -> &str {
        "nce"
    }

    fn loss<'a>(&self, data: &'a Points, recipe: &Recipe, stream: Stream) -> Box<dyn Loss + 'a> {
        Box::new(Contrast {
            data,
            batches: Batches::of(data.len(), recipe.batch_size, stream.child("batches")),
            noise: stream.child("noise"),
            log_z: 0.0,
        })
    }
}

struct Contrast<'a> {
    data: &'a Points,
    batches: Batches,
    noise: Stream,
    log_z: f64,
}

impl Loss for Contrast<'_> {
    fn gradient(&mut self, network: &Network, space: Space) -> Gradient {
        let data = self.data.select(self.batches.draw());
        let noise = Points::uniform(data.len(), data.dimension(), &mut self.noise);
        let model = network.evaluated_in(Precision::Single);
        let mut log_z_slope = 0.0;
        let [on_data, on_noise] = [(&data, 1.0), (&noise, 0.0)].map(|(points, label)| {
            // The loss's derivative in f(x). The factor 2 gives it the scale of MLE's near τ.
            let chance = |f: f64| 1.0 / (1.0 + (f + self.log_z).exp());
            let slope = |&f: &f64| 2.0 * (label - chance(f)) / points.len() as f64;
            let slopes: Vec<f64> = model.energies(points).iter().map(slope).collect();
            log_z_slope += slopes.iter().sum::<f64>();
            Gradient::of_energies(network, points, &slopes, space, Precision::Single)
        });
        self.log_z -= log_z_slope;
        on_data.plus(&on_noise)
    }
}

fn main() -> Result<(), FigureError> {
    let teacher = Teacher::with_random_directions("opposed pair", vec![8.0, -8.0], 8);
    let sizes = vec![100, 300, 1000, 3000];
    let mut variant =
        Variant::new("default", teacher, sizes, vec![Estimator::Mle]).with_method(NoiseContrastive);
    (variant.neurons, variant.repetitions) = (100, 5);
    variant.training.step_sizes = Some(vec![0.1, 1.0, 10.0]);

    let experiment = Experiment::new("own-loss", vec![variant]);
    let summary = run_experiment(&experiment, &Options::new("results"), |_event| {})?;
    for row in summary.rows.iter().filter(|row| row.n == 3000) {
        println!("{} in {}: KL {:.4}", row.estimator, row.space, row.mean);
    }
    for path in summary.written {
        println!("wrote {}", path.display());
    }
    Ok(())
}
