//! The vertex that the level-of-detail modes share.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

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
