//! GeoJSON (RFC 7946), and the `crs` member of its first edition. A polygon is read as its outline.

use std::collections::BTreeMap;

use glam::{DAffine2, DVec2, UVec2};
use serde_json::Value;
use serde_json::value::RawValue;

use super::survey::{Survey, lat_lon};
use crate::formats::map::{ReadError, Result};
use crate::geo::{GeoKeys, Georeference, LatLon, Locator};
use crate::tracks::can_letter;

/// A GeoJSON text sequence has this before each feature.
pub(super) const RECORD_SEPARATOR: char = '\x1e';
/// The properties that may hold a name, in any case, the likeliest first.
const NAMES: [&str; 7] = ["name", "title", "label", "name:en", "name_en", "int_name", "name:latin"];

struct Reader {
    survey: Survey,
    /// The system that `crs` names, unless that is degrees on WGS 84.
    system: Option<Georeference>,
    /// The first position in it, and a locator whose world starts there.
    origin: Option<(DVec2, Locator)>,
}

/// A `FeatureCollection` whose members are still text.
struct Collection<'a> {
    crs: Option<&'a RawValue>,
    features: Vec<&'a RawValue>,
}

impl<'a> Collection<'a> {
    /// `None` for any other JSON.
    fn of(object: &'a RawValue) -> Option<Self> {
        let members: BTreeMap<String, &RawValue> = serde_json::from_str(object.get()).ok()?;
        if parsed(members.get("type")?).ok()? != "FeatureCollection" {
            return None;
        }
        let features = serde_json::from_str(members.get("features")?.get()).ok()?;
        Some(Self { crs: members.get("crs").copied(), features })
    }
}

fn parsed(text: &RawValue) -> Result<Value> {
    serde_json::from_str(text.get()).map_err(ReadError::damaged)
}

pub(super) fn read(text: &str) -> Result<Survey> {
    let mut reader = Reader { survey: Survey::default(), system: None, origin: None };
    // Some programs write a feature on each line.
    for record in text.split(RECORD_SEPARATOR) {
        for object in serde_json::Deserializer::from_str(record).into_iter() {
            reader.add_text(object.map_err(ReadError::damaged)?)?;
        }
    }
    Ok(reader.survey)
}

impl Reader {
    /// Parses a collection one feature at a time. As one tree of values, it would take ten times the file's size.
    fn add_text(&mut self, object: &RawValue) -> Result<()> {
        let Some(collection) = Collection::of(object) else { return self.add(&parsed(object)?, "") };
        if let Some(crs) = collection.crs {
            self.use_system(&parsed(crs)?)?;
        }
        collection.features.into_iter().try_for_each(|feature| self.add(&parsed(feature)?, ""))
    }

    /// Takes the positions that follow to be in the system of a `crs` member, if there is one.
    fn use_system(&mut self, crs: &Value) -> Result<()> {
        if crs.is_object() {
            self.system = system_of(crs)?;
            self.origin = None;
        }
        Ok(())
    }

    fn add(&mut self, object: &Value, name: &str) -> Result<()> {
        self.use_system(&object["crs"])?;
        let places = &object["coordinates"];
        match object["type"].as_str().unwrap_or_default() {
            "FeatureCollection" => {
                list(&object["features"])?.iter().try_for_each(|feature| self.add(feature, ""))?
            }
            "GeometryCollection" => {
                list(&object["geometries"])?.iter().try_for_each(|part| self.add(part, name))?
            }
            "Feature" if object["geometry"].is_null() => {}
            "Feature" => self.add(&object["geometry"], &name_in(&object["properties"]))?,
            _ if places.as_array().is_some_and(Vec::is_empty) => {}
            "Point" => self.add_point(places, name)?,
            "MultiPoint" => list(places)?.iter().try_for_each(|position| self.add_point(position, name))?,
            "LineString" => self.add_lines(std::slice::from_ref(places))?,
            "MultiLineString" | "Polygon" => self.add_lines(list(places)?)?,
            "MultiPolygon" => list(places)?.iter().try_for_each(|rings| self.add_lines(list(rings)?))?,
            _ => {
                return Err(ReadError::unsupported(
                    "JSON with no \"type\" that GeoJSON has",
                    "convert it with: ogr2ogr -f KML converted.kml FILE",
                ));
            }
        }
        Ok(())
    }

