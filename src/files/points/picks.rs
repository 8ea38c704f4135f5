//! The columns that a flag picks, or that the names in the header do.

use super::coordinates::{Coordinates, is_unit_length};
use super::layout::Layout;
use super::names::{self, ANGLE, DIRECTION, LATITUDE, LONGITUDE, PAIRS};
use super::numbers;
use super::rows::quoted;

/// Columns by their places from 0. There are none if nothing picks any.
type Pick = Result<Vec<usize>, String>;

/// Whether a name can only be one of `list`. `LATS` may be the seconds of a latitude.
fn is_plainly(name: &str, list: &str) -> bool {
    names::is(name, list) && !names::is(name, "lats lons")
}

impl Layout<'_> {
    /// The columns that a `flag` picks, each by its name or by its number from 1.
    pub fn asked_for(&self, wants: &[String], flag: &str) -> Pick {
        let mut places = Vec::new();
        for want in wants {
            let place = self.find(want.trim(), flag)?;
            if places.contains(&place) {
                let label = self.label(place);
                return Err(format!("{flag} picks column {label} twice; name each once"));
            }
            places.push(place);
        }
        Ok(places)
    }

    fn find(&self, want: &str, flag: &str) -> Result<usize, String> {
        let plain = |name: &str| name.to_lowercase().replace('\u{a0}', " ");
        let found = [
            self.matching(|name| name == want),
            self.matching(|name| plain(name) == plain(want)),
            // `sample` writes `lat_deg` in place of `lat` where the unit needs saying.
            self.matching(|name| name.strip_suffix("_deg") == Some(want)),
        ];
        let found = found.iter().find(|all| !all.is_empty() && !want.is_empty());
        let (text, count, all) = (quoted(want), self.most_cells, self.list(self.columns()));
        let by_number = format!("give {flag} numbers from 1 to {count}");
        Err(match (want.parse::<usize>(), found.map(Vec::as_slice)) {
            (Ok(number), _) if (1..=count).contains(&number) => return Ok(number - 1),
            (Ok(k), _) => format!("there is no column {k}; {flag} counts from 1 to {count}"),
            (_, Some(&[place])) => return Ok(place),
            (_, Some(_)) => format!("several columns are named {text}; {by_number}"),
            _ if self.header.is_some() => {
                format!("no column is named {text}; {flag} can pick from {all}")
            }
            _ => format!("there is no header to find {text} in; {by_number}"),
        })
    }

    /// The columns that the header's names pick, if they pick any.
    pub fn named(&self, coordinates: Option<Coordinates>) -> Pick {
        let has = |list| self.columns().any(|c| self.is(c, list));
        match coordinates {
            Some(Coordinates::Cartesian | Coordinates::Spins) => self.axes(),
            Some(Coordinates::Angle) if has(ANGLE) => self.exactly(ANGLE),
            Some(Coordinates::Angle) => self.best(DIRECTION),
            Some(Coordinates::LatLon) => self.geographic(),
            None if has(LATITUDE) && has(LONGITUDE) => self.geographic(),
            None if !self.axes()?.is_empty() => self.axes(),
            None => match (self.geographic()?, self.exactly(ANGLE)) {
                (pair, angle) if pair.is_empty() => angle,
                (pair, Ok(angle)) if !angle.is_empty() && !self.says(pair[0], LATITUDE) => {
                    Err(self.either(pair, angle, "--coordinates"))
                }
                (pair, _) => Ok(pair),
            },
        }
    }

    fn either(&self, these: Vec<usize>, those: Vec<usize>, flag: &str) -> String {
        let (these, those) = (self.list(these), self.list(those));
        format!("the points may be in columns {these} or in {those}; choose with {flag}")
    }

    fn single(&self, found: Vec<usize>) -> Pick {
        match found.len() {
            0 | 1 => Ok(found),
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
        let rank = |&c: &usize| {
            // Among directions, `heading` is no plainer than `wind_dir`.
            let is_void = list != DIRECTION && self.values(c).next().is_none();
            let is_plain = list != DIRECTION && is_plainly(self.name(c), list);
            let is_lesser = lesser.iter().any(|list| self.says(c, list));
            (is_void, !is_plain, is_lesser)
        };
        let mut found = self.matching(|name| names::mentions(name, list));
        let least = found.iter().map(rank).min();
        found.retain(|column| Some(rank(column)) == least);
        self.single(found)
    }

    fn geographic(&self) -> Pick {
        let has = |list| self.columns().any(|c| self.says(c, list));
        for [lat, lon] in PAIRS.into_iter().filter(|&pair| pair.into_iter().all(has)) {
            let found = [self.best(lat)?, self.best(lon)?].concat();
            if found[0] != found[1] {
                // `ecl_lat` must not win over a plain `dec` merely for its kind.
                let exact = |list| self.matching(|name| is_plainly(name, list));
                let mut plain = PAIRS.iter().map(|pair| pair.map(exact).concat());
                return match plain.find(|pair| pair.len() == 2) {
                    Some(other) if !other.iter().any(|c| found.contains(c)) => {
                        Err(self.either(found, other, "--columns"))
                    }
                    _ => Ok(found),
                };
            }
        }
        let (lone, is, lacks) = match (&self.exactly(LATITUDE)?[..], &self.exactly(LONGITUDE)?[..])
        {
            (&[lone], _) => (self.label(lone), "latitude", "longitude"),
            (_, &[lone]) => (self.label(lone), "longitude", "latitude"),
            _ => return Ok(Vec::new()),
        };
        Err(format!(
            "column {lone} is a {is}, but none is named as a {lacks}; pick both with \
             --coordinates lat-lon --columns LATITUDE,LONGITUDE"
        ))
    }

    /// The columns `x1` to `xD`, or `x`, `y` and perhaps `z`.
    fn axes(&self) -> Pick {
        let number = |column| names::axis_number(self.name(column));
        let mut numbered = self.matching(|name| names::axis_number(name).is_some());
        numbered.sort_by_key(|&column| number(column));
        if numbered.len() > 1 {
            let first = number(numbered[0]).unwrap_or_default().min(1);
            if (first..).zip(&numbered).all(|(k, &c)| number(c) == Some(k)) {
                return Ok(numbered);
            }
            return Err(format!(
                "columns {} skip or repeat a coordinate; mend the header, or pick with --columns",
                self.list(numbered)
            ));
        }
        let mut places = [self.exactly("x")?, self.exactly("y")?].concat();
        if places.len() < 2 || self.holds_spins {
            return Ok(Vec::new());
        }
        places.extend(self.exactly("z")?);
        let are_unit = |places: &[usize]| {
            self.data.iter().all(|row| {
                let values = places.iter().filter_map(|&c| numbers::decimal(row.cell(c)));
                is_unit_length(values.map(|x| x * x).sum::<f64>().sqrt())
            })
        };
        // A column w is a weight if the others are a unit vector, and else part of a quaternion.
        let w = self.exactly("w")?;
        if w.is_empty() || are_unit(&places) {
            return Ok(places);
        }
        places.extend(w);
        places.sort_unstable();
        let doubt = "column w may or may not be a coordinate; choose with --columns";
        are_unit(&places).then_some(places).ok_or(doubt.into())
    }
}
