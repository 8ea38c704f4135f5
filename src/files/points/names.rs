//! What the name of a column says about it. Each list of words is a string, with spaces between them.

pub(super) const LATITUDE: &str = "lat lats latitude latitudes";
pub(super) const LONGITUDE: &str = "lon lons long lng longitude longitudes";
pub(super) const DECLINATION: &str = "dec decl declination de";
pub(super) const ASCENSION: &str = "ra ascension";
/// What a latitude and its longitude are called, in order of preference.
pub(super) const PAIRS: [[&str; 2]; 4] = [
    [LATITUDE, LONGITUDE],
    [DECLINATION, ASCENSION],
    ["glat", "glon"],
    [
        "latitud latitudine breite breitengrad",
        "longitud longitudine länge laenge längengrad",
    ],
];
pub(super) const ANGLE: &str = "angle angles";
/// What could hold an angle, once the user has said that the points are angles.
pub(super) const DIRECTION: &str =
    "angle angles direction dir bearing heading azimuth theta wdir wd drct orientation";

pub(super) const DEGREES: &str = "deg degs degree degrees degt degn dege °";
/// Words that only confirm the usual unit, sign or frame: `Latitude (decimal, north)` is a latitude.
pub(super) const USUAL: &str = "decimal dd in n north e east wgs84 j2000 icrs";
pub(super) const HOURS: &str = "h hr hrs hour hours hms";
pub(super) const MINUTES: &str = "m mn min mins minute minutes arcmin";
pub(super) const SECONDS: &str = "s sec secs second seconds arcsec";
/// Units that only a cell with several parts can have: `12.30` under `dd.mm` is not 12.3°.
pub(super) const SEXAGESIMAL: &str = "dms dm ddm hms mm ss ddmm mmss ddmmss dddmm hhmmss";
pub(super) const RADIANS: &str = "rad rads radian radians";
pub(super) const OTHER_UNITS: &str = "mrad milli micro gon gons grads gradians mil mils turns semicircles tens \
    tenths hundredths 10s 10ths 100ths e5 e6 e7 1e5 1e6 1e7 x10 x100 decadegrees decidegrees \
    centidegrees millidegrees microdegrees cdeg mdeg pi π revolutions mas km metres meters feet";
pub(super) const REVERSED: &str = "s south southern southward sud sul sur süd südlich südliche zuid \
    w west western westward degw oeste ouest ovest westlich westliche";
/// What is computed from a coordinate, and is not one.
pub(super) const DERIVED: &str = "err error sd std stdev sigma uncertainty accuracy delta diff offset rate pm sin cos name count flag qc code";
pub(super) const HEMISPHERE: &str = "hem hemi hemisphere quadrant sign sgn ns ew";
pub(super) const COUNTS: &str =
    "count counts cnt nobs freq frequency frequencies tally occurrences observations";
pub(super) const INDEX: &str = "index idx id row no nr unnamed level";

pub(super) fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// The words of a name, in lower case: `decimalLatitude` and `decimal_latitude` have the same two.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.replace("'s ", " ").replace("R.A.", "RA ").chars() {
        // Catalogues of stars write `RAh`, `DEdeg` and `RAJ2000`.
        let last = spaced.rsplit(' ').next().unwrap_or_default();
        let ends_sky = matches!(last, "RA" | "DE" | "DEC") && (c.is_lowercase() || c == 'J');
        if ends_sky || (c.is_uppercase() && spaced.ends_with(char::is_lowercase)) {
            spaced.push(' ');
        }
        match c {
            '°' | 'º' => spaced.push_str(" ° "),
            '\'' | '′' if spaced.ends_with(' ') => spaced.push_str("min "),
            _ => spaced.push(if c.is_alphanumeric() { c } else { ' ' }),
        }
    }
    // `colat` and `latmin` are two words each.
    let parted = |word: &str| {
        let is_joined = |at: &usize| {
            let (head, tail) = word.split_at(*at);
            (lists("co lat lon long ra dec", head) && lists("lat latitude deg min sec rad", tail))
                || (lists("lat lon long", head) && lists("d m w", tail))
                || (lists("ra de dec", head) && lists("2000 j2000 1950 b1950", tail))
                || (head == "gps" && lists("lat lon long lng", tail))
                || (!head.is_empty() && lists("latitude longitude", tail))
        };
        match word.char_indices().map(|(at, _)| at).find(is_joined) {
            Some(at) => vec![word[..at].to_owned(), word[at..].to_owned()],
            None => vec![word.to_owned()],
        }
    };
    let spaced = spaced.to_lowercase();
    spaced.split_whitespace().flat_map(parted).collect()
}

