//! `neurons`: why F1 adapts. It moves its weight to the teacher's direction, which F2 cannot afford.
//!
//! At infinite width F2 has a neuron in every direction θ, of weight h(θ) dτ(θ). The picture draws
//! [`DIRECTIONS`] uniform ones, each of weight h(θ) over their number.

mod verdict;

use super::common::*;
use crate::compute::norm;
use crate::files::read_any_model;
use crate::model::Model;
use crate::sec4_guarantees::harmonics::relu_coefficients;
use crate::sec4_guarantees::spectrum::variance_by_degree;

pub(super) const STUDY: Study = Study {
    name: "neurons",
    subject: "Why F1 adapts: its neurons, and the degrees that it learns",
    title: "Why F1 adapts",
    declare,
    draw,
    judge: verdict::judge,
};

const TABLE: &str = "neurons.csv";
const DEGREES: &str = "neurons_degrees.csv";

const DIRECTIONS: usize = 500;
/// Odd degrees above 1 are left out: a ReLU has none, so neither has the target nor any student.
const SHOWN_DEGREES: [usize; 5] = [1, 2, 4, 6, 8];
/// A variance below this is left off the picture.
const LEAST_VARIANCE: f64 = 1e-7;

table_row! {
    /// A row of `neurons.csv`: one neuron of a student.
    struct Row {
        space: Space,
        n: usize,
        repetition: usize,
        /// The cosine between its direction and the teacher's.
        cosine: f64,
        /// Its factor in the energy, for a direction of length 1.
        weight: f64,
    }
}

table_row! {
    /// A row of `neurons_degrees.csv`: the variance under τ of one degree of a student, and of the target.
    struct DegreeRow {
        space: Space,
        n: usize,
        repetition: usize,
        degree: usize,
        student: f64,
        target: f64,
    }
}

fn declare(picture: Picture, options: &Options) -> Result<Picture, SettingError> {
    let (dimension, sizes) = match options.quick {
        true => (6, [250, 1000]),
        false => (10, [1000, 16_000]),
    };
    let target = OneNeuron::new(dimension, NEURON_KL)?.network();
    let count = repetitions(options, 4);
    let variant = solved("solved", one_neuron(dimension)?, &sizes, count);
    let mut sweep = Sweep::default();
    sweep.add(Metric::Kl, &[variant], options)?;
    let mut stream = Stream::new(options.seed).child(STUDY.name);
    let directions = Points::uniform(DIRECTIONS, dimension, &mut stream);
    let picture = picture.table(TABLE, move |found| neuron_rows(found, &directions));
    let picture = picture.table(DEGREES, move |found| degree_rows(found, &target));
    Ok(picture.training(sweep))
}

/// The verdicts need every repetition of F1, and the picture only the first of F2.
fn neuron_rows(found: &Found, directions: &Points) -> Result<Vec<Row>, FigureError> {
    let (runs, mut rows) = (found.runs.iter(), Vec::new());
    for run in runs.filter(|run| run.space == F1 || run.repetition == 0) {
        let student = read_any_model(found.store.out.join(&run.record))?;
        let row = |(cosine, weight)| Row {
            space: run.space,
            n: run.n,
            repetition: run.repetition,
            cosine,
            weight,
        };
        rows.extend(neurons(&student, directions).into_iter().map(row));
    }
    Ok(rows)
}

/// A student's neurons as (cosine, weight). The teacher's direction is the first axis.
fn neurons(student: &Model, directions: &Points) -> Vec<(f64, f64)> {
    match student {
        Model::Network(network) => {
            let (count, terms) = (network.neuron_count() as f64, network.terms());
            let all = terms.map(|(w, theta, _)| (theta[0] / norm(theta), w * norm(theta) / count));
            all.filter(|neuron| neuron.1 != 0.0).collect()
        }
        Model::Harmonics(series) => {
            // The ReLU multiplies degree k of h by λₖ, so dividing the energy's by λₖ gives h back.
            let lambda = |k| relu_coefficients(series.dimension()).nth(k).unwrap_or(0.0);
            let weights = series.filtered(|k| 1.0 / (lambda(k) * DIRECTIONS as f64));
            let cosines = directions.rows().map(|theta| theta[0]);
            cosines.zip(weights.energies(directions)).collect()
        }
        _ => unreachable!("a sweep trains networks and series"),
    }
}

