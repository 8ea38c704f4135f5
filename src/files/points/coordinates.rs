//! The three ways to write a point, and the conversions between them.

use std::f64::consts::PI;
use std::fmt;

use crate::compute::Matrix;
use crate::sec3_setting::{Points, SettingError};

/// The most coordinates that a point may have.
pub(crate) const MAX_DIMENSION: usize = 1024;

/// Rounding to two decimals moves the length of a unit vector by 0.003 (one standard deviation, in
/// any dimension). This allows five of those.
pub(super) fn is_unit_length(length: f64) -> bool {
    (length - 1.0).abs() <= 0.015
}

/// The unit of the angles in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AngleUnit {
    /// 360 to a turn.
    Degrees,
    /// 2π to a turn.
    Radians,
}

/// The spelling of the command line: `degrees` or `radians`.
impl fmt::Display for AngleUnit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl AngleUnit {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Degrees => "degrees",
            Self::Radians => "radians",
        }
    }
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Coordinates {
    /// The D coordinates of a unit vector.
    #[default]
    Cartesian,
    /// Latitude φ, then longitude λ: the point (cos φ cos λ, cos φ sin λ, sin φ) of 𝕊².
    LatLon,
    /// One angle α: the point (cos α, sin α) of the circle.
    Angle,
}

impl Coordinates {
    /// The only D that these coordinates can describe, if there is only one.
    pub fn dimension(self) -> Option<usize> {
        match self {
            Self::Cartesian => None,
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
        // Whole turns go first, while that is still exact.
        let radians = |degrees: f64| (degrees % 360.0).to_radians();
        match self {
            Self::Cartesian => Points::normalized(rows),
            Self::Angle => Ok(Points::on_circle(rows.rows().map(|row| radians(row[0])))),
            Self::LatLon => {
                if let Some(row) = rows.rows().find(|row| row[0].abs() > 90.0) {
                    return Err(SettingError::OutOfRange {
                        what: "latitude",
                        value: row[0],
                        range: "from -90 to 90",
                    });
                }
                let point = |row: &[f64]| {
                    let (z, radius) = radians(row[0]).sin_cos();
                    let (sin, cos) = radians(row[1]).sin_cos();
                    [radius * cos, radius * sin, z]
                };
                let unit = Matrix::from_rows(3, rows.rows().map(point));
                Ok(Points::from_unit_rows(unit))
            }
        }
    }

    /// The coordinates of each point. Longitudes run from −180 to 180, and angles from 0 to 360.
    pub fn of(self, points: &Points) -> Result<Matrix, SettingError> {
        if let Some(dimension) = self.dimension() {
            SettingError::require_count("point", points.dimension(), dimension)?;
        }
        let azimuth = |x: &[f64]| x[1].atan2(x[0]).to_degrees();
        let latitude = |x: &[f64]| x[2].atan2(x[0].hypot(x[1])).to_degrees();
        let rows = points.rows();
        Ok(match self {
            Self::Cartesian => Matrix::clone(points),
            Self::LatLon => Matrix::from_rows(2, rows.map(|x| [latitude(x), azimuth(x)])),
            Self::Angle => Matrix::from_rows(1, rows.map(|x| [azimuth(x).rem_euclid(360.0)])),
        })
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Cartesian => "cartesian",
            Self::LatLon => "lat-lon",
            Self::Angle => "angle",
        }
    }

    /// Whether no angle lies beyond ±4π, and no latitude beyond ±π/2, give or take a rounding.
    pub(super) fn could_be_radians(self, rows: &Matrix, is_colatitude: bool) -> bool {
        let pole = if is_colatitude { PI } else { PI / 2.0 };
        let within = |x: f64, limit: f64| x.abs() <= limit + 0.05;
        rows.values().iter().all(|&x| within(x, 4.0 * PI))
            && (self != Self::LatLon || rows.rows().all(|row| within(row[0], pole)))
    }

    /// The names of the columns above `rows`. They state the unit where the numbers would not.
    pub(crate) fn header(self, rows: &Matrix) -> Vec<String> {
        let unit = if self.could_be_radians(rows, false) {
            "_deg"
        } else {
            ""
        };
        match self {
            Self::Cartesian => (1..=rows.width()).map(|axis| format!("x{axis}")).collect(),
            Self::LatLon => vec![format!("lat{unit}"), format!("lon{unit}")],
            Self::Angle => vec![format!("angle{unit}")],
        }
    }
}

/// The spelling of the command line: `cartesian`, `lat-lon` or `angle`.
impl fmt::Display for Coordinates {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
