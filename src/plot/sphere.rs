//! A shaded sphere, coloured by a function, with sticks that stand on it.
//!
//! The projection is orthographic. In the camera's frame x runs right, y up and z towards the
//! viewer, and the sphere hides just those points that have z < 0 and x² + y² < 1.

use super::raster::RESOLUTION;
use super::style::{Colour, Pen, WHITE};
use super::{Canvas, ColourScale, Rect};
use crate::compute::{dot, norm};

/// A point or a direction in ℝ³.
pub(crate) type Vector = [f64; 3];

/// A function on the sphere, by its values at some points.
type Values = [(Vector, f64)];

/// Towards the lamp, which is above and to the left of the viewer.
const LIGHT: Vector = [-0.40, 0.52, 0.755];
/// How much darker the sphere is where the light only grazes it. It is slight, so that colours still
/// match their bar.
const SHADOW: f64 = 0.17;
/// A pixel takes a mean of the known values within this distance, in units of their spacing.
const REACH: f64 = 2.3;

/// A stick that points straight out of the unit sphere: where it stands, its length, and its pen.
pub(crate) type Stick = (Vector, f64, Pen);

/// A viewpoint: the camera's axes in the sphere's coordinates.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Camera([Vector; 3]);

impl Camera {
    /// A view with `first` on the left and `second` on the right, both on the near side. It looks
    /// along the normal to their plane, tilted by `tilt` radians towards their bisector.
    pub fn showing(first: Vector, second: Vector, tilt: f64) -> Option<Self> {
        let right = unit(mix(second, 1.0, first, -1.0))?;
        let bisector = unit(mix(first, 1.0, second, 1.0))?;
        let normal = cross(right, bisector);
        let (sin, cos) = tilt.sin_cos();
        let up = mix(bisector, cos, normal, -sin);
        Some(Self([right, up, cross(right, up)]))
    }

    fn see(self, point: Vector) -> Vector {
        self.0.map(|axis| dot(&axis, &point))
    }

    /// Fills a square with the sphere, coloured by a function that is known at evenly spread points.
    pub fn surface(self, canvas: &mut Canvas, area: Rect, values: &Values, scale: &ColourScale) {
        let size = (area.size.0 * RESOLUTION).round() as usize;
        let field = self.interpolate(values, size);
        let pixel = |(index, value): (usize, f64)| {
            let (normal, from_centre) = under_pixel(index, size);
            let cover = ((1.0 - from_centre) * size as f64 / 2.0).clamp(0.0, 1.0);
            if cover == 0.0 || value.is_nan() {
                return [0; 4];
            }
            let [red, green, blue] = shade(scale.colour(value), normal);
            [red, green, blue, (255.0 * cover) as u8]
        };
        let pixels = field.into_iter().enumerate().map(pixel).collect();
        canvas.image(size, pixels, area);
    }

    /// Draws as much of each stick as the sphere leaves in sight, later ones over earlier ones.
    pub fn sticks(self, canvas: &mut Canvas, area: Rect, sticks: &[Stick]) {
        let in_sight = sticks.iter().filter_map(|&(foot, length, pen)| {
            let foot = self.see(foot);
            let on_page = |height: f64| area.within((height * foot[0], height * foot[1]));
            Some((visible_part(foot, length)?.map(on_page), pen))
        });
        // White edges set the sticks off from the surface. They all go on first, so that a
        // bundle of sticks is not cut up by them.
        let edge = |(ends, pen): (_, Pen)| (ends, Pen::solid(WHITE, pen.width + 1.1));
        for (ends, pen) in in_sight.clone().map(edge).chain(in_sight) {
            canvas.line(&ends, pen);
            canvas.disc(ends[1], pen.width / 2.0 + 1.2, pen.colour);
        }
    }

    /// The function under each of `size` × `size` pixels, as a weighted mean of the values nearby.
    fn interpolate(self, values: &Values, size: usize) -> Vec<f64> {
        let reach = REACH * (4.0 * std::f64::consts::PI / values.len() as f64).sqrt();
        let normals = Vec::from_iter((0..size * size).map(|index| under_pixel(index, size).0));
        let pixels_near = |coordinate: f64| {
            let pixel = |c: f64| (((c + 1.0) / 2.0 * size as f64) as usize).min(size - 1);
            pixel(coordinate - reach)..=pixel(coordinate + reach)
        };
        let mut sums = vec![(0.0, 0.0); size * size];
        let seen = values.iter().map(|&(x, value)| (self.see(x), value));
        for (point, value) in seen.filter(|(point, _)| point[2] > -reach) {
            for row in pixels_near(-point[1]) {
                for index in pixels_near(point[0]).map(|column| row * size + column) {
                    let squared_distance = 2.0 - 2.0 * dot(&normals[index], &point);
                    let weight = (1.0 - squared_distance / (reach * reach)).max(0.0).powi(4);
                    sums[index].0 += weight * value;
                    sums[index].1 += weight;
                }
            }
        }
        Vec::from_iter(sums.into_iter().map(|(total, weight)| total / weight))
    }
}

