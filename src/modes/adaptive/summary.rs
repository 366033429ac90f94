//! What selection knows of a node before it is meshed.

use glam::{DVec3, UVec2, Vec2, Vec4};

use super::horizon::Ridges;
use super::parts::Parts;
use crate::lod::FourBoxes;
use crate::mesh::Cutter;
use crate::terrain::{Bounds, Coverage, HeightRange, Patch, Region, Scale, Surface, coordinates};

pub(super) struct Summary {
    /// Holds the full-resolution surface, and the walls round its gaps.
    pub bounds: Bounds,
    /// What the parts' boxes count from.
    pub corner: DVec3,
    pub rows: [PartRow; 4],
    /// `None` if it has a gap, through which more may be seen.
    pub ridges: Option<Ridges>,
    /// A view that allows less error than this, in world units, needs the node's children.
    pub least_error: f64,
    /// The same for the outline of its gaps. `None` if it has none.
    pub least_outline_error: Option<f64>,
}

#[derive(Clone, Copy)]
pub(super) struct PartRow {
    /// A bit for each part that has land.
    pub parts: u32,
    pub boxes: FourBoxes,
    /// About the steepest in each.
    pub slopes: Vec4,
}

impl Summary {
    pub fn new(patch: &Patch, cutter: Option<Cutter>, map: &Bounds, scale: &Scale, least_error: f64) -> Self {
        let surface = patch.surface();
        let slack = patch.unmeasured_error();
        let coverage = |positions| cutter.map_or(Coverage::Land, |cutter| cutter.coverage(positions));
        let walled = |ground: Bounds, coverage| match coverage {
            Coverage::Mixed => ground.with_walls(map),
            Coverage::Land | Coverage::Void => ground,
        };
        let whole = coverage(Region::whole(patch.region.cells()));
        let bounds = walled(scale.bounds(patch.region, patch.range), whole);
        let mut rows =
            [PartRow { parts: 0, boxes: FourBoxes::splat(&bounds, bounds.min), slopes: Vec4::ZERO }; 4];
        for (at, Region { first, last }) in Parts::new(patch.region.cells()).regions() {
            let coverage = coverage(Region { first, last });
            if coverage == Coverage::Void {
                continue;
            }
            let indices = Region { first: first / surface.stride, last: surface.index(last) };
            let range = surface.heights.range_of(indices).plus(HeightRange { low: -slack, high: slack });
            let part = scale
                .bounds(Region { first: patch.region.first + first, last: patch.region.first + last }, range);
            let part = walled(part, coverage);
            let row = &mut rows[at.y as usize];
            let lane = at.x as usize;
            for axis in 0..3 {
                row.boxes.min[axis][lane] = (part.min - bounds.min)[axis] as f32;
                row.boxes.max[axis][lane] = (part.max - bounds.min)[axis] as f32;
            }
            row.parts |= 1 << lane;
            row.slopes[lane] = steepest(&surface, indices, scale);
        }
        let ridges = (whole == Coverage::Land).then(|| Ridges::under(patch, scale));
        let least_outline_error = cutter.map(|cutter| match whole {
            // No triangle is shorter than the diagonal of the patch's cells.
            Coverage::Mixed if patch.stride > 1 => scale.spacing.length() * f64::from(patch.stride),
            _ => cutter.unseen_error(),
        });
        Self { bounds, corner: bounds.min, rows, ridges, least_error, least_outline_error }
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
