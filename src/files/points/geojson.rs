//! The points of a GeoJSON object (RFC 7946), or of several in a row (RFC 8142).

use serde_json::Value;

use super::coordinates::{AngleUnit, Coordinates};
use super::options::PointOptions;
use super::rows::quoted;
use super::values::Values;
use super::{formats, names};

/// How the name of a system ends if it has degrees on WGS 84, or on a datum within metres of that.
const GEOGRAPHIC: &str =
    "crs84 crs84h 84 4326 4979 4269 4258 4283 7844 4167 4171 4490 4612 4617 4674 6668";

pub(super) fn read(text: &str, options: &PointOptions) -> Result<Values, String> {
    let mut values = Values {
        coordinates: Coordinates::LatLon,
        columns: vec!["latitude".into(), "longitude".into()],
        unit: Some((AngleUnit::Degrees, "GeoJSON".into())),
        place: "feature",
        ..Values::default()
    };
    let (text, mut features) = (text.replace('\u{1e}', "\n"), 0);
    for object in serde_json::Deserializer::from_str(&text).into_iter::<Value>() {
        let object = object.map_err(|error| format!("it is not valid JSON: {error}"))?;
        if !object["type"].is_string() {
            return Err(formats::unread("JSON other than GeoJSON (is it a model?)"));
        }
        check_system(&object)?;
        let all = object["features"].as_array();
        for feature in all.map_or(std::slice::from_ref(&object), Vec::as_slice) {
            features += 1;
            add_points(feature, &mut values.numbers)
                .map_err(|problem| format!("feature {features}: {problem}"))?;
            values.places.resize(values.numbers.len() / 2, features);
        }
    }
    let is_other = options.coordinates.unwrap_or(Coordinates::LatLon) != Coordinates::LatLon;
    if is_other || options.picks().next().is_some() || !options.keep.is_empty() {
        let flags = "--coordinates, --columns, --counts and --keep";
        return Err(format!(
            "GeoJSON holds places, and no columns; leave out {flags}"
        ));
    }
    Ok(values)
}

/// Before RFC 7946, any object could have a projection, a unit or a prime meridian of its own.
fn check_system(object: &Value) -> Result<(), String> {
    let crs = &object["crs"];
    let code = crs["properties"]["code"].to_string();
    let name = crs["properties"]["name"].as_str().unwrap_or(&code);
    let end = name.rsplit([':', '/', '#']).next().unwrap_or_default();
    if crs.is_null() || names::lists(GEOGRAPHIC, &end.to_lowercase()) {
        return Ok(());
    }
    let name = if name == "null" { "unnamed" } else { name };
    let remedy = "reproject it to WGS 84 (EPSG:4326)";
    Err(format!("its `crs` is {}; {remedy}", quoted(name)))
}

fn add_points(object: &Value, numbers: &mut Vec<f64>) -> Result<(), String> {
    check_system(object)?;
    let mut add = |position: &Value| {
        let text = || quoted(&position.to_string());
        let pair = position[1].as_f64().zip(position[0].as_f64());
        let pair = pair.ok_or_else(|| text() + " is not [longitude, latitude]; correct it");
        pair.map(|(latitude, longitude)| numbers.extend([latitude, longitude]))
    };
    let list = |key| object[key].as_array().filter(|list| !list.is_empty());
    match object["type"].as_str() {
        Some("Feature") => add_points(&object["geometry"], numbers),
        Some("Point") => add(&object["coordinates"]),
        Some("MultiPoint") if let Some(all) = list("coordinates") => all.iter().try_for_each(add),
        Some("GeometryCollection") if let Some(parts) = list("geometries") => {
            parts.iter().try_for_each(|part| add_points(part, numbers))
        }
        Some("MultiPoint" | "GeometryCollection") | None => {
            Err("it has no geometry; delete it".into())
        }
        Some(other) => Err(format!(
            "it is a {}, and only points are read; delete it, or take its centroid",
            quoted(other)
        )),
    }
}
