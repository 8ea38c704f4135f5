//! What a table says about an angle's unit, and about its minutes and seconds.
//!
//! Each is either applied or a reason to stop. Nothing here falls back on plain degrees.

use super::angle::Angle;
use super::coordinates::AngleUnit;
use super::hemispheres;
use super::layout::Layout;
use super::names::{
    self, DEGREES, DERIVED, HOURS, MINUTES, RADIANS, REVERSED, SECONDS, SEXAGESIMAL, USUAL,
};
use super::numbers::{self, Notation, Number};
use super::rows::quoted;

impl Layout<'_> {
    /// How to read the columns at `places`: one angle, or a latitude and a longitude. `asked` is the
    /// unit that the user gave.
    pub fn angles(&self, places: &[usize], asked: Option<AngleUnit>) -> Result<Vec<Angle>, String> {
        self.check_remarks(places)?;
        let mut angles = Vec::new();
        for (axis, &place) in places.iter().enumerate() {
            let axis = (places.len() == 2).then_some(axis);
            let has_sign = |n: Number| n.value.is_sign_negative() || n.hemisphere.is_some();
            let mut angle = Angle {
                axis,
                parts: self.parts(place, places)?,
                is_signed: self.cells(place).filter_map(numbers::parse).any(has_sign),
                ..Angle::default()
            };
            self.read_units(&mut angle, asked)?;
            angles.push(angle);
        }
        match &angles[..] {
            [angle] => self.refuse_hemispheres(angle)?,
            _ => self.find_hemispheres(&mut angles)?,
        }
        (angles.iter()).try_for_each(|angle| self.check_direction(angle))?;
        Ok(angles)
    }

    /// Stops if a title or a comment puts the signs or the unit in doubt. Such remarks are never applied.
    fn check_remarks(&self, places: &[usize]) -> Result<(), String> {
        let is_named = self.name(places[0]).contains(char::is_alphabetic);
        let is_doubtful = |text: &str| {
            let both = |a, b| !is_named && names::mentions(text, a) && names::mentions(text, b);
            (places.len() == 2 && hemispheres::reverses(text))
                || both(names::ASCENSION, HOURS)
                || both("co", names::LATITUDE)
                || self.speaks_of("mrad", text, places)
        };
        self.remark(is_doubtful).map_or(Ok(()), |remark| {
            Err(format!(
                "{remark} may change what the numbers mean; write degrees, with north and east \
                 positive, and delete those words"
            ))
        })
    }

    /// Whether a remark names a `unit`, and neither it nor the headings of `places` name degrees.
    pub fn speaks_of(&self, unit: &str, remark: &str, places: &[usize]) -> bool {
        let is_stated = |&c: &usize| names::mentions(&self.heading(c), DEGREES);
        names::mentions(remark, unit)
            && !names::mentions(remark, DEGREES)
            && !places.iter().all(is_stated)
    }

    /// The first title, comment or cell of a column `unit` that passes a test, with its line.
    pub fn remark(&self, test: impl Fn(&str) -> bool) -> Option<String> {
        let texts = self.preamble.iter().map(|row| (row.line, row.text()));
        let texts = texts.filter(|(line, _)| self.units.iter().all(|units| units.0 != *line));
        let columns = self.matching(|name| names::mentions(name, "unit units"));
        let rows = self.data.iter();
        let cells = rows.flat_map(|row| columns.iter().map(|&c| (row.line, row.cell(c))));
        let (line, text) = texts.chain(cells).find(|(_, text)| test(text))?;
        Some(format!("{} on line {line}", quoted(text)))
    }

    /// The column `place`, and those of its minutes and seconds if it holds whole degrees.
    fn parts(&self, place: usize, places: &[usize]) -> Result<Vec<usize>, String> {
        // The words of a heading other than its unit. `lon`, `lng` and `longitude` are one word.
        let stem = |column, unit| {
            let words = names::stem(&self.heading(column)).into_iter();
            let usual = |w: String| (0..2).find(|&axis| names::mentions_axis(&w, axis)).ok_or(w);
            Vec::from_iter(words.filter(|word| !names::lists(unit, word)).map(usual))
        };
        let says = |c, list| names::mentions(&self.heading(c), list);
        let is_part =
            |c, unit, of: &[_]| says(c, unit) && !places.contains(&c) && stem(c, unit) == of;
        let has_numbers = |c| self.values(c).next().is_some();
        let is_sixtieths = |c| has_numbers(c) && self.values(c).all(|x| (0.0..60.0).contains(&x));
        let own = stem(place, "d h hr hour hours");
        // Beside `lat_max`, `lat_min` is a minimum.
        let is_range = self.columns().any(|c| is_part(c, "max", &own));
        let mut parts = vec![place];
        for (step, unit) in [(1, MINUTES), (2, SECONDS)] {
            if is_range || parts.len() < step || !self.is_whole(parts[step - 1]) {
                break;
            }
            let is_akin = |&c: &usize| {
                (is_part(c, unit, &own)
                    && self.cells(c).any(|cell| cell.contains(char::is_numeric)))
                    || (step == 2 && c == parts[1] + 1 && self.is(c, "lats lons longs"))
            };
            // Whatever their names, sixtieths after whole degrees of both coordinates look like minutes.
            let is_interleaved = matches!(*places, [a, b] if a.abs_diff(b) > step)
                && (places.iter()).all(|&c| self.is_whole(c) && is_sixtieths(c + step));
            // So do sixtieths under a longer name: `lat_dec_min` beside `lat_deg`.
            let known = [DERIVED, names::HEMISPHERE, names::INDEX, RADIANS, DEGREES];
            let is_longer = |&c: &usize| {
                (step == 1 && says(place, DEGREES) && !own.is_empty() && is_sixtieths(c))
                    && (stem(c, "").strip_prefix(&own[..])).is_some_and(|rest| !rest.is_empty())
                    && !known.iter().any(|list| says(c, list))
            };
            // A heading that was merged over two cells leaves the second empty.
            let (next, name) = (place + step, self.name(place + step));
            let is_nameless = self.header.is_some() && next < self.most_cells && name.is_empty();
            let is_merged = is_nameless && has_numbers(next);
            let is_next =
                is_interleaved || is_merged || (is_part(next, unit, &[]) && name.len() > 1);
            // `min` after one of them could be the time of day, but not after both.
            let are_bare = places.len() == 2 && places.iter().all(|c| is_part(c + step, unit, &[]));
            if let [column] = Vec::from_iter(self.columns().filter(is_akin))[..] {
                parts.push(column);
            } else if are_bare {
                parts.push(next);
            } else if let Some(next) = is_next.then_some(next).or(self.columns().find(is_longer)) {
                let (label, next) = (self.label(place), self.label(next));
                return Err(format!(
                    "column {next} may be a part of column {label}; if so, name them as in \
                     lat_deg, lat_min, lat_sec, and if not, rename or delete it"
                ));
            }
        }
        Ok(parts)
    }

    /// Reads an angle's heading: its unit, and whether it is a colatitude or in hours. Fails at any
    /// word that says it is no plain angle.
    fn read_units(&self, angle: &mut Angle, asked: Option<AngleUnit>) -> Result<(), String> {
        let place = angle.parts[0];
        let (heading, label) = (self.heading(place), self.label(place));
        let words = names::words(&heading);
        // The minutes of `2 min mean` are no unit.
        let is_free = |index: usize| index == 0 || words[index - 1].parse::<f64>().is_err();
        let find = |list| (0..words.len()).find(|&i| names::lists(list, &words[i]) && is_free(i));
        let says = |list| find(list).is_some();
        let is_ascension = angle.axis == Some(1) && says(names::ASCENSION);
        let is_decimal = self.cells(place).any(|c| numbers::decimal(c).is_some());
        angle.is_colatitude = angle.axis == Some(0)
            && find("co").is_some_and(|i| find(names::LATITUDE) == Some(i + 1));
        angle.hours = match is_ascension {
            true if says(HOURS) => &[Notation::Decimal, Notation::Sexagesimal],
            true if !says(DEGREES) && !says("d dd dms") => &[Notation::Sexagesimal],
            _ => &[],
        };

        let is_degrees = says(DEGREES) || says("dd dms") || says(HOURS) || angle.parts.len() > 1;
        angle.unit = match says(RADIANS) {
            true => Some(AngleUnit::Radians),
            // Darwin Core's `decimalLatitude` is in degrees by definition.
            false => (is_degrees || says("decimal")).then_some(AngleUnit::Degrees),
        };

        let is_latitude = angle.axis == Some(0) && !angle.is_colatitude;
        // The words that rule out a plain angle, each list with when it does.
        let foreign = [
            (names::OTHER_UNITS, true),
            (DERIVED, true),
            (HOURS, !is_ascension),
            // A German Grad is a degree, and an English grad a gon.
            ("grad", says(names::DIRECTION)),
            ("polar pole zenith", is_latitude),
            (MINUTES, is_decimal),
            ("sec secs seconds arcsec", is_decimal),
            (SEXAGESIMAL, is_decimal),
            // `rad/s` is a rate.
            (RADIANS, is_degrees || says(SECONDS)),
        ];
        let applied = foreign.iter().filter(|(_, applies)| *applies);
        let foreign = applied.filter_map(|(list, _)| find(list)).next();
        let understood = format!(
            "d t true {DEGREES} {RADIANS} {HOURS} {MINUTES} {SECONDS} {SEXAGESIMAL} {USUAL} {REVERSED}"
        );
        let mut units = names::words(self.name(place)).len()..words.len();
        let word = foreign.or(units.find(|&i| !names::lists(&understood, &words[i])));
        if let Some(word) = word.map(|i| &*words[i]).or(names::scale_factor(&heading)) {
            return Err(format!(
                "{} says that column {label} is not a plain angle in degrees or radians; convert and \
                 rename it, or pick another with --columns",
                quoted(word)
            ));
        }
        // Under a name that is not known, or none, `05:14:32` may well be a right ascension.
        let is_clock = |n: Number| n.notation == Notation::Sexagesimal && n.hemisphere.is_none();
        let is_nameless_clock = angle.axis == Some(1)
            && !names::mentions_axis(&heading, 1)
            && !says(DEGREES)
            && self.cells(place).filter_map(numbers::parse).any(is_clock);
        let is_unstated = angle.hours.len() == 1 && is_decimal && asked.is_none() && !says(RADIANS);
        if (is_unstated || is_nameless_clock)
            && self.values(place).all(|x| (0.0..=24.0).contains(&x))
        {
            let other = if is_nameless_clock { "lon" } else { "ra_rad" };
            return Err(format!(
                "column {label} never exceeds 24, so it may be in hours or degrees; name it ra_hours, ra_deg or {other}"
            ));
        }
        Ok(())
    }
}
