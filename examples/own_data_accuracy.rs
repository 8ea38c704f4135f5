//! Measurements of `fit`, `test` and log Z that are too slow to be tests.
//!
//! `cargo run --example own_data_accuracy -- --help` lists them. Each prints CSV.
//!
//! # `clusters D:κ,…`
//!
//! It fits 2000 points of von Mises–Fisher clusters, and gives the KL.
//! On one core, each fit up to D = 100 takes under 8 seconds, and that at D = 1024 takes 160.
//!
//! | D | Diffuse | Concentrated | Equal mixture, in random directions |
//! |---|---|---|---|
//! | 2 | 0.001 (κ = 1) | 0.001 (κ = 200) | |
//! | 3 | 0.001 (κ = 1) | 0.000 (κ = 1000) | |
//! | 4 | | | 0.01 (`4:1000,100,10,500,50`) |
//! | 8 | 0.003 (κ = 2) | 0.004 (κ = 500) | |
//! | 16 | | | 0.06 (`16:10,20,30,40`) |
//! | 32 | 0.012 (κ = 5) | 0.011 (κ = 2000) | 0.03 (`32:50,100,200`) |
//! | 100 | | | 0.07 (`100:200,300`) |
//! | 1024 | | | 1.12 (`1024:2000,3000,4000`) |
//!
//! A single cluster is one of `fit`'s starts, so the first two columns show that training does not spoil it.
//!
//! # `integral`
//!
//! As a check of log Z, it sums a fitted density over a spiral of nodes in each cap. For the fires it gives 1.0001.
//!
//! # `normalisers`
//!
//! It checks the mesh and tempering against a plain sum over angles. It takes one and two
//! neurons with weights up to ±300, 30° or 150° apart, at D = 2, 3, 8 and 30. A third neuron of negligible weight forces tempering on
//! the same models.
//!
//! | Method | Models | Largest miss in log Z | Largest miss in the mean of 10,000 draws |
//! |---|---|---|---|
//! | Mesh | 40 | 0.00008 nats | 1.5 standard errors |
//! | Tempering | 20 | 0.00380 nats | 2.2 standard errors |
//!
//! # `calibration`
//!
//! The share of 500 seeds that `test --bandwidth` rejects at 5%, on points from one neuron of weight 10. Chance alone gives 5%, with a
//! standard deviation of 1%.
//!
//! | Sphere | True model, n = 5 | n = 50 | n = 200 | n = 500 | Uniform model, n = 500 |
//! |---|---|---|---|---|---|
//! | 𝕊¹ | 5.2% | 4.4% | 5.8% | 6.2% | 100% |
//! | 𝕊² | 3.8% | 5.8% | 5.8% | 6.0% | 100% |
//! | 𝕊¹⁴ | 3.2% | 3.8% | 3.4% | 4.4% | 100% |

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/own_data/truths.rs"]
mod truths;

use std::error::Error;
use std::path::PathBuf;
use std::time::Instant;

use clap::Parser;
use rayon::prelude::*;
use shallow_ebm::files::{Coordinates, PointOptions, read_points};
use shallow_ebm::own_data::{self, Density, FitSettings, TestSettings};
use shallow_ebm::sec3_setting::RejectionSampler;
use shallow_ebm::{Matrix, Network, Points, Stream};
use truths::{Clusters, Pair, inner, mean_and_error};

type Outcome = Result<(), Box<dyn Error>>;

/// Measures the accuracy of fit, score, sample and test.
#[derive(Parser)]
enum Measurement {
    /// The integral of the density fitted to a file of places, by nodes that share nothing with log Z
    Integral {
        data: PathBuf,
        /// Read two bare columns as latitude and longitude
        #[arg(long)]
        lat_lon: bool,
    },
    /// Held-out NLL above the truth, on von Mises–Fisher data
    Clusters {
        /// Each is D:κ, or D:κ,κ,… for an equal mixture
        #[arg(default_values = ["2:1", "2:200", "3:1", "3:1000", "8:2", "8:500", "32:5", "32:2000"])]
        laws: Vec<String>,
        /// The number of points to fit
        #[arg(long, default_value_t = 2000)]
        points: usize,
    },
    /// The error of log Z and of the samples' means, on one and two neurons
    Normalisers,
    /// How often the test rejects at 5%, over 500 seeds
    Calibration,
}

