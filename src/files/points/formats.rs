//! Point files that are not tables of text. NumPy arrays and GeoJSON are read, and others are named.

use npyz::{DType, NpyFile, Order, TypeChar};
use serde_json::Value;

use super::values::Values;
use super::{Coordinates, PointOptions};
use crate::files::rows::quoted;

/// The first bytes of formats that points are often kept in.
const UNREAD: [(&[u8], &str); 22] = [
    (
        b"PK\x03\x04",
        "a ZIP archive, such as .xlsx, .ods, .npz or .kmz",
    ),
    (b"\xd0\xcf\x11\xe0", "an Excel .xls workbook"),
    (b"\x1f\x8b", "compressed with gzip, as .gz and .rds are"),
    (b"BZh9", "compressed with bzip2"),
    (b"\xfd7zXZ", "compressed with xz"),
    (b"\x28\xb5\x2f\xfd", "compressed with Zstandard"),
    (b"\xff\xfe", "UTF-16 text"),
    (b"\xfe\xff", "UTF-16 text"),
    (b"PAR1\x15", "a Parquet file"),
    (b"ARROW1", "an Arrow or Feather file"),
    (b"\x89HDF", "an HDF5 or NetCDF file"),
    (b"CDF\x01", "a NetCDF file"),
    (b"CDF\x02", "a NetCDF file"),
    (b"SIMPLE  =", "a FITS file"),
    (b"MATLAB 5.0", "a MATLAB file"),
    (b"MATLAB 7.3", "a MATLAB file"),
    (b"SQLite format", "an SQLite database or a GeoPackage"),
    (b"\x00\x00\x27\x0a", "a shapefile"),
    (b"\x80\x04", "a Python pickle"),
    (b"\x80\x05", "a Python pickle"),
    (b"%PDF-", "a PDF document"),
    (b"\x89PNG", "a PNG picture"),
];

/// The values of a file, or none if it may be a table of text.
pub(super) fn read(bytes: &[u8], options: &PointOptions) -> Option<Result<Values, String>> {
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let top = &text[..text.len().min(4096)];
    let marks = top.iter().filter(|byte| !byte.is_ascii_whitespace());
    let marks: Vec<u8> = marks.take(9).map(u8::to_ascii_lowercase).collect();
    let opens = |starts: &[&str]| {
        starts
            .iter()
            .any(|start| marks.starts_with(start.as_bytes()))
    };
    let is_array = bytes.starts_with(b"\x93NUMPY");
    let format = match UNREAD.iter().find(|(start, _)| bytes.starts_with(start)) {
        Some((_, format)) => format,
        None if (is_array || opens(&["{\""])) && !options.keep.is_empty() => {
            return Some(Err(
                "only a table has columns to keep; leave out --keep".into()
            ));
        }
        None if is_array => return Some(array(bytes, options)),
        None if opens(&["{\""]) => return Some(geojson(text, options)),
        None if opens(&["[[", "[{"]) => "a JSON array or a printed list",
        None if opens(&["<?xml", "<kml", "<gpx", "<html", "<!doctype", "<table"]) => {
            "XML, such as KML, GPX or HTML"
        }

        None => return None,
    };
    Some(Err(unread(format)))
}

/// Why a file gave no table: its `problem`, unless it is not text at all.
pub(super) fn explain(bytes: &[u8], problem: String) -> String {
    match bytes.iter().take(4096).any(|byte| matches!(byte, 0..=8)) {
        true => unread("binary, or UTF-16 text"),
        false => problem,
    }
}

fn unread(format: &str) -> String {
    format!(
        "it is {format}, which is not read; save the points as CSV in UTF-8, as .npy or as GeoJSON"
    )
}

/// The shortest decimal that rounds to `x`. A plain cast would make 0.1 into 0.10000000149, and so
/// hide a decimal grid or a code for a missing value.
fn widen(x: f32) -> f64 {
    x.to_string().parse().unwrap_or(f64::NAN)
}

