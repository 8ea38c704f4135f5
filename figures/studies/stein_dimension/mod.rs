//! `stein-dimension`: the Stein discrepancy between a law and its own sample, against D.
//!
//! What to expect is worked out in [`crate::sec4_guarantees::stein_dimension`].

mod verdict;

use super::common::*;
use crate::compute::dot;
use crate::sec3_setting::{Search, f1_sd};
use crate::sec4_guarantees::stein_dimension::{printed_bound, sampling_noise};
use crate::sec5_algorithms::f2_sd::f2_sd;

pub(super) const STUDY: Study = Study {
    name: "stein-dimension",
    subject: "Theorem 2: the Stein discrepancy of a sample, against the dimension",
    title: "The Stein discrepancy of a sample grows with the dimension",
    declare,
    draw,
    judge: verdict::judge,
};

const TABLE: &str = "stein-dimension.csv";

/// F2's critic has infinitely many neurons, and this many uniform ones stand in for them. They add
/// about 1% of noise to SD², and no bias.
const F2_NEURONS: usize = 4000;

table_row! {
    /// A row of `stein-dimension.csv`: one sample, seen by one critic.
    struct Row {
        dimension: usize,
        critic: Space,
        n: usize,
        repetition: usize,
        /// √n·SD(νₙ, ν).
        scaled_sd: f64,
        /// What the theory gives for its root mean square: the exact value for F2, a lower bound for F1.
        derived: f64,
        /// The bound on its mean, from the proof of Theorem 2.
        bound: f64,
    }
}

/// One column of a critic's rows, against D.
fn curve(rows: &[Row], critic: Space, value: fn(&Row) -> f64) -> Repeated {
    let own = rows.iter().filter(|row| row.critic == critic);
    own.map(|row| (row.repetition, row.dimension as f64, value(row)))
        .collect()
}

fn declare(picture: Picture, options: &Options) -> Result<Picture, SettingError> {
    let (dimensions, n): (&[usize], usize) = match options.quick {
        true => (&[4, 8, 16], 500),
        false => (&[4, 8, 16, 32, 64], 1500),
    };
    let draws = Draw::all(dimensions, &[n], 6, options);
    let samples = Vec::from_iter(draws.into_iter().map(Critics));
    let picture = picture.computing(&samples);
    Ok(picture.table(TABLE, move |found| Ok(found.outcomes(&samples)?.concat())))
}

/// One sample, seen by both critics.
#[derive(Clone, serde::Serialize)]
struct Critics(Draw);

impl Computation for Critics {
    const FOLDER: &str = STUDY.name;
    type Outcome = [Row; 2];

    fn cost(&self) -> f64 {
        let (dimension, n) = (self.0.dimension as f64, self.0.n as f64);
        n * (dimension + 3.0) * (3000.0 * dimension + 2.0 * F2_NEURONS as f64)
    }

    fn compute(&self) -> Result<[Row; 2], SettingError> {
        let (dimension, n, repetition) = (self.0.dimension, self.0.n, self.0.repetition);
        let stream = self.0.root(STUDY.name).child(repetition);
        let (neuron, sample) = self.0.data(&stream)?;
        let target = neuron.network();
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
        let mut search = stream.child("critic");
        let witness = f1_sd(&sample, &target, Search::default(), &mut search);
        let neurons = Points::uniform(F2_NEURONS, dimension, &mut stream.child("neurons"));
        let in_f1 = row(F1, witness.discrepancy(), noise.f1_at_least);
        let in_f2 = row(F2, f2_sd(&sample, &target, &neurons), noise.f2);
        Ok([in_f1, in_f2])
    }
}

fn draw(tables: &Tables) -> Drawn {
    let rows: Vec<Row> = tables.read(TABLE)?;
    let bound = curve(&rows, F1, |row| row.bound).means();
    let label = format!("Theorem 2: exponent {:.2}", exponent(bound.iter().copied()));
    let bound = Series::new(label, Look::PREDICTION, bound);
    let x = Axis::log("dimension D").ticks_at(rows.iter().map(|row| row.dimension as f64));
    let y = Axis::log("√n · SD(νₙ, ν)").including(rows.iter().map(|row| row.scaled_sd));
    let panel = |critic: Space, derivation: &str| {
        let measured = curve(&rows, critic, |row| row.scaled_sd);
        let derived = curve(&rows, critic, |row| row.derived).means();
        let exponent = measured.exponents().mean().effect;
        let label = format!("measured: exponent {exponent:.2}");
        let series = vec![
            bound.clone(),
            Series::new(derivation, look(critic).predicted(), derived),
            mean_curve(label, look(critic), &measured),
        ];
        let heading = format!("The {critic:?} critic");
        Panel::new(heading, x.clone(), y.clone(), series)
    };
    let in_f1 = panel(F1, "linear test functions alone");
    let panels = vec![in_f1, panel(F2, "exact root mean square")];
    let footnote = format!(
        "ν has the energy of one neuron, and n = {}. Bands are one standard deviation. The bound has C₂ = 0.",
        rows[0].n
    );
    Ok((panels, footnote))
}
