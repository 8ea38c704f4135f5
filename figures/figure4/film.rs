//! `figure4.gif`: the model's density and neurons as training goes on, beside the falling KL.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::scene::{Neuron, Scene};
use super::{Field, densities, network, surface, values, vector};
use crate::compute::Matrix;
use crate::figures::draw::style::{Align, BLUE, Font, GRID, Look, Pen};
use crate::figures::draw::{Axis, Chart, ColourScale, Page, Rect, animation, text};
use crate::figures::{FigureError, Options};
use crate::files::{read_table, write_atomically, write_table};
use crate::sec3_setting::Network;
use crate::sec6_experiments::planted::Record;

const TABLE: &str = "figure4_frames.csv";

/// A row of `figure4_frames.csv`: one of the model's neurons at one iteration.
#[derive(Serialize, Deserialize)]
struct Row {
    iteration: usize,
    kl: f32,
    weight: f32,
    x: f32,
    y: f32,
    z: f32,
}

pub(super) fn write_frames(out: &Path, record: &Record) -> Result<PathBuf, FigureError> {
    let mut rows = Vec::new();
    for checkpoint in record
        .checkpoints
        .iter()
        .filter(|checkpoint| checkpoint.iteration > 0)
    {
        let Some(model) = &checkpoint.model else {
            continue;
        };
        rows.extend(Neuron::all_of(&network(model)?).map(|neuron| {
            let [x, y, z] = neuron.direction.map(|entry| entry as f32);
            let (kl, weight) = (checkpoint.kl as f32, neuron.weight as f32);
            Row {
                iteration: checkpoint.iteration,
                kl,
                weight,
                x,
                y,
                z,
            }
        }));
    }
    let path = out.join(TABLE);
    write_table(&path, rows)?;
    Ok(path)
}

/// Writes the film, if its table is there.
pub(super) fn redraw(
    options: &Options,
    scene: &Scene,
    teacher: &Field,
    note: Option<&str>,
) -> Result<Option<PathBuf>, FigureError> {
    let table = options.out.join(TABLE);
    if !table.exists() {
        return Ok(None);
    }
    let rows: Vec<Row> = read_table(&table)?;
    let frames: Vec<&[Row]> = rows.chunk_by(|a, b| a.iteration == b.iteration).collect();
    let curve = frames
        .iter()
        .map(|rows| (rows[0].iteration as f64, rows[0].kl.into()))
        .collect();
    let film = Film {
        scene,
        teacher,
        curve,
        note,
    };
    let svgs = frames.par_iter().enumerate().map(|(index, rows)| {
        let neurons: Vec<Neuron> = rows
            .iter()
            .map(|row| Neuron {
                weight: row.weight.into(),
                direction: [row.x, row.y, row.z].map(f64::from),
            })
            .collect();
        let directions = Matrix::from_rows(3, neurons.iter().map(|neuron| neuron.direction));
        let model = Network::new(
            neurons.iter().map(|neuron| neuron.weight).collect(),
            directions,
        );
        let model = model.map_err(|problem| FigureError::Unusable {
            path: table.clone(),
            problem: problem.to_string(),
            command: options.command_for(Some(4)),
        })?;
        film.frame(index, &model)
    });
    let path = options.out.join("figure4.gif");
    write_atomically(
        &path,
        &animation::gif(&svgs.collect::<Result<Vec<_>, _>>()?)?,
    )?;
    Ok(Some(path))
}

struct Film<'a> {
    scene: &'a Scene,
    /// The teacher's density.
    teacher: &'a Field,
    /// The iteration and the KL of each frame.
    curve: Vec<(f64, f64)>,
    note: Option<&'a str>,
}

impl Film<'_> {
    fn frame(&self, index: usize, model: &Network) -> Result<String, FigureError> {
        let surface = surface();
        let density: Field = surface
            .nodes()
            .rows()
            .map(vector)
            .zip(densities(model, &surface))
            .collect();
        let neurons: Vec<Neuron> = Neuron::all_of(model).collect();
        let scale = ColourScale::density(Axis::spanning(values(self.teacher)));
        let (iteration, kl) = self.curve[index];

        let title = "Learning two planted neurons on the sphere";
        let page = Page {
            title,
            note: self.note,
            footnote: "",
            width: 900.0,
            height: 372.0,
        };
        page.draw(|canvas, body| {
            Scene::legend(body.width).draw(canvas, (body.left, body.top));
            let top = body.top + 36.0;
            let spheres = [
                ("Teacher", self.teacher, &[][..], 134.0),
                ("Model", &density, &neurons, 410.0),
            ];
            for (heading, field, neurons, across) in spheres {
                let middle = body.left + across;
                canvas.text(heading, (middle, top + 10.0), Font::HEADING, Align::Centre);
                self.scene.draw(
                    canvas,
                    Rect::around((middle, top + 154.0), 92.0),
                    field,
                    &scale,
                    neurons,
                );
            }
            let bar = Rect::new(
                body.left + 152.0,
                top + 290.0,
                240.0,
                ColourScale::BAR_HEIGHT,
            );
            scale.bar(canvas, bar, "density dν/dτ");

            let x = Axis::log(self.curve.iter().map(|point| point.0));
            let y = Axis::log(self.curve.iter().map(|point| point.1));
            let chart = Chart::within(body.inset(568.0, 68.0, 0.0, 0.0), x, y);
            let heading = format!("Iteration {iteration}");
            canvas.text(
                &heading,
                (chart.frame.left, top + 10.0),
                Font::HEADING,
                Align::Left,
            );
            let reading = format!("KL {}", text::scientific(kl, 1));
            canvas.text(
                &reading,
                (chart.frame.left + 160.0, top + 10.0),
                Font::LABEL,
                Align::Left,
            );
            chart.axes(canvas, "iteration", "test KL divergence");
            chart.curve(canvas, &self.curve, Look::line(Pen::curve(GRID)));
            chart.curve(canvas, &self.curve[..=index], Look::line(Pen::curve(BLUE)));
            chart.curve(canvas, &self.curve[index..=index], Look::series(0));
        })
    }
}