fn main() -> Outcome {
    match Measurement::parse() {
        Measurement::Integral { data, lat_lon } => {
            let mut options = PointOptions::default();
            options.coordinates = lat_lon.then_some(Coordinates::LatLon);
            let (density, _) = timed_fit(&read_points(data, &options)?.points)?;
            println!("integral\n{:.4}", integral_by_caps(&density)?);
            Ok(())
        }
        Measurement::Clusters { laws, points } => clusters(&laws, points),
        Measurement::Normalisers => normalisers(),
        Measurement::Calibration => calibration(),
    }
}

/// The default fit as a density, and the seconds that it took.
fn timed_fit(points: &Points) -> Result<(Density, f64), Box<dyn Error>> {
    let start = Instant::now();
    let fit = own_data::fit(points, &FitSettings::default(), |_| ())?;
    let seconds = start.elapsed().as_secs_f64();
    fit.warnings
        .iter()
        .for_each(|warning| eprintln!("warning: {warning}"));
    Ok((Density::new(fit.network, 0)?, seconds))
}

/// The integral of a fitted density on 𝕊², from a spiral of nodes in each neuron's cap and a larger
/// one on the whole sphere. A node counts for less where more spirals overlap.
fn integral_by_caps(density: &Density) -> Result<f64, Box<dyn Error>> {
    let network = density.network();
    if network.dimension() != 3 {
        return Err("give places: points of the ordinary sphere".into());
    }
    let neurons = network.directions().zip(network.biases());
    let mut caps: Vec<([f64; 3], f64, usize)> = neurons
        .map(|(c, bias)| ([c[0], c[1], c[2]], 1.0 + bias, 500))
        .collect();
    caps.push(([0.0, 0.0, 1.0], 2.0, 100_000));
    let mut nodes = Vec::new();
    for &(centre, depth, count) in &caps {
        // The mirror that takes the nearer of the poles ±e₃ to minus the centre.
        let pole = centre[2].signum();
        let mirror = [centre[0], centre[1], centre[2] + pole];
        for spiral in Points::fibonacci(count).rows() {
            let drop = depth * (1.0 - spiral[2]) / 2.0;
            let scale = (drop * (2.0 - drop)).sqrt() / spiral[0].hypot(spiral[1]);
            let x = [scale * spiral[0], scale * spiral[1], pole * (drop - 1.0)];
            let along = 2.0 * inner(&x, &mirror) / inner(&mirror, &mirror);
            nodes.extend((0..3).map(|i| x[i] - along * mirror[i]));
        }
    }
    let nodes = Points::new(Matrix::new(3, nodes))?;
    let share = |(x, log_density): (&[f64], f64)| {
        let covering = caps
            .iter()
            .filter(|(c, depth, _)| 1.0 - (c[0] * x[0] + c[1] * x[1] + c[2] * x[2]) <= *depth);
        let per_area: f64 = covering
            .map(|(_, depth, count)| *count as f64 / (std::f64::consts::TAU * depth))
            .sum();
        log_density.exp() / per_area
    };
    let shares: Vec<f64> = nodes
        .values()
        .par_chunks(3)
        .zip(density.log_densities(&nodes)?)
        .map(share)
        .collect();
    Ok(shares.iter().sum())
}

