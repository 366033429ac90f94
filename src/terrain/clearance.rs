//! How far a point is from the ground.

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::in_memory::Terrain;
use super::range_tree::RangeBlock;
use super::region::coordinates;
use super::scale::Bounds;

impl Terrain {
    /// A distance from `point` within which there is no ground: at least half the true one, except close to
    /// steep cells, where it can be less. Down in a large void it is an eighth of a cell.
    pub fn clearance(&self, point: DVec3) -> f64 {
        let below = point.xz().clamp(DVec2::ZERO, self.bounds().max.xz()) / self.scale.spacing;
        let ground = self.scale.to_world(below, self.surface().height_at(below) as f32);
        // Down in a gap, the walls round it can be nearer than any ground.
        if point.y < ground.y && self.is_cut_out_at(point.xz()) {
            return self.scale.spacing.min_element() / 8.0;
        }
        self.clearance_within(self.ranges().root(), point, point.distance(ground))
    }

    fn clearance_within(&self, block: RangeBlock, point: DVec3, so_far: f64) -> f64 {
        let bounds = self.scale.bounds(block.region, block.range);
        let distance = bounds.distance_to(point);
        // A box no larger than its distance is a good enough stand-in for the ground inside it.
        if distance >= so_far || bounds.size().length() <= distance {
            so_far.min(distance)
        } else if block.is_finest() {
            let cells = coordinates(block.region.cells()).map(|cell| block.region.first + cell);
            cells.map(|cell| self.cell_clearance(cell, point)).fold(so_far, f64::min)
        } else {
            self.ranges()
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
