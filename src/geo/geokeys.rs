//! The keys in which a GeoTIFF names its coordinate system (OGC GeoTIFF 1.1).

use std::collections::BTreeMap;

use tiff::tags::Tag;

use super::crs::{Crs, coded};
use super::prj::{Vertical, has_vertical, horizontal, prj_ground, starts_as_wkt};
use super::units::{FOOT, Ground, US_SURVEY_FOOT, names_web_mercator};

const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const CITATION: u16 = 1026;
pub(super) const GEOGRAPHIC_SYSTEM: u16 = 2048;
pub(super) const ANGULAR_UNIT: u16 = 2054;
pub(super) const PROJECTED_SYSTEM: u16 = 3072;
const PROJECTED_CITATION: u16 = 3073;
pub(super) const PROJECTION: u16 = 3074;
const LINEAR_UNIT: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;

const MODEL_PROJECTED: u16 = 1;
const MODEL_GEOGRAPHIC: u16 = 2;
const PIXEL_IS_POINT: u16 = 2;
const USER_DEFINED: u16 = 32767;
const METRE: u16 = 9001;
pub(super) const DEGREE: u16 = 9102;
const ARC_MINUTE: u16 = 9103;
const ARC_SECOND: u16 = 9104;
const GRAD: u16 = 9105;
pub(super) const WEB_MERCATOR: u16 = 3857;

/// The vertical systems of the EPSG dataset whose axis points down.
const DEPTHS: [u16; 29] = [
    5336, 5612, 5614, 5706, 5715, 5734, 5739, 5789, 5831, 5861, 5862, 5863, 5864, 5865, 5866, 5867, 5873,
    6357, 6358, 6359, 7976, 8051, 8053, 8358, 8378, 8897, 9287, 9288, 9672,
];

/// ArcGIS cites a system that has no codes as this and its WKT, and GDAL reads that too.
const WKT_PREFIX: &str = "ESRI PE String = ";

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct GeoKeys {
    minor_revision: u16,
    keys: BTreeMap<u16, Value>,
}

#[derive(Clone, Debug, PartialEq)]
enum Value {
    Code(u16),
    Numbers(Vec<f64>),
    Text(String),
}

/// The three tags that hold the keys.
#[derive(Default)]
pub(crate) struct KeyTags {
    pub directory: Vec<u16>,
    pub numbers: Vec<f64>,
    pub text: String,
}

impl GeoKeys {
    /// Longitude and latitude as GPS gives them.
    pub fn wgs84() -> Self {
        Self::from_codes(&[(MODEL_TYPE, MODEL_GEOGRAPHIC), (GEOGRAPHIC_SYSTEM, 4326)])
    }

    pub fn web_mercator() -> Self {
        Self::projected(WEB_MERCATOR)
    }

    /// Longitude and latitude in the system with this EPSG code. `None` if the ground is no angle.
    pub fn geographic(system: u16, ground: Ground) -> Option<Self> {
        matches!(ground, Ground::Angle(_)).then(|| Self::naming(ground).with(GEOGRAPHIC_SYSTEM, system))
    }

    /// A UTM zone, negative in the south, over a geographic system. `None` if there is no such zone.
    pub fn utm(geographic: u16, zone: i16, ground: Ground) -> Option<Self> {
        let number = Some(zone.unsigned_abs()).filter(|number| (1..=60).contains(number))?;
        let number = number + if zone < 0 { 100 } else { 0 };
        let keys = Self::naming(ground).with(MODEL_TYPE, MODEL_PROJECTED);
        Some(match (ground, geographic, number) {
            (Ground::METRES, 4326, _) => keys.with(PROJECTED_SYSTEM, 32600 + number),
            (Ground::METRES, 4269, ..=23) => keys.with(PROJECTED_SYSTEM, 26900 + number),
            (Ground::METRES, 4267, ..=22) => keys.with(PROJECTED_SYSTEM, 26700 + number),
            (Ground::Length(_), ..) => keys
                .with(PROJECTED_SYSTEM, USER_DEFINED)
                .with(GEOGRAPHIC_SYSTEM, geographic)
                .with(PROJECTION, 16000 + number),
            _ => return None,
        })
    }

