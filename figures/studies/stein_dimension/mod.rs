//! `stein-dimension`: the Stein discrepancy between a law and its own sample, against D.
//!
//! What to expect is worked out in [`crate::sec4_guarantees::stein_dimension`].

pub(crate) mod verdict;

use serde::Serialize;

use self::verdict::{NAME, Row, TABLE, curve};
use super::common::{NEURON_KL, look, mean_curve, picture, repetitions};
use crate::compute::{Stream, dot};
use crate::plot::names::distinct;
use crate::plot::{Axis, Look, Panel, Series};
use crate::report::repeated::exponent;
use crate::runner::{
    Computation, FigureError, Options, Output, Picture, Store, Table, Tables, Task,
};
use crate::sec3_setting::{Energy, Points, RejectionSampler, Search, SettingError, f1_sd};
use crate::sec4_guarantees::separation::OneNeuron;
use crate::sec4_guarantees::stein_dimension::{printed_bound, sampling_noise};
use crate::sec5_algorithms::Space::{self, F1, F2};
use crate::sec5_algorithms::f2_sd::f2_sd;

/// Uniform neurons that stand for all of F2's. They add about 1% of noise, and no bias to SD².
const F2_NEURONS: usize = 4000;

struct SteinDimension(Vec<Draw>);

pub(super) fn study(options: &Options) -> Result<Box<dyn Picture>, FigureError> {
    let (dimensions, n): (&[usize], usize) = match options.quick {
        true => (&[4, 8, 16], 500),
        false => (&[4, 8, 16, 32, 64], 1500),
    };
    let draws = dimensions.iter().flat_map(|&dimension| {
        (0..repetitions(options, 6)).map(move |repetition| Draw {
            seed: options.seed,
            dimension,
            kl_from_uniform: NEURON_KL,
            n,
            repetition,
        })
    });
    Ok(Box::new(SteinDimension(draws.collect())))
}

/// One sample from the target of one neuron, seen by both critics.
#[derive(Serialize)]
struct Draw {
    seed: u64,
    dimension: usize,
    kl_from_uniform: f64,
    n: usize,
    repetition: usize,
}

impl Computation for Draw {
    const FOLDER: &str = NAME;
    type Outcome = [Row; 2];

    fn cost(&self) -> f64 {
        let (dimension, n) = (self.dimension as f64, self.n as f64);
        n * (dimension + 3.0) * (3000.0 * dimension + 2.0 * F2_NEURONS as f64)
    }

    fn compute(&self) -> Result<[Row; 2], SettingError> {
        let &Self {
            dimension,
            n,
            repetition,
            ..
        } = self;
        let stream = Stream::new(self.seed)
            .child(NAME)
            .child(dimension)
            .child(repetition);
        let neuron = OneNeuron::new(dimension, self.kl_from_uniform)?;
        let target = neuron.network();
        let sample = RejectionSampler::new(&target)?.sample(n, &mut stream.child("data"))?;
        let scores = target.scores(&sample);
        let noise = sampling_noise(dimension, dot(scores.values(), scores.values()) / n as f64);
        let row = |critic, sd: f64, derived| Row {
            dimension,
            critic,
            n,
            repetition,
            scaled_sd: (n as f64).sqrt() * sd,
            derived,
            bound: printed_bound(dimension, neuron.weight()),
        };
        let witness = f1_sd(
            &sample,
            &target,
            Search::default(),
            &mut stream.child("critic"),
        );
        let neurons = Points::uniform(F2_NEURONS, dimension, &mut stream.child("neurons"));
        Ok([
            row(F1, witness.discrepancy(), noise.f1_at_least),
            row(F2, f2_sd(&sample, &target, &neurons), noise.f2),
        ])
    }
}

impl Picture for SteinDimension {
    fn name(&self) -> String {
        NAME.into()
    }

    fn tables(&self) -> Vec<Table> {
        vec![Table::of::<Row>(TABLE)]
    }

    fn tasks(&self) -> Vec<&dyn Task> {
        self.0.iter().map(|draw| draw as &dyn Task).collect()
    }

    fn tabulate(&self, store: Store) -> Result<Vec<Output>, FigureError> {
        let rows: Result<Vec<_>, _> = self.0.iter().map(|draw| draw.stored(store)).collect();
        Ok(vec![Output::table(TABLE, rows?.into_iter().flatten())])
    }

    fn draw(&self, tables: &Tables) -> Result<Vec<Output>, FigureError> {
        let rows: Vec<Row> = tables.read(TABLE)?;
        let bound = curve(&rows, F1, |row| row.bound).means();
        let heights = Vec::from_iter(rows.iter().map(|row| row.scaled_sd));
        let panel = |critic: Space, derived: &str| {
            let measured = curve(&rows, critic, |row| row.scaled_sd);
            let label = format!(
                "measured: exponent {:.2}",
                measured.exponent().mean().effect
            );
            let of_bound = format!("Theorem 2: exponent {:.2}", exponent(bound.iter().copied()));
            Panel {
                heading: format!("The {critic:?} critic"),
                x: Axis::log("dimension D")
                    .ticks_at(distinct(rows.iter().map(|row| row.dimension as f64))),
                y: Axis::log("√n · SD(νₙ, ν)").including(heights.iter().copied()),
                series: vec![
                    Series::new(of_bound, Look::PREDICTION, bound.iter().copied()),
                    Series::new(
                        derived,
                        look(critic).predicted(),
                        curve(&rows, critic, |row| row.derived).means(),
                    ),
                    mean_curve(label, look(critic), &measured),
                ],
                ..Panel::default()
            }
        };
        let panels = vec![
            panel(F1, "linear test functions alone"),
            panel(F2, "exact root mean square"),
        ];
        let footnote = format!(
            "ν has the energy of one neuron, and n = {}. Bands are one standard deviation. The bound has C₂ = 0.",
            rows[0].n
        );
        picture(
            NAME,
            "The Stein discrepancy of a sample grows with the dimension",
            &footnote,
            panels,
            tables,
        )
    }
}
