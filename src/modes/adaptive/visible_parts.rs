//! Which of a node's sixteen parts show, and how near the nearest of those is.
//!
//! A row of four parts is tested at once, with one part in each lane of a vector.

use glam::{BVec4A, UVec4, Vec3, Vec4};

use super::horizon::Horizon;
use super::parts::PartSet;
use super::summary::{PartRow, Summary};
use crate::lod::{Bend, FourBoxes, PixelScale, View};

/// Ground is taken to face the eye by this share of its part's steepest slope. Little of it is that steep, and less of
/// it slopes straight towards the eye.
const SLOPE_SHARE: f32 = 0.75;
/// However slanted the ground, its texels are no longer than this many times those of ground that faces the eye.
const MAX_SLANT: f32 = 4.0;

/// The parts of a node that show, and how large they look.
#[derive(Clone, Copy)]
pub(super) struct VisibleParts {
    /// The parts that are in view and not behind the horizon.
    pub parts: PartSet,
    /// How large things look in the nearest of those parts.
    pub pixel_scale: PixelScale,
    /// The least length of ground that a pixel covers along its longer side, by which a GPU chooses its mipmap.
    pub footprint: f64,
}

impl VisibleParts {
    /// `whole` is the pixel scale of the whole node. The drawn ground may be `margin` above or below the summary's.
    pub fn new(
        view: &View,
        horizon: Option<&Horizon>,
        summary: &Summary,
        bend: &Bend,
        whole: PixelScale,
        margin: f64,
    ) -> Self {
        let eye = view.camera.eye;
        let bounds = bend.applied_to(&summary.bounds);
        let is_all_in_view = view.sees_whole(&bounds);
        let placing = Placing {
            min_offset: (summary.corner + bend.shift - bend.spread - eye).as_vec3(),
            max_offset: (summary.corner + bend.shift + bend.spread - eye).as_vec3(),
            margin: margin as f32,
            node: FourBoxes::splat(&bounds, eye),
        };
        let mut parts = 0;
        let mut nearest = Vec4::INFINITY;
        // The depth at which ground that faces the eye would have the same footprint.
        let mut nearest_as_if_facing = Vec4::INFINITY;
        for (first_bit, row) in (0..).step_by(4).zip(&summary.rows) {
            let boxes = placing.boxes(row);
            let in_view = if is_all_in_view { row.parts } else { row.parts & view.sees_of(&boxes) };
            let showing = match horizon {
                Some(horizon) if in_view != 0 => horizon.showing(&boxes, in_view),
                _ => in_view,
            };
            if showing == 0 {
                continue;
            }
            parts |= (showing as PartSet) << first_bit;
            if let Some(depths) = view.least_depths(&boxes, placing.margin) {
                let depths = depths.max(Vec4::splat(f32::MIN_POSITIVE));
                let depths = Vec4::select(lanes(showing), depths, Vec4::INFINITY);
                nearest = nearest.min(depths);
                nearest_as_if_facing = nearest_as_if_facing.min(depths / facing(&boxes, depths, row.slopes));
            }
        }
        Self {
            parts,
            pixel_scale: at_nearest(whole, nearest),
            footprint: at_nearest(whole, nearest_as_if_facing).pixel_length(),
        }
    }
}

/// Takes the boxes of a summary's parts to boxes that count from the eye, and hold the land as it is drawn.
struct Placing {
    /// What to add to the boxes' low and high corners. The two differ by how unevenly the planet bends the node.
    min_offset: Vec3,
    max_offset: Vec3,
    /// How far the boxes grow, up and down.
    margin: f32,
    /// The whole node's box, which no mesh leaves however coarse it is.
    node: FourBoxes,
}

impl Placing {
    #[inline(always)]
    fn boxes(&self, row: &PartRow) -> FourBoxes {
        let moved = |[x, y, z]: [Vec4; 3], offset: Vec3| [x + offset.x, y + offset.y, z + offset.z];
        let mut min = moved(row.boxes.min, self.min_offset);
        let mut max = moved(row.boxes.max, self.max_offset);
        min[1] = (min[1] - self.margin).max(self.node.min[1]);
        max[1] = (max[1] + self.margin).min(self.node.max[1]);
        FourBoxes { min, max }
    }
}

/// How squarely each part's ground can face the eye: about the sine of the angle between the ground and the line of
/// sight.
#[inline(always)]
fn facing(boxes: &FourBoxes, depths: Vec4, slopes: Vec4) -> Vec4 {
    let slope_of_sight = (boxes.min[1] + boxes.max[1]).abs() / (2.0 * depths);
    (slope_of_sight + SLOPE_SHARE * slopes).max(Vec4::splat(MAX_SLANT.recip())).min(Vec4::ONE)
}

/// A mask with the lanes whose bits are set.
#[inline(always)]
fn lanes(bits: u32) -> BVec4A {
    BVec4A::from_array((UVec4::splat(bits) & UVec4::new(1, 2, 4, 8)).cmpne(UVec4::ZERO).into())
}

/// The node's pixel scale at the least of four depths. If no depth was found, it is that of the whole node.
#[inline(always)]
fn at_nearest(whole: PixelScale, depths: Vec4) -> PixelScale {
    let depth = depths.min_element();
    if depth.is_finite() { whole.beyond(depth.into()) } else { whole }
}
