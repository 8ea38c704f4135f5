//! What the studies share: cells of the solved estimators, and the frame of a picture.

use crate::files::FileError;
use crate::plot::names::distinct;
use crate::plot::{Look, Panel, Panels, Series};
use crate::report::repeated::Repeated;
use crate::runner::sweep::{Results, Sweep};
use crate::runner::{Experiment, FigureError, Options, Output, Store, Tables, Variant};
use crate::sec3_setting::SettingError;
use crate::sec5_algorithms::{Estimator, Solver, Space};
use crate::sec6_experiments::{Teacher, XAxis};

/// The KL from τ of the target of one neuron. At D = 15 that is the paper's teacher of weight 10.
pub(super) const NEURON_KL: f64 = 0.282;
/// That of the wave and the ring. At D = 8 that is the ring of `examples/ridge_target.rs`.
pub(super) const RIDGE_KL: f64 = 0.177;

/// The repetitions of a study that has `full` of them at full size.
pub(super) fn repetitions(options: &Options, full: usize) -> usize {
    options
        .repetitions
        .unwrap_or(if options.quick { 2 } else { full })
}

/// Maximum likelihood in both spaces, solved at infinite width.
pub(super) fn solved(
    label: &str,
    teacher: Teacher,
    sizes: &[usize],
    repetitions: usize,
) -> Variant {
    let mut variant = Variant::new(label, teacher, sizes.into(), vec![Estimator::Mle]);
    (variant.neurons, variant.repetitions) = (Variant::INFINITE, repetitions);
    variant.training.solver = Some(Solver::Converged);
    variant
}

/// One sweep of variants that need not share a teacher, a dimension or their sizes.
pub(super) fn together(
    name: &str,
    variants: Vec<Variant>,
    options: &Options,
) -> Result<Sweep, SettingError> {
    let (name, x_axis, mut panels) = (name.to_owned(), XAxis::N, Vec::new());
    for variant in variants {
        panels.extend(Experiment::new(&name, vec![variant]).sweep(options)?.panels);
    }
    Ok(Sweep {
        name,
        x_axis,
        panels,
    })
}

/// The runs of a sweep, once the user has been told of their warnings.
pub(super) fn results<'a>(sweep: &'a Sweep, store: Store) -> Result<Results<'a>, FileError> {
    let results = sweep.results(store)?;
    results
        .warnings(false)
        .into_iter()
        .for_each(|warning| store.warn(warning));
    Ok(results)
}

pub(super) fn look(space: Space) -> Look {
    if space == Space::F1 {
        Look::F1
    } else {
        Look::F2
    }
}

/// The means over the repetitions, in a band of one standard deviation.
pub(super) fn mean_curve(label: impl Into<String>, look: Look, measured: &Repeated) -> Series {
    let band = measured.samples().into_iter().map(|(_, sample)| {
        let (mean, sd) = (sample.mean().effect, sample.sd());
        (mean - sd, mean + sd)
    });
    Series::new(label, look, measured.means()).band(band)
}

/// A study's PNG and SVG, with three panels to a row. They share a legend if one of them has every label.
pub(super) fn picture(
    name: &str,
    title: &str,
    footnote: &str,
    panels: Vec<Panel>,
    tables: &Tables,
) -> Result<Vec<Output>, FigureError> {
    let letter = |(letter, mut panel): (char, Panel)| {
        panel.heading = format!("({letter}) {}", panel.heading);
        panel
    };
    let labels = |panel: &Panel| distinct(panel.series.iter().map(|series| series.label.clone()));
    let all = distinct(panels.iter().flat_map(labels)).len();
    let legend_per_panel = panels.iter().all(|panel| labels(panel).len() < all);
    let page = Panels {
        title: title.into(),
        note: tables
            .quick()
            .then(|| "Quick preset: fewer and smaller cases than the full run".into()),
        footnote: footnote.into(),
        columns: panels.len().min(3),
        panels: ('a'..).zip(panels).map(letter).collect(),
        legend_per_panel,
    };
    Output::picture(name, page.svg())
}
