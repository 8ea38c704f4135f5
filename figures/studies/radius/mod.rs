//! `radius`: the KL of each estimator in every ball, for a target of one neuron.
//!
//! The argument is in [`crate::sec4_guarantees::memorising`].

mod verdict;

use super::common::*;
use crate::sec5_algorithms::penalised::{self, F1Likelihood, InfiniteF2, Penalised};
use crate::sec6_experiments::trade_off::Balls;

pub(super) const STUDY: Study = Study {
    name: "radius",
    subject: "Each estimator's KL from one neuron, in every ball",
    title: "No radius rescues the estimator in F2",
    declare,
    draw,
    judge: verdict::judge,
};

const TABLE: &str = "radius.csv";

const TEST_NODES: usize = 100_000;
/// A path ends once its KL is this many times its least.
const RISE: f64 = 3.0;
/// Below this R/w the estimate is all but uniform, and is left out.
const LEAST_RATIO: f64 = 0.1;

table_row! {
    /// A row of `radius.csv`: the estimator for one sample and one ball.
    struct Row {
        dimension: usize,
        space: Space,
        n: usize,
        repetition: usize,
        /// R/w.
        ratio: f64,
        kl: f64,
        /// No energy of F2's ball of this radius has a smaller KL.
        f2_lower_bound: f64,
    }
}

fn declare(picture: Picture, options: &Options) -> Result<Picture, SettingError> {
    let (dimensions, sizes): (&[usize], &[usize]) = match options.quick {
        true => (&[6], &[60, 250]),
        false => (&[6, 10, 15], &[250, 1000, 4000]),
    };
    let draws = Draw::all(dimensions, sizes, 3, options);
    let samples = Vec::from_iter(draws.into_iter().map(Paths));
    let picture = picture.computing(&samples);
    Ok(picture.table(TABLE, move |found| Ok(found.outcomes(&samples)?.concat())))
}

/// The paths of both spaces on one sample.
#[derive(Clone, serde::Serialize)]
struct Paths(Draw);

impl Computation for Paths {
    const FOLDER: &str = STUDY.name;
    type Outcome = Vec<Row>;

    fn cost(&self) -> f64 {
        1e5 * (penalised::node_count(self.0.n) * self.0.dimension) as f64
    }

    fn compute(&self) -> Result<Vec<Row>, SettingError> {
        let (dimension, n, repetition) = (self.0.dimension, self.0.n, self.0.repetition);
        let root = self.0.root(STUDY.name);
        let stream = root.child(n).child(repetition);
        let (neuron, data) = self.0.data(&stream)?;
        let target = neuron.network();
        let test = Quadrature::uniform(TEST_NODES, dimension, &mut root.child("test"));
        let nodes = penalised::nodes_for(&data, penalised::node_count(n), &stream.child("nodes"));
        let mut f1 = F1Likelihood::new(&data, &nodes, false, stream.child("search"));
        let mut f2 = InfiniteF2::likelihood(&data, &nodes, false);
        let (balls, mut found) = (Balls::new(&target, &test, f64::INFINITY), Vec::new());
        // F2's penalty is on the square of the norm, so its λ must fall further.
        for (space, problem, step) in [(F1, &mut f1 as &mut dyn Penalised, 1.4), (F2, &mut f2, 2.0)]
        {
            let (mut lambda, mut least) = (*problem.lambdas().end(), f64::INFINITY);
            loop {
                lambda /= step;
                let ball = balls.at(problem, lambda);
                let ratio = ball.beta / neuron.weight();
                let is_shown = ball.converged && ratio >= LEAST_RATIO;
                found.extend(is_shown.then_some((space, ratio, ball.kl)));
                least = least.min(ball.kl);
                if !(ball.converged && ball.kl < RISE * least) {
                    break;
                }
            }
        }
        let ratios = Vec::from_iter(found.iter().map(|point| point.1));
        let points = found.into_iter().zip(neuron.least_kl_in_f2(&ratios)?);
        let rows = points.map(|((space, ratio, kl), bracket)| Row {
            dimension,
            space,
            n,
            repetition,
            ratio,
            kl,
            f2_lower_bound: bracket.lower_bound,
        });
        Ok(rows.collect())
    }
}

/// Each sample's path in each space.
fn paths(rows: &[Row]) -> impl Iterator<Item = &[Row]> {
    let key = |row: &Row| (row.dimension, row.n, row.repetition, row.space);
    rows.chunk_by(move |a, b| key(a) == key(b))
}

fn draw(tables: &Tables) -> Drawn {
    let rows: Vec<Row> = tables.read(TABLE)?;
    let panel = |own: &[Row]| {
        let mut series = Vec::new();
        for space in [F2, F1] {
            let of_space = paths(own).filter(|path| path[0].space == space);
            for (index, of_size) in groups(of_space, |path| path[0].n).iter().enumerate() {
                let label = format!("{space:?}, n = {}", of_size[0][0].n);
                series.extend(of_size.iter().map(|path| {
                    let points = path.iter().map(|row| (row.ratio, row.kl));
                    Series::new(&label, look(space).variant(index).line_only(), points)
                }));
            }
        }
        let mut floor = Vec::from_iter(own.iter().map(|row| (row.ratio, row.f2_lower_bound)));
        floor.retain(|point| rows.iter().any(|row| row.kl <= point.1));
        floor.sort_by(|a, b| a.0.total_cmp(&b.0));
        let label = "the least KL in F2's ball";
        series.push(Series::new(label, Look::BASELINE, floor));
        let x = Axis::log("radius R/w").including(rows.iter().map(|row| row.ratio));
        let y = Axis::log("test KL").including(rows.iter().map(|row| row.kl));
        Panel::new(format!("D = {}", own[0].dimension), x, y, series)
    };
    let footnote = format!(
        "The target is one neuron of weight w, at a KL of {NEURON_KL} from τ. Each line is one sample's maximum likelihood estimate, at infinite width. \
             It ends once it has passed {RISE} times its least KL, or where the solver stops converging."
    );
    let dimensions = rows.chunk_by(|a, b| a.dimension == b.dimension);
    Ok((dimensions.map(panel).collect(), footnote))
}
