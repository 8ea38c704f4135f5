//! The ways to write a point, and the conversions between them.

use std::f64::consts::PI;
use std::fmt;

use clap::ValueEnum;

use crate::compute::Matrix;
use crate::sec3_setting::cube::spins_of;
use crate::sec3_setting::{Points, SettingError};

/// The most coordinates that a point may have.
pub(crate) const MAX_DIMENSION: usize = 1024;

/// Rounding to two decimals moves the length of a unit vector by 0.003 (one standard deviation, in
/// any dimension). This allows five of those.
pub(super) fn is_unit_length(length: f64) -> bool {
    (length - 1.0).abs() <= 0.015
}

/// The unit of the angles in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum AngleUnit {
    /// 360 to a turn.
    #[value(help = None)]
    Degrees,
    /// 2π to a turn.
    #[value(help = None)]
    Radians,
}

/// The spelling of the command line: `degrees` or `radians`.
impl fmt::Display for AngleUnit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

/// The point of 𝕊² at a latitude and a longitude, in degrees.
pub(crate) fn unit_vector(latitude: f64, longitude: f64) -> [f64; 3] {
    let [(z, radius), (sin, cos)] = [latitude, longitude].map(|angle| radians(angle).sin_cos());
    [radius * cos, radius * sin, z]
}

/// The latitude and the longitude of a point of 𝕊², in degrees.
pub(crate) fn degrees(x: &[f64]) -> [f64; 2] {
    [x[2].atan2(x[0].hypot(x[1])), x[1].atan2(x[0])].map(f64::to_degrees)
}

/// Whole turns are taken off first, while that is still exact.
fn radians(degrees: f64) -> f64 {
    (degrees % 360.0).to_radians()
}

/// How a point is written. Angles are in degrees.
///
/// ```
/// use shallow_ebm::{Matrix, files::Coordinates};
///
/// let points = Coordinates::LatLon.to_points(Matrix::from_rows(2, [[0.0, 270.0]]))?;
/// assert_eq!(points.row(0)[1], -1.0);
/// assert!((Coordinates::LatLon.of(&points)?.row(0)[1] + 90.0).abs() < 1e-12);
/// # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum Coordinates {
    /// The D coordinates of a unit vector.
    #[default]
    #[value(help = None)]
    Cartesian,
    /// Latitude φ, then longitude λ: the point (cos φ cos λ, cos φ sin λ, sin φ) of 𝕊².
    #[value(help = None)]
    LatLon,
    /// One angle α: the point (cos α, sin α) of the circle.
    #[value(help = None)]
    Angle,
    /// The spins s of a corner of the cube, each −1 or 1: the point s/√D. A file may have 0 for −1.
    #[value(skip)]
    Spins,
}

impl Coordinates {
    /// The only D that these coordinates can describe, if there is only one.
    pub fn dimension(self) -> Option<usize> {
        match self {
            Self::Cartesian | Self::Spins => None,
            Self::LatLon => Some(3),
            Self::Angle => Some(2),
        }
    }

    /// The points that `rows` describe. A Cartesian row may have any length but zero.
    pub fn to_points(self, rows: Matrix) -> Result<Points, SettingError> {
        if let Some(dimension) = self.dimension() {
            SettingError::require_count("coordinates", rows.width(), dimension - 1)?;
            SettingError::require_finite("coordinates", rows.values())?;
        }
        match self {
            Self::Cartesian | Self::Spins => Points::normalized(rows),
            Self::Angle => Ok(Points::on_circle(rows.rows().map(|row| radians(row[0])))),
            Self::LatLon => {
                let latitudes = Vec::from_iter(rows.rows().map(|row| row[0]));
                let is_valid = |latitude: f64| latitude.abs() <= 90.0;
                SettingError::require_range("latitude", &latitudes, "from -90 to 90", is_valid)?;
                let points = rows.rows().map(|row| unit_vector(row[0], row[1]));
                Ok(Points::from_unit_rows(Matrix::from_rows(3, points)))
            }
        }
    }

    /// The coordinates of each point. Longitudes run from −180 to 180, and angles from 0 to 360.
    pub fn of(self, points: &Points) -> Result<Matrix, SettingError> {
        if let Some(dimension) = self.dimension() {
            SettingError::require_count("point", points.dimension(), dimension)?;
        }
        let azimuth = |x: &[f64]| x[1].atan2(x[0]).to_degrees();
        let rows = points.rows();
        Ok(match self {
            Self::Cartesian => Matrix::clone(points),
            Self::Spins => spins_of(points.values(), points.dimension()),
            Self::LatLon => Matrix::from_rows(2, rows.map(degrees)),
            Self::Angle => Matrix::from_rows(1, rows.map(|x| [azimuth(x).rem_euclid(360.0)])),
        })
    }

    /// Whether no angle lies beyond ±4π, and no latitude beyond ±π/2, give or take a rounding.
    pub(super) fn could_be_radians(self, rows: &Matrix, is_colatitude: bool) -> bool {
        let pole = if is_colatitude { PI } else { PI / 2.0 };
        let within = |x: f64, limit: f64| x.abs() <= limit + 0.05;
        rows.values().iter().all(|&x| within(x, 4.0 * PI))
            && (self != Self::LatLon || rows.rows().all(|row| within(row[0], pole)))
    }

    /// The header above `rows`. It states the unit where the numbers alone would leave it in doubt.
    pub(crate) fn header(self, rows: &Matrix) -> String {
        match (self, self.could_be_radians(rows, false)) {
            (Self::Cartesian | Self::Spins, _) => {
                Vec::from_iter((1..=rows.width()).map(|k| format!("x{k}"))).join(",")
            }
            (Self::LatLon, true) => "lat_deg,lon_deg".into(),
            (Self::LatLon, false) => "lat,lon".into(),
            (Self::Angle, true) => "angle_deg".into(),
            (Self::Angle, false) => "angle".into(),
        }
    }
}

/// The spelling of the command line: `cartesian`, `lat-lon` or `angle`.
impl fmt::Display for Coordinates {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.to_possible_value();
        formatter.write_str(value.as_ref().map_or("spins", |value| value.get_name()))
    }
}
