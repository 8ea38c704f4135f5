//! Von Mises–Fisher laws on 𝕊² as networks, with exact draws that owe nothing to the crate's
//! samplers, and distortions of those draws.

use std::f64::consts::TAU;

use shallow_ebm::{Matrix, Network, Points, Stream};

/// A spot about the first axis, with a standard deviation in degrees along each of the other two.
#[derive(Clone, Copy)]
pub struct Spot(pub f64);

impl Spot {
    fn concentration(self) -> f64 {
        self.0.to_radians().powi(-2)
    }

    /// The spot, or if `mirrored`, half of the mass there and half at its antipode.
    pub fn network(self, mirrored: bool) -> Network {
        let weight = -2.0 * self.concentration();
        let weights = vec![weight, if mirrored { weight } else { -weight }];
        let directions = Matrix::from_rows(3, [[1.0, 0.0, 0.0], [-1.0, 0.0, 0.0]]);
        Network::new(weights, directions).unwrap()
    }

    pub fn draw(self, count: usize, stream: &mut Stream) -> Points {
        let kappa = self.concentration();
        let point = |_| {
            // 1 − x₁ is exponential, cut off at 2.
            let drop = -(stream.uniform() * (-2.0 * kappa).exp_m1()).ln_1p() / kappa;
            let (sin, cos) = (TAU * stream.uniform()).sin_cos();
            let radius = (drop * (2.0 - drop)).sqrt();
            [1.0 - drop, radius * cos, radius * sin]
        };
        Points::new(Matrix::from_rows(3, (0..count).map(point))).unwrap()
    }

    /// Draws moved sideways by this many standard deviations.
    pub fn shifted(self, by: f64, count: usize, stream: &mut Stream) -> Points {
        let shift = by * self.0.to_radians();
        mapped(&self.draw(count, stream), |[x, y, z]| [x, y + shift, z])
    }

    /// Draws with one axis this many times as long as the other, at the same mean energy.
    pub fn stretched(self, ratio: f64, count: usize, stream: &mut Stream) -> Points {
        let short = (2.0 / (1.0 + ratio * ratio)).sqrt();
        let stretch = |[x, y, z]: [f64; 3]| [x, ratio * short * y, short * z];
        mapped(&self.draw(count, stream), stretch)
    }

    /// Draws of which this share stay, and the rest go to the antipode.
    pub fn split(self, share: f64, count: usize, stream: &mut Stream) -> Points {
        mapped(&self.draw(count, stream), |[x, y, z]| {
            [if stream.uniform() < share { x } else { -x }, y, z]
        })
    }
}

fn mapped(points: &Points, mut map: impl FnMut([f64; 3]) -> [f64; 3]) -> Points {
    let rows = points.rows().map(|x| map([x[0], x[1], x[2]]));
    Points::normalized(Matrix::from_rows(3, rows)).unwrap()
}
