//! Figure 4: the energies and densities of a teacher and of its model on 𝕊², and their neurons.
//!
//! A ReLU network on the sphere has many ways to write one Gibbs measure: a constant is a uniform
//! spread of neurons, and σ(t) = σ(−t) + t. So the densities can agree while neither the energies
//! nor the neurons do.

mod field;
mod film;
mod scene;

use serde::{Deserialize, Serialize};

use self::field::{Field, densities, network, neurons, surface, values};
use self::scene::Scene;
use super::planted::note;
use crate::plot::{Axis, ColourScale, Font, HPos, Rect, page, text};
use crate::runner::{Computation, FigureError, Found, Output, Picture, Tables};
use crate::sec3_setting::{Energy, Network};
use crate::sec6_experiments::planted::{PlantedRun, teacher};

const SURFACE_TABLE: &str = "figure4.csv";
const NEURON_TABLE: &str = "figure4_neurons.csv";

table_row! {
    /// A row of `figure4.csv`. Each point stands for the same area; densities are against τ.
    // Seven digits are plenty for a picture, and halve the file.
    struct SurfaceRow {
        x: f32,
        y: f32,
        z: f32,
        teacher_energy: f32,
        model_energy: f32,
        teacher_density: f32,
        model_density: f32,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Whose {
    Teacher,
    Model,
}

table_row! {
    /// A row of `figure4_neurons.csv`.
    struct NeuronRow {
        network: Whose,
        weight: f64,
        x: f64,
        y: f64,
        z: f64,
    }
}

pub(super) fn declare(run: PlantedRun) -> Picture {
    let model = move |found: &Found| network(&run.stored(found.store)?.model);
    let mut picture = Picture::new("figure4", "figure 4", draw)
        .table(SURFACE_TABLE, move |found| Ok(surface_rows(&model(found)?)))
        .table(NEURON_TABLE, move |found| Ok(neuron_rows(&model(found)?)))
        .table(film::TABLE, move |found| film::rows(&run, found));
    picture.endings = &["png", "svg", "gif"];
    picture
}

fn surface_rows(model: &Network) -> Vec<SurfaceRow> {
    let (networks, surface) = ([&teacher(), model], surface());
    let energies = networks.map(|network| network.energies(surface.nodes()));
    let densities = networks.map(|network| densities(network, &surface));
    let row = |(index, point): (usize, &[f64])| SurfaceRow {
        x: point[0] as f32,
        y: point[1] as f32,
        z: point[2] as f32,
        teacher_energy: energies[0][index] as f32,
        model_energy: energies[1][index] as f32,
        teacher_density: densities[0][index] as f32,
        model_density: densities[1][index] as f32,
    };
    surface.nodes().rows().enumerate().map(row).collect()
}

fn neuron_rows(model: &Network) -> Vec<NeuronRow> {
    let row = |network, ([x, y, z], weight): ([f64; 3], f64)| NeuronRow {
        network,
        weight,
        x,
        y,
        z,
    };
    let of = |network, whose| neurons(network).into_iter().map(move |at| row(whose, at));
    Vec::from_iter(of(&teacher(), Whose::Teacher).chain(of(model, Whose::Model)))
}

/// The picture, and the film too if its table is there.
fn draw(tables: &Tables) -> Result<Vec<Output>, FigureError> {
    let rows: Vec<SurfaceRow> = tables.read(SURFACE_TABLE)?;
    let field = |column: fn(&SurfaceRow) -> f32| -> Field {
        let value = |row: &SurfaceRow| ([row.x, row.y, row.z].map(f64::from), column(row).into());
        rows.iter().map(value).collect()
    };
    let energies = [field(|at| at.teacher_energy), field(|at| at.model_energy)];
    let densities = [field(|at| at.teacher_density), field(|at| at.model_density)];

    let neurons: Vec<NeuronRow> = tables.read(NEURON_TABLE)?;
    let [teacher, model] = [Whose::Teacher, Whose::Model].map(|whose| {
        let own = neurons.iter().filter(|row| row.network == whose);
        Field::from_iter(own.map(|row| ([row.x, row.y, row.z], row.weight)))
    });
    let problem = "the teacher must have two neurons, neither equal nor opposite";
    let scene =
        Scene::new(&teacher, &model).ok_or_else(|| tables.unusable(NEURON_TABLE, problem))?;

    let svg = picture(&scene, &model, &energies, &densities, note(tables));
    let mut images = Output::picture("figure4", svg)?;
    if tables.has(film::TABLE) {
        images.push(film::draw(tables, &scene, &densities[0])?);
    }
    Ok(images)
}

/// `energies` and `densities` are the teacher's and then the model's.
fn picture(
    scene: &Scene,
    model: &Field,
    energies: &[Field; 2],
    densities: &[Field; 2],
    note: Option<&str>,
) -> String {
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
    let energy = |name, field| ColourScale::energy(Axis::spanning(name, values(field)));
    let density =
        |name| ColourScale::density(Axis::spanning(name, densities.iter().flat_map(values)));
    let panels = [
        ("(a) Teacher’s energy", energy("energy f*", &energies[0])),
        ("(b) Model’s energy", energy("energy f", &energies[1])),
        ("(c) Teacher’s density", density("density dν*/dτ")),
        ("(d) Model’s density", density("density dν/dτ")),
    ];
    let title = "Figure 4: learning two planted neurons on the sphere";
    page(title, note, &footnote, (1176.0, 398.0), |canvas, body| {
        Scene::legend(body.size.0).draw(canvas, body.corner);
        for (index, field) in energies.iter().chain(densities).enumerate() {
            let (heading, scale) = &panels[index];
            let at = |down| body.offset(147.0 + 294.0 * index as f64, down);
            canvas.text(heading, at(46.0), Font::HEADING, HPos::Center);
            let (area, sticks) = (Rect::around(at(190.0), 100.0), [&[], &model[..]][index % 2]);
            scene.draw(canvas, area, field, scale, sticks);
            scale.bar(canvas, at(334.0), 200.0);
        }
    })
}