fn clusters(laws: &[String], count: usize) -> Outcome {
    println!("dimension,concentrations,excess_nll,standard_error,seconds,log_z_error");
    for law in laws {
        let (dimension, concentrations) = law.split_once(':').ok_or("write a law as D:κ")?;
        let kappas = concentrations
            .split(',')
            .map(str::parse)
            .collect::<Result<Vec<f64>, _>>()?;
        let mut stream = Stream::new(0).child(law);
        let truth = Clusters::new(dimension.parse()?, &kappas, &mut stream);
        let (density, seconds) = timed_fit(&truth.draw(count, &mut stream))?;
        let unseen = truth.draw(20_000, &mut stream);
        let scored = unseen.rows().zip(density.log_densities(&unseen)?);
        let (excess, error) = mean_and_error(
            &scored
                .map(|(x, found)| truth.log_density(x) - found)
                .collect::<Vec<_>>(),
        );
        println!(
            "{dimension},\"{concentrations}\",{excess:.4},{error:.4},{seconds:.1},{:.1e}",
            density.log_partition().error
        );
    }
    Ok(())
}

fn normalisers() -> Outcome {
    let weights = [
        [-300.0, 0.0],
        [300.0, 0.0],
        [-300.0, -299.0],
        [300.0, 300.0],
        [-300.0, 300.0],
        [-7.5, 7.5],
    ];
    println!(
        "method,dimension,weight_1,weight_2,degrees,log_z_miss,log_z_error,trusted,mean_miss_in_standard_errors"
    );
    for (dimension, weights) in [2, 3, 8, 30]
        .into_iter()
        .flat_map(|dimension| weights.map(|pair| (dimension, pair)))
    {
        for degrees in [30.0, 150.0]
            .into_iter()
            .take(if weights[1] == 0.0 { 1 } else { 2 })
        {
            let pair = Pair {
                dimension,
                weights,
                degrees,
            };
            let (log_z, moments) = pair.exact();
            for method in ["cells", "tempering"]
                .into_iter()
                .take(if dimension > 3 { 2 } else { 1 })
            {
                let density = Density::new(pair.network(method == "tempering"), 0)?;
                let found = density.log_partition();
                let (mean, error) = mean_and_error(
                    &density
                        .sample(10_000, 0)?
                        .rows()
                        .map(|x| x[0])
                        .collect::<Vec<_>>(),
                );
                println!(
                    "{method},{dimension},{},{},{degrees},{:.1e},{:.1e},{},{:.1}",
                    weights[0],
                    weights[1],
                    found.value - log_z,
                    found.error,
                    found.trusted,
                    (mean - moments[0]) / error
                );
            }
        }
    }
    Ok(())
}

fn calibration() -> Outcome {
    println!("dimension,n,model,rejected");
    for dimension in [2, 3, 15] {
        let network = |weights| {
            Pair {
                dimension,
                weights,
                degrees: 90.0,
            }
            .network(false)
        };
        let teacher = network([10.0, 0.0]);
        for n in [5, 50, 200, 500] {
            println!(
                "{dimension},{n},true,{:.3}",
                rejected(&teacher, &teacher, n)?
            );
        }
        println!(
            "{dimension},500,uniform,{:.3}",
            rejected(&network([0.0; 2]), &teacher, 500)?
        );
    }
    Ok(())
}

/// The share of samples of `truth`, each of `n` points, on which `model` is rejected at 5%.
fn rejected(model: &Network, truth: &Network, n: usize) -> Result<f64, own_data::OwnDataError> {
    const SEEDS: u64 = 500;
    let sampler = RejectionSampler::new(truth)?;
    let rejects = |seed| {
        let mut settings = TestSettings::default();
        settings.seed = seed;
        let points = sampler.sample(n, &mut Stream::new(seed).child(n))?;
        Ok(f64::from(
            own_data::test(model, &points, &settings)?.p_value <= 0.05,
        ))
    };
    let rejections: Result<Vec<f64>, own_data::OwnDataError> =
        (0..SEEDS).into_par_iter().map(rejects).collect();
    Ok(mean_and_error(&rejections?).0)
}
