//! From the text that names a coordinate system to a GeoTIFF's keys, in which drumlin holds every system.

use super::crs::{Crs, coded};
use super::gdal;
use super::geokeys::GeoKeys;
use super::prj::{arcinfo_value, epsg_code, horizontal, is_wkt, prj_ground};
use super::units::Ground;

impl GeoKeys {
    /// The system that a text names, if that says what its coordinates measure. The text is that of a .prj file, PROJ's
    /// words, or a code as in `EPSG:32633`, `EPSG:32633+5703` or `urn:ogc:def:crs:EPSG::32633`.
    pub fn of_prj(text: &str) -> Option<(Self, Ground)> {
        let text = text.trim_start_matches('\u{feff}').trim();
        if text.starts_with("+proj=") {
            let is_geographic = text.starts_with("+proj=longlat") || text.starts_with("+proj=latlong");
            let metres = Crs::new(text).and_then(|crs| crs.unit()).unwrap_or(1.0);
            let ground = if is_geographic { Ground::DEGREES } else { Ground::Length(metres) };
            Some((Self::citing(text, ground), ground))
        } else if is_wkt(text) {
            let ground = prj_ground(text)?;
            Some((Self::of_wkt(text, ground, epsg_code(horizontal(text))), ground))
        } else if text.to_uppercase().contains("EPSG") && !text.contains('\n') {
            of_codes(text.rsplit([':', '/']).next()?)
        } else {
            let ground = prj_ground(text)?;
            Some((arcinfo_keys(text, ground), ground))
        }
    }
}

/// Parses `32633`, or `32633+5703` with a vertical system.
fn of_codes(codes: &str) -> Option<(GeoKeys, Ground)> {
    let numbers: Vec<u16> = codes.split('+').map(|code| code.parse().ok()).collect::<Option<_>>()?;
    // The table does not say which of its systems are in grads, or are compounded with a vertical one.
    let is_plain = |definition: &&str| !definition.contains("+pm=") && !definition.contains("+vunits=");
    let keys = match coded(numbers[0]).filter(is_plain) {
        Some(definition) if definition.contains("longlat") => {
            GeoKeys::geographic(numbers[0], Ground::DEGREES)?
        }
        Some(_) => GeoKeys::projected(numbers[0]),
        None => match gdal::wkt_of_code(codes).filter(|wkt| is_wkt(wkt)) {
            Some(wkt) => return GeoKeys::of_prj(&wkt),
            // Most systems are projected. This one will have no place, and a notice will say so.
            None => GeoKeys::projected(numbers[0]),
        },
    };
    let ground = keys.ground()?;
    match numbers[..] {
        [_, vertical] => Some((keys.with_vertical(vertical), ground)),
        _ => Some((keys, ground)),
    }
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
    if is_shifted {
        return GeoKeys::citing(text, ground);
    }
    let coded = geographic.and_then(|geographic| match value("PROJECTION")? {
        "GEOGRAPHIC" => GeoKeys::geographic(geographic, ground),
        "UTM" => GeoKeys::utm(geographic, value("ZONE")?.parse().ok()?, ground),
        _ => None,
    });
    coded.unwrap_or_else(|| GeoKeys::citing(text, ground))
}
