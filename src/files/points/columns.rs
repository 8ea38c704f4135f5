//! Decides which columns hold the point, and in what coordinates.
//!
//! `--columns` comes first, then the names in the header, and last every column of numbers. Position
//! gives an order, or one column among several, only where there are no names.

use std::collections::BTreeSet;

use super::coordinates::Coordinates::{self, Angle, Cartesian, LatLon};
use super::layout::{Column, Layout, list};
use super::names::{self, ANGLE, COUNTS, DIRECTION, LATITUDE, LONGITUDE, PAIRS};
use super::{numbers, options::PointOptions};
use crate::files::text::quoted;

/// What each column of a table is for.
#[derive(Default)]
pub(super) struct Columns<'a> {
    pub kind: Coordinates,
    /// The columns of a point, in the order of its coordinates.
    pub point: Vec<Column<'a>>,
    /// Columns left out only because their first rows held no number, so no later row may.
    pub labels: Vec<Column<'a>>,
    /// Columns left out because they number the rows.
    pub counters: Vec<Column<'a>>,
    /// The column of counts that the user has named.
    pub counts: Option<Column<'a>>,
    /// Columns that look like counts, though the user has neither named them nor left them out. To pass
    /// one over would weigh a row of one observation like a row of a thousand.
    pub tallies: Vec<Column<'a>>,
}

impl<'a> Columns<'a> {
    pub fn of(table: &'a Layout, options: &PointOptions) -> Result<Self, String> {
        let mut it = Self::default();
        (it.point, it.counts) = table.picked(options)?;
        let is_picked = !it.point.is_empty();
        let mut others = table.matching(|c| !it.point.contains(c) && Some(*c) != it.counts);
        let labels = others.extract_if(.., |c| is_label(*c)).collect();
        let spare = others.iter().filter(|c| !is_index(**c)).count();
        let is_open = options.picks().next().is_none() && (is_picked || spare > 1);
        let is_tally = |c: &mut Column| is_open && looks_like_counts(*c, !is_picked || spare == 1);
        it.tallies = others.extract_if(.., is_tally).collect();
        let spin = others.iter().copied().find(|c| c.has_spins());
        if !is_picked {
            // Where no column can be spared, one that goes up by one may well be a coordinate.
            let is_free = options.normalize || options.coordinates == Some(Angle);
            let is_spare = others.len() > if is_free { 1 } else { 2 };
            let is_counter = |c: &Column| is_index(*c) || (is_spare && c.counts_rows(5));
            (it.counters, it.point) = others.into_iter().partition(is_counter);
            it.labels = labels;
        } else if let Some(other) = spin.filter(|_| options.columns.is_empty()) {
            let picked = list(it.point);
            refuse!("column {other} may be a spin beside {picked}; pick the spins with --columns");
        }
        let paired =
            |a: Column, b: Column| PAIRS.iter().any(|[lat, lon]| a.says(lat) && b.says(lon));
        let has_unit = |c: Column| names::mentions(&c.heading()[c.name().len()..], names::DEGREES);
        it.kind = options.coordinates.unwrap_or(match it.point[..] {
            [a, b] if paired(a, b) || paired(b, a) => LatLon,
            [c] if c.says(ANGLE) || (is_picked && (c.says(DIRECTION) || has_unit(c))) => Angle,
            _ => Cartesian,
        });
        if let (LatLon, &[a, b]) = (it.kind, &it.point[..])
            && !paired(a, b)
            && (paired(b, a) || a.says(LONGITUDE) || b.says(LATITUDE))
        {
            it.point.reverse();
        }
        // Words that recur, such as yes and no, are answers and not labels.
        for column in it.labels.iter().filter(|_| table.holds_spins) {
            let words = BTreeSet::from_iter(column.cells().filter(|cell| !cell.is_empty()));
            if (1..=(table.data.len() / 2).max(3)).contains(&words.len()) {
                return Err(numbers::no_spin(column, table.data[0].cell(column.place)));
            }
        }
        it.check_count(table.data.len())?;
        table.refuse_row_names(&it.point)?;
        if !is_picked {
            it.check_position(table, options.normalize)?;
        }
        Ok(it)
    }

