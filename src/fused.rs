//! Multiplying and adding in one instruction, where the processor is known to have one. It rounds once and not twice, so
//! the last bit can differ between processors: this is for colour and light, and never for heights that are drawn.

use glam::Vec3;

/// `a * b + c`. Without the instruction, [`f32::mul_add`] would be a slow call.
#[inline(always)]
pub(crate) fn mul_add(a: f32, b: f32, c: f32) -> f32 {
    if cfg!(any(target_arch = "aarch64", target_feature = "fma")) { a.mul_add(b, c) } else { a * b + c }
}

/// The value that is a share of the way between two.
#[inline(always)]
pub(crate) fn mix(from: f32, to: f32, share: f32) -> f32 {
    mul_add(to - from, share, from)
}

/// `colour * share + base`.
#[inline(always)]
pub(crate) fn add_scaled(base: Vec3, colour: Vec3, share: f32) -> Vec3 {
    Vec3::new(
        mul_add(colour.x, share, base.x),
        mul_add(colour.y, share, base.y),
        mul_add(colour.z, share, base.z),
    )
}
