//! Lines laid on the ground, and the few of their points that a view needs.
//!
//! A file may list its lines and points in any order. They are laid on the ground in Z order, which keeps neighbours
//! together, so that streamed land does not have to read a tile again for each.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::clip;
use super::lines::{Line, Tracks, Waypoint};
use crate::lod::View;
use crate::mesh::z_order;
use crate::terrain::{Bounds, LandReader, Source};

/// Lines that cross more edges of the grid than this follow a coarser one.
const MAX_CROSSINGS: f64 = 1e6;
/// A line is drawn within this many pixels of its place.
pub(super) const TOLERANCE: f64 = 0.25;

pub(super) struct DrapedTracks {
    pub lines: Vec<DrapedLine>,
    /// The waypoints on the map, the highest first.
    pub waypoints: Vec<DrapedWaypoint>,
    /// The same ones, in Z order.
    pub waypoints_by_place: Vec<DrapedWaypoint>,
}

#[derive(Clone, Copy)]
pub(super) struct DrapedWaypoint {
    /// Its index in the tracks.
    pub number: usize,
    pub point: DVec3,
}

/// A binary tree of spans, each split at its middle point.
pub(super) struct DrapedLine {
    pub colour: [u8; 3],
    points: Vec<DVec3>,
    /// For each point, how far the span that it splits strays from a straight line.
    deviations: Vec<f64>,
}

impl DrapedTracks {
    /// Waits for the tiles under them.
    pub fn new(tracks: &Tracks, land: &LandReader) -> Self {
        let lines = drape_lines(&tracks.lines, land);
        let waypoints_by_place = drape_waypoints(&tracks.waypoints, land);
        let mut waypoints = waypoints_by_place.clone();
        waypoints.sort_by(|a, b| b.point.y.total_cmp(&a.point.y).then(a.number.cmp(&b.number)));
        Self { lines, waypoints, waypoints_by_place }
    }
}

/// The parts of the lines that are on the map, in the order given.
fn drape_lines(lines: &[Line], land: &LandReader) -> Vec<DrapedLine> {
    let spacing = land.scale().spacing;
    let extent = land.land.bounds().max.xz();
    let parts = Vec::from_iter(
        lines
            .iter()
            .flat_map(|line| parts_on_map(&line.points, extent).into_iter().map(|part| (part, line.colour))),
    );
    let segments = parts.iter().flat_map(|(part, _)| part.windows(2));
    let crossings: f64 = segments.map(|ends| 2.0 * ((ends[1] - ends[0]) / spacing).abs().element_sum()).sum();
    let cell = spacing * (crossings / MAX_CROSSINGS).ceil().max(1.0);

    let mut draped = Vec::with_capacity(parts.len());
    for number in in_z_order(parts.iter().map(|(part, _)| part[0]), spacing) {
        let (part, colour) = &parts[number];
        let places = part.windows(2).flat_map(|ends| crossings_between(ends[0], ends[1], cell));
        let places = places.chain(part.last().copied()).map(|place| place.clamp(DVec2::ZERO, extent));
        let points = places.filter_map(|place| on_ground(place, land));
        draped.push((number, DrapedLine::new(points.collect(), *colour)));
    }
    // Where lines cross, the later one is drawn on top.
    draped.sort_unstable_by_key(|&(number, _)| number);
    draped.into_iter().map(|(_, line)| line).collect()
}

/// Those on the map, in Z order.
fn drape_waypoints(waypoints: &[Waypoint], land: &LandReader) -> Vec<DrapedWaypoint> {
    let places = waypoints.iter().map(|waypoint| waypoint.place);
    let drape =
        |number: usize| Some(DrapedWaypoint { number, point: on_ground(waypoints[number].place, land)? });
    in_z_order(places, land.scale().spacing).into_iter().filter_map(drape).collect()
}

