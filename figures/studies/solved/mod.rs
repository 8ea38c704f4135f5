//! `solved`: how large the gap between F1 and F2 is, once no optimiser stands in the way.
//!
//! The estimators are those of [`crate::sec5_algorithms::penalised`], and the dashed lines those of
//! [`crate::sec4_guarantees::predictions`]. The paper's protocol shares its records with the figures.

pub(crate) mod verdict;

use self::verdict::{NAME, PREDICTIONS, Prediction, RUNS, SOLVED, curve};
use super::common::{look, mean_curve, picture, repetitions, results, solved, together};
use crate::plot::names::{self, PAPER, TEACHERS, distinct};
use crate::plot::{Axis, Panel, Series};
use crate::report::slopes::{SlopeRow, slope_rows};
use crate::runner::sweep::Sweep;
use crate::runner::{FigureError, Options, Output, Picture, Store, Table, Tables, Task, Variant};
use crate::sec4_guarantees::predictions::{F2Prediction, f1_kl};
use crate::sec5_algorithms::Estimator::Mle;
use crate::sec5_algorithms::Space::{F1, F2};
use crate::sec6_experiments::{RunRow, SummaryRow, Teacher, paper_sizes};

const TABLE: &str = "solved.csv";
const SLOPES: &str = "solved_slopes.csv";

struct Solved(Sweep);

pub(super) fn study(options: &Options) -> Result<Box<dyn Picture>, FigureError> {
    let sizes = &paper_sizes(Mle)[..if options.quick { 3 } else { 6 }];
    let repetitions = repetitions(options, 5);
    let mut variants = Vec::new();
    for name in TEACHERS {
        let teacher = Teacher::paper(name)?;
        let mut paper =
            Variant::new(PAPER, teacher.clone(), sizes.into(), vec![Mle]).as_in_the_paper();
        paper.repetitions = repetitions;
        variants.extend([solved(SOLVED, teacher, sizes, repetitions), paper]);
    }
    Ok(Box::new(Solved(together(NAME, variants, options)?)))
}

impl Solved {
    fn predictions(&self, runs: &[RunRow]) -> Vec<Prediction> {
        let (cells, mut rows) = (self.0.cells(), Vec::new());
        for teacher in TEACHERS {
            let cell = cells.iter().find(|cell| cell.teacher == teacher);
            let network = cell.and_then(|cell| cell.protocol.target.network.as_deref());
            let network = network.expect("the paper's teachers are networks");
            let in_f2 = F2Prediction::new(network).expect("they have no biases");
            for n in distinct(runs.iter().map(|run| run.n)) {
                let in_f1 = f1_kl(network.neuron_count(), network.dimension(), n);
                rows.extend(
                    [(F1, in_f1), (F2, in_f2.kl(n))].map(|(space, kl)| Prediction {
                        teacher: teacher.into(),
                        space,
                        n,
                        kl,
                    }),
                );
            }
        }
        rows
    }
}

impl Picture for Solved {
    fn name(&self) -> String {
        NAME.into()
    }

    fn tasks(&self) -> Vec<&dyn Task> {
        self.0.tasks()
    }

    fn tables(&self) -> Vec<Table> {
        vec![
            Table::of::<SummaryRow>(TABLE),
            Table::of::<RunRow>(RUNS),
            Table::of::<SlopeRow>(SLOPES),
            Table::of::<Prediction>(PREDICTIONS),
        ]
    }

    fn tabulate(&self, store: Store) -> Result<Vec<Output>, FigureError> {
        let results = results(&self.0, store)?;
        let runs = results.run_rows();
        Ok(vec![
            Output::table(TABLE, results.summary_rows()),
            Output::table(SLOPES, slope_rows(&runs)),
            Output::table(PREDICTIONS, self.predictions(&runs)),
            Output::table(RUNS, runs),
        ])
    }

    fn draw(&self, tables: &Tables) -> Result<Vec<Output>, FigureError> {
        let (runs, predictions): (Vec<RunRow>, Vec<Prediction>) =
            (tables.read(RUNS)?, tables.read(PREDICTIONS)?);
        let panel = |teacher: &str| {
            let curve = |variant, space| curve(&runs, variant, teacher, space);
            let solved = [F1, F2].map(|space| {
                mean_curve(
                    format!("{space:?}, solved"),
                    look(space),
                    &curve(SOLVED, space),
                )
            });
            let predicted = [
                (F1, "JD/(2n), for J known neurons"),
                (F2, "F2, predicted from the harmonics"),
            ]
            .map(|(space, label)| {
                let own = predictions
                    .iter()
                    .filter(|row| (&*row.teacher, row.space) == (teacher, space));
                Series::new(
                    label,
                    look(space).predicted(),
                    own.map(|row| (row.n as f64, row.kl)),
                )
            });
            let paper = [F1, F2].map(|space| {
                let label = format!("{space:?}, the paper's protocol");
                Series::new(label, look(space).greyed(), curve(PAPER, space).means())
            });
            Panel {
                heading: names::teacher(teacher).into(),
                x: Axis::log("samples n").ticks_at(distinct(runs.iter().map(|run| run.n as f64))),
                y: Axis::log("test KL"),
                series: [solved, predicted, paper].concat(),
                ..Panel::default()
            }
        };
        let teachers = distinct(runs.iter().map(|run| &*run.teacher));
        let footnote = "Maximum likelihood at infinite width, with λ chosen by validation. Bands are one standard deviation. \
                        Nothing in the predictions is fitted.";
        let panels = teachers.into_iter().map(panel).collect();
        picture(
            NAME,
            "The gap between F1 and F2, with both solved",
            footnote,
            panels,
            tables,
        )
    }
}
