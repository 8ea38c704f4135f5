//! `separation`: how large a ball, and how many samples, F2 needs for a target of one neuron.
//!
//! The argument is in [`crate::sec4_guarantees::separation`].

pub(crate) mod verdict;

use serde::{Deserialize, Serialize};

use self::verdict::{LEVELS, NAME, RUNS, Row, TABLE, crossing, learning_curve, radius_needed};
use super::common::{NEURON_KL, look, picture, repetitions, results, solved};
use crate::files::TableRow;
use crate::plot::names::distinct;
use crate::plot::{Axis, Look, Panel, Series};
use crate::report::repeated::exponent;
use crate::runner::sweep::Sweep;
use crate::runner::{
    Computation, Experiment, FigureError, Options, Output, Picture, Store, Table, Tables, Task,
};
use crate::sec3_setting::SettingError;
use crate::sec4_guarantees::predictions::{F2Prediction, f1_kl};
use crate::sec4_guarantees::separation::OneNeuron;
use crate::sec5_algorithms::Space::{self, F1, F2};
use crate::sec6_experiments::{RunRow, Teacher};

const SAMPLES: &str = "separation_samples.csv";

const DIMENSIONS: [usize; 8] = [6, 10, 15, 25, 50, 100, 200, 500];
/// R/w runs from 1 to 10⁴, with this many steps to a decade.
const STEPS: u32 = 8;
/// The KLs for which the samples are counted: all levels but the first, which a few dozen reach.
const SAMPLED_LEVELS: [f64; 2] = [LEVELS[1], LEVELS[2]];

struct Separation {
    curves: Vec<Curve>,
    trained: Sweep,
}

pub(super) fn study(options: &Options) -> Result<Box<dyn Picture>, FigureError> {
    let (dimensions, sizes): (&[usize], &[usize]) = match options.quick {
        true => (&[6], &[60, 250, 1000]),
        false => (&[6, 10, 15], &[60, 250, 1000, 4000]),
    };
    let variant = |&dimension: &usize| {
        let network = OneNeuron::new(dimension, NEURON_KL)?.network();
        let teacher = Teacher::from_network(format!("one neuron in {dimension}"), network);
        Ok(solved("solved", teacher, sizes, repetitions(options, 4)))
    };
    let variants = dimensions
        .iter()
        .map(variant)
        .collect::<Result<_, SettingError>>()?;
    Ok(Box::new(Separation {
        curves: DIMENSIONS
            .map(|dimension| Curve {
                dimension,
                kl_from_uniform: NEURON_KL,
                steps: STEPS,
            })
            .into(),
        trained: Experiment::new(NAME, variants).sweep(options)?,
    }))
}

/// What the theory says of one dimension.
#[derive(Serialize)]
struct Curve {
    dimension: usize,
    kl_from_uniform: f64,
    steps: u32,
}

impl Computation for Curve {
    const FOLDER: &str = NAME;
    /// The least KL against R/w, and the predicted KL against n in F1 and in F2.
    type Outcome = (Vec<Row>, [Vec<(f64, f64)>; 2]);

    fn cost(&self) -> f64 {
        1e8 * f64::from(self.steps)
    }

    fn compute(&self) -> Result<Self::Outcome, SettingError> {
        let ratio = |step| 10f64.powf(f64::from(step) / f64::from(self.steps));
        let ratios = Vec::from_iter((0..=4 * self.steps).map(ratio));
        let target = OneNeuron::new(self.dimension, self.kl_from_uniform)?;
        let rows = target
            .least_kl_in_f2(&ratios)?
            .into_iter()
            .map(|found| Row {
                dimension: self.dimension,
                ratio: found.ratio,
                least_kl: found.least_kl,
                lower_bound: found.lower_bound,
            });
        let in_f2 = F2Prediction::new(&target.network()).expect("the target has no bias");
        let predicted = [
            predicted_curve(|n| f1_kl(1, self.dimension, n)),
            predicted_curve(|n| in_f2.kl(n)),
        ];
        Ok((rows.collect(), predicted))
    }
}

/// A row of `separation_samples.csv`: the n at which a space reaches a KL.
#[derive(Clone, Serialize, Deserialize)]
struct Samples {
    space: Space,
    kl: f64,
    dimension: usize,
    predicted: Option<f64>,
    /// Where the mean test KL passes it, if that is between two of the sizes trained.
    measured: Option<f64>,
}

impl TableRow for Samples {
    const HEADER: &str = "space,kl,dimension,predicted,measured";
}

/// A predicted KL against n, from n = 10 until it is below every level, or n is 10⁹.
fn predicted_curve(kl: impl Fn(usize) -> f64) -> Vec<(f64, f64)> {
    let mut curve = Vec::new();
    for n in (4..=36).map(|step| 10f64.powf(f64::from(step) / 4.0).round()) {
        curve.push((n, kl(n as usize)));
        if crossing(&curve, SAMPLED_LEVELS[1]).is_some() {
            break;
        }
    }
    curve
}

