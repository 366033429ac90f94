//! Horizon culling: land is visited from near to far, and what stays below the skyline so far is hidden
//! (Downs, Möller and Séquin, "Occlusion Horizons for Driving through Urban Scenery", 2001).
//!
//! The skyline is kept as a level camera with the same heading would see it. There uprights stay upright
//! and straight lines straight, however the real camera pitches or rolls.

use glam::{BVec4A, DVec3, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};

use crate::lod::{Bend, FourBoxes, View};
use crate::terrain::{Bounds, Patch, Scale};

/// Upright slices of the view.
const COLUMNS: usize = 128;
/// Segments in each of the four lines across a node.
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
        let left = across.into_iter().fold(WIDEST, f32::min);
        let right = across.into_iter().fold(-WIDEST, f32::max);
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
        self.showing(&FourBoxes::splat(bounds, self.eye), 1) == 0
    }

    /// Of the boxes that have a bit in `candidates`, those that it does not hide.
    #[inline(always)]
    pub fn showing(&self, FourBoxes { min, max }: &FourBoxes, candidates: u32) -> u32 {
        let mut left = Vec4::INFINITY;
        let mut right = Vec4::NEG_INFINITY;
        let mut top = Vec4::NEG_INFINITY;
        let mut may_hide = BVec4A::TRUE;
        for (x, z) in [(min[0], min[2]), (max[0], min[2]), (min[0], max[2]), (max[0], max[2])] {
            let (columns, slopes, is_ahead) = self.project(x, max[1], z);
            left = left.min(columns);
            right = right.max(columns);
            top = top.max(slopes);
            may_hide &= is_ahead;
        }
        let [left, right] = [left - self.margin.x, right + self.margin.x]
            .map(|columns| columns.min(Vec4::splat(COLUMNS as f32 - 1.0)).as_uvec4());
        let top = top + self.margin.y;
        let tested = may_hide.bitmask() & candidates;
        let mut showing = candidates;
        for lane in (0..4).filter(|lane| tested >> lane & 1 == 1) {
            if self.slopes[left[lane] as usize..right[lane] as usize + 1]
                .iter()
                .all(|&slope| slope > top[lane])
            {
                showing ^= 1 << lane;
            }
        }
        showing
    }

    /// Adds a node whose drawn surface is nowhere more than `error` below the true one.
    pub fn add(&mut self, bounds: &Bounds, bend: &Bend, ridges: &Ridges, error: f64) {
        let half = bounds.size() / 2.0;
        let [along_x, along_z] = bend.slopes;
        let shift = bend.shift - along_x * half.x - along_z * half.z - DVec3::Y * (error + bend.remainder);
        let corner = (bounds.min + shift - self.eye).as_vec3();
        let along_x = (along_x + DVec3::X).as_vec3();
        let along_z = (along_z + DVec3::Z).as_vec3();
        let placed = |[x, y, z]: [Vec4; 3]| {
            let on = |axis: usize| x * along_x[axis] + z * along_z[axis] + corner[axis];
            [on(0), on(1) + y, on(2)]
        };
        let towards = (bounds.centre() - self.eye).abs();
        let facing = if towards.z > towards.x { &ridges.west_to_east } else { &ridges.north_to_south };
        let mut places = [([0.0; 4], [0.0; 4]); SEGMENTS + 1];
        let mut is_ever_highest = BVec4A::FALSE;
        for (place, [x, y, z]) in places.iter_mut().zip(facing.iter().copied().map(placed)) {
            let (columns, slopes, is_ahead) = self.project(x, y, z);
            *place = (Vec4::select(is_ahead, columns, Vec4::NAN).into(), slopes.into());
            is_ever_highest |= slopes.cmpge(Vec4::splat(slopes.max_element()));
        }
        let [x, _, z] = placed(facing[0]);
        let [last_x, _, last_z] = placed(facing[SEGMENTS]);
        let turns = x * last_z - z * last_x;
        // A line that stays under the others would add next to nothing.
        let lines = is_ever_highest.bitmask();
        for (line, turn) in
            turns.to_array().into_iter().enumerate().filter(|(line, _)| lines >> line & 1 == 1)
        {
            let line = places
                .iter()
                .map(|(columns, slopes)| Vec2::new(columns[line], slopes[line]))
                .filter(|place| !place.x.is_nan());
            if turn < 0.0 { self.add_line(line.rev()) } else { self.add_line(line) }
        }
    }

    /// Raises each column that a line, given from left to right, crosses whole.
    fn add_line(&mut self, mut places: impl Iterator<Item = Vec2>) {
        let Some(mut from) = places.next() else { return };
        // The line is at `lowest` or above, all the way from the start of `column` to `from`.
        let mut column = from.x.floor().max(-1.0) as isize;
        let mut lowest = f32::NEG_INFINITY;
        for to in places {
            let end = (to.x as isize).min(COLUMNS as isize);
            if column < end && to.x > 0.0 {
                let rise = (to.y - from.y) / (to.x - from.x);
                let mut slope = from.y + rise * ((column + 1) as f32 - from.x);
                if column < 0 {
                    column = 0;
                    lowest = slope;
                    slope += rise;
                }
                for skyline in &mut self.slopes[column as usize..end as usize] {
                    *skyline = skyline.max(lowest.min(slope));
                    lowest = slope;
                    slope += rise;
                }
                column = end;
            }
            lowest = lowest.min(to.y);
            from = to;
        }
    }

    /// The columns and slopes of four points relative to the eye, and whether each is far enough ahead to have them.
    #[inline(always)]
    fn project(&self, x: Vec4, y: Vec4, z: Vec4) -> (Vec4, Vec4, BVec4A) {
        let depths = x * self.ahead.x + z * self.ahead.y;
        let is_ahead = (depths * WELL_AHEAD).cmpgt(x.abs().max(z.abs()));
        let per_depth = 1.0 / depths;
        ((x * self.right.x + z * self.right.y) * per_depth, y * per_depth, is_ahead)
    }
}