    /// A system's well-known text, with its EPSG code if it has one.
    pub(super) fn of_wkt(wkt: &str, ground: Ground, code: Option<u16>) -> Self {
        let keys = Self::naming(ground);
        let keys = match (ground, code.filter(|&code| code < USER_DEFINED)) {
            (Ground::Angle(_), Some(code)) => keys.with(GEOGRAPHIC_SYSTEM, code),
            (_, Some(code)) => keys.with(MODEL_TYPE, MODEL_PROJECTED).with(PROJECTED_SYSTEM, code),
            (_, None) => keys.with(MODEL_TYPE, USER_DEFINED),
        };
        keys.with_text(PROJECTED_CITATION, &format!("{WKT_PREFIX}{wkt}"))
    }

    /// A projected system by its EPSG code.
    pub(super) fn projected(code: u16) -> Self {
        Self::from_codes(&[(MODEL_TYPE, MODEL_PROJECTED), (PROJECTED_SYSTEM, code)])
    }

    /// Adds a vertical system by its EPSG code.
    pub(super) fn with_vertical(self, code: u16) -> Self {
        self.with(VERTICAL_SYSTEM, code)
    }

    /// The unit of the coordinates, and a description of their system that other programs cannot read.
    pub fn citing(text: &str, ground: Ground) -> Self {
        Self::naming(ground).with_text(CITATION, text)
    }

    /// Keys that give the unit of the coordinates, and claim nothing else.
    pub(crate) fn naming(ground: Ground) -> Self {
        let in_unit = |unit| Self::from_codes(&[(LINEAR_UNIT, unit)]);
        let in_angle = |unit| Self::from_codes(&[(MODEL_TYPE, MODEL_GEOGRAPHIC), (ANGULAR_UNIT, unit)]);
        match ground {
            Ground::DEGREES => in_angle(DEGREE),
            Ground::GRADS => in_angle(GRAD),
            Ground::Angle(degrees) => in_angle(if degrees < 0.01 { ARC_SECOND } else { ARC_MINUTE }),
            Ground::METRES => in_unit(METRE),
            Ground::Length(FOOT) => in_unit(9002),
            Ground::Length(US_SURVEY_FOOT) => in_unit(9003),
            Ground::Length(metres) => {
                let mut keys = in_unit(USER_DEFINED);
                keys.keys.insert(LINEAR_UNIT_SIZE, Value::Numbers(vec![metres]));
                keys
            }
            Ground::Unknown => Self::default(),
        }
    }

