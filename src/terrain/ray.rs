//! Where a ray first meets the ground.

use glam::{DVec3, UVec2, Vec3Swizzles};

use super::in_memory::Terrain;
use super::range_tree::RangeBlock;
use super::region::Region;
use super::scale::Bounds;

/// Slivers between triangles and boxes, from rounding, are closed by this share of their size.
const OVERLAP: f64 = 1e-9;
/// A ray that passes within this share of a cell's side is tested against the cell.
const CELL_MARGIN: f64 = 1e-3;

#[derive(Clone, Copy)]
pub(super) struct Ray {
    pub origin: DVec3,
    /// Of length 1.
    pub direction: DVec3,
    /// Boxes that start further along it are passed over.
    pub length: f64,
}

/// The distances along a ray at which it enters and leaves a box.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub entry: f64,
    pub exit: f64,
}

impl Terrain {
    /// The first point at which a ray meets the full-resolution surface, from above or from below. It passes
    /// through a large void.
    pub fn cast_ray(&self, origin: DVec3, direction: DVec3) -> Option<DVec3> {
        let ray = Ray { origin, direction: direction.try_normalize()?, length: f64::INFINITY };
        self.distance_along(ray).map(|distance| ray.at(distance))
    }

    pub(super) fn distance_along(&self, ray: Ray) -> Option<f64> {
        let root = self.ranges().root();
        let crossing = ray.crosses(self.scale.bounds(root.region, root.range))?;
        Some(self.first_hit(root, crossing, &ray, f64::INFINITY)).filter(|distance| distance.is_finite())
    }

    /// The distance to the ground in a block that the ray crosses, or `so_far` if that is less.
    fn first_hit(&self, block: RangeBlock, crossing: Crossing, ray: &Ray, mut so_far: f64) -> f64 {
        if block.is_finest() {
            return self.first_hit_in_cells(block, crossing, ray).min(so_far);
        }
        let mut crossed = [(crossing, block); 4];
        let mut count = 0;
        self.ranges().children(block).for_each(|child| {
            if let Some(crossing) = ray.crosses(self.scale.bounds(child.region, child.range)) {
                crossed[count] = (crossing, child);
                count += 1;
            }
        });
        let crossed = &mut crossed[..count];
        crossed.sort_unstable_by(|(a, _), (b, _)| a.entry.total_cmp(&b.entry));
        for &(crossing, child) in &*crossed {
            if crossing.entry < so_far {
                so_far = self.first_hit(child, crossing, ray, so_far);
            }
        }
        so_far
    }

    /// Tests only the cells that the ray passes over, a row at a time. Infinite if it meets none.
    fn first_hit_in_cells(&self, block: RangeBlock, crossing: Crossing, ray: &Ray) -> f64 {
        let passed = self.cells_under(ray, crossing, block.region);
        let mut nearest = f64::INFINITY;
        for row in passed.first.y..passed.last.y {
            let strip = Region { first: passed.first.with_y(row), last: passed.last.with_y(row + 1) };
            let Some(crossing) = ray.crosses(self.scale.bounds(strip, block.range)) else { continue };
            let Region { first, last } = self.cells_under(ray, crossing, strip);
            let lowest = ray.at(crossing.entry).y.min(ray.at(crossing.exit).y);
            let margin = CELL_MARGIN * self.scale.spacing.x;
            for cell in (first.x..last.x).map(|column| UVec2::new(column, row)) {
                if self.top_of(cell) + margin >= lowest {
                    nearest = nearest.min(self.hit_in_cell(cell, ray));
                }
            }
        }
        nearest
    }

    /// The rectangle of a region's cells that holds a stretch of a ray, seen from above.
    fn cells_under(&self, ray: &Ray, crossing: Crossing, region: Region) -> Region {
        let from = ray.at(crossing.entry).xz() / self.scale.spacing;
        let to = ray.at(crossing.exit).xz() / self.scale.spacing;
        let first = (from.min(to) - CELL_MARGIN).as_uvec2();
        let last = (from.max(to) + CELL_MARGIN + 1.0).as_uvec2();
        Region { first: first.max(region.first), last: last.min(region.last) }
    }

