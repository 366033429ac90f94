//! From a GeoTIFF's keys to the words in which PROJ defines a coordinate system.
//!
//! drumlin works out a system by itself only where it is sure to have all of it. It asks GDAL about any other.

use glam::DVec2;

use super::crs::{Crs, coded, parameter};
use super::datum::Datum;
use super::gdal;
use super::geokeys::{ANGULAR_UNIT, DEGREE, GEOGRAPHIC_SYSTEM, GeoKeys, PROJECTION, WEB_MERCATOR};
use super::prj::{datum_name, horizontal};

/// The projections that lose nothing on their way from well-known text to PROJ's words.
const WKT_PROJECTIONS: [&str; 14] = [
    "longlat", "tmerc", "lcc", "aea", "laea", "merc", "stere", "sterea", "somerc", "eqc", "eqdc", "cea",
    "sinu", "mill",
];

/// The table of codes leaves out which way Krovak's axes run. This one's run east and north, as it implies.
const KROVAK_EAST_NORTH: u16 = 5514;

/// Where the table differs from the EPSG dataset: it lacks a shift of 78 m for two, and has another scale for two.
const DOUBTFUL_CODES: [u16; 4] = [6990, 6991, 6996, 6997];

const DATUM: u16 = 2050;
const PRIME_MERIDIAN_LONGITUDE: u16 = 2061;
const PRIME_MERIDIAN: u16 = 2051;
const GREENWICH: u16 = 8901;
const SEMI_MAJOR_AXIS: u16 = 2057;
const SEMI_MINOR_AXIS: u16 = 2058;
const INVERSE_FLATTENING: u16 = 2059;
const SHIFT_TO_WGS84: u16 = 2062;
const METHOD: u16 = 3075;
const FIRST_PARALLEL: u16 = 3078;
const ORIGIN_LATITUDE: u16 = 3081;

/// Each of PROJ's parameters, and the keys that may hold it.
const PARAMETERS: [(&str, &[u16]); 7] = [
    ("lat_1", &[FIRST_PARALLEL, ORIGIN_LATITUDE]),
    ("lat_2", &[3079]),
    ("lon_0", &[3080, 3084, 3088, 3095]),
    ("lat_0", &[ORIGIN_LATITUDE, 3085, 3089]),
    ("x_0", &[3082, 3086, 3090]),
    ("y_0", &[3083, 3087, 3091]),
    ("k_0", &[3092, 3093]),
];

/// Where drumlin's own definition of a system comes from.
enum Source<'a> {
    Code,
    Wkt(&'a str),
    /// PROJ's words, as the file gives them.
    Words,
    /// A key for each parameter.
    Parts,
}

impl GeoKeys {
    /// `None` if they name no system that the library can work.
    pub fn crs(&self) -> Option<Crs> {
        match self.own_definition().and_then(|(words, _)| Crs::new(&words)) {
            Some(crs) => Some(crs),
            None => Crs::new(&self.gdal_definition()?),
        }
    }

    /// The system's name, as `EPSG:32633`, or else in PROJ's words.
    pub fn name(&self) -> Option<String> {
        let code = self.system_code().map(|code| format!("EPSG:{code}"));
        code.or_else(|| Some(self.own_definition()?.0)).or_else(|| self.gdal_definition())
    }