/// The words of a name that say more than "in ordinary degrees".
pub(super) fn stem(name: &str) -> Vec<String> {
    let mut words = words(name);
    words.retain(|word| !lists(USUAL, word) && !lists(DEGREES, word));
    words
}

/// Whether a name is one of `list`, give or take its usual unit.
pub(super) fn is(name: &str, list: &str) -> bool {
    lists(list, &name.to_lowercase()) || matches!(&stem(name)[..], [word] if lists(list, word))
}

/// Whether a word of the name is in `list`, as `lat` of `start_lat` is.
pub(super) fn mentions(name: &str, list: &str) -> bool {
    is(name, list) || words(name).iter().any(|word| lists(list, word))
}

/// Whether the name is that of a latitude (axis 0) or a longitude (axis 1) of any kind.
pub(super) fn mentions_axis(name: &str, axis: usize) -> bool {
    PAIRS.iter().any(|pair| mentions(name, pair[axis]))
}

/// The part of a name that counts degrees by a power of ten: `(0.1 deg)`, `(10's deg)`, `lat*100`.
pub(super) fn scale_factor(name: &str) -> Option<&str> {
    let is_scale = |part: &&str| {
        let mut words = stem(part);
        words.retain(|word| !lists("x of", word));
        let (digits, tens) = (words.concat(), ["10", "110", "01", "001"]);
        (mentions(part, DEGREES) || part.contains(['*', '×']))
            && digits.bytes().all(|byte| byte.is_ascii_digit())
            && (tens.iter().any(|ten| digits.starts_with(ten)) && !digits.ends_with("180"))
    };
    let bracketed = name.split(['(', '[']).skip(1);
    let bracketed = bracketed.filter_map(|part| part.split([')', ']']).next());
    let product = name.find(['*', '×']).map(|at| &name[at..]);
    bracketed.chain(product).find(is_scale)
}

/// The k of `xk` or `x_k`.
pub(super) fn axis_number(name: &str) -> Option<usize> {
    let digits = name.strip_prefix(['x', 'X'])?;
    digits.trim_start_matches(['_', ' ']).parse().ok()
}

/// Whether a name marks its row as a header, even if it does not say how to read the column.
pub(super) fn is_coordinate(name: &str) -> bool {
    let is_angular = mentions_axis(name, 0) != mentions_axis(name, 1) || mentions(name, DIRECTION);
    let others = "x y z phi lambda az el alt elevation zenith east north easting northing";
    (is_angular && stem(name).len() <= 3) || is(name, others) || axis_number(name).is_some()
}

/// Whether a cell labels a spreadsheet's row of totals or means.
pub(super) fn is_summary(cell: &str) -> bool {
    let words = ["total", "totals", "grand total", "sum", "mean", "average"];
    let cell = cell.trim_end_matches(':');
    words.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// Whether a cell names a unit of angle, as one in a row of units does.
pub(super) fn is_unit(cell: &str) -> bool {
    let others = "mrad degw hours hms dms gon arcmin arcsec";
    mentions(cell, DEGREES) || mentions(cell, RADIANS) || mentions(cell, others)
}
