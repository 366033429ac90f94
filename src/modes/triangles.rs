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

/// The corners of every triangle in turn, and their number.
pub(super) fn corners(grid: Sampled) -> (impl Iterator<Item = UVec2> + Clone, u64) {
    let (triangles, count) = grid.triangles(Region::whole(grid.lattice.cells));
    (triangles.flatten(), 3 * count)
}

/// The positions of the triangles between some rows of points, and the number of vertices before them.
pub(super) fn positions_between(grid: Sampled, rows: Region) -> Result<(usize, Vec<Position>), GlError> {
    let (_, before) = grid.triangles(Region::whole(rows.last.with_y(rows.first.y)));
    let (triangles, count) = grid.triangles(rows);
    Ok((3 * before as usize, grid.positions(triangles.flatten(), 3 * count)?))
}

impl Geometry for Triangles {
    fn bytes(lattice: Lattice, _: &Capabilities) -> u64 {
        unindexed_bytes(lattice)
    }

    fn new(gpu: &Gpu, grid: Sampled) -> Result<Self, GlError> {
        let (points, count) = corners(grid);
        let positions = VertexBuffer::new(gpu, &grid.positions(points.clone(), count)?, Usage::Static)?;
        let texture_coordinates =
            VertexBuffer::new(gpu, &grid.texture_coordinates(points, count)?, Usage::Static)?;
        Ok(Self { positions, texture_coordinates })
    }

    fn refresh(&mut self, grid: Sampled, rows: Region) -> Result<(), GlError> {
        let (first, positions) = positions_between(grid, rows)?;
        self.positions.overwrite(first, &positions)
    }

    fn draw<'a>(&'a self, attributes: &mut Attributes<'a>) -> Result<(), GlError> {
        attributes.point(&self.positions);
        attributes.point(&self.texture_coordinates);
        attributes.draw_triangles(self.positions.len())
    }
}