    fn add_point(&mut self, position: &Value, name: &str) -> Result<()> {
        let place = self.place(position)?;
        self.survey.add_point(place, name);
        Ok(())
    }

    fn add_lines(&mut self, lines: &[Value]) -> Result<()> {
        let mut pieces = Vec::new();
        for line in lines {
            pieces.push(list(line)?.iter().map(|position| self.place(position)).collect::<Result<_>>()?);
        }
        self.survey.add_drawn(pieces);
        Ok(())
    }

    fn place(&mut self, position: &Value) -> Result<LatLon> {
        let numbers = position[0].as_f64().zip(position[1].as_f64());
        let position =
            DVec2::from(numbers.ok_or_else(|| ReadError::damaged("a position is not two numbers"))?);
        let Some(system) = &self.system else {
            return lat_lon(position.y, position.x).ok_or_else(|| {
                ReadError::unclear(format!(
                    "latitude {} and longitude {} are not degrees; give their system in: \
                     ogr2ogr -s_srs EPSG:CODE -t_srs EPSG:4326 converted.geojson FILE",
                    position.y, position.x
                ))
            });
        };
        if self.origin.is_none() {
            // A map of one sample, whose centre is at the position.
            let place =
                Georeference { transform: DAffine2::from_translation(position - 0.5), ..system.clone() };
            self.origin = Some(position).zip(Locator::new(&place, UVec2::ONE, DVec2::ONE));
        }
        let place = self.origin.as_ref().and_then(|(origin, locator)| locator.lat_lon_at(position - origin));
        place.ok_or_else(|| {
            ReadError::unclear(format!("{position} is nowhere in the system that its \"crs\" names"))
        })
    }
}

/// The coordinate system with a name such as `urn:ogc:def:crs:EPSG::32633` or `EPSG:32633`.
fn system_of(crs: &Value) -> Result<Option<Georeference>> {
    let properties = &crs["properties"];
    let name =
        properties["name"].as_str().map_or_else(|| format!("EPSG:{}", properties["code"]), String::from);
    let code = name.rsplit([':', '/']).next().unwrap_or_default();
    if matches!(code, "CRS84" | "CRS84h" | "4326" | "4979" | "null") {
        return Ok(None);
    }
    let (keys, ground) = GeoKeys::of_prj(&format!("EPSG:{code}")).ok_or_else(|| {
        ReadError::unsupported(
            format_args!("the coordinate system {name:.60}"),
            "convert the file with: ogr2ogr -t_srs EPSG:4326 converted.geojson FILE",
        )
    })?;
    Ok(Some(Georeference { keys: Some(keys), ..Georeference::new(DAffine2::IDENTITY, ground) }))
}

/// The first name that the labels' font can write, or else the first of all. OpenStreetMap's are under `tags`.
fn name_in(properties: &Value) -> String {
    let mut names = Vec::new();
    for fields in [properties, &properties["tags"]].into_iter().filter_map(Value::as_object) {
        for wanted in NAMES {
            match fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(wanted)) {
                Some((_, Value::String(text))) if !text.is_empty() => names.push(text.clone()),
                Some((_, Value::Number(number))) => names.push(number.to_string()),
                _ => {}
            }
        }
    }
    names.iter().find(|name| can_letter(name)).or(names.first()).cloned().unwrap_or_default()
}

fn list(value: &Value) -> Result<&[Value]> {
    let members = value.as_array().map(Vec::as_slice);
    members.ok_or_else(|| ReadError::damaged("a list of features or of coordinates is missing"))
}
