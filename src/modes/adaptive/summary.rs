//! What selection knows of a node before it is meshed. A summary and a coarse grid make up the node's draft.

use glam::{DVec3, UVec2, Vec2, Vec4};

use super::horizon::Ridges;
use super::parts::Parts;
use crate::lod::FourBoxes;
use crate::mesh::Cutter;
use crate::terrain::{Bounds, Coverage, HeightRange, Patch, Region, Scale, Surface, coordinates};

pub(super) struct Summary {
    /// The box round the node's full-resolution surface, and the walls of its gaps. An edit may grow it.
    pub bounds: Bounds,
    /// The point that the parts' boxes count from: the low corner of `bounds` before any edit.
    pub corner: DVec3,
    /// The node's parts, from north to south.
    pub rows: [PartRow; 4],
    /// What the node hides behind it. `None` if it has a gap, through which more may be seen.
    pub ridges: Option<Ridges>,
    /// The least error that the node's mesh is expected to reach, in world units. A view that allows less splits the
    /// node.
    pub least_error: f64,
    /// The least error expected of the outline of its gaps. `None` if no gap is known there.
    pub least_outline_error: Option<f64>,
}

/// Four parts from west to east, one in each lane.
#[derive(Clone, Copy)]
pub(super) struct PartRow {
    /// A bit for each part that has land.
    pub parts: u32,
    pub boxes: FourBoxes,
    /// About the steepest slope in each part.
    pub slopes: Vec4,
}

impl Summary {
    /// `cutter` has the patch's gaps, if there are any, and `map` is the box round all the land.
    pub fn new(patch: &Patch, cutter: Option<Cutter>, map: &Bounds, scale: &Scale, least_error: f64) -> Self {
        let surface = patch.surface();
        let slack = patch.unmeasured_error();
        let coverage_of = |positions| cutter.map_or(Coverage::Land, |cutter| cutter.coverage(positions));
        let with_any_walls = |ground: Bounds, coverage| match coverage {
            Coverage::Mixed => ground.with_walls(map),
            Coverage::Land | Coverage::Void => ground,
        };
        let node_coverage = coverage_of(Region::whole(patch.region.cells()));
        let bounds = with_any_walls(scale.bounds(patch.region, patch.range), node_coverage);

        let mut rows =
            [PartRow { parts: 0, boxes: FourBoxes::splat(&bounds, bounds.min), slopes: Vec4::ZERO }; 4];
        for (at, positions) in Parts::new(patch.region.cells()).regions() {
            let coverage = coverage_of(positions);
            if coverage == Coverage::Void {
                continue;
            }
            let Region { first, last } = positions;
            let indices = Region { first: first / surface.stride, last: surface.index(last) };
            let samples = Region { first: patch.region.first + first, last: patch.region.first + last };
            let heights = surface.heights.range_of(indices).plus(HeightRange { low: -slack, high: slack });
            let part = with_any_walls(scale.bounds(samples, heights), coverage);
            let slope = steepest_slope(&surface, indices, scale);
            rows[at.y as usize].set(at.x as usize, &part, bounds.min, slope);
        }

        let ridges = (node_coverage == Coverage::Land).then(|| Ridges::under(patch, scale));
        let least_outline_error = cutter.map(|cutter| match node_coverage {
            // No triangle is shorter than the diagonal of the patch's cells.
            Coverage::Mixed if patch.stride > 1 => scale.spacing.length() * f64::from(patch.stride),
            _ => cutter.unseen_error(),
        });
        Self { bounds, corner: bounds.min, rows, ridges, least_error, least_outline_error }
    }
}

impl PartRow {
    /// Puts a part in a lane, with its box counted from `origin`.
    fn set(&mut self, lane: usize, bounds: &Bounds, origin: DVec3, slope: f32) {
        for axis in 0..3 {
            self.boxes.min[axis][lane] = (bounds.min - origin)[axis] as f32;
            self.boxes.max[axis][lane] = (bounds.max - origin)[axis] as f32;
        }
        self.parts |= 1 << lane;
        self.slopes[lane] = slope;
    }
}

/// The steepest of up to 16 cells, spread evenly over a rectangle of the surface's indices.
fn steepest_slope(surface: &Surface, indices: Region, scale: &Scale) -> f32 {
    let slope_per_rise = (scale.height_unit / (scale.spacing * f64::from(surface.stride))).as_vec2();
    let count = indices.cells().min(UVec2::splat(4));
    let squared_slopes = coordinates(count).map(|at| {
        let cell = indices.first + at * indices.cells() / count;
        let east_and_south = Vec2::new(surface.heights[cell + UVec2::X], surface.heights[cell + UVec2::Y]);
        ((east_and_south - surface.heights[cell]) * slope_per_rise).length_squared()
    });
    squared_slopes.fold(0.0, f32::max).sqrt()
}
