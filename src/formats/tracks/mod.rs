//! Lines and named points, read and put on a map.

mod detect;
mod fit;
mod geojson;
mod gpx;
mod kml;
mod placing;
mod strays;
mod survey;
mod tcx;
mod xml;

use std::path::Path;

use glam::{DVec2, Vec3Swizzles};

use super::land::OpenedLand;
use super::map::{Guess, Input, ReadError, Result};
use crate::geo::LatLon;
use crate::tracks::Tracks;

/// What a file has that lies on a map.
pub struct TrackFile {
    /// The lines and waypoints to draw.
    pub tracks: Tracks,
    /// The way for a camera to follow, without stray fixes: the first recorded track, or with none the first line,
    /// and those that go on from its end. Each point is a world (x, z).
    pub first_route: Vec<DVec2>,
    /// What was left out.
    pub guesses: Vec<Guess>,
}

/// Reads GPX, GeoJSON, KML, TCX, FIT or, through GDAL, a shapefile, of up to 64 MB and a million points. It may be
/// gzipped or zipped.
///
/// # Errors
/// If it cannot be read, or if none of it is on the map.
pub fn read_tracks(path: &Path, map: &OpenedLand) -> Result<TrackFile> {
    let mut survey = detect::read(Input::open(path)?)?;
    placing::check_count(&survey)?;
    survey.drop_stray_fixes();
    let first = survey.first_place()?;
    let file = placing::put_on_map(survey, map.located()?, map.land.bounds().max.xz());
    if file.tracks != Tracks::default() {
        return Ok(file);
    }
    let is_swapped = map.world_at(LatLon { latitude: first.longitude, longitude: first.latitude }).is_ok();
    Err(ReadError::unclear(format!(
        "none of it is on the map: it starts at latitude and longitude {first}, and the map's west, south, east and north are {}{}",
        map.located()?.edges(),
        if is_swapped { "; its latitudes and longitudes seem to be swapped" } else { "" }
    )))
}
