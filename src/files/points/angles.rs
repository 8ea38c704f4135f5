//! Everything in a table that bears on an angle: its unit, its minutes and seconds, its hemisphere.
//!
//! Each is either applied or a reason to stop. Nothing here falls back on plain degrees.

use super::layout::Layout;
use super::names::{self, DEGREES, HOURS, MINUTES, RADIANS, SECONDS};
use crate::files::numbers::{self, Notation, Number};
use crate::files::rows::{Row, quoted};

/// How to get an angle, a latitude or a longitude from a row.
pub(super) struct Angle {
    /// 0 for a latitude, 1 for a longitude, and none for an angle on the circle.
    axis: Option<usize>,
    /// The columns of its degrees, and of any minutes and seconds.
    pub parts: Vec<usize>,
    /// Columns of hemispheres, and whether each is known to belong to it.
    pub letters: Vec<(usize, bool)>,
    /// Whether its own column shows a sign.
    is_signed: bool,
    is_colatitude: bool,
    /// A right ascension may be in hours: always, or only where written as `5:14:32`.
    hours: &'static [Notation],
}

/// Whether a cell says north or east (1), south or west (−1), or may say either (0).
fn sign(cell: &str, axis: usize) -> Option<f64> {
    const WORDS: [[&str; 3]; 2] = [
        [
            "+ n north northern nord norte ne nw",
            "- s south southern sud süd sur se sw",
            "?",
        ],
        [
            "+ e east eastern est este ost ne se",
            "- w west western ouest oeste nw sw",
            "o",
        ],
    ];
    let word = cell.trim_matches(['°', '.', ' ']).to_lowercase();
    let index = WORDS[axis]
        .iter()
        .position(|list| names::lists(list, &word));
    index.map(|index| [1.0, -1.0, 0.0][index])
}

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
        if places.len() == 2 {
            self.find_hemispheres(&mut angles)?;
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
            let is_reversed = |clause: &str| {
                let (words, says) = (names::words(clause), |list| names::mentions(clause, list));
                let is_unit =
                    |pair: &[String]| names::lists(DEGREES, &pair[0]) && pair[1] == "west";
                // "West Nile virus positive pools" is not about coordinates.
                let is_about = words.len() <= 3
                    || says("degrees values coordinates")
                    || (0..2).any(|axis| names::mentions_axis(clause, axis));
                says("west westward south")
                    && !says("east north negative")
                    && ((says("positive") && is_about)
                        || (words.windows(2).any(is_unit) && !text.contains(char::is_numeric)))
            };
            let spelt = text.replace("+W", " positive west ");
            let is_named = self.name(places[0]).contains(char::is_alphabetic);
            if (says(RADIANS) && !says(DEGREES) && !is_stated)
                || (places.len() == 2 && spelt.split([',', ';']).any(is_reversed))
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
                is_part(c, unit) && stem(c, unit) == own && self.values(c).next().is_some()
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
            match akin[..] {
                [column] => parts.push(column),
                // `min` after one of them could be the time of day, but not after both.
                _ if places.len() == 2 && places.iter().all(|c| is_bare(c + step)) => {
                    parts.push(place + step)
                }
                _ if is_interleaved
                    || is_unnamed(place + step)
                    || (is_bare(place + step) && self.name(place + step).len() > 1) =>
                {
                    let (label, next) = (self.label(place), self.label(place + step));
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
        {
            return Err(format!(
                "{} says that column {label} is not a plain angle in degrees; convert and rename \
                 it, or pick another with --columns",
                quoted(word)
            ));
        }
        if angle.hours.len() == 1
            && is_decimal
            && self
                .values(place)
                .all(|value| (0.0..=24.0).contains(&value))
        {
            return Err(format!(
                "column {label} never exceeds 24, so it may be in hours or degrees; name it ra_hours or ra_deg"
            ));
        }
        Ok(())
    }

    /// `Longitude (°W)` counts the other way round, unless each row gives its own hemisphere.
    fn check_direction(&self, angle: &Angle) -> Result<(), String> {
        let place = angle.parts[0];
        let mut numbers = self.cells(place).filter_map(numbers::parse);
        let is_lettered = numbers.all(|n| n.hemisphere.is_some() || n.notation == Notation::Hours)
            || angle.letters.iter().any(|&(_, belongs)| belongs);
        let heading = self.heading(place);
        let is_clock = names::mentions(&heading, "m") && names::mentions(&heading, "s");
        let usual = ["(N/S)", "(E/W)", "+N", "+E"];
        let has_usual_signs = angle.is_signed && usual.iter().any(|sign| heading.contains(sign));
        let is_settled = is_lettered || is_clock || has_usual_signs;
        if angle.axis.is_some() && !is_settled && names::mentions(&heading, names::REVERSED) {
            return Err(format!(
                "column {} may count southward or westward; make north and east positive, and name it lat or lon",
                self.label(place)
            ));
        }
        Ok(())
    }

    /// A column of N and S belongs to the latitude if its name says so, or if one of E and W stands
    /// likewise beside the longitude. Any other is watched, and stops the reading where it matters.
    fn find_hemispheres(&self, angles: &mut [Angle]) -> Result<(), String> {
        let share = |column, axis| {
            let cells = self.cells(column).filter(|cell| !cell.is_empty());
            let count = cells
                .clone()
                .filter(|cell| sign(cell, axis).is_some())
                .count();
            // A column of dashes is only empty.
            let is_void = cells.clone().all(|cell| cell == "-" || cell == "?");
            if is_void {
                0.0
            } else {
                count as f64 / cells.count() as f64
            }
        };
        let after = [0, 1].map(|axis| angles[axis].parts.iter().max().map_or(0, |c| c + 1));
        let before = [0, 1].map(|axis| angles[axis].parts[0].wrapping_sub(1));
        let is_compass = |&c: &usize| self.cells(c).any(|cell| names::lists("NE NW SE SW", cell));
        let beside = [after, before]
            .into_iter()
            .find(|c| share(c[0], 0) > 0.5 && share(c[1], 1) > 0.5 && !c.iter().any(is_compass));
        let says = |column, list| names::mentions(self.name(column), list);
        let is_hemisphere = |c| {
            says(c, names::HEMISPHERE)
                || says(c, "ns ew")
                || (says(c, "n e") && says(c, "s w"))
                || (says(c, "dir direction ref")
                    && (0..2).any(|axis| names::mentions_axis(self.name(c), axis)))
        };
        let mut doubtful = None;
        for (axis, angle) in angles.iter_mut().enumerate() {
            let is_of = |column, axis| names::mentions_axis(self.name(column), axis);
            let lettered = self
                .columns()
                .filter(|&c| share(c, axis) > 0.5 && !is_of(c, 1 - axis));
            let named: Vec<usize> = lettered
                .clone()
                .filter(|&c| is_hemisphere(c) || is_of(c, axis))
                .collect();
            angle.letters = match (beside, &named[..]) {
                (Some(columns), _) => vec![(columns[axis], true)],
                (None, &[column]) => vec![(column, true)],
                _ if angle.is_signed => Vec::new(),
                _ => lettered
                    .filter(|&c| share(c, axis) == 1.0)
                    .map(|c| (c, false))
                    .collect(),
            };
            // Without names, even N and E may say that the longitude comes first.
            if let (Some(&(column, false)), false) =
                (angle.letters.first(), is_of(angle.parts[0], axis))
            {
                doubtful = Some(column);
            }
        }
        let is_unread = |&c: &usize| {
            let is_flag = says(c, names::HEMISPHERE) || says(c, "south west southern western");

            (is_hemisphere(c) || is_flag)
                && self.values(c).all(|x| x.abs() <= 1.0)
                && share(c, 0).max(share(c, 1)) <= 0.5
                && !angles
                    .iter()
                    .any(|angle| angle.is_signed || angle.parts.contains(&c))
        };
        match doubtful.or_else(|| self.columns().find(is_unread)) {
            Some(column) => Err(format!(
                "column {} may give hemispheres, but cannot be matched to a coordinate; put N or S \
                 after the latitude and E or W after the longitude, and name those lat and lon; \
                 if it is something else, delete it",
                self.label(column)
            )),
            None => Ok(()),
        }
    }
}

impl Angle {
    /// The angle in degrees, from the numbers in its `parts`.
    pub fn degrees(&self, layout: &Layout, row: &Row, parts: &[Number]) -> Result<f64, String> {
        let (first, cell) = (parts[0], row.cell(self.parts[0]));
        let (what, letters) = self.axis.map_or(("angle", ""), |axis| {
            [("latitude", "NS"), ("longitude", "EW")][axis]
        });
        let is_foreign = match first.notation {
            Notation::Hours => self.axis != Some(1),
            // On the circle, `12:30` is more likely a time of day.
            Notation::Sexagesimal => self.axis.is_none(),
            Notation::Decimal | Notation::Degrees => false,
        };
        if is_foreign
            || parts
                .iter()
                .filter_map(|n| n.hemisphere)
                .any(|c| !letters.contains(c))
        {
            return Err(format!(
                "{} is no {what}; correct it, or pick other columns with --columns",
                quoted(cell)
            ));
        }
        let values: Vec<f64> = parts.iter().map(|part| part.value).collect();
        let Some(mut value) = numbers::sexagesimal(&values) else {
            let cells: Vec<&str> = self.parts.iter().map(|&column| row.cell(column)).collect();
            return Err(format!(
                "{} are not whole degrees with minutes and seconds from 0 to 60; correct them",
                quoted(&cells.join(" "))
            ));
        };
        for &(column, belongs) in &self.letters {
            let letter = row.cell(column);
            match self.axis.and_then(|axis| sign(letter, axis)) {
                Some(1.0) if value >= 0.0 || !belongs => {}
                Some(-1.0) if value <= 0.0 => {}
                Some(-1.0) if belongs && !self.is_signed => value = -value,
                None if !belongs || self.is_signed || value == 0.0 => {}
                _ => {
                    return Err(format!(
                        "{} in column {} leaves the sign of the {what} {} in doubt; give either signs, or \
                         N, S, E and W in columns named `hemisphere`; if that column is something else, delete it",
                        quoted(letter),
                        layout.label(column),
                        quoted(cell)
                    ));
                }
            }
        }
        let is_hours = first.notation == Notation::Hours || self.hours.contains(&first.notation);
        match self.is_colatitude {
            true if (0.0..=180.0).contains(&value) => Ok(90.0 - value),
            true => Err(format!(
                "colatitude {} is outside 0 to 180 degrees; correct it",
                quoted(cell)
            )),
            false => Ok(if is_hours { 15.0 * value } else { value }),
        }
    }
}