/// An array of shape (n, D), or (n,) for angles. It has no names, so position decides.
fn array(bytes: &[u8], options: &PointOptions) -> Result<Values, String> {
    fn all<T: npyz::Deserialize>(file: NpyFile<&[u8]>, widen: fn(T) -> f64) -> Option<Vec<f64>> {
        file.data()
            .ok()?
            .map(|value| value.ok().map(widen))
            .collect()
    }
    let damaged = || "the .npy array is damaged or cut short; save it again".to_owned();
    let file = NpyFile::new(bytes).map_err(|_| damaged())?;
    let (count, width) = match *file.shape() {
        [count] => (count as usize, 1),
        [count, width] => (count as usize, width as usize),
        ref shape => {
            return Err(format!(
                "the array has shape {shape:?}; reshape it to one row for each point"
            ));
        }
    };
    let (dtype, is_transposed) = (file.dtype(), file.order() == Order::Fortran);
    let kind = match &dtype {
        DType::Plain(kind) => Some((kind.type_char(), kind.size_field())),
        _ => None,
    };
    let numbers = match kind {
        Some((TypeChar::Float, 8)) => all(file, |x: f64| x),
        Some((TypeChar::Float, 4)) => all::<f32>(file, widen),
        Some((TypeChar::Int, 8)) => all(file, |x: i64| x as f64),
        Some((TypeChar::Int, 4)) => all::<i32>(file, f64::from),
        Some((TypeChar::Int, 2)) => all::<i16>(file, f64::from),
        _ => {
            let dtype = quoted(&dtype.descr());
            return Err(format!(
                "the array holds {dtype}; save it as plain numbers, with .astype(float)"
            ));
        }
    };
    let numbers = numbers.filter(|all| Some(all.len()) == count.checked_mul(width));
    let numbers = numbers.ok_or_else(damaged)?;
    if numbers.is_empty() {
        return Err("it holds no points: the array is empty".into());
    }

    let place = |want: &String| want.trim().parse().ok().filter(|c| (1..=width).contains(c));
    let columns: Option<Vec<usize>> = match &options.columns[..] {
        [] => Some((1..=width).collect()),
        wants => wants.iter().map(place).collect(),
    };
    let is_distinct = |all: &Vec<usize>| {
        options.columns.is_empty() || (1..all.len()).all(|k| !all[..k].contains(&all[k]))
    };
    let columns = columns.filter(is_distinct).ok_or(format!(
        "an array has no names; give --columns different numbers from 1 to {width}"
    ))?;
    let coordinates = options.coordinates.unwrap_or(Coordinates::Cartesian);
    let found = columns.len();
    if coordinates
        .dimension()
        .map_or(found < 2, |dimension| found + 1 != dimension)
    {
        return Err(format!(
            "the array has shape ({count}, {width}), and {found} column(s) do not make a point in \
             {coordinates} coordinates; choose with --coordinates and --columns, or transpose it"
        ));
    }
    let at = |row: usize, column: usize| match is_transposed {
        true => numbers[(column - 1) * count + row],
        false => numbers[row * width + column - 1],
    };
    let counts = |&&c: &&usize| {
        count >= 5 && found > 1 && (1..count).all(|row| at(row, c) - at(row - 1, c) == 1.0)
    };
    if let Some(column) = columns
        .iter()
        .find(counts)
        .filter(|_| options.columns.is_empty())
    {
        return Err(format!(
            "column {column} numbers the rows; pick the coordinates with --columns"
        ));
    }
    let mut values = Values::new(coordinates, "row");
    values.numbers = (0..count)
        .flat_map(|row| columns.iter().map(move |&c| at(row, c)))
        .collect();
    values.places = (1..=count).collect();
    values.columns = columns.iter().map(usize::to_string).collect();
    values.is_positional = true;
    Ok(values)
}

/// The points of a GeoJSON object (RFC 7946), or of several in a row.
fn geojson(text: &[u8], options: &PointOptions) -> Result<Values, String> {
    let mut values = Values::new(Coordinates::LatLon, "feature");
    values.columns = vec!["latitude".into(), "longitude".into()];
    let mut features = 0;
    let text = String::from_utf8_lossy(text);
    for object in serde_json::Deserializer::from_str(&text).into_iter::<Value>() {
        let object = object.map_err(|error| format!("it is not valid JSON: {error}"))?;
        if !object["type"].is_string() {
            return Err(unread("JSON other than GeoJSON (is it a model?)"));
        }
        // Before RFC 7946, a file could be in any projection, with its axes in any order.
        let (crs, geographic) = (&object["crs"], ["CRS84", ":4326", ":4269", ":4258"]);
        let name = crs["properties"]["name"].as_str().unwrap_or("unnamed");
        if !crs.is_null() && !geographic.iter().any(|code| name.ends_with(code)) {
            return Err(format!(
                "its `crs` is {}; reproject it to WGS 84 (EPSG:4326)",
                quoted(name)
            ));
        }
        let all = object["features"].as_array();
        for feature in all.map_or(std::slice::from_ref(&object), Vec::as_slice) {
            features += 1;
            add_points(feature, &mut values.numbers)
                .map_err(|problem| format!("feature {features}: {problem}"))?;
            values.places.resize(values.numbers.len() / 2, features);
        }
    }
    if !options.columns.is_empty()
        || options
            .coordinates
            .is_some_and(|kind| kind != Coordinates::LatLon)
    {
        return Err(
            "GeoJSON holds longitudes and latitudes; leave out --coordinates and --columns".into(),
        );
    }
    Ok(values)
}

fn add_points(object: &Value, numbers: &mut Vec<f64>) -> Result<(), String> {
    let mut add = |position: &Value| match (position[1].as_f64(), position[0].as_f64()) {
        (Some(latitude), Some(longitude)) => {
            numbers.extend([latitude, longitude]);
            Ok(())
        }
        _ => Err(format!(
            "{} is not [longitude, latitude]; correct it",
            quoted(&position.to_string())
        )),
    };
    let list = |key| object[key].as_array().filter(|list| !list.is_empty());
    match (
        object["type"].as_str(),
        list("coordinates"),
        list("geometries"),
    ) {
        (Some("Feature"), ..) => add_points(&object["geometry"], numbers),
        (Some("Point"), ..) => add(&object["coordinates"]),
        (Some("MultiPoint"), Some(positions), _) => positions.iter().try_for_each(add),
        (Some("GeometryCollection"), _, Some(parts)) => {
            parts.iter().try_for_each(|part| add_points(part, numbers))
        }
        (Some("MultiPoint" | "GeometryCollection") | None, ..) => {
            Err("it has no geometry; delete it".into())
        }
        (Some(other), ..) => Err(format!(
            "it is a {}, and only points are read; delete it, or take its centroid",
            quoted(other)
        )),
    }
}
