//! `figure4.gif`: the model's density and neurons as training goes on, beside the falling KL.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::field::{Field, densities, network, surface, values, vector};
use super::scene::{Neuron, Scene};
use crate::compute::Matrix;
use crate::files::{OutputKind, TableRow};
use crate::plot::style::{GRID, Pen};
use crate::plot::{Axis, ColourScale, Font, HPos, Look, Page, Panel, Rect, Series};
use crate::plot::{animation, text};
use crate::runner::{FigureError, Output, Table, Tables};
use crate::sec3_setting::Network;
use crate::sec6_experiments::planted::PlantedOutcome;

const TABLE: &str = "figure4_frames.csv";

/// A row of `figure4_frames.csv`: one of the model's neurons at one iteration.
#[derive(Clone, Serialize, Deserialize)]
struct Row {
    iteration: usize,
    kl: f32,
    weight: f32,
    x: f32,
    y: f32,
    z: f32,
}

impl TableRow for Row {
    const HEADER: &str = "iteration,kl,weight,x,y,z";
}

pub(super) fn columns() -> Table {
    Table::of::<Row>(TABLE)
}

pub(super) fn table(run: &PlantedOutcome) -> Result<Output, FigureError> {
    let mut rows = Vec::new();
    for checkpoint in run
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
    Ok(Output::table(TABLE, rows))
}

/// The film, if its table is there.
pub(super) fn draw(
    tables: &Tables,
    scene: &Scene,
    teacher: &Field,
    note: Option<&str>,
) -> Result<Option<Output>, FigureError> {
    if !tables.has(TABLE) {
        return Ok(None);
    }
    let rows: Vec<Row> = tables.read(TABLE)?;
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
        let model = model.map_err(|problem| tables.unusable(TABLE, problem))?;
        Ok(film.frame(index, &model))
    });
    let svgs = svgs.collect::<Result<Vec<_>, FigureError>>()?;
    let gif = OutputKind::Gif.marked(animation::gif(&svgs).map_err(FigureError::Drawing)?);
    Ok(Some(Output::new("figure4.gif", gif)))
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
    fn frame(&self, index: usize, model: &Network) -> String {
        let surface = surface();
        let density: Field = surface
            .nodes()
            .rows()
            .map(vector)
            .zip(densities(model, &surface))
            .collect();
        let neurons: Vec<Neuron> = Neuron::all_of(model).collect();
        let scale = ColourScale::density(Axis::spanning("density dν/dτ", values(self.teacher)));
        let (iteration, kl) = self.curve[index];

        let curve = |look, points: &[(f64, f64)]| Series::new("", look, points.to_vec());
        let progress = Panel {
            x: Axis::log("iteration"),
            y: Axis::log("test KL divergence"),
            series: vec![
                curve(Look::F1, &[(iteration, kl)]),
                curve(Look::F1.line_only(), &self.curve[..=index]),
                curve(Look::line(Pen::solid(GRID, 2.0)), &self.curve),
            ],
            ..Panel::default()
        };
        let page = Page {
            title: "Learning two planted neurons on the sphere",
            note: self.note,
            footnote: "",
            size: (900.0, 372.0),
        };
        page.draw(|canvas, body| {
            Scene::legend(body.size.0).draw(canvas, body.corner);
            let line = |across| body.offset(across, 46.0);
            let spheres = [
                ("Teacher", self.teacher, &[][..], 134.0),
                ("Model", &density, &neurons, 410.0),
            ];
            for (heading, field, neurons, across) in spheres {
                canvas.text(heading, line(across), Font::HEADING, HPos::Center);
                let area = Rect::around(body.offset(across, 190.0), 92.0);
                self.scene.draw(canvas, area, field, &scale, neurons);
            }
            scale.bar(canvas, body.offset(272.0, 326.0), 240.0);

            let heading = format!("Iteration {iteration}");
            canvas.text(&heading, line(632.0), Font::HEADING, HPos::Left);
            let reading = format!("KL {}", text::scientific(kl, 1));
            canvas.text(&reading, line(792.0), Font::LABEL, HPos::Left);
            progress.draw(canvas, body.inset(632.0, 68.0, 16.0, 46.0));
        })
    }
}