fn degree_rows(found: &Found, target: &Network) -> Result<Vec<DegreeRow>, FigureError> {
    let (target, mut rows) = (variance_by_degree(target, SHOWN_DEGREES[4]), Vec::new());
    for run in &found.runs {
        let student = match read_any_model(found.store.out.join(&run.record))? {
            Model::Network(network) => variance_by_degree(&network, SHOWN_DEGREES[4]),
            Model::Harmonics(series) => series.spectrum(),
            _ => unreachable!("a sweep trains networks and series"),
        };
        rows.extend(SHOWN_DEGREES.map(|degree| DegreeRow {
            space: run.space,
            n: run.n,
            repetition: run.repetition,
            degree,
            student: student.get(degree).copied().unwrap_or(0.0),
            target: target[degree],
        }));
    }
    Ok(rows)
}

fn draw(tables: &Tables) -> Drawn {
    let (rows, degrees): (Vec<Row>, Vec<DegreeRow>) = (tables.read(TABLE)?, tables.read(DEGREES)?);
    let mut panels = Vec::new();
    for n in distinct(rows.iter().map(|row| row.n)) {
        panels.extend([F1, F2].map(|space| weights(&rows, space, n)));
        panels.push(spectra(&degrees, n));
    }
    let footnote = format!(
        "The teacher is one neuron, at a KL of {NEURON_KL} from τ. Neurons are those of the first repetition; F2 has infinitely many, of \
             which {DIRECTIONS} are drawn. Variances are means over the repetitions, and a degree that a student lacks has no point."
    );
    Ok((panels, footnote))
}

fn weights(rows: &[Row], space: Space, n: usize) -> Panel {
    let drawn = (rows.iter()).filter(|row| (row.space, row.repetition) == (space, 0));
    let x = Axis::linear("cosine to the teacher").including([-1.0, 1.0]);
    let y = Axis::linear("weight").including(drawn.clone().map(|row| row.weight).chain([0.0]));
    let look = match space {
        F1 => Look::F1.markers_only(),
        _ => Look::F2.scatter(),
    };
    let own = drawn.filter(|row| row.n == n);
    let dots = Series::new("a neuron", look, own.map(|row| (row.cosine, row.weight)));
    let heading = format!("The neurons of {space:?}, n = {n}");
    Panel::new(heading, x, y, vec![dots])
}

fn spectra(degrees: &[DegreeRow], n: usize) -> Panel {
    let series = |label: &str, look, space: Space, variance: fn(&DegreeRow) -> f64| {
        let own = degrees.iter().filter(|at| (at.space, at.n) == (space, n));
        let points = own.map(|row| (row.repetition, row.degree as f64, variance(row)));
        let means = Repeated::from_iter(points).means().into_iter();
        Series::new(label, look, means.filter(|point| point.1 > LEAST_VARIANCE))
    };
    let series = vec![
        series("target", Look::PREDICTION, F1, |row| row.target),
        series("F1", Look::F1, F1, |row| row.student),
        series("F2", Look::F2, F2, |row| row.student),
    ];
    let variances = degrees.iter().map(|row| row.student);
    let x = Axis::linear("harmonic degree").ticks_at(SHOWN_DEGREES.map(|degree| degree as f64));
    let y = Axis::log("variance under τ").including(variances.filter(|&v| v > LEAST_VARIANCE));
    Panel::new(format!("The energy by degree, n = {n}"), x, y, series)
}
