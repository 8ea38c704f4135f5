//! `separation`: how large a ball, and how many samples, F2 needs for a target of one neuron.
//!
//! The argument is in [`crate::sec4_guarantees::separation`].

mod verdict;

use super::common::*;
use crate::sec4_guarantees::predictions::{F2Prediction, f1_kl};

pub(super) const STUDY: Study = Study {
    name: "separation",
    subject: "The radius and the samples that F2 needs for one neuron",
    title: "F1 and F2 are separated in KL",
    declare,
    draw,
    judge: verdict::judge,
};

const TABLE: &str = "separation.csv";
const SAMPLES: &str = "separation_samples.csv";

const DIMENSIONS: [usize; 8] = [6, 10, 15, 25, 50, 100, 200, 500];
/// R/w runs from 1 to 10⁴, with this many steps to a decade.
const STEPS: u32 = 8;
/// The least KL falls with the radius like a staircase, a step for each harmonic degree. The radius
/// is reported at these KLs, one on each of the first three steps.
const LEVELS: [f64; 3] = [0.15, 0.05, 0.02];
/// The KLs for which the samples are counted. A few dozen samples reach the first level, so it is left out.
const SAMPLED_LEVELS: [f64; 2] = [LEVELS[1], LEVELS[2]];

table_row! {
    /// A row of `separation.csv`.
    struct Row {
        dimension: usize,
        /// R/w.
        ratio: f64,
        least_kl: f64,
        lower_bound: f64,
    }
}

table_row! {
    /// A row of `separation_samples.csv`: the n at which a space reaches a KL.
    struct Samples {
        space: Space,
        kl: f64,
        dimension: usize,
        predicted: Option<f64>,
        /// Where the mean test KL passes it, if that is between two of the sizes trained.
        measured: Option<f64>,
    }
}

fn declare(picture: Picture, options: &Options) -> Result<Picture, SettingError> {
    let (dimensions, sizes): (&[usize], &[usize]) = match options.quick {
        true => (&[6], &[60, 250, 1000]),
        false => (&[6, 10, 15], &[60, 250, 1000, 4000]),
    };
    let (count, mut sweep) = (repetitions(options, 4), Sweep::default());
    for &dimension in dimensions {
        let variant = solved("solved", one_neuron(dimension)?, sizes, count);
        sweep.add(Metric::Kl, &[variant], options)?;
    }
    let curves = DIMENSIONS.map(|dimension| Curve {
        dimension,
        kl_from_uniform: NEURON_KL,
        steps_per_decade: STEPS,
    });
    let picture = picture.computing(&curves);
    let picture = picture.table(TABLE, move |found| least_kls(&curves, found));
    let picture = picture.table(SAMPLES, move |found| samples(&curves, found));
    Ok(picture.training(sweep))
}

/// The computation of what the theory says in one dimension.
#[derive(Clone, Copy, serde::Serialize)]
struct Curve {
    dimension: usize,
    kl_from_uniform: f64,
    steps_per_decade: u32,
}

impl Computation for Curve {
    const FOLDER: &str = STUDY.name;
    /// The least KL against R/w, and the predicted KL against n in F1 and in F2.
    type Outcome = (Vec<Row>, [Vec<(f64, f64)>; 2]);

    fn cost(&self) -> f64 {
        1e8 * f64::from(self.steps_per_decade)
    }

