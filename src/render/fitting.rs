//! Fitting a picture to what the device and the budget allow.

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec4};

use crate::gl::Gpu;
use crate::mipmaps::{Mipmaps, Rgba};
use crate::terrain::{Grid, coordinates};

/// The size at which a picture fits the device and `max_bytes`: its own if it can.
pub(super) fn fitted_size(gpu: &Gpu, picture: UVec2, max_bytes: u64) -> UVec2 {
    let capabilities = gpu.capabilities();
    let mut size = picture.min(UVec2::splat(capabilities.max_texture_side));
    if !capabilities.mipmaps_of_any_size {
        size = size.map(|side| side.next_power_of_two());
    }
    while Mipmaps::bytes(size) > max_bytes && size != UVec2::ONE {
        size = (size / 2).max(UVec2::ONE);
    }
    size
}

/// Each texel is the mean of enough bilinear taps to cover its part of the picture. It needs no memory but the result.
pub(super) fn resized(picture: &Arc<Grid<Rgba>>, size: UVec2) -> Arc<Grid<Rgba>> {
    if size == picture.size() {
        return picture.clone();
    }
    let footprint = picture.size().as_vec2() / size.as_vec2();
    let taps = (footprint / 2.0).ceil();
    Grid::from_fn(size, |at| {
        let colours = coordinates(taps.as_uvec2()).map(|tap| {
            let place = (at.as_vec2() + (tap.as_vec2() + 0.5) / taps) * footprint - 0.5;
            picture.interpolated_as(place.max(Vec2::ZERO), |texel| Vec4::from(texel.map(f32::from)))
        });
        (colours.sum::<Vec4>() / taps.element_product() + 0.5).to_array().map(|channel| channel as u8)
    })
    .into()
}
