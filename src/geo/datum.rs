//! The datums that drumlin can shift to WGS 84 by itself, by Helmert's transformation.

use glam::DVec2;
use proj4rs::Proj;
use proj4rs::adaptors::transform_vertex_2d;

use super::crs::{Ellipsoid, coded, parameter};

/// How the names begin, in [`plain`] letters, of widely used datums that lie within a few metres of WGS 84.
const EARTH_CENTRED: &str = "wgs1984 wgs84 worldgeodeticsystem1984 itrf internationalterrestrial igs grs1980 \
    nad1983 nad83 northamerican1983 northamericandatum1983 northamericandatumof1983 mexicoitrf sirgas magna posgar \
    etrs etrf europeanterrestrial rgf reseaugeodesiquefrancais sweref99 irenet95 islandsnet retedinamicanazionale \
    redgeodesicadecanarias ptra08 estonia1997 latvia1992 lithuania1994 croatianterrestrial sloveniageodetic \
    turkishnational greenland1996 gda geocentricdatumofaustralia nzgd2000 newzealandgeodeticdatum2000 jgd20 \
    japanesegeodeticdatum20 china2000 korea2000 twd1997 svy21 gdm2000 hartebeesthoek unknown notspecified unnamed";

/// An older datum that is still in wide use.
struct LocalDatum {
    /// The EPSG code of the datum's geographic system, whose definition has the shift.
    code: u16,
    /// The datum's names, in [`plain`] letters.
    names: &'static [&'static str],
    /// The west, south, east and north within which that one shift serves.
    area: [f64; 4],
    /// A better one than the definition has.
    shift: Option<&'static str>,
}

const ANYWHERE: [f64; 4] = [-360.0, -90.0, 360.0, 90.0];

const fn local(code: u16, names: &'static [&'static str], area: [f64; 4]) -> LocalDatum {
    LocalDatum { code, names, area, shift: None }
}

const NAD27: &[&str] = &["northamerican1927", "northamericandatum1927"];
const S_JTSK: &[&str] = &["sjtsk", "systemoftheunifiedtrigonometricalcadastralnetwork"];
const CZECH_SHIFT: &str = "+ellps=bessel +towgs84=570.8,85.7,462.8,4.998,1.587,5.261,3.56";
/// NAD27's exact shift takes files of grids. This is the mean over the United States.
const US_SHIFT: &str = "+ellps=clrk66 +towgs84=-8,160,176";

const LOCAL_DATUMS: &[LocalDatum] = &[
    LocalDatum { shift: Some(CZECH_SHIFT), ..local(4156, S_JTSK, [12.0, 48.5, 18.9, 51.1]) },
    // Further north and east are Canada's shifts.
    LocalDatum { shift: Some(US_SHIFT), ..local(4267, NAD27, [-124.8, 24.4, -81.0, 48.2]) },
    LocalDatum { shift: Some(US_SHIFT), ..local(4267, NAD27, [-124.8, 24.4, -66.9, 41.6]) },
    local(4121, &["ggrs1987", "greekgeodeticreferencesystem1987"], ANYWHERE),
    local(4123, &["kkj", "kartastokoordinaattijarjestelma1966"], ANYWHERE),
    local(4124, &["rt1990", "riketskoordinatsystem1990"], ANYWHERE),
    local(4150, &["ch1903"], ANYWHERE),
    local(4178, &["pulkovo1942adj1983", "pulkovo194283"], [9.9, 50.2, 15.0, 54.7]),
    local(4179, &["pulkovo1942adj1958", "pulkovo194258"], [14.1, 49.0, 24.1, 54.9]),
    local(4202, &["australian1966", "australiangeodeticdatum1966"], [112.0, -44.0, 154.0, -10.0]),
    local(4230, &["european1950", "europeandatum1950"], [-7.0, 36.0, 31.5, 71.2]),
    local(4237, &["hungarian1972", "hungariandatum1972"], ANYWHERE),
    local(4265, &["montemario"], [6.6, 41.3, 18.6, 47.1]),
    local(4275, &["ntf", "nouvelletriangulationfrancaise"], ANYWHERE),
    local(4277, &["osgb1936", "ordnancesurveyofgreatbritain1936"], ANYWHERE),
    local(4284, &["pulkovo1942"], [19.6, 41.2, 180.0, 81.9]),
    local(4289, &["amersfoort"], ANYWHERE),
    local(4299, &["tm65"], ANYWHERE),
    local(4300, &["tm75", "geodeticdatumof1965"], ANYWHERE),
    local(4301, &["tokyo"], [129.5, 30.0, 146.0, 46.0]),
    local(4312, &["mgi", "militargeographischeinstitut"], [9.5, 46.4, 17.2, 49.0]),
    local(4313, &["belge1972", "reseaunationalbelge1972"], ANYWHERE),
    local(4314, &["deutscheshauptdreiecksnetz"], [5.86, 47.27, 15.04, 55.09]),
    local(4322, &["wgs1972", "worldgeodeticsystem1972"], ANYWHERE),
    local(4324, &["wgs1972be", "wgs72transitbroadcastephemeris"], ANYWHERE),
    local(4618, &["southamerican1969", "southamericandatum1969"], [-74.0, -34.0, -34.0, 5.5]),
];

