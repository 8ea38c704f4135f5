//! `rate`: Corollary 1 on targets of Assumption 1 that are no networks.
//!
//! The targets are those of [`crate::sec4_guarantees::ridge_targets`].

mod verdict;

use super::common::*;
use crate::plot::text::decimal;
use crate::sec6_experiments::RunRow;

pub(super) const STUDY: Study = Study {
    name: "rate",
    subject: "Corollary 1: the KL against n, on targets that are no networks",
    title: "The rate of Corollary 1",
    declare,
    draw,
    judge: verdict::judge,
};

const RUNS: &str = "rate_runs.csv";

/// The label of the variant that Corollary 1 is about.
pub(super) const WITH_BIASES: &str = "solved, with biases";
const WITHOUT_BIASES: &str = "solved, no biases";
const BY_DESCENT: &str = "Algorithm 1";

const COROLLARY: &str = "Corollary 1";

const WAVE: &str = "wave";
const RING: &str = "ring";
const ROUGH: &str = "rough";
/// A chain's name is this, followed by its number J of potentials.
const CHAIN: &str = "chain of ";

/// The dimension of `examples/ridge_target.rs`.
const EXAMPLE: usize = 8;
/// This dimension has room for a chain of 8 potentials.
const CHAIN_DIMENSION: usize = 10;
/// At this strength, each potential adds about 0.09 to the KL from τ.
const CHAIN_STRENGTH: f64 = 0.7;
/// The chain of this length is trained at every n, and the others at the middle one only.
const DRAWN: usize = 4;
/// Only the overfitted end of a path needs more neurons in F1, and solving it took most of the time.
/// A chosen model that needed more would be flagged `not-converged`.
const MOST_NEURONS: usize = 250;

fn declare(picture: Picture, options: &Options) -> Result<Picture, SettingError> {
    let (dimensions, sizes, chains): (_, _, &[usize]) = match options.quick {
        true => ([4, 6, EXAMPLE], [100, 300, 900], &[1, 2, DRAWN]),
        false => ([EXAMPLE, 16, 32], [500, 2000, 8000], &[1, 2, DRAWN, 8]),
    };
    let (repetitions, mut variants) = (repetitions(options, 4), Vec::new());
    let mut add = |label: &str, name: &str, target: RidgeTarget, sizes: &[usize]| {
        let teacher = Teacher::from_energy(name, target);
        let mut variant = solved(label, teacher, sizes, repetitions);
        variant.training.biases = Some(label == WITH_BIASES);
        variants.push(variant);
    };
    let targets = [RidgeTarget::wave, RidgeTarget::ring, RidgeTarget::rough];
    for (name, target) in [WAVE, RING, ROUGH].into_iter().zip(targets) {
        for d in dimensions {
            add(WITH_BIASES, name, target(d, RIDGE_KL)?, &sizes);
        }
    }
    for &j in chains {
        let chain = RidgeTarget::chain(CHAIN_DIMENSION, j, CHAIN_STRENGTH)?;
        let sizes = if j == DRAWN { &sizes } else { &sizes[1..2] };
        add(WITH_BIASES, &format!("{CHAIN}{j}"), chain, sizes);
    }
    // The example's ring without biases: solved, and at the largest n by the example's own recipe.
    let ring = RidgeTarget::ring(EXAMPLE, RIDGE_KL)?;
    add(WITHOUT_BIASES, RING, ring, &sizes);
    let teacher = Teacher::from_energy(RING, ring);
    let mut descent = Variant::new(BY_DESCENT, teacher, sizes[2..].into(), vec![Mle]);
    descent.repetitions = repetitions;
    variants.push(descent.under_paper_protocol());
    let mut sweep = Sweep::default();
    for mut in_f2 in variants {
        let mut in_f1 = in_f2.clone();
        (in_f1.spaces, in_f2.spaces) = (vec![F1], vec![F2]);
        if in_f1.neurons == Variant::INFINITE {
            in_f1.neurons = MOST_NEURONS;
        }
        sweep.add(Metric::Kl, &[in_f1, in_f2], options)?;
    }
    Ok(with_curves(picture, sweep))
}

/// The runs with biases, for each teacher and dimension that was trained at more than one n.
fn targets<'a>(runs: &Runs<'a>) -> Vec<Runs<'a>> {
    let with_biases = runs.only(|run| run.variant == WITH_BIASES);
    let mut targets = with_biases.split(|run| (&run.teacher, run.dimension));
    targets.retain(|target| target.split(|run| run.n).len() > 1);
    targets
}

