//! The .prj file beside a grid, read only for its units: well-known text, or ArcInfo's older keywords.

use glam::DAffine2;

use super::header::Header;
use super::heightmap::HeightUnit;
use super::input::Input;
use super::place::{Ground, Place, US_SURVEY_FOOT, length_named, names_web_mercator};

/// Places a grid by its .prj file, or failing that by its coordinates.
pub(super) fn place(input: &Input, transform: DAffine2, header: &mut Header) {
    let (ground, height_unit) = input.projection().map_or((None, None), |text| units(&text.to_uppercase()));
    header.unit = height_unit.map_or(HeightUnit::Unnamed, HeightUnit::Metres);
    header.place = Some(match ground {
        Some(ground) => Place::new(transform, ground),
        None => Place::unprojected(transform, header.size),
    });
}

/// What the coordinates measure, if there is a .prj file that says.
pub(super) fn ground(input: &Input) -> Option<Ground> {
    units(&input.projection()?.to_uppercase()).0
}

/// What the coordinates measure, and the metres in a unit of height.
fn units(text: &str) -> (Option<Ground>, Option<f64>) {
    if !text.contains('[') {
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

/// A system's own unit comes after those of its parts.
fn last_unit(text: &str) -> Option<f64> {
    text.rsplit_once("UNIT[")?.1.split([',', ']']).nth(1)?.trim().parse().ok()
}

fn arcinfo_units(text: &str) -> (Option<Ground>, Option<f64>) {
    let value =
        |keyword: &str| text.lines().find_map(|line| line.trim().strip_prefix(keyword)).map(str::trim);
    let ground = match value("UNITS") {
        Some("DD") => Some(Ground::DEGREES),
        Some("DS") => Some(Ground::Angle(1.0 / 3600.0)),
        Some("FEET") => Some(Ground::Length(US_SURVEY_FOOT)),
        unit => unit.and_then(length_named).map(Ground::Length),
    };
    (ground, value("ZUNITS").and_then(length_named))
}