/// The indices of some places, in the Z order of their cells.
fn in_z_order(places: impl Iterator<Item = DVec2>, spacing: DVec2) -> Vec<usize> {
    let keys = Vec::from_iter(places.map(|place| z_order((place / spacing).as_uvec2())));
    let mut indices = Vec::from_iter(0..keys.len());
    indices.sort_by_key(|&index| keys[index]);
    indices
}

/// `None` off the map.
fn on_ground(place: DVec2, land: &LandReader) -> Option<DVec3> {
    Some(DVec3::new(place.x, land.height_at(place)?, place.y))
}

/// The runs of a line that lie on a map, whose far corner is at `extent`.
pub(crate) fn parts_on_map(points: &[DVec2], extent: DVec2) -> Vec<Vec<DVec2>> {
    let within = |place: DVec2| [place.x, place.y, extent.x - place.x, extent.y - place.y];
    let mut parts = Vec::<Vec<DVec2>>::new();
    let mut goes_on = false;
    for ends in points.windows(2) {
        let shares = clip::inside(within(ends[0]), within(ends[1]));
        if let Some([from, to]) = shares.map(|shares| shares.map(|share| ends[0].lerp(ends[1], share))) {
            match parts.last_mut() {
                Some(part) if goes_on => part.push(to),
                _ => parts.push(vec![from, to]),
            }
        }
        goes_on = shares.is_some_and(|[_, end]| end == 1.0);
    }
    parts
}

/// The start of a segment, and each place where the ground folds under it: at the cells' sides and diagonals.
fn crossings_between(from: DVec2, to: DVec2, cell: DVec2) -> impl Iterator<Item = DVec2> {
    let mut shares = vec![0.0];
    for across in [DVec2::X, DVec2::Y, DVec2::ONE] {
        let start = across.dot(from / cell);
        let end = across.dot(to / cell);
        let folds = start.min(end).floor() as i64 + 1..start.max(end).ceil() as i64;
        shares.extend(folds.map(|fold| (fold as f64 - start) / (end - start)));
    }
    shares.sort_by(f64::total_cmp);
    shares.into_iter().map(move |share| from.lerp(to, share))
}

impl DrapedLine {
    fn new(points: Vec<DVec3>, colour: [u8; 3]) -> Self {
        let mut line = Self { colour, deviations: vec![0.0; points.len()], points };
        line.measure(0, line.points.len().saturating_sub(1));
        line
    }

    fn measure(&mut self, first: usize, last: usize) {
        if last - first < 2 {
            return;
        }
        let start = self.points[first];
        let middle = first.midpoint(last);
        let chord = self.points[last] - start;
        let per_length = chord.length_squared().max(f64::MIN_POSITIVE).recip();
        let distances = self.points[first + 1..last].iter().map(|&point| {
            (point - start).distance(chord * ((point - start).dot(chord) * per_length).clamp(0.0, 1.0))
        });
        self.deviations[middle] = distances.fold(0.0, f64::max);
        self.measure(first, middle);
        self.measure(middle, last);
    }

    /// Gives the segments that are in view, each as long as it can be.
    pub fn select(&self, view: &View, add: &mut impl FnMut([DVec3; 2])) {
        if self.points.len() > 1 {
            self.select_between(0, self.points.len() - 1, view, add);
        }
    }

    fn select_between(&self, first: usize, last: usize, view: &View, add: &mut impl FnMut([DVec3; 2])) {
        let ends @ [from, to] = [self.points[first], self.points[last]];
        let middle = first.midpoint(last);
        let deviation = if last - first > 1 { self.deviations[middle] } else { 0.0 };
        let bounds = view.bent(&Bounds { min: from.min(to) - deviation, max: from.max(to) + deviation });
        if !view.sees(&bounds) {
            return;
        }
        let scale = view.rough_pixel_scale(&bounds);
        let error = deviation + scale.sag(from.xz().distance_squared(to.xz()));
        if last - first == 1 || error <= TOLERANCE * scale.pixel_length() {
            return add(ends);
        }
        self.select_between(first, middle, view, add);
        self.select_between(middle, last, view, add);
    }
}
