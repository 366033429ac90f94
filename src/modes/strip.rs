//! Mode 3: one vertex a sample, and one `glDrawElements(GL_TRIANGLE_STRIP)`.
//!
//! A device without 32-bit indices draws a large grid as a few bands, each a strip of its own.

use super::full_grid::{
    Geometry, Position, Sampled, TextureCoordinates, U16_VERTICES, VERTEX_BYTES, gather, points_of,
};
use crate::gl::{Attributes, Capabilities, GlError, Gpu, IndexBuffer, Primitive, Usage, VertexBuffer};
use crate::mesh::{GridStrip, Lattice};
use crate::terrain::Region;

pub(super) struct Strip {
    bands: Vec<Band>,
}

struct Band {
    region: Region,
    positions: VertexBuffer<Position>,
    texture_coordinates: VertexBuffer<TextureCoordinates>,
    indices: IndexBuffer,
    triangles: u64,
}

fn bands(lattice: Lattice, device: &Capabilities) -> impl Iterator<Item = (Region, GridStrip)> {
    lattice.bands(if device.u32_indices { u32::MAX } else { U16_VERTICES }).map(|band| {
        let size = band.cells() + 1;
        (band, GridStrip::new(size.x, size.y).expect("a band has at least one cell, and few enough points"))
    })
}

/// The bytes of the smallest index type that can number the strip's vertices.
fn index_bytes(strip: GridStrip) -> u64 {
    match strip.vertex_count() {
        0..=256 => 1,
        257..=U16_VERTICES => 2,
        _ => 4,
    }
}

fn upload_indices(gpu: &Gpu, strip: GridStrip) -> Result<IndexBuffer, GlError> {
    let (indices, count) = (strip.indices(), strip.index_count());
    match index_bytes(strip) {
        1 => IndexBuffer::new(gpu, &gather(indices.map(|index| index as u8), count)?, Usage::Static),
        2 => IndexBuffer::new(gpu, &gather(indices.map(|index| index as u16), count)?, Usage::Static),
        _ => IndexBuffer::new(gpu, &gather(indices, count)?, Usage::Static),
    }
}

impl Geometry for Strip {
    fn bytes(lattice: Lattice, device: &Capabilities) -> u64 {
        let strips = bands(lattice, device).map(|(_, strip)| strip);
        strips
            .map(|strip| {
                u64::from(strip.vertex_count()) * VERTEX_BYTES + strip.index_count() * index_bytes(strip)
            })
            .sum()
    }

    fn new(gpu: &Gpu, grid: Sampled) -> Result<Self, GlError> {
        let bands = bands(grid.lattice, gpu.capabilities()).map(|(band, strip)| {
            let (points, count) = points_of(band);
            let positions = VertexBuffer::new(gpu, &grid.positions(points.clone(), count)?, Usage::Static)?;
            let texture_coordinates =
                VertexBuffer::new(gpu, &grid.texture_coordinates(points, count)?, Usage::Static)?;
            let indices = upload_indices(gpu, strip)?;
            Ok(Band {
                region: band,
                positions,
                texture_coordinates,
                indices,
                triangles: strip.triangle_count(),
            })
        });
        Ok(Self { bands: bands.collect::<Result<_, GlError>>()? })
    }

    fn refresh(&mut self, grid: Sampled, rows: Region) -> Result<(), GlError> {
        self.bands.iter_mut().try_for_each(|band| grid.refresh_band(&mut band.positions, band.region, rows))
    }

    fn draw<'a>(&'a self, attributes: &mut Attributes<'a>) -> Result<(), GlError> {
        for Band { positions, texture_coordinates, indices, triangles, .. } in &self.bands {
            attributes.point(positions);
            attributes.point(texture_coordinates);
            attributes.draw_indexed(Primitive::TriangleStrip, indices, 0..indices.len(), None, *triangles)?;
        }
        Ok(())
    }
}
