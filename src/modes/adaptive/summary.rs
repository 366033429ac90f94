//! What selection knows of a node before it is meshed.

use glam::{DVec3, UVec2, Vec2, Vec4};

use super::horizon::Ridges;
use super::parts::Parts;
use crate::lod::FourBoxes;
use crate::terrain::{Bounds, HeightRange, Patch, Region, Scale, Surface, coordinates};

pub(super) struct Summary {
    /// Holds the full-resolution surface.
    pub bounds: Bounds,
    /// What the parts' boxes count from.
    pub corner: DVec3,
    pub rows: [PartRow; 4],
    pub ridges: Ridges,
    /// A view that allows less error than this, in world units, needs the node's children.
    pub least_error: f64,
}

#[derive(Clone, Copy)]
pub(super) struct PartRow {
    /// A bit for each part that exists.
    pub parts: u32,
    pub boxes: FourBoxes,
    /// About the steepest in each.
    pub slopes: Vec4,
}

impl Summary {
    pub fn new(patch: &Patch, scale: &Scale, least_error: f64) -> Self {
        let (surface, slack, bounds) =
            (patch.surface(), patch.unmeasured_error(), scale.bounds(patch.region, patch.range));
        let mut rows =
            [PartRow { parts: 0, boxes: FourBoxes::splat(&bounds, bounds.min), slopes: Vec4::ZERO }; 4];
        for (at, Region { first, last }) in Parts::new(patch.region.cells()).regions() {
            let indices = Region { first: first / surface.stride, last: surface.index(last) };
            let range = surface.heights.range_of(indices).plus(HeightRange { low: -slack, high: slack });
            let part = scale
                .bounds(Region { first: patch.region.first + first, last: patch.region.first + last }, range);
            let (row, lane) = (&mut rows[at.y as usize], at.x as usize);
            for axis in 0..3 {
                row.boxes.min[axis][lane] = (part.min - bounds.min)[axis] as f32;
                row.boxes.max[axis][lane] = (part.max - bounds.min)[axis] as f32;
            }
            row.parts |= 1 << lane;
            row.slopes[lane] = steepest(&surface, indices, scale);
        }
        Self { bounds, corner: bounds.min, rows, ridges: Ridges::under(patch, scale), least_error }
    }
}

/// Goes by up to 16 cells spread over some indices.
fn steepest(surface: &Surface, indices: Region, scale: &Scale) -> f32 {
    let per_rise = (scale.height_unit / (scale.spacing * f64::from(surface.stride))).as_vec2();
    let count = indices.cells().min(UVec2::splat(4));
    let slopes = coordinates(count).map(|at| {
        let cell = indices.first + at * indices.cells() / count;
        let ahead = Vec2::new(surface.heights[cell + UVec2::X], surface.heights[cell + UVec2::Y]);
        ((ahead - surface.heights[cell]) * per_rise).length_squared()
    });
    slopes.fold(0.0, f32::max).sqrt()
}
