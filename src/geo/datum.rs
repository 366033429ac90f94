//! Shifting longitude and latitude between a map's own datum and WGS 84, by Helmert's transformation.

use glam::DVec2;
use proj4rs::Proj;
use proj4rs::adaptors::transform_vertex_2d;

/// Parts of the names that a .prj file gives common datums, and the EPSG codes of their geographic systems.
const NAMES: [(&str, u16); 25] = [
    ("osgb_1936", 4277),
    ("ordnance_survey_of_great_britain", 4277),
    ("ch1903", 4150),
    ("deutsches_hauptdreiecksnetz", 4314),
    ("amersfoort", 4289),
    ("north_american_1927", 4267),
    ("north_american_datum_1927", 4267),
    ("european_1950", 4230),
    ("european_datum_1950", 4230),
    ("tokyo", 4301),
    ("pulkovo_1942_adj_1958", 4179),
    ("pulkovo_1942_adj_1983", 4178),
    ("pulkovo_1942", 4284),
    ("s_jtsk", 4156),
    ("monte_mario", 4265),
    ("d_mgi", 4312),
    ("d_ntf", 4275),
    ("belge_1972", 4313),
    ("hungarian_1972", 4237),
    ("tm65", 4299),
    ("d_kkj", 4123),
    ("rt_1990", 4124),
    ("australian_1966", 4202),
    ("new_zealand_1949", 4272),
    ("south_american_1969", 4618),
];

pub(super) struct Datum {
    own: Proj,
    wgs84: Proj,
}

impl Datum {
    /// From PROJ's words for a system. `None` if they give no shift.
    pub fn new(definition: &str) -> Option<Self> {
        let is_shift = |word: &&str| match word.split_once('=') {
            Some(("+towgs84", numbers)) => numbers.split(',').any(|number| number.parse() != Ok(0.0)),
            Some(("+datum", name)) => !matches!(name, "WGS84" | "NAD83"),
            _ => false,
        };
        let words = || definition.split(' ');
        let shift = match words().rfind(is_shift)? {
            // Its exact shift takes files of grids. This is the mean over the United States.
            "+datum=NAD27" => "+ellps=clrk66 +towgs84=-8,160,176",
            shift => shift,
        };
        let is_shape = |word: &&str| {
            ["+ellps=", "+a=", "+b=", "+rf=", "+datum="].iter().any(|key| word.starts_with(key))
        };
        let own =
            Vec::from_iter(["+proj=longlat", shift].into_iter().chain(words().filter(is_shape))).join(" ");
        Some(Self {
            own: Proj::from_proj_string(&own).ok()?,
            wgs84: Proj::from_proj_string("+proj=longlat +datum=WGS84").ok()?,
        })
    }

    /// The EPSG code of the geographic system on the datum that some well-known text names.
    pub fn code_named_in(wkt: &str) -> Option<u16> {
        let name = wkt.to_lowercase().split_once("datum[")?.1.split(',').next()?.replace(' ', "_");
        NAMES.into_iter().find(|(part, _)| name.contains(part)).map(|(_, code)| code)
    }

    pub fn to_wgs84(&self, degrees: DVec2) -> Option<DVec2> {
        shifted(&self.own, &self.wgs84, degrees)
    }

    pub fn to_own(&self, degrees: DVec2) -> Option<DVec2> {
        shifted(&self.wgs84, &self.own, degrees)
    }
}

fn shifted(from: &Proj, to: &Proj, degrees: DVec2) -> Option<DVec2> {
    let radians = transform_vertex_2d(from, to, degrees.map(f64::to_radians).into()).ok()?;
    Some(DVec2::from(radians).map(f64::to_degrees))
}
