//! Decides which columns hold the point, and in what coordinates.
//!
//! `--columns` comes first, then the names in the header, and last every column of numbers. Position
//! gives an order, or one column among several, only where there are no names.

use super::coordinates::{Coordinates, MAX_DIMENSION};
use super::layout::Layout;
use super::names::{self, ANGLE, DIRECTION, LATITUDE, LONGITUDE, PAIRS};
use super::numbers;
use super::options::PointOptions;
use super::rows::quoted;
use crate::sec3_setting::Cube;

/// The columns of a point.
pub(super) struct Columns {
    pub coordinates: Coordinates,
    /// Their places from 0, in the order of the coordinates.
    pub places: Vec<usize>,
    /// Columns left out only because their first rows held no number, so no later row may.
    pub labels: Vec<usize>,
    /// Columns left out because they number the rows.
    pub counters: Vec<usize>,
    /// The column of counts that the user has named.
    pub counts: Option<usize>,
    /// Columns that look like counts, though the user has neither named them nor left them out.
    pub tallies: Vec<usize>,
}

/// Refuses a number of columns that makes no point. The file has `rows` rows, and `found` says
/// which columns it has.
pub(super) fn check_width(
    kind: Coordinates,
    width: usize,
    rows: usize,
    found: &str,
) -> Result<(), String> {
    use Coordinates::{Angle, Cartesian, LatLon, Spins};
    let is_wide = width > rows && kind.dimension().is_none_or(|d| rows + 1 == d);
    let found = match is_wide {
        true => format!("{found}; if each column is a point, transpose the file; if not,"),
        false => format!("{found};"),
    };
    let counts = "and any column of counts with --counts";
    Err(match (kind, width) {
        (Cartesian, 2..=MAX_DIMENSION) | (LatLon, 2) | (Angle, 1) => return Ok(()),
        (Spins, 2..=Cube::MOST_SPINS) => return Ok(()),
        (Spins, _) => format!(
            "the cube's dimension is from 2 to {} spins, and {found} pick some with --columns",
            Cube::MOST_SPINS
        ),
        (Cartesian, 0 | 1) => format!(
            "a unit vector needs two columns or more, and {found} for angles, add --coordinates angle"
        ),
        (Cartesian, _) => {
            format!("the dimension is at most {MAX_DIMENSION}, and {found} reduce it first")
        }
        (LatLon, _) => format!(
            "lat-lon needs two columns, and {found} pick them with --columns LATITUDE,LONGITUDE, {counts}"
        ),
        (Angle, _) => {
            format!("an angle needs one column, and {found} pick it with --columns, {counts}")
        }
    })
}

