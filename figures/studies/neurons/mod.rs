//! `neurons`: why F1 adapts. It moves its weight to the teacher's direction, which F2 cannot afford.
//!
//! At infinite width F2 has a neuron in every direction θ, of weight h(θ) dτ(θ). The picture draws
//! [`DIRECTIONS`] uniform ones, each of weight h(θ) over their number.

pub(crate) mod verdict;

use self::verdict::{DEGREES, DegreeRow, NAME, Row, TABLE};
use super::common::{NEURON_KL, look, picture, repetitions, results, solved};
use crate::compute::{Stream, norm};
use crate::model::Model;
use crate::plot::names::distinct;
use crate::plot::{Axis, Look, Panel, Series};
use crate::report::repeated::Repeated;
use crate::runner::sweep::Sweep;
use crate::runner::{
    Experiment, FigureError, Options, Output, Picture, Store, Table, Tables, Task,
};
use crate::sec3_setting::{Energy, Network, Points};
use crate::sec4_guarantees::harmonics::relu_coefficients;
use crate::sec4_guarantees::separation::OneNeuron;
use crate::sec4_guarantees::spectrum::variance_by_degree;
use crate::sec5_algorithms::Space::{self, F1, F2};
use crate::sec6_experiments::{RunRow, Teacher};

const RUNS: &str = "neurons_runs.csv";

const DIRECTIONS: usize = 500;
/// The other odd degrees are empty in the target and in both spaces.
const SHOWN_DEGREES: [usize; 5] = [1, 2, 4, 6, 8];
/// A variance below this is left off the picture.
const LEAST_VARIANCE: f64 = 1e-7;

struct Neurons {
    /// Its direction is the first axis.
    teacher: Network,
    directions: Points,
    trained: Sweep,
}

pub(super) fn study(options: &Options) -> Result<Box<dyn Picture>, FigureError> {
    let (dimension, sizes) = if options.quick {
        (6, [250, 1000])
    } else {
        (10, [1000, 16_000])
    };
    let teacher = OneNeuron::new(dimension, NEURON_KL)?.network();
    let named = Teacher::from_network(format!("one neuron in {dimension}"), teacher.clone());
    let variant = solved("solved", named, &sizes, repetitions(options, 4));
    Ok(Box::new(Neurons {
        teacher,
        directions: Points::uniform(
            DIRECTIONS,
            dimension,
            &mut Stream::new(options.seed).child(NAME),
        ),
        trained: Experiment::new(NAME, vec![variant]).sweep(options)?,
    }))
}

impl Neurons {
    /// A student's neurons, as (cosine, weight), and its variance in each degree.
    fn dissect(&self, student: &Model) -> (Vec<(f64, f64)>, Vec<f64>) {
        match student {
            Model::Network(network) => {
                let count = network.neuron_count() as f64;
                let neurons = network
                    .terms()
                    .map(|(w, theta, _)| (theta[0] / norm(theta), w * norm(theta) / count));
                (
                    neurons.filter(|neuron| neuron.1 != 0.0).collect(),
                    variance_by_degree(network, SHOWN_DEGREES[4]),
                )
            }
            Model::Harmonics(series) => {
                let lambda = |k| {
                    relu_coefficients(self.teacher.dimension())
                        .nth(k)
                        .unwrap_or(0.0)
                };
                let weights = series
                    .filtered(|k| 1.0 / (lambda(k) * DIRECTIONS as f64))
                    .energies(&self.directions);
                (
                    self.directions
                        .rows()
                        .map(|theta| theta[0])
                        .zip(weights)
                        .collect(),
                    series.spectrum(),
                )
            }
            _ => unreachable!("a sweep trains networks and series"),
        }
    }
}

impl Picture for Neurons {
    fn name(&self) -> String {
        NAME.into()
    }

    fn tables(&self) -> Vec<Table> {
        vec![
            Table::of::<Row>(TABLE),
            Table::of::<DegreeRow>(DEGREES),
            Table::of::<RunRow>(RUNS),
        ]
    }

    fn tasks(&self) -> Vec<&dyn Task> {
        self.trained.tasks()
    }

