//! What an error in height counts for where it moves contours.
//!
//! It moves a contour by the error divided by the slope. So the accuracy that a plain needs would give mountains many
//! triangles to a pixel, and would not move their lines.

use glam::Vec3Swizzles;

use super::curvature::Curvature;
use crate::terrain::Bounds;

/// In pixels. A wider box may hold a large plain beside its hills, so its relief says too little of its slopes.
const MAX_WIDTH: f64 = 64.0;
/// A box's slopes are taken to rise by its whole relief this many times across it: once to each side of a valley.
const SLOPES_ACROSS: f64 = 2.0;
/// The stretch that is kept on the steepest ground, for the level rims and valley floors there.
const MIN_STRETCH: f64 = 8.0;

/// The stretch that a view's contours call for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ContourStretch {
    on_plains: f64,
    /// A height below all the ground, which only the walls round a gap reach.
    below_ground: f64,
}

impl ContourStretch {
    /// `map` is the box round all the land.
    pub fn new(on_plains: f64, map: &Bounds) -> Self {
        Self { on_plains, below_ground: map.min.y.midpoint(map.with_plinth().min.y) }
    }

    /// The stretch in a box of bent land, where a pixel is `pixel_length` long.
    pub(super) fn within(&self, bounds: &Bounds, pixel_length: f64, curvature: &Curvature) -> f64 {
        let width = bounds.size().xz().max_element();
        if width > MAX_WIDTH * pixel_length || self.has_walls(bounds, curvature) {
            return self.on_plains;
        }
        let slope = SLOPES_ACROSS * bounds.size().y / width;
        slope.recip().max(MIN_STRETCH).min(self.on_plains)
    }

    /// A box that holds a gap's walls is tall even on a plain.
    fn has_walls(&self, bounds: &Bounds, curvature: &Curvature) -> bool {
        let bend = curvature.bend(bounds);
        let unbent_bottom = bounds.min.y - bend.shift.y + bend.spread.y;
        unbent_bottom < self.below_ground
    }
}