impl Layout<'_> {
    pub fn choose(&self, options: &PointOptions) -> Result<Columns, String> {
        let counts = self.counts(options)?;
        let mut places = match &options.columns[..] {
            [] => self.named(options.coordinates)?,
            wants => self.asked_for(wants, "--columns")?,
        };
        self.refuse_overlap(&places, counts)?;
        let is_picked = !places.is_empty();
        let mut others = Vec::from_iter(self.columns().map(Some));
        places.iter().chain(&counts).for_each(|&c| others[c] = None);
        let others = others.into_iter().flatten();
        let (mut labels, mut numeric): (Vec<_>, Vec<_>) = others.partition(|&c| self.is_label(c));
        let spare = numeric.iter().filter(|&&c| !self.is_index(c)).count();
        let is_open = options.picks().next().is_none() && (is_picked || spare > 1);
        let is_tally = |c: &mut usize| {
            is_open && !self.has_spins(*c) && self.looks_like_counts(*c, !is_picked || spare == 1)
        };
        let tallies = numeric.extract_if(.., is_tally).collect();
        let mut counters = Vec::new();
        if is_picked {
            if options.columns.is_empty() {
                self.refuse_other_spins(&places, &numeric)?;
            }
            labels.clear();
        } else {
            // Where no column can be spared, one that goes up by one may well be a coordinate.
            let is_free = options.normalize || options.coordinates == Some(Coordinates::Angle);
            let is_spare = numeric.len() > if is_free { 1 } else { 2 };
            let is_counter = |&c: &usize| self.is_index(c) || (is_spare && self.counts_rows(c, 5));
            (counters, places) = numeric.into_iter().partition(is_counter);
        }
        let paired = |a, b| (PAIRS.iter()).any(|[lat, lon]| self.says(a, lat) && self.says(b, lon));
        let has_unit = |c| names::mentions(&self.units_of(c), names::DEGREES);
        let coordinates = options.coordinates.unwrap_or(match places[..] {
            [a, b] if paired(a, b) || paired(b, a) => Coordinates::LatLon,
            [c] if self.says(c, ANGLE) => Coordinates::Angle,
            [c] if is_picked && (self.says(c, DIRECTION) || has_unit(c)) => Coordinates::Angle,
            _ => Coordinates::Cartesian,
        });
        if let (Coordinates::LatLon, &[a, b]) = (coordinates, &places[..])
            && !paired(a, b)
            && (paired(b, a) || self.says(a, LONGITUDE) || self.says(b, LATITUDE))
        {
            places.reverse();
        }
        let columns = Columns {
            coordinates,
            places,
            labels,
            counters,
            counts,
            tallies,
        };
        self.refuse_answers(&columns.labels)?;
        self.check_count(&columns)?;
        self.refuse_row_names(&columns.places)?;
        if !is_picked {
            self.check_position(&columns, options.normalize)?;
        }
        Ok(columns)
    }

    /// Whether a column holds only words, or has neither a name nor a value.
    fn is_label(&self, column: usize) -> bool {
        let is_void = self.cells(column).all(str::is_empty);
        !self.cells(column).any(numbers::is_data) && (!is_void || self.name(column).is_empty())
    }

    /// pandas and R leave the column of row names unnamed, and call it `Unnamed: 0` once read back.
    fn is_index(&self, column: usize) -> bool {
        let name = self.name(column);
        (column == 0 && name.is_empty() && self.header.is_some())
            || (names::mentions(name, names::INDEX)
                && self.is_whole(column)
                && !self.has_spins(column))
    }

    fn check_count(&self, columns: &Columns) -> Result<(), String> {
        let (count, list) = (columns.places.len(), self.list(columns.places.clone()));
        let mut found = match count {
            0 => return Err("no column holds coordinates; pick them with --columns".into()),
            1 => format!("column {list} is the only one"),
            _ => format!("there are {count} ({list})"),
        };
        if !columns.counters.is_empty() {
            let counters = self.list(columns.counters.clone());
            found += &format!(" besides {counters}, which numbers the rows");
        }
        let or_comma = match (columns.coordinates, count) {
            (Coordinates::Angle, 2) => {
                "; if a comma is the decimal mark, put a line `angle` above the numbers"
            }
            _ => "",
        };
        check_width(columns.coordinates, count, self.data.len(), &found)
            .map_err(|problem| problem + or_comma)
    }

    /// Refuses columns that only their position picked, if the file gives cause to doubt it.
    fn check_position(&self, columns: &Columns, normalize: bool) -> Result<(), String> {
        let (places, list) = (&columns.places, self.list(columns.places.clone()));
        let is_named = |&c: &usize| self.name(c).contains(char::is_alphabetic);
        let is_rival = |&c: &usize| is_named(&c) || self.cells(c).all(numbers::is_compass);
        let swaps = |text: &&str| {
            let words = names::words(text);
            let first = |axis| words.iter().position(|w| names::mentions_axis(w, axis));
            first(1).is_some() && first(1) < first(0)
        };
        let mut remarks = Vec::from_iter(self.preamble.iter().map(|row| row.text()));
        let whole = remarks.join(" ");
        remarks.push(&whole);
        // Under --normalize, no length gives away a label or a year among the coordinates.
        let family = |column| self.name(column).trim_end_matches(char::is_numeric);
        let is_integer = |column| self.cells(column).all(|cell| cell.parse::<i64>().is_ok());
        let is_odd = |&&c: &&usize| {
            let others = || places.iter().copied().filter(|&other| other != c);
            let kin = others().map(family).next().unwrap_or_default();
            let varies = self.cells(c).any(|cell| cell != self.data[0].cell(c));
            (places.len() > 2 && family(c) != kin && others().all(|other| family(other) == kin))
                || (self.data.len() >= 5 && varies && is_integer(c) && !others().any(is_integer))
        };
        Err(match columns.coordinates {
            Coordinates::LatLon if places.iter().any(is_named) => format!(
                "the names {list} do not say which is the latitude; name it first in --columns LATITUDE,LONGITUDE"
            ),
            Coordinates::LatLon if let Some(remark) = remarks.into_iter().find(swaps) => format!(
                "{} names the longitude first; give the order with --columns LATITUDE,LONGITUDE",
                quoted(remark)
            ),
            Coordinates::Angle if columns.labels.iter().any(is_rival) => format!(
                "nothing says that column {list} is the angle; pick it with --columns, from {}",
                self.list(self.columns())
            ),
            Coordinates::Cartesian if normalize && let Some(&odd) = places.iter().find(is_odd) => {
                let remedy = "pick them with --columns, or name it in --counts if it holds counts";
                let odd = self.label(odd);
                format!("column {odd} is unlike the others, and may be no coordinate; {remedy}")
            }
            _ => return Ok(()),
        })
    }
}
