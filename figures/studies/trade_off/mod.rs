//! `trade-off`: the approximation and estimation errors of Theorem 1, against the F1 norm.
//!
//! They are defined in [`crate::sec6_experiments::trade_off`].

mod verdict;

use super::common::*;
use crate::sec4_guarantees::Sampling;
use crate::sec5_algorithms::penalised::{node_count, nodes_for};
use crate::sec6_experiments::trade_off::{
    Ball, Balls, approximation_error, estimation_bound, rademacher_complexity,
};

pub(super) const STUDY: Study = Study {
    name: "trade-off",
    subject: "Theorem 1: approximation against estimation, along the F1 norm",
    title: "Theorem 1: approximation against estimation",
    declare,
    draw,
    judge: verdict::judge,
};

const TABLE: &str = "trade-off.csv";

/// In higher dimension the best β of the ring is so large that a path takes minutes to pass it.
const DIMENSION: usize = 4;
/// The probability with which the bound may fail.
const DELTA: f64 = 0.1;
/// Below this norm the estimator is all but uniform, and is left off the picture.
const LEAST_DRAWN: f64 = 0.3;
const TEST_NODES: usize = 100_000;
/// The path of the approximation error has no sample, and takes the nodes that one this large would get.
const POPULATION: usize = 4000;

table_row! {
    /// A row of `trade-off.csv`: the estimator for one sample and one λ.
    struct Row {
        n: usize,
        repetition: usize,
        lambda: f64,
        /// The F1 norm of the estimator.
        beta: f64,
        /// The least KL in the ball of that radius.
        approximation: f64,
        /// The estimator's KL less the approximation error.
        estimation: f64,
        kl: f64,
        /// ℛₙ of the unit ball, on the sample.
        rademacher: f64,
        /// Theorem 1's bound on the KL.
        bound: f64,
        converged: bool,
    }
}

fn declare(picture: Picture, options: &Options) -> Result<Picture, SettingError> {
    let (radius, sizes) = match options.quick {
        true => (10.0, [50, 100, 200]),
        false => (50.0, [100, 400, 1600]),
    };
    let path = |sample| BallPath {
        seed: options.seed,
        dimension: DIMENSION,
        kl_from_uniform: RIDGE_KL,
        radius,
        sample,
    };
    let samples = sizes.into_iter().flat_map(|n| {
        (0..repetitions(options, 3)).map(move |repetition| path(Some((n, repetition))))
    });
    let (samples, population) = (Vec::from_iter(samples), path(None));
    let picture = picture.computing(&samples).computing(&[population]);
    Ok(picture.table(TABLE, move |found| rows(&samples, population, found)))
}

/// One path of F1 balls, on the ring.
#[derive(Clone, Copy, serde::Serialize)]
struct BallPath {
    seed: u64,
    dimension: usize,
    kl_from_uniform: f64,
    radius: f64,
    /// n and the repetition. With none, the path is that of the approximation error.
    sample: Option<(usize, usize)>,
}

impl Computation for BallPath {
    const FOLDER: &str = STUDY.name;
    /// The balls, and the sample's ℛₙ.
    type Outcome = (Vec<Ball>, Option<f64>);

    fn cost(&self) -> f64 {
        let n = self.sample.map_or(4 * POPULATION, |(n, _)| n);
        1e5 * (node_count(n) * (self.dimension + 4)) as f64
    }

    fn compute(&self) -> Result<Self::Outcome, SettingError> {
        let root = Stream::new(self.seed).child(STUDY.name);
        let target = RidgeTarget::ring(self.dimension, self.kl_from_uniform)?;
        // All paths share the test nodes, so that their noise cancels in the estimation error.
        let test = Quadrature::uniform(TEST_NODES, self.dimension, &mut root.child("test"));
        let balls = Balls::new(&target, &test, self.radius);
        let (n, stream) = match self.sample {
            Some((n, repetition)) => (n, root.child(repetition)),
            None => (POPULATION, root.child("population")),
        };
        let data = RejectionSampler::new(&target)?.sample(n, &mut stream.child("data"))?;
        let nodes = nodes_for(&data, node_count(n), &stream.child("nodes"));
        let search = stream.child("search");
        if self.sample.is_none() {
            return Ok((balls.without_a_sample(&nodes, search), None));
        }
        let rademacher = rademacher_complexity(&data, &mut stream.child("signs"))?;
        Ok((balls.with_a_sample(&data, &nodes, search), Some(rademacher)))
    }
}