    fn compute(&self) -> Result<Self::Outcome, SettingError> {
        let ratio = |step| 10f64.powf(f64::from(step) / f64::from(self.steps_per_decade));
        let ratios = Vec::from_iter((0..=4 * self.steps_per_decade).map(ratio));
        let target = OneNeuron::new(self.dimension, self.kl_from_uniform)?;
        let least = target.least_kl_in_f2(&ratios)?;
        let rows = least.into_iter().map(|found| Row {
            dimension: self.dimension,
            ratio: found.ratio,
            least_kl: found.least_kl,
            lower_bound: found.lower_bound,
        });
        let in_f2 = F2Prediction::new(&target.network()).expect("the target has no bias");
        let in_f1 = predicted_curve(|n| f1_kl(1, self.dimension, n));
        let predicted = [in_f1, predicted_curve(|n| in_f2.kl(n))];
        Ok((rows.collect(), predicted))
    }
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

fn least_kls(curves: &[Curve], found: &Found) -> Result<Vec<Row>, FigureError> {
    let outcomes = found.outcomes(curves)?.into_iter();
    Ok(outcomes.flat_map(|(rows, _)| rows).collect())
}

fn samples(curves: &[Curve], found: &Found) -> Result<Vec<Samples>, FigureError> {
    let (runs, mut rows) = (Runs::new(&found.runs), Vec::new());
    for curve @ &Curve { dimension, .. } in curves {
        for (space, predicted) in [F1, F2].into_iter().zip(curve.stored(found.store)?.1) {
            let own = runs.only(|run| (run.dimension, run.space) == (dimension, space));
            let measured = own.kl_along(XAxis::N).means();
            rows.extend(SAMPLED_LEVELS.map(|kl| Samples {
                space,
                kl,
                dimension,
                predicted: crossing(&predicted, kl),
                measured: crossing(&measured, kl),
            }));
        }
    }
    Ok(rows)
}

/// The x at which a falling curve first passes `level`, interpolated in the logarithms.
fn crossing(curve: &[(f64, f64)], level: f64) -> Option<f64> {
    let passes = |pair: &&[(f64, f64); 2]| pair[0].1 >= level && level > pair[1].1;
    let &[(x, y), (next_x, next_y)] = curve.array_windows().find(passes)?;
    Some(x * (next_x / x).powf((level / y).ln() / (next_y / y).ln()))
}

/// For each D, the R/w that brings the KL down to `level`. A D whose curve never gets there is left out.
fn radius_needed(rows: &[Row], level: f64) -> Vec<(f64, f64)> {
    let needed = |curve: &[Row]| {
        let points = Vec::from_iter(curve.iter().map(|row| (row.ratio, row.least_kl)));
        Some((curve[0].dimension as f64, crossing(&points, level)?))
    };
    let curves = rows.chunk_by(|a, b| a.dimension == b.dimension);
    curves.filter_map(needed).collect()
}

fn draw(tables: &Tables) -> Drawn {
    let (rows, samples): (Vec<Row>, Vec<Samples>) = (tables.read(TABLE)?, tables.read(SAMPLES)?);
    let x = Axis::log("dimension D").ticks_at(rows.iter().map(|row| row.dimension as f64));
    let (radii, sizes) = (radii(&rows, x.clone()), sample_sizes(&samples, x));
    let footnote = format!(
        "The target is one neuron of weight w, at a KL of {NEURON_KL} from τ in every D. The F1 ball of radius w holds it. \
             In (a) a band runs from each curve down to its lower bound by duality."
    );
    Ok((vec![staircases(&rows), radii, sizes], footnote))
}

fn staircases(rows: &[Row]) -> Panel {
    let curves = Vec::from_iter(rows.chunk_by(|a, b| a.dimension == b.dimension));
    let series = curves.iter().enumerate().map(|(index, curve)| {
        let look = Look::family(index, curves.len()).line_only();
        let points = curve.iter().map(|row| (row.ratio, row.least_kl));
        Series::new(format!("D = {}", curve[0].dimension), look, points)
            .band(curve.iter().map(|row| (row.lower_bound, row.least_kl)))
    });
    let (x, y) = (Axis::log("radius R/w"), Axis::log("KL"));
    Panel::new("The least KL over the F2 ball", x, y, series.collect())
}

fn radii(rows: &[Row], x: Axis) -> Panel {
    let in_f2 = LEVELS.iter().enumerate().map(|(index, &level)| {
        let needed = radius_needed(rows, level);
        let exponent = exponent(needed.iter().copied());
        let label = format!("F2, KL {level}: exponent {exponent:.2}");
        Series::new(label, Look::F2.variant(index), needed)
    });
    let in_f1 = Series::level("F1, KL 0", Look::F1.line_only(), 1.0);
    let (y, series) = (Axis::log("radius R/w"), in_f2.chain([in_f1]).collect());
    Panel::new("R/w for a fixed KL", x, y, series)
}

fn sample_sizes(samples: &[Samples], x: Axis) -> Panel {
    let (y, mut series) = (Axis::log("samples n"), Vec::new());
    for space in [F2, F1] {
        for (index, kl) in SAMPLED_LEVELS.into_iter().enumerate() {
            let own = (samples.iter()).filter(|row| (row.space, row.kl) == (space, kl));
            let point = |row: &Samples, n: Option<f64>| Some((row.dimension as f64, n?));
            let measured = own.clone().filter_map(|row| point(row, row.measured));
            let predicted = own.filter_map(|row| point(row, row.predicted));
            // The same looks as in the panel of the radii, which has one level more.
            let look = look(space).variant(index + 1);
            let label = format!("{space:?}, KL {kl}: measured");
            series.push(Series::new(label, look.markers_only(), measured));
            series.push(Series::new("predicted", look.line_only(), predicted));
        }
    }
    Panel::new("The samples for a fixed KL", x, y, series)
}
