//! `fit` beside classical estimators: the comparison in `docs/own-data.md`.
//!
//! `cargo run --example own_data_comparison -- flood.csv fire.csv three-modes storms two-directions`
//!
//! The mixtures have a uniform floor and up to 64 components, as many as suit held-out points. The law of two directions has the
//! log-density 2 sin 6x₁ + 2 cos(7x₂ + 3x₁), up to a constant.
//!
//! # Floods and fires
//!
//! Published NLLs on the same two files are below. Each paper draws its own splits, so read a gap within the ± as a tie.
//!
//! | Model | Flood | Fire |
//! |---|---|---|
//! | Kent mixture | 0.73 ± 0.07 | −1.18 ± 0.06 |
//! | Moser flow | 0.57 ± 0.10 | −1.28 ± 0.05 |
//! | Riemannian score-based model | 0.48 ± 0.09 | −1.33 ± 0.06 |
//! | Riemannian flow matching | | −1.86 ± 0.11 |
//!
//! The data are `data/flood.csv` (Dartmouth Flood Observatory) and `data/fire.csv` (NASA FIRMS; needs `--coordinates lat-lon`) in
//! github.com/oxcsml/riemannian-score-sde at commit b35b739, the code of De Bortoli et al., *Riemannian Score-Based Generative
//! Modelling* (2022). They state no licence, so they are not included here. The first three rows are from that repository's README
//! at commit dd76f61. The last is attributed to Chen and Lipman (arXiv:2302.03660) by a secondary source, and we have not checked it
//! against their paper.
//!
//! # Smooth laws
//!
//! With `--methods fit`, over five samples.
//!
//! | Law | n | KL | Fits with exactly the true peaks |
//! |---|---|---|---|
//! | `three-modes` | 2400 | 0.0036 | 5 of 5 |
//! | `three-modes:20000` | 20,000 | 0.0010 | 5 of 5 |
//! | `two-clusters`, of κ = 60 on the circle | 3000 | 0.0016 | 5 of 5 |
//! | `one-cap`, in D = 5 | 3000 | 0.0011 | one neuron each time |

#[path = "../../tests/own_data/laws.rs"]
mod laws;
mod mixtures;

use std::error::Error;
use std::time::Instant;

use clap::{Parser, ValueEnum};
use laws::Law;
use mixtures::{AngularGaussian, Component, Mixture, VonMisesFisher};
use shallow_ebm::files::{Coordinates, PointOptions, read_model, read_points};
use shallow_ebm::own_data::{self, Density, FitSettings};
use shallow_ebm::{Model, Points, Stream};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// New points on which a known law's estimates are scored.
const UNSEEN: usize = 20_000;

/// Prints, as CSV, each method's held-out NLL on each split, and then the mean and the deviation.
#[derive(Parser)]
struct Arguments {
    /// Files of latitudes and longitudes, or the laws three-modes, two-clusters, one-cap, storms
    /// and two-directions. Write LAW:N for N points, and LAW:N:STEP to round angles to STEP degrees
    #[arg(required = true)]
    data: Vec<String>,
    /// The methods to run [default: all]
    #[arg(long, value_delimiter = ',')]
    methods: Vec<Method>,
    /// A file is dealt into five folds, and a law is drawn five times. This many are run
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u64).range(1..=5))]
    splits: u64,
    /// The seed of the folds and the draws
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Method {
    Fit,
    FitAuto,
    Kernels,
    VonMisesFisher,
    VonMisesFisherMixture,
    AngularGaussianMixture,
}

struct Split {
    seen: Points,
    unseen: Points,
    /// The true log-densities of `unseen`, if the law is known.
    truth: Option<Vec<f64>>,
}

fn split(data: &str, number: u64, seed: u64) -> Outcome<Split> {
    let mut stream = Stream::new(seed).child(number);
    let parts: Vec<&str> = data.split(':').collect();
    let count = |usual| parts.get(1).map_or(Ok(usual), |text| text.parse());
    let (law, count) = match parts[0] {
        "three-modes" => (Law::three_modes(), count(2400)?),
        "two-clusters" => (Law::two_clusters(), count(3000)?),
        "one-cap" => (Law::one_cap(), count(3000)?),
        "two-directions" => (Law::two_directions(), count(4000)?),
        "storms" => return storms(count(2000)?, &mut stream),
        _ => return fold(data, number as usize, seed),
    };
    let (mut seen, unseen) = (law.draw(count, &mut stream), law.draw(UNSEEN, &mut stream));
    if let Some(step) = parts.get(2) {
        seen = laws::rounded(&seen, step.parse()?);
    }
    let truth = Some(law.log_densities(&unseen));
    Ok(Split {
        seen,
        unseen,
        truth,
    })
}

