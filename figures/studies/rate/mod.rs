//! `rate`: Corollary 1 on targets of Assumption 1 that are no networks.
//!
//! The targets are those of [`crate::sec4_guarantees::ridge_targets`].

pub(crate) mod verdict;

use self::verdict::{
    CHAIN, NAME, RING, RUNS, WAVE, WITH_BIASES, along_the_chain, curve, directions,
    guaranteed_slope, targets,
};
use super::common::{RIDGE_KL, look, mean_curve, picture, repetitions, results, solved, together};
use crate::plot::names::distinct;
use crate::plot::text::decimal;
use crate::plot::{Axis, Look, Panel, Series};
use crate::report::repeated::Repeated;
use crate::report::slopes::{SlopeRow, slope_rows};
use crate::runner::sweep::Sweep;
use crate::runner::{FigureError, Options, Output, Picture, Store, Table, Tables, Task, Variant};
use crate::sec3_setting::SettingError;
use crate::sec4_guarantees::ridge_targets::RidgeTarget;
use crate::sec5_algorithms::Estimator;
use crate::sec5_algorithms::Space::{self, F1, F2};
use crate::sec6_experiments::{RunRow, SummaryRow, Teacher};

const TABLE: &str = "rate.csv";
const SLOPES: &str = "rate_slopes.csv";

const WITHOUT_BIASES: &str = "solved, no biases";
const BY_DESCENT: &str = "Algorithm 1";
/// The dimension of `examples/ridge_target.rs`.
const EXAMPLE: usize = 8;
/// The chains have room for 8 potentials of this strength, each worth a KL of about 0.09.
const CHAIN_DIMENSION: usize = 10;
const CHAIN_STRENGTH: f64 = 0.7;
/// The chain that is trained at every n.
const DRAWN_CHAIN: usize = 4;

const REPETITIONS: usize = 4;

struct Rate(Sweep);

pub(super) fn study(options: &Options) -> Result<Box<dyn Picture>, FigureError> {
    let (dimensions, sizes, chains): (&[usize], [usize; 3], &[usize]) = match options.quick {
        true => (&[4, 6, EXAMPLE], [100, 300, 900], &[1, 2, DRAWN_CHAIN]),
        false => (
            &[EXAMPLE, 16, 32],
            [500, 2000, 8000],
            &[1, 2, DRAWN_CHAIN, 8],
        ),
    };
    let repetitions = repetitions(options, REPETITIONS);
    let variant = |name: &str, target: RidgeTarget, sizes: &[usize], biases: bool| {
        let label = if biases { WITH_BIASES } else { WITHOUT_BIASES };
        let mut variant = solved(
            label,
            Teacher::from_energy(name, target),
            sizes,
            repetitions,
        );
        variant.training.biases = Some(biases);
        variant
    };
    let variants = || {
        let mut variants = Vec::new();
        for &dimension in dimensions {
            variants.push(variant(
                WAVE,
                RidgeTarget::wave(dimension, RIDGE_KL)?,
                &sizes,
                true,
            ));
        }
        for &dimension in dimensions {
            variants.push(variant(
                RING,
                RidgeTarget::ring(dimension, RIDGE_KL)?,
                &sizes,
                true,
            ));
        }
        for &potentials in chains {
            let chain = RidgeTarget::chain(CHAIN_DIMENSION, potentials, CHAIN_STRENGTH)?;
            let sizes = if potentials == DRAWN_CHAIN {
                &sizes
            } else {
                &sizes[1..2]
            };
            variants.push(variant(&format!("{CHAIN}{potentials}"), chain, sizes, true));
        }
        // The example's ring without biases: solved, and at the largest n by the example's own recipe.
        let ring = RidgeTarget::ring(EXAMPLE, RIDGE_KL)?;
        let teacher = Teacher::from_energy(RING, ring);
        let mut descent =
            Variant::new(BY_DESCENT, teacher, sizes[2..].into(), vec![Estimator::Mle])
                .as_in_the_paper();
        descent.repetitions = repetitions;
        variants.extend([variant(RING, ring, &sizes, false), descent]);
        Ok::<_, SettingError>(variants)
    };
    Ok(Box::new(Rate(together(NAME, variants()?, options)?)))
}

