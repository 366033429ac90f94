//! Mode 2: six vertices a cell in two static buffers, and one `glDrawArrays(GL_TRIANGLES)`.

use glam::UVec2;

use super::full_grid::{Geometry, Position, Sampled, TextureCoordinates, unindexed_bytes};
use crate::gl::{Attributes, Capabilities, GlError, Gpu, Usage, VertexBuffer};
use crate::mesh::Lattice;
use crate::terrain::Region;

pub(super) struct Triangles {
    positions: VertexBuffer<Position>,
    texture_coordinates: VertexBuffer<TextureCoordinates>,
}

/// The corners of every triangle in a rectangle of points, in turn.
pub(super) fn corners(grid: Sampled, points: Region) -> impl Iterator<Item = UVec2> {
    grid.triangles(points).flatten()
}

/// The number of those corners.
pub(super) fn vertex_count(grid: Sampled, points: Region) -> u64 {
    3 * grid.triangle_count(points)
}

/// The number of vertices before those of the triangles between some rows of points.
pub(super) fn vertices_before(grid: Sampled, rows: Region) -> usize {
    vertex_count(grid, Region::whole(rows.last.with_y(rows.first.y))) as usize
}

impl Geometry for Triangles {
    fn bytes(lattice: Lattice, _: &Capabilities) -> u64 {
        unindexed_bytes(lattice)
    }

    fn new(gpu: &Gpu, grid: Sampled) -> Result<Self, GlError> {
        let whole = Region::whole(grid.lattice.cells);
        let count = vertex_count(grid, whole);
        let positions = VertexBuffer::new(gpu, &grid.positions(corners(grid, whole), count)?, Usage::Static)?;
        let texture_coordinates =
            VertexBuffer::new(gpu, &grid.texture_coordinates(corners(grid, whole), count)?, Usage::Static)?;
        Ok(Self { positions, texture_coordinates })
    }

    fn refresh(&mut self, grid: Sampled, rows: Region) -> Result<(), GlError> {
        let positions = grid.positions(corners(grid, rows), vertex_count(grid, rows))?;
        self.positions.overwrite(vertices_before(grid, rows), &positions)
    }

    fn draw<'a>(&'a self, attributes: &mut Attributes<'a>) -> Result<(), GlError> {
        attributes.point(&self.positions);
        attributes.point(&self.texture_coordinates);
        attributes.draw_triangles(self.positions.len())
    }
}
