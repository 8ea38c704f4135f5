//! What every sphere of Figure 4 has in common: the viewpoint, and how neurons become sticks.

use super::field::{Field, vector};
use crate::compute::norm;
use crate::plot::sphere::{Camera, Sphere, Stick, Vector};
use crate::plot::style::{BLUE, INK, ORANGE, Pen};
use crate::plot::{Canvas, ColourScale, Legend, Look, Rect};
use crate::sec3_setting::Network;

/// Tilts the teacher's neurons a little to the near side, in radians. Any more would hide the
/// high-energy region opposite them, where the paper finds neurons of positive weight.
const TILT: f64 = 0.4;
/// The lengths, in radii, of the teacher's sticks and of the model's longest.
const TEACHER_LENGTH: f64 = 0.42;
const MODEL_LENGTH: f64 = 0.33;

const TEACHER: Pen = Pen::solid(INK, 3.4);
const NEGATIVE: Pen = Pen::solid(BLUE, 1.7);
const POSITIVE: Pen = Pen::solid(ORANGE, 1.7);

/// A neuron w·σ(θ·x) with |θ| = 1.
#[derive(Clone, Copy)]
pub(super) struct Neuron {
    pub weight: f64,
    pub direction: Vector,
}

impl Neuron {
    /// The ReLU is homogeneous, so the length of a direction moves into the weight.
    pub fn all_of(network: &Network) -> impl Iterator<Item = Self> {
        network
            .weights()
            .iter()
            .zip(network.directions())
            .map(|(weight, theta)| {
                let length = norm(theta);
                Self {
                    weight: weight * length,
                    direction: vector(theta).map(|entry| entry / length),
                }
            })
    }
}

pub(super) struct Scene {
    camera: Camera,
    teacher: [Vector; 2],
    /// The weight that the longest stick stands for.
    heaviest: f64,
}

impl Scene {
    /// The view of a teacher of two neurons, with sticks scaled to the trained `model`.
    pub fn new(teacher: &[Neuron], model: &[Neuron]) -> Option<Self> {
        let [first, second] = teacher else {
            return None;
        };
        Some(Self {
            camera: Camera::showing(first.direction, second.direction, TILT)?,
            teacher: [first.direction, second.direction],
            heaviest: model
                .iter()
                .map(|neuron| neuron.weight.abs())
                .fold(f64::MIN_POSITIVE, f64::max),
        })
    }

    pub fn legend(width: f64) -> Legend {
        let entries = [
            (TEACHER, "teacher neuron"),
            (NEGATIVE, "model neuron, negative weight"),
            (POSITIVE, "model neuron, positive weight"),
        ];
        let entry = |(pen, label)| (Look::line(Pen { width: 2.6, ..pen }), label);
        Legend::new(entries.map(entry), width)
    }

    /// Fills the square `area` with a sphere. The teacher's neurons and `model`'s stand out of it.
    pub fn draw(
        &self,
        canvas: &mut Canvas,
        area: Rect,
        field: &Field,
        scale: &ColourScale,
        model: &[Neuron],
    ) {
        let sphere = Sphere {
            centre: area.at((0.5, 0.5)),
            radius: area.size.0 / 2.0,
            camera: self.camera,
        };
        sphere.surface(canvas, field, scale);
        let teacher = self.teacher.map(|foot| Stick {
            foot,
            length: TEACHER_LENGTH,
            pen: TEACHER,
        });
        let model = model.iter().map(|neuron| Stick {
            foot: neuron.direction,
            length: (MODEL_LENGTH * (neuron.weight.abs() / self.heaviest).sqrt())
                .clamp(0.01, TEACHER_LENGTH),
            pen: if neuron.weight > 0.0 {
                POSITIVE
            } else {
                NEGATIVE
            },
        });
        sphere.sticks(
            canvas,
            &teacher.into_iter().chain(model).collect::<Vec<_>>(),
        );
    }
}
