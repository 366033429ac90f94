//! Where a ray first meets the ground.

use glam::{DVec3, UVec2};

use super::in_memory::Terrain;
use super::range_tree::RangeBlock;
use super::region::coordinates;
use super::scale::Bounds;

/// Slivers between triangles and boxes, from rounding, are closed by this share of their size.
const OVERLAP: f64 = 1e-9;

#[derive(Clone, Copy)]
pub(super) struct Ray {
    pub origin: DVec3,
    /// Of length 1.
    pub direction: DVec3,
    /// Boxes that start further along it are passed over.
    pub length: f64,
}

impl Terrain {
    /// The first point at which a ray meets the full-resolution surface, from above or from below. It passes
    /// through a large void.
    pub fn cast_ray(&self, origin: DVec3, direction: DVec3) -> Option<DVec3> {
        let ray = Ray { origin, direction: direction.try_normalize()?, length: f64::INFINITY };
        self.distance_along(ray).map(|distance| ray.at(distance))
    }

    pub(super) fn distance_along(&self, ray: Ray) -> Option<f64> {
        Some(self.first_hit(self.ranges().root(), &ray, f64::INFINITY))
            .filter(|distance| distance.is_finite())
    }

    fn first_hit(&self, block: RangeBlock, ray: &Ray, so_far: f64) -> f64 {
        if block.is_finest() {
            let cells = coordinates(block.region.cells()).map(|cell| block.region.first + cell);
            let hits = cells.flat_map(|cell| {
                let halves = self.cell_triangles(cell).into_iter().zip(self.cut_out_halves(cell));
                halves.filter_map(
                    |(triangle, is_cut_out)| if is_cut_out { None } else { ray.meets_triangle(triangle) },
                )
            });
            return hits.fold(so_far, f64::min);
        }
        let mut entered = [(f64::INFINITY, block); 4];
        for (slot, child) in entered.iter_mut().zip(self.ranges().children(block)) {
            *slot = (
                ray.crosses(self.scale.bounds(child.region, child.range))
                    .map_or(f64::INFINITY, |(entry, _)| entry),
                child,
            );
        }
        entered.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        entered.into_iter().fold(so_far, |so_far, (entry, child)| {
            if entry < so_far { self.first_hit(child, ray, so_far) } else { so_far }
        })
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

    /// The distances at which the ray enters and leaves a box, unless it misses.
    pub fn crosses(&self, bounds: Bounds) -> Option<(f64, f64)> {
        let margin = OVERLAP * bounds.size().max_element();
        let widened = Bounds { min: bounds.min - margin, max: bounds.max + margin };
        widened.crossed_by(self.origin, self.direction).filter(|&(entry, _)| entry <= self.length)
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
