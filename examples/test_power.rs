//! The level and the power of `test`, which `docs/score-and-test.md` sums up.
//!
//! `cargo run --example test_power -- --help` lists the measurements. Each prints CSV: how many
//! samples are rejected at 5%. Every 100 samples share one simulation of the model, which leaves
//! each test as it is, but makes the counts vary about 5% more than independent tests would.
//!
//! A *spot* is one cluster on 𝕊² of the given width. The flood model has a kernel
//! base, and the fire model is a plain network.
//!
//! | Measurement | Model | n | Its own points: rejected at 5% | Wrong points | Rejected |
//! |---|---|---|---|---|---|
//! | `spots` | Spots of 10°, 1°, 0.3° and 0.03° | 200 | 4.2% to 5.5% of 1000 | twice too spread, or twice too tight | 100 of 100, in all eight cases |
//! | `neurons` | One neuron of weight 10 or 300 | 5 to 200 | 4.5% to 5.9% of 1000 | | |
//! | `model` | Flood | 1000 | 4.0% of 200 | uniform | 100 of 100 |
//! | `model` | Fire | 1000 | 3.5% of 200 | uniform | 100 of 100 |
//!
//! The measurement `rounded --samples 100` writes 300 points of one cluster in 13 ways: on even and uneven grids, in heaps, in radians, in
//! single precision and as rounded vectors. Each rejects the true model in 3 to 9 samples of 100, and 5% in all. On the circle, a cluster
//! of κ = 4.8 in place of 6 is rejected in 48% to 76% of 25 samples, against 72% for exact points. In a sample of a few dozen, heaps can go
//! unseen and raise the level: 25 points, a third each to 1°, 5° and 10°, were rejected in 5 samples of 24.

#[path = "../tests/own_data/spots.rs"]
mod spots;
#[path = "../tests/own_data/written.rs"]
mod written;

use std::error::Error;
use std::path::PathBuf;

use clap::Parser;
use rayon::prelude::*;
use shallow_ebm::own_data::{self, CombinedTest, Density, OwnDataError, TestSettings};
use shallow_ebm::sec3_setting::RejectionSampler;
use shallow_ebm::{Matrix, Network, Points, Stream, files};
use spots::Spot;

type Outcome = Result<(), Box<dyn Error>>;
/// What the points are, how many samples to test, and how to draw one.
type Case<'a> = (&'a str, usize, &'a (dyn Fn(&mut Stream) -> Points + Sync));

/// The samples that share a simulation.
const SHARING: usize = 100;

/// Measures how often `test` rejects at 5%.
#[derive(Parser)]
enum Measurement {
    /// Spots from 10° to 0.03°: their own points, and points too spread or too tight
    Spots,
    /// Single neurons, gentle and steep, on their own points
    Neurons,
    /// Faults that are hard to see, beside the test with a bandwidth of 1
    Faint,
    /// One cluster, rounded in the ways of real files: its own points, and points too spread
    Rounded {
        /// The points in a sample
        #[arg(long, default_value_t = 300)]
        n: usize,
        /// The samples of its own points
        #[arg(long, default_value_t = 200)]
        samples: usize,
    },
    /// A saved model, on its own draws and on uniform points
    Model {
        model: PathBuf,
        /// The points in a sample
        #[arg(long, default_value_t = 1000)]
        n: usize,
        /// The samples of its own draws
        #[arg(long, default_value_t = 400)]
        samples: usize,
    },
}

fn main() -> Outcome {
    let measurement = Measurement::parse();
    println!("model,n,points,test,samples,rejected");
    match measurement {
        Measurement::Spots => spots(),
        Measurement::Neurons => neurons(),
        Measurement::Faint => faint(),
        Measurement::Rounded { n, samples } => rounded(n, samples),
        Measurement::Model { model, n, samples } => {
            let density = Density::of(files::read_any_model(&model)?, 0)?;
            let own = |stream: &mut Stream| {
                let seed = stream.below(1 << 31) as u64;
                density.sample(n, seed).expect("the test has sampled it")
            };
            let dimension = density.model().dimension();
            let uniform = |stream: &mut Stream| Points::uniform(n, dimension, stream);
            let name = model.file_stem().unwrap_or_default().to_string_lossy();
            let cases: [Case; _] = [("own", samples, &own), ("uniform", 100, &uniform)];
            combined(&name, &density, n, &cases)
        }
    }
}

fn spots() -> Outcome {
    for degrees in [10.0, 1.0, 0.3, 0.03] {
        let density = Density::new(Spot(degrees).network(false), 0)?;
        let wider = |by: f64| move |stream: &mut Stream| Spot(by * degrees).draw(200, stream);
        let cases: [Case; _] = [
            ("own", 1000, &wider(1.0)),
            ("twice too spread", 100, &wider(2.0)),
            ("twice too tight", 100, &wider(0.5)),
        ];
        combined(&format!("spot of {degrees}°"), &density, 200, &cases)?;
    }
    Ok(())
}

fn neurons() -> Outcome {
    for (dimension, weight, n) in [
        (2, 300.0, 5),
        (2, 300.0, 200),
        (3, 300.0, 50),
        (15, 10.0, 100),
    ] {
        let network = along_first_axis(dimension, [weight, 0.0])?;
        let sampler = RejectionSampler::new(&network)?;
        let own = |stream: &mut Stream| sampler.sample(n, stream).expect("half are accepted");
        let name = format!("weight {weight} at D = {dimension}");
        let density = Density::new(network.clone(), 0)?;
        combined(&name, &density, n, &[("own", 1000, &own)])?;
    }
    Ok(())
}