/// Four lines each way across a node that never rise above its ground, relative to the low north-west corner of its
/// box. Each point is an x, a y and a z, with a lane for each line.
pub(crate) struct Ridges {
    west_to_east: [[Vec4; 3]; SEGMENTS + 1],
    north_to_south: [[Vec4; 3]; SEGMENTS + 1],
}

impl Ridges {
    pub fn under(patch: &Patch, scale: &Scale) -> Self {
        let surface = patch.surface();
        let last = patch.heights.size() - 1;
        let point = |index| {
            let position = surface.position(index).as_vec2();
            Vec3::new(position.x, patch.heights[index] - patch.range.low - patch.slack, position.y)
                * scale.axes().as_vec3()
        };
        let [west_to_east, north_to_south] = [UVec2::X, UVec2::Y].map(|along| {
            let across = UVec2::ONE - along;
            let lines = [1, 3, 5, 7].map(|eighths| {
                line_under(last.dot(along), |i| point(along * i + across * (last * eighths / 8)))
            });
            std::array::from_fn(|knot| [0, 1, 2].map(|axis| Vec4::from(lines.map(|line| line[knot][axis]))))
        });
        Self { west_to_east, north_to_south }
    }
}

/// A few of the points 0 to `last`, lowered until the line through them is under all the others.
fn line_under(last: u32, point: impl Fn(u32) -> Vec3) -> [Vec3; SEGMENTS + 1] {
    let knot = |i: usize| i as u32 * last / SEGMENTS as u32;
    let sags: [f32; SEGMENTS] = std::array::from_fn(|segment| {
        let from = point(knot(segment));
        let to = point(knot(segment + 1));
        let along = |point: Vec3| (point - from).xz().element_sum();
        let between = (knot(segment) + 1..knot(segment + 1)).map(&point);
        between.map(|point| from.y + (to.y - from.y) * along(point) / along(to) - point.y).fold(0.0, f32::max)
    });
    std::array::from_fn(|i| {
        point(knot(i)) - Vec3::Y * sags[i.saturating_sub(1)].max(sags[i.min(SEGMENTS - 1)])
    })
}