fn storms(count: usize, stream: &mut Stream) -> Outcome<Split> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/storms.json");
    let law = Density::new(read_model(path)?, 0)?;
    let mut draw = |count| law.sample(count, stream.below(1 << 30) as u64);
    let (seen, unseen) = (draw(count)?, draw(UNSEEN)?);
    let truth = Some(law.log_densities(&unseen)?);
    Ok(Split {
        seen,
        unseen,
        truth,
    })
}

fn fold(path: &str, fold: usize, seed: u64) -> Outcome<Split> {
    let mut options = PointOptions::default();
    options.coordinates = Some(Coordinates::LatLon);
    let points = read_points(path, &options)?.points;
    let mut order: Vec<usize> = (0..points.len()).collect();
    Stream::new(seed).shuffle_front(&mut order, points.len());
    let part = |held: bool| {
        let places = (0..order.len()).filter(|place| (place % 5 == fold) == held);
        points.select(places.map(|place| order[place]))
    };
    Ok(Split {
        seen: part(false),
        unseen: part(true),
        truth: None,
    })
}

/// A fitted law's log-density against surface measure.
type Estimate = Box<dyn Fn(&Points) -> Vec<f64>>;

/// The estimate, and a word on its size.
fn estimate(method: Method, points: &Points) -> Outcome<(Estimate, String)> {
    let (settings, mut stream) = (FitSettings::default(), Stream::new(0));
    let classical = |estimate: Estimate| Ok((estimate, String::new()));
    let model: Model = match method {
        Method::Fit => own_data::fit(points, &settings, |_| ())?.network.into(),
        Method::FitAuto => own_data::fit_with_auto_base(points, &settings, |_| ())?.model,
        Method::Kernels => own_data::kernel_estimate(points, 0)?.into(),
        Method::VonMisesFisher => {
            let law = VonMisesFisher::fitted(points, &vec![1.0; points.len()], None);
            let log_densities = move |at: &Points| at.rows().map(|x| law.log_density(x)).collect();
            return classical(Box::new(log_densities));
        }
        Method::VonMisesFisherMixture => {
            let mixture = Mixture::<VonMisesFisher>::tuned(points, &mut stream);
            return classical(Box::new(move |at| mixture.log_densities(at)));
        }
        Method::AngularGaussianMixture => {
            let mixture = Mixture::<AngularGaussian>::tuned(points, &mut stream);
            return classical(Box::new(move |at| mixture.log_densities(at)));
        }
    };
    let size = match &model {
        Model::Tilted(tilted) => {
            let neurons = tilted.tilt().map_or(0, |tilt| tilt.neuron_count());
            format!("kernels and {neurons} neurons")
        }
        _ => format!(
            "{} neurons",
            model.as_network().map_or(0, |n| n.neuron_count())
        ),
    };
    // Normalising again is no part of the time of a fit.
    let density = std::cell::LazyCell::new(|| Density::of(model, 0).expect("a fit is usable"));
    let log_densities =
        move |at: &Points| density.log_densities(at).expect("it is the same sphere");
    Ok((Box::new(log_densities), size))
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn main() -> Outcome<()> {
    let arguments = Arguments::parse();
    let methods = match &arguments.methods[..] {
        [] => Method::value_variants(),
        some => some,
    };
    println!("data,method,split,nll,above_truth,seconds,peaks,model");
    for data in &arguments.data {
        let splits = (0..arguments.splits).map(|number| split(data, number, arguments.seed));
        let splits = splits.collect::<Outcome<Vec<_>>>()?;
        for &method in methods {
            let mut columns = [(); 3].map(|()| Vec::new());
            let print = |split: &str, [nll, excess, seconds]: [f64; 3], rest: &str| {
                println!("{data},{method:?},{split},{nll:.4},{excess:.4},{seconds:.1},{rest}");
            };
            for (number, split) in splits.iter().enumerate() {
                let start = Instant::now();
                let (log_densities, size) = estimate(method, &split.seen)?;
                let seconds = start.elapsed().as_secs_f64();
                let nll = -mean(&log_densities(&split.unseen));
                let excess = split
                    .truth
                    .as_ref()
                    .map_or(f64::NAN, |truth| nll + mean(truth));
                let peaks = (split.seen.dimension() == 2)
                    .then(|| laws::peaks(&log_densities(&laws::circle())).to_string());
                let row = [nll, excess, seconds];
                print(
                    &number.to_string(),
                    row,
                    &format!("{},{size}", peaks.unwrap_or_default()),
                );
                columns.iter_mut().zip(row).for_each(|(c, x)| c.push(x));
            }
            let deviation = |values: &Vec<f64>| {
                let squares = values.iter().map(|x| (x - mean(values)).powi(2));
                (squares.sum::<f64>() / (values.len() - 1) as f64).sqrt()
            };
            if splits.len() > 1 {
                print("mean", columns.each_ref().map(|values| mean(values)), ",");
                print("deviation", columns.each_ref().map(deviation), ",");
            }
        }
    }
    Ok(())
}
