//! What the name of a column says about it.

/// Words that only give the usual unit or sign: `Latitude (degrees north)` is a latitude.
const UNIT_WORDS: [&str; 12] = [
    "deg", "degs", "degree", "degrees", "decimal", "dd", "in", "n", "north", "e", "east", "wgs84",
];

pub(super) const LATITUDE: &[&str] = &["lat", "lats", "latitude", "latitudes"];
pub(super) const LONGITUDE: &[&str] = &["lon", "lons", "long", "lng", "longitude", "longitudes"];
pub(super) const ANGLE: &[&str] = &["angle", "angles"];

/// The words of a name, in lower case: `decimalLatitude` and `decimal_latitude` have the same two.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lowercase = false;
    for c in name.chars() {
        if c.is_uppercase() && after_lowercase {
            spaced.push(' ');
        }
        after_lowercase = c.is_lowercase();
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// Whether a name is one of `spellings`, give or take its unit.
pub(super) fn is(name: &str, spellings: &[&str]) -> bool {
    let mut words = words(name);
    words.retain(|word| !UNIT_WORDS.contains(&word.as_str()));
    let plain = name.to_lowercase();
    spellings.contains(&plain.as_str())
        || matches!(&words[..], [word] if spellings.contains(&word.as_str()))
}

/// Whether one of `spellings` is a word of the name, as `lat` is of `start_lat`.
pub(super) fn mentions(name: &str, spellings: &[&str]) -> bool {
    is(name, spellings) || words(name).iter().any(|w| spellings.contains(&w.as_str()))
}

/// Whether a column could hold an angle, once the user has said that the points are angles.
pub(super) fn is_direction(name: &str) -> bool {
    let others = ["direction", "dir", "bearing", "heading", "azimuth", "theta"];
    mentions(name, ANGLE) || mentions(name, &others)
}

/// The k of `xk` or `x_k`.
pub(super) fn axis_number(name: &str) -> Option<usize> {
    let digits = name
        .strip_prefix(['x', 'X'])?
        .trim_start_matches(['_', ' ']);
    digits.parse().ok()
}

/// Whether a name alone marks its row as the header.
pub(super) fn is_coordinate(name: &str) -> bool {
    let kinds = [LATITUDE, LONGITUDE, ANGLE, &["x", "y", "z"]];
    kinds.iter().any(|kind| is(name, kind)) || axis_number(name).is_some()
}

/// Whether a cell says "degrees" and no more, as in a row of units.
pub(super) fn is_degrees(cell: &str) -> bool {
    let plain = words(cell).iter().all(|w| UNIT_WORDS.contains(&w.as_str()));
    plain && (cell.contains('°') || cell.to_lowercase().contains("deg"))
}

pub(super) fn says_radians(name: &str) -> bool {
    mentions(name, &["rad", "rads", "radian", "radians"])
}

/// Whether a latitude or longitude is counted the other way round, as in `Longitude (°W)`.
pub(super) fn says_reversed(name: &str) -> bool {
    mentions(name, &["s", "south", "w", "west"])
}