impl Picture for Rate {
    fn name(&self) -> String {
        NAME.into()
    }

    fn tables(&self) -> Vec<Table> {
        vec![
            Table::of::<SummaryRow>(TABLE),
            Table::of::<SlopeRow>(SLOPES),
            Table::of::<RunRow>(RUNS),
        ]
    }

    fn tasks(&self) -> Vec<&dyn Task> {
        self.0.tasks()
    }

    fn tabulate(&self, store: Store) -> Result<Vec<Output>, FigureError> {
        let results = results(&self.0, store)?;
        let runs = results.run_rows();
        Ok(vec![
            Output::table(TABLE, results.summary_rows()),
            Output::table(SLOPES, slope_rows(&runs)),
            Output::table(RUNS, runs),
        ])
    }

    fn draw(&self, tables: &Tables) -> Result<Vec<Output>, FigureError> {
        let runs: Vec<RunRow> = tables.read(RUNS)?;
        let learning = |variant: &str, target @ (teacher, dimension): (&str, usize)| {
            let curves = [F1, F2].map(|space| (space, curve(&runs, variant, target, space)));
            let same_teacher = runs.iter().filter(|run| run.teacher == teacher);
            Panel {
                heading: format!("{teacher}, k = {}, D = {dimension}", directions(teacher)),
                subheading: variant.into(),
                x: Axis::log("samples n").ticks_at(distinct(runs.iter().map(|run| run.n as f64))),
                y: Axis::log("test KL").including(same_teacher.map(|run| run.kl)),
                series: with_slopes(&curves, guaranteed_slope(teacher)),
            }
        };
        let mut panels = Vec::from_iter(
            targets(&runs)
                .into_iter()
                .map(|target| learning(WITH_BIASES, target)),
        );
        let chain = [F1, F2].map(|space| (space, along_the_chain(&runs, space).1));
        panels.push(Panel {
            heading: format!("chains, n = {}", along_the_chain(&runs, F1).0),
            subheading: WITH_BIASES.into(),
            x: Axis::log("local potentials J")
                .ticks_at(chain[0].1.means().into_iter().map(|point| point.0)),
            y: Axis::log("test KL"),
            series: with_slopes(&chain, 1.0),
        });
        let mut example = learning(WITHOUT_BIASES, (RING, EXAMPLE));
        // The corollary is about networks with biases.
        example.series.pop();
        example.series.extend([F1, F2].map(|space| {
            let means = curve(&runs, BY_DESCENT, (RING, EXAMPLE), space).means();
            Series::new(
                format!("{space:?} by {BY_DESCENT}"),
                look(space).variant(1).markers_only(),
                means,
            )
        }));
        panels.push(example);
        let footnote = format!(
            "Maximum likelihood at infinite width, with λ chosen by validation. The wave and the ring lie at a KL of {RIDGE_KL} from τ in every D. \
             Bands are one standard deviation, and brackets 95% intervals. Corollary 1 gives a slope only: its line starts at F1's first point."
        );
        picture(NAME, "The rate of Corollary 1", &footnote, panels, tables)
    }
}

/// Each space's curve with its slope, and a line of the guaranteed slope from F1's first point.
fn with_slopes(curves: &[(Space, Repeated); 2], guaranteed: f64) -> Vec<Series> {
    let labelled = |(space, measured): &(Space, Repeated)| {
        let slope = measured.exponent().mean();
        let ends = |(low, high)| format!(" [{}, {}]", decimal(low, 2), decimal(high, 2));
        let label = format!(
            "{space:?}: {}{}",
            decimal(slope.effect, 2),
            slope.interval.map(ends).unwrap_or_default()
        );
        mean_curve(label, look(*space), measured)
    };
    let means = curves[0].1.means();
    let line = means
        .iter()
        .map(|&(x, _)| (x, means[0].1 * (x / means[0].0).powf(guaranteed)));
    let bound = Series::new(
        format!("Corollary 1: {}", decimal(guaranteed, 2)),
        Look::PREDICTION,
        line,
    );
    curves.iter().map(labelled).chain([bound]).collect()
}
