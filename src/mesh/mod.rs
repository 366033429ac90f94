//! Heights in, vertices and indices out. Pure functions.

mod block;
mod delaunay;
mod deviation;
mod graded;
mod greedy;
mod lattice;
mod model;
mod quadtree;
mod side;
mod sphere;
mod strip;
#[cfg(test)]
mod tests;
mod tile;

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

pub(crate) use block::BlockMesh;
pub(crate) use graded::GradedMesh;
pub(crate) use greedy::GreedyMesh;
pub(crate) use lattice::{Lattice, grid_edges, grid_triangles};
pub(crate) use model::{Model, Shape};
pub(crate) use quadtree::{LeafBatch, LeafMesher};
pub(crate) use side::Side;
pub use sphere::SphereVertex;
pub use strip::GridStrip;
pub(crate) use tile::TileShape;

/// Cells on the side of a block of `tiles` or `geomip`: the largest power of two that 16-bit indices can number.
pub(crate) const BLOCK_SIDE: u32 = 128;
/// Their levels of detail. Level n has every 2ⁿth sample.
pub(crate) const BLOCK_LEVELS: usize = 8;

/// A sample's column and row, and its height: 8 bytes that a Raspberry Pi reads as they are.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GridVertex {
    pub sample: [u16; 2],
    pub height: f32,
}

impl GridVertex {
    pub fn new(sample: UVec2, height: f32) -> Self {
        Self { sample: sample.as_u16vec2().to_array(), height }
    }
}

/// Interleaves the bits of x and z. Each square of a quadtree is one unbroken run of the results.
pub(crate) fn z_order(at: UVec2) -> u64 {
    const MASKS: [u64; 5] = [
        0x0000_ffff_0000_ffff,
        0x00ff_00ff_00ff_00ff,
        0x0f0f_0f0f_0f0f_0f0f,
        0x3333_3333_3333_3333,
        0x5555_5555_5555_5555,
    ];
    let spread = |value: u32| (0..5).fold(u64::from(value), |bits, i| (bits | bits << (16 >> i)) & MASKS[i]);
    spread(at.x) | spread(at.y) << 1
}
