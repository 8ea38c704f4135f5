//! Figure 4: the energies and densities of a teacher and of its model on 𝕊², and their neurons.
//!
//! A ReLU network on the sphere has many ways to write one Gibbs measure: a constant is a uniform
//! spread of neurons, and σ(t) = σ(−t) + t. So the densities can agree while neither the energies
//! nor the neurons do.

mod field;
mod film;
mod scene;

use serde::{Deserialize, Serialize};

use self::field::{Field, densities, network, surface, values, vector};
use self::scene::{Neuron, Scene};
use super::planted::{PlantedRuns, note};
use crate::files::TableRow;
use crate::plot::{Axis, ColourScale, Font, HPos, Page, Rect, text};
use crate::runner::{FigureError, Output, Picture, Store, Table, Tables, Task};
use crate::sec3_setting::Energy;
use crate::sec6_experiments::planted::{PlantedOutcome, teacher};

const SURFACE_TABLE: &str = "figure4.csv";
const NEURON_TABLE: &str = "figure4_neurons.csv";

/// A row of `figure4.csv`. Each point stands for the same area; densities are against τ.
// Seven digits are plenty for a picture, and halve the file.
#[derive(Clone, Serialize, Deserialize)]
struct SurfaceRow {
    x: f32,
    y: f32,
    z: f32,
    teacher_energy: f32,
    model_energy: f32,
    teacher_density: f32,
    model_density: f32,
}

impl TableRow for SurfaceRow {
    const HEADER: &str = "x,y,z,teacher_energy,model_energy,teacher_density,model_density";
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Whose {
    Teacher,
    Model,
}

/// A row of `figure4_neurons.csv`.
#[derive(Clone, Serialize, Deserialize)]
struct NeuronRow {
    network: Whose,
    weight: f64,
    x: f64,
    y: f64,
    z: f64,
}

impl TableRow for NeuronRow {
    const HEADER: &str = "network,weight,x,y,z";
}

pub(super) struct Figure4(pub PlantedRuns);

impl Picture for Figure4 {
    fn name(&self) -> String {
        "figure4".into()
    }

    fn command(&self) -> String {
        "figure 4".into()
    }

    fn tasks(&self) -> Vec<&dyn Task> {
        self.0.tasks()
    }

    fn tables(&self) -> Vec<Table> {
        let own = [
            Table::of::<SurfaceRow>(SURFACE_TABLE),
            Table::of::<NeuronRow>(NEURON_TABLE),
            film::columns(),
        ];
        own.into_iter().chain(self.0.table()).collect()
    }

    fn endings(&self) -> &[&str] {
        &["png", "svg", "gif"]
    }

    fn tabulate(&self, store: Store) -> Result<Vec<Output>, FigureError> {
        let (run, mut tables) = self.0.results(store)?;
        tables.extend(tables_of(&run)?);
        Ok(tables)
    }

    /// The film is drawn too, if its table is there.
    fn draw(&self, tables: &Tables) -> Result<Vec<Output>, FigureError> {
        images(tables, note(tables))
    }
}

fn tables_of(run: &PlantedOutcome) -> Result<[Output; 3], FigureError> {
    let (teacher, model) = (teacher(), network(&run.model)?);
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
    let surface_table = Output::table(SURFACE_TABLE, rows);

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
    let neuron_table = Output::table(NEURON_TABLE, rows.into_iter().flatten());
    Ok([surface_table, neuron_table, film::table(run)?])
}

fn images(tables: &Tables, note: Option<&str>) -> Result<Vec<Output>, FigureError> {
    let rows: Vec<SurfaceRow> = tables.read(SURFACE_TABLE)?;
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

    let neurons: Vec<NeuronRow> = tables.read(NEURON_TABLE)?;
    let [teacher, model] = [Whose::Teacher, Whose::Model].map(|whose| {
        let own = neurons.iter().filter(|row| row.network == whose);
        own.map(|row| Neuron {
            weight: row.weight,
            direction: [row.x, row.y, row.z],
        })
        .collect::<Vec<_>>()
    });
    let problem = "the teacher must have two neurons, neither equal nor opposite";
    let scene =
        Scene::new(&teacher, &model).ok_or_else(|| tables.unusable(NEURON_TABLE, problem))?;

    let svg = picture(&scene, &model, &energies, &densities, note);
    let mut images = Output::picture("figure4", svg)?;
    images.extend(film::draw(tables, &scene, &densities[0], note)?);
    Ok(images)
}

/// `energies` and `densities` are the teacher's and then the model's.
fn picture(
    scene: &Scene,
    model: &[Neuron],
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
    let page = Page {
        title: "Figure 4: learning two planted neurons on the sphere",
        note,
        footnote: &footnote,
        size: (1176.0, 398.0),
    };
    page.draw(|canvas, body| {
        Scene::legend(body.size.0).draw(canvas, body.corner);
        for (index, field) in energies.iter().chain(densities).enumerate() {
            let (heading, scale) = &panels[index];
            let at = |down| body.offset(147.0 + 294.0 * index as f64, down);
            canvas.text(heading, at(46.0), Font::HEADING, HPos::Center);
            let neurons = [&[], model][index % 2];
            scene.draw(
                canvas,
                Rect::around(at(190.0), 100.0),
                field,
                scale,
                neurons,
            );
            scale.bar(canvas, at(334.0), 200.0);
        }
    })
}
