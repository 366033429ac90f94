//! What coordinates and heights are measured in.

pub(crate) const FOOT: f64 = 0.3048;
pub(crate) const US_SURVEY_FOOT: f64 = 1200.0 / 3937.0;

/// What coordinates measure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ground {
    /// Longitude and latitude, in a unit of this many degrees.
    Angle(f64),
    /// Easting and northing, in a unit of this many metres.
    Length(f64),

    /// Either degrees or metres.
    Unknown,
}

impl Ground {
    pub const DEGREES: Self = Self::Angle(1.0);
    pub const GRADS: Self = Self::Angle(0.9);
    pub const METRES: Self = Self::Length(1.0);

    pub fn metres(self) -> Option<f64> {
        if let Self::Length(metres) = self { Some(metres) } else { None }
    }

    pub fn is_feet(self) -> bool {
        matches!(self, Self::Length(metres) if (metres - FOOT).abs() < 1e-4)
    }
}

/// Whether the name of a coordinate system is one of Web Mercator's many.
pub(crate) fn names_web_mercator(name: &str) -> bool {
    let name = name.to_lowercase().replace(['_', '-'], " ");
    let names = ["pseudo mercator", "web mercator", "mercator auxiliary", "popular visuali", "google maps"];
    names.iter().any(|known| name.contains(known))
}

/// Metres in a unit, by one of the names that programs give it.
pub(crate) fn length_named(name: &str) -> Option<f64> {
    match name.to_lowercase().replace(|letter: char| !letter.is_alphabetic(), "").as_str() {
        "m" | "metre" | "metres" | "meter" | "meters" => Some(1.0),
        "ft" | "foot" | "feet" | "internationalfoot" => Some(FOOT),
        "ftus" | "usft" | "footus" | "ussurveyfoot" | "ussurveyfeet" => Some(US_SURVEY_FOOT),
        "dm" | "decimetre" | "decimeter" => Some(0.1),
        "cm" | "centimetre" | "centimeter" => Some(0.01),
        "mm" | "millimetre" | "millimeter" => Some(0.001),
        "km" | "kilometre" | "kilometer" => Some(1000.0),
        _ => None,
    }
}
