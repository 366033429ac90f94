//! The text of a .prj file: well-known text (WKT), or ArcInfo's older keywords.

use super::units::{Ground, US_SURVEY_FOOT, length_named};

const HORIZONTAL_KEYWORDS: [&str; 5] = ["PROJCS[", "PROJCRS[", "GEOGCS[", "GEOGCRS[", "GEODCRS["];
const VERTICAL_KEYWORDS: [&str; 3] = ["VERTCS[", "VERT_CS[", "VERTCRS["];

/// What a coordinate system says about a map's samples.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Vertical {
    /// Metres in one unit of height.
    pub metres: Option<f64>,
    /// Whether the samples count downwards.
    pub is_depth: bool,
}

impl Vertical {
    pub fn of_prj(text: &str) -> Self {
        let text = &text.to_uppercase();
        if !is_wkt(text) {
            return Self { metres: arcinfo_value(text, "ZUNITS").and_then(length_named), is_depth: false };
        }
        let system = element(text, &VERTICAL_KEYWORDS).unwrap_or_default().replace(char::is_whitespace, "");
        // The first is how an AXIS ends, and the second is Esri's.
        let is_depth = [",DOWN", "\"DIRECTION\",-1"].iter().any(|mark| system.contains(mark));
        Self { metres: units(&system).last(), is_depth }
    }
}

/// What the coordinates measure.
pub(super) fn prj_ground(text: &str) -> Option<Ground> {
    let text = &text.to_uppercase();
    if !is_wkt(text) {
        return arcinfo_ground(text);
    }
    let system = horizontal(text);
    if system.starts_with("GEO") {
        // A system with heights has a unit of length too.
        let degrees = units(system).filter(|&radians| radians < 0.02).last().map_or(1.0, f64::to_degrees);
        let usual = [1.0, 0.9, 1.0 / 60.0, 1.0 / 3600.0]
            .into_iter()
            .find(|usual| (degrees / usual - 1.0).abs() < 1e-3);
        usual.map(Ground::Angle)
    } else if system.starts_with("PROJ") || ["LOCAL_CS[", "ENGCRS["].iter().any(|name| system.contains(name))
    {
        // A system's own unit comes after those of its parts.
        units(system).last().map(Ground::Length)
    } else {
        None
    }
}

pub(crate) fn is_wkt(text: &str) -> bool {
    text.contains('[')
}

/// The text of a system, without any vertical one that it is compounded with.
pub(super) fn horizontal(wkt: &str) -> &str {
    element(wkt, &HORIZONTAL_KEYWORDS).or(element(wkt, &["LOCAL_CS[", "ENGCRS["])).unwrap_or(wkt)
}

pub(super) fn has_vertical(wkt: &str) -> bool {
    element(wkt, &VERTICAL_KEYWORDS).is_some()
}

/// Whether a text starts as that of a system does. GDAL would take any other for the name of a file.
pub(super) fn starts_as_wkt(text: &str) -> bool {
    let wrappers = ["COMPD_CS[", "COMPOUNDCRS[", "BOUNDCRS["];
    HORIZONTAL_KEYWORDS.iter().chain(&wrappers).any(|keyword| text.starts_with(keyword))
}

pub(super) fn datum_name(wkt: &str) -> Option<&str> {
    element(wkt, &["DATUM[", "ENSEMBLE["])?.split('"').nth(1)
}

/// The text from the first of these keywords that it has, to its closing bracket.
fn element<'a>(wkt: &'a str, keywords: &[&str]) -> Option<&'a str> {
    let rest = &wkt[keywords.iter().find_map(|keyword| wkt.find(keyword))?..];
    let mut depth = 0;
    let end = rest.find(|letter| {
        depth += i32::from(letter == '[') - i32::from(letter == ']');
        letter == ']' && depth == 0
    });
    Some(end.map_or(rest, |end| &rest[..=end]))
}

/// The size of each unit, in metres or radians.
fn units(wkt: &str) -> impl Iterator<Item = f64> {
    wkt.split("UNIT[").skip(1).filter_map(|unit| unit.split([',', ']']).nth(1)?.trim().parse().ok())
}

/// The code of a projected or geographic system, which is the last thing inside its own brackets.
pub(crate) fn epsg_code(wkt: &str) -> Option<u16> {
    let plain = wkt.to_uppercase().replace(|letter: char| letter.is_whitespace() || letter == '"', "");
    if !plain.starts_with("PROJ") && !plain.starts_with("GEOG") {
        return None;
    }
    plain.rsplit_once("[EPSG,")?.1.strip_suffix("]]")?.parse().ok()
}

pub(crate) fn arcinfo_value<'a>(text: &'a str, keyword: &str) -> Option<&'a str> {
    text.split(['\n', '\r']).find_map(|line| line.trim().strip_prefix(keyword)).map(str::trim)
}

fn arcinfo_ground(text: &str) -> Option<Ground> {
    match arcinfo_value(text, "UNITS") {
        Some("DD") => Some(Ground::DEGREES),
        Some("DS") => Some(Ground::Angle(1.0 / 3600.0)),
        Some("FEET") => Some(Ground::Length(US_SURVEY_FOOT)),
        unit => unit.and_then(length_named).map(Ground::Length),
    }
}
