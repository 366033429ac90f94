//! Horizon culling: land is visited from near to far, and what stays below the skyline so far is hidden
//! (Downs, Möller and Séquin, "Occlusion Horizons for Driving through Urban Scenery", 2001).
//!
//! The skyline is kept as a level camera with the same heading would see it. There uprights stay upright
//! and straight lines straight, however the real camera pitches or rolls.

use glam::{BVec4A, DVec3, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};

use crate::lod::{Bend, FourBoxes, View};
use crate::terrain::{Bounds, Patch, Scale};

/// The skyline has one height in each of this many upright slices of the view.
const COLUMNS: usize = 128;
/// Segments in each of the four lines across a node.
const SEGMENTS: usize = 8;
/// A point is projected only if it is less than this many times as far aside as ahead.
const WELL_AHEAD: f32 = 64.0;
/// Rasterising can move an edge by a fraction of a pixel.
const MARGIN_PIXELS: f32 = 0.5;

pub(crate) struct Horizon {
    eye: DVec3,
    /// Level directions, scaled so that `right · p / ahead · p` is the column of a point p, counted from the left.
    right: Vec2,
    ahead: Vec2,
    /// [`MARGIN_PIXELS`], in columns and in slope.
    margin: Vec2,
    /// The skyline, as height over depth. Throughout each column, all that lies further off and below this slope is
    /// hidden.
    slopes: [f32; COLUMNS],
}

/// Where the level camera sees four points.
#[derive(Clone, Copy)]
struct Projected {
    columns: Vec4,
    slopes: Vec4,
    /// Whether each point is far enough ahead for its column and its slope to mean anything.
    is_ahead: BVec4A,
}

/// Where the level camera sees one point of each of a node's four ridges.
#[derive(Clone, Copy, Default)]
struct Knots {
    /// NaN for a point that is not ahead.
    columns: [f32; 4],
    slopes: [f32; 4],
}

impl Horizon {
    /// `None` where land may not hide what is behind it, or where the view is too steep to gain by it.
    pub fn new(view: &View) -> Option<Self> {
        /// How many times further aside than ahead a corner of the picture may look.
        const WIDEST: f32 = 4.0;
        let ahead = view.camera.forward().xz().try_normalize()?.as_vec2();
        let rays = view.corner_rays().map(|ray| ray.xz().as_vec2());
        let is_too_wide = |ray: &Vec2| ahead.perp_dot(*ray).abs() >= WIDEST * ahead.dot(*ray);
        if !view.from_above || rays.iter().any(is_too_wide) {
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

    /// `candidates` has a bit for each box to test. Returns the bits of those that the skyline does not hide.
    #[inline(always)]
    pub fn showing(&self, FourBoxes { min, max }: &FourBoxes, candidates: u32) -> u32 {
        // The rectangle round each box's top, as the level camera sees it.
        let mut left = Vec4::INFINITY;
        let mut right = Vec4::NEG_INFINITY;
        let mut top = Vec4::NEG_INFINITY;
        let mut may_hide = BVec4A::TRUE;
        for (x, z) in [(min[0], min[2]), (max[0], min[2]), (min[0], max[2]), (max[0], max[2])] {
            let Projected { columns, slopes, is_ahead } = self.project(x, max[1], z);
            left = left.min(columns);
            right = right.max(columns);
            top = top.max(slopes);
            may_hide &= is_ahead;
        }
        let column_at = |columns: Vec4| columns.min(Vec4::splat(COLUMNS as f32 - 1.0)).as_uvec4();
        let left = column_at(left - self.margin.x);
        let right = column_at(right + self.margin.x);
        let top = top + self.margin.y;
        let tested = may_hide.bitmask() & candidates;
        let mut showing = candidates;
        for lane in (0..4).filter(|lane| tested >> lane & 1 == 1) {
            let skyline = &self.slopes[left[lane] as usize..right[lane] as usize + 1];
            if skyline.iter().all(|&slope| slope > top[lane]) {
                showing ^= 1 << lane;
            }
        }
        showing
    }

    /// Raises the skyline to the ridges of a node, whose drawn surface is nowhere more than `error` below the true one.
    pub fn add(&mut self, bounds: &Bounds, bend: &Bend, ridges: &Ridges, error: f64) {
        // The planet's curve is taken as a tilt, and the ridges are lowered by all that the tilt leaves out.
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

        // The ridges that run across the line of sight cover the most columns.
        let towards = (bounds.centre() - self.eye).abs();
        let facing = if towards.z > towards.x { &ridges.west_to_east } else { &ridges.north_to_south };
        let mut knots = [Knots::default(); SEGMENTS + 1];
        let mut is_ever_highest = BVec4A::FALSE;
        for (knot, [x, y, z]) in knots.iter_mut().zip(facing.iter().copied().map(placed)) {
            let Projected { columns, slopes, is_ahead } = self.project(x, y, z);
            *knot =
                Knots { columns: Vec4::select(is_ahead, columns, Vec4::NAN).into(), slopes: slopes.into() };
            is_ever_highest |= slopes.cmpge(Vec4::splat(slopes.max_element()));
        }

        // A ridge's turn about the eye is negative if it runs from right to left.
        let [first_x, _, first_z] = placed(facing[0]);
        let [last_x, _, last_z] = placed(facing[SEGMENTS]);
        let turns = first_x * last_z - first_z * last_x;
        let highest = is_ever_highest.bitmask();
        for (ridge, turn) in turns.to_array().into_iter().enumerate() {
            // A ridge that stays under the others would add next to nothing.
            if highest >> ridge & 1 == 0 {
                continue;
            }
            let places = knots.iter().map(|knot| Vec2::new(knot.columns[ridge], knot.slopes[ridge]));
            let line = places.filter(|place| !place.x.is_nan());
            if turn < 0.0 { self.add_line(line.rev()) } else { self.add_line(line) }
        }
    }

    /// Raises each column that a line crosses whole, to the line's lowest point there. The `places` run from left to
    /// right, and each is a column and a slope.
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

    /// Projects four points, which count from the eye.
    #[inline(always)]
    fn project(&self, x: Vec4, y: Vec4, z: Vec4) -> Projected {
        let depths = x * self.ahead.x + z * self.ahead.y;
        let is_ahead = (depths * WELL_AHEAD).cmpgt(x.abs().max(z.abs()));
        let per_depth = 1.0 / depths;
        let columns = (x * self.right.x + z * self.right.y) * per_depth;
        Projected { columns, slopes: y * per_depth, is_ahead }
    }
}

/// What a node hides things with: four lines each way across it, which never rise above its ground.
///
/// Each point is an x, a y and a z, with a lane for each line. They count from the low north-west corner of the node's
/// box.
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
    // How far each segment rises above the ground between its ends.
    let overshoots: [f32; SEGMENTS] = std::array::from_fn(|segment| {
        let from = point(knot(segment));
        let to = point(knot(segment + 1));
        let along = |point: Vec3| (point - from).xz().element_sum();
        let between = (knot(segment) + 1..knot(segment + 1)).map(&point);
        between.map(|point| from.y + (to.y - from.y) * along(point) / along(to) - point.y).fold(0.0, f32::max)
    });
    std::array::from_fn(|i| {
        let before = overshoots[i.saturating_sub(1)];
        let after = overshoots[i.min(SEGMENTS - 1)];
        point(knot(i)) - Vec3::Y * before.max(after)
    })
}