/// Splits the KL along each sample's path into its two errors.
fn rows(samples: &[BallPath], population: BallPath, found: &Found) -> Result<Vec<Row>> {
    let ((population, _), mut rows) = (population.stored(found.store)?, Vec::new());
    for (path, (balls, rademacher)) in samples.iter().zip(found.outcomes(samples)?) {
        let Some(((n, repetition), rademacher)) = path.sample.zip(rademacher) else {
            continue;
        };
        let sampling = Sampling::new(n, DELTA).expect("the sizes are positive");
        // The first ball is the uniform law, and the last may lie beyond the known A(β).
        rows.extend(balls.iter().filter_map(|ball @ &Ball { beta, kl, .. }| {
            let approximation = approximation_error(&population, beta).filter(|_| beta > 0.0)?;
            Some(Row {
                n,
                repetition,
                lambda: ball.lambda,
                beta,
                approximation,
                estimation: kl - approximation,
                kl,
                rademacher,
                bound: approximation + estimation_bound(sampling, DIMENSION, beta, rademacher),
                converged: ball.converged,
            })
        }));
    }
    let short = rows.iter().filter(|row| !row.converged).count()
        + population.iter().filter(|ball| !ball.converged).count();
    if short > 0 {
        found.store.warn(format!(
            "trade-off: the solver stopped short of its tolerance at {short} point(s) of the paths"
        ));
    }
    Ok(rows)
}

/// For each n, the path of each repetition.
fn paths(rows: &[Row]) -> Vec<Vec<&[Row]>> {
    let paths = rows.chunk_by(|a, b| (a.n, a.repetition) == (b.n, b.repetition));
    groups(paths, |path| path[0].n)
}

/// The best point of a path, in hindsight.
fn least_kl(path: &[Row]) -> &Row {
    let least = path.iter().min_by(|a, b| a.kl.total_cmp(&b.kl));
    least.expect("a chunk is not empty")
}

fn draw(tables: &Tables) -> Drawn {
    let mut rows: Vec<Row> = tables.read(TABLE)?;
    rows.retain(|row| row.beta >= LEAST_DRAWN);
    let mut panels = Vec::new();
    for with_bound in [false, true] {
        panels.extend(paths(&rows).iter().map(|own| panel(&rows, own, with_bound)));
    }
    let footnote = format!(
        "The target is the ring in D = {DIMENSION}, at a KL of {RIDGE_KL} from τ, and the class is the F1 ball with biases. Each line is one sample's path. \
             The bound has δ = {DELTA} and the measured Rademacher complexity ℛₙ of the unit ball."
    );
    Ok((panels, footnote))
}

/// The paths of one n, on axes that hold all of `rows`.
fn panel(rows: &[Row], paths: &[&[Row]], with_bound: bool) -> Panel {
    let mut series = Vec::new();
    let mut lines = |label: &str, look: Look, y: fn(&Row) -> f64| {
        for path in paths {
            let points = path.iter().map(|row| (row.beta, y(row)));
            series.push(Series::new(label, look.line_only(), points));
        }
    };
    if with_bound {
        lines("bound", Look::PREDICTION, |row| row.bound);
    }
    lines("KL: the sum of the two errors", Look::F1, |row| row.kl);
    lines("approximation error", Look::nth(0), |row| row.approximation);
    lines("estimation error", Look::nth(1), |row| row.estimation);
    let best = paths.iter().map(|path| least_kl(path).beta.ln());
    let best = (best.sum::<f64>() / paths.len() as f64).exp();
    series.push(Series::upright("β of the least KL", Look::BASELINE, best));
    let short = paths.iter().copied().flatten().filter(|row| !row.converged);
    let short = Vec::from_iter(short.map(|row| (row.beta, row.kl)));
    series.extend((!short.is_empty()).then(|| Series::new("not converged", Look::FLAG, short)));

    let x = Axis::log("F1 norm β").including(rows.iter().map(|row| row.beta));
    let y = Axis::linear("KL").including(rows.iter().map(|row| row.kl));
    let mut panel = Panel::new(format!("n = {}", paths[0][0].n), x, y, series);
    panel.subheading = "the two errors and their sum".into();
    if with_bound {
        let rademacher = mean_over(paths, |path| path[0].rademacher).effect;
        panel.subheading = format!("with the bound, at ℛₙ = {rademacher:.3}");
        panel.y = Axis::log("KL").including(rows.iter().flat_map(|at| [at.estimation, at.bound]));
    }
    panel
}

/// The mean of some effect over the paths of one n.
fn mean_over(paths: &[&[Row]], effect: fn(&[Row]) -> f64) -> Estimate {
    Sample::from_iter(paths.iter().map(|path| (path[0].repetition, effect(path)))).mean()
}
