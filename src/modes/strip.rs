//! Mode 3: one vertex a sample, and one `glDrawElements(GL_TRIANGLE_STRIP)`, with about two indices a cell.
//!
//! `mesh/strip.rs` stitches the rows together, and `indexed_grid.rs` uploads and draws them.

use super::indexed_grid::Topology;
use crate::gl::Primitive;
use crate::mesh::{GridStrip, strip_through};
use crate::terrain::Region;

pub(super) struct Strip;

impl Topology for Strip {
    const PRIMITIVE: Primitive = Primitive::TriangleStrip;

    fn index_count(band: Region) -> u64 {
        strip_over(band).index_count()
    }

    fn indices(band: Region) -> impl Iterator<Item = u32> {
        strip_over(band).indices()
    }

    fn indices_of(triangles: impl Iterator<Item = [u32; 3]>) -> Vec<u32> {
        strip_through(triangles)
    }
}

fn strip_over(band: Region) -> GridStrip {
    let vertices = band.cells() + 1;
    GridStrip::new(vertices.x, vertices.y).expect("a band has at least one cell, and few enough points")
}