/// The part of a stick that the sphere does not hide, as its two distances from the centre. `foot`
/// is in the camera's frame.
fn visible_part(foot: Vector, length: f64) -> Option<[f64; 2]> {
    // One on the far side comes into sight where it clears the rim.
    let [x, y, z] = foot;
    let start = if z >= 0.0 { 1.0 } else { 1.0 / x.hypot(y) };
    (start < 1.0 + length).then_some([start, 1.0 + length])
}

/// The point of the near side under a pixel, or of the rim if the pixel is outside it, and the
/// pixel's distance from the centre, in radii.
fn under_pixel(index: usize, size: usize) -> (Vector, f64) {
    let coordinate = |index: usize| (2 * index + 1) as f64 / size as f64 - 1.0;
    let (x, y) = (coordinate(index % size), -coordinate(index / size));
    let from_centre = (x * x + y * y).sqrt();
    let depth = (1.0 - x * x - y * y).max(0.0).sqrt();
    let beyond = from_centre.max(1.0);
    ([x / beyond, y / beyond, depth], from_centre)
}

/// Soft light that wraps around to the far side, with a faint highlight.
fn shade(colour: Colour, normal: Vector) -> Colour {
    let turned_away = 1.0 - dot(&normal, &LIGHT);
    let brightness = 1.0 - SHADOW * turned_away * (0.4 + 0.6 * turned_away);
    let highlight = 0.14 * (1.0 - turned_away).max(0.0).powi(10);
    colour.map(|channel| {
        (f64::from(channel) * brightness * (1.0 - highlight) + 255.0 * highlight) as u8
    })
}

fn cross(a: Vector, b: Vector) -> Vector {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i])
}

/// s·a + t·b.
fn mix(a: Vector, s: f64, b: Vector, t: f64) -> Vector {
    [0, 1, 2].map(|i| s * a[i] + t * b[i])
}

fn unit(vector: Vector) -> Option<Vector> {
    let length = norm(&vector);
    length.is_normal().then(|| vector.map(|x| x / length))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sec3_setting::Points;

    const FIRST: Vector = [0.6, 0.8, 0.0];
    const SECOND: Vector = [0.0, -0.8, 0.6];

    #[test]
    fn the_camera_shows_both_directions_without_mirroring() {
        let camera = Camera::showing(FIRST, SECOND, 0.4).unwrap();
        let (first, second) = (camera.see(FIRST), camera.see(SECOND));
        assert!(first[0] < 0.0 && second[0] > 0.0 && first[2] > 0.0 && second[2] > 0.0);
        let [right, up, towards] = camera.0;
        assert!((dot(&cross(right, up), &towards) - 1.0).abs() < 1e-12);
        assert!(Camera::showing(FIRST, FIRST, 0.4).is_none());
    }

    #[test]
    fn the_sphere_hides_what_is_behind_it() {
        assert_eq!(visible_part([0.8, 0.0, 0.6], 0.5), Some([1.0, 1.5]));
        assert_eq!(visible_part([0.8, 0.0, -0.6], 0.5), Some([1.25, 1.5]));
        assert_eq!(visible_part([0.8, 0.0, -0.6], 0.2), None);
        assert_eq!(visible_part([0.0, 0.0, -1.0], 9.0), None);
    }

    #[test]
    fn each_pixel_shows_the_value_on_the_near_side() {
        let camera = Camera::showing(FIRST, SECOND, 0.4).unwrap();
        let points = Points::fibonacci(3000);
        let points = points.rows().map(|x| [x[0], x[1], x[2]]);
        let values: Vec<_> = points.map(|x| (x, dot(&x, &FIRST))).collect();
        for (index, value) in camera.interpolate(&values, 30).into_iter().enumerate() {
            let (x, y) = (
                (index % 30) as f64 / 15.0 - 29.0 / 30.0,
                29.0 / 30.0 - (index / 30) as f64 / 15.0,
            );
            if x * x + y * y < 1.0 {
                let exact = dot(&[x, y, (1.0 - x * x - y * y).sqrt()], &camera.see(FIRST));
                assert!(
                    (value - exact).abs() < 0.01,
                    "{value} against {exact} at {x}, {y}"
                );
            }
        }
    }
}
