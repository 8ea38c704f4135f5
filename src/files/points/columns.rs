//! Decides which columns hold the point, and in what coordinates.
//!
//! `--columns` comes first, then the names in the header, and last every column of numbers.

use super::layout::Layout;
use super::names::{self, ANGLE, LATITUDE, LONGITUDE};
use super::{Coordinates, PointOptions, numbers, quoted};

/// The columns of a point.
pub(super) struct Columns {
    pub coordinates: Coordinates,
    /// Their places from 0, in the order of the coordinates.
    pub places: Vec<usize>,
    /// Columns left out only because their first rows held no number, so no later row may.
    pub labels: Vec<usize>,
}

pub(super) fn choose(layout: &Layout, options: &PointOptions) -> Result<Columns, String> {
    let top = layout.header.as_ref().unwrap_or(&layout.data[0]);
    let located = |problem| format!("line {}: {problem}", top.line);
    let table = Table { layout, options };
    table.choose().map_err(located)
}

struct Table<'a> {
    layout: &'a Layout<'a>,
    options: &'a PointOptions,
}

impl Table<'_> {
    fn choose(&self) -> Result<Columns, String> {
        let mut labels = Vec::new();
        let mut places = if !self.options.columns.is_empty() {
            self.asked_for()?
        } else if let Some(places) = self.named()? {
            places
        } else {
            let places;
            (labels, places) = self.all().partition(|&column| self.is_label(column));
            // pandas and R leave the column of row numbers unnamed.
            let is_index = |&column: &usize| {
                column == 0 && self.layout.name(0).is_empty() && self.layout.header.is_some()
            };
            places.into_iter().filter(|c| !is_index(c)).collect()
        };

        let says = |index: usize, kind| names::mentions(self.layout.name(places[index]), kind);
        let pair = places.len() == 2;
        let in_order = pair && says(0, LATITUDE) && says(1, LONGITUDE);
        let reversed = pair && !in_order && (says(0, LONGITUDE) || says(1, LATITUDE));
        let coordinates = self.options.coordinates.unwrap_or({
            if in_order || (reversed && says(0, LONGITUDE) && says(1, LATITUDE)) {
                Coordinates::LatLon
            } else if places.len() == 1 && says(0, ANGLE) {
                Coordinates::Angle
            } else {
                Coordinates::Cartesian
            }
        });
        if coordinates == Coordinates::LatLon && reversed {
            places.reverse();
        }
        self.check_count(coordinates, &places)?;
        self.check_units(coordinates, &places)?;
        Ok(Columns {
            coordinates,
            places,
            labels,
        })
    }

    fn all(&self) -> std::ops::Range<usize> {
        0..self.layout.most_cells
    }

    fn matching(&self, test: impl Fn(&str) -> bool) -> Vec<usize> {
        self.all().filter(|&c| test(self.layout.name(c))).collect()
    }

    fn list(&self, places: impl IntoIterator<Item = usize>) -> String {
        const LONGEST: usize = 12;
        let mut places = places.into_iter();
        let shown = places.by_ref().take(LONGEST);
        let labels: Vec<_> = shown.map(|column| self.layout.label(column)).collect();
        labels.join(", ") + places.next().map_or("", |_| ", …")
    }

    /// Whether a column holds only words, or has neither a name nor a value.
    fn is_label(&self, column: usize) -> bool {
        let cells = || self.layout.data.iter().map(|row| row.cell(column));
        let is_void = cells().all(str::is_empty);
        !cells().any(numbers::is_data) && (!is_void || self.layout.name(column).is_empty())
    }

    /// The columns of `--columns`.
    fn asked_for(&self) -> Result<Vec<usize>, String> {
        let mut places = Vec::new();
        for want in &self.options.columns {
            let place = self.place_of(want.trim())?;
            if places.contains(&place) {
                let label = self.layout.label(place);
                return Err(format!(
                    "--columns picks column {label} twice; name each once"
                ));
            }
            places.push(place);
        }
        Ok(places)
    }

    fn place_of(&self, want: &str) -> Result<usize, String> {
        let count = self.layout.most_cells;
        if let Ok(number) = want.parse::<usize>() {
            let problem =
                || format!("there is no column {number}; --columns counts from 1 to {count}");
            return (1..=count)
                .contains(&number)
                .then(|| number - 1)
                .ok_or_else(problem);
        }
        let mut found = self.matching(|name| !name.is_empty() && name == want);
        if found.is_empty() {
            found = self
                .matching(|name| !name.is_empty() && name.to_lowercase() == want.to_lowercase());
        }
        let want = quoted(want);
        match found[..] {
            [place] => Ok(place),
            [] if self.layout.header.is_none() => Err(format!(
                "there is no header to find {want} in; give --columns numbers from 1 to {count}"
            )),
            [] => Err(format!(
                "no column is named {want}; --columns can pick from {}",
                self.list(self.all())
            )),
            _ => Err(format!(
                "several columns are named {want}; give --columns numbers from 1 to {count}"
            )),
        }
    }

    /// The columns that the header's names pick, if they pick any.
    fn named(&self) -> Result<Option<Vec<usize>>, String> {
        match self.options.coordinates {
            Some(Coordinates::Cartesian) => self.axes(),
            Some(Coordinates::Angle) => match self.single(|name| names::is(name, ANGLE))? {
                None => self.single(names::is_direction),
                found => Ok(found),
            },
            Some(Coordinates::LatLon) => match self.geographic()? {
                None if self.axes()?.is_some()
                    && !self.matching(|n| names::is(n, &["x"])).is_empty() =>
                {
                    Err(
                        "x and y do not say which is the latitude; name it first in --columns, \
                         as in --columns y,x"
                            .into(),
                    )
                }
                found => Ok(found),
            },
            None => {
                let has = |kind| !self.matching(|name| names::is(name, kind)).is_empty();
                if !(has(LATITUDE) && has(LONGITUDE))
                    && let Some(axes) = self.axes()?
                {
                    return Ok(Some(axes));
                }
                match self.geographic()? {
                    None => self.single(|name| names::is(name, ANGLE)),
                    found => Ok(found),
                }
            }
        }
    }

    /// The one column whose name passes `test`, if any does.
    fn single(&self, test: impl Fn(&str) -> bool) -> Result<Option<Vec<usize>>, String> {
        let found = self.matching(test);
        match found.len() {
            0 => Ok(None),
            1 => Ok(Some(found)),
            _ => Err(self.rivals(found)),
        }
    }

    fn rivals(&self, places: Vec<usize>) -> String {
        let list = self.list(places);
        format!("columns {list} could each be the same coordinate; choose with --columns")
    }

    fn geographic(&self) -> Result<Option<Vec<usize>>, String> {
        let find = |kind| match self.single(|name| names::is(name, kind))? {
            None => self.single(|name| names::mentions(name, kind)),
            found => Ok(found),
        };
        let lone = |place: usize, is: &str, lacks: &str| {
            Err(format!(
                "column {} is a {is}, but none is named as a {lacks}; pick both with \
                 --coordinates lat-lon --columns LATITUDE,LONGITUDE",
                self.layout.label(place)
            ))
        };
        let is = |place: usize, kind| names::is(self.layout.name(place), kind);
        match (find(LATITUDE)?, find(LONGITUDE)?) {
            (Some(lat), Some(lon)) if lat != lon => Ok(Some(vec![lat[0], lon[0]])),
            (Some(lat), None) if is(lat[0], LATITUDE) => lone(lat[0], "latitude", "longitude"),
            (None, Some(lon)) if is(lon[0], LONGITUDE) => lone(lon[0], "longitude", "latitude"),
            _ => Ok(None),
        }
    }

    /// The columns `x1` to `xD`, or `x`, `y` and perhaps `z`.
    fn axes(&self) -> Result<Option<Vec<usize>>, String> {
        let number = |column| names::axis_number(self.layout.name(column));
        let mut numbered = self.matching(|name| names::axis_number(name).is_some());
        numbered.sort_by_key(|&column| number(column));
        if numbered.len() > 1 {
            let first = number(numbered[0]).unwrap_or_default().min(1);
            let unbroken = (first..).zip(&numbered).all(|(k, &c)| number(c) == Some(k));
            if !unbroken {
                return Err(format!(
                    "columns {} skip or repeat a coordinate; mend the header, or pick with --columns",
                    self.list(numbered)
                ));
            }
            return Ok(Some(numbered));
        }

        let letter = |letter| self.single(|name| names::is(name, &[letter]));
        let (Some(x), Some(y)) = (letter("x")?, letter("y")?) else {
            return Ok(None);
        };
        let mut places = [x, y, letter("z")?.unwrap_or_default()].concat();
        // A column w is a weight if the others are a unit vector, and else part of a quaternion.
        if let Some(w) = letter("w")?.filter(|_| !self.are_unit(&places)) {
            places.extend(w);
            places.sort_unstable();
            if !self.are_unit(&places) {
                return Err(
                    "column w may or may not be a coordinate; choose with --columns".into(),
                );
            }
        }
        Ok(Some(places))
    }

    fn are_unit(&self, places: &[usize]) -> bool {
        self.layout.data.iter().all(|row| {
            let values = places.iter().filter_map(|&c| numbers::parse(row.cell(c)));
            super::reader::is_unit(values.map(|x| x.value * x.value).sum::<f64>().sqrt())
        })
    }

    fn check_count(&self, coordinates: Coordinates, places: &[usize]) -> Result<(), String> {
        let found = match places {
            [] => return Err("no column holds coordinates; pick them with --columns".into()),
            [place] => format!("column {} is the only one", self.layout.label(*place)),
            _ => format!(
                "there are {} ({})",
                places.len(),
                self.list(places.to_vec())
            ),
        };
        match (coordinates, places.len()) {
            (Coordinates::Cartesian, 2..) | (Coordinates::LatLon, 2) | (Coordinates::Angle, 1) => {
                Ok(())
            }
            (Coordinates::Cartesian, _) => Err(format!(
                "a unit vector needs two columns or more, and {found}; for angles in degrees, \
                 add --coordinates angle"
            )),
            (Coordinates::LatLon, _) => Err(format!(
                "lat-lon needs two columns, and {found}; pick them with --columns LATITUDE,LONGITUDE"
            )),
            (Coordinates::Angle, _) => Err(format!(
                "an angle needs one column, and {found}; pick it with --columns, or, if a comma \
                 is its decimal mark, put a line `angle` above the numbers"
            )),
        }
    }

    fn check_units(&self, coordinates: Coordinates, places: &[usize]) -> Result<(), String> {
        for &place in places {
            let (name, label) = (self.layout.name(place), self.layout.label(place));
            if coordinates != Coordinates::Cartesian && names::says_radians(name) {
                return Err(format!(
                    "column {label} is in radians; convert it to degrees"
                ));
            }
            let is_geographic = names::mentions(name, LATITUDE) || names::mentions(name, LONGITUDE);
            if is_geographic && coordinates == Coordinates::LatLon && names::says_reversed(name) {
                return Err(format!(
                    "column {label} may count southward or westward; make north and east \
                     positive, and name it lat or lon"
                ));
            }
        }
        Ok(())
    }
}
