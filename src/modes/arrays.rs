//! Mode 1: the vertices stay in the program's memory, and the driver copies them for every frame.

use super::full_grid::{Geometry, Position, Sampled, TextureCoordinates, VERTEX_BYTES};
use super::triangles::{Triangles, corners, vertex_count, vertices_before};
use crate::gl::{Attributes, Capabilities, ClientArray, GlError, Gpu};
use crate::mesh::Lattice;
use crate::terrain::Region;

/// The same vertices as [`Triangles`], so that the two differ only in where those are kept.
pub(super) struct Arrays {
    positions: ClientArray<Position>,
    texture_coordinates: ClientArray<TextureCoordinates>,
    vertices: usize,
}

impl Geometry for Arrays {
    /// The driver's copy takes as much GPU memory as the buffers would.
    fn bytes(lattice: Lattice, device: &Capabilities) -> u64 {
        Triangles::bytes(lattice, device)
    }

    fn new(_: &Gpu, grid: Sampled) -> Result<Self, GlError> {
        let whole = Region::whole(grid.lattice.cells);
        let count = vertex_count(grid, whole);
        Ok(Self {
            positions: ClientArray::new(grid.positions(corners(grid, whole), count)?),
            texture_coordinates: ClientArray::new(grid.texture_coordinates(corners(grid, whole), count)?),
            vertices: count as usize,
        })
    }

    fn refresh(&mut self, grid: Sampled, rows: Region) -> Result<(), GlError> {
        let positions = grid.positions(corners(grid, rows), vertex_count(grid, rows))?;
        self.positions.overwrite(vertices_before(grid, rows), &positions);
        Ok(())
    }

    fn client_bytes(&self) -> u64 {
        self.vertices as u64 * VERTEX_BYTES
    }

    fn draw<'a>(&'a self, attributes: &mut Attributes<'a>) -> Result<(), GlError> {
        attributes.point_client(&self.positions)?;
        attributes.point_client(&self.texture_coordinates)?;
        attributes.draw_triangles(self.vertices)
    }
}
