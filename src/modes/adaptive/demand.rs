//! What a view asks of a node, going by those of its parts that show.

use glam::{BVec4A, UVec4, Vec4};

use super::horizon::Horizon;
use super::parts::PartSet;
use super::summary::Summary;
use crate::lod::{Bend, FourBoxes, PixelScale, View};

/// A part's steepest slope is only sampled, so the true one is taken to be this many times that.
const SLOPE_MARGIN: f32 = 1.5;
/// However slanted the ground, its texels are no longer than this many times those of ground that faces the eye.
const MAX_SLANT: f32 = 4.0;

#[derive(Clone, Copy)]
pub(super) struct Demand {
    pub parts: PartSet,
    /// Of the nearest of them.
    pub pixel_scale: PixelScale,
    /// The least ground that a pixel covers, along its longer side. A GPU chooses its mipmap by that.
    pub footprint: f64,
}

impl Demand {
    /// `whole` is the pixel scale of all the node, whose drawn ground is within `margin` of its summary's.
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
        let node = FourBoxes::splat(&bounds, eye);
        let corners =
            [-bend.spread, bend.spread].map(|spread| (summary.corner + bend.shift + spread - eye).as_vec3());
        let mut parts = 0;
        let mut nearest = Vec4::INFINITY;
        let mut nearest_facing = Vec4::INFINITY;
        for (shift, row) in (0..).step_by(4).zip(&summary.rows) {
            let [mut min, mut max] = [(row.boxes.min, corners[0]), (row.boxes.max, corners[1])]
                .map(|([x, y, z], corner)| [x + corner.x, y + corner.y, z + corner.z]);
            min[1] = (min[1] - margin as f32).max(node.min[1]);
            max[1] = (max[1] + margin as f32).min(node.max[1]);
            let boxes = FourBoxes { min, max };
            let in_view = if is_all_in_view { row.parts } else { row.parts & view.sees_of(&boxes) };
            let showing =
                horizon.filter(|_| in_view != 0).map_or(in_view, |horizon| horizon.showing(&boxes, in_view));
            if showing == 0 {
                continue;
            }
            parts |= (showing as PartSet) << shift;
            if let Some(depths) = view.least_depths(&boxes, margin as f32) {
                let shows = BVec4A::from_array(
                    (UVec4::splat(showing) & UVec4::new(1, 2, 4, 8)).cmpne(UVec4::ZERO).into(),
                );
                let depths = Vec4::select(shows, depths.max(Vec4::splat(f32::MIN_POSITIVE)), Vec4::INFINITY);
                let facing = (min[1] + max[1]).abs() / (2.0 * depths) + SLOPE_MARGIN * row.slopes;
                nearest = nearest.min(depths);
                nearest_facing =
                    nearest_facing.min(depths / facing.max(Vec4::splat(MAX_SLANT.recip())).min(Vec4::ONE));
            }
        }
        let beyond = |depths: Vec4| {
            if depths.min_element().is_finite() { whole.beyond(depths.min_element().into()) } else { whole }
        };
        Self { parts, pixel_scale: beyond(nearest), footprint: beyond(nearest_facing).pixel_length() }
    }
}
