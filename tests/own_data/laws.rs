//! Laws to fit, given by formulas: drawn by rejection, and normalised by plain sums.

use std::f64::consts::{PI, TAU};

use shallow_ebm::sec3_setting::log_surface_area;
use shallow_ebm::{Matrix, Points, Stream};

/// A law with a known density.
pub struct Law {
    dimension: usize,
    /// The log-density against surface measure, and a bound on it.
    formula: Box<Formula>,
    ceiling: f64,
}

type Formula = dyn Fn(&[f64]) -> f64 + Sync;

impl Law {
    /// Von Mises modes, each (degrees, κ, share), over a uniform floor that has the rest.
    pub fn on_circle(modes: &[(f64, f64, f64)]) -> Self {
        let floor = (1.0 - modes.iter().map(|mode| mode.2).sum::<f64>()).max(0.0) / TAU;
        let with_peak = |&(degrees, kappa, share): &(f64, f64, f64)| {
            let height = |k| (kappa * ((TAU * f64::from(k) / 720.0).cos() - 1.0)).exp();
            let area = TAU / 720.0 * (0..720).map(height).sum::<f64>();
            (degrees.to_radians().sin_cos(), kappa, share / area)
        };
        let modes: Vec<_> = modes.iter().map(with_peak).collect();
        Self {
            dimension: 2,
            ceiling: (floor + modes.iter().map(|mode| mode.2).sum::<f64>()).ln(),
            formula: Box::new(move |x| {
                let each = modes.iter().map(|((sin, cos), kappa, peak)| {
                    peak * (kappa * (x[0] * cos + x[1] * sin - 1.0)).exp()
                });
                (floor + each.sum::<f64>()).ln()
            }),
        }
    }

    pub fn three_modes() -> Self {
        Self::on_circle(&[(240.0, 6.0, 0.45), (60.0, 15.0, 0.3), (320.0, 80.0, 0.15)])
    }

    pub fn two_clusters() -> Self {
        Self::on_circle(&[(40.0, 60.0, 0.5), (170.0, 60.0, 0.5)])
    }

    /// A log-density `shape(x₁, x₂)` + constant, where `shape` is at most `highest`.
    fn on_plane(dimension: usize, shape: fn(f64, f64) -> f64, highest: f64) -> Self {
        // (x₁, x₂) = sin φ (cos ψ, sin ψ), and the rest lies on a sphere of radius cos φ.
        let area_of_rest = log_surface_area(dimension - 2).exp();
        let mut mass = 0.0;
        for (ring, ray) in (0..400).flat_map(|ring| (0..800).map(move |ray| (ring, ray))) {
            let (radius, rest) = (PI / 800.0 * (f64::from(ring) + 0.5)).sin_cos();
            let (sin, cos) = (TAU / 800.0 * f64::from(ray)).sin_cos();
            let area = radius * rest.powi(dimension as i32 - 3) * PI * TAU / 800.0 / 800.0;
            mass += area_of_rest * area * shape(radius * cos, radius * sin).exp();
        }
        Self {
            dimension,
            formula: Box::new(move |x| shape(x[0], x[1]) - mass.ln()),
            ceiling: highest - mass.ln(),
        }
    }

    /// One neuron in D = 5.
    pub fn one_cap() -> Self {
        Self::on_plane(5, |u, _| 8.0 * (u - 0.5).max(0.0), 4.0)
    }

    /// Two waves in a plane of D = 10.
    pub fn two_directions() -> Self {
        let waves = |u: f64, v: f64| 2.0 * (6.0 * u).sin() + 2.0 * (7.0 * v + 3.0 * u).cos();
        Self::on_plane(10, waves, 4.0)
    }

    pub fn draw(&self, count: usize, stream: &mut Stream) -> Points {
        let mut values = Vec::new();
        while values.len() < count * self.dimension {
            let x = Points::uniform(1, self.dimension, stream);
            if stream.uniform().ln() < (self.formula)(x.row(0)) - self.ceiling {
                values.extend(x.row(0));
            }
        }
        Points::new(Matrix::new(self.dimension, values)).unwrap()
    }

    pub fn log_densities(&self, points: &Points) -> Vec<f64> {
        points.rows().map(&self.formula).collect()
    }
}

/// Points of the circle, with their angles rounded to multiples of `degrees`.
pub fn rounded(points: &Points, degrees: f64) -> Points {
    let step = degrees.to_radians();
    Points::on_circle(
        points
            .rows()
            .map(|x| (x[1].atan2(x[0]) / step).round() * step),
    )
}

/// Even steps of a tenth of a degree around the circle.
pub fn circle() -> Points {
    Points::on_circle((0..3600).map(|k| TAU * f64::from(k) / 3600.0))
}

/// The local maxima, however slight, of values around the circle. A flat top counts once.
pub fn peaks(values: &[f64]) -> usize {
    let steps = values.iter().zip(values.iter().cycle().skip(1));
    let steps = steps.filter(|(a, b)| (*a - *b).abs() > 1e-9);
    let rises: Vec<bool> = steps.map(|(a, b)| b > a).collect();
    let turns = rises.iter().zip(rises.iter().cycle().skip(1));
    turns.filter(|(before, after)| **before && !**after).count()
}
