//! Questions about the full-resolution surface.

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::pyramid::Block;
use super::{Terrain, coordinates};

impl Terrain {
    /// The world height of the ground at a world (x, z), or `None` off the map.
    pub fn height_at(&self, place: DVec2) -> Option<f64> {
        let position = place / self.scale.spacing;
        let on_map = position.cmpge(DVec2::ZERO).all() && position.cmple(self.cells().as_dvec2()).all();
        on_map.then(|| self.scale.height_offset + self.scale.height_unit * self.surface().height_at(position))
    }

    /// A distance from `point` within which there is no ground: at least half the true one, except close to
    /// steep cells, where it can be less.
    pub fn clearance(&self, point: DVec3) -> f64 {
        let below = point.xz().clamp(DVec2::ZERO, self.bounds().max.xz()) / self.scale.spacing;
        let ground = self.scale.to_world(below, self.surface().height_at(below) as f32);
        self.clearance_within(self.pyramid.root(), point, point.distance(ground))
    }

    fn clearance_within(&self, block: Block, point: DVec3, so_far: f64) -> f64 {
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
        let [nw, ne, sw, se] = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE]
            .map(|corner| self.scale.to_world((cell + corner).as_dvec2(), self.heights[cell + corner]));
        let to_triangle = |corner: DVec3| {
            let to_plane = (ne - corner).cross(sw - corner).normalize().dot(point - corner).abs();
            to_plane.max(point.distance(point.clamp(corner.min(ne).min(sw), corner.max(ne).max(sw))))
        };
        to_triangle(nw).min(to_triangle(se))
    }
}