    /// Text as a key can hold it: on one line, in ASCII, and without the bar that ends it.
    pub fn citable(text: &str) -> String {
        let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim);
        let line = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
        let is_allowed = |letter: char| letter == ' ' || letter.is_ascii_graphic() && letter != '|';
        line.chars().take(1 << 15).map(|letter| if is_allowed(letter) { letter } else { '_' }).collect()
    }

    fn with(mut self, key: u16, code: u16) -> Self {
        self.keys.insert(key, Value::Code(code));
        self
    }

    fn with_text(mut self, key: u16, text: &str) -> Self {
        self.keys.insert(key, Value::Text(Self::citable(text) + "|"));
        self
    }

    /// Whether they say more than the unit of the coordinates.
    pub fn names_system(&self) -> bool {
        self.is_machine_readable() || self.keys.contains_key(&CITATION)
    }

    /// Whether other programs can tell the system from them.
    pub fn is_machine_readable(&self) -> bool {
        self.wkt().is_some() || self.code(PROJECTED_SYSTEM).or(self.code(GEOGRAPHIC_SYSTEM)).is_some()
    }

    /// The system's well-known text, if they cite it.
    pub fn wkt(&self) -> Option<&str> {
        let Value::Text(citation) = self.keys.get(&PROJECTED_CITATION)? else { return None };
        Some(citation.strip_prefix(WKT_PREFIX)?.trim_end_matches('|'))
    }

    /// The system in PROJ's words, if they cite it so.
    pub(super) fn cited_definition(&self) -> Option<&str> {
        let Value::Text(citation) = self.keys.get(&CITATION)? else { return None };
        citation.starts_with("+proj=").then(|| citation.trim_end_matches('|'))
    }

    /// The EPSG code of the system itself, and not of one that it is based on.
    pub(super) fn system_code(&self) -> Option<u16> {
        self.epsg_code(if self.is_projected() { PROJECTED_SYSTEM } else { GEOGRAPHIC_SYSTEM })
    }

    pub(super) fn is_projected(&self) -> bool {
        self.ground().and_then(Ground::metres).is_some()
    }

    /// The system as `-s_srs` takes it, unless it is spelled out in many keys.
    pub(super) fn text_for_gdal(&self) -> Option<String> {
        let text = self.wkt().filter(|wkt| starts_as_wkt(wkt)).or(self.cited_definition());
        text.map(String::from).or_else(|| Some(format!("EPSG:{}", self.system_code()?)))
    }

    fn from_codes(codes: &[(u16, u16)]) -> Self {
        Self { minor_revision: 0, keys: codes.iter().map(|&(key, code)| (key, Value::Code(code))).collect() }
    }

    pub fn from_tags(tags: &KeyTags) -> Option<Self> {
        let ([_, _, minor_revision, count], entries) = tags.directory.as_chunks().0.split_first()?;
        // The standard has some fifty keys; each of many more could copy all the numbers.
        let keys =
            entries.iter().take(usize::from(*count).min(100)).filter_map(|&[key, tag, count, value]| {
                let range = usize::from(value)..usize::from(value) + usize::from(count);
                let value = match Tag::from_u16(tag) {
                    Some(Tag::GeoDoubleParamsTag) => Value::Numbers(tags.numbers.get(range)?.into()),
                    Some(Tag::GeoAsciiParamsTag) => Value::Text(tags.text.get(range)?.into()),
                    _ => (tag == 0).then_some(Value::Code(value))?,
                };
                Some((key, value))
            });
        Some(Self { minor_revision: *minor_revision, keys: keys.collect() })
    }

    pub fn to_tags(&self) -> KeyTags {
        let mut tags = KeyTags {
            directory: vec![1, 1, self.minor_revision, self.keys.len() as u16],
            ..KeyTags::default()
        };
        for (&key, value) in &self.keys {
            let numbers_at = tags.numbers.len() as u16;
            let text_at = tags.text.len() as u16;
            tags.directory.extend(match value {
                Value::Code(code) => [key, 0, 1, *code],
                Value::Numbers(numbers) => {
                    tags.numbers.extend(numbers);
                    [key, Tag::GeoDoubleParamsTag.to_u16(), numbers.len() as u16, numbers_at]
                }
                Value::Text(text) => {
                    tags.text += text;
                    [key, Tag::GeoAsciiParamsTag.to_u16(), text.len() as u16, text_at]
                }
            });
        }
        tags
    }

    /// Drops the vertical system, once the heights are no longer in its unit.
    pub(crate) fn forget_heights(&mut self) {
        self.keys.retain(|key, _| !(VERTICAL_SYSTEM..=VERTICAL_UNIT).contains(key));
        self.forget_cited_heights();
    }

    /// Forgets the vertical system only in the well-known text, which is all that a .prj file is written from.
    pub(crate) fn forget_cited_heights(&mut self) {
        if let Some(wkt) = self.wkt().filter(|wkt| has_vertical(wkt)) {
            *self = self.clone().with_text(PROJECTED_CITATION, &format!("{WKT_PREFIX}{}", horizontal(wkt)));
        }
    }

    /// Whether coordinates are those of a cell's centre, and not of its corner.
    pub(crate) fn pixel_is_point(&self) -> bool {
        self.code(RASTER_TYPE) == Some(PIXEL_IS_POINT)
    }

    /// `None` if the keys name no system.
    pub(crate) fn ground(&self) -> Option<Ground> {
        let model = self.code(MODEL_TYPE);
        let projected = self.code(PROJECTED_SYSTEM);
        let is_projected =
            model == Some(MODEL_PROJECTED) || projected.is_some() || self.code(LINEAR_UNIT).is_some();
        let cited = if model == Some(USER_DEFINED) { self.wkt().and_then(prj_ground) } else { None };
        if cited.is_some() {
            cited
        } else if model == Some(MODEL_GEOGRAPHIC) || (!is_projected && self.code(GEOGRAPHIC_SYSTEM).is_some())
        {
            Some(Ground::Angle(match self.code(ANGULAR_UNIT) {
                Some(9101) => 1_f64.to_degrees(),
                Some(ARC_MINUTE) => 1.0 / 60.0,
                Some(ARC_SECOND) => 1.0 / 3600.0,
                Some(GRAD | 9106) => 0.9,
                _ => 1.0,
            }))
        } else {
            let metres = match (self.code(LINEAR_UNIT), self.keys.get(&LINEAR_UNIT_SIZE)) {
                (Some(USER_DEFINED), Some(Value::Numbers(size))) => size.first().copied(),
                (Some(unit), _) => Some(epsg_metres(unit)),
                (None, _) => projected.map(|code| {
                    let known = coded(code).and_then(|definition| Crs::new(definition)?.unit());
                    known.unwrap_or_else(|| epsg_metres(code))
                }),
            };
            is_projected.then(|| Ground::Length(metres.unwrap_or(1.0)))
        }
    }

    /// Metres in a unit of height, if the keys say.
    pub(crate) fn height_unit(&self) -> Option<f64> {
        self.epsg_code(VERTICAL_UNIT).or(self.epsg_code(VERTICAL_SYSTEM)).map(epsg_metres)
    }

    /// Whether they say anything of a vertical system but its unit.
    pub(crate) fn names_vertical_system(&self) -> bool {
        self.keys.range(VERTICAL_SYSTEM..VERTICAL_UNIT).next().is_some()
    }

    /// What they say about the samples, by codes or in well-known text.
    pub(crate) fn vertical(&self) -> Vertical {
        let cited = self.wkt().map(Vertical::of_prj).unwrap_or_default();
        Vertical {
            metres: self.height_unit().or(cited.metres),
            is_depth: cited.is_depth || self.code(VERTICAL_SYSTEM).is_some_and(|code| DEPTHS.contains(&code)),
        }
    }

    pub(super) fn cites_web_mercator(&self) -> bool {
        self.keys.values().any(|value| matches!(value, Value::Text(name) if names_web_mercator(name)))
    }

    pub(super) fn epsg_code(&self, key: u16) -> Option<u16> {
        self.code(key).filter(|&code| code != 0 && code != USER_DEFINED)
    }

    pub(super) fn numbers(&self, key: u16) -> Option<&[f64]> {
        let Value::Numbers(numbers) = self.keys.get(&key)? else { return None };
        numbers.iter().all(|number| number.is_finite()).then_some(numbers)
    }

    pub(super) fn number(&self, key: u16) -> Option<f64> {
        self.numbers(key)?.first().copied()
    }

    pub(super) fn code(&self, key: u16) -> Option<u16> {
        match self.keys.get(&key)? {
            Value::Code(code) => Some(*code),
            _ => None,
        }
    }
}

/// Metres in the unit with this EPSG code, or in the unit of the system with it.
fn epsg_metres(code: u16) -> f64 {
    let holds_code = |listed: &str| listed.parse() == Ok(code);
    let mut lines = include_str!("epsg_lengths.txt").lines().filter_map(|line| line.split_once(' '));
    let line = lines.find(|(_, codes)| codes.split(' ').any(holds_code));
    line.and_then(|(metres, _)| metres.parse().ok()).unwrap_or(1.0)
}
