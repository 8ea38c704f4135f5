//! The ways to write a point, and the conversions between them.

use std::f64::consts::PI;

use clap::ValueEnum;

use crate::compute::Matrix;
use crate::sec3_setting::cube::spins_of;
use crate::sec3_setting::{Cube, Points, SettingError};

/// The most coordinates that a point may have.
pub(crate) const MAX_DIMENSION: usize = 1024;

/// Rounding to two decimals moves the length of a unit vector by 0.003 (one standard deviation, in
/// any dimension). This allows five of those.
pub(super) fn is_unit_length(length: f64) -> bool {
    (length - 1.0).abs() <= 0.015
}

spelled! {
    /// The unit of the angles in a file.
    #[derive(ValueEnum)]
    #[non_exhaustive]
    AngleUnit {
        /// 360 to a turn.
        #[value(help = None)]
        Degrees = "degrees",
        /// 2π to a turn.
        #[value(help = None)]
        Radians = "radians",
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

spelled! {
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
    #[derive(Default, ValueEnum)]
    #[non_exhaustive]
    Coordinates {
        /// The D coordinates of a unit vector.
        #[default]
        #[value(help = None)]
        Cartesian = "cartesian",
        /// Latitude φ, then longitude λ: the point (cos φ cos λ, cos φ sin λ, sin φ) of 𝕊².
        #[value(help = None)]
        LatLon = "lat-lon",
        /// One angle α: the point (cos α, sin α) of the circle.
        #[value(help = None)]
        Angle = "angle",
        /// The spins s of a corner of the cube, each −1 or 1: the point s/√D. A file may have 0 for −1.
        #[value(skip)]
        Spins = "spins",
    }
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
        let is_open = self.could_be_radians(rows, false);
        let unit = if is_open { "_deg" } else { "" };
        match self {
            Self::LatLon => format!("lat{unit},lon{unit}"),
            Self::Angle => format!("angle{unit}"),
            _ => Vec::from_iter((1..=rows.width()).map(|k| format!("x{k}"))).join(","),
        }
    }

    /// Refuses a number of columns that makes no point. The file has `rows` rows, and `found` says
    /// which columns it has.
    pub(super) fn check_width(self, width: usize, rows: usize, found: &str) -> Result<(), String> {
        let need = match (self, width) {
            (Self::Cartesian, 2..=MAX_DIMENSION) | (Self::LatLon, 2) => return Ok(()),
            (Self::Spins, 2..=Cube::MOST_SPINS) | (Self::Angle, 1) => return Ok(()),
            (Self::Spins, _) => &format!("a row has from 2 to {} spins", Cube::MOST_SPINS),
            (Self::Cartesian, 0 | 1) => "a unit vector needs two columns or more",
            (Self::Cartesian, _) => &format!("the dimension is at most {MAX_DIMENSION}"),
            (Self::LatLon, _) => "lat-lon needs two columns",
            (Self::Angle, _) => "an angle needs one column",
        };
        let counts = "and any column of counts with --counts";
        let remedy = match self {
            Self::Cartesian if width < 2 => "for angles, add --coordinates angle",
            Self::LatLon => &format!("pick them with --columns LATITUDE,LONGITUDE, {counts}"),
            Self::Angle => &format!("pick it with --columns, {counts}"),
            _ => "pick some with --columns",
        };
        let transpose = "if each column is a point, transpose the file; if not,";
        match width > rows && self.dimension().is_none_or(|d| rows + 1 == d) {
            true => refuse!("{need}, and {found}; {transpose} {remedy}"),
            false => refuse!("{need}, and {found}; {remedy}"),
        }
    }
}
