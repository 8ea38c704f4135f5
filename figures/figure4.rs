//! Figure 4: the energies and densities of a teacher and of its model on 𝕊², and their neurons.
//!
//! A ReLU network on the sphere has many ways to write one Gibbs measure: a constant is a uniform
//! spread of neurons, and σ(t) = σ(−t) + t. So the densities can agree while neither the energies
//! nor the neurons do.

mod film;
mod scene;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use self::scene::{Neuron, Scene};
use super::draw::sphere::Vector;
use super::draw::style::{Align, Font};
use super::draw::{self, Axis, ColourScale, Page, Rect, text};
use super::{FigureError, Options, planted};
use crate::files::{ModelFile, write_table};
use crate::sec3_setting::{Energy, Network, Points, Quadrature};
use crate::sec6_experiments::planted::{Record, teacher};

const SURFACE_TABLE: &str = "figure4.csv";
const NEURON_TABLE: &str = "figure4_neurons.csv";
/// The points of the surface table, about 3° apart.
const SURFACE_POINTS: usize = 4000;

/// A row of `figure4.csv`. Each point stands for the same area; densities are against τ.
// Seven digits are plenty for a picture, and halve the file.
#[derive(Serialize, Deserialize)]
struct SurfaceRow {
    x: f32,
    y: f32,
    z: f32,
    teacher_energy: f32,
    model_energy: f32,
    teacher_density: f32,
    model_density: f32,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Whose {
    Teacher,
    Model,
}

/// A row of `figure4_neurons.csv`.
#[derive(Serialize, Deserialize)]
struct NeuronRow {
    network: Whose,
    weight: f64,
    x: f64,
    y: f64,
    z: f64,
}

/// A function on the sphere, known at the points of the surface table.
type Field = Vec<(Vector, f64)>;

/// Writes the tables of a run.
pub(super) fn write_tables(out: &Path, record: &Record) -> Result<Vec<PathBuf>, FigureError> {
    let (teacher, model) = (teacher(), network(&record.model)?);
    let surface = surface();
    let columns = [
        teacher.energies(surface.nodes()),
        model.energies(surface.nodes()),
        densities(&teacher, &surface),
        densities(&model, &surface),
    ];
    let rows = surface.nodes().rows().enumerate().map(|(index, point)| {
        let [x, y, z] = vector(point).map(|coordinate| coordinate as f32);
        let [teacher_energy, model_energy, teacher_density, model_density] =
            columns.each_ref().map(|column| column[index] as f32);
        SurfaceRow {
            x,
            y,
            z,
            teacher_energy,
            model_energy,
            teacher_density,
            model_density,
        }
    });
    let mut written = vec![out.join(SURFACE_TABLE), out.join(NEURON_TABLE)];
    write_table(&written[0], rows)?;

    let rows = [(Whose::Teacher, &teacher), (Whose::Model, &model)].map(|(network, neurons)| {
        Neuron::all_of(neurons).map(
            move |Neuron {
                      weight,
                      direction: [x, y, z],
                  }| NeuronRow {
                network,
                weight,
                x,
                y,
                z,
            },
        )
    });
    write_table(&written[1], rows.into_iter().flatten())?;
    written.push(film::write_frames(out, record)?);
    Ok(written)
}

/// Draws the figure from its tables alone, and the film too if its table is there.
pub(super) fn redraw(options: &Options, note: Option<&str>) -> Result<Vec<PathBuf>, FigureError> {
    let rows: Vec<SurfaceRow> = planted::read(options, SURFACE_TABLE, 4)?;
    let field = |column: fn(&SurfaceRow) -> f32| -> Field {
        rows.iter()
            .map(|row| ([row.x, row.y, row.z].map(f64::from), column(row).into()))
            .collect()
    };
    let energies = [
        field(|row| row.teacher_energy),
        field(|row| row.model_energy),
    ];
    let densities = [
        field(|row| row.teacher_density),
        field(|row| row.model_density),
    ];

    let neurons: Vec<NeuronRow> = planted::read(options, NEURON_TABLE, 4)?;
    let [teacher, model] = [Whose::Teacher, Whose::Model].map(|whose| {
        let own = neurons.iter().filter(|row| row.network == whose);
        own.map(|row| Neuron {
            weight: row.weight,
            direction: [row.x, row.y, row.z],
        })
        .collect::<Vec<_>>()
    });
    let scene = Scene::new(&teacher, &model).ok_or_else(|| FigureError::Unusable {
        path: options.out.join(NEURON_TABLE),
        problem: "the teacher must have two neurons, neither equal nor opposite".to_owned(),
        command: options.command_for(Some(4)),
    })?;

    let svg = picture(&scene, &model, &energies, &densities, note)?;
    let mut written = draw::save(&svg, &options.out.join("figure4.png"))?;
    written.extend(film::redraw(options, &scene, &densities[0], note)?);
    Ok(written)
}

/// `energies` and `densities` are the teacher's and then the model's.
fn picture(
    scene: &Scene,
    model: &[Neuron],
    energies: &[Field; 2],
    densities: &[Field; 2],
    note: Option<&str>,
) -> Result<String, FigureError> {
    let offset = (values(&energies[1]).sum::<f64>() - values(&energies[0]).sum::<f64>())
        / energies[0].len() as f64;
    let footnote = format!(
        "D = 3. The model has m = {} neurons and is trained in F₁ by maximum likelihood. On \
         average its energy differs from the teacher’s by {}, which the densities do not feel: \
         each energy has its own colour bar, and the densities share theirs. A model neuron’s \
         stick grows as the square root of its weight.",
        model.len(),
        text::decimal(offset, 2),
    );
    let energy_scale = |field| ColourScale::energy(Axis::spanning(values(field)));
    let density_scale = || ColourScale::density(Axis::spanning(densities.iter().flat_map(values)));
    let panels = [
        (
            "(a) Teacher’s energy",
            &energies[0],
            energy_scale(&energies[0]),
            "energy f*",
            &[][..],
        ),
        (
            "(b) Model’s energy",
            &energies[1],
            energy_scale(&energies[1]),
            "energy f",
            model,
        ),
        (
            "(c) Teacher’s density",
            &densities[0],
            density_scale(),
            "density dν*/dτ",
            &[],
        ),
        (
            "(d) Model’s density",
            &densities[1],
            density_scale(),
            "density dν/dτ",
            model,
        ),
    ];
    let title = "Figure 4: learning two planted neurons on the sphere";
    let page = Page {
        title,
        note,
        footnote: &footnote,
        width: 1176.0,
        height: 398.0,
    };
    page.draw(|canvas, body| {
        Scene::legend(body.width).draw(canvas, (body.left, body.top));
        for (index, (heading, field, scale, name, neurons)) in panels.iter().enumerate() {
            let cell = body.inset(0.0, 36.0, 0.0, 0.0).cell(index, panels.len(), 1);
            let middle = cell.centre().0.round();
            canvas.text(
                heading,
                (middle, cell.top + 10.0),
                Font::HEADING,
                Align::Centre,
            );
            scene.draw(
                canvas,
                Rect::around((middle, cell.top + 154.0), 100.0),
                field,
                scale,
                neurons,
            );
            let bar = Rect::new(
                middle - 100.0,
                cell.top + 298.0,
                200.0,
                ColourScale::BAR_HEIGHT,
            );
            scale.bar(canvas, bar, name);
        }
    })
}

fn surface() -> Quadrature {
    Quadrature::new(Points::fibonacci(SURFACE_POINTS).into_matrix())
}

/// dν/dτ at each node of `surface`.
fn densities(network: &Network, surface: &Quadrature) -> Vec<f64> {
    let probabilities = surface.gibbs(network).probabilities();
    probabilities
        .iter()
        .map(|share| share * probabilities.len() as f64)
        .collect()
}

fn values(field: &Field) -> impl Iterator<Item = f64> {
    field.iter().map(|&(_, value)| value)
}

fn network(stored: &ModelFile) -> Result<Network, FigureError> {
    stored.to_network().map_err(FigureError::drawing)
}

fn vector(row: &[f64]) -> Vector {
    [row[0], row[1], row[2]]
}
