//! `trade-off`: the approximation and estimation errors of Theorem 1, against the F1 norm.
//!
//! They are defined in [`crate::sec6_experiments::trade_off`].

pub(crate) mod verdict;

use serde::Serialize;

use self::verdict::{NAME, Row, TABLE, least_kl};
use super::common::{RIDGE_KL, picture, repetitions};
use crate::compute::Stream;
use crate::plot::names::distinct;
use crate::plot::{Axis, Look, Panel, Series};
use crate::report::statistics::Sample;
use crate::runner::{
    Computation, FigureError, Options, Output, Picture, Store, Table, Tables, Task,
};
use crate::sec3_setting::{Quadrature, RejectionSampler, SettingError};
use crate::sec4_guarantees::Sampling;
use crate::sec4_guarantees::ridge_targets::RidgeTarget;
use crate::sec5_algorithms::penalised::{node_count, nodes_for};
use crate::sec6_experiments::trade_off::{
    Ball, Balls, approximation_error, estimation_bound, rademacher_complexity,
};

/// In higher dimension the best β of the ring is so large that a path takes minutes to pass it.
const DIMENSION: usize = 4;
/// The probability with which the bound may fail.
const DELTA: f64 = 0.1;
/// Below this norm the estimator is all but uniform, and is left off the picture.
const LEAST_DRAWN: f64 = 0.3;
const TEST_NODES: usize = 100_000;
/// The path without a sample has the nodes of a sample this large.
const POPULATION: usize = 4000;

struct TradeOff {
    population: Path,
    samples: Vec<Path>,
}

pub(super) fn study(options: &Options) -> Result<Box<dyn Picture>, FigureError> {
    let (radius, sizes) = match options.quick {
        true => (10.0, [50, 100, 200]),
        false => (50.0, [100, 400, 1600]),
    };
    let path = |sample| Path {
        seed: options.seed,
        dimension: DIMENSION,
        kl_from_uniform: RIDGE_KL,
        radius,
        sample,
    };
    let samples = sizes.into_iter().flat_map(|n| {
        (0..repetitions(options, 3)).map(move |repetition| path(Some((n, repetition))))
    });
    Ok(Box::new(TradeOff {
        population: path(None),
        samples: samples.collect(),
    }))
}

/// One path of F1 balls, on the ring.
#[derive(Serialize)]
struct Path {
    seed: u64,
    dimension: usize,
    kl_from_uniform: f64,
    radius: f64,
    /// n and the repetition. With none, the path is that of the approximation error.
    sample: Option<(usize, usize)>,
}

impl Computation for Path {
    const FOLDER: &str = NAME;
    /// The balls, and the sample's ℛₙ.
    type Outcome = (Vec<Ball>, Option<f64>);

    fn cost(&self) -> f64 {
        let n = self.sample.map_or(4 * POPULATION, |(n, _)| n);
        1e5 * (node_count(n) * (self.dimension + 4)) as f64
    }

    fn compute(&self) -> Result<Self::Outcome, SettingError> {
        let root = Stream::new(self.seed).child(NAME);
        let target = RidgeTarget::ring(self.dimension, self.kl_from_uniform)?;
        // All paths share the test nodes, so that their noise cancels in the estimation error.
        let test = Quadrature::uniform(TEST_NODES, self.dimension, &mut root.child("test"));
        let balls = Balls::new(&target, &test, self.radius);
        let (n, stream) = match self.sample {
            Some((n, repetition)) => (n, root.child(repetition)),
            None => (POPULATION, root.child("population")),
        };
        let data = RejectionSampler::new(&target)?.sample(n, &mut stream.child("data"))?;
        let (nodes, search) = (
            nodes_for(&data, node_count(n), &stream.child("nodes")),
            stream.child("search"),
        );
        if self.sample.is_none() {
            return Ok((balls.without_a_sample(&nodes, search), None));
        }
        let rademacher = rademacher_complexity(&data, &mut stream.child("signs"))?;
        Ok((balls.with_a_sample(&data, &nodes, search), Some(rademacher)))
    }
}

impl Picture for TradeOff {
    fn name(&self) -> String {
        NAME.into()
    }

    fn tables(&self) -> Vec<Table> {
        vec![Table::of::<Row>(TABLE)]
    }

    fn tasks(&self) -> Vec<&dyn Task> {
        let paths = self.samples.iter().chain([&self.population]);
        paths.map(|path| path as &dyn Task).collect()
    }

