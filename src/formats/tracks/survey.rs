//! What a file of tracks holds, in degrees.

use crate::formats::map::{ReadError, Result};
use crate::geo::LatLon;

#[derive(Default)]
pub(super) struct Survey {
    /// Each is a track, a route or a feature, in its pieces.
    pub routes: Vec<Vec<Vec<LatLon>>>,
    pub points: Vec<(LatLon, String)>,
}

pub(super) fn lat_lon(latitude: f64, longitude: f64) -> Result<LatLon> {
    Some(LatLon { latitude, longitude }).filter(|place| place.is_valid()).ok_or_else(|| {
        ReadError::Unclear(format!(
            "latitude {latitude} and longitude {longitude} are not degrees; convert the file with ogr2ogr -t_srs EPSG:4326"
        ))
    })
}
