//! `solved`: how large the gap between F1 and F2 is, once no optimiser stands in the way.
//!
//! The estimators are those of [`crate::sec5_algorithms::penalised`], and the dashed lines those of
//! [`crate::sec4_guarantees::predictions`]. The paper's protocol shares its records with the figures.

mod verdict;

use super::common::*;
use crate::plot::names::{self, TEACHERS};
use crate::sec4_guarantees::predictions::{F2Prediction, f1_kl};
use crate::sec6_experiments::paper_sizes;

pub(super) const STUDY: Study = Study {
    name: "solved",
    subject: "The gap between F1 and F2 on the paper's teachers, with both solved",
    title: "The gap between F1 and F2, with both solved",
    declare,
    draw,
    judge: verdict::judge,
};

const RUNS: &str = "solved_runs.csv";
const PREDICTIONS: &str = "solved_predictions.csv";

/// The label of the variant that is set beside the paper's.
pub(super) const SOLVED: &str = "solved at infinite width";

table_row! {
    /// A row of `solved_predictions.csv`.
    struct Prediction {
        teacher: String,
        space: Space,
        n: usize,
        kl: f64,
    }
}

fn declare(picture: Picture, options: &Options) -> Result<Picture, SettingError> {
    let sizes = &paper_sizes(Mle)[..if options.quick { 3 } else { 6 }];
    let (count, mut sweep, mut networks) = (repetitions(options, 5), Sweep::default(), Vec::new());
    for name in TEACHERS {
        let teacher = Teacher::paper(name)?;
        let mut paper = Variant::new(PAPER, teacher.clone(), sizes.into(), vec![Mle]);
        let network = paper.target(Mle, options.seed)?.network.clone();
        networks.push((name, network.expect("the paper's teachers are networks")));
        paper.repetitions = count;
        let solved = solved(SOLVED, teacher, sizes, count);
        sweep.add(Metric::Kl, &[solved], options)?;
        sweep.add(Metric::Kl, &[paper.under_paper_protocol()], options)?;
    }
    Ok(with_curves(picture, sweep).table(PREDICTIONS, move |_| {
        let rows = (networks.iter()).flat_map(|(name, network)| predictions(name, network, sizes));
        Ok(rows.collect())
    }))
}

/// The KL that the theory expects in each space at each size.
fn predictions(teacher: &str, network: &Network, sizes: &[usize]) -> Vec<Prediction> {
    let in_f2 = F2Prediction::new(network).expect("the paper's teachers have no biases");
    let at = |&n: &usize| {
        let in_f1 = f1_kl(network.neuron_count(), network.dimension(), n);
        [(F1, in_f1), (F2, in_f2.kl(n))].map(|(space, kl)| Prediction {
            teacher: teacher.into(),
            space,
            n,
            kl,
        })
    };
    sizes.iter().flat_map(at).collect()
}

fn draw(tables: &Tables) -> Drawn {
    let (rows, predictions): (_, Vec<Prediction>) = (tables.read(RUNS)?, tables.read(PREDICTIONS)?);
    let runs = Runs::new(&rows);
    let x = Axis::log("samples n").ticks_at(runs.iter().map(|run| run.n as f64));
    let panel = |own: &Runs| {
        let (teacher, y) = (&own.head().teacher, Axis::log("test KL"));
        let curve = |variant: &str, space| {
            let curve = own.only(|run| run.variant == variant && run.space == space);
            curve.kl_along(XAxis::N)
        };
        let solved = [F1, F2].map(|space| {
            let label = format!("{space:?}, solved");
            mean_curve(label, look(space), &curve(SOLVED, space))
        });
        let predicted = [
            (F1, "JD/(2n), for J known neurons"),
            (F2, "F2, predicted from the harmonics"),
        ]
        .map(|(space, label)| {
            let is_own = |row: &&Prediction| (&row.teacher, row.space) == (teacher, space);
            let points = (predictions.iter().filter(is_own)).map(|row| (row.n as f64, row.kl));
            Series::new(label, look(space).predicted(), points)
        });
        let paper = [F1, F2].map(|space| {
            let label = format!("{space:?}, the paper's protocol");
            Series::new(label, look(space).greyed(), curve(PAPER, space).means())
        });
        let series = [solved, predicted, paper].concat();
        Panel::new(names::teacher(teacher), x.clone(), y, series)
    };
    let footnote = "Maximum likelihood at infinite width, with λ chosen by validation. Bands are one standard deviation. \
                    Nothing in the predictions is fitted.";
    let teachers = runs.split(|run| &run.teacher);
    Ok((teachers.iter().map(panel).collect(), footnote.into()))
}