    fn tabulate(&self, store: Store) -> Result<Vec<Output>, FigureError> {
        let (population, _) = self.population.stored(store)?;
        let mut rows = Vec::new();
        for path in &self.samples {
            let (Some((n, repetition)), (balls, Some(rademacher))) =
                (path.sample, path.stored(store)?)
            else {
                continue;
            };
            let sampling = Sampling::new(n, DELTA).expect("the sizes are positive");
            // The first ball is the uniform law, and the last may lie beyond the known A(β).
            rows.extend(balls.into_iter().filter(|ball| ball.beta > 0.0).filter_map(
                |Ball {
                     lambda,
                     beta,
                     kl,
                     converged,
                     ..
                 }| {
                    let approximation = approximation_error(&population, beta)?;
                    Some(Row {
                        n,
                        repetition,
                        lambda,
                        beta,
                        approximation,
                        estimation: kl - approximation,
                        kl,
                        rademacher,
                        bound: approximation
                            + estimation_bound(sampling, path.dimension, beta, rademacher),
                        converged,
                    })
                },
            ));
        }
        let short = rows.iter().filter(|row| !row.converged).count()
            + population.iter().filter(|ball| !ball.converged).count();
        if short > 0 {
            store.warn(format!(
                "{NAME}: the solver stopped short of its tolerance at {short} point(s) of the paths"
            ));
        }
        Ok(vec![Output::table(TABLE, rows)])
    }

    fn draw(&self, tables: &Tables) -> Result<Vec<Output>, FigureError> {
        let mut rows: Vec<Row> = tables.read(TABLE)?;
        rows.retain(|row| row.beta >= LEAST_DRAWN);
        let sizes = distinct(rows.iter().map(|row| row.n));
        let panels = [false, true]
            .map(|with_bound| Vec::from_iter(sizes.iter().map(|&n| panel(&rows, n, with_bound))));
        let footnote = format!(
            "The target is the ring in D = {DIMENSION}, at a KL of {RIDGE_KL} from τ, and the class is the F1 ball with biases. Each line is one sample's path. \
             The bound has δ = {DELTA} and the measured Rademacher complexity ℛₙ of the unit ball."
        );
        picture(
            NAME,
            "Theorem 1: approximation against estimation",
            &footnote,
            panels.concat(),
            tables,
        )
    }
}

fn panel(rows: &[Row], n: usize, with_bound: bool) -> Panel {
    let paths = || {
        rows.chunk_by(|a, b| (a.n, a.repetition) == (b.n, b.repetition))
            .filter(|path| path[0].n == n)
    };
    let lines = |label: &'static str, look: Look, y: fn(&Row) -> f64| {
        paths().map(move |path| {
            Series::new(
                label,
                look.line_only(),
                path.iter().map(|row| (row.beta, y(row))),
            )
        })
    };
    let short = paths()
        .flatten()
        .filter(|row| !row.converged)
        .map(|row| (row.beta, row.kl));
    let short = Vec::from_iter(short);
    let flags = (!short.is_empty()).then(|| Series::new("not converged", Look::FLAG, short));
    let series = lines("bound", Look::PREDICTION, |row| row.bound)
        .filter(|_| with_bound)
        .chain(lines("KL: the sum of the two errors", Look::F1, |row| {
            row.kl
        }))
        .chain(lines("approximation error", Look::nth(0), |row| {
            row.approximation
        }))
        .chain(lines("estimation error", Look::nth(1), |row| {
            row.estimation
        }));
    let rademacher: Sample = paths()
        .map(|path| (path[0].repetition, path[0].rademacher))
        .collect();
    let best = paths().map(|path| least_kl(path).beta.ln()).sum::<f64>() / paths().count() as f64;
    let best = Series::upright("β of the least KL", Look::BASELINE, best.exp());
    let (subheading, y) = if with_bound {
        let heights = rows.iter().flat_map(|row| [row.estimation, row.bound]);
        (
            format!("with the bound, at ℛₙ = {:.3}", rademacher.mean().effect),
            Axis::log("KL").including(heights),
        )
    } else {
        (
            "the two errors and their sum".into(),
            Axis::linear("KL").including(rows.iter().map(|row| row.kl)),
        )
    };
    Panel {
        heading: format!("n = {n}"),
        subheading,
        x: Axis::log("F1 norm β").including(rows.iter().map(|row| row.beta)),
        y,
        series: series.chain([best]).chain(flags).collect(),
    }
}
