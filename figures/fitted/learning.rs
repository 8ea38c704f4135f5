//! The learning curve of a fit: both likelihoods at each checkpoint, and the one that was kept.

use super::Subject;
use crate::figures::FigureError;
use crate::figures::draw::style::{GREY, INK, Look, Pen};
use crate::figures::draw::{Axis, Chart, Legend, Page, Rect};
use crate::own_data::FitProgress;

const WIDTH: f64 = 720.0;
const HEIGHT: f64 = 380.0;

pub(super) fn draw(subject: &Subject) -> Result<String, FigureError> {
    let fit = subject.fit;
    let series = |nll: fn(&FitProgress) -> f64| -> Vec<(f64, f64)> {
        fit.curve
            .iter()
            .map(|at| (at.step as f64, nll(at)))
            .collect()
    };
    let (training, validation) = (series(|at| at.training_nll), series(|at| at.validation_nll));
    let steps = || training.iter().map(|point| point.0);
    let nlls = || training.iter().chain(&validation).map(|point| point.1);
    let (low, high) = (
        nlls().fold(f64::MAX, f64::min),
        nlls().fold(f64::MIN, f64::max),
    );
    // A uniform law far above the curves would flatten them, and the footnote has its value.
    let uniform = Some(fit.uniform_nll).filter(|nll| nll - high < 3.0 * (high - low));
    let (x, y) = (Axis::linear(steps()), Axis::linear(nlls().chain(uniform)));

    let kept = Look::line(Pen::solid(INK, 1.0).dashed(0.5, 3.5));
    let level = Look::line(Pen::reference(GREY));
    let mut entries = vec![
        (Look::series(0), "training".to_owned()),
        (Look::series(1), "validation".to_owned()),
        (kept, format!("model kept, step {}", fit.stopped_at)),
    ];
    entries.extend(uniform.map(|_| (level, "uniform".to_owned())));
    let legend = Legend::new(&[entries], WIDTH);
    let page = Page {
        title: &format!("Learning curve of the fit to {}", subject.name),
        note: subject.doubt(),
        footnote: &format!(
            "{} points in {} dimensions; lower is better. {}",
            subject.points.len(),
            subject.points.dimension(),
            subject.verdict()
        ),
        width: WIDTH,
        height: HEIGHT + 16.0 + legend.height(),
    };
    page.draw(|canvas, body| {
        let chart = Chart::within(
            Rect {
                height: HEIGHT,
                ..body
            },
            x,
            y,
        );
        chart.axes(canvas, "step", "negative log-likelihood (nats a point)");
        let frame = chart.frame;
        if let Some((x, _)) = chart.place((fit.stopped_at as f64, low)) {
            canvas.line(&[(x, frame.top), (x, frame.bottom())], kept.pen);
        }
        if let Some((_, y)) = uniform.and_then(|nll| chart.place((0.0, nll))) {
            canvas.line(&[(frame.left, y), (frame.right(), y)], level.pen);
        }
        chart.curve(canvas, &training, Look::series(0));
        chart.curve(canvas, &validation, Look::series(1));
        legend.draw(canvas, (body.left, body.top + HEIGHT + 10.0));
    })
}
