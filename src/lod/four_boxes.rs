//! Boxes laid out so that one instruction works on four of them.

use glam::{DVec3, Vec3, Vec4};

use crate::terrain::Bounds;

/// For each of x, y and z, a lane for each box. Distances count from the origin, which is the eye when they are
/// culled.
#[derive(Clone, Copy)]
pub(crate) struct FourBoxes {
    pub min: [Vec4; 3],
    pub max: [Vec4; 3],
}

impl FourBoxes {
    /// One box in every lane.
    pub fn splat(bounds: &Bounds, origin: DVec3) -> Self {
        let lanes = |corner: DVec3| (corner - origin).as_vec3().to_array().map(Vec4::splat);
        Self { min: lanes(bounds.min), max: lanes(bounds.max) }
    }

    /// How far each box reaches in a direction, times that direction's length.
    #[inline(always)]
    pub fn reach(&self, direction: Vec3) -> Vec4 {
        let along = |axis: usize| (self.min[axis] * direction[axis]).max(self.max[axis] * direction[axis]);
        along(0) + along(1) + along(2)
    }

    /// From the origin to the nearest point of each box.
    #[inline(always)]
    pub fn distances(&self) -> Vec4 {
        let gap = |axis: usize| self.min[axis].max(-self.max[axis]).max(Vec4::ZERO);
        (gap(0) * gap(0) + gap(1) * gap(1) + gap(2) * gap(2)).map(f32::sqrt)
    }
}
