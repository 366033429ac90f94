//! Where a map lies: coordinate systems, their units, and the shape of the planet.

mod crs;
mod datum;
mod definition;
mod gdal;
mod geokeys;
mod georeference;
mod locator;
mod orientation;
mod prj;
mod shift_grid;
mod system_text;
mod units;

pub(crate) use self::crs::Ellipsoid;
pub(crate) use self::gdal::offline_command;
pub(crate) use self::geokeys::{GeoKeys, KeyTags};
pub(crate) use self::georeference::{Georeference, box_round, north_up};
pub use self::locator::{LatLon, Locator};
pub(crate) use self::orientation::Orientation;
pub(crate) use self::prj::Vertical;
pub(crate) use self::units::{FOOT, Ground, US_SURVEY_FOOT, length_named};