/// The name of a run's target, and the slope that the paper guarantees for it, with its source.
///
/// Corollary 1 has −1/(k+3), where k is the number of directions that each term depends on. A smooth
/// target lies in F1, where Theorem 1 has −1/2.
fn guarantee(run: &RunRow) -> (String, (&'static str, f64)) {
    let k = if run.teacher == RING { 2.0 } else { 1.0 };
    let name = format!("{}, k = {k}, D = {}", run.teacher, run.dimension);
    match [RING, ROUGH].contains(&&*run.teacher) {
        true => (name, (COROLLARY, -1.0 / (k + 3.0))),
        false => (name, ("Theorem 1", -0.5)),
    }
}

/// The test KL against n, in F1 and in F2.
fn learning_curves(target: &Runs) -> [Repeated; 2] {
    target.spaces().map(|curve| curve.kl_along(XAxis::N))
}

/// The n at which every chain was trained, and the test KL against J there, in F1 and in F2.
fn along_the_chain(runs: &Runs) -> (usize, [Repeated; 2]) {
    let potentials = |run: &RunRow| run.teacher.strip_prefix(CHAIN)?.parse::<f64>().ok();
    let shortest = runs.iter().find(|run| potentials(run) == Some(1.0));
    let n = shortest.map_or(0, |run| run.n);
    let point = |run: &RunRow| Some((run.repetition, potentials(run)?, run.kl));
    let spaces = runs.only(|run| run.n == n).spaces();
    (n, spaces.map(|own| own.iter().filter_map(point).collect()))
}

fn draw(tables: &Tables) -> Drawn {
    let rows = tables.read(RUNS)?;
    let runs = Runs::new(&rows);
    let learning = |target: &Runs| {
        let (run, (heading, guaranteed)) = (target.head(), guarantee(target.head()));
        let same_teacher = runs.iter().filter(|other| other.teacher == run.teacher);
        Panel {
            heading,
            subheading: run.variant.clone(),
            x: Axis::log("samples n").ticks_at(runs.iter().map(|run| run.n as f64)),
            y: Axis::log("test KL").including(same_teacher.map(|run| run.kl)),
            series: with_slopes(&learning_curves(target), guaranteed),
        }
    };
    let mut panels = Vec::from_iter(targets(&runs).iter().map(learning));
    let (n, chains) = along_the_chain(&runs);
    panels.push(Panel {
        heading: format!("chains, n = {n}"),
        subheading: WITH_BIASES.into(),
        x: Axis::log("local potentials J").ticks_at(chains[0].0.iter().map(|point| point.0)),
        y: Axis::log("test KL"),
        series: with_slopes(&chains, (COROLLARY, 1.0)),
    });
    let without_biases = runs.only(|run| run.variant == WITHOUT_BIASES);
    if !without_biases.is_empty() {
        let mut example = learning(&without_biases);
        // The corollary is about networks with biases, so its line goes.
        example.series.pop();
        let by_descent = learning_curves(&runs.only(|run| run.variant == BY_DESCENT));
        for (space, curve) in [F1, F2].into_iter().zip(by_descent) {
            let label = format!("{space:?} by {BY_DESCENT}");
            let look = look(space).variant(1).markers_only();
            example.series.push(Series::new(label, look, curve.means()));
        }
        panels.push(example);
    }
    let footnote = format!(
        "Maximum likelihood at infinite width in F2, and with up to {MOST_NEURONS} neurons in F1, with λ chosen by validation. The first three targets lie at a KL of {RIDGE_KL} from τ in every D. \
             Bands are one standard deviation, and brackets 95% intervals. A guarantee gives a slope only: its line starts at F1's first point."
    );
    Ok((panels, footnote))
}

/// The curves of F1 and F2 with their slopes, and a line of the guaranteed slope from F1's first point.
fn with_slopes(curves: &[Repeated; 2], (source, guaranteed): (&str, f64)) -> Vec<Series> {
    let labelled = [F1, F2].into_iter().zip(curves).map(|(space, measured)| {
        let slope = measured.exponents().mean();
        let ends = |(low, high)| format!(" [{}, {}]", decimal(low, 2), decimal(high, 2));
        let ends = slope.interval.map(ends).unwrap_or_default();
        let label = format!("{space:?}: {}{ends}", decimal(slope.effect, 2));
        mean_curve(label, look(space), measured)
    });
    let means = curves[0].means();
    let line = (means.iter()).map(|&(x, _)| (x, means[0].1 * (x / means[0].0).powf(guaranteed)));
    let label = format!("{source}: {}", decimal(guaranteed, 2));
    let bound = Series::new(label, Look::PREDICTION, line);
    labelled.chain([bound]).collect()
}