    /// The world height of a cell's highest corner.
    fn top_of(&self, cell: UVec2) -> f64 {
        let north = self.heights[cell].max(self.heights[cell + UVec2::X]);
        let south = self.heights[cell + UVec2::Y].max(self.heights[cell + UVec2::ONE]);
        self.scale.world_height(north.max(south))
    }

    /// Infinite if the ray meets neither of the cell's triangles.
    fn hit_in_cell(&self, cell: UVec2, ray: &Ray) -> f64 {
        let mut nearest = f64::INFINITY;
        for (triangle, is_cut_out) in self.cell_triangles(cell).into_iter().zip(self.cut_out_halves(cell)) {
            if !is_cut_out && let Some(distance) = ray.meets_triangle(triangle) {
                nearest = nearest.min(distance);
            }
        }
        nearest
    }

    /// The two triangles of a cell, in the world.
    pub(super) fn cell_triangles(&self, cell: UVec2) -> [[DVec3; 3]; 2] {
        let [nw, ne, sw, se] = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE]
            .map(|corner| self.scale.to_world((cell + corner).as_dvec2(), self.heights[cell + corner]));
        [[nw, sw, ne], [ne, sw, se]]
    }
}

impl Ray {
    pub fn at(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    /// `None` if the ray misses the box.
    #[inline]
    pub fn crosses(&self, bounds: Bounds) -> Option<Crossing> {
        let margin = OVERLAP * bounds.size().max_element();
        let widened = Bounds { min: bounds.min - margin, max: bounds.max + margin };
        let (entry, exit) = widened.crossed_by(self.origin, self.direction)?;
        (entry <= self.length).then_some(Crossing { entry, exit })
    }

    /// Möller and Trumbore, "Fast, Minimum Storage Ray-Triangle Intersection", 1997.
    fn meets_triangle(&self, [a, b, c]: [DVec3; 3]) -> Option<f64> {
        let side_b = b - a;
        let side_c = c - a;
        let offset = self.origin - a;
        let across = self.direction.cross(side_c);
        let along = offset.cross(side_b);
        let solution =
            DVec3::new(offset.dot(across), self.direction.dot(along), side_c.dot(along)) / side_b.dot(across);
        let [u, v, distance] = solution.to_array();
        (u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP && distance >= 0.0).then_some(distance)
    }
}

#[cfg(test)]
mod tests {
    use proptest::array::uniform2;
    use proptest::prelude::*;

    use super::*;
    use crate::terrain::region::coordinates;
    use crate::terrain::testing::{land, seeded};

    proptest! {
        #![proptest_config(seeded(300))]

        /// Such rays run along the borders of cells and of blocks, and through their corners.
        #[test]
        fn a_ray_aimed_at_a_sample_along_the_grid_meets_what_a_test_of_every_cell_finds(
            terrain in land(40),
            sample in uniform2(0..40_u32),
            way in uniform2(-1..=1_i32),
            descent in 0.05..3.0_f64,
        ) {
            let sample = UVec2::from(sample).min(terrain.cells());
            let target = terrain.scale.to_world(sample.as_dvec2(), terrain.heights[sample]);
            let across = glam::IVec2::from(way).as_dvec2() * terrain.scale.spacing;
            let direction = DVec3::new(across.x, -descent, across.y).normalize();
            let ray = Ray { origin: target - 50.0 * direction, direction, length: f64::INFINITY };
            let hits = coordinates(terrain.cells()).map(|cell| terrain.hit_in_cell(cell, &ray));
            let expected = hits.fold(f64::INFINITY, f64::min);
            let found = terrain.distance_along(ray).unwrap_or(f64::INFINITY);
            prop_assert!((found - expected).abs() < 1e-6, "{found} against {expected}");
        }
    }
}
