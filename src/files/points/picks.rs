//! The columns that a flag picks, or that the names in the header do.

use super::coordinates::{Coordinates, is_unit_length};
use super::layout::{Column, Layout, list};
use super::names::{self, ANGLE, DIRECTION, LATITUDE, LONGITUDE, PAIRS};
use super::{numbers, options::PointOptions};
use crate::files::text::quoted;

/// There are no columns if nothing picks any.
type Pick<'a> = Result<Vec<Column<'a>>, String>;

/// The columns of the point, and that of its count.
type Picked<'a> = (Vec<Column<'a>>, Option<Column<'a>>);

/// Whether a name can only be one of `list`. `LATS` may be the seconds of a latitude.
fn is_plainly(column: Column, list: &str) -> bool {
    column.is(list) && !column.is("lats lons")
}

fn either<'a>(these: Vec<Column>, those: Vec<Column>, flag: &str) -> Pick<'a> {
    let (these, those) = (list(these), list(those));
    refuse!("the points may be in columns {these} or in {those}; choose with {flag}")
}

fn single(found: Vec<Column>) -> Pick {
    if found.len() > 1 {
        let found = list(found);
        refuse!("columns {found} could each be the same coordinate; choose with --columns");
    }
    Ok(found)
}

impl Layout<'_> {
    /// The coordinates that `--columns` or else the header picks, and the column of `--counts`.
    pub fn picked(&self, options: &PointOptions) -> Result<Picked<'_>, String> {
        let counts = self.asked_for(options.counts.as_slice(), "--counts")?.pop();
        let picked = match &options.columns[..] {
            [] if self.header.is_some() => self.named(options.coordinates)?,
            wants => self.asked_for(wants, "--columns")?,
        };
        match counts.filter(|counts| picked.contains(counts)) {
            Some(column) => refuse!("column {column} is a coordinate; give --counts another"),
            None => Ok((picked, counts)),
        }
    }

    /// The columns that a `flag` picks, each by its name or by its number from 1.
    pub fn asked_for(&self, wants: &[String], flag: &str) -> Pick<'_> {
        let mut picked = Vec::new();
        for want in wants {
            let column = self.find(want.trim(), flag)?;
            if picked.contains(&column) {
                refuse!("{flag} picks column {column} twice; name each once");
            }
            picked.push(column);
        }
        Ok(picked)
    }

    fn find(&self, want: &str, flag: &str) -> Result<Column<'_>, String> {
        let (text, count, all) = (quoted(want), self.most_cells, list(self.columns()));
        let by_number = format!("give {flag} numbers from 1 to {count}");
        match (want.parse::<usize>(), self.header) {
            (Ok(k), _) if (1..=count).contains(&k) => return Ok(self.column(k - 1)),
            (Ok(k), _) => refuse!("there is no column {k}; {flag} counts from 1 to {count}"),
            (_, None) => refuse!("there is no header to find {text} in; {by_number}"),
            _ => (),
        }
        let plain = |name: &str| name.to_lowercase().replace('\u{a0}', " ");
        let found = [
            self.matching(|c| c.name() == want),
            self.matching(|c| plain(c.name()) == plain(want)),
            // `sample` writes `lat_deg` in place of `lat` where the unit needs saying.
            self.matching(|c| c.name().strip_suffix("_deg") == Some(want)),
        ];
        match found.iter().find(|all| !all.is_empty() && !want.is_empty()) {
            Some(all) if all.len() == 1 => Ok(all[0]),
            Some(_) => refuse!("several columns are named {text}; {by_number}"),
            None => refuse!("no column is named {text}; {flag} can pick from {all}"),
        }
    }

    fn named(&self, coordinates: Option<Coordinates>) -> Pick<'_> {
        let has = |list| self.columns().any(|c| c.is(list));
        match coordinates {
            Some(Coordinates::Cartesian | Coordinates::Spins) => self.axes(),
            Some(Coordinates::Angle) if has(ANGLE) => self.exactly(ANGLE),
            Some(Coordinates::Angle) => self.best(DIRECTION),
            Some(Coordinates::LatLon) => self.geographic(),
            None if has(LATITUDE) && has(LONGITUDE) => self.geographic(),
            None if !self.axes()?.is_empty() => self.axes(),
            None => match (self.geographic()?, self.exactly(ANGLE)) {
                (pair, angle) if pair.is_empty() => angle,
                (pair, Ok(angle)) if !angle.is_empty() && !pair[0].says(LATITUDE) => {
                    either(pair, angle, "--coordinates")
                }
                (pair, _) => Ok(pair),
            },
        }
    }

    fn exactly(&self, list: &str) -> Pick<'_> {
        single(self.matching(|c| c.is(list)))
    }

    /// The column that `list` names most plainly: `lat` before `start_lat` before `lat_error`.
    fn best(&self, list: &str) -> Pick<'_> {
        let lesser = [names::MINUTES, names::SECONDS, names::DERIVED, "max"];
        let rank = |c: &Column| {
            // Among directions, `heading` is no plainer than `wind_dir`.
            let doubts =
                (list != DIRECTION).then(|| (c.values().count() == 0, !is_plainly(*c, list)));
            (doubts, lesser.iter().any(|list| c.says(list)))
        };
        let least = self.matching(|c| c.says(list)).iter().map(rank).min();
        single(self.matching(|c| c.says(list) && Some(rank(c)) == least))
    }

    fn geographic(&self) -> Pick<'_> {
        let has = |list| self.columns().any(|c| c.says(list));
        for [lat, lon] in PAIRS.into_iter().filter(|&pair| pair.into_iter().all(has)) {
            let found = [self.best(lat)?, self.best(lon)?].concat();
            // `ecl_lat` must not win over a plain `dec` merely for its kind.
            let exact = |list| self.matching(|&c| is_plainly(c, list));
            let mut plain = PAIRS.iter().map(|pair| pair.map(exact).concat());
            match plain.find(|pair| pair.len() == 2) {
                _ if found[0] == found[1] => (),
                Some(other) if !other.iter().any(|c| found.contains(c)) => {
                    return either(found, other, "--columns");
                }
                _ => return Ok(found),
            }
        }
        let lone = [self.exactly(LATITUDE)?, self.exactly(LONGITUDE)?];
        let (column, is, lacks) = match lone.map(|mut found| found.pop()) {
            [Some(column), _] => (column, "latitude", "longitude"),
            [_, Some(column)] => (column, "longitude", "latitude"),
            _ => return Ok(Vec::new()),
        };
        let remedy = "pick both with --coordinates lat-lon --columns LATITUDE,LONGITUDE";
        refuse!("column {column} is a {is}, but none is named as a {lacks}; {remedy}")
    }

    /// The columns `x1` to `xD`, or `x`, `y` and perhaps `z`.
    fn axes(&self) -> Pick<'_> {
        let number = |c: &Column| names::axis_number(c.name());
        let mut axes = self.matching(|c| number(c).is_some());
        axes.sort_by_key(number);
        if axes.len() > 1 {
            let first = number(&axes[0]).unwrap_or_default().min(1);
            if (first..).zip(&axes).any(|(k, c)| number(c) != Some(k)) {
                let (axes, remedy) = (list(axes), "mend the header, or pick with --columns");
                refuse!("columns {axes} skip or repeat a coordinate; {remedy}");
            }
            return Ok(axes);
        }
        axes = [self.exactly("x")?, self.exactly("y")?].concat();
        if axes.len() < 2 || self.holds_spins {
            return Ok(Vec::new());
        }
        axes.extend(self.exactly("z")?);
        // A column w is a weight if the others are a unit vector, and else part of a quaternion.
        let with_w = self.matching(|c| axes.contains(c) || c.is("w"));
        let is_vector = |axes: &Vec<Column>| {
            self.data.iter().all(|row| {
                let cells = axes.iter().map(|c| row.cell(c.place));
                let values = cells.filter_map(numbers::decimal);
                is_unit_length(values.map(|x| x * x).sum::<f64>().sqrt())
            })
        };
        match with_w.len() == axes.len() || is_vector(&axes) {
            true => Ok(axes),
            false if is_vector(&with_w) => Ok(with_w),
            false => refuse!("column w may or may not be a coordinate; choose with --columns"),
        }
    }
}
