//! The points of a GeoJSON object (RFC 7946), or of several in a row (RFC 8142).

use serde_json::Value;

use super::coordinates::{AngleUnit, Coordinates::LatLon};
use super::{formats, names, options::PointOptions, values::Values};
use crate::files::text::quoted;

/// How the name of a system ends if it has degrees on WGS 84, or on a datum within metres of that.
const GEOGRAPHIC: &str =
    "crs84 crs84h 84 4326 4979 4269 4258 4283 7844 4167 4171 4490 4612 4617 4674 6668";

pub(super) fn read(text: &str, options: &PointOptions) -> Result<Values, String> {
    let mut values = Values::new(LatLon, &["latitude", "longitude"], "feature");
    values.state(AngleUnit::Degrees, || "GeoJSON".into());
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
    let is_other = options.coordinates.unwrap_or(LatLon) != LatLon;
    if is_other || options.picks().next().is_some() || !options.keep.is_empty() {
        let flags = "--coordinates, --columns, --counts and --keep";
        refuse!("GeoJSON holds places, and no columns; leave out {flags}");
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
    let name = quoted(if name == "null" { "unnamed" } else { name });
    refuse!("its `crs` is {name}; reproject it to WGS 84 (EPSG:4326)")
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
            refuse!("it has no geometry; delete it")
        }
        Some(other) => {
            let other = quoted(other);
            refuse!("it is a {other}, and only points are read; delete it, or take its centroid")
        }
    }
}
