//! From the numbers of a file, in any format, to its points.

use std::f64::consts::TAU;

use super::coordinates::{Coordinates, is_unit_length};
use crate::compute::{Matrix, norm};
use crate::files::rows::quoted;
use crate::sec3_setting::Points;

/// The coordinates as they were read, with angles in degrees.
pub(super) struct Values {
    pub coordinates: Coordinates,
    pub columns: Vec<String>,
    /// Point after point, one for each column.
    pub numbers: Vec<f64>,
    /// Where each point stands in the file, counted in `unit`s from 1.
    pub places: Vec<usize>,
    unit: &'static str,
    /// Whether only their position gave the order of the columns.
    pub is_positional: bool,
    pub notes: Vec<String>,
    pub kept: Vec<(String, Vec<String>)>,
}

impl Values {
    pub fn new(coordinates: Coordinates, unit: &'static str) -> Self {
        Self {
            coordinates,
            columns: Vec::new(),
            numbers: Vec::new(),
            places: Vec::new(),
            unit,
            is_positional: false,
            notes: Vec::new(),
            kept: Vec::new(),
        }
    }

    pub fn take_points(&mut self, normalize: bool) -> Result<Points, String> {
        if self.places.is_empty() {
            return Err("it holds no points".into());
        }
        let mut rows = Matrix::new(self.columns.len(), std::mem::take(&mut self.numbers));
        let at = |row: usize, problem| format!("{} {}: {problem}", self.unit, self.places[row]);
        if let Some((row, code)) = self.missing_value_code(&rows) {
            let code = quoted(&code.to_string());
            return Err(at(
                row,
                format!(
                    "{code} lies far from the other values, like a code for a missing one; delete such rows"
                ),
            ));
        }
        for (index, point) in rows.rows_mut().enumerate() {
            let checked = match self.coordinates {
                _ if point.iter().any(|x| !x.is_finite()) => {
                    Err("a coordinate is NaN or infinite; delete the row".into())
                }
                Coordinates::Cartesian => check_length(point, normalize, index == 0),
                Coordinates::LatLon => self.check_range(point),
                Coordinates::Angle => Ok(()),
            };
            checked.map_err(|problem| at(index, problem))?;
        }
        self.notes.extend(self.unit_note(rows.values()));
        self.coordinates
            .to_points(rows)
            .map_err(|error| error.to_string())
    }

    /// A row that holds 999, −9999 or the like where the other values stay within ±360, or −99
    /// where they run from 0 to 360. Angles that wind on past a turn take many values out there.
    fn missing_value_code(&self, rows: &Matrix) -> Option<(usize, f64)> {
        let is_angle = self.coordinates == Coordinates::Angle;
        let values = || rows.values().iter().copied();
        let beyond: Vec<f64> = values().filter(|x| x.abs() > 360.0).collect();
        let mut distinct = beyond.clone();
        distinct.sort_by(f64::total_cmp);
        distinct.dedup();
        let is_code = |x: &f64| {
            let digits = x.abs().trunc().to_string();
            let repeats = distinct.len() == 1 && beyond.len() > 1 && x % 360.0 != 0.0;
            let is_marked = digits.starts_with("99")
                || x.abs() > 8000.0
                || digits.bytes().all(|b| b == digits.as_bytes()[0]);
            digits.bytes().all(|b| b == b'9') || (is_angle && (repeats || is_marked))
        };
        let mut negatives = values().filter(|&x| x < -0.5);
        let is_usual = |x: &f64| [-1.0, -9.0, -9.9, -99.0, -99.9, -99.99].contains(x);
        let negative = negatives
            .next()
            .filter(|first| is_usual(first) && negatives.all(|x| is_usual(&x)));
        let is_turn = is_angle && values().any(|x| x > 180.0);
        // Among many angles up to 180, a −99 with nothing near it is no tail either.
        let is_apart = |&x: &f64| is_turn || (is_angle && x <= -99.0 && rows.len() >= 20);
        let are_few = distinct.len() <= 3 || distinct.iter().all(is_code);
        let code = distinct.iter().copied().filter(|_| are_few).find(is_code);
        let code = code.or(negative.filter(is_apart))?;
        Some((values().position(|x| x == code)? / rows.width(), code))
    }

    fn check_range(&self, point: &[f64]) -> Result<(), String> {
        for (&value, (what, limit)) in point.iter().zip([("latitude", 90.0), ("longitude", 360.0)])
        {
            if value.abs() > limit {
                let remedy = match self.is_positional && what == "latitude" {
                    true => {
                        "correct it, or, if the longitude comes first, give the order with --columns 2,1"
                    }
                    false => "correct it, or pick other columns with --columns",
                };
                let value = quoted(&value.to_string());
                return Err(format!(
                    "{what} {value} is outside -{limit} to {limit} degrees; {remedy}"
                ));
            }
        }
        Ok(())
    }

    /// Degrees are taken at their word, but some look like radians.
    fn unit_note(&self, values: &[f64]) -> Option<String> {
        let largest = values.iter().fold(0.0, |most: f64, x| most.max(x.abs()));
        match self.coordinates {
            Coordinates::Cartesian => None,
            _ if largest > 360.0 => Some(format!("angles reach {largest} degrees in size, and were taken modulo 360")),
            _ if largest <= TAU + 0.015 && values.len() >= 20 => Some(
                "no value exceeds 2π; they were read as degrees, so convert them if they are radians".into(),
            ),
            _ => None,
        }
    }
}

fn check_length(point: &mut [f64], normalize: bool, is_first: bool) -> Result<(), String> {
    let largest = point.iter().fold(0.0, |most: f64, x| most.max(x.abs()));
    let or_degrees = "for latitude and longitude in degrees, add --coordinates lat-lon";
    if largest == 0.0 {
        let problem = "every coordinate is 0, which is no direction; delete the row";
        return Err(match point.len() {
            2 if is_first => format!("{problem}, or, {or_degrees}"),
            _ => problem.into(),
        });
    }
    // Squares of the numbers themselves could overflow or vanish.
    point.iter_mut().for_each(|x| *x /= largest);
    let length = match largest * norm(point) {
        length if normalize || is_unit_length(length) => return Ok(()),
        length @ 1e-3..1e6 => format!("{length:.3}"),
        length => format!("{length:.2e}"),
    };
    let remedy = match point.len() {
        2 => &format!("{or_degrees}; for directions in the plane, add --normalize"),
        _ => {
            "add --normalize to keep only its direction, or pick the coordinates with --columns \
              (and --coordinates, if they are degrees)"
        }
    };
    Err(format!("the point has length {length}, not 1; {remedy}"))
}
