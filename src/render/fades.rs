//! How the ground's detail fades with depth, so that nothing shows where one range's shader takes over from another's.
//!
//! Each fade is linear, which makes it exact however large a triangle is.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use crate::bake::TABLE_UNIT;

/// The patterns fade over the last of this many parts of the middle range, and the layers' pictures of the near range.
const DETAIL_PARTS: f32 = 2.5;
const LAYER_PARTS: f32 = 3.0;
/// The shader adds the patterns after the haze, so they must have gone where the air is this thick.
const MAX_AIR: f32 = 0.5;

/// The uniform `u_fades` of `terrain.vert`. Each is from a depth to a strength: times x, plus y.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Fades {
    detail: Vec2,
    layers: Vec2,
}

impl Fades {
    /// `ranges` are the lengths of a pixel at which the near and the middle range end. `air` is from a depth to the
    /// thickness of the air.
    pub fn new(ranges: [f64; 2], focal_length: f64, air: Vec2) -> Self {
        let [near_end, middle_end] = ranges.map(|pixel| (pixel * focal_length) as f32);
        let haze_end = (MAX_AIR - air.y) / air.x;
        let ending_at = |depth: f32| Vec2::new(-depth.recip(), 1.0);
        Self {
            detail: ending_at(middle_end.min(haze_end)) * DETAIL_PARTS * TABLE_UNIT,
            layers: ending_at(near_end) * LAYER_PARTS,
        }
    }
}
