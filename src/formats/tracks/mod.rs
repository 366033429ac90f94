//! Lines and named points, read and put on a map.

mod geojson;
mod gpx;
mod survey;

use std::path::Path;

use glam::{DVec2, Vec3Swizzles};

use self::survey::Survey;
use super::land::OpenedLand;
use super::map::{Input, ReadError, Result};
use crate::geo::{LatLon, Locator};
use crate::tracks::{Line, Tracks, Waypoint, parts_on_map};

const MOST_BYTES: u64 = 64 << 20;
const MOST_POINTS: f64 = 1e6;
/// A line is cut into steps of at most this many degrees, since a place that is far off the map cannot be put on it.
const LONGEST_STEP: f64 = 5.0;
/// At the edge of a map of the whole planet, a line is cut to within this many.
const SEAM: f64 = 1e-5;

/// What a file has that lies on a map.
pub struct TrackFile {
    /// To draw.
    pub tracks: Tracks,
    /// The first track, route or feature with a line there, its pieces joined. Each point is a world (x, z).
    pub first_route: Vec<DVec2>,
}

/// Reads GPX or GeoJSON of up to 64 MB and a million points. It is an error if none of it is on the map.
pub fn read_tracks(path: &Path, map: &OpenedLand) -> Result<TrackFile> {
    let input = Input::open(path)?;
    if input.length > MOST_BYTES {
        return Err(ReadError::unsupported("a file of tracks of over 64 MB", "simplify or split it"));
    }
    let text = input.text(MOST_BYTES)?;
    let survey = match text.trim_start().chars().next() {
        Some('<') => gpx::read(&text)?,
        Some('{') => geojson::read(&text)?,
        Some(_) => {
            return Err(ReadError::unsupported(
                "a track that is neither GPX nor GeoJSON",
                "export it as one of them",
            ));
        }
        None => return Err(ReadError::Unclear("the file is empty; export it again".into())),
    };
    let lines = survey.routes.iter().flatten().filter(|line| line.len() > 1);
    let steps = lines
        .clone()
        .flat_map(|line| line.windows(2))
        .map(|ends| (way(ends[0], ends[1]).length() / LONGEST_STEP).max(1.0));
    if steps.sum::<f64>() + survey.points.len() as f64 > MOST_POINTS {
        return Err(ReadError::unsupported(
            "a file of tracks with over 1,000,000 points",
            "simplify or split it",
        ));
    }
    let Some(&first) = lines.flatten().chain(survey.points.iter().map(|(place, _)| place)).next() else {
        return Err(ReadError::Unclear("it has no waypoints, and no line of two points or more".into()));
    };
    let file = placed(survey, map.located()?, map.land.bounds().max.xz());
    if file.tracks != Tracks::default() {
        return Ok(file);
    }
    let is_swapped = map.world_at(LatLon { latitude: first.longitude, longitude: first.latitude }).is_ok();
    Err(ReadError::Unclear(format!(
        "none of it is on the map: it starts at latitude and longitude {first}, and the map's west, south, east and north are {}{}",
        map.located()?.edges(),
        if is_swapped { "; its latitudes and longitudes seem to be swapped" } else { "" }
    )))
}

fn placed(survey: Survey, locator: &Locator, extent: DVec2) -> TrackFile {
    let (mut tracks, mut first_route) = (Tracks::default(), Vec::new());
    for route in survey.routes {
        let on_map = |line: Vec<LatLon>| {
            let mut points =
                Vec::from_iter(line.first().map(|&first| locator.world_at(first).unwrap_or(DVec2::NAN)));
            line.windows(2).for_each(|ends| extend_line(&mut points, [ends[0], ends[1]], locator, extent));
            parts_on_map(&points, extent)
        };
        let parts = Vec::from_iter(route.into_iter().flat_map(on_map));
        if first_route.is_empty() {
            first_route = parts.concat();
        }
        tracks.lines.extend(parts.into_iter().map(|points| Line { points, colour: Line::COLOUR }));
    }
    let waypoints = survey
        .points
        .into_iter()
        .filter_map(|(place, name)| Some(Waypoint { place: locator.world_at(place)?, name }));
    tracks.waypoints.extend(
        waypoints.filter(|point| point.place.min_element() >= 0.0 && point.place.cmple(extent).all()),
    );
    TrackFile { tracks, first_route }
}

/// In degrees east and north, the short way round.
fn way(from: LatLon, to: LatLon) -> DVec2 {
    DVec2::new((to.longitude - from.longitude + 180.0).rem_euclid(360.0) - 180.0, to.latitude - from.latitude)
}

/// The last of the points is at `from`. A NaN breaks the line.
fn extend_line(points: &mut Vec<DVec2>, [from, to]: [LatLon; 2], locator: &Locator, extent: DVec2) {
    let (way, end, [west, _, east, _]) =
        (way(from, to), locator.world_at(to).unwrap_or(DVec2::NAN), locator.bounds());
    let jumps =
        east - west > 180.0 && points.last().is_some_and(|start| (end - *start).x.abs() > extent.x / 2.0);
    if way.length() > if jumps { SEAM } else { LONGEST_STEP } {
        let middle =
            LatLon { latitude: from.latitude + way.y / 2.0, longitude: from.longitude + way.x / 2.0 };
        extend_line(points, [from, middle], locator, extent);
        return extend_line(points, [middle, to], locator, extent);
    }
    points.extend(jumps.then_some(DVec2::NAN).into_iter().chain([end]));
}
