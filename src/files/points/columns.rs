//! Decides which columns hold the point, and in what coordinates.
//!
//! `--columns` comes first, then the names in the header, and last every column of numbers. Position
//! gives an order, or one column among several, only where there are no names.

use super::coordinates::{Coordinates, is_unit_length};
use super::layout::Layout;
use super::names::{self, ANGLE, DIRECTION, LATITUDE, LONGITUDE, PAIRS};
use super::options::PointOptions;
use crate::files::numbers;
use crate::files::rows::quoted;

/// The columns of a point.
pub(super) struct Columns {
    pub coordinates: Coordinates,
    /// Their places from 0, in the order of the coordinates.
    pub places: Vec<usize>,
    /// Columns left out only because their first rows held no number, so no later row may.
    pub labels: Vec<usize>,
    /// Columns left out because they number the rows.
    pub counters: Vec<usize>,
}

type Pick = Result<Option<Vec<usize>>, String>;

/// Whether a name can only be one of `list`. `LATS` may be the seconds of a latitude.
fn is_plainly(name: &str, list: &str) -> bool {
    names::is(name, list) && !names::is(name, "lats lons")
}

impl Layout<'_> {
    pub fn choose(&self, options: &PointOptions) -> Result<Columns, String> {
        let picked = match &options.columns[..] {
            [] => self.named(options.coordinates)?,
            wants => Some(self.asked_for(wants, "--columns")?),
        };
        let (mut labels, mut counters) = (Vec::new(), Vec::new());
        let mut places = picked.clone().unwrap_or_else(|| {
            let numeric: Vec<usize>;
            (labels, numeric) = self.columns().partition(|&column| self.is_label(column));
            let places;
            // Where no column can be spared, one that goes up by one may well be a coordinate.
            let is_free = options.normalize || options.coordinates == Some(Coordinates::Angle);
            let is_spare = numeric.len() > if is_free { 1 } else { 2 };
            let counts = |&c: &usize| is_spare && self.counts_rows(c, 5);
            (counters, places) = numeric
                .iter()
                .partition(|c| self.is_index(**c) || counts(c));
            places
        });
        let says = |index: usize, list| names::mentions(self.name(places[index]), list);
        let paired = |a, b| PAIRS.iter().any(|[lat, lon]| says(a, lat) && says(b, lon));
        let is_angle = |place| {
            let is_given = |unit: &str| names::mentions(unit, names::DEGREES);
            says(0, ANGLE)
                || (picked.is_some()
                    && (says(0, DIRECTION)
                        || self.units.iter().any(|(_, units)| {
                            units.get(place).is_some_and(|u: &String| is_given(u))
                        })))
        };
        let coordinates = options.coordinates.unwrap_or(match places[..] {
            [_, _] if paired(0, 1) || paired(1, 0) => Coordinates::LatLon,
            [place] if is_angle(place) => Coordinates::Angle,
            _ => Coordinates::Cartesian,
        });
        let is_pair = coordinates == Coordinates::LatLon && places.len() == 2;
        if is_pair && !paired(0, 1) && (paired(1, 0) || says(0, LONGITUDE) || says(1, LATITUDE)) {
            places.reverse();
        }
        let columns = Columns {
            coordinates,
            places,
            labels,
            counters,
        };
        self.check_count(&columns)?;
        if picked.is_none() {
            self.check_position(&columns, options.normalize)?;
        }
        Ok(columns)
    }

    pub fn matching(&self, test: impl Fn(&str) -> bool) -> Vec<usize> {
        self.columns().filter(|&c| test(self.name(c))).collect()
    }

    fn list(&self, places: impl IntoIterator<Item = usize>) -> String {
        let mut places = places.into_iter();
        let labels: Vec<_> = places.by_ref().take(12).map(|c| self.label(c)).collect();
        labels.join(", ") + places.next().map_or("", |_| ", …")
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
            || (names::mentions(name, names::INDEX) && self.is_whole(column))
    }

    /// The columns that a `flag` picks, each by its name or by its number from 1.
    pub fn asked_for(&self, wants: &[String], flag: &str) -> Result<Vec<usize>, String> {
        let (mut places, count) = (Vec::new(), self.most_cells);
        for want in wants.iter().map(|want| want.trim()) {
            let plain = |name: &str| name.to_lowercase().replace('\u{a0}', " ");
            let mut found = self.matching(|name| !name.is_empty() && name == want);
            if found.is_empty() {
                found = self.matching(|name| !name.is_empty() && plain(name) == plain(want));
            }
            let (text, by_number) = (
                quoted(want),
                format!("give {flag} numbers from 1 to {count}"),
            );
            let place = match (want.parse::<usize>(), &found[..]) {
                (Ok(number), _) if (1..=count).contains(&number) => Ok(number - 1),
                (Ok(number), _) => Err(format!(
                    "there is no column {number}; {flag} counts from 1 to {count}"
                )),
                (_, [place]) => Ok(*place),
                (_, []) if self.header.is_none() => {
                    Err(format!("there is no header to find {text} in; {by_number}"))
                }
                (_, []) => Err(format!(
                    "no column is named {text}; {flag} can pick from {}",
                    self.list(self.columns())
                )),
                _ => Err(format!("several columns are named {text}; {by_number}")),
            }?;
            if places.contains(&place) {
                return Err(format!(
                    "{flag} picks column {} twice; name each once",
                    self.label(place)
                ));
            }
            places.push(place);
        }
        Ok(places)
    }

    /// The columns that the header's names pick, if they pick any.
    fn named(&self, coordinates: Option<Coordinates>) -> Pick {
        let has = |list| !self.matching(|name| names::is(name, list)).is_empty();
        let or = |first: Pick, second: &dyn Fn() -> Pick| {
            first?.map_or_else(second, |found| Ok(Some(found)))
        };
        match coordinates {
            Some(Coordinates::Cartesian) => self.axes(),
            Some(Coordinates::Angle) => or(self.exactly(ANGLE), &|| self.best(DIRECTION)),
            Some(Coordinates::LatLon) => self.geographic(),
            None if has(LATITUDE) && has(LONGITUDE) => self.geographic(),
            None => or(
                self.axes(),
                &|| match (self.geographic()?, self.exactly(ANGLE)) {
                    (Some(pair), Ok(Some(angle)))
                        if !names::mentions(self.name(pair[0]), LATITUDE) =>
                    {
                        Err(format!(
                            "the points may be in columns {} or in column {}; choose with --coordinates",
                            self.list(pair),
                            self.list(angle)
                        ))
                    }
                    (None, angle) => angle,
                    (pair, _) => Ok(pair),
                },
            ),
        }
    }

    fn single(&self, found: Vec<usize>) -> Pick {
        match found.len() {
            0 | 1 => Ok((!found.is_empty()).then_some(found)),
            _ => Err(format!(
                "columns {} could each be the same coordinate; choose with --columns",
                self.list(found)
            )),
        }
    }

    fn exactly(&self, list: &str) -> Pick {
        self.single(self.matching(|name| names::is(name, list)))
    }

    /// The column that `list` names most plainly: `lat` before `start_lat` before `lat_error`.
    fn best(&self, list: &str) -> Pick {
        let lesser = [names::MINUTES, names::SECONDS, names::DERIVED, "max"];
        let rank = |&column: &usize| {
            let name = self.name(column);
            let is_lesser = lesser.iter().any(|list| names::mentions(name, list));
            // Among directions, `heading` is no plainer than `wind_dir`.
            let is_plain = list != DIRECTION && is_plainly(name, list);
            (
                list != DIRECTION && self.values(column).next().is_none(),
                !is_plain,
                is_lesser,
            )
        };
        let mut found = self.matching(|name| names::mentions(name, list));
        let least = found.iter().map(rank).min();
        found.retain(|column| Some(rank(column)) == least);
        self.single(found)
    }

    fn geographic(&self) -> Pick {
        for [lat, lon] in PAIRS {
            let has = |list| !self.matching(|name| names::mentions(name, list)).is_empty();
            if has(lat)
                && has(lon)
                && let (Some(lat), Some(lon)) = (self.best(lat)?, self.best(lon)?)
                && lat != lon
            {
                // `ecl_lat` must not win over a plain `dec` merely for its kind.
                let exact = |list| self.matching(|name| is_plainly(name, list));
                let mut plain = PAIRS
                    .iter()
                    .map(|pair| pair.map(exact).concat())
                    .filter(|pair| pair.len() == 2);
                let found = [lat, lon].concat();
                return match plain
                    .next()
                    .filter(|pair| !pair.iter().any(|c| found.contains(c)))
                {
                    Some(other) => Err(format!(
                        "the points may be in columns {} or in columns {}; choose with --columns",
                        self.list(found),
                        self.list(other)
                    )),
                    None => Ok(Some(found)),
                };
            }
        }
        for (list, is, lacks) in [
            (LATITUDE, "latitude", "longitude"),
            (LONGITUDE, "longitude", "latitude"),
        ] {
            if let Some(lone) = self.exactly(list)? {
                return Err(format!(
                    "column {} is a {is}, but none is named as a {lacks}; pick both with \
                     --coordinates lat-lon --columns LATITUDE,LONGITUDE",
                    self.list(lone)
                ));
            }
        }
        Ok(None)
    }

    /// The columns `x1` to `xD`, or `x`, `y` and perhaps `z`.
    fn axes(&self) -> Pick {
        let number = |column| names::axis_number(self.name(column));
        let mut numbered = self.matching(|name| names::axis_number(name).is_some());
        numbered.sort_by_key(|&column| number(column));
        if numbered.len() > 1 {
            let first = number(numbered[0]).unwrap_or_default().min(1);
            if (first..).zip(&numbered).all(|(k, &c)| number(c) == Some(k)) {
                return Ok(Some(numbered));
            }
            return Err(format!(
                "columns {} skip or repeat a coordinate; mend the header, or pick with --columns",
                self.list(numbered)
            ));
        }
        let (Some(x), Some(y)) = (self.exactly("x")?, self.exactly("y")?) else {
            return Ok(None);
        };
        let mut places = [x, y, self.exactly("z")?.unwrap_or_default()].concat();
        let are_unit = |places: &[usize]| {
            self.data.iter().all(|row| {
                let values = places.iter().filter_map(|&c| numbers::decimal(row.cell(c)));
                is_unit_length(values.map(|x| x * x).sum::<f64>().sqrt())
            })
        };
        // A column w is a weight if the others are a unit vector, and else part of a quaternion.
        if let Some(w) = self.exactly("w")?.filter(|_| !are_unit(&places)) {
            places.extend(w);
            places.sort_unstable();
            if !are_unit(&places) {
                return Err(
                    "column w may or may not be a coordinate; choose with --columns".into(),
                );
            }
        }
        Ok(Some(places))
    }

    fn check_count(&self, columns: &Columns) -> Result<(), String> {
        let (count, list) = (columns.places.len(), self.list(columns.places.clone()));
        let mut found = match count {
            0 => return Err("no column holds coordinates; pick them with --columns".into()),
            1 => format!("column {list} is the only one"),
            _ => format!("there are {count} ({list})"),
        };
        if !columns.counters.is_empty() {
            found += &format!(
                " besides {}, which numbers the rows",
                self.list(columns.counters.clone())
            );
        }
        Err(match (columns.coordinates, count) {
            (Coordinates::Cartesian, 2..) | (Coordinates::LatLon, 2) | (Coordinates::Angle, 1) => {
                return Ok(());
            }
            (Coordinates::Cartesian, _) => format!(
                "a unit vector needs two columns or more, and {found}; for angles in degrees, \
                 add --coordinates angle"
            ),
            (Coordinates::LatLon, _) => format!(
                "lat-lon needs two columns, and {found}; pick them with --columns LATITUDE,LONGITUDE"
            ),
            (Coordinates::Angle, _) => format!(
                "an angle needs one column, and {found}; pick it with --columns, or, if a comma \
                 is its decimal mark, put a line `angle` above the numbers"
            ),
        })
    }

    /// Refuses columns that only their position picked, if the file gives cause to doubt it.
    fn check_position(&self, columns: &Columns, normalize: bool) -> Result<(), String> {
        let (places, list) = (&columns.places, self.list(columns.places.clone()));
        let is_named = |&column: &usize| self.name(column).contains(char::is_alphabetic);
        let is_compass = |&c: &usize| {
            self.cells(c).all(|cell| {
                (1..=3).contains(&cell.len())
                    && cell.chars().all(|c| numbers::HEMISPHERES.contains(&c))
            })
        };
        let order = |text: &str| {
            let words = names::words(text);
            [0, 1].map(|axis| {
                words
                    .iter()
                    .position(|word| names::mentions_axis(word, axis))
            })
        };
        let swaps = self
            .preamble
            .iter()
            .find(|row| matches!(order(row.text()), [Some(lat), Some(lon)] if lon < lat));
        // The same, with a line for each column.
        let first = |axis: usize| {
            self.preamble
                .iter()
                .find(|row| order(row.text())[axis].is_some())
        };
        let swaps =
            swaps.or(first(1).filter(|lon| first(0).is_some_and(|lat| lon.line < lat.line)));
        // Under --normalize, no length gives away a label or a year among the coordinates.
        let family = |column| self.name(column).trim_end_matches(char::is_numeric);
        let is_integer = |column| self.cells(column).all(|cell| cell.parse::<i64>().is_ok());
        let is_odd = |&&column: &&usize| {
            let others = || places.iter().copied().filter(|&other| other != column);
            let kin = others().map(family).next().unwrap_or_default();
            let is_stranger =
                others().count() > 1 && others().all(|c| family(c) == kin) && family(column) != kin;
            let varies = self
                .cells(column)
                .any(|cell| cell != self.data[0].cell(column));
            is_stranger
                || (self.data.len() >= 5
                    && varies
                    && is_integer(column)
                    && !others().any(is_integer))
        };
        Err(match columns.coordinates {
            Coordinates::LatLon if places.iter().any(is_named) => format!(
                "the names {list} do not say which is the latitude; name it first in --columns LATITUDE,LONGITUDE"
            ),
            Coordinates::LatLon if let Some(row) = swaps => format!(
                "{} on line {} names the longitude first; give the order with --columns LATITUDE,LONGITUDE",
                quoted(row.text()),
                row.line
            ),
            Coordinates::Angle if columns.labels.iter().any(|c| is_named(c) || is_compass(c)) => {
                format!(
                    "nothing says that column {list} is the angle; pick it with --columns, from {}",
                    self.list(self.columns())
                )
            }
            Coordinates::Cartesian if normalize && let Some(&odd) = places.iter().find(is_odd) => {
                format!(
                    "column {} is unlike the others, and may be no coordinate; pick them with --columns, or delete it",
                    self.label(odd)
                )
            }
            _ => return Ok(()),
        })
    }
}
