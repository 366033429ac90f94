//! Questions about the full-resolution surface.

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::in_memory::Terrain;
use super::pyramid::PyramidBlock;
use super::region::{HeightRange, Region, coordinates};
use super::scale::Bounds;
use super::surface::height_in_cell;

impl Terrain {
    /// The world height of the ground at a world (x, z), or `None` off the map.
    pub fn height_at(&self, place: DVec2) -> Option<f64> {
        let position = self.scale.position_on(self.cells(), place)?;
        Some(self.scale.height_offset + self.scale.height_unit * self.surface().height_at(position))
    }

    /// The upward normal of the triangle at a world (x, z), or `None` off the map.
    pub fn normal_at(&self, place: DVec2) -> Option<DVec3> {
        Some(self.scale.normal(self.surface().slope_at(self.scale.position_on(self.cells(), place)?)))
    }

    /// How far the surface goes below and above the two triangles through a region's corners.
    pub(crate) fn departure(&self, region: Region) -> HeightRange {
        let corners @ [nw, ne, sw, se] = region.corners().map(|corner| f64::from(self.heights[corner]));
        let cells = region.cells();
        let per_sample = cells.as_dvec2().recip();
        let (mut low, mut high) = (0.0_f64, 0.0_f64);
        for row in 0..=cells.y {
            let samples =
                &self.heights.row(region.first.y + row)[region.first.x as usize..=region.last.x as usize];
            for (column, &height) in (0_u32..).zip(samples) {
                let within = UVec2::new(column, row).as_dvec2() * per_sample;
                let departure = f64::from(height) - height_in_cell(corners, within);
                (low, high) = (low.min(departure), high.max(departure));
            }
        }
        // The diagonal of an oblong passes between samples, where its crease can add this much.
        let crease =
            if cells.x == cells.y { 0.0 } else { (nw + se - ne - sw) * per_sample.max_element() / 4.0 };
        HeightRange { low: (low + crease.min(0.0)) as f32, high: (high + crease.max(0.0)) as f32 }
    }

    /// A distance from `point` within which there is no ground: at least half the true one, except close to
    /// steep cells, where it can be less.
    pub fn clearance(&self, point: DVec3) -> f64 {
        let below = point.xz().clamp(DVec2::ZERO, self.bounds().max.xz()) / self.scale.spacing;
        let ground = self.scale.to_world(below, self.surface().height_at(below) as f32);
        self.clearance_within(self.pyramid.root(), point, point.distance(ground))
    }

    fn clearance_within(&self, block: PyramidBlock, point: DVec3, so_far: f64) -> f64 {
        let bounds = self.scale.bounds(block.region, block.range);
        let distance = bounds.distance_to(point);
        // A box no larger than its distance is a good enough stand-in for the ground inside it.
        if distance >= so_far || bounds.size().length() <= distance {
            so_far.min(distance)
        } else if block.is_finest() {
            let cells = coordinates(block.region.cells()).map(|cell| block.region.first + cell);
            cells.map(|cell| self.cell_clearance(cell, point)).fold(so_far, f64::min)
        } else {
            self.pyramid
                .children(block)
                .fold(so_far, |so_far, child| self.clearance_within(child, point, so_far))
        }
    }

    /// Each of a cell's triangles is no nearer than its plane, nor than its box.
    fn cell_clearance(&self, cell: UVec2, point: DVec3) -> f64 {
        let to_triangles = self.cell_triangles(cell).map(|[a, b, c]| {
            let to_plane = (b - a).cross(c - a).normalize().dot(point - a).abs();
            to_plane.max(Bounds { min: a.min(b).min(c), max: a.max(b).max(c) }.distance_to(point))
        });
        to_triangles[0].min(to_triangles[1])
    }
}