impl Picture for Separation {
    fn name(&self) -> String {
        NAME.into()
    }

    fn tables(&self) -> Vec<Table> {
        vec![
            Table::of::<Row>(TABLE),
            Table::of::<Samples>(SAMPLES),
            Table::of::<RunRow>(RUNS),
        ]
    }

    fn tasks(&self) -> Vec<&dyn Task> {
        let curves = self.curves.iter().map(|curve| curve as &dyn Task);
        curves.chain(self.trained.tasks()).collect()
    }

    fn tabulate(&self, store: Store) -> Result<Vec<Output>, FigureError> {
        let results = results(&self.trained, store)?;
        let (runs, mut rows, mut samples) = (results.run_rows(), Vec::new(), Vec::new());
        for curve in &self.curves {
            let (dimension, (brackets, predictions)) = (curve.dimension, curve.stored(store)?);
            rows.extend(brackets);
            for (space, predicted) in [F1, F2].into_iter().zip(predictions) {
                let measured = learning_curve(&runs, dimension, space).means();
                samples.extend(SAMPLED_LEVELS.map(|kl| Samples {
                    space,
                    kl,
                    dimension,
                    predicted: crossing(&predicted, kl),
                    measured: crossing(&measured, kl),
                }));
            }
        }
        Ok(vec![
            Output::table(TABLE, rows),
            Output::table(SAMPLES, samples),
            Output::table(RUNS, runs),
        ])
    }

    fn draw(&self, tables: &Tables) -> Result<Vec<Output>, FigureError> {
        let (rows, samples): (Vec<Row>, Vec<Samples>) =
            (tables.read(TABLE)?, tables.read(SAMPLES)?);
        let across = Axis::log("dimension D")
            .ticks_at(distinct(rows.iter().map(|row| row.dimension as f64)));
        let panels = vec![
            staircases(&rows),
            radii(&rows, across.clone()),
            sample_sizes(&samples, across),
        ];
        let footnote = format!(
            "The target is one neuron of weight w, at a KL of {NEURON_KL} from τ in every D. The F1 ball of radius w holds it. \
             In (a) a band runs from each curve down to its lower bound by duality."
        );
        picture(
            NAME,
            "F1 and F2 are separated in KL",
            &footnote,
            panels,
            tables,
        )
    }
}

fn staircases(rows: &[Row]) -> Panel {
    let curves = Vec::from_iter(rows.chunk_by(|a, b| a.dimension == b.dimension));
    let series = curves.iter().enumerate().map(|(index, curve)| {
        let look = Look::family(index, curves.len()).line_only();
        let points = curve.iter().map(|row| (row.ratio, row.least_kl));
        Series::new(format!("D = {}", curve[0].dimension), look, points)
            .band(curve.iter().map(|row| (row.lower_bound, row.least_kl)))
    });
    Panel {
        heading: "The least KL over the F2 ball".into(),
        x: Axis::log("radius R/w"),
        y: Axis::log("KL"),
        series: series.collect(),
        ..Panel::default()
    }
}

fn radii(rows: &[Row], x: Axis) -> Panel {
    let series = LEVELS.iter().enumerate().map(|(index, &level)| {
        let needed = radius_needed(rows, level);
        let label = format!(
            "F2, KL {level}: exponent {:.2}",
            exponent(needed.iter().copied())
        );
        Series::new(label, Look::F2.variant(index), needed)
    });
    Panel {
        heading: "The radius for a fixed KL".into(),
        x,
        y: Axis::log("radius R/w"),
        series: series
            .chain([Series::level("F1, KL 0", Look::F1.line_only(), 1.0)])
            .collect(),
        ..Panel::default()
    }
}

fn sample_sizes(samples: &[Samples], x: Axis) -> Panel {
    let mut series = Vec::new();
    for space in [F2, F1] {
        for (index, kl) in SAMPLED_LEVELS.into_iter().enumerate() {
            let own = || {
                samples
                    .iter()
                    .filter(|row| (row.space, row.kl) == (space, kl))
            };
            let points = |n: fn(&Samples) -> Option<f64>| {
                own().filter_map(move |row| Some((row.dimension as f64, n(row)?)))
            };
            // The same looks as in the panel of the radii, which has one level more.
            let look = look(space).variant(index + 1);
            series.push(Series::new(
                format!("{space:?}, KL {kl}: measured"),
                look.markers_only(),
                points(|row| row.measured),
            ));
            series.push(Series::new(
                "predicted",
                look.line_only(),
                points(|row| row.predicted),
            ));
        }
    }
    Panel {
        heading: "The samples for a fixed KL".into(),
        x,
        y: Axis::log("samples n"),
        series,
        ..Panel::default()
    }
}
