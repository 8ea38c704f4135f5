//! What every sphere of Figure 4 has in common: the viewpoint, and how neurons become sticks.

use super::field::{Field, values};
use crate::plot::sphere::{Camera, Vector};
use crate::plot::style::{BLUE, INK, ORANGE, Pen};
use crate::plot::{Canvas, ColourScale, Legend, Look, Rect};

/// Tilts the teacher's neurons a little to the near side, in radians. Any more would hide the
/// high-energy region opposite them, where the paper finds neurons of positive weight.
const TILT: f64 = 0.4;
/// The lengths, in radii, of the teacher's sticks and of the model's longest.
const TEACHER_LENGTH: f64 = 0.42;
const MODEL_LENGTH: f64 = 0.33;

const TEACHER: Pen = Pen::solid(INK, 3.4);
const NEGATIVE: Pen = Pen::solid(BLUE, 1.7);
const POSITIVE: Pen = Pen::solid(ORANGE, 1.7);

pub(super) struct Scene {
    camera: Camera,
    teacher: [Vector; 2],
    /// The weight that the longest stick stands for.
    heaviest: f64,
}

impl Scene {
    /// The view of a teacher of two neurons, with sticks scaled to the trained `model`.
    pub fn new(teacher: &Field, model: &Field) -> Option<Self> {
        let [(first, _), (second, _)] = teacher[..] else {
            return None;
        };
        let sizes = values(model).map(f64::abs);
        Some(Self {
            camera: Camera::showing(first, second, TILT)?,
            teacher: [first, second],
            heaviest: sizes.fold(f64::MIN_POSITIVE, f64::max),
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
        model: &[(Vector, f64)],
    ) {
        self.camera.surface(canvas, area, field, scale);
        let teacher = self.teacher.map(|foot| (foot, TEACHER_LENGTH, TEACHER));
        let model = model.iter().map(|&(foot, weight)| {
            let length = MODEL_LENGTH * (weight.abs() / self.heaviest).sqrt();
            let pen = if weight > 0.0 { POSITIVE } else { NEGATIVE };
            (foot, length.clamp(0.01, TEACHER_LENGTH), pen)
        });
        let sticks = Vec::from_iter(teacher.into_iter().chain(model));
        self.camera.sticks(canvas, area, &sticks);
    }
}
