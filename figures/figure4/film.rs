//! `figure4.gif`: the model's density and neurons as training goes on, beside the falling KL.

use rayon::prelude::*;

use super::field::{Field, densities, network, neurons, surface, values, vector};
use super::scene::Scene;
use crate::compute::Matrix;
use crate::figures::planted::note;
use crate::files::OutputKind;
use crate::plot::style::{GRID, Pen};
use crate::plot::{Axis, Canvas, ColourScale, Font, HPos, Look, Panel, Rect, Series};
use crate::plot::{animation, page, text};
use crate::runner::{Computation, FigureError, Found, Output, Tables};
use crate::sec3_setting::Network;
use crate::sec6_experiments::planted::PlantedRun;

pub(super) const TABLE: &str = "figure4_frames.csv";

table_row! {
    /// A row of `figure4_frames.csv`: one of the model's neurons at one iteration.
    pub(super) struct Row {
        iteration: usize,
        kl: f32,
        weight: f32,
        x: f32,
        y: f32,
        z: f32,
    }
}

pub(super) fn rows(run: &PlantedRun, found: &Found) -> Result<Vec<Row>, FigureError> {
    let mut rows = Vec::new();
    for checkpoint in run.stored(found.store)?.checkpoints {
        // Iteration 0 has no place on a logarithmic axis.
        if let Some(model) = checkpoint.model.filter(|_| checkpoint.iteration > 0) {
            rows.extend(neurons(&network(&model)?).iter().map(|&(at, weight)| Row {
                iteration: checkpoint.iteration,
                kl: checkpoint.kl as f32,
                weight: weight as f32,
                x: at[0] as f32,
                y: at[1] as f32,
                z: at[2] as f32,
            }));
        }
    }
    Ok(rows)
}

/// The film, with a frame for each iteration in its table. `teacher` is the teacher's density.
pub(super) fn draw(tables: &Tables, scene: &Scene, teacher: &Field) -> Result<Output, FigureError> {
    let rows: Vec<Row> = tables.read(TABLE)?;
    let frames: Vec<&[Row]> = rows.chunk_by(|a, b| a.iteration == b.iteration).collect();
    let point = |rows: &&[Row]| (rows[0].iteration as f64, f64::from(rows[0].kl));
    let curve = Vec::from_iter(frames.iter().map(point));
    let (title, note) = ("Learning two planted neurons on the sphere", note(tables));
    let svgs = frames.par_iter().enumerate().map(|(index, rows)| {
        let directions = rows.iter().map(|row| [row.x, row.y, row.z].map(f64::from));
        let weights = rows.iter().map(|row| row.weight.into()).collect();
        let model = Network::new(weights, Matrix::from_rows(3, directions));
        let model = model.map_err(|problem| tables.unusable(TABLE, problem))?;
        Ok(page(title, note, "", (900.0, 372.0), |canvas, body| {
            spheres(canvas, body, scene, teacher, &model);
            progress(canvas, body, &curve, index);
        }))
    });
    let svgs = svgs.collect::<Result<Vec<_>, FigureError>>()?;
    let gif = animation::gif(&svgs).map_err(FigureError::Drawing)?;
    Ok(Output::new("figure4.gif", OutputKind::Gif.marked(gif)))
}

/// The left of a frame: the teacher's density and the model's, on one scale.
fn spheres(canvas: &mut Canvas, body: Rect, scene: &Scene, teacher: &Field, model: &Network) {
    let surface = surface();
    let nodes = surface.nodes().rows().map(vector);
    let density: Field = nodes.zip(densities(model, &surface)).collect();
    let scale = ColourScale::density(Axis::spanning("density dν/dτ", values(teacher)));
    Scene::legend(body.size.0).draw(canvas, body.corner);
    for (heading, field, sticks, across) in [
        ("Teacher", teacher, Vec::new(), 134.0),
        ("Model", &density, neurons(model), 410.0),
    ] {
        let at = |down| body.offset(across, down);
        canvas.text(heading, at(46.0), Font::HEADING, HPos::Center);
        let area = Rect::around(at(190.0), 92.0);
        scene.draw(canvas, area, field, &scale, &sticks);
    }
    scale.bar(canvas, body.offset(272.0, 326.0), 240.0);
}

/// The right of a frame: the KL against the iteration, in colour up to the point `now`.
fn progress(canvas: &mut Canvas, body: Rect, curve: &[(f64, f64)], now: usize) {
    let ((iteration, kl), line) = (curve[now], |across| body.offset(across, 46.0));
    let heading = format!("Iteration {iteration}");
    canvas.text(&heading, line(632.0), Font::HEADING, HPos::Left);
    let reading = format!("KL {}", text::scientific(kl, 1));
    canvas.text(&reading, line(792.0), Font::LABEL, HPos::Left);
    let series = vec![
        Series::new("", Look::F1, [curve[now]]),
        Series::new("", Look::F1.line_only(), curve[..=now].to_vec()),
        Series::new("", Look::line(Pen::solid(GRID, 2.0)), curve.to_vec()),
    ];
    let (x, y) = (Axis::log("iteration"), Axis::log("test KL divergence"));
    Panel::new("", x, y, series).draw(canvas, body.inset(632.0, 68.0, 16.0, 46.0));
}
