//! What a table says about an angle's unit, and about its minutes and seconds.
//!
//! Each is either applied or a reason to stop. Nothing here falls back on plain degrees.

use super::angle::Angle;
use super::hemispheres;
use super::layout::Layout;
use super::names::{self, DEGREES, HOURS, MINUTES, RADIANS, SECONDS};
use crate::files::numbers::{self, Notation, Number};
use crate::files::rows::{Row, quoted};

impl Layout<'_> {
    /// The angle, or the latitude and the longitude, whose degrees are in `places`.
    pub fn angles(&self, places: &[usize]) -> Result<Vec<Angle>, String> {
        self.check_remarks(places)?;
        let mut angles = Vec::new();
        for (axis, &place) in places.iter().enumerate() {
            let axis = (places.len() == 2).then_some(axis);
            let has_sign = |n: Number| n.value.is_sign_negative() || n.hemisphere.is_some();
            let mut angle = Angle {
                axis,
                parts: self.parts(place, places)?,
                letters: Vec::new(),
                is_signed: self.cells(place).filter_map(numbers::parse).any(has_sign),
                is_colatitude: false,
                hours: &[],
            };
            self.read_units(&mut angle)?;
            angles.push(angle);
        }
        match &angles[..] {
            [angle] => self.refuse_hemispheres(angle)?,
            _ => self.find_hemispheres(&mut angles)?,
        }
        for angle in &angles {
            self.check_direction(angle)?;
        }
        Ok(angles)
    }

    /// The name of a column with its units.
    pub fn heading(&self, column: usize) -> String {
        let units = self.units.iter().filter_map(|(_, units)| units.get(column));
        units.fold(self.name(column).to_owned(), |name, unit| name + " " + unit)
    }

    /// Titles, comments and a column `unit` are not parsed, but they can rule out plain degrees.
    fn check_remarks(&self, places: &[usize]) -> Result<(), String> {
        let is_units = |row: &&Row| self.units.iter().any(|(line, _)| *line == row.line);
        let remarks = self
            .preamble
            .iter()
            .filter(|row| !is_units(row))
            .map(|row| (row.line, row.text()));
        let columns = self.matching(|name| names::mentions(name, "unit units"));
        let cells = self
            .data
            .iter()
            .flat_map(|row| columns.iter().map(|&c| (row.line, row.cell(c))));
        let is_stated = places
            .iter()
            .all(|&c| names::mentions(&self.heading(c), DEGREES));
        for (line, text) in remarks.chain(cells) {
            let says = |list| names::mentions(text, list);
            let is_named = self.name(places[0]).contains(char::is_alphabetic);
            if (says(RADIANS) && !says(DEGREES) && !is_stated)
                || (places.len() == 2 && hemispheres::reverses(text))
                || (says(names::ASCENSION) && says(HOURS) && !is_named)
                || (says("co") && says(names::LATITUDE) && !is_named)
            {
                return Err(format!(
                    "{} on line {line} may change what the numbers mean; write degrees, with north \
                     and east positive, and delete those words",
                    quoted(text)
                ));
            }
        }
        Ok(())
    }

    /// The column `place`, and those of its minutes and seconds if it holds whole degrees.
    fn parts(&self, place: usize, places: &[usize]) -> Result<Vec<usize>, String> {
        let stem = |column, unit| {
            let mut words = names::stem(&self.heading(column));
            words.retain(|word| !names::lists(unit, word));
            // `lon`, `lng` and `longitude` are one word.
            let usual = |word: String| {
                (0..2)
                    .find(|&axis| names::mentions_axis(&word, axis))
                    .ok_or(word)
            };
            Vec::from_iter(words.into_iter().map(usual))
        };
        let is_part = |column, unit| {
            names::mentions(&self.heading(column), unit) && !places.contains(&column)
        };
        let own = stem(place, "d h hr hour hours");
        // Beside `lat_max`, `lat_min` is a minimum.
        let is_range = self
            .columns()
            .any(|c| is_part(c, "max") && stem(c, "max") == own);
        let mut parts = vec![place];
        for unit in [MINUTES, SECONDS] {
            let step = parts.len();
            if is_range || !self.is_whole(parts[step - 1]) {
                break;
            }
            let is_bare = |column| is_part(column, unit) && stem(column, unit).is_empty();
            // A heading that was merged over two cells leaves the second empty.
            let is_unnamed = |c| {
                self.header.is_some()
                    && c < self.most_cells
                    && self.name(c).is_empty()
                    && self.values(c).next().is_some()
            };
            let is_akin = |&c: &usize| {
                let has_digit = |cell: &str| cell.contains(|c: char| c.is_ascii_digit());
                is_part(c, unit) && stem(c, unit) == own && self.cells(c).any(has_digit)
            };
            let is_plural = |&c: &usize| {
                step == 2 && c == parts[1] + 1 && names::is(self.name(c), "lats lons longs")
            };
            let akin: Vec<usize> = self
                .columns()
                .filter(|c| is_akin(c) || is_plural(c))
                .collect();
            // Whatever their names, sixtieths after whole degrees of both coordinates look like minutes.
            let is_sixtieths = |c| {
                self.values(c).next().is_some() && self.values(c).all(|x| (0.0..60.0).contains(&x))
            };
            let is_interleaved = matches!(*places, [a, b] if a.abs_diff(b) > step)
                && places
                    .iter()
                    .all(|&c| self.is_whole(c) && is_sixtieths(c + step));
            // So do sixtieths under a longer name: `lat_dec_min` beside `lat_deg`.
            let is_longer = |&c: &usize| {
                let (heading, other) = (self.heading(c), stem(c, ""));
                let known = [
                    names::DERIVED,
                    names::HEMISPHERE,
                    names::INDEX,
                    RADIANS,
                    DEGREES,
                ];
                step == 1
                    && names::mentions(&self.heading(place), DEGREES)
                    && (!own.is_empty() && other.len() > own.len() && other.starts_with(&own))
                    && !known.iter().any(|list| names::mentions(&heading, list))
                    && is_sixtieths(c)
            };
            let is_next = is_interleaved
                || is_unnamed(place + step)
                || (is_bare(place + step) && self.name(place + step).len() > 1);
            let suspect = (is_next.then_some(place + step)).or(self.columns().find(is_longer));
            match akin[..] {
                [column] => parts.push(column),
                // `min` after one of them could be the time of day, but not after both.
                _ if places.len() == 2 && places.iter().all(|c| is_bare(c + step)) => {
                    parts.push(place + step)
                }
                _ if let Some(next) = suspect => {
                    let (label, next) = (self.label(place), self.label(next));
                    return Err(format!(
                        "column {next} may be a part of column {label}; if so, name them as in \
                         lat_deg, lat_min, lat_sec, and if not, rename or delete it"
                    ));
                }
                _ => break,
            }
        }
        Ok(parts)
    }

    fn read_units(&self, angle: &mut Angle) -> Result<(), String> {
        let place = angle.parts[0];
        let (heading, label) = (self.heading(place), self.label(place));
        let words = names::words(&heading);
        // The minutes of `2 min mean` are no unit.
        let is_free = |index: usize| index == 0 || words[index - 1].parse::<f64>().is_err();
        let find = |list| (0..words.len()).find(|&i| names::lists(list, &words[i]) && is_free(i));
        let says = |list| find(list).is_some();
        let is_ascension = angle.axis == Some(1) && says(names::ASCENSION);
        let is_decimal = self
            .cells(place)
            .any(|cell| numbers::decimal(cell).is_some());
        angle.is_colatitude = angle.axis == Some(0)
            && find("co").is_some_and(|i| find(names::LATITUDE) == Some(i + 1));
        angle.hours = match is_ascension {
            true if says(HOURS) => &[Notation::Decimal, Notation::Sexagesimal],
            true if !says(DEGREES) && !says("d dd dms") => &[Notation::Sexagesimal],
            _ => &[],
        };

        let mut foreign = vec![names::OTHER_UNITS, names::DERIVED];
        foreign.extend((!is_ascension).then_some(HOURS));
        // A German Grad is a degree, and an English grad a gon.
        foreign.extend(says(names::DIRECTION).then_some("grad"));
        foreign
            .extend((angle.axis == Some(0) && !angle.is_colatitude).then_some("polar pole zenith"));
        foreign.extend(
            [MINUTES, "sec secs seconds arcsec", names::SEXAGESIMAL]
                .iter()
                .filter(|_| is_decimal),
        );
        let understood = [
            "d t true",
            DEGREES,
            names::USUAL,
            HOURS,
            MINUTES,
            SECONDS,
            names::SEXAGESIMAL,
            names::REVERSED,
        ];
        let units = &words[names::words(self.name(place)).len()..];
        let unknown = units
            .iter()
            .find(|word| !understood.iter().any(|list| names::lists(list, word)));
        if says(RADIANS) {
            return Err(format!(
                "column {label} is in radians; convert it to degrees"
            ));
        }
        if let Some(word) = foreign
            .iter()
            .find_map(|list| find(list))
            .map(|i| &words[i])
            .or(unknown)
            .map(String::as_str)
            .or_else(|| names::scale_factor(&heading))
        {
            return Err(format!(
                "{} says that column {label} is not a plain angle in degrees; convert and rename \
                 it, or pick another with --columns",
                quoted(word)
            ));
        }
        // Under a name that is not known, or none, `05:14:32` may well be a right ascension.
        let is_clock = |n: Number| n.notation == Notation::Sexagesimal && n.hemisphere.is_none();
        let is_nameless_clock = angle.axis == Some(1)
            && !names::mentions_axis(&heading, 1)
            && !says(DEGREES)
            && self.cells(place).filter_map(numbers::parse).any(is_clock);
        if ((angle.hours.len() == 1 && is_decimal) || is_nameless_clock)
            && self
                .values(place)
                .all(|value| (0.0..=24.0).contains(&value))
        {
            let or_lon = if is_nameless_clock { ", or lon" } else { "" };
            return Err(format!(
                "column {label} never exceeds 24, so it may be in hours or degrees; name it ra_hours or ra_deg{or_lon}"
            ));
        }
        Ok(())
    }
}
