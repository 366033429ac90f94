//! Where a map lies: coordinate systems, their units, and the shape of the planet.

mod crs;
mod definition;
mod geokeys;
mod georeference;
mod orientation;
mod prj;
mod units;

pub(crate) use self::crs::Ellipsoid;
pub(crate) use self::geokeys::{GeoKeys, KeyTags};
pub(crate) use self::georeference::{Georeference, north_up};
pub(crate) use self::orientation::Orientation;
pub(crate) use self::prj::prj_units;
pub(crate) use self::units::{FOOT, Ground, US_SURVEY_FOOT, length_named};
