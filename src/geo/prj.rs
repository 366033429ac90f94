//! The text of a .prj file: well-known text (WKT), or ArcInfo's older keywords.

use super::units::{Ground, US_SURVEY_FOOT, length_named};

/// What the coordinates measure, and the metres in a unit of height.
pub(crate) fn prj_units(text: &str) -> (Option<Ground>, Option<f64>) {
    let text = &text.to_uppercase();
    if !is_wkt(text) {
        return arcinfo_units(text);
    }
    let vertical_start = ["VERTCS[", "VERT_CS[", "VERTCRS["].iter().find_map(|name| text.find(name));
    let (horizontal, vertical) = text.split_at(vertical_start.unwrap_or(text.len()));
    let has = |names: &[&str]| names.iter().any(|name| horizontal.contains(name));
    let ground = if has(&["PROJCS[", "PROJCRS[", "LOCAL_CS[", "ENGCRS["]) {
        last_unit(horizontal).map(Ground::Length)
    } else if has(&["GEOGCS[", "GEOGCRS[", "GEODCRS["]) {
        Some(Ground::DEGREES)
    } else {
        None
    };
    (ground, last_unit(vertical))
}

pub(crate) fn is_wkt(text: &str) -> bool {
    text.contains('[')
}

/// The text of a system, without any vertical one that it is compounded with.
pub(super) fn horizontal(wkt: &str) -> &str {
    let start = ["PROJCS[", "PROJCRS[", "GEOGCS[", "GEOGCRS["].iter().find_map(|name| wkt.find(name));
    let (system, mut depth) = (&wkt[start.unwrap_or(0)..], 0);
    let end = system.find(|letter| {
        depth += i32::from(letter == '[') - i32::from(letter == ']');
        letter == ']' && depth == 0
    });
    end.map_or(system, |end| &system[..=end])
}

/// A system's own unit comes after those of its parts.
fn last_unit(text: &str) -> Option<f64> {
    text.rsplit_once("UNIT[")?.1.split([',', ']']).nth(1)?.trim().parse().ok()
}

/// The code of a projected or geographic system, which is the last thing inside its own brackets.
pub(crate) fn epsg_code(wkt: &str) -> Option<u16> {
    let plain = wkt.to_uppercase().replace(|letter: char| letter.is_whitespace() || letter == '"', "");
    let code = plain.rsplit_once("[EPSG,")?.1.strip_suffix("]]")?.parse().ok();
    code.filter(|_| plain.starts_with("PROJ") || plain.starts_with("GEOG"))
}

pub(crate) fn arcinfo_value<'a>(text: &'a str, keyword: &str) -> Option<&'a str> {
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