    fn tabulate(&self, store: Store) -> Result<Vec<Output>, FigureError> {
        let runs = results(&self.trained, store)?.run_rows();
        let target = variance_by_degree(&self.teacher, SHOWN_DEGREES[4]);
        let (mut rows, mut degrees) = (Vec::new(), Vec::new());
        for run in &runs {
            let (space, n, repetition) = (run.space, run.n, run.repetition);
            let (neurons, variances) =
                self.dissect(&crate::files::read_any_model(store.out.join(&run.record))?);
            // The verdicts need all of F1's repetitions, and the picture only the first.
            if space == F1 || repetition == 0 {
                rows.extend(neurons.into_iter().map(|(cosine, weight)| Row {
                    space,
                    n,
                    repetition,
                    cosine,
                    weight,
                }));
            }
            degrees.extend(SHOWN_DEGREES.map(|degree| DegreeRow {
                space,
                n,
                repetition,
                degree,
                student: variances.get(degree).copied().unwrap_or(0.0),
                target: target[degree],
            }));
        }
        Ok(vec![
            Output::table(TABLE, rows),
            Output::table(DEGREES, degrees),
            Output::table(RUNS, runs),
        ])
    }

    fn draw(&self, tables: &Tables) -> Result<Vec<Output>, FigureError> {
        let (rows, degrees): (Vec<Row>, Vec<DegreeRow>) =
            (tables.read(TABLE)?, tables.read(DEGREES)?);
        let sizes = distinct(rows.iter().map(|row| row.n)).into_iter();
        let panels = sizes.flat_map(|n| {
            [
                weights(&rows, F1, n),
                weights(&rows, F2, n),
                spectra(&degrees, n),
            ]
        });
        let footnote = format!(
            "The teacher is one neuron, at a KL of {NEURON_KL} from τ. Neurons are those of the first repetition; F2 has infinitely many, of \
             which {DIRECTIONS} are drawn. Variances are means over the repetitions, and a degree that a student lacks has no point."
        );
        picture(NAME, "Why F1 adapts", &footnote, panels.collect(), tables)
    }
}

fn weights(rows: &[Row], space: Space, n: usize) -> Panel {
    let drawn = || {
        rows.iter()
            .filter(|row| (row.space, row.repetition) == (space, 0))
    };
    let points = drawn()
        .filter(|row| row.n == n)
        .map(|row| (row.cosine, row.weight));
    let look = if space == F1 {
        look(space).markers_only()
    } else {
        look(space).scatter()
    };
    Panel {
        heading: format!("The neurons of {space:?}, n = {n}"),
        x: Axis::linear("cosine to the teacher").including([-1.0, 1.0]),
        y: Axis::linear("weight").including(drawn().map(|row| row.weight).chain([0.0])),
        series: vec![Series::new("a neuron", look, points)],
        ..Panel::default()
    }
}

fn spectra(degrees: &[DegreeRow], n: usize) -> Panel {
    let means = |space: Space, variance: fn(&DegreeRow) -> f64| {
        let own = degrees
            .iter()
            .filter(|row| (row.space, row.n) == (space, n));
        let measured: Repeated = own
            .map(|row| (row.repetition, row.degree as f64, variance(row)))
            .collect();
        measured
            .means()
            .into_iter()
            .filter(|point| point.1 > LEAST_VARIANCE)
    };
    let students = [F1, F2].map(|space| {
        Series::new(
            format!("{space:?}"),
            look(space),
            means(space, |row| row.student),
        )
    });
    let target = Series::new("target", Look::PREDICTION, means(F1, |row| row.target));
    let shown = degrees
        .iter()
        .map(|row| row.student)
        .filter(|&variance| variance > LEAST_VARIANCE);
    Panel {
        heading: format!("The energy by degree, n = {n}"),
        x: Axis::linear("harmonic degree").ticks_at(SHOWN_DEGREES.map(|degree| degree as f64)),
        y: Axis::log("variance under τ").including(shown),
        series: [target].into_iter().chain(students).collect(),
        ..Panel::default()
    }
}
