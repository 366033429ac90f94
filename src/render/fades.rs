//! How the ground's detail fades with depth, so that nothing shows where one range's shader takes over from another's.
//!
//! Each fade is linear, which makes it exact however large a triangle is.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec2};

use crate::bake::TABLE_UNIT;

/// The strength of the middle size of the noise, beside that of the largest.
const MIDDLE_STRENGTH: f32 = 0.8;
/// The layers' pictures fade over the last of this many parts of the near range.
const LAYER_PARTS: f32 = 3.0;

/// The array `u_fades` of `terrain.vert`. Each is from a depth to a strength: times x, plus y.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Fades {
    detail: Vec2,
    middle: Vec2,
    layers: Vec2,
    unused: Vec2,
}

impl Fades {
    /// `ranges` are the lengths of a pixel at which the near and the middle range end. `air` is from a depth to the
    /// thickness of the air.
    pub fn new(ranges: [f64; 2], focal_length: f64, air: Vec2) -> Self {
        let [near, middle] = ranges.map(|pixel| DVec2::new(-(pixel * focal_length).recip(), 1.0).as_vec2());
        Self {
            // The shader adds the detail after the haze. So the detail fades at least as fast as the haze thickens.
            detail: (middle - air.max(Vec2::ZERO)) * TABLE_UNIT,
            middle: near * MIDDLE_STRENGTH,
            layers: near * LAYER_PARTS,
            unused: Vec2::ZERO,
        }
    }
}