    fn check_count(&self, rows: usize) -> Result<(), String> {
        let (count, all) = (self.point.len(), list(self.point.clone()));
        let mut found = match count {
            0 => refuse!("no column holds coordinates; pick them with --columns"),
            1 => format!("column {all} is the only one"),
            _ => format!("there are {count} ({all})"),
        };
        if let Some(counter) = self.counters.first() {
            found += &format!(" besides {counter}, which numbers the rows");
        }
        let comma = "; if a comma is the decimal mark, put a line `angle` above the numbers";
        match self.kind.check_width(count, rows, &found) {
            Err(problem) if self.kind == Angle && count == 2 => Err(problem + comma),
            checked => checked,
        }
    }

    /// Refuses columns that only their position picked, if the file gives cause to doubt it.
    fn check_position(&self, table: &Layout, normalize: bool) -> Result<(), String> {
        let (point, all) = (&self.point, list(self.point.clone()));
        let is_named = |c: &Column| c.name().contains(char::is_alphabetic);
        let is_rival = |c: &Column| is_named(c) || c.cells().all(numbers::is_compass);
        let swaps = |text: &&str| {
            let words = names::words(text);
            let first = |axis| words.iter().position(|w| names::mentions_axis(w, axis));
            first(1).is_some() && first(1) < first(0)
        };
        let remarks = Vec::from_iter(table.preamble.iter().map(|row| row.text()));
        let whole = remarks.join(" ");
        // Under --normalize, no length gives away a label or a year among the coordinates.
        let family = |c: &Column<'a>| c.name().trim_end_matches(char::is_numeric);
        let is_integer = |c: &Column| c.cells().all(|cell| cell.parse::<i64>().is_ok());
        let is_odd = |c: &&Column<'a>| {
            let others = || point.iter().filter(|other| other != c);
            let kin = others().map(family).next().unwrap_or_default();
            let varies = c.cells().min() != c.cells().max();
            (point.len() > 2 && family(c) != kin && others().all(|other| family(other) == kin))
                || (table.data.len() >= 5 && varies && is_integer(c) && !others().any(is_integer))
        };
        let order = "--columns LATITUDE,LONGITUDE";
        match self.kind {
            LatLon if point.iter().any(is_named) => refuse!(
                "the names {all} do not say which is the latitude; name it first in {order}"
            ),
            LatLon if let Some(remark) = remarks.into_iter().chain([&*whole]).find(swaps) => {
                let remark = quoted(remark);
                refuse!("{remark} names the longitude first; give the order with {order}")
            }
            Angle if self.labels.iter().any(is_rival) => refuse!(
                "nothing says that column {all} is the angle; pick it with --columns, from {}",
                list(table.columns())
            ),
            Cartesian if normalize && let Some(odd) = point.iter().find(is_odd) => {
                let remedy = "pick them with --columns, or name it in --counts if it holds counts";
                refuse!("column {odd} is unlike the others, and may be no coordinate; {remedy}")
            }
            _ => Ok(()),
        }
    }
}

/// Whether a column holds only words, or has neither a name nor a value.
fn is_label(c: Column) -> bool {
    !c.cells().any(numbers::is_data) && (c.name().is_empty() || !c.cells().all(str::is_empty))
}

/// pandas and R leave the column of row names unnamed, and call it `Unnamed: 0` once read back.
fn is_index(c: Column) -> bool {
    (c.place == 0 && c.name().is_empty() && c.table.header.is_some())
        || (c.says(names::INDEX) && c.is_whole() && !c.has_spins())
}

/// Whether a column is named like counts, and holds whole numbers or shares that add up to a whole.
///
/// Among many measurements, a `review_count` is just one more. So a name that merely mentions
/// counts is enough only if the column `is_only` one of numbers beside the coordinates.
fn looks_like_counts(c: Column, is_only: bool) -> bool {
    // Beside `e` or `m`, an `n` is a northing or a direction cosine.
    let is_n = c.is("n") && !c.table.columns().any(|other| other.is("e m"));
    let is_total = c.place > 0 && c.is("number num total");
    let is_vague = c.says(COUNTS) || c.name().starts_with("n_") || is_total;
    let adds_to = |whole: f64| (c.values().sum::<f64>() / whole - 1.0).abs() < 0.02;
    (c.is(COUNTS) || is_n || (is_only && is_vague))
        && (c.values().all(|x| x >= 0.0) && !c.has_spins())
        && (c.is_whole() || adds_to(1.0) || adds_to(100.0))
        && !c.counts_rows(if c.place == 0 { 2 } else { 10 })
}
