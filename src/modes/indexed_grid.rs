//! What `strip` and indexed `triangles` share: one vertex a sample, and one `glDrawElements`. Only their indices
//! differ.
//!
//! A device without 32-bit indices draws a large grid as a few bands, each with a call of its own.

use std::marker::PhantomData;

use glam::UVec2;

use super::full_grid::{
    Geometry, Position, Sampled, TextureCoordinates, U16_VERTICES, VERTEX_BYTES, gather, point_count,
    points_of,
};
use crate::gl::{Attributes, Capabilities, GlError, Gpu, IndexBuffer, Primitive, Usage, VertexBuffer};
use crate::mesh::Lattice;
use crate::terrain::Region;

/// How indices join the vertices of a band into triangles. The vertices are numbered row by row from 0.
pub(super) trait Topology {
    const PRIMITIVE: Primitive;
    fn index_count(band: Region) -> u64;
    fn indices(band: Region) -> impl Iterator<Item = u32>;
    /// The indices that draw only some of a band's triangles, for a map with gaps.
    fn indices_of(triangles: impl Iterator<Item = [u32; 3]>) -> Vec<u32>;
}

pub(super) struct IndexedGrid<T> {
    bands: Vec<Band>,
    topology: PhantomData<T>,
}

/// As much of the grid as the device's indices can number.
struct Band {
    region: Region,
    positions: VertexBuffer<Position>,
    texture_coordinates: VertexBuffer<TextureCoordinates>,
    indices: IndexBuffer,
    triangles: u64,
}

impl Band {
    fn new<T: Topology>(gpu: &Gpu, grid: Sampled, region: Region) -> Result<Self, GlError> {
        let count = point_count(region);
        let positions = VertexBuffer::new(gpu, &grid.positions(points_of(region), count)?, Usage::Static)?;
        let texture_coordinates =
            VertexBuffer::new(gpu, &grid.texture_coordinates(points_of(region), count)?, Usage::Static)?;
        let indices = if grid.has_gaps() {
            let number = |point: UVec2| (point - region.first).dot(UVec2::new(1, region.cells().x + 1));
            let indices = T::indices_of(grid.triangles(region).map(|corners| corners.map(number)));
            upload_indices(gpu, region, indices.iter().copied(), indices.len() as u64)?
        } else {
            upload_indices(gpu, region, T::indices(region), T::index_count(region))?
        };
        Ok(Self { region, positions, texture_coordinates, indices, triangles: grid.triangle_count(region) })
    }
}

fn bands(lattice: Lattice, device: &Capabilities) -> impl Iterator<Item = Region> {
    lattice.bands(if device.u32_indices { u32::MAX } else { U16_VERTICES })
}

/// The bytes of the smallest index type that can number a band's vertices.
fn index_bytes(band: Region) -> u64 {
    match point_count(band) {
        0..=0x100 => 1,
        0x101..=0x1_0000 => 2,
        _ => 4,
    }
}

fn upload_indices(
    gpu: &Gpu,
    band: Region,
    indices: impl Iterator<Item = u32>,
    count: u64,
) -> Result<IndexBuffer, GlError> {
    match index_bytes(band) {
        1 => IndexBuffer::new(gpu, &gather(indices.map(|index| index as u8), count)?, Usage::Static),
        2 => IndexBuffer::new(gpu, &gather(indices.map(|index| index as u16), count)?, Usage::Static),
        _ => IndexBuffer::new(gpu, &gather(indices, count)?, Usage::Static),
    }
}

impl<T: Topology> Geometry for IndexedGrid<T> {
    fn bytes(lattice: Lattice, device: &Capabilities) -> u64 {
        let band_bytes = |band| point_count(band) * VERTEX_BYTES + T::index_count(band) * index_bytes(band);
        bands(lattice, device).map(band_bytes).sum()
    }

    fn new(gpu: &Gpu, grid: Sampled) -> Result<Self, GlError> {
        let bands = bands(grid.lattice, gpu.capabilities()).map(|region| Band::new::<T>(gpu, grid, region));
        Ok(Self { bands: bands.collect::<Result<_, GlError>>()?, topology: PhantomData })
    }

    fn refresh(&mut self, grid: Sampled, rows: Region) -> Result<(), GlError> {
        self.bands.iter_mut().try_for_each(|band| grid.refresh_band(&mut band.positions, band.region, rows))
    }

    fn draw<'a>(&'a self, attributes: &mut Attributes<'a>) -> Result<(), GlError> {
        for Band { positions, texture_coordinates, indices, triangles, .. } in &self.bands {
            attributes.point(positions);
            attributes.point(texture_coordinates);
            attributes.draw_indexed(T::PRIMITIVE, indices, 0..indices.len(), None, *triangles)?;
        }
        Ok(())
    }
}
