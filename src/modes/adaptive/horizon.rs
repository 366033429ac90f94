//! Horizon culling: land is visited from near to far, and what stays below the skyline so far is hidden
//! (Downs, Möller and Séquin, "Occlusion Horizons for Driving through Urban Scenery", 2001).
//!
//! The skyline is kept as a level camera with the same heading would see it. There uprights stay upright
//! and straight lines straight, however the real camera pitches or rolls.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles, Vec4};

use crate::lod::View;
use crate::terrain::{Bounds, Grid, Patch, Scale};

/// Upright slices of the view.
const COLUMNS: usize = 256;
/// Lines across a node in each direction, and segments in each line.
const LINES: usize = 4;
const SEGMENTS: usize = 8;
/// A point is projected only if it is less than this many times as far aside as ahead.
const WELL_AHEAD: f32 = 64.0;
/// Rasterising can move an edge by a fraction of a pixel.
const MARGIN_PIXELS: f32 = 0.5;

pub(crate) struct Horizon {
    eye: DVec3,
    /// Level directions, scaled so that `right · p / ahead · p` counts columns from the left.
    right: Vec2,
    ahead: Vec2,
    /// The margin, in columns and in slope.
    margin: Vec2,
    /// Throughout each column, all that lies further off and below this slope is hidden.
    slopes: [f32; COLUMNS],
}

impl Horizon {
    /// `None` where land may not hide what is behind it, or where the view is too steep to gain by it.
    pub fn new(view: &View) -> Option<Self> {
        const WIDEST: f32 = 4.0;
        let ahead = view.camera.forward().xz().try_normalize()?.as_vec2();
        let rays = view.corner_rays().map(|ray| ray.xz().as_vec2());
        if !view.from_above || rays.iter().any(|ray| ahead.perp_dot(*ray).abs() >= WIDEST * ahead.dot(*ray)) {
            return None;
        }
        let across = rays.map(|ray| ahead.perp_dot(ray) / ahead.dot(ray));
        let (left, right) =
            (across.into_iter().fold(WIDEST, f32::min), across.into_iter().fold(-WIDEST, f32::max));
        let columns_per_unit = COLUMNS as f32 / (right - left);
        let margin = MARGIN_PIXELS / view.focal_length() as f32;
        Some(Self {
            eye: view.camera.eye,
            right: (ahead.perp() - ahead * left) * columns_per_unit,
            ahead,
            margin: Vec2::new(margin * columns_per_unit, margin),
            slopes: [f32::NEG_INFINITY; COLUMNS],
        })
    }

    /// Whether the land added so far hides all of the box that is in view.
    pub fn hides(&self, bounds: &Bounds) -> bool {
        let (min, max) = ((bounds.min - self.eye).as_vec3(), (bounds.max - self.eye).as_vec3());
        // The four corners of the top, at once.
        let (x, z) = (Vec4::new(min.x, max.x, min.x, max.x), Vec4::new(min.z, min.z, max.z, max.z));
        let depths = x * self.ahead.x + z * self.ahead.y;
        if (depths * WELL_AHEAD).cmple(x.abs().max(z.abs())).any() {
            return false;
        }
        let (columns, slopes) = ((x * self.right.x + z * self.right.y) / depths, max.y / depths);
        let (low, high) = (
            columns.min_element() - self.margin.x,
            Vec2::new(columns.max_element(), slopes.max_element()) + self.margin,
        );
        let [first, last] = [low, high.x].map(|column| (column as usize).min(COLUMNS - 1));
        self.slopes[first..=last].iter().all(|&slope| slope > high.y)
    }

    /// Adds a node whose drawn surface is nowhere more than `error` below the true one.
    pub fn add(&mut self, bounds: &Bounds, ridges: &Ridges, error: f64) {
        let corner = (bounds.min - self.eye - DVec3::Y * error).as_vec3();
        let towards = (bounds.centre() - self.eye).abs();
        let facing = if towards.z > towards.x { &ridges.west_to_east } else { &ridges.north_to_south };
        for line in facing {
            let mut places = line.map(|point| self.project(corner + point));
            if (corner + line[0]).xz().perp_dot((corner + line[SEGMENTS]).xz()) < 0.0 {
                places.reverse();
            }
            self.add_line(places.into_iter().flatten());
        }
    }

    /// Raises each column that a line, given from left to right, crosses whole.
    fn add_line(&mut self, mut places: impl Iterator<Item = Vec2>) {
        let Some(mut from) = places.next() else { return };
        let mut boundary = from.x.ceil().max(0.0) as usize;
        let mut lowest = f32::NEG_INFINITY;
        for to in places {
            let rise = (to.y - from.y) / (to.x - from.x);
            while boundary <= COLUMNS && (boundary as f32) < to.x {
                let slope = from.y + rise * (boundary as f32 - from.x);
                if let Some(column) = boundary.checked_sub(1) {
                    self.slopes[column] = self.slopes[column].max(lowest.min(slope));
                }
                (lowest, boundary) = (slope, boundary + 1);
            }
            (lowest, from) = (lowest.min(to.y), to);
        }
    }

    /// The column and slope of a point relative to the eye, if it is well ahead.
    fn project(&self, point: Vec3) -> Option<Vec2> {
        let depth = self.ahead.dot(point.xz());
        (depth * WELL_AHEAD > point.xz().abs().max_element())
            .then(|| Vec2::new(self.right.dot(point.xz()), point.y) / depth)
    }
}

/// Lines across a node that never rise above its ground, relative to the low north-west corner of its box.
pub(crate) struct Ridges {
    west_to_east: [[Vec3; SEGMENTS + 1]; LINES],
    north_to_south: [[Vec3; SEGMENTS + 1]; LINES],
}

impl Ridges {
    pub fn under(patch: &Patch, scale: &Scale) -> Self {
        let surface = patch.surface();
        let heights: &Grid<f32> = surface.heights;
        let point = |index| {
            let position = surface.position(index).as_vec2();
            Vec3::new(position.x, heights[index] - patch.range.low - patch.slack, position.y)
                * scale.axes().as_vec3()
        };
        let last = heights.size() - 1;
        let middle_of = |band: usize, last: u32| (2 * band as u32 + 1) * last / (2 * LINES as u32);
        Self {
            west_to_east: std::array::from_fn(|band| {
                line_under(last.x, |column| point([column, middle_of(band, last.y)].into()))
            }),
            north_to_south: std::array::from_fn(|band| {
                line_under(last.y, |row| point([middle_of(band, last.x), row].into()))
            }),
        }
    }
}

/// A few of the points 0 to `last`, lowered until the line through them is under all the others.
fn line_under(last: u32, point: impl Fn(u32) -> Vec3) -> [Vec3; SEGMENTS + 1] {
    let knot = |i: usize| i as u32 * last / SEGMENTS as u32;
    let sags: [f32; SEGMENTS] = std::array::from_fn(|segment| {
        let (from, to) = (point(knot(segment)), point(knot(segment + 1)));
        let along = |point: Vec3| (point - from).xz().element_sum();
        let between = (knot(segment) + 1..knot(segment + 1)).map(&point);
        between.map(|point| from.y + (to.y - from.y) * along(point) / along(to) - point.y).fold(0.0, f32::max)
    });
    std::array::from_fn(|i| {
        point(knot(i)) - Vec3::Y * sags[i.saturating_sub(1)].max(sags[i.min(SEGMENTS - 1)])
    })
}