pub(super) enum Datum {
    /// The datum is within a few metres of WGS 84, or is that of a sphere or of another planet.
    Unshifted,
    Shifted(Box<Helmert>),
}

pub(super) struct Helmert {
    own: Proj,
    wgs84: Proj,
}

impl Datum {
    /// The one that a system from the table of EPSG codes is on, if it is known throughout `bounds`.
    pub fn of_coded(definition: &str, ellipsoid: Ellipsoid, bounds: [DVec2; 2]) -> Option<Self> {
        let is_small = |number: &str| number.parse().is_ok_and(|number: f64| number.abs() < 3.0);
        let has_small_shift =
            parameter(definition, "towgs84").is_none_or(|shift| shift.split(',').all(is_small));
        let has_other_name =
            parameter(definition, "datum").is_some_and(|name| !matches!(name, "WGS84" | "NAD83"));
        if ellipsoid.is_like_wgs84() && has_small_shift && !has_other_name {
            return Some(Self::Unshifted);
        }
        let is_same = |local: &&LocalDatum| {
            coded(local.code).is_some_and(|other| datum_words(other) == datum_words(definition))
        };
        LOCAL_DATUMS.iter().filter(is_same).find_map(|local| local.within(bounds))
    }

    /// The one that well-known text names, if it is known throughout `bounds`.
    pub fn named(name: &str, ellipsoid: Ellipsoid, bounds: [DVec2; 2]) -> Option<Self> {
        let name = plain(name);
        if ellipsoid.is_like_wgs84() && EARTH_CENTRED.split_whitespace().any(|start| name.starts_with(start))
        {
            return Some(Self::Unshifted);
        }
        LOCAL_DATUMS
            .iter()
            .filter(|local| local.names.contains(&name.as_str()))
            .find_map(|local| local.within(bounds))
    }

    /// The datum with the shift that a definition itself gives.
    pub fn shifted_as(definition: &str) -> Option<Self> {
        let words = datum_words(definition).join(" ");
        Some(Self::Shifted(Box::new(Helmert {
            own: Proj::from_proj_string(&format!("+proj=longlat {words}")).ok()?,
            wgs84: Proj::from_proj_string("+proj=longlat +datum=WGS84").ok()?,
        })))
    }

    pub fn to_wgs84(&self, degrees: DVec2) -> Option<DVec2> {
        match self {
            Self::Unshifted => Some(degrees),
            Self::Shifted(helmert) => shifted(&helmert.own, &helmert.wgs84, degrees),
        }
    }

    pub fn to_own(&self, degrees: DVec2) -> Option<DVec2> {
        match self {
            Self::Unshifted => Some(degrees),
            Self::Shifted(helmert) => shifted(&helmert.wgs84, &helmert.own, degrees),
        }
    }
}

impl LocalDatum {
    fn within(&self, [low, high]: [DVec2; 2]) -> Option<Datum> {
        let [west, south, east, north] = self.area;
        if low.x < west || low.y < south || high.x > east || high.y > north {
            return None;
        }
        Datum::shifted_as(self.shift.or(coded(self.code))?)
    }
}

/// The words of a definition that give its ellipsoid and its shift.
fn datum_words(definition: &str) -> Vec<&str> {
    let keys = ["+datum=", "+ellps=", "+a=", "+b=", "+rf=", "+R=", "+towgs84="];
    definition.split(' ').filter(|word| keys.iter().any(|key| word.starts_with(key))).collect()
}

/// A datum's name in lower case, without Esri's `D_`, spaces or punctuation.
fn plain(name: &str) -> String {
    let name = name.to_lowercase();
    name.strip_prefix("d_").unwrap_or(&name).replace(|letter: char| !letter.is_ascii_alphanumeric(), "")
}

fn shifted(from: &Proj, to: &Proj, degrees: DVec2) -> Option<DVec2> {
    let radians = transform_vertex_2d(from, to, degrees.map(f64::to_radians).into()).ok()?;
    Some(DVec2::from(radians).map(f64::to_degrees))
}