fn faint() -> Outcome {
    let (spot, n) = (Spot(1.0), 200);
    let cases: [Case; _] = [
        ("a tenth too spread", 200, &|s| Spot(1.1).draw(n, s)),
        ("shifted by 0.25°", 200, &|s| spot.shifted(0.25, n, s)),
        ("stretched 3:2", 200, &|s| spot.stretched(1.5, n, s)),
    ];
    both("spot of 1°", spot.network(false), n, &cases)?;
    let lopsided: Case = ("split 65:35", 200, &|s| spot.split(0.65, n, s));
    both("two spots of 1°", spot.network(true), n, &[lopsided])?;

    for (dimension, n, weight) in [(3, 200, 0.8), (15, 200, 2.4), (3, 1000, 0.4)] {
        let lean = along_first_axis(dimension, [weight / 2.0, -weight / 2.0])?;
        let girdle = along_first_axis(dimension, [weight; 2])?;
        let (lean, girdle) = (
            RejectionSampler::new(&lean)?,
            RejectionSampler::new(&girdle)?,
        );
        let (linear, even) = (
            format!("f = {} x₁", weight / 2.0),
            format!("f = {weight} |x₁|"),
        );
        let cases: [Case; _] = [
            (&linear, 100, &|s| lean.sample(n, s).expect("a gentle law")),
            (&even, 100, &|s| girdle.sample(n, s).expect("a gentle law")),
        ];
        let uniform = along_first_axis(dimension, [0.0; 2])?;
        both(&format!("uniform at D = {dimension}"), uniform, n, &cases)?;
    }
    Ok(())
}

/// Each sample is tested by itself, since its rounding is found from it.
fn rounded(n: usize, samples: usize) -> Outcome {
    for way in &written::WAYS {
        let law = |kappa: f64| {
            Density::new(along_first_axis(way.dimension(), [-kappa, kappa])?, 0)
                .map_err(Box::<dyn Error>::from)
        };
        let (density, wider) = (law(6.0)?, law(4.8)?);
        for (points, samples, truth) in
            [("own", samples, &density), ("κ = 4.8", samples / 4, &wider)]
        {
            let draw = |stream: &mut Stream| {
                let exact = truth.sample(n, stream.below(1 << 31) as u64);
                way.apply(&exact.expect("a gentle law"))
            };
            let rejected = count_rejected(
                way.0,
                &(points, samples, &draw),
                0..samples,
                |points, seed| match own_data::combined_test(&density, points, seed as u64) {
                    Err(OwnDataError::Clumped { .. }) => {
                        eprintln!("{}: sample {seed} was refused", way.0);
                        Ok(f64::NAN)
                    }
                    outcome => Ok(outcome?.p_value),
                },
            )?;
            println!(
                "κ = 6 written as {},{n},{points},combined,{samples},{rejected}",
                way.0
            );
        }
    }
    Ok(())
}

/// f = w₊σ(x₁) + w₋σ(−x₁).
fn along_first_axis(dimension: usize, weights: [f64; 2]) -> Result<Network, Box<dyn Error>> {
    let mut directions = Matrix::zeros(2, dimension);
    (directions.row_mut(0)[0], directions.row_mut(1)[0]) = (1.0, -1.0);
    Ok(Network::new(weights.map(|w| 2.0 * w).into(), directions)?)
}

/// The combined test, and then the test with a bandwidth of 1 on the same samples.
fn both(model: &str, network: Network, n: usize, cases: &[Case]) -> Outcome {
    let density = Density::new(network, 0)?;
    combined(model, &density, n, cases)?;
    for case in cases {
        let rejected = count_rejected(model, case, 0..case.1, |points, sample| {
            let mut settings = TestSettings::default();
            settings.seed = sample as u64;
            Ok(own_data::test(density.network(), points, &settings)?.p_value)
        })?;
        println!("{model},{n},{},bandwidth 1,{},{rejected}", case.0, case.1);
    }
    Ok(())
}

fn combined<M>(model: &str, density: &Density<M>, n: usize, cases: &[Case]) -> Outcome {
    let mut rejected = vec![0; cases.len()];
    let most = cases.iter().map(|case| case.1).max().unwrap_or(0);
    for first in (0..most).step_by(SHARING) {
        let seed = Stream::new(first as u64).child(model).below(1 << 31);
        let test = CombinedTest::new(density, n, seed as u64)?;
        for (case, rejected) in cases.iter().zip(&mut rejected) {
            let samples = first..case.1.min(first + SHARING);
            let p_value = |points: &Points, _| Ok(test.run(points)?.p_value);
            *rejected += count_rejected(model, case, samples, p_value)?;
        }
    }
    for ((points, samples, _), rejected) in cases.iter().zip(rejected) {
        println!("{model},{n},{points},combined,{samples},{rejected}");
    }
    Ok(())
}

fn count_rejected(
    model: &str,
    (points, _, draw): &Case,
    samples: std::ops::Range<usize>,
    p_value: impl Fn(&Points, usize) -> Result<f64, OwnDataError> + Sync,
) -> Result<usize, OwnDataError> {
    let rejects = |sample: usize| {
        let mut stream = Stream::new(sample as u64).child(model).child(points);
        Ok(usize::from(p_value(&draw(&mut stream), sample)? <= 0.05))
    };
    samples.into_par_iter().map(rejects).sum()
}
