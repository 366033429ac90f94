//! Mode 2, indexed: the strip's vertices, and one `glDrawElements(GL_TRIANGLES)`, with six indices a cell.
//!
//! The triangles come in the strip's order. So this differs from `triangles` only in sharing vertices, and from
//! `strip` only in its topology.

use super::indexed_grid::Topology;
use crate::gl::Primitive;
use crate::mesh::grid_triangles;
use crate::terrain::Region;

pub(super) struct IndexedTriangles;

impl Topology for IndexedTriangles {
    const PRIMITIVE: Primitive = Primitive::Triangles;

    fn index_count(band: Region) -> u64 {
        6 * band.cells().as_u64vec2().element_product()
    }

    fn indices(band: Region) -> impl Iterator<Item = u32> {
        let columns = band.cells().x + 1;
        grid_triangles(band.cells()).flatten().map(move |corner| corner.y * columns + corner.x)
    }

    fn indices_of(triangles: impl Iterator<Item = [u32; 3]>) -> Vec<u32> {
        triangles.flatten().collect()
    }
}