    /// What to do about a system that gives a map no place.
    pub fn advice(&self) -> &'static str {
        if !gdal::is_installed() {
            "install GDAL, which knows more of them (on Debian: sudo apt install gdal-bin)"
        } else if self.is_machine_readable() && self.gdal_definition().is_none() {
            "GDAL cannot either, so put a .prj file that names another beside the map"
        } else {
            "convert it with gdalwarp -t_srs EPSG:4326 MAP new.tif"
        }
    }

    /// `None` unless drumlin itself knows the shift to WGS 84 throughout `bounds`.
    pub(super) fn datum(&self, bounds: [DVec2; 2]) -> Option<Datum> {
        let (words, source) = self.own_definition()?;
        let crs = Crs::new(&words)?;
        let ellipsoid = crs.ellipsoid();
        let has_own_shift = match source {
            Source::Code | Source::Parts => self.shift().is_some(),
            Source::Wkt(wkt) => wkt.contains("TOWGS84"),
            Source::Words => parameter(&words, "towgs84").is_some(),
        };
        if !ellipsoid.is_earth() || ellipsoid.is_sphere() {
            Some(Datum::Unshifted)
        } else if has_own_shift {
            Datum::shifted_as(&words)
        } else if crs.unit().is_none() && crs.prime_meridian() != 0.0 {
            // The system's angles may be in grads, which the file need not say.
            None
        } else {
            match source {
                Source::Wkt(wkt) => Datum::named(datum_name(wkt)?, ellipsoid, bounds),
                Source::Parts if self.names_datum() => {
                    Datum::of_coded(coded(self.geographic_code()?)?, ellipsoid, bounds)
                }
                _ => Datum::of_coded(&words, ellipsoid, bounds),
            }
        }
    }

    fn gdal_definition(&self) -> Option<String> {
        if self.is_machine_readable() { gdal::definition(self) } else { None }
    }

    fn own_definition(&self) -> Option<(String, Source<'_>)> {
        if self.system_code().is_some_and(|code| DOUBTFUL_CODES.contains(&code)) {
            return None;
        }
        let (words, source) = if let Some(words) = self.definition_by_code() {
            (words.to_owned(), Source::Code)
        } else if let Some(wkt) = self.wkt().map(horizontal) {
            (definition_of_wkt(wkt)?, Source::Wkt(wkt))
        } else if let Some(words) = self.cited_definition() {
            (words.to_owned(), Source::Words)
        } else {
            (self.definition_by_parts()?, Source::Parts)
        };
        let Some(shift) = self.shift() else { return Some((words, source)) };
        let others = Vec::from_iter(words.split(' ').filter(|word| !word.starts_with("+towgs84=")));
        let numbers = Vec::from_iter(shift.iter().map(f64::to_string));
        Some((format!("{} +towgs84={}", others.join(" "), numbers.join(",")), source))
    }

    fn shift(&self) -> Option<&[f64]> {
        self.numbers(SHIFT_TO_WGS84).filter(|numbers| matches!(numbers.len(), 3 | 7))
    }

    fn definition_by_code(&self) -> Option<&'static str> {
        match self.system_code().and_then(coded) {
            Some(words) if words.contains("krovak") && self.system_code() != Some(KROVAK_EAST_NORTH) => None,
            Some(words) => Some(words),
            // Web Mercator's definitions give an unused ellipsoid, so only its name tells it from true Mercator.
            None if self.cites_web_mercator() => coded(WEB_MERCATOR),
            None => None,
        }
    }

    fn names_datum(&self) -> bool {
        self.epsg_code(GEOGRAPHIC_SYSTEM).or(self.epsg_code(DATUM)).is_some()
    }

    /// The older datums have the codes of their geographic systems, plus 2000.
    fn geographic_code(&self) -> Option<u16> {
        let datum = self.epsg_code(DATUM).filter(|code| (6120..=6904).contains(code));
        self.epsg_code(GEOGRAPHIC_SYSTEM).or(datum.map(|code| code - 2000))
    }

    fn definition_by_parts(&self) -> Option<String> {
        let geographic = self.geographic_code().and_then(coded).unwrap_or_default();
        let is_from_greenwich = parameter(geographic, "pm").is_none()
            && self.epsg_code(PRIME_MERIDIAN).is_none_or(|code| code == GREENWICH)
            && self.number(PRIME_MERIDIAN_LONGITUDE).is_none_or(|longitude| longitude == 0.0);
        let is_in_degrees = self.code(ANGULAR_UNIT).is_none_or(|unit| unit == DEGREE);
        if !is_from_greenwich || !is_in_degrees || self.system_code().is_some() {
            return None;
        }

        let mut words = if self.is_projected() { self.projection()? } else { "+proj=longlat".into() };
        if let Some(unit) = self.ground()?.metres().filter(|&unit| unit != 1.0) {
            words += &format!(" +to_meter={unit}");
        }
        // GDAL passes over a datum that comes with radii.
        if let Some(name) = parameter(geographic, "datum") {
            words += &format!(" +datum={name}");
        } else {
            let [a, b] = self.radii().or_else(|| Some(Crs::new(geographic)?.ellipsoid().radii.to_array()))?;
            words += &format!(" +a={a} +b={b}");
        }
        if let Some(shift) = parameter(geographic, "towgs84") {
            words += &format!(" +towgs84={shift}");
        }
        Some(words)
    }

    fn radii(&self) -> Option<[f64; 2]> {
        let a = self.number(SEMI_MAJOR_AXIS)?;
        let flattened =
            self.number(INVERSE_FLATTENING).filter(|&inverse| inverse > 1.0).map(|inverse| a - a / inverse);
        Some([a, self.number(SEMI_MINOR_AXIS).or(flattened).unwrap_or(a)])
    }

    /// The numbers are those of the GeoTIFF specification's coordinate transformations.
    fn projection(&self) -> Option<String> {
        let mut words = match (self.code(METHOD), self.code(PROJECTION)) {
            (None, Some(zone @ 16001..=16060)) => return Some(format!("+proj=utm +zone={}", zone - 16000)),
            (None, Some(zone @ 16101..=16160)) => {
                return Some(format!("+proj=utm +south +zone={}", zone - 16100));
            }
            (method, _) => match method? {
                1 => "tmerc",
                7 => "merc",
                8 | 9 => "lcc",
                10 => "laea",
                11 => "aea",
                13 => "eqdc",
                14 => "stere",
                15 if self.number(ORIGIN_LATITUDE)? < 0.0 => "stere +lat_0=-90",
                15 => "stere +lat_0=90",
                16 => "sterea",
                17 => "eqc",
                18 => "cass",
                20 => "mill",
                24 => "sinu",
                28 => "cea",
                _ => return None,
            },
        }
        .to_owned();
        // In the polar method, the origin's latitude is where the scale is true.
        let is_polar = self.code(METHOD) == Some(15);
        let true_scale = ("lat_ts", if is_polar { &[ORIGIN_LATITUDE] } else { &[FIRST_PARALLEL] } as &[u16]);
        let unit = self.ground().and_then(|ground| ground.metres()).unwrap_or(1.0);
        for (name, keys) in
            PARAMETERS.into_iter().chain([true_scale]).filter(|(name, _)| !(is_polar && *name == "lat_0"))
        {
            if let Some(value) = keys.iter().find_map(|&key| self.number(key)) {
                words +=
                    &format!(" +{name}={}", if matches!(name, "x_0" | "y_0") { value * unit } else { value });
            }
        }
        Some(format!("+proj={words}"))
    }
}

fn definition_of_wkt(wkt: &str) -> Option<String> {
    // The parser recurses at each bracket.
    if wkt.matches(['[', '(']).count() >= 200 {
        return None;
    }
    let words = proj4wkt::wkt_to_projstring(wkt).ok()?;
    let projection = parameter(&words, "proj")?;
    // The parser passes over the axes. Those of a polar map all run south, or all north, and mean nothing by it.
    let upper = wkt.to_uppercase().replace(char::is_whitespace, "");
    let has_odd_axes =
        upper.contains("\",WEST") || (upper.contains("\",SOUTH") && !matches!(projection, "stere" | "laea"));
    // The parser also passes over a scale factor where the projection usually has none.
    let scale =
        upper.split("\"SCALE_FACTOR\",").nth(1).and_then(|rest| rest.split(']').next()?.parse::<f64>().ok());
    let loses_scale = scale.is_some_and(|scale| scale != 1.0) && !words.contains("+k");
    (WKT_PROJECTIONS.contains(&projection) && !has_odd_axes && !loses_scale).then_some(words)
}
