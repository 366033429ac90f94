//! Mode 2: six vertices a cell in two static buffers, and one `glDrawArrays(GL_TRIANGLES)`.

use glam::UVec2;

use super::full_grid::{Geometry, Position, Sampled, TextureCoordinates, unindexed_bytes};
use crate::gl::{Attributes, Capabilities, GlError, Gpu, Usage, VertexBuffer};
use crate::mesh::{Lattice, grid_triangles};
use crate::terrain::Region;

pub(super) struct Triangles {
    positions: VertexBuffer<Position>,
    texture_coordinates: VertexBuffer<TextureCoordinates>,
}

/// The corners of every triangle in turn, and their number.
pub(super) fn corners(lattice: Lattice) -> (impl Iterator<Item = UVec2> + Clone, u64) {
    (grid_triangles(lattice.cells).flatten(), 6 * lattice.cells.as_u64vec2().element_product())
}

/// The positions of the triangles between some rows of points, and the number of vertices before them.
pub(super) fn positions_between(grid: Sampled, rows: Region) -> Result<(usize, Vec<Position>), GlError> {
    let row_vertices = 6 * u64::from(rows.cells().x);
    let points = grid_triangles(rows.cells()).flatten().map(|point| rows.first + point);
    Ok((
        (row_vertices * u64::from(rows.first.y)) as usize,
        grid.positions(points, row_vertices * u64::from(rows.cells().y))?,
    ))
}

impl Geometry for Triangles {
    fn bytes(lattice: Lattice, _: &Capabilities) -> u64 {
        unindexed_bytes(lattice)
    }

    fn new(gpu: &Gpu, grid: Sampled) -> Result<Self, GlError> {
        let (points, count) = corners(grid.lattice);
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
