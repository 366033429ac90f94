//! From degrees to a map's world, with whatever is off the map cut away.

use glam::DVec2;

use super::TrackFile;
use super::strays::{LIKELY_JUMP, degrees_between, without_strays};
use super::survey::Survey;
use crate::formats::map::{ReadError, Result};
use crate::geo::{LatLon, Locator};
use crate::tracks::{Line, Route, Tracks, Waypoint, parts_on_map};

const MAX_POINTS: f64 = 1e6;
/// A line is cut into steps of at most this many degrees, since a place that is far off the map cannot be put on it.
const MAX_STEP: f64 = 5.0;
/// At the edge of a map of the whole planet, a line is cut to within this many degrees.
const SEAM_STEP: f64 = 1e-5;

/// The points that long steps are cut at count too.
pub(super) fn check_count(survey: &Survey) -> Result<()> {
    let steps = survey.lines().flat_map(|line| line.windows(2));
    let points = steps.map(|ends| (degrees_between(ends[0], ends[1]).length() / MAX_STEP).max(1.0));
    if points.sum::<f64>() + survey.points.len() as f64 > MAX_POINTS {
        return Err(ReadError::unsupported(
            "a file of tracks with over 1,000,000 points",
            "simplify or split it",
        ));
    }
    Ok(())
}

/// The map's world runs from 0 to `extent`.
pub(super) fn put_on_map(survey: Survey, locator: &Locator, extent: DVec2) -> TrackFile {
    let guesses = survey.guesses();
    let mut tracks = Tracks::default();
    let mut recorded = Route::default();
    let mut drawn = Route::default();
    for path in &survey.paths {
        let parts = Vec::from_iter(path.pieces.iter().flat_map(|piece| line_on_map(piece, locator, extent)));
        let joined = path.pieces.concat();
        let steady = without_strays(&joined, LIKELY_JUMP);
        let to_follow =
            if steady == joined { parts.concat() } else { line_on_map(&steady, locator, extent).concat() };
        let route = if path.is_recorded { &mut recorded } else { &mut drawn };
        route.extend_if_near(&to_follow);
        tracks.lines.extend(parts.into_iter().map(|points| Line { points, colour: Line::COLOUR }));
    }
    for (place, name) in survey.points {
        if let Some(place) = locator.world_at(place)
            && place.min_element() >= 0.0
            && place.cmple(extent).all()
        {
            tracks.waypoints.push(Waypoint { place, name });
        }
    }
    let recorded = recorded.into_points();
    let first_route = if recorded.is_empty() { drawn.into_points() } else { recorded };
    TrackFile { tracks, first_route, guesses }
}

/// The parts of a line that lie on the map.
fn line_on_map(line: &[LatLon], locator: &Locator, extent: DVec2) -> Vec<Vec<DVec2>> {
    let mut points = Vec::from_iter(line.first().map(|&first| locator.world_at(first).unwrap_or(DVec2::NAN)));
    for ends in line.windows(2) {
        extend_line(&mut points, [ends[0], ends[1]], locator, extent);
    }
    parts_on_map(&points, extent)
}

/// The last of the points is at `from`. A NaN breaks the line.
fn extend_line(points: &mut Vec<DVec2>, [from, to]: [LatLon; 2], locator: &Locator, extent: DVec2) {
    let way = degrees_between(from, to);
    let end = locator.world_at(to).unwrap_or(DVec2::NAN);
    let [west, _, east, _] = locator.bounds();
    let crosses_seam =
        east - west > 180.0 && points.last().is_some_and(|start| (end - *start).x.abs() > extent.x / 2.0);
    let max_step = if crosses_seam { SEAM_STEP } else { MAX_STEP };
    if way.length() > max_step {
        let middle =
            LatLon { latitude: from.latitude + way.y / 2.0, longitude: from.longitude + way.x / 2.0 };
        extend_line(points, [from, middle], locator, extent);
        extend_line(points, [middle, to], locator, extent);
        return;
    }
    if crosses_seam {
        points.push(DVec2::NAN);
    }
    points.push(end);
}
