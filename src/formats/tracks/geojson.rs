//! GeoJSON (RFC 7946). A polygon is read as its outline.

use serde_json::Value;

use super::survey::{Survey, lat_lon};
use crate::formats::map::{ReadError, Result};
use crate::geo::LatLon;

/// The properties that may hold a name, in any case, the likeliest first.
const NAMES: [&str; 3] = ["name", "title", "label"];

pub(super) fn read(text: &str) -> Result<Survey> {
    let mut survey = Survey::default();
    // Some programs write a feature on each line.
    for object in serde_json::Deserializer::from_str(text).into_iter() {
        add(&object.map_err(ReadError::damaged)?, "", &mut survey)?;
    }
    Ok(survey)
}

fn add(object: &Value, name: &str, survey: &mut Survey) -> Result<()> {
    let places = &object["coordinates"];
    let line = |places| list(places, place);
    let mut add_all = |members| list(members, |member| add(member, name, survey)).map(drop);
    match object["type"].as_str().unwrap_or_default() {
        "FeatureCollection" => add_all(&object["features"])?,
        "GeometryCollection" => add_all(&object["geometries"])?,
        "Feature" if object["geometry"].is_null() => {}
        "Feature" => add(&object["geometry"], &name_in(&object["properties"]).unwrap_or_default(), survey)?,
        _ if places.as_array().is_some_and(Vec::is_empty) => {}
        "Point" => survey.points.push((place(places)?, name.into())),
        "MultiPoint" => survey.points.extend(line(places)?.into_iter().map(|place| (place, name.into()))),
        "LineString" => survey.routes.push(vec![line(places)?]),
        "MultiLineString" | "Polygon" => survey.routes.push(list(places, line)?),
        "MultiPolygon" => survey.routes.extend(list(places, |rings| list(rings, line))?),
        _ => {
            return Err(ReadError::unsupported(
                "JSON with no \"type\" that GeoJSON has",
                "export it as GPX or GeoJSON",
            ));
        }
    }
    Ok(())
}

fn name_in(properties: &Value) -> Option<String> {
    let properties = properties.as_object()?;
    NAMES.iter().find_map(|name| match properties.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?.1 {
        Value::String(text) => Some(text.clone()),
        value => value.as_number().map(ToString::to_string),
    })
}

fn list<'a, T>(value: &'a Value, read: impl FnMut(&'a Value) -> Result<T>) -> Result<Vec<T>> {
    value
        .as_array()
        .ok_or_else(|| ReadError::damaged("a list of features or of coordinates is missing"))?
        .iter()
        .map(read)
        .collect()
}

fn place(position: &Value) -> Result<LatLon> {
    let numbers = position[0].as_f64().zip(position[1].as_f64());
    let (longitude, latitude) = numbers.ok_or_else(|| ReadError::damaged("a position is not two numbers"))?;
    lat_lon(latitude, longitude)
}
