//! The .prj file beside a grid: well-known text (WKT), or ArcInfo's older keywords.

use std::io::Write;
use std::path::Path;

use glam::DAffine2;

use super::Output;
use super::header::Header;
use super::heightmap::HeightUnit;
use super::input::Input;
use super::place::{Ground, Place, US_SURVEY_FOOT, length_named, names_web_mercator};
use super::tiff::GeoKeys;

/// Places a grid by its .prj file, or failing that by its coordinates.
pub(super) fn place(input: &Input, transform: DAffine2, header: &mut Header) {
    let height_unit = input.projection().and_then(|text| units(&text).1);
    header.place =
        Some(named(input, transform).unwrap_or_else(|| Place::unprojected(transform, header.size)));
    header.unit = height_unit.map_or(HeightUnit::Unnamed, HeightUnit::Metres).over(header.place.as_ref());
}

/// The place of a grid that has a .prj file which says what its coordinates measure.
pub(super) fn named(input: &Input, transform: DAffine2) -> Option<Place> {
    let text = input.projection()?;
    let (text, ground) = (text.trim_start_matches('\u{feff}').trim(), units(&text).0?);
    let keys = if is_wkt(text) {
        GeoKeys::of_wkt(text, ground, epsg_code(text))
    } else {
        arcinfo_keys(text, ground)
    };
    Some(Place { keys: Some(keys), ..Place::new(transform, ground) })
}

/// Writes a .prj file beside a grid that has none. True if the grid then has one with this text.
pub(super) fn write_beside(grid: &Path, wkt: &str) -> bool {
    match found_beside(grid) {
        Some(found) => GeoKeys::citable(&found) == wkt,
        None => {
            let output = Output { path: &grid.with_extension("prj"), replace: false };
            output.write(|file| file.write_all(wkt.as_bytes())).is_ok()
        }
    }
}

pub(super) fn found_beside(grid: &Path) -> Option<String> {
    Input::open(grid).ok()?.projection()
}

/// What the coordinates measure, and the metres in a unit of height.
pub(super) fn units(text: &str) -> (Option<Ground>, Option<f64>) {
    let text = &text.to_uppercase();
    if !is_wkt(text) {
        return arcinfo_units(text);
    }
    let vertical_start = ["VERTCS[", "VERT_CS[", "VERTCRS["].iter().find_map(|name| text.find(name));
    let (horizontal, vertical) = text.split_at(vertical_start.unwrap_or(text.len()));
    let has = |names: &[&str]| names.iter().any(|name| horizontal.contains(name));
    let ground = if names_web_mercator(horizontal) {
        Some(Ground::Mercator)
    } else if has(&["PROJCS[", "PROJCRS[", "LOCAL_CS[", "ENGCRS["]) {
        last_unit(horizontal).map(Ground::Length)
    } else if has(&["GEOGCS[", "GEOGCRS[", "GEODCRS["]) {
        Some(Ground::DEGREES)
    } else {
        None
    };
    (ground, last_unit(vertical))
}

fn is_wkt(text: &str) -> bool {
    text.contains('[')
}

/// A system's own unit comes after those of its parts.
fn last_unit(text: &str) -> Option<f64> {
    text.rsplit_once("UNIT[")?.1.split([',', ']']).nth(1)?.trim().parse().ok()
}

/// The code of a projected or geographic system, which is the last thing inside its own brackets.
fn epsg_code(wkt: &str) -> Option<u16> {
    let plain = wkt.to_uppercase().replace(|letter: char| letter.is_whitespace() || letter == '"', "");
    let code = plain.rsplit_once("[EPSG,")?.1.strip_suffix("]]")?.parse().ok();
    code.filter(|_| plain.starts_with("PROJ") || plain.starts_with("GEOG"))
}

fn arcinfo_value<'a>(text: &'a str, keyword: &str) -> Option<&'a str> {
    text.split(['\n', '\r']).find_map(|line| line.trim().strip_prefix(keyword)).map(str::trim)
}

fn arcinfo_units(text: &str) -> (Option<Ground>, Option<f64>) {
    let ground = match arcinfo_value(text, "UNITS") {
        Some("DD") => Some(Ground::DEGREES),
        Some("DS") => Some(Ground::Angle(1.0 / 3600.0)),
        Some("FEET") => Some(Ground::Length(US_SURVEY_FOOT)),
        unit => unit.and_then(length_named).map(Ground::Length),
    };
    (ground, arcinfo_value(text, "ZUNITS").and_then(length_named))
}

/// Degrees and UTM on the usual datums have codes. Any other system is kept as its text.
fn arcinfo_keys(text: &str, ground: Ground) -> GeoKeys {
    let upper = text.to_uppercase();
    let value = |keyword| arcinfo_value(&upper, keyword);
    let geographic = match value("DATUM") {
        Some("WGS84") => Some(4326),
        Some("WGS72") => Some(4322),
        Some("NAD83") => Some(4269),
        Some("NAD27") => Some(4267),
        _ => None,
    };
    let is_shifted = ["XSHIFT", "YSHIFT"].into_iter().filter_map(value).any(|shift| shift.parse() != Ok(0.0));
    let coded = geographic.filter(|_| !is_shifted).and_then(|geographic| match value("PROJECTION")? {
        "GEOGRAPHIC" => GeoKeys::geographic(geographic, ground),
        "UTM" => GeoKeys::utm(geographic, value("ZONE")?.parse().ok()?, ground),
        _ => None,
    });
    coded.unwrap_or_else(|| GeoKeys::citing(text, ground))
}
